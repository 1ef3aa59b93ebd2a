"""Where a recording or a motion has got to, and what the playhead's keys make of its speed."""

from dataclasses import dataclass

from recordings.sound import Soundtrack

SLOWEST = 0.05  # times the recorded speed
FASTEST = 8.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Playhead:
    time_s: float  # negative while the robot eases in
    duration_s: float
    speed: float  # 0 while paused
    running: bool  # its time is passing: it is neither paused nor waiting for the robot
    soundtrack: Soundtrack = Soundtrack()  # noqa: RUF009  # it is frozen
    name: str = ""  # of a motion


def scaled_speed(speed: float, factor: float) -> float:
    return min(max(speed * factor, SLOWEST), FASTEST)
