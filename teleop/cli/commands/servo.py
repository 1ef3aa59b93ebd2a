"""`teleop servo`: read, move and configure one servo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.connected import connected
from teleop.cli.options import common as o
from teleop.cli.options.groups import flattened
from teleop.cli.options.robot import AUTO, chosen_robot, found_port
from teleop.errors import InputError
from teleop.runtime.ending import uninterrupted

if TYPE_CHECKING:
    from robots.buses.chain import ServoChain
    from robots.buses.single_servo import SingleServo

servo = typer.Typer(help="Read, move and configure one servo.", no_args_is_help=True)

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@dataclass(frozen=True)
class ServoOptions:
    which: Annotated[str, typer.Argument(metavar="SERVO", help="Its id, or its joint's name.")]
    robot: o.RobotName = o.ROBOT
    port: Annotated[str, typer.Option("--port", help="The serial port, or auto.")] = AUTO
    protocol: Annotated[
        str | None, typer.Option(help="For a servo of no robot, in place of --robot: as `teleop scan` names it.")
    ] = None
    baud: Annotated[int | None, typer.Option(min=300, max=10**7, help="Where it is not the usual rate.")] = None

    @contextmanager
    def connect(self) -> Iterator[tuple["ServoChain", "SingleServo"]]:
        """The open port, and the servo, which has answered on it."""
        from robots.buses.emulated import as_on_port
        from robots.buses.registry import open_chain
        from robots.buses.single_servo import loose_servo, servo_of_robot

        protocol = (self.protocol or "").lower()
        robot = None if protocol and self.robot == o.ROBOT else chosen_robot(self.robot, self.port)
        if robot and protocol in ("", robot.file.bus.protocol):  # naming its protocol does not lift a robot's limits
            chosen = servo_of_robot(robot, self.which, baud=self.baud)
        else:
            chosen = loose_servo(protocol, self.which, baud=self.baud)
        port = found_port(self.port, chosen.robot)
        with connected(open_chain(as_on_port(chosen.robot, port), port)) as chain:
            chain.read(chosen.id)
            yield chain, chosen


@servo.command()
@flattened
def read(where: ServoOptions) -> None:
    """Show a servo's position, and its load, temperature and voltage where it tells them."""
    with where.connect() as (chain, chosen):
        _print_state(chain, chosen)


@servo.command()
@flattened
def move(
    where: ServoOptions,
    degrees: Annotated[
        float | None, typer.Option("--degrees", callback=o.finite, help="The joint's angle to go to.")
    ] = None,
    position: Annotated[
        int | None, typer.Option("--position", min=-(10**6), max=10**6, help="Or the position, in the servo's steps.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Move a servo slowly, within its range, and leave it holding there. Ctrl-C halts it."""

    from robots.buses.slow_move import move_slowly, stiffen

    if (degrees is None) == (position is None):
        raise InputError("Say where to: give either --degrees or --position.")
    with where.connect() as (chain, chosen):
        goal_rad = chosen.goal_at_angle(degrees or 0) if position is None else chosen.goal_at_position(position)
        if chosen.joint in chosen.robot.leg_joints and not yes:
            typer.confirm("Moving a leg topples a standing robot. Is it held in the air?", abort=True)
        stiffen(chain, chosen.robot, [chosen.joint])
        move_slowly(chain, chosen.robot, [chosen.joint], goal_rad)
        _print_state(chain, chosen)


@servo.command()
@flattened
def relax(where: ServoOptions, yes: Yes = False) -> None:
    """Switch a servo's torque off."""
    with where.connect() as (chain, chosen):
        if not yes:
            typer.confirm(f"{chosen.name} will go limp, and drop whatever it carries. Is that supported?", abort=True)
        chain.relax([chosen.id])
        print(f"{chosen.name} is limp.")


@servo.command()
@flattened
def hold(where: ServoOptions) -> None:
    """Switch a servo's torque on, where it is."""
    from robots.buses.slow_move import stiffen

    with where.connect() as (chain, chosen):
        stiffen(chain, chosen.robot, [chosen.joint])
        print(f"{chosen.name} is holding.")


@servo.command()
@flattened
def settings(where: ServoOptions) -> None:
    """List a servo's settings, with their values and meanings."""
    from robots.errors import BusError

    with where.connect() as (chain, chosen):
        for name, setting in chain.settings.items():
            try:
                value = str(chain.get(chosen.id, name))
            except BusError:
                value = "not told"
            print(f"{name:17}{value:10}{setting.meaning}")


@servo.command("set", context_settings={"ignore_unknown_options": True})  # or a negative value is taken for an option
@flattened
def store(
    where: ServoOptions,
    name: Annotated[str, typer.Argument(metavar="SETTING", help="As `teleop servo settings` lists it.")],
    value: Annotated[int, typer.Argument(metavar="VALUE", help="A whole number in the setting's range.")],
    yes: Yes = False,
) -> None:
    """Store a setting in a servo, such as a new id."""
    name = name.lower()
    with where.connect() as (chain, chosen):
        setting = chain.settings.get(name)
        if setting and setting.write and value in setting.values and not yes:  # `set` explains the other cases
            typer.confirm(f"Store {name} = {value} ({setting.meaning}) in {chosen.name}?", abort=True)
        with uninterrupted():  # its memory is unlocked, written and locked again
            is_read_back = chain.set(chosen.id, name, value)
        if is_read_back:
            print(f"{chosen.name}: {name} is now {value}.")
        else:
            print(f"{chosen.name}: {name} {value} was sent, and could not be read back.")
        if name == "baud":
            print(f"Try it with `teleop servo read` and --baud {value}.")
        elif name in ("homing-offset", "trim", "mode"):
            print("Its positions may now mean other angles: run `teleop calibrate` before it moves.")


def _print_state(chain: "ServoChain", chosen: "SingleServo") -> None:
    rows = chosen.describe(chain.read(chosen.id))
    print(chosen.name)
    for label, text in rows.items():
        print(f"  {label + ':':14}{text}")
