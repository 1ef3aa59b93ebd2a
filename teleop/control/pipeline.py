"""One deterministic step: inputs → sources → supervisor → controller → gate → tick."""

from collections.abc import Sequence
from dataclasses import replace

from balance.ankle import AnkleController
from balance.controller import Controller, FixedBaseController, WholeBodyController
from balance.statics import PassThroughController
from balance.tuning import is_too_soft_for_one_leg, tuned
from robots.description.robot import Array, Robot, Steps
from robots.gate import Gate
from teleop.config import Config
from teleop.control.estimator import StateEstimator
from teleop.control.last_resort import Trail, way_back_rad
from teleop.control.plant import stand_steps
from teleop.control.requests import Request, StandUp, ToggleBalance, ToggleFreeze
from teleop.control.supervisor import Supervisor
from teleop.control.tick import Inputs, Proposal, Source, Stage, Tick
from teleop.control.upset import UpsetWatch
from teleop.control.walking import WalkGovernor

CUT_SHORT = "Stopped on the way to the stand: hold the robot."


def controller_for(robot: Robot, config: Config) -> Controller:
    if config.balance == "off":
        return PassThroughController(robot)
    dt_s = 1 / config.rate_hz
    tuning = tuned(robot, config.caution, dt_s)
    if not robot.soles:
        return FixedBaseController(robot, tuning, dt_s)
    if config.balance == "ankle":
        return AnkleController(robot, tuning, dt_s)
    return WholeBodyController(robot, tuning, dt_s)


def feet_down_notice(robot: Robot, config: Config) -> str:
    if not robot.soles or config.balance != "whole-body" or tuned(robot, config.caution, 1 / config.rate_hz).may_lift:
        return ""
    if is_too_soft_for_one_leg(robot):
        return "It will not stand on one leg: these servos are too soft. Raise their gain, then lower give_deg."
    return (
        f"At {config.rate_hz:g} ticks a second the servos move in jerks, so the legs move slowly and both feet stay "
        "down. Leave out --rate to free them."
    )


class Pipeline:
    """Reads no clock, port or screen. Of the sources, the first that has a reference moves the robot.

    A tick is `command`, then `advance`. Between them the caller sends the positions.
    """

    def __init__(
        self,
        robot: Robot,
        config: Config,
        sources: Sequence[Source],
        measured: Steps | None = None,
        *,
        held_legs: str = "",
        controller: Controller | None = None,
    ) -> None:
        """Without a `measured` pose, the robot is taken to be in its stand.

        With `held_legs`, the reason to tell the user, the legs keep to the stand whatever is asked.
        """
        self.robot = robot
        self.dt_s = 1 / config.rate_hz
        self._sources = sources
        self._restriction = held_legs or feet_down_notice(robot, config)
        self._controller = controller or controller_for(robot, config)
        self._config = config
        self._balance_off = config.balance == "off"
        self._spare_controller: Controller | None = None  # the one that is switched off
        self._estimator = StateEstimator(robot)
        self._upset = UpsetWatch(robot)
        self._governor = WalkGovernor(robot, config, hold_legs=bool(held_legs))
        self._supervisor = Supervisor(robot, self._governor, hold_legs=bool(held_legs))
        self._previous: Tick | None = None
        self._restart(stand_steps(robot) if measured is None else measured)

    def _restart(self, measured: Steps) -> None:
        self._gate = Gate(self.robot, measured)
        self._positions: Steps = measured
        self._command_rad: Array = self.robot.to_angles_rad(measured)
        self._trail = Trail(self._command_rad)
        self._upset.clear()
        self._controller.reset(self._supervisor.restart(self._command_rad))

    def _obey(self, request: Request) -> None:
        """The plant keeps these requests from a real robot."""
        if isinstance(request, StandUp):
            self._restart(stand_steps(self.robot))
        elif isinstance(request, ToggleBalance):
            self._balance_off = not self._balance_off
            other = replace(self._config, balance="off" if self._balance_off else "whole-body")
            controller = self._spare_controller or controller_for(self.robot, other)
            self._spare_controller = self._controller
            self._controller = controller
            if not self._balance_off:  # a balance controller starts only from the stand
                self._restart(self._positions)

    def command(self, inputs: Inputs) -> Steps:
        """The positions to send, which have passed the gate."""
        supervisor = self._supervisor
        dt_s = self.dt_s
        feedback = inputs.feedback
        self._inputs = inputs
        self._state = self._estimator.update(feedback, dt_s)
        if self.robot.soles:
            inputs = self._watch_for_upset(inputs)
        for request in inputs.requests if self.robot.soles else ():
            self._obey(request)
        if feedback and feedback.restart_from is not None:
            self._restart(feedback.restart_from)
        if supervisor.relieve_strain(feedback, self._command_rad):
            self._restart(self._positions)

        proposals = [source.propose(inputs, self._previous, dt_s) for source in self._sources]
        leader = _leader(proposals)
        self._proposal = _merged(proposals, leader)
        supervisor.decide(inputs, proposals, dt_s, upset=bool(self._upset.notice))
        self._reference = supervisor.reference(self._proposal, leader, self._previous, dt_s)

        angles_rad = self._controller.command(self._reference, self._state)
        angles_rad = supervisor.override(angles_rad, self._command_rad, dt_s)
        self._positions = self._gate.admit(angles_rad, dt_s)
        return self._positions

    def _watch_for_upset(self, inputs: Inputs) -> Inputs:
        """The freeze key ends one, with a ramp to the stand, and is then spent."""
        if self._upset.notice and ToggleFreeze() in inputs.requests:
            self._restart(self._positions)
            return replace(inputs, requests=tuple(each for each in inputs.requests if each != ToggleFreeze()))
        self._upset.update(self._state.imu, self._previous, self.dt_s)
        if self._upset.is_given_up:
            self._supervisor.stop()
        return inputs

    def advance(self) -> Tick:
        report = self._controller.advance()
        previous = self._previous
        self._command_rad = self.robot.to_angles_rad(self._positions)
        self._trail.note(self._command_rad, report)
        stage = self._supervisor.conclude(report, previous, self.dt_s)
        index = previous.index + 1 if previous else 0
        self._previous = Tick(
            index=index,
            time_s=index * self.dt_s,
            stage=stage,
            inputs=self._inputs,
            proposal=self._proposal,
            reference=self._reference,
            report=report,
            positions=self._positions,
            command_rad=self._command_rad,
            notices=self._notices(stage),
            area=self._governor.area(report.walk),
            balance_off=self._balance_off,
            imu=self._state.imu,
            upset=bool(self._upset.notice),
        )
        return self._previous

    def step(self, inputs: Inputs) -> Tick:
        """Both phases, where there is nothing to send."""
        self.command(inputs)
        return self.advance()

    def abandon_sources(self) -> None:
        """After a failure: ask nothing more of any source, and stop."""
        self._sources = ()
        self._supervisor.stop()

    def way_back(self) -> list[Steps]:
        """Positions, a tick apart, that land a foot with no help from a source, the supervisor or the controller."""
        return [
            self._gate.admit(angles_rad, self.dt_s) for angles_rad in way_back_rad(self.robot, self._trail, self.dt_s)
        ]

    def _notices(self, stage: Stage) -> tuple[str, ...]:
        inputs = self._inputs
        cut_short = CUT_SHORT if stage is Stage.DONE and self._supervisor.ramping else ""
        servo_problems = inputs.feedback.problems if inputs.feedback else ()
        notices = (
            self._upset.notice,
            cut_short,
            *servo_problems,
            inputs.problem,
            self._governor.notice,
            self._proposal.notice,
            self._restriction,
        )
        return tuple(filter(None, notices))


def _leader(proposals: list[Proposal]) -> int | None:
    for index, proposal in enumerate(proposals):
        if proposal.reference:
            return index
    return None


def _merged(proposals: list[Proposal], leader: int | None) -> Proposal:
    """The leading proposal; the person stays on show while something else moves the robot."""
    if len(proposals) == 1:
        return proposals[0]
    watching = next((proposal for proposal in proposals if proposal.body or proposal.notice), Proposal())
    if leader is None:
        return watching
    leading = proposals[leader]
    if leading.body or not watching.body:
        return leading
    return replace(
        leading,
        body=watching.body,
        mirrored=watching.mirrored,
        people=watching.people,
        operator_id=watching.operator_id,
    )
