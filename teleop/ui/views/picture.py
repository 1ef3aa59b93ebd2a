"""The camera's image, with everybody's skeleton on it."""

import numpy as np
import pygame

from skeleton.body import BONES, Array, Body, Joint
from skeleton.sensors.picture import Picture
from teleop.ui.render import theme
from teleop.ui.render.lag import Lag
from teleop.ui.render.pen import Pen
from teleop.ui.views.crowd import Places, draw_operator_tag
from teleop.ui.views.figure import JOINT_COLOURS, mark_guessed_joints

# Widths are in the image's heights.
_NARROWEST = 1.1  # room for the outstretched arms of someone who fills it
_ELBOW_ROOM = 0.15  # beside the outermost joints
_DEADBAND = 0.08  # people may stray this far before the view follows
_FOLLOW_S = 0.3  # a time constant
_FULL_SIZE = 260  # in the pen's units: a smaller skeleton has thinner lines
_THINNEST_SHARE = 0.5
_FINGERS = [[0, *range(knuckle, knuckle + 4)] for knuckle in (1, 5, 9, 13, 17)]  # landmarks, from the wrist


class PictureView:
    """Shows the image's whole height, so that cut-off feet are seen, and as much of its width as holds everybody."""

    def __init__(self) -> None:
        self.places: Places = {}
        self._sides = Lag(_FOLLOW_S)  # left and right

    def draw(self, pen: Pen, rect: pygame.Rect, picture: Picture, body: Body | None, *, time_s: float) -> None:
        crop = self._crop(picture, time_s)
        place = crop.fit(rect)
        rgb = np.ascontiguousarray(picture.rgb[:, crop.left : crop.right])
        image = pygame.image.frombuffer(rgb.data, crop.size, "RGB").convert(pen.surface)
        pen.surface.blit(pygame.transform.smoothscale(image, place.size), place)
        pen.surface.set_clip(place)

        def on_screen(pixels: Array) -> Array:
            points = (pixels - crop.topleft) * (place.width / crop.width) + place.topleft
            return np.where(np.abs(points).max(axis=-1, keepdims=True) < 4 * pen.surface.width, points, np.nan)

        skeletons = {person: on_screen(pixels) for person, pixels in picture.joint_pixels.items()}
        self.places = {person: points[np.isfinite(points[:, 0])] for person, points in skeletons.items()}
        self.places = {person: points for person, points in self.places.items() if len(points)}
        for person in self.places:
            if not body or person != body.person_id:
                _draw_bystander(_sized_for(pen, self.places[person]), skeletons[person])
        if body and body.person_id in self.places:
            points = skeletons[body.person_id]
            _draw_operator(_sized_for(pen, self.places[body.person_id]), points, body)
            if body.person_id in picture.hand_pixels:
                _draw_fingers(pen, on_screen(picture.hand_pixels[body.person_id]))
            if len(self.places) > 1:
                draw_operator_tag(pen, _top_of_head(points))

    def _crop(self, picture: Picture, time_s: float) -> pygame.Rect:
        height, width = picture.rgb.shape[:2]
        whole = pygame.Rect(0, 0, width, height)
        columns = np.array([pixels[:, 0] for pixels in picture.joint_pixels.values()])
        columns = columns[np.isfinite(columns)].clip(0, width) / height
        sides = (0.0, width / height)
        if len(columns):
            half = max(np.ptp(columns) / 2 + _ELBOW_ROOM, _NARROWEST / 2)
            middle = (columns.min() + columns.max()) / 2
            sides = (middle - half, middle + half)
        left, right = self._sides.toward(sides, time_s, deadband=_DEADBAND) * height
        return pygame.Rect(round(left), 0, min(max(round(right - left), 1), width), height).clamp(whole)


def _sized_for(pen: Pen, points: Array) -> Pen:
    share = np.ptp(points, axis=0).max() / pen.px(_FULL_SIZE)
    return Pen(pen.surface, pen.unit * min(max(share, _THINNEST_SHARE), 1))


def _top_of_head(points: Array) -> list[float]:
    """The head's joint is its middle. Where it is not known, the highest joint will do."""
    head = points[Joint.HEAD]
    neck_px = np.linalg.norm(head - points[Joint.NECK])
    top = head - (0, 0.7 * neck_px) if np.isfinite(neck_px) else points[np.nanargmin(points[:, 1])]
    return [float(top[0]), float(top[1])]


def _known_bones(points: Array) -> list[tuple[Joint, list[float], list[float]]]:
    """Each with the joint at its end."""
    known = np.isfinite(points[:, 0])
    places = points.tolist()
    return [(end, places[start], places[end]) for start, end in BONES if known[start] and known[end]]


def _draw_bystander(pen: Pen, points: Array) -> None:
    bones = _known_bones(points)
    for colour, width in ((theme.BACKGROUND, 6), (theme.TRUNK, 2.5)):
        for _, start, end in bones:
            pen.line(start, end, colour, width)


def _draw_fingers(pen: Pen, hands: Array) -> None:
    for points, colour in zip(hands, (theme.LEFT, theme.RIGHT), strict=True):
        if np.isfinite(points).all():
            for finger in _FINGERS:
                pen.path(points[finger].tolist(), colour, width=1.5)


def _draw_operator(pen: Pen, points: Array, body: Body) -> None:
    bones = _known_bones(points)
    for _, start, end in bones:
        pen.line(start, end, theme.BACKGROUND, width=8)
    for joint, start, end in bones:
        pen.line(start, end, JOINT_COLOURS[joint], width=5)
    known = np.isfinite(points[:, 0])
    for index in np.flatnonzero(known):
        pen.dot(points[index].tolist(), 5, JOINT_COLOURS[index])
    mark_guessed_joints(pen, points, body.confidence * known)
