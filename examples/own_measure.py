"""Design a level by a measure of your own: one that rewards a careful player and punishes a hasty one."""

from playbench.agents import rollout
from playbench.envs.mario import Status
from playbench.workflows import design_level


def random_deaths(level):
    """The share of ten random players that die."""
    return sum(rollout(level, "random", seed=seed).result.status == Status.LOSE for seed in range(10)) / 10


if __name__ == "__main__":
    design = design_level(maximize=[random_deaths, "0.1 * scared.coins"], require="scared.won", budget=500)
    print(design)
    design.save("careful")
