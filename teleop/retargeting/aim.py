"""Turns the few hinges of a neck, a waist or a wrist, so that what they carry points at a target."""

import math
from collections.abc import Iterable

import numpy as np

from robots.description.robot import Array
from robots.kinematics.forward import Kinematics
from skeleton.low_pass import low_pass
from skeleton.vectors import Vector, cross, dot, turned

PLAY_RAD = math.radians(1.5)  # a goal that wanders by less leaves the servo still
FAR_SIDE_RAD = math.radians(150)  # from the middle of a range: noise there would throw a joint from end to end
LEAST_PROJECTION = 0.3  # a vector that lies nearly along a hinge says nothing of a turn about it
ALONG_COSINE = 0.8
RESTING_S = 0.3


class Aim:
    """For a unit vector u that is fixed to a body, and its target d, each hinge ω in turn should move by

        Δq = atan2(ω·(u × d), u·d − (ω·u)(ω·d))

    and d is then turned back by Δq for the next. That is exact for two hinges at right angles. The angles follow
    through a low-pass filter, and then some play. Vectors are in the trunk's frame.
    """

    def __init__(self, pose: Kinematics, joints: Iterable[int], *, body: int, vector: Array, smoothing_s: float):
        """`pose` is in the stand, and `vector` in the body's frame. A joint that would only spin it is left out."""
        robot = pose.robot
        self._pose = pose
        self._body = body
        self._vector = vector
        self._smoothing_s = smoothing_s
        turning = [joint for joint in joints if not spins(pose, joint, pose.body_axes[body] @ vector)]
        self.joints = np.array(turning, dtype=np.intp)
        self._dofs = robot.dof_ids[self.joints]
        self._senses = (pose.moved_by[body] - pose.moved_by[robot.trunk])[self._dofs, None]  # a waist may carry either
        self._ranges_rad = np.transpose([robot.lower_rad, robot.upper_rad])[self.joints].tolist()
        self._smoothed_rad = robot.stand_rad[self.joints]
        self.angles_rad = self._smoothed_rad.copy()

    def follow(self, target: Vector, angles_rad: Array, dt_s: float) -> None:
        """`angles_rad` is the whole robot's, with whatever carries these joints already placed."""
        pose = self._pose
        posed_rad = angles_rad.copy()
        posed_rad[self.joints] = self._smoothed_rad
        pose.pose(posed_rad)
        pointing = pose.body_axes[self._body].dot(self._vector).dot(pose.trunk_axes).tolist()
        hinges = (pose.motions[self._dofs, :3] * self._senses).dot(pose.trunk_axes).tolist()
        goals_rad = self._smoothed_rad.tolist()
        for index, (hinge, (lower_rad, upper_rad)) in enumerate(zip(hinges, self._ranges_rad, strict=True)):
            sine = dot(hinge, cross(pointing, target))
            cosine = dot(pointing, target) - dot(hinge, pointing) * dot(hinge, target)
            turn_rad = math.atan2(sine, cosine)
            middle_rad = (lower_rad + upper_rad) / 2
            from_middle_rad = math.remainder(goals_rad[index] + turn_rad - middle_rad, math.tau)
            if math.hypot(sine, cosine) > LEAST_PROJECTION and abs(from_middle_rad) < FAR_SIDE_RAD:
                goals_rad[index] = min(max(middle_rad + from_middle_rad, lower_rad), upper_rad)
                target = turned(target, hinge, -turn_rad)
        wanted_rad = np.array(goals_rad)
        self._smoothed_rad = low_pass(self._smoothed_rad, wanted_rad, dt_s=dt_s, time_constant_s=self._smoothing_s)
        self.angles_rad = self.angles_rad.clip(self._smoothed_rad - PLAY_RAD, self._smoothed_rad + PLAY_RAD)

    def rest(self, dt_s: float) -> None:
        """Go back toward the stand."""
        stand_rad = self._pose.robot.stand_rad[self.joints]
        self.angles_rad = low_pass(self.angles_rad, stand_rad, dt_s=dt_s, time_constant_s=RESTING_S)
        self._smoothed_rad = self.angles_rad.copy()


def spins(pose: Kinematics, joint: int, vector: Array) -> bool:
    """Whether a hinge lies along a unit vector of the world."""
    return bool(abs(pose.motions[pose.robot.dof_ids[joint], :3] @ vector) > ALONG_COSINE)
