"""Makes new tracks out of others: a part of one, several in a row, one with fewer keys, or one with a sound."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from balance.report import FloorPose
from recordings.sound import Soundtrack
from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.errors import InputError
from teleop.motions.spline import Spline
from teleop.motions.thinning import through_few_keys
from teleop.motions.timing import in_time
from teleop.motions.track import TOLERANCE_RAD, Track, limited, travel_time_s

_SAMPLE_S = 0.02
_SHORTEST_GAP_S = 0.1
_SAME_TIME_S = 0.002
_MOST_JOIN_SHARE = 0.4  # of a part, at either end, that a join may take


def thinned(track: Track, tolerance_rad: float) -> Track:
    spline = track.spline
    span_s = (float(spline.times_s[0]), track.duration_s)
    fewer = _refitted(track, span_s, tolerance_rad, kept_s=spline.times_s[list(track.walks)])
    return fewer if len(fewer.spline.times_s) < len(spline.times_s) else track


def trimmed(track: Track, start_s: float, end_s: float) -> Track:
    """Its keys stay. More are added only to keep its shape where it is cut."""
    end_s = min(end_s, track.duration_s)
    if not start_s + _SAMPLE_S <= end_s:
        raise InputError(f"Nothing is left from {start_s:g} s to {end_s:g} s. Choose within {track.duration_s:.2f} s.")
    part = _refitted(track, (start_s, end_s), TOLERANCE_RAD / 2, kept_s=track.spline.times_s)
    spline = Spline(part.spline.times_s - start_s, part.spline.angles_rad)
    return replace(part, spline=spline, soundtrack=track.soundtrack.between(start_s, end_s))


def _refitted(track: Track, span_s: tuple[float, float], tolerance_rad: float, *, kept_s: Array) -> Track:
    """Over that span, with a key at each of the times `kept_s` that is within it."""
    start_s, end_s = span_s
    old_s = track.spline.times_s
    fixed_s = np.concatenate([[start_s], _inside(old_s, span_s), [end_s]])
    grid_s = np.linspace(start_s, end_s, math.ceil((end_s - start_s) / _SAMPLE_S) + 1)
    times_s = np.union1d(fixed_s, grid_s[np.abs(fixed_s[_nearest(fixed_s, grid_s)] - grid_s) > _SAME_TIME_S])
    kept = _nearest(times_s, _inside(kept_s, span_s))
    spline = through_few_keys(times_s, track.spline.at(times_s), tolerance_rad, kept=kept)
    walks = {
        int(_nearest(spline.times_s, old_s[key])): move
        for key, move in track.walks.items()
        if start_s <= old_s[key] <= end_s
    }
    return replace(track, spline=spline, walks=walks)


def _inside(times_s: Array, span_s: tuple[float, float]) -> Array:
    start_s, end_s = span_s
    return times_s[(times_s > start_s + _SAME_TIME_S) & (times_s < end_s - _SAME_TIME_S)]


def _nearest(rising_s: Array, times_s: Array) -> np.typing.NDArray[np.intp]:
    midpoints_s = (rising_s[:-1] + rising_s[1:]) / 2
    return midpoints_s.searchsorted(times_s)


def with_sound(robot: Robot, config: Config, track: Track, soundtrack: Soundtrack) -> Track:
    return replace(in_time(robot, config, track), soundtrack=soundtrack)


def with_still_legs(robot: Robot, track: Track) -> Track:
    keys_rad = track.spline.angles_rad.copy()
    keys_rad[:, robot.leg_joints] = robot.stand_rad[robot.leg_joints]
    return replace(track, spline=Spline(track.spline.times_s, keys_rad), walks={})


def held_until(track: Track, time_s: float) -> Track:
    """With its last pose kept up to that time, if that is later than its end."""
    spline = track.spline
    if time_s <= track.duration_s:
        return track
    keys_rad = np.vstack([spline.angles_rad, spline.angles_rad[-1]])
    return replace(track, spline=Spline(np.append(spline.times_s, time_s), keys_rad))


def standing_to(robot: Robot, soundtrack: Soundtrack) -> Track:
    """The stand, for as long as the sound lasts: what a routine is made from, pose by pose."""
    spline = Spline(np.array([0.0, soundtrack.duration_s]), np.array([robot.stand_rad, robot.stand_rad]))
    return Track(spline, keeps_time=True, soundtrack=soundtrack)


def chained(robot: Robot, tracks: Sequence[Track], config: Config | None = None) -> Track:
    """One after another, with time to travel from each one's last pose to the next one's first."""
    if any(track.keeps_time for track in tracks):
        tracks = [in_time(robot, config or Config(), track) for track in tracks]
    starts_s = [0.0]
    for before, track in pairwise(tracks):
        first_s = float(track.spline.times_s[0])
        gap_s = max(_travel_s(robot, before, track), first_s, _SHORTEST_GAP_S)
        starts_s.append(starts_s[-1] + before.duration_s + gap_s - first_s)
    return _joined(robot, tracks, starts_s)


def chained_in_time(robot: Robot, tracks: Sequence[Track], config: Config) -> Track:
    """Each starts as the one before ends. The travel between them takes the place of some of both."""
    tracks = [in_time(robot, config, track) for track in tracks]
    starts_s = np.cumsum([0.0, *(track.duration_s for track in tracks[:-1])]).tolist()
    travels_s = [_travel_s(robot, before, track) for before, track in pairwise(tracks)]
    halves_s = [0.0, *(max(travel_s, _SHORTEST_GAP_S) / 2 for travel_s in travels_s), 0.0]
    parts = [_with_room(track, halves_s[index], halves_s[index + 1]) for index, track in enumerate(tracks)]
    whole = _joined(robot, parts, starts_s)
    return replace(whole, soundtrack=_in_turn(tracks, starts_s))


def _travel_s(robot: Robot, before: Track, after: Track) -> float:
    return travel_time_s(robot, after.spline.angles_rad[0] - before.spline.angles_rad[-1])


def _with_room(track: Track, before_s: float, after_s: float) -> Track:
    """Without so much of its start and end. A walk there starts at the nearest key that is left."""
    most_s = _MOST_JOIN_SHARE * track.duration_s
    span_s = (min(before_s, most_s), track.duration_s - min(after_s, most_s))
    part = _refitted(track, span_s, TOLERANCE_RAD, kept_s=track.spline.times_s)
    old_s = track.spline.times_s
    walks = {int(_nearest(part.spline.times_s, old_s[key])): move for key, move in track.walks.items()}
    return replace(part, walks=walks)


def _in_turn(tracks: Sequence[Track], starts_s: Sequence[float]) -> Soundtrack:
    """Each one's sound ends with it, but for the last one's."""
    sounds = [track.soundtrack.between(0.0, track.duration_s) for track in tracks[:-1]] + [tracks[-1].soundtrack]
    return sum((sound.delayed(start_s) for sound, start_s in zip(sounds, starts_s, strict=True)), Soundtrack())


def _joined(robot: Robot, tracks: Sequence[Track], starts_s: Sequence[float]) -> Track:
    """Each track's time 0 comes at its start."""
    times_s = np.concatenate([track.spline.times_s + start_s for track, start_s in zip(tracks, starts_s, strict=True)])
    keys_rad = np.concatenate([track.spline.angles_rad for track in tracks])
    walks: dict[int, FloorPose] = {}
    first_key = 0
    for track in tracks:
        walks |= {first_key + key: move for key, move in track.walks.items()}
        first_key += len(track.spline.times_s)
    recorded = any(track.recorded for track in tracks)
    keeps_time = tracks[0].keeps_time
    distinct_notes = dict.fromkeys(track.note for track in tracks if track.note)
    return Track(
        limited(robot, times_s, keys_rad, recorded=recorded, keeps_time=keeps_time),
        note=" ".join(distinct_notes),
        compliant=any(track.compliant for track in tracks),
        recorded=recorded,
        walks=walks,
        keeps_time=keeps_time,
        soundtrack=_in_turn(tracks, starts_s),
    )
