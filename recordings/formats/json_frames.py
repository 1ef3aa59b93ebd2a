"""Finds the runs of frames in a JSON file, and where each frame lies in it."""

import mmap
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Raw

from recordings.formats.json_joints import DEEPEST, joint_label
from recordings.take import Spans
from recordings.text import LARGEST_REARRANGED_BYTES, TextFile, bom_length

_FINDING_BYTES = 64  # of a frame's start are enough to find it just after the frame before
_LARGEST_NOTE_BYTES = 20_000_000
_BRANCHES = 3  # only an object's largest members can hold a recording
_LINE = re.compile(rb"[\[{][^\r\n]*[\]}]")
_NUMBERED_KEY = re.compile(r"\D*?(\d[\d.]*|\d.*:.*)\D*")
Data = mmap.mmap | bytes
T = TypeVar("T")


@dataclass(frozen=True)
class FrameRun:
    """Values that may be a recording's frames."""

    text: TextFile
    data: Data
    frames: list[Raw]
    notes: dict[str, Raw] = field(default_factory=dict)  # what stands beside them, such as the rate
    keys: list[str] = field(default_factory=list)  # if the frames are an object's members: the number in each key


def decode(data: Data | Raw, kind: type[T]) -> T:
    view = memoryview(data)
    return msgspec.json.decode(view[bom_length(bytes(view[:3])) :], type=kind)


def spans_of(data: Data, frames: list[Raw]) -> Spans:
    """Where each frame lies in the file, so that it can be read alone later."""
    spans = np.zeros((len(frames), 2), np.int64)
    end = 0
    for number, frame in enumerate(frames):
        sought = memoryview(frame)[:_FINDING_BYTES] if number else memoryview(frame)
        start = data.find(bytes(sought), end)
        end = start + len(frame)
        spans[number] = start, end
    return spans


def frame_runs(text: TextFile, data: Data) -> Iterator[FrameRun]:
    """The likeliest first. Raises `msgspec.DecodeError` if the file is not JSON."""
    whole: Raw | None
    try:
        whole = document = decode(data, Raw)
    except msgspec.DecodeError as error:
        if "trailing characters" not in str(error):
            raise
        view = memoryview(data)
        lines = [Raw(view[line.start() : line.end()]) for line in _LINE.finditer(data)]
        if not lines:
            raise
        decode(lines[0], Raw)
        runs = [FrameRun(text, data, lines)]
        whole = None
    else:
        runs = list(_runs_in(FrameRun(text, data, []), document, depth=0))
    yield from runs
    if len(data) > LARGEST_REARRANGED_BYTES:
        return
    for run in runs:
        if run.frames and joint_label(decode(run.frames[0], object)):
            yield _rewritten(run, _grouped([decode(frame, object) for frame in run.frames]))
    if whole is not None:
        tree = decode(whole, object)
        beside = FrameRun(text, data, [], decode(whole, dict[str, Raw]) if isinstance(tree, dict) else {})
        for level in range(3):
            count = max(_lengths(tree, level), default=0)
            if 0 < count * _leaves(tree, level, count) <= len(data):
                yield _rewritten(beside, [_slice(tree, level, count, number) for number in range(count)])


def _runs_in(outer: FrameRun, node: Raw, *, depth: int) -> Iterator[FrameRun]:
    opening = bytes(memoryview(node)[:1])
    notes = outer.notes
    if opening == b"[":
        children = decode(node, list[Raw])
        yield FrameRun(outer.text, outer.data, children, notes)
    elif opening == b"{":
        members = decode(node, dict[str, Raw])
        numbered = {found[1]: child for key, child in members.items() if (found := _NUMBERED_KEY.fullmatch(key[:60]))}
        children = list(members.values())
        if len(numbered) * 2 > len(members):
            yield FrameRun(outer.text, outer.data, list(numbered.values()), notes, list(numbered))
        else:
            notes = {**notes, **{key: child for key, child in members.items() if len(child) < _LARGEST_NOTE_BYTES}}
    else:
        return
    if depth < _BRANCHES:
        for child in sorted(children, key=len, reverse=True)[:_BRANCHES]:
            if len(child) * 2 * _BRANCHES > len(node):
                yield from _runs_in(FrameRun(outer.text, outer.data, [], notes), child, depth=depth + 1)


def _rewritten(run: FrameRun, frames: list[Any]) -> FrameRun:
    data = msgspec.json.encode(frames)
    return FrameRun(TextFile(run.text.path, data), data, decode(data, list[Raw]), run.notes)


def _grouped(records: list[Any]) -> list[Any]:
    """From an object for each joint: a frame goes on until a joint comes round again."""
    frames: list[dict[str, Any]] = []
    for record in records:
        if label := joint_label(record):
            if not frames or label in frames[-1]["joints"]:
                frames.append({**record, "joints": {}})
            frames[-1]["joints"][label] = record
    return frames


def _lengths(node: Any, level: int, depth: int = 0) -> Iterator[int]:
    """Of the lists that lie inside `level` other lists."""
    if isinstance(node, list) and not level:
        yield len(node)
    elif isinstance(node, dict | list) and depth < DEEPEST:
        for child in node.values() if isinstance(node, dict) else node:
            yield from _lengths(child, level - isinstance(node, list), depth + 1)


def _leaves(node: Any, level: int, count: int) -> int:
    """About how many values one frame would have."""
    return len(msgspec.json.encode(_slice(node, level, count, 0))) // 8


def _slice(node: Any, level: int, count: int, number: int) -> Any:
    """One frame of a file that has a list over time for each joint or each axis."""
    if isinstance(node, dict):
        return {key: _slice(child, level, count, number) for key, child in node.items()}
    if not isinstance(node, list):
        return node
    if level and any(isinstance(child, dict | list) for child in node[:1]):
        return [_slice(child, level - 1, count, number) for child in node]
    return node[number] if len(node) == count else None
