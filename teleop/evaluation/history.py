"""A whole session as columns of numbers, gathered from ticks or from its file."""

from array import array
from collections import defaultdict
from typing import Self

import numpy as np

from balance.report import Phase
from recordings.session.reader import Session
from recordings.session.schema import FeedbackRecord, Outcome, RobotRecord
from robots.description.robot import Array, Robot
from robots.twin.physics import TwinState
from teleop.control.tick import Tick
from teleop.records.codec import feedback_record, outcome_record

PHASES = tuple(phase.value for phase in Phase)


class History:
    """Its time is a recording's own while that only moves forward, and otherwise the session's."""

    def __init__(self, robot: Robot | RobotRecord) -> None:
        self._robot = robot
        self.joint_names = robot.joint_names
        self.simulated = False
        self._columns: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        self._count = 0

    @classmethod
    def of_session(cls, session: Session) -> Self:
        assert session.header.robot, "`open_session` gives only those with a robot"
        history = cls(session.header.robot)
        history.simulated = not session.header.drove_real_robot
        for step in session.steps():
            if step.inputs and step.outcome:
                history._append(step.outcome, step.inputs.feedback, session_s=step.time_s, clip_s=None)
        return history

    def __len__(self) -> int:
        return self._count

    def observe(self, tick: Tick) -> None:
        self.add(tick, tick.twin)

    def add(self, tick: Tick, twin_state: TwinState | None) -> None:
        assert isinstance(self._robot, Robot), "a session's history is complete"
        self.simulated |= twin_state is not None
        clip_s = tick.playhead.time_s if tick.playhead else None
        outcome = outcome_record(self._robot, tick, twin_state)
        feedback = feedback_record(tick.inputs.feedback)
        self._append(outcome, feedback, session_s=tick.time_s, clip_s=clip_s)

    def _append(
        self, outcome: Outcome, feedback: FeedbackRecord | None, *, session_s: float, clip_s: float | None
    ) -> None:
        unknown = [None] * len(self.joint_names)
        row = {
            "session_s": [session_s],
            "clip_s": [clip_s],
            "target_rad": outcome.target_rad,
            "command_rad": outcome.command_rad,
            "measured_rad": outcome.measured_rad,
            "margin_m": [outcome.margin_m],
            "phase": [PHASES.index(outcome.phase) if outcome.phase in PHASES else None],
            "supporting": outcome.supporting or (None, None),
            "fallen": [outcome.fallen],
            "late_s": [outcome.late_s],
            "latency_s": [outcome.latency_s],
            "loads": feedback.loads if feedback else unknown,
            "temperatures_c": feedback.temperatures_c if feedback else unknown,
            "voltages_v": feedback.voltages_v if feedback else unknown,
        }
        for name, values in row.items():
            self._columns[name].frombytes(np.array(values, np.float32).tobytes())
        self._count += 1

    def column(self, name: str) -> Array:
        """(ticks, n), with NaN for what is not known."""
        return np.array(self._columns[name], float).reshape(self._count, -1)

    def times_s(self) -> Array:
        clip_s = self.column("clip_s")[:, 0]
        only_forward = (np.diff(clip_s) >= 0).all()
        if only_forward and np.isfinite(clip_s).all():
            return clip_s
        return self.column("session_s")[:, 0]
