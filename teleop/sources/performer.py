"""One playing of one track: the approach to its pose, its clock, and its walks."""

import math
from dataclasses import replace

import numpy as np

from balance.reference import Reference, WalkVelocity
from balance.tuning import LIFT_PREVIEW_S
from robots.description.robot import Array, Robot
from teleop.control.blend import SHORTEST_S, eased
from teleop.control.playhead import Playhead
from teleop.control.tick import Stage, Tick
from teleop.motions.preview import Preview
from teleop.motions.stance import StanceEstimator
from teleop.motions.track import TOLERANCE_RAD, Track, travel_time_s
from teleop.sources.errand import Errand

BRAKE_S = 0.25  # in which the speed of an interrupted movement dies away
LINGER_S = 0.2  # on the last pose, for the servos to arrive
LONGEST_WAIT_S = 2.0  # for a foot to come free
# Between reaching a pose and going on from it, in a track that keeps time.
RUN_UP_S = 0.2  # of the track, played in silence, so that the robot is up to speed when the sound starts
LEGS_SETTLE_S = 1.2  # enough to move the weight and lift a foot, or to take a step
_TIME_DECIMALS = 9  # so that a sum of ticks does not fall just short
_SAME_LEGS_RAD = 10 * TOLERANCE_RAD


class Performer:
    """Its clock is the track's. That waits while the robot approaches a pose: at the start, and after a seek.

    It also waits for a foot to come free and for a walk, unless the track keeps time.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._stance_now = StanceEstimator(robot) if robot.soles else None
        self._stance_soon = StanceEstimator(robot) if robot.soles else None
        self._preview = Preview(robot)
        self.speed = 1.0
        self.paused = False
        self.cut_short = False  # a walk was refused, and the rest was meant for somewhere else
        self._travel_s = 0.0  # of the approach
        self._walk_keys: list[int] = []  # of the walks that are yet to be finished

    def begin(self, track: Track, *, from_rad: Array, from_rad_s: Array, start_s: float = 0.0) -> None:
        self.track = track
        self.cut_short = False
        self._errand: Errand | None = None
        self._running = False
        self._waited_s = 0.0
        self._go_to(start_s, from_rad=from_rad, from_rad_s=from_rad_s)
        if self._leads_in:
            self._travel_s = max(self._travel_s, self._time_s / self.speed)

    def seek(self, by_s: float, *, from_rad: Array) -> None:
        """A walk that is under way is given up, and one that is passed over is not made."""
        unfinished = self._walk_keys
        self._go_to(self._time_s + by_s, from_rad=from_rad, from_rad_s=np.zeros_like(from_rad))
        if by_s:
            self._errand = None
        else:
            self._walk_keys = unfinished

    def _go_to(self, time_s: float, *, from_rad: Array, from_rad_s: Array) -> None:
        robot = self._robot
        track = self.track
        times_s = track.spline.times_s
        self._time_s = min(max(time_s, float(times_s[0])), track.duration_s)
        self._leads_in = self._time_s == times_s[0]
        self._walk_keys = [key for key in sorted(track.walks) if times_s[key] >= self._time_s]
        self._preview.restart()
        self._from_rad = from_rad
        self._from_rad_s = from_rad_s.clip(-robot.speed_limit_rad_s, robot.speed_limit_rad_s)
        self._since_s = 0.0  # the approach began
        way_rad = track.spline.at(self._approach_to_s) - from_rad
        self._travel_s = travel_time_s(robot, way_rad)
        self._settle_s = 0.0
        if track.keeps_time:
            self._travel_s = math.ceil(10 * max(self._travel_s, SHORTEST_S)) / 10  # whole ticks, at usual rates
            moves_legs = (np.abs(way_rad[robot.leg_joints]) > _SAME_LEGS_RAD).any()
            self._settle_s = LEGS_SETTLE_S if moves_legs else RUN_UP_S

    @property
    def _approach_to_s(self) -> float:
        runs_up = self.track.keeps_time and not self.paused
        return self._time_s - RUN_UP_S * self.speed if runs_up else self._time_s

    @property
    def _approach_left_s(self) -> float:
        return round(max(self._travel_s + self._settle_s - self._since_s, 0.0), _TIME_DECIMALS)

    @property
    def is_over(self) -> bool:
        return self._time_s >= self.track.duration_s + LINGER_S * self.speed and not self._walk_keys

    def playhead(self, name: str) -> Playhead:
        lead_in_s = self._approach_left_s * self.speed if self._leads_in else 0.0
        return Playhead(
            time_s=self._time_s - lead_in_s,
            duration_s=self.track.duration_s,
            speed=0.0 if self.paused else self.speed,
            running=self._running,
            soundtrack=self.track.soundtrack,
            name=name,
        )

    def step(self, previous: Tick | None, dt_s: float) -> Reference:
        following = previous is not None and previous.stage is Stage.FOLLOWING
        self._running = False
        if previous and following and not self._waits_for_foot(previous, dt_s):
            self._pass_time(dt_s)
        elif previous and not following and self.track.keeps_time:  # it will be somewhere else when it goes on
            self.seek(0.0, from_rad=previous.reference.angles_rad)
        velocity = self._walk(previous) if previous else None
        return replace(self._reference(), walk=velocity)

    def _pass_time(self, dt_s: float) -> None:
        beyond_approach_s = round(max(dt_s - self._approach_left_s, 0.0), _TIME_DECIMALS)
        self._since_s += dt_s
        if not self.paused:
            self._time_s += beyond_approach_s * self.speed
            self._running = beyond_approach_s > 0 or self._leads_in  # so that a sound's very start is heard

    def _waits_for_foot(self, previous: Tick, dt_s: float) -> bool:
        """A kick is not skipped because the weight was slow to move."""
        lift = None if self.track.keeps_time else previous.reference.lift
        balance = previous.report.balance
        waiting = lift is not None and balance is not None and balance.supporting[lift]
        self._waited_s = self._waited_s + dt_s if waiting else 0.0
        return waiting and self._waited_s < LONGEST_WAIT_S

    def _walk(self, previous: Tick) -> WalkVelocity | None:
        if not self._walk_keys or (self._approach_left_s and not self._errand):
            return None
        key = self._walk_keys[0]
        due_s = float(self.track.spline.times_s[key])
        if self._time_s < due_s:
            return None
        if not self.track.keeps_time:
            self._time_s = due_s
        if self.paused:
            if self._errand:
                self._errand.pause()
            return None
        errand = self._errand = self._errand or Errand(self._robot, self.track.walks[key], previous)
        velocity = errand.velocity(previous)
        if errand.is_over(previous):
            self.cut_short = errand.refused
            self._errand = None
            del self._walk_keys[0]
        return velocity

    def _reference(self) -> Reference:
        spline = self.track.spline
        speed = 0.0 if self.paused else self.speed
        if self.track.keeps_time:
            time_s = self._time_s - self._approach_left_s * speed
            # While it settles, the weight already moves for a lift that comes early.
            angles_rad = self._preview.pose_rad(spline, time_s, speed=speed, not_before_s=self._approach_to_s)
            return self._preview.reference(
                self._approached(angles_rad, 0.0), spline, time_s, speed=speed, not_before_s=self._approach_to_s
            )
        angles_rad = self._angles_rad(0.0)
        if not (self._stance_now and self._stance_soon):
            return Reference(angles_rad)
        lift, lean_rad = self._stance_now.of(angles_rad)
        lift_soon, _ = self._stance_soon.of(self._angles_rad(LIFT_PREVIEW_S if speed else 0.0))
        return Reference(angles_rad, lean_rad=lean_rad, lift=lift, lift_soon=lift_soon)

    def _angles_rad(self, ahead_s: float) -> Array:
        beyond_approach_s = max(ahead_s - self._approach_left_s, 0.0)
        return self._approached(self.track.spline.at(self._time_s + beyond_approach_s * self.speed), ahead_s)

    def _approached(self, angles_rad: Array, ahead_s: float) -> Array:
        """Eased from the old pose, plus v·t·(1 − t/T)², which starts at the old speed v and is gone by T."""
        since_s = self._since_s + ahead_s
        if since_s < self._travel_s:
            angles_rad = self._from_rad + (angles_rad - self._from_rad) * eased(since_s / self._travel_s)
        fading = max(1 - since_s / BRAKE_S, 0.0) ** 2
        return np.asarray(angles_rad + self._from_rad_s * since_s * fading)
