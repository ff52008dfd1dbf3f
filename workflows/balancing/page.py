"""The before-and-after page."""

from typing import Any, NamedTuple

from playbench.agents.estimates import Estimate
from playbench.envs.toptrumps.drawing import draw_card
from playbench.workflows.balancing.goals import bounds_on, limits_of
from playbench.workflows.balancing.plots import plot_cards, plot_categories, plot_margins
from playbench.workflows.balancing.report import FIGURES
from playbench.workflows.balancing.result import Balance
from playbench.workflows.pages import picture_uri, plot_uri, render
from playbench.workflows.wording import counted

_MOST_PICTURED = 36


class _Cell(NamedTuple):
    text: str
    missed: bool


def page_of(result: Balance) -> str:
    deck, limits = result.deck, limits_of(result.goals)
    reports = [result.before, result.after] if result.changes else [result.before]
    figures = []
    for name, figure in FIGURES.items():
        goals = [goal for goal in result.goals if goal.figure == name]
        bounds = bounds_on(name, goals)
        cells = [
            _Cell(figure.shown(it.figures[name], *bounds), not all(goal.met_by(it) for goal in goals)) for it in reports
        ]
        figures.append({"name": name, "figure": figure, "goals": goals, "cells": cells})
    changed = {change.row for change in result.changes}
    moved = sorted(
        changed, key=lambda card: (-abs(result.after.cards[card].mean - result.before.cards[card].mean), card)
    )
    return render(
        "balance.html",
        name=result.file.path.name if result.file else "your deck",
        result=result,
        labels=deck.labels,
        titles=["Before", "After"] if result.changes else ["Now"],
        setting=_setting(result),
        figures=figures,
        trend=lambda card: _trend(result, card),
        cards=_shares(deck.labels, [it.cards for it in reports], limits.weakest, limits.strongest),
        categories=_shares(deck.categories, [it.categories for it in reports], limits.rarest, 1),
        plots={
            "cards": plot_uri(plot_cards(reports, limits)),
            "categories": plot_uri(plot_categories(reports, limits)),
            "margins": plot_uri(plot_margins(reports)),
        },
        pairs=[_pair(result, card) for card in sorted(moved[:_MOST_PICTURED])],
        pairs_left_out=len(moved[_MOST_PICTURED:]),
    )


def _setting(result: Balance) -> str:
    rules, deck = result.rules, result.deck
    lower = [name for name, lower_wins in zip(deck.categories, deck.lower_wins, strict=True) if lower_wins]
    sentences = [
        f"From {result.after.episodes:,} games{' that the search never saw' if result.changes else ''}, in which a "
        f"player who knows the {len(deck):,} cards meets {counted(rules.players - 1, 'beginner')}.",
        "Beginners pick what looks best on their card.",
        "The winner of a trick keeps its cards." if rules.keep_cards else "Each card is played once.",
        "A tied trick goes to the next winner." if rules.pot else "Chance settles a tied trick.",
        f"A game ends after {counted(rules.max_rounds, 'trick')} at most." if rules.max_rounds else "",
        f"The lower value wins in {', '.join(lower)}." if lower else "The higher value always wins.",
    ]
    return " ".join(filter(None, sentences))


def _shares(names: list[str], columns: list[list[Estimate]], low: float, high: float) -> list[tuple[str, list[_Cell]]]:
    """Table rows, the highest share first."""
    shown = FIGURES["strongest_card"].shown
    rows = sorted(zip(names, *columns, strict=True), key=lambda row: -row[1].mean)
    return [
        (name, [_Cell(shown(it, low, high), not low <= it.mean <= high) for it in shares]) for name, *shares in rows
    ]


def _trend(result: Balance, card: int) -> str:
    return f"{result.before.cards[card].mean:.0%} → {result.after.cards[card].mean:.0%}"


def _pair(result: Balance, card: int) -> dict[str, Any]:
    columns = [change.column for change in result.changes if change.row == card]
    before, after = (
        picture_uri(draw_card(deck, card, highlight=columns)) for deck in (result.before.deck, result.deck)
    )
    caption = f"{_trend(result, card)} of its tricks"
    return {"name": result.deck.labels[card], "before": before, "after": after, "caption": caption}
