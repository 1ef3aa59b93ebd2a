"""`teleop gesture`."""

from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.robot import CompanionOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions
from teleop.errors import InputError


def gesture(
    machine: CompanionOptions,
    session: SessionOptions,
    sound: SoundOptions,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Gestures to make in turn.")] = None,
    show_list: Annotated[bool, typer.Option("--list", help="Show the gestures, and move nothing.")] = False,
    as_json: o.Json = False,
    loop: o.Loop = False,
) -> None:
    """Make a gesture, such as wave, handshake or shrug."""
    if show_list == bool(names) or (as_json and names):
        raise InputError("Give either a gesture's name, or --list (with --json if you like) to see them.")
    if names:
        from teleop.cli.playing import play_motions

        play_motions(names, machine, session, loop=loop, sound=sound)
    else:
        from teleop.cli.motion_list import print_motions

        robot, _ = machine.load()
        print_motions(robot, as_json=as_json)
