"""Servos that are a table of registers each, as Feetech's and Dynamixel's are."""

from abc import abstractmethod
from typing import Literal

from robots.twin.servos import Emulator, Servos

_TABLE_BYTES = 256


class TableEmulator(Emulator):
    """Addresses are the subclass's. Servos start with their torque on, so that an idle twin does not slump."""

    order: Literal["big", "little"]
    id_at: int
    torque_at: int
    goal_at: int
    goal_size: int

    def __init__(self, servos: Servos, factory: dict[int, tuple[int, int]]) -> None:
        """`factory` gives the size and first value of registers, by address."""
        super().__init__(servos)
        self._tables = [bytearray(_TABLE_BYTES) for _ in servos.joints]
        for servo in servos.joints:
            own = {
                self.id_at: (1, servo),
                self.torque_at: (1, 1),
                self.goal_at: (self.goal_size, max(servos.position(servo), 0)),
            }
            for address, (size, value) in (factory | own).items():
                self.put(servo, address, size, value)

    def table(self, servo: int) -> bytearray:
        return self._tables[self.servos.joints[servo]]

    def get(self, servo: int, address: int, size: int) -> int:
        return int.from_bytes(self.table(servo)[address : address + size], self.order)

    def put(self, servo: int, address: int, size: int, value: int) -> None:
        self.table(servo)[address : address + size] = (value % 256**size).to_bytes(size, self.order)

    def read(self, servo: int, address: int, size: int) -> bytes:
        self.sense(servo)
        return bytes(self.table(servo)[address : address + size])

    def write(self, address: int, rows: dict[int, bytes]) -> None:
        """Write to several servos at once, and act on what changed."""
        goals = {}
        for servo, data in rows.items():
            written = range(address, address + len(data))
            if servo not in self.servos or written.stop > _TABLE_BYTES or not self.accepts(servo, address, data):
                continue
            self.table(servo)[address : written.stop] = data
            self.was_written(servo, written)
            if self.goal_at in written:
                goals[servo] = self.goal(servo)
            if self.torque_at in written:
                self.servos.set_torque([servo], bool(self.table(servo)[self.torque_at]))
            if self.id_at in written:
                self.servos.rename(servo, self.table(servo)[self.id_at])
        if goals:
            self.servos.move(goals)

    def stiffen(self) -> None:
        for servo in self.servos.limp:
            self.put(servo, self.torque_at, 1, 1)
        super().stiffen()

    def accepts(self, servo: int, address: int, data: bytes) -> bool:
        return True

    def was_written(self, servo: int, addresses: range) -> None:
        """For registers that only some servos have."""

    @abstractmethod
    def sense(self, servo: int) -> None:
        """Bring the registers that report the present up to date."""

    @abstractmethod
    def goal(self, servo: int) -> int:
        """Where the goal register sends the servo."""


def rows_of(data: bytes, size: int) -> dict[int, bytes]:
    """The body of a sync write: an id and `size` bytes, over and over."""
    starts = range(0, len(data) - size, size + 1)
    return {data[start]: data[start + 1 : start + 1 + size] for start in starts}
