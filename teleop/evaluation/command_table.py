"""Writes a clip's commands as a table with a row a tick: CSV, or NumPy's arrays."""

import csv
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np

from recordings import Clip
from robots.description.robot import Array, Robot
from robots.user_files import writing
from teleop.config import Config
from teleop.control.tick import Stage, Tick
from teleop.errors import InputError
from teleop.evaluation.edge_notices import EdgeNotices
from teleop.evaluation.root_motion import PersonsRoot
from teleop.motions.track import Track
from teleop.records.input_files import protect_own_robot
from teleop.records.output_kinds import COMMANDS, COMMANDS_IN_FOLDER, tag
from teleop.run import run_offline
from teleop.scenario import Scenario, replay_scenario

_ARRAYS_VERSION = 1
_ROOT_COLUMNS = ("root_x_m", "root_y_m", "root_z_m", "root_qw", "root_qx", "root_qy", "root_qz")
_FORMULA_STARTS = tuple("=+-@\t\r")  # a spreadsheet would run a cell that starts with one


@dataclass(frozen=True)
class TableOptions:
    root: bool = False  # add the root body's position and orientation
    ease: bool = True  # keep the ticks before a clip's first frame and after its last


class _Rows:
    """Each tick's time, angles and root, in SI units."""

    def __init__(self, scenario: Scenario, options: TableOptions, add: Callable[[float, Array, Array], None]) -> None:
        self._options = options
        self._add = add
        is_persons = options.root and scenario.config.balance == "off" and scenario.copying
        self._persons_root = PersonsRoot(scenario.robot) if is_persons else None
        self._is_motion = scenario.playlist is not None
        self._zero_s: float | None = None
        self.count = 0

    def observe(self, tick: Tick) -> None:
        qpos = self._persons_root.qpos(tick) if self._persons_root else tick.report.qpos
        playhead = tick.playhead
        time_s = playhead.time_s if playhead else tick.time_s
        if self._is_motion:
            if not playhead:  # the tick before it is begun
                return
            if self._zero_s is None:
                self._zero_s = tick.time_s - playhead.time_s
            time_s = round(tick.time_s - self._zero_s, 9)  # a motion's own time may wait for the feet
        if not self._options.ease and (tick.stage is not Stage.FOLLOWING or time_s < 0):
            return
        self._add(time_s, tick.command_rad, qpos[: len(_ROOT_COLUMNS) if self._options.root else 0])
        self.count += 1


class _CsvTable:
    def __init__(self, file: TextIO, robot: Robot, options: TableOptions) -> None:
        self._writer = csv.writer(file, lineterminator="\n")
        names = [f"'{name}" if name.startswith(_FORMULA_STARTS) else name for name in robot.joint_names]
        self._writer.writerow(["t_s", *(f"{name}_deg" for name in names), *(_ROOT_COLUMNS if options.root else ())])

    def add(self, time_s: float, angles_rad: Array, root: Array) -> None:
        angles_deg = np.degrees(angles_rad).round(3) + 0.0  # adding 0 drops the sign of -0
        self._writer.writerow([round(time_s, 6) + 0.0, *angles_deg.tolist(), *(root.round(6) + 0.0).tolist()])


class _ArrayTable:
    def __init__(self) -> None:
        self._rows: list[Array] = []

    def add(self, time_s: float, angles_rad: Array, root: Array) -> None:
        self._rows.append(np.concatenate([[time_s], angles_rad, root]))

    def save(self, file: BinaryIO, scenario: Scenario, options: TableOptions) -> None:
        robot = scenario.robot
        joints = len(robot.joint_names)
        rows = np.reshape(self._rows, (-1, 1 + joints + options.root * len(_ROOT_COLUMNS)))
        times_s, angles_rad, root_m, root_wxyz = np.split(rows, [1, 1 + joints, 4 + joints], axis=1)
        arrays: dict[str, Any] = {
            "format": tag(COMMANDS.name),
            "version": _ARRAYS_VERSION,
            "rate_hz": scenario.config.rate_hz,
            "joint_names": robot.joint_names,
            "times_s": times_s[:, 0],
            "angles_rad": angles_rad,
        }
        if options.root:
            arrays |= {"root_body": robot.model.body(1).name, "root_position_m": root_m, "root_wxyz": root_wxyz}
        np.savez(file, **arrays)


@dataclass(frozen=True)
class WrittenCommands:
    ticks: int
    problems: Sequence[str]  # the clip's, and why a walk was cut short


@dataclass(frozen=True)
class CommandTableJob:
    open_clip: Callable[[Path], Clip | Track]
    robot: Robot
    config: Config
    outputs: Mapping[Path, Path]
    given: frozenset[str] = frozenset()  # see `replay_scenario`
    options: TableOptions | None = None

    def __call__(self, path: Path) -> WrittenCommands:
        """Write one clip's table."""
        clip = self.open_clip(path)
        output = self.outputs[path]
        scenario = replay_scenario(self.robot, self.config, clip, self.given)
        protect_own_robot(scenario.robot, self.robot, {output: COMMANDS_IN_FOLDER})
        output.parent.mkdir(parents=True, exist_ok=True)
        written = write_commands(scenario, output, self.options)
        return WrittenCommands(written.ticks, (*clip.problems, *written.problems))


def write_commands(scenario: Scenario, output: Path, options: TableOptions | None = None) -> WrittenCommands:
    """As arrays if the name ends in .npz."""
    options = options or TableOptions()
    if options.root and not scenario.robot.soles:
        raise InputError(f"{scenario.robot.name} is fixed in place, so its root never moves. Leave out --root.")
    edge = EdgeNotices()
    with writing(output) as aside:
        if output.suffix.lower() == ".npz":
            arrays = _ArrayTable()
            run_offline(scenario, [rows := _Rows(scenario, options, arrays.add), edge])
            with aside.open("wb") as binary:
                arrays.save(binary, scenario, options)
        else:
            with aside.open("w", encoding="utf-8", newline="") as file:
                table = _CsvTable(file, scenario.robot, options)
                run_offline(scenario, [rows := _Rows(scenario, options, table.add), edge])
    return WrittenCommands(rows.count, sorted(edge.said))


def table_paths(clips: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """A file in `folder` for each clip, in sub-folders like the clips' own."""
    places = [Path(os.path.normpath(clip.absolute())) for clip in clips]  # a `..` would lead out of the folder
    is_name = [len(clip.parts) == 1 and not (clip.suffix or clip.exists()) for clip in clips]  # such as `demo`
    folders = [place.parent for place, named in zip(places, is_name, strict=True) if not named]
    try:
        root = os.path.commonpath(folders or [Path.cwd()])
    except ValueError:
        raise InputError(f"{clips[0]}: the other clips are on another drive. Retarget one drive's at a time.") from None
    tables: dict[Path, Path] = {}
    taken: set[str] = set()  # in one case, as Windows and macOS compare names
    for clip, place, named in zip(clips, places, is_name, strict=True):
        table = _free_csv_path(folder / (clip if named else place.relative_to(root)), taken)
        taken.add(str(table).casefold())
        tables[clip] = table
    return tables


def _free_csv_path(named_as_clip: Path, taken: set[str]) -> Path:
    """walk.csv for walk.bvh or, if that is taken, walk.bvh.csv, and so on."""
    table = named_as_clip.with_suffix(".csv")
    if str(table).casefold() in taken:
        table = named_as_clip
    while str(table).casefold() in taken or table.suffix != ".csv":
        table = Path(f"{table}.csv")
    return table
