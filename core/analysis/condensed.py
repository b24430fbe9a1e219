"""The counts that decide whether one itemset is closed, maximal or derivable.

References:
    Pasquier, Bastide, Taouil and Lakhal (1999), "Discovering Frequent Closed Itemsets for Association Rules".
    Calders and Goethals (2002), "Mining All Non-Derivable Frequent Itemsets".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

MAX_BOUNDS_ITEMSET_SIZE = 20
"""The largest itemset for which to compute `SupportBounds`, whose arrays have 2 ** size entries."""


@dataclass(frozen=True, eq=False)
class ExtensionCounts:
    """The support count of an itemset, and of its extension by each item."""

    itemset: Itemset
    count: int
    item_counts: Int64Array
    """Shape (item count,): the number of rows that contain both `itemset` and the item."""

    @classmethod
    def from_itemset(cls, items: Items, itemset: Itemset, progress: Progress) -> Self:
        row_mask, item_counts = items.get_row_mask(itemset), np.zeros(len(items), np.int64)
        for item in range(len(items)):
            progress.raise_if_cancelled()
            item_counts[item] = np.count_nonzero(row_mask[items.get_rows(item)])
        return cls(itemset, int(np.count_nonzero(row_mask)), item_counts)

    @property
    def closure(self) -> Itemset:
        """The items that occur in every row that contains `itemset`."""
        return tuple(np.flatnonzero(self.item_counts == self.count).tolist())

    @property
    def best_extension(self) -> int | None:
        """The item outside `itemset` with the highest count, or None if `itemset` has every item."""
        other_items = np.setdiff1d(np.arange(len(self.item_counts)), self.itemset)
        return int(other_items[self.item_counts[other_items].argmax()]) if len(other_items) else None


@dataclass(frozen=True, eq=False)
class SupportBounds:
    """The inclusion-exclusion bounds on the support count of an itemset I.

    For each subset X of I, the number of rows that contain X and no other item of I is at least 0. Expanded
    by inclusion-exclusion, this bounds the count of I: from above if X omits an odd number of items, and
    otherwise from below. The bound differs from the true count by exactly that number of rows.

    A subset is a bit mask, in which bit 0 is the first item of I.
    """

    itemset: Itemset
    subset_counts: Int64Array
    """Shape (2 ** len(itemset),): the support count of each subset."""
    subset_bounds: Int64Array
    """Shape (2 ** len(itemset),): the bound that each subset gives."""

    @classmethod
    def from_itemset(cls, items: Items, itemset: Itemset, progress: Progress) -> Self:
        row_subsets = np.zeros(len(items.data), np.int64)
        for bit, item in enumerate(itemset):
            progress.raise_if_cancelled()
            row_subsets[items.get_rows(item)] |= 1 << bit
        exact_counts = np.bincount(row_subsets, minlength=1 << len(itemset))
        # A subset's support is the sum of its supersets' exact counts. Accumulate it one bit at a time.
        subset_counts = exact_counts.copy()
        for bit in range(len(itemset)):
            halves = subset_counts.reshape(-1, 2, 1 << bit)
            halves[:, 0] += halves[:, 1]
        errors = np.where(_get_upper_bound_mask(len(itemset)), exact_counts, -exact_counts)
        return cls(itemset, subset_counts, subset_counts[-1] + errors)

    @property
    def lower(self) -> int:
        """The tightest lower bound."""
        return int(self.subset_bounds[~_get_upper_bound_mask(len(self.itemset))].max())

    @property
    def upper(self) -> int:
        """The tightest upper bound."""
        return int(self.subset_bounds[_get_upper_bound_mask(len(self.itemset))].min())

    @property
    def is_derivable(self) -> bool:
        return self.lower == self.upper

    def is_upper_bound(self, subset: int) -> bool:
        return (len(self.itemset) - subset.bit_count()) % 2 == 1

    def list_subsets(self) -> Int64Array:
        """Return every subset in descending order of size, so that the shortest sums come first."""
        omitted_counts = len(self.itemset) - np.bitwise_count(np.arange(len(self.subset_counts)))
        return np.argsort(omitted_counts, kind="stable")

    def get_items(self, subset: int) -> Itemset:
        return tuple(item for bit, item in enumerate(self.itemset) if subset >> bit & 1)

    def iter_terms(self, subset: int) -> Iterator[tuple[int, int]]:
        """Yield (sign, J) for each term of the bound from `subset`: every J with `subset` ⊆ J ⊂ I."""
        omitted_bits = (len(self.subset_counts) - 1) ^ subset
        added_bits = omitted_bits
        while added_bits:
            added_bits = (added_bits - 1) & omitted_bits
            yield (1 if self.is_upper_bound(subset | added_bits) else -1), subset | added_bits


def _get_upper_bound_mask(itemset_size: int) -> BoolArray:
    """Return, for each subset, whether it omits an odd number of items, and so gives an upper bound."""
    return (itemset_size - np.bitwise_count(np.arange(1 << itemset_size))) % 2 == 1
