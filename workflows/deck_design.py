"""A TopTrumps deck made to order."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench import optim
from playbench.agents import Estimate
from playbench.envs.toptrumps import Rules
from playbench.envs.toptrumps.batch import checked
from playbench.errors import InputError, whole_number
from playbench.files import PathLike
from playbench.levels.deck import MAX_CARDS, Deck, check_size
from playbench.optim.algorithms import Algorithm
from playbench.progress import Progress
from playbench.suites.deck_measures import DECK_NAMES, PLAY_FIGURES, estimates
from playbench.suites.deck_order import DeckOrder, deck_objective
from playbench.suites.names import OwnFunctions
from playbench.suites.own_agents import Agents
from playbench.suites.scoring import Several, Targets
from playbench.workflows import ordering
from playbench.workflows.front import along_front, front_of

Bounds = Mapping[str, tuple[float, float]] | tuple[ArrayLike, ArrayLike]

_DEFAULT_BOUNDS = ([1] * 4, [100] * 4)
_FINALISTS = 16
_FINAL_GAMES, _FRESH_GAMES = 5, 25  # times the games of the search


@dataclass(frozen=True, eq=False, kw_only=True)
class DeckDesign(ordering.Design[Deck]):
    """The best deck that a search found. Its figures come from games that the search never saw.

    Attributes:
        wishes: What each wish's measure came to, and whether that meets it.
        figures: How the deck plays, whatever was wished for.
        front: If one was asked for, the decks that no other beats in every goal, each a `content` with its `values`.
            `deck` is a compromise among them.
        search: Every vector tried, with its score.
    """

    _NOUN = "deck"
    _FILES = ("deck.csv", "deck.png")
    _CAPTION = "A row for each category and a column for each card, the strongest first. Darker is better."

    deck: Deck
    figures: dict[str, Estimate] = field(repr=False)
    problem: DeckOrder = field(repr=False)

    def __str__(self) -> str:
        figures = "\n".join(f"{name:<16} {figure}" for name, figure in self.figures.items())
        return f"{figures}\n\n{super().__str__()}"

    def _facts(self) -> dict[str, Any]:
        return {
            "rules": asdict(self.problem.rules),
            "episodes": _FRESH_GAMES * self.problem.episodes,
            "figures": {name: figure._asdict() for name, figure in self.figures.items()},
            "categories": self.deck.categories,
            "lower_wins": self.deck.lower_wins.tolist(),
            "values": self.deck.values.astype(int).tolist(),
            "front": [{"values": p.values, "deck": p.content.values.astype(int).tolist()} for p in self.front],
        }

    def _save_content(self, *paths: Path) -> None:
        from playbench.envs.toptrumps.drawing import draw_deck, save_picture

        table, picture = paths
        self.deck.save(table)
        save_picture(draw_deck(self.deck), picture)

    def _picture(self, content: Deck) -> Any:
        from playbench.workflows.front_plot import deck_chart

        return deck_chart(content)


def design_deck(
    bounds: Bounds = _DEFAULT_BOUNDS,
    *,
    cards: int = 32,
    lower_wins: str | Iterable[str | int] = (),
    rules: Rules | None = None,
    maximize: Several = (),
    minimize: Several = (),
    target: Targets = (),
    require: Several = (),
    measures: OwnFunctions | None = None,
    agents: Agents | None = None,
    front: bool = False,
    episodes: int = 2000,
    algorithm: Algorithm | None = None,
    population: int | None = None,
    budget: int = 10_000,
    seed: int = 0,
    workers: int | None = None,
    device: str = "cpu",
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> DeckDesign:
    """Search for a valid deck of whole values that best meets some wishes. With none, it maximizes skill.

    >>> design_deck({"Speed": (10, 99), "Size": (1, 20)}, cards=12, budget=200).deck.valid
    True

    Args:
        bounds: Each category's lowest and highest value, by name or as two lists. Both will occur in the deck.
        maximize, minimize, target, require, measures, front: The wishes, as for `design_level`, but about a Deck.
        agents: Players by name, as `play_deck` takes them. {"mine": policy} offers "mine.skill" and so on.
        episodes: Games with each deck that is tried.
        algorithm, population, budget, seed, workers, device, checkpoint, progress: As for `design_level`.

    Raises:
        InputError: Also if no valid deck was found.
    """
    template, rules = checked(_template(bounds, cards, lower_wins), rules)
    games, seed = whole_number("episodes", episodes, 2, 100_000), whole_number("seed", seed, 0)
    if not (maximize or minimize or target or require):
        maximize = "skill"
    objective = deck_objective(maximize, minimize, target, require, measures, agents, front)
    algorithm = ordering.algorithm_for(objective, algorithm)
    final_seed, fresh_seed, search_seed = range(seed << 64, (seed << 64) + 3)
    order = DeckOrder(template, objective, rules, games, search_seed, workers, device)

    def deal_anew(so_far: optim.Result) -> None:
        # Each generation shares new deals. Kept for the whole search, they would be learnt by heart.
        order.seed = search_seed + so_far.evaluations

    identity = f"{rules} {games} {template.lower_wins} {template.categories}"
    search = ordering.search(order, identity, algorithm, population, budget, seed, checkpoint, progress, deal_anew)

    # The best scores are partly luck, so the latest decks take part too.
    best = search.front_points if front else search.points[np.argsort(search.values, kind="stable")[:_FINALISTS]]
    finalists = np.vstack([best, search.points[-_FINALISTS:]])
    final = DeckOrder(template, objective, rules, _FINAL_GAMES * games, final_seed, workers, device)
    scores = final.evaluate(finalists)
    rows, chosen = along_front(scores) if front else ([], int(scores.argmin()))
    deck = order.content(finalists[chosen])
    if faults := deck.faults():
        raise InputError(f"no valid deck was found ({faults[0]}); widen the bounds, or raise the budget")

    measured = [*objective.measures, *map(DECK_NAMES.find, PLAY_FIGURES)]
    values = estimates(deck, measured, rules, _FRESH_GAMES * games, fresh_seed, workers)
    figures = dict(zip(PLAY_FIGURES, values[len(objective.measures) :], strict=True))
    fresh = DeckOrder(template, objective, rules, _FRESH_GAMES * games, fresh_seed, workers)
    points = front_of(objective, [order.content(x) for x in finalists[rows]], fresh.measure(finalists[rows]))
    wishes = ordering.report_wishes(objective, values)
    return DeckDesign(
        deck=deck, wishes=wishes, figures=figures, front=points, search=search, problem=order, algorithm=algorithm
    )


def _template(bounds: Bounds, cards: int, lower_wins: str | Iterable[str | int]) -> Deck:
    """A deck of the right size, categories and bounds, if a valid one can exist."""
    names = list(bounds) if isinstance(bounds, Mapping) else None
    try:
        lower, upper = (
            np.array(list(bounds.values()), float).T if isinstance(bounds, Mapping) else np.array(bounds, float)
        )
        lower, upper = np.ceil(lower), np.floor(upper)
        check_size(whole_number("cards", cards, 2, MAX_CARDS), len(lower))
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError('bounds are two lists of equal length, or pairs by name, as in {"Speed": (10, 99)}') from None
    if not (usable := (np.abs([lower, upper]) <= 2**53).all(axis=0) & (lower <= upper)).all():
        category = names[usable.argmin()] if names else usable.argmin() + 1
        raise InputError(f"category {category} needs finite bounds with a whole number between them, the lowest first")
    if (possible := math.prod(int(count) for count in upper - lower + 1)) < cards:
        raise InputError(f"these bounds allow only {possible} different cards, but {cards} are wanted")
    if len(lower) == 1:
        raise InputError("a valid deck needs 2 categories or more: with one, its best card beats all others")
    return Deck(np.tile(lower, (cards, 1)), None, names, lower_wins=lower_wins, bounds=(lower, upper))
