"""Finds serial ports, and the servos behind them, with questions that no protocol takes for an order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from robots.buses.chain import ServoChain
from robots.buses.link import ByteLink, SerialLink
from robots.buses.registry import PROTOCOLS, protocol_of
from robots.description.load import MODELS, built_in_robots
from robots.description.robot import Robot
from robots.description.schema import read_robot_file
from robots.errors import BusError

LinkMaker = Callable[[str, int], ByteLink]

USUAL_IDS = range(31)
NO_PORT_ADVICE = (
    "Plug the robot in, then run `teleop doctor`. To rehearse without one, start `teleop emulate` and give its --port."
)
_ARDUINO_VENDORS = (0x2341, 0x2A03)  # USB vendor ids
_WIRED_TIMEOUT_S = 0.03
_BLUETOOTH_TIMEOUT_S = 0.15


@dataclass(frozen=True)
class Port:
    name: str
    description: str = ""
    is_arduino: bool = False  # opening it restarts the board, which then moves its arm to its starting pose


@dataclass(frozen=True)
class Found:
    protocol: str
    baud: int
    ids: tuple[int, ...]
    controller: str = ""


@dataclass(frozen=True)
class ScanAttempt:
    protocol: str
    baud: int
    is_usual: bool  # only then is a failure an error: not every adapter has every baud rate


def serial_ports() -> list[Port]:
    """The system's ports, less the placeholders that Linux and macOS list. None is opened."""
    ports = []
    for listed in sorted(list_ports.comports(), key=lambda port: port.device):
        if not _is_placeholder(listed):
            description = "" if listed.description == "n/a" else listed.description
            ports.append(Port(listed.device, description, is_arduino=listed.vid in _ARDUINO_VENDORS))
    return ports


def _is_placeholder(port: ListPortInfo) -> bool:
    if port.device.startswith("/dev/ttyS") and port.hwid == "n/a":
        return True
    return port.device.endswith(("Bluetooth-Incoming-Port", "debug-console"))


def attempts(*, thorough: bool) -> list[ScanAttempt]:
    """Each protocol and baud rate to try, the likeliest first. An Arduino, which is slow to start, comes last."""
    usual = []
    unusual = []
    arduinos = []
    for name, entry in PROTOCOLS.items():
        if entry.on_arduino:
            arduinos += [ScanAttempt(name, baud, is_usual=False) for baud in entry.scan_bauds]
        elif entry.scan_bauds:
            other_bauds = [baud for baud in entry.dialect.bauds if baud not in entry.scan_bauds]
            usual += [ScanAttempt(name, baud, is_usual=True) for baud in entry.scan_bauds]
            unusual += [ScanAttempt(name, baud, is_usual=False) for baud in other_bauds]
    return usual + unusual + arduinos if thorough else usual + arduinos


def scan_port(
    port: str,
    *,
    thorough: bool = False,
    trying: Callable[[str, int], None] = lambda protocol, baud: None,
    link: LinkMaker = SerialLink,
) -> Iterator[Found]:
    """What answers on a port. Once a protocol has, no other is spoken. Raises `BusError` if it cannot be opened."""
    answered_protocol = None
    for attempt in attempts(thorough=thorough):
        if answered_protocol not in (None, attempt.protocol):
            continue
        trying(attempt.protocol, attempt.baud)
        probe = PROTOCOLS[attempt.protocol].dialect.for_scan()
        try:
            with ServoChain(probe, link(port, attempt.baud)) as chain:
                found = _scan_chain(chain, attempt.baud, thorough=thorough)
        except BusError:
            if attempt.is_usual:
                raise
            continue
        if found:
            yield found
            if not thorough:
                return
            answered_protocol = attempt.protocol


def _may_be_wireless(chain: ServoChain) -> bool:
    return bool(chain.controller) and chain.dialect.controller_has_bluetooth


def _scan_chain(chain: ServoChain, baud: int, *, thorough: bool) -> Found | None:
    timeout_s = _BLUETOOTH_TIMEOUT_S if _may_be_wireless(chain) else _WIRED_TIMEOUT_S
    first_ids = [servo for servo in chain.dialect.ids if thorough or servo in USUAL_IDS]
    ids = set(chain.scan(first_ids, timeout_s=timeout_s))
    if not ids:
        return Found(chain.dialect.name, baud, ids=(), controller=chain.controller) if chain.controller else None
    protocol = chain.dialect.identify(partial(chain.get, min(ids)))
    if not protocol:
        return None
    # Now that it is worth the time: every other id, and a second chance for those that were silent.
    other_ids = [servo for servo in chain.dialect.ids if servo not in ids]
    ids.update(chain.scan(other_ids, timeout_s=timeout_s))
    return Found(protocol, baud, ids=tuple(sorted(ids)), controller=chain.controller)


def resembles(found: Found) -> list[tuple[str, list[str]]]:
    """The built-in robots that these servos fit best, each with the joints that it would lack."""
    differences = {}
    missing: dict[str, list[str]] = {}
    for name in built_in_robots():
        file = read_robot_file(MODELS / f"{name}.toml")
        if file.bus.protocol != found.protocol:
            continue
        ids = {joint.id for joint in file.joints.values()}
        if not tells_ids(found.protocol):
            differences[name] = 0
            missing[name] = []
        elif 2 * len(ids.intersection(found.ids)) > len(ids):
            differences[name] = len(ids.symmetric_difference(found.ids))
            missing[name] = [
                f"{joint} (id {entry.id})" for joint, entry in file.joints.items() if entry.id not in found.ids
            ]
    least = min(differences.values(), default=0)
    return [(name, missing[name]) for name, difference in differences.items() if difference == least]


def tells_ids(protocol: str) -> bool:
    """Whether a scan can learn which servos there are."""
    return PROTOCOLS[protocol].dialect.reads_per_query > 0


def find_port(robot: Robot, *, link: LinkMaker = SerialLink) -> str:
    """The one port on which this robot answers best."""
    protocol = protocol_of(robot)
    ports = [port.name for port in serial_ports() if protocol.on_arduino or not port.is_arduino]
    if not ports:
        raise BusError(f"--port auto: there is no serial port to try. {NO_PORT_ADVICE}")
    answers = {}
    failures = []
    for port in ports:
        try:
            with ServoChain(protocol.dialect.for_scan(), link(port, robot.file.bus.baud)) as chain:
                answers[port] = _count_answers(chain, robot)
        except BusError as error:
            failures.append(f" {error}")
    most = max(answers.values(), default=0)
    best = [port for port, count in answers.items() if count and count == most]
    if len(best) == 1:
        return best[0]
    if best:
        raise BusError(f"--port auto: {robot.name} could be on {' or '.join(best)}. Name one with --port.")
    silent = f" Nothing answered on {', '.join(answers)}: switch it on, then run `teleop scan`." if answers else ""
    raise BusError(f"--port auto: {robot.name} was not found.{''.join(failures)}{silent}")


def _count_answers(chain: ServoChain, robot: Robot) -> int:
    """The robot's servos that answer, and one more for a controller."""
    timeout_s = _BLUETOOTH_TIMEOUT_S if _may_be_wireless(chain) else 2 * _WIRED_TIMEOUT_S
    servos = list(chain.scan(robot.servo_ids, timeout_s=timeout_s))
    return len(servos) + 1 if chain.controller else len(servos)
