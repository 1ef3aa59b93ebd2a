"""Chooses the reader for a file by its content."""

import codecs
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from recordings.clip import Clip, RecordingError
from recordings.clock import FASTEST_FPS, SLOWEST_FPS
from recordings.foreign import foreign_cause
from recordings.formats import video
from recordings.formats.layouts import built_in_layouts, is_layout_file
from recordings.skeletons import SKELETONS
from skeleton.sensors.progress import OnProgress, ignore_progress

HEAD_BYTES = 65536
_BLANK_BYTES = b" \t\r\n" + codecs.BOM_UTF8


class Reader(Protocol):
    """What a module named in `READERS` offers."""

    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is this reader's."""

    def read(self, path: Path, *, format: str | None, fps: float | None) -> Clip:
        """Opens the file or raises `RecordingError`. `format` is None unless the user named one."""


_JSON = "recordings.formats.json_bodies"
# Each module, with the names that --format knows it by. They are asked in this order.
READERS: dict[str, tuple[str, ...]] = {
    "recordings.formats.video": ("video",),
    "recordings.session.reader": ("session",),
    "recordings.formats.c3d_markers": ("c3d",),
    "recordings.formats.trc": ("trc",),
    "recordings.formats.bvh": ("bvh",),
    _JSON: ("kinectron", "azure-json", "mediapipe-world", "named-json"),
    "recordings.formats.ntu": ("ntu",),
}
_TABLES = "recordings.formats.tables"  # takes whatever is left, and every layout


def open_clip(
    path: Path | str,
    *,
    format: Path | str | None = None,
    fps: float | None = None,
    model_dir: Path | str | None = None,
    on_progress: OnProgress = ignore_progress,
    heavy_model: bool = False,
) -> Clip:
    """Opens a recording of any supported format, or raises `RecordingError`.

    `format` is a format's name or the path of a layout file. `fps` is the rate of a file that has no clock.
    `model_dir` is a folder with the pose model for a video, in place of the one fetched on first use.
    `on_progress` is told how that fetch, and the tracking of a video, get on.
    `heavy_model` tracks a video with the slower pose model, which is truer in depth.
    """
    path = Path(path)
    format = None if format is None else str(format)
    model_dir = None if model_dir is None else Path(model_dir)
    if fps is not None and not SLOWEST_FPS <= fps <= FASTEST_FPS:
        raise RecordingError(f"{path}: cannot play at {fps:g} fps. Give --fps from {SLOWEST_FPS} to {FASTEST_FPS}.")
    if format is not None and not is_layout_file(format):
        format = format.lower()
    try:
        head = _head(path)
        reader = _reader(path, head, format)
        if reader is video:
            return video.read(
                path, format=format, fps=fps, model_dir=model_dir, on_progress=on_progress, heavy_model=heavy_model
            )
        try:
            return reader.read(path, format=format, fps=fps)
        except RecordingError:
            if cause := foreign_cause(head, path.suffix):
                raise RecordingError(f"{path}: {cause}") from None
            raise
    except OSError as error:
        raise RecordingError(f"{error.filename or path}: {error.strerror}. Check the path and its rights.") from error


def format_names() -> list[str]:
    """Every name that `format` takes."""
    names = [name for names in READERS.values() for name in names]
    return sorted({*names, *SKELETONS, "named-csv", "teleop-csv", *(layout.name for layout in built_in_layouts())})


def _head(path: Path) -> bytes:
    if path.is_dir():
        raise RecordingError(f"{path}: is a folder. Name one recording in it.")
    if not path.is_file():
        raise RecordingError(f"{path}: no such file. Check the path.")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if len(head) < HEAD_BYTES and not head.strip(_BLANK_BYTES):
        raise RecordingError(f"{path}: the file is empty. Record or copy it again.")
    return head


def _reader(path: Path, head: bytes, format: str | None) -> Reader:
    if format is not None and not is_layout_file(format) and format not in format_names():
        raise RecordingError(
            f"{path}: no format is called {format!r}. Give a layout's .toml file or one of {', '.join(format_names())}."
        )
    if format in SKELETONS and _load(_JSON).recognises(head):
        return _load(_JSON)
    for module, names in READERS.items():
        if format in names or (format is None and _load(module).recognises(head)):
            return _load(module)
    return _load(_TABLES)


def _load(module: str) -> Reader:
    return cast(Reader, import_module(module))
