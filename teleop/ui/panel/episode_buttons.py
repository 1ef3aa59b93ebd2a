"""The buttons for recording a data set: start, end and discard an episode, and reset the twin's objects."""

from collections.abc import Callable
from functools import partial

import pygame
from pygame_gui.elements import UIButton

from teleop.control.requests import MarkEpisode, Request, ResetProps, ScatterProps
from teleop.ui.panel.widgets import Widgets, cells, show
from teleop.ui.render.card import heading_slot
from teleop.ui.shot import TickShot


class EpisodeButtons:
    """Each pair appears only where it does something: in a session that is recorded, and on a twin with objects."""

    def __init__(self, send: Callable[[Request], None]) -> None:
        self._send = send

    def build(self, widgets: Widgets, row: pygame.Rect, stage: pygame.Rect) -> None:
        """The episode's buttons fill `row`, and the objects' go beside the heading of `stage`."""
        pen = widgets.pen

        def button(place: pygame.Rect, words: str, request: Request, kind: str = "plain") -> UIButton:
            made = widgets.button(place, words, partial(self._send, request), kind)
            made.hide()  # type: ignore[no-untyped-call]
            return made

        toggle, discard = cells(row, columns=2, rows=1, gap_px=pen.px(6))
        self._toggle = button(toggle, "Start episode", MarkEpisode("toggle"), "main")
        self._discard = button(discard, "Discard", MarkEpisode("discard"))
        scatter, back = cells(heading_slot(pen, stage, width=216), columns=2, rows=1, gap_px=pen.px(6))
        self._scatter = button(scatter, "New places", ScatterProps())
        self._back = button(back, "Put back", ResetProps())

    def update(self, shot: TickShot | None) -> None:
        if shot and shot.tick.twin and shot.tick.twin.props:
            _reveal(self._scatter, self._back)
        if shot and shot.episodes:
            _reveal(self._toggle, self._discard)
            under_way = shot.episodes.under_way_s is not None
            show(self._toggle, "End episode" if under_way else "Start episode", selected=under_way)
            show(self._discard, "Discard" if under_way else "Discard last", enabled=under_way or shot.episodes.kept > 0)


def _reveal(*buttons: UIButton) -> None:
    for button in buttons:
        if not button.visible:
            button.show()  # type: ignore[no-untyped-call]
