"""A progress bar for work that turns out to be long. It shows on a terminal only, and goes when the work is done."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_QUIET_SECONDS = 0.5


@contextlib.contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes how much more has been done."""
    begun, done = time.monotonic(), 0
    show: Callable[[], None] | None = None
    with contextlib.ExitStack() as stack:

        def advance(amount: int) -> None:
            nonlocal done, show
            done += amount
            if show is None and time.monotonic() - begun > _QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import MofNCompleteColumn, Progress

                columns = (*Progress.get_default_columns(), MofNCompleteColumn())
                bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
                task = bar.add_task(label, total=total)
                show = lambda: bar.update(task, completed=done)  # noqa: E731
            if show is not None:
                show()

        yield advance
