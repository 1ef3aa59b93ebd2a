"""The stored form of every gesture, taught motion and saved clip: key poses in TOML."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import tomli_w

from robots.description.schema import Entry
from robots.user_files import read_small_file, read_toml
from teleop.config import FARTHEST_M, MOST_TURN_DEG
from teleop.errors import InputError

LONGEST_S = 600.0
_CLOSEST_KEYS_S = 0.0005  # half of the millisecond that saved keys are apart, to allow for rounding
_LATEST_SOUND_START_S = 86_400.0
_POSES = re.compile(rb"^[ \t]*(\[\[[ \t]*pose[ \t]*\]\]|pose[ \t]*=)", re.MULTILINE)
TOML_ADVICE = (
    "Correct it there; the file is TOML, version 1, 2 or 3, saved as UTF-8. Lines such as sound = go above the first "
    "[[pose]], and a path with backslashes goes in 'single quotes'."
)

Degrees = Annotated[float, msgspec.Meta(ge=-3600, le=3600)]
Metres = Annotated[float, msgspec.Meta(ge=-FARTHEST_M, le=FARTHEST_M)]


class StoredWalk(Entry, frozen=True):
    """From where the robot stands, along its axes there. It turns last."""

    forward_m: Metres = 0.0
    left_m: Metres = 0.0
    turn_deg: Annotated[float, msgspec.Meta(ge=-MOST_TURN_DEG, le=MOST_TURN_DEG)] = 0.0


class KeyPose(Entry, frozen=True):
    """A joint that is not named stays as in the pose before; at first, as in the robot's stand."""

    time_s: Annotated[float, msgspec.Meta(ge=0, le=LONGEST_S)]
    rest: bool = False  # joints that are not named go to the stand instead
    angles_deg: dict[str, Degrees] = msgspec.field(default_factory=dict)
    # These joints swing to either side of this pose, until the next one.
    sway_deg: dict[str, Degrees] = msgspec.field(default_factory=dict)
    sway_hz: Annotated[float, msgspec.Meta(ge=0.1, le=5)] = 1.5
    walk: StoredWalk | None = None  # begun on reaching this pose


class MotionFile(Entry, frozen=True, kw_only=True):
    version: Literal[1, 2, 3]  # 2 adds walks; 3 adds keeping time, and sound
    robot: str  # whose joints the angles are of
    description: str = ""
    yields: bool = False  # played with admittance control: the arms give way to a push
    recorded: bool = False  # it is slowed only where the servos are too slow for it
    keeps_time: bool = False  # it is never slowed, and waits for nothing. So it is with any that has a sound
    sound: str = ""  # a sound file or a video, from this file's folder
    sound_start_s: Annotated[float, msgspec.Meta(ge=-LONGEST_S, le=_LATEST_SOUND_START_S)] = 0.0  # at the motion's 0
    pose: Annotated[list[KeyPose], msgspec.Meta(min_length=1)]


def read_motion_file(path: Path) -> MotionFile:
    motion = read_toml(path, MotionFile, TOML_ADVICE, error=InputError)
    for number, (before, after) in enumerate(pairwise(motion.pose), 2):
        if after.time_s - before.time_s < _CLOSEST_KEYS_S:
            raise InputError(f"{path}: pose {number} is not later than the one before. Make time_s rise.")
    if motion.version == 1 and any(pose.walk for pose in motion.pose):
        raise InputError(f"{path}: a pose has a walk, which version 1 does not have. Write version = 2.")
    if motion.version < 3 and (motion.keeps_time or motion.sound or motion.sound_start_s):
        raise InputError(f"{path}: version {motion.version} has no sound and no keeps_time. Write version = 3.")
    if motion.pose[-1].sway_deg:
        raise InputError(f"{path}: the last pose sways, and a sway lasts until the next pose. Add one after it.")
    return motion


def holds_poses(path: Path) -> bool:
    """Tells a motion, even a damaged one, from the other TOML files in a folder."""
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    with suppress(InputError):
        return _POSES.search(read_small_file(path, error=InputError)) is not None
    return False


def sound_path(path: Path, motion: MotionFile) -> Path | None:
    name = motion.sound.strip().replace("\\", "/")  # so that a file that was typed on Windows opens anywhere
    return path.parent / name if name else None


def motion_text(motion: MotionFile) -> str:
    """TOML with each of a pose's tables on one line, as a person would type it."""
    heading = msgspec.to_builtins(motion)
    poses = ["\n[[pose]]\n" + "".join(_line(*item) for item in pose.items()) for pose in heading.pop("pose")]
    return tomli_w.dumps(heading) + "".join(poses)


def _line(key: str, value: Any) -> str:
    if not isinstance(value, dict):
        return tomli_w.dumps({key: value})
    entries = tomli_w.dumps(value).strip().replace("\n", ", ")
    return f"{key} = {{ {entries} }}\n"
