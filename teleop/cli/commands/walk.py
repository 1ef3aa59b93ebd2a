"""`teleop walk`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.output import file_to_write
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.quoting import quoted
from teleop.config import FARTHEST_M, MOST_TURN_DEG
from teleop.errors import InputError

if TYPE_CHECKING:
    from teleop.scenario import Scenario


def walk(
    *,
    forward: Annotated[
        float, typer.Option(metavar="M", min=-FARTHEST_M, max=FARTHEST_M, callback=o.finite, help="Negative is back.")
    ] = 0.0,
    left: Annotated[
        float, typer.Option(metavar="M", min=-FARTHEST_M, max=FARTHEST_M, callback=o.finite, help="Negative is right.")
    ] = 0.0,
    turn: Annotated[
        float,
        typer.Option(
            metavar="DEG",
            min=-MOST_TURN_DEG,
            max=MOST_TURN_DEG,
            callback=o.finite,
            help="To the left, once it is there. Negative is to the right.",
        ),
    ] = 0.0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT.csv", parser=file_to_write, help="Write the commands, and move nothing."
        ),
    ] = None,
    machine: RobotOptions,
    session: SessionOptions,
) -> None:
    """Walk the robot, or its twin, a distance and turn it. It stops at the edge of --area."""
    from balance.report import FloorPose
    from teleop.cli.running import run_and_report
    from teleop.control.walking import walking_speeds
    from teleop.motions.walks import walk_track
    from teleop.scenario import Scenario
    from teleop.sources.playlist import Playlist

    if not (forward or left or turn):
        raise InputError("Say where to walk, with --forward, --left or --turn. For example: teleop walk --forward 0.2")
    if output and (session.port or session.files() or session.ros or session.ros_network):
        raise InputError(
            "-o only writes the commands, and runs no session. Leave out -o, or --port, --record, --video and --ros."
        )
    robot, config = machine.load()
    walking_speeds(robot, config)
    if session.port and not (robot.legs_checked or robot.emulated_kit):
        raise InputError(
            f"{robot.name} is not calibrated, and a wrong zero or ankle direction would topple it as it walks. "
            f"First run `teleop calibrate --robot {quoted(machine.robot)}`, or rehearse on `teleop emulate`."
        )
    track = walk_track(robot, FloorPose(forward, left, math.radians(turn)))
    playlist = Playlist(robot, [track])
    scenario = Scenario(robot, config, [playlist])
    if output:
        _write_commands(scenario, output, overwrite=session.overwrite)
    else:
        outputs = session.outputs("walk", robot)
        run_and_report(scenario, session.plant(robot, config), outputs)
    if playlist.cut_short:
        raise typer.Exit(1)


def _write_commands(scenario: "Scenario", output: Path, *, overwrite: bool) -> None:
    from teleop.evaluation.command_table import write_commands
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import robot_files
    from teleop.records.output_kinds import COMMANDS

    if output.suffix.lower() == ".mcap":
        raise InputError(f"{output}: -o writes CSV. For a session, use --record.")
    Destinations(robot_files(scenario.robot), overwrite=overwrite).claim(output, COMMANDS)
    written = write_commands(scenario, output)
    for problem in written.problems:
        typer.echo(problem, err=True)
    typer.echo(f"{output}: {written.ticks} ticks")
