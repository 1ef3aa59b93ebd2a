"""The timeline's card: its buttons, and what the mouse and the keys do on it."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pygame

from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.requests import StepFrames, TogglePause
from teleop.sources.dry_run import DryRun
from teleop.ui.keys import Binding
from teleop.ui.panel.timeline.editor import Editor
from teleop.ui.panel.timeline.lanes import Lanes
from teleop.ui.panel.widgets import Widgets, cells, show
from teleop.ui.render import theme
from teleop.ui.render.card import content, heading_slot
from teleop.ui.render.pen import Pen

KEYS = (Binding("play", {"p": TogglePause()}), Binding("key pose", {",": StepFrames(-1), ".": StepFrames(1)}))
_REPEATING_KEYS = (pygame.K_COMMA, pygame.K_PERIOD, pygame.K_z, pygame.K_y)
_HINT = (
    "Drag to scrub, or with Shift to select. Drag a key pose to move it. Scroll to zoom, or with Shift to move along."
)
_ZOOM_A_NOTCH = 1.25
_SCROLL_A_NOTCH = 0.1  # of the view
_LEAST_DRAG_PX = 4
_DRY_RUN_A_FRAME_S = 0.025
_DRY_RUN_WHILE_PLAYING_S = 0.008
_KEEP_IN_A_DRAG_S = 0.3  # this often, and at once when it ends


class TimelineCard:
    def __init__(self, editor: Editor, robot: Robot, config: Config, *, close: Callable[[], None]) -> None:
        self.editor = editor
        self.posed_rad: Array | None = None  # the robot's pose, if it was led there by hand or by the tool's buttons
        self._lanes = Lanes(editor)
        self._new_dry_run = partial(DryRun, robot, config)
        self._dry_run = self._new_dry_run(editor.draft.track)
        self._close = close
        self._drag: Callable[[float], None] | None = None
        self._pressed_x: int | None = None  # until the mouse has moved far enough for a drag
        self._kept_at_s = 0.0
        self._shown_s = 0.0
        self._may_play = False

    def build(self, widgets: Widgets, card: pygame.Rect) -> None:
        pen = widgets.pen
        editor = self.editor
        self._card = card
        room = content(pen, card)
        self._hint_at = (room.left, room.bottom - pen.px(3))
        room.height -= pen.px(16)
        self._lanes.place(pen, room)
        self._slot = heading_slot(pen, card, width=min(540, 0.62 * card.width / pen.unit))
        actions = {
            "Play": self._play_or_pause,
            "Loop": self._toggle_loop,
            "Add": self._add,
            "Delete": editor.delete,
            "Undo": editor.undo,
            "Redo": editor.redo,
            "Save": editor.save,
            "Close": self._close,
        }
        places = cells(self._slot, columns=len(actions), rows=1, gap_px=pen.px(5))
        self.buttons = {
            words: widgets.button(place, words, action, "main" if words in ("Play", "Save") else "plain")
            for place, (words, action) in zip(places, actions.items(), strict=True)
        }

    def _play_or_pause(self) -> None:
        if self._may_play or self.editor.playing:
            self.editor.play_or_pause()

    def _toggle_loop(self) -> None:
        self.editor.loop = not self.editor.loop

    def _add(self) -> None:
        self.editor.add(self.posed_rad)

    def handle(self, event: pygame.Event, *, typing: bool, repeated: bool) -> None:
        lanes = self._lanes
        if event.type == pygame.KEYDOWN and not typing and (event.key in _REPEATING_KEYS or not repeated):
            self._press_key(event.key, event.mod)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.editor.end_gesture()
            if lanes.room.collidepoint(event.pos):
                self._press(event.pos)
        elif event.type == pygame.MOUSEMOTION and self._drag and event.buttons[0]:
            if self._pressed_x is None or abs(event.pos[0] - self._pressed_x) >= _LEAST_DRAG_PX:
                self._pressed_x = None
                self._drag(lanes.time_at(event.pos[0]))
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._drag = None
        elif event.type == pygame.MOUSEWHEEL and lanes.room.collidepoint(pygame.mouse.get_pos()):
            sideways = pygame.key.get_mods() & pygame.KMOD_SHIFT
            lanes.scroll((event.x - (event.y if sideways else 0)) * _SCROLL_A_NOTCH * lanes.span_s)
            lanes.zoom(1.0 if sideways else _ZOOM_A_NOTCH**event.y, about_x=pygame.mouse.get_pos()[0])

    def _press_key(self, key: int, modifiers: int) -> None:
        editor = self.editor
        actions: dict[int, Callable[[], None]]
        if modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            actions = {
                pygame.K_z: editor.redo if modifiers & pygame.KMOD_SHIFT else editor.undo,
                pygame.K_y: editor.redo,
                pygame.K_s: editor.save,
                pygame.K_c: editor.copy,
                pygame.K_v: editor.paste,
            }
        else:
            actions = {
                pygame.K_p: self._play_or_pause,
                pygame.K_l: self._toggle_loop,
                pygame.K_k: self._add,
                pygame.K_DELETE: editor.delete,
                pygame.K_BACKSPACE: editor.delete,
                pygame.K_COMMA: partial(editor.step, -1),
                pygame.K_PERIOD: partial(editor.step, 1),
                pygame.K_HOME: partial(editor.go_to, 0.0),
            }
        if key in actions:
            actions[key]()

    def _press(self, at: tuple[int, int]) -> None:
        editor = self.editor
        x, y = at
        time_s = self._lanes.time_at(x)
        key = self._lanes.key_near(x)
        self._pressed_x = x
        among_keys = self._lanes.keys.top <= y < self._lanes.keys.bottom
        if among_keys and key is not None:
            self._press_on_key(key, time_s)
        elif among_keys or pygame.key.get_mods() & pygame.KMOD_SHIFT:
            editor.select(range(0))
            editor.go_to(time_s)
            self._drag = partial(self._select_between, time_s)
        else:
            self._scrub(time_s)
            self._drag = self._scrub
            self._pressed_x = None

    def _snapped_s(self, time_s: float) -> float:
        return time_s if pygame.key.get_mods() & (pygame.KMOD_ALT | pygame.KMOD_CTRL) else self._lanes.snapped_s(time_s)

    def _scrub(self, time_s: float) -> None:
        self.editor.go_to(self._snapped_s(time_s))

    def _press_on_key(self, key: int, time_s: float) -> None:
        editor = self.editor
        keys = editor.selection
        if keys and pygame.key.get_mods() & pygame.KMOD_SHIFT:
            keys = range(min(keys[0], key), max(keys[-1], key) + 1)
        elif key not in keys:
            keys = range(key, key + 1)
        editor.select(keys, at=key)
        grabbed_s = time_s - editor.time_s
        self._drag = lambda to_s: (
            editor.drag(key, self._snapped_s(to_s - grabbed_s)) if key in editor.selection else None
        )

    def _select_between(self, from_s: float, to_s: float) -> None:
        times_s = self.editor.draft.times_s
        self.editor.selection = range(*np.searchsorted(times_s, sorted([from_s, to_s])).tolist())
        if self.editor.selection:
            self.editor.go_to(float(times_s[self.editor.selection[0 if to_s < from_s else -1]]))

    def update(self, *, may_play: bool) -> None:
        """Once a frame."""
        editor = self.editor
        self._may_play = may_play
        dragging = pygame.mouse.get_pressed()[0]
        if not (editor.file.is_kept or (dragging and time.perf_counter() - self._kept_at_s < _KEEP_IN_A_DRAG_S)):
            editor.keep()
            self._kept_at_s = time.perf_counter()
        if not dragging:
            self._look_for_hold_ups()
        if editor.time_s != self._shown_s:
            self._shown_s = editor.time_s
            self._lanes.show(editor.time_s, by_page=self._drag is None)
        show(self.buttons["Play"], "Pause" if editor.playing else "Play", enabled=may_play or editor.playing)
        show(self.buttons["Loop"], selected=editor.loop)
        show(self.buttons["Delete"], enabled=bool(editor.selection))
        show(self.buttons["Undo"], enabled=editor.draft.can_undo)
        show(self.buttons["Redo"], enabled=editor.draft.can_redo)
        show(self.buttons["Save"], enabled=not editor.file.is_saved)

    def _look_for_hold_ups(self) -> None:
        if self._dry_run.track is not self.editor.draft.track:
            self._dry_run = self._new_dry_run(self.editor.draft.track, first_s=self._lanes.start_s)
        until_s = time.perf_counter() + (_DRY_RUN_WHILE_PLAYING_S if self.editor.playing else _DRY_RUN_A_FRAME_S)
        while not self._dry_run.done and time.perf_counter() < until_s:
            self._dry_run.advance()

    def draw(self, pen: Pen) -> None:
        editor = self.editor
        pen.box(self._card, theme.CARD)
        left = self._lanes.room.left
        clock = f"{editor.time_s:.2f} / {editor.draft.track.duration_s:.1f} s"
        right = self._slot.left - pen.px(14)
        pen.text(clock, (right, self._slot.centery), size=14, anchor="midright")
        name = editor.file.name if editor.file.is_saved else f"{editor.file.name} •"
        name_px = right - left - pen.text_width_px(clock + "0 ", size=14)
        pen.text(name, (left, self._slot.centery), size=16, bold=True, width_px=name_px)
        self._lanes.draw(pen, self._dry_run.hold_ups)
        words, colour = self._hint()
        pen.text(words, self._hint_at, size=12, colour=colour, width_px=self._lanes.room.width)

    def _hint(self) -> tuple[str, theme.Colour]:
        """Why the robot is held back, under the mouse or else at the playhead."""
        lanes = self._lanes
        x, y = pygame.mouse.get_pos()
        time_s = lanes.time_at(x) if lanes.room.collidepoint(x, y) else self.editor.time_s
        slack_s = lanes.time_at(x + _LEAST_DRAG_PX) - lanes.time_at(x)
        for hold_up in self._dry_run.hold_ups:
            if hold_up.start_s - slack_s <= time_s <= hold_up.end_s + slack_s:
                return f"{hold_up.start_s:.1f} to {hold_up.end_s:.1f} s. {hold_up.why}.", theme.WARNING
        marks = " Yellow: held back." if self._dry_run.hold_ups else ""
        return _HINT + (marks if self._dry_run.done else " Checking balance…"), theme.MUTED
