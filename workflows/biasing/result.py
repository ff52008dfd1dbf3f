"""What `bias` found."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.files import PathLike
from playbench.workflows.biasing.correlations import Correlations
from playbench.workflows.biasing.predictor import MAX_CLASSES, Accuracy, Giveaway
from playbench.workflows.biasing.samples import Sample, Samples, reasons
from playbench.workflows.biasing.shifts import Shift

VERSION = 1
FILES = ("report.html", "result.json", "tests.csv", "distributions.csv", "correlations.csv", "accuracies.csv")

_QUANTILES = {"min": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "max": 1}
_MOST_LINES = 5  # of correlations


@dataclass(frozen=True, eq=False, repr=False)
class BiasReport:
    """What `bias` found: how tables of playthroughs differ. `print` sums it up.

    Attributes:
        tests: One for each feature and pair of tables.
        accuracies: One for each table to train on and each to test on.
        notes: What was assumed, and what could not be done.
    """

    tests: list[Shift]
    correlations: Correlations
    accuracies: list[Accuracy]
    giveaways: list[Giveaway]
    notes: list[str]
    winners_only: bool
    alpha: float
    seed: int
    _samples: Samples
    _tested: Samples

    @property
    def shifted(self) -> list[str]:
        """The features that differ between some two tables, the most distant first."""
        return list(dict.fromkeys(test.feature for test in self.ranked if test.shifted))

    @property
    def ranked(self) -> list[Shift]:
        return sorted(self.tests, key=lambda test: (not test.shifted, -test.distance))

    @property
    def features(self) -> list[str]:
        """The columns that were compared."""
        return self._samples.features

    @property
    def outcome(self) -> str | None:
        """The column that was predicted."""
        return self._samples.outcome

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that is no feature."""
        return self._samples.left_out

    @cached_property
    def tables(self) -> list[dict[str, Any]]:
        """Each table's name, rows, grouping column, groups, and rows by outcome."""
        return [
            {"name": table.name, "rows": len(table), "group": table.groups.column, "groups": table.groups.count}
            | {"outcomes": _outcomes(table)}
            for table in self._samples.tables
        ]

    @cached_property
    def distributions(self) -> list[dict[str, Any]]:
        """Of each feature in each table, over the rows that were tested."""
        return [self._describe(name, table) for name in self.features for table in self._tested.tables]

    def accuracy(self, trained: str, tested: str) -> Accuracy:
        """Of the predictor that was trained on one table and tested on another, by their names."""
        for found in self.accuracies:
            if (found.trained, found.tested) == (trained, tested):
                return found
        names = ", ".join(table["name"] for table in self.tables)
        raise InputError(f"no predictor was trained on {trained!r} and tested on {tested!r}; the tables are {names}")

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""
        matrices = {
            name: [[None if math.isnan(value) else value for value in row] for row in matrix.tolist()]
            for name, matrix in self.correlations.matrices.items()
        }
        differing = [asdict(each) for each in self.correlations.differing]
        plain = ("shifted", "tables", "outcome", "features", "left_out", "notes", "winners_only", "alpha", "seed")
        return {
            "format": VERSION,
            **{name: getattr(self, name) for name in (*plain, "distributions")},
            **{name: [asdict(each) for each in getattr(self, name)] for name in ("tests", "accuracies", "giveaways")},
            "correlations": {"names": self.correlations.names, "matrices": matrices, "differing": differing},
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the page and the figures, and return the page's path."""
        from playbench.workflows.biasing.saving import save

        return save(self, folder, overwrite)

    @property
    def headline(self) -> str:
        among = " among winners" * self.winners_only
        if not self.shifted:
            return f"No feature of {len(self.features)} is shown to differ{among}"
        return f"{len(self.shifted)} of {len(self.features)} features differ{'s' * (len(self.shifted) == 1)}{among}"

    @property
    def remarks(self) -> Iterator[str]:
        """The notes, with the giveaways and the columns that are left out or have gaps."""
        if names := list(dict.fromkeys(each.feature for each in self.giveaways)):
            places = (f"{n} (in {', '.join(e.table for e in self.giveaways if e.feature == n)})" for n in names)
            yield (
                f"The outcome is given away by {', '.join(places)}, so a high accuracy says little. "
                "Leave such features out with --ignore (in Python, ignore=)."
            )
        yield from self.notes
        gaps = [each for each in self.distributions if each["missing"]]
        if gaps:
            worst = max(gaps, key=lambda each: each["missing"] / (each["missing"] + each["rows"]))
            yield (
                f"Missing values are left out of the tests; {worst['feature']} lacks most, "
                f"{worst['missing']:,} of {worst['missing'] + worst['rows']:,} in {worst['table']}."
            )
        if self.left_out:
            yield f"Not compared: {reasons(self.left_out)}."

    def __str__(self) -> str:
        lines = []
        for table in self.tables:
            grouped = f" in {table['groups']:,} groups by {table['group']}" if table["group"] else ""
            ends = ", ".join(f"{rows:,} {name}" for name, rows in table["outcomes"].items())
            lines.append(f"{table['name']}: {table['rows']:,} rows{grouped}" + f" ({ends})" * bool(ends))
        lines += ["", f"{self.headline}, allowing a {self.alpha * 100:g}% chance of any false alarm."]
        width = max(map(len, self.features))
        for test in self.ranked:
            if test.shifted:
                pair = f"  {test.first} and {test.second}" * (len(self.tables) > 2)
                lines.append(
                    f"  {test.feature:<{width}}  distance {test.distance:.2f}  p {test.p_corrected:<8.2g}{pair}"
                )
        if differing := self.correlations.differing:
            lines += ["", f"Correlations that differ: {len(differing):,}. The widest:"]
            lines += [
                f"  {e.feature} with {e.other}: {e.in_first:.2f} in {e.first}, {e.in_second:.2f} in {e.second}"
                for e in differing[:_MOST_LINES]
            ]
        if self.accuracies:
            lines += ["", f"Accuracy in predicting {self.outcome} (95% interval):"]
            lines += [
                f"  trained on {e.trained}, tested on {e.tested}: {e.accuracy:.3f} ({e.low:.3f} to {e.high:.3f}), "
                f"baseline {e.baseline:.3f}"
                for e in self.accuracies
            ]
        return "\n".join(line.rstrip() for line in [*lines, "", *self.remarks]).rstrip()

    def __repr__(self) -> str:
        return f"<BiasReport of {', '.join(table['name'] for table in self.tables)}: {self.headline}>"

    def _describe(self, name: str, table: Sample) -> dict[str, Any]:
        values = table.features[name][~np.isnan(table.features[name])]
        found = {"feature": name, "table": table.name, "rows": len(values), "missing": len(table) - len(values)}
        if not len(values):
            return found
        if categories := self._samples.categories.get(name):
            shares = np.bincount(values.astype(int), minlength=len(categories)) / len(values)
            return found | {"shares": dict(zip(categories, shares.tolist(), strict=True))}
        quantiles = dict(zip(_QUANTILES, np.quantile(values, list(_QUANTILES.values())).tolist(), strict=True))
        return found | {"mean": float(values.mean()), "sd": float(values.std(ddof=len(values) > 1))} | quantiles


def _outcomes(table: Sample) -> dict[str, int]:
    names, counts = np.unique(table.outcomes[table.outcomes != ""], return_counts=True)
    return dict(zip(names.tolist(), counts.tolist(), strict=True)) if len(names) <= MAX_CLASSES else {}
