"""What a session stores as JSON, which keeps every bit of a number. An unknown number is null."""

from typing import Annotated, Any

import msgspec
import numpy as np

from skeleton.body import UNSEEN_HANDS, Body, Direction, Frame, HandPoses, Joint

VERSION = 3
READABLE_VERSIONS = ("1", "2", "3")  # every field that a later version added has a default
METADATA = "teleop.session"
STEP_TOPIC = "/teleop/step"
PICTURE_TOPIC = "/camera/image/compressed"
PIXELS_TOPIC = "/camera/joint_pixels"
SENSOR_VIEW = "camera"  # the name of the sensor's pictures, among the views
MOST_VIEW_FPS = 30
STALE_PICTURE_S = 0.5  # a view whose newest picture is older has stalled; a webcam in dim light gives 5 a second

Numbers = list[float | None]
_EACH_JOINT = msgspec.Meta(min_length=len(Joint), max_length=len(Joint))
JointPixels = dict[int, Annotated[list[tuple[float | None, float | None]], _EACH_JOINT]]  # by person id


def picture_topic(view: str) -> str:
    return PICTURE_TOPIC if view == SENSOR_VIEW else f"/views/{view}/image/compressed"


def view_fps(rate_hz: float) -> int:
    """The frames of a drawn view, and of an export, fall at whole multiples of 1 / this from the session's start."""
    return round(min(rate_hz, MOST_VIEW_FPS))


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Unknown fields are ignored, so one that has a default can be added without a new version."""


class RobotRecord(Record, frozen=True):
    name: str
    source: str  # what --robot would be given
    file: dict[str, Any]  # the robot file, with its calibration applied
    mjcf: str
    legs_checked: bool
    joint_names: tuple[str, ...]
    grippers_rad: dict[str, tuple[float, float]]  # the closed and the open end of each one's range
    calibration: dict[str, Any] | None = None  # the user's saved one, where it is in use


class Copying(Record, frozen=True):
    """Says that the last source copied a person, and how."""

    settings: dict[str, Any]
    live: bool = False
    lookahead_s: float = 0.0


class PropRecord(Record, frozen=True):
    """A box in the twin's world that can be moved."""

    name: str
    half_size_m: tuple[float, float, float]
    loose: bool  # if not, it lies flat, and only a reset moves it


class SessionHeader(Record, frozen=True):
    title: str = ""
    robot: RobotRecord | None = None  # None in a file of skeletons alone
    settings: dict[str, Any] = {}
    simulated: bool = False  # it drove the twin, or nothing
    emulated: bool = False  # it drove `teleop emulate` through a port, as it would a real robot
    start_steps: tuple[int, ...] = ()
    held_legs: str = ""
    sources: int = 0
    copying: Copying | None = None
    views: dict[str, str] = {}  # what each one's camera was, by its name
    props: tuple[PropRecord, ...] = ()

    @property
    def drove_real_robot(self) -> bool:
        return self.robot is not None and not (self.simulated or self.emulated)


class BodyRecord(Record, frozen=True):
    time_s: float
    positions_m: Annotated[list[tuple[float, float, float]], _EACH_JOINT]
    confidence: Annotated[list[float], _EACH_JOINT]
    person_id: int
    hands_closed: tuple[bool | None, bool | None]
    floor_up: tuple[float, float, float] | None
    depth_trust: float
    hands: HandPoses | None = None
    gaze: Direction | None = None

    @classmethod
    def of(cls, body: Body) -> "BodyRecord":
        return cls(
            time_s=body.time_s,
            positions_m=body.positions_m.tolist(),
            confidence=body.confidence.tolist(),
            person_id=body.person_id,
            hands_closed=body.hands_closed,
            floor_up=body.floor_up,
            depth_trust=body.depth_trust,
            hands=None if body.hands == UNSEEN_HANDS else body.hands,
            gaze=body.gaze,
        )

    def body(self, time_s: float) -> Body:
        return Body(
            time_s=time_s,
            positions_m=np.array(self.positions_m),
            confidence=np.array(self.confidence),
            person_id=self.person_id,
            hands_closed=self.hands_closed,
            floor_up=self.floor_up,
            depth_trust=self.depth_trust,
            hands=self.hands or UNSEEN_HANDS,
            gaze=self.gaze,
        )


class FrameRecord(Record, frozen=True):
    time_s: float  # as the loop saw it
    clip_s: float  # from 0 and strictly rising, through seeks and loops
    bodies: list[BodyRecord]

    @classmethod
    def of(cls, frame: Frame, clip_s: float) -> "FrameRecord":
        return cls(time_s=frame.time_s, clip_s=clip_s, bodies=[BodyRecord.of(body) for body in frame.bodies])

    def frame(self, *, as_clip: bool = False) -> Frame:
        """At the times that the loop saw or, `as_clip`, at `clip_s`."""
        if as_clip:
            return Frame(self.clip_s, tuple(record.body(self.clip_s) for record in self.bodies))
        return Frame(self.time_s, tuple(record.body(record.time_s) for record in self.bodies))


class FeedbackRecord(Record, frozen=True):
    positions: Numbers
    loads: Numbers
    temperatures_c: Numbers
    voltages_v: Numbers
    problems: tuple[str, ...] = ()
    ease_off: bool = False
    connected: bool = True
    restart_from: list[int] | None = None
    imu: tuple[Direction, Direction] | None = None  # specific force in m/s², and spin in rad/s


class ProposalRecord(Record, frozen=True):
    """What one source proposed."""

    angles_rad: Numbers | None = None  # None if it has no target
    target: dict[str, Any] = {}  # the target's other fields, by name
    cut: bool = False
    freeze: bool = False
    finished: bool = False


class InputsRecord(Record, frozen=True):
    """The tick's inputs but for its frames, and the proposal of each source that does not copy a person."""

    time_s: float
    requests: list[tuple[str, Numbers, str]] = []
    feedback: FeedbackRecord | None = None
    speed: float = 1.0
    duration_s: float | None = None
    cut: bool = False
    ended: bool = False
    problem: str = ""
    wishes: list[ProposalRecord] = []


class Outcome(Record, frozen=True):
    stage: str
    target_rad: Numbers
    command_rad: list[float]
    positions: list[int]  # as sent, in servo steps
    measured_rad: Numbers  # of the twin at the tick's end; of a real robot, the last that was heard before it
    late_s: float
    latency_s: float
    phase: str | None = None
    supporting: tuple[bool, bool] | None = None
    margin_m: float | None = None
    fallen: bool = False
    notices: tuple[str, ...] = ()
    prop_poses: list[list[float]] = []  # of the header's props at the tick's end: x, y, z in metres, then w, x, y, z


class Totals(Record, frozen=True):
    """Up to and with this step, so that a file's last step describes it however it was cut off."""

    steps: int = 0
    frames: int = 0
    clip_s: float = 0.0
    people: tuple[int, ...] = ()


class Step(Record, frozen=True):
    index: int
    time_s: float  # since the session began
    totals: Totals
    frames: list[FrameRecord] = []
    inputs: InputsRecord | None = None
    outcome: Outcome | None = None


def to_json(record: Record) -> str:
    return msgspec.json.encode(record, enc_hook=lambda number: number.tolist()).decode()
