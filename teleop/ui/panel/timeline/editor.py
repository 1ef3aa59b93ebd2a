"""What the timeline's buttons, keys and sliders do, apart from how they look."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recordings import RecordingError
from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.requests import MoveJoint, Request
from teleop.control.tick import Stage, Tick
from teleop.errors import InputError
from teleop.motions.draft_file import DraftFile
from teleop.motions.edit import held_until
from teleop.motions.motion_file import LONGEST_S
from teleop.sources.player import Cue
from teleop.ui.panel.messages import Saved, StopPlaying

ROOM_S = 2.0  # after the last key, to add another in
_NONE = range(0)
_POSE_TICKS = 10  # for which a pose is asked: what is asked just as a motion ends is dropped
_numbers = itertools.count(1)


class Editor:
    """The robot shows the pose at the playhead. It plays the draft without its walks, so that a loop stays in place."""

    def __init__(
        self,
        name: str,
        robot: Robot,
        config: Config,
        *,
        send: Callable[[Request | Saved | Cue | StopPlaying], None],
        tell: Callable[[str], None],
    ) -> None:
        self.file = DraftFile(name, robot, config)
        self.draft = self.file.draft
        self.time_s = 0.0
        self.selection = _NONE
        self.loop = False
        self._robot = robot
        self._send = send
        self._tell = tell
        self._cue_name = ""  # of what is being played
        self._cue_has_begun = False
        self._pose_ticks_left = _POSE_TICKS
        self._gesture = 0
        self._keep_failed = False
        self._copied: tuple[Array, Array] | None = None  # times from the first, and poses
        if self.file.notice:
            tell(self.file.notice)

    @property
    def playing(self) -> bool:
        return bool(self._cue_name)

    @property
    def is_moving_robot(self) -> bool:
        return self.playing or self._pose_ticks_left > 0

    @property
    def length_s(self) -> float:
        track = self.draft.track
        return min(max(track.duration_s + ROOM_S, track.soundtrack.duration_s), LONGEST_S)

    @property
    def loop_span_s(self) -> tuple[float, float]:
        """The selected keys, if there are several, or else the whole motion."""
        keys = self.selection if len(self.selection) > 1 else range(len(self.draft.times_s))
        return float(self.draft.times_s[keys[0]]), float(self.draft.times_s[keys[-1]])

    def pose_rad(self) -> Array:
        return self.draft.track.spline.at(self.time_s)

    def note(self, tick: Tick) -> None:
        playhead = tick.playhead
        if self.playing and playhead and playhead.name == self._cue_name:
            self._cue_has_begun = True
            self._follow(max(playhead.time_s, 0.0))
        elif self.playing and self._cue_has_begun:  # another motion has taken over
            self._cue_name = ""
        if self._pose_ticks_left and tick.stage is not Stage.STARTING:
            self._pose_ticks_left -= 1
            self._ask_for_pose(tick.reference.angles_rad)

    def _follow(self, time_s: float) -> None:
        start_s, end_s = self.loop_span_s if self.loop else (0.0, self._end_s())
        self.time_s = min(time_s, end_s)
        if time_s < end_s:
            return
        if self.loop:
            self._play_from(start_s)
        else:
            self.pause()

    def _end_s(self) -> float:
        """It plays on through a sound that is longer, so that the next pose's place can be heard."""
        track = self.draft.track
        return max(track.duration_s, track.soundtrack.duration_s)

    def _ask_for_pose(self, present_rad: Array) -> None:
        pose_rad = self.pose_rad()
        for joint in np.flatnonzero(~np.isclose(pose_rad, present_rad, rtol=0, atol=1e-6)):
            self._send(MoveJoint(self._robot.joint_names[joint], float(pose_rad[joint])))

    def play_or_pause(self) -> None:
        if self.playing:
            self.pause()
            return
        start_s, end_s = self.loop_span_s if self.loop else (0.0, self._end_s())
        self._play_from(self.time_s if start_s <= self.time_s < end_s else start_s)

    def _play_from(self, time_s: float) -> None:
        self.time_s = time_s
        self._cue_name = f"timeline {next(_numbers)}"
        self._cue_has_begun = False
        self._pose_ticks_left = 0
        track = replace(held_until(self.draft.track, self._end_s()), walks={}, note="")
        self._send(Cue(self._cue_name, track, time_s))

    def pause(self) -> None:
        self.go_to(self.time_s)

    def stop(self) -> None:
        """Without asking for a pose: the robot is left where it is."""
        if self.playing:
            self._send(StopPlaying())
        self._cue_name = ""
        self._pose_ticks_left = 0

    def go_to(self, time_s: float) -> None:
        self.stop()
        self.time_s = min(max(time_s, 0.0), self.length_s)
        self._pose_ticks_left = _POSE_TICKS

    def select(self, keys: range, *, at: int | None = None) -> None:
        """The playhead goes to the key `at`, or to the first."""
        self.selection = keys
        self.end_gesture()
        if keys:
            self.go_to(float(self.draft.times_s[keys[0] if at is None else at]))

    def step(self, keys: int) -> None:
        """To the next key, or with -1 to the one before."""
        times_s = self.draft.times_s
        nearest = times_s.searchsorted(self.time_s, side="right") if keys > 0 else times_s.searchsorted(self.time_s) - 1
        key = min(max(int(nearest), 0), len(times_s) - 1)
        self.select(range(key, key + 1))

    def end_gesture(self) -> None:
        """What is changed next is undone by itself."""
        self._gesture += 1

    def add(self, angles_rad: Array | None = None) -> None:
        """A key at the playhead, with this pose or the one that the motion has there."""
        key = self.draft.key_at(self.time_s)
        if key is None or angles_rad is not None:
            key = self.draft.set_key(self.time_s, self.pose_rad() if angles_rad is None else angles_rad)
        self.select(range(key, key + 1))

    def copy(self) -> None:
        """The selected keys or, with none, the pose at the playhead."""
        spline = self.draft.track.spline
        times_s = spline.times_s[self.selection] if self.selection else np.array([self.time_s])
        self._copied = (times_s - times_s[0], spline.at(times_s))
        self._tell(f"Copied {len(times_s)} key pose{'s' * (len(times_s) > 1)}. Move the playhead, and press Ctrl-V.")

    def paste(self) -> None:
        if self._copied is None:
            return
        times_s, keys_rad = self._copied
        try:
            self.select(self.draft.lay_over(times_s + round(self.time_s, 3), keys_rad))
        except InputError as error:
            self._tell(str(error))

    def delete(self) -> None:
        try:
            if self.selection:
                self.draft.delete(self.selection)
        except InputError as error:
            self._tell(str(error))
        self._after_renumbering()

    def drag(self, key: int, to_s: float) -> None:
        """The selected keys go with this one."""
        self.draft.move(self.selection, to_s - float(self.draft.times_s[key]), self._gesture)
        self.go_to(float(self.draft.times_s[key]))

    def turn(self, joint: int, to_rad: float) -> None:
        """In all the selected keys alike. With the playhead away from them, in a key that is made there."""
        gesture = (self._gesture, joint)
        times_s = self.draft.times_s[self.selection]
        if not (self.selection and times_s[0] <= self.time_s <= times_s[-1]):
            key = self.draft.set_key(self.time_s, self.pose_rad(), gesture)
            self.selection = range(key, key + 1)
            self.time_s = float(self.draft.times_s[key])
        self.draft.turn(self.selection, joint, to_rad - float(self.pose_rad()[joint]), gesture)
        self.pause()

    def undo(self) -> None:
        self.draft.undo()
        self._after_renumbering()

    def redo(self) -> None:
        self.draft.redo()
        self._after_renumbering()

    def _after_renumbering(self) -> None:
        self.selection = _NONE
        self.pause()

    def keep(self) -> bool:
        """Whether the edits are safe on disk. A failure is told once."""
        try:
            self.file.keep()
        except OSError as error:
            if not self._keep_failed:
                self._tell(f"Your edits are not safe: {error.filename}: {error.strerror}. Put that right, and save.")
            self._keep_failed = True
        else:
            self._keep_failed = False
        return not self._keep_failed

    def save(self) -> None:
        try:
            self._send(Saved(self.file.name, self.file.save()))
        except OSError as error:
            self._tell(f"Not saved: {error.filename}: {error.strerror}. Put that right, and press Save.")
        except (InputError, RecordingError) as error:
            self._tell(f"Not saved: {error}")
        else:
            self._tell(f"Saved {self.file.name}.")
