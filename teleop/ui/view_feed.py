"""One `--view`, as the loop sees it. Its own process takes or draws the pictures, and sends them to the recorder."""

import ctypes
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

from recordings.session.schema import STALE_PICTURE_S, view_fps
from robots.description.robot import Robot
from robots.twin.physics import TwinState
from skeleton.sensors.picture import Image
from teleop.control.tick import Tick
from teleop.errors import InputError
from teleop.records import cameras
from teleop.records.view_pictures import ViewPicture, jpeg_of
from teleop.records.views import Drawn, VideoFile, View, Webcam
from teleop.runtime.channel import Channel
from teleop.runtime.worker import OVERDUE, ParentLink, Worker, WorkerError
from teleop.ui.window import hide_pygame_banner

_PICTURES_BYTES = 32 << 20  # some 20 s of a webcam's, for while the disk stalls
_BACKLOG_BYTES = 32 << 20  # over ten minutes of poses that are not yet drawn
_CLOSE_WEBCAM_S = 2.0
_SLOW_PICTURE_S = 30.0
_WAIT_S = 0.02
_NICENESS = 19  # the lowest priority: at 10, three times as many ticks are late on a computer with no core to spare
_SAME_TIME_S = 1e-6

_Asked = tuple[float, TwinState]  # a time in the session, and the twin then
_PictureMaker = Callable[[TwinState, float], Image]


class ViewFeed:
    """Entering proves that the camera gives pictures. Leaving waits for any that are not yet drawn.

    A webcam runs at its own pace. The twin and a video file are asked for the very ticks that an export takes, and a
    slow computer makes their pictures later, but no fewer.
    """

    def __init__(
        self, view: View, robot: Robot, *, rate_hz: float, clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self.name = view.name
        self.pictures: Channel[ViewPicture] = Channel(_PICTURES_BYTES, keep_all=True)
        self._camera = view.camera
        self._clock = clock
        self._dt_s = 1 / rate_hz
        self._fps = view_fps(rate_hz)
        self._frame = 0
        self._taken_s = multiprocessing.RawValue(ctypes.c_double)  # when a webcam's newest picture came
        self._lost = False
        if isinstance(view.camera, Webcam):
            work = partial(_film, camera=view.camera, pictures=self.pictures, taken_s=self._taken_s)
            self._worker = Worker(work, patience_s=_CLOSE_WEBCAM_S)
        else:
            work = partial(_make_on_demand, camera=view.camera, robot=robot, pictures=self.pictures)
            self._worker = Worker(work, patience_s=_SLOW_PICTURE_S, capacity_bytes=_BACKLOG_BYTES)

    def __enter__(self) -> Self:
        try:
            self._worker.start()
        except WorkerError as error:
            raise InputError(f"--view {self.name}: {self._camera}: {str(error).rstrip('.')}.") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def observe(self, tick: Tick) -> None:
        self._worker.replies()
        self._lost = self._worker.ended
        if self._lost:
            return
        if tick.index == 0:
            self._ask(0.0, tick.twin)
        if not isinstance(self._camera, Webcam):
            self._ask((tick.index + 1) * self._dt_s, tick.twin)  # the twin is now as the next tick will find it

    def _ask(self, tick_s: float, twin: TwinState | None) -> None:
        """For a picture of the tick at this time, if a frame falls within it. A webcam takes the first as its cue."""
        if self._frame / self._fps < tick_s + self._dt_s - _SAME_TIME_S:
            self._frame += 1
            self._worker.put((tick_s, twin if isinstance(self._camera, Drawn) else None))

    @property
    def notice(self) -> str:
        stalled = isinstance(self._camera, Webcam) and self._clock() - self._taken_s.value > STALE_PICTURE_S
        if stalled and not self.failure:
            return (
                f"View {self.name}: {self._camera} gives no pictures, so an episode now would be left out of the data "
                "set. Plug it in again."
            )
        return self.failure

    @property
    def failure(self) -> str:
        """Why pictures are missing, other than that a webcam gave none."""
        worker = self._worker
        harmless = worker.failure == OVERDUE and isinstance(self._camera, Webcam)  # it was slow to close
        if self._lost or (worker.failure and not harmless):
            cause = worker.failure or "its process ended"
            return f"View {self.name} stopped: {cause}. The episodes until then are whole. Start a new session."
        if worker.dropped:
            return f"View {self.name} fell too far behind, and pictures are missing. Record fewer views."
        return ""


def _film(parent: ParentLink, *, camera: Webcam, pictures: Channel[ViewPicture], taken_s: ctypes.c_double) -> None:
    images = cameras.webcam_images(partial(cameras.open_webcam, camera.device))
    if next(images) is None:
        raise InputError(
            "it gives no picture. Plug it in, close other programs that use it, allow camera access in the system's "
            "privacy settings, or try another number"
        )
    taken_s.value = time.perf_counter()
    parent.ready()
    begun = False
    for image in images:
        now_s = time.perf_counter()
        begun = begun or parent.take() is not None
        if not parent.open:
            return
        if image is None:
            continue
        if (
            not begun
            or pictures.closed
            or pictures.put(ViewPicture(now_s, jpeg_of(cameras.small_rgb(image)), live=True))
        ):
            taken_s.value = now_s


def _make_on_demand(
    parent: ParentLink, *, camera: Drawn | VideoFile, robot: Robot, pictures: Channel[ViewPicture]
) -> None:
    rgb_at = _picture_maker(camera, robot)
    parent.ready()
    # A priority cannot be raised again, but on Linux it is a thread's own. So the backlog is finished at full speed.
    with ThreadPoolExecutor(1, initializer=_give_way) as humble:
        humble.submit(_send, _while_open(parent), rgb_at, pictures).result()
    _send(parent, rgb_at, pictures)


def _give_way() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)


def _while_open(parent: ParentLink) -> Iterator[_Asked]:
    for asked in parent:
        yield asked
        if not parent.open:
            return


def _send(asked: Iterable[_Asked], rgb_at: _PictureMaker, pictures: Channel[ViewPicture]) -> None:
    compressed = None
    jpeg = b""
    for time_s, twin in asked:
        rgb = rgb_at(twin, time_s)
        if rgb is not compressed:
            compressed = rgb
            jpeg = jpeg_of(rgb)
        while not pictures.put(ViewPicture(time_s, jpeg)):
            if pictures.closed:  # the recorder has gone, and says so itself
                break
            time.sleep(_WAIT_S)


def _picture_maker(camera: Drawn | VideoFile, robot: Robot) -> _PictureMaker:
    if isinstance(camera, VideoFile):
        video = cameras.LoopedVideo(camera.path)
        return lambda _, time_s: video.rgb_at(time_s)
    hide_pygame_banner()
    from teleop.ui.views.twin_camera import TwinCamera

    return TwinCamera(robot, camera.viewpoint).rgb
