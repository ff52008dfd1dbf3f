"""The figures in words and tables, for the terminal and the page."""

from collections.abc import Sequence
from typing import NamedTuple

from playbench.workflows.walking.landscape import Landscape


class Heading(NamedTuple):
    key: str
    title: str
    meaning: str
    is_share: bool = False

    def cell(self, landscape: Landscape) -> str:
        value = getattr(landscape, self.key)
        if value is None:
            return "undefined"
        return f"{value:.1%}" if self.is_share else f"{round(value, 2) + 0.0:.2f}"  # never -0.00


HEADINGS = (
    Heading("flat_steps", "Flat steps", "Neighbouring points on the lines that have equal values.", True),
    Heading("flat_lines", "Flat lines", "Lines with one value.", True),
    Heading("commonest_share", "Commonest", "Random vectors that share the commonest value.", True),
    Heading("autocorrelation", "Autocorr.", "Of neighbouring points: near 1 if smooth, near 0 for noise or spikes."),
    Heading("correlation_length", "Length", "The part of a line at which the autocorrelation falls to 1/e.", True),
    Heading("local_minima", "Minima", "Local minima inside a line, on average. A plateau counts once."),
    Heading("trend", "Trend", "How much of the random vectors' ranking a simple quadratic explains, up to 1."),
    Heading("not_finite", "Not finite", "Values that are NaN or infinite.", True),
)


def aligned(rows: Sequence[Sequence[str]], words: int) -> str:
    """The first `words` columns stand to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust] * words + [str.rjust] * (len(widths) - words)
    return "\n".join(
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip() for row in rows
    )


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"
