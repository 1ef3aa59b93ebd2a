"""Where the feet should stand: after the person's stance, but never crossed, too far apart or off the table."""

import math

from balance.contact.plan import Footprint
from balance.contact.turnout import heel_room_m, widest_turnout_rad
from balance.qp import clamped
from balance.reference import LEFT, RIGHT, leftward
from balance.tuning import Tuning
from robots.kinematics.forward import Kinematics

Pair = tuple[float, float]  # along and across


class Footsteps:
    """A stance is in legs, from the stand's, as in `Reference`."""

    def __init__(self, footprints: list[Footprint], standing: Kinematics, tuning: Tuning) -> None:
        """`footprints` are the contact plan's own, and are now those of the stand."""
        self._footprints = footprints
        self._tuning = tuning
        left, right = footprints
        self._home_along_m = left.x_m - right.x_m
        self._home_across_m = left.y_m - right.y_m
        self._half_sole_m = standing.robot.soles[LEFT].half_size_m
        self._widest_turnout_rad = widest_turnout_rad(standing, tuning)
        self._turnout_rad = 0.0

    def ask_turnout(self, asked_rad: float) -> None:
        """For the steps to come. The feet never toe in, and a small change is not worth two steps."""
        least_rad = self._tuning.step_for_turnout_rad
        reachable_rad = min(asked_rad, self._widest_turnout_rad)
        if not reachable_rad > least_rad / 2:
            self._turnout_rad = 0.0
        elif abs(reachable_rad - self._turnout_rad) > least_rad:
            self._turnout_rad = reachable_rad

    @property
    def wide(self) -> bool:
        left, right = self._footprints
        return left.y_m - right.y_m - self._home_across_m > self._tuning.wide_from_legs * self._tuning.length_m

    def worth_a_step(self, asked: Pair, *, exactly: bool) -> bool:
        tuning = self._tuning
        left, right = self._footprints
        along = (left.x_m - right.x_m - self._home_along_m) / tuning.length_m
        across = (left.y_m - right.y_m - self._home_across_m) / tuning.length_m
        if self._widest_turnout_rad and max(map(self._twist_rad, (LEFT, RIGHT))) > tuning.step_for_turnout_rad / 2:
            return True
        wanted_along, wanted_across = self._reachable(asked)
        off_along = abs(wanted_along - along)
        for_heels = (self._narrowest_m() - self._home_across_m) / tuning.length_m
        off_across = abs(max(wanted_across, for_heels) - across)
        if not (wanted_along or wanted_across):
            twisted = abs(left.heading_rad - right.heading_rad - 2 * self._turnout_rad) > tuning.untwist_from_rad
            tolerance = tuning.step_exactly_home_for_legs if exactly else tuning.step_home_for_legs
            return twisted or max(off_along, off_across) > tolerance
        may_change_width = wanted_across < across or asked[1] > tuning.step_wider_from_legs
        step_along, step_across = tuning.step_for_legs
        return off_along > step_along or (off_across > step_across and may_change_width)

    def foot_to_move(self, asked: Pair) -> int:
        """The one whose step leaves the robot nearer to where it began, unless only one points the wrong way."""
        left_rad, right_rad = map(self._twist_rad, (LEFT, RIGHT))
        if self._widest_turnout_rad and abs(left_rad - right_rad) > self._tuning.untwist_from_rad:
            return LEFT if left_rad > right_rad else RIGHT
        return min((LEFT, RIGHT), key=lambda foot: math.hypot(*self._middle_m(foot, asked)))

    def landing(self, foot: int, asked: Pair) -> Footprint:
        tuning = self._tuning
        other = self._footprints[1 - foot]
        side = leftward(foot)
        roam_m = tuning.roam_legs * tuning.length_m
        middle_x_m, middle_y_m = (clamped(part_m, roam_m) for part_m in self._middle_m(foot, asked))
        narrowest_m = self._narrowest_m() + tuning.landing_gap_legs * tuning.length_m
        across_m = max(side * 2 * (middle_y_m - other.y_m), narrowest_m)
        return Footprint(2 * middle_x_m - other.x_m, other.y_m + side * across_m, side * self._turnout_rad)

    def _twist_rad(self, foot: int) -> float:
        return abs(self._footprints[foot].heading_rad - leftward(foot) * self._turnout_rad)

    def _narrowest_m(self) -> float:
        """Between the soles' middles."""
        if not self._turnout_rad:
            return self._home_across_m
        return self._home_across_m + 2 * heel_room_m(self._half_sole_m, self._turnout_rad)

    def _middle_m(self, foot: int, asked: Pair) -> Pair:
        """The point between the feet, if this one were moved to make the stance."""
        other = self._footprints[1 - foot]
        half = leftward(foot) / 2
        along, across = self._reachable(asked)
        along_m = self._home_along_m + along * self._tuning.length_m
        across_m = self._home_across_m + across * self._tuning.length_m
        return other.x_m + half * along_m, other.y_m + half * across_m

    def _reachable(self, asked: Pair) -> Pair:
        tuning = self._tuning
        along = asked[0] if abs(asked[0]) > tuning.home_within_legs[0] else 0.0
        across = asked[1] if asked[1] > tuning.home_within_legs[1] else 0.0
        if not (along or across):
            return 0.0, 0.0
        too_far = max(math.hypot(along / tuning.longest_stride_legs, across / tuning.widest_extra_legs), 1.0)
        return along / too_far, across / too_far
