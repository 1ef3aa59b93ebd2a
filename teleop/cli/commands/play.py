"""`teleop play`."""

from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions


def play(
    motions: Annotated[
        list[str],
        typer.Argument(metavar="NAME|FILE...", help="Names from `teleop motion list`, or .toml or .rbm files."),
    ],
    machine: RobotOptions,
    session: SessionOptions,
    sound: SoundOptions,
    loop: o.Loop = False,
    speed: o.Speed = 1.0,
) -> None:
    """Play taught or saved motions, the maker's .rbm files, or the controller's built-in motions."""
    from teleop.cli.playing import play_motions

    play_motions(motions, machine, session, loop=loop, speed=speed, sound=sound)
