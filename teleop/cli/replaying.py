"""Plays a recording, for `replay` and `demo`."""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from recordings import Clip
from recordings.session.reader import SessionClip
from teleop.cli import running
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import CopyOptions
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions
from teleop.errors import InputError
from teleop.records.input_files import protect_own_robot
from teleop.scenario import replay_scenario
from teleop.ui.projector import Projector

_RUN_AGAIN = "Running the session again, with its own options."
_SKELETONS_ONLY = "The robot, its calibration or an option differs from the session's, so only its skeletons are used."


def replay_clip(
    path: Path,
    *,
    machine: RobotOptions,
    session: SessionOptions,
    copying: CopyOptions,
    reading: ClipOptions,
    lookahead_s: float,
    speed: float,
    loop: bool,
    sound: SoundOptions | None = None,
    films_footage: bool = False,
    given: Collection[str] = (),
) -> None:
    if films_footage and not (session.video and session.video.suffix.lower() == ".mp4"):
        raise InputError("--footage puts the camera's pictures in an .mp4. Add --video OUT.mp4.")
    robot, config = machine.load()
    outputs = session.outputs(path.name, robot, reads=reading.files([path]))  # before a video is tracked, which is slow
    clip = reading.open_to_play(path, robot)
    projector = _projector(clip) if isinstance(clip, Clip) else None
    if films_footage and not projector:
        raise InputError(f"{path}: has no footage. Only a video, or a session from a camera, has. Leave out --footage.")
    outputs = replace(outputs, projector=projector, films_footage=films_footage)
    for problem in clip.problems if isinstance(clip, Clip) else ():  # a motion tells its own, as a notice
        print(f"{path}: {problem}", file=sys.stderr)
    config = copying.applied_to(config, lookahead_s=lookahead_s)
    scenario = replay_scenario(robot, config, clip, given, speed=speed, loop=loop, real=session.port is not None)
    if isinstance(clip, SessionClip) and clip.session.header.robot:
        print(f"{path}: {_RUN_AGAIN if scenario.rerun else _SKELETONS_ONLY}", file=sys.stderr)
    protect_own_robot(scenario.robot, robot, dict(session.files()))
    plant = session.plant(scenario.robot, scenario.config, start_steps=scenario.start_steps)
    with (sound or SoundOptions()).loudspeaker(scenario.soundtracks, rate_hz=scenario.config.rate_hz) as observers:
        running.run_and_report(scenario, plant, outputs, observers=observers)


def _projector(clip: Clip) -> Projector | None:
    if clip.footage is None:
        return None
    steps = clip.session.steps() if isinstance(clip, SessionClip) else ()
    first_s = next((record.time_s for step in steps for record in step.frames), 0.0)
    return Projector(clip.footage, live_zero_s=first_s)
