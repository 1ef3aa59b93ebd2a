"""Finds a humanoid's knees among its legs' joints: a knee pitches the shank most against the thigh."""

import math
from dataclasses import dataclass

import numpy as np

from robots.description.robot import Array, Robot
from robots.kinematics.forward import Kinematics

_LEAST_EFFECT = 0.1


@dataclass(frozen=True, eq=False)
class Knee:
    joint: int
    sign: float  # of the way that it bends
    straight_rad: float  # its angle when the leg is straight
    crouch: Array  # the change of every joint that bends it by a radian, with the sole still level under the hip

    def bend_rad(self, angles_rad: Array) -> float:
        return self.sign * float(angles_rad[self.joint] - self.straight_rad)


def legs_from_hip_down(robot: Robot) -> list[list[int]]:
    """The left leg's joints, and the right's, without a waist that they share. Empty for a robot with no soles."""
    if not robot.soles:
        return []
    joints = {limb.name: set(limb.joints.tolist()) for limb in robot.limbs}
    waist = joints["left_leg"] & joints["right_leg"]
    return [sorted(joints[name] - waist, key=robot.dof_ids.item) for name in ("left_leg", "right_leg")]


def find_knees(robot: Robot) -> list[Knee]:
    """The left and the right, or none for a robot that does not stand."""
    if not robot.soles:
        return []
    standing = Kinematics(robot)
    directions = standing.directions().reshape(-1, 2, 3)
    names = [limb.name for limb in robot.limbs]
    knees = []
    for leg, sole in zip((names.index("left_leg"), names.index("right_leg")), robot.soles, strict=True):
        bodies = np.array([*robot.limbs[leg].bodies, robot.model.site_bodyid[sole.site], robot.trunk])
        *pitches, trunk_pitch = standing.turn_jacobians(bodies)[:, 1, robot.dof_ids]
        thigh_pitch, shank_pitch, _ = pitches
        own_pitches = np.array(pitches) * (trunk_pitch == 0)
        crouch = np.linalg.lstsq(own_pitches, (-0.5, 0.5, 0.0), rcond=_LEAST_EFFECT)[0]
        joint = int(np.abs(shank_pitch - thigh_pitch).argmax())
        sign = math.copysign(1.0, shank_pitch[joint])
        standing_bend_rad = math.asin(np.cross(*directions[leg])[1])
        knees.append(Knee(joint, sign, float(robot.stand_rad[joint]) - sign * standing_bend_rad, crouch))
    return knees
