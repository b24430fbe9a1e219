"""Estimates the size of a search, so that it can report its progress and the time that remains.

Reference: Chen, "Heuristic Sampling: A Method for Predicting the Performance of Tree Searching Programs",
SIAM Journal on Computing 21(2), 1992.
"""

from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.index.transactions import TransactionIndex

_MAX_RANKS = 900
_MAX_STRATA = 256
_MIN_STRATA = 8
_MAX_INTERSECTED_WORDS = 8_000_000


class SearchEstimate(NamedTuple):
    """The state of a long search."""

    fraction: float
    """The completed part, from 0 to 1."""
    elapsed_seconds: float
    itemset_count: float | None
    """The estimated number of itemsets of the whole search, if there is an estimate."""

    @property
    def total_seconds(self) -> float:
        return self.elapsed_seconds / self.fraction if self.fraction else np.inf


def estimate_itemset_count(index: TransactionIndex, min_count: int, max_size: int) -> float | None:
    """Return about how many itemsets of up to `max_size` items are frequent, or None for too many items.

    The items are decided one after another, the rarest first. Of the partial itemsets with a similar support
    count, one is sampled, and carries the weight of all.
    """
    rank_count, word_count = index.count_frequent_items(min_count), count_words(index.row_count)
    if rank_count > _MAX_RANKS or len(bitsets := index.get_bitsets(rank_count)) < rank_count:
        return None
    stratum_count = min(
        _MAX_STRATA, max(_MIN_STRATA, _MAX_INTERSECTED_WORDS // (rank_count * word_count + 1))
    )
    is_size_limited = max_size < rank_count
    scale = stratum_count / (max_size if is_size_limited else 1) / np.log(index.row_count + 2)
    rng = np.random.default_rng(0)
    rows, weights = np.full((1, word_count), ~np.uint64(0)), np.ones(1)
    counts, sizes = np.array([index.row_count]), np.zeros(1, np.int64)
    for item_rows in bitsets.view(np.uint64)[::-1]:
        extended_rows = rows & item_rows
        extended_counts = np.bitwise_count(extended_rows).sum(axis=1, dtype=np.int64)
        retained = np.flatnonzero((extended_counts >= min_count) & (sizes < max_size))
        rows, weights = np.vstack([rows, extended_rows[retained]]), np.append(weights, weights[retained])
        counts, sizes = np.append(counts, extended_counts[retained]), np.append(sizes, sizes[retained] + 1)
        strata = (np.log1p(counts - min_count) * scale).astype(np.int64)
        strata += stratum_count * sizes * is_size_limited
        # The lowest of exponential variates divided by the weights is a weighted random choice.
        order = np.lexsort((rng.exponential(size=len(weights)) / weights, strata))
        starts = np.flatnonzero(np.diff(strata[order], prepend=-1))
        sampled, weights = order[starts], np.add.reduceat(weights[order], starts)
        rows, counts, sizes = rows[sampled], counts[sampled], sizes[sampled]
    return float(weights.sum())


def estimate_node_sizes(prefix_sizes: Int64Array, optional_counts: Int64Array, max_size: int) -> FloatArray:
    """Return how many itemsets each node represents. The number is too high if `max_size` limits a node."""
    limited_exponents = (max_size - prefix_sizes) * np.log2(optional_counts + 1)
    return np.exp2(np.minimum(np.minimum(optional_counts, _MAX_RANKS), limited_exponents))
