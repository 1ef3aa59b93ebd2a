"""Undoes or holds through what a tracker does and no person can: changing sides, or jumping, between two frames."""

import math
from dataclasses import replace
from enum import Enum

import numpy as np

from skeleton.body import MISSING, OTHER_SIDE, SEEN, UNSEEN_HANDS, Array, Body, Joint
from skeleton.hip_frame import LIMBS
from skeleton.vectors import Vector, along, dot

# All estimated from how people move, and tried on recordings.
LONGEST_JUMP_S = 0.09
LONGEST_FLIP_S = 1.0
LONGEST_DOUBTFUL_SWAP_S = 2.0
LONGEST_GAP_S = 0.5
_JITTER_M = 0.12
_TRUNK_M_S = 5.0
_LIMB_M_S = 6.0  # beyond the speed that it already had
_LEAST_LIMB_JUMP_M = 0.3  # at any frame rate
_TURN_RAD_S = math.radians(650)
_LEAST_FLIP_RAD = math.radians(110)
_CALM_M2 = 0.04  # all joints' squared moves together: less than any glitch makes
_LEAST_APART_M = 0.05  # of a pair of joints whose sides can be told
_LEAST_DEPTH_M2 = 0.25  # all joints' squared depths from the trunk: about a forearm held forward
_MIRRORED_SHARE = 0.7
_CROSSED_COSINE = -0.5  # of the line between two knees or elbows, with that between their hips or shoulders

_CORNERS = (Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP)
_LIMB_ROWS = {  # by the joint that the limb hangs from
    Joint.LEFT_SHOULDER: slice(Joint.LEFT_ELBOW, Joint.LEFT_THUMB + 1),
    Joint.RIGHT_SHOULDER: slice(Joint.RIGHT_ELBOW, Joint.RIGHT_THUMB + 1),
    Joint.LEFT_HIP: slice(Joint.LEFT_KNEE, Joint.LEFT_FOOT + 1),
    Joint.RIGHT_HIP: slice(Joint.RIGHT_KNEE, Joint.RIGHT_FOOT + 1),
}
# What can change sides on its own, each known by its first joint on the left.
_PARTS = {
    Joint.LEFT_SHOULDER: [Joint.LEFT_SHOULDER],
    Joint.LEFT_ELBOW: [Joint.LEFT_ELBOW, Joint.LEFT_WRIST, Joint.LEFT_HAND, Joint.LEFT_THUMB],
    Joint.LEFT_HIP: [Joint.LEFT_HIP],
    Joint.LEFT_KNEE: [Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.LEFT_FOOT],
}
_HALVES = (LIMBS["left_arm"], LIMBS["left_leg"])

Swaps = frozenset[Joint]  # keys of `_PARTS`
_NO_SWAPS: Swaps = frozenset()


class Glitch(Enum):
    """Each value finishes the sentence "The tracker ..."."""

    FLIP = "flips front and back"
    SWAP = "swaps left and right limbs"
    BODY_JUMP = "makes the whole body jump"
    LIMB_JUMP = "makes a limb jump"


class _Points:
    """A body as plain floats, which are quicker than arrays to look at one by one."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.at: list[Vector] = body.positions_m.tolist()
        self.confidence: list[float] = body.confidence.tolist()

    def across(self, left: Joint) -> Vector | None:
        """To this joint from its fellow on the right. None if that does not show which is which."""
        right = OTHER_SIDE[left]
        if not (self.confidence[left] and self.confidence[right]):
            return None
        across = along(self.at[left], self.at[right], -1.0)
        return across if math.hypot(*across) > _LEAST_APART_M else None

    def offset(self, joint: Joint, root: Joint) -> Vector:
        return along(self.at[joint], self.at[root], -1.0)


class GlitchFilter:
    """Follows one person, using nothing of the future. A sound frame is given back at once, and untouched.

    Swapped sides are named rightly again, so the person is still followed. All else is held, and believed if it lasts.
    """

    def __init__(self) -> None:
        self.glitch: Glitch | None = None  # of the last frame; a jump is known for one only when it comes back
        self._last: Body | None = None  # as it was given back
        self._before_last: Body | None = None
        self._fresh = True  # the last frame has nothing before it to vouch for it
        self._started_s = 0.0
        self._swaps = _NO_SWAPS
        self._faced_sensor_s = 0.0  # when the swaps last agreed with a person who faces the sensor
        self._flipped_s: float | None = None
        self._jumped_s: dict[Joint, float] = {}  # by the joint that the limb hangs from; the pelvis for the whole body

    def mend(self, body: Body) -> Body:
        last = self._last
        self.glitch = None
        if last is None or body.person_id != last.person_id or not 0 < body.time_s - last.time_s <= LONGEST_GAP_S:
            self._fresh = True
            return self._start_from(body)
        fresh = self._fresh
        self._fresh = False
        if self._swaps or self._jumped_s or self._flipped_s is not None or not _is_calm(body, last):
            body = body if fresh else self._mended(body, _Points(last))
        self._before_last = last
        self._last = body
        return body

    def _start_from(self, body: Body) -> Body:
        self._last = body
        self._started_s = body.time_s
        self._before_last = None
        self._swaps = _NO_SWAPS
        self._flipped_s = None
        self._jumped_s = {}
        return body

    def _mended(self, sensed: Body, last: _Points) -> Body:
        if self._flipped_s is not None:
            return self._through_flip(sensed, last, since_s=self._flipped_s)
        now = _Points(sensed)
        swaps = self._swaps_in(now, last)
        if swaps:
            now = _Points(_renamed(sensed, swaps))
        jumped = self._jumped(now, last)
        just_turned = Joint.LEFT_SHOULDER in swaps - self._swaps
        if jumped and (just_turned or _is_mirrored_in_depth(now.body, last.body)):
            self._flipped_s = sensed.time_s
            self.glitch = Glitch.FLIP
            return replace(last.body, time_s=sensed.time_s)
        if not self._swaps or any(_faces_sensor(now, part) for part in swaps):
            self._faced_sensor_s = sensed.time_s
        # It may be the earlier frames that were wrong, and the tracker that has put itself right.
        believed_for_s = self._faced_sensor_s - self._started_s
        if sensed.time_s - self._faced_sensor_s > min(believed_for_s, LONGEST_DOUBTFUL_SWAP_S):
            return self._start_from(sensed)
        self._swaps = swaps
        body = self._through_jumps(now.body, last.body, jumped)
        if swaps:
            self.glitch = Glitch.FLIP if {Joint.LEFT_SHOULDER, Joint.LEFT_HIP} <= swaps else Glitch.SWAP
        return body

    def _swaps_in(self, now: _Points, last: _Points) -> Swaps:
        """The parts whose left is where their right just was."""
        turn_rad = _TURN_RAD_S * (now.body.time_s - last.body.time_s)
        flip_cosine = math.cos(min(max(turn_rad, _LEAST_FLIP_RAD), math.pi))
        swaps = set()
        for root, middle, end in _HALVES:
            cosine = _cosine(now.across(root), last.across(root))
            turned = cosine <= 0 if root in self._swaps else cosine < flip_cosine
            if turned:
                swaps.add(root)
            if self._limbs_swapped(now, last, (root, middle, end), root_swapped=turned):
                swaps.add(middle)
        return frozenset(swaps)

    def _limbs_swapped(self, now: _Points, last: _Points, limb: tuple[Joint, ...], *, root_swapped: bool) -> bool:
        """Limbs go with their shoulders or hips, unless that crosses both their joints and is much the longer way."""
        root, middle, end = limb
        leftward = now.across(root)
        middles_cosine = _cosine(now.across(middle), leftward)
        was_on_its_own = (middle in self._swaps) != (root in self._swaps)
        if was_on_its_own and middles_cosine < _CROSSED_COSINE:
            return not root_swapped
        if not (was_on_its_own or (middles_cosine < 0 and _cosine(now.across(end), leftward) < 0)):
            return root_swapped
        joints = (middle, end, OTHER_SIDE[middle], OTHER_SIDE[end])
        as_named_m = sum(math.dist(now.at[joint], last.at[joint]) for joint in joints)
        as_swapped_m = sum(math.dist(now.at[OTHER_SIDE[joint]], last.at[joint]) for joint in joints)
        if was_on_its_own:
            return as_swapped_m < as_named_m
        if root_swapped:
            return not as_named_m < as_swapped_m / 2
        return as_swapped_m < as_named_m / 2

    def _jumped(self, now: _Points, last: _Points) -> list[Joint]:
        """The roots of the limbs that are out of reach of where they were; or the pelvis, if the trunk is."""
        dt_s = now.body.time_s - last.body.time_s
        for corner in _CORNERS:
            known = now.confidence[corner] and last.confidence[corner]
            if known and math.dist(now.at[corner], last.at[corner]) > _JITTER_M + _TRUNK_M_S * dt_s:
                return [Joint.PELVIS]
        return [
            root
            for root, middle, end in LIMBS.values()
            if self._out_of_reach(now, last, end, root) or self._out_of_reach(now, last, middle, root)
        ]

    def _out_of_reach(self, now: _Points, last: _Points, joint: Joint, root: Joint) -> bool:
        """Both from where it was and from where it was heading, measured from the root of its limb."""
        dt_s = now.body.time_s - last.body.time_s
        reach_m = max(_JITTER_M + _LIMB_M_S * dt_s, _LEAST_LIMB_JUMP_M)
        if math.dist(now.at[joint], last.at[joint]) < reach_m or now.confidence[joint] < SEEN:
            return False
        if last.confidence[joint] < SEEN or not (now.confidence[root] and last.confidence[root]):
            return False
        earlier = _Points(self._before_last or last.body)
        earlier_dt_s = last.body.time_s - earlier.body.time_s
        move_m = along(now.offset(joint, root), last.offset(joint, root), -1.0)
        last_move_m = along(last.offset(joint, root), earlier.offset(joint, root), -1.0)
        surprise_m = along(move_m, last_move_m, -dt_s / (earlier_dt_s or dt_s))
        return min(math.hypot(*move_m), math.hypot(*surprise_m)) > reach_m

    def _through_flip(self, sensed: Body, held: _Points, *, since_s: float) -> Body:
        """A flip that renaming does not undo."""
        turned = _cosine(_Points(sensed).across(Joint.LEFT_SHOULDER), held.across(Joint.LEFT_SHOULDER)) < 0
        if sensed.time_s - since_s < LONGEST_FLIP_S and (turned or _is_mirrored_in_depth(sensed, held.body)):
            self.glitch = Glitch.FLIP
            return replace(held.body, time_s=sensed.time_s)
        return self._start_from(sensed)

    def _through_jumps(self, body: Body, last: Body, jumped: list[Joint]) -> Body:
        if not (jumped or self._jumped_s):
            return body
        for root in self._jumped_s.keys() - jumped:
            self.glitch = Glitch.BODY_JUMP if root is Joint.PELVIS else Glitch.LIMB_JUMP
        since_s = {root: self._jumped_s.get(root, body.time_s) for root in jumped}
        self._jumped_s = {root: at_s for root, at_s in since_s.items() if body.time_s - at_s < LONGEST_JUMP_S}
        if Joint.PELVIS in self._jumped_s:
            return replace(last, time_s=body.time_s)
        if not self._jumped_s:
            return body
        positions_m = body.positions_m.copy()
        confidence = body.confidence.copy()
        for root in self._jumped_s:
            rows = _LIMB_ROWS[root]
            carried_m = last.positions_m[rows] + body.positions_m[root] - last.positions_m[root]
            positions_m[rows] = carried_m * (last.confidence[rows, None] > MISSING)
            confidence[rows] = last.confidence[rows]
        return replace(body, positions_m=positions_m, confidence=confidence)


def _is_calm(body: Body, last: Body) -> bool:
    moves_m = (body.positions_m - last.positions_m).ravel()
    return bool(moves_m.dot(moves_m) < _CALM_M2)


def _cosine(a: Vector | None, b: Vector | None) -> float:
    """0 if either is unknown."""
    return dot(a, b) / (math.hypot(*a) * math.hypot(*b)) if a and b else 0.0


def _faces_sensor(points: _Points, part: Joint) -> bool:
    leftward = points.across(part)
    return leftward is not None and leftward[1] > 0


def _renamed(body: Body, swaps: Swaps) -> Body:
    rows = list(range(len(Joint)))
    for part in swaps:
        for left in _PARTS[part]:
            rows[left] = OTHER_SIDE[left]
            rows[OTHER_SIDE[left]] = left
    arms_swapped = Joint.LEFT_ELBOW in swaps
    return replace(
        body,
        positions_m=body.positions_m[rows],
        confidence=body.confidence[rows],
        hands_closed=body.hands_closed[::-1] if arms_swapped else body.hands_closed,
        hands=UNSEEN_HANDS if arms_swapped else body.hands,  # measured on a body that the tracker had wrong
        gaze=None if Joint.LEFT_SHOULDER in swaps else body.gaze,
    )


def _is_mirrored_in_depth(body: Body, last: Body) -> bool:
    """Whether what was in front of the shoulders is now as far behind them, which looks the same in a flat picture."""
    known = np.minimum(body.confidence, last.confidence) > MISSING
    depths_m = _depths_m(body)[known]
    last_depths_m = _depths_m(last)[known]
    depth_m2 = last_depths_m.dot(last_depths_m)
    return bool(depth_m2 > _LEAST_DEPTH_M2 and -depths_m.dot(last_depths_m) > _MIRRORED_SHARE * depth_m2)


def _depths_m(body: Body) -> Array:
    x_m = body.positions_m[:, 0]
    return np.asarray(x_m - (x_m[Joint.LEFT_SHOULDER] + x_m[Joint.RIGHT_SHOULDER]) / 2)
