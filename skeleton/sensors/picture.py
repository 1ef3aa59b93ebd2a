"""The camera's picture, on its way from the sensor's process to the window's."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from skeleton.body import Array

Image = NDArray[np.uint8]

LONGEST_SIDE_PX = 640
_JOINT_PIXELS_BYTES = 65536  # ample for everybody in view
CAPACITY_BYTES = 3 * LONGEST_SIDE_PX**2 + _JOINT_PIXELS_BYTES


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """What the camera sees, never mirrored: a facing person's left hand is on the right."""

    rgb: Image  # (height, width, 3)
    joint_pixels: dict[int, Array]  # by person id: (joints, 2) as column and row; NaN where unknown
    hand_pixels: dict[int, Array] = field(default_factory=dict)  # likewise (2, 21, 2): the left hand and the right

    @classmethod
    def from_bgr(
        cls,
        image: Image,
        joint_pixels: dict[int, Array],
        hand_pixels: dict[int, Array] | None = None,
        *,
        mirrored: bool = False,
    ) -> "Picture":
        """A small copy of a camera's blue-green-red image, which may have a fourth channel."""
        if mirrored:
            image = image[:, ::-1]
            last_column = image.shape[1] - 1
            joint_pixels = {person: pixels * (-1, 1) + (last_column, 0) for person, pixels in joint_pixels.items()}
        step = math.ceil(max(image.shape[:2]) / LONGEST_SIDE_PX)
        small = image[::step, ::step]
        rgb = np.dstack([small[..., channel] for channel in (2, 1, 0)])
        small_pixels = {}
        for person, pixels in joint_pixels.items():
            known = np.isfinite(pixels).all(axis=1, keepdims=True)
            small_pixels[person] = np.where(known, pixels / step, np.nan)
        return cls(rgb, small_pixels, {person: pixels / step for person, pixels in (hand_pixels or {}).items()})
