"""A sound's outline, and the moments at which a note or a beat begins."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from recordings.sound import RATE_HZ, Soundtrack
from robots.description.robot import Array

_WINDOW_SAMPLES = 96
WINDOW_S = _WINDOW_SAMPLES / RATE_HZ
_BEFORE_WINDOWS = 15  # 30 ms, which is longer than one swing of a bass note
_RISE_WINDOWS = 5
_LEAST_RISE = 0.12  # of the loudest sample
_APART_WINDOWS = 50


def peaks(soundtrack: Soundtrack) -> Array:
    """The loudest sample of each window, as a share of the loudest of all."""
    samples = soundtrack.samples()
    windows = samples[: len(samples) // _WINDOW_SAMPLES * _WINDOW_SAMPLES].reshape(-1, 2 * _WINDOW_SAMPLES)
    loudest = np.maximum(windows.max(axis=1).astype(float), -windows.min(axis=1).astype(float))
    return np.asarray(loudest / loudest.max(initial=1.0))


def onsets_s(outline: Array) -> Array:
    """rise(t) = the loudest of the next 10 ms − the loudest of the last 30 ms. An onset is the greatest for 0.1 s."""
    if not len(outline):
        return np.zeros(0)
    padded = np.pad(outline, (_BEFORE_WINDOWS, _RISE_WINDOWS - 1))
    spans = np.lib.stride_tricks.sliding_window_view(padded, _BEFORE_WINDOWS + _RISE_WINDOWS)
    rises = spans[:, _BEFORE_WINDOWS:].max(axis=1) - spans[:, :_BEFORE_WINDOWS].max(axis=1)
    found = np.flatnonzero((rises >= _LEAST_RISE) & (rises == maximum_filter1d(rises, 2 * _APART_WINDOWS + 1)))
    return np.asarray(found[np.diff(found, append=np.inf) > _APART_WINDOWS] * WINDOW_S)  # the last of a tie
