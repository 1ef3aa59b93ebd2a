"""A loaded robot: its model, and the facts that the rest of the program asks of it."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import mujoco
import numpy as np
from numpy.typing import NDArray

from robots.description.schema import LimbName, RobotFile, Side

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Steps = NDArray[np.int64]  # one position a joint, in the servo's own steps

GRAVITY_M_S2 = 9.81


@dataclass(frozen=True, eq=False)
class Limb:
    """Two segments, each a fixed direction on one body: upper arm and forearm, or thigh and shank."""

    name: LimbName
    joints: Indices  # every joint from the trunk to the limb's end
    bodies: tuple[int, int]
    axes: Array  # (2, 3) unit vectors, each in its body's frame
    length_m: float
    hip_yaw: int | None = None  # a leg's joint that turns the knee and the foot out


@dataclass(frozen=True, eq=False)
class Swivel:
    """A part that joints turn against the trunk: the head, or the pelvis below a waist."""

    joints: Indices  # from the trunk outward
    body: int  # the head; or the pelvis, or else the fixed base
    axes: Array  # its forward, left and up as columns, in that body's frame: in the stand they are the trunk's


@dataclass(frozen=True, eq=False)
class BodyMesh:
    """How a part looks. Physics and collisions use the model's geoms, never this."""

    body: int
    vertices_m: Array  # (n, 3), in the body's frame
    triangles: Indices  # (m, 3), anticlockwise from outside
    colour: tuple[int, int, int] | None  # the maker's, if the model gave one


@dataclass(frozen=True, eq=False)
class Sole:
    """A rectangle about `site`, whose axes are the world's when the robot stands."""

    site: int
    geom: int
    half_size_m: tuple[float, float]


@dataclass(frozen=True)
class Gripper:
    joint: int
    open_rad: float
    closed_rad: float


@dataclass(frozen=True, eq=False)
class Hand:
    """An arm, seen from its tool. For its kinematics, make a `robots.kinematics.arm.Arm`."""

    side: Side
    site: int  # the tool point
    axis: Array  # where the tool points: a unit vector in the site's frame
    thumb: Array | None  # likewise
    joints: Indices  # from the base to the tool, without the gripper
    base_m: Array  # the origin of the arm's own frame, in the trunk's
    base_axes: Array  # its axes as columns, likewise; left-handed for a mirrored arm
    gripper: Gripper | None
    follows: Literal["directions", "position"]  # the person's limb directions, or where their hand is
    wrist: Indices = field(default_factory=lambda: np.empty(0, np.intp))  # those of `joints` past the elbow


@dataclass(frozen=True, eq=False)
class Robot:
    """Every array has one entry a joint, in the order of `joint_names`. Get one from `load_robot`."""

    path: Path
    file: RobotFile
    mjcf: str  # the model with only the driven joints, and a free base if the robot stands
    model: mujoco.MjModel
    trunk: int
    joint_names: tuple[str, ...]
    qpos_ids: Indices
    dof_ids: Indices
    limbs: tuple[Limb, ...]
    soles: tuple[Sole, ...]  # left and right, or none
    stand_qpos: Array  # the whole model in its stand; a humanoid's soles are then on z = 0, about the origin

    lower_rad: Array  # within both the model's range and the servo's
    upper_rad: Array
    stand_rad: Array
    speed_limit_rad_s: Array  # what the gate lets through

    servo_ids: tuple[int, ...]
    zero_steps: Array
    rad_per_step: Array  # signed
    stall_torque_nm: Array
    free_speed_rad_s: Array
    stiffness_nm_rad: Array
    rotor_inertia_kg_m2: Array

    legs_checked: bool = False  # calibration has shown that each leg joint turns the right way
    hands: tuple[Hand, ...] = ()  # left before right
    head: Swivel | None = None
    waist: Swivel | None = None  # its joints are also among those of each leg, which run from the trunk
    meshes: tuple[BodyMesh, ...] = ()  # a body may have several, or none
    measured_give: float | None = None  # how far its servos truly yield to its weight, beside what its file says
    emulated_kit: str = ""  # "exact" or "kit-N" if it is the one that `teleop emulate` plays, and never a real one

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def leg_length_m(self) -> float:
        """Hip to ankle: the scale of everything in balance. Only a robot with soles has one."""
        return next(limb.length_m for limb in self.limbs if limb.name == "left_leg")

    @property
    def leg_joints(self) -> Indices:
        legs = [limb for limb in self.limbs if "leg" in limb.name]
        return np.unique([joint for leg in legs for joint in leg.joints]).astype(np.intp)

    def own_joints(self, limb: Limb) -> list[int]:
        """From the trunk outward, without a waist that it shares with another limb."""
        shared = {joint for other in self.limbs if other is not limb for joint in other.joints.tolist()}
        return sorted(set(limb.joints.tolist()) - shared, key=lambda joint: self.dof_ids[joint])

    def step_deg(self, joint: int) -> float:
        """The size of one of its servo's steps."""
        return abs(math.degrees(self.rad_per_step[joint]))

    def to_steps(self, angles_rad: Array) -> Array:
        """Servo positions, not yet rounded or checked: only the gate makes what goes on a wire."""
        return self.zero_steps + angles_rad / self.rad_per_step

    def to_angles_rad(self, steps: Steps | Array) -> Array:
        return (steps - self.zero_steps) * self.rad_per_step
