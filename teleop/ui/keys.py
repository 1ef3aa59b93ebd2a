"""What each key asks for, in the window and in a terminal alike."""

from dataclasses import dataclass

from robots.description.robot import Robot
from teleop.control.requests import (
    ChooseOperator,
    MarkEpisode,
    Request,
    ScaleSpeed,
    ScatterProps,
    Seek,
    StandUp,
    StepFrames,
    Stop,
    ToggleBalance,
    ToggleClutch,
    ToggleFreeze,
    ToggleGrip,
    ToggleMirror,
    TogglePause,
)

SEEK_S = 2.0
SPEED_FACTOR = 2**0.5


@dataclass(frozen=True)
class Binding:
    """One line of the key list: a key or a pair of opposites, named as SDL names them."""

    label: str
    requests: dict[str, Request]
    recording_only: bool = False


STOP = Binding("stop", {"escape": Stop()})
FREEZE = Binding("freeze", {"space": ToggleFreeze()})
MIRROR = Binding("mirror", {"m": ToggleMirror()})
CLUTCH = Binding("clutch", {"c": ToggleClutch()})
GRIP = Binding("grip", {"g": ToggleGrip()})
HAND_OVER = Binding("next person", {"tab": ChooseOperator()})
BALANCE = Binding("balance", {"b": ToggleBalance()})
STAND_UP = Binding("stand up", {"r": StandUp()})
EPISODE = Binding("episode", {"e": MarkEpisode("toggle")})
DISCARD = Binding("discard", {"x": MarkEpisode("discard")})
SCATTER = Binding("new places", {"n": ScatterProps()})
BINDINGS = (
    FREEZE,
    STOP,
    HAND_OVER,
    GRIP,
    BALANCE,
    STAND_UP,
    Binding("pause", {"p": TogglePause()}, recording_only=True),
    Binding("step", {",": StepFrames(-1), ".": StepFrames(1)}, recording_only=True),
    Binding(
        "seek",
        {"left": Seek(-SEEK_S), "right": Seek(SEEK_S)},
        recording_only=True,
    ),
    Binding(
        "speed",
        {"up": ScaleSpeed(SPEED_FACTOR), "down": ScaleSpeed(1 / SPEED_FACTOR)},
        recording_only=True,
    ),
    MIRROR,
    CLUTCH,
    EPISODE,
    DISCARD,
    SCATTER,
)
REPEATING = (StepFrames, Seek)  # the rest act once, however long the key is held


def bindings(robot: Robot, *, recording: bool, simulated: bool = False, props: bool = False) -> tuple[Binding, ...]:
    """Those that do something in this session."""
    usable = [binding for binding in BINDINGS if recording or not binding.recording_only]
    if not any(hand.follows == "position" for hand in robot.hands):
        usable.remove(CLUTCH)
    if not any(hand.gripper for hand in robot.hands):
        usable.remove(GRIP)
    if not (simulated and robot.soles):
        usable.remove(BALANCE)
        usable.remove(STAND_UP)
    if not props:
        usable.remove(SCATTER)
    return tuple(usable)


def request_for(key: str, among: tuple[Binding, ...] = BINDINGS) -> Request | None:
    return next((binding.requests[key] for binding in among if key in binding.requests), None)
