"""Kinematic calibration: the DH errors that best explain measured tool positions, and where they are kept."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from robots.calibration.dh import Parameter, parameters, tool_positions_m, with_errors
from robots.calibration.store import measurements_folder
from robots.description.robot import Array, Hand, Indices, Robot
from robots.description.schema import Bounded, Entry
from robots.errors import RobotError
from robots.kinematics.arm import Arm, Geometry, geometry_of
from robots.user_files import read_saved, save

FOLDS = 5
# Positions cannot tell some errors apart. Of the answers that fit alike, the smallest in these units is taken.
USUAL_ERROR_M = 0.005
USUAL_ERROR_RAD = math.radians(2)
USUAL_NOISE_M = 0.0003
OUTLIER_M = 0.003  # a point that misses by more, such as a mistyped one, pulls ever less
OUTLIER_MEDIANS = 6  # it is named only if it also stands out from the rest by this much
MISFIT_LENGTHS = 0.15  # no error of building puts a hand this far, as a share of the arm, from its model
NARROW_DEG = 20  # a joint that moves less tells little of its axis
_REDO = "Run `teleop fit` again, or delete the file."


class GeometryFile(Entry, frozen=True):
    version: Literal[1]
    errors_mm: dict[str, Bounded]
    errors_deg: dict[str, Bounded]


@dataclass(frozen=True, eq=False)
class Fit:
    """Each array has a distance for each measured point."""

    file: GeometryFile
    before_m: Array
    fitted_m: Array
    left_out_m: Array  # from a fit to the other four fifths

    @property
    def outliers(self) -> Indices:
        threshold_m = max(OUTLIER_M, OUTLIER_MEDIANS * np.median(self.fitted_m))
        return np.flatnonzero(self.fitted_m > threshold_m)

    @property
    def beats_model(self) -> bool:
        """On points that it was not fitted to."""
        return bool(np.median(self.left_out_m) < np.median(self.before_m))


def rms_m(distances_m: Array) -> float:
    return float(np.sqrt(np.mean(distances_m**2)))


def fewest_points(geometry: Geometry) -> int:
    """So that each fold has half as many figures again as there are unknowns."""
    return math.ceil(1.5 * len(parameters(geometry)) / 3 * FOLDS / (FOLDS - 1))


def objection_to_fit(arm: Arm, angles_rad: Array, positions_m: Array) -> str:
    """Why these measurements cannot be fitted, to follow the name of their file; or nothing."""
    poses = len(np.unique(angles_rad, axis=0))
    needed = fewest_points(arm.geometry)
    if poses < needed:
        return f"has {poses} different poses, and a fit needs {needed}. Measure more; 50 is good."
    misses_m = np.linalg.norm(tool_positions_m(arm.geometry, angles_rad) - positions_m, axis=1)
    if np.median(misses_m) > MISFIT_LENGTHS * arm.length_m:
        return (
            f"the positions are about {np.median(misses_m) * 1000:.0f} mm from the model's. Check --robot, "
            "that they are in the arm's own frame (see `teleop fk`), and the units: a header may say x_m or q1_rad."
        )
    return ""


def hardly_moved_joints(angles_rad: Array) -> Indices:
    return np.flatnonzero(np.ptp(angles_rad, axis=0) < np.radians(NARROW_DEG))


def fit_geometry(geometry: Geometry, angles_rad: Array, positions_m: Array) -> Fit:
    """Robust least squares over the DH errors e, with a prior, checked by cross-validation. With ρ Cauchy's loss:

    min  Σ ρ((tool(q; e) − measured) / OUTLIER) + Σ ρ(e / usual · NOISE / OUTLIER)
    """
    table = parameters(geometry)
    usual = np.array([USUAL_ERROR_RAD if parameter.turns else USUAL_ERROR_M for parameter in table])

    def misses_m(errors: Array, rows: NDArray[np.bool_]) -> Array:
        return tool_positions_m(with_errors(geometry, table, errors), angles_rad[rows]) - positions_m[rows]

    def fitted_errors(rows: NDArray[np.bool_]) -> Array:
        def residuals(sizes: Array) -> Array:
            prior_m = sizes * USUAL_NOISE_M
            return np.concatenate([misses_m(sizes * usual, rows).ravel(), prior_m]) / OUTLIER_M

        solution = least_squares(residuals, np.zeros(len(table)), loss="cauchy", max_nfev=40)
        return np.asarray(solution.x * usual)

    points = len(angles_rad)
    folds = np.random.default_rng(0).permutation(points) % FOLDS
    left_out_m = np.empty(points)
    for fold in range(FOLDS):
        left_out = folds == fold
        errors = fitted_errors(~left_out)
        left_out_m[left_out] = np.linalg.norm(misses_m(errors, left_out), axis=1)

    every_row = np.ones(points, dtype=bool)
    errors = fitted_errors(every_row)
    return Fit(
        file=_geometry_file(table, errors),
        before_m=np.linalg.norm(misses_m(np.zeros_like(errors), every_row), axis=1),
        fitted_m=np.linalg.norm(misses_m(errors, every_row), axis=1),
        left_out_m=left_out_m,
    )


def _geometry_file(table: list[Parameter], errors: Array) -> GeometryFile:
    errors_mm = {}
    errors_deg = {}
    for parameter, error in zip(table, errors.tolist(), strict=True):
        if parameter.turns:
            errors_deg[parameter.name] = round(math.degrees(error), 4) + 0  # no negative zero
        else:
            errors_mm[parameter.name] = round(error * 1000, 4) + 0
    return GeometryFile(version=1, errors_mm=errors_mm, errors_deg=errors_deg)


def geometry_path(robot: Robot, hand: Hand) -> Path:
    stem = re.sub(r"[^\w-]", "_", f"{robot.name}-{hand.side}")
    return measurements_folder(robot) / "geometry" / f"{stem}.toml"


def save_geometry(path: Path, file: GeometryFile) -> None:
    save(path, msgspec.toml.encode(file))


def fitted_arm(robot: Robot, hand: Hand) -> Arm:
    """The arm with the user's fit of it, if they have made one."""
    path = geometry_path(robot, hand)
    geometry = geometry_of(robot, hand)
    file = read_saved(path, GeometryFile, _REDO)
    if file is None:
        return Arm(robot, hand, geometry)
    table = parameters(geometry)
    if {*file.errors_mm, *file.errors_deg} != {parameter.name for parameter in table}:
        raise RobotError(f"{path}: it was fitted to an arm of another shape. {_REDO}")
    errors = np.array([_error(file, parameter) for parameter in table])
    return Arm(robot, hand, with_errors(geometry, table, errors))


def _error(file: GeometryFile, parameter: Parameter) -> float:
    if parameter.turns:
        return math.radians(file.errors_deg.get(parameter.name, 0.0))
    return file.errors_mm.get(parameter.name, 0.0) / 1000
