"""Lexicographic sorting by many small integer keys, packed into one 64-bit integer per row."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.cancellation import run_cancellable
from assoclab.core.jit.kernel import helper
from assoclab.core.progress import Progress

type SortKey = tuple[NDArray[Any], int]
"""One non-negative integer per row, and an inclusive upper bound on those integers."""

# A longer array is sorted on another thread, so that the wait can be cancelled.
_MAX_BLOCKING_SORT_LENGTH = 200_000


def argsort_by_keys(keys: Iterable[SortKey], row_count: int, progress: Progress) -> Int64Array:
    """Return the indices that sort `row_count` rows by the first key, then the second, and so on.

    The sort is not stable. It is several times faster than `np.lexsort`, which sorts once per key.
    """
    packed = _pack_keys(keys, row_count, progress)
    has_index_bits = int(packed.max(initial=0)).bit_length() + row_count.bit_length() < 64
    return _run_sort(
        partial(argsort_ranks_stably, packed) if has_index_bits else packed.argsort, row_count, progress
    )


def rank_by_keys(keys: Iterable[SortKey], row_count: int, progress: Progress) -> Int64Array:
    """Return each row's dense rank in the order of `argsort_by_keys`. Equal rows get equal ranks."""
    return compute_dense_ranks(_pack_keys(keys, row_count, progress), progress)


def compute_dense_ranks(values: NDArray[Any], progress: Progress | None = None) -> Int64Array:
    """Return the index of each of `values` among the distinct values in ascending order."""

    def rank_values() -> Int64Array:
        order = values.argsort()
        ascending = values[order]
        ranks = np.zeros(len(values), np.int64)
        ranks[order[1:]] = np.cumsum(ascending[1:] != ascending[:-1])
        return ranks

    return _run_sort(rank_values, len(values), progress)


def argsort_ranks_stably(ranks: Int64Array) -> Int64Array:
    """Return the indices that sort `ranks`, which are small non-negative integers. Ties keep their order.

    Sorting each rank with its index in the low bits is faster than a stable `argsort`.
    """
    index_bits = len(ranks).bit_length()
    packed = ranks << index_bits
    packed |= np.arange(len(ranks))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def argsort_stably(keys: Sequence[SortKey], row_count: int, progress: Progress) -> Int64Array:
    """Return the order of `argsort_by_keys`, in which equal rows keep their order.

    It is a radix sort from the last key to the first, whose digits are as many keys as fit beside a row's
    index in 63 bits. Each key must fit alone.
    """
    order: Int64Array | None = None
    remaining = list(keys)
    while remaining:
        digit = [remaining.pop()]
        while remaining and math.prod(key[1] + 1 for key in (remaining[-1], *digit)) < 2 ** (
            63 - row_count.bit_length()
        ):
            digit.insert(0, remaining.pop())
        packed = _pack_keys(digit, row_count, progress)
        order = (
            argsort_ranks_stably(packed)
            if order is None
            else order.take(argsort_ranks_stably(packed.take(order)))
        )
    return np.arange(row_count) if order is None else order


def _pack_keys(keys: Iterable[SortKey], row_count: int, progress: Progress) -> Int64Array:
    """Return one integer per row that compares as the row's keys do.

    The keys are the digits of a mixed-radix number. Before it would overflow, the number is replaced by its
    dense rank. If all ranks then differ, the remaining keys are not read.
    """
    packed, exclusive_bound = np.zeros(row_count, np.int64), 1
    for values, max_value in keys:
        progress.raise_if_cancelled()
        radix = max_value + 1
        if exclusive_bound * radix >= 2**63:
            packed = compute_dense_ranks(packed, progress)
            exclusive_bound = int(packed.max(initial=-1)) + 1
            if exclusive_bound == row_count:
                break
            progress.raise_if_cancelled()
        packed *= radix
        packed += values
        exclusive_bound *= radix
    return packed


def _run_sort(sort: Callable[[], Int64Array], length: int, progress: Progress | None) -> Int64Array:
    return run_cancellable(sort, progress) if progress and length > _MAX_BLOCKING_SORT_LENGTH else sort()


@helper
def insert_sorted(values: Int32Array, size: int, value: int) -> int:
    """Insert `value` into the ascending `values[:size]`, and return the new size."""
    index = size
    while index > 0 and values[index - 1] > value:
        values[index] = values[index - 1]
        index -= 1
    values[index] = value
    return size + 1
