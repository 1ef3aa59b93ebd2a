"""Motions by name: the built-in gestures, and the user's own, which come first."""

import difflib
import re
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from robots.description.load import load_robot
from robots.description.robot import Robot
from robots.user_files import LARGEST_FILE_BYTES, home, prove_writable, save
from teleop.errors import InputError, OutputError
from teleop.motions.fitting import made_for, read_track
from teleop.motions.motion_file import LONGEST_S, read_motion_file, sound_path
from teleop.motions.rbm import read_rbm
from teleop.motions.rescue import rescued
from teleop.motions.storing import encoded, stored_sound
from teleop.motions.track import Track, recorded_track
from teleop.motions.walks import is_typed_walk, typed_walk, walk_track

GESTURES = Path(__file__).parent / "gestures"
MOTION_SUFFIXES = (".toml", ".rbm")
_SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,59}")  # Windows keeps those for devices


def own_folder() -> Path:
    return home() / "motions"


def is_safe_name(name: str) -> bool:
    return _SAFE_NAME.fullmatch(name) is not None


def motion_paths() -> dict[str, Path]:
    paths = [*GESTURES.glob("*.toml"), *sorted(own_folder().glob("*"))]
    by_name = {path.stem.lower(): path for path in paths if path.suffix.lower() in MOTION_SUFFIXES}
    return dict(sorted(by_name.items()))


def is_stored_motion(name_or_file: str) -> bool:
    """Whether it is a motion's name, or is named as a motion file is, or is a walk."""
    named = name_or_file.lower() in motion_paths() or is_typed_walk(name_or_file)
    return named or Path(name_or_file).suffix.lower() in MOTION_SUFFIXES


def motion_file(name_or_file: str) -> Path:
    return motion_paths().get(name_or_file.strip().lower(), Path(name_or_file))


def files_of_motion(name_or_file: str) -> list[Path]:
    """Its own file, and that of any sound."""
    path = motion_file(name_or_file)
    try:
        sound = sound_path(path, read_motion_file(path))
    except InputError:  # which opening it will tell
        sound = None
    return [path, sound] if sound else [path]


def robot_of_motion(name_or_file: str) -> Robot:
    """RoboBuilder's files, and walks, name none: they are taken to be for the RQ-Huno."""
    path = motion_file(name_or_file)
    return made_for(path, read_motion_file(path)) if path.suffix.lower() == ".toml" else load_robot("rq-huno")


def likely_motion(word: str) -> str:
    """The name that a bare word may be a misspelling of."""
    closest = [] if Path(word).suffix else difflib.get_close_matches(word.lower(), motion_paths(), n=1)
    return closest[0] if closest else ""


def open_motion(name_or_file: str, robot: Robot) -> Track:
    if is_typed_walk(name_or_file):
        return walk_track(robot, typed_walk(name_or_file))
    paths = motion_paths()
    path = Path(name_or_file)
    name = name_or_file.strip().lower()
    if name in paths:
        path = paths[name]
    elif path.suffix.lower() not in MOTION_SUFFIXES:
        if path.suffix:
            raise InputError(f"{path}: a motion is a .toml or .rbm file. For a recording, use `teleop motion save`.")
        closest = f"{path}.toml" if Path(f"{path}.toml").is_file() else likely_motion(name)
        likely = f"Did you mean {closest}? " if closest else ""
        raise InputError(f"There is no motion {name_or_file!r}. {likely}`teleop motion list` shows them all.")
    return read_rbm(path, robot) if path.suffix.lower() == ".rbm" else read_track(path, robot)


def all_motions(robot: Robot) -> dict[str, Track | str]:
    """Each name's track, or why this robot cannot play it."""
    motions: dict[str, Track | str] = {}
    for name in motion_paths():
        try:
            motions[name] = open_motion(name, robot)
        except InputError as error:
            motions[name] = str(error)
    return motions


def motion_names(robot: Robot) -> list[str]:
    """Those that this robot can play."""
    return [name for name, track in all_motions(robot).items() if isinstance(track, Track)]


def path_to_save(name: str, *, overwrite: bool = False) -> Path:
    """Ask before a long recording, so that neither a bad name nor a full disk can lose it."""
    name = name.strip().lower()
    if not is_safe_name(name):
        raise InputError(
            f"{name!r} cannot name a file on every system. Use up to 60 letters, digits, - and _, with no spaces."
        )
    if name in motion_paths() and not overwrite:
        raise InputError(f"There is already a motion {name!r}. Choose another name, or give --overwrite.")
    path = own_folder() / f"{name}.toml"
    prove_writable(path, new_folders=True)
    return path


def save_motion(
    name: str,
    robot: Robot,
    times_s: ArrayLike,
    angles_rad: ArrayLike,
    *,
    description: str = "",
    overwrite: bool = False,
    rescue: bool = False,
) -> Path:
    """Store a timed series, a row of every joint's angle for each time, as the few key poses that it needs.

    With `rescue`, one that cannot be stored is kept elsewhere, and `OutputError` says where.
    """
    times = np.asarray(times_s, dtype=float)
    angles = np.asarray(angles_rad, dtype=float)
    if not len(times) or angles.shape != (len(times), len(robot.joint_names)):
        raise InputError(f"{name}: there is nothing to save. Record at least one pose of every joint.")
    if not (np.isfinite(angles).all() and np.isfinite(times).all() and (np.diff(times) >= 0).all()):
        raise InputError(f"{name}: the times must rise, and the angles be numbers. Record it again.")
    times, rows = np.unique((times - times[0]).round(3), return_index=True)  # one row a millisecond
    if len(times) == 1:  # a lone pose is held for a second
        times = np.array([0.0, 1.0])
        rows = rows[[0, 0]]
    track = recorded_track(times, angles[rows], description=description)
    try:
        return save_track(name, robot, track, overwrite=overwrite)
    except (InputError, OSError) as error:
        if not rescue:
            raise
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        safe_name = name if is_safe_name(name.lower()) else "motion"
        raise OutputError(f"{cause} {rescued(safe_name, encoded(robot, track))}") from error


def save_track(name: str, robot: Robot, track: Track, *, overwrite: bool = False) -> Path:
    path = path_to_save(name, overwrite=overwrite)
    if track.duration_s > LONGEST_S:
        raise InputError(f"{name}: {track.duration_s:.0f} s is too long for a motion. Keep it under {LONGEST_S:g} s.")
    text = encoded(robot, track, sound=stored_sound(path, track.soundtrack))
    if len(text) > LARGEST_FILE_BYTES:
        raise InputError(f"{name}: {len(track.spline.times_s)} key poses are too many for one file. Keep it shorter.")
    return save(path, text)
