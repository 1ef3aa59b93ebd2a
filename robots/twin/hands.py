"""Stands in for the person who holds a robot in the air and poses its limp joints."""

import math
from collections import deque
from collections.abc import Sequence

import mujoco
import numpy as np

from robots.description.robot import Array
from robots.twin.servos import Servos

SPEED_RAD_S = math.radians(120)
PAUSE_S = 0.4  # in each pose: long enough for every servo to be read several times
_LIFT = 0.6  # of a leg's length, which leaves room for straight legs and pointed toes
_LONGEST_STEP_S = 0.005  # between grips, in which a held joint hardly slips


class Hands:
    """They are strong: the trunk and the limp joints are put where the hands have them, whatever pushes back."""

    def __init__(self, servos: Servos) -> None:
        self._servos = servos
        self._twin = servos.twin
        robot = self._twin.robot
        self._angles_rad: Array = self._twin.data.qpos[robot.qpos_ids]
        self._poses_rad: deque[Array] = deque()
        self._repeat = False
        self._paused_s = 0.0
        self._grip()

    @property
    def is_posing(self) -> bool:
        return bool(self._poses_rad)

    def lead_through(self, poses_rad: Sequence[Array], *, repeat: bool = False) -> None:
        self._poses_rad = deque(poses_rad)
        self._repeat = repeat
        self._paused_s = 0.0

    def advance(self, dt_s: float) -> None:
        """In place of `Twin.advance`."""
        steps = math.ceil(dt_s / _LONGEST_STEP_S)
        for _ in range(steps):
            self._twin.advance(dt_s / steps)
            self._lead(dt_s / steps)
            self._grip()

    def _limp_joints(self) -> list[int]:
        return [self._servos.joints[servo] for servo in self._servos.limp]

    def _lead(self, dt_s: float) -> None:
        limp = self._limp_joints()
        held_rad = self._angles_rad[limp]
        self._angles_rad = self._twin.data.qpos[self._twin.robot.qpos_ids]
        self._angles_rad[limp] = held_rad
        if not self._poses_rad:
            return
        to_go_rad = self._poses_rad[0][limp] - held_rad
        reach_rad = SPEED_RAD_S * dt_s
        self._angles_rad[limp] += to_go_rad.clip(-reach_rad, reach_rad)
        if np.all(np.abs(to_go_rad) <= reach_rad):
            self._paused_s += dt_s
        if self._paused_s >= PAUSE_S:
            self._paused_s = 0.0
            reached_rad = self._poses_rad.popleft()
            if self._repeat:
                self._poses_rad.append(reached_rad)

    def _grip(self) -> None:
        robot = self._twin.robot
        data = self._twin.data
        limp = self._limp_joints()
        data.qpos[robot.qpos_ids[limp]] = self._angles_rad[limp]
        data.qvel[robot.dof_ids[limp]] = 0
        if robot.soles:
            data.qpos[:7] = robot.stand_qpos[:7]
            data.qpos[2] += _LIFT * robot.leg_length_m
            data.qvel[:6] = 0
        mujoco.mj_kinematics(self._twin.model, data)
