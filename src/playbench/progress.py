"""The progress bar of the commands and of the library's long jobs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[int, int], None]
# What a long job's `progress` takes: True for a bar on a terminal, or a function of the work done and its total.
Progress = bool | Report


@contextmanager
def progress_bar(title: str, *, wanted: Progress = True) -> Iterator[Report]:
    """Yield `report(done, total)`, which moves a bar on standard error if that is a terminal."""
    if callable(wanted):
        yield wanted
        return
    if not wanted or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    import rich.console
    import rich.progress

    # rich prints redirected output above the bar, on standard error: wrong for output that goes to a file.
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
