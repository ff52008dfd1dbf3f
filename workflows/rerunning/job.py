"""`rerun_tables`."""

import hashlib
import itertools
import json
import operator
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import playbench
from playbench.agents.general.roster import SHIPPED
from playbench.agents.general.thesis import DESIGNS, Trained
from playbench.agents.general.thesis.training import MAX_GENERATIONS
from playbench.crew import Crew
from playbench.errors import InputError, checked_seed, import_extra, unknown_name, whole_number
from playbench.files import PathLike, check_free
from playbench.parallel import worker_count
from playbench.progress import progress_bar
from playbench.workflows.rerunning.figures import AGENTS
from playbench.workflows.rerunning.matches import GAMES, Lesson, Match
from playbench.workflows.rerunning.result import Rerun, file_names
from playbench.workflows.tour_study import tour_study

GENERATIONS = 100  # as the shipped networks had
MAX_EPISODES = 100_000
TOURS: dict[str, dict[str, Any] | None] = {
    "none": None,
    "quick": {"sizes": (5, 10), "runs": 5},
    "usual": {},
    "full": {"full": True},
}
_EPISODES_A_MATCH = 200


def rerun_tables(
    out: PathLike | None = None,
    *,
    episodes: int = 1000,
    train: bool = False,
    generations: int | None = None,
    tours: str = "usual",
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Rerun:
    """Tables IV to VII of Vallade's thesis and its study of tours. All agents play the same games.

    Args:
        out: A folder for the page and the CSV files. The same call goes on from the work that is kept there.
        train: Train the networks anew, for so many `generations`, instead of using the shipped ones.
        tours: "none", "quick", "usual", or "full" for the thesis's sizes and runs.
    """
    episodes, seed = whole_number("episodes", episodes, 2, MAX_EPISODES), checked_seed(seed)
    workers = worker_count(workers)
    if not isinstance(tours, str) or tours not in TOURS:
        raise unknown_name("size of the tour study", tours, TOURS)
    if train:
        import_extra("neat", "neat", "training networks")
        generations = whole_number(
            "generations", GENERATIONS if generations is None else generations, 1, MAX_GENERATIONS
        )
    elif generations is not None:
        raise InputError("generations are for training: pass --train too (in Python, train=True)")
    for name in file_names(TOURS[tours] is not None, train) if out is not None else ():
        check_free(Path(out or "", name), overwrite=overwrite)
    with tempfile.TemporaryDirectory() as nowhere:
        unfinished = Path(nowhere if out is None else out, ".unfinished-tables")
        kept = unfinished / _fingerprint(seed, generations)
        lessons = {
            (game, agent): Lesson(game, agent, generations, seed, kept / f"{game}-{agent}.json")
            for agent, game in itertools.product(DESIGNS, GAMES)
            if generations
        }
        learnt = {pair: lesson.out for pair, lesson in lessons.items()}
        parts = [range(episodes)[first:][:_EPISODES_A_MATCH] for first in range(0, episodes, _EPISODES_A_MATCH)]
        matches = {
            pair: [Match(*pair, learnt.get(pair), part, seed, kept / _name(pair, part)) for part in parts]
            for pair in itertools.product(GAMES, AGENTS)
        }
        _perform("Training", list(lessons.values()), workers, progress)
        _perform("Playing", [match for own in matches.values() for match in own], workers, progress)
        outcomes = {pair: np.concatenate([_read(match) for match in own]) for pair, own in matches.items()}
        study = None
        if (size := TOURS[tours]) is not None:
            study = tour_study(**size, seed=seed, journal=kept / "tours", workers=workers, progress=progress)
        rerun = Rerun(outcomes, study, [Trained.load(path) for path in learnt.values()], seed)
        if out is not None:
            rerun.save(out, overwrite=overwrite)
        shutil.rmtree(unfinished)
    return rerun


def _fingerprint(*settings: object) -> str:
    """Work is taken up again only with the same settings and agents."""
    shipped = [path.read_bytes() for path in sorted(SHIPPED.glob("*.json"))]
    return hashlib.sha256(repr([playbench.__version__, settings, shipped]).encode()).hexdigest()[:16]


def _name(pair: tuple[str, str], part: range) -> str:
    return "-".join(map(str, [*pair, part.start, part.stop])) + ".json"


def _read(match: Match) -> Any:
    try:
        return np.array(json.loads(match.out.read_bytes()), float).reshape(len(match.episodes), -1)
    except (ValueError, TypeError):
        raise InputError(f"{match.out} is damaged; delete it") from None


def _perform(title: str, pieces: Sequence[Match | Lesson], workers: int, progress: bool) -> None:
    """Those that have left no file yet."""
    missing = [piece for piece in pieces if not piece.out.exists()]
    with (
        progress_bar(title, wanted=bool(missing) and progress) as report,
        Crew(operator.methodcaller("perform"), missing, min(workers, len(missing))) as crew,
    ):
        report(0, len(missing))
        for done, _ in enumerate(crew, 1):
            report(done, len(missing))
