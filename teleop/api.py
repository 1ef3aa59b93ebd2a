"""What a Python program is offered. Options mean what they do on the command line."""

import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, get_args

import numpy as np

from recordings import Clip, RecordingError
from robots import Bus, BusError, Robot, load_robot
from robots.buses.emulated import as_on_port, rehearsal_notice
from robots.calibration.store import calibrated
from robots.description.robot import Array
from robots.user_files import legible
from skeleton import Body, Frame
from teleop.config import FARTHEST_M, SLOWEST_PACE, BalanceMode, Config, LegsMode, WalkBy
from teleop.control.plant import Plant, usual_rate_hz
from teleop.control.requests import Request, Stop
from teleop.control.tick import Tick
from teleop.control.walking import walking_speeds
from teleop.demo.clip import scripted_clip, walking_clip
from teleop.errors import InputError
from teleop.evaluation.score import Score
from teleop.run import Outputs, run, run_offline
from teleop.scenario import Scenario, clip_scenario, live_scenario


class Sensor(Protocol):
    def poll(self) -> Frame | None:
        """The newest frame that has not been given yet, or None. It is called every tick, so it must not wait."""


@dataclass(frozen=True, eq=False)
class Commands:
    joint_names: tuple[str, ...]
    times_s: Array  # (ticks,): 0 at the clip's first frame, negative while the robot eases in
    angles_rad: Array  # (ticks, joints), after the safety gate


@dataclass(frozen=True)
class Summary:
    """On the twin these are simulated. On a real robot they go by what was commanded, and `fell` is None."""

    ticks: int
    late_ticks: int
    pose_error_deg: float | None
    smallest_margin_m: float | None
    fell: bool | None


def open_demo(*, walk: bool = False) -> Clip:
    """The bundled clip: a wave, a reach, a squat, a lean and a stand on each leg. `walk` adds a walk."""
    return walking_clip() if walk else scripted_clip()


def retarget(
    clip: Clip,
    robot: Robot | str | Path = "rq-huno",
    *,
    balance: BalanceMode = "whole-body",
    caution: float = Config.caution,
    legs: LegsMode = "auto",
    mirror: bool = False,
    walk: bool | WalkBy = False,
    area_m: float = Config.area_m,
    pace: float | None = None,
) -> Commands:
    """The commands that `replay` would send, as fast as they can be worked out."""
    robot, config = _configured(robot, None, balance=balance, caution=caution, legs=legs, mirror=mirror)
    config = _with_walking(robot, config, walk=walk, area_m=area_m, pace=pace)
    rows = _Rows()
    run_offline(clip_scenario(robot, config, _with_skeletons(clip)), [rows])
    return Commands(robot.joint_names, np.array(rows.times_s), np.array(rows.angles_rad))


def replay(
    clip: Clip,
    robot: Robot | str | Path = "rq-huno",
    *,
    port: str | Bus | None = None,
    window: bool = False,
    balance: BalanceMode = "whole-body",
    caution: float = Config.caution,
    legs: LegsMode = "auto",
    mirror: bool = False,
    walk: bool | WalkBy = False,
    area_m: float = Config.area_m,
    pace: float | None = None,
) -> Summary:
    """Copy a clip in real time: on a serial port, on a `Bus` of your own or, with no port, on the twin."""
    robot, config = _configured(robot, port, balance=balance, caution=caution, legs=legs, mirror=mirror)
    config = _with_walking(robot, config, walk=walk, area_m=area_m, pace=pace)
    scenario = clip_scenario(robot, config, _with_skeletons(clip))
    return _run(scenario, port, Outputs(window=window, title=legible(clip.path.name)), None)


def live(
    sensor: Sensor,
    robot: Robot | str | Path = "rq-huno",
    *,
    seconds: float | None = None,
    port: str | Bus | None = None,
    window: bool = False,
    balance: BalanceMode = "whole-body",
    caution: float = Config.caution,
    legs: LegsMode = "auto",
    mirror: bool = False,
    walk: bool | WalkBy = False,
    area_m: float = Config.area_m,
    pace: float | None = None,
) -> Summary:
    """Copy whoever a sensor of your own sees, for `seconds` or until Ctrl-C."""
    robot, config = _configured(robot, port, balance=balance, caution=caution, legs=legs, mirror=mirror)
    config = _with_walking(robot, config, walk=walk, area_m=area_m, pace=pace)
    scenario = live_scenario(robot, config, _Checked(sensor))
    return _run(scenario, port, Outputs(window=window, title="live"), seconds)


def _with_skeletons(clip: Clip) -> Clip:
    if not isinstance(clip, Clip):
        raise TypeError(f"{clip!r} is not a clip. Open it first, with recordings.open_clip.")
    if not clip.frame_count:
        raise RecordingError(f"{clip.path}: this session has no skeletons to copy. Run it again with `teleop replay`.")
    return clip


def _configured(
    robot: Robot | str | Path,
    port: str | Bus | None,
    *,
    balance: BalanceMode,
    caution: float,
    legs: LegsMode,
    mirror: bool,
) -> tuple[Robot, Config]:
    for name, value, choices in (("balance", balance, get_args(BalanceMode)), ("legs", legs, get_args(LegsMode))):
        if value not in choices:
            raise ValueError(f"{name} is {value!r}, and must be one of {', '.join(choices)}")
    if not 0 <= caution <= 1:
        raise ValueError(f"caution is {caution!r}, and must be from 0 to 1")
    filed = robot if isinstance(robot, Robot) else load_robot(robot)
    robot = calibrated(as_on_port(filed, port if isinstance(port, str) else None))
    return robot, Config(rate_hz=usual_rate_hz(robot), balance=balance, caution=caution, legs=legs, mirror=mirror)


def _with_walking(robot: Robot, config: Config, *, walk: bool | WalkBy, area_m: float, pace: float | None) -> Config:
    if walk not in (False, True, *get_args(WalkBy)):
        raise ValueError(f"walk is {walk!r}, and must be True, False, 'travel' or 'spot'")
    if not 0 <= area_m <= FARTHEST_M:
        raise ValueError(f"area_m is {area_m!r}, and must be from 0 to {FARTHEST_M:g}")
    if pace is not None and not SLOWEST_PACE <= pace <= 1:
        raise ValueError(f"pace is {pace!r}, and must be from {SLOWEST_PACE:g} to 1")
    config = replace(config, walk=bool(walk), walk_by="spot" if walk == "spot" else "travel", area_m=area_m, pace=pace)
    if walk:
        try:
            walking_speeds(robot, config)
        except InputError as error:
            raise ValueError(str(error)) from None
    return config


def _run(scenario: Scenario, port: str | Bus | None, outputs: Outputs, seconds: float | None) -> Summary:
    plant = _plant(scenario.robot, port, scenario.config.rate_hz)
    say = logging.getLogger("teleop").warning
    if isinstance(port, str) and plant.is_emulated:
        say(rehearsal_notice(port))
    timer = _Timer(seconds)
    score = Score(scenario.robot)
    outputs = replace(outputs, say=say)
    run(scenario, plant, outputs, controls=[timer], observers=[score, timer])
    if score.trouble:
        raise BusError(score.trouble)
    return Summary(
        ticks=score.ticks,
        late_ticks=score.late_ticks,
        pose_error_deg=score.pose_error_deg,
        smallest_margin_m=score.smallest_margin_m,
        fell=None if plant.is_real else score.fell_at_s is not None,
    )


def _plant(robot: Robot, port: str | Bus | None, rate_hz: float) -> Plant:
    if port is None:
        return Plant.simulated(robot, rate_hz=rate_hz)
    return Plant.on_port(robot, port, rate_hz=rate_hz) if isinstance(port, str) else Plant(port)


class _Rows:
    def __init__(self) -> None:
        self.times_s: list[float] = []
        self.angles_rad: list[Array] = []

    def observe(self, tick: Tick) -> None:
        self.times_s.append(tick.inputs.time_s)
        self.angles_rad.append(tick.command_rad)


class _Timer:
    """Asks for a stop when the time is up."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._up = False

    def observe(self, tick: Tick) -> None:
        self._up = self._seconds is not None and tick.time_s >= self._seconds

    def requests(self) -> list[Request]:
        return [Stop()] if self._up else []


class _Checked:
    """A user's sensor as the loop needs one: its numbers checked, and its frames stamped as they arrive."""

    problem = None

    def __init__(self, sensor: Sensor) -> None:
        if not hasattr(sensor, "poll"):
            raise TypeError(
                f"{sensor!r} is not a sensor: it has no poll(). For a webcam or a Kinect, run `teleop live`."
            )
        self._sensor = sensor

    def poll(self) -> Frame | None:
        frame = self._sensor.poll()
        now_s = time.perf_counter()
        return frame and Frame(now_s, tuple(self._checked(body, now_s) for body in frame.bodies))

    @staticmethod
    def _checked(body: Body, now_s: float) -> Body:
        sound = Body.checked(
            now_s,
            body.positions_m,
            body.confidence,
            floor_up=body.floor_up,
            hands=body.hands,
            gaze=body.gaze,
            hands_closed=body.hands_closed,
        )
        return replace(sound, person_id=body.person_id, depth_trust=body.depth_trust)
