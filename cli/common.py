"""The options and the messages that the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace output files that exist already.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Workers = Annotated[int | None, typer.Option(help="Cores to use. The default is all.", show_default=False)]
NoWindow = Annotated[bool, typer.Option("--no-window", help="Let the agent play unseen, and print how it did.")]
Device = Annotated[str, typer.Option(help="cpu, or cuda for an NVIDIA GPU; docs/gpu.md says what it needs.")]
DIALECT_NAMES = (
    "framework (which also reads VGLC files), vglc, vglc_smb2, mariogpt, gbea, dagstuhl, pcg_benchmark or pcg_slices"
)
Mode = Annotated[int, typer.Option(help="The player starts small (0), large (1) or with fire (2).")]
Timer = Annotated[float | None, typer.Option(help="Seconds; 0 is no limit. The default is 30 or more.")]
Dialect = Annotated[str, typer.Option(help=f"How level files are read: {DIALECT_NAMES}.")]
UnknownAsEmpty = Annotated[bool, typer.Option("--unknown-as-empty", help="Read unknown symbols as empty space.")]


@contextmanager
def resumable(checkpoint: Path | None = None) -> Iterator[None]:
    """Tell the user that work goes on from a checkpoint, and after Ctrl-C, that it can."""
    if checkpoint and checkpoint.exists():
        print(f"Resuming from {checkpoint}", file=sys.stderr)
    try:
        yield
    except KeyboardInterrupt:
        print("playbench: stopped; run the same command again to go on", file=sys.stderr)
        raise
