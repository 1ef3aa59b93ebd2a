"""The one table of protocols, and the bus that a robot's file names, on a real port or on the twin."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from robots.buses.budget import highest_rate
from robots.buses.bus import SwitchableBus
from robots.buses.chain import ServoChain
from robots.buses.dialect import Dialect
from robots.buses.emulated import EmulatorOnly, RealOnly
from robots.buses.link import SerialLink
from robots.buses.protocols.dynamixel import Dynamixel2
from robots.buses.protocols.dynamixel1 import Dynamixel1Ax, Dynamixel1Mx
from robots.buses.protocols.feetech import FeetechScs, FeetechSts
from robots.buses.protocols.hecatonquiros import HecatonquirosArduino
from robots.buses.protocols.hiwonder import Hiwonder
from robots.buses.protocols.hiwonder_board import HiwonderBoard
from robots.buses.protocols.wck import Wck
from robots.buses.protocols.zx20d import Zx20d
from robots.buses.servo_bus import ServoBus
from robots.description.robot import Robot
from robots.errors import BusError, RobotError
from robots.kinematics.imu_mount import imu_mount
from robots.twin.emulators.dynamixel import DynamixelEmulator
from robots.twin.emulators.dynamixel1 import Dynamixel1Emulator
from robots.twin.emulators.feetech import FeetechEmulator
from robots.twin.emulators.hecatonquiros import ArduinoEmulator
from robots.twin.emulators.hiwonder import HiwonderEmulator
from robots.twin.emulators.hiwonder_board import HiwonderBoardEmulator
from robots.twin.emulators.wck import WckEmulator
from robots.twin.emulators.zx20d import Zx20dEmulator
from robots.twin.link import TwinLink
from robots.twin.physics import Twin
from robots.twin.servos import Emulator, Servos


@dataclass(frozen=True, kw_only=True)
class UsualServo:
    """The commonest servo of a protocol, as a newly drafted robot file describes it."""

    step_deg: float
    baud: int


@dataclass(frozen=True, kw_only=True)
class ProtocolEntry:
    """One row of `PROTOCOLS`."""

    dialect: type[Dialect]  # the host's end of the wire
    emulator: Callable[[Servos], Emulator]  # the device's end
    scan_bauds: tuple[int, ...]  # what a quick scan tries; none where another row's probe finds these servos
    usual_servo: UsualServo | None  # None where no robot file can be drafted
    on_arduino: bool = False  # opening the port restarts the board, so only its own robots look for it there


# A scan tries these in order, and stops at the first that answers.
_ENTRIES = (
    ProtocolEntry(  # first, since the others open the port with DTR and RTS raised
        dialect=HiwonderBoard,
        emulator=HiwonderBoardEmulator,
        scan_bauds=(1_000_000,),
        usual_servo=UsualServo(step_deg=240 / 1000, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=Wck,
        emulator=WckEmulator,
        scan_bauds=(115_200,),
        usual_servo=UsualServo(step_deg=269 / 254, baud=115_200),
    ),
    ProtocolEntry(
        dialect=Zx20d,
        emulator=Zx20dEmulator,
        scan_bauds=(115_200,),
        usual_servo=UsualServo(step_deg=270 / 2000, baud=115_200),
    ),
    ProtocolEntry(
        dialect=Hiwonder,
        emulator=HiwonderEmulator,
        scan_bauds=(115_200,),
        usual_servo=UsualServo(step_deg=240 / 1000, baud=115_200),
    ),
    ProtocolEntry(  # before Feetech's, whose probe these servos would answer too
        dialect=Dynamixel1Mx,
        emulator=Dynamixel1Emulator,
        scan_bauds=(1_000_000, 57_600),
        usual_servo=UsualServo(step_deg=360 / 4096, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=Dynamixel1Ax,
        emulator=Dynamixel1Emulator,
        scan_bauds=(),
        usual_servo=UsualServo(step_deg=300 / 1023, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=FeetechSts,
        emulator=partial(FeetechEmulator, sts=True),
        scan_bauds=(1_000_000,),
        usual_servo=UsualServo(step_deg=360 / 4095, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=FeetechScs,
        emulator=partial(FeetechEmulator, sts=False),
        scan_bauds=(),
        usual_servo=UsualServo(step_deg=220 / 1023, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=Dynamixel2,
        emulator=DynamixelEmulator,
        scan_bauds=(57_600, 1_000_000, 2_000_000),
        usual_servo=UsualServo(step_deg=360 / 4096, baud=1_000_000),
    ),
    ProtocolEntry(
        dialect=HecatonquirosArduino,
        emulator=ArduinoEmulator,
        scan_bauds=(115_200,),
        usual_servo=None,
        on_arduino=True,
    ),
)
PROTOCOLS = {entry.dialect.name: entry for entry in _ENTRIES}


def protocol_named(name: str, *, robot_path: Path | None = None) -> ProtocolEntry:
    """An unknown name is a `RobotError` if it came from the file at `robot_path`, and otherwise a `BusError`."""
    if name in PROTOCOLS:
        return PROTOCOLS[name]
    advice = f"Use one of {', '.join(PROTOCOLS)}."
    if robot_path is None:
        raise BusError(f"{name!r} is not a known protocol. {advice}")
    raise RobotError(f"{robot_path}: bus.protocol: {name!r} is unknown. {advice}")


def protocol_of(robot: Robot) -> ProtocolEntry:
    return protocol_named(robot.file.bus.protocol, robot_path=robot.path)


def dialect_of(robot: Robot) -> Dialect:
    """The robot's protocol. Raises `RobotError` if the file asks what that protocol cannot say."""
    dialect = protocol_of(robot).dialect.for_robot(robot)
    unknown_joints = set(robot.file.bus.may_stall) - set(robot.joint_names)
    if unknown_joints:
        raise RobotError(
            f"{robot.path}: bus.may_stall: there is no joint {min(unknown_joints)!r}. Name joints of this file."
        )
    if robot.file.bus.imu_axes and not dialect.has_imu:
        raise RobotError(f"{robot.path}: bus.imu_axes: {dialect.name} has no board with an IMU. Take that line out.")
    imu_mount(robot)  # raises if no sensor has such axes
    ids = dialect.ids
    positions = dialect.positions
    for name, joint in robot.file.joints.items():
        place = f"{robot.path}: joints.{name}"
        if joint.id not in ids:
            raise RobotError(f"{place}: {dialect.name} has no id {joint.id}. Its ids run from {ids[0]} to {ids[-1]}.")
        if joint.min not in positions or joint.max not in positions:
            raise RobotError(f"{place}: keep min and max within {positions[0]} to {positions[-1]} for {dialect.name}.")
    return dialect


def emulator_for(twin: Twin) -> Emulator:
    """The device's end of the twin's protocol, over its servos."""
    return protocol_of(twin.robot).emulator(Servos(twin))


def highest_rate_hz(robot: Robot) -> int:
    """The most moves a second that this robot's bus carries."""
    return highest_rate(robot, dialect_of(robot))


def open_bus(robot: Robot, port: str, *, rate_hz: float) -> SwitchableBus:
    """A bus on a serial port or a pyserial URL. Nothing is opened until `connect`."""
    return ServoBus(robot, dialect_of(robot), _link_to(robot, port), rate_hz=rate_hz)


def twin_bus(twin: Twin, *, rate_hz: float) -> SwitchableBus:
    """The same bus, with the twin decoding its bytes. It never sleeps; the caller advances the twin."""
    return ServoBus(twin.robot, dialect_of(twin.robot), TwinLink(emulator_for(twin)), rate_hz=rate_hz)


def open_chain(robot: Robot, port: str) -> ServoChain:
    """A robot's servos for a set-up tool, to be used in a `with` block."""
    return ServoChain(dialect_of(robot), _link_to(robot, port))


def _link_to(robot: Robot, port: str) -> SerialLink:
    """An emulated robot's opens only on the emulator, and any other's on anything but."""
    link = SerialLink(port, robot.file.bus.baud)
    link.check = EmulatorOnly(port) if robot.emulated_kit else RealOnly(port)
    return link


def open_port(protocol: str, port: str, baud: int | None = None) -> ServoChain:
    """The same for servos that belong to no robot yet. The baud rate defaults to the factory's."""
    dialect = protocol_named(protocol).dialect()
    return ServoChain(dialect, SerialLink(port, baud or dialect.bauds[0]))


def twin_chain(twin: Twin) -> ServoChain:
    """The same on the twin, which moves on while the chain waits. No real time passes."""
    return ServoChain(dialect_of(twin.robot), TwinLink(emulator_for(twin), advance_in_sleep=True))
