"""The device's end of a real port, for any program to open: a pseudo-terminal, or a socket on loopback."""

import contextlib
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from robots.errors import BusError
from robots.twin.side_door import socket_identity, terminal_identity


class DevicePort(Protocol):
    @property
    def name(self) -> str:
        """What the host opens."""

    @property
    def identity(self) -> str:
        """What it is to the operating system, while it is plugged in."""

    def serves(self, host_end: str) -> bool:
        """Whether what is written at that end of a port arrives here."""

    def plug(self) -> None: ...

    def unplug(self) -> None: ...

    def read(self, most: int) -> bytes | None:
        """What the host has sent, without waiting; None while no host has the port open."""

    def write(self, data: bytes) -> None:
        """What does not fit is lost, as on a UART that nobody reads."""


class PseudoTerminal:
    """The device's name changes each time it is plugged in. `link` is a symbolic link that does not."""

    def __init__(self, link: Path) -> None:
        self.name = str(link)
        self.identity = ""
        self._link = link
        self._device = ""
        self._master: int | None = None

    def plug(self) -> None:
        if sys.platform == "win32":
            raise BusError(f"{self.name}: Windows has no pseudo-terminals. Use --socket PORT instead of --link.")
        import tty

        if self._link.exists():  # a link that a killed emulator left behind leads nowhere
            raise BusError(f"{self.name}: that name is taken, and is left alone. Remove it, or choose another --link.")
        master, slave = os.openpty()
        tty.setraw(slave)
        self._device = os.ttyname(slave)
        self.identity = terminal_identity(os.fstat(slave))
        os.close(slave)  # so that reads tell whether a host has it open
        os.set_blocking(master, False)
        try:
            if self._link.is_symlink():
                self._link.unlink()
            self._link.symlink_to(self._device)
        except OSError as error:
            os.close(master)
            raise BusError(f"{self.name}: {error.strerror}. Choose a --link in a folder that you can write.") from error
        self._master = master

    def unplug(self) -> None:
        if self._master is not None:
            with contextlib.suppress(OSError):
                if str(self._link.readlink()) == self._device:
                    self._link.unlink()
            os.close(self._master)
            self._master = None

    def serves(self, host_end: str) -> bool:
        return self._master is not None and host_end == self.identity

    def read(self, most: int) -> bytes | None:
        if self._master is None:
            return None
        try:
            return os.read(self._master, most) or None
        except BlockingIOError:
            return b""
        except OSError:
            return None

    def write(self, data: bytes) -> None:
        if self._master is not None:
            with contextlib.suppress(OSError):
                os.write(self._master, data)


class LoopbackSocket:
    """Serves one host at a time. Port 0 takes a free one, and keeps it."""

    def __init__(self, port: int = 0) -> None:
        self._port = port
        self._listener: socket.socket | None = None
        self._host: socket.socket | None = None
        self._host_end = ""

    @property
    def name(self) -> str:
        return f"socket://127.0.0.1:{self._port}"

    @property
    def identity(self) -> str:
        return socket_identity(self._port)

    def plug(self) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", self._port))
        except OSError as error:
            raise BusError(f"{self.name}: that port is taken or not allowed. Choose another, or 0 for any.") from error
        self._listener.setblocking(False)
        self._port = self._listener.getsockname()[1]

    def unplug(self) -> None:
        self._drop_host()
        if self._listener:
            self._listener.close()
            self._listener = None

    def serves(self, host_end: str) -> bool:
        with contextlib.suppress(OSError):  # nobody is waiting
            self._take_host()
        return self._host is not None and host_end == self._host_end

    def read(self, most: int) -> bytes | None:
        try:
            self._take_host()
            data = self._host.recv(most) if self._host else b""
            if data:
                return data
        except BlockingIOError:
            return b"" if self._host else None
        except OSError:
            pass  # the host has gone, abruptly
        self._drop_host()
        return None

    def write(self, data: bytes) -> None:
        if self._host:
            with contextlib.suppress(OSError):
                self._host.send(data)

    def _take_host(self) -> None:
        if self._host is None and self._listener:
            self._host, (address, port_number) = self._listener.accept()
            self._host_end = f"{address}:{port_number}"
            self._host.setblocking(False)
            self._host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _drop_host(self) -> None:
        if self._host:
            self._host.close()
            self._host = None


@contextlib.contextmanager
def device_port(*, link: Path | None, socket_port: int | None) -> Iterator[DevicePort]:
    """The port that was asked for or, with neither, the kind that suits this system. It is not yet plugged in."""
    if link:
        yield PseudoTerminal(link)
    elif socket_port is None and sys.platform == "linux":  # macOS's pseudo-terminals refuse unusual baud rates
        with tempfile.TemporaryDirectory(prefix="teleop-") as folder:
            yield PseudoTerminal(Path(folder) / "port")
    else:
        yield LoopbackSocket(socket_port or 0)
