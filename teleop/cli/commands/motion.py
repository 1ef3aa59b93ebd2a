"""`teleop motion`."""

import math
from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import CopyOptions
from teleop.cli.options.groups import flattened
from teleop.cli.options.motion import NewName, SaveOptions
from teleop.cli.options.robot import RobotOptions, chosen_robot

_SOURCE_HELP = (
    "A motion's name, a .toml or .rbm file, a recording, music to start from, or walk:forward=M,left=M,turn=DEG."
)
_Source = Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE_HELP)]

motion = typer.Typer(help="List, save, trim and chain motions.", no_args_is_help=True)


@motion.command("list")
def show(robot: o.RobotName = o.ROBOT, as_json: o.Json = False) -> None:
    """Show the gestures, your own motions, and the controller's."""
    from robots.buses.registry import dialect_of
    from teleop.cli.motion_list import print_motions

    loaded = chosen_robot(robot)
    print_motions(loaded, as_json=as_json)
    built_in = dialect_of(loaded).motions
    if built_in and not as_json:
        print(f"\nIn the controller (these need --port): {', '.join(built_in)}")


@motion.command()
@flattened
def save(
    name: NewName,
    source: _Source,
    machine: RobotOptions,
    copying: CopyOptions,
    reading: ClipOptions,
    saving: SaveOptions,
) -> None:
    """Keep a recording as the robot copies it, with its rhythm and sound, or another motion, under a name."""
    from teleop.cli.saving_motions import save_edited

    save_edited(name, [source], machine=machine, copying=copying, reading=reading, saving=saving)


@motion.command()
@flattened
def trim(
    name: NewName,
    source: _Source,
    machine: RobotOptions,
    copying: CopyOptions,
    reading: ClipOptions,
    saving: SaveOptions,
    start: Annotated[float, typer.Option(metavar="SECONDS", min=0, callback=o.finite, help="Keep from here.")] = 0.0,
    end: Annotated[float | None, typer.Option(metavar="SECONDS", min=0, callback=o.finite, help="Up to here.")] = None,
) -> None:
    """Keep a part of a motion or recording."""
    from teleop.cli.saving_motions import save_edited

    span_s = (start, math.inf if end is None else end)
    uncut = reading.uncut()  # the span is taken from the motion, and not from the clip as well
    save_edited(name, [source], machine=machine, copying=copying, reading=uncut, saving=saving, span_s=span_s)


@motion.command()
@flattened
def chain(
    name: NewName,
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=_SOURCE_HELP)],
    machine: RobotOptions,
    copying: CopyOptions,
    reading: ClipOptions,
    saving: SaveOptions,
    keep_time: Annotated[
        bool,
        typer.Option("--keep-time", help="Start each part just as the last ends, with no time added to get there."),
    ] = False,
) -> None:
    """Join motions, recordings or walks, one after another."""
    from teleop.cli.saving_motions import save_edited

    save_edited(name, sources, machine=machine, copying=copying, reading=reading, saving=saving, keep_time=keep_time)
