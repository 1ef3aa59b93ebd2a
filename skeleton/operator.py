"""Decides which of the people in view the robot follows."""

import math

from skeleton.body import MISSING, SEEN, Body, Frame, Joint
from skeleton.liveliness import Liveliness

# All estimated from how people move, not measured on a sensor.
SAME_PLACE_M = 0.6
LEFT_AFTER_S = 2.0
RAISE_HAND_S = 0.3
ASK_S = 1.0  # while the operator is still in view
_FLICKER_S = 0.35  # a raised hand may go unseen for this long
_WALKING_M_S = 1.2
_LONGEST_UNSEEN_WALK_S = 0.5
_FARTHEST_SELF_M = SAME_PLACE_M + _WALKING_M_S * _LONGEST_UNSEEN_WALK_S
_BYSTANDER_MEMORY_S = 1.0
_HAND_OVER_NECK_M = 0.25
_HAND_OVER_NECK_SHOULDERS = 0.75  # for a child, this is less
_NARROWEST_SHOULDERS_M = 0.22
_ELBOW_OVER_NECK_M = 0.08  # where the hand is above the picture
_ARMS = ((Joint.LEFT_ELBOW, Joint.LEFT_WRIST), (Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST))


class OperatorLock:
    """Follows one person, from the first frame that shows anybody.

    Sensors give a new id to someone they lose and find again, so a person who *appears* where the operator vanished
    is the operator. Anybody else has to raise one hand. That does not count while the operator has one up, since a
    class copies its teacher, nor if it was already up when the robot was last handed over.

    Nobody in a `recorded` clip can be asked for that, so until it shows two people at once, whoever it shows is taken.

    An operator who has never moved may be a chair, and gives way to somebody who stays on one spot and gestures.
    """

    def __init__(self, *, recorded: bool = False, chosen_id: int | None = None) -> None:
        """It starts with `chosen_id`, if they are in view."""
        self.handed_over_s = -math.inf  # when another person last took over
        self.left_false_body_s = -math.inf  # when one last gave way
        self._has_moved = chosen_id is not None  # the operator, under any id
        self._liveliness: dict[int, Liveliness] = {}  # of everybody in view, until then
        self._takes_anyone = recorded and chosen_id is None
        self._chosen_id = chosen_id
        self._first_id: int | None = None
        self._operator: Body | None = None
        self._operator_seen_s = 0.0
        self._bystanders_seen_s: dict[int, float] = {}
        self._hands_up = _HandsUp()

    def choose(self, frame: Frame) -> Body | None:
        """The operator in this frame, if they are in it."""
        chosen = self._only_person(frame) or self._find(frame)
        if chosen is not None and not self._has_moved:
            chosen = self._unless_false(chosen, frame)
        if len(frame.bodies) > (chosen is not None):
            chosen = self._volunteer(frame, chosen) or chosen
        if chosen is not None:
            if self._operator is not None and chosen.person_id != self._operator.person_id:
                self._note_change(frame, self._operator, chosen)
            self._operator = chosen
            self._operator_seen_s = frame.time_s
        followed = 0 if chosen is None else 1
        if self._bystanders_seen_s or len(frame.bodies) > followed:
            self._note_bystanders(frame, chosen)
        return chosen

    def _note_change(self, frame: Frame, last: Body, chosen: Body) -> None:
        """Of id, which is not always one of person."""
        is_other = chosen.person_id in self._bystanders_seen_s or chosen.lone_hand is not None
        if (
            is_other
            or last.lone_hand is not None
            or math.dist(floor_place_m(last), floor_place_m(chosen)) > _FARTHEST_SELF_M
        ):
            self.handed_over_s = frame.time_s
            self._hands_up.spend(frame)

    def _unless_false(self, operator: Body, frame: Frame) -> Body:
        self._liveliness = {
            body.person_id: self._liveliness.get(body.person_id) or Liveliness() for body in frame.bodies
        }
        for body in frame.bodies:
            self._liveliness[body.person_id].watch(body)
        liveliness = self._liveliness[operator.person_id]
        self._has_moved = liveliness.moved or (len(frame.bodies) > 1 and _hands_raised(operator) > 0)
        if self._has_moved or not liveliness.seems_false:
            return operator
        performers = [body for body in frame.bodies if self._liveliness[body.person_id].has_gestured]
        if not performers:
            return operator
        self._has_moved = True
        self.left_false_body_s = frame.time_s
        return max(performers, key=_prominence)

    def _note_bystanders(self, frame: Frame, operator: Body | None) -> None:
        self._bystanders_seen_s = {
            person: seen_s
            for person, seen_s in self._bystanders_seen_s.items()
            if 0 <= frame.time_s - seen_s < _BYSTANDER_MEMORY_S
        }
        for body in frame.bodies:
            if body is not operator:
                self._bystanders_seen_s[body.person_id] = frame.time_s

    def _only_person(self, frame: Frame) -> Body | None:
        if not (self._takes_anyone and frame.bodies):
            return None
        if len(frame.bodies) > 1:  # the one who was taken may be a passer-by, so the first has their place back
            self._takes_anyone = False
            return next((body for body in frame.bodies if body.person_id == self._first_id), None)
        if self._first_id is None:
            self._first_id = frame.bodies[0].person_id
        return frame.bodies[0]

    def _find(self, frame: Frame) -> Body | None:
        if self._operator is None:
            self._hands_up.spend(frame)
            chosen = (body for body in frame.bodies if body.person_id == self._chosen_id)
            return next(chosen, None) or max(frame.bodies, key=_prominence, default=None)
        for body in frame.bodies:
            if body.person_id == self._operator.person_id:
                return body
        if self._operator.lone_hand is not None:  # its owner may have stepped back into view
            return max(frame.bodies, key=_prominence, default=None)
        return self._reappeared(frame, floor_place_m(self._operator))

    def _reappeared(self, frame: Frame, last_place_m: tuple[float, float]) -> Body | None:
        def distance_m(body: Body) -> float:
            return math.dist(floor_place_m(body), last_place_m)

        unseen_s = frame.time_s - self._operator_seen_s
        reach_m = SAME_PLACE_M
        if 0 < unseen_s <= _LONGEST_UNSEEN_WALK_S:
            reach_m += _WALKING_M_S * unseen_s
        newcomers = (body for body in frame.bodies if body.person_id not in self._bystanders_seen_s)
        within_reach = (body for body in newcomers if distance_m(body) < reach_m and body.lone_hand is None)
        return min(within_reach, key=distance_m, default=None)

    def _volunteer(self, frame: Frame, operator: Body | None) -> Body | None:
        others = [body for body in frame.bodies if body is not operator]
        up_for_s = self._hands_up.watch(
            others, frame.time_s, copying=operator is not None and _hands_raised(operator) > 0
        )
        if operator is not None:
            asking = (body for body in others if up_for_s[body.person_id] >= ASK_S and _hands_raised(body) == 1)
        elif frame.time_s - self._operator_seen_s >= LEFT_AFTER_S:
            asking = (body for body in others if up_for_s[body.person_id] >= RAISE_HAND_S or body.lone_hand is not None)
        else:
            return None
        volunteer = max(asking, key=lambda body: (up_for_s[body.person_id], _prominence(body)), default=None)
        self._has_moved |= volunteer is not None
        return volunteer


class _HandsUp:
    """How long each person has had a hand up."""

    def __init__(self) -> None:
        self._spans_s: dict[int, tuple[float, float]] = {}  # from when it counts, and when it was last seen up

    def spend(self, frame: Frame) -> None:
        """The hands that are up now count for nothing until they have been lowered."""
        self._spans_s = {body.person_id: (math.inf, frame.time_s) for body in frame.bodies if _hands_raised(body)}

    def watch(self, bodies: list[Body], time_s: float, *, copying: bool) -> dict[int, float]:
        """Seconds for each of them, negative if none. The count starts again for as long as they may be `copying`."""
        spans_s = {person: span for person, span in self._spans_s.items() if 0 <= time_s - span[1] <= _FLICKER_S}
        up_for_s = {}
        for body in bodies:
            up_for_s[body.person_id] = -math.inf
            if _hands_raised(body):
                since_s, _ = spans_s.get(body.person_id, (time_s, time_s))
                since_s = max(since_s, time_s) if copying else since_s
                spans_s[body.person_id] = (since_s, time_s)
                up_for_s[body.person_id] = time_s - since_s
        self._spans_s = spans_s
        return up_for_s


def next_in_view(frame: Frame, person_id: int | None) -> int | None:
    """The next person to the right, as the sensor sees them, and after the last the first."""

    def bearing_rad(body: Body) -> float:
        x_m, y_m = floor_place_m(body)
        return math.atan2(y_m, max(-x_m, SAME_PLACE_M))

    ids = [body.person_id for body in sorted(frame.bodies, key=bearing_rad)]
    following = ids.index(person_id) + 1 if person_id in ids else 0
    return ids[following % len(ids)] if ids else None


def floor_place_m(body: Body) -> tuple[float, float]:
    """Where on the floor the person is. Infinitely far away if no joint is known."""
    known = body.confidence > MISSING
    if not known.any():
        return -math.inf, 0.0
    x, y, _ = body.positions_m[Joint.NECK] if known[Joint.NECK] else body.positions_m[known].mean(axis=0)
    return float(x), float(y)


def _prominence(body: Body) -> tuple[bool, float]:
    """Ranks a raised hand first, then whoever is nearest the sensor and the middle of its view."""
    x, y = floor_place_m(body)
    return _hands_raised(body) > 0, x - abs(y)


def _hands_raised(body: Body) -> int:
    heights_m = body.positions_m[:, 2].tolist()
    confidence = body.confidence.tolist()
    if not confidence[Joint.NECK] > MISSING:
        return 0
    over_neck_m = _HAND_OVER_NECK_M
    if confidence[Joint.LEFT_SHOULDER] and confidence[Joint.RIGHT_SHOULDER]:
        width_m = math.dist(body.positions_m[Joint.LEFT_SHOULDER], body.positions_m[Joint.RIGHT_SHOULDER])
        over_neck_m = min(over_neck_m, _HAND_OVER_NECK_SHOULDERS * max(width_m, _NARROWEST_SHOULDERS_M))
    return sum(
        heights_m[wrist] - heights_m[Joint.NECK] > over_neck_m
        if confidence[wrist] > SEEN / 2
        else confidence[elbow] > SEEN / 2 and heights_m[elbow] - heights_m[Joint.NECK] > _ELBOW_OVER_NECK_M
        for elbow, wrist in _ARMS
    )
