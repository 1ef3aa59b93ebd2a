"""The twin's table and what lies on it, with the shadows by which depth is judged."""

import numpy as np
import pygame

from robots.description.robot import Array
from robots.twin.props import Prop
from teleop.ui.render import theme
from teleop.ui.render.camera import Camera
from teleop.ui.render.painter import draw_solids
from teleop.ui.render.pen import Pen
from teleop.ui.render.solids import Form, Solids, silhouettes

_NO_SOLIDS = Solids(
    forms=[],
    colours=[],
    centres_m=np.empty((0, 3)),
    axes=np.empty((0, 3, 3)),
    half_sizes_m=np.empty((0, 3)),
    radii_m=np.empty(0),
)
_TOP_CORNERS = np.array([(1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, -1, 1)])
_STRAIGHT_DOWN = np.eye(3)[:2]
_SHADOW_TINT = (178, 178, 178)  # multiplies the table's colour


def with_props(solids: Solids, props: list[Prop]) -> Solids:
    if not props:
        return solids
    return Solids(
        forms=solids.forms + [Form.BOX] * len(props),
        colours=solids.colours + [_colour_of(prop) for prop in props],
        centres_m=np.concatenate([solids.centres_m, [prop.centre_m for prop in props]]),
        axes=np.concatenate([solids.axes, [prop.axes for prop in props]]),
        half_sizes_m=np.concatenate([solids.half_sizes_m, [prop.half_size_m for prop in props]]),
        radii_m=np.append(solids.radii_m, np.zeros(len(props))),
    )


def _colour_of(prop: Prop) -> theme.Colour:
    if prop.loose:
        return theme.OBJECT
    return theme.TABLE if prop.solid else theme.MAT


def draw_table(pen: Pen, camera: Camera, table: Prop, *, mats: list[Prop], solids: Solids) -> None:
    """To go under the `solids`, whose shadows fall straight down."""
    for prop in (table, *mats):
        draw_solids(pen, camera, with_props(_NO_SOLIDS, [prop]))
    _draw_shadows(pen, camera, table, solids)


def draw_plumb_lines(pen: Pen, camera: Camera, table: Prop, tools_m: Array) -> None:
    """A ring marks the spot on the table below each tool."""
    top_z_m = _top_z_m(table)
    for tool_m in tools_m:
        within_edges = (np.abs(tool_m - table.centre_m) < table.half_size_m)[:2].all()
        if tool_m[2] > top_z_m and within_edges:
            below_m = (*tool_m[:2], top_z_m)
            tool_px, below_px = camera.project(np.array([tool_m, below_m]))[:, :2].tolist()
            pen.line(tool_px, below_px, theme.mix(theme.TABLE, theme.WARNING, 0.6))
            pen.dot(below_px, 4, theme.WARNING, ring=1.4)


def _top_z_m(table: Prop) -> float:
    return float(table.centre_m[2] + table.half_size_m[2])


def _draw_shadows(pen: Pen, camera: Camera, table: Prop, solids: Solids) -> None:
    """Painted on a layer just large enough for the table's top, and masked to it."""
    corners_px = camera.project(table.centre_m + _TOP_CORNERS * table.half_size_m)[:, :2]
    origin_px = np.floor(corners_px.min(axis=0))
    size_px = (np.ceil(corners_px.max(axis=0)) - origin_px + 1).tolist()

    # The point, in the plane of the top, that is seen at the layer's origin.
    plane_to_screen = camera.axes[:2, :2].T
    plane_origin_px = camera.project(np.array([0, 0, _top_z_m(table)]))[:2]
    origin_m = np.linalg.solve(plane_to_screen * camera.px_per_m, origin_px - plane_origin_px)

    shadow = pygame.Surface(size_px, depth=32)
    shadow.fill(theme.WHITE)
    for outline_m in silhouettes(solids, origin_m=np.append(origin_m, 0), onto=_STRAIGHT_DOWN):
        outline_px = np.array(outline_m) @ plane_to_screen.T * camera.px_per_m
        pygame.draw.polygon(shadow, _SHADOW_TINT, outline_px.tolist())

    mask = pygame.Surface(size_px, depth=32)
    mask.fill(theme.WHITE)
    pygame.draw.polygon(mask, theme.BLACK, (corners_px - origin_px).tolist())
    shadow.blit(mask, special_flags=pygame.BLEND_RGB_MAX)
    pen.surface.blit(shadow, origin_px.tolist(), special_flags=pygame.BLEND_RGB_MULT)
