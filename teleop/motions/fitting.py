"""From a motion file to a track for the robot at hand."""

import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from balance.report import FloorPose
from recordings import RecordingError
from recordings.sound import Soundtrack, open_sound
from robots.description.load import load_robot
from robots.description.robot import Array, Robot
from robots.errors import RobotError
from teleop.errors import InputError
from teleop.motions.motion_file import LONGEST_S, MotionFile, read_motion_file, sound_path
from teleop.motions.timing import from_time_zero
from teleop.motions.track import TOLERANCE_RAD, Track, limited
from teleop.motions.transfer import transferred

_SLACK_RAD = 2 * TOLERANCE_RAD  # a saved key may be this far off without its having been meant

_other_robot = lru_cache(maxsize=4)(load_robot)


def made_for(path: Path, motion: MotionFile) -> Robot:
    try:
        return _other_robot(motion.robot.strip())
    except RobotError as error:
        raise InputError(f"{path}: made for {motion.robot!r}, which is not known. Give its file to --robot.") from error


def read_track(path: Path, robot: Robot) -> Track:
    motion = read_motion_file(path)
    original = robot if _folded(motion.robot) == _folded(robot.name) else made_for(path, motion)
    times_s, keys_rad = _keys(path, motion, original)
    walks = _walks(motion, times_s)
    if walks and not robot.soles:
        raise InputError(f"{path.stem} walks, and {robot.name} has no legs. Try it with --robot {original.name}.")
    note = _range_note(path, original, keys_rad)
    if original is not robot:
        leg_travel_rad = np.abs(keys_rad - original.stand_rad)[:, original.leg_joints]
        if (leg_travel_rad > _SLACK_RAD).any():
            note = f"Arms only: {path.stem} was made for the legs of {original.name}."
        only_stands = (np.abs(keys_rad - original.stand_rad) <= _SLACK_RAD).all()
        standing_rad = np.tile(robot.stand_rad, (len(keys_rad), 1))
        retargeted_rad = standing_rad if only_stands else transferred(original, keys_rad, robot)
        if retargeted_rad is None:
            raise InputError(
                f"{path.stem} does not fit the arms of {robot.name}, which cannot point the same ways. "
                f"Try it with --robot {original.name}, or make it again with --robot {robot.name}."
            )
        keys_rad = retargeted_rad
    keeps_time = motion.keeps_time or bool(motion.sound.strip())
    soundtrack, sound_note = _sound(path, motion)
    track = Track(
        limited(robot, times_s, keys_rad, recorded=motion.recorded, keeps_time=keeps_time),
        description=motion.description,
        note=f"{note} {sound_note}".strip(),
        compliant=motion.yields,
        recorded=motion.recorded,
        walks=walks,
        keeps_time=keeps_time,
        soundtrack=soundtrack,
    )
    return from_time_zero(robot, track) if keeps_time else track


def _sound(path: Path, motion: MotionFile) -> tuple[Soundtrack, str]:
    """Or none, and why: the poses are worth playing without it."""
    sound = sound_path(path, motion)
    if sound is None:
        return Soundtrack(), ""
    try:
        whole = open_sound(sound)
    except RecordingError as error:
        return Soundtrack(), f"{path.stem} plays without its sound. {error}"
    return whole.between(motion.sound_start_s, motion.sound_start_s + LONGEST_S), ""


def _walks(motion: MotionFile, key_times_s: Array) -> dict[int, FloorPose]:
    walks = {}
    for pose in motion.pose:
        if pose.walk:
            key = int(key_times_s.searchsorted(pose.time_s))
            walks[key] = FloorPose(pose.walk.forward_m, pose.walk.left_m, math.radians(pose.walk.turn_deg))
    return walks


def _folded(name: str) -> str:
    """Names are typed by hand, in any letter case."""
    return name.strip().casefold()


def _joints_named(path: Path, robot: Robot, names: Iterable[str]) -> list[int]:
    folded = [_folded(name) for name in robot.joint_names]
    joints: list[int] = []
    for name in names:
        if name in robot.joint_names:
            joint = robot.joint_names.index(name)
        elif folded.count(_folded(name)) == 1:
            joint = folded.index(_folded(name))
        else:
            raise InputError(f"{path}: {robot.name} has no joint {name!r}. It has: {', '.join(robot.joint_names)}.")
        if joint in joints:
            raise InputError(f"{path}: a pose names {robot.joint_names[joint]} twice. Keep one of them.")
        joints.append(joint)
    return joints


def _range_note(path: Path, robot: Robot, keys_rad: Array) -> str:
    excess_rad = np.maximum(keys_rad - robot.upper_rad, robot.lower_rad - keys_rad)
    beyond = (excess_rad > _SLACK_RAD).any(axis=0)
    names = ", ".join(np.array(robot.joint_names)[beyond])
    return f"{path.stem} goes beyond the range of {names}, and is kept within it." if names else ""


def _keys(path: Path, motion: MotionFile, robot: Robot) -> tuple[Array, Array]:
    """Every joint at every key. A sway becomes a key at each of its ends, where the spline turns round."""

    def changed(start_rad: Array, angles_deg: dict[str, float]) -> Array:
        joints = _joints_named(path, robot, angles_deg)
        angles_rad = start_rad.copy()
        angles_rad[joints] = np.radians(list(angles_deg.values()))
        return angles_rad

    times_s = []
    keys_rad = []
    angles_rad = robot.stand_rad
    for index, pose in enumerate(motion.pose):
        angles_rad = changed(robot.stand_rad if pose.rest else angles_rad, pose.angles_deg)
        times_s.append(pose.time_s)
        keys_rad.append(angles_rad)
        if pose.sway_deg:
            sway_rad = changed(np.zeros(len(robot.joint_names)), pose.sway_deg)
            span_s = motion.pose[index + 1].time_s - pose.time_s
            half_cycles = round(2 * pose.sway_hz * span_s)
            swings = max(half_cycles - 1, 1)
            for swing in range(swings):
                times_s.append(pose.time_s + span_s * (swing + 1) / (swings + 1))
                keys_rad.append(angles_rad + sway_rad * (-1) ** swing)
    return np.array(times_s), np.array(keys_rad)
