"""What the numbered problems of all suites share."""

import hashlib
import os
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playbench.devices import find_device
from playbench.envs.mario.state import Words
from playbench.errors import InputError, checked_seed
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.levels.level import Level
from playbench.levels.published import check_folder
from playbench.optim.arrays import Floats
from playbench.parallel import Answer, worker_count
from playbench.suites.vectors import checked_vectors, only_row

# It changes whenever any value of any problem does.
SUITES_VERSION = 1
DOWNLOAD = "download"
RECORD = ("name", "suite", "function", "instance", "dimension", "version", "weights", "weights_sha256", "noise_seed")
_FIXED = frozenset({"suite", "function", "instance", "dimension", "noise_seed"})


class Settings(NamedTuple):
    """All that a problem takes besides its numbers. See `problem`."""

    generators: PathLike | None = None
    workers: int | None = None
    noise_seed: int | None = None
    device: str = "cpu"

    def checked(self) -> "Settings":
        """With the folder's full path, which holds in other processes too."""
        generators = self.generators
        if not isinstance(generators, str | os.PathLike | None):
            raise InputError(f'generators must be a folder or "{DOWNLOAD}", not {generators!r:.60}')
        if generators is not None and generators != DOWNLOAD:
            try:
                check_folder(generators)
            except InputError as error:
                raise InputError(f'generators must be a folder or "{DOWNLOAD}", but {error}') from None
        if isinstance(self.noise_seed, bool):  # False would turn noise on, as the seed 0
            raise InputError(f"noise_seed must be a whole number, or None for no noise, not {self.noise_seed}")
        return Settings(
            generators=generators if generators is None or generators == DOWNLOAD else Path(generators).resolve(),
            workers=None if self.workers is None else worker_count(self.workers),
            noise_seed=None if self.noise_seed is None else checked_seed(self.noise_seed, "noise_seed"),
            device=find_device(self.device).name,
        )


class Problem(ABC):
    """A numbered problem, to be minimised. Threads may share it, and it pickles as its numbers.

    Attributes:
        suite, function, instance, dimension: Which one it is, in the thesis's numbering.
        lower, upper: The bounds, both included.
        integers: Whether an optimiser should offer whole values only.
        directions: The size of the groups of variables of which little but the direction matters, or 0.
        measures: The name of each objective.
        taxonomy: The class of each objective (Volz, section 4.1), such as "PLAY-NONE".
        evaluations: How many vectors this object has evaluated.
        version: Of the suites.
        weights: "builtin" or "published", or None where no generator is involved.
        weights_sha256: The generator's hash, or None.
        stand_in: In the suite "mario-gan-offset", a cheaper problem whose evaluations are not counted here.
    """

    version = SUITES_VERSION
    integers: ClassVar[bool] = False
    directions = 0
    lower: Floats
    upper: Floats
    measures: tuple[str, ...]
    taxonomy: tuple[str, ...]
    weights: str | None = None
    weights_sha256: str | None = None
    stand_in: "Problem | None" = None

    def __init__(self, suite: str, function: int, instance: int, dimension: int, settings: Settings) -> None:
        """Users call `problem` or `suite`, which check the arguments."""
        self.suite, self.function, self.instance, self.dimension = suite, function, instance, dimension
        self.noise_seed, self.evaluations = settings.noise_seed, 0
        self._settings = settings
        self._repeats: Counter[bytes] = Counter()  # of each vector, by its hash; only with noise
        self._lock = threading.Lock()

    def __setattr__(self, name: str, value: object) -> None:
        if name in _FIXED and name in vars(self):  # its record would no longer tell what was evaluated
            raise AttributeError(f"a problem's {name} is fixed; make another problem")
        super().__setattr__(name, value)

    @property
    def objectives(self) -> int:
        """How many values a vector gets."""
        return len(self.measures)

    @property
    def name(self) -> str:
        """Such as "mario-gan_f22_i01_d10". Problems of one name and version give the same values."""
        published = "_published" if self.weights == "published" else ""
        noise = "" if self.noise_seed is None else f"_noise{self.noise_seed}"
        return f"{self.suite}_f{self.function:02}_i{self.instance:02}_d{self.dimension}{published}{noise}"

    @property
    def record(self) -> dict[str, Any]:
        """What to store with a result, fit for JSON."""
        return {name: getattr(self, name) for name in RECORD}

    def __call__(self, x: ArrayLike) -> float | Floats:
        return only_row(self._scores(checked_vectors(x, self.dimension, dimensions=1)[np.newaxis]))

    def evaluate(self, X: ArrayLike) -> Floats:
        """(n, dimension) vectors -> n values, or (n, 2) for two objectives. The batch is spread over the cores."""
        return self._scores(checked_vectors(find_device(self._settings.device).get(X), self.dimension, dimensions=2))

    @abstractmethod
    def content(self, x: ArrayLike) -> Level | Deck:
        """What a vector stands for. This is no evaluation."""

    @abstractmethod
    def _values(self, vectors: Floats, noise: Words | None) -> Floats:
        """(n, objectives) values. `noise` has 64 random bits for each vector."""

    def _scores(self, vectors: Floats) -> Floats:
        values = self._counted(self._values, vectors)
        return values[:, 0] if self.objectives == 1 else values

    def _counted(self, evaluation: Callable[[Floats, Words | None], Answer], vectors: Floats) -> Answer:
        answer = evaluation(vectors, None if self.noise_seed is None else self._noise(vectors))
        with self._lock:
            self.evaluations += len(vectors)
        return answer

    def _noise(self, vectors: Floats) -> Words:
        """From the seed, the vector and how often it came before, so that the order of other calls has no bearing."""
        keys = [hashlib.sha256(vector.astype("<f8").tobytes()).digest()[:8] for vector in vectors]
        draws = []
        with self._lock:
            for key in keys:
                draws.append(hashlib.sha256(b"%d %d %b" % (self.noise_seed or 0, self._repeats[key], key)).digest()[:8])
                self._repeats[key] += 1
        return np.frombuffer(b"".join(draws), "<u8")

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            state = (
                self.record,
                self.evaluations,
                dict(self._repeats),
                self.stand_in.evaluations if self.stand_in else 0,
            )
        return type(self), (self.suite, self.function, self.instance, self.dimension, self._settings), state

    def __setstate__(self, state: tuple[dict[str, Any], int, dict[bytes, int], int]) -> None:
        record, self.evaluations, repeats, stand_in_evaluations = state
        if record != self.record:
            raise InputError(f"{self.name} was pickled with other weights or another version of the suites")
        self._repeats.update(repeats)
        if self.stand_in is not None:
            self.stand_in.evaluations = stand_in_evaluations

    def __repr__(self) -> str:
        return f"<Problem {self.name}: {', '.join(self.measures)}>"
