"""Reads a session, finished or cut off. The library's own readers refuse the second kind, or cannot seek in it."""

import io
import struct
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata
from mcap.stream_reader import breakup_chunk

from recordings.clip import SAME_TIME_S, Clip, RecordingError
from recordings.glitches import GlitchSurvey
from recordings.session.schema import (
    METADATA,
    PICTURE_TOPIC,
    PIXELS_TOPIC,
    READABLE_VERSIONS,
    SENSOR_VIEW,
    STEP_TOPIC,
    JointPixels,
    SessionHeader,
    Step,
    picture_topic,
)
from skeleton.body import Frame
from skeleton.sensors.picture import Picture

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, length
_LARGEST_CHUNK_BYTES = 1 << 28
_CDR_STRING_START = 8  # four bytes on the encoding and four of length; then come the text and a zero
_STEP = msgspec.json.Decoder(Step)
_PIXELS = msgspec.json.Decoder(JointPixels)


class Session:
    """Holds the place of each chunk, and no open file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.finished = False
        self._chunks = array("q")
        self.header = self._header(self._index())
        self._channels = {record.topic: record.id for record in self._records(0) if isinstance(record, Channel)}
        last = self._last_step(len(self._chunks) - 1) if STEP_TOPIC in self._channels else None
        if last is None:
            raise RecordingError(f"{path}: the session was cut off or damaged in its first second. Record it again.")
        self.last = last

    @property
    def has_every_tick(self) -> bool:
        return self.last.totals.steps == self.last.index + 1

    @property
    def has_pictures(self) -> bool:
        return PICTURE_TOPIC in self._channels

    def steps(self, first_chunk: int = 0) -> Iterator[Step]:
        """Those of a damaged chunk are left out, which shows in `Step.index`."""
        for chunk in range(first_chunk, len(self._chunks)):
            yield from self._steps_in(chunk)

    def frames(self, start_s: float = 0.0) -> Iterator[Frame]:
        for step in self.steps(self._first_chunk(start_s)):
            for record in step.frames:
                if record.clip_s >= start_s - SAME_TIME_S:
                    yield record.frame(as_clip=True)

    def pictures(self, view: str = SENSOR_VIEW) -> Iterator[tuple[float, bytes]]:
        """A camera's JPEG pictures, each with its time since the session began."""
        return ((time_s, _jpeg_in(message)) for time_s, message in self._timed_messages(picture_topic(view)))

    def picture_times_s(self, view: str) -> list[float]:
        return [time_s for time_s, _ in self._timed_messages(picture_topic(view))]

    def _timed_messages(self, topic: str) -> Iterator[tuple[float, Message]]:
        if topic not in self._channels:
            return
        start_ns = next(self._messages(0, STEP_TOPIC)).log_time
        for chunk in range(len(self._chunks)):
            for message in self._messages(chunk, topic):
                yield (message.log_time - start_ns) / 1e9, message

    def clip_pictures(self, start_s: float = 0.0) -> Iterator[tuple[float, bytes, JointPixels]]:
        """From a little before `start_s`: the clip's time of the newest frame then, the JPEG, and its skeletons."""
        if not self.has_pictures:
            return
        for chunk in range(self._first_chunk(start_s), len(self._chunks)):
            steps = zip(self._messages(chunk, STEP_TOPIC), self._steps_in(chunk), strict=False)
            clip_s = {message.log_time: step.totals.clip_s for message, step in steps}
            pixels = self._joint_pixels_in(chunk)
            for message in self._messages(chunk, PICTURE_TOPIC):
                if message.log_time in clip_s:
                    yield clip_s[message.log_time], _jpeg_in(message), pixels.get(message.log_time, {})

    def _joint_pixels_in(self, chunk: int) -> dict[int, JointPixels]:
        """By their picture's time. Version 1 has none."""
        messages = self._messages(chunk, PIXELS_TOPIC) if PIXELS_TOPIC in self._channels else ()
        try:
            return {message.log_time: _PIXELS.decode(_text_in(message)) for message in messages}
        except msgspec.MsgspecError:
            return {}

    def _first_chunk(self, start_s: float) -> int:
        def reaches_start(chunk: int) -> bool:
            step = self._last_step(chunk)
            return step is not None and step.totals.clip_s >= start_s - SAME_TIME_S

        return bisect_left(range(len(self._chunks)), True, key=reaches_start) if start_s else 0

    def _index(self) -> dict[str, str]:
        """Notes where each chunk is and whether the file was finished, and returns the session's metadata."""
        facts: dict[str, str] = {}
        size_bytes = self.path.stat().st_size
        with self.path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise RecordingError(
                    f"{self.path}: is not a session. Make one with --record, as in `teleop replay CLIP --record`."
                )
            for opcode, start in _whole_records(file, size_bytes):
                if opcode == Opcode.CHUNK:
                    self._chunks.append(start)
                elif opcode == Opcode.METADATA and not facts:
                    try:
                        record = Metadata.read(ReadDataStream(file))
                    except Exception:  # as in `_records`
                        break
                    facts = record.metadata if record.name == METADATA else {}
                elif opcode == Opcode.FOOTER:
                    self.finished = True
        return facts

    def _header(self, facts: dict[str, str]) -> SessionHeader:
        if not facts:
            raise RecordingError(
                f"{self.path}: this MCAP file is not a teleop session, or its start is damaged. Make one with --record."
            )
        if facts.get("version") not in READABLE_VERSIONS:
            raise RecordingError(f"{self.path}: a session of version {facts.get('version')!r}. Update kinect-teleop.")
        try:
            return msgspec.json.decode(facts.get("header", ""), type=SessionHeader)
        except msgspec.MsgspecError as error:
            raise RecordingError(f"{self.path}: its header is damaged ({error}). Copy the file again.") from error

    def _records(self, chunk: int) -> list[McapRecord]:
        if chunk >= len(self._chunks):
            return []
        with self.path.open("rb") as file:
            file.seek(self._chunks[chunk])
            try:
                record = Chunk.read(ReadDataStream(file))
                if record.uncompressed_size >= _LARGEST_CHUNK_BYTES:
                    return []
                return breakup_chunk(record, validate_crc=True)
            except Exception:  # damage surfaces as an error of mcap, zstandard, struct or a codec
                return []

    def _messages(self, chunk: int, topic: str) -> Iterator[Message]:
        channel = self._channels[topic]
        messages = (record for record in self._records(chunk) if isinstance(record, Message))
        return (message for message in messages if message.channel_id == channel)

    def _steps_in(self, chunk: int) -> list[Step]:
        try:
            return [_STEP.decode(_text_in(message)) for message in self._messages(chunk, STEP_TOPIC)]
        except msgspec.MsgspecError:
            return []

    def _last_step(self, chunk: int) -> Step | None:
        """In this chunk, or the nearest sound one before it."""
        for earlier in range(chunk, -1, -1):
            if steps := self._steps_in(earlier):
                return steps[-1]
        return None


@dataclass(frozen=True)
class SessionFootage:
    session: Session
    zero_s: float = 0.0

    def starting_at(self, start_s: float) -> "SessionFootage":
        return SessionFootage(self.session, self.zero_s + start_s)

    def pictures(self, start_s: float = 0.0) -> Iterator[tuple[float, Picture]]:
        from PIL import Image

        with suppress(OSError):
            for time_s, jpeg, pixels in self.session.clip_pictures(self.zero_s + start_s):
                rgb = np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB"))
                joint_pixels = {person: np.array(rows, dtype=float) for person, rows in pixels.items()}
                yield time_s - self.zero_s, Picture(rgb, joint_pixels)


def _text_in(message: Message) -> bytes:
    return message.data[_CDR_STRING_START:].rstrip(b"\0")


def _jpeg_in(message: Message) -> bytes:
    from recordings.session.ros_types import TYPES

    picture = TYPES.deserialize_cdr(message.data, "sensor_msgs/msg/CompressedImage")
    return bytes(picture.data)  # type: ignore[attr-defined]


def _whole_records(file: BinaryIO, size_bytes: int) -> Iterator[tuple[int, int]]:
    """Each record's opcode and the offset of its content, at which the file then stands."""
    end = file.tell()
    while True:
        head = file.read(_RECORD.size)
        if len(head) < _RECORD.size:
            return
        opcode, length = _RECORD.unpack(head)
        start = end + _RECORD.size
        end = start + length
        if end > size_bytes or not opcode:  # a power cut can leave zeros
            return
        yield opcode, start
        file.seek(end)


@dataclass(frozen=True)
class SessionClip(Clip):
    """A session's skeletons, with the rest of it for those who can use more."""

    session: Session = field(kw_only=True, repr=False)


def recognises(head: bytes) -> bool:
    return head.startswith(MAGIC[:5])


def read(path: Path, *, format: str | None = None, fps: float | None = None) -> SessionClip:
    """A session has its own clock, so `fps` is not used."""
    session = Session(path)
    totals = session.last.totals
    problems = tuple(problems_of(session))

    def scan() -> tuple[str, ...]:
        survey = GlitchSurvey()
        lost = totals.steps
        for step in session.steps():
            lost -= 1
            for record in step.frames:
                survey.add(record.frame(as_clip=True).bodies)
        damage = [f"{lost} ticks are damaged, and were dropped."] if lost else []
        return (*problems, *damage, *survey.problems())

    return SessionClip(
        path=path,
        format="session",
        frame_count=totals.frames,
        duration_s=totals.clip_s,
        people=totals.people,
        assumptions=(),
        problems=problems,
        stream=session.frames,
        scan=scan,
        footage=SessionFootage(session) if session.has_pictures else None,
        session=session,
    )


def problems_of(session: Session) -> list[str]:
    """Those that show without reading every tick."""
    problems = []
    if not session.finished:
        problems.append(f"The session was cut off after {session.last.time_s:.1f} s. All before that is here.")
    if not session.has_every_tick:
        missing = session.last.index + 1 - session.last.totals.steps
        problems.append(f"{missing} ticks are missing: the disk could not keep up.")
    return problems


def open_session(path: Path) -> Session:
    """A session in which a robot moved, or `RecordingError`."""
    if not path.is_file():
        raise RecordingError(f"{path}: no such file. Name a session that --record wrote.")
    session = Session(path)
    if session.header.robot is None:
        raise RecordingError(f"{path}: holds only skeletons. Make a session of it with `teleop replay --record`.")
    return session
