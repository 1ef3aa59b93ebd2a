"""Tells `teleop emulate` from a real robot, each time that a port is opened and before a byte is written to it."""

import os
import socket
import stat
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import serial

from robots.description.robot import Robot
from robots.errors import BusError
from robots.twin.side_door import Answer, Ask, Caller, StandUp, calling, socket_identity, terminal_identity

_LOOPBACK = "127.0.0.1"
_TRIES = 100
_RETRY_S = 0.01  # the emulator may have yet to notice that its last host has left


def side_door(port: str) -> AbstractContextManager[Caller | None]:
    """Of the emulator that has this port, if one does. The port itself is not opened."""
    return calling(_identity_by_name(port), port)


def emulator_on(port: str | None) -> Answer | None:
    if port is None:
        return None
    with side_door(port) as door:
        return door.call(Ask()) if door else None


def as_on_port(robot: Robot, port: str | None) -> Robot:
    """The robot as its file has it, marked if it is the emulator that is on this port. Calibrate it after this."""
    emulator = emulator_on(port)
    if emulator is None:
        return robot
    return replace(robot, emulated_kit="exact" if emulator.kit is None else f"kit-{emulator.kit}")


def rehearsal_notice(port: str) -> str:
    """Empty unless the emulator is on this port."""
    emulator = emulator_on(port)
    if emulator is None:
        return ""
    kit = "" if emulator.kit is None else f" (worn kit {emulator.kit})"
    return f"This is a rehearsal: {port} is an emulated {emulator.robot}{kit}. No real robot moves."


def stand_emulator_up(port: str) -> None:
    """If it has fallen."""
    with side_door(port) as door:
        if door:
            door.call(StandUp())


@dataclass(frozen=True)
class EmulatorOnly:
    """A `PortCheck` for a rehearsal, whose legs are free and whose calibration is no real robot's."""

    port: str

    def before_opening(self) -> None:
        """Merely opening a real robot's port restarts an Arduino, which then moves its arm."""
        if emulator_on(self.port) is None:
            raise self._gone()

    def after_opening(self, opened: serial.Serial, sleep: Callable[[float], None]) -> None:
        identity, host_end = _ends(opened)
        with calling(identity, self.port) as door:
            if door is None:
                raise self._gone()
            for _ in range(_TRIES):
                if door.call(Ask(host_end)).serves_caller:
                    return
                sleep(_RETRY_S)
        raise BusError(f"{self.port}: the port is in use. Close the other program that is driving the emulator.")

    def _gone(self) -> BusError:
        return BusError(
            f"{self.port}: the emulator is no longer there, and a rehearsal drives nothing else. "
            "Start `teleop emulate` again."
        )


@dataclass(frozen=True)
class RealOnly:
    """A `PortCheck` that keeps a real robot's calibration from being used on the emulator, or made from it."""

    port: str

    def before_opening(self) -> None:
        """Any port may be opened."""

    def after_opening(self, opened: serial.Serial, sleep: Callable[[float], None]) -> None:
        identity, _ = _ends(opened)
        with calling(identity, self.port) as door:
            if door:
                raise BusError(
                    f"{self.port}: this is `teleop emulate`, and the command was begun for a real robot. "
                    "Run it again, with the port as the emulator printed it."
                )


def _identity_by_name(port: str) -> str | None:
    try:
        url = urlsplit(port)
        if url.scheme == "socket":
            return socket_identity(url.port) if url.port and url.hostname in (_LOOPBACK, "localhost") else None
        if os.name == "nt":  # it has no pseudo-terminals, and looking at a COM port opens it
            return None
        status = Path(url.path if "://" in port else port).stat()  # pyserial's spy:// wraps a device's path
    except (OSError, ValueError):
        return None
    return terminal_identity(status) if stat.S_ISCHR(status.st_mode) else None


def _ends(opened: serial.Serial) -> tuple[str | None, str]:
    """The identity of what an open port truly leads to, if that could be an emulator; and our own end of it."""
    connection = getattr(opened, "_socket", None)
    descriptor = getattr(opened, "fd", None)
    try:
        if isinstance(connection, socket.socket):
            host, port_number = connection.getpeername()[:2]
            own_host, own_number = connection.getsockname()[:2]
            return socket_identity(port_number) if host == _LOOPBACK else None, f"{own_host}:{own_number}"
        if isinstance(descriptor, int):
            identity = terminal_identity(os.fstat(descriptor))
            return identity, identity
    except OSError:
        pass  # it has been lost already, as the first read will say
    return None, ""
