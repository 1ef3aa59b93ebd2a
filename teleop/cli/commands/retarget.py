"""`teleop retarget`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from teleop.cli.options import common as o
from teleop.cli.options.clip import ClipOptions
from teleop.cli.options.copying import WalkingCopyOptions
from teleop.cli.options.given import given_options
from teleop.cli.options.output import Overwrite, names_folder
from teleop.cli.options.robot import RobotOptions
from teleop.errors import InputError


def retarget(
    context: typer.Context,
    clips: o.ClipsArgument,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="OUT.csv", parser=str, help="The .csv or .npz; for many clips, a folder."
        ),
    ],
    machine: RobotOptions,
    copying: WalkingCopyOptions,
    reading: ClipOptions,
    lookahead: o.Lookahead = o.LOOKAHEAD_S,
    root: Annotated[
        bool, typer.Option("--root", help="Add the root's position and orientation: with --balance off, the person's.")
    ] = False,
    no_ease: Annotated[
        bool, typer.Option("--no-ease", help="Leave out the ease into the first pose, and the return to the stand.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the commands that replay would send, one row a tick, as fast as possible."""
    from teleop.cli.clips import ClipError, clips_in, for_each_clip
    from teleop.evaluation.command_table import CommandTableJob, TableOptions, table_paths
    from teleop.records.destinations import Destinations
    from teleop.records.input_files import robot_files
    from teleop.records.output_kinds import COMMANDS, COMMANDS_IN_FOLDER

    place = Path(output)
    if place.suffix.lower() == ".mcap":
        raise InputError(f"{place}: retarget writes .csv or .npz. For a session, use `teleop replay --record`.")
    paths = clips_in(clips, but_for=place)
    robot, config = machine.load()
    config = copying.applied_to(config, lookahead_s=lookahead)
    destinations = Destinations([*reading.files(paths), *robot_files(robot)], overwrite=overwrite)
    statuses = []
    if len(clips) > 1 or clips[0].is_dir() or names_folder(output):
        _require_folder(place)
        outputs = {}
        for path, table in table_paths(paths, place).items():
            try:
                destinations.claim(table, COMMANDS_IN_FOLDER)
                outputs[path] = table
            except (InputError, OSError) as error:
                refusal = ClipError(path, error)
                statuses.append(refusal.status)
                typer.echo(f"Error: {refusal}", err=True)
    else:
        destinations.claim(place, COMMANDS)
        outputs = {paths[0]: place}
    if not outputs:
        raise typer.Exit(min(statuses))
    job = CommandTableJob(
        open_clip=partial(reading.open_to_play, robot=robot),
        robot=robot,
        config=config,
        outputs=outputs,
        given=given_options(context),
        options=TableOptions(root=root, ease=not no_ease),
    )
    for path, result in for_each_clip(job, list(outputs)):
        if isinstance(result, ClipError):
            statuses.append(result.status)
            typer.echo(f"Error: {result}", err=True)
        else:
            for problem in result.problems:
                typer.echo(f"{path}: {problem}", err=True)
            typer.echo(f"{outputs[path]}: {result.ticks} ticks")
    raise typer.Exit(min(statuses, default=0))  # a fault of ours, 1, goes before bad input


def _require_folder(folder: Path) -> None:
    """Trouble that every clip would have is told once."""
    from robots.user_files import prove_writable

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and these tables need a folder. Give -o a folder's name.")
    try:
        prove_writable(folder / ".csv", new_folders=True)
    except OSError as error:
        error.filename = str(folder)
        raise
