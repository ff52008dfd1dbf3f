"""Training the benchmark's generators, one for each corpus, latent size and instance, into a folder."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from playbench.crew import Crew
from playbench.errors import InputError, import_extra, whole_number
from playbench.files import PathLike, check_free
from playbench.levels import corpus
from playbench.levels.generator import Generator
from playbench.levels.training import WALL_ODDS, checkpoint_beside, settings_of, train
from playbench.parallel import worker_count

LATENT_SIZES = (5, 10, 20, 30, 40)
INSTANCES = (1, 2, 3, 4, 5, 6, 7)


@dataclass(frozen=True)
class _Job:
    path: Path
    corpus: str
    latent_size: int
    instance: int
    steps: int
    seed: int

    @property
    def wall_odds(self) -> float:
        # Else no underground level is ever unbeatable, and the suites' functions of A*'s progress are constant.
        return 0.7 if self.corpus == "underground" else WALL_ODDS


def train_all(
    folder: PathLike,
    *,
    steps: int | None = None,
    seed: int = 1,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """Train those of the 105 files `{corpus}-{latent size}-{instance}.npz` that `folder` lacks, and return all paths.

    A stopped run goes on where it was. Several runs on one folder share the work, and each returns when all is done.

    Args:
        steps: For each generator, as for `train`.
        seed: That of the first generator. Each further one takes the next number, instance by instance.
        workers: Processes, by default one a core. The weights do not depend on them.
        progress: Called with the generators done and their total, after each.
    """
    seed = whole_number("seed", seed, 0)
    workers = worker_count(workers)
    import_extra("torch", "train", "training a generator")
    from playbench.levels.trainer import DEFAULT_STEPS

    steps = DEFAULT_STEPS if steps is None else whole_number("steps", steps, 1)
    jobs = [
        _Job(Path(folder, f"{name}-{size}-{instance}.npz"), name, size, instance, steps, seed + index)
        for index, (instance, size, name) in enumerate(itertools.product(INSTANCES, LATENT_SIZES, corpus.NAMES))
    ]
    missing = [job for job in jobs if not _is_done(job)]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for _ in _run(missing, min(workers, len(missing))):
        if progress is not None:
            progress(sum(job.path.exists() for job in jobs), len(jobs))
    return [job.path for job in jobs]


def _is_done(job: _Job) -> bool:
    """Whether the job's file exists. One that was made in another way is refused, so a folder never mixes two runs."""
    from playbench.levels.trainer import TransportTrainer

    if not check_free(job.path, overwrite=True).exists():
        return False
    origin = Generator.load(job.path).origin
    grids = [level.grid for level in corpus.load(job.corpus)]
    wanted = settings_of(
        "transport", TransportTrainer.revision, grids, job.latent_size, job.steps, job.seed, job.wall_odds
    )
    for name, value in wanted.items():
        if origin.get(name) != value:
            raise InputError(
                f"{job.path} was made with {name} {origin.get(name)}, not {value}; "
                "repeat its settings, or choose another folder"
            )
    return True


def _run(jobs: list[_Job], workers: int) -> Iterator[None]:
    """Do the jobs that no other run holds, then wait for the rest. Yields as generators are finished."""
    attempt = functools.partial(_train_once, wait=False)
    with Crew(attempt, jobs, workers) as crew:  # a step is many small calls, so threads would queue for the GIL
        yield from (None for _, trained in crew if trained)
    for job in jobs:
        if not job.path.exists():
            _train_once(job, wait=True)
            yield


def _train_once(job: _Job, wait: bool) -> bool:
    """Train the job's generator and return True, unless another run has done so or is at it."""
    from filelock import FileLock, Timeout

    lock, checkpoint = job.path.with_suffix(".lock"), checkpoint_beside(job.path)
    try:
        with FileLock(lock, blocking=wait):  # the system releases it if this process dies
            if needed := not _is_done(job):
                levels = corpus.load(job.corpus)
                gan = train(
                    levels,
                    latent_size=job.latent_size,
                    steps=job.steps,
                    seed=job.seed,
                    wall_odds=job.wall_odds,
                    checkpoint=checkpoint,
                )
                gan.origin |= {"corpus": job.corpus, "instance": job.instance}
                gan.save(job.path)
                checkpoint.unlink()
    except Timeout:
        return False
    lock.unlink(missing_ok=True)
    return needed
