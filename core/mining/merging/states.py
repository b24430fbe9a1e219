"""What the state-merging methods share: the order of the items and rows, and the grouping of equal states.

The items are decided one after another, the rarest first. An item *removes* the rows that lack it. A row is
*live* while an undecided item can still remove it. Two partial itemsets that have the same live rows and the
same support count have the same completions, so they are merged into one *state*. The states after one item
form a *layer*, which is an array with one column per state.

Reference: Kawahara, Inoue, Iwashita and Minato, "Frontier-Based Search for Enumerating All Constrained
Subgraphs with Compressed Representation", IEICE Transactions E100-A(9), 2017.
"""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, Int32Array, Int64Array
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.items import Items

type Words = NDArray[np.uint64]
type Steps[T] = Generator[int, None, T | None]
"""A computation that yields the work of its next step, in the search's units. It returns None to give up."""

_MAX_ITEMS = 900
# Counts are packed in 16 bits.
_MAX_ROWS = (1 << 15) - 1
MAX_LAYER_WORDS = 1 << 23
LAYER_COST = 100_000
"""The work of the NumPy calls for a layer of any size."""

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class RowLayout(NamedTuple):
    """Bitsets whose rows are sorted so that the live rows are always a prefix."""

    item_rows: Words
    """Shape (item_count, word_count, 1). The rows that contain each item."""
    live_rows: list[Words]
    """Element i has the rows that item i or a later one removes, without trailing zero words."""
    twice_live_rows: Words
    """Shape (item_count + 1, word_count, 1). The rows that at least two of those items remove."""


def is_mergeable(item_count: int, row_count: int) -> bool:
    """Return whether data of this size is small enough for state merging to be tried."""
    return 0 < item_count <= _MAX_ITEMS and row_count <= _MAX_ROWS


def build_row_layout(items: Items, ordered_items: Int32Array) -> RowLayout:
    """Return the layout for deciding `ordered_items`, which are indices into `items`, in that order."""
    has_item = np.array([items.get_row_mask([item]) for item in ordered_items.tolist()])
    removal_counts = np.zeros((len(has_item) + 1, has_item.shape[1]), np.int16)
    removal_counts[:-1] = np.cumsum(~has_item[::-1], axis=0, dtype=np.int16)[::-1]
    is_live = removal_counts > 0
    order = np.argsort(-is_live.sum(axis=0), kind="stable")[: np.count_nonzero(is_live[0])]

    def pack_rows(masks: BoolArray) -> Words:
        padded = np.zeros((len(masks), 64 * count_words(len(order))), bool)
        padded[:, : len(order)] = masks[:, order]
        return np.packbits(padded, axis=1, bitorder="little").view(np.uint64)[:, :, np.newaxis]

    live_rows = [
        rows[: count_words(count)]
        for rows, count in zip(pack_rows(is_live), is_live.sum(axis=1).tolist(), strict=True)
    ]
    return RowLayout(pack_rows(has_item), live_rows, pack_rows(removal_counts > 1))


def count_rows(bitsets: Words) -> Int64Array:
    """Return the number of set bits in each column of `bitsets`."""
    return np.bitwise_count(bitsets).sum(axis=0, dtype=np.int16).astype(np.int64)


def group_equal_columns(keys: Words) -> tuple[Int64Array, Int64Array]:
    """Return an order of the columns of `keys` that puts equal ones together, and the start of each group.

    A hash collision can split a group, which costs time but changes no result.
    """
    hashes = np.zeros(keys.shape[1], np.uint64)
    for words in keys:
        hashes ^= words
        hashes *= _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    # Sorting values is several times faster than `argsort`, so the low bits carry the column's index.
    index_mask = np.uint64((1 << len(hashes).bit_length()) - 1)
    tagged_hashes = hashes * _HASH_MULTIPLIER & ~index_mask | np.arange(len(hashes), dtype=np.uint64)
    order = (np.sort(tagged_hashes) & index_mask).view(np.int64)
    sorted_keys, is_start = keys.take(order, axis=1), np.ones(len(order), bool)
    is_start[1:] = (sorted_keys[:, 1:] != sorted_keys[:, :-1]).any(axis=0)
    return order, np.flatnonzero(is_start)


def widen_counts(counts: NDArray[Any]) -> NDArray[Any]:
    """Return `counts`, as Python integers if three times their sum could overflow 64 bits."""
    if counts.dtype != object and counts.sum(dtype=float) > 2**61:
        return counts.astype(object)
    return counts
