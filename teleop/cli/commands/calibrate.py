"""`teleop calibrate`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.connected import connected
from teleop.cli.options import common as o
from teleop.cli.options.robot import AUTO, found_port
from teleop.errors import InputError

if TYPE_CHECKING:
    from robots.buses.chain import ServoChain
    from robots.calibration.holder import Holder
    from robots.calibration.store import Calibration
    from robots.description.robot import Robot

_HANDS = "Nobody can touch it, so each time that you press Enter, simulated hands do what was asked. Watch its window."
_ONLY_REHEARSED = "That is for the emulator alone. A real robot still needs a calibration of its own."


def calibrate(
    robot: o.RobotName = o.ROBOT,
    port: Annotated[
        str | None, typer.Option("--port", help="The robot's serial port. Without it, it is looked for.")
    ] = None,
    headless: o.Headless = False,
    from_lerobot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take a LeRobot calibration file instead. With --port, check it too."),
    ] = None,
    length: Annotated[
        list[str] | None,
        typer.Option(metavar="LINK=MM", help="A measured length from joint to joint, or sole-length or sole-width."),
    ] = None,
    mass: Annotated[
        list[str] | None, typer.Option(metavar="LINK=GRAMS", help="A measured mass, or total for the whole robot.")
    ] = None,
    balance: Annotated[
        bool,
        typer.Option("--balance", help="Let a calibrated humanoid sway on the floor and measure itself."),
    ] = False,
) -> None:
    """Find a real robot's zeros, directions and ranges, and free its legs.

    With --length or --mass and no --port, only the measurements are saved.
    With the port of `teleop emulate` it is a rehearsal, and nothing that it saves is used for a real robot.
    """
    from robots.buses.emulated import as_on_port
    from robots.calibration import procedure
    from robots.calibration.store import calibration_path, save_calibration
    from robots.description.load import load_robot
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import description_files
    from teleop.records.output_kinds import SAVED

    if balance and (from_lerobot or length or mass):
        raise typer.BadParameter("give --balance without --from-lerobot, --length or --mass")
    model = as_on_port(load_robot(robot), port)
    taken_from = [from_lerobot] if from_lerobot else []
    Destinations([*description_files(model), *taken_from]).claim(calibration_path(model), SAVED)
    if balance:
        _measure_itself(model, port=port or AUTO)
        return
    only_measuring = bool(length or mass) and not (port or from_lerobot)
    draft = procedure.first_draft(model, must_fit=only_measuring, warn=_warn)
    draft = procedure.with_measurements(
        model, draft, lengths_mm=_measurements("--length", length), masses_g=_measurements("--mass", mass)
    )
    if from_lerobot and port and model.emulated_kit:
        _rehearse_lerobot(model, draft, path=from_lerobot, port=found_port(port, model))
        return
    if from_lerobot:
        draft = _from_lerobot(model, draft, path=from_lerobot, port=found_port(port, model) if port else None)
    elif not only_measuring:
        if procedure.can_be_posed(model):
            _by_hand(model, draft, port=found_port(port or AUTO, model), headless=headless)
            return
        _explain_editing(model)
        draft = procedure.with_editable_joints(model, draft)
    _report_saved(model, save_calibration(model, draft))


def _report_saved(robot: "Robot", path: Path) -> None:
    print(f"Saved to {path}")
    if robot.emulated_kit:
        print(_ONLY_REHEARSED)


@contextmanager
def _holding(robot: "Robot", chain: "ServoChain", person: "Holder") -> Iterator["Holder"]:
    """The person, with simulated hands if the robot is the emulated one."""
    from robots.calibration.rehearsal import RehearsingHolder, simulated_hands

    if not robot.emulated_kit:
        yield person
        return
    with simulated_hands(robot, chain) as hands:
        person.tell(_HANDS)
        yield RehearsingHolder(person, hands, robot)


def _warn(message: str) -> None:
    print(message, file=sys.stderr)


def _warn_nothing_saved(robot: "Robot") -> None:
    from robots.calibration.store import calibration_path

    former = " The former calibration stands." if calibration_path(robot).exists() else ""
    _warn(f"\nNothing was saved.{former}")


def _measurements(flag: str, entries: list[str] | None) -> dict[str, float]:
    values = {}
    for entry in entries or ():
        name, _, number = entry.partition("=")
        try:
            values[name.strip()] = float(number)
        except ValueError:
            raise InputError(f"{flag} {entry}: write a name, = and a bare number, such as NAME=49.5.") from None
    return values


def _by_hand(robot: "Robot", draft: "Calibration", *, port: str, headless: bool) -> None:
    from robots.buses.registry import open_chain
    from robots.calibration.leg_check import stand_up
    from robots.calibration.procedure import with_posed_joints
    from robots.calibration.store import save_calibration, with_calibration
    from teleop.cli.at_terminal import AtTerminal
    from teleop.ui.window import Window, screen_available

    with ExitStack() as stack:
        chain = stack.enter_context(connected(open_chain(robot, port)))
        window = None
        if not headless and screen_available():
            window = stack.enter_context(Window(robot, title="calibration"))
        holder = stack.enter_context(_holding(robot, chain, AtTerminal(robot, window)))
        stack.enter_context(_held_if_cut_short(chain, robot))
        try:
            calibration = with_posed_joints(robot, draft, chain=chain, holder=holder)
            path = save_calibration(robot, calibration)
        except BaseException:  # Ctrl-C too
            _warn_nothing_saved(robot)
            raise
        print()
        _report_saved(robot, path)
        if robot.soles:
            if not robot.emulated_kit:
                print("The legs are now free to move in every command.")
            stand_up(chain, with_calibration(robot, calibration), holder)
        elif not robot.emulated_kit:
            print("The robot is still limp: rest it before you let go.")


def _measure_itself(model: "Robot", *, port: str) -> None:
    from robots.buses.registry import open_chain
    from robots.calibration.leg_check import stand_up
    from robots.calibration.leg_trim import trimmable_calibration
    from robots.calibration.procedure import self_measured
    from robots.calibration.store import save_calibration, with_calibration
    from teleop.cli.at_terminal import AtTerminal
    from teleop.cli.progress_bar import draw_steps

    before = trimmable_calibration(model)
    robot = with_calibration(model, before)
    person = AtTerminal(robot, None)
    with connected(open_chain(robot, found_port(port, model))) as chain:
        try:
            with _holding(robot, chain, person) as holder:
                holder.tell("Hold the robot by its trunk, feet in the air.")
                stand_up(chain, robot, holder)
            person.wait("Let go, and keep your hands near. It will sway for about three minutes.")
            after = self_measured(model, before, chain=chain, tell=person.tell, on_task=draw_steps)
            path = save_calibration(model, after)
        except BaseException:  # Ctrl-C too
            _warn_nothing_saved(model)
            raise
    _report_saved(model, path)
    _judge_one_leg(with_calibration(model, after))


def _judge_one_leg(robot: "Robot") -> None:
    from teleop.cli.progress_bar import draw_steps
    from teleop.evaluation.one_leg import KITS, least_safe_caution

    print("The robot has finished moving.")
    with draw_steps(f"Trying stands on one leg, on {KITS} simulated robots that measure as this one does"):
        caution = least_safe_caution(robot)
    if caution is None:
        print("One-leg stands are NOT safe at any caution. Use --legs off, or charge the battery and measure again.")
    else:
        print(f"In simulation, one-leg stands are safe at --caution {caution:g}. Still `teleop check` each clip.")


@contextmanager
def _held_if_cut_short(chain: "ServoChain", robot: "Robot") -> Iterator[None]:
    from robots.buses.slow_move import stiffen
    from robots.errors import BusError
    from teleop.runtime.ending import uninterrupted

    try:
        yield
    except BaseException:
        if chain.has_relaxed:
            with uninterrupted():
                try:
                    stiffen(chain, robot, range(len(robot.joint_names)))
                    _warn("The robot is stiff again, where you left it.")
                except BusError as error:
                    _warn(f"The robot may still be limp: rest it before you let go. {error}")
        raise


def _from_lerobot(robot: "Robot", draft: "Calibration", *, path: Path, port: str | None) -> "Calibration":
    from robots.buses.registry import open_chain
    from robots.calibration.lerobot import read_lerobot, require_same_in_servos
    from robots.calibration.procedure import with_lerobot_joints

    motors = read_lerobot(path, robot)
    if port:
        with connected(open_chain(robot, port)) as chain:
            require_same_in_servos(path, motors, chain)
        print("The servos hold the same offsets and ranges as the file.")
    else:
        print("Not compared with the servos: add --port to make sure that this file is this arm's.")
    return with_lerobot_joints(robot, draft, motors)


def _rehearse_lerobot(robot: "Robot", draft: "Calibration", *, path: Path, port: str) -> None:
    """The file holds a real arm's zeros, so it is checked as ever and then not kept."""
    from robots.calibration.lerobot import read_lerobot
    from robots.calibration.procedure import with_lerobot_joints
    from robots.calibration.store import with_calibration
    from robots.errors import RobotError

    with_calibration(robot, with_lerobot_joints(robot, draft, read_lerobot(path, robot)))
    try:
        _from_lerobot(robot, draft, path=path, port=port)
    except RobotError as error:
        print(f"The file fits {robot.name}. A real arm with the emulator's servos would be refused:\n  {error}")
    print("Nothing was saved: the file describes a real arm, and not the emulator.")


def _explain_editing(robot: "Robot") -> None:
    print(
        f"{robot.name}'s servos cannot be read or made limp, so they cannot be calibrated by hand.\n"
        "Instead, move one joint at a time with `teleop panel`, compare it with the picture, and edit the file below:\n"
        "  a joint that turns the wrong way: change its `sign`;\n"
        "  one that is off: set its `zero` to the position at which it is truly at 0°."
    )
