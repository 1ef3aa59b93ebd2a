"""Finds the mistakes in a robot that loads, yet would not work."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import mujoco
import numpy as np
from numpy.typing import NDArray

from robots.buses.registry import dialect_of, highest_rate_hz
from robots.description.robot import GRAVITY_M_S2, Array, Limb, Robot
from robots.errors import RobotError
from robots.importing.names import side_of
from robots.kinematics.forward import Kinematics
from robots.twin.physics import Twin

ALIGNED_COSINE = 0.7  # between an axis of the trunk and the world's
FLAT_DEG = 2.0
UNEVEN_LENGTHS = 0.02  # of a leg, between the heights of the soles
TOUCHING_M = 1e-4
USUAL_RATE_HZ = 50
LEAST_RATE_HZ = 20
HEAVY_SHARE = 0.6  # of the stall torque; balance asks no more of a servo
STANDING_S = 3.0
_STEP_S = 0.1
SAG_DEG = 10.0


@dataclass(frozen=True)
class RobotFinding:
    field: str  # of the robot file
    message: str  # the cause and the next step
    serious: bool = True  # otherwise the robot works, less well


def validate(robot: Robot) -> list[RobotFinding]:
    pose = Kinematics(robot)
    findings = [*_sides(pose), *_chains(pose), *_footing(pose)]
    if not any(finding.serious for finding in findings):  # or the rest would only repeat these
        findings += [*_touching(pose), *_strength(pose), *_standing(robot)]
    return findings + list(_bus(robot))


def _sides(pose: Kinematics) -> Iterator[RobotFinding]:
    robot = pose.robot
    is_tipped = robot.limbs and pose.trunk_axes[2, 2] < ALIGNED_COSINE
    is_turned = robot.soles and pose.trunk_axes[0, 0] < ALIGNED_COSINE
    if is_tipped or is_turned:
        yield RobotFinding(
            "trunk", "its x must point forward and its z up in the stand. Name another body, or turn it."
        )
        return
    roots_m = {name: pose.position_m(points[0]) for name, points in robot.file.limbs.items()}
    leftward = pose.trunk_axes[:, 1]
    for left, right in (("left_arm", "right_arm"), ("left_leg", "right_leg")):
        if left in roots_m and right in roots_m and (roots_m[left] - roots_m[right]) @ leftward <= 0:
            yield RobotFinding(f"limbs.{left}", f"it is not on the robot's left (+y). Swap it with {right}.")
    for arm, leg in (("left_arm", "left_leg"), ("right_arm", "right_leg")):
        if arm in roots_m and leg in roots_m and roots_m[arm][2] < roots_m[leg][2]:
            yield RobotFinding(f"limbs.{arm}", f"it starts below {leg}. Swap the two.")
    if robot.soles and np.diff(pose.sole_positions_m()[:, 1]) >= 0:
        yield RobotFinding("soles", "the left sole is not on the robot's left (+y). Swap left and right.")
    for limb in robot.limbs:
        named_sides = {side_of(robot.joint_names[joint]) for joint in limb.joints}
        if named_sides == {-side_of(limb.name)}:
            message = "its joints are named for the other side. Check the model."
            yield RobotFinding(f"limbs.{limb.name}", message, serious=False)


def _chains(pose: Kinematics) -> Iterator[RobotFinding]:
    robot = pose.robot
    for limb in robot.limbs:
        field = f"limbs.{limb.name}"
        if not _is_one_chain(pose, limb):
            yield RobotFinding(
                field, "its points do not lie along one chain of joints. Name them from the trunk outward."
            )
        elif robot.soles and "leg" in limb.name:
            sole = robot.soles[1] if limb.name == "right_leg" else robot.soles[0]
            if not _carries(pose, limb.bodies[1], carried=robot.model.site_bodyid[sole.site]):
                yield RobotFinding(field, "this side's sole is not at the end of it. Check this limb, and soles.")
    for first, second in combinations(robot.limbs, 2):
        if first.bodies[1] == second.bodies[1]:
            yield RobotFinding(
                f"limbs.{second.name}", f"it ends on the same link as {first.name}. Name its own points."
            )


def _carries(pose: Kinematics, body: int, *, carried: int) -> bool:
    """Whether every joint that moves the one moves the other."""
    return bool((pose.moved_by[body] <= pose.moved_by[carried]).all())


def _is_one_chain(pose: Kinematics, limb: Limb) -> bool:
    model = pose.model
    root_name = pose.robot.file.limbs[limb.name][0]
    site = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_SITE, root_name)
    root = model.site_bodyid[site] if site >= 0 else model.body(root_name).id
    upper, lower = limb.bodies
    runs_outward = _carries(pose, root, carried=upper) and _carries(pose, upper, carried=lower)
    return runs_outward and not _carries(pose, upper, carried=pose.robot.trunk)


def _footing(pose: Kinematics) -> Iterator[RobotFinding]:
    if not pose.robot.soles:
        return
    for side, axes in zip(("left", "right"), pose.sole_axes(), strict=True):
        tilt_deg = math.degrees(math.acos(min(axes[2, 2], 1.0)))
        if tilt_deg > FLAT_DEG:
            yield RobotFinding(
                "joints", f"the {side} sole is {tilt_deg:.0f} deg from flat in the stand. Correct that leg's stand_deg."
            )
    step_m = np.ptp(pose.sole_positions_m()[:, 2])
    if step_m > UNEVEN_LENGTHS * pose.robot.leg_length_m:
        yield RobotFinding(
            "joints", f"one sole is {1000 * step_m:.0f} mm above the other in the stand. Bend both legs alike."
        )
    corners_m = pose.sole_corners_m().reshape(-1, 3)[:, :2]
    com_m = pose.com_m[:2]
    outside_m = np.maximum(corners_m.min(axis=0) - com_m, com_m - corners_m.max(axis=0)).max()
    if outside_m > 0:
        where = f"the centre of mass is {1000 * outside_m:.0f} mm outside the soles in the stand"
        yield RobotFinding("joints", f"{where}. Correct stand_deg of the hips and ankles, or the model's masses.")


def _touching(pose: Kinematics) -> Iterator[RobotFinding]:
    """Forearms, shanks and what they carry, against the rest. Parts that touch in the stand are never kept apart."""
    model = pose.model
    for limb in pose.robot.limbs:
        upper, lower = limb.bodies
        if upper == lower:
            continue
        own_geoms = np.flatnonzero(_carried_geoms(pose, lower))
        other_geoms = np.flatnonzero(~_carried_geoms(pose, upper) & ~_moved_geoms(pose, limb))
        depths_m = {
            (own, other): -mujoco.mj_geomDistance(model, pose.data, own, other, 1.0, None)
            for own, other in product(own_geoms, other_geoms)
        }
        if max(depths_m.values(), default=0) > TOUCHING_M:
            deepest = max(depths_m, key=depths_m.__getitem__)
            first, second = (model.body(model.geom_bodyid[geom]).name for geom in deepest)
            message = f"{first} touches {second} in the stand. Move it clear with stand_deg."
            yield RobotFinding(f"limbs.{limb.name}", message)


def _carried_geoms(pose: Kinematics, body: int) -> NDArray[np.bool_]:
    return np.array([_carries(pose, body, carried=other) for other in pose.model.geom_bodyid], dtype=bool)


def _moved_geoms(pose: Kinematics, limb: Limb) -> NDArray[np.bool_]:
    """By a joint that the limb shares with no other."""
    robot = pose.robot
    own_dofs = robot.dof_ids[robot.own_joints(limb)]
    return np.asarray(pose.moved_by[pose.model.geom_bodyid][:, own_dofs].any(axis=1))


def _stand_torques_nm(pose: Kinematics) -> Array:
    """What holds the stand, with the weight shared by the soles and pressing under the centre of mass.

    τ = g·Σ m·∂z/∂q over the bodies − M·g·(the mean of ∂z/∂q over the points where the soles press)
    """
    robot = pose.robot
    model = pose.model
    rises_m_rad = pose.point_jacobians(np.arange(model.nbody), pose.data.xipos)[:, 2]
    torques_nm = GRAVITY_M_S2 * model.body_mass @ rises_m_rad
    if robot.soles:
        soles_m = pose.sole_positions_m()
        feet = model.site_bodyid[[sole.site for sole in robot.soles]]
        pressing_m = soles_m + (pose.com_m - soles_m.mean(axis=0)) * (1, 1, 0)
        weight_n = GRAVITY_M_S2 * model.body_mass.sum()
        torques_nm -= weight_n * pose.point_jacobians(feet, pressing_m)[:, 2].mean(axis=0)
    return np.asarray(np.abs(torques_nm[robot.dof_ids]))


def _strength(pose: Kinematics) -> Iterator[RobotFinding]:
    robot = pose.robot
    for name, need_nm, stall_nm in zip(robot.joint_names, _stand_torques_nm(pose), robot.stall_torque_nm, strict=True):
        if need_nm > HEAVY_SHARE * stall_nm:
            load = f"the stand needs {need_nm:.3g} N.m of a servo that stalls at {stall_nm:.3g}"
            stalls = bool(need_nm > stall_nm)
            yield RobotFinding(f"joints.{name}", f"{load}. Check stall_torque_nm and the masses.", serious=stalls)


def _standing(robot: Robot) -> Iterator[RobotFinding]:
    twin = Twin(robot)
    for _ in range(round(STANDING_S / _STEP_S)):
        twin.advance(_STEP_S)
    state = twin.state()
    sag_deg = np.degrees(np.abs(state.qpos[robot.qpos_ids] - robot.stand_rad))
    if state.fallen:
        yield RobotFinding(
            "servos", "the twin falls over from its stand. Lower give_deg, or check the torques and soles."
        )
    elif sag_deg.max() > SAG_DEG:
        sags = f"it sags {sag_deg.max():.0f} deg from its stand in the twin"
        yield RobotFinding(
            f"joints.{robot.joint_names[sag_deg.argmax()]}", f"{sags}. Check give_deg and stall_torque_nm."
        )


def _bus(robot: Robot) -> Iterator[RobotFinding]:
    try:
        rate_hz = highest_rate_hz(robot)
    except RobotError as error:
        field, _, message = str(error).removeprefix(f"{robot.path}: ").partition(": ")
        yield RobotFinding(field, message)
        return
    could_be_raised = robot.file.bus.baud < max(dialect_of(robot).bauds)
    if rate_hz < (USUAL_RATE_HZ if could_be_raised else LEAST_RATE_HZ):
        carries = f"the bus carries only {rate_hz} moves a second, of the usual {USUAL_RATE_HZ}"
        yield RobotFinding("bus.baud", f"{carries}. Raise it here and in the servos.", serious=rate_hz < LEAST_RATE_HZ)
