"""Deduplication and lexicographic ranking of item lists, with no Python object for each list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.ordering import SortKey, rank_by_keys
from assoclab.core.progress import Progress
from assoclab.core.text_format import make_natural_key


@dataclass(frozen=True, eq=False)
class DistinctLists:
    """Item lists without duplicates. Original list `i` is `lists[ids[i]]`.

    The same side occurs in many rules, so work on the distinct sides is much less than work on all.
    """

    lists: ItemLists
    """In lexicographic order."""
    ids: Int64Array

    @classmethod
    def from_lists(
        cls, lists: ItemLists, progress: Progress, item_names: Sequence[str] | None = None
    ) -> Self:
        """Deduplicate `lists`. Items are in the natural order of `item_names`, or else by index."""
        ids = rank_by_keys(_iter_sort_keys(lists, item_names), len(lists), progress)
        representatives = np.empty(ids.max(initial=-1) + 1, np.int64)
        representatives[ids] = np.arange(len(ids))
        return cls(lists.take(representatives), ids)

    def match_items(self, item_mask: BoolArray) -> BoolArray:
        """Return, for each original list, whether it has an item in `item_mask`."""
        return (self.lists.count_marked(item_mask) > 0)[self.ids]


def _iter_sort_keys(lists: ItemLists, item_names: Sequence[str] | None) -> Iterator[SortKey]:
    """Yield a key for each offset: the rank of each list's item there, or 0 if the list is shorter."""
    item_ranks = _rank_items(lists, item_names)
    max_rank = int(item_ranks.max())
    longer_lists = np.arange(len(lists))
    for offset in range(lists.sizes.max(initial=0)):
        longer_lists = longer_lists[lists.sizes[longer_lists] > offset]
        ranks = np.zeros(len(lists), np.int64)
        ranks[longer_lists] = item_ranks[lists.flat[lists.starts[longer_lists] + offset]]
        yield ranks, max_rank


def _rank_items(lists: ItemLists, item_names: Sequence[str] | None) -> Int64Array:
    """Return each item's rank, from 1. Unused items get 0, so that more keys fit in one packed integer."""
    is_used = np.zeros(lists.flat.max(initial=0) + 1, bool)
    is_used[lists.flat] = True
    used_items = np.flatnonzero(is_used).tolist()
    if item_names is not None:
        used_items.sort(key=lambda item: make_natural_key(item_names[item]))
    ranks = np.zeros(len(is_used), np.int64)
    ranks[used_items] = np.arange(1, len(used_items) + 1)
    return ranks
