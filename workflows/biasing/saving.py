"""A report's files: the page and the figures."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from playbench.files import PathLike, writing_all
from playbench.workflows import pages
from playbench.workflows.biasing import plots
from playbench.workflows.biasing.result import FILES, VERSION, BiasReport
from playbench.workflows.sheets import versioned_csv

_MOST_DRAWN = 48  # features
_MOST_LISTED = 20  # correlations


def save(report: BiasReport, folder: PathLike, overwrite: bool) -> Path:
    with writing_all(folder, FILES, overwrite=overwrite) as (page, summary, *tables):
        page.write_text(_page(report), "utf-8")
        summary.write_text(json.dumps(report.summary()) + "\n", "utf-8")
        figures = (
            map(asdict, report.tests),
            _distributions(report),
            _correlations(report),
            map(asdict, report.accuracies),
        )
        for path, records in zip(tables, figures, strict=True):
            path.write_bytes(versioned_csv(records, VERSION))
    return Path(folder, FILES[0])


def _page(report: BiasReport) -> str:
    tested, correlations = report._tested, report.correlations
    names = [table.name for table in tested.tables]
    ranked = list(dict.fromkeys(test.feature for test in report.ranked))
    distributions = {
        name: pages.plot_uri(
            plots.plot_distribution([table.features[name] for table in tested.tables], tested.categories.get(name))
        )
        for name in ranked[:_MOST_DRAWN]
    }
    drawn = [place for place, name in enumerate(correlations.names) if name in {*distributions, report.outcome}]
    labels = [correlations.names[place] for place in drawn]
    matrices = {
        name: pages.plot_uri(plots.plot_correlations(matrix[np.ix_(drawn, drawn)], labels))
        for name, matrix in (correlations.matrices.items() if drawn[1:] else ())
    }
    return pages.render(
        "bias.html",
        report=report,
        colours=dict(zip(names, plots.COLOURS, strict=False)),
        distributions=distributions,
        medians={(each["feature"], each["table"]): each.get("median") for each in report.distributions},
        matrices=matrices,
        accuracy_plot=report.accuracies and pages.plot_uri(plots.plot_accuracies(report.accuracies, names)),
        most_listed=_MOST_LISTED,
    )


def _distributions(report: BiasReport) -> Iterator[dict[str, Any]]:
    for each in report.distributions:
        common = {name: value for name, value in each.items() if name != "shares"}
        shares = [{"category": name, "share": share} for name, share in each.get("shares", {}).items()]
        yield from (common | more for more in shares or [{}])


def _correlations(report: BiasReport) -> Iterator[dict[str, Any]]:
    found = report.correlations
    differs = {(each.feature, each.other, table) for each in found.differing for table in (each.first, each.second)}
    for (row, feature), (column, other) in combinations(enumerate(found.names), 2):
        for table, matrix in found.matrices.items():
            if not np.isnan(value := matrix.item(row, column)):
                place = {"feature": feature, "other": other, "table": table}
                yield place | {"spearman": value, "differs": (feature, other, table) in differs}
