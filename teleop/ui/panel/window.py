"""The panel, as the loop sees it. The widgets, the gamepad and the saving of motions are in another process."""

from functools import partial
from typing import Any

from balance.walking.speeds import TopSpeeds
from robots.description.robot import Robot
from teleop.control.requests import Request
from teleop.control.tick import Tick
from teleop.motions.track import Track
from teleop.runtime.worker import ParentLink, Worker
from teleop.sources.manual import Manual
from teleop.ui.panel.messages import PanelShot, Saved
from teleop.ui.window import WindowProcess, hide_pygame_banner

_SAVE_S = 20.0  # on closing, it may be saving a long recording
_BACKLOG_BYTES = 4 << 20  # over ten seconds of ticks, so that a recording outlasts a drag of the window


class PanelWindow(WindowProcess):
    cannot_open = "The panel cannot open: {cause}. `teleop move` needs no window."
    failed = "The panel failed: {cause}."

    def __init__(
        self,
        robot: Robot,
        manual: Manual,
        motions: dict[str, Track | str],
        speeds: TopSpeeds | None = None,
        *,
        counts_episodes: bool = False,
    ) -> None:
        """What the user records is added to `motions`. With `speeds`, keys and the gamepad walk the robot."""
        names = [name for name, track in motions.items() if isinstance(track, Track)]
        work = partial(_show, robot=robot, motions=names, may_go_limp=manual.may_go_limp, speeds=speeds)
        super().__init__(
            Worker(work, patience_s=_SAVE_S, capacity_bytes=_BACKLOG_BYTES), counts_episodes=counts_episodes
        )
        self._manual = manual
        self._motions = motions

    def observe(self, tick: Tick) -> None:
        self._shots.note(tick)
        self._worker.put(PanelShot(self._shots.shot(tick), self._manual.limp))

    def _requests_among(self, replies: list[Any]) -> list[Request]:
        for reply in replies:
            if isinstance(reply, Saved):
                self._motions[reply.name] = reply.track
        return [reply for reply in replies if isinstance(reply, Request)]


def _show(parent: ParentLink, *, robot: Robot, motions: list[str], may_go_limp: bool, speeds: TopSpeeds | None) -> None:
    hide_pygame_banner()
    from teleop.ui.panel.display import PanelDisplay

    PanelDisplay(parent, robot, motions, may_go_limp=may_go_limp, speeds=speeds).run()
