"""The twin and its objects as a fixed camera would see them, with no words and no marks."""

import math

import numpy as np
import pygame

from robots.description.robot import Array, Robot
from robots.twin.physics import TwinState
from skeleton.sensors.picture import Image
from teleop.ui.render import theme
from teleop.ui.render.camera import Camera, Orbit
from teleop.ui.render.lag import Lag
from teleop.ui.render.pen import Pen
from teleop.ui.views.robot import FOLLOW_S, RobotView

SIZE_PX = (640, 480)
_STILL = 2e-5  # in metres or radians: a few hundredths of a pixel
ORBITS = {
    "front": Orbit(yaw_rad=math.radians(-20), elevation_rad=math.radians(30)),  # head on, an arm hides its own hand
    "side": Orbit(yaw_rad=math.radians(-90), elevation_rad=math.radians(25)),
    "top": Orbit(yaw_rad=0.0, elevation_rad=math.radians(70)),  # from straight above, an arm hides what it holds
}


class TwinCamera:
    """With a table, it frames that and stays still. Without one it frames the robot, and follows one that walks."""

    def __init__(self, robot: Robot, viewpoint: str) -> None:
        self._view = RobotView(robot)
        self._orbit = ORBITS[viewpoint]
        self._pen = Pen(pygame.Surface(SIZE_PX, depth=32), unit=1)
        self._follower = Lag(FOLLOW_S)
        self._at_table: Camera | None = None
        self._drawn: tuple[Array, Image] | None = None

    def rgb(self, state: TwinState, time_s: float) -> Image:
        """The same array for as long as nothing moves."""
        pose = np.concatenate([state.qpos, *(np.append(prop.centre_m, prop.axes) for prop in state.props)])
        if self._drawn is None or np.abs(pose - self._drawn[0]).max() > _STILL:
            self._drawn = pose, self._draw(state, time_s)
        return self._drawn[1]

    def _draw(self, state: TwinState, time_s: float) -> Image:
        surface = self._pen.surface
        rect = surface.get_rect()
        surface.fill(theme.CARD)
        if state.props:
            self._at_table = self._at_table or self._view.table_camera(self._orbit, rect, state.props[0])
            self._view.draw_at_table(self._pen, self._at_table, state.qpos, state.props)
        else:
            self._view.draw(self._pen, rect, self._orbit, state.qpos, follower=self._follower, time_s=time_s)
        return np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(rect.height, rect.width, 3)
