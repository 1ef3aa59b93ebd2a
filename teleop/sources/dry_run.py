"""Finds where a track asks more than the robot will do, by running the controller on it with no robot."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from balance.report import Phase
from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.held_back import held_back_notice
from teleop.control.pipeline import Pipeline
from teleop.control.tick import Inputs, Tick
from teleop.motions.track import Track
from teleop.sources.player import Cue, Player

TOO_FAST = "Held back: this is faster than the robot can move"
OFF_BALANCE = "Held back: the legs cannot take this pose and keep the robot's balance"
_MISSED_RAD = math.radians(15)
_LIFTED_LEG_MISSED_RAD = math.radians(30)
_RUN_UP_S = 2.0
_RECOVERY_S = 0.8  # after a foot has landed, for the weight to come back


class HoldUp(NamedTuple):
    start_s: float
    end_s: float
    why: str


class DryRun:
    """It is worked out a little at a time, so that a window stays lively. Walks are left out."""

    def __init__(self, robot: Robot, config: Config, track: Track, *, first_s: float = 0.0) -> None:
        """What comes after `first_s` is looked at first, and then what comes before."""
        self.track = track
        self.hold_ups: list[HoldUp] = []
        self.done = False
        spans_s = [(first_s, track.duration_s), (0.0, min(first_s, track.duration_s))]
        self._ticks = (done for span_s in spans_s for done in self._run(robot, config, *span_s))

    def advance(self) -> None:
        """By one tick."""
        self.done = next(self._ticks, True)

    def _run(self, robot: Robot, config: Config, start_s: float, end_s: float) -> Iterator[bool]:
        if start_s >= end_s:
            return
        player = Player(robot, {}, has_playhead=True)
        player.play(Cue("dry run", replace(self.track, walks={}), max(start_s - _RUN_UP_S, 0.0)))
        pipeline = Pipeline(robot, config, [player])
        judge = _Judge(robot)
        while (playhead := (tick := pipeline.step(Inputs(0.0))).playhead) and playhead.time_s <= end_s:
            why = judge.why_held_back(tick, self.track.spline.at(playhead.time_s))
            if why and playhead.time_s > start_s:
                self._note(HoldUp(playhead.time_s - pipeline.dt_s, playhead.time_s, why))
            yield False

    def _note(self, hold_up: HoldUp) -> None:
        """One that follows on from the last only makes that longer: its first cause is the one to mend."""
        if self.hold_ups and np.isclose(self.hold_ups[-1].end_s, hold_up.start_s):
            self.hold_ups[-1] = self.hold_ups[-1]._replace(end_s=hold_up.end_s)
        else:
            self.hold_ups.append(hold_up)


class _Judge:
    """The controller names only a limit that it is pressed against. A pose may also be missed without one."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._above_hips = np.setdiff1d(np.arange(len(robot.joint_names)), robot.leg_joints)
        self._legs = [limb.joints for name in ("left_leg", "right_leg") for limb in robot.limbs if limb.name == name]
        self._shifted_at_s = -math.inf

    def why_held_back(self, tick: Tick, asked_rad: Array) -> str:
        """Once a tick. A leg is not judged while it bears the whole weight, which bends it as balance needs."""
        robot = self._robot
        balance = tick.report.balance
        if balance and balance.phase is not Phase.BOTH_FEET:
            self._shifted_at_s = tick.time_s
        if tick.report.held_back:
            return held_back_notice(tick.report.held_back)
        missed_rad = np.abs(tick.report.qpos[robot.qpos_ids] - asked_rad)
        lift = tick.reference.lift
        if (missed_rad[self._above_hips] > _MISSED_RAD).any():
            return TOO_FAST
        if lift is not None and (missed_rad[self._legs[lift]] > _LIFTED_LEG_MISSED_RAD).any():
            return TOO_FAST
        is_standing = tick.time_s - self._shifted_at_s > _RECOVERY_S
        return OFF_BALANCE if is_standing and (missed_rad[robot.leg_joints] > _MISSED_RAD).any() else ""
