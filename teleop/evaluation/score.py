"""Running totals of how a session goes, in constant memory."""

import math
from collections.abc import Sequence

import numpy as np

from balance.report import FloorPose, WalkState
from robots.description.robot import Array, Robot
from robots.kinematics.forward import Kinematics
from robots.twin.physics import TwinState
from teleop.control.margin import margin_m
from teleop.control.tick import Stage, Tick
from teleop.retargeting.directions import segment_rows

LATE_S = 0.002
_FIRST_LEG_SEGMENT = 4  # of a person's eight


class Falls:
    """A twin can be stood up, and fall again."""

    def __init__(self) -> None:
        self.count = 0
        self.first_s: float | None = None  # on the recording's clock, or the session's when live
        self._down = False

    def add(self, tick: Tick, twin: TwinState | None) -> None:
        down = twin is not None and twin.fallen
        if down and not self._down:
            self.count += 1
            if self.first_s is None:
                self.first_s = tick.playhead.time_s if tick.playhead else tick.time_s
        self._down = down


class Score:
    """An error is the mean angle between the person's and the robot's limb segments, each in its own trunk frame.

    The person's are smoothed. The robot is the twin where there is one, and otherwise the pose that was commanded.
    """

    def __init__(self, robot: Robot) -> None:
        self.pose = Kinematics(robot)
        self._is_leg = segment_rows(robot) >= _FIRST_LEG_SEGMENT
        self._error_sums_rad = np.zeros(len(self._is_leg))
        self._error_counts = np.zeros(len(self._is_leg))
        self._trunk_sum_rad = 0.0
        self._trunk_count = 0
        self._heading_rad = 0.0
        self.drift_m: float | None = None  # the farthest that a standing twin was from where it should be
        self.farthest_m: float | None = None  # and from its start
        self.walk: WalkState | None = None  # the latest
        self.turn_deg: float | None = None
        self.resting_ticks = 0
        self.ticks = 0
        self.late_ticks = 0
        self.self_contact_ticks = 0
        self.trouble = ""  # with the way that the session ended
        self.smallest_margin_m: float | None = None
        self.falls = Falls()
        self.unbalanced_falls = Falls()  # of the second twin in a comparison

    @property
    def fell_at_s(self) -> float | None:
        return self.falls.first_s

    def observe(self, tick: Tick) -> None:
        self.add(tick, tick.twin)

    def add(self, tick: Tick, twin: TwinState | None) -> None:
        self.ticks += 1
        self.walk = tick.report.walk
        if tick.stage is Stage.DONE:
            self.trouble = _trouble(tick)
        if tick.late_s > LATE_S:
            self.late_ticks += 1
        margin = margin_m(tick, twin) if self.fell_at_s is None else None
        if margin is not None and (self.smallest_margin_m is None or margin < self.smallest_margin_m):
            self.smallest_margin_m = margin
        if tick.stage is Stage.RESTING:
            self.resting_ticks += 1
        self.falls.add(tick, twin)
        self.unbalanced_falls.add(tick, tick.unbalanced_twin)
        if twin and twin.self_contact and not twin.fallen:
            self.self_contact_ticks += 1
        self.pose.place(twin.qpos if twin else tick.report.qpos)
        person = tick.proposal.directions
        if person is not None and tick.stage is Stage.FOLLOWING and tick.inputs.time_s >= 0:
            self._add_errors(person)
            if tick.proposal.up is not None:
                self._add_trunk_error(tick.proposal.up)
        if twin and twin.soles_m is not None and not twin.fallen:
            self._add_drift(tick)

    def _add_trunk_error(self, up: Sequence[float]) -> None:
        cosine = float(self.pose.trunk_axes[2].dot(up))
        self._trunk_sum_rad += math.acos(min(max(cosine, -1.0), 1.0))
        self._trunk_count += 1

    def _add_drift(self, tick: Tick) -> None:
        """Of the point between the feet and their mean heading, while both are meant to be down."""
        if not (tick.report.balance and all(tick.report.balance.supporting)):
            return
        (left_x_m, left_y_m, _), (right_x_m, right_y_m, _) = self.pose.sole_positions_m().tolist()
        forward_x, forward_y, _ = self.pose.sole_axes()[:, :, 0].sum(axis=0).tolist()
        self._heading_rad += math.remainder(math.atan2(forward_y, forward_x) - self._heading_rad, math.tau)
        place_m = ((left_x_m + right_x_m) / 2, (left_y_m + right_y_m) / 2)
        reckoned = self.walk.pose if self.walk else FloorPose()
        self.farthest_m = max(self.farthest_m or 0.0, math.hypot(*place_m))
        self.drift_m = max(self.drift_m or 0.0, math.dist(place_m, reckoned[:2]))
        self.turn_deg = max(self.turn_deg or 0.0, abs(math.degrees(self._heading_rad - reckoned.heading_rad)))

    @property
    def trunk_error_deg(self) -> float | None:
        """Between the two directions of gravity, each in its own trunk frame."""
        return math.degrees(self._trunk_sum_rad / self._trunk_count) if self._trunk_count else None

    def _add_errors(self, person: Array) -> None:
        seen = person.any(axis=1)
        cosines = (person * self.pose.directions_in_trunk()).sum(axis=1)
        self._error_sums_rad += np.arccos(cosines.clip(-1, 1)) * seen
        self._error_counts += seen

    @property
    def arm_error_deg(self) -> float | None:
        return self._mean_deg(~self._is_leg)

    @property
    def leg_error_deg(self) -> float | None:
        return self._mean_deg(self._is_leg)

    @property
    def pose_error_deg(self) -> float | None:
        return self._mean_deg(np.ones_like(self._is_leg))

    def _mean_deg(self, segments: np.typing.NDArray[np.bool_]) -> float | None:
        count = self._error_counts[segments].sum()
        return math.degrees(self._error_sums_rad[segments].sum() / count) if count else None


def _trouble(last: Tick) -> str:
    if last.inputs.feedback and not last.inputs.feedback.connected:
        return "The link was down at the end, so the robot was not put down. Hold it, and switch it off."
    if last.report.balance and not all(last.report.balance.supporting):
        return "The robot did not return to its stand. Hold it, and switch it off."
    return ""
