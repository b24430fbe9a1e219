"""Data sequences, and lists of sequential patterns.

A *data sequence* is all the rows of one ID, in file order. A *pattern* is a list of non-empty itemsets, its
*elements*. A data sequence contains a pattern if the elements are subsets of distinct rows, in that order.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.ordering import argsort_ranks_stably
from assoclab.core.progress import Progress

type Pattern = list[list[int]]
"""The items of each element."""


@dataclass(frozen=True, eq=False)
class DataSequences:
    """The rows of a dataset, grouped by sequence."""

    rows: Int64Array
    """Shape (row_count,). The row indices, ordered by the label of their ID and then as in the file."""
    sequence_indices: Int64Array
    """Shape (row_count,). The sequence of each of `rows`, from 0."""
    starts: Int64Array
    """Shape (sequence_count + 1,). Offsets into `rows`."""

    @classmethod
    def from_dataset(cls, data: Dataset, id_index: int) -> Self:
        """Return a sequence for each label that occurs in attribute `id_index`. None may be missing."""
        ids = data.columns[id_index].to_array().astype(np.int64)
        lengths = np.bincount(ids)
        lengths = lengths[lengths > 0]
        starts = np.concatenate(([0], lengths.cumsum()))
        return cls(argsort_ranks_stably(ids), np.arange(len(lengths)).repeat(lengths), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def match_pattern(self, items: Items, pattern: Pattern, progress: Progress) -> BoolArray:
        """Return, for each sequence, whether it contains `pattern`. Each element takes its earliest row."""
        next_offsets = self.starts[:-1]
        for element in pattern:
            progress.raise_if_cancelled()
            # The appended offset is past the end of every sequence.
            offsets = np.append(np.flatnonzero(items.get_row_mask(element)[self.rows]), len(self.rows))
            next_offsets = offsets.take(offsets.searchsorted(next_offsets), mode="clip") + 1
        return next_offsets <= self.starts[1:]


@dataclass(frozen=True, eq=False, repr=False)
class SequentialPatterns:
    """A list of patterns, stored column by column."""

    items: Items
    tokens: ItemLists
    """The items of each pattern in order, each as `2 * item + 1` if it starts an element, else `2 * item`."""
    counts: Int64Array
    """The number of data sequences that contain each pattern."""

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int) -> Pattern:
        tokens = self.tokens[index]
        starts = [offset for offset, token in enumerate(tokens) if token & 1]
        return [
            [token >> 1 for token in tokens[start:end]] for start, end in pairwise([*starts, len(tokens)])
        ]

    def take(self, selector: NDArray[Any] | slice) -> Self:
        """Return the patterns that `selector` selects: indices, a mask or a slice."""
        return type(self)(self.items, self.tokens.take(selector), self.counts[selector])

    def count_elements(self) -> NDArray[np.int32]:
        """Return the number of elements of each pattern."""
        return self.tokens.count_marked(np.tile([False, True], len(self.items)))

    def count_items(self, item_mask: BoolArray) -> NDArray[np.int32]:
        """Return, for each pattern, the number of its items for which `item_mask` is true."""
        return self.tokens.count_marked(item_mask.repeat(2))
