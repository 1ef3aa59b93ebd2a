"""What the loop drives: a bus, with or without a twin behind it."""

from dataclasses import dataclass, replace

import numpy as np

from robots.buses.bus import Bus, Feedback
from robots.buses.emulated import as_on_port, stand_emulator_up
from robots.buses.registry import highest_rate_hz, open_bus, twin_bus
from robots.calibration.store import calibration_path
from robots.description.robot import Robot, Steps
from robots.twin.kit import Kit
from robots.twin.physics import Twin, TwinState
from robots.twin.props import table_and_cube
from teleop.config import Config
from teleop.control.requests import TwinRequest
from teleop.control.tick import Inputs
from teleop.errors import InputError


def usual_rate_hz(robot: Robot) -> float:
    return min(Config.rate_hz, highest_rate_hz(robot))


def stand_steps(robot: Robot) -> Steps:
    return np.rint(robot.to_steps(robot.stand_rad)).astype(np.int64)


class _NoBus:
    def __init__(self, start_steps: Steps) -> None:
        self._start_steps = start_steps

    def connect(self) -> Steps:
        return self._start_steps

    def move(self, positions: Steps) -> None:
        """The commands go only to the observers."""

    def feedback(self) -> Feedback | None:
        return None

    def close(self) -> None:
        """Nothing was opened."""


@dataclass(frozen=True)
class Plant:
    """`Plant(bus)` is a real robot behind a user's own bus."""

    bus: Bus
    twin: Twin | None = None
    name: str = "its port"
    emulator_port: str | None = None  # it opens only on `teleop emulate`, which is otherwise driven as a real robot is

    @classmethod
    def on_port(cls, robot: Robot, port: str, *, rate_hz: float) -> "Plant":
        on_port = as_on_port(robot, port)
        bus = open_bus(on_port, port, rate_hz=rate_hz)
        if not on_port.emulated_kit:
            return cls(bus, name=port)
        if not robot.emulated_kit and calibration_path(robot).exists():  # a recorded session brings its own robot
            raise InputError(
                f"{port}: this is the emulator, and your real {robot.name}'s calibration is not for it. "
                "Name the robot with --robot, and it is left out."
            )
        stand_emulator_up(port)
        return cls(bus, name=f"the emulator at {port}", emulator_port=port)

    @classmethod
    def simulated(
        cls,
        robot: Robot,
        *,
        rate_hz: float,
        kit: Kit | None = None,
        start_steps: Steps | None = None,
        cube: bool = False,
    ) -> "Plant":
        """The twin, decoding the bytes that a port would carry. With `cube`, a gripper gets a table and a cube."""
        start_rad = None if start_steps is None else robot.to_angles_rad(start_steps)
        props = table_and_cube(robot) if cube else ()
        twin = Twin(robot, kit or Kit(), start_rad=start_rad, props=props)
        return cls(twin_bus(twin, rate_hz=rate_hz), twin, "the simulated twin")

    @classmethod
    def absent(cls, robot: Robot) -> "Plant":
        """For working out commands that go nowhere."""
        return cls(_NoBus(stand_steps(robot)), name="no robot")

    @property
    def is_emulated(self) -> bool:
        return self.emulator_port is not None

    @property
    def is_real(self) -> bool:
        return self.twin is None and not isinstance(self.bus, _NoBus)

    def admitted(self, inputs: Inputs) -> Inputs:
        """No key and no recorded session switches a real robot's balance off, or makes it jump to its stand."""
        if not (inputs.requests and self.is_real):
            return inputs
        requests = tuple(request for request in inputs.requests if not isinstance(request, TwinRequest))
        return replace(inputs, requests=requests)

    def advance(self, dt_s: float) -> TwinState | None:
        """Let a tick pass for the twin, if there is one."""
        if self.twin is None:
            return None
        self.twin.advance(dt_s)
        return self.twin.state()
