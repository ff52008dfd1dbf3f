"""HTML pages that are one file each, with their pictures, plots and style inside.

A page's template lies in `templates/` and extends `base.html`. Whatever it is given is escaped.
"""

import base64
import functools
import io
import warnings
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

import playbench

# For plots, as in style.css.
INK, MUTED, ACCENT, GOOD, BAD = "#1f2933", "#9aa5b1", "#1668b3", "#2b7a3d", "#c2410c"

_DOTS_AN_INCH = 150


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(version=playbench.__version__, **values)


def picture_uri(pixels: NDArray[np.uint8]) -> str:
    """For an image's `src`, from RGB or RGBA pixels. They are reduced to 256 colours, as a page may hold hundreds."""
    stream = io.BytesIO()
    Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE).save(stream, "PNG")
    return _png_uri(stream)


def new_plot(width: float, height: float) -> tuple[Figure, Axes]:
    """In the pages' style. The size is in inches. Give users' words `parse_math=False`."""
    figure = Figure(figsize=(width, height), dpi=_DOTS_AN_INCH, layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(color=MUTED, labelcolor=INK, labelsize=9)
    return figure, axes


def plot_uri(figure: Figure) -> str:
    """For an image's `src`."""
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The page's own text has the names that the plot's font cannot draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(stream, format="png", metadata={"Software": None})
    return _png_uri(stream)


def _png_uri(stream: io.BytesIO) -> str:
    return "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()


@functools.cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
