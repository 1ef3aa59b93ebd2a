"""How far away each limb joint is, along the line of sight on which a flat picture shows it.

A joint is at P = d · u, for its unit ray u. The ranges d minimise, over one frame or many,

    Σ ((|P_b − P_a| − L) / σ)²        a bone keeps its length L
  + Σ ((d_b − d_a − guess) / σ)²      the network's own guess, which says which end is the nearer
  + Σ ((d_t − d_t−1) / σ)²            nothing jumps: neither a bone's slope nor the whole body
  + Σ (height of a planted ankle / σ)²

by Gauss-Newton. Axes are the camera's: right, down and forward. One picture cannot give a size, so everybody is
taken to be 1.7 m tall, and a child seems further off than they are.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from skeleton.body import Array
from skeleton.vectors import unit_rows

# The joints come in pairs, left then right: shoulders, elbows, wrists, hips, knees, ankles.
JOINTS = 12
SHOULDERS = slice(0, 2)
HIPS = slice(6, 8)
ANKLES = slice(10, 12)


class _Bone(NamedTuple):
    ends: tuple[tuple[int, int], ...]  # on each side of the body
    length_m: float  # of an adult
    give_m: float  # how much it seems to stretch, through soft joints and the network's error in the picture
    guess_error_m: float  # of the network's difference in depth between its ends


_BONES = (
    _Bone(((0, 2), (1, 3)), 0.28, 0.015, 0.10),
    _Bone(((2, 4), (3, 5)), 0.25, 0.015, 0.10),
    _Bone(((6, 8), (7, 9)), 0.42, 0.02, 0.10),
    _Bone(((8, 10), (9, 11)), 0.41, 0.02, 0.14),
    _Bone(((0, 6), (1, 7)), 0.50, 0.03, 0.12),
    _Bone(((0, 1),), 0.34, 0.025, 0.05),
    _Bone(((6, 7),), 0.20, 0.02, 0.04),
)
_KIND = np.array([kind for kind, bone in enumerate(_BONES) for _ in bone.ends])
_STARTS, _ENDS = np.array([ends for bone in _BONES for ends in bone.ends]).T
_ALONG = np.eye(JOINTS)[_ENDS] - np.eye(JOINTS)[_STARTS]  # (bones, joints): a bone's end less its start
_ADULT_M = np.array([bone.length_m for bone in _BONES])
_GIVE_M = np.array([bone.give_m for bone in _BONES])[_KIND]
_GUESS_ERROR_M = np.array([bone.guess_error_m for bone in _BONES])[_KIND]
_TRUNK = np.array([0.25, 0.25, 0, 0, 0, 0, 0.25, 0.25, 0, 0, 0, 0])

_SLOPE_M_S = 1.5  # how fast one end of a bone usually moves in depth, against the other
_TRUNK_SLOPE_M_S = 0.5
_SLOPES_M_S = np.where(_KIND < 4, _SLOPE_M_S, _TRUNK_SLOPE_M_S)
_TRAVEL_M_S = 1.0
_ADULT_WORTH_S = 0.5  # of bones seen square on
_ON_FLOOR_M = 0.03
_UPRIGHT_COSINE = 0.9  # of thigh, shin and trunk with the whole body's line
_TILT_ERROR_RAD = 0.1
_FLOOR_MEMORY_S = 20.0
_LONGEST_STEP_S = 0.2
_NEAREST_M = 0.2
_STEPS = 4


@dataclass(frozen=True, slots=True)
class Views:
    """One person in successive frames."""

    steps_s: Array  # (frames,): the time since the frame before
    rays: Array  # (frames, joints, 3), of unit length
    guess_m: Array  # (frames, joints, 3): the network's skeleton, about any origin, with z along the line of sight
    sureness: Array  # (frames, joints): of each ray, from near 0 where it is invented to 1
    guess_sureness: Array  # (frames,)

    def __getitem__(self, frames: slice) -> "Views":
        return Views(
            self.steps_s[frames],
            self.rays[frames],
            self.guess_m[frames],
            self.sureness[frames],
            self.guess_sureness[frames],
        )

    def bone_sureness(self) -> Array:
        return np.minimum(self.sureness[:, _STARTS], self.sureness[:, _ENDS])


class Proportions:
    """A person's bone lengths, learnt mostly from frames that show a bone square on."""

    def __init__(self) -> None:
        self._seen_s = np.full(len(_BONES), _ADULT_WORTH_S)
        self._sums_m_s = _ADULT_M * _ADULT_WORTH_S

    def lengths_m(self) -> Array:
        lengths_m: Array = self._sums_m_s / self._seen_s
        return lengths_m[_KIND] * (_ADULT_M @ self._seen_s) / self._sums_m_s.sum()  # type: ignore[no-any-return]

    def learn(self, views: Views, ranges_m: Array) -> None:
        """L² = across² + guess², whose error is give² + (guess_error · guess / L)²."""
        across_m = np.linalg.norm(_ALONG @ views.rays, axis=2) * (ranges_m @ np.abs(_ALONG.T) / 2)
        guess_m = views.guess_m[..., 2] @ _ALONG.T
        lengths_m = np.hypot(across_m, guess_m)
        slope_error = _GUESS_ERROR_M / _GIVE_M * guess_m / np.maximum(lengths_m, _GIVE_M)
        worth_s = views.bone_sureness() ** 2 / (1 + slope_error**2) * views.steps_s.clip(max=_LONGEST_STEP_S)[:, None]
        self._seen_s += np.bincount(_KIND, worth_s.sum(axis=0))
        self._sums_m_s += np.bincount(_KIND, (worth_s * lengths_m).sum(axis=0))


class Floor:
    """The plane in which a person's planted ankles lie, learnt while they stand upright.

    It passes through their mean place. Its normal n minimises Σ (n · (ankle − mean) / σ)² + (|n − upright| / σ)²: the
    body's own line at first, and more and more the ground that has been walked over.
    """

    def __init__(self) -> None:
        self._seen_s = 0.0
        self._upright = np.zeros(3)
        self._ankle_m = np.zeros(3)
        self._ankle_m2 = np.zeros((3, 3))

    def plane(self) -> tuple[Array, float] | None:
        """Up, and the height of the plane along it."""
        if self._seen_s < _LONGEST_STEP_S:
            return None
        mean_m = self._ankle_m / self._seen_s
        spread_m2 = self._ankle_m2 / self._seen_s - np.outer(mean_m, mean_m)
        stiffness = np.eye(3) + spread_m2 * (_TILT_ERROR_RAD / _ON_FLOOR_M) ** 2
        up = unit_rows(np.linalg.solve(stiffness, self._upright).astype(float))
        return up, float(up @ mean_m)

    def learn(self, views: Views, ranges_m: Array) -> None:
        points_m = views.rays * ranges_m[..., None]
        levels_m = points_m[:, [0, 6, 8, 10]] + points_m[:, [1, 7, 9, 11]]
        upright = unit_rows(levels_m[:, 0] - levels_m[:, 3])
        straightness = (unit_rows(levels_m[:, :3] - levels_m[:, 1:]) @ upright[..., None]).min(axis=(1, 2))
        standing = (straightness > _UPRIGHT_COSINE) & (views.sureness[:, ANKLES].min(axis=1) > 0.5)
        worth_s = standing * views.steps_s.clip(max=_LONGEST_STEP_S)
        ankles_m = points_m[:, ANKLES]
        lower_m = ankles_m[np.arange(len(ankles_m)), (ankles_m @ upright[..., None])[..., 0].argmin(axis=1)]
        kept = np.exp(-worth_s.sum() / _FLOOR_MEMORY_S)
        self._seen_s = self._seen_s * kept + worth_s.sum()
        self._upright = self._upright * kept + worth_s @ upright
        self._ankle_m = self._ankle_m * kept + worth_s @ lower_m
        self._ankle_m2 = self._ankle_m2 * kept + (lower_m.T * worth_s) @ lower_m


def solve_ranges(views: Views, lengths_m: Array, floor: tuple[Array, float] | None, before_m: Array | None) -> Array:
    """The ranges (frames, joints). `before_m` are those of the frame before the first, if there was one."""
    sureness = views.bone_sureness()
    guess_m = views.guess_m[..., 2] @ _ALONG.T
    length_weights = (sureness / _GIVE_M) ** 2
    guess_weights = (views.guess_sureness[:, None] / _GUESS_ERROR_M) ** 2
    guess_hessian = (_ALONG.T * guess_weights[:, None]) @ _ALONG
    steps_s2 = views.steps_s[:, None, None] ** 2
    links = ((_ALONG.T / _SLOPES_M_S**2) @ _ALONG + np.outer(_TRUNK, _TRUNK) / _TRAVEL_M_S**2) / steps_s2
    if before_m is None:
        links[0] = 0.0
    ranges_m = _first_ranges_m(views, lengths_m, sureness)
    for _ in range(_STEPS):
        bones_m = _ALONG @ (views.rays * ranges_m[..., None])
        now_m = np.sqrt((bones_m**2).sum(axis=2)) + 1e-6
        jacobian = (bones_m / now_m[..., None]) @ views.rays.transpose(0, 2, 1) * _ALONG
        stretch_m = now_m - lengths_m
        weights = length_weights / (1 + length_weights * stretch_m**2 / 9)
        weighted = jacobian.transpose(0, 2, 1) * weights[:, None]
        # A bone that is too long even when square on is held there by the second derivative alone.
        curvature = weights * stretch_m.clip(min=0) / now_m
        hessian = weighted @ jacobian + (_ALONG.T * curvature[:, None]) @ _ALONG + guess_hessian
        gradient = (weighted @ stretch_m[..., None])[..., 0] + (
            guess_weights * (ranges_m @ _ALONG.T - guess_m)
        ) @ _ALONG
        if floor is not None:
            _add_floor(hessian, gradient, views, ranges_m, floor)
        moves_m = np.diff(ranges_m, axis=0, prepend=ranges_m[:1] if before_m is None else before_m[None])
        pulls = (links @ moves_m[..., None])[..., 0]
        gradient += pulls
        gradient[:-1] -= pulls[1:]
        hessian += links
        hessian[:-1] += links[1:]
        ranges_m = np.maximum(ranges_m - _solve_chain(hessian, -links[1:], gradient), _NEAREST_M)
    return ranges_m


def _first_ranges_m(views: Views, lengths_m: Array, sureness: Array) -> Array:
    """The network's skeleton at the distance at which it looks as large as it does."""
    guess_m = _ALONG @ views.guess_m
    across = np.linalg.norm(guess_m[..., :2], axis=2) / (np.linalg.norm(guess_m, axis=2) + 1e-6)
    angles_rad = np.linalg.norm(_ALONG @ views.rays, axis=2)
    distance_m = (sureness * across * lengths_m).sum(axis=1) / ((sureness * angles_rad).sum(axis=1) + 1e-9)
    depths_m = views.guess_m[..., 2]
    return np.maximum(depths_m + (distance_m - depths_m @ _TRUNK)[:, None], _NEAREST_M)  # type: ignore[no-any-return]


def _add_floor(hessian: Array, gradient: Array, views: Views, ranges_m: Array, floor: tuple[Array, float]) -> None:
    """An ankle near the floor is drawn on to it. The pull fades with height, so that a foot can be lifted."""
    up, level_m = floor
    slopes = views.rays[:, ANKLES] @ up
    heights_m = slopes * ranges_m[:, ANKLES] - level_m
    weights = (views.sureness[:, ANKLES] / _ON_FLOOR_M / (1 + (heights_m / (2 * _ON_FLOOR_M)) ** 2)) ** 2
    gradient[:, ANKLES] += weights * slopes * heights_m
    ankles = np.arange(JOINTS)[ANKLES]
    hessian[:, ankles, ankles] += weights * slopes**2


def _solve_chain(blocks: Array, links: Array, right: Array) -> Array:
    """Solves a symmetric system with `blocks` down its diagonal and `links` beside them."""
    blocks = blocks + 1e-3 * np.eye(JOINTS)
    if not len(links):
        return np.linalg.solve(blocks[0], right[0])[None]
    columns = np.zeros((len(blocks), 3 * JOINTS, JOINTS))
    columns[:, :JOINTS] = blocks
    columns[:-1, JOINTS : 2 * JOINTS] = links
    within = np.arange(JOINTS)
    bands = columns[:, np.arange(2 * JOINTS)[:, None] + within, within].transpose(1, 0, 2).reshape(2 * JOINTS, -1)
    solution: Array = solveh_banded(bands, right.ravel(), lower=True)
    return solution.reshape(right.shape)
