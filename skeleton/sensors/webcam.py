"""Any webcam, through OpenCV and BlazePose."""

import threading
import time
from typing import TYPE_CHECKING, cast

from skeleton.body import Frame
from skeleton.sensors.errors import UnpluggedError
from skeleton.sensors.mailbox import Mailbox
from skeleton.sensors.opencv_camera import open_capture
from skeleton.sensors.options import SensorOptions
from skeleton.sensors.picture import Image, Picture
from skeleton.sensors.sensor import WAIT_S
from skeleton.sensors.vision.figure import Figure, pixels_of
from skeleton.sensors.vision.live import LiveTracker
from skeleton.sensors.vision.scene import Models

if TYPE_CHECKING:
    import cv2


class Webcam:
    def __init__(self, options: SensorOptions) -> None:
        self._name = f"webcam {options.camera}"
        self._tracker = LiveTracker(Models.load(options.model_dir, options.on_progress, heavy=options.heavy_model))
        self._camera = _open_camera(options.camera)
        self._images: Mailbox[tuple[float, Image]] = Mailbox()
        self._shown: tuple[Image, list[Figure]] | None = None
        self._closing = threading.Event()
        # The driver queues images, so a thread keeps taking them: a slow computer then skips some instead of lagging.
        self._grabber = threading.Thread(target=self._grab, daemon=True)
        self._grabber.start()

    def read(self) -> Frame | None:
        newest = self._images.take(WAIT_S)
        if newest is None:
            if not self._grabber.is_alive():
                raise UnpluggedError(
                    f"{self._name}: no frames. Plug it in again, and close other programs that use it."
                )
            return None
        time_s, image = newest
        figures = self._tracker.track(image, time_s)
        self._shown = image, figures
        return Frame(time_s, tuple(figure.body for figure in figures))

    def follow(self, person_id: int | None) -> None:
        self._tracker.operator_id = person_id

    def picture(self) -> Picture | None:
        if self._shown is None:
            return None
        image, figures = self._shown
        return Picture.from_bgr(image, *pixels_of(figures))

    def explain_silence(self) -> str:
        return f"{self._name}: no frames. Close other programs that use it, or try another --camera."

    def close(self) -> None:
        self._closing.set()
        self._grabber.join()

    def _grab(self) -> None:
        try:
            while not self._closing.is_set():
                delivered, image = self._camera.read()
                if not delivered:
                    return
                self._images.put((time.perf_counter(), cast(Image, image)))
        finally:
            self._camera.release()


def _open_camera(index: int) -> "cv2.VideoCapture":
    camera = open_capture(index)
    if not camera.isOpened():
        raise UnpluggedError(
            f"webcam {index}: no device. Plug one in, allow camera access in the system's privacy settings, "
            "or try another --camera."
        )
    return camera


def connect(options: SensorOptions) -> Webcam:
    return Webcam(options)


def detect(options: SensorOptions) -> str:
    _open_camera(options.camera).release()
    return f"camera {options.camera} opens"
