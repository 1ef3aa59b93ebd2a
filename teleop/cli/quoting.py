"""Writes a name into a command that the user is to copy."""

import re
from pathlib import Path

_PLAIN = re.compile(r"[\w./\\:@+=,~-]+")


def quoted(word: str | Path) -> str:
    """In double quotes if it needs any, since cmd, PowerShell and sh all know those."""
    return str(word) if _PLAIN.fullmatch(str(word)) else f'"{word}"'
