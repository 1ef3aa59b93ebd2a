"""Works out a file's unit, up axis and handedness from the body in it. Every format goes through here."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from recordings import anatomy
from skeleton import Joint
from skeleton.body import Array

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
_VECTORS: dict[Axis, Array] = {
    "+x": np.array([1.0, 0, 0]),
    "-x": np.array([-1.0, 0, 0]),
    "+y": np.array([0, 1.0, 0]),
    "-y": np.array([0, -1.0, 0]),
    "+z": np.array([0, 0, 1.0]),
    "-z": np.array([0, 0, -1.0]),
}
_UNITS_M = {"metres": 1.0, "millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254}
_SMALLEST = 0.48  # of an adult's size
_LARGEST = 1.6
_CLEAR = 0.5  # of `anatomy.forwardness`
_FACING_WEIGHT = 0.5  # where that is unclear, people are taken to face the sensor
_LIKELY_MIRRORED = -0.15  # of the two together
_UPRIGHT_COSINE = 0.7  # within about 45° of an axis
_LEAST_UPRIGHT_SHARE = 0.15
_NEAREST_TO_SENSOR_M = 0.5


@dataclass(frozen=True)
class AxisConvention:
    """What a format usually is. A body that clearly disagrees overrules it."""

    up: Axis = "+y"
    left_handed: bool | None = None  # None if it could as well be either
    animated: bool = False  # a rig: no sensor, any unit, and always right-handed
    has_sensor: bool = True  # False for a lab, whose origin is anywhere on its floor
    sides_are_named: bool = True  # False for a rig whose sides were already told from its shape


@dataclass(frozen=True)
class FileTransform:
    """How to bring a file's points into metres and our axes."""

    matrix: Array  # ours = theirs @ matrix
    swap_sides: bool = False
    assumptions: tuple[str, ...] = ()
    reach_m: float = 3.0  # a joint farther than this from the middle of its body is a wrong number


def infer_transform(poses: Array, convention: AxisConvention) -> FileTransform:
    """From (frames, joints, 3) with NaN for missing joints. Raises `ValueError` if they make no human body.

    matrix = unit_m · [forward | left | up], whose columns are our x, y and z in the file's axes.
    """
    if reason := anatomy.why_not_human(poses):
        raise ValueError(reason)
    unit_m, unit_note = _length_unit(poses, convention)
    up = _up(poses, convention.up)
    facing = np.nan_to_num([anatomy.median(part) for part in anatomy.facings(poses).T])
    has_sensor = convention.has_sensor and not convention.animated
    sensor = _towards_sensor(poses * unit_m, up) if has_sensor else None
    faces_sensor = 0.0 if sensor is None else float(facing @ _VECTORS[sensor])
    mirrored, sides_note = _mirrored(poses, convention, faces_sensor)
    forward = sensor or _nearest_level_axis(-facing if mirrored else facing, up)
    left = np.cross(_VECTORS[up], _VECTORS[forward])
    if mirrored and not convention.animated:
        left = -left
    meaning = "towards the sensor" if sensor else "the way the person faces"
    return FileTransform(
        np.column_stack([_VECTORS[forward], left, _VECTORS[up]]) * unit_m,
        swap_sides=mirrored and convention.animated,
        assumptions=(unit_note, f"Up is {up}, and {forward} is {meaning}.", sides_note),
    )


def _nearest_level_axis(direction: Array, up: Axis) -> Axis:
    level = [axis for axis in _VECTORS if axis[1] != up[1]]
    return max(level, key=lambda axis: float(direction @ _VECTORS[axis]))


def _length_unit(poses: Array, convention: AxisConvention) -> tuple[float, str]:
    if convention.animated:
        unit_m = 1 / anatomy.leg_size(poses)
        return unit_m, f"One unit is {unit_m * 100:.3g} cm, which gives the legs an adult's length."
    size = anatomy.size(poses)
    for name, unit_m in _UNITS_M.items():
        if _SMALLEST <= size * unit_m <= _LARGEST:
            return unit_m, f"Positions are in {name}, judged by the size of the body."
    height = size * anatomy.ADULT_HEIGHT_M
    raise ValueError(f"the body is about {height:.3g} units tall, which is nobody's height in m, cm, mm or inches")


def _up(poses: Array, usual: Axis) -> Axis:
    # The trunk counts on its own too: legs may be stretched out on the floor, or made up by the tracker.
    ups = np.concatenate([anatomy.ups(poses), anatomy.ups(poses, ("HIP",))])
    upright = {axis: np.sum(ups @ vector > _UPRIGHT_COSINE) for axis, vector in _VECTORS.items()}
    best = max(upright, key=lambda axis: upright[axis])
    # Somebody who stands for a moment and then lies down has not turned the sensor.
    return usual if upright[usual] >= _LEAST_UPRIGHT_SHARE * upright[best] else best


def _towards_sensor(poses_m: Array, up: Axis) -> Axis | None:
    """Depth cameras look along z from the origin. A body that is not off along z was not measured that way."""
    depth_m = anatomy.median(poses_m[:, [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER], 2])
    if up[1] == "z":
        return None
    if abs(depth_m) > _NEAREST_TO_SENSOR_M:
        return "-z" if depth_m > 0 else "+z"
    return "-z" if up == "-y" else None  # a picture's axes, with the origin moved to the hips


def _mirrored(poses: Array, convention: AxisConvention, faces_sensor: float) -> tuple[bool, str]:
    score = anatomy.forwardness(poses)
    if not convention.sides_are_named:
        return False, "Left and right are told from the way the toes, knees and arms point."
    if convention.animated:
        if score < -_CLEAR:
            return True, "Left and right are swapped: as the file names them, the knees and toes point backward."
        return False, "Left and right are as the file names them."
    if abs(score) > _CLEAR:
        mirrored = score < 0
        reason = "judged by the way the toes, knees and arms point"
    elif convention.left_handed is not None:
        mirrored = convention.left_handed
        reason = "as is usual for this format"
    else:
        mirrored = score + _FACING_WEIGHT * faces_sensor < _LIKELY_MIRRORED
        reason = "though the body hardly shows it; check that the robot moves the right arm"
    return mirrored, f"The axes are {'left' if mirrored else 'right'}-handed, {reason}."
