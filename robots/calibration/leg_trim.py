"""Trims the leg zeros of a standing humanoid, from the rule that both of its soles lie on one floor.

With q the angles read in a pose and z the errors of the zeros, the left sole's roll, pitch and height,
seen from the right sole, are nothing:

    gap(q + z) ≈ gap(q) + J(q)·z = 0

Least squares over many poses gives the smallest z that closes the gap. An error that both legs share is not seen.
"""

import math
from collections.abc import Iterator

import msgspec
import numpy as np

from robots.buses.chain import ServoChain
from robots.buses.slow_move import move_slowly
from robots.calibration.progress import CountStep, count_nothing
from robots.calibration.standing_watch import ADVICE, StandingWatch
from robots.calibration.store import (
    Calibration,
    blank_calibration,
    calibrated,
    read_calibration,
    unweighed,
    with_filed_joints,
)
from robots.calibration.sway import shifted_rad
from robots.description.robot import Array, Robot
from robots.errors import RobotError
from robots.kinematics.forward import Kinematics

_SWAY = 0.05  # of the leg's length, to each side
_CROUCHES = (0.0, 0.05, -0.04, 0.1, 0.02)  # likewise, downward
_ROUNDS = 2  # legs that fight tilt their soles, which hides a part of the error from the first
_RIDGE = 0.05  # a zero's error counts this much beside the mean gap
_LARGEST_TRIM_RAD = math.radians(5)  # estimated


def trimmable_calibration(robot: Robot) -> Calibration:
    """The saved calibration, less its weighing. Raises `RobotError` unless it lets the robot sway."""
    if not robot.soles:
        raise RobotError(f"{robot.name} has no legs to trim. Leave out --balance.")
    calibration = read_calibration(robot)
    if robot.emulated_kit and not calibrated(robot).legs_checked:  # its joints turn as its file says
        return msgspec.structs.replace(with_filed_joints(robot, blank_calibration(robot)), legs_checked=True)
    if calibration is None or not calibrated(robot).legs_checked:
        raise RobotError(f"{robot.name}'s legs have not been checked. First run `teleop calibrate` without --balance.")
    return unweighed(calibration)


def zero_errors_rad(chain: ServoChain, robot: Robot, count: CountStep = count_nothing) -> Array:
    """How much further each joint truly is than it reads. The robot starts and ends stiff, in its stand."""
    legs = robot.leg_joints.tolist()
    errors_rad = np.zeros(len(robot.joint_names))
    watch = StandingWatch(chain, robot)
    poses_rad = list(_sway(robot))
    for rounds_done in range(_ROUNDS):
        read_rad = []
        for pose_rad in poses_rad:
            read_rad.append(watch.visit(pose_rad - errors_rad))
            count(rounds_done * len(poses_rad) + len(read_rad), _ROUNDS * len(poses_rad))
        errors_rad = _fit(robot, read_rad)
        if abs(errors_rad).max() > _LARGEST_TRIM_RAD:
            raise RobotError(f"{chain.port}: the legs differ by more than a trim can mend. {ADVICE}")
    move_slowly(chain, robot, legs, robot.stand_rad - errors_rad)
    return errors_rad


def with_trims(robot: Robot, calibration: Calibration, errors_rad: Array) -> Calibration:
    """`robot` is the calibrated one, on which the errors were found."""
    joints = dict(calibration.joints)
    for joint in robot.leg_joints:
        name = robot.joint_names[joint]
        zero_steps = robot.zero_steps[joint] - errors_rad[joint] / robot.rad_per_step[joint]
        joints[name] = msgspec.structs.replace(joints[name], zero=round(float(zero_steps), 2))
    return msgspec.structs.replace(calibration, joints=joints)


def _sway(robot: Robot) -> Iterator[Array]:
    """Poses with the trunk upright and the soles where they stand. Each is come to from both sides, against play."""
    for crouch in (*_CROUCHES, *reversed(_CROUCHES)):
        for side in (1, 0, -1, 0):
            yield shifted_rad(robot, np.array([0, side * _SWAY, -crouch]) * robot.leg_length_m)


def _gap(pose: Kinematics, angles_rad: Array) -> Array:
    """The left sole's roll and pitch in radians, and its height in distances between the soles."""
    pose.pose(angles_rad)
    left_m, right_m = pose.sole_positions_m()
    left_axes, right_axes = pose.sole_axes()
    normal = left_axes[:, 2] @ right_axes
    across_m = (left_m - right_m) @ right_axes
    return np.array([-normal[1], normal[0], across_m[2] / np.linalg.norm(across_m)])


def _fit(robot: Robot, read_rad: list[Array]) -> Array:
    pose = Kinematics(robot)
    nudge_rad = 1e-4
    nudges_rad = nudge_rad * np.eye(len(robot.joint_names))
    read = np.array(read_rad)
    gaps = np.concatenate([_gap(pose, angles) for angles in read])
    nudged = np.array([np.concatenate([_gap(pose, angles) for angles in read + nudge]) for nudge in nudges_rad])
    jacobian = (nudged - gaps).T / nudge_rad
    normal = jacobian.T @ jacobian + _RIDGE * len(read) * np.eye(len(nudges_rad))
    return np.asarray(-np.linalg.solve(normal, jacobian.T @ gaps))
