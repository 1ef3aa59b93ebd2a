"""What a scan found, in words that end with what to do next."""

from collections.abc import Sequence

from robots.buses.discovery import Found, resembles, tells_ids


def describe(found: Found, port: str, *, make: str | None = None) -> list[str]:
    """`make` is the known make that has these servos, if one does."""
    heading = f"{found.protocol} at {found.baud} baud"
    if found.controller:
        heading += f", through: {found.controller}"
    if found.ids:
        noun = "servos" if len(found.ids) > 1 else "servo"
        servos = f"{len(found.ids)} {noun}, id {_as_ranges(found.ids)}"
    elif tells_ids(found.protocol):
        return [heading, "No servo answered. Check the battery and the servo cables."]
    else:
        servos = "The board cannot tell which servos it has."
    return [heading, servos, *(_suggested_robots(found, port) or [_how_to_add(make)])]


def _suggested_robots(found: Found, port: str) -> list[str]:
    lines = []
    for name, missing in resembles(found):
        if missing:
            lines.append(f"Looks like {name}, but for {', '.join(missing)}. Check the cable into the first of them.")
        else:
            lines.append(f"Looks like {name}. Use: --robot {name} --port {port}")
    return lines


def _how_to_add(make: str | None) -> str:
    if make:
        return f"Looks like {make}. Make its robot file from its maker's model: teleop robot new MODEL --make {make}"
    return "No built-in robot has these servos. Describe yours with `teleop robot new`; see its --make."


def _as_ranges(sorted_ids: Sequence[int]) -> str:
    """Such as 0-4, 7."""
    runs: list[list[int]] = []
    for servo in sorted_ids:
        if runs and servo == runs[-1][-1] + 1:
            runs[-1].append(servo)
        else:
            runs.append([servo])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
