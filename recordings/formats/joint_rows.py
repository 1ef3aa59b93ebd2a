"""Tables with one row for each joint of each frame, and a column that says which joint."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from recordings.axes import AxisConvention
from recordings.clip import RecordingError
from recordings.formats.header import TableHeader, named_or_numbered
from recordings.formats.rows import SAMPLE_LINES, JointColumns, KeyColumns, Table, index_frames, scale_of
from recordings.joint_names import FEWEST_JOINTS, standard_name, words
from recordings.take import RawBody, Spans, Take, parsed_records

_FRAMES_SEARCHED_FOR_JOINTS = 50
_CELLS_PER_JOINT = 4  # x, y, z and state


def joint_rows_take(table: Table, header: TableHeader, keys: KeyColumns, sample: list[list[str]]) -> Take:
    def joints_named_in(column: int) -> int:
        return sum(bool(standard_name(row[column])) for row in sample)

    joint = max(header.joint_columns, key=joints_named_in)
    frame = keys.frame_column
    if frame is not None and not _in_runs(sample, frame) and not _in_cycles(sample, joint):
        table, sample = _sorted(table, frame=frame, person=keys.person)
    if frame is not None and _in_runs(sample, frame):
        index = index_frames(table, keys, while_same=[frame] if keys.person is None else [frame, keys.person])
    else:  # nothing marks the frames, or each row was stamped as it was written
        index = index_frames(table, keys, until_same=joint)

    # The first rows may lack joints that are tracked later.
    rows = [*sample, *_rows_throughout(table, index.spans)]
    joints = _Joints(row[joint] for row in rows if len(row) >= table.width.start)
    picked, columns = _columns(table, header.parts[""], sample, joint_count=len(joints.names))

    def parse(record: str) -> list[RawBody]:
        """Lays each person's rows end to end, as in a table with a row for each frame."""
        people: dict[str, tuple[int, list[str]]] = {}
        for row in table.rows(record):
            person = "" if keys.person is None else row[keys.person]
            if person not in people:
                untracked = ["0"] * (_CELLS_PER_JOINT * len(joints.names))
                people[person] = (keys.person_id(row), untracked)
            place = joints.place_of(row[joint])
            if place is not None:
                _, cells = people[person]
                first = _CELLS_PER_JOINT * place
                cells[first : first + _CELLS_PER_JOINT] = [row[column] for column in picked]
        bodies = []
        for person_id, cells in people.values():
            points, confidence = columns.read(cells, table.dialect)
            bodies.append(RawBody(points=points, confidence=confidence, person_id=person_id))
        return bodies

    return Take(
        path=table.text.path,
        format="named-csv",
        joint_names=joints.names,
        count=len(index.spans),
        records=parsed_records(table.text, index.spans, parse),
        clock=index.clock,
        convention=AxisConvention(),
        people=index.people,
        assumptions=joints.assumptions,
    )


class _Joints:
    """The joints that a table's rows name or number, each with its place however it is spelled."""

    def __init__(self, cells: Iterable[str]) -> None:
        spellings = dict.fromkeys(cells)
        labels = list(dict.fromkeys(filter(None, map(_label, spellings))))
        self.names, self.assumptions = named_or_numbered(labels)
        self._numbered = bool(self.assumptions)
        self._places = {self._key(label): place for place, label in enumerate(labels)}
        self._known = {spelling: self._look_up(spelling) for spelling in spellings}

    def place_of(self, spelling: str) -> int | None:
        return self._known[spelling] if spelling in self._known else self._look_up(spelling)

    def _look_up(self, spelling: str) -> int | None:
        return self._places.get(self._key(_label(spelling)))

    def _key(self, label: str) -> str:
        if self._numbered:
            return label
        return standard_name(label) or label


def _label(spelling: str) -> str:
    return " ".join(words(spelling))


def _rows_throughout(table: Table, spans: Spans) -> list[list[str]]:
    records = table.text.read(spans[:: len(spans) // _FRAMES_SEARCHED_FOR_JOINTS + 1])
    return [table.dialect.cells(line) for record in records for line in record.split("\n")]


def _columns(
    table: Table, parts: dict[str, int], sample: list[list[str]], *, joint_count: int
) -> tuple[list[int], JointColumns]:
    """The columns to pick from each row, and where they are once a person's rows are laid end to end."""
    state = parts.get("state", parts.get("confidence"))
    fourth = parts["x"] if state is None else state  # without a state, any cell keeps its place
    firsts = range(0, _CELLS_PER_JOINT * joint_count, _CELLS_PER_JOINT)
    stated = table.dialect.states([row[fourth] for row in sample])
    columns = JointColumns(
        points=[first + axis for first in firsts for axis in range(3)],
        states={} if state is None else {place: first + 3 for place, first in enumerate(firsts)},
        scale=scale_of(stated, named_state="state" in parts),
    )
    return [parts["x"], parts["y"], parts["z"], fourth], columns


def _in_runs(rows: Sequence[Sequence[str]], column: int) -> bool:
    """Whether the cell stays the same for about a body's worth of rows."""
    cells = [row[column] for row in rows]
    changes = sum(cell != following for cell, following in pairwise(cells))
    return changes * FEWEST_JOINTS <= len(cells)


def _in_cycles(rows: Sequence[Sequence[str]], column: int) -> bool:
    """Whether the cells come round again in the same order, in over a third of the rows."""
    cells = [row[column] for row in rows]
    period = len(set(cells))
    repeats = sum(cell == later for cell, later in zip(cells, cells[period:], strict=False))
    return period >= FEWEST_JOINTS and repeats * 3 > len(cells)


def _sorted(table: Table, *, frame: int, person: int | None) -> tuple[Table, list[list[str]]]:
    """The table with its rows put in order of time, in memory, and its first rows."""
    path = table.text.path
    unsorted = table.all_lines()
    if not unsorted:
        raise RecordingError(f"{path}: is too large to sort, and a frame's rows are not together. Sort it by time.")
    rows = {}
    for line in unsorted:
        row = table.dialect.cells(line)
        if len(row) >= table.width.start:
            rows[line] = row

    def order(line: str) -> tuple[float, str]:
        stamp = table.dialect.stamp(rows[line][frame])
        when = stamp if math.isfinite(stamp) else math.inf
        who = "" if person is None else rows[line][person]
        return when, who

    lines = sorted(rows, key=order)
    return table.rewritten(lines), [rows[line] for line in lines[:SAMPLE_LINES]]
