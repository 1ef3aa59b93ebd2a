"""What only a simulation allows: standing a fallen twin up, moving its objects, and a second twin with no balance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from balance.report import FloorPose
from robots.description.robot import Robot
from robots.gate import Gate
from robots.twin.physics import Twin
from teleop.control.plant import stand_steps
from teleop.control.requests import ResetProps, ScatterProps, StandUp
from teleop.control.tick import Observer, Tick


class StandsTwinUp:
    """The pipeline starts again from the stand. This puts the twin in it, where the robot reckons that it is."""

    def __init__(self, twin: Twin) -> None:
        self._twin = twin
        self._place = FloorPose()

    def observe(self, tick: Tick) -> None:
        if tick.report.walk:
            self._place = tick.report.walk.pose
        if StandUp() in tick.inputs.requests:
            self._twin.stand_up(*self._place)


class MovesProps:
    """Puts the twin's objects back, or in new places.

    The places are drawn from the time in the tick's inputs, which a session stores. So they differ from one session to
    the next, and are the same when a session runs again.
    """

    def __init__(self, twin: Twin) -> None:
        self._twin = twin
        self._scatters = 0  # the time stands still in a paused recording

    def observe(self, tick: Tick) -> None:
        for request in tick.inputs.requests:
            if isinstance(request, ResetProps):
                self._twin.put_props_back()
            elif isinstance(request, ScatterProps):
                self._scatters += 1
                time_us = abs(round(tick.inputs.time_s * 1e6))
                self._twin.scatter_props(np.random.default_rng([time_us, self._scatters]))


class WithUnbalancedTwin:
    """Gives each tick's reference to a second twin, through a gate alone. The audience sees the tick with both."""

    def __init__(self, robot: Robot, audience: Sequence[Observer], *, dt_s: float) -> None:
        self._twin = Twin(robot)
        self._joints = list(range(len(robot.joint_names)))
        self._gate = Gate(robot, stand_steps(robot))
        self._audience = audience
        self._dt_s = dt_s

    def observe(self, tick: Tick) -> None:
        twin = self._twin
        if StandUp() in tick.inputs.requests:
            twin.stand_up()
            self._gate = Gate(twin.robot, stand_steps(twin.robot))
        twin.set_goals(self._joints, self._gate.admit(tick.reference.angles_rad, self._dt_s))
        twin.advance(self._dt_s)
        tick = replace(tick, unbalanced_twin=twin.state())
        for observer in self._audience:
            observer.observe(tick)
