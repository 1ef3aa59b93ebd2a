"""Turns a robot file and the model that it names into a `Robot`."""

import math
from pathlib import Path

import mujoco
import numpy as np

from robots.description.hands import add_tool_sites, find_hands
from robots.description.limbs import add_sole_sites, find_limb, sole_boxes
from robots.description.lookup import require_names
from robots.description.mesh_file import read_meshes
from robots.description.model_file import on_one_line, read_model
from robots.description.robot import Array, Robot, Sole
from robots.description.roles import with_roles
from robots.description.schema import MODELS as MODELS
from robots.description.schema import RobotFile, ServoEntry, read_robot_file
from robots.errors import RobotError

SPEED_LIMIT_SHARE = 0.93  # of the no-load speed, which no servo can quite keep up
_GRIPPER_SLACK_DEG = 1  # its ends are typed as round numbers, and its range is in servo steps
_ROUNDING_DEG = 1e-6


def built_in_robots() -> list[str]:
    return sorted(path.stem for path in MODELS.glob("*.toml"))


def load_robot(name_or_path: str | Path = "rq-huno") -> Robot:
    """A built-in robot by name, or anyone's by the path of its TOML file."""
    path = Path(name_or_path)
    name = str(name_or_path).lower()
    if name in built_in_robots():
        path = MODELS / f"{name}.toml"
    elif not path.exists():
        if Path(f"{path}.toml").exists():
            raise RobotError(f"{path}: no such robot or file. For your own robot, give its file: {path}.toml")
        known = ", ".join(built_in_robots())
        raise RobotError(
            f"{name_or_path}: no such robot or file. Choose one of {known}, or give a robot file's path. "
            "`teleop robot new` makes one for an AiNex, a Darwin, an OP3 or any robot that has a URDF."
        )
    if path.suffix.lower() in (".urdf", ".xml"):
        raise RobotError(f"{path}: this is a model, not a robot file. Make one: teleop robot new {path} -o ROBOT.toml")
    file = read_robot_file(path)
    return build_robot(path, file, read_model(path.parent / file.model))


def build_robot(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> Robot:
    """Join a file to its model, which is changed in the process. `path` is where the file is."""
    _attach_parts(path, file, spec)
    _keep_driven_joints(path, file, spec)
    if file.soles:
        _free_the_base(path, file, spec)
    add_tool_sites(path, file, spec)
    standing, soles = _stand_on_soles(path, file, spec)
    robot = _assemble(path, file, spec, standing=standing, soles=soles)
    _check_grippers(robot)
    _check_joints(robot)
    return with_roles(robot, standing)


def _attach_parts(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> None:
    spec.copy_during_attach = True
    for name, part in file.parts.items():
        require_names(path, f"parts.{name}.at", wanted=[part.at], present=[site.name for site in spec.sites])
        model = read_model(_part_path(path, part.model))
        # MuJoCo needs a prefix of its own for each part's defaults and assets. Other names take the file's.
        own_prefix = f"{name}/"
        spec.site(part.at).attach_body(model.worldbody.first_body(), own_prefix, "")
        for element in (*spec.bodies, *spec.joints, *spec.geoms, *spec.sites):
            if not element.name.startswith(own_prefix):
                continue
            try:
                element.name = part.prefix + element.name.removeprefix(own_prefix)
            except ValueError as error:
                raise RobotError(f"{path}: parts.{name}: {on_one_line(error)}. Give it a prefix.") from error


def _part_path(path: Path, model: str) -> Path:
    """A model beside the robot file comes before a built-in one of that name."""
    beside = path.parent / model
    built_in = MODELS / model
    return built_in if built_in.exists() and not beside.exists() else beside


def _keep_driven_joints(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> None:
    require_names(path, "joints", wanted=file.joints, present=[joint.name for joint in spec.joints])
    require_names(path, "trunk", wanted=[file.trunk], present=[body.name for body in spec.bodies])
    for joint in list(spec.joints):
        if joint.name not in file.joints:
            spec.delete(joint)


def _free_the_base(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> None:
    boxes = [geom.name for geom in spec.geoms if geom.type == mujoco.mjtGeom.mjGEOM_BOX]
    require_names(path, "soles", wanted=sole_boxes(file), present=boxes)
    legs = ["left_leg", "right_leg"]
    require_names(path, "a robot with soles needs both legs in limbs", wanted=legs, present=file.limbs)
    spec.worldbody.first_body().add_freejoint()


def _stand_on_soles(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> tuple[mujoco.MjData, tuple[Sole, ...]]:
    """The compiled model in its stand, with a `qpos` that puts its soles, if it has any, about the origin."""
    half_sizes_m = add_sole_sites(spec, file, _compile_in_stand(path, file, spec))
    standing = _compile_in_stand(path, file, spec)  # again, now with those sites
    model = standing.model
    soles = tuple(
        Sole(site=model.site(name).id, geom=model.geom(name).id, half_size_m=half_size_m)
        for name, half_size_m in half_sizes_m.items()
    )
    if soles:
        standing.qpos[:3] -= np.mean([standing.site_xpos[sole.site] for sole in soles], axis=0)
    return standing, soles


def _compile_in_stand(path: Path, file: RobotFile, spec: mujoco.MjSpec) -> mujoco.MjData:
    try:
        model = spec.compile()
    except ValueError as error:
        raise RobotError(f"{path.parent / file.model}: {on_one_line(error)}. Correct the model.") from error
    data = mujoco.MjData(model)
    for name, angle_rad in zip(file.joints, _stand_rad(file), strict=True):
        data.joint(name).qpos = angle_rad
    mujoco.mj_kinematics(model, data)
    return data


def _stand_rad(file: RobotFile) -> Array:
    return np.radians([joint.stand_deg for joint in file.joints.values()])


def _assemble(
    path: Path, file: RobotFile, spec: mujoco.MjSpec, *, standing: mujoco.MjData, soles: tuple[Sole, ...]
) -> Robot:
    model = standing.model
    joint_ids = [model.joint(name).id for name in file.joints]
    entries = list(file.joints.values())
    servos = [_servo(path, file, name) for name in file.joints]

    zero_steps = np.array([entry.zero for entry in entries], dtype=float)
    rad_per_step = np.radians([entry.sign * servo.step_deg for entry, servo in zip(entries, servos, strict=True)])
    servo_ends_steps = np.array([(entry.min, entry.max) for entry in entries]).T
    servo_ends_rad = (servo_ends_steps - zero_steps) * rad_per_step
    model_range_rad = np.where(model.jnt_limited[joint_ids, None], model.jnt_range[joint_ids], (-math.pi, math.pi))
    stall_torque_nm = np.array([servo.stall_torque_nm for servo in servos])
    free_speed_rad_s = np.radians([servo.free_speed_deg_s for servo in servos])
    return Robot(
        path=path,
        file=file,
        mjcf=spec.to_xml(),
        model=model,
        trunk=model.body(file.trunk).id,
        joint_names=tuple(file.joints),
        qpos_ids=model.jnt_qposadr[joint_ids].astype(np.intp),
        dof_ids=model.jnt_dofadr[joint_ids].astype(np.intp),
        limbs=tuple(find_limb(path, file, name, standing=standing, soles=soles) for name in file.limbs),
        soles=soles,
        stand_qpos=standing.qpos.copy(),
        lower_rad=np.maximum(model_range_rad[:, 0], servo_ends_rad.min(axis=0)),
        upper_rad=np.minimum(model_range_rad[:, 1], servo_ends_rad.max(axis=0)),
        stand_rad=_stand_rad(file),
        speed_limit_rad_s=SPEED_LIMIT_SHARE * free_speed_rad_s,
        servo_ids=tuple(entry.id for entry in entries),
        zero_steps=zero_steps,
        rad_per_step=rad_per_step,
        stall_torque_nm=stall_torque_nm,
        free_speed_rad_s=free_speed_rad_s,
        stiffness_nm_rad=stall_torque_nm / np.radians([servo.give_deg for servo in servos]),
        rotor_inertia_kg_m2=np.array([servo.rotor_inertia_kg_m2 for servo in servos]),
        hands=find_hands(path, file, standing),
        meshes=read_meshes(path.parent / file.meshes, model) if file.meshes else (),
    )


def _servo(path: Path, file: RobotFile, joint: str) -> ServoEntry:
    only_kind = next(iter(file.servos)) if len(file.servos) == 1 else ""
    kind = file.joints[joint].servo or only_kind
    require_names(path, f"joints.{joint}.servo", wanted=[kind], present=file.servos)
    return file.servos[kind]


def _check_grippers(robot: Robot) -> None:
    for hand in robot.hands:
        gripper = hand.gripper
        if gripper is None:
            continue
        lower_deg, upper_deg = np.degrees([robot.lower_rad[gripper.joint], robot.upper_rad[gripper.joint]])
        least_deg, most_deg = sorted(np.degrees([gripper.open_rad, gripper.closed_rad]))
        if not lower_deg - _GRIPPER_SLACK_DEG <= least_deg < most_deg <= upper_deg + _GRIPPER_SLACK_DEG:
            raise RobotError(
                f"{robot.path}: hands.{hand.side}.gripper: give open_deg and closed_deg two different angles "
                f"within the joint's range, {lower_deg:.1f} to {upper_deg:.1f}."
            )


def _check_joints(robot: Robot) -> None:
    for joint, name in enumerate(robot.joint_names):
        place = f"{robot.path}: joints.{name}"
        first = robot.servo_ids.index(robot.servo_ids[joint])
        if first != joint:
            raise RobotError(f"{place}: its id is also {robot.joint_names[first]}'s. Give each servo its own.")
        lower_deg, upper_deg = np.degrees([robot.lower_rad[joint], robot.upper_rad[joint]])
        stand_deg = np.degrees(robot.stand_rad[joint])
        if not lower_deg - _ROUNDING_DEG <= stand_deg <= upper_deg + _ROUNDING_DEG:
            raise RobotError(
                f"{place}: stand_deg {stand_deg:g} is outside the range, {lower_deg:.1f} to {upper_deg:.1f}. "
                "Check it, and the joint's zero, sign, min and max."
            )
