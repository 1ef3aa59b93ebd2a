"""Which joints aim each limb, and where its two segments point in many poses at once."""

import numpy as np
from scipy.spatial.transform import Rotation

from robots.description.robot import Array, Indices
from robots.kinematics.forward import Kinematics

_ALONG_RAD = 0.02  # a hinge this near to a segment's own line only rolls it


def unshared_joints(standing: Kinematics) -> Array:
    """1 for each joint that serves just one limb. A waist serves two, and stays as in the stand."""
    robot = standing.robot
    limbs_served = np.zeros(len(robot.joint_names))
    for limb in robot.limbs:
        limbs_served[limb.joints] += 1
    return np.where(limbs_served == 1, 1.0, 0.0)


def aiming_joints(standing: Kinematics, limb: int) -> Indices:
    """The limb's own joints that turn its segments, from the trunk outward. A last one that only rolls is left out."""
    robot = standing.robot
    lower_segment = 2 * limb + 1
    moves_it = standing.moved_by[standing.segment_bodies[lower_segment], robot.dof_ids]
    joints = np.flatnonzero(moves_it * unshared_joints(standing))
    joints = joints[np.argsort(robot.dof_ids[joints])]
    sines = np.linalg.norm(np.cross(_hinge_axes(standing, joints), standing.directions()[lower_segment]), axis=1)
    return joints[:-1] if len(joints) and sines[-1] < _ALONG_RAD else joints


def directions_in_poses(standing: Kinematics, limb: int, angles_rad: Array) -> Array:
    """(2, 3, poses) in the trunk's frame, for (poses, aiming joints). With ω the hinges' axes in the stand:

    u(q) = exp(ω₁·Δq₁) ··· exp(ωₙ·Δqₙ) · u(stand)
    """
    robot = standing.robot
    joints = aiming_joints(standing, limb)
    axes = _hinge_axes(standing, joints)
    turns_rad = angles_rad - robot.stand_rad[joints]
    segments = []
    for segment in (2 * limb, 2 * limb + 1):
        moves_it = standing.moved_by[standing.segment_bodies[segment], robot.dof_ids[joints]]
        pointing = np.tile(standing.directions()[segment], (len(angles_rad), 1))
        for joint in np.flatnonzero(moves_it)[::-1]:
            pointing = Rotation.from_rotvec(np.outer(turns_rad[:, joint], axes[joint])).apply(pointing)
        segments.append((pointing @ standing.trunk_axes).T)
    return np.array(segments)


def _hinge_axes(standing: Kinematics, joints: Indices) -> Array:
    robot = standing.robot
    axes: Array = standing.data.xaxis[robot.model.dof_jntid[robot.dof_ids[joints]]]
    return axes
