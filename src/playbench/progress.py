"""The progress bar of the commands and of the library's long jobs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, *, wanted: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`, which moves a bar on standard error if that is a terminal."""
    if not wanted or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # rich prints redirected output above the bar, on standard error: wrong for output that goes to a file.
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
