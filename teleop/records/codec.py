"""Turns ticks into a session's plain records, and those back into inputs and proposals."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import msgspec
import mujoco
import numpy as np

from balance.reference import Reference, WalkVelocity
from recordings.session.schema import (
    Copying,
    FeedbackRecord,
    InputsRecord,
    Numbers,
    Outcome,
    ProposalRecord,
    PropRecord,
    RobotRecord,
    SessionHeader,
    Step,
)
from robots.buses.bus import Feedback, ImuSample
from robots.calibration.store import read_calibration
from robots.description.load import MODELS
from robots.description.robot import Array, Robot
from robots.twin.physics import TwinState
from robots.twin.props import Prop
from robots.user_files import legible
from teleop.config import FARTHEST_M, HIGHEST_RATE_HZ, LOWEST_RATE_HZ, SLOWEST_PACE, Config
from teleop.control.margin import margin_m
from teleop.control.tick import Inputs, Proposal, Tick
from teleop.records.request_codec import recorded_request, stored_request

_SETTINGS = ("rate_hz", "balance", "caution", "area_m", "pace")  # the rest are stored under `copying`
_POSE_DECIMALS = 6  # a micrometre
_REFERENCE_FIELDS = {field.name for field in fields(Reference)}


def robot_record(robot: Robot) -> RobotRecord:
    built_in = robot.path.parent == MODELS
    return RobotRecord(
        name=robot.name,
        source=robot.path.stem if built_in else legible(str(robot.path.resolve())),
        file=_plain(robot.file),
        mjcf=robot.mjcf,
        legs_checked=robot.legs_checked,
        joint_names=robot.joint_names,
        grippers_rad=_gripper_ranges_rad(robot),
        calibration=_plain(read_calibration(robot)),
    )


def _gripper_ranges_rad(robot: Robot) -> dict[str, tuple[float, float]]:
    """The closed and the open end of each gripper's range, by its joint's name."""
    ranges_rad = {}
    for gripper in (hand.gripper for hand in robot.hands if hand.gripper):
        lower_rad = float(robot.lower_rad[gripper.joint])
        upper_rad = float(robot.upper_rad[gripper.joint])
        opens_upward = gripper.closed_rad < gripper.open_rad
        name = robot.joint_names[gripper.joint]
        ranges_rad[name] = (lower_rad, upper_rad) if opens_upward else (upper_rad, lower_rad)
    return ranges_rad


def prop_records(props: Sequence[Prop]) -> tuple[PropRecord, ...]:
    return tuple(PropRecord(prop.name, tuple(prop.half_size_m), prop.loose) for prop in props if prop.movable)


def _prop_pose(prop: Prop) -> list[float]:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, prop.axes.ravel())
    if quaternion[0] < 0:  # the same turn, and a policy should meet only one spelling of it
        quaternion *= -1
    return [round(float(number), _POSE_DECIMALS) for number in (*prop.centre_m, *quaternion)]


def settings_record(config: Config) -> dict[str, Any]:
    return {name: getattr(config, name) for name in _SETTINGS}


def copying_record(config: Config, *, live: bool) -> Copying:
    settings = {name: value for name, value in asdict(config).items() if name not in (*_SETTINGS, "lookahead_s")}
    return Copying(settings, live=live, lookahead_s=0.0 if live else config.lookahead_s)


def recorded_config(header: SessionHeader, otherwise: Config) -> Config | None:
    """None if it is damaged. A session that copied nobody says nothing of copying, which is then as in `otherwise`."""
    copying = header.copying or copying_record(otherwise, live=False)
    settings = copying.settings | header.settings | {"lookahead_s": copying.lookahead_s}
    try:
        config = msgspec.convert(settings, Config)
    except msgspec.ValidationError:
        return None
    in_range = LOWEST_RATE_HZ <= config.rate_hz <= HIGHEST_RATE_HZ and 0 <= config.caution <= 1
    walks_in_range = 0 <= config.area_m <= FARTHEST_M and (config.pace is None or SLOWEST_PACE <= config.pace <= 1)
    return config if in_range and walks_in_range else None


def is_recorded_robot(robot: Robot, record: RobotRecord) -> bool:
    return _plain(robot.file) == record.file and robot.mjcf == record.mjcf and robot.legs_checked == record.legs_checked


def _plain(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def measured_rad(robot: Robot, tick: Tick, twin: TwinState | None) -> Array:
    """The twin's angles, or else what the servos last said. NaN where they have not."""
    if twin:
        return twin.qpos[robot.qpos_ids]
    feedback = tick.inputs.feedback
    return robot.to_angles_rad(feedback.positions) if feedback else np.full(len(robot.joint_names), np.nan)


def outcome_record(robot: Robot, tick: Tick, twin: TwinState | None) -> Outcome:
    balance = tick.report.balance
    return Outcome(
        stage=tick.stage.value,
        target_rad=tick.reference.angles_rad.tolist(),
        command_rad=tick.command_rad.tolist(),
        positions=tick.positions.tolist(),
        measured_rad=measured_rad(robot, tick, twin).tolist(),
        late_s=tick.late_s,
        latency_s=tick.latency_s,
        phase=balance.phase.value if balance else None,
        supporting=balance.supporting if balance else None,
        margin_m=margin_m(tick, twin),
        fallen=bool(twin and twin.fallen),
        notices=tuple(map(legible, tick.notices)),
        prop_poses=[_prop_pose(prop) for prop in twin.props if prop.movable] if twin else [],
    )


def feedback_record(feedback: Feedback | None) -> FeedbackRecord | None:
    if feedback is None:
        return None
    return FeedbackRecord(
        positions=feedback.positions.tolist(),
        loads=feedback.loads.tolist(),
        temperatures_c=feedback.temperatures_c.tolist(),
        voltages_v=feedback.voltages_v.tolist(),
        problems=tuple(map(legible, feedback.problems)),
        ease_off=feedback.ease_off,
        connected=feedback.connected,
        restart_from=None if feedback.restart_from is None else feedback.restart_from.tolist(),
        imu=feedback.imu,
    )


def inputs_record(inputs: Inputs, proposals: Sequence[Proposal]) -> InputsRecord:
    return InputsRecord(
        time_s=inputs.time_s,
        requests=[stored_request(request) for request in inputs.requests],
        feedback=feedback_record(inputs.feedback),
        speed=inputs.speed,
        duration_s=inputs.duration_s,
        cut=inputs.cut,
        ended=inputs.ended,
        problem=legible(inputs.problem),
        wishes=[_proposal_record(proposal) for proposal in proposals],
    )


def _proposal_record(proposal: Proposal) -> ProposalRecord:
    other_fields = asdict(proposal.reference) if proposal.reference else {}
    angles_rad = other_fields.pop("angles_rad").tolist() if other_fields else None
    return ProposalRecord(
        angles_rad=angles_rad,
        target=other_fields,
        cut=proposal.cut,
        freeze=proposal.freeze,
        finished=proposal.finished,
    )


def recorded_inputs(step: Step, record: InputsRecord) -> Inputs:
    return Inputs(
        time_s=record.time_s,
        frames=tuple(frame.frame() for frame in step.frames),
        requests=tuple(map(recorded_request, record.requests)),
        feedback=_recorded_feedback(record.feedback) if record.feedback else None,
        speed=record.speed,
        duration_s=record.duration_s,
        cut=record.cut,
        ended=record.ended,
        problem=record.problem,
    )


def _recorded_feedback(record: FeedbackRecord) -> Feedback:
    return Feedback(
        positions=_array(record.positions),
        loads=_array(record.loads),
        temperatures_c=_array(record.temperatures_c),
        voltages_v=_array(record.voltages_v),
        problems=record.problems,
        ease_off=record.ease_off,
        connected=record.connected,
        restart_from=None if record.restart_from is None else np.array(record.restart_from, np.int64),
        imu=ImuSample(*record.imu) if record.imu else None,
    )


def recorded_proposal(record: ProposalRecord) -> Proposal:
    return Proposal(_recorded_reference(record), cut=record.cut, freeze=record.freeze, finished=record.finished)


def _recorded_reference(record: ProposalRecord) -> Reference | None:
    if record.angles_rad is None:
        return None
    other_fields: dict[str, Any] = {}
    for name, value in record.target.items():
        if name in _REFERENCE_FIELDS:
            other_fields[name] = tuple(_array(value).tolist()) if isinstance(value, list) else value
    if other_fields.get("walk"):
        other_fields["walk"] = WalkVelocity(*other_fields["walk"][:3])
    return Reference(_array(record.angles_rad), **other_fields)


def _array(numbers: Numbers) -> Array:
    return np.array(numbers, float)
