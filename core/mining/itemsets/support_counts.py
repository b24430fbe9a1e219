"""Computes the support counts of a given list of itemsets."""

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.kernel import kernel
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.index.support_cache import SupportCache, count_support
from assoclab.core.mining.index.transactions import IndexArrays, TransactionIndex
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.search.driver import WorkTracker
from assoclab.core.progress import Progress


def count_supports(items: Items, itemsets: ItemLists, progress: Progress) -> Int64Array:
    """Return the support count of each of `itemsets` in `items.data`."""
    counts, tracker = np.empty(len(itemsets), np.int64), WorkTracker(progress)
    min_count = int(items.counts[itemsets.flat].min(initial=len(items.data)))
    index = TransactionIndex(items, min_count, progress)
    arrays, cache = index.get_arrays(min_count), SupportCache.from_index(index)
    cost_per_itemset = (count_words(index.row_count) + 8) * int(itemsets.sizes.max(initial=1))
    start = 0
    while start < len(counts):
        count_batch, budget = tracker.select_kernel(_count_batch, len(counts) * cost_per_itemset)
        end = start + budget // cost_per_itemset + 1
        count_batch(arrays, cache, itemsets.starts[start:], itemsets.flat, counts[start:end])
        start = end
    return counts


@kernel
def _count_batch(
    index: IndexArrays, cache: SupportCache, starts: Int64Array, flat: Int32Array, counts: Int64Array
) -> None:
    """Set each `counts[i]` to the support count of the itemset `flat[starts[i]:starts[i + 1]]`."""
    for itemset in range(len(counts)):
        size = starts[itemset + 1] - starts[itemset]
        for i in range(size):
            cache.query_ranks[i] = cache.item_ranks[flat[starts[itemset] + i]]
        counts[itemset] = count_support(index, cache, size)
