"""The emulator's side door: where our own commands learn that a port is emulated, with not a byte on that port.

A door is named after what the operating system says the port is, a terminal device or a port number on loopback, and
not after what the user typed. It is a named pipe or a local socket, open only while the emulator has that port. So it
cannot go stale, it needs no shared folder, and nothing at the far end of a serial line or a bridge can answer at it.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any, Self

import msgspec

from robots.errors import BusError

_PATIENCE_S = 10.0  # only ends a hang, as when the emulator has been suspended
_LONGEST_MESSAGE_BYTES = 100_000


class Ask(msgspec.Struct, frozen=True, tag=True):
    """Changes nothing. `host_end` is the asker's end of the port, once it is open."""

    host_end: str = ""


class StandUp(msgspec.Struct, frozen=True, tag=True):
    """If the robot has fallen."""


class Hold(msgspec.Struct, frozen=True, tag=True):
    """Hold the robot until the caller leaves, and lead its limp joints through these poses."""

    poses_rad: list[list[float]]
    repeat: bool = False


class LetGo(msgspec.Struct, frozen=True, tag=True):
    """End the caller's `Hold`."""


Call = Ask | StandUp | Hold | LetGo


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    robot: str
    joint_names: tuple[str, ...]
    kit: int | None  # the number of a worn kit
    serves_caller: bool = False  # the `host_end` that was asked about is the one that it is listening to
    is_posing: bool = False  # a `Hold` has yet to reach its last pose
    falls: int = 0  # since the emulator started


Answerer = Callable[[Call], Answer]
Reception = Callable[[], contextlib.AbstractContextManager[Answerer]]  # entered for as long as one caller stays


def terminal_identity(status: os.stat_result) -> str:
    return f"tty-{status.st_dev}-{getattr(status, 'st_rdev', 0)}"


def socket_identity(port_number: int) -> str:
    return f"tcp-{port_number}"


def _address(identity: str) -> str:
    name = f"kinect-teleop-emulator-{identity}"
    if sys.platform == "win32":
        return rf"\\.\pipe\{name}"
    if sys.platform == "linux":
        return f"\0{name}"  # an abstract socket, which ends with its process
    return f"/tmp/{name}-{os.getuid()}"


class SideDoor:
    """The emulator's side. Open it only while holding the port that has this identity."""

    def __init__(self, identity: str, reception: Reception) -> None:
        self._address = _address(identity)
        self._reception = reception
        self._is_open = True
        try:
            if self._address.startswith("/"):  # a killed emulator's: a live one would still have the port
                Path(self._address).unlink(missing_ok=True)
            self._listener = Listener(self._address, backlog=8)
        except OSError as error:
            raise BusError(f"The emulator cannot make itself known ({error}). Choose another port.") from error
        self._thread = threading.Thread(target=self._admit_callers, name="side door", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_open = False
        with contextlib.suppress(OSError), Client(self._address):  # only a caller ends the wait for one
            self._thread.join(_PATIENCE_S)
        self._listener.close()

    def _admit_callers(self) -> None:
        while self._is_open:
            with contextlib.suppress(OSError):  # it left at once
                caller = self._listener.accept()
                threading.Thread(target=self._attend, args=(caller,), name="side door caller", daemon=True).start()

    def _attend(self, caller: Any) -> None:
        gone_or_garbled = contextlib.suppress(EOFError, OSError, ValueError, msgspec.MsgspecError)
        with caller, self._reception() as answer, gone_or_garbled:
            while self._is_open:
                call = msgspec.json.decode(caller.recv_bytes(_LONGEST_MESSAGE_BYTES), type=Call)
                if self._is_open:
                    caller.send_bytes(msgspec.json.encode(answer(call)))


class Caller:
    """A command's side. `port` is the user's name for the port, for messages."""

    def __init__(self, connection: Any, port: str) -> None:
        self._connection = connection
        self._port = port

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()

    def call(self, call: Call) -> Answer:
        try:
            self._connection.send_bytes(msgspec.json.encode(call))
            if not self._connection.poll(_PATIENCE_S):
                raise TimeoutError
            return msgspec.json.decode(self._connection.recv_bytes(_LONGEST_MESSAGE_BYTES), type=Answer)
        except (EOFError, OSError, msgspec.MsgspecError) as error:
            raise BusError(
                f"{self._port}: the emulator has stopped answering. Start `teleop emulate` again."
            ) from error


@contextlib.contextmanager
def calling(identity: str | None, port: str) -> Iterator[Caller | None]:
    """None if no emulator has the port of this identity."""
    connection = None
    if identity:
        with contextlib.suppress(OSError):
            connection = Client(_address(identity))
    if connection is None:
        yield None
        return
    with Caller(connection, port) as caller:
        yield caller
