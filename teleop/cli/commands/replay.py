"""`teleop replay`."""

from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import WalkingCopyOptions
from teleop.cli.options.given import given_options
from teleop.cli.options.robot import RobotOptions
from teleop.cli.options.session import SessionOptions
from teleop.cli.options.sound import SoundOptions


def replay(
    clip: o.ClipArgument,
    machine: RobotOptions,
    session: SessionOptions,
    copying: WalkingCopyOptions,
    reading: ClipOptions,
    sound: SoundOptions,
    lookahead: o.Lookahead = o.LOOKAHEAD_S,
    speed: o.Speed = 1.0,
    loop: o.Loop = False,
    footage: Annotated[
        bool, typer.Option("--footage", help="Show the camera's pictures, faces and all, in an .mp4 --video too.")
    ] = False,
    context: typer.Context = None,  # type: ignore[assignment]  # typer finds it only by the bare type
) -> None:
    """Make the robot, or its twin, copy a recording, or run a session again."""
    from teleop.cli.replaying import replay_clip

    replay_clip(
        clip,
        machine=machine,
        session=session,
        copying=copying,
        reading=reading,
        lookahead_s=lookahead,
        speed=speed,
        loop=loop,
        sound=sound,
        films_footage=footage,
        given=given_options(context),
    )
