"""From raw skeletons to what a robot can copy: steady limb directions, lean and footing."""

import math
from dataclasses import dataclass, replace

import numpy as np

from skeleton.body import SEEN, Array, Body
from skeleton.footing import Footing, FootingTracker
from skeleton.glitches import Glitch, GlitchFilter
from skeleton.half_seen import HalfSeen
from skeleton.hip_frame import LIMB_JOINTS, hip_frame, limb_directions, segment_confidence
from skeleton.lone_hand import LoneHand
from skeleton.smoothing import Smoother
from skeleton.vectors import Vector, unit_rows

REFRAME_S = 0.25  # the time constant with which arms get over the hips coming or going

_REFRAMED_S = 5 * REFRAME_S
_OTHER_SIDE = [2, 3, 0, 1, 6, 7, 4, 5]  # for each segment of `LIMBS`
_MIRROR = np.array([1.0, -1.0, 1.0])


@dataclass(frozen=True, slots=True, eq=False)
class Posture:
    body: Body  # as sensed, but for any glitch
    smoothed: Body  # without what is only made up below the waist; a hand alone is given an arm
    directions: Array  # (8, 3) in the hip frame, in the order of `LIMBS`; zeros for a segment not yet seen
    footing: Footing
    glitch: Glitch | None = None
    floor_up: Vector = (0.0, 0.0, 1.0)  # in the sensor's axes, given or learnt

    def mirrored(self) -> "Posture":
        footing = self.footing
        x, y, z = footing.up
        lift = None if footing.lift is None else 1 - footing.lift
        return Posture(
            body=self.body.mirrored(),
            smoothed=self.smoothed.mirrored(),
            directions=self.directions[_OTHER_SIDE] * _MIRROR,
            footing=replace(footing, up=(x, -y, z), lift=lift, lift_legs=-footing.lift_legs),
            glitch=self.glitch,
            floor_up=(self.floor_up[0], -self.floor_up[1], self.floor_up[2]),
        )


class PostureTracker:
    """Follows one person. A segment that is hidden or guessed keeps the direction in which it was last seen.

    But the arm of a half-seen person that stays out of view has been put down, and counts as never seen.
    """

    def __init__(self) -> None:
        self._glitches = GlitchFilter()
        self._smoother = Smoother()
        self._footing = FootingTracker()
        self._half_seen = HalfSeen()
        self._lone_hand = LoneHand()
        self._directions = np.zeros((8, 3))
        self._had_hips = False
        self._reframed_s = -math.inf
        self._reframing = np.zeros((4, 3))  # what the arms' directions would have jumped by

    def update(self, body: Body) -> Posture | None:
        """None if the body has no trunk, and is not a hand alone."""
        body = self._glitches.mend(body)
        half_seen = self._half_seen
        is_whole = min(body.confidence[LIMB_JOINTS].tolist()) >= SEEN and not half_seen.legs_hidden
        if is_whole:
            half_seen.whole_s = body.time_s
        smoothed = self._smoother.smooth(body if is_whole else self._steadied(body))
        frame = hip_frame(smoothed)
        if frame is None:
            return None
        directions, lengths_m = limb_directions(smoothed, frame)
        footing = self._footing.update(smoothed, frame, directions, lengths_m)
        if self._had_hips != (frame.trunk_m > 0) or body.time_s - self._reframed_s < _REFRAMED_S:
            self._reframe(directions[:4], body.time_s, has_hips=frame.trunk_m > 0)
        if not is_whole or 0 in lengths_m:
            for segment, confidence in enumerate(segment_confidence(smoothed)):
                if confidence < SEEN or not lengths_m[segment]:
                    directions[segment] = self._directions[segment]
            for side in half_seen.arms_gone(body.time_s):
                directions[2 * side + 1] = 0
                directions[2 * side] *= lengths_m[2 * side] > 0
        self._directions = directions
        if body.depth_trust < 1:
            directions, footing = _damped(directions, footing, body.depth_trust)
        return Posture(body, smoothed, directions, footing, self._glitches.glitch, self._footing.floor_up)

    def _steadied(self, body: Body) -> Body:
        side = body.lone_hand
        return self._half_seen.steadied(body if side is None else self._lone_hand.with_arm(body, side))

    def _reframe(self, arms: Array, time_s: float, *, has_hips: bool) -> None:
        """The hip frame jumps when the hips come or go. The arms, changed in place, cross over by degrees."""
        seen = arms.any(axis=1, keepdims=True)
        if has_hips != self._had_hips:
            self._had_hips = has_hips
            before = self._directions[:4]
            self._reframing = (before - arms) * (seen & before.any(axis=1, keepdims=True))
            self._reframed_s = time_s if self._reframing.any() else -math.inf
        if self._reframed_s > -math.inf:
            arms += self._reframing * seen * math.exp(min(self._reframed_s - time_s, 0.0) / REFRAME_S)
            arms[:] = unit_rows(arms)


def _damped(directions: Array, footing: Footing, depth_trust: float) -> tuple[Array, Footing]:
    """Depth guessed from a flat picture bends straight knees and leans upright people: believe less of both.

    x ← x · (trust + (1 − trust) · x²), for the forward part of each leg segment and of up, in the hip frame.

    Small forward parts shrink most. A thigh that is really raised also looks short, which needs no depth to see.
    """
    vectors = np.vstack([directions[4:], footing.up])
    vectors[:, 0] *= depth_trust + (1 - depth_trust) * vectors[:, 0] ** 2
    vectors = unit_rows(vectors)
    arms = directions[:4]
    legs = vectors[:4]
    up = vectors[4].tolist()
    return np.vstack([arms, legs]), replace(footing, up=up)
