"""A walk's files: the page, the plots and the values."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from playbench.files import PathLike, check_free
from playbench.progress import Report
from playbench.tables.delimited import new_file
from playbench.workflows import pages
from playbench.workflows.folders import OutputFolder
from playbench.workflows.walking.content import Tour, tour
from playbench.workflows.walking.plots import MOST_DRAWN, plot_content, plot_lines, plot_sample
from playbench.workflows.walking.result import FILES, VERSION, Survey, Walk


def save(survey: Survey, folder: PathLike, overwrite: bool, workers: int, report: Report) -> Path:
    walks = survey.walks
    for name in FILES:
        check_free(Path(folder, name), overwrite=overwrite)
    shown = None if walks[1:] else tour(walks[0])
    makers = _makers(walks, shown)
    drawn = pages.plot_files(((stem, make()) for stem, make in makers.items()), len(makers), workers, report)
    files = {f"{stem}.{kind}": data for stem in makers for kind, data in zip(("png", "pdf"), drawn[stem], strict=True)}
    plots = {stem: pages.image_uri(drawn[stem][0], "png") for stem in makers}
    page, values, summaries = FILES
    files[page] = pages.render("walk.html", survey=survey, plots=plots, tour=shown, most_drawn=MOST_DRAWN).encode()
    files[values] = new_file(list(_rows(walks)))
    files[summaries] = "".join(json.dumps(walk.summary()) + "\n" for walk in walks).encode()
    OutputFolder(Path(folder), "walk", overwrite).replace(files)
    return Path(folder, page)


def _makers(walks: list[Walk], shown: Tour | None) -> dict[str, Callable[[], Figure]]:
    """Of each plot, by its files' name."""
    first = walks[0]
    if walks[1:]:
        return {f"lines-{walk.name}": partial(plot_lines, walk) for walk in walks}
    makers: dict[str, Callable[[], Figure]] = {"lines": partial(plot_lines, first)}
    if shown:
        makers["content"] = partial(plot_content, first, shown)
    if len(first.sample):
        makers["sample"] = partial(plot_sample, first)
    return makers


def _rows(walks: list[Walk]) -> Iterator[list[Any]]:
    first = walks[0]
    columns = ["f1", "f2" if first.subject.stand_in is None else "stand_in"][: len(first.labels)]
    yield ["line", "position", *columns, "format_version", "seed", *first.record]
    for walk in walks:
        same = [VERSION, walk.seed, *walk.record.values()]
        yield ["through", None, *walk.value.tolist(), *same]
        for line in walk.lines:
            for position, values in zip(line.positions.tolist(), line.values.tolist(), strict=True):
                yield [line.name, position, *values, *same]
        yield from (["random", place, *values, *same] for place, values in enumerate(walk.sample_values.tolist()))
