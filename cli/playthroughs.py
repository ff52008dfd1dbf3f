"""`playbench playthroughs`: tables for `playbench bias`, from agents and from replays."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Mode, Seed, Timer, UnknownAsEmpty, Workers, resumable
from playbench.cli.deck_options import ReadingOptions, RuleOptions, with_deck_options
from playbench.errors import InputError
from playbench.files import check_free

if TYPE_CHECKING:
    from playbench.workflows.playthroughs import Playthroughs

playthroughs = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""Write a table with a row for each playthrough, for `playbench bias`.

    \b
    Example:
      playbench playthroughs mario --agent average --episodes 20 --out average.csv
    """,
)

Out = Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .xlsx file.")]


@playthroughs.command()
def mario(
    out: Out,
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[LEVEL]...", help="Files or folders. The default is the shipped corpus."),
    ] = None,
    agent: Annotated[str, typer.Option(metavar="NAME", help="As for `playbench play mario`.")] = "astar",
    episodes: Annotated[int, typer.Option(help="Playthroughs of each level.")] = 1,
    mode: Mode = 0,
    timer: Timer = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Let an agent play Mario levels.

    If it is stopped, the same command goes on from OUT.checkpoint, which is deleted at the end.

    \b
    Example:
      playbench playthroughs mario my-levels --agent novice --episodes 20 --out novice.csv
    """
    from playbench.levels.sources import load_levels
    from playbench.workflows import mario_table

    _check(out, force)
    levels = load_levels(sources or None, dialect, unknown_as_empty)
    with _checkpoint(out) as checkpoint:
        with redirect_stdout(sys.stderr):  # what a user's policy prints is no result
            table = mario_table(
                levels,
                agent,
                episodes,
                seed,
                mode=mode,
                timer=timer,
                workers=workers,
                checkpoint=checkpoint,
                progress=True,
            )
        _save(table, out, force, as_json)


@playthroughs.command()
@with_deck_options
def toptrumps(
    out: Out,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DECK]...", help="CSV or xlsx files. The default is the example deck."),
    ] = None,
    agent: Annotated[str, typer.Option(metavar="NAME", help="As for `playbench play toptrumps`.")] = "p4",
    opponent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent in all other seats. The default is the same.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Games with each deck.")] = 2000,
    *,
    playing: RuleOptions,
    reading: ReadingOptions,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Let agents play TopTrumps. Each seat has a row.

    \b
    Example:
      playbench playthroughs toptrumps cars.csv --agent p0 --out p0.csv
    """
    from playbench.workflows import deck_table

    _check(out, force)
    rules = playing.rules()
    decks = [reading.deck(file) for file in files] if files else None
    players = [agent, *[opponent or agent] * (rules.players - 1)]
    with redirect_stdout(sys.stderr):
        table = deck_table(decks, players, rules, episodes=episodes, seed=seed, workers=workers, progress=True)
    _save(table, out, force, as_json)


@playthroughs.command()
def starcraft(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Of .SC2Replay files, at any depth.")],
    out: Out,
    unfiltered: Annotated[bool, typer.Option("--unfiltered", help="Keep idle, very short and thrown games.")] = False,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Read StarCraft II replays of one against one. Those that cannot be used are listed with the reason.

    If it is stopped, the same command goes on from OUT.checkpoint, which is deleted at the end.

    \b
    Example:
      playbench playthroughs starcraft ladder-replays --out ladder.csv
    """
    from playbench.workflows import read_replays

    _check(out, force)
    with _checkpoint(out) as checkpoint:
        table = read_replays(folder, filters=not unfiltered, workers=workers, checkpoint=checkpoint, progress=True)
        for line in table.left_out:
            print(f"Left out: {line}", file=sys.stderr)
        if not table.games:
            raise InputError(f"no replay in {folder} can be used")
        _save(table, out, force, as_json, games=table.games, unreadable=table.unreadable, dropped=table.dropped)


@contextmanager
def _checkpoint(out: Path) -> Iterator[Path]:
    from playbench.files import checkpoint_beside

    with resumable(checkpoint := checkpoint_beside(out)):
        yield checkpoint
    checkpoint.unlink(missing_ok=True)


def _check(out: Path, force: bool) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"--out takes a .csv or .xlsx file, not {out.name!r}")
    check_free(out, overwrite=force)


def _save(table: "Playthroughs", out: Path, force: bool, as_json: bool, **more: object) -> None:
    table.save(out, overwrite=force)
    summary = {"path": str(out), "rows": table.rows, "columns": list(table), **more}
    print(json.dumps(summary) if as_json else f"Wrote {table.rows:,} rows to {out}")
