"""What the commands that make content to order share."""

import hashlib
import inspect
import json
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import resumable
from playbench.errors import InputError
from playbench.files import check_free
from playbench.progress import progress_bar

WISHES_UNMET = 1


def _wishes(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{text} May be repeated.", show_default=False)


Maximize = Annotated[list[str] | None, _wishes("MEASURE", 'A name, or one with a weight, as in "2*name".')]
Minimize = Annotated[list[str] | None, _wishes("MEASURE", "Likewise.")]
Target = Annotated[list[str] | None, _wishes("MEASURE=VALUE", "A value to come within 5% of.")]
Require = Annotated[list[str] | None, _wishes("BOUND", 'As in "4<=name<=6", or "name" and "not name".')]
Measures = Annotated[
    Path | None, typer.Option(metavar="FILE.py", help="Run this file, and offer its functions as measures.")
]
Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent",
        metavar="NAME=AGENT",
        help="Offer the measures NAME.* of an agent, as in mine=file.py:policy or mine=model.zip. May be repeated.",
        show_default=False,
    ),
]
Episodes = Annotated[int, typer.Option(help="How often each --agent plays a level. Its measures are then means.")]
Front = Annotated[bool, typer.Option("--front", help="Do not sum the goals, but find how they trade off.")]
Algorithm = Annotated[
    str | None,
    typer.Option(
        help="cma (the default), mo-cma (the default for a front), sms-emoa or random. For slow measures of your own, "
        "one with a model: auto, sapeo, prescreening, ego, gp-demo, or a preset."
    ),
]
Population = Annotated[
    int | None, typer.Option(help="Candidates in each generation. A GPU needs thousands to gain.", show_default=False)
]
Budget = Annotated[int, typer.Option(help="The most candidates to try.")]


def fill_order(
    design_content: Callable[..., Any],
    files: Sequence[str],
    out: Path,
    settings: dict[str, Any],
    *,
    measures: Path | None,
    budget: int,
    workers: int | None,
    device: str,
    as_json: bool,
    force: bool,
) -> None:
    """Search, save and report. `settings` are the arguments of `design_content` that decide the search's course."""
    from playbench.agents.policies.finding import file_of, find_agent
    from playbench.agents.policies.fingerprints import fingerprint

    for name in files:
        check_free(out / name, overwrite=force)
    # Named by all that decides the search, so that another one never meets it.
    inputs = [file.read_bytes() for file in (measures, *settings.values()) if isinstance(file, Path)]
    inputs += [fingerprint(find_agent(text, ())).encode() for text in settings["agents"].values() if file_of(text)]
    stem = f"unfinished-{_digest(repr(settings).encode())}"
    checkpoint = out / f"{stem}-{_digest(b''.join(inputs))}.journal"
    # What a user's measure prints must not mix with the result.
    with resumable(checkpoint), redirect_stdout(sys.stderr):
        own = functions_in(measures)
        with progress_bar("Searching") as progress:
            design = design_content(
                **settings,
                measures=own,
                budget=budget,
                workers=workers,
                device=device,
                checkpoint=checkpoint,
                progress=progress,
            )
        design.save(out, overwrite=force)
    # Also those of this search from before its files were edited.
    for journal in out.glob(f"{stem}-*.journal"):
        journal.unlink()

    print(json.dumps(design.summary()) if as_json else design)
    print(f"Tried {design.search.evaluations:,} candidates, and saved the best in {out}", file=sys.stderr)
    if design.unmet:
        print(f"It does not meet: {'; '.join(design.unmet)}", file=sys.stderr)
        raise typer.Exit(WISHES_UNMET)


def functions_in(file: Path | None) -> dict[str, Any]:
    """The functions that a user's file defines itself."""
    from playbench.scripts import run_file

    names = run_file(file, "measures") if file else {}
    return {name: it for name, it in names.items() if inspect.isfunction(it) and it.__module__ == "measures"}


def agents_in(options: list[str] | None) -> dict[str, str]:
    """From "mine=model.zip". With no name given, "file.py:mine" and "mine.zip" are called mine too."""
    agents: dict[str, str] = {}
    for option in options or ():
        if named := re.fullmatch(r"(\w+)=(.+)", option):
            name, agent = named.groups()
        elif unnamed := re.search(r"(?:^|\.py:|[/\\](?=\w+\.zip))(\w+)(?:\.zip(?::.*)?)?$", option):
            name, agent = unnamed[1], option
        else:
            raise InputError(f"cannot read --agent {option}; write it as in mine=file.py:policy or mine=model.zip")
        if name in agents:
            raise InputError(f"two agents are called {name}; name each, as in --agent other={agent}")
        agents[name] = agent
    return agents


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
