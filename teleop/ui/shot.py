"""What the loop's process sends to be drawn."""

import time
from dataclasses import dataclass, replace

from recordings.session.episodes import Episodes
from robots.twin.physics import TwinState
from skeleton.body import Frame
from teleop.control.requests import MarkEpisode
from teleop.control.tick import Tick

_CROWD_LINGERS_S = 0.5


@dataclass(frozen=True, slots=True)
class PoseShot:
    """The robot alone."""

    state: TwinState
    notice: str = ""


@dataclass(frozen=True, slots=True)
class EpisodeCount:
    kept: int
    under_way_s: float | None  # for how long the next has run, if it has begun


@dataclass(frozen=True, slots=True)
class TickShot:
    """A tick that stands for those skipped before it. Its only frame is the newest of a live sensor."""

    tick: Tick
    clock_s: float  # when it was observed, to measure the loop's real rate by
    episodes: EpisodeCount | None = None  # where the session is recorded


class ShotMaker:
    """Remembers between ticks who is in view, since most ticks bring no frame, and the episodes so far."""

    def __init__(self, *, counts_episodes: bool = False) -> None:
        self._episodes = Episodes() if counts_episodes else None
        self._frames: tuple[Frame, ...] = ()
        self._seen_s = 0.0

    def note(self, tick: Tick) -> None:
        if tick.inputs.frames and tick.inputs.duration_s is None:  # a recording's frames may lie in the future
            self._frames = tick.inputs.frames[-1:]
            self._seen_s = tick.time_s
        elif tick.time_s - self._seen_s > _CROWD_LINGERS_S:
            self._frames = ()
        for request in tick.inputs.requests:
            if self._episodes and isinstance(request, MarkEpisode):
                self._episodes.mark(request.mark, tick.time_s)

    def shot(self, tick: Tick) -> TickShot:
        inputs = replace(tick.inputs, frames=self._frames)
        return TickShot(replace(tick, inputs=inputs), clock_s=time.perf_counter(), episodes=self._count(tick.time_s))

    def _count(self, time_s: float) -> EpisodeCount | None:
        if self._episodes is None:
            return None
        started_s = self._episodes.started_s
        return EpisodeCount(len(self._episodes.spans_s), None if started_s is None else time_s - started_s)
