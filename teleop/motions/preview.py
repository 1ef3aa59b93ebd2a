"""What a track that keeps time asks for now, given what it is about to ask."""

import math
from collections import deque

import numpy as np

from balance.reference import Reference
from balance.tuning import LIFT_PREVIEW_S
from robots.description.robot import Array, Robot
from teleop.motions.spline import Spline
from teleop.motions.stance import StanceEstimator

# The robot is asked this much early, so that it is in each pose at the pose's time. Measured on the RQ-Huno's twin.
SERVO_LAG_S = 0.02  # from the controller's pose to the robot's
ARM_LEAD_S = 0.025
LEG_LEAD_S = 0.125
_SCAN_S = 0.04  # between the poses that are searched for a lifted foot


class Preview:
    """Call `restart`, then `reference` each tick with times that do not go back."""

    def __init__(self, robot: Robot) -> None:
        self._is_leg = np.isin(np.arange(len(robot.joint_names)), robot.leg_joints)
        self._stance_now = StanceEstimator(robot) if robot.soles else None
        self._stance_ahead = StanceEstimator(robot) if robot.soles else None
        self._lifts: deque[tuple[float, int]] = deque()  # each scanned time at which a foot is up, and that foot
        self._scanned_s = -math.inf

    def restart(self) -> None:
        self._lifts.clear()
        self._scanned_s = -math.inf

    def pose_rad(self, spline: Spline, time_s: float, *, speed: float, not_before_s: float) -> Array:
        led_s = time_s + speed * np.array([ARM_LEAD_S, LEG_LEAD_S])
        arms_rad, legs_rad = spline.at(led_s.clip(min=not_before_s))
        return np.asarray(np.where(self._is_leg, legs_rad, arms_rad))

    def reference(
        self, angles_rad: Array, spline: Spline, time_s: float, *, speed: float, not_before_s: float
    ) -> Reference:
        """The weight moves off a foot ahead of its lift, however brief that is."""
        if not (self._stance_now and self._stance_ahead):
            return Reference(angles_rad)
        lift, lean_rad = self._stance_now.of(angles_rad)
        legs_s = time_s + speed * LEG_LEAD_S
        self._scanned_s = max(self._scanned_s, legs_s, not_before_s)
        while self._scanned_s < legs_s + speed * LIFT_PREVIEW_S:
            self._scanned_s += _SCAN_S * speed
            foot, _ = self._stance_ahead.of(spline.at(self._scanned_s))
            if foot is not None:
                self._lifts.append((self._scanned_s, foot))
        while self._lifts and self._lifts[0][0] < legs_s:
            self._lifts.popleft()
        lift_soon = self._lifts[0][1] if self._lifts and speed else None
        return Reference(angles_rad, lean_rad=lean_rad, lift=lift, lift_soon=lift_soon)
