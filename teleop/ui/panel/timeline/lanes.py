"""The timeline's picture: a ruler, the sound's waveform, the key poses, and where the robot is held back."""

import math
from collections.abc import Sequence

import numpy as np
import pygame

from teleop.sources.dry_run import HoldUp
from teleop.ui.panel.timeline.editor import ROOM_S, Editor
from teleop.ui.panel.timeline.waveform import WINDOW_S, onsets_s, peaks
from teleop.ui.render import theme
from teleop.ui.render.pen import Pen

SHORTEST_VIEW_S = 1.0
_FIRST_VIEW_S = 12.0  # at most: in a longer one the keys could not be told apart
_SNAP_PX = 5
_FARTHEST_SNAP_S = 0.1
_RULER_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120)
_KEY_RADIUS = 6
_WAVE = theme.mix(theme.BACKGROUND, theme.LEFT, 0.7)
_SELECTED_GROUND = theme.mix(theme.BACKGROUND, theme.LEFT, 0.16)
_AFTER_THE_END = (130, 130, 130)  # multiplies what is behind


class Lanes:
    """It shows `span_s` seconds from `start_s`."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._peaks = peaks(editor.draft.track.soundtrack)
        self._onsets_s = onsets_s(self._peaks)
        self.start_s = 0.0
        self.span_s = min(editor.draft.track.duration_s + ROOM_S, editor.length_s, _FIRST_VIEW_S)

    def place(self, pen: Pen, room: pygame.Rect) -> None:
        self.room = room
        self._reach_px = pen.px(_KEY_RADIUS + 2)
        self._left = room.left + self._reach_px  # so that a key at either end is whole
        self._width_px = room.width - 2 * self._reach_px
        self._ruler = pygame.Rect(room.topleft, (room.width, max(pen.px(20), 14)))
        self._marks = pygame.Rect(room.left, room.bottom - pen.px(9), room.width, pen.px(9))
        self.keys = pygame.Rect(room.left, self._marks.top - pen.px(30), room.width, pen.px(30))
        self._wave = pygame.Rect(room.left, self._ruler.bottom, room.width, self.keys.top - self._ruler.bottom)

    def x_of(self, time_s: float) -> float:
        return self._left + (time_s - self.start_s) / self.span_s * self._width_px

    def time_at(self, x: float) -> float:
        return self.start_s + (x - self._left) / self._width_px * self.span_s

    def snapped_s(self, time_s: float) -> float:
        """The start of a beat or a note, if one is near."""
        if not len(self._onsets_s):
            return time_s
        onset_s = float(self._onsets_s[np.abs(self._onsets_s - time_s).argmin()])
        reach_s = min(_SNAP_PX * self.span_s / self._width_px, _FARTHEST_SNAP_S)
        return onset_s if abs(onset_s - time_s) <= reach_s else time_s

    def key_near(self, x: float) -> int | None:
        times_s = self._editor.draft.times_s
        key = int(np.abs(times_s - self.time_at(x)).argmin())
        return key if abs(self.x_of(times_s[key]) - x) <= self._reach_px else None

    def zoom(self, factor: float, *, about_x: float) -> None:
        time_s = self.time_at(about_x)
        self.span_s = min(max(self.span_s / factor, SHORTEST_VIEW_S), self._editor.length_s)
        self.scroll(time_s - self.time_at(about_x))

    def scroll(self, by_s: float) -> None:
        self.start_s = max(min(self.start_s + by_s, self._editor.length_s - self.span_s), 0.0)

    def show(self, time_s: float, *, by_page: bool) -> None:
        """Scroll to it, if it is out of view."""
        beyond_s = time_s - min(max(time_s, self.start_s), self.start_s + self.span_s)
        if beyond_s:
            self.scroll(time_s - self.start_s - self.span_s / 10 if by_page else beyond_s)

    def draw(self, pen: Pen, hold_ups: Sequence[HoldUp]) -> None:
        editor = self._editor
        surface = pen.surface
        surface.set_clip(self.room)
        surface.fill(theme.BACKGROUND, self.room)
        if len(editor.selection) > 1:
            surface.fill(_SELECTED_GROUND, self._between(*editor.loop_span_s, self.room))
        self._draw_ruler(pen)
        self._draw_wave(pen)
        after = self._between(editor.draft.track.duration_s, math.inf, self._wave)
        surface.fill(_AFTER_THE_END, after, special_flags=pygame.BLEND_RGB_MULT)
        for hold_up in hold_ups:
            surface.fill(theme.WARNING, self._between(hold_up.start_s, hold_up.end_s, self._marks))
        self._draw_keys(pen)
        self._draw_scroll_bar(pen)
        x = self.x_of(editor.time_s)
        surface.fill(theme.GOOD, (x - 1, self.room.top, 2, self.room.height))
        surface.set_clip(None)

    def _between(self, start_s: float, end_s: float, lane: pygame.Rect) -> pygame.Rect:
        left, right = np.clip([self.x_of(start_s), self.x_of(end_s)], lane.left - 2, lane.right).round()
        return pygame.Rect(left, lane.top, max(right - left, 2), lane.height).clip(lane)

    def _draw_ruler(self, pen: Pen) -> None:
        least_s = self.span_s * max(pen.px(60), 44) / self._width_px
        step_s = next((step_s for step_s in _RULER_STEPS_S if step_s >= least_s), _RULER_STEPS_S[-1])
        for mark in range(math.floor(self.start_s / step_s), math.ceil((self.start_s + self.span_s) / step_s) + 1):
            x = self.x_of(mark * step_s)
            pen.surface.fill(theme.CARD, (x, self.room.top, 1, self.room.height))
            pen.text(f"{mark * step_s:.6g} s", (x + pen.px(4), self._ruler.centery), size=11, colour=theme.MUTED)

    def _draw_scroll_bar(self, pen: Pen) -> None:
        """Which part of the whole is in view."""
        length_s = self._editor.length_s
        if self.span_s < length_s:
            px_a_second = self.room.width / length_s
            left = self.room.left + self.start_s * px_a_second
            pen.surface.fill(theme.LINE, (*self.room.topleft, self.room.width, pen.px(3)))
            pen.surface.fill(theme.MUTED, (left, self.room.top, max(self.span_s * px_a_second, 4), pen.px(3)))

    def _draw_wave(self, pen: Pen) -> None:
        wave = self._wave
        if not len(self._peaks):
            words = "No sound. `teleop motion save NAME SOURCE --sound FILE` gives a motion one."
            pen.text(words, wave.center, size=12, colour=theme.MUTED, anchor="center", width_px=wave.width)
            return
        edges_s = np.linspace(self.start_s, self.start_s + self.span_s, self._width_px + 1)
        edges = (edges_s / WINDOW_S).astype(np.intp)
        columns = np.maximum.reduceat(self._peaks, edges[edges < len(self._peaks)])[:-1]
        for column, half_px in enumerate((columns * (wave.height / 2 - 2)).round().tolist()):
            pen.surface.fill(_WAVE, (self._left + column, wave.centery - half_px, 1, 2 * half_px + 1))

    def _draw_keys(self, pen: Pen) -> None:
        editor = self._editor
        times_s = editor.draft.times_s
        y = self.keys.centery
        pen.surface.fill(theme.LINE, self._between(0.0, times_s[-1], pygame.Rect(self.room.left, y, self.room.w, 1)))
        height_px = pen.px(_KEY_RADIUS + 1)
        shown = range(*times_s.searchsorted([self.time_at(self.room.left), self.time_at(self.room.right)]))
        gaps_px = np.diff(times_s, prepend=-np.inf, append=np.inf) / self.span_s * self._width_px
        halves_px = (np.minimum(gaps_px[:-1], gaps_px[1:]) / 2).clip(2, pen.px(_KEY_RADIUS))  # so that few overlap
        for key in shown:
            x = self.x_of(times_s[key])
            half_px = halves_px[key]
            corners = [(x - half_px, y), (x, y - height_px), (x + half_px, y), (x, y + height_px)]
            pen.polygon(corners, theme.RIGHT if key in editor.selection else theme.TRUNK)
            if key in editor.draft.track.walks:
                pen.chip("walk", (x, self._wave.bottom - pen.px(10)), theme.ZMP, size=11)
