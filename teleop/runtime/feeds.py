"""Where a loop's inputs come from: a recording's playhead, a live sensor, or nothing but time."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

from recordings import Clip
from recordings.glitches import frames_to_follow
from recordings.sound import soundtrack_of
from robots.buses.bus import Feedback
from skeleton.body import Frame
from skeleton.sensors.capture import Selective
from teleop.control.playhead import scaled_speed
from teleop.control.requests import Request, ScaleSpeed, Seek, StepFrames, TogglePause
from teleop.control.tick import Inputs, Stage, Tick

EASE_IN_S = 2.4  # long enough to blend into the first pose and step into its stance
_LEAD_IN_S = 0.25  # of frames before a new playhead, so that there is a pose to start from
_CATCH_UP_S = 0.2  # of the future, a tick: taking all of it at once after a seek would make that tick late
_TIME_DECIMALS = 9  # the playhead is rounded, so that its sum of ticks does not drift
_ROUNDING_S = 1e-9


class ClipFeed:
    """Plays a recording by ticks, not by a clock. It waits while the robot cannot follow."""

    def __init__(
        self, clip: Clip, dt_s: float, *, lookahead_s: float = 0.0, speed: float = 1.0, loop: bool = False
    ) -> None:
        self._clip = clip
        self.soundtrack = soundtrack_of(clip)
        self._dt_s = dt_s
        self._lookahead_s = lookahead_s
        self._speed = speed
        self._loop = loop
        self._paused = False
        self._frames: Iterator[Frame] = iter(())
        self._ahead: deque[Frame] = deque()
        ease_in_ticks = round(EASE_IN_S / dt_s)
        self._go_to(-ease_in_ticks * dt_s * speed)
        self._reach_s = lookahead_s * speed  # the robot is not moving yet, so the first tick may be slow
        self.prepare()

    def _go_to(self, time_s: float) -> None:
        self._time_s = time_s
        self._cut = True
        self._reach_s = 0.0  # how far ahead of the playhead frames have been given
        self._frames = frames_to_follow(self._clip, max(time_s - _LEAD_IN_S, 0.0))
        self._ahead.clear()
        self.prepare()

    def _horizon_s(self) -> float:
        return max(self._time_s + self._reach_s, 0.0) + _ROUNDING_S

    def prepare(self) -> None:
        needed_s = self._horizon_s() + self._dt_s * self._speed + _CATCH_UP_S
        while not self._ahead or self._ahead[-1].time_s <= needed_s:
            frame = next(self._frames, None)
            if frame is None:
                return
            self._ahead.append(frame)

    def inputs(self, requests: tuple[Request, ...], feedback: Feedback | None, previous: Tick | None) -> Inputs:
        duration_s = self._clip.duration_s
        following = previous is not None and previous.stage is Stage.FOLLOWING
        if (following and not self._paused) or self._time_s > duration_s:
            self._time_s = round(self._time_s + self._dt_s * self._speed, _TIME_DECIMALS)
        for request in requests:
            self._obey(request)
        if self._loop and self._time_s > duration_s:
            self._go_to(0.0)
        self._reach_s = min(self._reach_s + _CATCH_UP_S, self._lookahead_s * self._speed)
        cut = self._cut
        self._cut = False
        return Inputs(
            time_s=self._time_s,
            frames=self._take_due_frames(),
            requests=requests,
            feedback=feedback,
            speed=0.0 if self._paused else self._speed,
            duration_s=duration_s,
            cut=cut,
            ended=self._time_s > duration_s + _ROUNDING_S,
            soundtrack=self.soundtrack or None,
        )

    def _take_due_frames(self) -> tuple[Frame, ...]:
        horizon_s = self._horizon_s()
        frames = []
        while self._ahead and self._ahead[0].time_s <= horizon_s:
            frames.append(self._ahead.popleft())
        return tuple(frames)

    def _obey(self, request: Request) -> None:
        match request:
            case TogglePause():
                self._paused = not self._paused
            case ScaleSpeed(factor):
                self._speed = scaled_speed(self._speed, factor)
            case Seek(by_s):
                self._seek(by_s)
            case StepFrames(frames):
                self._paused = True
                intervals = max(self._clip.frame_count - 1, 1)
                frame_s = self._clip.duration_s / intervals
                self._seek(frames * frame_s)

    def _seek(self, by_s: float) -> None:
        time_s = max(self._time_s, 0.0) + by_s
        self._go_to(min(max(time_s, 0.0), self._clip.duration_s))


class FrameSource(Protocol):
    """A live sensor, as the loop sees it. Its frames are stamped by `time.perf_counter`."""

    @property
    def problem(self) -> str | None:
        """What is wrong and what to do, if anything."""

    def poll(self) -> Frame | None:
        """The newest frame not yet given, without waiting."""


class LiveFeed:
    """Takes the newest skeleton, if there is a sensor."""

    def __init__(self, sensor: FrameSource | None = None, now_s: Callable[[], float] = time.perf_counter) -> None:
        self._sensor = sensor
        self._selective = sensor if isinstance(sensor, Selective) else None
        self._now_s = now_s

    def prepare(self) -> None:
        """The sensor's own process does the slow work."""

    def inputs(self, requests: tuple[Request, ...], feedback: Feedback | None, previous: Tick | None) -> Inputs:
        if self._selective and previous:
            self._selective.follow(previous.proposal.operator_id)
        frame = self._sensor.poll() if self._sensor else None
        problem = self._sensor.problem if self._sensor else None
        return Inputs(
            time_s=self._now_s(),
            frames=(frame,) if frame else (),
            requests=requests,
            feedback=feedback,
            problem=problem or "",
        )
