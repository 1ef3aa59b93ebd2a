"""Keeps a draft on disk after every change, so that no crash loses one, until it is saved as a motion."""

import glob
import hashlib
import itertools
from dataclasses import replace
from pathlib import Path

from robots.description.robot import Robot
from robots.user_files import write_together
from teleop.config import Config
from teleop.errors import InputError
from teleop.motions.draft import Draft
from teleop.motions.fitting import read_track
from teleop.motions.library import is_safe_name, motion_file, motion_paths, open_motion, own_folder, save_track
from teleop.motions.motion_file import read_motion_file
from teleop.motions.storing import encoded
from teleop.motions.timing import in_time
from teleop.motions.track import Track

_DIGEST_DIGITS = 8


def unsaved_path(name_or_file: str, robot: Robot) -> Path:
    """Named for the motion's content and the robot, so that edits are never laid over another motion than their own."""
    path = motion_file(name_or_file)
    digest = hashlib.sha256(path.read_bytes() + robot.name.encode()).hexdigest()[:_DIGEST_DIGITS]
    return own_folder() / ".unsaved" / f"{path.stem.lower()}.{digest}.toml"


def has_unsaved_edits(name_or_file: str, robot: Robot) -> bool:
    return motion_file(name_or_file).is_file() and unsaved_path(name_or_file, robot).exists()


def open_as_saved(name_or_file: str, robot: Robot) -> Track:
    """Its note tells of any edits that it lacks."""
    track = open_motion(name_or_file, robot)
    if not has_unsaved_edits(name_or_file, robot):
        return track
    lacking = f"{name_or_file} has unsaved edits, which are left out. Save them in `teleop panel`."
    return replace(track, note=f"{lacking} {track.note}".strip())


class DraftFile:
    """Opening a motion brings back its unsaved edits, as one change that can be undone."""

    def __init__(self, name_or_file: str, robot: Robot, config: Config) -> None:
        self._robot = robot
        self._saved = in_time(robot, config, open_motion(name_or_file, robot))
        self._path = unsaved_path(name_or_file, robot)
        self.name = _name_to_save(motion_file(name_or_file), robot)
        self._replaces = self.name in motion_paths()
        self.draft = Draft(robot, self._saved)
        self.notice = self._saved.note
        if self._path.exists():
            self._restore()
        elif earlier := sorted(self._path.parent.glob(glob.escape(self._path.stem[:-_DIGEST_DIGITS]) + "*.toml")):
            self.notice = f"Unsaved edits of an earlier version, or for another robot, are in {earlier[0]}"
        self._kept = self.draft.track

    def _restore(self) -> None:
        try:
            unsaved = read_track(self._path, self._robot)
        except InputError as error:
            self.notice = f"Its unsaved edits cannot be read: {error}"
            return
        self.draft.change(replace(self._saved, spline=unsaved.spline, walks=unsaved.walks))
        self.notice = "Your unsaved edits are back. Undo drops them."

    @property
    def is_saved(self) -> bool:
        return self.draft.track is self._saved

    @property
    def is_kept(self) -> bool:
        return self.draft.track is self._kept

    def keep(self) -> None:
        if self.is_kept:
            return
        if self.is_saved:
            self._path.unlink(missing_ok=True)
        else:
            write_together({self._path: encoded(self._robot, self.draft.track)})
        self._kept = self.draft.track

    def save(self) -> Track:
        """As the motion `name`. Returns it as it will be played."""
        save_track(self.name, self._robot, self.draft.track, overwrite=self._replaces)
        self._replaces = True
        self._path.unlink(missing_ok=True)
        self._path = unsaved_path(self.name, self._robot)
        self._saved = self.draft.track
        self._kept = self.draft.track
        return open_motion(self.name, self._robot)


def _name_to_save(path: Path, robot: Robot) -> str:
    """Its own only if nothing but its poses would change: it is the user's, for this robot, and has its sound."""
    name = path.stem.lower()
    is_own = path.suffix.lower() == ".toml" and path.resolve() == (own_folder() / f"{name}.toml").resolve()
    if is_own and is_safe_name(name):
        motion = read_motion_file(path)
        if motion.robot == robot.name and bool(motion.sound) == bool(read_track(path, robot).soundtrack):
            return name
    stem = name[:50] if is_safe_name(name[:50]) else "motion"
    names = (f"{stem}-{number}" for number in itertools.count(2))
    taken = motion_paths()
    return next(name for name in names if name not in taken)
