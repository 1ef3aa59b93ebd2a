"""The one table reader: given which column holds what, it finds the frames and parses them."""

import math
import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from recordings.clock import FrameClock
from recordings.formats.cells import CellFormat
from recordings.take import RawBody, Spans
from recordings.text import IS_DATA, LARGEST_REARRANGED_BYTES, REST_OF_ROW, TextFile
from skeleton.body import GUESSED, MISSING, SEEN, Array

Scale = Literal["state", "score", "ours"]  # 0, 1 or 2; from 0 to 1; `Body.confidence` itself
SAMPLE_LINES = 200  # of a table's start are enough to tell how it is laid out
_SHORTEST_QUATERNION = 0.9
_GUESSED_UP_TO = {"state": 1, "score": 0.5}


@dataclass(frozen=True, kw_only=True)
class Table:
    text: TextFile
    dialect: CellFormat
    start: int  # the offset of the first row of data
    width: range  # a row with fewer cells, or more that are filled, is damaged

    def rows(self, record: str) -> list[list[str]]:
        rows = [self.dialect.cells(line) for line in record.split("\n") if line.strip(' \t,;|"')]
        for row in rows:
            surplus = row[self.width.stop - 1 :]
            if len(row) < self.width.start or "".join(surplus).strip():
                raise ValueError(row)
        return rows

    def all_lines(self) -> list[str]:
        """From the first row of data on. Empty for a file that is too large to rearrange in memory."""
        size_bytes = self.text.path.stat().st_size
        if size_bytes > LARGEST_REARRANGED_BYTES:
            return []
        return next(self.text.read([(self.start, size_bytes)])).split("\n")

    def rewritten(self, lines: Sequence[str]) -> "Table":
        """With these lines, which are kept in memory, in place of the file's."""
        return replace(self, text=TextFile(self.text.path, "\n".join(lines).encode()), start=0)


@dataclass(frozen=True, kw_only=True)
class KeyColumns:
    """The columns that say whose a row is, and when."""

    time: int | None = None
    frame: int | None = None
    person: int | None = None
    time_unit_s: float | None = None

    @property
    def stamp_column(self) -> int | None:
        """The best one to tell the time by."""
        return self.frame if self.time is None else self.time

    @property
    def frame_column(self) -> int | None:
        """The best one to tell frames apart by."""
        return self.time if self.frame is None else self.frame

    def person_id(self, row: Sequence[str]) -> int:
        return 0 if self.person is None else person_number(row[self.person])


@dataclass(frozen=True)
class FrameIndex:
    spans: Spans
    clock: FrameClock
    people: tuple[int, ...]


def index_frames(
    table: Table,
    keys: KeyColumns,
    *,
    usual_fps: float = 30.0,
    rows_each: int = 1,
    while_same: Sequence[int] = (),
    until_same: int | None = None,
) -> FrameIndex:
    """Finds the frames. One person's part of a frame is `rows_each` rows, or goes on while the cells in `while_same`
    stay as they are, or until the cell in `until_same` comes round again."""
    key_columns = sorted({column for column in (keys.time, keys.frame, keys.person, until_same) if column is not None})
    groups = {column: group for group, column in enumerate(key_columns)}
    pattern = _first_row_pattern(table, key_columns)
    if while_same:
        pattern += b"(?:%b%b)*+" % (_same_cells_pattern(table, while_same, groups), REST_OF_ROW)
    elif until_same is not None:
        pattern += b"(?:(?!%b)%b)*+" % (_same_cells_pattern(table, [until_same], groups), REST_OF_ROW)
    elif rows_each > 1:
        pattern += b"(?:%b%b){0,%d}+" % (IS_DATA, REST_OF_ROW, rows_each - 1)

    stamp_column = keys.stamp_column
    frame_column = keys.frame_column
    edges = array("q")
    stamps = array("d")
    people: dict[bytes, None] = {}
    in_frame: set[bytes] = set()
    last_frame = None
    has_clock_times = False
    for start, end, cells in table.text.scan(pattern, table.start):
        if keys.person is not None:
            person = cells[groups[keys.person]] or b""
            frame = None if frame_column is None else cells[groups[frame_column]]
            people[person] = None
            if edges and frame == last_frame and (while_same or person not in in_frame):
                in_frame.add(person)
                edges[-1] = end
                continue
            last_frame = frame
            in_frame = {person}
        edges.extend((start, end))
        if stamp_column is not None:
            cell = (cells[groups[stamp_column]] or b"").decode(errors="replace")
            has_clock_times |= ":" in cell
            stamps.append(table.dialect.stamp(cell))
    clock = FrameClock(
        None if stamp_column is None else np.asarray(stamps),
        unit_s=1.0 if has_clock_times else keys.time_unit_s,
        counts_frames=keys.time is None,
        usual_fps=usual_fps,
    )
    return FrameIndex(spans=np.reshape(edges, (-1, 2)), clock=clock, people=_person_ids(people))


def _first_row_pattern(table: Table, key_columns: Sequence[int]) -> bytes:
    """Matches a row of data, with a group for each key column."""
    captured = _cells_pattern(table, dict.fromkeys(key_columns, b"(%b)"))
    return IS_DATA + b"(?:%b)?+" % captured + REST_OF_ROW


def _same_cells_pattern(table: Table, columns: Sequence[int], groups: Mapping[int, int]) -> bytes:
    """Matches the start of a row that has the same cells in these columns as the first row had."""
    back_references = {column: b"\\%d" % (groups[column] + 1) for column in columns}
    _, separator = table.dialect.cell_patterns()
    return _cells_pattern(table, back_references) + b"(?=%b|\n)" % separator


def _cells_pattern(table: Table, marked: Mapping[int, bytes]) -> bytes:
    """Matches a row up to its last marked cell. In a mark, `%b` stands for any cell."""
    any_cell, separator = table.dialect.cell_patterns()
    marks = [marked.get(column, b"%b") for column in range(max(marked, default=-1) + 1)]
    return separator.join(mark.replace(b"%b", any_cell) for mark in marks)


def _person_ids(cells: Iterable[bytes]) -> tuple[int, ...]:
    filled = (cell.decode(errors="replace") for cell in cells if cell.strip(b' "'))
    return tuple(dict.fromkeys(map(person_number, filled))) or (0,)


def person_number(cell: str) -> int:
    """A whole number as it is, however long. A name becomes a number that is the same every time."""
    cell = cell.strip(' \t"')
    whole = re.fullmatch(r"(-?[0-9]{1,20})(?:[.,]0*)?", cell)
    return int(whole[1]) if whole else zlib.crc32(cell.casefold().encode())


@dataclass(frozen=True, kw_only=True)
class JointColumns:
    """Where the joints are in a run of cells."""

    points: Sequence[int]  # x, y and z of each joint in turn
    states: Mapping[int, int]  # by joint, for those that have one
    scale: Scale = "state"
    packed: bool = False  # `points` has one cell for each joint, which holds all three numbers

    def read(self, cells: Sequence[str], dialect: CellFormat) -> tuple[Array, Array | None]:
        """Positions and confidence."""
        picked = [cells[column] for column in self.points]
        if self.packed:
            picked = [part for cell in picked for part in dialect.triple(cell)]
        points = dialect.numbers(picked).reshape(-1, 3)
        if not self.states:
            return points, None
        confidence = np.full(len(points), SEEN)
        stated = dialect.states([cells[column] for column in self.states.values()])
        confidence[list(self.states)] = confidence_of(stated, self.scale)
        return points, confidence


def confidence_of(stated: Array, scale: Scale) -> Array:
    if scale == "ours":
        return stated
    if_tracked = np.where(stated > _GUESSED_UP_TO[scale], SEEN, GUESSED)
    return np.where(stated <= 0, MISSING, if_tracked)


def frame_parser(
    table: Table, keys: KeyColumns, columns: JointColumns, *, rows_each: int = 1, head_quaternion: Sequence[int] = ()
) -> Callable[[str], list[RawBody]]:
    """For tables in which a person's joints always come in the same places. The quaternion's are w, x, y and z."""

    def parse(record: str) -> list[RawBody]:
        rows = table.rows(record)
        if not rows or len(rows) % rows_each:
            raise ValueError(record)
        bodies = []
        for first in range(0, len(rows), rows_each):
            cells = rows[first]
            if rows_each > 1:
                cells = [cell for row in rows[first : first + rows_each] for cell in row[: table.width.start]]
            points, confidence = columns.read(cells, table.dialect)
            head_axes = _axes_of([cells[column] for column in head_quaternion if column < len(cells)], table.dialect)
            bodies.append(RawBody(points, confidence, person_id=keys.person_id(cells), head_axes=head_axes))
        return bodies

    return parse


def _axes_of(quaternion: list[str], dialect: CellFormat) -> Array | None:
    """R = I + 2·(w·K + K²) / ‖q‖², where K is the cross-product matrix of (x, y, z). Kinects write zeros for none."""
    if len(quaternion) != 4:
        return None
    w, x, y, z = dialect.numbers(quaternion).tolist()
    length = math.hypot(w, x, y, z)
    if not _SHORTEST_QUATERNION < length < 1 / _SHORTEST_QUATERNION:
        return None
    skew = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    return np.asarray(np.eye(3) + 2 * (w * skew + skew @ skew) / length**2)


def scale_of(values: Array, *, named_state: bool) -> Scale:
    """A "confidence" is from 0 to 1 for most trackers, but a level of 0, 1 or 2 for Azure's."""
    has_levels = (values[values < math.inf] > 1).any()
    return "state" if named_state or has_levels else "score"
