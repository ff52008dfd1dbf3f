"""What is wanted of a level."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from playbench.suites.measures import LevelFunction, agent_measures, find_measure
from playbench.suites.own_agents import Agents
from playbench.suites.scoring import Scoring, Several, Targets, read_wishes
from playbench.suites.wishes import requirement


class Objective(Scoring):
    """What is wanted of a level. Being beatable comes first, then targets and requirements, and then the goals.

    >>> [wish.text for wish in Objective(maximize="jumps", require="4 <= enemies <= 6").wishes]
    ['maximize jumps', '4 <= enemies <= 6', 'beatable']

    Each argument takes one wish or a list. A measure is a name, or a function from a Level to a number.

    Args:
        maximize, minimize: Goals, which are summed. "2 * jumps" gives one a weight.
        target: Values to come near, as "ground = 0.8" or {"ground": 0.8}. One is met within 5% of its value.
        require: Bounds such as "4 <= enemies <= 6", or what must be true: "scared.died", "not scared.won".
        beatable: Require that A* beats the level, unless a wish about "beatable" says otherwise.
        measures: Functions of your own by name, for use in those texts.
        agents: Agents of your own by name, as `rollout` takes them. {"mine": policy} offers "mine.won" and so on.
        episodes: How often each of those plays a level. Its measures are then means.
        front: Score each goal apart, for an optimiser of several objectives.
    """

    def __init__(
        self,
        *,
        maximize: Several = (),
        minimize: Several = (),
        target: Targets = (),
        require: Several = (),
        beatable: bool = True,
        measures: Mapping[str, LevelFunction] | None = None,
        agents: Agents | None = None,
        episodes: int = 1,
        front: bool = False,
    ) -> None:
        played = agent_measures(agents, episodes)
        wishes = read_wishes(partial(find_measure, own=measures, played=played), maximize, minimize, target, require)
        solved, winning = find_measure("beatable"), find_measure("astar.won", played=played)
        if beatable and all(wish.measure not in (solved, winning) for wish in wishes):
            wishes.append(requirement("beatable", find_measure))
        # The agent's win proves a level beatable at a fraction of the cost, and the other figures are then of a win.
        wishes = [
            replace(wish, measure=winning) if wish.measure == solved and wish.low > 0 else wish for wish in wishes
        ]
        # How far an agent got shows the way to levels that it wins.
        guides = {
            index: find_measure(wish.measure.name.replace(".won", ".completion"), played=played)
            for index, wish in enumerate(wishes)
            if wish.low > 0 and wish.measure.name.endswith(".won")
        }
        super().__init__(
            wishes, next((index for index in guides if wishes[index].measure == winning), None), guides, front
        )
