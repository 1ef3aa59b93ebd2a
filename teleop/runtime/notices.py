"""Adds what the recorder, the episode keys and ROS have to say to the ticks that the user is shown."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from recordings.session.episodes import Episodes
from teleop.control.requests import MarkEpisode, ResetProps, ScatterProps
from teleop.control.tick import Observer, Tick

SHOWN_S = 4.0


class Speaker(Observer, Protocol):
    @property
    def notice(self) -> str:
        """Empty if there is nothing to say."""


class WithNotices:
    """The speakers see each tick as it is, and then the audience sees it with their notices."""

    def __init__(self, speakers: Sequence[Speaker], audience: Sequence[Observer]) -> None:
        self._speakers = speakers
        self._audience = audience

    def observe(self, tick: Tick) -> None:
        for speaker in self._speakers:
            speaker.observe(tick)
        notices = [speaker.notice for speaker in self._speakers if speaker.notice]
        if notices:
            tick = replace(tick, notices=(*tick.notices, *notices))
        for observer in self._audience:
            observer.observe(tick)


class EpisodeNotice:
    """Says what an episode key did: for a few seconds, or for as long as an episode is under way."""

    def __init__(self, *, recording: bool) -> None:
        self.episodes = Episodes() if recording else None
        self._said_s = 0.0
        self.notice = ""

    def observe(self, tick: Tick) -> None:
        episodes = self.episodes
        for request in tick.inputs.requests:
            if isinstance(request, MarkEpisode):
                self._said_s = tick.time_s
                self.notice = episodes.mark(request.mark, tick.time_s) if episodes else "Episodes need --record."
        under_way = episodes is not None and episodes.started_s is not None
        if under_way and any(isinstance(request, ResetProps | ScatterProps) for request in tick.inputs.requests):
            self.notice = "The objects have jumped during this episode, which misleads a policy. X discards it."
        if tick.time_s - self._said_s > SHOWN_S and not under_way:
            self.notice = ""
