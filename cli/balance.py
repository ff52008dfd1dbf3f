"""`playbench balance`: a designer's deck, made fairer with few changes."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Force, Json, Seed, Workers, resumable
from playbench.cli.deck_options import ReadingOptions, RuleOptions, with_deck_options

GOALS_UNMET = 1


@with_deck_options
def balance(
    deck: Annotated[Path, typer.Argument(metavar="DECK", help="A CSV or xlsx file with a row for each card.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for the new deck, report.html and result.json.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="GOAL", help='As in "skill>=60%" or "2<=margin<=5". May be repeated.')
    ] = None,
    lock: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help='Leave alone a card, a category, or a "card:category". May be repeated.'),
    ] = None,
    max_changes: Annotated[int | None, typer.Option(metavar="N", help="Change at most so many values.")] = None,
    max_move: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Move no value by more than this share of itself, as 0.3.")
    ] = None,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Write no deck, and end with status 0 whatever is found.")
    ] = False,
    *,
    playing: RuleOptions,
    reading: ReadingOptions,
    episodes: Annotated[int | None, typer.Option(help="Games for each report. The default is up to 60,000.")] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Report how a TopTrumps deck plays, and propose few and small changes that make it fairer.

    By default, no card may be too strong or useless, and no category neglected. Goals can bound skill, lead_changes,
    chooser_changes, margin, draws, rounds, strongest_card, weakest_card and rarest_category. The exit status is 1 if a
    goal is not met. After an interruption, the same command resumes.

    \b
    Example:
      playbench balance cars.csv --out balanced --lower-wins Weight \\
        --require "skill>=0.6" --lock Price
    """
    from playbench.workflows import balancing
    from playbench.workflows.balancing.result import output_files

    rules = playing.rules()
    file = reading.file(deck)
    max_changes = 0 if report_only else max_changes
    if out:
        output_files(out, file, force, report_only=max_changes == 0)
    checkpoint = out / "balance.checkpoint" if out and max_changes != 0 else None
    with resumable(checkpoint) if checkpoint else nullcontext():
        result = balancing.balance(
            file,
            require=require or (),
            lock=lock or (),
            rules=rules,
            max_changes=max_changes,
            max_move=max_move,
            episodes=episodes,
            seed=seed,
            workers=workers,
            checkpoint=checkpoint,
            progress=True,
        )
        if out:
            result.save(out, overwrite=force)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)

    print(json.dumps(result.summary()) if as_json else result)
    if as_json:
        print(*result.reading, *result.advice, sep="\n", file=sys.stderr)
    print(f"Open {out / 'report.html'} in a browser" if out else "To save all this, pass --out DIR", file=sys.stderr)
    if result.unmet and not report_only:
        print(f"It does not meet: {'; '.join(result.unmet)}", file=sys.stderr)
        raise typer.Exit(GOALS_UNMET)
