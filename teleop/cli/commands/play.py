"""`teleop play`."""

from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions, End, Start
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions
from teleop.config import LegsMode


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
    start: Start = None,
    end: End = None,
    legs: Annotated[
        LegsMode, typer.Option(help="`off` plays only the arms. `on` frees real legs even with --balance off.")
    ] = "auto",
) -> None:
    """Play taught or saved motions, the maker's .rbm files, or the controller's built-in motions."""
    from teleop.cli.playing import play_motions

    part = ClipOptions(start=start, end=end)
    play_motions(motions, machine, session, loop=loop, speed=speed, sound=sound, part=part, legs=legs)
