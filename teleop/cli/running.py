"""What every command that moves a robot does around its session: choose the screen, speak up, and sum up."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import typer

from balance.report import WalkState
from recordings.session.episodes import Episodes
from robots.buses.emulated import emulator_on
from robots.description.robot import Robot
from robots.errors import BusError
from teleop.cli.closed_output import print_unless_closed
from teleop.control.plant import Plant
from teleop.control.tick import Controls, Observer
from teleop.evaluation.score import LATE_S, Falls, Score
from teleop.run import Outputs, run
from teleop.runtime.notices import EpisodeNotice
from teleop.scenario import Scenario
from teleop.ui.window import screen_available


def run_and_report(
    scenario: Scenario,
    plant: Plant,
    outputs: Outputs,
    *,
    controls: Sequence[Controls] = (),
    observers: Sequence[Observer] = (),
) -> None:
    if outputs.window and not screen_available():
        print("There is no screen, so this runs headless. Ctrl-C stops it.", file=sys.stderr)
        outputs = replace(outputs, window=False)
    outputs = replace(outputs, say=lambda notice: print(notice, file=sys.stderr))
    plant = _furnished_as_recorded(plant, scenario)
    score = Score(scenario.robot)
    marks = EpisodeNotice(recording=bool(outputs.record))
    emulated_falls = _emulated_falls(plant)
    failures = run(scenario, plant, outputs, controls=controls, observers=[score, marks, *observers])
    if any(failure.startswith(f"{outputs.record}:") for failure in failures):
        outputs = replace(outputs, record=None)
    falls = _falls_on_port(plant, before=emulated_falls) if plant.is_real else _falls(score.falls)
    print_unless_closed(_summary(score, scenario.robot, plant, outputs, episodes=marks.episodes, falls=falls))
    for failure in failures:
        print(f"Error: {failure}", file=sys.stderr)
    if score.trouble:
        print(score.trouble, file=sys.stderr)
    if score.trouble or failures:
        raise typer.Exit(1)


def _furnished_as_recorded(plant: Plant, scenario: Scenario) -> Plant:
    """A session whose twin had a table and objects runs again with them, with or without --cube."""
    if not (scenario.rerun and scenario.rerun.had_props and plant.twin) or plant.twin.props:
        return plant
    return Plant.simulated(scenario.robot, rate_hz=scenario.config.rate_hz, start_steps=scenario.start_steps, cube=True)


def _summary(
    score: Score, robot: Robot, plant: Plant, outputs: Outputs, *, episodes: Episodes | None, falls: str
) -> str:
    rows = {"ticks": str(score.ticks), "late ticks": f"{score.late_ticks} (woke over {LATE_S * 1000:g} ms late)"}
    if score.pose_error_deg is not None:
        parts = {"arms": score.arm_error_deg, "legs": score.leg_error_deg}
        detail = ", ".join(f"{name} {error:.1f}" for name, error in parts.items() if error is not None)
        rows["pose error"] = f"{score.pose_error_deg:.1f} deg ({detail})"
    if score.smallest_margin_m is not None:
        rows["smallest balance margin"] = f"{score.smallest_margin_m * 1000:.1f} mm"
        rows["falls"] = falls
    if outputs.compare:
        rows["falls without balance"] = _falls(score.unbalanced_falls)
    if score.walk:
        rows["walked to"] = _walked(score.walk)
    if score.walk and score.drift_m is not None:
        rows["drift from that"] = f"up to {score.drift_m * 1000:.0f} mm and {score.turn_deg:.0f} deg"
    if outputs.record:
        rows["recorded to"] = str(outputs.record)
        if outputs.views:
            rows["views"] = ", ".join(f"{view.name} ({view.camera})" for view in outputs.views)
        if episodes and episodes.marked:
            unended = "" if episodes.started_s is None else ", and one that runs to the session's end"
            rows["episodes"] = f"{len(episodes.spans_s)} kept{unended}"
    where = f"{plant.name}, as commanded" if plant.is_real else plant.name
    lines = [f"  {name + ':':25}{value}" for name, value in rows.items()]
    return "\n".join([f"{robot.name} on {where}", *lines])


def _walked(walk: WalkState) -> str:
    forward_mm, left_mm = (round(1000 * metres) for metres in walk.pose[:2])
    turn_deg = round(math.degrees(walk.pose.heading_rad))
    return f"{forward_mm} mm forward, {left_mm} mm left, turned {turn_deg} deg ({walk.steps} steps, by dead reckoning)"


def _emulated_falls(plant: Plant) -> int | None:
    """Since the emulator started. None if there is none, or it has gone."""
    with suppress(BusError):
        emulator = emulator_on(plant.emulator_port)
        return emulator.falls if emulator else None
    return None


def _falls_on_port(plant: Plant, *, before: int | None) -> str:
    after = _emulated_falls(plant)
    if before is None or after is None or after < before:
        return "not known: the emulator went away" if plant.is_emulated else "not known: a real robot cannot tell us"
    return f"{after - before}, on the emulator"


def _falls(falls: Falls) -> str:
    if not falls.count:
        return "0"
    return f"{falls.count} ({'at' if falls.count == 1 else 'the first at'} {falls.first_s:.1f} s)"
