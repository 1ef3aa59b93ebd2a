"""A motion lab's labelled points as joints: keypoints as they are, and joint centres estimated from skin markers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from recordings.axes import Axis, AxisConvention
from recordings.clip import RecordingError
from recordings.clock import FrameClock
from recordings.formats import marker_sets
from recordings.joint_names import joint_sources, lacking, names_of
from recordings.take import LARGEST_COORDINATE, RawBody, Record, Take
from skeleton import Joint
from skeleton.body import MISSING, SEEN, Array
from skeleton.vectors import unit_rows

Points = Callable[[Iterable[int]], Iterator[Array | None]]  # by frame number: (markers, 3), or None if damaged
_SAMPLE_FRAMES = 40
_LEAST_SEEN_SHARE = 0.5  # as often as the usual marker. Those of a static trial stay in the file as empty columns
_SIDES = {"LEFT": 1, "RIGHT": -1}
# Bell's hip centre, from the middle of the front markers and in units of their distance: forward, outward and up
_HIP_CENTRE = np.array([-0.19, 0.36, -0.30])
# Estimated, in units of the distance between the shoulders
_SHOULDER_DROP = 0.17
_INWARD = {"HIP": 0.22, "KNEE": 0.14, "ANKLE": 0.10}
_ESTIMATED = (
    "The markers are on the skin, so the joint centres are estimated from them and may be some centimetres off."
)


@dataclass
class _Subject:
    """How one person's joints follow from the markers."""

    means: dict[Joint, list[int]] = field(default_factory=dict)  # each joint starts as the middle of these
    on_skin: set[Joint] = field(default_factory=set)  # and these are then moved into the body
    pelvis: tuple[list[int], ...] = ()  # the left front, right front and back markers, if the hips come from them
    has_markers: bool = False
    head: tuple[list[int], ...] = ()  # the markers at its front, and at its back

    @property
    def joints(self) -> set[Joint]:
        return {*self.means, *((Joint.LEFT_HIP, Joint.RIGHT_HIP) if self.pelvis else ())}

    def pose(self, points: Array) -> Array:
        pose = np.full((len(Joint), 3), np.nan)
        for joint, markers in self.means.items():
            pose[joint] = points[markers].sum(axis=0) / len(markers)
        if self.pelvis:
            pose[[Joint.LEFT_HIP, Joint.RIGHT_HIP]] = _hips(*(points[markers].mean(axis=0) for markers in self.pelvis))
        if self.on_skin:
            pose += self._into_body(pose)
        return pose

    def facing(self, points: Array) -> Array | None:
        if not self.head:
            return None
        front, back = (points[markers].mean(axis=0) for markers in self.head)
        return np.asarray(front - back)

    def _into_body(self, pose: Array) -> Array:
        """Shoulders go down the trunk, and outer leg markers toward the other leg. A gap leaves them on the skin."""
        shoulders = pose[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]]
        hips = pose[[Joint.LEFT_HIP, Joint.RIGHT_HIP]]
        width = np.linalg.norm(shoulders[0] - shoulders[1])
        down = unit_rows(hips.mean(axis=0) - shoulders.mean(axis=0))
        leftward = unit_rows(hips[0] - hips[1])
        moves = np.zeros_like(pose)
        for joint in self.on_skin:
            side, _, part = joint.name.partition("_")
            moves[joint] = _SHOULDER_DROP * down if part == "SHOULDER" else -_SIDES[side] * _INWARD[part] * leftward
        return np.asarray(np.nan_to_num(moves * width))


def marker_take(
    path: Path, format: str, *, labels: Sequence[str], points: Points, count: int, clock: FrameClock, up: Axis
) -> Take:
    if not count:
        raise RecordingError(f"{path}: has a header but no frames. Export it again.")
    subjects = _subjects(path, labels, _mostly_seen(points, count, len(labels)))
    joints = sorted(set.union(*(subject.joints for subject in subjects.values())))

    def bodies(markers: Array) -> Iterator[RawBody]:
        for person_id, subject in enumerate(subjects.values()):
            pose = subject.pose(markers)[joints]
            is_seen = ~np.isnan(pose[:, 0])
            if is_seen.any():
                yield RawBody(pose, np.where(is_seen, SEEN, MISSING), person_id, facing=subject.facing(markers))

    def records(numbers: Iterable[int]) -> Iterator[Record]:
        for markers in points(numbers):
            yield None if markers is None else list(bodies(_with_gaps(markers)))

    assumptions = [_ESTIMATED] if any(subject.has_markers for subject in subjects.values()) else []
    if len(subjects) > 1:
        assumptions.append(f"The people are {', '.join(f'{n} for {name!r}' for n, name in enumerate(subjects))}.")
    return Take(
        path=path,
        format=format,
        joint_names=names_of(joints),
        count=count,
        records=records,
        clock=clock,
        convention=AxisConvention(up=up, left_handed=False, has_sensor=False),
        people=tuple(range(len(subjects))),
        assumptions=assumptions,
    )


def _with_gaps(markers: Array) -> Array:
    """NaN for a marker that was not seen, which some systems write as zeros."""
    is_seen = np.asarray((np.abs(markers) < LARGEST_COORDINATE).all(axis=1) & markers.any(axis=1))
    return np.where(is_seen[:, None], markers, np.nan)


def _mostly_seen(points: Points, count: int, marker_count: int) -> list[int]:
    seen = np.zeros(marker_count)
    for markers in points(range(0, count, count // _SAMPLE_FRAMES + 1)):
        if markers is not None:
            seen += ~np.isnan(_with_gaps(markers)[:, 0])
    usual = np.median(seen[seen > 0]) if seen.any() else 1
    return [marker for marker in range(marker_count) if seen[marker] >= _LEAST_SEEN_SHARE * usual]


def _subjects(path: Path, labels: Sequence[str], seen: list[int]) -> dict[str, _Subject]:
    """By the name before the colon in their labels. Props, and people without arms, are left out."""
    groups: dict[str, dict[str, int]] = {}
    for marker in seen:
        name, _, label = labels[marker].strip().rpartition(":")
        groups.setdefault(name, {}).setdefault(label, marker)
    if not groups:
        raise RecordingError(f"{path}: no marker has a position in it. Reconstruct the trial, and export it again.")
    subjects = {name: _subject(markers) for name, markers in groups.items()}
    absent = {name: lacking(names_of(subject.joints)) for name, subject in subjects.items()}
    if all(absent.values()):
        nearest = min(absent, key=lambda name: len(absent[name]))
        raise RecordingError(
            f"{path}: has no marker that we know, seen in most frames, for the {', '.join(absent[nearest])}. "
            f"Its labels start {', '.join(map(repr, list(groups[nearest])[:4]))}. Both arms are needed: "
            "see docs/formats.md for the labels."
        )
    return {name: subject for name, subject in subjects.items() if not absent[name]}


def _subject(by_label: dict[str, int]) -> _Subject:
    prefix = next(iter(by_label)).partition("_")[0] + "_"  # a subject's name with no colon
    if not all(label.startswith(prefix) for label in by_label):
        prefix = ""
    markers = {marker_sets.plain(label.removeprefix(prefix)): marker for label, marker in by_label.items()}
    pelvis = marker_sets.pelvis_markers(markers)
    head = marker_sets.head_markers(markers)
    labels = list(by_label)
    sources = joint_sources(labels)
    # `RShoulder` is a joint centre to a pose model, and a marker on the skin to a lab. OpenCap writes both kinds.
    has_keypoint_trunk = "neck" in markers and Joint.LEFT_HIP in sources
    if not lacking(labels) and (has_keypoint_trunk or not pelvis):
        means = {joint: [by_label[labels[place]] for place in pair] for joint, pair in sources.items()}
        return _Subject(means, head=head)
    subject = _Subject(has_markers=True, head=head)
    for joint in Joint:
        found, on_skin = marker_sets.joint_markers(joint, markers)
        if pelvis and joint.name.endswith("HIP") and (on_skin or not found):
            subject.pelvis = pelvis
        elif found:
            subject.means[joint] = found
            if on_skin:
                subject.on_skin.add(joint)
    return subject


def _hips(left: Array, right: Array, back: Array) -> Array:
    """hip = front + width · (−0.19 forward ± 0.36 leftward − 0.30 up), for the left and the right."""
    front = (left + right) / 2
    leftward = unit_rows(left - right)
    forward = unit_rows(front - back - leftward * ((front - back) @ leftward))
    axes = np.array([forward, leftward, np.cross(forward, leftward)])
    offsets = np.array([_HIP_CENTRE, _HIP_CENTRE * (1, -1, 1)])
    return np.asarray(front + np.linalg.norm(left - right) * offsets @ axes)
