"""A time in a recording or a song, typed in seconds or as a media player shows it."""

import math
import re

import typer

_CLOCK_TIME = re.compile(
    r"(?:(?P<hours>[0-9]+):(?=[0-5][0-9]:))?(?P<minutes>[0-9]+):(?P<seconds>[0-5][0-9](\.[0-9]*)?)"
)


def typed_time_s(typed: str, *, earliest_s: float = 0.0) -> float:
    """The parser of `75.5`, `1:15.5` or `0:01:15.5`."""
    try:
        clock = _CLOCK_TIME.fullmatch(str(typed))
        time_s = _clock_time_s(clock) if clock else float(typed)
    except ValueError:
        time_s = math.nan
    if not math.isfinite(time_s):
        raise typer.BadParameter(
            f"{typed} is not a time. Give seconds, as in 75.5, or minutes and seconds, as in 1:15."
        )
    if time_s < earliest_s:
        raise typer.BadParameter(f"{typed} is too early. Give {earliest_s:g} or more.")
    return time_s


def _clock_time_s(clock: re.Match[str]) -> float:
    minutes = 60 * float(clock["hours"] or 0) + float(clock["minutes"])
    return 60 * minutes + float(clock["seconds"])
