"""When a humanoid's legs must keep to the stand, whatever is asked of them."""

from robots.description.robot import Robot
from teleop.config import Config
from teleop.control.plant import Plant

UNCALIBRATED = (
    "Arms only: this robot is not calibrated, and a wrong zero or ankle direction would topple it, so its legs keep "
    "to the stand. To free them, run `teleop calibrate` with the same --robot."
)
UNBALANCED = (
    "Arms only: without whole-body balance a real robot would fall, so its legs keep to the stand. If it is held or "
    "hung up, `--legs on` frees them in `live`, `replay` and `play`."
)


def why_legs_are_held(robot: Robot, config: Config, plant: Plant) -> str:
    """Empty if they are free. The plant's bus is already connected."""
    if not (robot.soles and plant.is_real):
        return ""
    checked_on_real_robot = robot.legs_checked and not robot.emulated_kit
    if not (checked_on_real_robot or plant.is_emulated):
        return UNCALIBRATED
    if config.balance != "whole-body" and config.legs == "auto":
        return UNBALANCED
    return ""
