"""The options of the commands that save a motion."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.times import typed_time_s
from teleop.errors import InputError

if TYPE_CHECKING:
    from recordings.sound import Soundtrack

NewName = Annotated[str, typer.Argument(metavar="NAME", help="The name to save it under: letters, digits, - and _.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a motion of that name.")]


def _time_in_sound_s(typed: str) -> float:
    return typed_time_s(typed, earliest_s=-600)


@dataclass(frozen=True)
class SaveOptions:
    overwrite: Overwrite = False
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="DEGREES",
            min=0.1,
            max=45,
            callback=o.finite,
            help="Keep just the key poses that hold each joint this near. For a recording: 5, or 1 on a tool arm.",
        ),
    ] = None
    sound: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Music or a video whose sound the motion is to have.")
    ] = None
    sound_start: Annotated[
        float,
        typer.Option(metavar="TIME", parser=_time_in_sound_s, help="The time in --sound at which the motion starts."),
    ] = 0.0
    no_sound: Annotated[bool, typer.Option("--no-sound", help="Leave out the sound that the sources have.")] = False

    def soundtrack(self) -> "Soundtrack | None":
        """What is to take the place of the sources' own, if anything."""
        from recordings.sound import Soundtrack, open_sound
        from teleop.motions.motion_file import LONGEST_S

        if self.sound and self.no_sound:
            raise InputError("--sound gives the motion a sound, and --no-sound takes it away. Leave out one of them.")
        if self.sound is None:
            if self.sound_start:
                raise InputError("--sound-start is a time in the file that --sound names. Add --sound FILE.")
            return Soundtrack() if self.no_sound else None
        whole = open_sound(self.sound)
        soundtrack = whole.between(self.sound_start, self.sound_start + LONGEST_S)
        if not soundtrack:
            raise InputError(f"{self.sound}: its sound lasts {whole.duration_s:.1f} s. Give a --sound-start within it.")
        return soundtrack
