"""Walks to a place by dead reckoning, and then turns there."""

import math

from balance.reference import WalkVelocity
from balance.report import FloorPose
from balance.walking.floor import composed
from robots.description.robot import GRAVITY_M_S2, Robot
from teleop.control.floor_poses import rest_pose, seen_from
from teleop.control.tick import Stage, Tick

ARRIVE_TIMES = 5.5  # the time constant of the last steps, in sqrt(leg / g): about two steps, which it needs to slow
NEAR_LEGS = 0.02
NEAR_RAD = math.radians(1.0)


class Errand:
    """velocity = (goal − rest pose) / the time to arrive, which the walk's governor cuts to what the robot can do."""

    def __init__(self, robot: Robot, move: FloorPose, previous: Tick) -> None:
        """The move is from where the robot is about to stand, along its axes there."""
        start = rest_pose(previous.report.walk)
        self._goal = composed(start, move)
        self._move = move
        self._near_m = NEAR_LEGS * robot.leg_length_m
        self._arrive_s = ARRIVE_TIMES * math.sqrt(robot.leg_length_m / GRAVITY_M_S2)
        self._there = False
        self._asked = False
        self._ended = False
        self.refused = False  # by the area's edge, or because the robot may not walk

    def is_over(self, previous: Tick) -> bool:
        return self._ended and not (previous.report.walk and previous.report.walk.stepping)

    def pause(self) -> None:
        """In place of `velocity`, so that standing still is not taken for a refusal."""
        self._asked = False

    def velocity(self, previous: Tick) -> WalkVelocity | None:
        """Once a tick. A freeze or a rest only delays it."""
        if self._asked and previous.stage is Stage.FOLLOWING and previous.reference.walk is None:
            self.refused = True
        forward_m, left_m, turn_rad = seen_from(rest_pose(previous.report.walk), self._goal)
        move = self._move
        length_m = math.hypot(move.x_m, move.y_m)
        # Only what lies ahead counts: it would hunt for ever for a place that its feet fall to either side of.
        ahead_m = (forward_m * move.x_m + left_m * move.y_m) / length_m if length_m else 0.0
        self._there = self._there or ahead_m < self._near_m
        turned = turn_rad * math.copysign(1, move.heading_rad) < NEAR_RAD or not move.heading_rad
        self._ended = self._ended or self.refused or (self._there and turned)
        self._asked = not self._ended
        if self._ended:
            return None
        if self._there:
            return WalkVelocity(turn_rad_s=turn_rad / self._arrive_s)
        return WalkVelocity(*(part / self._arrive_s for part in (forward_m, left_m, turn_rad - move.heading_rad)))
