"""`teleop check`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import WalkingCopyOptions
from teleop.cli.options.given import given_options
from teleop.cli.options.output import Overwrite, file_to_write
from teleop.cli.options.robot import RobotOptions

if TYPE_CHECKING:
    from teleop.evaluation.check import Verdict

_WIDEST_TABLE = 1000


def check(
    clips: o.ClipsArgument,
    machine: RobotOptions,
    copying: WalkingCopyOptions,
    reading: ClipOptions,
    lookahead: o.Lookahead = o.LOOKAHEAD_S,
    units: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=200,
            help="Try N simulated robots that are worn and badly built, not the perfect one.",
        ),
    ] = None,
    as_json: o.Json = False,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT.png",
            parser=file_to_write,
            help="Draw the worst robot's run. Many clips get OUT-1.png and so on.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    context: typer.Context = None,  # type: ignore[assignment]  # typer finds it only by the bare type
) -> None:
    """Try clips in simulation before risking the robot. Exits with 1 if any falls."""
    from teleop.cli.clips import clips_in, for_each_clip
    from teleop.evaluation.check import CheckJob
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import robot_files
    from teleop.records.output_kinds import PLOT

    paths = clips_in(clips)
    robot, config = machine.load()
    config = copying.applied_to(config, lookahead_s=lookahead)
    plots = _plot_paths(plot, paths)
    if plots:
        destinations = Destinations([*reading.files(paths), *robot_files(robot)], overwrite=overwrite)
        for picture in plots.values():
            destinations.claim(picture, PLOT)
    job = CheckJob(
        open_clip=partial(reading.open_to_play, robot=robot),
        robot=robot,
        config=config,
        units=units,
        plots=plots,
        given=given_options(context),
    )
    verdicts = []
    unread = []
    statuses = []
    for path, result in for_each_clip(job, paths):
        if isinstance(result, Exception):
            typer.echo(f"Error: {result}", err=True)
            unread.append({"clip": str(path), "error": str(result)})
            statuses.append(result.status)
        else:
            verdicts.append(result)
            for problem in (*result.problems, *result.notices):
                typer.echo(f"{path}: {problem}", err=True)
    falls = sum(verdict.falls for verdict in verdicts)
    if as_json:
        _print_json(robot.name, verdicts, falls=falls, unread=unread)
    else:
        _print_table(verdicts)
        runs = sum(verdict.units for verdict in verdicts)
        typer.echo("Margin is how near it came to tipping. Arm, leg and trunk are mean errors. Drift and turn are how")
        typer.echo("far it slid, and touch is how long it touched itself.")
        if units:
            typer.echo("All but the errors are of the worst of the worn robots.")
        _print_walks(verdicts)
        typer.echo(f"Simulated on {robot.name}: {falls} of {runs} runs fell.")
    raise typer.Exit(1 if falls else min(statuses, default=0))


def _print_walks(verdicts: list["Verdict"]) -> None:
    walks = [verdict for verdict in verdicts if verdict.walked_mm is not None]
    if walks:
        typer.echo("With a walk, drift and turn are from where it thinks it is; the margin is for standing.")
    for verdict in walks:
        typer.echo(
            f"{Path(verdict.clip).name}: walked {verdict.walked_mm:.0f} mm and turned {verdict.turned_deg:.0f} deg in "
            f"all; the farthest robot was {verdict.farthest_mm or 0:.0f} mm from its start."
        )


def _plot_paths(plot: Path | None, clips: list[Path]) -> dict[Path, Path]:
    if plot is None:
        return {}
    if len(clips) == 1 or not plot.suffix:  # the latter is refused under the name that was typed
        return {clips[0]: plot}
    return {clip: plot.with_stem(f"{plot.stem}-{number}") for number, clip in enumerate(clips, 1)}


def _print_json(robot_name: str, verdicts: list["Verdict"], *, falls: int, unread: list[dict[str, str]]) -> None:
    import json
    from dataclasses import asdict

    from robots.user_files import legible

    clips = [asdict(verdict) | {"clip": legible(verdict.clip)} for verdict in verdicts]
    unread = [{key: legible(text) for key, text in entry.items()} for entry in unread]
    report = {"robot": robot_name, "simulated": True, "falls": falls, "clips": clips, "unread": unread}
    typer.echo(json.dumps(report, indent=2))


def _print_table(verdicts: list["Verdict"]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    headings = ("falls", "margin\nmm", "arm\ndeg", "leg\ndeg", "trunk\ndeg", "drift\nmm", "turn\ndeg", "touch\ns")
    figure_columns = [Column(heading, justify="right") for heading in headings]
    table = Table("clip", *figure_columns, box=None)
    names_differ = len({Path(verdict.clip).name for verdict in verdicts}) == len(verdicts)
    for verdict in verdicts:
        when = "" if verdict.first_fall_s is None else f" at {verdict.first_fall_s:.1f} s"
        figures = (
            verdict.smallest_margin_mm,
            verdict.arm_error_deg,
            verdict.leg_error_deg,
            verdict.trunk_error_deg,
            verdict.drift_mm,
            verdict.turn_deg,
            verdict.self_contact_s,
        )
        table.add_row(
            Path(verdict.clip).name if names_differ else verdict.clip,
            f"{verdict.falls}/{verdict.units}{when}",
            *("-" if figure is None else f"{figure:.1f}" for figure in figures),
            style="bold red" if verdict.falls else None,
        )
    # As wide as it needs, whatever the terminal: a name that is split cannot be searched for or copied.
    Console(markup=False, emoji=False, highlight=False, width=_WIDEST_TABLE).print(table)
