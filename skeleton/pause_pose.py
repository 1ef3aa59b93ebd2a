"""Recognises the pose with which an operator far from the keyboard pauses and resumes."""

import math

from skeleton.body import MISSING, Body, Joint
from skeleton.vectors import along, dot

HOLD_S = 1.5
# Overlapping arms are what sensors track worst, so the pose may flicker for this long and still count as held.
_FLICKER_S = 0.35
# After a toggle the arms must be seen apart for this long, so that one long hold never toggles twice.
_RELEASE_S = 0.5
_LEAST_OVERLAP_M = 0.02
_LEAST_SLOPE = math.sin(math.radians(20))  # arms folded at rest lie flatter than this

_ARMS = (
    Joint.LEFT_SHOULDER,
    Joint.LEFT_ELBOW,
    Joint.LEFT_WRIST,
    Joint.RIGHT_SHOULDER,
    Joint.RIGHT_ELBOW,
    Joint.RIGHT_WRIST,
)


class PausePose:
    """Forearms crossed in an X in front of the chest, hands up."""

    def __init__(self) -> None:
        self._crossed_since_s = math.inf
        self._last_crossed_s = -math.inf
        self._apart_since_s = math.inf
        self._spent = False

    def toggled(self, body: Body) -> bool:
        """True once for each time that the pose has been held for `HOLD_S`."""
        now_s = body.time_s
        confidence = body.confidence.tolist()
        if any(confidence[joint] <= MISSING for joint in _ARMS):
            return False
        if not _forearms_crossed(body):
            self._apart_since_s = min(self._apart_since_s, now_s)
            if now_s - self._apart_since_s >= _RELEASE_S:
                self._spent = False
            return False
        if not 0 <= now_s - self._last_crossed_s <= _FLICKER_S:
            self._crossed_since_s = now_s
        self._last_crossed_s = now_s
        self._apart_since_s = math.inf
        if self._spent or now_s - self._crossed_since_s < HOLD_S:
            return False
        self._spent = True
        return True


def _forearms_crossed(body: Body) -> bool:
    # Plain floats: on six points, NumPy's calls would cost ten times the arithmetic.
    points = body.positions_m.tolist()
    left_shoulder, left_elbow, left_wrist, right_shoulder, right_elbow, right_wrist = (points[joint] for joint in _ARMS)
    if not (_slopes_up(left_elbow, left_wrist) and _slopes_up(right_elbow, right_wrist)):
        return False

    def leftward(start: list[float], end: list[float]) -> float:
        """How far `end` is to the person's left of `start`, times the shoulders' width."""
        return dot(along(end, start, -1.0), along(left_shoulder, right_shoulder, -1.0))

    overlap = _LEAST_OVERLAP_M * math.dist(left_shoulder, right_shoulder)
    elbows_apart = leftward(right_elbow, left_elbow) > 0
    return elbows_apart and leftward(left_wrist, right_wrist) > overlap


def _slopes_up(elbow: list[float], wrist: list[float]) -> bool:
    return wrist[2] - elbow[2] > _LEAST_SLOPE * math.dist(elbow, wrist)
