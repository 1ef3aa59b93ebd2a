"""Finds the records of a text file in one pass, and reads any of them later, without holding the file."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from recordings.clip import RecordingError

LARGEST_BYTES = 4_000_000_000
LARGEST_REARRANGED_BYTES = 30_000_000  # of a file that must be sorted or rewritten in memory
MOST_RECORDS = 2_000_000
_CHUNK_BYTES = 1 << 20
_BINARY_WITHIN_BYTES = 1024  # a zero byte this early is not text
_LINE = re.compile(rb"[^\n]+")

# Pieces of the patterns that `TextFile.scan` takes. A row of data holds a number and is no comment or total.
IS_DATA = rb"(?!#[^A-Z]|//|\"?(?i:total|sum|mean|average)\b)(?=[^\n\d]*+\d|[^\n]*?(?i:\bnan\b|\binf))"
REST_OF_ROW = rb'[^\n]*+\n++(?:[ \t,;|"]++\n++)*+'  # with the empty rows after it


class TextLine(NamedTuple):
    offset: int  # in bytes
    text: str


@dataclass(frozen=True)
class TextFile:
    """A file read by byte offsets. Any kind of line end arrives as one or two line feeds."""

    path: Path
    rewritten: bytes | None = field(default=None, repr=False)  # read in place of the file, if it had to be mended

    def __post_init__(self) -> None:
        if self.path.stat().st_size > LARGEST_BYTES:
            raise RecordingError(
                f"{self.path}: is larger than {LARGEST_BYTES / 1e9:g} GB. Split it into shorter takes."
            )

    def first_lines(self, count: int) -> list[TextLine]:
        """The first lines that are not blank."""
        with self._open() as file:
            head = file.read(_CHUNK_BYTES).replace(b"\r", b"\n")
        if b"\0" in head[:_BINARY_WITHIN_BYTES]:
            raise RecordingError(
                f"{self.path}: is not UTF-8 text or a known binary recording. If it is a table, save it as CSV UTF-8."
            )
        lines: list[TextLine] = []
        for line in _LINE.finditer(head, bom_length(head)):
            if len(lines) == count or line.end() == _CHUNK_BYTES:
                break
            if line[0].strip():
                lines.append(TextLine(line.start(), _decode(line[0])))
        return lines

    def scan(self, pattern: bytes, start: int) -> Iterator[tuple[int, int, tuple[bytes | None, ...]]]:
        """The start, end and groups of each run of whole lines that matches."""
        record = re.compile(b"^" + pattern, re.MULTILINE)
        count = 0
        rest = b""
        with self._open() as file:
            file.seek(start)
            while True:
                chunk = file.read(_CHUNK_BYTES)
                buffer = rest + (chunk.replace(b"\r", b"\n") or b"\n")
                done = buffer.rfind(b"\n") + 1
                found = list(record.finditer(buffer, 0, done))
                if chunk and found:
                    done = found.pop().start()  # it may go on in the next chunk
                count += len(found)
                if count > MOST_RECORDS:
                    raise RecordingError(f"{self.path}: has over {MOST_RECORDS:,} frames. Split it into shorter takes.")
                for match in found:
                    yield start + match.start(), start + match.end(), match.groups()
                if not chunk:
                    return
                start += done
                rest = buffer[done:]
                if len(rest) > _CHUNK_BYTES:
                    raise RecordingError(f"{self.path}: has a frame of over 1 MB. Check that it is a whole recording.")

    def read(self, spans: Iterable[Sequence[int]]) -> Iterator[str]:
        """The text between each start and end."""
        try:
            with self._open() as file:
                for start, end in spans:
                    file.seek(start)
                    yield _decode(file.read(end - start).replace(b"\r", b"\n"))
        except OSError as error:
            raise RecordingError(f"{self.path}: can no longer be read ({error.strerror}). Open it again.") from error

    def _open(self) -> BinaryIO:
        return self.path.open("rb") if self.rewritten is None else io.BytesIO(self.rewritten)


def bom_length(head: bytes) -> int:
    """The bytes to skip before the text starts."""
    return len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0


def _decode(data: bytes) -> str:
    return data.decode("utf-8", errors="replace")
