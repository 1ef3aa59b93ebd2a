"""The statistics by which LeRobot normalises each feature."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skeleton.body import Array

LEVELS = 256  # of each colour
_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_EXTREMES = {"min": 1e-12, "max": 1 - 1e-12}  # as quantiles


def feature_stats(table: Mapping[str, NDArray[Any]], level_counts: Mapping[str, Array]) -> dict[str, dict[str, Any]]:
    """By feature, from the columns of some frames and the histogram of each of their videos."""
    frames = len(table["index"])
    stats = {name: _column_stats(values.reshape(frames, -1)) for name, values in table.items()}
    stats |= {name: _colour_stats(counts) for name, counts in level_counts.items()}
    return {name: figures | {"count": [frames]} for name, figures in stats.items()}


def _column_stats(values: NDArray[Any]) -> dict[str, Any]:
    """From (frames, values)."""
    values = values.astype(float)
    figures = {"min": values.min(0), "max": values.max(0), "mean": values.mean(0), "std": values.std(0)}
    for name, share in _QUANTILES.items():
        figures[name] = np.quantile(values, share, axis=0)
    return {name: figure.tolist() for name, figure in figures.items()}


def _colour_stats(level_counts: Array) -> dict[str, Any]:
    """From a histogram (colours, levels), on a scale of 0 to 1."""
    levels = np.arange(LEVELS) / (LEVELS - 1)
    shares = level_counts / level_counts.sum(axis=1, keepdims=True)
    mean = shares @ levels
    variance = (shares * (levels - mean[:, None]) ** 2).sum(axis=1)
    figures = {"mean": mean, "std": np.sqrt(variance)}
    for name, share in (_EXTREMES | _QUANTILES).items():
        reached = shares.cumsum(axis=1) >= share
        figures[name] = levels[reached.argmax(axis=1)]
    return {name: figure.reshape(3, 1, 1).tolist() for name, figure in figures.items()}
