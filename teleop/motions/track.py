"""A motion made ready for one robot: a spline within its joints' limits."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from balance.report import FloorPose
from recordings.sound import Soundtrack
from robots.description.robot import Array, Robot
from teleop.motions.spline import Spline
from teleop.motions.thinning import through_few_keys

SPEED_SHARE = 0.85  # of the gate's limit, which leaves the controller some in hand
RISE_S = 0.08  # from rest to that speed
TRAVEL_SHARE = 0.5  # of the gate's limit, on the way to a motion's first pose
TOLERANCE_RAD = math.radians(1.0)  # about a hobby servo's step
GESTURE_TOLERANCE_RAD = math.radians(5.0)  # not seen in a dance, but enough for a gripper to miss by
_LONE_KEY_HELD_S = 0.5


@dataclass(frozen=True, eq=False)
class Track:
    """The time of the spline's first key is the least that is taken to get there."""

    spline: Spline
    _: KW_ONLY
    description: str = ""
    note: str = ""  # for the user: how this differs from what was stored
    compliant: bool = False  # played with admittance control
    recorded: bool = False
    walks: Mapping[int, FloorPose] = field(default_factory=dict)  # by the key at which each starts
    keeps_time: bool = False  # it starts at 0 and waits for nothing, neither a foot nor a walk
    soundtrack: Soundtrack = field(default_factory=Soundtrack)  # only where it keeps time

    @property
    def duration_s(self) -> float:
        return float(self.spline.times_s[-1])

    @property
    def problems(self) -> tuple[str, ...]:
        """As a clip's."""
        return (self.note,) if self.note else ()


def usual_tolerance_rad(robot: Robot) -> float:
    """For the key poses of a recording."""
    return TOLERANCE_RAD if any(hand.follows == "position" for hand in robot.hands) else GESTURE_TOLERANCE_RAD


def recorded_track(times_s: Array, angles_rad: Array, *, description: str = "") -> Track:
    """A dense series of poses, as the few keys that it needs."""
    return Track(through_few_keys(times_s, angles_rad, TOLERANCE_RAD), description=description, recorded=True)


def limited(
    robot: Robot, times_s: Array, angles_rad: Array, *, recorded: bool = False, keeps_time: bool = False
) -> Spline:
    """Through these keys, but within each joint's range, speed and acceleration. A lone key is held for a moment.

    What was `recorded` keeps its rhythm wherever the servos are fast enough: its many small corners are left to the
    balance controller, which limits every joint's acceleration. One that `keeps_time` is never slowed: where it is
    too fast, the robot falls short.
    """
    if len(times_s) == 1:
        times_s = times_s[0] + np.array([0.0, _LONE_KEY_HELD_S])
        angles_rad = angles_rad[[0, 0]]
    spline = Spline(times_s, angles_rad.clip(robot.lower_rad, robot.upper_rad))
    if keeps_time:
        return spline
    if recorded:
        return spline.within(robot.free_speed_rad_s, np.full(len(robot.joint_names), np.inf))
    speed_rad_s = SPEED_SHARE * robot.speed_limit_rad_s
    return spline.within(speed_rad_s, speed_rad_s / RISE_S)


def travel_time_s(robot: Robot, distance_rad: Array) -> float:
    """For a cubic from rest to rest, which peaks at 1.5 d/t and 6 d/t²."""
    at_limit_s = float((np.abs(distance_rad) / robot.speed_limit_rad_s).max())
    for_speed_s = 1.5 * at_limit_s / TRAVEL_SHARE
    for_acceleration_s = math.sqrt(6 * at_limit_s * RISE_S / SPEED_SHARE)
    return max(for_speed_s, for_acceleration_s)
