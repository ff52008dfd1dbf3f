"""`playbench best-known`: show the suites' best-known values, or search for better ones."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playbench.cli.common import Json, Seed, Workers, resumable
from playbench.errors import InputError

if TYPE_CHECKING:
    from playbench.suites import BestKnown
    from playbench.suites.best_known_file import Key


def _numbers(kind: str) -> Any:
    return typer.Option(f"--{kind}", metavar="NUMBERS", help=f'Only these {kind}s, as in "1-3,9".')


def best_known(
    suite: Annotated[str | None, typer.Argument(help="Only this suite.")] = None,
    functions: Annotated[list[str] | None, _numbers("function")] = None,
    instances: Annotated[list[str] | None, _numbers("instance")] = None,
    dimensions: Annotated[list[str] | None, _numbers("dimension")] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own file of values, in place of the shipped one.")
    ] = None,
    improve: Annotated[
        bool, typer.Option("--improve", help="Search, and keep what is better in --known. A new one begins as a copy.")
    ] = False,
    rounds: Annotated[int, typer.Option(help="How many more rounds to search.")] = 1,
    fresh: Annotated[bool, typer.Option("--fresh", help="A new file begins empty instead.")] = False,
    studies: Annotated[
        list[Path] | None,
        typer.Option("--study", metavar="DIR", help="Keep in --known what this study did better. May be repeated."),
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Show the best-known values of the suites' problems, or search for better ones.

    A front is shown by its two best values and its number of points. --json has all values and their vectors.
    After a search, the problems that gained are shown.

    \b
    Examples:
      playbench best-known mario-gan --function 22 --dimension 10
      playbench best-known top-trumps --improve --rounds 3 --known mine.npz
    """
    if (improve or studies) and known is None:
        raise InputError(f"{'--improve' if improve else '--study'} needs --known FILE to keep its results in")
    if not improve and rounds != 1:
        raise InputError("--rounds are for --improve")
    if fresh and not (improve or studies):
        raise InputError("--fresh is for --improve or --study")
    from playbench.suites import SUITES_VERSION
    from playbench.suites.best_known import SHIPPED, current_entries, stored_as
    from playbench.workflows import best_known as searching
    from playbench.workflows.studies.sections import numbers

    def listed(option: str, given: list[str] | None) -> list[int] | None:
        return numbers(option, given) if given and "all" not in given else None

    chosen = suite, listed("--function", functions), listed("--instance", instances), listed("--dimension", dimensions)
    keys = searching.chosen_keys(*chosen)
    gained: list[Key] = []
    if studies and known is not None:
        gained = searching.offer(known, _found_by(studies, keys), fresh=fresh)
        print(f"Problems on which the studies did better: {len(gained):,}", file=sys.stderr)
    if improve and known is not None:
        with resumable():
            better = searching.improve(
                known, *chosen, rounds=rounds, seed=seed, workers=workers, fresh=fresh, progress=True
            )
        print(f"Problems with better values: {len(better):,}", file=sys.stderr)
        gained = sorted({*gained, *better})
    keys = gained if improve or studies else keys
    entries = current_entries(known or SHIPPED)
    found = [(key, entry) for key in keys if (entry := entries.get(stored_as(key)))]
    if as_json:
        problems = [key._asdict() | _facts(entry) for key, entry in found]
        print(json.dumps({"version": SUITES_VERSION, "problems": problems}))
    elif found:
        print(_row("suite", "function", "instance", "dimension", "best", "typical", "points", "evaluations", "optimal"))
        for key, entry in found:
            best, typical = (" ".join(f"{it:.5f}" for it in row) for row in (entry.values.min(axis=0), entry.typical))
            print(_row(*key, best, typical, len(entry.values), f"{entry.evaluations:,}", "yes" * entry.optimal))
    elif not improve and not studies:
        print(f"{known or SHIPPED} has none of these problems", file=sys.stderr)


def _found_by(studies: list[Path], keys: list["Key"]) -> Iterator[tuple[dict[str, Any], Any]]:
    """The best vectors of the studies' runs on these problems."""
    from playbench.suites.best_known import key_of, stored_as
    from playbench.workflows import Results

    wanted, count = {stored_as(key) for key in keys}, 0
    for run in (run for study in studies for run in Results(study)):
        if run.case.is_game and run.case.weights != "published" and not run.error and key_of(run.case.record) in wanted:
            count += 1
            yield run.case.record, run.best_points
    if not count:
        raise InputError("--study found no finished run on these problems of the game suites, with built-in generators")


def _facts(entry: "BestKnown") -> dict[str, Any]:
    arrays = {name: getattr(entry, name).tolist() for name in ("values", "points", "typical")}
    return arrays | {name: getattr(entry, name) for name in ("evaluations", "rounds", "optimal", "weights_sha256")}


def _row(*cells: object) -> str:
    return "{:<16} {:>8} {:>8} {:>9} {:>16} {:>16} {:>6} {:>11} {}".format(*cells).rstrip()
