"""The few key poses whose spline stays within a tolerance of a dense series of poses."""

import numpy as np

from robots.description.robot import Array, Indices
from teleop.motions.spline import Spline

_REACH = 4  # keys this far apart shape no piece in common, so each may be judged without the other


def through_few_keys(times_s: Array, angles_rad: Array, tolerance_rad: float, *, kept: Indices | None = None) -> Spline:
    """Keys are added where the spline strays furthest, then those that turn out needless are dropped.

    The first and last samples are keys, and so are those that `kept` numbers.
    """
    fixed = np.union1d([0, len(times_s) - 1], [] if kept is None else kept).astype(np.intp)
    keys = fixed
    while True:
        errors_rad = _errors_rad(times_s, angles_rad, keys)
        missed_pieces = np.flatnonzero(np.maximum.reduceat(errors_rad, keys[:-1]) > tolerance_rad)
        if not len(missed_pieces):
            break
        worst_samples = [keys[piece] + errors_rad[keys[piece] : keys[piece + 1]].argmax() for piece in missed_pieces]
        keys = np.union1d(keys, worst_samples)
    count = 0
    while len(keys) != count:
        count = len(keys)
        for first in range(1, _REACH + 1):
            tried = np.setdiff1d(keys[first::_REACH], fixed)
            keys = _without_needless(times_s, angles_rad, keys, tried=tried, tolerance_rad=tolerance_rad)
    return Spline(times_s[keys], angles_rad[keys])


def _errors_rad(times_s: Array, angles_rad: Array, keys: Indices) -> Array:
    """At each sample, of its worst joint."""
    errors_rad: Array = np.abs(Spline(times_s[keys], angles_rad[keys]).at(times_s) - angles_rad).max(axis=1)
    errors_rad[keys] = 0.0
    return errors_rad


def _without_needless(
    times_s: Array, angles_rad: Array, keys: Indices, *, tried: Indices, tolerance_rad: float
) -> Indices:
    """Dropping a key joins two pieces, and changes the slopes that shape one more on either side."""
    rest = np.setdiff1d(keys, tried)
    missed = np.maximum.reduceat(_errors_rad(times_s, angles_rad, rest), rest[:-1]) > tolerance_rad
    near_a_miss = np.convolve(missed, [1, 1, 1])[1:-1] > 0
    needed = tried[near_a_miss[rest.searchsorted(tried) - 1]]
    return np.union1d(rest, needed)
