"""The handshake: find out for certain where the servos are, and whether they may be driven, moving nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from robots.buses.dialect import Dialect, Readings, Script
from robots.description.robot import Robot
from robots.errors import BusError

THEN_SCAN = ", then run `teleop scan`"  # no advice for a session that keeps the port
_PASSES = 6
_SILENCES = 3  # before a servo is given up
_AGREEMENT_SHARE = 0.012  # of the protocol's range: about 3 degrees
_NUDGE_SHARE = 0.028  # likewise: 10 degrees of a full turn


class Start(NamedTuple):
    """One entry a joint."""

    positions: list[int]
    stored_limits: list[range]


def read_confirmed(dialect: Dialect, ids: Sequence[int]) -> Script[Readings]:
    """Read each servo that answers. Where no checksum can be relied on, two in a row must agree.

    Passes run in opposite directions, so that replies which come one query late cannot agree with each other.
    """
    confirmed: Readings = {}
    last_positions: dict[int, float] = {}
    silences = dict.fromkeys(ids, 0)
    tolerance_steps = _AGREEMENT_SHARE * len(dialect.positions)
    for number in range(_PASSES):
        in_order = ids[::-1] if number % 2 else ids
        for servo in in_order:
            if servo in confirmed or silences[servo] == _SILENCES:
                continue
            answer: Readings | None = yield dialect.read([servo])
            if not answer:
                silences[servo] += 1
                continue
            position = answer[servo].position
            agrees = servo in last_positions and abs(position - last_positions[servo]) <= tolerance_steps
            if dialect.replies_checked or agrees:
                confirmed |= answer
            last_positions[servo] = position
        if not last_positions and len(ids) >= _SILENCES:  # the whole bus is silent
            break
    return confirmed


def servo_names(robot: Robot) -> list[str]:
    return [f"{joint} (id {servo})" for joint, servo in zip(robot.joint_names, robot.servo_ids, strict=True)]


def measure_pose(dialect: Dialect, robot: Robot, *, port: str, controller: str = "") -> Script[list[int]]:
    """Every joint's position. Raises `BusError`, naming the servos, unless all are known."""
    readings = yield from read_confirmed(dialect, robot.servo_ids)
    if not readings and controller:
        raise BusError(f"{port}: the controller answers but no servo does. Check the battery and the servo cables.")
    if not readings:
        raise BusError(f"{port}: no servo answered. Switch the robot's power on{THEN_SCAN}.")
    named = zip(servo_names(robot), robot.servo_ids, strict=True)
    silent = [name for name, servo in named if servo not in readings]
    if silent:
        raise BusError(f"{port}: no steady answer from {', '.join(silent)}. Check the cable into the first of them.")
    return [int(readings[servo].position) for servo in robot.servo_ids]


def pressing_joints(robot: Robot) -> list[int]:
    """Those whose job is to stall against things."""
    grippers = [hand.gripper.joint for hand in robot.file.hands.values() if hand.gripper]
    return [joint for joint, name in enumerate(robot.joint_names) if name in (*grippers, *robot.file.bus.may_stall)]


def take_control(dialect: Dialect, robot: Robot, *, port: str, controller: str) -> Script[Start]:
    """After the greeting, measure and check. Only when every servo has passed are they made ready for moves."""
    if not dialect.reads_per_query:
        pose = dialect.pose_after_greeting(robot.servo_ids)
        if not controller:
            raise BusError(f"{port}: the board did not answer. Check its sketch and the baud rate.")
        return Start([pose[servo] for servo in robot.servo_ids], [dialect.positions] * len(robot.servo_ids))
    positions = yield from measure_pose(dialect, robot, port=port, controller=controller)
    if dialect.holds_in_place:
        return (yield from _hold_then_measure(dialect, robot, positions, port=port))
    start = yield from check_servos(dialect, robot, range(len(positions)), port=port)
    yield from _prepare(dialect, robot, start.positions, port=port)
    return start


def _hold_then_measure(dialect: Dialect, robot: Robot, positions: list[int], *, port: str) -> Script[Start]:
    """A limp joint sags until its turn comes, so the pose that counts is the one after."""
    yield from protect_servos(dialect, robot, range(len(positions)), port=port)
    every_goal = dialect.positions
    for name, position in zip(servo_names(robot), positions, strict=True):
        _first_goal(dialect, position, every_goal, place=f"{port}: {name}")  # raises if it is out of reach
    yield from _prepare(dialect, robot, positions, port=port)
    held = yield from measure_pose(dialect, robot, port=port)
    return Start([min(max(position, every_goal[0]), every_goal[-1]) for position in held], [every_goal] * len(held))


def _prepare(dialect: Dialect, robot: Robot, positions: list[int], *, port: str) -> Script[None]:
    for name, servo, position in zip(servo_names(robot), robot.servo_ids, positions, strict=True):
        is_ready = yield from dialect.prepare(servo, position)
        if not is_ready:
            raise BusError(f"{port}: {name} did not confirm that its torque is on. Switch the robot off and on again.")


def protect_servos(dialect: Dialect, robot: Robot, joints: Sequence[int], *, port: str) -> Script[None]:
    """Nothing is written unless every one of them may be sent positions."""
    names = servo_names(robot)
    for joint in joints:
        fault = yield from dialect.objection(robot.servo_ids[joint], robot.step_deg(joint))
        if fault:
            raise BusError(f"{port}: {names[joint]} {fault}")
    pressing = pressing_joints(robot)
    for joint in joints:
        is_protected = yield from dialect.protect(robot.servo_ids[joint], presses=joint in pressing)
        if not is_protected:
            raise BusError(f"{port}: {names[joint]} did not confirm its protective settings. Check its cable.")


def check_servos(dialect: Dialect, robot: Robot, joints: Sequence[int], *, port: str) -> Script[Start]:
    """Protect these joints, and work out where each can be held. Nothing moves."""
    yield from protect_servos(dialect, robot, joints, port=port)
    names = servo_names(robot)
    places = {robot.servo_ids[joint]: f"{port}: {names[joint]}" for joint in joints}
    stored_limits = []
    for servo, place in places.items():
        limits = yield from dialect.stored_limits(servo)
        if limits is None:
            raise BusError(f"{place} does not say how it is set up. Check its cable.")
        stored_limits.append(limits)
    # Last, because a limp joint sags meanwhile, and protection may change how a servo counts.
    readings = yield from read_confirmed(dialect, list(places))
    positions = []
    for (servo, place), limits in zip(places.items(), stored_limits, strict=True):
        if servo not in readings:
            readings |= yield from read_confirmed(dialect, [servo])
        if servo not in readings:
            raise BusError(f"{place} gives no steady answer. Check its cable.")
        positions.append(_first_goal(dialect, int(readings[servo].position), limits, place=place))
    return Start(positions, stored_limits)


def _first_goal(dialect: Dialect, position: int, limits: range, *, place: str) -> int:
    if position not in dialect.positions:
        raise BusError(
            f"{place} is at {position}, beyond where it can be sent. "
            "Switch off, turn it toward the middle by hand, and switch on again."
        )
    goal = nearest_goal(dialect, position, limits)
    if goal is None:
        raise BusError(
            f"{place} is at {position}, outside the limits stored in it, {limits.start} to {limits.stop - 1}. "
            "Turn it into them by hand, or change its min-position and max-position with `teleop servo set`."
        )
    return goal


def nearest_goal(dialect: Dialect, position: int, limits: range) -> int | None:
    """Where to hold a servo. One that rests just outside its limits is taken to them; further would be a leap."""
    if not limits or position not in dialect.positions:
        return None
    goal = min(max(position, limits[0]), limits[-1])
    return goal if abs(goal - position) <= _NUDGE_SHARE * len(dialect.positions) else None
