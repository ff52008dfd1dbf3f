"""What balancing found, as text, as JSON and as files."""

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import playbench
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError
from playbench.files import PathLike, check_free, writing
from playbench.levels.deck import Deck
from playbench.levels.deck_files import DeckFile
from playbench.workflows.balancing.cells import decimals_in
from playbench.workflows.balancing.goals import Goal, offenders_in, unmet_by
from playbench.workflows.balancing.report import FIGURES, DeckReport

RESULT_FORMAT = 1
_MOST_NAMED = 8


@dataclass(frozen=True)
class Change:
    """One cell. `row` and `column` index the deck's values."""

    card: str
    category: str
    old: float
    new: float
    row: int
    column: int


@dataclass(frozen=True, eq=False)
class Balance:
    """A deck before and after balancing. Both reports come from games that the search never saw."""

    before: DeckReport
    after: DeckReport
    goals: list[Goal]
    rules: Rules
    seed: int
    file: DeckFile | None = field(repr=False)

    @property
    def deck(self) -> Deck:
        """The proposed deck. If no valid one was found, it is the original, and `save` leaves it out."""
        return self.after.deck

    @cached_property
    def changes(self) -> list[Change]:
        old, new = self.before.deck.values, self.deck.values
        return [
            Change(self.deck.names[row], self.deck.categories[at], float(old[row, at]), float(new[row, at]), row, at)
            for row, at in np.argwhere(old != new).tolist()
        ]

    @property
    def unmet(self) -> list[str]:
        """The goals that the proposed deck does not meet."""
        return unmet_by(self.after, self.goals)

    @property
    def verdict(self) -> str:
        cards = len({change.row for change in self.changes})
        edits = f"{counted(len(self.changes), 'change')} to {counted(cards, 'card')}"
        if not self.unmet:
            return f"With {edits}, the deck meets every goal." if cards else "The deck meets every goal as it is."
        missed = counted(len(self.unmet), "goal")
        if not self.deck.valid:
            return "The deck is not valid, and the changes allowed do not mend it."
        return f"With {edits}, the deck still misses {missed}." if cards else f"The deck, unchanged, misses {missed}."

    def findings(self, report: DeckReport) -> list[str]:
        """What is wrong with `before` or `after`, a sentence each."""
        deck, (too_strong, too_weak, neglected) = report.deck, offenders_in(report, self.goals)
        faults = deck.faults()
        found = [f"Not valid: {_some(faults, '; ')}."] if faults else []
        for title, indices, names, shares, unit in (
            ("Too strong", too_strong, deck.names, report.cards, "of tricks taken"),
            ("Nearly useless", too_weak, deck.names, report.cards, "of tricks taken"),
            ("Hardly picked", neglected, deck.categories, report.categories, "of picks"),
        ):
            if indices:
                listed = [f"{names[index]} ({shares[index].mean:.1%})" for index in indices]
                found.append(f"{title}, by share {unit}: {_some(listed, ', ')}.")
        return found

    def shown(self, column: int, value: float) -> str:
        """A value as its column writes it."""
        if self.file:
            return self.file.shown(column, value)
        return f"{value:.{decimals_in(self.before.deck.values[:, column])}f}"

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""

        def with_offenders(report: DeckReport) -> dict[str, Any]:
            too_strong, too_weak, neglected = offenders_in(report, self.goals)
            return {
                **report.summary(),
                "too_strong": [self.deck.names[card] for card in too_strong],
                "too_weak": [self.deck.names[card] for card in too_weak],
                "neglected": [self.deck.categories[category] for category in neglected],
            }

        return {
            "format": RESULT_FORMAT,
            "playbench": playbench.__version__,
            "met": not self.unmet,
            "unmet": self.unmet,
            "goals": [
                {"goal": goal.text, "met_before": goal.met_by(self.before), "met": goal.met_by(self.after)}
                for goal in self.goals
            ],
            "changes": [asdict(change) for change in self.changes],
            "before": with_offenders(self.before),
            "after": with_offenders(self.after),
            "rules": asdict(self.rules),
            "lower_wins": [self.deck.categories[column] for column in np.flatnonzero(self.deck.lower_wins)],
            "seed": self.seed,
            "games": self.after.games,
            "games_seed": self.after.seed,
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the deck if it is valid, result.json and report.html."""
        # Plots and pictures take a second to import.
        from playbench.workflows.balancing.page import page_of

        deck_path, summary_path, page_path = output_files(folder, self.file, overwrite)
        # No file takes its place before all are made, so a folder never mixes two results.
        with ExitStack() as stack:
            summary, page = (stack.enter_context(writing(to, overwrite=overwrite)) for to in (summary_path, page_path))
            summary.write_text(json.dumps(self.summary()) + "\n")
            page.write_text(page_of(self), encoding="utf-8")
            if not self.deck.valid:
                deck_path.unlink(missing_ok=True)
            elif self.file:
                self.file.save(self.deck.values, deck_path, overwrite=overwrite)
            else:
                self.deck.save(deck_path, overwrite=overwrite)

    def __str__(self) -> str:
        reports = [self.before, self.after] if self.changes else [self.before]
        figures = [["", *["before", "after"][: len(reports)], "goal"]] if self.changes else [["", "", "goal"]]
        for name, figure in FIGURES.items():
            own = [goal for goal in self.goals if goal.figure == name]
            goals = [goal.text + ("" if goal.met_by(self.after) else "  NOT MET") for goal in own]
            figures.append([figure.label, *(figure.shown(it.figures[name]) for it in reports), "; ".join(goals)])
        changes = [
            [it.card, it.category, f"{self.shown(it.column, it.old)} -> {self.shown(it.column, it.new)}"]
            for it in self.changes
        ]
        remaining = self.findings(self.after) if self.changes else []
        parts = [
            self.findings(self.before),
            _aligned(figures),
            _aligned(changes),
            [f"After the changes: {finding[0].lower()}{finding[1:]}" for finding in remaining],
            [self.verdict],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


def output_files(folder: PathLike, file: DeckFile | None, overwrite: bool) -> list[Path]:
    """The files that `save` writes, if none is in the way."""
    deck = "deck.xlsx" if file and file.path.suffix.lower() == ".xlsx" else "deck.csv"
    if Path(folder).exists() and not Path(folder).is_dir():
        raise InputError(f"{folder} is a file, but the results need a folder")
    paths = [Path(folder, name) for name in (deck, "result.json", "report.html")]
    for path in paths:
        if file and path.exists() and file.path.exists() and path.samefile(file.path):
            raise InputError(f"{path} is the deck being balanced, and is never replaced; choose another folder")
    return [check_free(path, overwrite=overwrite) for path in paths]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _some(items: list[str], separator: str) -> str:
    rest = len(items) - _MOST_NAMED
    return separator.join(items[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
