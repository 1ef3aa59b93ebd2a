"""Finds the recordings in folders."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from recordings.formats.pairs import angles_file_of, positions_file_of
from recordings.sound import SOUND_SUFFIXES

_NOTES = re.compile(
    r"(readme|manifest|licen[cs]e|copying|changelog)([^a-z].*)?|desktop\.ini|thumbs\.db|__macosx|~\$.*"
    r"|.*\.(md|rst|pdf|docx?|html?|toml|ya?ml|py|m|png|jpe?g|svg|bak)",
    re.IGNORECASE,
)


def find_clips(
    paths: Iterable[Path], *, but_for: Path | None = None, also: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """Files as given, and what folders hold but for notes, pictures, sounds, hidden files and the angles of a pair.

    `also` picks out files that would be taken for notes.
    """
    clips: list[Path] = []
    for path in paths:
        clips += _walk(path, but_for, also) if path.is_dir() else [path]
    return list(dict.fromkeys(clips))


def files_of(clip: Path) -> list[Path]:
    """The clip's own file and, where a take is stored as two, the other one."""
    halves = [angles_file_of(clip), positions_file_of(clip)]
    return [clip, *filter(None, halves)]


def _walk(folder: Path, but_for: Path | None, also: Callable[[Path], bool]) -> Iterator[Path]:
    for path in sorted(folder.glob("*")):
        if path.name.startswith(".") or path.suffix.lower() in SOUND_SUFFIXES:
            continue
        if _NOTES.fullmatch(path.name) and not also(path):
            continue
        if path.is_dir():
            passed_over = but_for is not None and path.resolve() == but_for.resolve()
            if not passed_over and not path.is_symlink():  # a link may lead in a circle
                yield from _walk(path, but_for, also)
        elif path.is_file() and not positions_file_of(path):
            yield path
