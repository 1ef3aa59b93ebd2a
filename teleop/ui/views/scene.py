"""The whole picture, laid out on any surface: the window, a part of it, or a video's frame."""

from dataclasses import replace

import pygame

from robots.description.robot import Robot
from skeleton.sensors.picture import Picture
from teleop.control.tick import Tick
from teleop.ui.keys import CLUTCH, GRIP, HAND_OVER, MIRROR, STAND_UP, STOP, Binding
from teleop.ui.render import theme
from teleop.ui.render.camera import ARM_VIEW, SENSOR_VIEW, Orbit
from teleop.ui.render.card import PADDING, content, draw_heading, draw_heading_chip
from teleop.ui.render.pen import Pen, Point
from teleop.ui.shot import PoseShot, TickShot
from teleop.ui.views import status
from teleop.ui.views.balance import BalanceView, draw_measured_lean
from teleop.ui.views.crowd import clicked_person
from teleop.ui.views.joint_bars import JointBars
from teleop.ui.views.layout import SceneLayout, lay_out
from teleop.ui.views.stage import StageView

DESIGN_SIZE = (1280, 720)


def pen_for(surface: pygame.Surface) -> Pen:
    width, height = DESIGN_SIZE
    return Pen(surface, unit=min(surface.width / width, surface.height / height))


class Scene:
    def __init__(self, robot: Robot, title: str, *, keys: tuple[Binding, ...]) -> None:
        self.first_orbit = Orbit() if robot.limbs else ARM_VIEW
        self.orbit = self.first_orbit
        self._keys = keys
        self._header = status.TitleBar(title)
        self._stage = StageView(robot, fall_advice="R stands it up" if STAND_UP in keys else "in the simulation")
        self._balance_view = BalanceView(robot) if robot.soles else None
        self._joint_bars = JointBars(robot)
        self._unit = 1.0

    def draw(self, surface: pygame.Surface, shot: TickShot | PoseShot | None, picture: Picture | None = None) -> None:
        """With no shot yet, the robot stands alone."""
        pen = pen_for(surface)
        tick_shot = shot if isinstance(shot, TickShot) else None
        tick = tick_shot.tick if tick_shot else None
        playhead = tick.playhead if tick else None
        playing = playhead is not None
        layout = lay_out(pen, cards=bool(tick), soles=bool(self._balance_view), playhead=playing, keys=bool(self._keys))
        surface.fill(theme.BACKGROUND)
        self._header.draw(pen, layout.header, tick_shot)
        self.draw_stage(pen, layout.stage, shot, picture)
        if self._keys:
            status.draw_keys(pen, layout.keys, self._usable_keys() if tick else (STOP,))
        if tick:
            self._draw_cards(pen, layout, tick)
            if playhead:
                status.draw_playhead(pen, layout.playhead, playhead)

    def draw_stage(
        self, pen: Pen, stage: pygame.Rect, shot: TickShot | PoseShot | None, picture: Picture | None = None
    ) -> None:
        """The card with the figures, the notices and the banners. People are seen from the sensor, until a drag."""
        dragged_rad = self.orbit.yaw_rad - self.first_orbit.yaw_rad
        raised_rad = self.orbit.elevation_rad - self.first_orbit.elevation_rad
        person_orbit = replace(SENSOR_VIEW.turned(dragged_rad, raised_rad), zoom=self.orbit.zoom)
        self._unit = pen.unit
        self._stage.draw(pen, stage, shot, picture, robot_orbit=self.orbit, person_orbit=person_orbit)

    def person_at(self, at: Point) -> int | None:
        """The id of whoever was last drawn there."""
        return clicked_person(self._stage.places, at, unit=self._unit)

    def _usable_keys(self) -> list[Binding]:
        idle = [] if self._stage.has_person else [MIRROR, CLUTCH, GRIP]
        if len(self._stage.places) < 2:
            idle.append(HAND_OVER)
        return [key for key in self._keys if key not in idle]

    def _draw_cards(self, pen: Pen, layout: SceneLayout, tick: Tick) -> None:
        if self._balance_view:
            pen.box(layout.balance, theme.CARD)
            heading = draw_heading(pen, layout.balance, "Balance")
            fallen = tick.twin and tick.twin.fallen
            state = None if fallen else tick.report.balance  # the model thinks it still stands
            if state:
                draw_heading_chip(pen, heading, state.phase.value)
            self._balance_view.draw(pen, content(pen, layout.balance), state, tick.report.walk)
            if tick.imu:
                draw_measured_lean(pen, (layout.balance.right - pen.px(PADDING), heading.centery), tick.imu)
        pen.box(layout.joints, theme.CARD)
        heading = draw_heading(pen, layout.joints, "Joints")
        self._joint_bars.draw_legend(pen, (layout.joints.right - pen.px(PADDING), heading.centery))
        self._joint_bars.draw(pen, content(pen, layout.joints), tick)
