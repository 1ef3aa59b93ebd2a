"""What passes between the loop and the panel's process, beside requests."""

from dataclasses import dataclass

from teleop.motions.track import Track
from teleop.ui.shot import TickShot


@dataclass(frozen=True, slots=True)
class PanelShot:
    shot: TickShot
    limp: bool


@dataclass(frozen=True, slots=True)
class Saved:
    """A motion that the panel has stored, ready to play."""

    name: str
    track: Track


@dataclass(frozen=True, slots=True)
class StopPlaying:
    """The timeline has paused. It starts the robot with a `Cue`."""
