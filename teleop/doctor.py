"""Looks over this computer for what would stop a session. No serial port is opened.

Our other packages are imported late: one of them may be the very thing that is shadowed.
"""

import contextlib
import importlib
import importlib.metadata
import importlib.util
import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Literal

from skeleton.sensors import extras
from skeleton.sensors.errors import how_to_install

PACKAGES = ("balance", "recordings", "robots", "skeleton", "teleop")
DISTRIBUTION = "kinect-teleop"
_LIBRARIES = {"numpy": "numpy", "scipy": "scipy", "mujoco": "mujoco-core", "daqp": "daqp", "serial": "pyserial"}
_BUILDS = {"pygame": "pygame-ce", "cv2": "opencv-python-headless", "serial": "pyserial"}  # rivals share these modules
_OWN_ENVIRONMENT = f"install {DISTRIBUTION} in an environment of its own"


@dataclass(frozen=True)
class Finding:
    """A note is something absent that a user may not need. A problem stops what they do have from working."""

    level: Literal["ok", "note", "problem"]
    subject: str
    text: str
    fix: str = ""


def checkup() -> Iterator[tuple[str, list[Finding]]]:
    """Each topic with its findings, as they are made."""
    topics: dict[str, Callable[[], Iterable[Finding]]] = {
        "Installation": _installation,
        "Extras": _extras,
        "Sensors": _sensors,
        "Serial ports": _ports,
        "Calibration": _calibrations,
    }
    for topic, look in topics.items():
        try:
            yield topic, list(look())
        except Exception as error:  # a doctor who stops at the first broken library helps nobody
            yield topic, [Finding("problem", "not checked", repr(error), "Put the installation right first.")]


def shadows(folders: Iterable[Path], owners: Mapping[str, list[str]]) -> Iterator[Finding]:
    """Other modules with our packages' names: in these folders, or installed over ours by another distribution."""
    distinct_folders = list(dict.fromkeys(folder.resolve() for folder in folders))
    our_spellings = {DISTRIBUTION, DISTRIBUTION.replace("-", "_")}
    for name in PACKAGES:
        if others := sorted(set(owners.get(name, ())) - our_spellings):
            fix = f"Run `python -m pip uninstall {' '.join(others)}` and install ours again, or {_OWN_ENVIRONMENT}."
            yield Finding("problem", name, f"the installed package {', '.join(others)} has this name too", fix)
            continue
        for folder in distinct_folders:
            if place := _foreign_module(name, folder):
                fix = "Rename it, or work in another folder and keep it out of PYTHONPATH."
                yield Finding("problem", name, f"{place} can be imported in place of ours", fix)


def _foreign_module(name: str, folder: Path) -> Path | None:
    """What `import name` would find in the folder, unless that is a copy of this project."""
    spec = PathFinder.find_spec(name, [str(folder)])
    if not (spec and spec.origin):  # a folder with no __init__.py, such as one of recordings, never wins an import
        return None
    if folder == Path(__file__).resolve().parents[1] or (folder / "teleop" / "doctor.py").exists():
        return None
    origin = Path(spec.origin)
    return origin.parent if spec.submodule_search_locations else origin


def _installation() -> Iterator[Finding]:
    yield Finding("ok", "Python", f"{platform.python_version()} on {platform.system()}, {sys.executable}")
    owners = importlib.metadata.packages_distributions()
    clashes = list(shadows([Path.cwd(), *map(Path, sys.path)], owners))
    yield from clashes or [Finding("ok", "our packages", "nothing shadows them")]
    yield from _broken_libraries()
    yield from _rival_builds(owners)
    if not clashes:
        yield _screen()


def _broken_libraries() -> Iterator[Finding]:
    for module, distribution in _LIBRARIES.items():
        try:
            importlib.import_module(module)
        except Exception as error:  # a missing system library raises whatever its loader likes
            fix = f"Run `python -m pip install --force-reinstall {distribution}`."
            yield Finding("problem", distribution, f"does not load ({error})", fix)


def _rival_builds(owners: Mapping[str, list[str]]) -> Iterator[Finding]:
    for module, wanted in _BUILDS.items():
        builds = sorted(set(owners.get(module, ())))
        any_one_will_do = module == "cv2"
        is_another = bool(builds) and builds != [wanted]
        if len(builds) > 1 or (is_another and not any_one_will_do):
            fix = f"Run `python -m pip uninstall {' '.join(builds)}`, then `python -m pip install {wanted}`."
            yield Finding("problem", module, f"comes from {' and '.join(builds)}, not from {wanted} alone", fix)


def _screen() -> Finding:
    from teleop.ui.window import screen_available

    if screen_available():
        return Finding("ok", "screen", "there is one for the window")
    return Finding("note", "screen", "none, so commands run headless", fix="Add --video OUT.mp4 to see a session.")


def _extras() -> Iterator[Finding]:
    for extra, modules in extras.MODULES.items():
        if all(importlib.util.find_spec(module) for module in modules):
            yield Finding("ok", extra, "installed")
        else:
            yield Finding("note", extra, "not installed", how_to_install(extra))


def _sensors() -> Iterator[Finding]:
    from skeleton.sensors.probe import probe_sensors

    for report in probe_sensors():
        yield Finding("ok" if report.ready else "note", report.name, report.finding, report.fix)


def _ports() -> Iterator[Finding]:
    from robots.buses.discovery import serial_ports

    ports = serial_ports()
    if not ports:
        fix = "Plug the robot's USB cable in, or pair it. A new adapter may need its driver (CH340, CP210x or FTDI)."
        yield Finding("note", "none", "only the twin and `teleop emulate` can be driven", fix)
    for port in ports:
        if sys.platform == "win32" or os.access(port.name, os.R_OK | os.W_OK):
            yield Finding("ok", port.name, port.description or "may be used")
        else:
            fix = f"Run `sudo usermod -aG {_group_of(Path(port.name))} $USER`, then log out and in again."
            yield Finding("problem", port.name, "no permission to use it", fix)


def _group_of(device: Path) -> str:
    """The group that may use a port: dialout on Debian, uucp on Arch. Nobody is told to join root's."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError, KeyError):
            group = device.group()
            if group != "root":
                return group
    return "dialout"


def _calibrations() -> Iterator[Finding]:
    from robots.calibration.store import calibrated, calibration_path, calibrations_folder
    from robots.description.load import built_in_robots, load_robot
    from robots.errors import RobotError

    seen = set()
    for name in built_in_robots():
        robot = load_robot(name)
        seen.add(calibration_path(robot))
        try:
            checked = calibrated(robot).legs_checked
        except RobotError as error:
            cause, _, fix = str(error).partition(". ")
            yield Finding("problem", name, cause, fix)
            continue
        if robot.soles and not checked:
            fix = f"Run `teleop calibrate --robot {name}` to free its legs."
            yield Finding("note", name, "not calibrated, so a real one moves only its arms", fix)
        elif calibration_path(robot).exists():
            yield Finding("ok", name, str(calibration_path(robot)))
    for path in sorted(set(calibrations_folder().glob("*.toml")) - seen):
        yield Finding("ok", path.stem, f"{path}, which is checked whenever that robot is used")
