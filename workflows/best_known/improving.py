"""Improving a file of best-known values, by search or with vectors from elsewhere."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import checked_seed, whole_number
from playbench.files import PathLike
from playbench.optim.arrays import Floats
from playbench.parallel import spread, worker_count
from playbench.progress import Progress, progress_bar
from playbench.suites.best_known import key_of, stored_as
from playbench.suites.best_known_file import BestKnown, Key
from playbench.suites.problems import Numbers
from playbench.suites.suite_problem import SUITES_VERSION, Problem
from playbench.suites.vectors import checked_vectors
from playbench.workflows.best_known.deck_search import search_deck
from playbench.workflows.best_known.deck_space import DeckSpace
from playbench.workflows.best_known.ledger import Ledger
from playbench.workflows.best_known.level_search import search_level
from playbench.workflows.best_known.level_space import LevelSpace
from playbench.workflows.best_known.spaces import Place, chosen_keys, place_of, space_at

_SECONDS_BETWEEN_SAVES = 20
_LONGEST_WAIT = 4  # rounds, for a problem whose searches keep failing


def improve(
    known: PathLike,
    suite: str | None = None,
    functions: Numbers = None,
    instances: Numbers = None,
    dimensions: Numbers = None,
    *,
    rounds: int = 1,
    seed: int = 0,
    workers: int | None = None,
    fresh: bool = False,
    progress: Progress = False,
) -> list[Key]:
    """Search for better values, and return the problems that got one. No entry is lost or made worse.

    Args:
        known: The file to improve. A new one begins as a copy of the shipped one, or if `fresh`, empty.
        suite, functions, instances, dimensions: The problems to search for, as in `suite`; by default all. Those
            that share their content gain too.
        rounds: How many more. Each is for the problems that have had the fewest, so it completes one that was stopped.
        workers: Threads. The default is one a core. The result does not depend on them.
        progress: True for a bar on a terminal, or a function of the searches done and their total.
    """
    rounds, seed = whole_number("rounds", rounds, 1), checked_seed(seed)
    workers = worker_count(workers)
    keys = [stored_as(key) for key in chosen_keys(suite, functions, instances, dimensions)]
    ledger, stopped, done = Ledger(known, fresh=fresh), threading.Event(), 0

    def check() -> None:
        if stopped.is_set():
            raise CancelledError

    def work(job: dict[Place, list[Key]]) -> None:
        try:
            for place, wanted in job.items():
                ledger.take(_search(place, wanted, ledger.entries, seed, check))
                advance(len(wanted))
            if time.monotonic() - ledger.saved_at > _SECONDS_BETWEEN_SAVES:
                ledger.save()
        except CancelledError:
            pass
        except BaseException:
            stopped.set()
            raise

    def advance(count: int) -> None:
        nonlocal done
        done += count
        report(done, rounds * len(keys))

    ledger.save()  # a file that cannot be written is told of at once
    try:
        with progress_bar("Searching", wanted=progress) as report:
            for number in range(rounds):
                due = _due(keys, ledger.entries)
                done = (number + 1) * len(keys) - len(due)
                spread(work, _jobs(due), workers)
    finally:
        stopped.set()
        ledger.save()
    return ledger.improved


def offer(
    known: PathLike, found: Iterable[tuple[Problem | Mapping[str, Any], ArrayLike]], *, fresh: bool = False
) -> list[Key]:
    """Evaluate vectors from elsewhere, keep those that are better, and return the problems that gained.

    A vector is first moved within the bounds, and a deck's is rounded. It is tried on all problems of its content.

    Args:
        known, fresh: As for `improve`.
        found: Pairs of a problem or its record, and its (n, dimension) vectors. Those of published generators or of
            another version of the suites are passed over.
    """
    ledger, offered = Ledger(known, fresh=fresh), defaultdict[Place, list[Floats]](list)
    for problem, points in found:
        record = problem.record if isinstance(problem, Problem) else problem
        key = key_of(record)
        if str(record.get("version")) == str(SUITES_VERSION) and record.get("weights") != "published":
            chosen_keys(*key)  # refuses numbers that no suite has
            offered[place_of(key)].extend(checked_vectors(points, key.dimension, dimensions=2))
    for place, vectors in offered.items():
        if vectors:
            space = space_at(place, ledger.entries)
            space.offer(np.unique(vectors, axis=0))
            ledger.take(space.entries)
    ledger.save()
    return ledger.improved


def _due(keys: list[Key], entries: Mapping[Key, BestKnown]) -> list[Key]:
    rounds = {key: entries[key].rounds if key in entries else 0 for key in keys}
    fewest = min(rounds.values(), default=0)
    return [key for key, count in rounds.items() if count == fewest]


def _jobs(keys: list[Key]) -> list[dict[Place, list[Key]]]:
    """Spaces that learn from each other are one job, shortest first. So no job reads what another writes."""
    jobs: dict[Place, dict[Place, list[Key]]] = defaultdict(lambda: defaultdict(list))
    for key in sorted(keys, key=lambda key: key.dimension):
        place = place_of(key)
        jobs[place.family[0]][place].append(key)
    return list(jobs.values())


def _search(
    place: Place, keys: list[Key], known: Mapping[Key, BestKnown], seed: int, check: Callable[[], None]
) -> dict[Key, BestKnown]:
    """One round for some problems of a space. Returns the entries of all its problems."""
    space = space_at(place, known, check)
    # A* is dear, so it starts from what the others have found; and a front starts from its ends.
    for key in sorted(keys, key=lambda key: (len(space.goals[key]), "astar" in space.goals[key][0], -key.function)):
        before = space.entries[key]
        misses = before.misses
        if not before.optimal and before.rounds % min(1 + misses // 2, _LONGEST_WAIT) == 0:
            rng = np.random.default_rng([seed, before.rounds, len(space.goals[key]), *key[1:]])
            if isinstance(space, LevelSpace):
                others = [key._replace(dimension=it.dimension) for it in place.family if it != place]
                search_level(space, key, [known[other].points for other in others if other in known], rng)
            elif isinstance(space, DeckSpace):
                search_deck(space, key, rng)
            misses = misses + 1 if space.entries[key].values is before.values else 0
        space.entries[key] = replace(space.entries[key], rounds=before.rounds + 1, misses=misses)
    space.reconcile(known)
    return space.entries
