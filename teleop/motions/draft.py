"""A motion that is being edited: its key poses, and every earlier state of them."""

from dataclasses import replace

import numpy as np

from robots.description.robot import Array, Robot
from teleop.errors import InputError
from teleop.motions.motion_file import LONGEST_S
from teleop.motions.spline import Spline
from teleop.motions.track import Track

CLOSEST_KEYS_S = 0.02  # a tick
_MOST_UNDO_STEPS = 200


class Draft:
    """Its track keeps time, and so always has a key at 0. Keys are named by their numbers, several by a range.

    Changes in a row that give the same `gesture`, such as those of one drag, are undone together.
    """

    def __init__(self, robot: Robot, track: Track) -> None:
        self._robot = robot
        self.track = track
        self._earlier: list[Track] = []
        self._undone: list[Track] = []
        self._gesture: object = None

    @property
    def times_s(self) -> Array:
        return self.track.spline.times_s

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def key_at(self, time_s: float) -> int | None:
        key = int(np.abs(self.times_s - time_s).argmin())
        return key if abs(self.times_s[key] - time_s) < CLOSEST_KEYS_S else None

    def change(self, track: Track, gesture: object = None) -> None:
        if gesture is None or gesture != self._gesture:
            self._earlier = [*self._earlier[1 - _MOST_UNDO_STEPS :], self.track]
        self._gesture = gesture
        self._undone = []
        self.track = track

    def undo(self) -> None:
        self._step(self._earlier, self._undone)

    def redo(self) -> None:
        self._step(self._undone, self._earlier)

    def _step(self, source: list[Track], destination: list[Track]) -> None:
        if source:
            destination.append(self.track)
            self.track = source.pop()
            self._gesture = None

    def set_key(self, time_s: float, angles_rad: Array, gesture: object = None) -> int:
        """Adds a key, or replaces the pose of the one that is there. Returns its number."""
        times_s = self.times_s
        keys_rad = self.track.spline.angles_rad.copy()
        walks = self.track.walks
        key = self.key_at(time_s)
        if key is None:
            time_s = round(min(max(time_s, 0.0), LONGEST_S), 3)
            key = int(times_s.searchsorted(time_s))
            times_s = np.insert(times_s, key, time_s)
            keys_rad = np.insert(keys_rad, key, angles_rad, axis=0)
            walks = {other + (other >= key): move for other, move in walks.items()}
        keys_rad[key] = angles_rad.clip(self._robot.lower_rad, self._robot.upper_rad)
        self.change(replace(self.track, spline=Spline(times_s, keys_rad), walks=walks), gesture)
        return key

    def lay_over(self, times_s: Array, keys_rad: Array) -> range:
        """These keys take the place of those in their span, whose walks go to the nearest. Returns their numbers."""
        if times_s[-1] > LONGEST_S:
            raise InputError(f"That would end after {LONGEST_S:g} s, which is the longest that a motion lasts.")
        old_s = self.times_s
        times_s = times_s - times_s[0] if times_s[0] < CLOSEST_KEYS_S else times_s
        kept = (old_s <= times_s[0] - CLOSEST_KEYS_S) | (old_s >= times_s[-1] + CLOSEST_KEYS_S)
        first = int((kept & (old_s < times_s[0])).sum())
        all_s = np.insert(old_s[kept], first, times_s)
        all_rad = np.insert(self.track.spline.angles_rad[kept], first, keys_rad, axis=0)
        walks = {int(np.abs(all_s - old_s[key]).argmin()): move for key, move in self.track.walks.items()}
        if len(all_s) < 2:
            raise InputError("A motion needs two key poses. Add one first.")
        self.change(replace(self.track, spline=Spline(all_s, all_rad), walks=walks))
        return range(first, first + len(times_s))

    def delete(self, keys: range) -> None:
        """With any walks that start at them. The first key stays, and if it is the only one left, so does the last."""
        count = len(self.times_s)
        kept = [key for key in range(count) if key == 0 or key not in keys]
        kept = kept if len(kept) > 1 else [0, count - 1]
        if len(kept) == count:
            raise InputError("A motion needs its first key pose and one more. Change them with the sliders.")
        spline = Spline(self.times_s[kept], self.track.spline.angles_rad[kept])
        walks = {kept.index(key): move for key, move in self.track.walks.items() if key in kept}
        self.change(replace(self.track, spline=spline, walks=walks))

    def move(self, keys: range, by_s: float, gesture: object = None) -> None:
        """As far as their neighbours allow. The first key stays at 0."""
        first = max(keys.start, 1)
        if first >= keys.stop:
            return
        times_s = self.times_s.copy()
        earliest_s = times_s[first - 1] + CLOSEST_KEYS_S - times_s[first]
        next_s = times_s[keys.stop] - CLOSEST_KEYS_S if keys.stop < len(times_s) else LONGEST_S
        latest_s = next_s - times_s[keys.stop - 1]
        by_s = round(min(max(by_s, min(earliest_s, 0.0)), max(latest_s, 0.0)), 3)
        if by_s:
            times_s[first : keys.stop] = (times_s[first : keys.stop] + by_s).clip(max=LONGEST_S)
            self.change(replace(self.track, spline=Spline(times_s, self.track.spline.angles_rad)), gesture)

    def turn(self, keys: range, joint: int, by_rad: float, gesture: object = None) -> None:
        """One joint, by the same angle in each key, within its range."""
        keys_rad = self.track.spline.angles_rad.copy()
        turned_rad = keys_rad[keys, joint] + by_rad
        keys_rad[keys, joint] = turned_rad.clip(self._robot.lower_rad[joint], self._robot.upper_rad[joint])
        self.change(replace(self.track, spline=Spline(self.times_s, keys_rad)), gesture)
