"""Finds where a known skeleton lies in rows of numbers, by the lengths of the bones that would result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recordings import anatomy
from recordings.clip import RecordingError
from recordings.joint_names import joint_sources
from recordings.skeletons import SKELETONS, Skeleton
from recordings.take import LARGEST_COORDINATE
from skeleton import Joint
from skeleton.body import Array

FEWEST_FRAMES = 4  # with fewer, bones cannot be seen to keep their length
MOST_VALUES_A_JOINT = 20
_MOST_LEADING_VALUES = 200
_JUDGED_FRAMES = 48
_SCREENED_FRAMES = 5
# Of `anatomy.misfit`. Set on the real clips that the tests lay out anew.
_WORST_MISFIT = 0.65
_CLEARLY_WORSE = 1.25  # times the best
_WORST_SCREENED = 0.4  # of `anatomy.disproportion`
_FARTHEST_NEIGHBOUR_M = 0.6  # no point of a skeleton is farther than this from all the others
_THINNEST_M = 0.02
_Columns = NDArray[np.intp]


@dataclass(frozen=True)
class Placement:
    """column(joint, axis) = first + joint · joint_step + axis · axis_step, in a frame's rows laid end to end."""

    skeleton: Skeleton
    first: int
    joint_step: int
    axis_step: int = 1
    rows_each: int = 1

    @property
    def columns(self) -> _Columns:
        """(joints, 3)"""
        joints = np.arange(len(self.skeleton.joint_names))
        return self.first + joints[:, None] * self.joint_step + np.arange(3) * self.axis_step

    @property
    def limb_columns(self) -> tuple[int, ...]:
        """Two placements that share these move a robot alike."""
        return tuple(self.columns[_limb_places(self.skeleton.joint_names)].ravel().tolist())

    def is_shifted(self, other: "Placement") -> bool:
        """Whether the two differ in nothing but where they start."""
        return replace(self, first=other.first) == other

    def __str__(self) -> str:
        if self.axis_step > 1:
            how = "every x, then every y, then every z"
        elif self.rows_each > 1:
            how = "a row for each joint"
        else:
            how = f"{self.joint_step} values a joint"
        return f"{self.skeleton.name} ({how}, with the first x as value {self.first + 1})"


@dataclass(frozen=True)
class Fit:
    placement: Placement
    misfit: float
    has_score_axis: bool  # it may have taken a confidence for a coordinate

    @property
    def assumptions(self) -> list[str]:
        skeleton = self.placement.skeleton
        names = skeleton.joint_names
        notes = [
            f"The joints were found by their bone lengths: {self.placement}.",
            f"The {len(names)} joints are in the order of {skeleton.title}: {', '.join(names[:6])} and so on.",
        ]
        if skeleton.name.startswith("nite"):
            notes.append("NiTE often records a mirror image. If the robot moves the wrong arm, give --mirror.")
        return notes


def skeletons_to_try(format: str | None) -> list[Skeleton]:
    return [SKELETONS[format]] if format in SKELETONS else list(SKELETONS.values())


def fits_in_frames(frames: Array, skeletons: Iterable[Skeleton]) -> list[Fit]:
    """For (frames, values): each joint's values together, or each axis's."""
    width = frames.shape[1]
    judged = _judged(frames)
    fits: list[Fit] = []
    for skeleton in skeletons:
        count = len(skeleton.joint_names)
        steps = [(joint_step, 1) for joint_step in range(3, MOST_VALUES_A_JOINT + 1)]
        for joint_step, axis_step in (*steps, (1, count)):
            span = (count - 1) * joint_step + 2 * axis_step + 1
            firsts = range(min(width - span, _MOST_LEADING_VALUES) + 1)
            fits += _good(judged, [Placement(skeleton, first, joint_step, axis_step) for first in firsts])
    return fits


def fits_in_rows(rows: Array, skeletons: Sequence[Skeleton]) -> list[Fit]:
    """For a table with a row for each frame, for each joint, or for each axis."""
    width = rows.shape[1]
    fits = fits_in_frames(rows, skeletons)
    for skeleton in skeletons:
        count = len(skeleton.joint_names)
        if width <= 2 * MOST_VALUES_A_JOINT:
            by_joint = [Placement(skeleton, first, width, rows_each=count) for first in range(width - 2)]
            fits += _good(_judged(as_frames(rows, count)), by_joint)
        if count <= width < 2 * count:
            by_axis = [Placement(skeleton, first, 1, width, rows_each=3) for first in range(width - count + 1)]
            fits += _good(_judged(as_frames(rows, 3)), by_axis)
    return fits


def as_frames(rows: Array, rows_each: int) -> Array:
    count = len(rows) // rows_each
    return rows[: count * rows_each].reshape(count, rows_each * rows.shape[1])


def contenders(fits: Iterable[Fit]) -> list[Fit]:
    """The best, and those that are nearly as good and read other limbs. Of two that agree, the fuller skeleton."""
    by_limbs: dict[tuple[int, ...], Fit] = {}
    for fit in sorted(fits, key=lambda fit: len(fit.placement.skeleton.joint_names)):
        by_limbs[fit.placement.limb_columns] = fit
    ranked = sorted(by_limbs.values(), key=lambda fit: fit.misfit)
    ranked = [fit for fit in ranked if not any(_is_shadow_of(fit, other) for other in ranked)]
    return [fit for fit in ranked if fit.misfit <= _CLEARLY_WORSE * ranked[0].misfit]


def _is_shadow_of(fit: Fit, other: Fit) -> bool:
    """Whether it is the other, shifted onto a score. Without the noise in depth, it may even fit better."""
    return fit.placement.is_shifted(other.placement) and fit.has_score_axis and not other.has_score_axis


def side_by_side(best: Fit, fits: Iterable[Fit]) -> list[Placement]:
    """The best fit and its like in other columns of the same row, from left to right: one for each person."""
    people = [best.placement]
    for fit in sorted(fits, key=lambda fit: (fit.has_score_axis, fit.misfit)):
        span = np.ptp(fit.placement.columns)
        is_clear = all(abs(fit.placement.first - person.first) > span for person in people)
        if is_clear and fit.placement.is_shifted(best.placement):
            people.append(fit.placement)
    return sorted(people, key=lambda person: person.first)


def only_fit(path: Path, fits: Sequence[Fit]) -> Fit:
    """Of one or more contenders."""
    best, *others = fits
    if not others:
        return best
    names = dict.fromkeys(fit.placement.skeleton.name for fit in fits)
    choice = " or ".join(names) if len(names) > 1 else "and a layout file (see docs/formats.md)"
    raise RecordingError(
        f"{path}: names no joints, and its bone lengths fit both {best.placement} and {others[0].placement}. "
        f"Say which with --format {choice}."
    )


def state_columns(frames: Array, placement: Placement) -> dict[int, int]:
    """By joint, the column of a Kinect's tracking state: 0, 1 or 2, and mostly 2. Empty if there is none."""
    xs = placement.columns[:, 0]
    spare = placement.joint_step - 3
    beside = [*range(3, 3 + spare), *range(-spare, 0)]
    after_all = placement.columns.max() + 1 + np.arange(len(xs))
    judged = _judged(frames)
    for columns in (*(xs + offset for offset in beside), after_all):
        if columns.min() >= 0 and columns.max() < frames.shape[1]:
            states = judged[:, columns]
            if np.isin(states[~np.isnan(states)], (0, 1, 2)).all() and np.mean(states == 2) > 1 / 3:
                return dict(enumerate(columns.tolist()))
    return {}


@cache
def _pairs(joint_names: tuple[str, ...]) -> _Columns:
    """(2, joints): the two points whose middle each of our joints is. -1 where the skeleton lacks it."""
    sources = joint_sources(joint_names)
    return np.array([sources.get(joint, (-1, -1)) for joint in Joint]).T


def _limb_places(joint_names: tuple[str, ...]) -> _Columns:
    return _pairs(joint_names)[0, anatomy.LIMB_JOINTS]


def _judged(frames: Array) -> Array:
    """Some frames from all through the sample, passing over those with nobody in them."""
    sound = np.where(np.abs(frames) < LARGEST_COORDINATE, frames, np.nan)
    filled = (np.nan_to_num(sound) != 0).sum(axis=1)
    tracked = sound[filled > 0.7 * filled.max(initial=0)]
    return np.asarray(tracked[:: len(tracked) // _JUDGED_FRAMES + 1])


def _good(frames: Array, placements: Sequence[Placement]) -> Iterator[Fit]:
    """The placements differ only in `first`, so all are screened at once, on a few frames."""
    if not placements or len(frames) < FEWEST_FRAMES:
        return
    few = frames[:: max(len(frames) // _SCREENED_FRAMES, 1)]
    shifts = np.array([placement.first - placements[0].first for placement in placements])
    places, other_places = _pairs(placements[0].skeleton.joint_names)
    poses = few[:, placements[0].columns[places] + shifts[:, None, None]].reshape(-1, len(Joint), 3)
    poses[:, (places < 0) | (places != other_places)] = np.nan
    passes = anatomy.disproportion(poses) < _WORST_SCREENED
    passes[passes] = anatomy.assembled(poses[passes])
    screened = passes.reshape(len(few), -1)
    for index in np.flatnonzero(screened.mean(axis=0) > 1 / 3).tolist():
        points = frames[:, placements[index].columns]
        misfit = _misfit(points, placements[index].skeleton)
        if misfit < _WORST_MISFIT:
            yield Fit(placements[index], misfit, _has_score_axis(points))


def _misfit(points: Array, skeleton: Skeleton) -> float:
    """Of (frames, the skeleton's joints, 3)."""
    pairs = _pairs(skeleton.joint_names)
    poses = points[:, pairs].mean(axis=1)
    poses[:, pairs[0] < 0] = np.nan
    misfit = anatomy.misfit(poses)
    if not misfit < _WORST_MISFIT:
        return np.inf
    points_m = points / anatomy.size(poses)
    return np.inf if _is_flat(points_m) or _has_stray_point(points_m) else misfit


def _is_flat(points_m: Array) -> bool:
    """A state or a joint's number taken for an axis leaves the body's shadow, which has human proportions too."""
    steps_m = np.diff(points_m, axis=1)
    is_even = np.abs(np.diff(steps_m, axis=1)) < 1e-9
    spreads_m = np.nan_to_num(np.abs(points_m - points_m[:, :1])).max(axis=(0, 1))
    return bool((is_even.mean(axis=(0, 1)) > 0.7).any() or (spreads_m < _THINNEST_M).any())


def _has_score_axis(points: Array) -> bool:
    """Whether all of one axis's values are from 0 to 1, or are 0, 1 and 2."""
    is_score = ~((points < 0) | (points > 1)) | (points == 2)
    return bool(is_score.all(axis=(0, 1)).any())


def _has_stray_point(points_m: Array) -> bool:
    """One column early or late, the limbs can still look right, but a time or a label lands in an end joint."""
    tracked_m = np.where(points_m.any(axis=-1, keepdims=True), points_m, np.nan)
    distances_m = np.linalg.norm(tracked_m[:, :, None] - tracked_m[:, None], axis=-1)
    is_far = distances_m > _FARTHEST_NEIGHBOUR_M
    is_alone = is_far.any(axis=2) & ((distances_m <= _FARTHEST_NEIGHBOUR_M).sum(axis=2) == 1)
    return bool((is_alone.mean(axis=0) > 0.5).any())
