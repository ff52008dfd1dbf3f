"""`playbench judges`: how far one agent can stand in for another."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Dialect, Force, Json, Seed, UnknownAsEmpty, Workers, resumable
from playbench.cli.deck_options import DECK_SUFFIXES, ReadingOptions, with_deck_options
from playbench.files import check_free


def _text(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@with_deck_options
def judges(
    judge: Annotated[str, _text("AGENT", "The agent whose verdict counts: a name, FILE.py:NAME or MODEL.zip.")],
    stand_in: Annotated[str, _text("AGENT", "The one that might take its place.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Levels, their folders, or decks. With none, content is generated."),
    ] = None,
    measure: Annotated[str | None, _text("NAME", "Of a playthrough. The default is jumps, or skill for decks.")] = None,
    goal: Annotated[
        str | None, _text("WAY", "maximize or minimize. The default is the first, but for the GBEA's measures, F1, F2.")
    ] = None,
    game: Annotated[str | None, _text("NAME", "Of generated content: mario (the default) or toptrumps.")] = None,
    generator: Annotated[Path | None, _text("FILE", "Another generator than the built-in.")] = None,
    segments: Annotated[int, typer.Option(help="The length of generated levels, in segments of 28 columns.")] = 1,
    count: Annotated[int | None, _text("N", "How much content to generate. The default is 500.")] = None,
    episodes: Annotated[
        int | None, _text("N", "For each value. The default is 1, or 10 for an agent with chance, or 500 for a deck.")
    ] = None,
    runs: Annotated[int, typer.Option(help="Searches of generated content for each agent; 0 for none.")] = 10,
    budget: Annotated[int, typer.Option(help="The evaluations of a search.")] = 300,
    algorithm: Annotated[str, typer.Option(help="Of the searches.")] = "cma",
    alpha: Annotated[float, typer.Option(help="The chance that the stand-in's interval misses.")] = 0.05,
    out: Annotated[Path | None, _text("DIR", "The folder for report.html, the values and the model.")] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    *,
    reading: ReadingOptions,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """See how alike two agents rank content, and what optimising for one loses under the other.

    With --out, a command that was stopped goes on from DIR/judges.checkpoint, which is deleted at the end.

    \b
    Examples:
      playbench judges --judge scared --stand-in astar --out judged
      playbench judges levels/ --judge novice --stand-in ppo --measure completion
      playbench judges --game toptrumps --judge p4 --stand-in p0 --measure margin
    """
    from playbench.levels.sources import named_levels
    from playbench.workflows.judges import compare_judges
    from playbench.workflows.judges.result import FILES

    for name in FILES if out else ():
        check_free(Path(out or "", name), overwrite=force)
    content: dict[str, Any] = {}
    for path in paths or ():
        if path.suffix.lower() in DECK_SUFFIXES:
            content[str(path)] = reading.deck(path)
        else:
            content.update(named_levels(path, dialect, unknown_as_empty))
    checkpoint = out and out / "judges.checkpoint"
    # What a user's policy prints must not mix with the result.
    with redirect_stdout(sys.stderr), resumable(checkpoint) if checkpoint else nullcontext():
        found = compare_judges(
            content if paths else None,
            judge=judge,
            stand_in=stand_in,
            measure=measure,
            goal=goal,
            game=game,
            generator=generator,
            segments=segments,
            count=count,
            episodes=episodes,
            runs=runs,
            budget=budget,
            algorithm=algorithm,
            alpha=alpha,
            seed=seed,
            workers=workers,
            checkpoint=checkpoint,
            progress=True,
        )
        page = found.save(out, overwrite=force) if out else None
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    print(json.dumps(found.summary()) if as_json else found)
    print(f"Open {page} in a browser" if page else "For the plot and the pictures, pass --out DIR", file=sys.stderr)
