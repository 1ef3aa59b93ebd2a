"""A clip tried on simulated kits: did they fall, and how closely did they track the person?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from recordings import Clip
from robots.description.robot import Robot
from robots.twin.kit import Kit, worn_kit
from teleop.config import Config
from teleop.control.loop import InstantClock
from teleop.control.pipeline import feet_down_notice
from teleop.control.plant import Plant
from teleop.control.requests import Request, Stop
from teleop.control.tick import Observer, Tick
from teleop.evaluation.edge_notices import EdgeNotices
from teleop.evaluation.history import History
from teleop.evaluation.score import Score
from teleop.motions.track import Track
from teleop.run import Outputs, run
from teleop.scenario import Scenario, replay_scenario

LONGEST_REST_S = 20.0


class _Umpire:
    """Ends the run of a kit that has fallen, or whose servos keep it resting: its clip would wait for ever."""

    def __init__(self, score: Score, rate_hz: float) -> None:
        self._score = score
        self._most_resting_ticks = LONGEST_REST_S * rate_hz

    def requests(self) -> list[Request]:
        hopeless = self._score.fell_at_s is not None or self._score.resting_ticks > self._most_resting_ticks
        return [Stop()] if hopeless else []


class KitRun(NamedTuple):
    score: Score
    notices: set[str]  # the servos' complaints, and why the legs were restricted
    history: History | None


def run_on_kit(
    scenario: Scenario, kit: Kit, *, keep_history: bool = False, observers: Sequence[Observer] = ()
) -> KitRun:
    """A whole session, as a real robot would have it: from the kit's own measured pose, and with its feedback."""
    robot = scenario.robot
    rate_hz = scenario.config.rate_hz
    plant = Plant.simulated(robot, rate_hz=rate_hz, kit=kit, start_steps=scenario.start_steps)
    score = Score(robot)
    complaints = _Complaints()
    edge = EdgeNotices()
    history = History(robot) if keep_history else None
    run(
        scenario,
        plant,
        Outputs(attended=False),
        controls=[_Umpire(score, rate_hz)],
        observers=[score, complaints, edge, *([] if history is None else [history]), *observers],
        clock=InstantClock(),
    )
    return KitRun(score, complaints.said | edge.said | ({feet_down_notice(robot, scenario.config)} - {""}), history)


class _Complaints:
    def __init__(self) -> None:
        self.said: set[str] = set()

    def observe(self, tick: Tick) -> None:
        if tick.inputs.feedback and not (tick.twin and tick.twin.fallen):
            self.said.update(tick.inputs.feedback.problems)


@dataclass(frozen=True)
class Verdict:
    """Of one clip, over all its kits. Every figure is simulated; None where the robot or clip has no such thing."""

    clip: str
    seconds: float
    units: int
    falls: int
    first_fall_s: float | None
    smallest_margin_mm: float | None
    pose_error_deg: float | None
    arm_error_deg: float | None
    leg_error_deg: float | None
    trunk_error_deg: float | None
    drift_mm: float | None  # this and the next three are of the worst kit, like the margin
    turn_deg: float | None
    self_contact_s: float
    resting_s: float  # for which an overloaded servo held the clip up
    problems: tuple[str, ...]  # with the file
    notices: tuple[str, ...]
    walked_mm: float | None = None  # by dead reckoning, whichever way; drift and turn are then the kit's from that
    turned_deg: float | None = None
    farthest_mm: float | None = None  # that the worst kit really was from its start


@dataclass(frozen=True)
class CheckJob:
    open_clip: Callable[[Path], Clip | Track]
    robot: Robot
    config: Config
    units: int | None  # worn kits; None for the model itself
    plots: dict[Path, Path]
    given: frozenset[str]  # see `replay_scenario`

    def __call__(self, path: Path) -> Verdict:
        clip = self.open_clip(path)
        runs = []
        for seed in range(self.units or 1):
            scenario = replay_scenario(self.robot, self.config, clip, self.given, listen=True)
            kit = worn_kit(scenario.robot, seed) if self.units else Kit()
            runs.append(run_on_kit(scenario, kit, keep_history=path in self.plots))

        worst = max(runs, key=_badness)
        if worst.history is not None:
            from teleop.evaluation.plots import save_plot  # matplotlib is slow to import

            which = f", the worst of {len(runs)} kits" if len(runs) > 1 else ""
            save_plot(worst.history, self.plots[path], title=f"{path.name} on {scenario.robot.name}{which}")
        return _verdict(path, clip, runs, rate_hz=scenario.config.rate_hz)


def _badness(each: KitRun) -> tuple[bool, float, float]:
    score = each.score
    return score.fell_at_s is not None, -(score.smallest_margin_m or 0.0), score.pose_error_deg or 0.0


def _verdict(path: Path, clip: Clip | Track, runs: list[KitRun], *, rate_hz: float) -> Verdict:
    scores = [each.score for each in runs]
    walks = [score.walk for score in scores if score.walk]
    falls_s = [score.fell_at_s for score in scores if score.fell_at_s is not None]
    return Verdict(
        clip=str(path),
        seconds=round(clip.duration_s, 2),
        units=len(scores),
        falls=len(falls_s),
        first_fall_s=round(min(falls_s), 2) if falls_s else None,
        smallest_margin_mm=_over_kits(min, [score.smallest_margin_m for score in scores], scale=1000),
        pose_error_deg=_over_kits(fmean, [score.pose_error_deg for score in scores]),
        arm_error_deg=_over_kits(fmean, [score.arm_error_deg for score in scores]),
        leg_error_deg=_over_kits(fmean, [score.leg_error_deg for score in scores]),
        trunk_error_deg=_over_kits(fmean, [score.trunk_error_deg for score in scores]),
        drift_mm=_over_kits(max, [score.drift_m for score in scores], scale=1000),
        turn_deg=_over_kits(max, [score.turn_deg for score in scores]),
        self_contact_s=round(max(score.self_contact_ticks for score in scores) / rate_hz, 2),
        resting_s=round(max(score.resting_ticks for score in scores) / rate_hz, 2),
        problems=clip.problems,
        notices=tuple(sorted(set().union(*(each.notices for each in runs)))),
        walked_mm=_over_kits(fmean, [walk.walked_m for walk in walks], scale=1000),
        turned_deg=_over_kits(fmean, [math.degrees(walk.turned_rad) for walk in walks]),
        farthest_mm=_over_kits(max, [score.farthest_m for score in scores if score.walk], scale=1000),
    )


def _over_kits(
    summary: Callable[[list[float]], float], values: list[float | None], *, scale: float = 1
) -> float | None:
    known = [value for value in values if value is not None]
    return round(scale * summary(known), 1) if known else None
