"""Turns a parser's `Take` into a `Clip`: our joints, metres and axes, a sound clock, and a list of what is wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from recordings import anatomy
from recordings.axes import FileTransform, infer_transform
from recordings.clip import SAME_TIME_S, Clip, RecordingError
from recordings.clock import timeline
from recordings.faces import FaceReader
from recordings.glitches import GlitchSurvey
from recordings.joint_names import joint_sources, lacking
from recordings.take import LARGEST_COORDINATE, RawBody, Record, Take
from skeleton import Body, Frame, Joint
from skeleton.body import MISSING, OTHER_SIDE, SEEN, Array, Direction

_READ_WHOLE_FRAMES = 1500  # of a longer file only a sample is read on opening
_SAMPLE_FRAMES = 500
_COMPARED_FRAMES = 8
_FACE_FRAMES = 100
_BLOCK_FRAMES = 256  # checked as one array
_COLLAPSED = "Tracking has collapsed, leaving a shrunken or misshapen body,"

_Timed = tuple[float, Record]  # the time is NaN for a record that the clock drops


class NotABodyError(RecordingError):
    """The file was parsed, but its numbers make no person. Another layout may still fit."""


class _JointMap:
    """Picks our joints out of a file's, and leaves NaN wherever there is no believable position."""

    def __init__(self, take: Take) -> None:
        sources = joint_sources(take.joint_names)
        self.has = np.array([joint in sources for joint in Joint])
        self.expected = self.has  # those whose absence from a frame is a fault
        self.pairs = np.array([sources.get(joint, (0, 0)) for joint in Joint]).T  # (2, joints): each is their middle
        self._zero_is_missing = take.convention is not None and not take.convention.animated

    def confidence(self, raw: RawBody) -> Array:
        stated = SEEN if raw.confidence is None else raw.confidence[self.pairs].min(axis=0)
        return np.where(self.has, stated, MISSING)

    def pose(self, raw: RawBody) -> Array:
        points = raw.points
        sound = np.asarray((np.abs(points) < LARGEST_COORDINATE).all(axis=1))
        if self._zero_is_missing:
            tracked = np.asarray(points.any(axis=1))
            root = self.pairs[0, Joint.PELVIS]
            if not tracked[root] and sound.all() and tracked.sum() == len(points) - 1:
                tracked[root] = _surround_origin(points)  # they are then measured from the root
            sound &= tracked
        sound_points = np.where(sound[:, None], points, np.nan)
        pose: Array = sound_points[self.pairs].sum(axis=0) / 2
        pose[~(self.confidence(raw) > MISSING)] = np.nan
        return pose


def _surround_origin(points: Array) -> bool:
    return bool(np.abs(points.mean(axis=0)).max() < 2 * points.std(axis=0).max())


def to_clip(take: Take, fps: float | None) -> Clip:
    if absent := lacking(take.joint_names):
        raise NotABodyError(
            f"{take.path}: has no joint for the {', '.join(absent)}. See docs/formats.md for the names."
        )
    count = _whole_frames(take)
    problems = list(take.problems)
    if count < take.count:
        problems.append("The last frame is cut off, and was dropped.")

    joints = _JointMap(take)
    read_whole = count <= _READ_WHOLE_FRAMES
    numbers = np.arange(count) if read_whole else _sample_numbers(count)
    sample = list(take.records(numbers))
    if take.convention is not None and not any(sample):
        cause = "nobody is tracked in it" if [] in sample else f"its frames are damaged, or not those of {take.format}"
        raise NotABodyError(f"{take.path}: {cause}. Record or copy it again.")
    if take.convention is None:  # our own CSV has columns even for the joints that its source never had
        poses = _stacked([joints.pose(raw) for raw in _raw_bodies(sample)])
        joints.expected = np.asarray(~np.isnan(poses).all(axis=(0, 2)))
    transform = _transform(take, joints, sample)
    faces = FaceReader(take.joint_names, transform.matrix)
    faces.learn_front(
        (raw.head_axes, _sided(joints.pose(raw) @ transform.matrix, transform))
        for raw in _raw_bodies(sample[:: len(sample) // _FACE_FRAMES + 1])
        if raw.head_axes is not None
    )
    times = timeline(take.path, take.clock, count=count, fps=fps)
    problems += times.problems
    record_times_s = np.full(count, np.nan)
    record_times_s[times.records] = times.times_s

    def stream(start_s: float) -> Iterator[Frame]:
        first = int(np.searchsorted(times.times_s, start_s - SAME_TIME_S))
        records = take.records(times.records[first:])
        for time_s, record in zip(map(float, times.times_s[first:]), records, strict=True):
            bodies = (_body(raw, joints, transform, faces, time_s=time_s) for raw in record or ())
            yield Frame(time_s, tuple(body for body in bodies if body is not None))

    def scan() -> tuple[str, ...]:
        timed = zip(record_times_s, take.records(range(count)), strict=True)
        return (*problems, *_faults(timed, joints, transform, GlitchSurvey()))

    survey = GlitchSurvey(sample=not read_whole)
    faults = _faults(zip(record_times_s[numbers], sample, strict=True), joints, transform, survey)
    return Clip(
        path=take.path,
        format=take.format,
        frame_count=len(times.records),
        duration_s=float(times.times_s[-1]),
        people=_people_in(sample, joints) if read_whole else take.people,
        assumptions=(*take.assumptions, *transform.assumptions, *times.assumptions),
        problems=(*problems, *faults),
        stream=stream,
        scan=None if read_whole else scan,
        false_bodies=survey.false_bodies(),
    )


def sampled_limbs(take: Take) -> Array:
    """The limbs' joints in a few frames, as its file has them: enough to tell two readings apart."""
    joints = _JointMap(take)
    records = take.records(range(0, take.count, take.count // _COMPARED_FRAMES + 1))
    return np.array([raw.points[joints.pairs[0, anatomy.LIMB_JOINTS]] for raw in _raw_bodies(records)])


def _whole_frames(take: Take) -> int:
    count = take.count
    if count and next(take.records([count - 1])) is None:
        count -= 1
    if not count:
        raise NotABodyError(f"{take.path}: holds no whole frame. Record or copy it again.")
    return count


def _sample_numbers(count: int) -> NDArray[np.int64]:
    """Seeded, and not evenly spaced, so that they cannot fall in step with a pattern in the file."""
    return np.sort(np.random.default_rng(0).choice(count, _SAMPLE_FRAMES, replace=False))


def _raw_bodies(records: Iterable[Record]) -> Iterator[RawBody]:
    for record in records:
        yield from record or ()


def _people_in(records: Iterable[Record], joints: _JointMap) -> tuple[int, ...]:
    in_view = (raw for raw in _raw_bodies(records) if not np.isnan(joints.pose(raw)).all())
    return tuple(dict.fromkeys(raw.person_id for raw in in_view))


def _stacked(poses: list[Array]) -> Array:
    return np.reshape(poses, (-1, len(Joint), 3))


def _transform(take: Take, joints: _JointMap, sample: list[Record]) -> FileTransform:
    if take.convention is None:
        return FileTransform(np.eye(3), reach_m=np.inf)
    poses = [joints.pose(raw) for raw in _raw_bodies(sample)]
    try:
        return infer_transform(_stacked(poses), take.convention)
    except ValueError as reason:
        raise NotABodyError(
            f"{take.path}: read as {take.format}, its numbers make no human body: {reason}. "
            "Check the file, or describe its layout with --format."
        ) from None


def _transformed(pose: Array, transform: FileTransform) -> Array:
    """In metres and our axes, with NaN for any joint that is out of its body's reach."""
    pose_m = pose @ transform.matrix
    known_m = pose_m[~np.isnan(pose_m[:, 0])]
    if len(known_m):
        median_m = np.sort(known_m, axis=0)[len(known_m) // 2]
        out_of_reach = np.abs(pose_m - median_m).max(axis=1) > transform.reach_m
        pose_m[out_of_reach] = np.nan
    return pose_m


def _body(
    raw: RawBody, joints: _JointMap, transform: FileTransform, faces: FaceReader, *, time_s: float
) -> Body | None:
    pose_m = _transformed(joints.pose(raw), transform)
    return _checked_body(raw, pose_m, joints.confidence(raw), transform, time_s=time_s, gaze=faces.gaze(raw))


def _sided(by_joint: Array, transform: FileTransform) -> Array:
    return by_joint[OTHER_SIDE] if transform.swap_sides else by_joint


def _checked_body(
    raw: RawBody,
    pose_m: Array,
    confidence: Array,
    transform: FileTransform,
    *,
    time_s: float,
    gaze: Direction | None = None,
) -> Body | None:
    body = Body.checked(
        time_s,
        _sided(pose_m, transform),
        _sided(confidence, transform),
        person_id=raw.person_id,
        hands_closed=raw.hands_closed,
        floor_up=raw.floor_up,
        depth_trust=raw.depth_trust,
        hands=raw.hands,
        gaze=gaze,
    )
    return body if body.confidence.any() else None


def _faults(records: Iterable[_Timed], joints: _JointMap, transform: FileTransform, survey: GlitchSurvey) -> list[str]:
    counts: Counter[str] = Counter()
    total = 0
    records = iter(records)
    while block := list(islice(records, _BLOCK_FRAMES)):
        total += len(block)
        counts.update(_count_faults(block, joints, transform, survey))
    of_what = "sampled frames" if survey.is_of_sample else "frames"
    faults = [f"{fault} in {count} of {total} {of_what}." for fault, count in counts.items() if count]
    return faults + survey.problems()


def _count_faults(
    block: list[_Timed], joints: _JointMap, transform: FileTransform, survey: GlitchSurvey
) -> Counter[str]:
    """For each fault, the number of frames that have it. The survey is shown them on the way."""
    counts: Counter[str] = Counter()
    poses_m = []
    frame_of_pose = []
    for number, (time_s, record) in enumerate(block):
        found = set()
        bodies = []
        if record is None:
            found.add("Damaged data, such as a row of the wrong length, leaves nobody")
        elif not record:
            found.add("Nobody is tracked")
        for raw in record or ():
            pose = joints.pose(raw)
            pose_m = _transformed(pose, transform)
            poses_m.append(pose_m)
            frame_of_pose.append(number)
            confidence = joints.confidence(raw)
            found |= _faults_of(raw, joints, confidence, pose=pose, pose_m=pose_m)
            bodies.append(_checked_body(raw, pose_m, confidence, transform, time_s=float(time_s)))
        if time_s >= 0:
            survey.add([body for body in bodies if body is not None])
        counts.update(sorted(found))
    collapsed_frames = set(compress(frame_of_pose, anatomy.collapsed(_stacked(poses_m))))
    counts[_COLLAPSED] = len(collapsed_frames)
    return counts


def _faults_of(raw: RawBody, joints: _JointMap, confidence: Array, *, pose: Array, pose_m: Array) -> set[str]:
    lost = np.isnan(pose[:, 0])
    tracked = joints.pairs[:, joints.has & (confidence != MISSING)]
    found = set()
    if not np.isfinite(raw.points[tracked]).all():
        found.add("Values that are empty, NaN, infinite or not numbers leave joints missing")
    elif not raw.points[joints.pairs].any():
        found.add("A body of all zeros counts as nobody")
    elif lost[joints.expected].any():
        found.add("Some joints are not tracked")
    if (np.isnan(pose_m[:, 0]) & ~lost).any():
        found.add("Joints metres away from their body count as missing")
    return found
