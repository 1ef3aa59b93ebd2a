"""Opens a webcam through OpenCV, for tracking a person or for a view."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import cv2

_WIDTH_PX = 640
_HEIGHT_PX = 480
_FPS = 30


def open_capture(device: int | str, *, compressed: bool = False) -> "cv2.VideoCapture":
    """One that is not there gives no pictures. Two streams that are not `compressed` overfill one USB 2 bus."""
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # it warns at every retry
    # Windows' default back end can take many seconds to open a camera.
    camera = cv2.VideoCapture(device, cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY)
    if compressed:
        camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    camera.set(cv2.CAP_PROP_FRAME_WIDTH, _WIDTH_PX)
    camera.set(cv2.CAP_PROP_FRAME_HEIGHT, _HEIGHT_PX)
    camera.set(cv2.CAP_PROP_FPS, _FPS)
    return camera
