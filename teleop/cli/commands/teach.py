"""`teleop teach`."""

import contextlib
import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from teleop.cli.connected import connected
from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import CopyOptions
from teleop.cli.options.motion import NewName, Overwrite
from teleop.cli.options.robot import RobotOptions, chosen_port
from teleop.cli.options.sensor import SensorFlags
from teleop.cli.options.session import SessionOptions
from teleop.config import Config
from teleop.errors import InputError
from teleop.runtime.ending import uninterrupted

if TYPE_CHECKING:
    from robots.description.robot import Array, Robot
    from skeleton.sensors.options import SensorOptions
    from teleop.control.tick import Source
    from teleop.run import Outputs
    from teleop.teach.kinesthetic import KinestheticRecorder
    from teleop.teach.trials import Series

SENSOR_TRIAL_S = 4.0
_PANEL = "Teaching"
_STIFF_AGAIN = "The robot is stiff again, where you left it."


@dataclass(frozen=True)
class TeachingOptions:
    trials: Annotated[
        int, typer.Option(min=1, max=20, help="Show it this many times, to be averaged.", rich_help_panel=_PANEL)
    ] = 1
    seconds: Annotated[
        float | None,
        typer.Option(
            min=0.5,
            max=590,
            callback=o.finite,
            help=f"Of each trial. Without it, until Enter; or {SENSOR_TRIAL_S:g} with a sensor.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    poses: Annotated[
        bool, typer.Option("--poses", help="Record a pose at each Enter, not a movement.", rich_help_panel=_PANEL)
    ] = False
    limp: Annotated[
        Literal["all", "arms", "left-arm", "right-arm"], typer.Option(help="What goes limp.", rich_help_panel=_PANEL)
    ] = "all"
    yes: Annotated[bool, typer.Option("--yes", help="Go limp without waiting.", rich_help_panel=_PANEL)] = False


def teach(
    name: NewName,
    teaching: TeachingOptions,
    machine: RobotOptions,
    session: SessionOptions,
    sensing: SensorFlags,
    copying: CopyOptions,
    reading: ClipOptions,
    clips: Annotated[
        list[Path] | None, typer.Argument(metavar="[CLIP]...", help="Recordings, each of one trial.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Teach a motion by moving the limp robot (--port), by showing it (--sensor), or from recordings."""
    from teleop.motions.library import path_to_save
    from teleop.teach.demonstration import clip_series

    destination = path_to_save(name, overwrite=overwrite)
    robot, config = machine.load()
    sensor = sensing.options()
    if bool(clips) == bool(session.port or sensor.sensor):
        raise InputError("Say how to teach it: --port to move the robot by hand, --sensor to show it, or recordings.")
    if teaching.poses and (clips or sensor.sensor or teaching.seconds):
        raise InputError("--poses are caught from the limp robot at each Enter. Give no sensor, clip or --seconds.")
    if not sensor.sensor and (session.files() or session.ros or session.ros_network):
        print("--record, --video and --ros act only with --sensor: here no session is run.", file=sys.stderr)
    trials: list[Series] = []
    try:
        if clips:
            from teleop.cli.clips import clips_in
            from teleop.records.destinations import Destinations
            from teleop.records.output_kinds import SAVED

            paths = clips_in(clips)
            Destinations(reading.files(paths)).claim(destination, SAVED)
            config = copying.applied_to(config)
            trials = [clip_series(robot, config, reading.open(path)) for path in paths]
        elif sensor.sensor:
            from teleop.sources.copying import copying_source
            from teleop.teach.demonstration import DemonstrationRecorder

            source = copying_source(robot, copying.applied_to(config), live=True)
            seconds = teaching.seconds or SENSOR_TRIAL_S
            recorder = DemonstrationRecorder(robot, source, trials=teaching.trials, seconds=seconds)
            trials = recorder.trials  # filled as the session runs
            outputs = session.outputs(f"Teaching {name}", robot, reads=sensing.files(), saves=destination)
            _run_with_sensor(recorder, robot, config, sensor=sensor, session=session, outputs=outputs)
        else:
            port = str(chosen_port(session.port, robot))
            _teach_by_hand(robot, port, teaching, into=trials)
    finally:  # a signal or a pulled cable in the last trial does not lose the others
        if trials and robot.emulated_kit and not sensor.sensor:
            _report_rehearsed(name, trials)
        elif trials:
            with uninterrupted():
                _save(name, robot, trials, key_poses=teaching.poses, overwrite=overwrite)
    if not trials:
        raise InputError(f"{name}: nothing was shown, so nothing is saved. Run it again, and finish a trial.")


def _run_with_sensor(
    source: "Source",
    robot: "Robot",
    config: Config,
    *,
    sensor: "SensorOptions",
    session: SessionOptions,
    outputs: "Outputs",
) -> None:
    from teleop.cli.running import run_and_report
    from teleop.runtime.feeds import LiveFeed
    from teleop.runtime.sensor import SensorFeed
    from teleop.scenario import Scenario

    with SensorFeed(sensor) as feed:
        outputs = replace(outputs, picture=feed.picture)
        scenario = Scenario(robot, config, [source], LiveFeed(feed))
        run_and_report(scenario, session.plant(robot, config), outputs)


def _teach_by_hand(robot: "Robot", port: str, teaching: TeachingOptions, *, into: list["Series"]) -> None:
    from robots.buses.registry import open_chain
    from robots.calibration.rehearsal import simulated_hands
    from teleop.teach.kinesthetic import KinestheticRecorder, joints_of
    from teleop.teach.rehearsed import RehearsedRecorder

    joints = joints_of(robot, teaching.limp)
    with connected(open_chain(robot, port)) as chain, contextlib.ExitStack() as stack:
        recorder: KinestheticRecorder
        if robot.emulated_kit:
            recorder = RehearsedRecorder(chain, robot, joints, stack.enter_context(simulated_hands(robot, chain)))
            print("Nobody can touch it, so simulated hands will hold it and bend its arms. Watch its window.")
        else:
            recorder = KinestheticRecorder(chain, robot, joints)
        _warn_of_going_limp(robot, teaching)
        try:
            with recorder.limp():
                _record_trials(recorder, robot, teaching, into=into)
        except KeyboardInterrupt:
            with contextlib.suppress(OSError):  # the terminal has been closed
                print(f"\nStopped, with {len(into)} of {teaching.trials} trials. {_STIFF_AGAIN}", file=sys.stderr)
            raise
        print(_STIFF_AGAIN)


def _record_trials(
    recorder: "KinestheticRecorder", robot: "Robot", teaching: TeachingOptions, *, into: list["Series"]
) -> None:
    for number in range(1, teaching.trials + 1):
        label = f"Trial {number} of {teaching.trials}"
        if teaching.poses:
            _key_poses(recorder, robot, label, into=into)
        elif (trial := _movement(recorder, label, teaching)) is not None:
            into.append(trial)
        if len(into) < number:
            break


def _warn_of_going_limp(robot: "Robot", teaching: TeachingOptions) -> None:
    falls = robot.soles and teaching.limp == "all"
    danger = "The robot will go limp and collapse: hold it" if falls else "The arms will go limp: support them"
    print(f"{danger}, and take away anything in the hands.", flush=True)
    if not teaching.yes and _asked("Press Enter when ready, or Ctrl-C to leave it as it is.") is None:
        raise InputError("Nothing went limp, as nobody pressed Enter. In a script, give --yes and --seconds.")


def _movement(recorder: "KinestheticRecorder", label: str, teaching: TeachingOptions) -> "Series | None":
    seconds = teaching.seconds
    unattended = teaching.yes and seconds
    if not unattended and _asked(f"{label}: press Enter to start.") is None:
        return None
    if not seconds:
        return recorder.movement_during(lambda: _asked("Recording. Press Enter to stop."))
    print(f"{label}: recording for {seconds:g} s.", flush=True)
    return recorder.movement(lambda time_s: time_s >= seconds)


def _key_poses(recorder: "KinestheticRecorder", robot: "Robot", label: str, *, into: list["Series"]) -> None:
    """The first trial has as many poses as the user likes, so it is whole wherever it ends. The rest must match."""
    from teleop.teach.kinesthetic import key_pose_series

    count = len(into[0].times_s) // 2 if into else None  # each has an arrival and a departure
    ending = "" if count else ", or type q and Enter to finish"
    poses_rad: list[Array] = []
    try:
        while len(poses_rad) != count:
            if _asked(f"{label}: press Enter to record pose {len(poses_rad) + 1}{ending}.") != "":
                break
            poses_rad.append(recorder.pose_rad())
    finally:
        if len(poses_rad) >= (count or 1):
            into.append(key_pose_series(robot, poses_rad))


def _asked(prompt: str) -> str | None:
    """None at the end of the input."""
    print(prompt, flush=True)
    with contextlib.suppress(EOFError):
        return input().strip()
    return None


def _report_rehearsed(name: str, trials: list["Series"]) -> None:
    import numpy as np

    for number, trial in enumerate(trials, 1):
        turned_deg = math.degrees(np.ptp(trial.angles_rad, axis=0).max())
        print(f"Trial {number}: {trial.times_s[-1]:.1f} s, in which a joint turned by up to {turned_deg:.0f} deg.")
    print(f"Nothing is saved as {name}: it was the simulated hands' movement, and not yours.")


def _save(name: str, robot: "Robot", trials: list["Series"], *, key_poses: bool, overwrite: bool) -> None:
    from teleop.teach.taught import save_taught

    path, average = save_taught(name, robot, trials, key_poses=key_poses, overwrite=overwrite)
    if len(trials) > 1:
        print(f"Spread between {len(trials)} trials, once aligned in time (standard deviation):")
        for joint, spread_rad in zip(robot.joint_names, average.spread_rad, strict=True):
            print(f"  {joint:20}{math.degrees(spread_rad):5.1f} deg")
        for number, distance_deg in average.outliers_deg().items():
            print(f"Trial {number} is {distance_deg:.0f} deg from the mean: was it the same?", file=sys.stderr)
    print(f"Saved {path.stem}, {average.mean.times_s[-1]:.1f} s, in {path}")
