"""Finds each joint's zero, direction and range by having a person pose the limp robot."""

import math

import numpy as np

from robots.buses.chain import ServoChain
from robots.buses.handshake import protect_servos
from robots.calibration import joints as joint_fit
from robots.calibration.holder import Holder, agrees, read_held_pose
from robots.calibration.poses import bends_rad, joint_groups, reference_rad, turn_in_words
from robots.calibration.store import JointFit
from robots.description.robot import Robot, Steps
from robots.errors import RobotError

_SWEEP_PERIOD_S = 0.01


def fit_by_posing(chain: ServoChain, robot: Robot, holder: Holder) -> dict[str, JointFit]:
    """The robot is left limp."""
    return _Posing(chain, robot, holder).run()


class _Posing:
    """`reference` is the servos' positions in the reference pose, and `fits` has one entry a joint."""

    def __init__(self, chain: ServoChain, robot: Robot, holder: Holder) -> None:
        self._chain = chain
        self._robot = robot
        self._holder = holder
        self._reference_rad = reference_rad(robot)
        self._bends_rad = bends_rad(robot, self._reference_rad)

    def run(self) -> dict[str, JointFit]:
        self._chain.require_movable(self._robot, range(len(self._robot.joint_names)))
        self._go_limp()
        self._protect_servos()
        reference = self._read_reference()
        signs: dict[int, int] = {}
        for group, joints in joint_groups(self._robot).items():
            signs |= self._read_directions(reference, group, joints)
        fits = [
            joint_fit.fit_joint(
                self._robot,
                joint,
                position=reference[joint],
                angle_rad=self._reference_rad[joint],
                sign=signs[joint],
                positions=self._chain.dialect.positions,
            )
            for joint in sorted(signs)
        ]
        self._require_room(fits)
        fits = self._narrowed(fits, self._sweep(reference))
        return dict(zip(self._robot.joint_names, fits, strict=True))

    def _go_limp(self) -> None:
        advice = "Lay it on its back, or hold it" if self._robot.soles else "Empty its grip, and hold it or rest it"
        self._holder.wait(f"The robot is about to go limp, and will fall if nothing supports it. {advice}.")
        self._chain.relax(self._robot.servo_ids)

    def _protect_servos(self) -> None:
        """So that they count their positions now as they will in a session."""
        chain = self._chain
        every_joint = range(len(self._robot.joint_names))
        chain.run(protect_servos(chain.dialect, self._robot, every_joint, port=chain.port))

    def _read_reference(self) -> Steps:
        robot = self._robot
        holder = self._holder
        words = "Match the picture as exactly as you can: this sets every zero."
        if robot.soles:
            words += " The legs are straight and parallel, and the soles square to them."
        if any(hand.gripper for hand in robot.hands):
            words += " Shut each gripper."
        while True:
            holder.show(self._reference_rad, "The reference pose")
            holder.wait(f"The reference pose. {words}")
            positions = read_held_pose(self._chain, robot, holder)
            errors_deg = np.degrees(np.abs(robot.to_angles_rad(positions) - self._reference_rad))
            far = np.flatnonzero(errors_deg > joint_fit.SURPRISING_ZERO_DEG).tolist()
            if not far:
                return positions
            surprises = ", ".join(f"{robot.joint_names[joint]} by {errors_deg[joint]:.0f}°" for joint in far)
            holder.tell(f"Far from where the robot file expects: {surprises}.")
            holder.tell("That is right only if their horns were fitted differently, or the file's zeros are guesses.")
            if agrees(holder, "Are those joints exactly as in the picture?"):
                return positions

    def _read_directions(self, reference: Steps, group: str, joints: list[int]) -> dict[int, int]:
        """Joints that were bent well are done with, so that one hand can do the rest a few at a time."""
        signs: dict[int, int] = {}
        remaining = joints
        while remaining:
            self._ask_to_bend(group, remaining)
            moved_steps = read_held_pose(self._chain, self._robot, self._holder) - reference
            for joint in remaining:
                if abs(moved_steps[joint]) > joint_fit.WRAP_SHARE * len(self._chain.dialect.positions):
                    expected = self._robot.to_steps(self._reference_rad)
                    raise self._off_centre({joint: reference[joint] - expected[joint]})
                sign = self._sign(joint, moved_steps[joint])
                if sign is not None:
                    signs[joint] = sign
            remaining = [joint for joint in remaining if joint not in signs]
        return signs

    def _ask_to_bend(self, group: str, joints: list[int]) -> None:
        bent_rad = self._reference_rad.copy()
        bent_rad[joints] += self._bends_rad[joints]
        self._holder.show(bent_rad, f"Bend {group}")
        lines = [f"Bend {group} from the reference pose, roughly. Directions are the upright robot's own."]
        for joint in joints:
            bend_deg = abs(math.degrees(self._bends_rad[joint]))
            name = self._robot.joint_names[joint]
            lines.append(f"  {name}: about {bend_deg:.0f}°, so that {self._bend_in_words(joint)}")
        self._holder.wait("\n".join(lines))

    def _bend_in_words(self, joint: int) -> str:
        return turn_in_words(self._robot, self._reference_rad, joint, self._bends_rad[joint])

    def _sign(self, joint: int, moved_steps: float) -> int | None:
        """None if the joint must be bent again."""
        robot = self._robot
        name = robot.joint_names[joint]
        asked_rad = self._bends_rad[joint]
        if fault := joint_fit.bend_fault(robot, joint, moved_steps=moved_steps, asked_rad=asked_rad):
            self._holder.tell(f"{name} {fault}.")
            return None
        sign = int(np.sign(moved_steps * asked_rad))
        if sign * robot.rad_per_step[joint] > 0:
            return sign
        self._holder.tell(f"{name} turned the opposite way to what the robot file says.")
        return sign if agrees(self._holder, f"Did you bend it so that {self._bend_in_words(joint)}?") else None

    def _require_room(self, fits: list[JointFit]) -> None:
        robot = self._robot
        cut_off = [joint for joint, fit in enumerate(fits) if not joint_fit.reaches_stand(robot, joint, fit)]
        if cut_off:
            raise self._off_centre(self._zero_shifts_steps(fits, cut_off))
        lost_deg = self._range_losses_deg(fits)
        if lost_deg:
            losses = ", ".join(f"{robot.joint_names[joint]} loses {lost:.0f}°" for joint, lost in lost_deg.items())
            self._holder.tell(f"A servo's travel ends before its joint's does: {losses}.")
            if not agrees(self._holder, "Go on with the smaller range?"):
                raise self._off_centre(self._zero_shifts_steps(fits, list(lost_deg)))

    def _range_losses_deg(self, fits: list[JointFit]) -> dict[int, float]:
        """Only those that matter."""
        losses_deg = [joint_fit.lost_range_deg(self._robot, joint, fit) for joint, fit in enumerate(fits)]
        return {joint: lost_deg for joint, lost_deg in enumerate(losses_deg) if lost_deg > joint_fit.LOST_RANGE_DEG}

    def _sweep(self, reference: Steps) -> joint_fit.Sweep:
        chain = self._chain
        servo_ids = self._robot.servo_ids
        sweep = joint_fit.Sweep(servo_ids, reference.astype(float), chain.dialect.positions)

        def sample() -> None:
            readings = chain.read_all(servo_ids, confirm=False)
            sweep.note({servo: reading.position for servo, reading in readings.items()})
            chain.sleep(_SWEEP_PERIOD_S)

        self._holder.show(self._reference_rad, "Turn each joint from stop to stop")
        words = "Turn each joint slowly from stop to stop, never by force. Any that you skip keeps its range."
        self._holder.wait(words, sample)
        return sweep

    def _narrowed(self, fits: list[JointFit], sweep: joint_fit.Sweep) -> list[JointFit]:
        robot = self._robot
        # A joint that turns further than its range may wrap out there, where it is never sent.
        wrapped_in_range = [joint for joint in self._range_losses_deg(fits) if fits[joint].id in sweep.wrapped]
        if wrapped_in_range:
            raise self._off_centre(self._zero_shifts_steps(fits, wrapped_in_range))
        narrowed = []
        skipped = []
        for joint, fit in enumerate(fits):
            swept = None if fit.id in sweep.wrapped else joint_fit.narrowed(robot, joint, fit, sweep.ends[fit.id])
            narrowed.append(swept or fit)
            if swept is None:
                skipped.append(robot.joint_names[joint])
        if skipped:
            names = "every joint" if len(skipped) == len(fits) else ", ".join(skipped)
            self._holder.tell(f"The robot file's range is kept for {names}.")
        return narrowed

    def _zero_shifts_steps(self, fits: list[JointFit], joints: list[int]) -> dict[int, float]:
        return {joint: fits[joint].zero - self._robot.zero_steps[joint] for joint in joints}

    def _off_centre(self, shifts_steps: dict[int, float]) -> RobotError:
        """For joints whose servo wraps around, or ends, within their range, by their zeros' shifts from the file's."""
        names = ", ".join(self._robot.joint_names[joint] for joint in shifts_steps)
        fix = "Take off the horn and fit it so that the servo is mid-travel when the joint is"
        if "homing-offset" in self._chain.settings:
            commands = [self._centring_command(joint, shift) for joint, shift in shifts_steps.items()]
            fix = f"With the same --robot and --port, run {' and '.join(commands)}"
        return RobotError(
            f"{names}: the servo's sensor wraps around or ends within the joint's range. {fix}, then retry."
        )

    def _centring_command(self, joint: int, shift_steps: float) -> str:
        servo = self._robot.servo_ids[joint]
        turn = len(self._chain.dialect.positions)
        half_turn = turn // 2
        offset = self._chain.get(servo, "homing-offset") + round(shift_steps)
        wrapped = (offset + half_turn) % turn - half_turn
        storable = max(wrapped, 1 - half_turn)  # the register is a sign and a magnitude
        return f"`teleop servo set {servo} homing-offset {storable}`"
