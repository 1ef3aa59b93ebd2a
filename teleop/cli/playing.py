"""Plays motions by name, for `play` and `gesture`."""

from dataclasses import replace
from pathlib import Path

from robots.buses import registry
from robots.description.robot import Robot
from teleop.cli import running
from teleop.cli.connected import connected
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.robot import RobotOptions, chosen_port
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions
from teleop.config import LegsMode
from teleop.errors import InputError
from teleop.motions.draft_file import open_as_saved
from teleop.motions.library import files_of_motion, motion_paths
from teleop.scenario import motion_scenario

_WHOLE = ClipOptions()


def play_motions(
    names: list[str],
    machine: RobotOptions,
    session: SessionOptions,
    *,
    loop: bool,
    speed: float = 1.0,
    sound: SoundOptions,
    part: ClipOptions = _WHOLE,
    legs: LegsMode = "auto",
) -> None:
    robot, config = machine.load()
    only_in_controller = registry.dialect_of(robot).motions.keys() - motion_paths().keys()
    built_in = [name.lower() for name in names if name.lower() in only_in_controller]
    if built_in:
        if (
            len(built_in) < len(names)
            or loop
            or speed != 1
            or part != _WHOLE
            or legs != "auto"
            or session.files()
            or session.ros
            or session.ros_network
        ):
            raise InputError(f"{built_in[0]} is played by the controller. Give it only --robot and --port.")
        _play_built_in(robot, built_in, session.port)
        return
    tracks = [part.part_of(open_as_saved(name, robot)) for name in names]
    scenario = motion_scenario(robot, replace(config, legs=legs), tracks, speed=speed, loop=loop)
    title = ", ".join(Path(name).name for name in names)
    outputs = session.outputs(title, robot, reads=[file for name in names for file in files_of_motion(name)])
    plant = session.plant(robot, scenario.config)
    with sound.loudspeaker(scenario.soundtracks, rate_hz=config.rate_hz) as observers:
        running.run_and_report(scenario, plant, outputs, observers=observers)


def _play_built_in(robot: Robot, names: list[str], port: str | None) -> None:
    port = chosen_port(port, robot)
    if port is None:
        raise InputError(f"{names[0]} is kept in the robot's controller, and the twin has no copy. Give --port.")
    with connected(registry.open_chain(robot, port)) as chain:
        for name in names:
            print(f"The controller plays {name}. It cannot be stopped from here, so give the robot room.", flush=True)
            chain.play(name)
