"""How fast each joint may turn, speed up and brake. The posture task plans by these, and the joint limits hold it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balance.knees import legs_from_hip_down
from balance.tuning import Tuning
from robots.description.robot import Array, Robot


@dataclass(frozen=True, eq=False)
class JointRates:
    """Every array has an entry for each joint."""

    is_leg: NDArray[np.bool_]  # a waist is in both legs, and is neither's
    to_dofs: Array  # (joints, dofs): picks the joints out of the model's dofs
    speed_rad_s: Array
    acceleration_rad_s2: Array
    braking_rad_s2: Array  # twice the planned deceleration: speed² = braking × the distance to stop


def joint_rates(robot: Robot, tuning: Tuning, dt_s: float, *, walking: bool = False) -> JointRates:
    """Standing legs are kept slow. Walking legs may be as quick as their servos: their pattern is smooth."""
    leg_joints = [joint for leg in legs_from_hip_down(robot) for joint in leg]
    is_leg = np.isin(np.arange(len(robot.joint_names)), leg_joints)

    step_rad_s = np.abs(robot.rad_per_step) / dt_s  # the gate lets only whole steps through in a tick
    whole_steps_rad_s = np.maximum(robot.speed_limit_rad_s // step_rad_s, 1) * step_rad_s
    top_speed_rad_s = np.minimum(tuning.top_speed_share * robot.speed_limit_rad_s, whole_steps_rad_s)

    arm_rise_s = tuning.arm_rise_s * max(tuning.time_s / tuning.arm_rise_pendulum_s, 1.0)
    leg_speed_rad_s = top_speed_rad_s if walking else np.minimum(top_speed_rad_s, tuning.leg_speed_rad_s)
    leg_acceleration_rad_s2 = top_speed_rad_s / tuning.gait.leg_rise_s if walking else tuning.leg_acceleration_rad_s2
    acceleration_rad_s2 = np.where(is_leg, leg_acceleration_rad_s2, top_speed_rad_s / arm_rise_s)
    return JointRates(
        is_leg=is_leg,
        to_dofs=np.eye(robot.model.nv)[robot.dof_ids],
        speed_rad_s=np.where(is_leg, leg_speed_rad_s, top_speed_rad_s),
        acceleration_rad_s2=acceleration_rad_s2,
        braking_rad_s2=2 * tuning.braking_share * acceleration_rad_s2,
    )
