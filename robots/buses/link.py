"""The port under a bus: bytes in and out, a clock, and a plain message for each way that it fails."""

import contextlib
import errno
import re
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Protocol

import serial

from robots.buses.port_writer import PortWriter
from robots.errors import BusError

_LONGEST_WRITE_BYTES = 512
_LONGEST_FLUSH_S = 2.0  # for a driver that ignores its time-out


class LinkLostError(BusError):
    """An open port has stopped working. Opening it again may help."""


class ByteLink(Protocol):
    name: str
    byte_s: float  # how long a byte takes on the wire
    raises_dtr_and_rts: bool  # at the next `open`

    def open(self) -> "Future[None]":
        """Open the port, closing it first if need be. That can take seconds, so it is not waited for."""

    def close(self) -> None: ...

    def write(self, data: bytes) -> None:
        """Without waiting. A failure may be raised only by the next `write` or `read`."""

    def sent_by_s(self) -> float:
        """The soonest that the last byte written will have left. Infinite while the port has yet to begin on it."""

    def read(self) -> bytes:
        """Whatever has arrived, without waiting."""

    def now_s(self) -> float: ...

    def sleep(self, seconds: float) -> None: ...


class PortCheck(Protocol):
    """Either may refuse the port with a `BusError`, and then nothing is written to it."""

    def before_opening(self) -> None: ...

    def after_opening(self, opened: serial.Serial, sleep: Callable[[float], None]) -> None: ...


def byte_time_s(baud: int) -> float:
    return 10 / baud  # 8N1: a start bit, eight of data and a stop bit


class _OpenPort(NamedTuple):
    port: serial.Serial
    writer: PortWriter


class SerialLink:
    """A serial port by name, or any of pyserial's URLs, such as socket://127.0.0.1:7777."""

    # pyserial hangs with None and spins with 0, and a shorter time also runs out when the computer is merely busy.
    write_timeout_s = 0.2  # beyond the time that the bytes take

    def __init__(
        self,
        name: str,
        baud: int,
        *,
        now_s: Callable[[], float] = time.perf_counter,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.name = name
        self.byte_s = byte_time_s(baud)
        self.raises_dtr_and_rts = True
        self.check: PortCheck | None = None  # at every `open`
        self.now_s = now_s
        self._sleep = sleep
        self._baud = baud
        self._open: _OpenPort | None = None
        self._wanted = False
        self._swapping = threading.Lock()

    def open(self) -> "Future[None]":
        opened: Future[None] = Future()
        self._wanted = True
        threading.Thread(target=self._reopen, args=(self._take(), opened), name="open port", daemon=True).start()
        return opened

    def close(self) -> None:
        self._wanted = False
        try:
            self.flush()
        finally:
            _close(self._take())

    def write(self, data: bytes) -> None:
        self._working().writer.put(data)

    def sent_by_s(self) -> float:
        return self._working().writer.sent_by_s

    def flush(self) -> bool:
        """Wait for the port to take all that was written, and say whether it has. Not for use in a tick."""
        opened = self._open
        return opened is not None and opened.writer.flush(_LONGEST_FLUSH_S)

    def read(self) -> bytes:
        try:
            return self._working().port.read(4096)
        except OSError as error:
            raise self._lost() from error

    def sleep(self, seconds: float) -> None:
        """At least until the port has taken what was written, so that a caller who sleeps never outruns it."""
        started_s = self.now_s()
        self.flush()
        flushing_s = self.now_s() - started_s
        self._sleep(max(seconds - flushing_s, 0.0))

    def _working(self) -> _OpenPort:
        opened = self._open
        if opened is None:
            raise self._lost()
        failure = opened.writer.failure
        if isinstance(failure, serial.SerialTimeoutException):
            raise LinkLostError(f"{self.name}: the port takes no more data. Check the cable or the link.") from failure
        if failure:
            raise self._lost() from failure
        return opened

    def _lost(self) -> LinkLostError:
        return LinkLostError(f"{self.name}: the connection was lost. Check the cable or the Bluetooth link.")

    def _take(self) -> _OpenPort | None:
        with self._swapping:
            taken = self._open
            self._open = None
        if taken:
            taken.writer.stop()
        return taken

    def _reopen(self, old: _OpenPort | None, opened: "Future[None]") -> None:
        if old is not None:
            with contextlib.suppress(Exception):  # termios.error is no OSError
                old.port.reset_output_buffer()  # or its stale moves would be played when the far end wakes
            _close(old)
        try:
            port = self._checked_port()
        except BusError as error:
            opened.set_exception(error)
            return
        except Exception as error:  # each platform and URL handler has its own, and none may be lost in this thread
            opened.set_exception(BusError(f"{self.name}: {_mistyped(self.name) or why_not_opened(error)}"))
            return
        with self._swapping:
            self._open = _OpenPort(port, PortWriter(port.write, byte_s=self.byte_s, now_s=self.now_s))
        if not self._wanted:
            self.close()
        opened.set_result(None)

    def _checked_port(self) -> serial.Serial:
        if self.check:
            self.check.before_opening()
        write_timeout_s = self.write_timeout_s + _LONGEST_WRITE_BYTES * self.byte_s
        with contextlib.ExitStack() as if_refused:
            port = serial.serial_for_url(
                self.name, self._baud, timeout=0, write_timeout=write_timeout_s, exclusive=True, do_not_open=True
            )
            port.dtr = port.rts = self.raises_dtr_and_rts
            port.open()
            if_refused.callback(port.close)
            # pyserial leaves Nagle's algorithm on, which would hold moves back and then deliver them in a burst.
            connection = getattr(port, "_socket", None)
            if isinstance(connection, socket.socket):
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.check:
                self.check.after_opening(port, self._sleep)
            if_refused.pop_all()
        return port


def _close(taken: _OpenPort | None) -> None:
    if taken is not None:
        taken.writer.join(_LONGEST_FLUSH_S)  # a handle that is closed under a write may become another file's
        with contextlib.suppress(OSError):
            taken.port.close()


def _mistyped(name: str) -> str:
    """For a bare number, or an address without its scheme."""
    bare = re.fullmatch(r"(?:(?:127\.0\.0\.1|localhost):)?(\d+)", name)
    if bare is None:
        return ""
    return f"no such port. Give its whole name, such as COM3, or socket://127.0.0.1:{bare[1]} for `teleop emulate`."


def why_not_opened(error: Exception) -> str:
    """The cause and the fix. On Windows and for sockets pyserial keeps the cause only as text."""
    code = getattr(error, "errno", None)
    text = " ".join(str(error).split())
    # Windows has no permissions on ports: there, "access is denied" means that the port is in use.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return "the port is in use. Close the other program that has it, such as a serial monitor or another teleop."
    if code in (errno.EACCES, errno.EPERM):
        return "no permission to use the port. On Linux, run `sudo usermod -aG dialout $USER` and log in again."
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        return "no such port. Plug the cable in, or run `teleop scan` to list the ports."
    if text.endswith(("None, 121)", "None, 1168)")):  # Windows' codes, whose words depend on its language
        return "the Bluetooth device does not answer. Switch it on, and use its outgoing port."
    if isinstance(error.__context__, ConnectionRefusedError):
        return "nothing is listening there. Start `teleop emulate` or the serial server first."
    return f"cannot be opened as a serial port ({text}). Run `teleop scan` to list the ports."
