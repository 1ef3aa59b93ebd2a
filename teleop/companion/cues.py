"""What people do that a companion answers: come, go, wave, and offer a hand.

The thresholds are estimated from how people move.
"""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from skeleton.body import Body, Frame
from skeleton.operator import floor_place_m
from teleop.companion.hand_gestures import OfferDetector, WaveDetector, arm_points


class Cue(StrEnum):
    APPROACHES = "approaches"
    LEAVES = "leaves"
    WAVES = "waves"
    OFFERS_HAND = "offers-hand"


WALK_M = 0.6  # toward the sensor or away, before it is coming or going
STAY_S = 0.5  # near or far, before it is believed
GONE_S = 2.0  # unseen; a sensor loses people for less
GAP_S = 0.4  # in the sight of a hand, after which its history is dropped


def distance_m(body: Body) -> float:
    """From the sensor, along the floor."""
    return math.hypot(*floor_place_m(body))


@dataclass
class _TrackedHand:
    seen_s: float = 0.0
    wave: WaveDetector = field(default_factory=WaveDetector)
    offer: OfferDetector = field(default_factory=OfferDetector)


class Watcher:
    """Coming and going are judged by whoever is nearest; anyone may wave."""

    def __init__(self, near_m: float) -> None:
        self._near_m = near_m
        self._presence = _PresenceDetector(near_m)
        self._hands: dict[tuple[int, str], _TrackedHand] = {}  # by person and limb

    def cues(self, frame: Frame) -> set[Cue]:
        time_s = frame.time_s
        nearest_m = min(map(distance_m, frame.bodies), default=math.inf)
        movement = self._presence.update(time_s, nearest_m)
        found = {movement} if movement else set()
        self._hands = {key: hand for key, hand in self._hands.items() if 0 <= time_s - hand.seen_s < GAP_S}
        for body in frame.bodies:
            found |= self._hand_cues(time_s, body)
        return found

    def _hand_cues(self, time_s: float, body: Body) -> set[Cue]:
        found = set()
        arms = arm_points(body)
        for limb, arm in arms.items():
            hand = self._hands.setdefault((body.person_id, limb), _TrackedHand())
            hand.seen_s = time_s
            if hand.wave.update(time_s, arm):
                found.add(Cue.WAVES)
            other_hangs = all(other.hangs for other in arms.values() if other is not arm)
            may_offer = other_hangs and distance_m(body) < self._near_m
            if hand.offer.update(time_s, arm.wrist, possible=may_offer):
                found.add(Cue.OFFERS_HAND)
        return found


class _PresenceDetector:
    """Whether someone is near, with hysteresis in both distance and time."""

    def __init__(self, near_m: float) -> None:
        self._near_m = near_m
        self._present = False
        self._farthest_m = 0.0  # since the last visit; infinite if the view has been empty
        self._seen_s = math.nan
        self._confirmed_s = math.nan  # when the distance last agreed with `_present`

    def update(self, time_s: float, nearest_m: float) -> Cue | None:
        if math.isnan(self._seen_s):
            self._seen_s = time_s
            self._confirmed_s = time_s
        if math.isfinite(nearest_m):
            self._seen_s = time_s
        elif time_s - self._seen_s < GONE_S:
            return None
        if not self._present:
            self._farthest_m = max(self._farthest_m, nearest_m)
        threshold_m = self._near_m + WALK_M if self._present else self._near_m
        is_near = nearest_m < threshold_m
        if is_near == self._present:
            self._confirmed_s = time_s
        if time_s - self._confirmed_s < STAY_S:
            return None
        self._present = is_near
        self._confirmed_s = time_s
        if not self._present:
            self._farthest_m = nearest_m
            return Cue.LEAVES
        # Someone who was standing there when we began has not approached.
        return Cue.APPROACHES if self._farthest_m - nearest_m > WALK_M else None
