"""The one way to run a scenario on a plant, with its window, keys and files."""

import gc
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from recordings.session.schema import SessionHeader
from robots.user_files import legible
from teleop.config import REAL_PACE
from teleop.control.held_legs import why_legs_are_held
from teleop.control.loop import Clock, InstantClock, Loop, WallClock
from teleop.control.pipeline import Pipeline
from teleop.control.plant import Plant
from teleop.control.tick import Controls, Observer
from teleop.records.codec import prop_records, robot_record, settings_record
from teleop.records.recorder import Recorder
from teleop.records.views import View
from teleop.ros.bridge import RosBridge, with_player
from teleop.runtime.announcer import Announcer
from teleop.runtime.awake import kept_awake
from teleop.runtime.drift import DriftNotice
from teleop.runtime.ending import uninterrupted
from teleop.runtime.launch import leave_if_script_is_unguarded
from teleop.runtime.notices import EpisodeNotice, Speaker, WithNotices
from teleop.runtime.picture import PictureHandle
from teleop.runtime.signals import robot_in_hand, stop_signals
from teleop.runtime.twins import MovesProps, StandsTwinUp, WithUnbalancedTwin
from teleop.scenario import Scenario
from teleop.ui.projector import Projector
from teleop.ui.terminal_keys import TerminalKeys
from teleop.ui.video import VideoRecorder
from teleop.ui.view_feed import ViewFeed
from teleop.ui.window import Window

FINISHING = "The session is over. Finishing the video, which Ctrl-C does not cut short."
FINISHING_VIEWS = "The session is over. Finishing the pictures of its views, which Ctrl-C does not cut short."
_SLOW_FINISH_S = 2.0
_FINISH_CONNECTING_S = 1.0  # after a signal: enough for a robot that answers


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """Who sees a session, and where it is kept. But for ROS, none of it changes the commands."""

    title: str = ""
    attended: bool = True  # the terminal's keys act, and a signal asks for a stop
    window: bool = False
    picture: PictureHandle | None = None
    projector: Projector | None = None  # of a recording's footage
    films_footage: bool = False  # it is in the video too
    say: Callable[[str], None] | None = None  # is told each notice as it appears
    video: Path | None = None
    record: Path | None = None
    views: tuple[View, ...] = ()  # further cameras for that record
    overwrite: bool = False
    ros: Literal["loopback", "network"] | None = None
    compare: bool = False  # with a second twin, which has no balance


def run(
    scenario: Scenario,
    plant: Plant,
    outputs: Outputs,
    *,
    controls: Sequence[Controls] = (),
    observers: Sequence[Observer] = (),
    clock: Clock | None = None,
) -> list[str]:
    """Start from the measured pose, follow until told to stop, return to the stand and release the robot.

    A file that fails does not stop the robot. What is returned is a line for each that did.
    """
    if plant.is_real and scenario.config.pace is None:
        scenario = replace(scenario, config=replace(scenario.config, pace=REAL_PACE))
    robot = scenario.robot
    sources = with_player(robot, scenario.sources) if outputs.ros else scenario.sources
    with ExitStack() as until_files_are_closed, ExitStack() as stack:
        if outputs.attended:
            leave_if_script_is_unguarded()
            until_files_are_closed.enter_context(robot_in_hand())
            until_files_are_closed.enter_context(kept_awake())
        opened = _OpenOutputs(stack, scenario, outputs, plant)
        if outputs.attended:  # so far a signal has interrupted, as there was nothing to put down or to keep
            opened.controls.append(until_files_are_closed.enter_context(stop_signals()))
        if (outputs.video or outputs.views) and outputs.say:
            slow_finish = threading.Timer(
                _SLOW_FINISH_S, outputs.say, [FINISHING if outputs.video else FINISHING_VIEWS]
            )
            stack.callback(slow_finish.start)
            until_files_are_closed.callback(slow_finish.cancel)
        with uninterrupted(at_most_s=_FINISH_CONNECTING_S) if outputs.attended else nullcontext():
            measured = plant.bus.connect()
            stack.callback(plant.bus.close)
        held_in_session = scenario.rerun.held_legs if scenario.rerun else ""
        held_legs = why_legs_are_held(robot, scenario.config, plant) or held_in_session
        if plant.is_real and robot.soles and not held_legs:
            opened.speakers.append(DriftNotice(robot))
        if scenario.start_steps is not None and not plant.is_real:  # a real robot starts from where it really is
            measured = scenario.start_steps
        if opened.recorder:
            header = SessionHeader(
                title=outputs.title,
                robot=robot_record(robot),
                settings=settings_record(scenario.config),
                simulated=not plant.is_real,
                emulated=plant.is_emulated,
                start_steps=tuple(measured.tolist()),
                held_legs=held_legs,
                sources=len(sources),
                copying=scenario.copying,
                views={view.name: legible(str(view.camera)) for view in outputs.views},
                props=prop_records(plant.twin.props) if plant.twin else (),
            )
            sources = opened.recorder.begin(header, sources)
        pipeline = Pipeline(robot, scenario.config, sources, measured, held_legs=held_legs)
        if outputs.attended:
            gc.freeze()  # a full collection of everything imported takes longer than a tick
            stack.callback(gc.unfreeze)
        audience: list[Observer] = [WithNotices(opened.speakers, [*observers, *opened.observers])]
        if outputs.compare:
            audience = [WithUnbalancedTwin(robot, audience, dt_s=pipeline.dt_s)]
        if plant.twin and robot.soles:
            audience.append(StandsTwinUp(plant.twin))
        if plant.twin and plant.twin.props:
            audience.append(MovesProps(plant.twin))
        Loop(
            pipeline,
            scenario.feed,
            plant,
            clock=clock or WallClock(),
            controls=[*controls, *opened.controls],
            observers=audience,
        ).run()
    return opened.failures()


def run_offline(scenario: Scenario, observers: Sequence[Observer]) -> None:
    """With no robot and no waiting. The observers see the very ticks that a replay would make."""
    run(scenario, Plant.absent(scenario.robot), Outputs(attended=False), observers=observers, clock=InstantClock())


class _OpenOutputs:
    """Opens each output on the stack, before the robot is touched, so that none can fail to open while it moves."""

    def __init__(self, stack: ExitStack, scenario: Scenario, outputs: Outputs, plant: Plant) -> None:
        robot = scenario.robot
        self.controls: list[Controls] = []
        self.observers: list[Observer] = []
        self.speakers: list[Speaker] = []
        self.recorder: Recorder | None = None
        self._video: VideoRecorder | None = None
        self._views = [ViewFeed(view, robot, rate_hz=scenario.config.rate_hz) for view in outputs.views]
        if outputs.attended:
            self.speakers.append(EpisodeNotice(recording=bool(outputs.record)))
        if outputs.say:
            self.observers.append(stack.enter_context(Announcer(outputs.say)))
        if outputs.record:
            self.recorder = Recorder(
                robot,
                outputs.record,
                overwrite=outputs.overwrite,
                picture=outputs.picture,
                views={view.name: view.pictures for view in self._views},
            )
            self.speakers.append(stack.enter_context(self.recorder))
            for view in self._views:  # after the recorder, so that they finish before it does
                self.speakers.insert(0, stack.enter_context(view))  # a stalled camera is the more urgent notice
        if outputs.ros:
            bridge = stack.enter_context(RosBridge(robot, network=outputs.ros == "network"))
            self.speakers.append(bridge)
            self.controls.append(bridge)
        if outputs.video:
            self._video = VideoRecorder(
                robot,
                outputs.video,
                title=outputs.title,
                rate_hz=scenario.config.rate_hz,
                projector=outputs.projector if outputs.films_footage else None,
            )
            self.observers.append(stack.enter_context(self._video))
        if outputs.window:
            window = Window(
                robot,
                title=outputs.title,
                picture=outputs.picture,
                projector=outputs.projector,
                recording=scenario.has_playhead,
                simulated=plant.twin is not None,
                props=bool(plant.twin and plant.twin.props),
                counts_episodes=bool(outputs.record),
            )
            self.observers.append(stack.enter_context(window))
            self.controls.append(window)
        if outputs.attended:
            keys = stack.enter_context(TerminalKeys())
            self.controls.append(keys)
            self.observers.append(keys)

    def failures(self) -> list[str]:
        """Once the outputs are closed."""
        lines = [self.recorder and self.recorder.notice, self._video and self._video.failure]
        lines += [view.failure for view in self._views]
        return [line for line in lines if line]
