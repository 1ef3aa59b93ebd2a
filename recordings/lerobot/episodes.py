"""Cuts a session into the data set's episodes, at one constant rate, and leaves out those that have holes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from recordings.lerobot.contents import Contents
from recordings.lerobot.series import SAME_TICK_S, longest_gap_s, read_series
from recordings.lerobot.units import SO_FOLLOWER, has_lerobots_zeros, robot_type
from recordings.session.episodes import episode_spans_s
from recordings.session.reader import Session, problems_of
from recordings.session.schema import SENSOR_VIEW, STALE_PICTURE_S
from skeleton.body import Array

_LONGEST_GAP_S = 0.25  # longer than a tick at the slowest rate
_SHORTEST_ATTEMPT_S = 0.5


@dataclass(frozen=True)
class Episode:
    times_s: Array  # of each frame, in the session
    features: dict[str, Array]
    doubts: tuple[str, ...] = ()  # reasons for which the user may want to delete it


def episodes_of(session: Session, contents: Contents, tell: Callable[[str], None]) -> Iterator[Episode]:
    """In order. `tell` hears of whatever the user should know."""
    series = read_series(session, objects=bool(contents.props))
    for note in _notes_on(session, series.unmeasured):
        tell(f"{session.path}: {note}")
    views = [name for name in contents.sizes if name != SENSOR_VIEW]
    taken_s = {name: np.array(session.picture_times_s(name)) for name in views}
    fps = contents.fps
    for number, (start_s, end_s) in enumerate(episode_spans_s(session), 1):
        if views:  # on to the next frame that the twin was drawn for
            start_s = math.ceil((start_s - SAME_TICK_S) * fps) / fps
        count = math.floor((min(end_s, series.times_s[-1]) - start_s + SAME_TICK_S) * fps) + 1
        times_s = start_s + np.arange(count) / fps
        which = f"{session.path}: episode {number}, from {start_s:.1f} s,"
        if fault := _fault(times_s, ticks_s=series.times_s, taken_s=taken_s):
            tell(f"{which} {fault}, and is left out.")
            continue
        doubts = [f"{which} {doubt}" for doubt in _doubts(times_s, is_ended=end_s < math.inf, resets_s=series.resets_s)]
        yield Episode(times_s, series.rows_at(times_s), doubts=tuple(doubts))


def _doubts(times_s: Array, *, is_ended: bool, resets_s: tuple[float, ...]) -> Iterator[str]:
    if any(times_s[0] <= reset_s + SAME_TICK_S < times_s[-1] for reset_s in resets_s):
        yield "has objects that jump, which misleads a policy. Reset them between episodes."
    if not is_ended:
        yield "was not ended with E, so it runs to the session's end."
    elif times_s[-1] - times_s[0] < _SHORTEST_ATTEMPT_S:
        yield f"has only {len(times_s)} frames: E may have been pressed twice."


def _fault(times_s: Array, *, ticks_s: Array, taken_s: dict[str, Array]) -> str:
    if not len(times_s):
        return "is shorter than a frame"
    if longest_gap_s(ticks_s, times_s[0], times_s[-1]) > _LONGEST_GAP_S:
        return "lacks ticks"
    for name, pictures_s in taken_s.items():
        shown = (np.searchsorted(pictures_s, times_s + SAME_TICK_S) - 1).clip(0)
        off_s = np.abs(times_s - pictures_s[shown]).max()
        if off_s > STALE_PICTURE_S:
            return f"has no picture from {name} for {off_s:.1f} s"
    return ""


def _notes_on(session: Session, unmeasured: tuple[str, ...]) -> Iterator[str]:
    robot = session.header.robot
    yield from problems_of(session)
    was_killed = not (session.finished and session.last.outcome and session.last.outcome.stage == "done")
    if was_killed and any(camera.startswith("twin") for camera in session.header.views.values()):
        yield (
            "it was cut short, so its drawn views may end early. To draw them again, run `teleop replay` on it with "
            "--headless, a new --record and the same --view options, and export that."
        )
    if unmeasured:
        yield f"never measured, so given as commanded: {', '.join(unmeasured)}."
    if session.header.simulated:
        yield "it is of the simulated twin, and not of a real robot."
    elif session.header.emulated:
        yield "it is a rehearsal on the emulator, and not of a real robot."
    elif robot and robot_type(robot) == SO_FOLLOWER and not has_lerobots_zeros(robot):
        yield (
            "the arm did not have LeRobot's calibration, so LeRobot will read these angles as another pose. Run "
            "`teleop calibrate --from-lerobot` before you record for a policy that is to drive it."
        )
