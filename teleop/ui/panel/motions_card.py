"""The card that plays gestures and motions, and records new ones."""

import itertools
import logging
from collections.abc import Callable

import numpy as np
import pygame
import pygame_gui
from pygame_gui.elements import UISelectionList, UITextEntryLine

from robots.description.robot import Array, Robot
from teleop.control.requests import PlayMotion, Request
from teleop.errors import InputError, OutputError
from teleop.motions.library import motion_paths, open_motion, path_to_save, save_motion
from teleop.motions.motion_file import LONGEST_S
from teleop.ui.panel.messages import Saved
from teleop.ui.panel.widgets import Widgets, cells, show
from teleop.ui.render import theme
from teleop.ui.render.card import content, draw_heading, heading_slot
from teleop.ui.render.pen import Pen

_LONGEST_TAKE_S = LONGEST_S - 10
_LONGEST_NAME = 60
_log = logging.getLogger(__name__)


class MotionsCard:
    def __init__(
        self,
        robot: Robot,
        names: list[str],
        send: Callable[[Request | Saved], None],
        tell: Callable[[str], None],
        edit: Callable[[str], None],
    ) -> None:
        self._robot = robot
        self._names = names
        self._send = send
        self._tell = tell
        self._edit = edit
        self._chosen: str | None = None
        self._name = _free_name()
        self._take: list[tuple[float, Array]] | None = None
        self._recording = False

    @property
    def typing(self) -> bool:
        return self._entry.is_focused

    def build(self, widgets: Widgets, card: pygame.Rect) -> None:
        pen = widgets.pen
        self._card = card
        gap_px = pen.px(6)
        room = content(pen, card)

        edit, stand, play = cells(heading_slot(pen, card, width=186), columns=3, rows=1, gap_px=gap_px)
        self._edit_button = widgets.button(edit, "Edit", lambda: self._edit(self._chosen or ""))
        self._stand = widgets.button(stand, "Stand", lambda: self._send(PlayMotion()))
        self._play = widgets.button(play, "Play", self._play_chosen, kind="main")

        footer = pygame.Rect(room.left, room.bottom - pen.px(30), room.width, pen.px(32))
        name, record = cells(footer, columns=2, rows=1, gap_px=gap_px)
        self._entry = UITextEntryLine(name, widgets.manager, initial_text=self._name, placeholder_text="name")
        self._entry.set_text_length_limit(_LONGEST_NAME)
        self._entry.set_forbidden_characters([" "])  # Space freezes, even while typing
        self._record = widgets.button(record, "Record", self._start_or_finish, kind="danger")

        room.height = footer.top - gap_px - room.top
        self._list = UISelectionList(room, [*self._names], widgets.manager, default_selection=self._chosen)

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame_gui.UI_SELECTION_LIST_NEW_SELECTION:
            self._chosen = event.text
        elif event.type == pygame_gui.UI_SELECTION_LIST_DROPPED_SELECTION and event.text == self._chosen:
            self._chosen = None
        elif event.type == pygame_gui.UI_SELECTION_LIST_DOUBLE_CLICKED_SELECTION and self._stand.is_enabled:
            self._send(PlayMotion(event.text))
        elif event.type == pygame_gui.UI_TEXT_ENTRY_CHANGED:
            self._name = event.text
        elif event.type == pygame_gui.UI_TEXT_ENTRY_FINISHED:
            self._entry.unfocus()  # type: ignore[no-untyped-call]

    def note(self, time_s: float, angles_rad: Array) -> None:
        if self._recording and self._take is not None and np.isfinite(angles_rad).all():
            self._take.append((time_s, angles_rad))
            if self._take_s() >= _LONGEST_TAKE_S:
                self.finish()

    def finish(self, *, closing: bool = False) -> None:
        """A take that cannot be saved is kept, to be saved under another name or once there is room.

        When the panel is `closing`, it is kept in a file elsewhere.
        """
        self._recording = False
        if not self._take:
            self._take = None
            return
        times_s, angles_rad = zip(*self._take, strict=True)
        try:
            path = save_motion(
                self._name, self._robot, times_s, angles_rad, description="Recorded in the panel", rescue=closing
            )
            self._take = None
            name = path.stem
            self._send(Saved(name, open_motion(name, self._robot)))
        except OutputError as error:
            _log.error("Not saved: %s", error)
            return
        except (InputError, OSError) as error:
            self._tell(f"Not saved: {_in_panel_terms(error, button='Save')}")
            return
        self._tell(f"Saved the motion {name}, {times_s[-1] - times_s[0]:.1f} s.")
        self._name = _free_name()
        self._entry.set_text(self._name)
        self.add_to_list(name)

    def update(self, *, enabled: bool) -> None:
        show(self._edit_button, enabled=self._chosen is not None)
        show(self._stand, enabled=enabled)
        show(self._play, enabled=enabled and self._chosen is not None)
        show(self._record, self._record_label(), selected=self._recording)

    def draw(self, pen: Pen) -> None:
        pen.box(self._card, theme.CARD)
        draw_heading(pen, self._card, f"● {self._take_s():.1f} s" if self._recording else "Motions")
        room = pygame.Rect(self._list.rect)
        pen.surface.fill(theme.BACKGROUND, room)
        if not self._names:
            pen.text("None yet: record one.", room.center, size=13, colour=theme.MUTED, anchor="center")

    def _take_s(self) -> float:
        if not self._take:
            return 0.0
        first_s, _ = self._take[0]
        last_s, _ = self._take[-1]
        return last_s - first_s

    def _record_label(self) -> str:
        if self._take is None:
            return "● Record motion"
        return "■ Stop" if self._recording else "Save"

    def add_to_list(self, name: str) -> None:
        """At the top, and chosen."""
        self._names = [name, *(other for other in self._names if other != name)]
        self._chosen = name
        rect = self._list.relative_rect
        manager = self._list.ui_manager
        self._list.kill()
        self._list = UISelectionList(rect, [*self._names], manager, default_selection=name)

    def _play_chosen(self) -> None:
        if self._chosen:
            self._send(PlayMotion(self._chosen))

    def _start_or_finish(self) -> None:
        if self._take is not None:
            self.finish()
            return
        try:
            path_to_save(self._name)
        except (InputError, OSError) as error:
            self._tell(_in_panel_terms(error, button="Record"))
        else:
            self._take = []
            self._recording = True


def _free_name() -> str:
    taken = motion_paths()
    names = (f"take-{number}" for number in itertools.count(1))
    return next(name for name in names if name not in taken)


def _in_panel_terms(error: InputError | OSError, *, button: str) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}. Put that right, and press {button}."
    return str(error).replace(", or give --overwrite", "")
