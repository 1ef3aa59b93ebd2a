"""A robot's name and its joints' units, as LeRobot has them.

LeRobot's `SOFollower` reads a servo's position p as

    degrees = (p − (min + max) / 2) × 360 / 4095        gripper = 100 × (p − min) / (max − min)

where min and max are the ends of the range that its calibration found.
"""

import math
from typing import Any

import numpy as np

from recordings.session.schema import RobotRecord
from skeleton.body import Array

SO_FOLLOWER = "so_follower"
_SO_GRIPPER = "gripper"
_SO_JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", _SO_GRIPPER)
_SO_PROTOCOL = "feetech-sts"
_SO_RAD_PER_STEP = 2 * math.pi / 4095
_WIDEST_JAW_RAD = math.pi  # a wider range is the servo's own, and was never measured


def robot_type(robot: RobotRecord) -> str:
    """LeRobot has one name for the SO-100 and the SO-101, and merges only data sets of one name."""
    is_so_arm = robot.joint_names == _SO_JOINTS and robot.file["bus"]["protocol"] == _SO_PROTOCOL
    return SO_FOLLOWER if is_so_arm else robot.name


def in_units(angles_rad: Array, robot: RobotRecord) -> Array:
    """From (rows, joints). Degrees, and 0 (closed) to 100 for a gripper."""
    values: Array = np.degrees(angles_rad)
    for name, (closed_rad, open_rad) in (robot.grippers_rad | _calibrated_jaw_rad(robot)).items():
        joint = robot.joint_names.index(name)
        open_percent = 100 * (angles_rad[:, joint] - closed_rad) / (open_rad - closed_rad)
        values[:, joint] = open_percent.clip(0, 100)
    return values


def has_lerobots_zeros(robot: RobotRecord) -> bool:
    """Whether each joint but the gripper counts upward from the middle of its calibrated range."""
    fits = _fits(robot)
    arm = [fits.get(name) for name in _SO_JOINTS if name != _SO_GRIPPER]
    return all(fit and fit["sign"] == 1 and fit["zero"] == (fit["min"] + fit["max"]) / 2 for fit in arm)


def _calibrated_jaw_rad(robot: RobotRecord) -> dict[str, tuple[float, float]]:
    """Its closed and open ends. The jaw works within the narrower range of our model, but LeRobot counts over this."""
    fit = _fits(robot).get(_SO_GRIPPER) if robot_type(robot) == SO_FOLLOWER else None
    if not fit:
        return {}
    closed_rad, open_rad = sorted(fit["sign"] * (fit[end] - fit["zero"]) * _SO_RAD_PER_STEP for end in ("min", "max"))
    return {_SO_GRIPPER: (closed_rad, open_rad)} if 0 < open_rad - closed_rad < _WIDEST_JAW_RAD else {}


def _fits(robot: RobotRecord) -> dict[str, dict[str, Any]]:
    """Those of the saved calibration that the session ran with. A session run again keeps its own, older, one."""
    saved = (robot.calibration or {}).get("joints", {})
    used = robot.file["joints"]
    return {
        name: fit
        for name, fit in saved.items()
        if all(used.get(name, {}).get(key) == fit[key] for key in ("zero", "sign"))
    }
