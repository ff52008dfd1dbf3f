"""The agent "layered": strategy, action and emergency (Vallade, section 2.3)."""

from playbench.agents.general.goals import Goals
from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.mind import Imagination, Mind
from playbench.agents.general.sampling import Prospects, SamplingMind
from playbench.agents.general.searching import SearchingMind
from playbench.envs.general.simulator import Simulator
from playbench.errors import InputError


class Layered:
    """The agent "layered" for the game that `knowledge` is of, on any of its content.

    Args:
        emergency: Whether the third layer is on.
    """

    def __init__(self, knowledge: Knowledge, *, emergency: bool = True) -> None:
        if not isinstance(knowledge, Knowledge):
            raise InputError(f"expected the Knowledge that learn or Knowledge.load gives, not {knowledge!r:.60}")
        self.knowledge, self.emergency = knowledge, emergency
        self._prepared: tuple[Simulator, Goals, Prospects | None] | None = None

    def __call__(self, imagination: Imagination) -> Mind:
        knowledge, simulator, prepared = self.knowledge, imagination.simulator, self._prepared
        if not prepared or prepared[0] is not simulator:
            knowledge.check(simulator)
            prospects = Prospects(knowledge, simulator) if knowledge.method == "sample" else None
            prepared = self._prepared = simulator, Goals(knowledge, simulator.data), prospects
        imagination.require(knowledge.hold)
        _, goals, prospects = prepared
        if prospects:
            return SamplingMind(knowledge, goals, prospects, imagination, self.emergency)
        return SearchingMind(knowledge, goals, imagination, self.emergency)
