"""Finds the sets of joints in one frame of JSON, however it is nested and spelled."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from recordings.formats.cells import CellFormat
from recordings.formats.fitting import MOST_VALUES_A_JOINT
from recordings.formats.header import TableHeader, is_position, read_header
from recordings.formats.rows import person_number
from recordings.joint_names import FEWEST_JOINTS

DEEPEST = 6
_FEWEST_FLAT_VALUES = 45  # the smallest known skeleton
_TEXT = CellFormat(separator=None)
_POSITION_KEY = re.compile(r"(?i)pos|loc|coord|point|transl|xyz|world|real|camera|^p$")
_AXES = ("x", "y", "z")
Joints = dict[str, list[float]]  # by name or number


@dataclass(frozen=True)
class JointSet:
    keys: tuple[str, ...]  # that lead to it, but for those that only count
    joints: Joints
    person_id: int | None
    has_axes: bool  # each joint is x, y, z and a state, as its keys said. Otherwise bare numbers


@lru_cache(maxsize=256)
def header_of(keys: tuple[str, ...]) -> TableHeader:
    """An object's keys are understood as a table's header is."""
    return read_header(keys)


def joint_sets(
    node: Any, keys: tuple[str, ...] = (), person_id: int | None = None, depth: int = 0
) -> Iterator[JointSet]:
    if depth > DEEPEST or not isinstance(node, dict | list):
        return
    if isinstance(node, dict):
        person = header_of(tuple(node)).person
        if person is not None and isinstance(stated := [*node.values()][person], int | str):
            person_id = person_number(str(stated))
    joints, has_axes = _joints(node)
    if len(joints) >= FEWEST_JOINTS:
        yield JointSet(keys, joints, person_id, has_axes)
    elif isinstance(node, list):
        for child in node:
            yield from joint_sets(child, keys, person_id, depth + 1)
    else:
        for key, child in node.items():
            if key.isdigit():
                yield from joint_sets(child, keys, person_number(key), depth + 1)
            elif is_position(key):
                yield from joint_sets(child, (*keys, key), person_id, depth + 1)


def joint_label(node: Any) -> str | None:
    """What an object that holds one joint calls it."""
    if not isinstance(node, dict):
        return None
    values = list(node.values())
    labels = [values[column] for column in header_of(tuple(node)).joint_columns]
    return next((str(label) for kind in (str, int) for label in labels if isinstance(label, kind)), None)


def _joints(node: dict[str, Any] | list[Any]) -> tuple[Joints, bool]:
    if isinstance(node, dict):
        if spelled_out := _by_keys(node):
            return spelled_out, True
        items = list(node.items())
    elif len(node) >= _FEWEST_FLAT_VALUES and _are_scalars(node):
        return {str(place): [_number(value)] for place, value in enumerate(node)}, False
    elif len(node) == len(_AXES) and all(map(_is_axis, node)):
        return _zipped(node), True
    else:
        items = [(joint_label(child) or str(place), child) for place, child in enumerate(node)]
        if len(dict(items)) < len(items):  # the same word for all, such as a type, names none
            items = [(str(place), child) for place, child in enumerate(node)]
    joints = {label: values for label, child in items if (values := _point(child))}
    return joints, any(isinstance(child, dict) for label, child in items if label in joints)


def _by_keys(node: dict[str, Any]) -> Joints:
    """From keys such as `head_x`, or from `x`, `y` and `z` that each hold all the joints."""
    header = header_of(tuple(node))
    values = list(node.values())
    if len(header.points) >= FEWEST_JOINTS:
        return {joint: _xyz_and_state(values, header.parts[joint]) for joint in header.points}
    for joint in header.points:
        axes = [values[header.parts[joint][axis]] for axis in _AXES]
        if all(map(_is_axis, axes)):
            return _zipped(axes)
    return {}


def _zipped(axes: Sequence[list[Any]]) -> Joints:
    return {str(place): [*map(_number, point), math.nan] for place, point in enumerate(zip(*axes, strict=False))}


def _point(node: Any) -> list[float]:
    """Empty if it is not one joint."""
    if isinstance(node, str):
        cells = _TEXT.triple(node)
        return [] if any(math.isnan(_number(cell)) for cell in cells) else list(map(_number, cells))
    if isinstance(node, list):
        return list(map(_number, node)) if 3 <= len(node) <= MOST_VALUES_A_JOINT and _are_scalars(node) else []
    if not isinstance(node, dict):
        return []
    header = header_of(tuple(node))
    values = list(node.values())
    if header.points:
        return _xyz_and_state(values, header.parts["" if "" in header.points else header.points[0]])
    for key, child in node.items():
        if _POSITION_KEY.search(key) and is_position(key) and (inner := _point(child)):
            return [*inner[:3], _state(values, header.parts.get("", {}))]
    return []


def _xyz_and_state(values: list[Any], parts: dict[str, int]) -> list[float]:
    return [*(_number(values[parts[axis]]) for axis in _AXES), _state(values, parts)]


def _state(values: list[Any], parts: dict[str, int]) -> float:
    column = parts.get("state", parts.get("confidence"))
    if column is None:
        return math.nan
    stated = values[column]
    return float(_TEXT.states([stated])[0]) if isinstance(stated, str) else _number(stated)


def _is_axis(node: Any) -> bool:
    return isinstance(node, list) and len(node) >= FEWEST_JOINTS and _are_scalars(node)


def _are_scalars(values: list[Any]) -> bool:
    return not any(isinstance(value, dict | list) for value in values)


def _number(value: Any) -> float:
    if isinstance(value, float):
        return value
    return _TEXT.number(str(value)) if isinstance(value, int | str) else math.nan
