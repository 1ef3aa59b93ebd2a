"""An emulated robot, plugged in: the port, the wire, the emulator and the twin, moved on together."""

import time
from collections.abc import Callable, Iterator
from typing import Self

from robots.twin.attendant import Attendant
from robots.twin.physics import TwinState
from robots.twin.ports import DevicePort
from robots.twin.servos import Emulator
from robots.twin.wire import Faults, Wire

# No more than this is taken from the port ahead of the wire.
_UART_BYTES = 512
_UART_S = 0.05
_POLL_S = 0.0005
_FRAME_S = 1 / 30
_UNPLUGGED_S = 1.0
_LONGEST_STEP_S = 0.1  # after a suspend, the twin skips the time instead of simulating it


class Station:
    """Reads no clock: call `run_until` every millisecond or so.

    Our commands cannot tell it from a real robot unless it has a `side_door`, at which it says that it plays `kit`.
    """

    def __init__(
        self,
        emulator: Emulator,
        port: DevicePort,
        faults: Faults | None = None,
        *,
        seed: int = 0,
        side_door: bool = False,
        kit: int | None = None,
    ) -> None:
        self.emulator = emulator
        self.twin = emulator.servos.twin
        self.port = port
        self.wire = Wire(emulator, self.twin.robot.file.bus.baud, faults, seed=seed)
        self.attendant = Attendant(emulator, port, kit=kit)
        self._has_side_door = side_door
        self.plugged = False
        self.has_host = False
        self._time_s: float | None = None

    def __enter__(self) -> Self:
        try:
            self.set_plugged(True)
        except BaseException:
            self.set_plugged(False)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.set_plugged(False)

    def set_plugged(self, plugged: bool) -> None:
        """The robot keeps its power, and so its pose."""
        if plugged == self.plugged:
            return
        self.attendant.close_door()
        with self.attendant.lock:
            if plugged:
                self.port.plug()
            else:
                self.port.unplug()
        self.plugged = plugged
        self.wire.cut()
        if plugged and self._has_side_door:
            self.attendant.open_door()

    def take_from_host(self, now_s: float) -> None:
        while self.wire.backlog_s(now_s) < _UART_S:
            data = self.port.read(_UART_BYTES)
            if data is not None and not self.has_host:
                self.emulator.port_opened()
            self.has_host = data is not None
            if not data:
                return
            self.wire.host_sends(data, now_s)

    def run_until(self, now_s: float) -> None:
        with self.attendant.lock:
            self.take_from_host(now_s)
            replies = self.wire.host_gets(now_s)
            if replies and self.has_host:
                self.port.write(replies)
        elapsed_s = 0.0 if self._time_s is None else now_s - self._time_s
        self.attendant.advance(min(elapsed_s, _LONGEST_STEP_S))
        self._time_s = now_s

    def state(self) -> TwinState:
        with self.attendant.lock:
            return self.twin.state()


def serve(
    station: Station,
    *,
    unplug_every_s: float = 0.0,
    clock_s: Callable[[], float] = time.perf_counter,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[TwinState]:
    """Run the station in real time for as long as the caller takes its frames, of which there are 30 a second."""
    started_s = clock_s()
    frame_due_s = started_s
    while True:
        now_s = clock_s()
        if unplug_every_s:
            into_cycle_s = (now_s - started_s) % (unplug_every_s + _UNPLUGGED_S)
            station.set_plugged(into_cycle_s < unplug_every_s)
        station.run_until(now_s)
        if now_s >= frame_due_s:
            frame_due_s = now_s + _FRAME_S
            yield station.state()
        sleep(_POLL_S)
