"""What a parser finds in a file, before units, axes and time are settled."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recordings.axes import AxisConvention
from recordings.clock import FrameClock
from recordings.text import TextFile
from skeleton.body import UNSEEN_HANDS, Array, HandPoses

Spans = NDArray[np.int64]  # (records, 2): the byte offsets at which each starts and ends
LARGEST_COORDINATE = 1e9  # in any unit; a larger number is damage
KINECT_TRACKED = 2  # a joint's state; 1 is inferred and 0 is not tracked
_KINECT_HAND_CLOSED: dict[float | None, bool] = {2: False, 3: True}


@dataclass(frozen=True, slots=True)
class RawBody:
    """One person in one record, in the file's own joints, unit and axes."""

    points: Array  # (joints, 3)
    confidence: Array | None = None  # None if the file does not say
    person_id: int = 0
    hands_closed: tuple[bool | None, bool | None] = (None, None)
    floor_up: tuple[float, float, float] | None = None
    depth_trust: float = 1.0
    hands: HandPoses = UNSEEN_HANDS
    facing: Array | None = None  # where the face points, at any length
    head_axes: Array | None = None  # (3, 3), as columns, of which any may be its front


Record = list[RawBody] | None  # None if it is damaged
Records = Callable[[Iterable[int]], Iterator[Record]]


@dataclass(frozen=True, kw_only=True)
class Take:
    """A file's records, one for each frame, and what it says of them."""

    path: Path
    format: str
    joint_names: Sequence[str]
    count: int
    records: Records  # parses the records with these numbers, one at a time
    clock: FrameClock
    convention: AxisConvention | None  # None if the numbers are already in metres and our axes
    people: tuple[int, ...] = (0,)
    assumptions: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def parsed_records(text: TextFile, spans: Spans, parse: Callable[[str], list[RawBody]]) -> Records:
    """`parse` raises `ValueError` for a damaged record."""

    def records(numbers: Iterable[int]) -> Iterator[Record]:
        for record in text.read(spans[number] for number in numbers):
            try:
                yield parse(record)
            except ValueError:
                yield None

    return records


def miscount(*, promised: int, found: int) -> list[str]:
    """The problem, if a header's count of frames is wrong."""
    return [] if promised == found else [f"The file promises {promised} frames and holds {found}."]


def hand_closed(kinect_state: float | None) -> bool | None:
    """None for any of Kinect v2's hand states but open and closed."""
    return _KINECT_HAND_CLOSED.get(kinect_state)
