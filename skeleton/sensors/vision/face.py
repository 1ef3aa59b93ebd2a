"""Where a face points: from MediaPipe's face mesh if it is large and in view, or else from the pose's own head."""

import numpy as np

from skeleton.body import Array
from skeleton.head import gaze_from_axes, gaze_from_ears
from skeleton.sensors.picture import Image
from skeleton.sensors.vision.network import Network, Square
from skeleton.sensors.vision.pose import EARS, EYES, NOSE, Landmarks

_MESH_PX = 192
_CROP_M = 0.27
_SMALLEST_CROP_PX = 36
_LEFT_CHEEK, _RIGHT_CHEEK, _BROW, _CHIN = 454, 234, 10, 152
_TURNED_AWAY_COSINE = 0.2


class FaceModel:
    def __init__(self, mesh: bytes) -> None:
        self._network = Network(mesh, _MESH_PX, ("conv2d_21", "conv2d_31"))

    def facing(self, bgr: Image, person: Landmarks) -> Array | None:
        """A unit vector right, down and along the line of sight."""
        side_px = _CROP_M * person.px_per_m
        if side_px < _SMALLEST_CROP_PX or -rough_facing(person)[2] < _TURNED_AWAY_COSINE:
            return None
        across_x, across_y = person.pixels[EYES[0]] - person.pixels[EYES[1]]
        square = Square.along((person.pixels[NOSE] + person.head_px) / 2, side_px, np.array([-across_y, across_x]))
        points, presence_logit = self._network.run(bgr, square)
        if not presence_logit[0] > 0:
            return None
        left, right, brow, chin = square.unturned(points.reshape(-1, 3)[[_LEFT_CHEEK, _RIGHT_CHEEK, _BROW, _CHIN]])
        gaze = gaze_from_axes((left - right).tolist(), (brow - chin).tolist())
        return None if gaze is None else np.array(gaze)


def rough_facing(person: Landmarks) -> Array:
    """From between the ears to the nose. It turns about two thirds as far as the mesh does. Zeros if those coincide."""
    left_ear_m, right_ear_m, nose_m = person.world_m[[*EARS, NOSE]].tolist()
    return np.array(gaze_from_ears(left_ear_m, right_ear_m, nose_m) or (0.0, 0.0, 0.0))
