"""Writes a session as MCAP with the `ros2` profile, in chunks that each stand alone."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from mcap.writer import Writer

from recordings.session.ros_types import SKELETON_TOPICS, TYPES, message, skeleton_messages, to_cdr
from recordings.session.schema import (
    METADATA,
    STEP_TOPIC,
    VERSION,
    FrameRecord,
    InputsRecord,
    Outcome,
    SessionHeader,
    Step,
    Totals,
    to_json,
)
from skeleton.body import Frame

CHUNK_S = 0.5
_MOST_CHUNK_BYTES = 16 << 20  # reached only by views that are still being drawn after the last tick
_ACROSS_A_CUT_S = 1 / 30
_MOST_PEOPLE = 64  # that are listed; the frames keep everyone


class SessionWriter:
    """Give each tick's messages to `add`, and then the tick to `add_step`."""

    def __init__(self, file: BinaryIO, header: SessionHeader, topics: Mapping[str, str], *, start_ns: int = 0) -> None:
        """`topics` gives the message type of each."""
        self._file = file
        self._start_ns = start_ns
        writer = Writer(file, chunk_size=_MOST_CHUNK_BYTES)
        writer.start(profile="ros2", library="kinect-teleop")
        writer.add_metadata(METADATA, {"version": str(VERSION), "header": to_json(header)})
        topics = {STEP_TOPIC: "std_msgs/msg/String", **topics}
        schemas = {}
        for kind in dict.fromkeys(topics.values()):
            definition, _ = TYPES.generate_msgdef(kind, ros_version=2)
            schemas[kind] = writer.register_schema(name=kind, encoding="ros2msg", data=definition.encode())
        self._writer = writer
        self._channels = {
            topic: writer.register_channel(topic, "cdr", schemas[kind], {"offered_qos_profiles": ""})
            for topic, kind in topics.items()
        }
        self._totals = Totals()
        self._offset_s: float | None = None
        self._flushed_s = -math.inf  # the first step is a chunk by itself, so that a file opens from then on

    def time_ns(self, time_s: float) -> int:
        return self._start_ns + round(time_s * 1e9)

    def add(self, time_s: float, messages: Iterable[tuple[str, Any]]) -> None:
        time_ns = self.time_ns(time_s)
        for topic, ros_message in messages:
            data = to_cdr(ros_message)
            self._writer.add_message(self._channels[topic], log_time=time_ns, data=data, publish_time=time_ns)

    def add_step(
        self,
        index: int,
        time_s: float,
        frames: Sequence[Frame],
        inputs: InputsRecord | None = None,
        outcome: Outcome | None = None,
    ) -> None:
        if inputs and inputs.cut:
            self._offset_s = None
        records = self._count_in(frames)
        step = Step(index=index, time_s=time_s, totals=self._totals, frames=records, inputs=inputs, outcome=outcome)
        self.add(time_s, [(STEP_TOPIC, message("std_msgs/msg/String", data=to_json(step)))])
        if time_s - self._flushed_s >= CHUNK_S:
            self._flushed_s = time_s
            self._writer.flush()  # type: ignore[no-untyped-call]
            if inputs:  # unlike a conversion, a session cannot be had again after a power cut
                os.fsync(self._file.fileno())

    def finish(self) -> None:
        self._writer.finish()  # type: ignore[no-untyped-call]

    def _count_in(self, frames: Sequence[Frame]) -> list[FrameRecord]:
        """Adds a step's frames to the totals, and gives each a time that rises through seeks and loops."""
        count = self._totals.frames
        clip_s = self._totals.clip_s
        people = self._totals.people
        records = []
        for frame in frames:
            if self._offset_s is None or frame.time_s + self._offset_s <= clip_s:
                resumes_s = clip_s + _ACROSS_A_CUT_S if count else 0.0
                self._offset_s = resumes_s - frame.time_s
            count += 1
            clip_s = frame.time_s + self._offset_s
            everyone = {body.person_id for body in frame.bodies}.union(people)
            people = tuple(sorted(everyone)[:_MOST_PEOPLE])
            records.append(FrameRecord.of(frame, clip_s))
        self._totals = Totals(steps=self._totals.steps + 1, frames=count, clip_s=clip_s, people=people)
        return records


def write_mcap(frames: Iterable[Frame], path: Path) -> None:
    """A session of skeletons alone."""
    with path.open("wb") as file:
        writer = SessionWriter(file, SessionHeader(), SKELETON_TOPICS)
        for index, frame in enumerate(frames):
            for body in frame.bodies[:1]:
                writer.add(frame.time_s, skeleton_messages(body, writer.time_ns(frame.time_s)))
            writer.add_step(index, frame.time_s, [frame])
        writer.finish()
