"""The tables side by side: the features that they share, their outcomes and their groups."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playbench.errors import InputError, LimitError, unknown_name
from playbench.workflows.biasing.grouping import Groups, find_columns, read_groups
from playbench.workflows.biasing.headers import Choice, is_identifier, key_of
from playbench.workflows.biasing.outcomes import column_in_all, find_outcome, read_outcomes
from playbench.workflows.biasing.sources import Source, Values

MAX_FEATURES = 200
MAX_CATEGORIES = 50  # rarer ones count as one
OTHERS = "(others)"


@dataclass(frozen=True, eq=False)
class Sample:
    """One table. Features are floats, with NaN where they are missing. A text is its category's place."""

    name: str
    features: dict[str, Values]
    outcomes: Values
    groups: Groups

    def __getitem__(self, rows: Values) -> "Sample":
        features = {name: values[rows] for name, values in self.features.items()}
        return Sample(self.name, features, self.outcomes[rows], self.groups[rows])

    def __len__(self) -> int:
        return len(self.outcomes)


@dataclass(frozen=True, eq=False)
class Samples:
    """`categories` has those of each text feature, and `left_out` the reason for each column that is no feature."""

    tables: list[Sample]
    outcome: str | None
    categories: dict[str, list[str]]
    left_out: dict[str, str]
    notes: list[str]

    @property
    def features(self) -> list[str]:
        return list(self.tables[0].features)


def align(sources: Sequence[Source], choice: Choice, seed: int) -> Samples:
    headers = {key: header for source in reversed(sources) for key, header in source.headers.items()}
    for header in choice.ignore:
        if key_of(header) not in headers:
            raise unknown_name("column to ignore", header, headers.values())
    ignored = set(map(key_of, choice.ignore))
    chosen = [column_in_all(sources, header, "feature") for header in choice.features]
    outcome_key = find_outcome(sources, choice.outcome)
    group_keys = find_columns(sources, choice.group, {outcome_key or "", *chosen})
    if outcome_key and outcome_key in group_keys:
        raise InputError(f"{headers[outcome_key]!r} cannot be both the outcome and the group")

    keys, left_out = [], {}
    for key in dict.fromkeys(chosen or [key for source in sources for key in source.headers]):
        if key == outcome_key or key in group_keys or key in ignored:
            continue
        if lacking := [source.name for source in sources if key not in source.headers]:
            left_out[headers[key]] = f"not in {', '.join(lacking)}"
        elif not chosen and any(is_identifier(source.headers[key]) for source in sources):
            left_out[headers[key]] = "an identifier"
        else:
            keys.append(key)
    if len(keys) > MAX_FEATURES:
        raise LimitError(
            f"the tables share {len(keys)} features, and the limit is {MAX_FEATURES}; choose with --feature"
        )

    shared, categories = {}, {}
    for key in keys:
        columns = [source.read(key) for source in sources]
        if reason := _unfit(sources, columns):
            left_out[headers[key]] = reason
        elif columns[0].dtype.kind == "f":
            shared[headers[key]] = columns
        else:
            categories[headers[key]], shared[headers[key]] = _coded(columns)
    if not shared:
        raise InputError(f"the tables have no feature in common to compare: {reasons(left_out) or 'no column is left'}")

    outcomes = read_outcomes(sources, outcome_key)
    own = [{name: columns[place] for name, columns in shared.items()} for place in range(len(sources))]
    clues = (
        None
        if choice.group is False
        else [[*values.values(), ends] for values, ends in zip(own, outcomes, strict=True)]
    )
    tables, notes = [], [note for source in sources for note in source.notes]
    groups = read_groups(sources, group_keys, clues, seed)
    for table in map(Sample, (source.name for source in sources), own, outcomes, groups):
        if unknown := int((table.groups.codes < 0).sum()):
            if unknown == len(table):
                raise InputError(f"{table.name}: the group column {table.groups.column!r} is empty")
            notes.append(f"{table.name}: rows with no {table.groups.column} are left out ({unknown:,}).")
            table = table[table.groups.codes >= 0]
        tables.append(table)
    return Samples(tables, outcome_key and headers[outcome_key], categories, left_out, notes)


def reasons(left_out: dict[str, str]) -> str:
    columns = defaultdict(list)
    for header, reason in left_out.items():
        columns[reason].append(header)
    return "; ".join(f"{', '.join(headers)} ({reason})" for reason, headers in columns.items())


def _unfit(sources: Sequence[Source], columns: Sequence[Values]) -> str | None:
    """Why a column cannot be compared."""
    numeric = [column.dtype.kind == "f" for column in columns]
    present = [column[~np.isnan(column) if column.dtype.kind == "f" else column != ""] for column in columns]
    if empty := [source.name for source, values in zip(sources, present, strict=True) if not len(values)]:
        return f"empty in {', '.join(empty)}"
    if any(numeric) and not all(numeric):
        return f"numbers in {sources[numeric.index(True)].name}, but text in {sources[numeric.index(False)].name}"
    if all((values == present[0][0]).all() for values in present):
        return "constant"
    if all(numeric):
        return None
    if all((values == values[0]).all() for values in present):
        return "a label of the whole table"
    texts = np.concatenate(present)
    return "free text" if len(np.unique(texts)) > max(len(texts) // 2, 10) else None


def _coded(columns: Sequence[Values]) -> tuple[list[str], list[Values]]:
    """The categories, from the commonest, and each row's place among them. Capitals make no difference."""
    words, places = np.unique(np.concatenate(columns), return_inverse=True)
    _, spelling, folded = np.unique(
        [word.casefold() for word in words.tolist()], return_index=True, return_inverse=True
    )
    words, places = words[spelling], folded[places]
    order = [place for place in np.argsort(-np.bincount(places), kind="stable") if words[place]]
    codes = np.full(len(words), np.nan)
    codes[order] = np.minimum(np.arange(len(order)), MAX_CATEGORIES)
    names = words[order[:MAX_CATEGORIES]].tolist() + [OTHERS] * (len(order) > MAX_CATEGORIES)
    return names, np.split(codes[places], np.cumsum([len(column) for column in columns])[:-1])
