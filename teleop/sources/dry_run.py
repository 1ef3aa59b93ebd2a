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
from teleop.sources.playlist import Playlist

TOO_FAST = "Held back: this is faster than the robot can move"
OFF_BALANCE = "Held back: the legs cannot take this pose and keep the robot's balance"
_MISSED_RAD = math.radians(15)
_LIFTED_LEG_MISSED_RAD = math.radians(30)
_RECOVERY_S = 0.8  # after a foot has landed, for the weight to come back


class HoldUp(NamedTuple):
    start_s: float
    end_s: float
    why: str


class DryRun:
    """It is worked out a little at a time, so that a window stays lively. Walks are left out."""

    def __init__(self, robot: Robot, config: Config, track: Track) -> None:
        self.track = track
        self.hold_ups: list[HoldUp] = []
        self.done = False
        self._ticks = self._run(robot, config)

    def advance(self) -> None:
        """By one tick."""
        self.done = next(self._ticks, True)

    def _run(self, robot: Robot, config: Config) -> Iterator[bool]:
        track = replace(self.track, walks={})
        pipeline = Pipeline(robot, config, [Playlist(robot, [track], speed=1.0)])
        judge = _Judge(robot)
        while not (tick := pipeline.step(Inputs(0.0))).proposal.finished:
            yield False
            time_s = tick.playhead.time_s if tick.playhead else 0.0
            why = judge.why_held_back(tick, track.spline.at(time_s))
            if why and 0 < time_s <= track.duration_s:
                self._note(HoldUp(time_s - pipeline.dt_s, time_s, why))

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
