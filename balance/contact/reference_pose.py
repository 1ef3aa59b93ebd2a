"""The reference, stood on the floor as it is: its stance, its centre of mass and whether it crouches."""

import math

from balance.reference import Reference
from balance.state import LeggedModelState, pelvis_heading_rad, turn_base
from balance.tuning import Tuning
from robots.kinematics.forward import Kinematics


class ReferencePose:
    """Make it while the model stands. It is worked out only now and then, after the command has left."""

    def __init__(self, model: LeggedModelState, pose: Kinematics, tuning: Tuning) -> None:
        """`pose` is a spare one, for it to move about."""
        self._model = model
        self._pose = pose
        self._tuning = tuning
        pose.place(model.robot.stand_qpos)
        self._crouch_m = tuning.crouch_share * float(pose.com_m[2])
        left_m, right_m = model.soles_m
        self._home_m = (left_m[0] - right_m[0], left_m[1] - right_m[1])
        self._age_s = math.inf
        self.stance_legs = (0.0, 0.0)  # as in `Reference`
        self.com_m = model.com_m[:2]  # if it stood where the robot does
        self.crouched = False

    def update(self, reference: Reference, elapsed_s: float) -> None:
        self._age_s += elapsed_s
        if self._age_s < self._tuning.reference_pose_every_s:
            return
        self._age_s = 0.0
        pose = self._pose
        pose.qpos[3:7] = _lean_quaternion(*reference.lean_rad)
        pose.pose(reference.angles_rad)
        if waist := pose.robot.waist:
            turn_base(pose.qpos, -pelvis_heading_rad(pose, waist))
            pose.update()
        left_m, right_m = pose.sole_positions_m().tolist()
        com_m = pose.com_m.tolist()

        left_share = 0.5 if reference.lift is None else float(reference.lift)  # of the weight
        left_now_m, right_now_m = self._model.soles_m
        self.com_m = [
            com_m[axis]
            + left_share * (left_now_m[axis] - left_m[axis])
            + (1 - left_share) * (right_now_m[axis] - right_m[axis])
            for axis in (0, 1)
        ]
        along_m = left_m[0] - right_m[0] - self._home_m[0]
        across_m = left_m[1] - right_m[1] - self._home_m[1]
        self.stance_legs = (along_m / self._tuning.length_m, across_m / self._tuning.length_m)
        self.crouched = com_m[2] - min(left_m[2], right_m[2]) < self._crouch_m


def _lean_quaternion(roll_rad: float, pitch_rad: float) -> tuple[float, float, float, float]:
    """R_y(pitch)·R_x(roll)"""
    cos_roll = math.cos(roll_rad / 2)
    sin_roll = math.sin(roll_rad / 2)
    cos_pitch = math.cos(pitch_rad / 2)
    sin_pitch = math.sin(pitch_rad / 2)
    return cos_pitch * cos_roll, cos_pitch * sin_roll, sin_pitch * cos_roll, -sin_pitch * sin_roll
