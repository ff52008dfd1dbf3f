"""Two agents judge the same content."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from playbench.agents.policies.finding import Agent
from playbench.agents.policies.fingerprints import fingerprint
from playbench.errors import InputError, LimitError, checked_seed, whole_number
from playbench.files import PathLike
from playbench.levels import Deck, Generator, Level
from playbench.levels.sources import named_levels
from playbench.optim import Optimizer, minimize
from playbench.optim.algorithms import Algorithm
from playbench.optim.arrays import Floats
from playbench.progress import Progress, Report, progress_bar
from playbench.workflows.checkpoints import Checkpoint, checkpoint_at
from playbench.workflows.judges import losses
from playbench.workflows.judges.band import ALPHA, ErrorBand, fewest_pairs
from playbench.workflows.judges.problem import JudgedProblem, judged_by
from playbench.workflows.judges.ranks import Agreement
from playbench.workflows.judges.result import UNSEEN_SHARE, JudgeComparison

MAX_CONTENT, MAX_RUNS = 20_000, 1000
_COUNT = 500
_A_STEP = 256  # of the progress bar and the checkpoint


def compare_judges(
    content: Any = None,
    *,
    judge: Agent,
    stand_in: Agent,
    measure: str | None = None,
    goal: str | None = None,
    game: str | None = None,
    generator: Generator | PathLike | None = None,
    segments: int = 1,
    count: int | None = None,
    episodes: int | None = None,
    runs: int = 10,
    budget: int = 300,
    algorithm: Algorithm = "cma",
    alpha: float = ALPHA,
    seed: int = 0,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> JudgeComparison:
    """See how far the agent `stand_in` can take the place of the agent `judge`, as `playbench judges` does.

    Args:
        content: Levels, their files or folders; or decks; or a dict of either by name. None stands for generated ones.
        judge, stand_in: As for `rollout` or `play_deck`. With a deck, each plays against p0.
        measure: Of a playthrough. The default is "jumps", or "skill" for decks.
        goal: "maximize" or "minimize". The default is the first, but for the GBEA's measures, F1 and F2.
        game: "mario" or "toptrumps". The default is that of the content, or Mario.
        generator, segments, count: Of generated content. By default the built-in generator makes 500 levels.
        episodes: For each value. The default is 10 for an agent with chance, otherwise 1, and 500 games for a deck.
        runs, budget, algorithm: Of the searches for each agent, which need generated content. 0 runs leave them out.
        alpha: The chance that the stand-in's interval misses the judge's value.
        workers: Threads. The default is one a core. A policy runs in the caller's thread.
        checkpoint: A file that keeps what was played, so that another call goes on from there.
    """
    if content is not None and (generator is not None or segments != 1 or count is not None):
        raise InputError("generator, segments and count are for generated content; give them or the content, not both")
    named = {} if content is None else _named(content)
    given = next(("toptrumps" if isinstance(it, Deck) else "mario" for it in named), None)
    if game and given and game != given:
        raise InputError(f"the content is for {given}, not for {game}")
    shared: dict[str, Any] = {"generator": generator, "segments": segments, "episodes": episodes, "workers": workers}
    problems = [judged_by(it, measure, goal=goal, game=game or given or "mario", **shared) for it in (judge, stand_in)]
    seed, needed = checked_seed(seed), fewest_pairs(alpha)
    runs = whole_number("runs", runs, 0, MAX_RUNS) * (content is None)
    drawing, ranking, picking, searching, splitting = np.random.default_rng(seed).spawn(5)
    names, contents, vectors = list(named.values()), list(named), None
    if content is None:
        vectors = problems[0].drawn(whole_number("count", _COUNT if count is None else count, 2, MAX_CONTENT), drawing)
        names = [f"#{row + 1}" for row in range(len(vectors))]
    if runs:  # a mistake is to show before the long work
        Optimizer(problems[0].lower, problems[0].upper, algorithm=algorithm, budget=budget, objectives=1)

    sign = 1 if problems[0].goal == "maximize" else -1
    with checkpoint_at(checkpoint) as kept, progress_bar("Judging", wanted=progress) as report:
        work = _Work(problems, kept if checkpoint else None, report, 2 * (2 * len(names) + runs * (budget + 4)))
        parts = []
        for first in range(0, len(names), _A_STEP):
            if vectors is not None:
                contents += problems[0].contents(vectors[first : first + _A_STEP])
            parts.append(work.values(contents[first : first + _A_STEP]))
        values = np.concatenate(parts, axis=2)
        lost = losses.picked(values, sign, picking)
        if runs:
            seeds = searching.integers(2**32, size=runs).tolist()  # the two judges share them
            found = [[work.search(role, algorithm, budget, seed) for seed in seeds] for role in range(2)]
            scores = np.array([work.values(own)[:, 1] for own in found])
            lost += losses.both_ways("search", budget, scores, values, sign, searching)
    dear, cheap = values[:, 0]
    unseen = splitting.permutation(len(names)) < UNSEEN_SHARE * len(names)
    band = ErrorBand.fit(cheap[~unseen], dear[~unseen], alpha, seed) if (~unseen).sum() >= needed else None
    # Episodes of one number share their luck, such as a deal, and that would pass for agreement.
    agreement = Agreement.of(dear, values[1, 1], ranking)
    return JudgeComparison(
        problems[0], problems[1], names, contents, vectors, values, agreement, lost, alpha, band, unseen, seed
    )


class _Work:
    """The two judges' games, in pieces that are counted and kept."""

    def __init__(self, problems: list[JudgedProblem], kept: Checkpoint | None, report: Report, total: int) -> None:
        self._problems, self._kept = problems, kept or Checkpoint()
        self._report, self._done, self._total = report, 0, total
        self._stamps = [kept and (problem.name, fingerprint(problem.judge.agent)) for problem in problems]

    def values(self, contents: list[Any]) -> Floats:
        """(roles, 2 plays, contents)."""
        digest = hashlib.sha256(b"".join(map(_identity, contents))).hexdigest()

        def play(problem: JudgedProblem) -> object:
            return problem.judge.values(contents, plays=2).tolist()

        return np.array([self._piece(role, digest, play, 2 * len(contents)) for role in range(2)])

    def search(self, role: int, algorithm: Algorithm, budget: int, seed: int) -> Any:
        """The best content that it finds."""

        def run(problem: JudgedProblem) -> object:
            best = minimize(problem, problem.lower, problem.upper, algorithm=algorithm, budget=budget, seed=seed)
            return best.x.tolist()

        return self._problems[role].content(self._piece(role, (algorithm, budget, seed), run, budget))

    def _piece(self, role: int, name: object, work: Callable[[JudgedProblem], object], size: int) -> Any:
        answer = self._kept.answer((self._stamps[role], name), work, self._problems[role])
        self._done += size
        self._report(self._done, self._total)
        return answer


def _identity(content: Level | Deck) -> bytes:
    if isinstance(content, Level):
        arrays: list[Any] = [content.symbols]
    else:
        arrays = [content.values, content.lower_wins, content.lower, content.upper]
    return b"".join(repr(array.shape).encode() + array.tobytes() for array in arrays)


def _named(content: Any) -> dict[Level | Deck, str]:
    """Each distinct piece with its first name. A copy would count twice, and might be both fitted to and unseen."""
    if isinstance(content, Mapping):
        pairs: Iterable[tuple[Any, Any]] = content.items()
    else:
        several = isinstance(content, Iterable) and not isinstance(content, str | Deck)
        items = enumerate(content if several else [content], 1)
        pairs = itertools.chain.from_iterable(
            named_levels(item) if isinstance(item, str | os.PathLike) else [(f"#{row}", item)] for row, item in items
        )
    named: dict[Level | Deck, str] = {}
    for name, item in pairs:
        if not isinstance(item, Level | Deck):
            raise InputError(f"content consists of levels, their files or decks, not of {type(item).__name__}")
        named.setdefault(item, str(name))
        if len(named) > MAX_CONTENT:
            raise LimitError(f"there are more than {MAX_CONTENT:,} levels or decks, which is the limit")
    if len({isinstance(item, Deck) for item in named}) > 1:
        raise InputError("the content mixes levels and decks")
    if len(named) < 2:
        raise InputError(f"a ranking needs at least 2 different levels or decks, not {len(named)}")
    return named
