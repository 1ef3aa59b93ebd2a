"""`teleop export`: sessions as a data set for robot learning."""

import re
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from teleop.errors import InputError

_USUAL_TASK = "Copy the operator."
_SIDES_PX = range(32, 4097, 2)  # the codecs need them even


def _not_a_session(folder: Path) -> Path:
    if folder.suffix.lower() == ".mcap" and folder.is_file():
        raise typer.BadParameter(f"{folder} is a session. After the sessions, name a new folder for the data set.")
    return folder


def export(
    sessions: Annotated[list[Path], typer.Argument(metavar="SESSION...", help="Files that --record wrote.")],
    folder: Annotated[
        Path,
        # Eager, or a lone session is taken for the folder and the sessions are said to be missing.
        typer.Argument(
            metavar="DIR", callback=_not_a_session, is_eager=True, help="A new or empty folder for the data set."
        ),
    ],
    to: Annotated[Literal["lerobot"], typer.Option(case_sensitive=False, help="The data set's format.")] = "lerobot",
    task: Annotated[str, typer.Option(metavar="TEXT", help="What the episodes show.")] = _USUAL_TASK,
    view: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Export only this view; `camera` is the operator's."),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WIDTHxHEIGHT", help="Crop and scale every view to this, such as 320x240.")
    ] = None,
    codec: Annotated[
        Literal["h264", "av1"],
        typer.Option(case_sensitive=False, help="Of the videos. To merge with what LeRobot recorded, choose av1."),
    ] = "h264",
    no_objects: Annotated[
        bool, typer.Option("--no-objects", help="Leave out the poses of the twin's objects, which a real robot lacks.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the data set that is in DIR.")] = False,
) -> None:
    """Write sessions' episodes as a data set for robot learning."""
    from skeleton.sensors.errors import missing_extra

    if find_spec("pyarrow") is None:
        raise missing_extra(f"--to {to}", "lerobot")
    from recordings.lerobot.contents import contents_of, training_warning
    from recordings.lerobot.dataset import write_dataset
    from recordings.lerobot.film import can_encode
    from recordings.session.reader import open_session
    from robots.user_files import legible, writing

    if not task.strip():
        raise InputError("--task is empty. Say in a few words what the episodes show.")
    if not can_encode(codec):
        raise InputError(f"--codec {codec}: this computer's PyAV cannot write it. Choose the other codec.")
    opened = [open_session(path) for path in sessions]
    size_px = _size_px(size) if size else None
    contents = contents_of(opened, views=view or (), size=size_px, codec=codec, objects=not no_objects)
    tell = partial(typer.echo, err=True)
    for note in contents.notes:
        tell(note)
    written = write_dataset(
        opened, contents, folder, task=legible(task), writing=writing, tell=tell, overwrite=overwrite
    )
    video = f"with video ({', '.join(contents.sizes)})" if contents.sizes else "without video"
    objects = ", with the objects' poses" if contents.props else ""
    typer.echo(
        f"{folder}: {written.episodes} episode(s), {written.frames} frames at {contents.fps} fps, {video}{objects}"
    )
    if task == _USUAL_TASK:
        tell(f'Its task is "{task}" To say what the episodes show, export again with --task.')
    if warning := training_warning(contents):
        tell(warning)


def _size_px(option: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})[xX×]([0-9]{1,4})", option)
    if not (match and all(int(side) in _SIDES_PX for side in match.groups())):
        raise InputError(
            f"--size {option}: give an even width and height from {_SIDES_PX[0]} to {_SIDES_PX[-1]}, as in 640x480."
        )
    return int(match[1]), int(match[2])
