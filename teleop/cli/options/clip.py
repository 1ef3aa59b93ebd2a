"""The options that say how a recording is read, and which part of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.sensor import HeavyModel, ModelDir, pose_model_files
from teleop.cli.options.times import typed_time_s
from teleop.errors import InputError

if TYPE_CHECKING:
    from recordings import Clip
    from robots.description.robot import Robot
    from teleop.motions.track import Track

DEMO = Path("demo")
WALKING_DEMO = Path("demo-walk")

Start = Annotated[
    float | None,
    typer.Option(
        "--start", metavar="TIME", parser=typed_time_s, help="Use it from this time on, such as 75.5 or 1:15."
    ),
]
End = Annotated[
    float | None,
    typer.Option("--end", metavar="TIME", parser=typed_time_s, help="Use it up to this time."),
]
PersonId = Annotated[
    int | None, typer.Option("--person", metavar="ID", help="Keep only this person. `inspect` lists the ids.")
]


def is_demo(path: Path) -> bool:
    return path in (DEMO, WALKING_DEMO) and not path.exists()


def is_motion(path: Path) -> bool:
    """A file of that very name comes before a stored motion's name."""
    from teleop.motions.library import MOTION_SUFFIXES, is_stored_motion

    if path.is_file():
        return path.suffix.lower() in MOTION_SUFFIXES
    return not is_demo(path) and is_stored_motion(str(path))


@dataclass(frozen=True)
class ClipOptions:
    format: o.Format = None
    fps: o.Fps = None
    model: ModelDir = None
    start: Start = None
    end: End = None
    person: PersonId = None
    heavy: HeavyModel = False

    def open(self, path: Path) -> "Clip":
        """The part that was asked for. A part of a session is a plain clip of its skeletons."""
        from recordings.excerpt import excerpt_clip

        if self.start is None and self.end is None and self.person is None:
            return self.open_whole(path)
        start_s, end_s = self.span_s()
        return excerpt_clip(self.open_whole(path), start_s=start_s, end_s=end_s, person=self.person)

    def open_to_play(self, path: Path, robot: "Robot") -> "Clip | Track":
        """A recording or a motion."""
        from teleop.motions.library import likely_motion

        misspelt = not (path.exists() or is_demo(path)) and likely_motion(str(path))
        return self.open_motion(path, robot) if is_motion(path) or misspelt else self.open(path)

    def open_motion(self, path: Path, robot: "Robot") -> "Track":
        from teleop.motions.draft_file import open_as_saved

        if self.person is not None:
            raise InputError(f"{path}: a motion has no people to choose from. Leave out --person.")
        return self.part_of(open_as_saved(str(path), robot))

    def part_of(self, track: "Track") -> "Track":
        from teleop.motions.edit import trimmed

        return track if self.start is None and self.end is None else trimmed(track, *self.span_s())

    def open_whole(self, path: Path) -> "Clip":
        from recordings import open_clip
        from teleop.cli.progress_bar import draw_progress
        from teleop.demo.clip import scripted_clip, walking_clip

        if is_demo(path):
            return scripted_clip() if path == DEMO else walking_clip()
        if is_motion(path):
            raise InputError(
                f"{path}: this is a robot's motion, and holds no person. `teleop play`, `check` and `retarget` take it."
            )
        return open_clip(
            path,
            format=self.format,
            fps=self.fps,
            model_dir=self.model,
            heavy_model=self.heavy,
            on_progress=draw_progress,
        )

    def files(self, clips: Iterable[Path]) -> list[Path]:
        """All that is read to open these."""
        from recordings.folders import files_of
        from recordings.formats.layouts import is_layout_file
        from teleop.motions.library import files_of_motion

        takes = []
        for clip in clips:
            if not is_demo(clip):
                takes += files_of_motion(str(clip)) if is_motion(clip) else files_of(clip)
        layouts = [Path(self.format)] if self.format and is_layout_file(self.format) else []
        return [*takes, *layouts, *pose_model_files(self.model)]

    def uncut(self) -> "ClipOptions":
        """Without --start and --end, for a command that applies them itself. --person still holds."""
        return replace(self, start=None, end=None)

    def span_s(self) -> tuple[float, float]:
        start_s = self.start or 0.0
        end_s = math.inf if self.end is None else self.end
        if end_s <= start_s:
            raise InputError(
                f"--end {end_s:g} is not after --start {start_s:g}. Both count from the recording's start."
            )
        return start_s, end_s
