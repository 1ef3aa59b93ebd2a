"""Makes the samples that keep a soundtrack with a playhead: for a loudspeaker and for a video alike."""

import numpy as np
from numpy.typing import NDArray

from recordings.sound import RATE_HZ, Samples

LARGEST_ERROR_S = 0.02  # beyond this it jumps, and within it it catches up
_SEEK_S = 0.1  # so far off that it is no jitter of a clock
_SMOOTHING_S = 0.08
_CATCH_UP_S = 1.0
_MOST_BEND = 0.005  # of the speed: a twelfth of a semitone
_FADE_SAMPLES = 240


class SoundFollower:
    """Its own place moves on by the samples that it gives, at

    rate = speed · (1 + clip(error / catch-up time, ±bend)),

    where the error is how far the playhead is ahead, smoothed. At another speed the pitch changes, as a tape's does.
    """

    def __init__(self) -> None:
        self._samples: Samples | None = None  # None while silent
        self._place_s = 0.0
        self._speed = 1.0
        self._rate = 1.0
        self._error_s = 0.0

    def block(self, count: int, samples: Samples | None, *, time_s: float = 0.0, speed: float = 1.0) -> Samples:
        """The next `count` samples, the first of which will be heard when the playhead is at `time_s`."""
        error_s = (time_s - self._place_s) / speed
        self._error_s += (error_s - self._error_s) * min(count / RATE_HZ / _SMOOTHING_S, 1.0)
        in_step = abs(error_s) < _SEEK_S and abs(self._error_s) < LARGEST_ERROR_S
        if samples is self._samples and speed == self._speed and in_step:
            self._rate = speed * (1 + min(max(self._error_s / _CATCH_UP_S, -_MOST_BEND), _MOST_BEND))
            return self._read(count).astype(np.int16)
        old = self._read(count)
        self._samples = samples
        self._place_s = time_s
        self._speed = speed
        self._rate = speed
        self._error_s = 0.0
        share = np.minimum(np.arange(count) / min(_FADE_SAMPLES, count), 1.0)[:, None]  # or it would click
        return np.asarray(old + (self._read(count) - old) * share, np.int16)

    def _read(self, count: int) -> NDArray[np.float64]:
        """Interpolated, and silent beyond either end."""
        places = self._place_s * RATE_HZ + self._rate * np.arange(count)
        self._place_s += self._rate * count / RATE_HZ
        samples = self._samples
        if samples is None or len(samples) < 2:
            return np.zeros((count, 2))
        before = np.floor(places).astype(np.intp).clip(0, len(samples) - 2)
        share = (places - before)[:, None]
        within = (share >= 0) & (share <= 1)
        return np.asarray((samples[before] * (1 - share) + samples[before + 1] * share) * within)
