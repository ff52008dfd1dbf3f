"""Training the benchmark's generators, one for each corpus, latent size and instance, into a folder."""

import functools
import itertools
from dataclasses import dataclass
from pathlib import Path

from playbench.crew import Crew
from playbench.errors import InputError, checked_seed, import_extra, whole_number
from playbench.files import PathLike, check_free, checkpoint_beside
from playbench.levels import corpus
from playbench.levels.generator import Generator
from playbench.levels.training import WALL_ODDS, settings_of, train
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar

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
    def lock(self) -> Path:
        return self.path.with_suffix(".lock")

    @property
    def wall_odds(self) -> float:
        # Else no underground level is ever unbeatable, and the suites' functions of A*'s progress are constant.
        return 0.7 if self.corpus == "underground" else WALL_ODDS


def train_all(
    folder: PathLike,
    *,
    steps: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = False,
) -> list[Path]:
    """Train those of the 105 files `{corpus}-{latent size}-{instance}.npz` that `folder` lacks, and return all paths.

    A stopped run goes on where it was. Several runs on one folder share the work, and each returns when all is done.

    Args:
        steps: For each generator, as for `train`.
        seed: The generators take the seeds after it, instance by instance. With 0 they are those that ship.
        workers: Processes, by default one a core. The weights do not depend on them.
        progress: True for a bar on a terminal, or a function of the generators done and their total.
    """
    seed = checked_seed(seed)
    workers = worker_count(workers)
    import_extra("torch", "train", "training a generator")
    from playbench.levels.trainer import DEFAULT_STEPS

    steps = DEFAULT_STEPS if steps is None else whole_number("steps", steps, 1)
    jobs = [
        _Job(Path(folder, f"{name}-{size}-{instance}.npz"), name, size, instance, steps, seed + index)
        for index, (instance, size, name) in enumerate(itertools.product(INSTANCES, LATENT_SIZES, corpus.NAMES), 1)
    ]
    # A run that was killed as it finished a generator has left its lock.
    missing = [job for job in jobs if not _is_done(job) or job.lock.exists()]
    Path(folder).mkdir(parents=True, exist_ok=True)
    attempt = functools.partial(_train_once, wait=False)
    # A step is many small calls, so threads would queue for the GIL.
    with (
        progress_bar("Training", wanted=progress) as report,
        Crew(attempt, missing, min(workers, len(missing))) as crew,
    ):
        held = []  # by other runs
        for job, finished in crew:
            held += [] if finished else [job]
            report(sum(job.path.exists() for job in jobs), len(jobs))
        for job in held:
            _train_once(job, wait=True)
            report(sum(job.path.exists() for job in jobs), len(jobs))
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


def _train_once(job: _Job, wait: bool) -> bool:
    """See that the job's generator is trained. False if another run is at it."""
    from filelock import FileLock, Timeout

    checkpoint = checkpoint_beside(job.path)
    try:
        with FileLock(job.lock, blocking=wait):  # the system releases it if this process dies
            if not _is_done(job):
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
            checkpoint.unlink(missing_ok=True)
    except Timeout:
        return False
    job.lock.unlink(missing_ok=True)
    return True
