"""The source that plays gestures, stored motions and trajectories."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from robots.description.robot import Array, Robot
from teleop.control.admittance import Admittance
from teleop.control.grip import Grip
from teleop.control.playhead import scaled_speed
from teleop.control.requests import (
    PlayheadRequest,
    PlayMotion,
    PlayTrajectory,
    ScaleSpeed,
    Seek,
    StepFrames,
    TogglePause,
)
from teleop.control.tick import Inputs, Proposal, Stage, Tick
from teleop.errors import InputError
from teleop.motions.library import all_motions
from teleop.motions.track import Track, limited
from teleop.motions.trajectory import trajectory_track
from teleop.sources.performer import Performer

NOTICE_S = 4.0
FRAME_S = 1 / 30  # what the keys that step by frames take one to be


class Cue(NamedTuple):
    """A track to play, from a time in it."""

    name: str
    track: Track
    start_s: float = 0.0


class Player:
    """Has no reference until it is asked to play something, nor once that has played; so it goes first among sources.

    A new request takes over from wherever the robot is.
    """

    def __init__(
        self,
        robot: Robot,
        motions: Mapping[str, Track | str] | None = None,
        *,
        hold: bool = False,
        has_playhead: bool = False,
        speed: float = 1.0,
    ) -> None:
        """`motions` are by default all that are stored. With `hold`, a trajectory's last pose is kept.

        One that `has_playhead` tells where it has got to, and what is to be heard there.
        """
        self._robot = robot
        self._motions = all_motions(robot) if motions is None else motions
        self._hold = hold
        self._has_playhead = has_playhead
        self._performer = Performer(robot)
        self._performer.speed = speed
        self._admittance = Admittance(robot) if robot.hands and not robot.soles else None
        self._grip = Grip(robot)
        self.playing = ""  # the name, "trajectory" or "rest"; empty while idle
        self._cue: Cue | None = None
        self._notice = ""
        self._notice_left_s = 0.0
        self._last_reference_rad = robot.stand_rad

    @property
    def cut_short(self) -> bool:
        """The last track ended at a walk that was refused."""
        return self._performer.cut_short

    def play(self, cue: Cue) -> None:
        """From the next tick."""
        self._cue = cue

    def stop(self) -> None:
        """The next source takes over from where the robot is."""
        self._cue = None
        self.playing = ""

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal:
        self._obey(inputs, previous, dt_s)
        self._notice_left_s -= dt_s
        notice = self._notice if self._notice_left_s > 0 else ""
        if not self.playing:
            return Proposal(notice=notice)
        performer = self._performer
        reference = performer.step(previous, dt_s)
        if performer.cut_short:
            self.playing = ""
            return Proposal(notice=notice)

        angles_rad = reference.angles_rad
        if performer.track.compliant and self._admittance:
            angles_rad = self._admittance.apply(angles_rad, previous, inputs.feedback, dt_s)
        # A motion that closed on nothing may be played with something in the hand.
        angles_rad = self._grip.apply(angles_rad, previous, inputs.feedback, dt_s)

        playhead = performer.playhead(self.playing) if self._has_playhead else None
        if performer.is_over and not (self._hold and self.playing == "trajectory"):
            self.playing = ""
        return Proposal(replace(reference, angles_rad=angles_rad), notice=notice, playhead=playhead)

    def _obey(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> None:
        present_rad = previous.reference.angles_rad if previous else self._robot.stand_rad
        for request in inputs.requests:
            if isinstance(request, PlayMotion | PlayTrajectory):
                try:
                    self._cue = self._requested(request, previous, present_rad)
                except InputError as error:
                    self._show(str(error))
        if self._cue:
            self._begin(self._cue, from_rad=present_rad, from_rad_s=(present_rad - self._last_reference_rad) / dt_s)
            self._cue = None
        self._last_reference_rad = present_rad

    def move_playhead(self, request: PlayheadRequest, present_rad: Array) -> None:
        performer = self._performer
        match request:
            case TogglePause():
                performer.paused = not performer.paused
                if self.playing and performer.track.keeps_time and not performer.paused:
                    performer.seek(0.0, from_rad=present_rad)  # a run-up, or it would start behind its sound
            case ScaleSpeed(factor):
                performer.speed = scaled_speed(performer.speed, factor)
            case Seek(by_s) if self.playing:
                performer.seek(by_s, from_rad=present_rad)
            case StepFrames(frames) if self.playing:
                performer.paused = True
                performer.seek(frames * FRAME_S, from_rad=present_rad)

    def _requested(self, request: PlayMotion | PlayTrajectory, previous: Tick | None, present_rad: Array) -> Cue:
        """Raises `InputError` if it cannot be played."""
        robot = self._robot
        if previous and previous.stage in (Stage.FROZEN, Stage.RESTING):
            raise InputError(f"Not played: the robot is {previous.stage}. Ask again once it has resumed.")
        if isinstance(request, PlayTrajectory):
            return Cue("trajectory", trajectory_track(robot, request.joint_names, request.points, present_rad))
        name = request.name.strip().lower()
        if not name:
            return Cue("rest", Track(limited(robot, np.zeros(1), robot.stand_rad[None])))
        if name not in self._motions:
            raise InputError(f"There is no motion {name[:60]!r}. `teleop motion list` shows them all.")
        track_or_problem = self._motions[name]
        if isinstance(track_or_problem, str):
            raise InputError(track_or_problem)
        return Cue(name, track_or_problem)

    def _begin(self, cue: Cue, *, from_rad: Array, from_rad_s: Array) -> None:
        if self._admittance and self.playing and self._performer.track.compliant and cue.track.compliant:
            from_rad = from_rad - self._admittance.offset_rad  # the offset goes on, and must not count twice
        self.playing = cue.name
        self._show(cue.track.note)
        self._performer.begin(cue.track, from_rad=from_rad, from_rad_s=from_rad_s, start_s=cue.start_s)

    def _show(self, notice: str) -> None:
        self._notice = notice
        self._notice_left_s = NOTICE_S
