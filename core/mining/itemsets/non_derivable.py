"""Mines the non-derivable itemsets: those whose support count does not follow from their subsets' counts.

Every superset of a derivable itemset is derivable, so the search is level-wise: the candidates of each size
are joined from the non-derivable itemsets of the size before.

Reference: Calders and Goethals, "Mining All Non-Derivable Frequent Itemsets", PKDD 2002.
"""

from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.intrinsics import popcount
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.index.support_cache import (
    EMPTY_SET_HASH,
    SupportCache,
    cache_count,
    count_support,
    get_cached_count,
)
from assoclab.core.mining.index.transactions import IndexArrays, TransactionIndex
from assoclab.core.mining.itemsets.store import ItemsetStore
from assoclab.core.mining.ordering import argsort_by_keys
from assoclab.core.mining.search.driver import ItemsetSearch, WorkTracker
from assoclab.core.mining.search.state import EMIT_ALL

_ITEMSETS_PER_BATCH = 4096


class _SubsetTable(NamedTuple):
    """Scratch space for the subsets of one itemset. Each array has shape (2**size,), indexed by bit mask."""

    counts: Int64Array
    hashes_low: Int64Array
    hashes_high: Int64Array


def mine_non_derivable(
    store: ItemsetStore, index: TransactionIndex, min_count: int, tracker: WorkTracker
) -> None:
    """Add the non-derivable itemsets with a support count of at least `min_count` to `store`."""
    short_itemsets = ItemsetStore(index.items, tracker, max_size=2)
    ItemsetSearch(index, min_count, EMIT_ALL, tracker, max_size=2).visit_nodes(
        lambda: short_itemsets.add_all_itemsets
    )
    # A single item has the bounds 0 and `row_count`, so it is never derivable.
    store.add_itemsets(*short_itemsets.pop_itemsets(1))
    # A pair is derivable only if one of its items is in every row.
    members, counts = short_itemsets.pop_itemsets(2)
    is_non_derivable = (index.items.counts[members] < index.row_count).all(axis=1)
    members, counts = members[is_non_derivable], counts[is_non_derivable]
    # Put the rarer item first, so that few itemsets share a prefix and the join has few candidates.
    members = np.take_along_axis(members, np.argsort(-index.item_ranks[members], axis=1), axis=1)
    order = argsort_by_keys(
        ((column, len(index.items)) for column in members.T), len(members), tracker.progress
    )
    members, counts, cache = members[order], counts[order], SupportCache.from_index(index)
    while len(members) and members.shape[1] <= store.max_size:
        store.add_itemsets(np.sort(members, axis=1), counts)
        if members.shape[1] == store.max_size:
            break
        members, counts = _mine_next_size(
            store, index.get_arrays(min_count), cache, members, min_count, tracker
        )


def _mine_next_size(
    store: ItemsetStore,
    index: IndexArrays,
    cache: SupportCache,
    members: Int32Array,
    min_count: int,
    tracker: WorkTracker,
) -> tuple[Int32Array, Int64Array]:
    """Return (members, counts) of the non-derivable itemsets that have one item more than `members`."""
    size, cursor = members.shape[1] + 1, np.array([0, 1], np.int64)
    subsets = _SubsetTable(*np.empty((3, 1 << size), np.int64))
    batches, itemset_count = [], 0
    while cursor[0] < len(members):
        output = np.empty((_ITEMSETS_PER_BATCH, size + 1), np.int32)
        join, budget = tracker.select_kernel(_join_itemsets)
        output_count, work = join(index, cache, members, cursor, min_count, subsets, output, budget)
        batches.append(output[:output_count].copy())
        itemset_count += output_count
        tracker.work_done += int(work)
        store.check_capacity(itemset_count, size)
        tracker.report_progress(int(cursor[0]) / len(members))
    joined = np.concatenate(batches)
    return joined[:, :size].copy(), joined[:, size].astype(np.int64)


@kernel
def _join_itemsets(
    index: IndexArrays,
    cache: SupportCache,
    members: Int32Array,
    cursor: Int64Array,
    min_count: int,
    subsets: _SubsetTable,
    output: Int32Array,
    budget: int,
) -> tuple[int, int]:
    """Join the rows of `members` that differ only in their last item. Return (output_count, work).

    `cursor` holds the two row indices to join next. Each frequent, non-derivable result becomes a row of
    `output`: its items, and then its support count. It stops when `output` is full or `budget` is used up.
    """
    size, output_count, work = members.shape[1] + 1, 0, 0
    cost_per_bitset = count_words(index.row_count) + 8
    while cursor[0] < len(members) and output_count < len(output) and work < budget:
        first, second = cursor[0], cursor[1]
        if second == len(members) or not _have_same_prefix(members[first], members[second]):
            cursor[0], cursor[1] = first + 1, first + 2
            continue
        cursor[1] += 1
        candidate = output[output_count]
        for i in range(size):
            candidate[i] = members[first, i] if i < size - 1 else members[second, size - 2]
            cache.query_ranks[i] = cache.item_ranks[candidate[i]]
        candidate[size] = count_support(index, cache, size)
        work += size * cost_per_bitset
        if candidate[size] >= min_count:
            work += (32 << size) + cost_per_bitset * _count_subsets(index, cache, candidate[:size], subsets)
            output_count += int(not _is_derivable(subsets.counts, size))
    return output_count, work


@helper
def _have_same_prefix(first: Int32Array, second: Int32Array) -> bool:
    """Return whether `first` and `second` are equal in all but their last item."""
    for i in range(len(first) - 1):  # noqa: SIM110 - numba has no generator expressions
        if first[i] != second[i]:
            return False
    return True


@helper
def _count_subsets(
    index: IndexArrays, cache: SupportCache, itemset: Int32Array, subsets: _SubsetTable
) -> int:
    """Fill `subsets` for every subset of `itemset`, and return the number of bitsets read."""
    counts, hashes_low, hashes_high = subsets
    counts[0], hashes_low[0], hashes_high[0] = index.row_count, EMPTY_SET_HASH, EMPTY_SET_HASH
    bitsets_read = 0
    for subset in range(1, len(counts)):
        # The subset is its lowest item plus `rest`, whose hash is known.
        rest = subset & (subset - 1)
        item_hash = cache.item_hashes[itemset[popcount((subset ^ rest) - 1)]]
        hashes_low[subset] = hashes_low[rest] ^ item_hash[0]
        hashes_high[subset] = hashes_high[rest] ^ item_hash[1]
        counts[subset] = get_cached_count(cache, hashes_low[subset], hashes_high[subset])
        if counts[subset] < 0:
            size = 0
            for i in range(len(itemset)):
                cache.query_ranks[size] = cache.item_ranks[itemset[i]]
                size += subset >> i & 1
            counts[subset] = count_support(index, cache, size)
            cache_count(cache, hashes_low[subset], hashes_high[subset], counts[subset])
            bitsets_read += size
    return bitsets_read


@helper
def _is_derivable(counts: Int64Array, size: int) -> bool:
    """Return whether an itemset is derivable, given the `counts` of its subsets, which are overwritten.

    A Moebius transform turns `counts[subset]` into the number of rows that contain exactly that subset of
    the items. That number is the slack of one inclusion-exclusion bound, and the parity of the subset's
    size decides whether it is a lower or an upper bound. So the bounds meet if a subset of each parity has
    no rows.
    """
    for i in range(size):
        for subset in range(len(counts)):
            if not subset >> i & 1:
                counts[subset] -= counts[subset | 1 << i]
    empty_parities = 0
    for subset in range(len(counts)):
        if counts[subset] == 0:
            empty_parities |= 1 << (popcount(subset) & 1)
    return empty_parities == 0b11
