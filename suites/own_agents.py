"""The agents that a user names, so that measures can speak of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.fingerprints import fingerprint
from playbench.agents.policies.policy import Policy
from playbench.errors import InputError
from playbench.suites.names import spelling

Agents = Mapping[str, Agent]


def named_agents(agents: Agents | None, built_in: Sequence[str]) -> dict[str, str | Policy]:
    if not isinstance(agents, Mapping | None):
        raise InputError(f'agents are given by name, as in {{"mine": policy}}, not as {agents!r:.60}')
    taken = set(built_in)
    for name, agent in (agents or {}).items():
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"an agent's name consists of letters, digits and underscores, unlike {name!r}")
        if spelling(name) in taken and not (isinstance(agent, str) and agent == name):
            raise InputError(f"the agent's name {name!r} is taken; choose another")
        taken.add(spelling(name))
    return {name: find_agent(agent, built_in) for name, agent in (agents or {}).items()}


def runs_policy(measure: object) -> bool:
    return isinstance(getattr(measure, "agent", None), Policy)


def identity_of_agents(measures: Iterable[Any]) -> str:
    """It differs if any of the user's agents that these measures speak of does."""
    agents = dict.fromkeys(getattr(found, "agent", None) for found in measures)
    return "".join(fingerprint(agent) for agent in agents if agent is not None)
