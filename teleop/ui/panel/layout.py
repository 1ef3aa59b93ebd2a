"""Where the panel's cards go."""

from dataclasses import dataclass

import pygame

from robots.description.robot import Robot
from teleop.ui.render.card import GAP
from teleop.ui.render.pen import Pen

_FEW_JOINTS = 7  # so few that the plots can run on under the sliders

# Text stops shrinking with the window, so the cards must too.
_LEAST_SIDE_PX = 232
_LEAST_TOOL_HEIGHT_PX = 236
_LEAST_NARROW_JOINTS_PX = 190
_LEAST_WIDE_JOINTS_PX = 236


@dataclass(frozen=True, kw_only=True)
class PanelLayout:
    """A robot with no hand has a `tool` of no height. A timeline takes the place of the `plots`."""

    header: pygame.Rect
    buttons: pygame.Rect
    joints: pygame.Rect
    stage: pygame.Rect
    plots: pygame.Rect
    tool: pygame.Rect
    motions: pygame.Rect
    keys: pygame.Rect
    episodes: pygame.Rect  # the right end of `keys`, for a session that is recorded


def lay_out(pen: Pen, robot: Robot, *, timeline: bool = False) -> PanelLayout:
    gap_px = pen.px(GAP)
    page = pen.surface.get_rect().inflate(-2 * gap_px, 0)
    side_px = max(pen.px(300), _LEAST_SIDE_PX)
    side_left = page.right - side_px

    header = pygame.Rect(page.left, 0, page.width - side_px - gap_px, pen.px(56))
    buttons = pygame.Rect(side_left, pen.px(11), side_px, pen.px(34))
    keys = pygame.Rect(page.left, page.bottom - pen.px(44), page.width, pen.px(44))
    episodes = pygame.Rect(side_left, keys.top + pen.px(7), side_px, pen.px(30))
    top = header.bottom
    bottom = keys.top

    tool = pygame.Rect(side_left, top, side_px, 0)
    motions_top = top
    if robot.hands:
        tool.height = max(pen.px(330), _LEAST_TOOL_HEIGHT_PX)
        motions_top = tool.bottom + gap_px
    motions = pygame.Rect(side_left, motions_top, side_px, bottom - motions_top)

    plots_top = bottom - pen.px(210 if timeline else 172)
    stage_height_px = plots_top - gap_px - top
    few_joints = len(robot.joint_names) <= _FEW_JOINTS
    joints_px = max(pen.px(280), _LEAST_NARROW_JOINTS_PX) if few_joints else max(pen.px(350), _LEAST_WIDE_JOINTS_PX)
    if few_joints or timeline:
        joints = pygame.Rect(page.left, top, joints_px, stage_height_px)
        plots_left = page.left
    else:
        joints = pygame.Rect(page.left, top, joints_px, bottom - top)
        plots_left = joints.right + gap_px
    stage = pygame.Rect(joints.right + gap_px, top, side_left - joints.right - 2 * gap_px, stage_height_px)
    plots = pygame.Rect(plots_left, plots_top, stage.right - plots_left, bottom - plots_top)

    return PanelLayout(
        header=header,
        buttons=buttons,
        joints=joints,
        stage=stage,
        plots=plots,
        tool=tool,
        motions=motions,
        keys=keys,
        episodes=episodes,
    )
