"""Finds the clips that a command was given, and shows the progress and the errors of working through them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from recordings.folders import find_clips
from teleop.cli.failures import BAD_INPUT, explained
from teleop.errors import InputError
from teleop.motions.motion_file import holds_poses
from teleop.runtime.batch import run_batch

Result = TypeVar("Result")


class ClipError(InputError):
    """Whatever stopped one clip, in a line that names the clip."""

    def __init__(self, clip: Path, cause: Exception) -> None:
        line, self.status = explained(cause)
        line = line.removeprefix("Error: ")
        names_clip = line.startswith((f"{clip}:", f"{clip},"))
        super().__init__(line if names_clip else f"{clip}: {line}")


def clips_in(paths: Sequence[Path], *, but_for: Path | None = None) -> list[Path]:
    """Each once. `but_for` is a sub-folder to pass over, such as one with the output of an earlier run."""
    found = find_clips(paths, but_for=but_for, also=holds_poses)
    if not found:
        raise InputError(f"{paths[0]}: there are no recordings in this folder. Give a recording, or another folder.")
    return found


def for_each_clip(work: Callable[[Path], Result], paths: Sequence[Path]) -> Iterator[tuple[Path, Result | ClipError]]:
    """Each path with its result, in order, or with the error that it alone had. `work` must be picklable.

    With a single clip there is nothing to carry on to, so its error is raised.
    """
    if len(paths) == 1:
        yield paths[0], _alone(work, paths[0])
        return
    console = Console(stderr=True)
    with closing(run_batch(work, paths)) as results:
        for path in track(paths, "Clips", console=console, transient=True, disable=not console.is_terminal):
            result = next(results)
            if isinstance(result, Exception):
                yield path, ClipError(path, result)
            else:
                yield path, result


def _alone(work: Callable[[Path], Result], path: Path) -> Result:
    try:
        return work(path)
    except Exception as error:
        named = ClipError(path, error)
        if named.status != BAD_INPUT or str(named) == str(error):
            raise
        raise named from error
