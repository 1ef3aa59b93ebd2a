import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator

from teleop.motions.spline import Spline
from teleop.motions.thinning import through_few_keys


def random_keys(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 12)
    return np.cumsum(rng.uniform(0.02, 1.0, count)), rng.uniform(-2, 2, (count, 3))


def test_between_its_inner_keys_the_spline_is_scipys_pchip():
    times_s, keys = random_keys(1)
    at_s = np.linspace(times_s[1], times_s[-2], 200)
    np.testing.assert_allclose(Spline(times_s, keys).at(at_s), PchipInterpolator(times_s, keys)(at_s), atol=1e-9)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_a_limited_spline_passes_its_keys_within_speed_and_acceleration(seed):
    times_s, keys = random_keys(seed)
    spline = Spline(times_s, keys).within(np.full(3, 2.0), np.full(3, 9.0))
    angles = spline.at(np.arange(spline.times_s[0] - 0.1, spline.times_s[-1] + 0.1, 0.002))
    assert np.abs(np.diff(angles, axis=0)).max() / 0.002 <= 2.0001
    assert np.abs(np.diff(angles, 2, axis=0)).max() / 0.002**2 <= 9.001
    assert (angles <= keys.max(axis=0) + 1e-9).all() and (angles >= keys.min(axis=0) - 1e-9).all()
    np.testing.assert_allclose(spline.at(spline.times_s), keys, atol=1e-9)


def test_a_dense_series_needs_few_keys():
    times_s = np.linspace(0, 10, 501)
    angles = np.column_stack([np.cos(times_s), np.cos(2 * times_s) / 2])
    spline = through_few_keys(times_s, angles, 0.02)
    assert len(spline.times_s) < 60
    assert np.abs(spline.at(times_s) - angles).max() <= 0.02
