"""Plots, and HTML pages that are one file each, with their pictures, plots and style inside.

A page's template lies in `templates/` and extends `base.html`. Whatever it is given is escaped.
"""

import base64
import contextlib
import functools
import io
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

import playbench
from playbench.crew import Crew
from playbench.progress import Report

# For plots, as in style.css.
INK, MUTED, ACCENT, GOOD, BAD = "#1f2933", "#9aa5b1", "#1668b3", "#2b7a3d", "#c2410c"

_DOTS_AN_INCH = 150
# With no date or version inside, the same plot gives the same bytes.
_FORMATS: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
_SAVING = {"pdf.fonttype": 42, "savefig.bbox": "standard"}  # publishers refuse Type 3 fonts
_FIGURES_A_CORE = 4  # fewer are drawn before another process has started


def render(template: str, **values: object) -> str:
    """A page that UTF-8 can hold, also if a file's name on it is in another encoding."""
    page = _environment().get_template(template).render(version=playbench.__version__, **values)
    return page.encode(errors="replace").decode()


def image_uri(data: bytes, kind: str) -> str:
    """For an image's `src`, from the bytes of its file."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def picture_uri(pixels: NDArray[np.uint8]) -> str:
    """For an image's `src`, from RGB or RGBA pixels. They are reduced to 256 colours, as a page may hold hundreds."""
    stream = io.BytesIO()
    Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE).save(stream, "PNG")
    return image_uri(stream.getvalue(), "png")


def compact_uri(png: bytes) -> str:
    """For a page of many plots. Their PNGs are over twice as large, and with 256 colours they lose faint bands."""
    stream = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(stream, "WEBP", quality=80, method=2)
    return image_uri(stream.getvalue(), "webp")


def new_figure(width: float, height: float) -> Figure:
    """Empty, and laid out when it is drawn. The size is in inches."""
    return Figure(figsize=(width, height), dpi=_DOTS_AN_INCH, layout="constrained")


def new_plot(width: float, height: float) -> tuple[Figure, Axes]:
    """In the pages' style. The size is in inches. Give users' words `parse_math=False`."""
    figure = new_figure(width, height)
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(color=MUTED, labelcolor=INK, labelsize=9)
    return figure, axes


def plot_bytes(figure: Figure, kind: str = "png") -> bytes:
    """The figure as a file: "png" or "pdf"."""
    stream = io.BytesIO()
    with styled(_SAVING), warnings.catch_warnings():
        # The page's own text has the names that the plot's font cannot draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(stream, format=kind, dpi="figure", **_FORMATS[kind])
    return stream.getvalue()


def plot_uri(figure: Figure) -> str:
    """For an image's `src`."""
    return image_uri(plot_bytes(figure), "png")


def plot_files(
    figures: Iterable[tuple[str, Figure]],
    count: int,
    workers: int,
    report: Report,
    styles: Sequence[Any] = (),
) -> dict[str, tuple[bytes, bytes]]:
    """Each of `count` named figures as a PNG and a PDF. The figures are pickled for other cores."""
    files: dict[str, tuple[bytes, bytes]] = {}
    report(0, count)
    with Crew(functools.partial(_files, styles), figures, min(workers, 1 + count // _FIGURES_A_CORE)) as crew:
        for (name, _), both in crew:
            files[name] = both
            report(len(files), count)
    return files


@contextlib.contextmanager
def styled(*styles: Any) -> Iterator[None]:
    """matplotlib's settings belong to the whole process, so threads take turns at changing them."""
    with _settings_lock(os.getpid()), matplotlib.style.context(list(styles)):
        yield


def _files(styles: Sequence[Any], named: tuple[str, Figure]) -> tuple[bytes, bytes]:
    _, figure = named
    with styled(*styles):
        png = plot_bytes(figure)
        figure.set_layout_engine("none")  # it is laid out already
        return png, plot_bytes(figure, "pdf")


@functools.cache
def _settings_lock(_process: int) -> contextlib.AbstractContextManager[bool]:
    """One a process, since a fork may copy a lock that is held."""
    return threading.RLock()


@functools.cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
