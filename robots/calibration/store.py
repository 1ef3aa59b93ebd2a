"""What is known of one real robot beyond its file, where that is kept, and how it is applied."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from robots.buses.registry import dialect_of
from robots.calibration.limits import within_file
from robots.calibration.made_for import DescribedJoint, described_joints, require_same_mechanism
from robots.calibration.weighed import Weighed, move_centre_of_mass
from robots.description.load import MODELS, build_robot, built_in_robots, load_robot
from robots.description.measurements import apply_measurements
from robots.description.model_file import read_model
from robots.description.robot import Robot
from robots.description.schema import Bounded, Entry, HandEntry, JointEntry, Positive
from robots.errors import RobotError
from robots.user_files import home, read_saved, save

_PREAMBLE = b"# Written by `teleop calibrate`. angle = sign * (position - zero) * step, in the servo's own steps.\n"
_FOLDER = "calibrations"
_REHEARSED = " (emulated)"  # after the robot's name, so that no release takes such a file for a real robot's
_NOTICED_DEG = 10.0  # of range that is lost to the robot file; kits of one kind differ by less

_log = logging.getLogger(__name__)


class JointFit(Entry, frozen=True):
    """Takes the place of the robot file's zero and sign. Its range can only narrow the file's."""

    id: int
    zero: Bounded
    sign: Literal[-1, 1]
    min: int
    max: int


class Calibration(Entry, frozen=True):
    version: Literal[1, 2]  # 2 only with a weighing, so that an earlier release opens all the rest
    robot: str
    protocol: str
    legs_checked: bool = False
    joints: dict[str, JointFit] = msgspec.field(default_factory=dict)  # all, or none if only measurements were entered
    lengths_mm: dict[str, Positive] = msgspec.field(default_factory=dict)
    masses_g: dict[str, Positive] = msgspec.field(default_factory=dict)
    made_for: dict[str, DescribedJoint] = msgspec.field(default_factory=dict)  # older files do not say
    weighed: Weighed | None = None


def blank_calibration(robot: Robot) -> Calibration:
    return Calibration(version=1, robot=_made_on(robot), protocol=robot.file.bus.protocol)


def _made_on(robot: Robot) -> str:
    return robot.name + _REHEARSED if robot.emulated_kit else robot.name


def with_joints(robot: Robot, draft: Calibration, joints: dict[str, JointFit]) -> Calibration:
    """The draft with joints that were newly fitted to this robot's description, and its legs not yet checked."""
    made_for = described_joints(robot)
    return msgspec.structs.replace(unweighed(draft), joints=joints, made_for=made_for, legs_checked=False)


def with_filed_joints(robot: Robot, draft: Calibration) -> Calibration:
    """Likewise, with the robot file's own zeros, signs and ranges."""
    as_filed = {
        name: JointFit(id=entry.id, zero=entry.zero, sign=entry.sign, min=entry.min, max=entry.max)
        for name, entry in robot.file.joints.items()
    }
    return with_joints(robot, draft, as_filed)


def with_weighing(draft: Calibration, weighed: Weighed) -> Calibration:
    return msgspec.structs.replace(draft, version=2, weighed=weighed)


def unweighed(draft: Calibration) -> Calibration:
    return msgspec.structs.replace(draft, version=1, weighed=None)


def calibration_path(robot: Robot) -> Path:
    stem = re.sub(r"[^\w-]", "_", robot.name.lower())
    return measurements_folder(robot) / _FOLDER / f"{stem}.toml"


def calibrations_folder() -> Path:
    """Of real robots."""
    return home() / _FOLDER


def measurements_folder(robot: Robot) -> Path:
    """What is measured on the emulator is kept apart, and apart for each of its kits."""
    return home() / "rehearsals" / robot.emulated_kit if robot.emulated_kit else home()


def calibrated(robot: Robot) -> Robot:
    """The robot with its saved calibration, if it has one. Raises `RobotError` if that does not fit it."""
    calibration = read_calibration(robot)
    if calibration is None:
        return robot
    try:
        fitted = with_calibration(robot, calibration)
    except RobotError as error:
        message = str(error).removeprefix(f"{robot.path}: ")
        cause = message.split(". ")[0].rstrip(".")  # its advice is about the robot file, which is not at fault
        raise RobotError(f"{calibration_path(robot)} does not fit {robot.name}: {cause}. {_redo(robot)}") from error
    for notice in _disagreements(robot, calibration, fitted):
        _log.warning("%s %s", calibration_path(robot), notice)
    return fitted


def read_calibration(robot: Robot) -> Calibration | None:
    path = calibration_path(robot)
    calibration = read_saved(path, Calibration, _redo(robot))
    if calibration and calibration.robot.endswith(_REHEARSED) and not robot.emulated_kit:
        raise RobotError(
            f"{path} was made on the emulator, and says nothing of a real robot. "
            f"Delete it, or run `teleop calibrate` for {robot.name}."
        )
    return calibration


def save_calibration(robot: Robot, calibration: Calibration) -> Path:
    """Only one that fits is saved."""
    with_calibration(robot, calibration)
    return save(calibration_path(robot), _PREAMBLE + msgspec.toml.encode(calibration))


def with_calibration(robot: Robot, calibration: Calibration) -> Robot:
    _require_same_robot(robot, calibration)
    joints = dict(robot.file.joints)
    for name, fit in calibration.joints.items():
        fitted = msgspec.structs.replace(joints[name], **msgspec.structs.asdict(fit))
        _require_sound_range(robot, name, fit)
        joints[name] = within_file(robot, robot.joint_names.index(name), fitted)
    hands = {side: _within_range(hand, robot, joints) for side, hand in robot.file.hands.items()}
    spec = read_model(robot.path.parent / robot.file.model)
    apply_measurements(spec, robot.file, lengths_mm=calibration.lengths_mm, masses_g=calibration.masses_g)
    weighed = calibration.weighed
    if weighed:
        move_centre_of_mass(spec, robot, weighed.com_forward_mm)
    file = msgspec.structs.replace(robot.file, joints=joints, hands=hands)
    rebuilt = build_robot(robot.path, file, spec)
    legs_checked = calibration.legs_checked and bool(calibration.joints)
    measured_give = weighed.give if weighed else None
    return replace(rebuilt, legs_checked=legs_checked, measured_give=measured_give, emulated_kit=robot.emulated_kit)


def _require_sound_range(robot: Robot, name: str, fit: JointFit) -> None:
    dialect = dialect_of(robot)
    positions = dialect.positions
    if fit.min not in positions or fit.max not in positions:
        raise RobotError(
            f"joints.{name}: keep min and max within {positions[0]} to {positions[-1]} for {dialect.name}."
        )


def _disagreements(robot: Robot, calibration: Calibration, fitted: Robot) -> list[str]:
    """Where the robot file says otherwise than the calibration, each as the rest of a sentence about that."""
    made_for = calibration.made_for or _usual_description(robot)
    narrowed = []
    overruled = []
    for name, fit in calibration.joints.items():
        used = fitted.file.joints[name]
        lost_steps = abs(fit.max - fit.min) - (used.max - used.min)
        if lost_steps * robot.step_deg(robot.joint_names.index(name)) > _NOTICED_DEG:
            narrowed.append(name)
        filed = robot.file.joints[name]
        then = made_for.get(name, filed)
        if (filed.zero, filed.sign) not in ((then.zero, then.sign), (fit.zero, fit.sign)):
            overruled.append(name)
    notices = []
    if narrowed:
        notices.append(f"has a wider range for {', '.join(narrowed)} than {robot.path.name}. The narrower is used.")
    if overruled:
        notices.append(
            f"seems made for another description: {robot.path.name} has another zero or sign for "
            f"{', '.join(overruled)}. The calibration's are used. If this is another robot, give it its own name."
        )
    return notices


def _usual_description(robot: Robot) -> dict[str, DescribedJoint]:
    """What a calibration that does not say was probably made for: the built-in robot of that name."""
    if robot.name in built_in_robots() and robot.path.parent != MODELS:
        return described_joints(load_robot(robot.name))
    return {}


def _within_range(hand: HandEntry, robot: Robot, joints: dict[str, JointEntry]) -> HandEntry:
    """A gripper opens and shuts only as far as this one was found to."""
    gripper = hand.gripper
    if gripper is None:
        return hand
    joint = joints[gripper.joint]
    step_deg = joint.sign * robot.step_deg(robot.joint_names.index(gripper.joint))
    lower_deg, upper_deg = sorted((end - joint.zero) * step_deg for end in (joint.min, joint.max))
    limited = msgspec.structs.replace(
        gripper,
        open_deg=min(max(gripper.open_deg, lower_deg), upper_deg),
        closed_deg=min(max(gripper.closed_deg, lower_deg), upper_deg),
    )
    return msgspec.structs.replace(hand, gripper=limited)


def _require_same_robot(robot: Robot, calibration: Calibration) -> None:
    if calibration.robot.removesuffix(_REHEARSED) != robot.name or calibration.protocol != robot.file.bus.protocol:
        raise RobotError(f"it was made for {calibration.robot} on {calibration.protocol} servos.")
    unshared = calibration.joints.keys() ^ robot.file.joints.keys()
    if calibration.joints and unshared:
        raise RobotError(f"only one of the two has a joint {min(unshared)}.")
    for name, fit in calibration.joints.items():
        if fit.id != robot.file.joints[name].id:
            raise RobotError(f"it has {name} on id {fit.id}, and the robot file on id {robot.file.joints[name].id}.")
    require_same_mechanism(robot, calibration.made_for)


def _redo(robot: Robot) -> str:
    return f"Correct or delete that file, or run `teleop calibrate` for {robot.name} again."
