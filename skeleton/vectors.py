"""3-vectors. Single ones are plain floats, which are ten times as fast as arrays at this size."""

import math
from collections.abc import Sequence

import numpy as np

from skeleton.body import Array

Vector = Sequence[float]
NO_LENGTH = 1e-3
# For many vectors: a product with it gives each row's sum in every column, faster than summing and broadcasting.
ROW_SUMS = np.ones((3, 3))


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def along(start: Vector, direction: Vector, amount: float) -> Vector:
    """start + direction · amount"""
    return start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount


def unit(vector: Vector) -> Vector | None:
    length = math.hypot(*vector)
    return (vector[0] / length, vector[1] / length, vector[2] / length) if length > NO_LENGTH else None


def turned(vector: Vector, axis: Vector, angle_rad: float) -> Vector:
    """About a unit axis: v + sin θ · (a × v) + (1 − cos θ) · a × (a × v)"""
    aside = cross(axis, vector)
    return along(along(vector, aside, math.sin(angle_rad)), cross(axis, aside), 1 - math.cos(angle_rad))


def carried(vector: Vector, *, start: Vector, end: Vector) -> Vector:
    """Turned as the shortest way from one unit vector to another turns it."""
    normal = cross(start, end)
    axis = unit(normal)
    return vector if axis is None else turned(vector, axis, math.atan2(math.hypot(*normal), dot(start, end)))


def unit_rows(vectors: Array) -> Array:
    """(..., 3), each of length 1. Where `unit` would give None, zeros stay zeros and NaN stays NaN."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12))
