"""What a data set of some sessions is to hold, which all of them must be able to give, and what it can train."""

from collections.abc import Sequence
from dataclasses import dataclass

from recordings.clip import RecordingError
from recordings.lerobot.film import Size, picture_size
from recordings.session.reader import Session
from recordings.session.schema import SENSOR_VIEW, PropRecord, RobotRecord, view_fps

_ADD_A_VIEW = "Record with --view front=1, for a webcam that sees the robot, or with --view front=twin."


@dataclass(frozen=True, kw_only=True)
class Contents:
    robot: RobotRecord
    fps: int
    sizes: dict[str, Size]  # of each view's video, by its name
    codec: str  # of those videos
    props: tuple[PropRecord, ...]  # whose poses are a feature
    notes: tuple[str, ...] = ()


def contents_of(
    sessions: Sequence[Session],
    *,
    views: Sequence[str] = (),
    size: Size | None = None,
    codec: str = "h264",
    objects: bool = True,
) -> Contents:
    """Without `views`, all that were recorded. Without a `size`, each has that of its first picture."""
    robot = _common_robot(sessions)
    names = list(dict.fromkeys(views)) or _usual_views(sessions)
    own_sizes = {name: _first_size(sessions, name) for name in names}
    rate_hz = min(session.header.settings["rate_hz"] for session in sessions)
    props = sessions[0].header.props if objects else ()
    notes = []
    if len({session.path.resolve() for session in sessions}) < len(sessions):
        notes.append("A session is named more than once, so its episodes are repeated.")
    if objects and any(session.header.props != props for session in sessions):
        props = ()
        notes.append("The objects' poses are left out, as the sessions do not all have the same objects.")
    if not views and SENSOR_VIEW not in names and all(session.has_pictures for session in sessions):
        notes.append(
            f"The camera that tracks the operator is left out. To keep it, name each --view, and {SENSOR_VIEW}."
        )
    return Contents(
        robot=robot,
        fps=view_fps(rate_hz) if names else round(rate_hz),
        sizes=dict.fromkeys(names, size) if size else own_sizes,
        codec=codec,
        props=props,
        notes=tuple(notes),
    )


def training_warning(contents: Contents) -> str:
    """Which of LeRobot's usual policies cannot learn from it, and what to do. Empty if they all can."""
    sizes = contents.sizes
    if not sizes and not contents.props:
        return (
            "This data set cannot train LeRobot's usual policies: ACT, Diffusion, SmolVLA and the like need a picture "
            f"of the robot's work. {_ADD_A_VIEW}"
        )
    if not sizes:
        return (
            "This data set has no pictures. ACT and Diffusion can learn from the objects' poses, but SmolVLA and the "
            f"like cannot. {_ADD_A_VIEW}"
        )
    if list(sizes) == [SENSOR_VIEW]:
        return (
            "The only pictures are from the camera that tracks the operator. Unless they show the robot's work, a "
            f"policy cannot learn the task from them. {_ADD_A_VIEW}"
        )
    if len(set(sizes.values())) > 1:
        listed = ", ".join(f"{name} is {width}x{height}" for name, (width, height) in sizes.items())
        return f"Diffusion cannot train on views of different sizes: {listed}. Export again with --size 640x480."
    return ""


def _common_robot(sessions: Sequence[Session]) -> RobotRecord:
    first = sessions[0].header.robot
    assert first, "`open_session` gives only those with a robot"
    for session in sessions:
        robot = session.header.robot
        if not robot or (robot.name, robot.joint_names) != (first.name, first.joint_names):
            raise RecordingError(f"{session.path}: is not of {first.name}, as the first is. Export each robot apart.")
    return first


def _usual_views(sessions: Sequence[Session]) -> list[str]:
    """The operator's camera only where there is no other: a policy that learnt to watch them is lost without them."""
    names = list(dict.fromkeys(name for session in sessions for name in session.header.views))
    if not names and any(picture_size(session, SENSOR_VIEW) for session in sessions):
        return [SENSOR_VIEW]
    return names


def _first_size(sessions: Sequence[Session], view: str) -> Size:
    """Every session must have pictures of it."""
    sizes = []
    for session in sessions:
        size = picture_size(session, view)
        if size is None:
            raise RecordingError(f"{session.path}: has no pictures from {view}. {_what_to_export(sessions)}")
        sizes.append(size)
    return sizes[0]


def _what_to_export(sessions: Sequence[Session]) -> str:
    names = [*sessions[0].header.views, SENSOR_VIEW]
    shared = [name for name in names if all(picture_size(session, name) for session in sessions)]
    if shared:
        return f"Choose from the views that every session has: {' '.join(f'--view {name}' for name in shared)}."
    return "Export it on its own, with no --view."
