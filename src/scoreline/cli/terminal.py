"""Notes and progress, on standard error. Control characters in users' text are replaced."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scoreline.display.figures import printable


def note(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A progress bar, if standard error is a terminal. Call what it yields with each amount done.

    A second argument sets the total, where that is only learned on the way.
    """
    if not sys.stderr.isatty():
        yield lambda done=1, total=None: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=total)
        yield lambda done=1, total=None: bar.update(task, advance=done, total=total)
