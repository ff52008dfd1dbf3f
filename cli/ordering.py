"""What the commands that make content to order share."""

import hashlib
import inspect
import json
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import resumable
from playbench.errors import InputError
from playbench.files import check_free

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


def fill_order(design_content: Callable[..., Any], kind: Any, options: dict[str, Any]) -> None:
    """Search, save and report.

    Args:
        kind: The class of what `design_content` returns.
        options: A command's own. All but `out`, `as_json` and `force` are arguments of `design_content`.
    """
    from playbench.agents.policies.finding import file_of, find_agent
    from playbench.agents.policies.fingerprints import fingerprint
    from playbench.workflows.ordering import file_names

    options = options | {"agents": agents_in(options["agents"])}
    out, as_json, force = map(options.pop, ("out", "as_json", "force"))
    for name in file_names(kind, front=options["front"]):
        check_free(out / name, overwrite=force)
    # Named by all that decides the search's course, so that another one never meets it.
    course = [item for item in sorted(options.items()) if item[0] not in ("budget", "workers", "device")]
    inputs = [file.read_bytes() for _, file in course if isinstance(file, Path)]
    inputs += [fingerprint(find_agent(text, ())).encode() for text in options["agents"].values() if file_of(text)]
    stem = f"unfinished-{_digest(repr(course).encode())}"
    checkpoint = out / f"{stem}-{_digest(b''.join(inputs))}.journal"
    # What a user's measure prints must not mix with the result.
    with resumable(checkpoint), redirect_stdout(sys.stderr):
        options["measures"] = functions_in(options["measures"])
        design = design_content(**options, checkpoint=checkpoint, progress=True)
        written = ", ".join(path.name for path in design.save(out, overwrite=force))
    # Also those of this search from before its files were edited.
    for journal in out.glob(f"{stem}-*.journal"):
        journal.unlink(missing_ok=True)

    print(json.dumps(design.summary()) if as_json else design)
    print(f"Tried {design.search.evaluations:,} candidates. Wrote {written} to {out}", file=sys.stderr)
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
            raise InputError(f"cannot read --agent {option!r}; write it as in mine=file.py:policy or mine=model.zip")
        if name in agents:
            raise InputError(f"two agents are called {name}; name each, as in --agent other={agent}")
        agents[name] = agent
    return agents


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
