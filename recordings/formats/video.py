"""A video of people, through the webcam's models. They run once, on opening."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from recordings.clip import SAME_TIME_S, Clip, RecordingError
from recordings.footage import VideoFootage, stamped_frames, upright
from recordings.glitches import problems_in
from skeleton.body import Frame
from skeleton.sensors.errors import SensorError
from skeleton.sensors.picture import Image
from skeleton.sensors.progress import Advance, OnProgress, ignore_progress

_SHORTEST_STEP_S = 1 / 35  # faster video is thinned, which spares the model and loses nothing that a robot can copy
_QUICKTIME_ATOMS = (b"ftyp", b"moov", b"mdat", b"wide")  # MP4's too
_MATROSKA = b"\x1a\x45\xdf\xa3"
_WMV = b"\x30\x26\xb2\x75"
_MPEG = b"\0\0\x01\xba"
_ASSUMPTIONS = (
    "The joints are BlazePose's estimates from flat pictures; depth is weak.",
    "Distances take everybody to be 1.7 m tall, and the camera to stand still and to see 60° along its longer side.",
    "The video is taken not to be mirrored.",
)


def recognises(head: bytes) -> bool:
    is_quicktime = head.startswith(b"\0") and head[4:8] in _QUICKTIME_ATOMS
    is_avi = head.startswith(b"RIFF") and head[8:12] == b"AVI "
    return is_quicktime or is_avi or head.startswith((_MATROSKA, _WMV, _MPEG))


def read(
    path: Path,
    *,
    format: str | None,
    fps: float | None,
    model_dir: Path | None = None,
    on_progress: OnProgress = ignore_progress,
    heavy_model: bool = False,
) -> Clip:
    """A video has its own clock, so `fps` is not used."""
    try:
        from skeleton.sensors.vision.figure import pixels_of
        from skeleton.sensors.vision.film import FilmTracker
        from skeleton.sensors.vision.scene import Models

        models = Models.load(model_dir, on_progress, heavy=heavy_model)
    except SensorError as error:
        raise RecordingError(f"{path}: {error}") from None
    tracker = FilmTracker(models)
    stamps_s = array("d")
    problems: list[str] = []
    with on_progress("Finding the people", "frames") as advance:
        for stamp_s, image in _images(path, problems, advance):
            stamps_s.append(stamp_s)
            tracker.add(image, stamp_s - stamps_s[0])
    figures = tracker.finish()
    frames = [
        Frame(stamp_s - stamps_s[0], tuple(figure.body for figure in shown))
        for stamp_s, shown in zip(stamps_s, figures, strict=True)
    ]
    people = sorted({body.person_id for frame in frames for body in frame.bodies})
    if not people:
        raise RecordingError(f"{path}: no person was found in the video. Film people well lit, with heads in view.")
    if empty := sum(not frame.bodies for frame in frames):
        problems.append(f"Nobody is tracked in {empty} of {len(frames)} frames.")
    if models.hand is None:
        problems.append(f"No hands are tracked, since {model_dir} lacks their models. Omit --model to fetch them.")

    def stream(start_s: float) -> Iterator[Frame]:
        return islice(frames, bisect_left(frames, start_s - SAME_TIME_S, key=lambda frame: frame.time_s), None)

    joint_pixels, hand_pixels = zip(*map(pixels_of, figures), strict=True)
    return Clip(
        path=path,
        format="video",
        frame_count=len(frames),
        duration_s=frames[-1].time_s,
        people=tuple(people),
        assumptions=_ASSUMPTIONS,
        problems=(*problems, *problems_in(frames)),
        stream=stream,
        footage=VideoFootage(path.resolve(), stamps_s, joint_pixels, stamps_s[0], hand_pixels),
    )


def _images(path: Path, problems: list[str], advance: Advance) -> Iterator[tuple[float, Image]]:
    """Upright pictures, with stamps that rise. A video that breaks off adds to `problems`."""
    import av

    first_s = None
    last_s = -math.inf
    try:
        for done, (stamp_s, frame, total) in enumerate(stamped_frames(path), start=1):
            advance(done, total)
            if stamp_s - last_s < _SHORTEST_STEP_S:
                continue
            if first_s is None:
                first_s = stamp_s
            last_s = stamp_s
            yield stamp_s, upright(frame)
    except av.FFmpegError:
        if first_s is not None:
            problems.append(f"The video is damaged after {last_s - first_s:.1f} s, and the rest was dropped.")
    if first_s is None:
        raise RecordingError(f"{path}: holds no video that can be decoded. Copy it again, or save it as MP4.")
