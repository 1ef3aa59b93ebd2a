"""How a measurement that takes minutes tells its caller how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

CountStep = Callable[[int, int], None]  # given the steps done, and their total
OnTask = Callable[[str], AbstractContextManager[CountStep]]  # entered for as long as the task lasts


def count_nothing(done: int, total: int) -> None:
    """For a caller who does not watch."""


@contextmanager
def unwatched(task: str) -> Iterator[CountStep]:
    yield count_nothing
