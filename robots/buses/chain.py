"""The servos on a port, one blocking call at a time: for set-up tools, never for the loop.

    with open_chain(robot, "COM3") as chain:        # from robots.buses.registry; also `open_port`, `twin_chain`
        chain.relax(robot.servo_ids)
        pose = chain.read_pose(robot)

Servos are named by id, and positions are in their own steps. Whatever fails raises `BusError`.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np

from robots.buses.dialect import Dialect, Query, Reading, Readings, Script, Setting, T, ask
from robots.buses.exchange import FIRST_TIMEOUT_S, Exchange
from robots.buses.handshake import measure_pose, nearest_goal, read_confirmed
from robots.buses.link import ByteLink
from robots.description.robot import Robot, Steps
from robots.errors import BusError


class ServoChain:
    """Entering opens the port and greets any controller. Leaving hands it back, with the torque as it is."""

    def __init__(self, dialect: Dialect, link: ByteLink) -> None:
        self.dialect = dialect  # for its `name`, `ids`, `positions`, `bauds` and whether it `reads_per_query`
        self.port = link.name
        self.controller = ""  # once entered: what answered in front of the servos, if anything did
        self.has_relaxed = False  # whether any servo has been told to go limp
        self._link = link
        self._exchange = Exchange(link, dialect)

    def __enter__(self) -> Self:
        self._link.open().result()
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self._exchange.close)
            self.controller = self._exchange.run(self.dialect.greet())
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._exchange.close()

    @property
    def settings(self) -> Mapping[str, Setting]:
        """By name, each with its `meaning` and `values`. Its `read` or `write` is None where that cannot be done."""
        return self.dialect.settings

    @property
    def motions(self) -> list[str]:
        """The names of the controller's built-in motions."""
        return list(self.dialect.motions)

    def now_s(self) -> float:
        return self._link.now_s()

    def sleep(self, seconds: float) -> None:
        """Wait on the port's own clock, so that a tool on the twin takes no time."""
        self._link.sleep(seconds)

    def ping(self, servo: int) -> bool:
        return bool(self.read_all([servo]))

    def scan(self, ids: Iterable[int] | None = None, *, timeout_s: float = 0.03) -> Iterator[int]:
        """Yield the ids that answer, moving nothing. Each silent one costs `timeout_s`; Bluetooth needs 0.15.

        On an unknown bus, try protocols in the order of `PROTOCOLS` and stop at the first that answers:
        some of Feetech's reads are, byte for byte, moves to a wCK servo.
        """
        if not self.dialect.reads_per_query:
            return
        for servo in self.dialect.ids if ids is None else ids:
            self._require_readable([servo])
            self._exchange.timeout_s = timeout_s
            try:
                answered = self._exchange.run(ask(self.dialect.read([servo]), tries=1))
            finally:
                self._exchange.timeout_s = FIRST_TIMEOUT_S
            if answered and self.ping(servo):
                yield servo

    def read(self, servo: int) -> Reading:
        """All that the servo tells: position, load, temperature, voltage, alarm. NaN for what it does not."""
        reading = self.read_all([servo]).get(servo)
        if reading is None:
            raise BusError(f"{self.port}: no answer from id {servo}. Check power and --robot, or run `teleop scan`.")
        health_query = self.dialect.read_health(servo)
        health = self.ask(health_query) if health_query else None
        if health:
            reading = reading._replace(temperature_c=health[servo].temperature_c, voltage_v=health[servo].voltage_v)
        supply_query = self.dialect.read_supply(servo)
        supply = self.ask(supply_query) if supply_query else None
        return reading._replace(voltage_v=supply[servo].voltage_v) if supply else reading

    def read_all(self, ids: Sequence[int], *, confirm: bool = True) -> Readings:
        """Readings of those that answer, by id.

        Replies with no checksum, or a weak one, are read until two agree. For servos that are being moved by hand, pass
        `confirm=False`: each is asked once, and the caller must expect gaps and the odd wrong position.
        """
        self._require_readable(ids)
        if confirm:
            return self._exchange.run(read_confirmed(self.dialect, ids))
        readings: Readings = {}
        for servo in ids:
            answer = self._exchange.run(ask(self.dialect.read([servo]), tries=1))
            if answer:
                readings |= answer
        return readings

    def read_pose(self, robot: Robot) -> Steps:
        """Every joint's confirmed position, in joint order. The error names the servos that are silent."""
        self._require_readable(robot.servo_ids)
        script = measure_pose(self.dialect, robot, port=self.port, controller=self.controller)
        return np.array(self._exchange.run(script))

    def objection(self, servo: int, step_deg: float) -> str:
        """Why the servo must not be moved, such as its mode, as the rest of a sentence about it; or nothing."""
        return self._exchange.run(self.dialect.objection(servo, step_deg))

    def require_movable(self, robot: Robot, joints: Iterable[int]) -> None:
        """That every servo answers, and that these could be made stiff again. Ask before any goes limp."""
        self.read_pose(robot)
        for joint in joints:
            servo = robot.servo_ids[joint]
            if objection := self.objection(servo, robot.step_deg(joint)):
                raise BusError(f"{self.port}: {robot.joint_names[joint]} (id {servo}) {objection}")

    def relax(self, ids: Sequence[int]) -> None:
        """Torque off. A standing robot collapses, and an arm drops what it holds."""
        self._require_readable(ids)
        self.has_relaxed = True
        self._do("its torque is off", {servo: self.dialect.relax(servo) for servo in ids})

    def hold(self, ids: Sequence[int]) -> None:
        """Torque on, each servo staying where it is."""
        self._do("its torque is on", {servo: self._in_place(servo, self.dialect.hold) for servo in ids})

    def stop(self, ids: Sequence[int]) -> None:
        """Halt where they are, with the torque on."""
        self._do("it has stopped", {servo: self._in_place(servo, self.dialect.stop) for servo in ids})

    def brake(self) -> None:
        """Short every motor (wCK only): joints resist turning but hold nothing, so a standing robot sinks."""
        query = self.dialect.brake()
        if query is None:
            raise BusError(f"{self.port}: {self.dialect.name} servos have no brake. Stop them instead.")
        self.ask(query)

    def move(self, ids: Sequence[int], positions: Steps, duration_s: float) -> None:
        """Send one tick's positions from `Gate.admit`, and wait out the tick. First `objection`, then `hold`."""
        self._exchange.send(self.dialect.move(ids, positions.tolist(), duration_s).request)
        sending_s = self._exchange.sent_by_s - self._link.now_s()
        self._link.sleep(max(duration_s, sending_s))

    def get(self, servo: int, name: str) -> int:
        read = self._setting(servo, name).read
        if read is None:
            raise BusError(f"{self.port}: {self.dialect.name} servos do not tell their {name}. It can only be set.")
        value = self._exchange.run(read(servo))
        if value is None:
            raise BusError(f"{self.port}: id {servo} did not tell its {name}. Check the id with `teleop scan`.")
        return value

    def set(self, servo: int, name: str, value: int) -> bool:
        """Store a setting, and say whether the servo was then seen to have it.

        An id that is taken is refused. After a new baud rate, open the port again at it.
        """
        setting = self._setting(servo, name)
        if setting.write is None:
            raise BusError(f"{self.port}: a servo's {name} is fixed. It can only be read.")
        if value not in setting.values:
            values = setting.values
            allowed = f"{values[0]} to {values[-1]}" if isinstance(values, range) else ", ".join(map(str, values))
            raise BusError(f"{self.port}: {name} cannot be {value}. Choose from {allowed}.")
        self.read(servo)
        if name == "id" and value != servo and self.ping(value):
            raise BusError(f"{self.port}: id {value} is taken, and two servos cannot share one. Choose another.")
        if not self._exchange.run(setting.write(servo, value)):
            raise BusError(
                f"{self.port}: id {servo} did not confirm {name} {value}. Switch its torque off and try again."
            )
        if name == "id":
            return self.ping(value)
        return setting.read is not None and name != "baud"

    def play(self, motion: str) -> None:
        """Run a built-in motion to its end, up to 10 s. The pose is then the controller's choice: read it again."""
        if motion not in self.dialect.motions:
            known = ", ".join(self.motions) or f"none on {self.dialect.name}"
            raise BusError(f"{self.port}: there is no built-in motion {motion!r}. There are: {known}.")
        if not self.controller:
            raise BusError(f"{self.port}: no controller answered, and the motions are kept in it. Switch it on.")
        if not self._exchange.run(self.dialect.play(self.dialect.motions[motion])):
            raise BusError(f"{self.port}: the controller did not finish {motion}. Check that it has that motion.")

    def ask(self, query: Query[T]) -> T | None:
        """Anything else that a protocol module offers, such as `hecatonquiros.read_docking_tool()`."""
        return self._exchange.run(ask(query, tries=3 if query.reply_size else 1))

    def run(self, script: Script[T]) -> T:
        """A whole conversation, such as one from `handshake`."""
        return self._exchange.run(script)

    def _in_place(self, servo: int, action: Callable[[int, int], Script[bool]]) -> Script[bool]:
        """Read the servo, and give `action` its id and the nearest position that it takes."""
        self._require_readable([servo])
        readings = yield from read_confirmed(self.dialect, [servo])
        if servo not in readings:
            return False
        position = int(readings[servo].position)
        limits = yield from self.dialect.stored_limits(servo)
        if limits is None or limits == self.dialect.positions:
            return (yield from action(servo, position))
        goal = nearest_goal(self.dialect, position, limits)
        return goal is not None and (yield from action(servo, goal))

    def _do(self, what: str, scripts: Mapping[int, Script[bool]]) -> None:
        """Every servo gets its turn before any failure is reported."""
        failed = [str(servo) for servo, script in scripts.items() if not self._exchange.run(script)]
        if failed:
            ids = ", ".join(failed)
            raise BusError(f"{self.port}: id {ids} did not confirm that {what}. Check the power and the cable.")

    def _setting(self, servo: int, name: str) -> Setting:
        self._require_readable([servo])
        if name not in self.settings:
            raise BusError(f"{self.port}: there is no setting {name!r}. There are: {', '.join(self.settings)}.")
        return self.settings[name]

    def _require_readable(self, ids: Sequence[int]) -> None:
        dialect = self.dialect
        if not dialect.reads_per_query:
            raise BusError(f"{self.port}: {dialect.name} servos cannot be read or set. Edit the robot file instead.")
        for servo in ids:
            if servo not in dialect.ids:
                raise BusError(f"{self.port}: {dialect.name} has no id {servo}. Use 0 to {dialect.ids[-1]}.")
