"""Moves a tool as a person's hand moves, scaled to the arm's reach."""

import math

import numpy as np

from robots.description.robot import Array, Robot
from robots.kinematics.arm import Arm
from robots.kinematics.collision import table_height_m
from robots.kinematics.forward import Kinematics
from robots.kinematics.ik import InverseKinematics
from skeleton.low_pass import low_pass
from skeleton.vectors import Vector, unit

# A hand is measured from its shoulder, in arm's lengths. With the forearm level it matches the robot's stand.
RESTING_HAND = np.array([0.5, 0.0, -0.5])
FLOOR_CLEARANCE_M = 0.012
AXIS_REACHES = 0.25  # any nearer to a turntable's axis, a small move of the hand would swing the whole arm round
FAR_REACHES = 0.05  # a miss worth telling the user of, and worth another branch
LOOK_AROUND_S = 0.7  # of such a miss, before another branch is tried
CENTRE_STRETCH = 1.1  # how much farther out than a resting hand the centre may be
BEND_SMOOTHING_S = 0.2
_AIMING_JOINTS = 5  # three for the position and two for the direction
_UPRIGHT_COSINE = 0.9  # of a first joint that counts as a turntable


class ToolTracker:
    """target = centre + reach · (the mean of the upper arm's and forearm's directions − RESTING_HAND)

    That is in the trunk's frame. It is then kept within what is safe, and followed by inverse kinematics.
    """

    def __init__(self, robot: Robot, arm: Arm) -> None:
        self._arm = arm
        self._ik = InverseKinematics(arm)
        joints = len(arm.stand_rad)
        self._aims = joints >= _AIMING_JOINTS

        shoulder_m = arm.geometry.points_m[min(1, joints - 1)]
        pedestal_m = float(np.linalg.norm(shoulder_m - arm.geometry.points_m[0]))
        self._reach_m = max(arm.length_m - pedestal_m, 1e-3)
        # A stand that is nearly at full stretch would leave no room to reach out.
        out_m = arm.position_m(arm.stand_rad) - shoulder_m
        resting_share = np.linalg.norm(RESTING_HAND) * self._reach_m / max(float(np.linalg.norm(out_m)), 1e-6)
        self._centre_m = arm.to_trunk_m(shoulder_m + out_m * min(resting_share * CENTRE_STRETCH, 1.0))

        standing = Kinematics(robot)
        self._up = standing.trunk_axes[2].copy()
        self._lowest_m = _floor_m(standing, arm)
        self._highest_m = self._ceiling_m(shoulder_m)
        self._ahead = self._ahead_of_turntable(out_m)

        self._missed_s = 0.0
        self._bend: Array = np.zeros(3)  # the hand's direction less the forearm's
        self.angles_rad = arm.stand_rad.copy()
        self.out_of_reach = False
        self._ik.solve(3 * self._reach_m * self._up, starts=1)  # builds its table now, and not in a tick

    def recentre(self, directions: Array) -> None:
        """Make this pose of the person's arm mean where the tool is now."""
        tool_m = self._arm.to_trunk_m(self._arm.position_m(self.angles_rad))
        self._centre_m = tool_m - self._offset_m(directions)

    def track(self, directions: Array, dt_s: float, *, afresh: bool, hand: Vector | None = None) -> bool:
        """Follow the upper arm's and forearm's directions. True if the angles jumped, and need a blend.

        The tool is aimed along the forearm, bent as the `hand` was when its direction was last known.
        """
        position_m = self._clamped_m(self._centre_m + self._offset_m(directions))
        if hand:
            self._bend = low_pass(self._bend, hand - directions[1], dt_s=dt_s, time_constant_s=BEND_SMOOTHING_S)
        aim = unit((directions[1] + self._bend).tolist()) if self._aims else None
        pointing = self._arm.hand.base_axes.T.dot(aim) if aim else None
        if afresh:
            found = self._ik.refine(self.angles_rad, position_m, pointing)
        else:
            found = self._ik.follow(self.angles_rad, position_m, pointing, dt_s)
        self.angles_rad = found.angles_rad

        far_m = FAR_REACHES * self._reach_m
        threshold_m = far_m / 2 if self.out_of_reach else far_m  # hysteresis
        self.out_of_reach = found.miss_m > threshold_m
        is_far = found.miss_m > far_m
        self._missed_s = self._missed_s + dt_s if is_far else 0.0
        if not (is_far and (afresh or self._missed_s > LOOK_AROUND_S)):
            return False
        self._missed_s = 0.0
        other = self._ik.solve(position_m, starts=1)
        jumps = other.miss_m < found.miss_m - 2 * far_m
        if jumps:
            self.angles_rad = other.angles_rad
        return jumps

    def _ceiling_m(self, shoulder_m: Array) -> float:
        """An arm that hangs from its base keeps below its shoulder."""
        shoulder_height_m = self._arm.to_trunk_m(shoulder_m) @ self._up
        base_height_m = self._arm.hand.base_m @ self._up
        hangs = self._centre_m @ self._up < shoulder_height_m < base_height_m
        return float(shoulder_height_m) if hangs else math.inf

    def _ahead_of_turntable(self, out_m: Array) -> Array | None:
        """The level direction in which the standing arm reaches out, if its first joint is a turntable."""
        axis = self._arm.geometry.axes[0]
        is_upright = abs(self._arm.hand.base_axes @ axis @ self._up) > _UPRIGHT_COSINE
        ahead_m = out_m - axis * (out_m @ axis)
        distance_m = np.linalg.norm(ahead_m)
        return ahead_m / distance_m if is_upright and distance_m > 1e-3 else None

    def _clamped_m(self, target_m: Array) -> Array:
        """In the arm's frame: off the floor, below what it hangs from, and clear of its turntable's singular axis."""
        height_m = target_m @ self._up
        allowed_height_m = min(max(height_m, self._lowest_m), self._highest_m)
        position_m = self._arm.from_trunk_m(target_m + self._up * (allowed_height_m - height_m))
        if self._ahead is None:
            return position_m
        axis = self._arm.geometry.axes[0]
        from_pivot_m = position_m - self._arm.geometry.points_m[0]
        radial_m = from_pivot_m - axis * (from_pivot_m @ axis)
        ahead_m = radial_m @ self._ahead
        sideways_m2 = radial_m @ radial_m - ahead_m**2
        least_ahead_m = math.sqrt(max((AXIS_REACHES * self._reach_m) ** 2 - sideways_m2, 0.0))
        return np.asarray(position_m + self._ahead * max(least_ahead_m - ahead_m, 0.0))

    def _offset_m(self, directions: Array) -> Array:
        return np.asarray((directions.mean(axis=0) - RESTING_HAND) * self._reach_m)


def _floor_m(standing: Kinematics, arm: Arm) -> float:
    """The tool's least height over the trunk's origin. There is none for a tool that is lower in its stand."""
    robot = standing.robot
    ground_m = 0.0 if robot.soles else table_height_m(robot)
    lowest_m = FLOOR_CLEARANCE_M + ground_m
    if standing.data.site_xpos[arm.hand.site, 2] > lowest_m:
        return float(lowest_m - standing.data.xpos[robot.trunk, 2])
    return -math.inf
