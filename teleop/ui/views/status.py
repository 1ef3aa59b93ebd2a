"""The words around the figures: header, playhead, key list, notices and banners."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import pygame

from teleop.control.playhead import Playhead
from teleop.control.tick import Stage, Tick
from teleop.ui.keys import Binding
from teleop.ui.render import theme
from teleop.ui.render.pen import Pen
from teleop.ui.render.theme import Colour
from teleop.ui.shot import EpisodeCount, TickShot

_KEYCAPS = {"escape": "Esc", "left": "←", "right": "→", "up": "↑", "down": "↓"}
_STAGE_COLOURS = {Stage.FOLLOWING: theme.GOOD, Stage.FROZEN: theme.CAPTURE, Stage.RESTING: theme.WARNING}
_AVERAGE_S = 2.0
_REFRESH_S = 0.5  # figures that change every frame cannot be read
_NOTICE_STYLES = ((20, theme.WARNING), (16, theme.TEXT), (16, theme.TEXT))  # size and colour; further ones are dropped
_MOST_LINES_A_NOTICE = 3


class _Timing(NamedTuple):
    clock_s: float
    tick_index: int
    latency_s: float


class _Line(NamedTuple):
    words: str
    size: float
    colour: Colour


class TitleBar:
    def __init__(self, title: str) -> None:
        self._title = title or "kinect-teleop"
        self._recent: deque[_Timing] = deque(maxlen=256)
        self._refreshed_s = -_REFRESH_S
        self.figures: tuple[tuple[str, str], ...] = ()

    def note(self, shot: TickShot) -> None:
        recent = self._recent
        recent.append(_Timing(clock_s=shot.clock_s, tick_index=shot.tick.index, latency_s=shot.tick.latency_s))
        while len(recent) > 2 and shot.clock_s - recent[0].clock_s > _AVERAGE_S:
            recent.popleft()
        elapsed_s = shot.clock_s - recent[0].clock_s
        if elapsed_s >= _REFRESH_S and shot.clock_s - self._refreshed_s >= _REFRESH_S:
            self._refreshed_s = shot.clock_s
            rate_hz = (shot.tick.index - recent[0].tick_index) / elapsed_s
            latencies_s = sorted(timing.latency_s for timing in recent)
            median_s = latencies_s[len(recent) // 2]
            self.figures = (("latency", f"{median_s * 1000:.1f} ms"), ("rate", f"{rate_hz:.0f} Hz"))

    def draw(self, pen: Pen, rect: pygame.Rect, shot: TickShot | None) -> None:
        if shot:
            self.note(shot)
            self._draw_figures(pen, rect)
        start = (rect.left + pen.px(4), rect.centery)
        title = pen.text(self._title, start, size=22, bold=True, width_px=0.42 * rect.width)
        if shot:
            x = title.right + pen.px(8)
            for words, colour in _chips(shot):
                chip = pen.chip(words, (x + pen.px(8), rect.centery), colour)
                x = chip.right

    def _draw_figures(self, pen: Pen, rect: pygame.Rect) -> None:
        """From right to left."""
        x = rect.right - pen.px(4)
        for name, value in self.figures:
            figure = pen.text(value, (x, rect.centery), size=16, anchor="midright", bold=True)
            x = figure.left - pen.px(8)
            label = pen.text(name, (x, rect.centery), size=14, colour=theme.MUTED, anchor="midright")
            x = label.left - pen.px(24)


def _chips(shot: TickShot) -> list[tuple[str, Colour]]:
    tick = shot.tick
    chips = [stage_chip(tick)]
    if shot.episodes:
        chips.append(_episode_chip(shot.episodes))
    if tick.playhead and tick.playhead.speed == 0:
        chips.append(("paused", theme.WARNING))
    if tick.balance_off and tick.report.balance:
        chips.append(("balance off", theme.BAD))
    if tick.proposal.mirrored:
        chips.append(("mirrored", theme.ZMP))
    return chips


def _episode_chip(count: EpisodeCount) -> tuple[str, Colour]:
    if count.under_way_s is not None:
        return f"● episode {count.kept + 1}, {int(count.under_way_s)} s", theme.BAD
    return f"{count.kept} {'episode' if count.kept == 1 else 'episodes'} kept", theme.MUTED


def stage_chip(tick: Tick) -> tuple[str, Colour]:
    if tick.stage is Stage.FOLLOWING and tick.proposal.reference is None:
        return "waiting", theme.MUTED
    return tick.stage.value, _STAGE_COLOURS.get(tick.stage, theme.MUTED)


def draw_playhead(pen: Pen, rect: pygame.Rect, playhead: Playhead) -> None:
    duration_s = playhead.duration_s
    time_s = min(max(playhead.time_s, 0.0), duration_s)
    total = _minutes(duration_s)
    speed = f"{playhead.speed:.2g}×" if playhead.speed else "paused"
    pen.text(f"{_minutes(time_s)} / {total}", (rect.left + pen.px(4), rect.centery), size=14)
    pen.text(speed, (rect.right - pen.px(4), rect.centery), size=14, anchor="midright")

    # The track leaves room for the widest words, so that it never moves.
    left = rect.left + pen.text_width_px(f"{total} / {total}", size=14) + pen.px(22)
    right = rect.right - pen.text_width_px("paused", size=14) - pen.px(18)
    track = pygame.Rect(left, rect.centery - pen.px(2), right - left, 2 * pen.px(2))
    pen.surface.fill(theme.LINE, track)
    played = track.copy()
    played.width = round(track.width * time_s / duration_s) if duration_s else 0
    pen.surface.fill(theme.MUTED, played)
    pen.dot(played.midright, 6, theme.TEXT)


def _minutes(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def draw_keys(pen: Pen, rect: pygame.Rect, bindings: Sequence[Binding]) -> None:
    """As many as fit."""
    entries = [(_keycaps(binding), binding.label) for binding in bindings]
    entries += [(["Drag"], "orbit"), (["F11"], "full screen")]
    x = rect.left + pen.px(4)
    for caps, meaning in entries:
        widths_px = [_keycap_width_px(pen, cap) for cap in caps]
        needed_px = sum(widths_px) + pen.px(10) + pen.text_width_px(meaning, size=14)
        if x + needed_px > rect.right:
            break
        for cap, width_px in zip(caps, widths_px, strict=True):
            key = pygame.Rect(x, rect.centery - pen.px(12), width_px, pen.px(24))
            pen.box(key, theme.LINE, radius=5)
            pen.text(cap, key.center, size=12, anchor="center", bold=True)
            x = key.right + pen.px(3)
        label = pen.text(meaning, (x + pen.px(4), rect.centery), size=14, colour=theme.MUTED)
        x = label.right + pen.px(16)


def _keycaps(binding: Binding) -> list[str]:
    return [_KEYCAPS.get(key, key.capitalize()) for key in binding.requests]


def _keycap_width_px(pen: Pen, cap: str) -> int:
    return max(pen.text_width_px(cap, size=12, bold=True) + pen.px(14), pen.px(24))


def draw_notices(pen: Pen, rect: pygame.Rect, notices: Sequence[str]) -> None:
    """Along the bottom of `rect`, the most urgent first and largest."""
    width_px = rect.width - pen.px(44)
    lines = []
    for notice, (size, colour) in zip(notices, _NOTICE_STYLES, strict=False):
        for words in pen.wrapped(notice, size=size, width_px=width_px)[:_MOST_LINES_A_NOTICE]:
            lines.append(_Line(words, size, colour))
    if not lines:
        return

    heights_px = [pen.font(line.size).get_height() + pen.px(3) for line in lines]
    box = pygame.Rect(0, 0, rect.width, sum(heights_px) + pen.px(16))
    box.midbottom = rect.midbottom
    border_px = pen.px(1)
    pen.box(box, theme.mix(theme.CARD, theme.WARNING, 0.55), radius=8)
    pen.box(box.inflate(-2 * border_px, -2 * border_px), theme.BACKGROUND, radius=7)
    y = box.top + pen.px(9)
    for line, height_px in zip(lines, heights_px, strict=True):
        pen.text(line.words, (box.centerx, y), line.size, line.colour, anchor="midtop", width_px=width_px)
        y += height_px


def draw_banner(pen: Pen, rect: pygame.Rect, headline: str, advice: str, colour: Colour) -> None:
    """Along the top of `rect`."""
    banner = pygame.Rect(rect.topleft, (rect.width, pen.px(56)))
    pen.box(banner, colour, radius=8)
    left = (banner.left + pen.px(20), banner.centery)
    right = (banner.right - pen.px(20), banner.centery)
    room_px = right[0] - left[0]
    shown = pen.text(headline, left, size=26, colour=theme.BACKGROUND, bold=True, width_px=room_px)
    if shown.width + pen.px(12) + pen.text_width_px(advice, size=17) <= room_px:
        pen.text(advice, right, size=17, colour=theme.BACKGROUND, anchor="midright")
