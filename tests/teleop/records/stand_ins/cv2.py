"""As much of OpenCV as a view uses. Only webcam 1 is plugged in."""

import time
from types import SimpleNamespace

import numpy as np

CAP_ANY = CAP_DSHOW = CAP_PROP_FOURCC = CAP_PROP_FRAME_WIDTH = CAP_PROP_FRAME_HEIGHT = CAP_PROP_FPS = 0
utils = SimpleNamespace(logging=SimpleNamespace(setLogLevel=lambda level: None, LOG_LEVEL_SILENT=0))
VideoWriter = SimpleNamespace(fourcc=lambda *letters: 0)


class VideoCapture:
    def __init__(self, device, back_end):
        self._plugged = device == 1

    def set(self, setting, value):
        return self._plugged

    def read(self):
        time.sleep(1 / 30)
        return (True, np.zeros((48, 64, 3), np.uint8)) if self._plugged else (False, None)

    def release(self):
        self._plugged = False
