"""Tables in no listed layout: finds the joints, the clock and the people in their first megabyte."""

import re
from dataclasses import dataclass, replace

import numpy as np

from recordings import anatomy
from recordings.formats.fitting import (
    FEWEST_FRAMES,
    Fit,
    Placement,
    as_frames,
    contenders,
    fits_in_rows,
    side_by_side,
    state_columns,
)
from recordings.formats.rows import JointColumns, KeyColumns, Table, frame_parser, index_frames
from recordings.joint_names import lacking, standard_name
from recordings.skeletons import Skeleton
from recordings.take import RawBody, Take, parsed_records
from skeleton.body import Array

_SAMPLE_ROWS = 5000
_MOST_TRANSPOSED_ROWS = 700
_KEY_COLUMNS = 8  # a clock or a person's id is among this many at either end of a row
_LONGEST_FRAME_STEP = 7  # whole numbers that step by more are a time: 8 ms is 120 frames a second
_MOST_JOINTS = 33
_MOST_PEOPLE = 6
_OTHER_PERSON = 0.15  # of a body's extent: a jump that nobody makes in one frame
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class TableFit:
    table: Table
    fit: Fit
    people: list[Placement]  # more than one where a row holds several
    frames: Array  # the sample, with each frame's rows laid end to end
    joint_column: int | None  # numbers a frame's rows, so that a lost row spoils one frame and not all that follow

    @property
    def keys(self) -> KeyColumns:
        placement = self.fit.placement
        width = self.table.width.start
        columns = np.concatenate([person.columns for person in self.people])
        spare = width if placement.rows_each > 1 else width - len(columns) * placement.joint_step
        ends = [column for column in range(width) if min(column, width - 1 - column) < min(spare, _KEY_COLUMNS)]
        free = [column for column in ends if not columns.min() <= column <= columns.max() or placement.rows_each > 1]
        free = [column for column in free if column not in columns]
        person = next((column for column in free if _is_person(self.frames[:, column], self.frames[:, columns])), None)
        clocks = [column for column in free if column != person and _is_clock(self.frames[:, column])]
        counters = [column for column in clocks if _counts_frames(self.frames[:, column])]
        times = [column for column in clocks if column not in counters]
        return KeyColumns(time=next(iter(times), None), frame=next(iter(counters), None), person=person)

    def take(self) -> Take:
        placement = self.people[0]
        skeleton = placement.skeleton
        keys = self.keys
        states = state_columns(self.frames, placement)
        joint = self.joint_column if placement.rows_each > 1 else None
        index = index_frames(self.table, keys, rows_each=placement.rows_each, until_same=joint)
        parsers = [frame_parser(self.table, keys, self._columns(one), rows_each=one.rows_each) for one in self.people]

        def bodies(record: str) -> list[RawBody]:
            found = [body for parse in parsers for body in parse(record)]
            if len(parsers) > 1:
                found = [replace(body, person_id=place) for place, body in enumerate(found) if body.points.any()]
            return [replace(body, depth_trust=skeleton.depth_trust) for body in found]

        roles = {
            "the time": keys.time,
            "the frame's number": keys.frame,
            "the person": keys.person,
            "the first joint's tracking state": states.get(0),
        }
        notes = [f"Value {column + 1} is taken for {role}." for role, column in roles.items() if column is not None]
        if len(parsers) > 1:
            notes.append(f"A row holds {len(parsers)} people, side by side.")
        return Take(
            path=self.table.text.path,
            format=skeleton.name,
            joint_names=skeleton.joint_names,
            count=len(index.spans),
            records=parsed_records(self.table.text, index.spans, bodies),
            clock=index.clock,
            convention=skeleton.convention,
            people=index.people if len(parsers) == 1 else tuple(range(len(parsers))),
            assumptions=[*(self.fit.assumptions if skeleton.title else []), *notes],
        )

    def _columns(self, person: Placement) -> JointColumns:
        return JointColumns(points=person.columns.ravel().tolist(), states=state_columns(self.frames, person))


def table_fits(table: Table, skeletons: list[Skeleton], *, transposed_too: bool) -> list[TableFit]:
    """The ways to read the table that its bone lengths leave open, the best first."""
    rows, has_other_rows = _first_rows(table)
    values, joint_column = _whole_frames(_values(table, rows))
    all_fits = fits_in_rows(values, _named_in(rows) or skeletons)
    if joint_column is not None:
        joint_count = np.ptp(values[:, joint_column]) + 1
        all_fits = [fit for fit in all_fits if fit.placement.rows_each in (1, joint_count)]
    fits = contenders(all_fits)
    if fits and has_other_rows and fits[0].placement.rows_each > 1:
        table = _without_other_rows(table)
    if not fits and transposed_too and (turned := _transposed(table)):
        return table_fits(turned, skeletons, transposed_too=False)
    found: list[TableFit] = []
    for fit in fits:
        if not any(fit.placement in earlier.people for earlier in found):
            frames = as_frames(values, fit.placement.rows_each)
            found.append(TableFit(table, fit, side_by_side(fit, all_fits), frames, joint_column))
    return found


def _whole_frames(values: Array) -> tuple[Array, int | None]:
    """If a column counts up from 0 or 1 again and again: the rows of its whole rounds, and that column."""
    for column, numbers in enumerate(values.T[:_KEY_COLUMNS] if len(values) else ()):
        starts = np.flatnonzero(numbers == numbers[0])
        if numbers[0] in (0, 1) and len(starts) >= FEWEST_FRAMES and np.mean(np.diff(numbers) == 1) > 0.9:
            count = int(np.median(np.diff(starts)))
            rounds = [part for part in np.split(values, starts[1:]) if len(part) == count]
            if rounds and count <= _MOST_JOINTS:
                return np.concatenate(rounds), column
    return values, None


def _first_rows(table: Table) -> tuple[list[list[str]], bool]:
    """Those of the table's width, and whether others stand between them, such as a line before each frame."""
    lines = [line.text for line in table.text.first_lines(_SAMPLE_ROWS) if line.offset >= table.start]
    rows = [table.dialect.cells(line) for line in lines if _DIGIT.search(line) or "nan" in line.lower()]
    whole = [row[: table.width.start] for row in rows if _is_whole(row, table)]
    return whole, len(rows) - len(whole) > 1


def _is_whole(row: list[str], table: Table) -> bool:
    return len(row) >= table.width.start and not "".join(row[table.width.start :]).strip()


def _values(table: Table, rows: list[list[str]]) -> Array:
    """With a clock's times in seconds, and the SDKs' words for tracking as their numbers."""
    values = np.empty((len(rows), table.width.start))
    for column, cells in enumerate(zip(*rows, strict=True)):
        distinct = list(set(cells))
        is_clock = ":" in cells[0]
        numbers = list(map(table.dialect.stamp, distinct)) if is_clock else table.dialect.states(distinct).tolist()
        by_cell = dict(zip(distinct, numbers, strict=True))
        values[:, column] = [by_cell[cell] for cell in cells]
    return np.where(np.isfinite(values), values, np.nan)


def _named_in(rows: list[list[str]]) -> list[Skeleton]:
    """The skeleton that a column names, in a table with a row for each joint and no header."""
    for column, cell in enumerate(rows[0] if rows else ()):
        if not _DIGIT.search(cell):
            names = tuple(dict.fromkeys(row[column].strip() for row in rows))
            if any(map(standard_name, names)) and not lacking(names):
                return [Skeleton("named-csv", "", names)]
    return []


def _without_other_rows(table: Table) -> Table:
    lines = [line for line in table.all_lines() if _is_whole(table.dialect.cells(line), table)]
    return table.rewritten(lines) if lines else table


def _transposed(table: Table) -> Table | None:
    """For a column for each frame, as MATLAB's users like it."""
    lines = [line for line in table.all_lines() if line.strip()]
    if not 0 < len(lines) <= _MOST_TRANSPOSED_ROWS:
        return None
    rows = [row for row in map(table.dialect.cells, lines) if _is_whole(row, table)]
    turned = [";".join(cells) for cells in zip(*rows, strict=False)]
    dialect = replace(table.dialect, separator=";")
    return replace(table.rewritten(turned), dialect=dialect, width=range(len(rows), len(rows) + 1))


def _is_clock(stamps: Array) -> bool:
    """It rises all but always, by about the same step."""
    steps = np.diff(stamps[~np.isnan(stamps)])
    rises = steps[steps > 0]
    if len(rises) < 3 or len(rises) * _MOST_PEOPLE < len(steps) or np.mean(steps < 0) > 0.02:
        return False
    return bool(np.mean(np.abs(np.log(rises / np.median(rises))) < np.log(2.5)) > 0.8)


def _counts_frames(stamps: Array) -> bool:
    steps = np.diff(stamps[~np.isnan(stamps)])
    return bool((steps % 1 == 0).all() and np.median(steps[steps > 0]) <= _LONGEST_FRAME_STEP)


def _is_person(ids: Array, points: Array) -> bool:
    """A few whole numbers that take turns, while the body jumps from place to place."""
    changes = np.diff(ids) != 0
    if not (ids % 1 == 0).all() or len(set(ids.tolist())) > _MOST_PEOPLE or changes.sum() <= 2 * _MOST_PEOPLE:
        return False
    jumps = np.abs(np.diff(points, axis=0)).max(axis=2)
    extent = anatomy.median(np.ptp(points, axis=1).max(axis=1))
    return anatomy.median(jumps[changes]) > _OTHER_PERSON * extent
