"""What an emulator is, and the twin's servos as it sees them: by id, each with a torque switch and a temperature."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from robots.twin.physics import Twin

ROOM_C = 28.0
SUPPLY_V = 7.4

# Two results of `Emulator.take`.
WAIT_FOR_MORE = (0, b"")
SKIP_A_BYTE = (1, b"")


class Servos:
    def __init__(self, twin: Twin) -> None:
        self.twin = twin
        self.joints = {servo: joint for joint, servo in enumerate(twin.robot.servo_ids)}
        self.dead: set[int] = set()  # these neither hear nor answer
        self.limp: set[int] = set()
        self._torque_shares: dict[int, float] = {}  # by joint
        self.temperatures_c: dict[int, float] = {}
        self.on_move: Callable[[dict[int, int]], None] | None = None  # told each goal as it was sent
        self._sensed_at_s = -1.0
        self._positions: list[int] = []
        self._loads: list[float] = []

    def __contains__(self, servo: int) -> bool:
        return servo in self.joints and servo not in self.dead

    def alive(self) -> list[int]:
        return [servo for servo in self.joints if servo not in self.dead]

    def move(self, goals: dict[int, int]) -> None:
        """Set goals, by id. Those for absent servos go unheard."""
        if self.on_move:
            self.on_move(goals)
        if self.dead or not goals.keys() <= self.joints.keys():
            goals = {servo: position for servo, position in goals.items() if servo in self}
        if goals:
            self.twin.set_goals([self.joints[servo] for servo in goals], list(goals.values()))

    def set_torque(self, ids: Iterable[int], on: bool) -> None:
        switched = self.limp.intersection(ids) if on else ids
        for servo in switched:
            if servo not in self:
                continue
            joint = self.joints[servo]
            self.twin.set_torque(joint, self._torque_shares.get(joint, 1.0) if on else 0.0)
            if on:
                self.limp.discard(servo)
            else:
                self.limp.add(servo)

    def limit_torque(self, servo: int, share: float) -> None:
        joint = self.joints[servo]
        self._torque_shares[joint] = share
        if servo not in self.limp:
            self.twin.set_torque(joint, share)

    def stay(self, servo: int) -> None:
        """Make the present position the goal."""
        self.twin.set_goals([self.joints[servo]], [self.position(servo)])

    def position(self, servo: int) -> int:
        self._sense()
        return self._positions[self.joints[servo]]

    def load(self, servo: int) -> float:
        self._sense()
        return self._loads[self.joints[servo]]

    def temperature_c(self, servo: int) -> float:
        return self.temperatures_c.get(servo, ROOM_C)

    def rename(self, servo: int, new: int) -> None:
        self.joints[new] = self.joints.pop(servo)
        if servo in self.limp:
            self.limp = self.limp - {servo} | {new}

    def _sense(self) -> None:
        """Read the twin, once for each instant of its time."""
        if self._sensed_at_s != self.twin.data.time:
            self._sensed_at_s = self.twin.data.time
            self._positions = self.twin.positions().tolist()
            self._loads = self.twin.loads().tolist()


class Emulator(ABC):
    """The far end of a serial line. Bytes may arrive in any pieces, and whatever makes no sense is skipped."""

    half_duplex = True

    def __init__(self, servos: Servos) -> None:
        self.servos = servos
        self._pending = b""

    def receive(self, data: bytes) -> bytes:
        """Act on these bytes, and give what the device sends back."""
        pending = self._pending + data
        replies = b""
        while pending:
            used, reply = self.take(pending)
            if not used:
                break
            pending = pending[used:]
            replies += reply
        self._pending = pending
        return replies

    def reset(self) -> None:
        """What a loss of power does to the device's own state."""
        self._pending = b""

    def stiffen(self) -> None:
        """Switch every servo's torque on, as it was at the start, with no host asking."""
        self.servos.set_torque(self.servos.joints, on=True)

    def port_opened(self) -> None:  # noqa: B027 (few devices notice)
        """The host has opened the port."""

    def unasked(self, now_s: float) -> bytes:
        """What the device sends by itself, if it is due."""
        return b""

    @abstractmethod
    def take(self, pending: bytes) -> tuple[int, bytes]:
        """Act on the packet at the front. Gives the count of bytes used up, 0 to wait for more, and the reply."""
