"""What goes into one step of the loop, and the one record of what came out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from balance.reference import Reference
from balance.report import ControlReport, FloorPose
from balance.state import ImuReading
from recordings.sound import Soundtrack
from robots.buses.bus import Feedback
from robots.description.robot import Array, Steps
from robots.twin.physics import TwinState
from skeleton.body import Body, Frame
from teleop.control.area import AreaState
from teleop.control.playhead import Playhead
from teleop.control.requests import Request


@dataclass(frozen=True, slots=True, eq=False)
class Inputs:
    """Everything that one step depends on. The same inputs, in the same order, give the same commands."""

    time_s: float  # now, on the frames' clock; in a recording it is negative while the robot eases in
    frames: tuple[Frame, ...] = ()  # those not given before; with look-ahead they are later than time_s
    requests: tuple[Request, ...] = ()
    feedback: Feedback | None = None
    speed: float = 1.0  # of the frames' clock; 0 while paused
    duration_s: float | None = None  # of a recording
    cut: bool = False  # the frames do not follow from the last ones: a seek, or the start of a loop
    ended: bool = False  # there is nothing more to follow
    problem: str = ""  # with the sensor, and what to do about it
    soundtrack: Soundtrack | None = None  # of a recording; it changes no command, and sessions do not store it


class Stage(StrEnum):
    """Sessions store these values. `stages` has the table of what holds in each."""

    STARTING = "starting"  # ramping from the measured pose to the stand
    FOLLOWING = "following"
    FROZEN = "frozen"
    RESTING = "resting"  # a servo needs it, or the link is down
    STOPPING = "stopping"
    DONE = "done"


@dataclass(frozen=True, slots=True, eq=False)
class Proposal:
    """A source's answer for one tick."""

    reference: Reference | None = None  # None leaves the robot to the next source
    body: Body | None = None  # the person being copied, as sensed at this moment
    directions: Array | None = None  # (2 × limbs, 3): their smoothed limb segments in their hip frame; zeros if unseen
    notice: str = ""  # for the user
    mirrored: bool = False
    cut: bool = False  # the reference does not follow from the last one, so blend into it
    freeze: bool = False  # the source asks for what the freeze key does
    finished: bool = False  # the source has played to its end, and the session should too
    up: Sequence[float] | None = None  # the person's, in their hip frame, while their legs are copied
    people: tuple[Body, ...] = ()  # everybody in view at this moment, as sensed and never mirrored
    operator_id: int | None = None  # which of them has the robot
    travel: FloorPose | None = None  # where the person has walked to, at the robot's scale and on its floor
    spot: tuple[float, float] | None = None  # how far they stand forward and left of their centre spot, in its radii
    playhead: Playhead | None = None  # of a motion


@dataclass(slots=True, eq=False)
class Tick:
    """One step. Observers only read it; the loop fills in the timings and the twin, once the bytes have left."""

    index: int
    time_s: float  # since the session began
    stage: Stage
    inputs: Inputs
    proposal: Proposal
    reference: Reference  # after blending
    report: ControlReport
    positions: Steps  # as sent
    command_rad: Array  # the same, as angles
    notices: tuple[str, ...]  # what is wrong and what to do, most urgent first
    area: AreaState | None = None  # None until there is walking to show
    imu: ImuReading | None = None
    upset: bool = False  # it says that the robot is falling or lifted
    late_s: float = 0.0  # waking, after the deadline
    latency_s: float = 0.0  # from taking the newest skeleton to the bytes having been written
    twin: TwinState | None = None
    balance_off: bool = False  # by an option or by its key
    unbalanced_twin: TwinState | None = None  # a second one, for comparison

    @property
    def playhead(self) -> Playhead | None:
        """Of the motion or the recording that is played."""
        inputs = self.inputs
        if self.proposal.playhead or inputs.duration_s is None:
            return self.proposal.playhead
        return Playhead(
            time_s=inputs.time_s,
            duration_s=inputs.duration_s,
            speed=inputs.speed,
            running=inputs.speed > 0 and not inputs.ended,
            soundtrack=inputs.soundtrack or Soundtrack(),
        )


class Feed(Protocol):
    """Where the inputs come from: a recording, a sensor, or nothing but time."""

    def inputs(self, requests: tuple[Request, ...], feedback: Feedback | None, previous: Tick | None) -> Inputs: ...

    def prepare(self) -> None:
        """Do anything slow now: this tick's bytes have left, and the next is not yet due."""


class Source(Protocol):
    """Anything that wants to move the robot. It reads no clock, port or screen."""

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal: ...


class Observer(Protocol):
    """Sees every tick, and never makes the loop wait."""

    def observe(self, tick: Tick) -> None: ...


class Controls(Protocol):
    def requests(self) -> list[Request]:
        """What has been asked since the last call, without waiting."""
