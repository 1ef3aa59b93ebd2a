"""What `--view NAME=CAMERA` asks for: a further camera whose pictures go into the session."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from recordings.session.schema import SENSOR_VIEW
from teleop.errors import InputError

VIEWPOINTS = ("front", "side", "top")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")  # it becomes part of a ROS topic, and of a folder's name
_NUMBER = re.compile(r"[0-9]{1,2}")
_CAMERAS = f"a webcam's number, a video file, or twin:{', twin:'.join(VIEWPOINTS)}"


@dataclass(frozen=True)
class Webcam:
    device: int | str  # its number, or on Linux its file in /dev

    def __str__(self) -> str:
        return f"webcam {self.device}"


@dataclass(frozen=True)
class VideoFile:
    path: Path

    def __str__(self) -> str:
        return self.path.name


@dataclass(frozen=True)
class Drawn:
    """The twin, as seen from one of `VIEWPOINTS`."""

    viewpoint: str

    def __str__(self) -> str:
        return f"twin:{self.viewpoint}"


@dataclass(frozen=True)
class View:
    name: str
    camera: Webcam | VideoFile | Drawn


def parse_views(options: Sequence[str]) -> tuple[View, ...]:
    views: list[View] = []
    for option in options:
        view = _parse(option)
        for other in views:
            if other.name.lower() == view.name.lower():
                raise InputError(f"--view {option}: there is already a view named {other.name}. Choose another name.")
            if other.camera == view.camera and isinstance(view.camera, Webcam):
                raise InputError(f"--view {option}: {view.camera} is already the view {other.name}. Name another.")
        views.append(view)
    return tuple(views)


def _parse(option: str) -> View:
    name, _, camera = option.partition("=")
    if not camera:
        raise InputError(f"--view {option}: write NAME=CAMERA, as in front=1 or front=twin. CAMERA is {_CAMERAS}.")
    if not _NAME.fullmatch(name):
        raise InputError(
            f"--view {option}: a name is a letter and then up to 39 letters, digits or _, from a to z. Try front."
        )
    if name.lower() == SENSOR_VIEW:
        raise InputError(f"--view {option}: that name is kept for the camera that tracks the operator. Try front.")
    kind, _, viewpoint = camera.lower().partition(":")
    if kind == "twin":
        viewpoint = viewpoint or (name.lower() if name.lower() in VIEWPOINTS else VIEWPOINTS[0])
        if viewpoint not in VIEWPOINTS:
            raise InputError(f"--view {option}: the twin has no such viewpoint. Choose from {', '.join(VIEWPOINTS)}.")
        return View(name, Drawn(viewpoint))
    if _NUMBER.fullmatch(camera):
        return View(name, Webcam(int(camera)))
    path = Path(camera).expanduser()  # a shell leaves a ~ alone after the =
    if path.is_char_device():
        return View(name, Webcam(str(path)))
    if not path.is_file():
        raise InputError(f"--view {option}: there is no file {path}. CAMERA is {_CAMERAS}.")
    return View(name, VideoFile(path))
