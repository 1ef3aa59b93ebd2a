"""What a key, a signal, a widget or a message can ask for. Whoever a request concerns acts on it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Stop:
    """Return to the stand, then end."""


@dataclass(frozen=True, slots=True)
class ToggleFreeze:
    """Hold the arms and land a lifted foot, or go on."""


@dataclass(frozen=True, slots=True)
class ToggleMirror:
    pass


@dataclass(frozen=True, slots=True)
class ToggleClutch:
    """While it is in, the hand moves and the tool does not."""


@dataclass(frozen=True, slots=True)
class ToggleGrip:
    """Shut the grippers or, if all are shut, open them. Each stays so until its person's hand next opens or closes."""


@dataclass(frozen=True, slots=True)
class ChooseOperator:
    """Hand the robot over to somebody in view."""

    person_id: int | None = None  # None for the next person across the picture


@dataclass(frozen=True, slots=True)
class TogglePause:
    pass


@dataclass(frozen=True, slots=True)
class StepFrames:
    """Pause, and move the playhead."""

    frames: float


@dataclass(frozen=True, slots=True)
class Seek:
    by_s: float


@dataclass(frozen=True, slots=True)
class ScaleSpeed:
    factor: float


@dataclass(frozen=True, slots=True)
class PlayMotion:
    """Play a gesture or a stored motion. With no name, go back to the stand."""

    name: str = ""


@dataclass(frozen=True, slots=True)
class PlayTrajectory:
    joint_names: tuple[str, ...]
    points: tuple[tuple[float, ...], ...]  # each is a time from now in seconds, then every joint's angle in radians


@dataclass(frozen=True, slots=True)
class MarkEpisode:
    mark: Literal["toggle", "discard"]  # a toggle starts or ends one


@dataclass(frozen=True, slots=True)
class MoveJoint:
    joint_name: str
    angle_rad: float


@dataclass(frozen=True, slots=True)
class JogTool:
    side: str
    shares: tuple[float, ...]  # of full speed, from -1 to 1: forward, left, up, tilt, twist and close


@dataclass(frozen=True, slots=True)
class Drive:
    """Walk like this, along the robot's own axes, for half a second or until the next. All zeros stand."""

    forward_m_s: float = 0.0
    left_m_s: float = 0.0
    turn_rad_s: float = 0.0


@dataclass(frozen=True, slots=True)
class SetTorque:
    on: bool


@dataclass(frozen=True, slots=True)
class ResetProps:
    """Put the twin's objects back."""


@dataclass(frozen=True, slots=True)
class ScatterProps:
    """Put the twin's objects in new places, at random and within reach."""


@dataclass(frozen=True, slots=True)
class ToggleBalance:
    """Send the reference as it is, or balance it again."""


@dataclass(frozen=True, slots=True)
class StandUp:
    """Put the twin back on its feet, in its stand."""


TwinRequest = ToggleBalance | StandUp | ScatterProps  # a real robot never hears these
PlayheadRequest = TogglePause | StepFrames | Seek | ScaleSpeed  # only a recording obeys these
Request = (
    Stop
    | ToggleFreeze
    | ToggleMirror
    | ToggleClutch
    | ToggleGrip
    | ChooseOperator
    | PlayheadRequest
    | PlayMotion
    | PlayTrajectory
    | MarkEpisode
    | MoveJoint
    | JogTool
    | Drive
    | SetTorque
    | ResetProps
    | TwinRequest
)
