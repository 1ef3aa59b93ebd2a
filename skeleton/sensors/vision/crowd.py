"""Keeps everybody in a run of pictures apart: who is new, who is back, and who is no person at all."""

import math
from collections.abc import Iterator

import numpy as np

from skeleton.body import Array
from skeleton.sensors.picture import Image
from skeleton.sensors.vision.network import Box, Square
from skeleton.sensors.vision.pose import HIPS, SHOULDERS, Landmarks, PoseModel
from skeleton.sensors.vision.track import PERHAPS_A_PERSON, SURELY_A_PERSON, Sighting, Track, chest_colour

MOST_PEOPLE = 8
REMEMBERED_S = 3.0
_BACK_AGAIN = 0.7  # the likeness that will do for somebody who has only just been lost
_HEAD_RADIUS_M = 0.16
_SAME_HEAD_M = 0.15
_REACH_M = 0.5
_WALKING_M_S = 1.2
_OTHER_CLOTHES_LEVELS = 70.0
_OTHER_SIZE = 1.6
_BEHIND = 0.75  # of one's own size: somebody who looks smaller than this is behind
_NEARBY_M = 2.5
_OCTAGON = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(8) * math.tau / 8])


class Crowd:
    def __init__(self, model: PoseModel, unused_ids: Iterator[int]) -> None:
        self._model = model
        self._unused_ids = unused_ids
        self._tracks: list[Track] = []

    @property
    def in_view(self) -> list[Track]:
        return [track for track in self._tracks if track.in_view]

    def follow(self, track: Track, bgr: Image, time_s: float, *, thorough: bool) -> None:
        """Looks at one person again. If they are not where they were, it searches about there."""
        before = track.last
        hidden = self._others(before.landmarks.head_px + track.drift_px(time_s), time_s, but=track)

        def look(crop: Array, mirrored: bool) -> Landmarks:
            return self._model.look(bgr, crop, hidden, mirrored=mirrored)

        track.follow(bgr, time_s, look, thorough=thorough)
        rival = self._owner(track.last.landmarks.head_px, time_s, but=track) if track.in_view else None
        if rival is not None:
            # One has walked in front of the other. The clothes say which.
            clothes = chest_colour(bgr, track.last.landmarks)
            behind = max(track, rival, key=lambda one: math.dist(one.clothes, clothes))
            behind.in_view = False
            if behind is track:
                track.last = before
        elif not track.in_view:
            self.search(bgr, time_s, Square(before.landmarks.head_px, _NEARBY_M * before.landmarks.px_per_m))

    def search(self, bgr: Image, time_s: float, square: Square) -> None:
        self._tracks = [track for track in self._tracks if track.in_view or time_s - track.last.time_s < REMEMBERED_S]
        heads = self._model.heads(bgr, square)
        for head in heads:
            if len(self.in_view) < MOST_PEOPLE and self._owner(_face_px(head), time_s) is None:
                strangers = [
                    _face_px(other) + _OCTAGON * _HEAD_RADIUS_M * _px_per_m(other)
                    for other in heads
                    if math.dist(_face_px(other), _face_px(head)) > 2 * _HEAD_RADIUS_M * _px_per_m(other)
                ]
                self._examine(bgr, time_s, head, strangers)

    def _examine(self, bgr: Image, time_s: float, head: Box, strangers: list[Array]) -> None:
        hidden = strangers + self._others(_face_px(head), time_s)
        first = self._model.look(bgr, head.key_points[:2], hidden)
        if first.likeness < PERHAPS_A_PERSON:
            return
        found = self._model.look(bgr, first.crop, hidden)
        if found.likeness < _BACK_AGAIN or self._owner(found.head_px, time_s) is not None:
            return
        known = self._recognised(found, bgr, time_s)
        if known is not None:
            known.take(found, bgr, time_s)
        elif found.likeness > SURELY_A_PERSON:
            self._tracks.append(Track(next(self._unused_ids), Sighting(time_s, found), bgr))

    def _recognised(self, found: Landmarks, bgr: Image, time_s: float) -> Track | None:
        """The lost person who could have walked here, and is of this size and in these clothes."""
        clothes = chest_colour(bgr, found)

        def unlikeness(track: Track) -> float:
            last = track.last.landmarks
            moved_m = math.dist(found.head_px, last.head_px) / found.px_per_m
            return max(
                moved_m / (_REACH_M + _WALKING_M_S * (time_s - track.last.time_s)),
                math.dist(clothes, track.clothes) / _OTHER_CLOTHES_LEVELS,
                abs(math.log(found.px_per_m / last.px_per_m, _OTHER_SIZE)),
            )

        lost = (track for track in self._tracks if not track.in_view and unlikeness(track) < 1)
        return min(lost, key=unlikeness, default=None)

    def _owner(self, head_px: Array, time_s: float, but: Track | None = None) -> Track | None:
        for track in self.in_view:
            last = track.last.landmarks
            apart_px = math.dist(head_px, last.head_px + track.drift_px(time_s))
            if track is not but and apart_px < _SAME_HEAD_M * last.px_per_m:
                return track
        return None

    def _others(self, head_px: Array, time_s: float, but: Track | None = None) -> list[Array]:
        """Outlines of the other heads. Left in view, they draw the network away from its own person.

        Trunks are hidden only from somebody who is hard to make out, since that may hide an arm in front of them.
        """
        outlines = []
        crowded = but is not None and but.is_crowded(time_s)
        for track in self.in_view:
            last = track.last.landmarks
            centre_px = last.head_px + track.drift_px(time_s)
            radius_px = _HEAD_RADIUS_M * last.px_per_m
            if track is not but and math.dist(head_px, centre_px) > 1.5 * radius_px:
                outlines.append(centre_px + _OCTAGON * radius_px)
                if but and crowded and last.px_per_m > _BEHIND * but.last.landmarks.px_per_m:
                    outlines.append(last.pixels[SHOULDERS + HIPS[::-1]] + track.drift_px(time_s))
        return outlines


def _face_px(head: Box) -> Array:
    """The detector's box takes in the neck, so its centre is low."""
    return head.centre + (head.key_points[1] - head.key_points[0]) * 0.05  # type: ignore[no-any-return]


def _px_per_m(head: Box) -> float:
    return math.dist(*head.key_points[:2]) / 0.9
