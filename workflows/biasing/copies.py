"""Rows that stand more than once, as when one table is an extract of another. A predictor would know them by heart."""

from dataclasses import replace

import numpy as np
import scipy

from playbench.workflows.biasing.samples import Sample, Samples

_CHANCE = 0.001  # of meeting such a row twice among all pairs of rows, were its values drawn one by one


def join_copies(samples: Samples) -> tuple[Samples, list[str]]:
    """Make one group of each row and its copies, in the tables whose rows stand alone. Also returns a note."""
    loose = [table for table in samples.tables if table.groups.count == len(table) and not table.groups.levels]
    if not loose:
        return samples, []
    codes = np.concatenate([table.groups.codes for table in loose])
    kinds, rarity = np.zeros(len(codes), np.int64), np.zeros(len(codes))
    for name in samples.features:
        values = np.concatenate([table.features[name] for table in loose])
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        _, firsts, kinds = np.unique(kinds * len(counts) + places, return_index=True, return_inverse=True)
        rarity += np.log(len(codes) / counts[places])
    originals = codes[firsts[kinds]]
    # Rows of a few small counts are often equal by chance, and are no copies.
    copies = (originals != codes) & (rarity > np.log(len(codes) ** 2 / _CHANCE))
    if not copies.any():
        return samples, []
    size = max(int(table.groups.codes.max()) for table in samples.tables) + 1
    links = scipy.sparse.coo_array((np.ones(copies.sum()), (codes[copies], originals[copies])), (size, size))
    joined = scipy.sparse.csgraph.connected_components(links, directed=False)[1].astype(np.intp)

    def regrouped(table: Sample) -> Sample:
        return replace(table, groups=replace(table.groups, codes=joined[table.groups.codes]))

    note = (
        f"Some rows ({copies.sum():,}) repeat others in every feature. "
        "No predictor is tested on a copy of a row that it learnt, but the tests count each."
    )
    return replace(samples, tables=list(map(regrouped, samples.tables))), [note]
