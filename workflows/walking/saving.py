"""A walk's files: the page, the plots and the values."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from playbench.files import PathLike, writing_all
from playbench.tables.delimited import new_file
from playbench.workflows import pages
from playbench.workflows.walking.content import Tour, tour
from playbench.workflows.walking.plots import MOST_DRAWN, plot_content, plot_lines, plot_sample
from playbench.workflows.walking.result import FILES, VERSION, Survey, Walk

_SUFFIXES = (".png", ".pdf")


def save(survey: Survey, folder: PathLike, overwrite: bool) -> Path:
    walks = survey.walks
    shown = None if walks[1:] else tour(walks[0])
    stems = [f"lines-{walk.name}" for walk in walks] if walks[1:] else _stems(walks[0], shown)
    names = [*FILES, *(stem + suffix for stem in stems for suffix in _SUFFIXES)]
    with writing_all(folder, names, overwrite=overwrite) as paths:
        page, values, summaries, *pictures = paths
        plots = {}
        for stem, figure, png, pdf in zip(stems, _figures(walks, shown), pictures[::2], pictures[1::2], strict=True):
            plots[stem] = _save_plot(figure, png, pdf)
        text = pages.render("walk.html", survey=survey, plots=plots, tour=shown, most_drawn=MOST_DRAWN)
        page.write_text(text, "utf-8")
        values.write_bytes(new_file(list(_rows(walks))))
        summaries.write_text("".join(json.dumps(walk.summary()) + "\n" for walk in walks), "utf-8")
    return Path(folder, FILES[0])


def _save_plot(figure: Figure, png: Path, pdf: Path) -> str:
    """Return it as the page holds it."""
    uri = pages.plot_uri(figure)
    png.write_bytes(base64.b64decode(uri.partition(",")[2]))
    figure.set_layout_engine("none")  # it is laid out already
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        figure.savefig(pdf, metadata={"CreationDate": None})
    return uri


def _stems(walk: Walk, shown: Tour | None) -> list[str]:
    return ["lines", *["content"] * bool(shown), *["sample"] * bool(len(walk.sample))]


def _figures(walks: list[Walk], shown: Tour | None) -> Iterator[Figure]:
    yield from map(plot_lines, walks)
    if shown:
        yield plot_content(walks[0], shown)
    if not walks[1:] and len(walks[0].sample):
        yield plot_sample(walks[0])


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
