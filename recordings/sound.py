"""Sound that goes with a recording or a motion: which parts of which files, and their samples."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recordings.clip import Clip, RecordingError
from recordings.footage import VideoFootage

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer, OutputContainer

RATE_HZ = 48_000
SOUND_SUFFIXES = (".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma")
_PRE_ROLL_S = 0.5  # decoded before a part, so that the codec has settled
_SMALLEST_GAP_S = 0.015  # frames nearer than this to following on do follow on: their stamps are rounded

Samples = NDArray[np.int16]  # (samples, 2): left and right, at RATE_HZ


@dataclass(frozen=True, kw_only=True, slots=True)
class SoundPart:
    """`length_s` of a file's sound, from `from_s` after its first sample, heard at `at_s`."""

    path: Path
    length_s: float
    from_s: float = 0.0
    at_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Soundtrack:
    """It holds no samples and no open file, so it can be handed to another process. With no parts it is false."""

    parts: tuple[SoundPart, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __add__(self, other: "Soundtrack") -> "Soundtrack":
        return Soundtrack(self.parts + other.parts)

    @property
    def duration_s(self) -> float:
        return max((part.at_s + part.length_s for part in self.parts), default=0.0)

    def delayed(self, by_s: float) -> "Soundtrack":
        return Soundtrack(tuple(replace(part, at_s=part.at_s + by_s) for part in self.parts))

    def between(self, start_s: float, end_s: float = math.inf) -> "Soundtrack":
        """What is heard in that span, with its time 0 at `start_s`."""
        parts = []
        for part in self.parts:
            first_s = max(part.at_s, start_s)
            length_s = min(part.at_s + part.length_s, end_s) - first_s
            if length_s * RATE_HZ >= 1:
                from_s = part.from_s + first_s - part.at_s
                parts.append(SoundPart(path=part.path, length_s=length_s, from_s=from_s, at_s=first_s - start_s))
        return Soundtrack(tuple(parts))

    def samples(self) -> Samples:
        """Silent between the parts, and from where a file is damaged or lost."""
        samples = np.zeros((round(self.duration_s * RATE_HZ), 2), np.int16)
        for part in self.parts:
            room = samples[round(part.at_s * RATE_HZ) : round((part.at_s + part.length_s) * RATE_HZ)]
            for start, block in _blocks(part.path, part.from_s):
                if start >= len(room):
                    break
                kept = block[max(-start, 0) : len(room) - start]
                room[max(start, 0) :][: len(kept)] = kept
        return samples


class _Extent(NamedTuple):
    start_s: float  # on the file's own clock, which its pictures share
    length_s: float


def open_sound(path: Path) -> Soundtrack:
    """All of the sound in a sound file or a video."""
    import av

    try:
        extent = _extent(path)
    except OSError as error:
        raise RecordingError(f"{path}: {error.strerror}. Check the path.") from error
    except (av.FFmpegError, ValueError):
        extent = None
    if extent is None:
        raise RecordingError(f"{path}: holds no sound that can be decoded. Save it as WAV, MP3, M4A, OGG or FLAC.")
    return Soundtrack((SoundPart(path=path.resolve(), length_s=extent.length_s),))


def soundtrack_of(clip: Clip) -> Soundtrack:
    """On the clip's time. Only a video has one."""
    footage = clip.footage
    extent = _extent(footage.path) if isinstance(footage, VideoFootage) else None
    if not (extent and isinstance(footage, VideoFootage)):
        return Soundtrack()
    whole = SoundPart(path=footage.path, length_s=extent.length_s, at_s=extent.start_s - footage.zero_s)
    return Soundtrack((whole,)).between(0.0, clip.duration_s)


def flac_bytes(samples: Samples) -> bytes:
    """Lossless, so that a sound may be cut and joined again and again."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="flac") as container:
        stream = container.add_stream("flac", RATE_HZ, layout="stereo")
        write_samples(container, stream, samples, first=0)
        container.mux(stream.encode(None))
    return file.getvalue()


def write_samples(container: "OutputContainer", stream: "AudioStream", samples: Samples, *, first: int) -> None:
    """`first` counts the samples that went before."""
    import av

    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="s16", layout="stereo")
    frame.sample_rate = RATE_HZ
    frame.pts = first
    container.mux(stream.encode(frame))


def _opened(path: Path) -> "InputContainer":
    import av

    # An absolute path, or FFmpeg would take a name with a colon in it for an address.
    return av.open(str(path.resolve()), metadata_errors="replace")


def _start_s(stream: "AudioStream") -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _extent(path: Path) -> _Extent | None:
    """By its packets, since a header's length may be missing or a guess."""
    with _opened(path) as file:
        for stream in file.streams.audio[:1]:
            ends = [packet.pts + (packet.duration or 0) for packet in file.demux(stream) if packet.pts is not None]
            if ends and stream.time_base and stream.codec_context:
                return _Extent(_start_s(stream), float(max(ends) * stream.time_base) - _start_s(stream))
    return None


def _blocks(path: Path, from_s: float) -> Iterator[tuple[int, Samples]]:
    """From a little before `from_s`, each with the number of its first sample, counted from there."""
    import av

    resampler = av.AudioResampler("s16", "stereo", RATE_HZ)
    following = None
    try:
        with _opened(path) as file:
            stream = file.streams.audio[0]
            zero_s = _start_s(stream) + from_s
            if from_s > _PRE_ROLL_S and stream.time_base:
                file.seek(math.floor((zero_s - _PRE_ROLL_S) / stream.time_base), stream=stream)
            for frame in file.decode(stream):
                for block in resampler.resample(frame):
                    stamped = (following or 0) if block.time is None else round((block.time - zero_s) * RATE_HZ)
                    if following is None or abs(stamped - following) > _SMALLEST_GAP_S * RATE_HZ:
                        following = stamped
                    yield following, np.asarray(block.to_ndarray(), np.int16).reshape(-1, 2)
                    following += block.samples
    except (av.FFmpegError, IndexError, ValueError):
        return
