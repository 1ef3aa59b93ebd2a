"""Joins the `hands` of a robot file to its model."""

import math
from pathlib import Path

import mujoco
import numpy as np

from robots.description.lookup import path_to_root, require_names
from robots.description.robot import Array, Gripper, Hand
from robots.description.schema import HandEntry, RobotFile, Side
from robots.errors import RobotError


def add_tool_sites(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> None:
    """Check the frames that the hands name. A tool that is a body gets a site of the same name."""
    for side, entry in file.hands.items():
        sites = [site.name for site in spec.sites]
        frames = sites + [body.name for body in spec.bodies]
        require_names(path, f"hands.{side}.tool", wanted=[entry.tool], present=frames)
        require_names(path, f"hands.{side}.base", wanted=[entry.base or file.trunk], present=frames)
        if entry.tool not in sites:
            spec.body(entry.tool).add_site(name=entry.tool)


def find_hands(path: Path, file: RobotFile, standing: mujoco.MjData) -> tuple[Hand, ...]:
    return tuple(_hand(f"{path}: hands.{side}", file, side, standing) for side in sorted(file.hands))


def _hand(place: str, file: RobotFile, side: Side, standing: mujoco.MjData) -> Hand:
    model = standing.model
    entry = file.hands[side]
    gripper = _gripper(place, file, entry)
    site = model.site(entry.tool).id
    base_body, base_m, base_axes = _frame(standing, entry.base or file.trunk)
    arm_bodies = path_to_root(model, model.site_bodyid[site]) - path_to_root(model, base_body)
    joints = _driven_joints(model, file, arm_bodies)
    if gripper and gripper.joint in joints:
        joints.remove(gripper.joint)
    if not joints:
        raise RobotError(f"{place}: no joint lies between its base and its tool. Name a tool at the end of an arm.")

    is_limb = f"{side}_arm" in file.limbs
    if entry.follows == "directions" and not is_limb:
        raise RobotError(f'{place}.follows: add limbs.{side}_arm, or write "position".')
    trunk = standing.body(file.trunk)
    to_trunk = trunk.xmat.reshape(3, 3).T
    handedness = -1 if entry.mirrored else 1
    return Hand(
        side=side,
        site=site,
        axis=_checked_direction(f"{place}.axis", entry.axis),
        thumb=_checked_direction(f"{place}.thumb", entry.thumb) if entry.thumb else None,
        joints=np.array(joints, dtype=np.intp),
        base_m=to_trunk @ (base_m - trunk.xpos),
        base_axes=to_trunk @ base_axes * (1, 1, handedness),
        gripper=gripper,
        follows=entry.follows or ("directions" if is_limb else "position"),
    )


def _gripper(place: str, file: RobotFile, hand: HandEntry) -> Gripper | None:
    entry = hand.gripper
    if entry is None:
        return None
    names = list(file.joints)
    if entry.joint not in names:
        raise RobotError(f"{place}.gripper: {entry.joint!r} was not found. There are: {', '.join(names)}.")
    return Gripper(
        joint=names.index(entry.joint),
        open_rad=math.radians(entry.open_deg),
        closed_rad=math.radians(entry.closed_deg),
    )


def _driven_joints(model: mujoco.MjModel, file: RobotFile, bodies: set[int]) -> list[int]:
    """The robot's indices of the joints on these bodies, in the model's order, which is from the base outward."""
    driven = list(file.joints)
    names = [model.joint(joint).name for joint in range(model.njnt) if model.jnt_bodyid[joint] in bodies]
    return [driven.index(name) for name in names if name in driven]


def _frame(data: mujoco.MjData, name: str) -> tuple[int, Array, Array]:
    """The body that carries a site or body, and its position and axes."""
    site = mujoco.mj_name2id(data.model, mujoco.mjtObj.mjOBJ_SITE, name)
    if site >= 0:
        return data.model.site_bodyid[site], data.site_xpos[site], data.site_xmat[site].reshape(3, 3)
    body = data.body(name)
    return body.id, body.xpos, body.xmat.reshape(3, 3)


def _checked_direction(place: str, vector: tuple[float, float, float]) -> Array:
    if not any(vector):
        raise RobotError(f"{place}: zeros point nowhere. Give a direction, such as [0, 0, 1].")
    return np.asarray(np.divide(vector, math.hypot(*vector)))
