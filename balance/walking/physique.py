"""What a gait needs to know of a humanoid, measured on its model."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from balance.knees import find_knees, legs_from_hip_down
from balance.tuning import Tuning
from balance.walking.long_arms import LongArm, long_arms
from robots.description.robot import GRAVITY_M_S2, Array, Indices, Robot
from robots.kinematics.forward import Kinematics

_ABOUT_AXIS = 0.75  # the cosine from which a joint counts as rolling: a hip that pitches first tilts its roll axis
_LEAST_SINGULAR_VALUE = 0.05  # of a leg's Jacobian, in legs and radians: a smaller one is a motion that it lacks


class Turning(Enum):
    HIP_YAW = auto()
    LEANING = auto()  # see `StepChooser`
    NONE = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Physique:
    """Heights are those of the walking crouch, and widths those of the stand."""

    leg_joints: Indices  # without a waist
    pelvis: int  # the body that both legs hang from
    pelvis_axes: Array  # its axes in the stand
    hips_m: Array  # the point between the hips, in its frame
    hip_height_m: float
    ankle_to_hip_m: float  # upward
    pendulum_time_s: float
    feet_mass_share: float  # how much of the robot moves with its feet, and not with its hips
    stance_width_m: float  # between the soles' middles
    splay_m: float  # how much further apart the ankles are than the hips
    half_sole_m: tuple[float, float]
    turning: Turning
    long_arms: tuple[LongArm, ...]


def measure_physique(robot: Robot, tuning: Tuning) -> Physique | None:
    """None unless each leg can put a level sole anywhere near it."""
    if not robot.soles:
        return None
    pose = Kinematics(robot)
    model = robot.model
    left, right = legs_from_hip_down(robot)
    legs = [robot.dof_ids[left], robot.dof_ids[right]]
    rolls = [dofs[np.abs(pose.motions[dofs, 0]) > _ABOUT_AXIS] for dofs in legs]
    if min(map(len, rolls)) < 2:
        return None
    left_m, right_m = pose.sole_positions_m()
    hips_m, ankles_m = (pose.data.xanchor[model.dof_jntid[[dofs[end] for dofs in rolls]]] for end in (0, -1))
    pelvis = int(model.body_parentid[model.dof_bodyid[legs[0][0]]])
    pelvis_axes = pose.body_axes[pelvis].copy()
    hips_in_pelvis_m = (hips_m.mean(axis=0) - pose.data.xpos[pelvis]) @ pelvis_axes

    crouch_rad = sum(
        knee.crouch * (tuning.gait.knee_rad - knee.bend_rad(robot.stand_rad)) for knee in find_knees(robot)
    )
    pose.pose(robot.stand_rad + crouch_rad)
    floor_m = float(pose.sole_positions_m()[:, 2].mean())
    motions = _sole_motions(pose, legs[0])
    if motions < 5:
        return None
    hip_height_m = float(hips_m[:, 2].mean()) - floor_m
    below_hips = (1 - (pose.data.xipos[:, 2] - floor_m) / hip_height_m).clip(0, 1)
    in_legs = pose.moved_by[:, np.concatenate(legs)].any(axis=1)
    leans_to_turn = Turning.LEANING if rolls[0][0] == legs[0][0] else Turning.NONE
    return Physique(
        leg_joints=np.sort(left + right),
        pelvis=pelvis,
        pelvis_axes=pelvis_axes,
        hips_m=hips_in_pelvis_m,
        hip_height_m=hip_height_m,
        ankle_to_hip_m=hip_height_m - float(ankles_m[:, 2].mean()),
        pendulum_time_s=math.sqrt((pose.com_m[2] - floor_m) / GRAVITY_M_S2),
        feet_mass_share=float(model.body_mass @ (below_hips * in_legs) / model.body_mass.sum()),
        stance_width_m=float(left_m[1] - right_m[1]),
        splay_m=float((ankles_m - hips_m)[:, 1] @ (1, -1)),
        half_sole_m=robot.soles[0].half_size_m,
        turning=Turning.HIP_YAW if motions == 6 else leans_to_turn,
        long_arms=long_arms(pose, floor_m, tuning),
    )


def _sole_motions(pose: Kinematics, dofs: Indices) -> int:
    """In how many independent ways these dofs move the left sole."""
    foot = pose.model.site_bodyid[[pose.robot.soles[0].site]]
    slides = pose.point_jacobians(foot, pose.sole_positions_m()[:1])[0] / pose.robot.leg_length_m
    jacobian = np.vstack([slides, pose.turn_jacobians(foot)[0]])[:, dofs]
    return int(np.linalg.matrix_rank(jacobian, tol=_LEAST_SINGULAR_VALUE))
