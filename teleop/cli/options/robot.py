"""The options that choose a robot and how carefully it moves."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o
from teleop.config import FARTHEST_M, HIGHEST_RATE_HZ, LOWEST_RATE_HZ, SLOWEST_PACE, BalanceMode, Config

if TYPE_CHECKING:
    from robots.description.robot import Robot

AUTO = "auto"
_PANEL = "The robot"


def chosen_robot(name: str, port: str | None = None) -> "Robot":
    """What `--robot` means in every command: that robot, with the user's calibration of the one on the port."""
    from robots.buses.emulated import as_on_port
    from robots.calibration.store import calibrated
    from robots.description.load import load_robot

    return calibrated(as_on_port(load_robot(name), port))


def chosen_port(port: str | None, robot: "Robot") -> str | None:
    """What `--port` means in every command that drives a whole robot."""
    from robots.buses.emulated import emulator_on
    from robots.calibration.store import read_calibration

    if port is None:
        return None
    emulator = emulator_on(port)
    if emulator and emulator.robot != robot.name:
        print(f"The emulator plays {emulator.robot}, not {robot.name}: give both the same --robot.", file=sys.stderr)
    calibration = read_calibration(robot)
    has_joints = calibration is not None and bool(calibration.joints)
    if not (robot.soles or has_joints or emulator):  # a session says so itself of a robot with legs
        print(
            f"{robot.name} is not calibrated: if its file's zeros or directions are wrong, a joint can hit its stop. "
            "First run `teleop calibrate`, with the same --robot.",
            file=sys.stderr,
        )
    return found_port(port, robot)


def found_port(port: str, robot: "Robot") -> str:
    """The port as named or, for `auto`, the one on which the robot answers."""
    from robots.buses.discovery import find_port
    from robots.buses.emulated import rehearsal_notice

    if port.lower() != AUTO:
        if notice := rehearsal_notice(port):
            print(notice, file=sys.stderr)
        return port
    found = find_port(robot)
    print(f"Found {robot.name} on {found}.", file=sys.stderr)
    return found


@dataclass(frozen=True)
class RobotOptions:
    robot: o.RobotName = o.ROBOT
    rate: Annotated[
        float | None,
        typer.Option(
            metavar="HZ",
            min=LOWEST_RATE_HZ,
            max=HIGHEST_RATE_HZ,
            callback=o.finite,
            help="Ticks a second: 50, or the most that a slower bus carries.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    balance: Annotated[
        BalanceMode,
        typer.Option(
            help="Keep whole-body. The others are for comparison, and the robot falls.", rich_help_panel=_PANEL
        ),
    ] = Config.balance
    caution: Annotated[
        float,
        typer.Option(
            metavar="LEVEL",
            min=0,
            max=1,
            callback=o.finite,
            help="0 is most like the person, 1 the steadiest.",
            rich_help_panel=_PANEL,
        ),
    ] = Config.caution
    area: Annotated[
        float,
        typer.Option(
            metavar="METRES",
            min=0,
            max=FARTHEST_M,
            callback=o.finite,
            help="How far from its start it may walk. 0 forbids walking.",
            rich_help_panel=_PANEL,
        ),
    ] = Config.area_m
    pace: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            min=SLOWEST_PACE,
            max=1,
            callback=o.finite,
            help="Of its top walking speed: 1 on the twin, and 0.5 on a real robot.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    context: typer.Context = None  # type: ignore[assignment]  # no option: typer fills it, and knows it by this type

    def load(self) -> tuple["Robot", Config]:
        from teleop.control.plant import usual_rate_hz

        port = self.context.params.get("port") if self.context else None  # of the command, if it has that option
        robot = chosen_robot(self.robot, port)
        rate_hz = self.rate or usual_rate_hz(robot)
        return robot, Config(
            rate_hz=rate_hz, balance=self.balance, caution=self.caution, area_m=self.area, pace=self.pace
        )


@dataclass(frozen=True)
class CompanionOptions(RobotOptions):
    """For the commands whose usual robot is the companion."""

    robot: o.RobotName = "companion"
