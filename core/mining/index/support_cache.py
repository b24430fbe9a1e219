"""Computes the support count of any itemset, and caches recent counts in a table of fixed size.

The cache is direct-mapped, with Zobrist hashing: an itemset's 128-bit hash is `EMPTY_SET_HASH` XOR the hashes
of its items, so adding or removing an item is one XOR. The low 16 bits select a slot, and 96 more are stored.
"""

from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.kernel import helper
from assoclab.core.mining.index.bitsets import (
    count_intersection,
    count_words,
    intersect_bitsets,
    intersect_inplace,
)
from assoclab.core.mining.index.transactions import IndexArrays, TransactionIndex
from assoclab.core.mining.list_table import make_item_hashes

EMPTY_SET_HASH = 0x2545F4914F6CDD1D
"""Both halves of the empty itemset's hash. It is not 0, which marks an unused slot."""

_SLOT_COUNT = 1 << 16
_COUNT_MASK = 0xFFFF_FFFF
# Bitsets are intersected in blocks of this size, so that the partial result stays in the L1 cache.
_WORDS_PER_BLOCK = 512


class SupportCache(NamedTuple):
    """The cache of one thread, with the buffers that `count_support` needs."""

    item_hashes: Int64Array
    """Shape (item_count, 2). The low and high halves of each item's hash."""
    item_ranks: Int32Array
    """Shape (item_count,). `TransactionIndex.item_ranks`."""
    slots: Int64Array
    """Shape (_SLOT_COUNT, 2). A hash, with the support count in the low 32 bits of its low half."""
    query_ranks: Int32Array
    """Shape (rank_count + 1,). The input of `count_support`, which the caller fills."""
    block: Int64Array
    """Shape (_WORDS_PER_BLOCK,). The partial intersection."""

    @classmethod
    def from_index(cls, index: TransactionIndex) -> Self:
        return cls(
            item_hashes=make_item_hashes(2 * len(index.items)).reshape(-1, 2),
            item_ranks=index.item_ranks,
            slots=np.zeros((_SLOT_COUNT, 2), np.int64),
            query_ranks=np.empty(len(index.ranked_items) + 1, np.int32),
            block=np.empty(_WORDS_PER_BLOCK, np.int64),
        )


@helper
def get_cached_count(cache: SupportCache, hash_low: int, hash_high: int) -> int:
    """Return the support count of the itemset with this hash, or -1 if it is not cached."""
    slot = cache.slots[hash_low & (_SLOT_COUNT - 1)]
    count = slot[0] ^ (hash_low & ~_COUNT_MASK)
    return count if slot[1] == hash_high and 0 <= count <= _COUNT_MASK else -1


@helper
def cache_count(cache: SupportCache, hash_low: int, hash_high: int, count: int) -> None:
    slot = cache.slots[hash_low & (_SLOT_COUNT - 1)]
    slot[0], slot[1] = (hash_low & ~_COUNT_MASK) | count, hash_high


@helper
def count_support(index: IndexArrays, cache: SupportCache, size: int) -> int:
    """Return the number of rows that contain all of `cache.query_ranks[:size]`. No cached count is used."""
    if size < 2:
        return index.counts[cache.query_ranks[0]] if size else index.row_count
    ranks, rarest_rank = cache.query_ranks[:size], 0
    for rank in ranks:
        rarest_rank = max(rarest_rank, int(rank))
    if rarest_rank >= index.bitset_count:
        return _count_by_row_list(index, ranks, rarest_rank)
    count, word_count, bitsets = 0, count_words(index.row_count), index.bitsets
    for start in range(0, word_count, _WORDS_PER_BLOCK):
        length = min(_WORDS_PER_BLOCK, word_count - start)
        rows = bitsets[int(ranks[0]) * word_count + start :][:length]
        if size > 2:
            intersect_bitsets(cache.block[:length], rows, bitsets[int(ranks[1]) * word_count + start :])
            rows = cache.block[:length]
            for rank in ranks[2 : size - 1]:
                intersect_inplace(rows, bitsets[int(rank) * word_count + start :])
        count += count_intersection(rows, bitsets[int(ranks[size - 1]) * word_count + start :])
    return count


@helper
def _count_by_row_list(index: IndexArrays, ranks: Int32Array, rarest_rank: int) -> int:
    """Return the number of rows of `rarest_rank` that also contain the rest of `ranks`."""
    count = 0
    for row in index.rank_rows[index.rank_starts[rarest_rank] : index.rank_starts[rarest_rank + 1]]:
        for rank in ranks:
            if rank != rarest_rank and not _row_contains(index, int(row), int(rank)):
                break
        else:
            count += 1
    return count


@helper
def _row_contains(index: IndexArrays, row: int, rank: int) -> bool:
    if rank < index.bitset_count:
        return (index.bitsets[rank * count_words(index.row_count) + (row >> 6)] >> (row & 63)) & 1 == 1
    for row_rank in index.row_ranks[index.row_starts[row] : index.row_starts[row + 1]]:
        if row_rank >= rank:
            return row_rank == rank
    return False
