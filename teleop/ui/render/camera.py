"""The viewpoint, and its projection onto the screen."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pygame

from robots.description.robot import Array

_LOWEST_ELEVATION_RAD = 0.05  # the floor is never seen edge on
_HIGHEST_ELEVATION_RAD = 1.4
_ZOOM_PER_NOTCH = 1.1
_LEAST_ZOOM = 0.7
_MOST_ZOOM = 3.0
_FLOOR_RADIUS_OF_HEIGHT = 0.4
_FLOOR_RADIUS_OF_WIDTH = 0.48  # at most, so that the floor fits
_LEAST_FORESHORTENING = 0.7  # or a figure seen from above would grow without bound


@dataclass(frozen=True)
class Orbit:
    """At zero the viewer stands on +x, where the sensor is, and the figures face them."""

    yaw_rad: float = math.radians(-24)
    elevation_rad: float = math.radians(14)
    zoom: float = 1.0

    def turned(self, yaw_rad: float, elevation_rad: float) -> "Orbit":
        raised_rad = min(max(self.elevation_rad + elevation_rad, _LOWEST_ELEVATION_RAD), _HIGHEST_ELEVATION_RAD)
        return replace(self, yaw_rad=self.yaw_rad + yaw_rad, elevation_rad=raised_rad)

    def zoomed(self, notches: float) -> "Orbit":
        zoom = self.zoom * _ZOOM_PER_NOTCH**notches
        return replace(self, zoom=min(max(zoom, _LEAST_ZOOM), _MOST_ZOOM))

    def axes(self) -> Array:
        """(3, 3), in the world frame. Columns: the screen's right, its down, and towards the viewer."""
        cos_yaw = math.cos(self.yaw_rad)
        sin_yaw = math.sin(self.yaw_rad)
        cos_elevation = math.cos(self.elevation_rad)
        sin_elevation = math.sin(self.elevation_rad)
        right = (-sin_yaw, cos_yaw, 0)
        down = (cos_yaw * sin_elevation, sin_yaw * sin_elevation, -cos_elevation)
        towards_viewer = (cos_yaw * cos_elevation, sin_yaw * cos_elevation, sin_elevation)
        return np.array([right, down, towards_viewer]).T


# From in front, an arm's reach cannot be judged.
ARM_VIEW = Orbit(yaw_rad=math.radians(-58), elevation_rad=math.radians(22))
SENSOR_VIEW = Orbit(yaw_rad=0.0)


class Camera:
    """An orthographic projection that fits an upright cylinder, standing on `foot_m`, into `rect`.

        p_px = s Rᵀ (p_m - foot_m) + foot_px

    R is the orbit's axes, and s is `px_per_m`.
    """

    def __init__(self, orbit: Orbit, rect: pygame.Rect, foot_m: Array, *, height_m: float, radius_m: float) -> None:
        self.orbit = orbit
        self.foot_m = foot_m
        self.axes = orbit.axes()

        # The floor's place depends on the height of `rect` alone, so that figures side by side stand level.
        floor_radius_px = _FLOOR_RADIUS_OF_HEIGHT * rect.height
        foot_y = rect.bottom - floor_radius_px * math.sin(orbit.elevation_rad)
        self.foot_px = np.array([rect.centerx, foot_y, 0])

        foreshortening = max(math.cos(orbit.elevation_rad), _LEAST_FORESHORTENING)
        upright_px_per_m = (foot_y - rect.top) / (height_m * foreshortening)
        across_px_per_m = rect.width / (2 * radius_m)
        self.px_per_m = orbit.zoom * min(upright_px_per_m, across_px_per_m)
        self.floor_radius_m = min(floor_radius_px, _FLOOR_RADIUS_OF_WIDTH * rect.width) / self.px_per_m

    @classmethod
    def framing(cls, orbit: Orbit, rect: pygame.Rect, points_m: Array) -> "Camera":
        """One that shows all these points, as large as `rect` allows."""
        camera = cls(orbit, rect, np.zeros(3), height_m=1, radius_m=1)
        seen_m = points_m @ camera.axes
        camera.foot_m = camera.axes @ (seen_m.min(axis=0) + seen_m.max(axis=0)) / 2
        camera.foot_px = np.array([*rect.center, 0])
        camera.px_per_m = float((rect.size / np.ptp(seen_m[:, :2], axis=0)).min())
        return camera

    def project(self, points_m: Array) -> Array:
        """(..., 3): x and y on the screen, and nearness to the viewer, all in pixels."""
        return np.asarray((points_m - self.foot_m) @ (self.axes * self.px_per_m) + self.foot_px)
