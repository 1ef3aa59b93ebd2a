"""Records a session from another process, so that no disk can delay or stop the robot."""

import errno
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import msgspec

from recordings.clip import RecordingError
from recordings.session.reader import Session
from recordings.session.schema import PICTURE_TOPIC, PIXELS_TOPIC, SENSOR_VIEW, SessionHeader, picture_topic
from robots.description.robot import Robot
from skeleton.sensors.picture import Picture
from teleop.control.tick import Inputs, Proposal, Source, Tick
from teleop.errors import OutputError
from teleop.records.destinations import Destinations
from teleop.records.output_kinds import SESSION
from teleop.records.view_pictures import ViewInbox, ViewPicture, jpeg_of
from teleop.runtime.channel import Channel
from teleop.runtime.picture import PictureHandle
from teleop.runtime.worker import ParentLink, Worker, WorkerError

if TYPE_CHECKING:
    from recordings.session.writer import SessionWriter

_BACKLOG_BYTES = 32 << 20  # over a minute of ticks
_SLOW_DISK_S = 30.0
_POLL_S = 0.01

ViewChannels = Mapping[str, Channel[ViewPicture]]  # by the view's name


class _TappedSource:
    """A source whose last proposal can be looked at."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.last = Proposal()

    def propose(self, inputs: Inputs, previous: Tick | None, dt_s: float) -> Proposal:
        self.last = self._source.propose(inputs, previous, dt_s)
        return self.last


class Recorder:
    """Entering proves that the file can be written. One that is to be overwritten is kept until the first tick.

    The file is written in place, not aside and then renamed: a session that is cut off must still replay.
    """

    def __init__(
        self,
        robot: Robot,
        path: Path,
        *,
        overwrite: bool,
        picture: PictureHandle | None = None,
        views: ViewChannels | None = None,
    ) -> None:
        """Whatever feeds the `views` must finish before this is left."""
        self._views = views or {}
        self._path = path
        self._overwrite = overwrite
        work = partial(_record, robot=robot, path=path, overwrite=overwrite, camera=picture, views=self._views)
        self._worker = Worker(work, patience_s=_SLOW_DISK_S, capacity_bytes=_BACKLOG_BYTES)
        self._tapped: list[_TappedSource] = []
        self._lost = False

    def __enter__(self) -> Self:
        Destinations((), overwrite=self._overwrite).claim(self._path, SESSION)
        try:
            self._worker.start()
        except WorkerError as error:
            raise OutputError(f"{self._path}: the recorder did not start: {error}. Run `teleop doctor`.") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def begin(self, header: SessionHeader, sources: Sequence[Source]) -> list[Source]:
        """The sources to use. Copying a person is worked out again in a replay; other proposals are stored."""
        count = len(sources) - 1 if header.copying else len(sources)
        self._tapped = [_TappedSource(source) for source in sources[:count]]
        self._worker.put((header, time.time_ns()))
        return [*self._tapped, *sources[count:]]

    def observe(self, tick: Tick) -> None:
        self._worker.replies()
        self._lost = self._worker.ended
        if self._lost:
            for channel in self._views.values():
                channel.close()
        else:
            self._worker.put((tick, [source.last for source in self._tapped], time.perf_counter()))

    @property
    def notice(self) -> str:
        """Why the file is not the whole session, if it is not."""
        if self._worker.failure or self._lost:
            cause = self._worker.failure or "its process ended"
            return f"{self._path}: recording stopped: {cause}. What was written still replays. Check the disk's space."
        if self._worker.dropped:
            return f"{self._path}: the disk is too slow, and ticks are missing. Record to another."
        return ""


def _record(
    parent: ParentLink, *, robot: Robot, path: Path, overwrite: bool, camera: PictureHandle | None, views: ViewChannels
) -> None:
    from recordings.session.writer import SessionWriter
    from teleop.records.codec import inputs_record, outcome_record
    from teleop.records.ros_messages import TOPICS, TickMessages

    messages = TickMessages(robot)
    parent.ready()
    received = iter(parent)
    header, start_ns = next(received, (None, 0))
    first = next(received, None)
    if header is None or first is None:
        return
    topics = dict(TOPICS)
    if camera:
        topics[PICTURE_TOPIC] = "sensor_msgs/msg/CompressedImage"
        topics[PIXELS_TOPIC] = "std_msgs/msg/String"
    topics |= dict.fromkeys(map(picture_topic, views), "sensor_msgs/msg/CompressedImage")
    inboxes = {name: ViewInbox(channel) for name, channel in views.items()}
    with _session_file(path, overwrite=overwrite) as file:
        writer = SessionWriter(file, header, topics, start_ns=start_ns)
        writer.add(0.0, [messages.description()])
        stored = None
        for message in _polled(first, parent):
            if message is None:
                _add_views(writer, inboxes)
                continue
            tick, proposals, clock_s = message
            for inbox in inboxes.values():
                inbox.note_tick(session_s=tick.time_s, clock_s=clock_s)
            time_ns = writer.time_ns(tick.time_s)
            writer.add(tick.time_s, messages.of(tick, time_ns))
            picture = camera.latest() if camera else None
            if picture and picture is not stored:
                stored = picture
                writer.add(tick.time_s, [(PICTURE_TOPIC, _compressed(jpeg_of(picture.rgb), SENSOR_VIEW, time_ns))])
                writer.add(tick.time_s, [(PIXELS_TOPIC, _joint_pixels(picture))])
            inputs = inputs_record(tick.inputs, proposals)
            outcome = outcome_record(robot, tick, tick.twin)
            writer.add_step(tick.index, tick.time_s, tick.inputs.frames, inputs, outcome)
            _add_views(writer, inboxes)
        _add_views(writer, inboxes)
        writer.finish()


def _polled(first: Any, parent: ParentLink) -> Iterator[Any]:
    """Every message, with None whenever there is none: a view may still be drawing after the last tick."""
    yield first
    while True:
        was_open = parent.open
        message = parent.take()
        if message is None:
            if not was_open:
                return
            time.sleep(_POLL_S)
        yield message


def _add_views(writer: "SessionWriter", inboxes: Mapping[str, ViewInbox]) -> None:
    for name, inbox in inboxes.items():
        for time_s, jpeg in inbox.due():
            writer.add(time_s, [(picture_topic(name), _compressed(jpeg, name, writer.time_ns(time_s)))])


@contextmanager
def _session_file(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """One that fails before it holds a tick is removed: it would not open, and would block the next try."""
    if not overwrite and path.is_file() and path.stat().st_size:
        raise FileExistsError(errno.EEXIST, "another program has just written this file")
    file = path.open("wb")
    try:
        with file:
            yield file
    except Exception:
        if path.is_file() and not _opens(path):
            path.unlink()
        raise


def _opens(path: Path) -> bool:
    with suppress(RecordingError):
        Session(path)
        return True
    return False


def _joint_pixels(picture: Picture) -> Any:
    from recordings.session.ros_types import message

    pixels = {person: rows.round(1).tolist() for person, rows in picture.joint_pixels.items()}
    return message("std_msgs/msg/String", data=msgspec.json.encode(pixels).decode())


def _compressed(jpeg: bytes, view: str, time_ns: int) -> Any:
    import numpy as np

    from recordings.session.ros_types import header, message

    data = np.frombuffer(jpeg, np.uint8)
    return message("sensor_msgs/msg/CompressedImage", header=header(time_ns, view), format="jpeg", data=data)
