"""Any robot in 3D, framed on its floor or table."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame

from robots.description.robot import Array, Robot
from robots.twin.props import Prop
from teleop.ui.render.camera import Camera, Orbit
from teleop.ui.render.floor import FloorMark, draw_floor
from teleop.ui.render.lag import Lag
from teleop.ui.render.pen import Pen
from teleop.ui.render.raster import draw_meshes
from teleop.ui.render.solids import Solids
from teleop.ui.views.robot_meshes import RobotMeshes
from teleop.ui.views.robot_solids import RobotSolids
from teleop.ui.views.table import draw_plumb_lines, draw_table, with_props

FOLLOW_S = 0.5  # a time constant
_SAMPLED_POSES = 200
_LOW_QUANTILE = 0.3  # poses that reach farther back, right or down than this are rare in use
_SWAY_SHARE = 0.12  # of the view's radius: how far the robot may sway before the view follows
_MOST_BEHIND_SHARE = 0.25
_TABLE_MARGIN_SHARE = 0.04  # of the picture's height
_ALOFT_SHARE = 0.7  # of the table's length and width
_BOX_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


class _Cylinder(NamedTuple):
    foot_m: Array
    height_m: float
    radius_m: float


class RobotView:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._solids = RobotSolids(robot)
        self._meshes = RobotMeshes(robot, self._solids)
        self._bounds = _bounding_cylinder(robot, self._solids)

    def draw(
        self,
        pen: Pen,
        rect: pygame.Rect,
        orbit: Orbit,
        qpos: Array,
        *,
        props: tuple[Prop, ...] = (),
        marks: Sequence[FloorMark] = (),
        follower: Lag | None = None,
        time_s: float | None = None,
    ) -> None:
        """`follower` remembers where the view was. With no time, it moves only as far as it must."""
        solids = self._solids.posed(qpos)
        table = next((prop for prop in props if not prop.movable), None)
        foot_m = self._followed_foot_m(solids, follower or Lag(FOLLOW_S), time_s or 0.0)
        floor_z_m = foot_m[2]
        height_m = self._bounds.height_m
        if table and table.centre_m[2] < floor_z_m:  # it takes the floor's place, and its near corner needs room
            foot_m = table.centre_m - (0, 0, 0.06 * height_m)
            height_m = 1.08 * height_m + floor_z_m - foot_m[2]
        camera = Camera(orbit, rect, foot_m, height_m=height_m, radius_m=self._bounds.radius_m)

        loose = [prop for prop in props if prop.loose]
        solids = with_props(solids, loose)
        if foot_m[2] == floor_z_m:
            draw_floor(pen, camera, [solids], marks)
        if table:
            tool_sites = [hand.site for hand in self._robot.hands]
            tools_m = self._solids.kinematics.data.site_xpos[tool_sites]
            draw_table(pen, camera, table, mats=[prop for prop in props if not prop.solid], solids=solids)
            draw_plumb_lines(pen, camera, table, tools_m)
        self._draw_meshes(pen, camera, loose)

    def table_camera(self, orbit: Orbit, rect: pygame.Rect, table: Prop) -> Camera:
        """One that shows the whole table, and over the middle of it the air up to where the stand has the tools."""
        self._solids.posed(self._robot.stand_qpos)
        tools_m = self._solids.kinematics.data.site_xpos[[hand.site for hand in self._robot.hands]]
        corners_m = table.centre_m + _BOX_CORNERS * table.half_size_m
        aloft_m = np.append(table.centre_m[:2], tools_m[:, 2].max()) + _BOX_CORNERS * table.half_size_m * _ALOFT_SHARE
        margin_px = _TABLE_MARGIN_SHARE * rect.height
        return Camera.framing(orbit, rect.inflate(-2 * margin_px, -2 * margin_px), np.vstack([corners_m, aloft_m]))

    def draw_at_table(self, pen: Pen, camera: Camera, qpos: Array, props: tuple[Prop, ...]) -> None:
        """Only what a real camera would see. The first of `props` is the table."""
        loose = [prop for prop in props if prop.loose]
        solids = with_props(self._solids.posed(qpos), loose)
        draw_table(pen, camera, props[0], mats=[prop for prop in props if not prop.solid], solids=solids)
        self._draw_meshes(pen, camera, loose)

    def _draw_meshes(self, pen: Pen, camera: Camera, loose: list[Prop]) -> None:
        """The robot as last posed."""
        draw_meshes(pen, camera, [*self._meshes.posed(self._solids.kinematics), *map(self._meshes.of_prop, loose)])

    def _followed_foot_m(self, solids: Solids, follower: Lag, time_s: float) -> Array:
        """The view follows a robot that walks or falls."""
        foot_m = self._bounds.foot_m.copy()
        if self._robot.soles:
            radius_m = self._bounds.radius_m
            middle_m = solids.centres_m[:, :2].mean(axis=0)
            foot_m[:2] = follower.toward(
                middle_m, time_s, deadband=_SWAY_SHARE * radius_m, farthest=_MOST_BEHIND_SHARE * radius_m
            )
        return foot_m


def _bounding_cylinder(robot: Robot, robot_solids: RobotSolids) -> _Cylinder:
    """One that holds most poses, with a little to spare, so that the view never has to zoom."""
    boxes_m = np.array([_bounding_box_m(robot_solids.posed(qpos)) for qpos in _sample_poses(robot)])
    lows_m = boxes_m[:, 0]
    stand_low_m = lows_m[0]
    low_m = np.minimum(np.quantile(lows_m, _LOW_QUANTILE, axis=0), stand_low_m)
    high_m = boxes_m[:, 1].max(axis=0)
    if robot.soles:
        radius_m = max(1.04 * high_m[:2].max(), 0.45 * high_m[2])
        return _Cylinder(foot_m=np.zeros(3), height_m=1.03 * high_m[2], radius_m=radius_m)
    middle_m = (low_m + high_m)[:2] / 2
    floor_z_m = min(stand_low_m[2], 0)
    return _Cylinder(
        foot_m=np.array([*middle_m, floor_z_m]),
        height_m=1.05 * (high_m[2] - floor_z_m),
        radius_m=0.55 * (high_m - low_m)[:2].max(),
    )


def _sample_poses(robot: Robot) -> Array:
    """The stand, and then random poses in which any legs still stand."""
    shape = (_SAMPLED_POSES - 1, len(robot.qpos_ids))
    angles_rad = np.random.default_rng(0).uniform(robot.lower_rad, robot.upper_rad, shape)
    if robot.soles:
        angles_rad[:, robot.leg_joints] = robot.stand_rad[robot.leg_joints]
    poses = np.tile(robot.stand_qpos, (_SAMPLED_POSES, 1))
    poses[1:, robot.qpos_ids] = angles_rad
    return poses


def _bounding_box_m(solids: Solids) -> tuple[Array, Array]:
    """Its lowest and highest corners."""
    half_extents_m = (np.abs(solids.axes) @ solids.half_sizes_m[..., None])[..., 0] + solids.radii_m[:, None]
    low_m = (solids.centres_m - half_extents_m).min(axis=0)
    high_m = (solids.centres_m + half_extents_m).max(axis=0)
    return low_m, high_m
