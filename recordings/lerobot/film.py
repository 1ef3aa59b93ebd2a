"""One view's pictures as video at one constant rate."""

import io
import os
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from recordings.lerobot.series import SAME_TICK_S
from recordings.lerobot.stats import LEVELS
from recordings.session.reader import Session
from skeleton.body import Array

# By the codec's name: the encoder and its options. Those for AV1 are LeRobot's own.
ENCODERS = {
    "h264": ("libx264", {"preset": "veryfast", "crf": "23"}),
    "av1": ("libsvtav1", {"preset": "12", "crf": "30"}),
}
PIXEL_FORMAT = "yuv420p"
_SAMPLED_EVERY_PX = 8

Size = tuple[int, int]  # width and height, in pixels


def can_encode(codec: str) -> bool:
    encoder, _ = ENCODERS[codec]
    return encoder in av.codecs_available


def picture_size(session: Session, view: str) -> Size | None:
    """Made even for the codec. None if the session has no such pictures."""
    for _, jpeg in session.pictures(view):
        width, height = Image.open(io.BytesIO(jpeg)).size
        return width - width % 2, height - height % 2
    return None


class Film:
    """Goes once through a session's pictures, so its episodes must be written in order."""

    def __init__(self, session: Session, view: str, size: Size, *, fps: int, codec: str) -> None:
        self._encoder, self._options = ENCODERS[codec]
        self._size = size
        self._fps = fps
        self._pictures = session.pictures(view)
        _, self._shown_jpeg = next(self._pictures)
        self._coming = next(self._pictures, None)

    def write(self, times_s: Array, path: Path) -> Array:
        """A frame for each time, with the last picture taken by then. Returns a histogram (colours, levels) of them."""
        level_counts = np.zeros((3, LEVELS))
        os.environ.setdefault("SVT_LOG", "1")  # errors only: the AV1 encoder prints a page for every file
        with av.open(str(path.absolute()), "w", format="mp4") as container:
            # Training reads frames at random, so every second one is a key frame.
            stream = container.add_stream(self._encoder, self._fps, self._options | {"g": "2"})
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height = self._size
            stream.pix_fmt = PIXEL_FORMAT
            for number, time_s in enumerate(times_s):
                rgb = np.asarray(self._at(time_s))
                sample = rgb[::_SAMPLED_EVERY_PX, ::_SAMPLED_EVERY_PX].reshape(-1, 3).T
                level_counts += [np.bincount(colour, minlength=LEVELS) for colour in sample]
                frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
                frame.pts = number
                frame.time_base = Fraction(1, self._fps)
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return level_counts

    def _at(self, time_s: float) -> Image.Image:
        while self._coming:
            taken_s, jpeg = self._coming
            if taken_s > time_s + SAME_TICK_S:
                break
            self._shown_jpeg = jpeg
            self._coming = next(self._pictures, None)
        picture = Image.open(io.BytesIO(self._shown_jpeg)).convert("RGB")
        return ImageOps.fit(picture, self._size)
