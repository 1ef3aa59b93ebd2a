"""What a calibration took for granted of a robot's description, so that a change to it is noticed."""

import math
from collections.abc import Mapping
from typing import Literal

import mujoco
import numpy as np

from robots.description.robot import Robot
from robots.description.schema import Bounded, Entry, Positive
from robots.errors import RobotError

_STEP_TOLERANCE = 0.05  # a step that was only measured better is still the same servo's
_AXIS_TOLERANCE = 0.1  # between unit vectors: about 6 degrees


class DescribedJoint(Entry, frozen=True):
    zero: Bounded
    sign: Literal[-1, 1]
    step_deg: Positive
    axis: tuple[Bounded, Bounded, Bounded]  # in the model's frame, with every joint at 0


def described_joints(robot: Robot) -> dict[str, DescribedJoint]:
    data = mujoco.MjData(robot.model)
    mujoco.mj_kinematics(robot.model, data)
    described = {}
    for joint, (name, entry) in enumerate(robot.file.joints.items()):
        x, y, z = (data.joint(name).xaxis.round(3) + 0.0).tolist()  # the sum turns -0.0 into 0.0
        step_deg = round(robot.step_deg(joint), 6)
        described[name] = DescribedJoint(zero=entry.zero, sign=entry.sign, step_deg=step_deg, axis=(x, y, z))
    return described


def require_same_mechanism(robot: Robot, made_for: Mapping[str, DescribedJoint]) -> None:
    """With another step or axis, a calibrated zero and sign would mean other angles."""
    for name, now in described_joints(robot).items():
        then = made_for.get(name, now)
        if not math.isclose(now.step_deg, then.step_deg, rel_tol=_STEP_TOLERANCE):
            raise RobotError(f"it was made when {name} had a step of {then.step_deg:g}°, not {now.step_deg:g}°.")
        if np.linalg.norm(np.subtract(now.axis, then.axis)) > _AXIS_TOLERANCE:
            raise RobotError(f"it was made for a model in which {name} turns about another axis.")
