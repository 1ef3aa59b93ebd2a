"""Makes a motion out of its sources and stores it, for `motion save`, `trim` and `chain`."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from recordings.sound import SOUND_SUFFIXES, open_sound
from robots.description.robot import Robot
from teleop.cli.options.clip import ClipOptions, is_demo
from teleop.cli.options.copying import CopyOptions
from teleop.cli.options.motion import SaveOptions
from teleop.cli.options.robot import RobotOptions
from teleop.config import Config
from teleop.errors import InputError
from teleop.evaluation.edge_notices import EdgeNotices
from teleop.motions.draft_file import has_unsaved_edits, open_as_saved
from teleop.motions.edit import chained, chained_in_time, standing_to, thinned, trimmed, with_sound
from teleop.motions.library import is_stored_motion, motion_file, path_to_save, save_track
from teleop.motions.motion_file import LONGEST_S
from teleop.motions.track import Track, usual_tolerance_rad
from teleop.records.destinations import Destinations
from teleop.records.input_files import robot_files
from teleop.records.output_kinds import SAVED
from teleop.run import run_offline
from teleop.scenario import motion_scenario
from teleop.teach.demonstration import clip_track

_UNNOTICED_S = 0.5
_ROUNDING_DEG = 0.05  # of an angle in the file


def save_edited(
    name: str,
    sources: Sequence[str],
    *,
    machine: RobotOptions,
    copying: CopyOptions,
    reading: ClipOptions,
    saving: SaveOptions,
    span_s: tuple[float, float] | None = None,
    keep_time: bool = False,
) -> None:
    destination = path_to_save(name, overwrite=saving.overwrite)
    robot, config = machine.load()
    if destination.exists() and has_unsaved_edits(name, robot):
        raise InputError(
            f"{name} has unsaved edits, which this would lose. Save or undo them in `teleop panel {name}`."
        )
    # With --overwrite a saved motion may be edited in place, since its last version is kept beside it.
    other_sources = [path for path in map(motion_file, sources) if path != destination]
    Destinations([*reading.files(other_sources), *robot_files(robot)]).claim(destination, SAVED)
    soundtrack = saving.soundtrack()  # before a video is tracked, which is slow
    config = copying.applied_to(config)
    end_s = span_s[1] if span_s else math.inf
    alone = len(sources) == 1
    tracks = [_track(source, robot, config, reading, saving, end_s=end_s, alone=alone) for source in sources]
    track = chained_in_time(robot, tracks, config) if keep_time else chained(robot, tracks, config)
    if span_s:
        track = trimmed(track, *span_s)
    if soundtrack is not None:
        track = with_sound(robot, config, track, soundtrack) if soundtrack else replace(track, soundtrack=soundtrack)
    track = replace(track, description=f"From {', '.join(Path(source).name for source in sources)}")
    saved = save_track(name, robot, track, overwrite=saving.overwrite)
    for remark in _remarks(robot, config, track, has_new_sound=bool(soundtrack)):
        print(remark, file=sys.stderr)
    print(f"Saved {saved.stem}, {_contents(track)}, in {saved}")


def _track(
    source: str, robot: Robot, config: Config, reading: ClipOptions, saving: SaveOptions, *, end_s: float, alone: bool
) -> Track:
    path = Path(source)
    asked_rad = None if saving.tolerance is None else math.radians(saving.tolerance - _ROUNDING_DEG)
    if path.suffix.lower() in SOUND_SUFFIXES:
        start_s, last_s = reading.span_s()
        soundtrack = open_sound(path).between(start_s, min(last_s, end_s))
        if not 0 < soundtrack.duration_s <= LONGEST_S:
            raise InputError(f"{path}: choose up to {LONGEST_S:g} s that are within it, with --start and --end.")
        return standing_to(robot, soundtrack)
    if is_stored_motion(source) or not _may_be_clip(path):
        track = open_as_saved(source, robot)
        track = reading.part_of(track) if alone else track  # in a chain, --start and --end are for the recordings
        return track if asked_rad is None else thinned(track, asked_rad)
    usual_rad = usual_tolerance_rad(robot) - math.radians(_ROUNDING_DEG)
    return clip_track(robot, config, reading.open(path), tolerance_rad=asked_rad or usual_rad, end_s=end_s)


def _remarks(robot: Robot, config: Config, track: Track, *, has_new_sound: bool) -> Iterator[str]:
    if track.note:
        yield track.note
    if has_new_sound and track.soundtrack.duration_s < track.duration_s - _UNNOTICED_S:
        yield f"The sound ends at {track.soundtrack.duration_s:.1f} s, and the rest is silent."
    if track.walks:
        edge = EdgeNotices()
        run_offline(motion_scenario(robot, replace(config, mirror=False, lead=None), [track]), [edge])
        yield from (f"When it is played: {notice}" for notice in sorted(edge.said))


def _may_be_clip(path: Path) -> bool:
    """Any other bare word is more likely a motion's name, misspelt."""
    return bool(path.suffix) or path.exists() or is_demo(path)


def _contents(track: Track) -> str:
    walks = f" and {len(track.walks)} walk{'s' * (len(track.walks) > 1)}" if track.walks else ""
    sound = " and its sound" if track.soundtrack else ""
    return f"{track.duration_s:.1f} s{walks}, as {len(track.spline.times_s)} key poses{sound}"
