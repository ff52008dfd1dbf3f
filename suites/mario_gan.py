"""The numbered problems of the suite "mario-gan" (Volz, section 4.3.3.2)."""

from pathlib import Path

from playbench.errors import InputError, whole_number
from playbench.files import PathLike
from playbench.levels.generator import Generator
from playbench.suites.level_problem import LevelProblem
from playbench.suites.objective import Objective
from playbench.suites.play_measures import SUITE_PLAY_MEASURES
from playbench.suites.tile_measures import SUITE_TILE_MEASURES

_SETS = ("overworld", "underground", "overworlds")
_MEASURES = [
    *SUITE_TILE_MEASURES,
    *(f"{agent}.{name}" for agent in ("astar", "scared") for name in SUITE_PLAY_MEASURES),
]
_DIMENSIONS = (10, 20, 30, 40)
_TRAINING_SEEDS = (5641, 3854, 8370, 494, 1944, 9249, 2517)  # of the published instances
_JOINED_LATENT_SIZE = 5


def mario_gan(
    function: int, instance: int, dimension: int, generators: PathLike | None, workers: int | None
) -> LevelProblem:
    """function = 1 + set + 3 measure + 42 joined."""
    plain_functions = len(_SETS) * len(_MEASURES)
    joined, rest = divmod(whole_number("function", function, 1, 2 * plain_functions) - 1, plain_functions)
    measure, level_set = divmod(rest, len(_SETS))
    instance = whole_number("instance", instance, 1, len(_TRAINING_SEEDS))
    if dimension not in _DIMENSIONS:
        raise InputError(f"dimension must be one of {', '.join(map(str, _DIMENSIONS))}, not {dimension!r}")

    name, latent_size = _SETS[level_set], _JOINED_LATENT_SIZE if joined else int(dimension)
    if generators is None:
        try:
            generator = Generator.builtin(name, latent_size, instance)
        except InputError as error:
            raise InputError(f"{error}. Pass generators=FOLDER to use the published ones") from None
    else:
        file = f"{name}-{latent_size}-5000/netG_epoch_4999_{_TRAINING_SEEDS[instance - 1]}.pth"
        if not Path(generators, file).is_file():
            raise InputError(f"this problem needs the checkpoint {file}, which is not in {generators}")
        generator = Generator.load(Path(generators, file))
    objective = Objective(minimize=_MEASURES[measure], beatable=False)
    return LevelProblem(generator, objective, int(dimension) // latent_size, workers, decoded_grids=True)
