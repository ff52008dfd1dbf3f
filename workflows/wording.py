"""Counts and tables in plain text."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], words: int | None = None) -> str:
    """The first `words` columns, by default all, stand to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    words = len(widths) if words is None else words
    pads = [str.ljust] * words + [str.rjust] * (len(widths) - words)
    return "\n".join(
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip() for row in rows
    )


def counted(count: int, one: str, several: str = "") -> str:
    """Such as "1 run" or "2,000 runs"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"
