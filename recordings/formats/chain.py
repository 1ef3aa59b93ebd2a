"""Forward kinematics of a tree of joints, for formats that store angles."""

from collections.abc import Sequence

import numpy as np

from recordings.take import LARGEST_COORDINATE
from skeleton.body import Array


class JointTree:
    """Joints in an order in which a parent comes before its children. The root's parent is -1.

    world[joint] = world[parent] · [[R₁ R₂ R₃, offset], [0, 1]]
    R = I + sin θ · K + (1 − cos θ) · K², by Rodrigues' formula, where K is the cross-product matrix of the axis
    """

    def __init__(self, parents: Sequence[int], rotation_orders: Sequence[str]) -> None:
        """An order such as "zxy" means Rz Rx Ry. It may name fewer than three axes."""
        self._parents = list(parents)
        axes = np.eye(3)[[axis_numbers(order.ljust(3, "x")) for order in rotation_orders]]
        self._skew = np.cross(np.eye(3), axes[:, :, None, :])  # (joints, rotations, 3, 3)
        self._skew_squared = self._skew @ self._skew

    def positions(self, offsets: Array, angles_deg: Array) -> Array:
        return self.transforms(offsets, angles_deg)[:, :3, 3]

    def transforms(self, offsets: Array, angles_deg: Array) -> Array:
        """From each joint's offset in its parent's frame, and its three angles in the order in which they multiply."""
        finite_deg = np.where(np.isfinite(angles_deg), angles_deg, np.nan)
        angles_rad = np.radians(finite_deg)[:, :, None, None]
        rotations = np.eye(3) + np.sin(angles_rad) * self._skew + (1 - np.cos(angles_rad)) * self._skew_squared
        local = np.zeros((len(offsets), 4, 4))
        local[:, :3, :3] = rotations[:, 0] @ rotations[:, 1] @ rotations[:, 2]
        local[:, :3, 3] = np.where(np.abs(offsets) < LARGEST_COORDINATE, offsets, np.nan)
        local[:, 3, 3] = 1
        world: list[Array] = []
        for parent, transform in zip(self._parents, local, strict=True):
            world.append(transform if parent < 0 else world[parent].dot(transform))
        return np.array(world)


def axis_numbers(order: str) -> list[int]:
    return ["xyz".index(axis) for axis in order]
