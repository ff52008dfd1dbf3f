"""The measures of a TopTrumps deck (Volz, sections 2.4.1.3 and 4.3.3.1)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter, methodcaller
from typing import Any

import moocore
import numpy as np

from playbench.agents.estimates import Estimate
from playbench.agents.policies.policy import Policy
from playbench.agents.toptrumps.match import Match
from playbench.agents.toptrumps.playing import play_deck
from playbench.envs.toptrumps.batch import checked
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import PLAYERS
from playbench.errors import LimitError
from playbench.levels.deck import Deck
from playbench.parallel import unlocked_cached_property
from playbench.suites.names import Names, OwnMeasure
from playbench.suites.own_agents import Agents, named_agents

# By categories, the most cards whose exact hypervolume takes a second or two.
_HYPERVOLUME_CARDS = {6: 1000, 7: 200, 8: 100, 9: 64, 10: 52, 11: 40, 12: 32}
_SMALL_DECK, _FEW_CATEGORIES = 1000, 4  # in values; within these, the exact measures take microseconds


def has_hypervolume(deck: Deck) -> bool:
    cards, categories = len(deck), len(deck.categories)
    return categories < min(_HYPERVOLUME_CARDS) or cards <= _HYPERVOLUME_CARDS.get(categories, 0)


def _extreme_card(match: Match, pick: Callable[..., np.intp]) -> Estimate:
    return match.card_share(int(pick(match.card_shares)))


def _rarest_category(match: Match) -> Estimate:
    return match.category_share(int(match.category_shares[0].argmin()))


# For a designer, of a Match in which p4 has seat 0 and p0 the others.
_QUICK_FIGURES: dict[str, Callable[[Any], Estimate]] = {
    "skill": methodcaller("win_rate"),
    "draws": attrgetter("draw_rate"),
    "chooser_changes": attrgetter("chooser_changes"),
    "margin": attrgetter("margin"),
    "rounds": attrgetter("rounds"),
}
PLAY_FIGURES: dict[str, Callable[[Match], Estimate]] = {
    **_QUICK_FIGURES,
    "lead_changes": attrgetter("lead_changes"),
    "strongest_card": lambda match: _extreme_card(match, np.argmax),
    "weakest_card": lambda match: _extreme_card(match, np.argmin),
    "rarest_category": _rarest_category,
}
# Of such a Match and the number of cards.
_SIMULATED: dict[str, Callable[[Any, int], Estimate]] = {
    "f3": lambda match, _: match.win_rate().scaled(-1, 1),
    "f4": lambda match, _: match.change_share.scaled(-1, 1),
    "f5": lambda match, cards: match.margin.scaled(1 / cards),
}


class DeckFitness:
    """A deck's fitness functions, each worked out when it is asked for, and all to be minimised.

    Those that are simulated share their games, in which p4 plays p0, and are Estimates with a standard error.

    >>> fitness = DeckFitness(Deck([[1, 9], [2, 8], [3, 7], [4, 6]], bounds=(1, 10)))
    >>> round(fitness.f1, 3), fitness.fD, fitness.f3.se > 0
    (0.7, -4.0, True)

    Args:
        rules, episodes, seed, detailed, workers: As for `play_deck`.
    """

    def __init__(
        self,
        deck: Deck,
        rules: Rules | None = None,
        *,
        episodes: int = 2000,
        seed: int = 0,
        detailed: bool = False,
        workers: int | None = None,
    ) -> None:
        self.deck, self.rules = checked(deck, rules)
        self._episodes, self._seed, self._detailed, self._workers = episodes, seed, detailed, workers
        self._matches: dict[str | Policy, Match] = {}

    @property
    def match(self) -> Match:
        """The games of p4 against p0."""
        return self.match_of("p4")

    def match_of(self, agent: str | Policy) -> Match:
        """The games in which an agent has seat 0, and p0 the others."""
        if agent not in self._matches:
            self._matches[agent] = play_deck(
                self.deck,
                [agent] + ["p0"] * (self.rules.players - 1),
                self.rules,
                episodes=self._episodes,
                seed=self._seed,
                detailed=self._detailed,
                workers=self._workers,
            )
        return self._matches[agent]

    @property
    def valid(self) -> bool:
        """Whether the deck has no faults."""
        return self.deck.valid

    @property
    def faults(self) -> int:
        """How many `Deck.faults` lists."""
        return len(self.deck.faults())

    @unlocked_cached_property
    def f1(self) -> float:
        """1 less the share of the bounds' box that the cards dominate. The box begins 1 below the worst bounds."""
        deck = self.deck
        cards, categories = deck.values.shape
        if not has_hypervolume(deck):
            most = _HYPERVOLUME_CARDS.get(categories)
            limit = f"{most:,} cards" if most else f"{max(_HYPERVOLUME_CARDS)} categories"
            raise LimitError(
                f"{cards:,} cards in {categories} categories are past the limit for an exact hypervolume, of {limit}"
            )
        from_best = np.where(deck.lower_wins, deck.values - deck.lower, deck.upper - deck.values)
        return 1 - float(moocore.hypervolume(from_best / (deck.upper - deck.lower + 1), ref=np.ones(categories)))

    @property
    def f2(self) -> float:
        """1 less the deviation of the categories' means, as a share of the most that the bounds' whole span allows."""
        count = len(self.deck.categories)
        span = float(self.deck.upper.max() - self.deck.lower.min())
        if count == 1 or span == 0:
            return 1.0
        return 1 - self._spread / (span * math.sqrt((count // 2) * (count - count // 2) / (count * (count - 1))))

    @property
    def f3(self) -> Estimate:
        """The share of games that p4 does not win."""
        return _SIMULATED["f3"](self.match, len(self.deck))

    @property
    def f4(self) -> Estimate:
        """The share of tricks after which the chooser stays."""
        return _SIMULATED["f4"](self.match, len(self.deck))

    @property
    def f5(self) -> Estimate:
        """The winning margin, over the number of cards."""
        return _SIMULATED["f5"](self.match, len(self.deck))

    @property
    def fD(self) -> float:
        """Minus the mean number of cards that do not beat a card in every category."""
        strengths = self.deck.strengths
        beaten = np.ones((len(strengths), len(strengths)), bool)
        for column in strengths.T:
            beaten &= column[:, np.newaxis] < column
        return float(beaten.sum() / len(strengths) - len(strengths))

    @property
    def fB(self) -> tuple[Estimate, Estimate, Estimate]:
        """Minus p4's win rate, minus the changes of chooser, and the winning margin."""
        return self.match.win_rate().scaled(-1), self.match.chooser_changes.scaled(-1), self.match.margin

    @property
    def fS(self) -> tuple[float, float]:
        """Minus the hypervolume, and minus the deviation of the categories' means."""
        return (self.f1 - 1) * float(np.prod(self.deck.upper - self.deck.lower + 1)), -self._spread

    @property
    def _spread(self) -> float:
        means = self.deck.values.mean(axis=0)
        return float(means.std(ddof=1)) if len(means) > 1 else 0.0


@dataclass(frozen=True)
class DeckMeasure:
    name: str
    detailed: bool = field(default=False, compare=False)  # it needs tricks to be counted
    agent: str | Policy | None = None  # in p4's place

    def of(self, fitness: DeckFitness) -> Estimate:
        if figure := PLAY_FIGURES.get(self.name.rpartition(".")[2]):
            return figure(fitness.match_of(self.agent or "p4"))
        value = getattr(fitness, self.name)
        return value if isinstance(value, Estimate) else Estimate(float(value), 0.0)

    def takes_long(self, deck: Deck) -> bool:
        if self.name in ("f1", "fD"):
            return deck.values.size > _SMALL_DECK or (self.name == "f1" and len(deck.categories) > _FEW_CATEGORIES)
        return self.name not in ("valid", "faults", "f2")

    @property
    def on_gpu(self) -> bool:
        return self.name in _QUICK_FIGURES or self.name in _SIMULATED

    def of_matches(self, matches: Any, cards: int) -> Estimate:
        """Of the Matches that a GPU has played, if it is `on_gpu`."""
        return _SIMULATED[self.name](matches, cards) if self.name in _SIMULATED else _QUICK_FIGURES[self.name](matches)


DECK_MEASURES = ("valid", "faults", *PLAY_FIGURES, "f1", "f2", "f3", "f4", "f5", "fD")
_CATALOGUE = {name: DeckMeasure(name, name in PLAY_FIGURES.keys() - _QUICK_FIGURES) for name in DECK_MEASURES}
DECK_NAMES = Names(_CATALOGUE)


def deck_names(agents: Agents | None) -> Names[DeckMeasure]:
    """The built-in measures, and the figures of users' agents in p4's place, such as "mine.skill"."""
    played = {
        f"{label}.{name}": DeckMeasure(f"{label}.{name}", _CATALOGUE[name].detailed, agent)
        for label, agent in named_agents(agents, PLAYERS).items()
        for name in PLAY_FIGURES
    }
    return Names(_CATALOGUE | played)


def estimates(
    deck: Deck,
    measures: list[DeckMeasure | OwnMeasure],
    rules: Rules | None,
    episodes: int,
    seed: int,
    workers: int | None = None,
) -> list[Estimate]:
    """Several measures of one deck, from the same games."""
    detailed = any(isinstance(found, DeckMeasure) and found.detailed for found in measures)
    fitness = DeckFitness(deck, rules, episodes=episodes, seed=seed, detailed=detailed, workers=workers)
    return [
        found.of(fitness) if isinstance(found, DeckMeasure) else Estimate(found.of(deck), 0.0) for found in measures
    ]


def measure_deck(
    deck: Deck,
    *names: str,
    agents: Agents | None = None,
    rules: Rules | None = None,
    episodes: int = 2000,
    seed: int = 0,
    workers: int | None = None,
) -> dict[str, Estimate]:
    """Named measures of a deck; by default, its validity and the figures for a designer.

    >>> measure_deck(Deck([[1, 9], [2, 8], [3, 7], [4, 6]]), "rounds")
    {'rounds': Estimate(mean=2.0, se=0.0)}
    """
    names = names or ("valid", *PLAY_FIGURES)
    found = list(map(deck_names(agents).find, names))
    return dict(zip(names, estimates(deck, found, rules, episodes, seed, workers), strict=True))
