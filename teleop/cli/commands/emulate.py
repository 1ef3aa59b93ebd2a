"""`teleop emulate`: the twin behind a real serial port."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as options
from teleop.cli.quoting import quoted
from teleop.control.requests import StandUp, Stop

if TYPE_CHECKING:
    from robots.twin.station import Station
    from teleop.control.tick import Controls
    from teleop.ui.window import Window

_HOT_C = 75.0
_FALLEN = "It has fallen. Press R to stand it up. The next teleop session does so too."
_HELD = "Simulated hands are holding it"


def _fault(flag: str, metavar: str, highest: float, meaning: str) -> object:
    return typer.Option(
        flag, metavar=metavar, min=0, max=highest, callback=options.finite, help=meaning, rich_help_panel="Faults"
    )


def emulate(
    robot: options.RobotName = options.ROBOT,
    link: Annotated[
        Path | None, typer.Option("--link", metavar="PATH", help="Where to put the symbolic link to the port.")
    ] = None,
    socket: Annotated[
        int | None,
        typer.Option(
            "--socket",
            metavar="PORT",
            min=0,
            max=65535,
            help="Listen on loopback instead, as on Windows and macOS. 0 is any.",
        ),
    ] = None,
    headless: options.Headless = False,
    kit: Annotated[
        int | None,
        typer.Option("--kit", metavar="N", min=0, help="Play worn kit number N, and not the exact model."),
    ] = None,
    garbage: Annotated[float, _fault("--garbage", "SHARE", 1, "Spoil this share of replies.")] = 0.0,
    lose: Annotated[float, _fault("--lose", "SHARE", 1, "Lose this share of bytes, both ways.")] = 0.0,
    split: Annotated[float, _fault("--split", "SHARE", 1, "Pause within this share of replies.")] = 0.0,
    late: Annotated[float, _fault("--late", "SECONDS", 10, "Delay every reply.")] = 0.0,
    unplug_every: Annotated[float, _fault("--unplug-every", "SECONDS", 1e6, "Unplug for a second, this often.")] = 0.0,
    echo: Annotated[bool, typer.Option("--echo", help="Send the host's bytes back.", rich_help_panel="Faults")] = False,
    dead: Annotated[
        list[int] | None, typer.Option("--dead", metavar="ID", help="A servo that is silent.", rich_help_panel="Faults")
    ] = None,
    hot: Annotated[
        list[int] | None, typer.Option("--hot", metavar="ID", help="A servo at 75 °C.", rich_help_panel="Faults")
    ] = None,
) -> None:
    """Put the twin behind a serial port, for this program or any other to drive.

    Give that port to any command to rehearse it, legs and calibration included. R stands a fallen robot up.
    """
    from contextlib import ExitStack

    from robots.buses.registry import dialect_of, emulator_for
    from robots.description.load import load_robot
    from robots.twin.kit import worn_kit
    from robots.twin.physics import Twin
    from robots.twin.ports import device_port
    from robots.twin.station import Station
    from robots.twin.wire import Faults
    from teleop.runtime.signals import stop_signals
    from teleop.ui.terminal_keys import TerminalKeys
    from teleop.ui.window import Window, screen_available

    if link and socket is not None:
        raise typer.BadParameter("give --link or --socket, not both")
    model = load_robot(robot)
    dialect = dialect_of(model)
    dead_ids = dead or []
    hot_ids = hot or []
    unknown = {*dead_ids, *hot_ids} - set(model.servo_ids)
    if unknown:
        known = ", ".join(map(str, model.servo_ids))
        raise typer.BadParameter(f"{model.name} has no servo {min(unknown)}. Its ids are {known}")
    with ExitStack() as stack:
        controls: list[Controls] = [stack.enter_context(stop_signals())]
        port = stack.enter_context(device_port(link=link, socket_port=socket))
        twin = Twin(model, None if kit is None else worn_kit(model, kit))
        emulator = emulator_for(twin)
        emulator.servos.dead.update(dead_ids)
        emulator.servos.temperatures_c.update(dict.fromkeys(hot_ids, _HOT_C))
        faults = Faults(garbage=garbage, lose=lose, split=split, echo=echo, late_s=late)
        station = Station(emulator, port, faults, side_door=True, kit=kit)
        window = None
        if not headless and screen_available():
            window = stack.enter_context(Window(model, title=f"{model.name} emulator", simulated=True))
            controls.append(window)
        controls.append(stack.enter_context(TerminalKeys()))
        stack.enter_context(station)
        print(f"{model.name} ({dialect.name}, {model.file.bus.baud} baud) is on {port.name}", flush=True)
        print(f"Drive it from a second terminal: teleop replay demo --robot {quoted(robot)} --port {quoted(port.name)}")
        print("Ctrl-C stops it.", flush=True)
        _show_until_stopped(station, controls, window, unplug_every_s=unplug_every)


def _show_until_stopped(
    station: "Station", controls: "list[Controls]", window: "Window | None", *, unplug_every_s: float
) -> None:
    from robots.twin.station import serve

    had_fallen = False
    for state in serve(station, unplug_every_s=unplug_every_s):
        requests = [request for control in controls for request in control.requests()]
        if Stop() in requests:
            return
        if StandUp() in requests:
            station.attendant.stand_up()
        if state.fallen and not had_fallen:
            print(_FALLEN, flush=True)
        had_fallen = state.fallen
        if window:
            window.show_pose(state, notice=_FALLEN if state.fallen else _notice(station))


def _notice(station: "Station") -> str:
    if station.attendant.is_holding:
        return _HELD
    return "" if station.has_host else f"Waiting for a program to open {station.port.name}"
