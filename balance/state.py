"""The robot's state twice over: as its sensors last read it, and as the controller's model predicts it."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np

from balance.knees import find_knees
from robots.description.robot import Array, Robot, Swivel
from robots.kinematics.forward import Kinematics

# Rows of the shared Jacobian stack. A sole has six: its velocity, then its spin.
SOLES = slice(0, 12)
TRUNK_SPIN = slice(12, 15)
COM = slice(15, 18)
ANGULAR_MOMENTUM = slice(18, 21)


@dataclass(frozen=True, slots=True)
class ImuReading:
    """In the trunk's frame."""

    up: tuple[float, float, float]  # against gravity, a unit vector
    spin_rad_s: tuple[float, float, float]
    age_s: float
    rise_m: float = 0.0  # along `up`, in the last moment


@dataclass(frozen=True, slots=True, eq=False)
class MeasuredState:
    """What the robot has said of itself. A joint that has not been read has a NaN angle and an infinite age."""

    angles_rad: Array
    ages_s: Array  # no reading is older than this
    imu: ImuReading | None = None

    @classmethod
    def unknown(cls, robot: Robot) -> "MeasuredState":
        joints = len(robot.joint_names)
        return cls(np.full(joints, np.nan), np.full(joints, np.inf))


def roll_pitch_heading_rad(axes: Array) -> tuple[float, float, float]:
    (forward_x, _, _), (forward_y, _, _), (forward_z, left_z, up_z) = axes.tolist()
    roll_rad = math.atan2(left_z, up_z)
    pitch_rad = math.atan2(-forward_z, math.hypot(left_z, up_z))
    return roll_rad, pitch_rad, math.atan2(forward_y, forward_x)


def turn_base(qpos: Array, turn_rad: float) -> None:
    """In place, about the vertical through the base: q ← (cos ψ/2, 0, 0, sin ψ/2) ⊗ q."""
    turn = np.array([math.cos(turn_rad / 2), 0.0, 0.0, math.sin(turn_rad / 2)])
    mujoco.mju_mulQuat(qpos[3:7], turn, qpos[3:7].copy())


def pelvis_heading_rad(pose: Kinematics, waist: Swivel) -> float:
    """By the line between the hips, which stays level in a bow."""
    left_x, left_y, _ = pose.body_axes[waist.body].dot(waist.axes[:, 1]).tolist()
    return math.atan2(-left_x, left_y)


class ModelState:
    """The pose q that the commands so far should have given, and its velocity v, which has an entry for each dof."""

    def __init__(self, pose: Kinematics, dt_s: float) -> None:
        self.pose = pose
        self.robot = pose.robot
        self.dt_s = dt_s
        self.knees = find_knees(pose.robot)
        self.velocity: Array = np.zeros(pose.model.nv)

    def reset(self, angles_rad: Array) -> None:
        """At rest, with the base where it is in the stand."""
        self.pose.place(self.robot.stand_qpos)
        self.pose.pose(angles_rad)
        self.velocity = np.zeros(self.pose.model.nv)
        self.integrate()

    def integrate(self) -> None:
        """q ← q ⊕ v·dt"""
        mujoco.mj_integratePos(self.pose.model, self.pose.qpos, self.velocity, self.dt_s)
        self.update()

    def update(self) -> None:
        """Call it whenever the pose has changed."""
        self.pose.update()

    def trunk_angles_rad(self) -> tuple[float, float, float]:
        """Its roll, pitch and heading."""
        return roll_pitch_heading_rad(self.pose.trunk_axes)

    def next_angles_rad(self) -> Array:
        return self.pose.angles_rad + self.velocity[self.robot.dof_ids] * self.dt_s


class LeggedModelState(ModelState):
    """Adds what every balance task and limit needs, gathered once: plain numbers, and one stack of Jacobians.

    Single vectors are lists, which are faster than arrays. All are in the world frame.
    """

    def __init__(self, pose: Kinematics, dt_s: float) -> None:
        super().__init__(pose, dt_s)
        self.jacobians = np.zeros((ANGULAR_MOMENTUM.stop, pose.model.nv))
        self._blocks = list(self.jacobians.reshape(-1, 3, pose.model.nv))
        self._root = int(pose.model.body_rootid[pose.robot.trunk])
        self.mass_kg = float(pose.model.body_subtreemass[self._root])
        self.update()

    def update(self) -> None:
        pose = self.pose
        pose.update()
        model = pose.model
        data = pose.data
        left, right = self.robot.soles
        left_velocity, left_spin, right_velocity, right_spin, trunk_spin, com, angular_momentum = self._blocks
        mujoco.mj_jacSite(model, data, left_velocity, left_spin, left.site)
        mujoco.mj_jacSite(model, data, right_velocity, right_spin, right.site)
        mujoco.mj_jacBody(model, data, None, trunk_spin, self.robot.trunk)
        mujoco.mj_jacSubtreeCom(model, data, com, self._root)
        mujoco.mj_angmomMat(model, data, angular_momentum, self._root)
        self.com_m: list[float] = pose.com_m.tolist()
        self.soles_m: list[list[float]] = pose.sole_positions_m().tolist()
        self.sole_axes: list[list[list[float]]] = pose.sole_axes().tolist()

    def sole_jacobian(self, foot: int) -> Array:
        """(6, dofs)"""
        return self.jacobians[6 * foot : 6 * foot + 6]

    def lowest_m(self, foot: int) -> float:
        """The height of a sole's lowest corner."""
        half_length_m, half_width_m = self.robot.soles[foot].half_size_m
        rise_along, rise_across, _ = self.sole_axes[foot][2]
        return self.soles_m[foot][2] - abs(half_length_m * rise_along) - abs(half_width_m * rise_across)

    def heading_rad(self, foot: int) -> float:
        axes = self.sole_axes[foot]
        return math.atan2(axes[1][0], axes[0][0])
