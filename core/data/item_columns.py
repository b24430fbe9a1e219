"""Builds the columns of basket data.

An item column is sparse and nominal. It has one label, and is missing in the baskets that lack the item.
"""

from collections.abc import Sequence

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.progress import Progress

PRESENT_LABEL = "t"


def list_item_indices(data: Dataset) -> list[int]:
    """Return the indices of the attributes of `data` that have one label, as items do."""
    return [index for index, attribute in enumerate(data.attributes) if len(attribute.labels) == 1]


def renumber_keys(keys: RowIndices) -> RowIndices:
    """Return `keys` numbered 0, 1, 2, ... in order of first appearance."""
    # The rows of a basket are mostly adjacent, so sorting one key per run is much less work.
    run_starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
    _, first_runs, inverse = np.unique(keys[run_starts], return_index=True, return_inverse=True)
    ranks = first_runs.argsort().argsort()
    return ranks[inverse].repeat(np.diff(run_starts, append=len(keys)))


def build_item_columns(
    basket_indices: RowIndices,
    item_codes: RowIndices,
    item_names: Sequence[str],
    basket_count: int,
    progress: Progress,
) -> tuple[Column, ...]:
    """Return the columns in which item `item_codes[i]` belongs to basket `basket_indices[i]`, for each i.

    An item that is in no basket gets no column.
    """
    progress.report_status("Gathering the items")
    # Sort by (item, basket), packed into 64 bits. MISSING is negative, so it sorts before the first item.
    pairs = np.left_shift(item_codes, 32, dtype=np.int64)
    pairs |= basket_indices
    progress.raise_if_cancelled()
    pairs.sort()
    progress.raise_if_cancelled()
    # An item that is repeated in a basket counts once.
    if len(duplicates := np.flatnonzero(pairs[1:] == pairs[:-1])):
        pairs = np.delete(pairs, duplicates)
    bounds = pairs.searchsorted(np.arange(len(item_names) + 1) << 32).tolist()
    rows = pairs.astype(np.int32)
    columns = []
    for name, start, end in zip(item_names, bounds, bounds[1:], strict=False):
        progress.raise_if_cancelled()
        if end > start:
            columns.append(build_item_column(name, PRESENT_LABEL, rows[start:end], basket_count))
    return tuple(columns)


def build_item_column(name: str, label: str, rows: RowIndices, basket_count: int) -> Column:
    return Column.from_sparse(
        Attribute(name, "nominal", (label,)), basket_count, rows, np.zeros(len(rows), np.int8)
    )
