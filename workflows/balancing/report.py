"""How a deck plays."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.estimates import Estimate
from playbench.agents.toptrumps.playing import play_deck
from playbench.envs.toptrumps.rules import Rules
from playbench.levels.deck import Deck
from playbench.suites.deck_measures import PLAY_FIGURES

_WORK_A_CARD = 4_000_000  # sets of cards compared in a report
_FEWEST_SHOWINGS = 10_000  # of each card
_MOST_GAMES = 60_000
_TRICKS_A_CARD = 4  # in a typical game in which cards are kept


class Figure(NamedTuple):
    label: str
    meaning: str
    share: bool  # or else a count

    def rounded(self, value: float, low: float = -math.inf, high: float = math.inf) -> str:
        """With more digits if it takes them to show that the value misses its bounds."""
        places = 3 if self.share else 2
        while not low <= value <= high and low <= round(value, places) <= high:
            places += 1
        return f"{value:.{places - 2}%}" if self.share else f"{value:,.{places}f}"

    def bounds(self, low: float, high: float) -> str:
        """A goal in the figure's unit."""
        least, most = (f"{100 * bound:g}%" if self.share else f"{bound:g}" for bound in (low, high))
        return (
            f"at least {least}" if high == math.inf else f"at most {most}" if low == -math.inf else f"{least} to {most}"
        )

    def shown(self, estimate: Estimate, low: float = -math.inf, high: float = math.inf) -> str:
        mean = self.rounded(estimate.mean, low, high)
        error = np.format_float_positional(estimate.se * (100 if self.share else 1), 1, fractional=False, trim="-")
        return f"{mean} ± {error}" if estimate.se else mean


FIGURES = {
    "skill": Figure("Skill pays", "Games won by a player who knows the deck, against beginners", True),
    "lead_changes": Figure("Lead changes", "Times in a game that the leader is overtaken", False),
    "chooser_changes": Figure("Chooser changes", "Times in a game that the choice passes to another player", False),
    "margin": Figure("Winning margin", "The winner's score less the runner-up's", False),
    "draws": Figure("Draws", "Games that nobody wins", True),
    "rounds": Figure("Tricks in a game", "How long a game lasts", False),
    "strongest_card": Figure("Strongest card", "The share of its tricks that it takes", True),
    "weakest_card": Figure("Weakest card", "The share of its tricks that it takes", True),
    "rarest_category": Figure("Rarest category", "Its share of the skilled player's picks", True),
}


@dataclass(frozen=True, eq=False)
class DeckReport:
    """What came of many games between a skilled player, p4, and beginners, p0.

    Attributes:
        figures: By the names that goals use, such as "skill".
        cards: For each card, the share of its tricks that it took.
        categories: For each category, its share of the skilled player's picks.
        margins: The share of games that ended with each winning margin, from 0 up.
    """

    deck: Deck
    episodes: int
    seed: int
    figures: dict[str, Estimate]
    cards: list[Estimate] = field(repr=False)
    categories: list[Estimate] = field(repr=False)
    margins: NDArray[np.float64] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """Fit for JSON."""

        def named(names: list[str], shares: list[Estimate]) -> list[dict[str, Any]]:
            return [{"name": name, **share._asdict()} for name, share in zip(names, shares, strict=True)]

        return {
            "valid": self.deck.valid,
            "faults": self.deck.faults(),
            "figures": {name: estimate._asdict() for name, estimate in self.figures.items()},
            "cards": named(self.deck.names, self.cards),
            "categories": named(self.deck.categories, self.categories),
        }


def default_episodes(deck: Deck, rules: Rules) -> int:
    """Fewer where a game is long. Each card is still played thousands of times."""
    setup = rules.setup(*deck.values.shape)
    tricks = min(setup.rounds, _TRICKS_A_CARD * setup.cards)
    games = _WORK_A_CARD * setup.cards // (tricks * (setup.categories * setup.words + 10 * setup.players))
    fewest = _FEWEST_SHOWINGS // (_TRICKS_A_CARD if rules.keep_cards else 1)
    return min(max(round(games, -3), fewest), _MOST_GAMES)


def report_on(deck: Deck, rules: Rules, episodes: int, seed: int, workers: int | None) -> DeckReport:
    players = ["p4"] + ["p0"] * (rules.players - 1)
    match = play_deck(deck, players, rules, episodes=episodes, seed=seed, detailed=True, workers=workers)
    return DeckReport(
        deck,
        episodes,
        seed,
        {name: PLAY_FIGURES[name](match) for name in FIGURES},
        [match.card_share(card) for card in range(len(deck))],
        [match.category_share(category) for category in range(len(deck.categories))],
        np.bincount(match.margins) / episodes,
    )
