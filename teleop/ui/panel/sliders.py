"""A slider for each joint."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pygame
import pygame_gui
from pygame_gui.elements import UIHorizontalSlider

from robots.description.robot import Array, Robot
from teleop.control.requests import MoveJoint, Request
from teleop.ui.panel.widgets import KNOB_WIDTH, Widgets, cells, set_enabled
from teleop.ui.render import theme
from teleop.ui.render.card import PADDING, content, draw_heading, heading_slot
from teleop.ui.render.labels import degrees_label, joint_label
from teleop.ui.render.pen import Pen
from teleop.ui.views.joint_bars import measured_angles_rad, range_shares
from teleop.ui.views.robot_solids import joint_colours

__all__ = ["Sliders", "measured_angles_rad"]

WHEEL_RAD = math.radians(1)
_KNOB_WAITS_S = 0.5  # where it was let go, unless the joint is still coming nearer
_LEAST_APPROACH_RAD = 1e-4  # in a frame, to count as coming nearer
_LOWEST_ROW_PX = 17
_LOWEST_TRACK_PX = 13
_NAME_SHARE = 0.42  # of a low row's width; its track takes as much again


@dataclass(frozen=True)
class _Row:
    rect: pygame.Rect
    slider: UIHorizontalSlider


class Sliders:
    def __init__(self, robot: Robot, send: Callable[[Request], None]) -> None:
        self.chosen = 0  # the joint last touched
        self._robot = robot
        self._send = send
        self._colours = joint_colours(robot)
        self._rows: dict[int, _Row] = {}
        self._page = 0
        self._knobs_rad = robot.stand_rad.copy()
        self._gaps_rad = np.zeros(len(robot.joint_names))
        self._waits_s = np.zeros(len(robot.joint_names))

    def build(self, widgets: Widgets, card: pygame.Rect) -> None:
        pen = widgets.pen
        self._widgets = widgets
        self._card = card
        self._room = content(pen, card)
        rows_a_page = self._room.height // max(pen.px(20), _LOWEST_ROW_PX)
        self._pages = math.ceil(len(self._robot.joint_names) / rows_a_page)
        if self._pages > 1:
            more = heading_slot(pen, card, width=110)
            widgets.button(more, "More joints", lambda: self._show_page(self._page + 1))
        self._rows = {}
        self._show_page(self._page)

    def _show_page(self, page: int) -> None:
        for row in self._rows.values():
            row.slider.kill()  # type: ignore[no-untyped-call]
        self._rows = {}
        self._page = page % self._pages
        all_joints = np.arange(len(self._robot.joint_names))
        joints = np.array_split(all_joints, self._pages)[self._page].tolist()
        room = self._room.copy()
        room.height = min(room.height, len(joints) * self._widgets.pen.px(64))
        for joint, rect in zip(joints, cells(room, columns=1, rows=len(joints), gap_px=0), strict=True):
            self._rows[joint] = self._new_row(joint, rect)

    def _new_row(self, joint: int, rect: pygame.Rect) -> _Row:
        pen = self._widgets.pen
        track = pygame.Rect(rect.left, rect.centery + pen.px(2), rect.width, max(pen.px(18), _LOWEST_TRACK_PX))
        if rect.height < pen.px(44):  # the name goes beside it
            name_px = _NAME_SHARE * rect.width
            track.update(rect.left + name_px, 0, name_px, track.height)
            track.centery = rect.centery
        lower_rad = float(self._robot.lower_rad[joint])
        upper_rad = float(self._robot.upper_rad[joint])
        slider = UIHorizontalSlider(
            track, start_value=lower_rad, value_range=(lower_rad, upper_rad), manager=self._widgets.manager
        )
        return _Row(rect, slider)

    def handle(self, event: pygame.Event) -> None:
        for joint, row in self._rows.items():
            if event.type == pygame_gui.UI_HORIZONTAL_SLIDER_MOVED and event.ui_element is row.slider:
                self._request(joint, event.value)
            elif event.type == pygame.MOUSEWHEEL and row.slider.is_enabled:
                if row.rect.collidepoint(pygame.mouse.get_pos()):
                    self._request(joint, self._knobs_rad[joint] + event.y * WHEEL_RAD)
            elif event.type == pygame.MOUSEBUTTONDOWN and row.rect.collidepoint(event.pos):
                self.chosen = joint

    def _request(self, joint: int, angle_rad: float) -> None:
        robot = self._robot
        self._knobs_rad[joint] = min(max(angle_rad, robot.lower_rad[joint]), robot.upper_rad[joint])
        self.chosen = joint
        self._waits_s[joint] = _KNOB_WAITS_S
        self._send(MoveJoint(robot.joint_names[joint], float(self._knobs_rad[joint])))

    def update(self, present_rad: Array, dt_s: float, *, enabled: bool) -> None:
        """Knobs follow the robot whenever something else moves it."""
        gaps_rad = np.abs(present_rad - self._knobs_rad)
        nearing = (self._waits_s > 0) & (gaps_rad < self._gaps_rad - _LEAST_APPROACH_RAD)
        self._gaps_rad = gaps_rad
        self._waits_s = np.where(nearing, _KNOB_WAITS_S, self._waits_s - dt_s)
        if not enabled:
            self._waits_s[:] = 0
        self._knobs_rad = np.where(self._waits_s > 0, self._knobs_rad, present_rad)
        for joint, row in self._rows.items():
            _show_slider(row.slider, float(self._knobs_rad[joint]), enabled=enabled)

    def draw(self, pen: Pen, measured_rad: Array) -> None:
        pen.box(self._card, theme.CARD)
        heading = draw_heading(pen, self._card, "Joints")
        if self._pages == 1:
            at = (self._card.right - pen.px(PADDING), heading.centery)
            pen.text("drag, or scroll by 1°", at, size=12, colour=theme.MUTED, anchor="midright")
        shares = range_shares(self._robot, np.array([self._robot.stand_rad, self._knobs_rad, measured_rad]))
        for joint in self._rows:
            self._draw_labels(pen, joint)
            self._draw_rail(pen, joint, shares[:, joint])

    def _draw_labels(self, pen: Pen, joint: int) -> None:
        row = self._rows[joint]
        track = pygame.Rect(row.slider.rect)
        room_px: float
        if track.left > row.rect.left:  # the name goes beside it
            y = track.centery
            room_px = track.left - row.rect.left - 2
        else:
            y = track.top - pen.px(12)
            room_px = 0.78 * track.width
        name = joint_label(self._robot.joint_names[joint])
        colour = theme.TEXT if joint == self.chosen else theme.MUTED
        pen.text(name, (row.rect.left, y), size=13, colour=colour, width_px=room_px)
        pen.text(degrees_label(self._knobs_rad[joint]), (row.rect.right, y), size=13, anchor="midright")

    def _draw_rail(self, pen: Pen, joint: int, shares: Array) -> None:
        track = pygame.Rect(self._rows[joint].slider.rect)
        rail = pygame.Rect(track.left, track.centery - pen.px(2), track.width, 2 * pen.px(2))
        pen.box(rail, theme.LINE, radius=2)
        travel_px = rail.width - pen.px(KNOB_WIDTH)
        stand_x, knob_x, measured_x = rail.left + pen.px(KNOB_WIDTH / 2) + shares * travel_px
        pen.surface.fill(self._colours[joint], (min(stand_x, knob_x), rail.top, abs(knob_x - stand_x), rail.height))
        if math.isfinite(measured_x):
            pen.surface.fill(theme.GOOD, (measured_x - 1, track.top - 2, 2, track.height + 4))


def _show_slider(slider: UIHorizontalSlider, angle_rad: float, *, enabled: bool) -> None:
    knob = slider.sliding_button
    assert knob
    if enabled != slider.is_enabled:
        knob.held = False
        set_enabled(slider, enabled=enabled)
    if not knob.held and slider.current_value != angle_rad:
        slider.set_current_value(angle_rad, warn=False)
