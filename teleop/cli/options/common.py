"""The single arguments and options that many commands take. Nothing heavy is imported here."""

import math
from pathlib import Path
from typing import Annotated

import typer

from teleop.config import Config


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("give an ordinary number")
    return value


ClipArgument = Annotated[
    Path, typer.Argument(metavar="CLIP", help="A recording, a motion, or `demo` for the bundled one.")
]
ClipsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="CLIP...", help="Recordings, motions, folders of them, or `demo` for the bundled one."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME|FILE", help="A format's name or a layout file, where the content is not recognised."
    ),
]
Fps = Annotated[float | None, typer.Option("--fps", help="Frames a second, for a clip that has no clock.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

RobotName = Annotated[
    str, typer.Option("--robot", metavar="NAME|FILE", help="A built-in robot's name, or a robot file.")
]
Port = Annotated[
    str | None,
    typer.Option(
        "--port", help="The robot's serial port, such as COM3 or /dev/ttyUSB0, or `auto`. Without it, the twin."
    ),
]
Headless = Annotated[bool, typer.Option("--headless", help="Open no window.")]
Lookahead = Annotated[
    float,
    typer.Option(
        "--lookahead",
        metavar="SECONDS",
        min=0,
        max=5,
        callback=finite,
        help="How much of a recording's future to use. 0 is what a live session does.",
    ),
]
Speed = Annotated[
    float,
    typer.Option(
        "--speed", metavar="FACTOR", min=0.05, max=8, callback=finite, help="How fast to play. 1 is as recorded."
    ),
]
Loop = Annotated[bool, typer.Option("--loop", help="Play again and again.")]

ROBOT = "rq-huno"
LOOKAHEAD_S = Config.lookahead_s
