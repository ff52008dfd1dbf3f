"""The problems of one generator and one length of level."""

from collections.abc import Sequence

import numpy as np

from playbench.levels.grid import HEIGHT
from playbench.optim.arrays import Floats
from playbench.suites.best_known_file import Key
from playbench.suites.mario_gan import MarioProblem
from playbench.suites.play_measures import SUITE_PLAY_MEASURES
from playbench.suites.sample import Sample
from playbench.suites.tile_measures import SUITE_TILE_MEASURES
from playbench.workflows.best_known.space import Space

_NEVER_NEGATIVE = ("progress", "airTime", "timeTaken", "enemyDistribution", "positionDistribution")
_TICK = 1e-12  # it only breaks ties
_SEGMENTS_FOR_ASTAR = 16


class LevelSpace(Space):
    problem: MarioProblem
    together = (
        ("positionDistribution", "decorationFrequency", "negativeSpace"),
        *([f"{agent}.{name}" for name in SUITE_PLAY_MEASURES] for agent in ("astar", "scared")),
    )

    def storable(self, points: Floats) -> Floats:
        return np.clip(points, self.problem.lower, self.problem.upper).astype(np.float32).astype(float)

    def bound(self, measure: str) -> float:
        return 0 if measure.endswith(_NEVER_NEGATIVE) else -np.inf

    def costs(self, points: Floats, key: Key) -> Floats:
        """Whole seconds and lost games make plateaus, on which the ticks and the progress show the way."""
        agent, _, name = (measure := self.goals[key][0]).partition(".")
        if name not in ("airTime", "timeTaken"):
            return super().costs(points, key)
        values, progress, ticks = self.evaluate(points, [measure, f"{agent}.progress", agent]).T
        return np.asarray(values + np.where(progress > 0, progress, -_TICK * ticks))

    def _batch(self, measures: Sequence[str]) -> int:
        by_astar = any(measure.startswith("astar.") for measure in measures)
        return _SEGMENTS_FOR_ASTAR // self.problem.segments if by_astar else super()._batch(measures)

    def _measure(self, points: Floats, measures: Sequence[str]) -> Floats:
        # The vectors of a batch share most of their segments, so each is decoded once.
        generator = self.problem.generator
        latents = np.ascontiguousarray(points).reshape(-1, generator.latent_size)
        _, first, places = np.unique(latents.view(f"V{latents[0].nbytes}")[:, 0], True, True)
        segments = generator.decode(latents[first])[places.reshape(len(points), -1)]
        grids = segments.swapaxes(1, 2).reshape(len(points), HEIGHT, -1)
        sample = Sample(None, grids)
        return np.column_stack([_of_sample(sample, measure) for measure in measures])


def _of_sample(sample: Sample, name: str) -> Floats:
    """A measure's values, or for an agent's name, the ticks of its games."""
    if name in SUITE_TILE_MEASURES:
        return SUITE_TILE_MEASURES[name](sample)
    agent, _, figure = name.partition(".")
    if figure:
        return SUITE_PLAY_MEASURES[figure](sample, agent)
    return np.asarray(sample.games(agent, suite_rules=True)["tick"], float)
