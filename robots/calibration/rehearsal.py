"""Poses the emulated robot, which nobody can touch, where a real one is posed by a person."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from robots.buses.chain import ServoChain
from robots.buses.emulated import side_door
from robots.calibration.holder import Holder
from robots.description.robot import Array, Robot
from robots.errors import BusError
from robots.twin.side_door import Ask, Caller, Hold, LetGo

_POLL_S = 0.05


class SimulatedHands:
    """They hold a humanoid in the air by its trunk, and move only joints that are limp."""

    def __init__(self, door: Caller, chain: ServoChain) -> None:
        self._door = door
        self._chain = chain

    def pose(self, poses_rad: Sequence[Array], meanwhile: Callable[[], None] | None = None) -> None:
        """Go through the poses and wait for the last, calling `meanwhile` over and over."""
        self._door.call(Hold([pose_rad.tolist() for pose_rad in poses_rad]))
        while self._door.call(Ask()).is_posing:
            if meanwhile:
                meanwhile()
            else:
                self._chain.sleep(_POLL_S)

    def keep_moving(self, poses_rad: Sequence[Array]) -> None:
        """Round and round the poses, without waiting, until they are told otherwise."""
        self._door.call(Hold([pose_rad.tolist() for pose_rad in poses_rad], repeat=True))


@contextmanager
def simulated_hands(robot: Robot, chain: ServoChain) -> Iterator[SimulatedHands]:
    """However the block ends, the robot is then put down, stiff."""
    with side_door(chain.port) as door:
        if door is None:
            raise BusError(f"{chain.port}: the emulator is no longer there. Start `teleop emulate` again.")
        emulator = door.call(Ask())
        if emulator.joint_names != robot.joint_names:
            raise BusError(
                f"{chain.port}: the emulator plays {emulator.robot}, whose joints are not {robot.name}'s. "
                "Give both commands the same --robot."
            )
        door.call(Hold([]))
        yield SimulatedHands(door, chain)
        door.call(LetGo())  # leaving does so too, but is not waited for


class RehearsingHolder:
    """Implements `Holder`. The person reads and answers as ever, and the hands do what the person agreed to."""

    def __init__(self, person: Holder, hands: SimulatedHands, robot: Robot) -> None:
        self._person = person
        self._hands = hands
        self._stops_rad = [robot.lower_rad, robot.upper_rad]
        self._shown_rad: list[Array] = []

    def tell(self, words: str) -> None:
        self._person.tell(words)

    def show(self, angles_rad: Array, caption: str) -> None:
        self._shown_rad = [angles_rad]
        self._person.show(angles_rad, caption)

    def wait(self, words: str, meanwhile: Callable[[], None] | None = None) -> None:
        """Only the sweep from stop to stop reads the servos meanwhile."""
        self._person.wait(words)
        self._hands.pose([*self._stops_rad, *self._shown_rad] if meanwhile else self._shown_rad, meanwhile)

    def choose(self, question: str, answers: tuple[str, ...]) -> str:
        return self._person.choose(question, answers)
