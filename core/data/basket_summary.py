"""Summarizes basket data: how many baskets have each item, and how many items each basket has."""

from dataclasses import dataclass

import numpy as np

from assoclab.core.array_types import IndexArray
from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.column import RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import list_item_indices
from assoclab.core.progress import Progress


@dataclass(frozen=True)
class BasketSummary:
    item_names: list[str]
    """By descending count."""
    item_counts: IndexArray
    basket_sizes: RowIndices
    """The number of items in each row."""


def is_basket_data(data: Dataset) -> bool:
    """Return whether most attributes of `data` are items."""
    return len(data) > 0 and len(list_item_indices(data)) > max(len(data.columns) / 2, 1)


def summarize_baskets(data: Dataset, progress: Progress) -> BasketSummary:
    indices = list_item_indices(data)
    item_rows = [data.columns[index].find_rows(0) for index in iter_cancellable(indices, progress)]
    counts, sizes = np.array(list(map(len, item_rows)), np.intp), np.zeros(len(data), np.int32)
    for rows in iter_cancellable(item_rows, progress):
        np.add.at(sizes, rows, np.int32(1))
    order = np.argsort(-counts, kind="stable")
    return BasketSummary([data.attributes[indices[item]].name for item in order], counts[order], sizes)
