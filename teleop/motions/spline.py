"""Cubic splines through key poses: from rest to rest, and never beyond a key, so never out of a joint's range.

The slopes are Fritsch and Butland's, as in scipy's PCHIP. That is too slow to import or build inside a tick.
"""

import numpy as np

from robots.description.robot import Array

_LOCAL_PASSES = 8
_STRETCH_MARGIN = 1.01  # so that a piece which has been slowed is not at once over its limit again


class Spline:
    """q(t) = key + linear·t + square·t² + cubic·t³ in each piece, with t counted from the piece's first key.

    `times_s` (keys,) rises strictly, and `angles_rad` is (keys, joints). There are at least two keys.
    """

    def __init__(self, times_s: Array, angles_rad: Array) -> None:
        self.times_s = times_s
        self.angles_rad = angles_rad
        spans_s = np.diff(times_s)[:, None]
        chords = np.diff(angles_rad, axis=0) / spans_s
        slopes = _key_slopes(spans_s, chords)
        self._linear = slopes[:-1]
        self._square = (3 * chords - 2 * slopes[:-1] - slopes[1:]) / spans_s
        self._cubic = (slopes[:-1] + slopes[1:] - 2 * chords) / spans_s**2

    def at(self, time_s: float | Array) -> Array:
        """The pose at a time, or a row for each of many. Before the first key and after the last, it is theirs."""
        time_s = np.minimum(np.maximum(time_s, self.times_s[0]), self.times_s[-1])
        piece = self.times_s[1:-1].searchsorted(time_s, side="right")
        t = np.asarray(time_s - self.times_s[piece])[..., None]
        from_key_rad = t * (self._linear[piece] + t * (self._square[piece] + t * self._cubic[piece]))
        return np.asarray(self.angles_rad[piece] + from_key_rad)

    def within(self, speed_rad_s: Array, acceleration_rad_s2: Array) -> "Spline":
        """The same keys, with more time wherever a joint would pass its limits."""
        spline = self
        for attempt in range(_LOCAL_PASSES + 1):
            stretch = spline._stretch_needed(speed_rad_s, acceleration_rad_s2)
            if stretch.max() <= 1:
                break
            # Slowing one piece changes its neighbours' slopes. Slowing all alike does not, and so ends the matter.
            factors = (
                stretch.max() if attempt == _LOCAL_PASSES else np.where(stretch > 1, _STRETCH_MARGIN * stretch, 1.0)
            )
            spans_s = np.diff(spline.times_s) * factors
            times_s = self.times_s[0] + np.concatenate([[0.0], np.cumsum(spans_s)])
            spline = Spline(times_s, self.angles_rad)
        return spline

    def _stretch_needed(self, speed_rad_s: Array, acceleration_rad_s2: Array) -> Array:
        """For each piece, max(|q̇| / speed, √(|q̈| / acceleration)): taking s times as long divides them by s and s².

        The speed peaks at an end or at the inflection, and the acceleration at an end.
        """
        spans_s = np.diff(self.times_s)[:, None]
        linear = self._linear
        square = self._square
        cubic = self._cubic
        has_inflection = np.abs(cubic) > 1e-12
        inflection_s = np.divide(-square, 3 * cubic, out=np.zeros_like(cubic), where=has_inflection).clip(0, spans_s)
        speeds_rad_s = [np.abs(linear + t * (2 * square + 3 * cubic * t)) for t in (0.0, inflection_s, spans_s)]
        peak_rad_s = np.max(speeds_rad_s, axis=0)
        peak_rad_s2 = np.maximum(np.abs(2 * square), np.abs(2 * square + 6 * cubic * spans_s))
        stretch = np.maximum(peak_rad_s / speed_rad_s, np.sqrt(peak_rad_s2 / acceleration_rad_s2))
        return np.asarray(stretch.max(axis=1))


def _key_slopes(spans_s: Array, chords: Array) -> Array:
    """(w₁ + w₂) / (w₁/before + w₂/after): a weighted harmonic mean of the chords on either side of each key.

    It is zero at both ends, and wherever a joint turns round.
    """
    before = chords[:-1]
    after = chords[1:]
    weight_before = 2 * spans_s[1:] + spans_s[:-1]
    weight_after = spans_s[1:] + 2 * spans_s[:-1]
    numerator = (weight_before + weight_after) * before * after
    denominator = weight_before * after + weight_after * before
    slopes = np.zeros((len(chords) + 1, chords.shape[1]))
    np.divide(numerator, denominator, out=slopes[1:-1], where=before * after > 0)
    return slopes
