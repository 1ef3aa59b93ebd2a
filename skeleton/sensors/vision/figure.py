"""Makes bodies, placed in the room, from what the networks saw of one person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skeleton import hands
from skeleton.body import GUESSED, MISSING, SEEN, UNSEEN_HAND, Array, Body, HandPose, Joint
from skeleton.low_pass import low_pass
from skeleton.sensors.kinect_joints import RIGHT_DOWN_FORWARD
from skeleton.sensors.vision import pose
from skeleton.sensors.vision.depth import Floor, Proportions, Views, solve_ranges
from skeleton.sensors.vision.face import rough_facing
from skeleton.sensors.vision.fingers import Fingers
from skeleton.sensors.vision.lens import Lens
from skeleton.sensors.vision.pose import LIMB_ROWS, Landmarks
from skeleton.sensors.vision.track import Sighting

DEPTH_TRUST = 0.5
_LONGEST_GAP_S = 0.5
_RENAMED_SURENESS = 0.3
_LEAST_SURENESS = 0.1
_BLUNT, _SHARP = 0.3, 0.8
_VISIBLE = 0.5
# Evidence for a hip, a knee and an ankle is visibility times sharpness. Chosen on people behind desks.
_LEG_EVIDENCE = np.array([0.66, 0.42, 0.3])
_LEG_HYSTERESIS = 0.04
_LEG_MEMORY_S = 0.25
_PALM = [0, 5, 9, 13, 17]
_PALM_SPREAD_M = 0.042  # root mean square of those points from their middle, in an adult
_HAND_RANGE_MEMORY_S = 0.2

# The landmarks that make each joint, as their mean. Each right landmark follows its left one.
_MIDDLE = {Joint.PELVIS: pose.HIPS, Joint.NECK: pose.SHOULDERS, Joint.HEAD: pose.EARS}
_LEFT = {
    "SHOULDER": (11, 11),
    "ELBOW": (13, 13),
    "WRIST": (15, 15),
    "HAND": (17, 19),
    "THUMB": (21, 21),
    "HIP": (23, 23),
    "KNEE": (25, 25),
    "ANKLE": (27, 27),
    "FOOT": (31, 31),
}


def _landmarks_of(joint: Joint) -> Sequence[int]:
    side, _, part = joint.name.partition("_")
    return _MIDDLE.get(joint) or [row + (side == "RIGHT") for row in _LEFT[part]]


_PAIRS = np.array([_landmarks_of(joint) for joint in Joint])
_MEANS = np.eye(33)[_PAIRS].mean(axis=1)
# For each landmark, the two limb joints from whose mean range the network's own depth is measured.
_ANCHORS = np.array([(0, 1)] * 11 + [(row, row) for row in (0, 1, 2, 3, *[4, 5] * 4, 6, 7, 8, 9, *[10, 11] * 3)])
_FROM_ANCHORS = np.eye(len(LIMB_ROWS))[_ANCHORS].mean(axis=1)
_LEG_ROWS = slice(pose.HIPS[0], pose.ANKLES[1] + 1)
_FINGER_ROWS = slice(pose.LITTLE_FINGER, pose.THUMB + 2)

Hands = tuple[Fingers | None, Fingers | None]


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    sighting: Sighting
    hands: Hands = (None, None)
    facing: Array | None = None  # from the face mesh


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """A body, and where it is in the picture."""

    body: Body
    joint_pixels: Array  # (joints, 2); NaN where missing
    hand_pixels: Array | None  # (2, 21, 2); NaN for a hand that is not seen, and None if neither is


def pixels_of(figures: Sequence[Figure]) -> tuple[dict[int, Array], dict[int, Array]]:
    """Of joints and of hands, by person, as a `Picture` has them."""
    joints = {figure.body.person_id: figure.joint_pixels for figure in figures}
    return joints, {figure.body.person_id: figure.hand_pixels for figure in figures if figure.hand_pixels is not None}


class FigureMaker:
    """Learns one person's proportions and floor as it goes."""

    def __init__(self, person_id: int, lens: Lens) -> None:
        self._person_id = person_id
        self._lens = lens
        self._proportions = Proportions()
        self._floor = Floor()
        self._last_s = -math.inf
        self._ranges_m: Array | None = None
        self._leg_evidence: Array = np.zeros(3)
        self._legs_seen = np.zeros(3, bool)

    def next_figure(self, observation: Observation) -> Figure:
        """From this frame and the past."""
        views = self._views([observation])
        ranges_m = self._solve(views)
        self._proportions.learn(views, ranges_m)
        self._floor.learn(views, ranges_m)
        return self._figure(observation, ranges_m[0])

    def figures(self, observations: Sequence[Observation], count: int) -> list[Figure]:
        """Of the first `count`, each from all of them and the past."""
        views = self._views(observations)
        self._proportions.learn(views[:count], self._solve(views)[:count])
        self._floor.learn(views[:count], self._solve(views)[:count])
        ranges_m = self._solve(views)
        return [self._figure(observations[index], ranges_m[index]) for index in range(count)]

    def _solve(self, views: Views) -> Array:
        return solve_ranges(views, self._proportions.lengths_m(), self._floor.plane(), self._ranges_m)

    def _views(self, observations: Sequence[Observation]) -> Views:
        sightings = [observation.sighting for observation in observations]
        pixels = np.array([sighting.landmarks.pixels for sighting in sightings])[:, LIMB_ROWS]
        sharpness = np.array([sighting.landmarks.sharpness for sighting in sightings])[:, LIMB_ROWS]
        sureness = ((sharpness - _BLUNT) / (_SHARP - _BLUNT) * self._lens.shows(pixels)).clip(_LEAST_SURENESS, 1)
        steps_s = np.diff([self._last_s, *(sighting.time_s for sighting in sightings)])
        return Views(
            steps_s=np.where(steps_s > _LONGEST_GAP_S, math.inf, steps_s.clip(min=0.01)),
            rays=self._lens.rays(pixels),
            guess_m=np.array([sighting.landmarks.world_m for sighting in sightings])[:, LIMB_ROWS],
            sureness=sureness,
            guess_sureness=np.array([_RENAMED_SURENESS if sighting.renamed else 1.0 for sighting in sightings]),
        )

    def _figure(self, observation: Observation, limb_ranges_m: Array) -> Figure:
        time_s = observation.sighting.time_s
        found = observation.sighting.landmarks
        confidence = self._confidence(found, time_s - self._last_s)[_PAIRS].min(axis=1)
        self._last_s = time_s
        self._ranges_m = limb_ranges_m
        guess_m = found.world_m[:, 2]
        ranges_m = guess_m + _FROM_ANCHORS @ (limb_ranges_m - guess_m[LIMB_ROWS])
        positions_m = _MEANS @ (self._lens.rays(found.pixels) * ranges_m[:, None]) @ RIGHT_DOWN_FORWARD.T
        pixels = _MEANS @ found.pixels
        poses = [UNSEEN_HAND, UNSEEN_HAND]
        for side, fingers in enumerate(observation.hands):
            if fingers is not None:
                poses[side] = _attach(fingers, side, self._lens, positions_m, confidence, pixels)
        facing = rough_facing(found) if observation.facing is None else observation.facing
        x, y, z = (RIGHT_DOWN_FORWARD @ self._lens.from_sight(found.head_px) @ facing).tolist()
        body = Body.checked(
            time_s,
            positions_m,
            confidence,
            person_id=self._person_id,
            depth_trust=DEPTH_TRUST,
            hands=(poses[0], poses[1]),
            gaze=(x, y, z) if confidence[Joint.HEAD] and not observation.sighting.renamed else None,
        )
        return _in_picture(body, pixels, observation.hands)

    def _confidence(self, found: Landmarks, elapsed_s: float) -> Array:
        """Of each landmark. The network invents legs behind a desk or outside the picture, and may call them visible.

        So hips, knees and ankles are each believed as a pair: on their own evidence, or that of a pair below them.
        """
        inside = self._lens.shows(found.pixels)
        confidence = np.where(found.visibility > _VISIBLE, SEEN, GUESSED) * inside
        confidence[_FINGER_ROWS] = confidence[_FINGER_ROWS].clip(max=GUESSED)
        evidence = (found.visibility * found.sharpness * inside)[_LEG_ROWS].reshape(3, 2).max(axis=1)
        self._leg_evidence = low_pass(self._leg_evidence, evidence, dt_s=elapsed_s, time_constant_s=_LEG_MEMORY_S)
        self._legs_seen = self._leg_evidence > _LEG_EVIDENCE + np.where(self._legs_seen, -1, 1) * _LEG_HYSTERESIS
        seen_pairs = max(np.flatnonzero(self._legs_seen).tolist(), default=-1) + 1
        if seen_pairs < len(_LEG_EVIDENCE):
            confidence[_LEG_ROWS.start + 2 * seen_pairs :] = MISSING
        return confidence


class HandFigureMaker:
    """A hand with no body in view. Its distance comes from how large its palm looks."""

    def __init__(self, person_id: int, lens: Lens) -> None:
        self._person_id = person_id
        self._lens = lens
        self._last_s = -math.inf
        self._range_m = 0.0
        self._rightness = 0.0

    def next_figure(self, fingers: Fingers, time_s: float) -> Figure:
        palm_m2 = fingers.world_m[_PALM].var(axis=0)
        across_m = _PALM_SPREAD_M * math.sqrt(palm_m2[:2].sum() / (palm_m2.sum() + 1e-12))
        rays = self._lens.rays(fingers.pixels[_PALM])
        range_m = across_m / math.sqrt(rays.var(axis=0).sum() + 1e-12)
        elapsed_s = time_s - self._last_s
        self._range_m = low_pass(self._range_m, range_m, dt_s=elapsed_s, time_constant_s=_HAND_RANGE_MEMORY_S)
        self._last_s = time_s
        self._rightness += fingers.rightness - 0.5
        side = int(self._rightness > 0)
        positions_m = np.tile(RIGHT_DOWN_FORWARD @ rays[0] * self._range_m, (len(Joint), 1))
        confidence = np.zeros(len(Joint))
        pixels = np.tile(fingers.pixels[hands.WRIST], (len(Joint), 1))
        hand = _attach(fingers, side, self._lens, positions_m, confidence, pixels)
        body = Body.checked(
            time_s,
            positions_m,
            confidence,
            person_id=self._person_id,
            depth_trust=DEPTH_TRUST,
            hands=(UNSEEN_HAND, hand) if side else (hand, UNSEEN_HAND),
        )
        return _in_picture(body, pixels, (None, fingers) if side else (fingers, None))


def _attach(fingers: Fingers, side: int, lens: Lens, positions_m: Array, confidence: Array, pixels: Array) -> HandPose:
    """Writes the hand and thumb into a body's arrays, on its wrist."""
    points_m = fingers.world_m @ (RIGHT_DOWN_FORWARD @ lens.from_sight(fingers.pixels[hands.MIDDLE_KNUCKLE])).T
    joints = hands.hand_joints(side)
    rows = [hands.WRIST, hands.MIDDLE_KNUCKLE, hands.THUMB_TIP]
    positions_m[joints] = positions_m[joints.start] + points_m[rows] - points_m[hands.WRIST]
    confidence[joints] = SEEN
    pixels[joints][1:] = fingers.pixels[rows[1:]]
    return hands.hand_pose(points_m, side)


def _in_picture(body: Body, pixels: Array, both: Hands) -> Figure:
    joint_pixels = np.where(body.confidence[:, None] > MISSING, pixels, np.nan)
    if not any(both):
        return Figure(body, joint_pixels, None)
    unseen = np.full((21, 2), np.nan)
    return Figure(body, joint_pixels, np.array([unseen if hand is None else hand.pixels for hand in both]))
