"""The ways to make a calibration. Each takes a draft and gives a fuller one, for the caller to save."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from robots.buses.chain import ServoChain
from robots.buses.registry import dialect_of
from robots.calibration.holder import Holder
from robots.calibration.leg_check import check_legs
from robots.calibration.leg_trim import with_trims, zero_errors_rad
from robots.calibration.lerobot import Motor, lerobot_fits
from robots.calibration.posing import fit_by_posing
from robots.calibration.progress import OnTask, unwatched
from robots.calibration.store import (
    Calibration,
    blank_calibration,
    calibrated,
    calibration_path,
    read_calibration,
    unweighed,
    with_calibration,
    with_filed_joints,
    with_joints,
    with_weighing,
)
from robots.calibration.weighing import weigh
from robots.description.robot import Robot
from robots.errors import RobotError


def first_draft(robot: Robot, *, must_fit: bool, warn: Callable[[str], None]) -> Calibration:
    """The saved calibration, or a blank one. One that does not fit the robot is dropped, unless it `must_fit`."""
    try:
        calibrated(robot)
    except RobotError:
        if must_fit:
            raise
        warn(f"{calibration_path(robot)} cannot be used, so its measurements are not carried over.")
        return blank_calibration(robot)
    return read_calibration(robot) or blank_calibration(robot)


def with_measurements(
    robot: Robot, draft: Calibration, *, lengths_mm: dict[str, float], masses_g: dict[str, float]
) -> Calibration:
    if lengths_mm or masses_g:
        draft = unweighed(draft)
    draft = replace(draft, lengths_mm=draft.lengths_mm | lengths_mm, masses_g=draft.masses_g | masses_g)
    with_calibration(robot, draft)  # raises now: a mistyped measurement must not cost the poses
    return draft


def can_be_posed(robot: Robot) -> bool:
    """Whether its servos say where they are."""
    return bool(dialect_of(robot).reads_per_query)


def with_posed_joints(robot: Robot, draft: Calibration, *, chain: ServoChain, holder: Holder) -> Calibration:
    """By hand. A humanoid must then pass the leg check; any other robot is left limp."""
    draft = with_joints(robot, draft, fit_by_posing(chain, robot, holder))
    fitted = with_calibration(robot, draft)
    if not robot.soles:
        return draft
    if wrong := check_legs(chain, fitted, holder):
        raise RobotError(
            f"The leg check failed at {', '.join(wrong)}. If another joint moved, two servos have each other's "
            "ids: see `teleop servo`. If it moved the wrong way, calibrate again and bend it as the words say."
        )
    return replace(draft, legs_checked=True)


def self_measured(
    robot: Robot, draft: Calibration, *, chain: ServoChain, tell: Callable[[str], None], on_task: OnTask = unwatched
) -> Calibration:
    """Trimmed, then weighed. The humanoid starts and ends stiff on the floor, in its stand."""
    untrimmed = with_calibration(robot, draft)
    with on_task("1 of 2: comparing the legs") as count:
        errors_rad = zero_errors_rad(chain, untrimmed, count)
    for joint in robot.leg_joints:
        tell(f"  {robot.joint_names[joint]}: trimmed by {math.degrees(errors_rad[joint]):+.1f}°")
    draft = with_trims(untrimmed, draft, errors_rad)

    with on_task("2 of 2: shifting its weight to the toes, the heels and each foot") as count:
        weighed = weigh(chain, with_calibration(robot, draft), count)
    way = "ahead of" if weighed.com_forward_mm >= 0 else "behind"
    tell(f"  Its centre of mass is {abs(weighed.com_forward_mm):.0f} mm {way} the model's.")
    tell(f"  Its servos yield {weighed.give:.1f} times as far as the model's.")
    return with_weighing(draft, weighed)


def with_lerobot_joints(robot: Robot, draft: Calibration, motors: dict[str, Motor]) -> Calibration:
    return with_joints(robot, draft, lerobot_fits(motors, robot))


def with_editable_joints(robot: Robot, draft: Calibration) -> Calibration:
    """A draft that has no joints gets the robot file's, for a person to correct."""
    return draft if draft.joints else with_filed_joints(robot, draft)
