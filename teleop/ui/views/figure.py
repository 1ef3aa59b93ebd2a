"""A person as solids: their bones, the way that they look, and how far each hand is open."""

from typing import NamedTuple

import numpy as np

from skeleton.body import BONES, GUESSED, MISSING, SEEN, Array, Body, Joint
from skeleton.vectors import unit_rows
from teleop.ui.render import theme
from teleop.ui.render.pen import Pen, Point
from teleop.ui.render.solids import Form, Solids, rod_axes
from teleop.ui.render.theme import Colour

JOINT_COLOURS = [theme.side_colour(joint.name) for joint in Joint]
HEAD_RADIUS_M = 0.095

_CONFIDENT = (GUESSED + SEEN) / 2  # below this a joint is marked as guessed
_LONGEST_BONE_M = 2  # a longer one is the tracker's mistake
_USUAL_RADIUS_M = 0.03
_RADIUS_BY_END_M = {"NECK": 0.05, "HEAD": 0.028, "KNEE": 0.044, "ANKLE": 0.036, "HAND": 0.024, "THUMB": 0.013}
_FIST_RADIUS_M = 0.048
_FINGER_M = 0.1
_FINGER_RADIUS_M = 0.011
_FINGER_SPLAYS = (-0.4, 0.0, 0.4)
_HANDS = (
    (Joint.LEFT_WRIST, Joint.LEFT_HAND, Joint.LEFT_THUMB),
    (Joint.RIGHT_WRIST, Joint.RIGHT_HAND, Joint.RIGHT_THUMB),
)
_EYES_M = np.array([(0.082, 0.034, 0.012), (0.082, -0.034, 0.012)])  # forward, left and up of the head's middle
_EYE_RADIUS_M = 0.016


class _Rod(NamedTuple):
    start_m: Array
    end_m: Array
    radius_m: float
    colour: Colour


def figure_solids(body: Body, *, scale: float, dimmed: bool) -> Solids:
    """With the floor level. `scale` is of an adult."""
    rods = [*_bones(body), *_fingers(body, scale), *_eyes(body, scale)]
    ends_m = np.array([rod[:2] for rod in rods]).reshape(-1, 2, 3) @ levelling(body).T
    spans_m = ends_m[:, 1] - ends_m[:, 0]
    return Solids(
        forms=[Form.CAPSULE] * len(rods),
        colours=[theme.TABLE if dimmed and rod.colour != theme.GLASS else rod.colour for rod in rods],
        centres_m=ends_m.mean(axis=1),
        axes=rod_axes(spans_m),
        half_sizes_m=np.outer(np.linalg.norm(spans_m, axis=1), (0, 0, 0.5)),
        radii_m=np.array([rod.radius_m for rod in rods]) * scale,
    )


def levelling(body: Body) -> Array:
    """Turns the sensor's axes so that the floor is level, where the sensor knows its own tilt.

        R = I + [v]× + [v]×² / (1 + u·z),  v = u × z

    is the least rotation that takes the floor's normal u to z.
    """
    if body.floor_up is None or body.floor_up[2] < 0:
        return np.eye(3)
    x, y, z = body.floor_up
    k = 1 / (1 + z)
    return np.array([(1 - k * x * x, -k * x * y, -x), (-k * x * y, 1 - k * y * y, -y), (x, y, z)])


def draw_guessed_mark(pen: Pen, at: Point) -> None:
    pen.dot(at, 7, theme.CARD)
    pen.dot(at, 7, theme.WARNING, ring=2.5)


def mark_guessed_joints(pen: Pen, points: Array, confidence: Array) -> None:
    guessed = (confidence > MISSING) & (confidence < _CONFIDENT)
    for point in points[guessed].tolist():
        if pen.surface.get_clip().collidepoint(point):
            draw_guessed_mark(pen, point)


def _bones(body: Body) -> list[_Rod]:
    """The head is a rod of no length."""
    rods = []
    for start, end in (*BONES, (Joint.HEAD, Joint.HEAD)):
        confidence = min(body.confidence[start], body.confidence[end])
        start_m = body.positions_m[start]
        end_m = body.positions_m[end]
        if confidence > MISSING and np.abs(end_m - start_m).max() < _LONGEST_BONE_M:
            part = end.name.split("_")[-1]
            radius_m = HEAD_RADIUS_M if start is end else _RADIUS_BY_END_M.get(part, _USUAL_RADIUS_M)
            colour = theme.mix(theme.CARD, JOINT_COLOURS[end], 1 if confidence >= _CONFIDENT else 0.5)
            rods.append(_Rod(start_m, end_m, radius_m, colour))
    return rods


def _fingers(body: Body, scale: float) -> list[_Rod]:
    """A fist is a ball, and fingers grow from it as it opens."""
    rods = []
    for joints, pose, closed in zip(_HANDS, body.hands, body.hands_closed, strict=True):
        wrist, hand, thumb = joints
        opening = pose.opening if pose.opening is not None or closed is None else float(not closed)
        if opening is None or not (body.confidence[wrist] and body.confidence[hand]):
            continue
        hand_m = body.positions_m[hand]
        colour = JOINT_COLOURS[hand]
        rods.append(_Rod(hand_m, hand_m, _FIST_RADIUS_M + (_USUAL_RADIUS_M - _FIST_RADIUS_M) * opening, colour))
        along = unit_rows(hand_m - body.positions_m[wrist])
        aside = body.positions_m[thumb] - hand_m if body.confidence[thumb] else np.array([0, 1.0, 0.5])
        aside = unit_rows(aside - along * (aside @ along))
        for splay in _FINGER_SPLAYS if opening * _FINGER_M > _FIST_RADIUS_M else ():
            tip_m = hand_m + (along + splay * aside) * opening * _FINGER_M * scale
            rods.append(_Rod(hand_m + (tip_m - hand_m) / 3, tip_m, _FINGER_RADIUS_M, colour))
    return rods


def _eyes(body: Body, scale: float) -> list[_Rod]:
    if body.gaze is None or not body.confidence[Joint.HEAD]:
        return []
    left = unit_rows(np.cross((0, 0, 1), body.gaze))
    eyes_m = body.positions_m[Joint.HEAD] + scale * _EYES_M @ np.array([body.gaze, left, np.cross(body.gaze, left)])
    return [_Rod(eye_m, eye_m, _EYE_RADIUS_M, theme.GLASS) for eye_m in eyes_m]
