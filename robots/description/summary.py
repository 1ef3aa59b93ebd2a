"""Says what a loaded robot is, and which joints make up each of its parts."""

from collections.abc import Iterable

from robots.description.lookup import path_to_root
from robots.description.robot import Hand, Limb, Robot

_ARM = ("shoulder", "elbow", "wrist")
_LEG = ("hip", "knee", "ankle")


def summary(robot: Robot) -> str:
    """Such as "humanoid, 16 joints, 0.54 kg, wck"."""
    mass_kg = robot.model.body_mass.sum()
    return f"{_kind(robot)}, {len(robot.joint_names)} joints, {mass_kg:.3g} kg, {robot.file.bus.protocol}"


def parts(robot: Robot) -> dict[str, str]:
    """Each part that the robot has, with the joints that were taken for it."""
    groups = {}
    for side in ("left", "right"):
        groups[f"{side} arm"] = _arm(robot, side)
    for limb in robot.limbs:
        if "leg" in limb.name:
            groups[limb.name.replace("_", " ")] = _split(robot, limb, robot.own_joints(limb), _LEG)
    groups["waist"] = {"": robot.waist.joints.tolist() if robot.waist else []}
    groups["head"] = {"": robot.head.joints.tolist() if robot.head else []}
    placed = {joint for roles in groups.values() for joints in roles.values() for joint in joints}
    groups["other"] = {"": [joint for joint in range(len(robot.joint_names)) if joint not in placed]}

    texts = {"trunk": robot.file.trunk}
    for label, roles in groups.items():
        named = [f"{role} {_names(robot, joints)}".strip() for role, joints in roles.items() if joints]
        texts[label] = "; ".join(named)
    texts["soles"] = ", ".join(sole_size_text(*sole.half_size_m) for sole in robot.soles)
    return {label: text for label, text in texts.items() if text}


def sole_size_text(half_length_m: float, half_width_m: float) -> str:
    return f"{2000 * half_length_m:.0f} x {2000 * half_width_m:.0f} mm"


def _kind(robot: Robot) -> str:
    if robot.soles:
        return "humanoid"
    sides: set[str] = {hand.side for hand in robot.hands}
    sides |= {limb.name.removesuffix("_arm") for limb in robot.limbs if "arm" in limb.name}
    return "two arms, fixed" if len(sides) == 2 else "one arm, fixed"


def _names(robot: Robot, joints: Iterable[int]) -> str:
    return ", ".join(robot.joint_names[joint] for joint in joints)


def _split(robot: Robot, limb: Limb, joints: list[int], roles: tuple[str, str, str]) -> dict[str, list[int]]:
    """Those that move both of its segments, those that move only the lower, and those beyond."""
    carriers = [path_to_root(robot.model, body) for body in limb.bodies]
    groups: dict[str, list[int]] = {role: [] for role in roles}
    for joint in joints:
        body = robot.model.dof_bodyid[robot.dof_ids[joint]]
        groups[roles[sum(body not in carrying for carrying in carriers)]].append(joint)
    return groups


def _arm(robot: Robot, side: str) -> dict[str, list[int]]:
    limb = next((limb for limb in robot.limbs if limb.name == f"{side}_arm"), None)
    hand = next((hand for hand in robot.hands if hand.side == side), None)
    gripper = {"gripper": [hand.gripper.joint]} if hand and hand.gripper else {}
    if limb:
        joints = hand.joints.tolist() if hand else robot.own_joints(limb)
        groups = _split(robot, limb, joints, _ARM)
        elbow, twists = groups["elbow"][:1], groups["elbow"][1:]
        return groups | {"elbow": elbow, "wrist": twists + groups["wrist"]} | gripper
    return _lone_arm(hand) | gripper if hand else {}


def _lone_arm(hand: Hand) -> dict[str, list[int]]:
    """It has no segments to copy, so only a wrist in its file's roles shows where its elbow is."""
    joints = hand.joints.tolist()
    wrist = hand.wrist.tolist()
    before = [joint for joint in joints if joint not in wrist]
    if not wrist or len(before) < 2:
        return {"": joints}
    return {"shoulder": before[:-1], "elbow": before[-1:], "wrist": wrist}
