"""The numbered problems of the three suites "mario-gan..." (Volz, section 4.3.3.2 and table 5.1)."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from playbench.envs.mario.state import Words
from playbench.files import PathLike
from playbench.levels.generator import Generator
from playbench.levels.level import Level
from playbench.levels.published import load_published
from playbench.optim.arrays import Floats
from playbench.suites.level_problem import LevelProblem
from playbench.suites.objective import Objective
from playbench.suites.play_measures import SUITE_PLAY_MEASURES
from playbench.suites.suite_problem import DOWNLOAD, Problem, Settings
from playbench.suites.tile_measures import SUITE_TILE_MEASURES

_SETS = ("overworld", "underground", "overworlds")
# The measures A to N, and what each reads (table 4.7).
_INPUTS = dict.fromkeys(SUITE_TILE_MEASURES, "CODE") | {
    f"{agent}.{name}": "OUT" if name == "progress" else "PLAY"
    for agent in ("astar", "scared")
    for name in SUITE_PLAY_MEASURES
}
_JOINED_LATENT_SIZE = 5


class _Function(NamedTuple):
    joined: bool
    measure: str
    level_set: str


# function = 1 + set + 3 measure + 42 joined
_FUNCTIONS = dict(
    enumerate(
        (_Function(joined, measure, name) for joined in (False, True) for measure in _INPUTS for name in _SETS), 1
    )
)
_PAIRS = ((5, 8), (5, 11), (22, 25), (22, 28), (23, 26), (23, 29), (64, 67), (64, 70), (65, 68), (65, 71))
_STAND_INS = dict(zip((19, 20, 21, 25, 26, 27, *range(31, 43)), range(13, 31), strict=True))

# For each function of each suite, its objectives as functions of "mario-gan".
FUNCTIONS: dict[str, dict[int, tuple[int, ...]]] = {
    "mario-gan": {number: (number,) for number in _FUNCTIONS},
    "mario-gan-offset": {number: (number,) for number in _STAND_INS},
    "mario-gan-biobj": dict(enumerate(_PAIRS, 1)),
}
DIMENSIONS = (10, 20, 30, 40)
INSTANCES = range(1, 8)


class MarioProblem(Problem):
    """Vector -> level -> one of the 14 measures, or two of the same playthrough.

    Attributes:
        level_set: What its generator was trained on.
        segments: The level's length, in segments of 28 columns.
    """

    def __init__(self, suite: str, function: int, instance: int, dimension: int, settings: Settings) -> None:
        super().__init__(suite, function, instance, dimension, settings)
        parts = [_FUNCTIONS[number] for number in FUNCTIONS[suite][function]]
        self.measures = tuple(part.measure for part in parts)
        self.taxonomy = tuple(f"{_INPUTS[measure]}-NONE" for measure in self.measures)
        latent_size = _JOINED_LATENT_SIZE if parts[0].joined else dimension
        self.level_set, self.segments = parts[0].level_set, dimension // latent_size
        self.generator = _generator(self.level_set, latent_size, instance, settings.generators)
        self.weights = "builtin" if settings.generators is None else "published"
        self.weights_sha256 = self.generator.sha256
        objective = Objective(minimize=self.measures, beatable=False)
        quick = not any(measure.startswith("astar.") for measure in self.measures)
        self._levels = LevelProblem(
            self.generator,
            objective,
            self.segments,
            settings.workers,
            decoded_grids=True,
            quick=quick,
            device=settings.device,
        )
        self.lower, self.upper = self._levels.lower, self._levels.upper
        self.directions = self._levels.directions
        if suite == "mario-gan-offset":
            exact = settings._replace(noise_seed=None)
            self.stand_in = MarioProblem("mario-gan", _STAND_INS[function], instance, dimension, exact)

    def content(self, x: ArrayLike) -> Level:
        return self._levels.content(x)

    def _values(self, vectors: Floats, noise: Words | None) -> Floats:
        return self._levels._measure(vectors, noise)


def _generator(name: str, latent_size: int, instance: int, generators: PathLike | None) -> Generator:
    if generators is None:
        return Generator.builtin(name, latent_size, instance)
    if generators == DOWNLOAD:
        return load_published(name, latent_size, instance, download=True)
    return load_published(name, latent_size, instance, generators)
