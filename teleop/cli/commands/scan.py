"""`teleop scan`."""

from typing import Annotated

import typer

from teleop.cli.options.robot import AUTO


def scan(
    port: Annotated[str | None, typer.Option("--port", help="Only this port. Without it, every one.")] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Try every baud rate and every id. It takes minutes a port.")
    ] = False,
) -> None:
    """Find ports, baud rates, protocols and servo ids. It sends no move and changes no setting."""
    from robots.buses import discovery
    from robots.errors import BusError

    named = port is not None and port.lower() != AUTO
    ports = [discovery.Port(port)] if port and named else discovery.serial_ports()
    if not ports:
        print(f"There is no serial port. {discovery.NO_PORT_ADVICE}")
    answered = False
    for each in ports:
        print(f"{each.name} ({each.description})" if each.description else each.name, flush=True)
        if each.is_arduino:
            print(f"  Not opened: an Arduino restarts then, and moves its arm. To go ahead, add --port {each.name}")
            continue
        try:
            answered |= _scan_and_print(each.name, thorough=thorough)
        except BusError as error:
            if named:
                raise
            print(f"  {str(error).removeprefix(f'{each.name}: ')}")
    if not answered:
        raise typer.Exit(1)


def _scan_and_print(port: str, *, thorough: bool) -> bool:
    """Whether anything answered."""
    from rich.console import Console

    from robots.buses.discovery import scan_port
    from robots.buses.emulated import emulator_on
    from robots.buses.scan_report import describe
    from robots.importing.make import make_with_servos

    if emulator := emulator_on(port):
        print(f"  This is a rehearsal: an emulated {emulator.robot}, which answers at any baud rate.", flush=True)
    with Console(stderr=True).status("") as status:

        def show_attempt(protocol: str, baud: int) -> None:
            status.update(f"{protocol}, {baud} baud")

        finds = list(scan_port(port, thorough=thorough, trying=show_attempt))
    for found in finds:
        for line in describe(found, port, make=make_with_servos(found.protocol, found.ids)):
            print(f"  {line}")
    if not finds:
        further = "" if thorough else " If they are right, add --thorough."
        print(f"  Nothing answered. Check the robot's power and its cable.{further}")
    return bool(finds)
