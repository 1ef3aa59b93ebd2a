"""A session's numbers, tick by tick, as the data set's features: the joints, and the twin's objects."""

from array import array
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from recordings.lerobot.units import in_units
from recordings.session.reader import Session
from recordings.session.schema import PropRecord
from skeleton.body import Array

ACTION = "action"
STATE = "observation.state"
OBJECTS = "observation.environment_state"
SAME_TICK_S = 1e-6  # so that rounding does not pick the tick or picture before
_POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
_RESETS = ("scatter", "tidy")  # as a session stores those requests


@dataclass(frozen=True, kw_only=True)
class Series:
    times_s: Array
    features: dict[str, Array]  # a row a tick: its command, and the rest as known before that
    unmeasured: tuple[str, ...]  # joints whose state is the command before, throughout
    resets_s: tuple[float, ...]  # the last tick that shows the objects where they were, before each reset

    def rows_at(self, times_s: Array) -> dict[str, Array]:
        """Those of the last tick by each time."""
        rows = (np.searchsorted(self.times_s, times_s + SAME_TICK_S) - 1).clip(0)
        return {name: values[rows] for name, values in self.features.items()}


def object_names(props: tuple[PropRecord, ...]) -> list[str]:
    """Of the numbers in `OBJECTS`. What lies flat has only a place: a constant cannot be normalised."""
    return [f"{prop.name}.{part}" for prop in props for part in (_POSE if prop.loose else _POSE[:2])]


def read_series(session: Session, *, objects: bool) -> Series:
    header = session.header
    robot = header.robot
    assert robot, "`open_session` gives only those with a robot"
    numbers = array("d")
    resets_s = []
    for step in session.steps():
        if outcome := step.outcome:
            row = [step.time_s, *outcome.command_rad, *outcome.measured_rad, *chain(*outcome.prop_poses)]
            numbers.frombytes(np.array(row, float).tobytes())  # None becomes NaN
        if header.props and step.inputs and any(action in _RESETS for action, _, _ in step.inputs.requests):
            resets_s.append(step.time_s + 1 / header.settings["rate_hz"])
    joints = len(robot.joint_names)
    pose_names = [f"{prop.name}.{part}" for prop in header.props for part in _POSE]
    table = np.array(numbers).reshape(-1, 1 + 2 * joints + len(pose_names))
    command_rad, measured_rad, poses = np.hsplit(table[:, 1:], [joints, 2 * joints])
    before = (np.arange(len(table)) - 1).clip(0)
    if header.simulated:  # the twin is measured after it has moved
        measured_rad = measured_rad[before]
    unknown = np.isnan(measured_rad)
    state_rad = np.where(unknown, command_rad[before], measured_rad)
    features = {ACTION: in_units(command_rad, robot), STATE: in_units(state_rad, robot)}
    if objects:
        features[OBJECTS] = poses[before][:, [pose_names.index(name) for name in object_names(header.props)]]
    return Series(
        times_s=table[:, 0],
        features=features,
        unmeasured=tuple(compress(robot.joint_names, unknown.all(axis=0))),
        resets_s=tuple(resets_s),
    )


def longest_gap_s(times_s: Array, start_s: float, end_s: float) -> float:
    """Between two of the times, from the one before `start_s` to the one after `end_s`."""
    first, last = np.searchsorted(times_s, [start_s, end_s])
    return float(np.diff(times_s[max(first - 1, 0) : last + 1]).max(initial=0))
