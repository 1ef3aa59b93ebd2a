"""Turns what a person shows, in a clip or to the sensor, into the joint angles that the robot makes of it."""

import math
from dataclasses import replace

import numpy as np

from recordings import Clip
from recordings.sound import soundtrack_of
from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.tick import Inputs, Proposal, Source, Stage, Tick
from teleop.errors import InputError
from teleop.motions.motion_file import LONGEST_S
from teleop.motions.preview import SERVO_LAG_S
from teleop.motions.spline import Spline
from teleop.motions.thinning import through_few_keys
from teleop.motions.track import Track
from teleop.run import run_offline
from teleop.scenario import clip_scenario
from teleop.teach.trials import Series

GET_READY_S = 3.0


class _PoseLog:
    """Keeps the balanced pose, not the command: that also allows for the servos' sag, which playing adds again."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self.times_s: list[float] = []
        self.poses_rad: list[Array] = []

    def observe(self, tick: Tick) -> None:
        if tick.stage is Stage.FOLLOWING and tick.proposal.reference and tick.inputs.time_s >= 0:
            self._add(tick.time_s, tick)

    def _add(self, time_s: float, tick: Tick) -> None:
        self.times_s.append(time_s)
        self.poses_rad.append(tick.report.qpos[self._robot.qpos_ids])

    def series(self) -> Series:
        times_s = np.array(self.times_s)
        return Series(times_s - times_s[0], np.array(self.poses_rad))


class _ClipLog(_PoseLog):
    """On the clip's own clock, and also while nobody is in view, so that the poses stay with its sound."""

    def observe(self, tick: Tick) -> None:
        if tick.stage is Stage.FOLLOWING:
            self._add(tick.inputs.time_s + SERVO_LAG_S, tick)


def _copied(robot: Robot, config: Config, clip: Clip, logs: list[_PoseLog]) -> None:
    if clip.duration_s > LONGEST_S:
        raise InputError(f"{clip.path}: a motion lasts up to {LONGEST_S:g} s. Take a part with `teleop motion trim`.")
    run_offline(clip_scenario(robot, config, clip), logs)
    if len(logs[0].times_s) < 2:
        raise InputError(f"{clip.path}: it shows no movement to copy. See what is in it with `teleop inspect`.")


def clip_series(robot: Robot, config: Config, clip: Clip) -> Series:
    log = _PoseLog(robot)
    _copied(robot, config, clip, [log])
    return log.series()


def clip_track(robot: Robot, config: Config, clip: Clip, *, tolerance_rad: float, end_s: float = math.inf) -> Track:
    """It keeps the clip's time and its sound."""
    clip = replace(clip, duration_s=min(clip.duration_s, end_s))
    log = _ClipLog(robot)
    _copied(robot, config, clip, [_PoseLog(robot), log])
    times_s = np.linspace(0.0, clip.duration_s, round(clip.duration_s * config.rate_hz) + 1).round(3)
    poses_rad = Spline(np.array(log.times_s), np.array(log.poses_rad)).at(times_s)
    spline = through_few_keys(times_s, poses_rad, tolerance_rad)
    return Track(spline, recorded=True, keeps_time=True, soundtrack=soundtrack_of(clip))


class DemonstrationRecorder:
    """A source that copies the person, calls each trial, and keeps it. One in which they are lost is called again."""

    def __init__(self, robot: Robot, copying: Source, *, trials: int, seconds: float) -> None:
        self.trials: list[Series] = []
        self._robot = robot
        self._copying = copying
        self._trial_count = trials
        self._trial_s = seconds
        self._restart_trial()

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal:
        proposal = self._copying.propose(inputs, previous, dt_s)
        if len(self.trials) == self._trial_count:
            return replace(proposal, finished=True)
        if not (proposal.reference and previous and previous.stage is Stage.FOLLOWING):
            self._restart_trial()
            return proposal
        self._time_s += dt_s
        label = f"Trial {len(self.trials) + 1} of {self._trial_count}"
        if self._time_s < 0:
            return replace(proposal, notice=f"{label} starts in {math.ceil(-self._time_s)}")
        self._log.observe(previous)
        if self._time_s >= self._trial_s:
            self.trials.append(self._log.series())
            self._restart_trial()
        return replace(proposal, notice=f"{label}: show it now")

    def _restart_trial(self) -> None:
        self._time_s = -GET_READY_S
        self._log = _PoseLog(self._robot)
