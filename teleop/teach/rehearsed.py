"""Kinesthetic teaching on the emulator, whose arms simulated hands bend and straighten."""

import itertools
from collections.abc import Callable

from robots.buses.chain import ServoChain
from robots.calibration.poses import bends_rad
from robots.calibration.rehearsal import SimulatedHands
from robots.description.robot import Array, Indices, Robot
from teleop.teach.kinesthetic import KinestheticRecorder
from teleop.teach.trials import Series


class RehearsedRecorder(KinestheticRecorder):
    def __init__(self, chain: ServoChain, robot: Robot, joints: Indices, hands: SimulatedHands) -> None:
        super().__init__(chain, robot, joints, now_s=chain.now_s)
        self._hands = hands
        turns_rad = bends_rad(robot, robot.stand_rad)
        turns_rad[robot.leg_joints] = 0
        self._poses_rad = [robot.stand_rad + turns_rad, robot.stand_rad]
        self._key_poses_rad = itertools.cycle(self._poses_rad)

    def pose_rad(self) -> Array:
        self._hands.pose([next(self._key_poses_rad)])
        return super().pose_rad()

    def movement(self, done: Callable[[float], bool]) -> Series:
        self._hands.pose([self._robot.stand_rad])
        self._hands.keep_moving(self._poses_rad)
        return super().movement(done)
