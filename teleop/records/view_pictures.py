"""A view's pictures on their way from its process to the recorder's, and onto the session's clock."""

import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from skeleton.sensors.picture import Image
from teleop.runtime.channel import Channel, ChannelReader

_JPEG_QUALITY = 80
_REMEMBERED_TICKS = 256  # far more than pass while a picture is compressed


@dataclass(frozen=True, slots=True)
class ViewPicture:
    time_s: float
    jpeg: bytes
    live: bool = False  # the time is that of `time.perf_counter`, and not yet the session's


def jpeg_of(rgb: Image) -> bytes:
    import PIL.Image

    jpeg = io.BytesIO()
    PIL.Image.fromarray(rgb).save(jpeg, "JPEG", quality=_JPEG_QUALITY)
    return jpeg.getvalue()


class ViewInbox:
    """The recorder's end of one view.

    A session's time is the tick's number over the rate, so it falls behind the computer's whenever the loop stalls. A
    live picture is therefore placed between the two ticks that it came between.
    """

    def __init__(self, channel: Channel[ViewPicture]) -> None:
        self._pictures = ChannelReader(channel)
        self._early: ViewPicture | None = None
        self._clock_s: deque[float] = deque(maxlen=_REMEMBERED_TICKS)
        self._session_s: deque[float] = deque(maxlen=_REMEMBERED_TICKS)

    def note_tick(self, *, session_s: float, clock_s: float) -> None:
        self._clock_s.append(clock_s)
        self._session_s.append(session_s)

    def due(self) -> Iterator[tuple[float, bytes]]:
        """The pictures up to the last tick noted, each with its time in the session. Later ones wait."""
        while picture := self._early or self._pictures.take():
            now_s = self._clock_s[-1] if picture.live else self._session_s[-1]
            self._early = picture if picture.time_s > now_s else None
            if self._early:
                return
            time_s = np.interp(picture.time_s, self._clock_s, self._session_s) if picture.live else picture.time_s
            yield float(time_s), picture.jpeg
