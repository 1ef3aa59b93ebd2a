"""A session in which the robot is moved by hand: what the panel needs around the loop."""

from typing import cast

from robots.buses.bus import SwitchableBus
from robots.buses.registry import dialect_of
from robots.description.robot import Robot
from teleop.control.plant import Plant
from teleop.control.tick import Source, Tick
from teleop.motions.library import all_motions
from teleop.sources.manual import Manual
from teleop.sources.player import Player


class ByHand:
    """The panel's sources, and the observer that switches the plant's torque."""

    def __init__(self, robot: Robot, plant: Plant) -> None:
        self._bus = cast(SwitchableBus, plant.bus)  # the panel never drives a user's own bus
        self.motions = all_motions(robot)
        self.manual = Manual(robot, may_go_limp=bool(dialect_of(robot).reads_per_query))
        self.player = Player(robot, self.motions, has_playhead=True)
        self.sources: list[Source] = [self.player, self.manual]

    def observe(self, tick: Tick) -> None:
        self._bus.set_torque(not self.manual.limp)
