"""The window, as the loop sees it. All drawing happens in another process."""

import logging
import os
import sys
from functools import partial
from typing import Any, ClassVar, Self

from robots.description.robot import Robot
from robots.twin.physics import TwinState
from teleop.control.requests import Request, Stop
from teleop.control.tick import Tick
from teleop.runtime.picture import PictureHandle
from teleop.runtime.worker import OVERDUE, ParentLink, Worker, WorkerError
from teleop.ui import keys
from teleop.ui.errors import WindowError
from teleop.ui.projector import Projector
from teleop.ui.shot import PoseShot, ShotMaker

_CLOSE_S = 2.0
_log = logging.getLogger(__name__)


def screen_available() -> bool:
    if os.environ.get("SDL_VIDEODRIVER"):
        return True
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def hide_pygame_banner() -> None:
    """Call it before pygame is first imported."""
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"


class WindowProcess:
    """A worker that shows a window. Its replies are requests, and its end is a request to stop."""

    cannot_open: ClassVar[str]  # messages, with a place for the cause
    failed: ClassVar[str]
    saves_on_closing: ClassVar[bool] = True  # if not, one that is slow to close is ended, and nothing is lost

    def __init__(self, worker: Worker, *, counts_episodes: bool = False) -> None:
        self._worker = worker
        self._shots = ShotMaker(counts_episodes=counts_episodes)

    def __enter__(self) -> Self:
        try:
            self._worker.start()
        except WorkerError as error:
            raise WindowError(self.cannot_open.format(cause=error)) from error
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()
        harmless = self._worker.failure == OVERDUE and not self.saves_on_closing
        if self._worker.failure and not harmless:
            # Not raised: the session was stopped in good order, and its summary still counts.
            _log.warning("%s", self.failed.format(cause=self._worker.failure))

    def requests(self) -> list[Request]:
        """What was asked since the last call, and one `Stop` when the window has been closed or has crashed."""
        if self._worker.ended:
            return []
        requests = self._requests_among(self._worker.replies())
        if self._worker.ended:
            requests.append(Stop())
        return requests

    def _requests_among(self, replies: list[Any]) -> list[Request]:
        return replies


class Window(WindowProcess):
    """`recording` says that a clip is playing. `picture` gives a camera's image, and `projector` a recording's."""

    cannot_open = "The window cannot open: {cause}. Add --headless to run without it."
    failed = "The window failed: {cause}. Add --headless to run without it."
    saves_on_closing = False

    def __init__(
        self,
        robot: Robot,
        *,
        title: str = "",
        picture: PictureHandle | None = None,
        projector: Projector | None = None,
        recording: bool = False,
        simulated: bool = False,
        props: bool = False,
        counts_episodes: bool = False,
    ) -> None:
        bindings = keys.bindings(robot, recording=recording, simulated=simulated, props=props)
        work = partial(_show, robot=robot, title=title, picture=picture, projector=projector, bindings=bindings)
        super().__init__(Worker(work, patience_s=_CLOSE_S, keep_all=False), counts_episodes=counts_episodes)

    def observe(self, tick: Tick) -> None:
        self._shots.note(tick)
        self._worker.put(self._shots.shot(tick))

    def show_pose(self, twin_state: TwinState, notice: str = "") -> None:
        self._worker.put(PoseShot(twin_state, notice))


def _show(
    parent: ParentLink,
    *,
    robot: Robot,
    title: str,
    picture: PictureHandle | None,
    projector: Projector | None,
    bindings: tuple[keys.Binding, ...],
) -> None:
    hide_pygame_banner()
    from teleop.ui.display import Display

    Display(parent, robot, title=title, bindings=bindings, picture=picture, projector=projector).run()
