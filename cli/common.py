"""The options and the progress bar that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace output files that exist already.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Dialect = Annotated[str, typer.Option(help="The symbols of level files: framework or gbea.")]
UnknownAsEmpty = Annotated[bool, typer.Option("--unknown-as-empty", help="Read unknown symbols as empty space.")]


@contextmanager
def resumable(checkpoint: Path) -> Iterator[None]:
    """Tell the user that work goes on from a checkpoint, and after Ctrl-C, that it can."""
    if checkpoint.exists():
        print(f"Resuming from {checkpoint}", file=sys.stderr)
    try:
        yield
    except KeyboardInterrupt:
        print("playbench: stopped; run the same command again to go on", file=sys.stderr)
        raise


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`, which moves a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
