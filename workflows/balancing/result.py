"""What balancing found, as text, as JSON and as files."""

import json
import shlex
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import playbench
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError
from playbench.files import PathLike, check_free, writing_all
from playbench.levels.deck import Deck
from playbench.levels.deck_files import DeckFile
from playbench.tables.table import WORKBOOKS
from playbench.workflows.balancing.cells import decimals_in
from playbench.workflows.balancing.goals import Goal, bounds_on, offenders_in, unmet_by
from playbench.workflows.balancing.report import FIGURES, DeckReport
from playbench.workflows.wording import aligned, counted

RESULT_FORMAT = 1
_MOST_NAMED = 8
_DULLER = 0.1  # the share of the lead changes whose loss is worth a word
_REPORTS = ["result.json", "report.html"]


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
    report_only: bool = False

    @property
    def deck(self) -> Deck:
        """The proposed deck. If no valid one was found, it is the original, and `save` leaves it out."""
        return self.after.deck

    @cached_property
    def changes(self) -> list[Change]:
        """The cells in which the proposed deck differs, card by card."""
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
        """The outcome in a sentence."""
        cards = len({change.row for change in self.changes})
        edits = f"{counted(len(self.changes), 'change')} to {counted(cards, 'card')}"
        if not self.unmet:
            return f"With {edits}, the deck meets every goal." if cards else "The deck meets every goal as it is."
        missed = counted(len(self.unmet), "goal")
        if not self.deck.valid:
            return "The deck is not valid, and the changes allowed do not mend it."
        return f"With {edits}, the deck still misses {missed}." if cards else f"The deck, unchanged, misses {missed}."

    @property
    def advice(self) -> list[str]:
        """What the changes have cost, and what to try about a figure's goal that is not met, a sentence each."""
        lines, before, after = [], self.before.figures, self.after.figures
        named = {goal.figure for goal in self.goals}
        old, new = before["lead_changes"], after["lead_changes"]
        if old.mean - new.mean > max(_DULLER * old.mean, 4 * old.se) and "lead_changes" not in named:
            lines.append(
                f"Games became less close: lead changes fell from {old.mean:.2f} to {new.mean:.2f}. To keep more of "
                f'them, add --require "lead_changes>={(old.mean + new.mean) / 2:.2f}", and expect more changes. '
                "You may have to ask less of weakest_card for it."
            )
        missed = dict.fromkeys(goal.figure for goal in self.goals if not goal.met_by(self.after))
        if missed and self.deck.valid and not self.report_only:
            reached = (
                f"{name} {FIGURES[name].rounded(after[name].mean, *bounds_on(name, self.goals))}" for name in missed
            )
            lines.append(
                f"The search reached {', '.join(reached)}. Ask less of that or of another goal, such as weakest_card, "
                "or let more values change."
            )
        if self.file and not self.report_only and (flags := _flags(self.file.options)):
            lines.append(f"The new file is read as yours was, so other commands need this too: {flags}")
        return lines

    @property
    def reading(self) -> list[str]:
        """What was taken for the deck, and what was not, a sentence each."""
        marked = zip(self.deck.categories, self.deck.lower_wins, strict=True)
        lines = [f"In play: {', '.join(name + ' (lower wins)' * bool(lower) for name, lower in marked)}"]
        if self.file:
            lines += [f"Not in play: {what}" for what in self.file.left_out]
            lines += [f"Never changed: {what}" for what in self.file.unwritable]
        return lines

    def findings(self, report: DeckReport) -> list[str]:
        """What is wrong with `before` or `after`, a sentence each."""
        deck, (too_strong, too_weak, neglected) = report.deck, offenders_in(report, self.goals)
        faults = deck.faults()
        found = [f"Not valid: {_some(faults, '; ')}."] if faults else []
        for title, indices, names, shares, unit, figure in (
            ("Too strong", too_strong, deck.labels, report.cards, "of tricks taken", "strongest_card"),
            ("Nearly useless", too_weak, deck.labels, report.cards, "of tricks taken", "weakest_card"),
            ("Hardly picked", neglected, deck.categories, report.categories, "of picks", "rarest_category"),
        ):
            if indices:
                bounds = bounds_on(figure, self.goals)
                listed = [f"{names[at]} ({FIGURES[figure].rounded(shares[at].mean, *bounds)})" for at in indices]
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

        origin = self.deck.origin
        return {
            "format": RESULT_FORMAT,
            "playbench": playbench.__version__,
            "met": not self.unmet,
            "unmet": self.unmet,
            "goals": [
                {"goal": goal.text, "met_before": goal.met_by(self.before), "met": goal.met_by(self.after)}
                for goal in self.goals
            ],
            "changes": [asdict(it) | {"place": origin and origin.places[it.row]} for it in self.changes],
            "before": with_offenders(self.before),
            "after": with_offenders(self.after),
            "rules": asdict(self.rules),
            "lower_wins": [self.deck.categories[column] for column in np.flatnonzero(self.deck.lower_wins)],
            "left_out": self.file.left_out if self.file else [],
            "reading": self.file.options if self.file else {},
            "seed": self.seed,
            "episodes": self.after.episodes,
            "episodes_seed": self.after.seed,
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write result.json, report.html and, unless this is only a report, the deck if it is valid."""
        # Plots and pictures take a second to import.
        from playbench.workflows.balancing.page import page_of

        names = output_files(folder, self.file, overwrite, report_only=self.report_only)
        html = page_of(self)
        with writing_all(folder, names if self.deck.valid else _REPORTS, overwrite=overwrite) as (summary, page, *deck):
            summary.write_text(json.dumps(self.summary()) + "\n", encoding="utf-8")
            page.write_text(html, encoding="utf-8")
            if deck and self.file:
                self.file.save(self.deck.values, deck[0])
            elif deck:
                self.deck.save(deck[0])
            elif not self.report_only:
                Path(folder, names[-1]).unlink(missing_ok=True)

    def __str__(self) -> str:
        reports = [self.before, self.after] if self.changes else [self.before]
        figures = [["", "", *(["before", "after"] if self.changes else [""]), "goal"]]
        for name, figure in FIGURES.items():
            own = [goal for goal in self.goals if goal.figure == name]
            goals = [figure.bounds(goal.low, goal.high) + "  NOT MET" * (not goal.met_by(self.after)) for goal in own]
            shown = [figure.shown(it.figures[name], *bounds_on(name, own)) for it in reports]
            figures.append([figure.label, name, *shown, "; ".join(goals)])
        labels = self.deck.labels
        changes = [
            [labels[it.row], it.category, f"{self.shown(it.column, it.old)} -> {self.shown(it.column, it.new)}"]
            for it in self.changes
        ]
        remaining = self.findings(self.after) if self.changes else []
        parts = [
            self.reading,
            self.findings(self.before),
            [aligned(figures)],
            [aligned(changes, 3)] if changes else [],
            [f"After the changes: {finding[0].lower()}{finding[1:]}" for finding in remaining],
            [self.verdict, *self.advice],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)


def output_files(folder: PathLike, file: DeckFile | None, overwrite: bool, *, report_only: bool) -> list[str]:
    """The names of the files that `save` writes, the deck last, if nothing is in the way."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise InputError(f"{folder} is a file, but the results need a folder")
    suffix = file.path.suffix.lower() if file else ""
    names = _REPORTS + [f"deck{suffix if suffix in WORKBOOKS else '.csv'}"] * (not report_only)
    for path in (Path(folder, name) for name in (*_REPORTS, *(f"deck{it}" for it in (".csv", *WORKBOOKS)))):
        if not path.exists():
            continue
        source = file and file.path.exists() and path.samefile(file.path)
        if source and path.name in names:
            raise InputError(f"{path} is the deck being balanced, and is never replaced; choose another folder")
        if not source and path.name not in names:
            raise InputError(
                f"{path} would stay beside a report that is not its own; move it, or choose another folder"
            )
    for name in names:
        check_free(Path(folder, name), overwrite=overwrite)
    return names


def _flags(options: dict[str, Any]) -> str:
    pairs = (
        (name, value) for name, given in options.items() for value in (given if isinstance(given, list) else [given])
    )
    return " ".join(f"--{name.replace('_', '-')} {shlex.quote(str(value))}" for name, value in pairs)


def _some(items: list[str], separator: str) -> str:
    rest = len(items) - _MOST_NAMED
    return separator.join(items[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
