"""`teleop inspect`: what a recording holds, and what is wrong with it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions, is_motion

if TYPE_CHECKING:
    from recordings import Clip


def inspect(clip: o.ClipArgument, reading: ClipOptions, as_json: o.Json = False) -> None:
    """Say what a recording holds, what was assumed in reading it, and what is wrong with it."""
    if is_motion(clip):
        _print_motion(clip, reading, as_json=as_json)
        return
    opened = reading.open(clip)
    fps = round((opened.frame_count - 1) / opened.duration_s, 2) if opened.duration_s else None
    facts = {
        "format": opened.format,
        "frames": opened.frame_count,
        "seconds": round(opened.duration_s, 3),
        "people": len(opened.people),
        "fps": fps,
    }
    run = _robots_run(opened)
    notes = {"assumptions": opened.assumptions, "problems": opened.all_problems()}
    if as_json:
        typer.echo(json.dumps({**facts, **run, "ids": opened.people, **notes}, indent=2))
        return
    if run and not opened.frame_count:  # nobody was copied, and zeros would make it look empty
        facts = {"format": opened.format, "people": 0}
    for name, value in facts.items():
        _print_row(name, "unknown" if value is None else value)
    if run:
        _print_run(run)
    if len(opened.people) > 1:
        _print_row("ids", f"{', '.join(map(str, opened.people))}: choose one with --person")
    for name, lines in notes.items():
        first, *others = lines or ["none"]
        _print_row(name, first)
        for line in others:
            _print_row("", line)


def _robots_run(clip: "Clip") -> dict[str, Any]:
    """Empty unless it is a session in which a robot moved."""
    from recordings.session.episodes import episode_spans_s
    from recordings.session.reader import SessionClip

    if not (isinstance(clip, SessionClip) and clip.session.header.robot):
        return {}
    session = clip.session
    last_s = session.last.time_s
    spans_s = [[round(start_s, 2), round(min(end_s, last_s), 2)] for start_s, end_s in episode_spans_s(session)]
    return {
        "robot": clip.session.header.robot.name,
        "simulated": not session.header.drove_real_robot,
        "session_s": round(last_s, 2),
        "episodes_s": spans_s,
        "views": session.header.views,
    }


def _print_run(run: dict[str, Any]) -> None:
    simulated = " (simulated)" if run["simulated"] else ""
    _print_row("robot", f"{run['robot']}{simulated}, for {run['session_s']:g} s")
    _print_row("episodes", len(run["episodes_s"]))
    for number, (start_s, end_s) in enumerate(run["episodes_s"], 1):
        _print_row("", f"{number}: {start_s:g} to {end_s:g} s")
    _print_row("views", ", ".join(f"{name} ({camera})" for name, camera in run["views"].items()) or "none")


def _print_motion(path: Path, reading: ClipOptions, *, as_json: bool) -> None:
    from teleop.motions.library import robot_of_motion

    robot = robot_of_motion(str(path))
    track = reading.open_motion(path, robot)
    facts = {
        "format": "motion",
        "robot": robot.name,
        "seconds": round(track.duration_s, 3),
        "key_poses": len(track.spline.times_s),
        "walks": len(track.walks),
        "keeps_time": track.keeps_time,
        "sound_s": round(track.soundtrack.duration_s, 3),
    }
    if as_json:
        typer.echo(json.dumps({**facts, "problems": track.problems}, indent=2))
        return
    for name, value in (facts | {"problems": track.note or "none"}).items():
        _print_row(name.replace("_", " "), value)


def _print_row(label: str, value: object) -> None:
    typer.echo(f"{label:<12} {value}")
