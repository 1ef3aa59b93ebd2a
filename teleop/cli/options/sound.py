"""The options that say how a session's sound is played."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o

if TYPE_CHECKING:
    from recordings.sound import Soundtrack
    from teleop.control.tick import Observer

_PANEL = "Sound"


@dataclass(frozen=True)
class SoundOptions:
    mute: Annotated[
        bool, typer.Option("--mute", help="Play no sound aloud. A --video still has it.", rich_help_panel=_PANEL)
    ] = False
    sound_delay: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            min=-1,
            max=1,
            callback=o.finite,
            help="How late your loudspeaker is, such as 0.2 for Bluetooth. Negative if the robot is the late one.",
            rich_help_panel=_PANEL,
        ),
    ] = 0.0

    @contextmanager
    def loudspeaker(
        self, soundtracks: Iterable["Soundtrack"], *, rate_hz: float, certain: bool = True
    ) -> Iterator[list["Observer"]]:
        """The observers to add: none if there is nothing to hear. Sounds not `certain` to be played are read later."""
        from teleop.ui.loudspeaker import Loudspeaker

        heard = [soundtrack for soundtrack in soundtracks if soundtrack]
        if self.mute or not heard:
            yield []
            return
        with Loudspeaker(heard if certain else (), rate_hz=rate_hz, delay_s=self.sound_delay) as loudspeaker:
            if loudspeaker.problem:
                print(loudspeaker.problem, file=sys.stderr)
            yield [loudspeaker]
