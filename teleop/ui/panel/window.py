"""The panel, as the loop sees it. The widgets, the gamepad and the saving of motions are in another process."""

from functools import partial
from typing import Any

from robots.description.robot import Robot
from teleop.config import Config
from teleop.control.requests import Request
from teleop.control.tick import Tick
from teleop.motions.track import Track
from teleop.runtime.worker import ParentLink, Worker
from teleop.sources.player import Cue
from teleop.ui.panel.by_hand import ByHand
from teleop.ui.panel.messages import PanelShot, Saved, StopPlaying
from teleop.ui.window import WindowProcess, hide_pygame_banner

_SAVE_S = 20.0  # on closing, it may be saving a long recording
_BACKLOG_BYTES = 4 << 20  # over ten seconds of ticks, so that a recording outlasts a drag of the window


class PanelWindow(WindowProcess):
    cannot_open = "The panel cannot open: {cause}. `teleop move` needs no window."
    failed = "The panel failed: {cause}."

    def __init__(
        self, robot: Robot, config: Config, by_hand: ByHand, *, counts_episodes: bool = False, edit: str = ""
    ) -> None:
        """What the user saves is added to the motions. `edit` names one to open on the timeline."""
        names = [name for name, track in by_hand.motions.items() if isinstance(track, Track)]
        may_go_limp = by_hand.manual.may_go_limp
        work = partial(_show, robot=robot, config=config, motions=names, may_go_limp=may_go_limp, edit=edit)
        worker = Worker(work, patience_s=_SAVE_S, capacity_bytes=_BACKLOG_BYTES)
        super().__init__(worker, counts_episodes=counts_episodes)
        self._by_hand = by_hand

    def observe(self, tick: Tick) -> None:
        self._shots.note(tick)
        self._worker.put(PanelShot(self._shots.shot(tick), self._by_hand.manual.limp))

    def _requests_among(self, replies: list[Any]) -> list[Request]:
        return obeyed(self._by_hand, replies)


def obeyed(by_hand: ByHand, replies: list[Any]) -> list[Request]:
    """Acts on what the panel says of motions, and gives what is left for the loop."""
    for reply in replies:
        match reply:
            case Saved(name, track):
                by_hand.motions[name] = track
            case Cue():
                by_hand.player.play(reply)
            case StopPlaying():
                by_hand.player.stop()
    return [reply for reply in replies if isinstance(reply, Request)]


def _show(
    parent: ParentLink, *, robot: Robot, config: Config, motions: list[str], may_go_limp: bool, edit: str
) -> None:
    hide_pygame_banner()
    from teleop.ui.panel.display import PanelDisplay

    PanelDisplay(parent, robot, config, motions, may_go_limp=may_go_limp, edit=edit).run()
