"""The first-order low-pass filter, for a number or an array whose samples come at uneven times."""

from typing import TypeVar

from skeleton.body import Array

Value = TypeVar("Value", float, Array)


def low_pass(value: Value, sample: Value, *, dt_s: float, time_constant_s: float) -> Value:
    """value + (sample − value) · min(dt / τ, 1): one Euler step, which after a long gap lands on the sample."""
    return value + (sample - value) * min(dt_s / time_constant_s, 1.0)
