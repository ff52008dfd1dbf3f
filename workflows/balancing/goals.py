"""What a designer wants of a deck, and where a deck falls short."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from playbench.agents.estimates import Estimate
from playbench.errors import InputError, unknown_name
from playbench.levels.deck import Deck
from playbench.suites.wishes import TRUE, requirement
from playbench.workflows.balancing.report import FIGURES, DeckReport

VALID = "a valid deck"


@dataclass(frozen=True)
class Goal:
    """Bounds on one of a report's figures."""

    text: str
    figure: str
    low: float
    high: float

    def met_by(self, report: DeckReport) -> bool:
        """Whether the figure's mean lies within the bounds."""
        return self.low <= report.figures[self.figure].mean <= self.high


class Limits(NamedTuple):
    """What the goals ask of every card and every category."""

    weakest: float
    strongest: float
    rarest: float


class Offenders(NamedTuple):
    """Indices, the worst first."""

    too_strong: list[int]
    too_weak: list[int]
    neglected: list[int]


class _Named(NamedTuple):
    name: str


def goals_for(deck: Deck, players: int, require: str | Iterable[str]) -> list[Goal]:
    """The user's goals, and the default for each figure that they do not name."""
    own = [_goal(text) for text in ([require] if isinstance(require, str) else require)]
    named = {goal.figure for goal in own}
    for figure in sorted(named):
        low, high = bounds_on(figure, own)
        if low > high:
            raise InputError(f"the goals for {figure} contradict one another")
    return [goal for goal in map(_goal, _defaults(deck, players)) if goal.figure not in named] + own


def bounds_on(figure: str, goals: list[Goal]) -> tuple[float, float]:
    own = [goal for goal in goals if goal.figure == figure]
    return max((goal.low for goal in own), default=-math.inf), min((goal.high for goal in own), default=math.inf)


def limits_of(goals: list[Goal]) -> Limits:
    return Limits(
        bounds_on("weakest_card", goals)[0],
        bounds_on("strongest_card", goals)[1],
        bounds_on("rarest_category", goals)[0],
    )


def offenders_in(report: DeckReport, goals: list[Goal]) -> Offenders:
    def beyond(shares: list[Estimate], limit: float, sign: int) -> list[int]:
        found = [index for index, share in enumerate(shares) if sign * share.mean > sign * limit]
        return sorted(found, key=lambda index: -sign * shares[index].mean)

    limits = limits_of(goals)
    return Offenders(
        beyond(report.cards, limits.strongest, 1),
        beyond(report.cards, limits.weakest, -1),
        beyond(report.categories, limits.rarest, -1),
    )


def unmet_by(report: DeckReport, goals: list[Goal]) -> list[str]:
    return [VALID] * (not report.deck.valid) + [goal.text for goal in goals if not goal.met_by(report)]


def _defaults(deck: Deck, players: int) -> list[str]:
    cards, categories = deck.values.shape
    if categories == 1:
        return []
    # With few categories, a card has few chances to be good at something.
    strictness = min((categories - 1) / 3, 1)
    goals = [
        f"strongest_card <= {round(1 - strictness * (1 - 1 / players) / 2, 3)}",
        f"weakest_card >= {round(strictness / players**2, 3)}",
    ]
    # A category needs cards whose best it is.
    return goals + [f"rarest_category >= {round(0.5 / categories, 3)}"] * (cards >= 2 * categories)


def _goal(text: str) -> Goal:
    if not isinstance(text, str):
        raise InputError(f'a goal is text such as "skill >= 0.6", not {text!r}')
    wish = requirement(text, _find)
    if wish.low == wish.high or (wish.low == TRUE and ">" not in text and "<" not in text):
        raise InputError(f'the goal {text!r} needs a bound or a range, as in "0.55 <= skill <= 0.65"')
    name = wish.measure.name
    if FIGURES[name].share and any(not 0 <= bound <= 1 for bound in (wish.low, wish.high) if math.isfinite(bound)):
        raise InputError(f"the goal {text!r} is out of range: {name} is a share from 0 to 1, written as 0.6 or 60%")
    return Goal(wish.text, name, wish.low, wish.high)


def _find(name: str) -> _Named:
    spelling = "_".join(name.lower().replace("-", " ").split())
    if spelling not in FIGURES:
        raise unknown_name("figure", name, FIGURES)
    return _Named(spelling)
