"""Runs a recorded session again: its own robot and configuration, and the very inputs that it had."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import NamedTuple

import msgspec
import numpy as np

from recordings.session.reader import SessionClip
from recordings.session.schema import RobotRecord
from robots.buses.bus import Feedback
from robots.calibration.store import Calibration, calibrated, with_calibration
from robots.description.load import load_robot
from robots.description.robot import Robot
from robots.errors import RobotError
from teleop.config import Config
from teleop.control.requests import PlayheadRequest, Request, Seek, Stop, ToggleFreeze
from teleop.control.tick import Inputs, Proposal, Source, Stage, Tick
from teleop.errors import InputError
from teleop.records.codec import is_recorded_robot, recorded_config, recorded_inputs, recorded_proposal
from teleop.runtime.feeds import ClipFeed

_WAITING = (Stage.STARTING, Stage.RESTING, Stage.FROZEN)


class RecordedSetup(NamedTuple):
    robot: Robot
    config: Config
    exact: bool  # the robot is the very one that was recorded


def recorded_setup(
    clip: SessionClip, robot: Robot, config: Config, given: Collection[str], *, real: bool
) -> RecordedSetup | None:
    """The session's own, or None if it cannot be had or an option in `given` asks for another.

    A `real` robot is only ever driven with today's calibration, area and pace.
    """
    header = clip.session.header
    if not clip.session.has_every_tick or header.robot is None or {"speed", "loop"} & set(given):
        return None
    recorded = recorded_config(header, config)
    if recorded is None or _choices(recorded, given) != _choices(config, given):
        return None
    if real and recorded.balance != config.balance:
        return None  # a file must not switch off a real robot's balance
    if real and recorded.walk and not config.walk:
        return None  # nor walk it off a table
    if real:
        recorded = replace(recorded, area_m=config.area_m, pace=config.pace)
    if "robot" not in given:
        own_robot = _robot_of(header.robot, real=real, emulated_kit=robot.emulated_kit)
        if own_robot is None and real:
            raise InputError(
                f"{clip.path}: its robot file, {header.robot.source}, cannot be opened. Say with --robot which robot "
                "is on the port."
            )
        robot = own_robot or robot
    exact = is_recorded_robot(robot, header.robot)
    if "robot" in given and not exact:
        return None
    return RecordedSetup(robot, recorded, exact)


def _choices(config: Config, options: Collection[str]) -> dict[str, object]:
    """A field is named as its option, with or without a unit."""
    values = asdict(config)
    return {name: value for name, value in values.items() if name in options or name.rpartition("_")[0] in options}


def _robot_of(record: RobotRecord, *, real: bool, emulated_kit: str) -> Robot | None:
    """None if its file has gone."""
    try:
        robot = load_robot(record.source)
    except RobotError:
        return None
    if real:
        return calibrated(replace(robot, emulated_kit=emulated_kit))
    if is_recorded_robot(robot, record) or record.calibration is None:
        return robot
    try:
        return with_calibration(robot, msgspec.convert(record.calibration, Calibration))
    except (RobotError, msgspec.ValidationError):
        return robot


class SessionFeed:
    """The user's own requests still act. The playhead's keys leave the rest to be played as a clip of skeletons.

    With a `real` robot, its own feedback takes the place of what was recorded, and the session waits for it.
    """

    def __init__(self, clip: SessionClip, dt_s: float, *, real: bool = False) -> None:
        header = clip.session.header
        self.start_steps = np.array(header.start_steps, np.int64)
        self.held_legs = header.held_legs
        self.had_props = bool(header.props)
        recorded_sources = header.sources - 1 if header.copying else header.sources  # one that copied is run afresh
        self.proposals = [Proposal()] * recorded_sources
        self._clip = clip
        self._dt_s = dt_s
        self._real = real
        self._lookahead_s = header.copying.lookahead_s if header.copying else 0.0
        self._steps = clip.session.steps()
        self._next = next(self._steps, None)
        self._next_index = 0
        self._recorded_stage = ""
        self._clip_s = 0.0
        self._last = Inputs(self._next.inputs.time_s if self._next and self._next.inputs else 0.0)
        self._ending = False
        self._as_clip: ClipFeed | None = None

    def sources(self) -> list[Source]:
        """One for each source that did not copy a person, which proposes again what that one did."""
        return [_RecordedSource(self, index) for index in range(len(self.proposals))]

    def prepare(self) -> None:
        if self._as_clip:
            self._as_clip.prepare()
        else:
            self._next = self._next or next(self._steps, None)

    def inputs(self, requests: tuple[Request, ...], feedback: Feedback | None, previous: Tick | None) -> Inputs:
        moves_playhead = any(isinstance(request, PlayheadRequest) for request in requests)
        if not (self._as_clip or self._ending) and self._clip.frame_count and moves_playhead:
            self._as_clip = ClipFeed(self._clip, self._dt_s, lookahead_s=self._lookahead_s)
            self.proposals = [Proposal()] * len(self.proposals)
            requests = (Seek(max(self._clip_s - self._lookahead_s, 0.0)), *requests)
        if self._as_clip:
            return self._as_clip.inputs(requests, feedback, previous)

        stage = previous.stage if previous else None
        if Stop() in requests:
            self._ending = True
        waiting = stage in _WAITING and stage != self._recorded_stage
        if self._ending or waiting:
            return self._idle(requests, feedback)

        recorded = self._take_step()
        if recorded is None:
            self._ending = True
            thaw = (ToggleFreeze(),) if stage is Stage.FROZEN else ()
            return self._idle((*thaw, Stop(), *requests), feedback)
        return replace(
            recorded,
            requests=(*recorded.requests, *requests),
            feedback=feedback if self._real else recorded.feedback,
        )

    def _take_step(self) -> Inputs | None:
        """The next tick's inputs as recorded. None at the end, at a cut, or where the file is damaged."""
        step = self._next
        if not (step and step.inputs and step.outcome and step.index == self._next_index):
            return None
        self._next = None
        self._next_index = step.index + 1
        self._recorded_stage = step.outcome.stage
        self._clip_s = step.totals.clip_s
        self.proposals = [recorded_proposal(record) for record in step.inputs.wishes]
        self._last = recorded_inputs(step, step.inputs)
        return self._last

    def _idle(self, requests: tuple[Request, ...], feedback: Feedback | None) -> Inputs:
        self.proposals = [Proposal(proposal.reference) for proposal in self.proposals]
        return replace(self._last, frames=(), requests=requests, feedback=feedback, cut=False)


class _RecordedSource:
    def __init__(self, feed: SessionFeed, index: int) -> None:
        self._feed = feed
        self._index = index

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal:
        return self._feed.proposals[self._index]
