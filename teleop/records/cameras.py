"""The pictures of a webcam and of a video file, for a view. Both are read in the view's own process."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from recordings.footage import stamped_frames, upright
from recordings.session.schema import MOST_VIEW_FPS
from skeleton.sensors.errors import missing_extra
from skeleton.sensors.opencv_camera import open_capture
from skeleton.sensors.picture import Image, Picture
from teleop.errors import InputError

_RETRY_S = 0.5
_SAME_TIME_S = 1e-6


class Capture(Protocol):
    """As much of OpenCV's `VideoCapture` as is used."""

    def read(self) -> tuple[bool, Image]: ...

    def release(self) -> None: ...


def open_webcam(device: int | str) -> Capture:
    """One that is not there gives no pictures."""
    if find_spec("cv2") is None:
        raise missing_extra("a webcam", "webcam")
    return open_capture(device, compressed=True)  # type: ignore[return-value]


def webcam_images(
    connect: Callable[[], Capture], *, sleep: Callable[[float], None] = time.sleep
) -> Iterator[Image | None]:
    """Each as it comes, in blue, green and red. While the camera is unplugged, None after each try to open it again."""
    while True:
        camera = connect()
        try:
            delivered, image = camera.read()
            while delivered:
                yield image
                delivered, image = camera.read()
        finally:
            camera.release()
        yield None
        sleep(_RETRY_S)


def small_rgb(bgr: Image) -> Image:
    return Picture.from_bgr(bgr, {}).rgb


class LoopedVideo:
    """A video file that stands in for a camera. It starts with the session, and starts again at its end."""

    def __init__(self, path: Path) -> None:
        self._frames = _looped_frames(path)
        _, self._shown = next(self._frames)
        self._coming = next(self._frames)

    def rgb_at(self, time_s: float) -> Image:
        """The last frame by then. Times must not fall."""
        while self._coming[0] <= time_s + _SAME_TIME_S:
            _, self._shown = self._coming
            self._coming = next(self._frames)
        return self._shown


def _looped_frames(path: Path) -> Iterator[tuple[float, Image]]:
    """For ever, each with its time from the first. A file that is damaged starts again where the damage is."""
    import av

    start_s = 0.0
    while True:
        stamps_s = []
        with suppress(av.FFmpegError):
            for stamp_s, frame, _ in stamped_frames(path):
                stamps_s.append(stamp_s)
                yield start_s + stamp_s - stamps_s[0], small_rgb(upright(frame))
        if not stamps_s:
            raise InputError("it is not a video that can be read. Give another file, such as an .mp4")
        span_s = max(stamps_s) - stamps_s[0]
        frame_s = span_s / max(len(stamps_s) - 1, 1) or 1 / MOST_VIEW_FPS
        start_s += span_s + frame_s
