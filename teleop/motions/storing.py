"""From a track to a motion file, and to the sound file beside it."""

import hashlib
import math
from pathlib import Path

import numpy as np

from recordings.sound import Soundtrack, flac_bytes, open_sound
from robots.description.robot import Robot
from robots.user_files import legible, write_together
from teleop.motions.motion_file import LONGEST_S, KeyPose, MotionFile, StoredWalk, motion_text
from teleop.motions.track import Track

_DIGEST_DIGITS = 8


def encoded(robot: Robot, track: Track, *, sound: str = "") -> bytes:
    """As the earliest version that can hold it. `sound` is the file's path, from the motion's folder."""
    motion = MotionFile(
        version=3 if track.keeps_time else 2 if track.walks else 1,
        robot=robot.name,
        description=legible(track.description),
        yields=track.compliant,
        recorded=track.recorded,
        keeps_time=track.keeps_time,
        sound=sound,
        pose=_key_poses(robot, track),
    )
    return motion_text(motion).encode()


def stored_sound(motion_path: Path, soundtrack: Soundtrack) -> str:
    """The name of a file beside the motion that holds just this sound. It is written if there is none.

    It is named for its content, so no other motion's sound, and no earlier version's, is ever replaced.
    """
    if not soundtrack:
        return ""
    source = soundtrack.parts[0].path
    if source.parent == motion_path.parent.resolve() and soundtrack == open_sound(source).between(0.0, LONGEST_S):
        return source.name
    samples = soundtrack.between(0.0, LONGEST_S).samples()
    digest = hashlib.sha256(samples.data).hexdigest()[:_DIGEST_DIGITS]
    path = motion_path.with_name(f"{motion_path.stem}.{digest}.flac")
    write_together({path: flac_bytes(samples)})
    return path.name


def _key_poses(robot: Robot, track: Track) -> list[KeyPose]:
    """Each names only the joints that have moved since the one before."""
    keys_deg = np.degrees(track.spline.angles_rad).round(1) + 0.0  # adding 0 drops the sign of -0
    poses = []
    before_deg: dict[str, float] = {}
    for key, (time_s, key_deg) in enumerate(zip(track.spline.times_s, keys_deg, strict=True)):
        now_deg = dict(zip(robot.joint_names, key_deg.tolist(), strict=True))
        moved_deg = {joint: angle for joint, angle in now_deg.items() if angle != before_deg.get(joint)}
        move = track.walks.get(key)
        walk = None if move is None else StoredWalk(move.x_m, move.y_m, round(math.degrees(move.heading_rad), 3))
        poses.append(KeyPose(round(float(time_s), 4), angles_deg=moved_deg, walk=walk))
        before_deg = now_deg
    return poses
