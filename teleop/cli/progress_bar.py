"""Draws the progress of slow work: opening a video or a webcam, and a robot measuring itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from skeleton.sensors.progress import Advance, ProgressUnit

_LINES_A_TASK = 5


@contextmanager
def draw_progress(task: str, unit: ProgressUnit) -> Iterator[Advance]:
    """A download is always shown, and stays on the screen. Frames are counted only on a terminal."""
    import multiprocessing

    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    console = Console(stderr=True)
    if unit == "bytes":
        bar = Progress(*Progress.get_default_columns(), DownloadColumn(), console=console)
    else:
        in_worker = multiprocessing.parent_process() is not None  # its parent has a bar of its own
        bar = Progress(console=console, transient=True, disable=in_worker or not console.is_terminal)
    with bar:
        row = bar.add_task(task, total=None)
        yield lambda done, total: bar.update(row, completed=done, total=total)


@contextmanager
def draw_steps(task: str) -> Iterator[Callable[[int, int], None]]:
    """The task's name, and under it a bar; or a few lines, where the output is no terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    print(f"{task}...", flush=True)
    console = Console()
    if not console.is_terminal:
        yield _print_share
        return
    with Progress(BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=console, transient=True) as bar:
        row = bar.add_task(task, total=None)
        yield lambda done, total: bar.update(row, completed=done, total=total)


def _print_share(done: int, total: int) -> None:
    if _LINES_A_TASK * done // total > _LINES_A_TASK * (done - 1) // total:
        print(f"  {100 * done // total}%", flush=True)
