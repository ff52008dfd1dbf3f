"""`rerun_tables`."""

import itertools
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from playbench.agents.general.thesis import DESIGNS
from playbench.agents.general.thesis.training import MAX_GENERATIONS
from playbench.errors import InputError, checked_seed, import_extra, unknown_name, whole_number
from playbench.files import PathLike, check_free
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.checkpoints import Checkpoint, checkpoint_at
from playbench.workflows.rerunning.figures import AGENTS
from playbench.workflows.rerunning.matches import GAMES, Lesson, Match
from playbench.workflows.rerunning.result import Rerun, file_names
from playbench.workflows.tour_study import study_tours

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
    progress: Progress = False,
) -> Rerun:
    """Rerun tables IV to VII of Vallade's thesis and its study of tours, as `playbench tables` does.

    Args:
        out: A folder for the page and the CSV files. The same call goes on from the work that is kept there.
        episodes: Of each agent on each game. All agents play the same.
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
        lessons = [
            Lesson(game, agent, generations, seed, unfinished) for agent in DESIGNS for game in GAMES if generations
        ]
        with progress_bar("Training", wanted=bool(lessons) and progress) as report:
            trained = Checkpoint().answers(Lesson.perform, lessons, workers, report)  # each has its own checkpoint
        agents = {(each.game, each.agent): each for each in trained}
        pairs = list(itertools.product(GAMES, AGENTS))
        parts = [range(episodes)[first:][:_EPISODES_A_MATCH] for first in range(0, episodes, _EPISODES_A_MATCH)]
        matches = [Match(game, agents.get((game, agent), agent), part, seed) for game, agent in pairs for part in parts]
        with checkpoint_at(unfinished / "games.checkpoint") as kept, progress_bar("Playing", wanted=progress) as report:
            played = kept.answers(Match.perform, matches, workers, report)
        outcomes = dict(zip(pairs, np.split(np.concatenate(played), len(pairs)), strict=True))
        study = None
        if (size := TOURS[tours]) is not None:
            checkpoint = unfinished / "tours.checkpoint"
            study = study_tours(**size, seed=seed, checkpoint=checkpoint, workers=workers, progress=progress)
        rerun = Rerun(outcomes, study, trained, seed)
        if out is not None:
            rerun.save(out, overwrite=overwrite)
        shutil.rmtree(unfinished, ignore_errors=True)  # another run on this folder may have done so
    return rerun
