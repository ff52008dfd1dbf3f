"""`playbench check`: the verdict and the difficulty of each level."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Mode, Seed, Timer, UnknownAsEmpty, Workers, resumable
from playbench.errors import InputError


def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders with all folders in them, and patterns with * or **."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write tables, a page, and for one level a picture here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    actions: Annotated[bool, typer.Option("--actions", help="Give the actions that win each solved level.")] = False,
    difficulty: Annotated[
        bool, typer.Option("--difficulty/--verdicts-only", help="Whether players with human limits try each level.")
    ] = True,
    episodes: Annotated[int, typer.Option(help="Tries of each level by each skill.")] = 50,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE",
            help="What gives exit status 1: unknown (or worse; the default), unsolvable, none, and bounds such as "
            '"novice<0.2". It may be repeated.',
        ),
    ] = None,
    mode: Mode = 0,
    timer: Timer = None,
    budget: Annotated[
        int | None, typer.Option(help="Moves that the search may try on a level. The default grows with its length.")
    ] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    sensible_ends: Annotated[
        bool,
        typer.Option(
            "--sensible-ends/--default-ends",
            help="Whether an unmarked start or exit is moved off a wall or a pit, or stays where the framework has it.",
        ),
    ] = True,
    axes: Annotated[str, typer.Option(metavar="X,Y", help="The measures of the page's plot.")] = "leniency,density",
    workers: Workers = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Say whether each level can be beaten, and how hard it is.

    The exit status is 0 if all are solved, 1 if some are not, and 2 after a mistake or an unreadable file. A check that
    was stopped goes on when it is run again.

    A level is a rectangle of symbols: - empty, X ground, # stair, S brick, ! coin block, @ power-up block, o coin,
    t pipe, g goomba, k koopa, M the start and F the exit. docs/levels.md has them all.

    In the table, seconds is what the route takes, each skill has its win rate, and tightest_jump is the ticks in which
    the hardest jump can begin. Columns and rows count from 0, at the top left.

    \b
    Examples:
      playbench check my-level/level.txt
      playbench check "samples/**/*.txt" --out report --fail-on "average<0.2"
    """
    from playbench.workflows import checking
    from playbench.workflows.checking.formats import Csv, JsonLines

    if as_json and as_csv:
        raise InputError("choose either --json or --csv")

    def show(row: checking.CheckedLevel, report: checking.CheckReport) -> None:
        if as_json or as_csv:
            form = JsonLines(actions) if as_json else Csv(report.settings, actions)
            head, line = form.head, form.line(row)
        else:
            alone = "" if row.verdict == "error" else f"{row}\n"  # an error goes to standard error
            head, line = (report.table.head, report.table.line(row)) if report.total > 1 else ("", alone)
            if actions and row.actions is not None:
                line += f"  actions: {' '.join(map(str, row.actions))}\n"
        print(head + line if len(report) == 1 else line, end="", flush=True)

    with resumable():
        report = checking.check(
            paths,
            mode=mode,
            timer=timer,
            budget=budget,
            difficulty=difficulty,
            episodes=episodes,
            seed=seed,
            dialect=dialect,
            unknown_as_empty=unknown_as_empty,
            sensible_ends=sensible_ends,
            fail_on=fail_on or (),
            workers=workers,
            out=out,
            axes=axes,
            actions=actions,
            overwrite=force,
            progress=True,
            each=show,
        )
    if report.resumed:
        print(f"Resumed: an earlier run had checked {report.resumed:,} of these", file=sys.stderr)
    if len(report) > 1:
        print(report.headline, file=sys.stderr)
    elif report.counts["error"]:
        print(f"playbench: {report[0].name}: {report[0].cause}", file=sys.stderr)
    elif report.failures and report.counts["solved"]:
        print("The level fails a bound of --fail-on", file=sys.stderr)
    if report.counts["unknown"]:
        print('"unknown": neither a way nor a proof was found; a larger --budget may settle it', file=sys.stderr)
    if out is not None:
        print(f"Wrote {', '.join(path.name for path in report.files)} to {out}", file=sys.stderr)
    elif len(report) == 1 and report.judged and not (as_json or as_csv):
        print("--out DIR draws it, with the columns' numbers, which count from 0", file=sys.stderr)
    raise typer.Exit(report.exit_status)
