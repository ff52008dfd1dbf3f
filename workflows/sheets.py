"""A result's figures as a CSV file."""

from collections.abc import Iterable, Mapping
from typing import Any

from playbench.tables.delimited import new_file


def versioned_csv(records: Iterable[Mapping[str, Any]], version: int) -> bytes:
    """A column for each name that any record has, and a last one for the format's version."""
    records = list(records)
    headers = list(dict.fromkeys(name for record in records for name in record))
    rows = [[*(record.get(name, "") for name in headers), version] for record in records]
    return new_file([[*headers, "format_version"], *rows])
