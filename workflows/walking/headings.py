"""The figures in words, for the terminal and the page."""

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
