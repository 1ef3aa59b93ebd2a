"""The classic ankle strategy: tilt the body at the ankles until the centre of mass is over the sole."""

import math

import numpy as np

from balance.knees import legs_from_hip_down
from balance.reference import LEFT, RIGHT, Reference
from balance.report import ControlReport
from balance.state import MeasuredState
from balance.statics import StaticPose
from balance.tuning import Tuning
from robots.description.robot import GRAVITY_M_S2, Array, Robot
from robots.errors import RobotError

ROLL = 0
PITCH = 1
_ALONG_AXIS = 0.9  # the cosine from which a joint counts as turning about an axis


def arcsine_correction_rad(along_m: float, height_m: float, wanted_m: float) -> float:
    """The tilt about an ankle that takes a mass at (along, height) from it to `wanted_m` along:

    asin(wanted / r) − asin(along / r),    r = |(along, height)|
    """
    radius_m = math.hypot(along_m, height_m)
    reachable = min(max(wanted_m / radius_m, -1.0), 1.0)
    return math.asin(reachable) - math.asin(along_m / radius_m)


class AnkleController:
    """Statics only: it does not wait for the weight before a foot lifts, so on one leg it often falls."""

    def __init__(self, robot: Robot, tuning: Tuning, dt_s: float) -> None:
        self._robot = robot
        self._tuning = tuning
        self._static = StaticPose(robot)
        axes = self._static.pose.motions[robot.dof_ids, :3]
        legs = legs_from_hip_down(robot)
        rolls = [[joint for joint in leg if abs(axes[joint, ROLL]) > _ALONG_AXIS] for leg in legs]
        pitches = [[joint for joint in leg if abs(axes[joint, PITCH]) > _ALONG_AXIS] for leg in legs]
        if len(legs[LEFT]) != len(legs[RIGHT]) or min(map(len, rolls + pitches)) < 2:
            raise RobotError(f"{robot.name}: its legs lack hip and ankle roll and pitch. Use --balance whole-body.")
        self._legs = np.array(legs)
        self._hip_rolls = np.array([joints[0] for joints in rolls])
        self._ankle_rolls = np.array([joints[-1] for joints in rolls])
        self._ankle_pitches = np.array([joints[-1] for joints in pitches])
        self._ankle_bodies = robot.model.dof_bodyid[robot.dof_ids[self._ankle_pitches]]
        self._signs = np.sign(axes[:, ROLL] + axes[:, PITCH])
        self._alike = np.sign((axes[self._legs[LEFT]] * axes[self._legs[RIGHT]]).sum(axis=1))
        toppling_per_s = math.sqrt(GRAVITY_M_S2 / self._static.pose.com_m[2])
        self._lag_share = -math.expm1(-tuning.ankle_leg_pace * toppling_per_s * dt_s)
        self.reset(robot.stand_rad)

    def reset(self, angles_rad: Array) -> None:
        self._lagged_rad = np.zeros((2, *self._legs.shape))  # two first-order lags in a row, from the stand

    def command(self, reference: Reference, state: MeasuredState) -> Array:
        robot = self._robot
        self._lift = reference.lift
        angles_rad = reference.angles_rad.copy()
        angles_rad[self._legs] = robot.stand_rad[self._legs] + self._smoothed_rad(self._leg_offsets_rad(reference))
        self._static.stand(angles_rad, reference.lift)
        self._com_asked_m = self._static.pose.com_m[:2].copy()

        feet = [LEFT, RIGHT] if reference.lift is None else [1 - reference.lift]
        roll_rad, pitch_rad = self._corrections_rad(feet)
        for joints, turn_rad in ((self._ankle_pitches[feet], pitch_rad), (self._ankle_rolls[feet], roll_rad)):
            angles_rad[joints] += self._signs[joints] * turn_rad
        if reference.lift is None:  # two legs sway as a parallelogram
            angles_rad[self._hip_rolls] -= self._signs[self._hip_rolls] * roll_rad
        self._command_rad = np.clip(angles_rad, robot.lower_rad, robot.upper_rad)
        return self._command_rad

    def advance(self) -> ControlReport:
        self._static.stand(self._command_rad, self._lift)
        balance = self._static.balance_state(self._lift, self._com_asked_m)
        return ControlReport(self._command_rad, self._static.pose.qpos.copy(), balance)

    def _corrections_rad(self, feet: list[int]) -> tuple[float, float]:
        """The ankles' roll and pitch. With the foot on the floor, turning an ankle turns the body the other way."""
        pose = self._static.pose
        ankle_m = pose.data.xpos[self._ankle_bodies[feet]].mean(axis=0)
        com_m = pose.com_m - ankle_m
        corners_m = pose.sole_corners_m()[feet].reshape(-1, 3) - ankle_m
        middle_m = corners_m.mean(axis=0)
        safe_m = np.ptp(corners_m, axis=0) / 2 * self._tuning.ankle_safe_share
        wanted_m = np.clip(com_m, middle_m - safe_m, middle_m + safe_m)
        roll_rad = arcsine_correction_rad(com_m[1], com_m[2], wanted_m[1])
        pitch_rad = -arcsine_correction_rad(com_m[0], com_m[2], wanted_m[0])
        return roll_rad, pitch_rad

    def _leg_offsets_rad(self, reference: Reference) -> Array:
        """From the stand. Two planted feet cannot move apart, so then both legs take the mean of their poses."""
        offsets_rad = reference.angles_rad - self._robot.stand_rad
        if reference.lift is None:
            left, right = self._legs
            mean_rad = (offsets_rad[left] + self._alike * offsets_rad[right]) / 2
            offsets_rad[left] = mean_rad
            offsets_rad[right] = self._alike * mean_rad
            opposite = -self._signs[self._ankle_rolls] * self._signs[self._hip_rolls]
            offsets_rad[self._ankle_rolls] = opposite * offsets_rad[self._hip_rolls]
        return np.asarray(offsets_rad[self._legs])

    def _smoothed_rad(self, offsets_rad: Array) -> Array:
        """A critically damped spring."""
        self._lagged_rad[0] += (offsets_rad - self._lagged_rad[0]) * self._lag_share
        self._lagged_rad[1] += (self._lagged_rad[0] - self._lagged_rad[1]) * self._lag_share
        return np.asarray(self._lagged_rad[1])
