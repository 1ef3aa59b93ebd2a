"""The timeline as the rest of the panel sees it: open on one motion, or closed."""

import logging
from collections.abc import Callable, Iterable

import pygame

from robots.description.robot import Array, Robot
from teleop.config import Config
from teleop.control.requests import MoveJoint, Request
from teleop.control.tick import Tick
from teleop.errors import InputError
from teleop.motions.draft_file import has_unsaved_edits
from teleop.motions.rescue import rescued
from teleop.motions.storing import encoded
from teleop.ui.panel.timeline.card import TimelineCard
from teleop.ui.panel.timeline.editor import Editor

_log = logging.getLogger(__name__)


class Timeline:
    """While it is closed, what the sliders and the tool's buttons ask for passes straight through."""

    def __init__(
        self, robot: Robot, config: Config, *, send: Callable[[object], None], tell: Callable[[str], None]
    ) -> None:
        self.card: TimelineCard | None = None
        self._robot = robot
        self._config = config
        self._send = send
        self._tell = tell
        self._jogged = False  # the tool has been moved from the playhead's pose

    def start(self, name: str, motions: Iterable[str]) -> None:
        if name:
            self.open(name)
        elif unsaved := [motion for motion in motions if has_unsaved_edits(motion, self._robot)]:
            self._tell(f"You have unsaved edits of {', '.join(unsaved)}. Choose one, and press Edit.")

    def open(self, name: str) -> None:
        self.close()
        if self.card:
            return
        try:
            editor = Editor(name, self._robot, self._config, send=self._send, tell=self._tell)
        except InputError as error:
            self._tell(str(error))
        except OSError as error:
            self._tell(f"{error.filename}: {error.strerror}. Put that right, and press Edit.")
        else:
            self.card = TimelineCard(editor, self._robot, self._config, close=self.close)
            self._jogged = False

    def close(self) -> None:
        """It stays open if its edits would be lost."""
        if not self.card:
            return
        editor = self.card.editor
        if not editor.keep():
            self._tell("Not closed: your edits could not be written. Make room on the disk, or undo them.")
            return
        editor.stop()
        if not editor.file.is_saved:
            self._tell("Not saved, but your edits are kept for when you next edit that motion.")
        self.card = None

    def finish(self) -> None:
        """The panel is closing."""
        if self.card and not self.card.editor.keep():
            file = self.card.editor.file
            _log.error("Your edits were not kept. %s", rescued(file.name, encoded(self._robot, file.draft.track)))

    def slide(self, request: Request) -> None:
        if not (self.card and isinstance(request, MoveJoint)):
            self._send(request)
            return
        if self.card.posed_rad is not None:  # or the robot would leave the pose that it was led to
            self.card.editor.add(self.card.posed_rad)
            self.card.posed_rad = None
            self._jogged = False
        self.card.editor.turn(self._robot.joint_names.index(request.joint_name), request.angle_rad)

    def jog(self, request: Request) -> None:
        if self.card:
            self.card.editor.stop()
            self._jogged = True
        self._send(request)

    def note(self, tick: Tick, *, limp_rad: Array | None) -> None:
        """`limp_rad` is the measured pose, while the torque is off."""
        if not self.card:
            return
        editor = self.card.editor
        if limp_rad is not None:
            editor.stop()
        if editor.is_moving_robot:
            self._jogged = False
        jogged_rad = tick.reference.angles_rad if self._jogged else None
        self.card.posed_rad = jogged_rad if limp_rad is None else limp_rad
        editor.note(tick)

    def handle(self, event: pygame.Event, *, typing: bool, repeated: bool) -> None:
        if self.card:
            self.card.handle(event, typing=typing, repeated=repeated)

    def update(self, *, may_move: bool) -> None:
        if self.card:
            self.card.update(may_play=may_move)

    def shown_rad(self, robots_rad: Array) -> Array:
        """For the sliders: the pose that they would change."""
        return self.card.editor.pose_rad() if self.card and self.card.posed_rad is None else robots_rad
