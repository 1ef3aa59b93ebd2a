"""Looks after an emulated robot: answers at its side door, holds it when asked to, and stands it up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from robots.twin.hands import Hands
from robots.twin.ports import DevicePort
from robots.twin.servos import Emulator
from robots.twin.side_door import Answer, Answerer, Ask, Call, Hold, LetGo, SideDoor, StandUp


class Attendant:
    """Callers are answered on threads of their own, so whoever else touches the twin or the port holds `lock`."""

    def __init__(self, emulator: Emulator, port: DevicePort, *, kit: int | None = None) -> None:
        self.lock = threading.RLock()
        self._emulator = emulator
        self._twin = emulator.servos.twin
        self._port = port
        self._kit = kit
        self._door: SideDoor | None = None
        self._hands: Hands | None = None
        self._falls = 0  # from which it has been stood up
        self._holder: object = None  # the caller for whom the hands are holding

    @property
    def is_holding(self) -> bool:
        return self._hands is not None

    def open_door(self) -> None:
        """Once the port is plugged in."""
        self._door = SideDoor(self._port.identity, self._visit)

    def close_door(self) -> None:
        """Before the port is unplugged, after which its identity may become a real robot's."""
        if self._door:
            self._door.close()
            self._door = None

    def advance(self, dt_s: float) -> None:
        with self.lock:
            (self._hands or self._twin).advance(dt_s)

    def stand_up(self) -> None:
        """As when the emulator started: every servo stiff, and a humanoid on the floor in its stand."""
        with self.lock:
            if self._twin.robot.soles:
                self._falls += self._twin.state().fallen
                self._twin.stand_up()
            self._emulator.stiffen()

    @contextmanager
    def _visit(self) -> Iterator[Answerer]:
        caller = object()
        try:
            yield lambda call: self._answer(call, caller)
        finally:  # also when the caller was killed, or the robot would hang in the air for good
            with self.lock:
                self._let_go(caller)

    def _answer(self, call: Call, caller: object) -> Answer:
        robot = self._twin.robot
        with self.lock:
            if isinstance(call, StandUp | Hold) and self._twin.state().fallen:
                self.stand_up()
            if isinstance(call, Hold):
                self._hold(call, caller)
            if isinstance(call, LetGo):
                self._let_go(caller)
            return Answer(
                robot=robot.name,
                joint_names=robot.joint_names,
                kit=self._kit,
                serves_caller=isinstance(call, Ask) and self._port.serves(call.host_end),
                is_posing=bool(self._hands and self._hands.is_posing),
                falls=self._falls + self._twin.state().fallen,
            )

    def _hold(self, call: Hold, caller: object) -> None:
        joint_count = len(self._twin.robot.joint_names)
        poses_rad = np.reshape(call.poses_rad, (len(call.poses_rad), joint_count))
        if self._hands is None:
            self._hands = Hands(self._emulator.servos)
        self._holder = caller
        self._hands.lead_through(list(poses_rad), repeat=call.repeat)

    def _let_go(self, caller: object) -> None:
        if self._holder is caller:
            self._hands = None
            self._holder = None
            self.stand_up()
