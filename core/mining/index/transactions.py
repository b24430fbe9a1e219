"""The transaction database of the frequent items, in the layouts that the kernels read.

The vertical layout gives each item's rows, as a bitset or as a row list (a "tid list"). The horizontal layout
gives each row's items, and is built only for sparse data.

An item is identified here by its *rank* in descending order of support count: rank 0 is the most frequent.
The frequent items at any minimum support are therefore the first ranks, and lowering the minimum support only
appends to what has been built.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import BoolArray, Int32Array, Int64Array
from assoclab.core.errors import LimitError
from assoclab.core.jit.kernel import kernel
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

# Any item gets a bitset while the bitsets total at most this many words. Beyond that, only an item in at
# least 1 row of 64 does, because its bitset is at most twice the size of its row list.
_BITSET_BUDGET_WORDS = 1 << 18

# The memory limit of an index is the base plus an allowance for each value that the dataset stores. Only the
# implicit values of sparse columns can exceed it.
_BASE_LIMIT_BYTES = 1 << 29
_LIMIT_BYTES_PER_VALUE = 16

# An occurrence is one item in one row.
_OCCURRENCES_PER_COMPILED_CALL = 1 << 21
_OCCURRENCES_PER_INTERPRETED_CALL = 1 << 14

# Costs, in units of one intersected word.
_READ_OCCURRENCE_COST = 5
_SEEK_ROW_COST = 30
_INDEX_OCCURRENCE_COST = 20


class IndexArrays(NamedTuple):
    """The part of a `TransactionIndex` that is frequent at one minimum count, as a kernel argument.

    The last four arrays hold no data unless `uses_row_scan` is true for some rank.
    """

    row_count: int
    counts: Int64Array
    """Shape (rank_count,). The support count of each rank, descending."""
    bitset_count: int
    """The ranks below this have a bitset."""
    bitsets: Int64Array
    """Shape (at least bitset_count * word_count,). The bitset of rank r starts at `r * word_count`."""
    uses_row_scan: BoolArray
    """Shape (rank_count,). Whether to extend the rank by a row scan instead of by intersecting bitsets."""
    rank_starts: Int64Array
    """Shape (rank_count + 1,). Offsets into `rank_rows`."""
    rank_rows: Int32Array
    """Shape (occurrence_count,). Rank r is in the rows `rank_rows[rank_starts[r]:rank_starts[r + 1]]`."""
    row_starts: Int64Array
    """Shape (row_count + 2,). Offsets into `row_ranks`."""
    row_ranks: Int32Array
    """Shape (occurrence_count,). Row i has the ranks `row_ranks[row_starts[i]:row_starts[i + 1]]`, sorted."""


class TransactionIndex:
    """Ranks the items with a support count of at least `min_count`, and builds their layouts on demand."""

    def __init__(self, items: Items, min_count: int, progress: Progress) -> None:
        self.items, self.row_count, self._progress = items, len(items.data), progress
        frequent = np.flatnonzero(items.counts >= min_count)
        self.ranked_items = frequent[np.argsort(-items.counts[frequent], kind="stable")].astype(np.int32)
        """The item of each rank."""
        self.counts = items.counts[self.ranked_items]
        """The support count of each rank."""
        self.item_ranks = np.zeros(len(items), np.int32)
        """The rank of each item; 0 for an infrequent item."""
        self.item_ranks[self.ranked_items] = np.arange(len(frequent))

        self._word_count = max(1, count_words(self.row_count))
        dense_rank_count = self.count_frequent_items(self._word_count)
        bitset_capacity = min(len(frequent), max(_BITSET_BUDGET_WORDS // self._word_count, dense_rank_count))
        self._check_memory_limit(8 * bitset_capacity * self._word_count)
        self._bitsets = np.zeros((bitset_capacity, self._word_count), np.int64)
        self._built_bitset_count = 0

        self._rank_starts = np.zeros(len(frequent) + 1, np.int64)
        np.cumsum(self.counts, out=self._rank_starts[1:])
        self._rank_rows = np.zeros(0, np.int32)
        self._built_row_list_count = 0
        # At most one entry: the latest result of `get_arrays`.
        self._cached_arrays: dict[tuple[int, bool], IndexArrays] = {}

    def count_frequent_items(self, min_count: int) -> int:
        return int(np.count_nonzero(self.counts >= min_count))

    def get_bitsets(self, rank_count: int) -> Int64Array:
        """Return the bitsets of the ranks below `rank_count`, as many as fit, building what is missing."""
        self._build_bitsets(min(rank_count, len(self._bitsets)))
        return self._bitsets[:rank_count]

    def get_arrays(self, min_count: int, pairs_all_ranks: bool = False) -> IndexArrays:
        """Return the layouts of the items that are frequent at `min_count`, building what is missing.

        `pairs_all_ranks` says that the search pairs an item with all others, as closed and maximal mining
        do, and not only with the more frequent ones. It affects which layout is the faster.
        """
        key = self.count_frequent_items(min_count), pairs_all_ranks
        if key not in self._cached_arrays:
            self._cached_arrays.clear()
            self._cached_arrays[key] = self._build_arrays(*key)
        return self._cached_arrays[key]

    def _build_arrays(self, rank_count: int, pairs_all_ranks: bool) -> IndexArrays:
        counts, bitset_count = self.counts[:rank_count], min(rank_count, len(self._bitsets))
        uses_row_scan = self._select_row_scan_ranks(counts, bitset_count, pairs_all_ranks)
        row_list_count = rank_count if uses_row_scan.any() else 0
        self._build_row_lists(row_list_count)
        if pairs_all_ranks and uses_row_scan.all():
            bitset_count = 0
        self._build_bitsets(bitset_count)
        rank_starts = self._rank_starts[: row_list_count + 1]
        rank_rows = self._rank_rows[: rank_starts[-1]]
        row_starts, row_ranks = self._build_horizontal_layout(rank_starts, rank_rows)
        return IndexArrays(
            row_count=self.row_count,
            counts=counts,
            bitset_count=bitset_count,
            bitsets=self._bitsets.reshape(-1),
            uses_row_scan=uses_row_scan,
            rank_starts=rank_starts,
            rank_rows=rank_rows,
            row_starts=row_starts,
            row_ranks=row_ranks,
        )

    def _check_memory_limit(self, byte_count: int) -> None:
        if byte_count <= _BASE_LIMIT_BYTES:
            return
        stored_value_count = sum(len(column.stored_values) for column in self.items.data.columns)
        if byte_count > _BASE_LIMIT_BYTES + _LIMIT_BYTES_PER_VALUE * stored_value_count:
            raise LimitError(
                f"This search needs {byte_count >> 20:,} MB for the values that the sparse data leaves out. "
                "If they mean 'absent', turn on treatZeroAsMissing (-Z). Otherwise raise the lower bound on "
                "support, or remove attributes."
            )

    def _select_row_scan_ranks(
        self, counts: Int64Array, bitset_count: int, pairs_all_ranks: bool
    ) -> BoolArray:
        """Return `IndexArrays.uses_row_scan`: true where a row scan costs less, or a bitset is missing.

        If every rank has a bitset, rows are scanned only if the total saving exceeds the cost of building
        the row lists and the horizontal layout.
        """
        rank_count, occurrence_count = len(counts), int(counts.sum())
        build_cost = occurrence_count * _INDEX_OCCURRENCE_COST
        if rank_count == bitset_count and rank_count * rank_count * self._word_count < build_cost:
            return np.zeros(rank_count, bool)
        pair_counts = rank_count if pairs_all_ranks else np.arange(rank_count)
        mean_row_length = (occurrence_count if pairs_all_ranks else counts.cumsum()) / self.row_count
        scan_costs = counts * (mean_row_length * _READ_OCCURRENCE_COST + _SEEK_ROW_COST)
        savings = pair_counts * self._word_count - scan_costs
        uses_row_scan = savings > 0
        if rank_count > bitset_count:
            uses_row_scan[0 if pairs_all_ranks else bitset_count :] = True
        elif savings[uses_row_scan].sum() < build_cost:
            uses_row_scan[:] = False
        return uses_row_scan

    def _build_bitsets(self, rank_count: int) -> None:
        """Build the missing bitsets of the ranks below `rank_count`."""
        new_items = self.ranked_items[self._built_bitset_count : rank_count]
        attributes, labels = self.items.attributes[new_items].tolist(), self.items.labels[new_items].tolist()
        sparse_ranks = []
        for rank, (attribute, label) in enumerate(
            zip(attributes, labels, strict=True), self._built_bitset_count
        ):
            self._progress.raise_if_cancelled()
            column = self.items.data.columns[attribute]
            if column.rows is None or label == column.fill:
                packed_bytes = np.packbits(column.to_array() == label, bitorder="little")
                self._bitsets[rank].view(np.uint8)[: len(packed_bytes)] = packed_bytes
            else:
                sparse_ranks.append(rank)
        if sparse_ranks:
            self._build_bitsets_from_row_lists(np.array(sparse_ranks, np.int64))
        self._built_bitset_count = max(rank_count, self._built_bitset_count)

    def _build_bitsets_from_row_lists(self, ranks: Int64Array) -> None:
        starts = np.concatenate(([0], self.counts[ranks].cumsum()))
        rows = self._append_row_lists(np.zeros(0, np.int32), self.ranked_items[ranks])
        set_bits = _set_bits.select_implementation(len(rows), self._progress)
        for first_list, offsets in self._iter_batches(
            starts, is_interpreted=set_bits == _set_bits.run_interpreted
        ):
            set_bits(self._bitsets, ranks[first_list:], offsets, rows)

    def _build_row_lists(self, rank_count: int) -> None:
        """Build the missing row lists of the ranks below `rank_count`."""
        if rank_count > self._built_row_list_count:
            # An occurrence takes 4 bytes in its row list, and 4 in the horizontal layout.
            self._check_memory_limit(self._bitsets.nbytes + 8 * int(self._rank_starts[rank_count]))
            new_items = self.ranked_items[self._built_row_list_count : rank_count]
            self._rank_rows = self._append_row_lists(self._rank_rows, new_items)
            self._built_row_list_count = rank_count

    def _append_row_lists(self, existing_rows: Int32Array, items: Int32Array) -> Int32Array:
        """Return a new array of `existing_rows` followed by the row list of each of `items`."""
        rows, end = np.empty(len(existing_rows) + self.items.counts[items].sum(), np.int32), 0
        for row_list in chain([existing_rows], self.items.iter_row_lists(items, self._progress)):
            start, end = end, end + len(row_list)
            rows[start:end] = row_list
        return rows

    def _build_horizontal_layout(
        self, rank_starts: Int64Array, rank_rows: Int32Array
    ) -> tuple[Int64Array, Int32Array]:
        """Return (row_starts, row_ranks), the transpose of the row lists, by a counting sort."""
        if not len(rank_rows):
            return rank_starts, rank_rows
        row_starts, row_ranks = np.zeros(self.row_count + 2, np.int64), np.empty_like(rank_rows)
        transpose = _transpose_row_lists.select_implementation(2 * len(rank_rows), self._progress)
        is_interpreted = transpose == _transpose_row_lists.run_interpreted
        for is_counting_pass in (True, False):
            for first_rank, offsets in self._iter_batches(rank_starts, is_interpreted):
                transpose(first_rank, offsets, rank_rows, row_starts, row_ranks, is_counting_pass)
            if is_counting_pass:
                np.cumsum(row_starts, out=row_starts)
        return row_starts, row_ranks

    def _iter_batches(self, starts: Int64Array, is_interpreted: bool) -> Iterator[tuple[int, Int64Array]]:
        """Split the concatenated row lists that begin at `starts` into batches of one kernel call each.

        Yield (first_list, offsets): list `first_list + i` has `offsets[i]:offsets[i + 1]` in the batch.
        """
        batch_size = _OCCURRENCES_PER_INTERPRETED_CALL if is_interpreted else _OCCURRENCES_PER_COMPILED_CALL
        for start in range(0, starts[-1], batch_size):
            self._progress.raise_if_cancelled()
            end = start + batch_size
            first_list, end_list = int(starts.searchsorted(start, "right")) - 1, starts.searchsorted(end)
            yield first_list, np.minimum(np.maximum(starts[first_list : end_list + 1], start), end)


@kernel
def _set_bits(bitsets: Int64Array, ranks: Int64Array, offsets: Int64Array, rows: Int32Array) -> None:
    """Add `rows[offsets[i]:offsets[i + 1]]` to the bitset of `ranks[i]`, for each i."""
    one = np.int64(1)
    for i in range(len(offsets) - 1):
        bitset = bitsets[ranks[i]]
        for row in rows[offsets[i] : offsets[i + 1]]:
            bitset[row >> 6] |= one << (row & 63)


@kernel
def _transpose_row_lists(
    first_rank: int,
    offsets: Int64Array,
    rank_rows: Int32Array,
    row_starts: Int64Array,
    row_ranks: Int32Array,
    is_counting_pass: bool,
) -> None:
    """Run one batch of either pass of the counting sort that builds the horizontal layout.

    The first pass counts a row's ranks in `row_starts[row + 2]`. After a cumulative sum, `row_starts[row +
    1]` is the row's start. The second pass advances it as a write cursor, which leaves it at the row's
    end.
    """
    for i in range(len(offsets) - 1):
        for row in rank_rows[offsets[i] : offsets[i + 1]]:
            if is_counting_pass:
                row_starts[row + 2] += 1
            else:
                row_ranks[row_starts[row + 1]] = first_rank + i
                row_starts[row + 1] += 1
