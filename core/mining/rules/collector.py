"""Selects the top k of the rules that the search threads find, in bounded memory."""

import math
import threading
from collections.abc import Iterator

import numpy as np

from assoclab.core.array_types import FloatArray, Int32Array, Int64Array
from assoclab.core.errors import LimitError
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.metrics import Metric, compute_metric
from assoclab.core.mining.ordering import SortKey, argsort_by_keys, compute_dense_ranks
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.branch_and_bound import (
    CONSEQUENT_COUNT,
    CONSEQUENT_MASK,
    MAX_RULE_SIZE,
    PREMISE_COUNT,
    RULE_COLUMN_COUNT,
    RULE_SIZE,
    SUPPORT_COUNT,
    PruningThreshold,
)
from assoclab.core.mining.rules.query import RuleQuery, TieOrder
from assoclab.core.progress import Progress

MAX_RULES = 2_000_000
NO_THRESHOLD = PruningThreshold(-math.inf, 0, 0)
# A member is one item of one rule, or the padding of a rule that is shorter than the longest.
_MAX_MEMBERS = 60_000_000
_RULES_PER_CHUNK = 100_000


def check_rule_limit(rule_count: int, max_rule_size: int) -> None:
    """Raise LimitError if `rule_count` rules of up to `max_rule_size` items are too many to list."""
    max_rule_count = min(MAX_RULES, _MAX_MEMBERS // max_rule_size)
    if rule_count > max_rule_count:
        raise LimitError(
            f"These settings give at least {rule_count:,} rules of up to {max_rule_size} items, "
            f"which is more than can be listed (the limit is {max_rule_count:,}). "
            "Raise the minimum support or the minimum metric, or limit the number or size of the rules."
        )


def check_rule_size(item_count: int) -> None:
    """Raise LimitError if a rule of `item_count` items is too long to store."""
    if item_count > MAX_RULE_SIZE:
        raise LimitError(f"These settings give rules of over {MAX_RULE_SIZE} items. Raise the support.")


class TopRuleCollector:
    """Retains the best k = `query.limit` rules, and provides the threshold at which the search prunes.

    Rules are stored as the kernel outputs them: a `table` of shape (rule_count, RULE_COLUMN_COUNT), and
    `members` of shape (rule_count, max_rule_size).
    """

    def __init__(self, items: Items, query: RuleQuery, progress: Progress) -> None:
        self.threshold = NO_THRESHOLD
        self._items, self._query, self._progress = items, query, progress
        self._batches: list[tuple[Int64Array, Int32Array]] = []
        self._rule_count = self._max_rule_size = 0
        # The number of rules beyond k that may accumulate before the next trim.
        self._slack = min(query.limit // 2, MAX_RULES // 4)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return min(self._rule_count, self._query.limit)

    def copy_rules(self) -> TopRuleCollector:
        """Return an independent collector with the same rules and threshold. The arrays are shared."""
        other = TopRuleCollector(self._items, self._query, self._progress)
        other.threshold, other._batches = self.threshold, list(self._batches)
        other._rule_count, other._max_rule_size = self._rule_count, self._max_rule_size
        return other

    def add_rules(self, table: Int64Array, members: Int32Array) -> None:
        """Add a copy of a non-empty batch of rules, from any thread. Raise LimitError above the limits."""
        max_rule_size = int(table[:, RULE_SIZE].max())
        with self._lock:
            self._batches.append((table.copy(), members[:, :max_rule_size].copy()))
            self._rule_count += len(table)
            self._max_rule_size = max(self._max_rule_size, max_rule_size)
            check_rule_limit(len(self), self._max_rule_size)
            if self._rule_count >= self._query.limit + self._slack:
                self._trim_to_threshold()

    def update_threshold(self) -> PruningThreshold:
        """Raise the threshold to the k-th best rule, if there are k rules, and return it."""
        if self._rule_count >= self._query.limit:
            self._trim_to_threshold()
        return self.threshold

    def get_top_rules(self) -> Rules:
        """Return the top k rules so far, best first."""
        if not self._rule_count:
            return Rules.create_empty(self._items)
        if self._rule_count > self._query.limit:
            self._trim_to_threshold()
        self._sort_and_truncate()
        table, members = self._batches[0]
        premises = self._extract_side(table, members, is_consequent=False)
        consequents = self._extract_side(table, members, is_consequent=True)
        counts = (table[:, column].copy() for column in (PREMISE_COUNT, CONSEQUENT_COUNT, SUPPORT_COUNT))
        premise_counts, consequent_counts, support_counts = counts
        return Rules(self._items, premises, consequents, premise_counts, consequent_counts, support_counts)

    def _extract_side(self, table: Int64Array, members: Int32Array, is_consequent: bool) -> ItemLists:
        """Return the consequent of each rule, or else its premise."""
        flat_chunks, size_chunks = [], []
        for chunk in self._iter_chunks(len(table)):
            masks = table[chunk, CONSEQUENT_MASK] ^ (
                0 if is_consequent else (1 << table[chunk, RULE_SIZE]) - 1
            )
            mask_bytes = masks.astype("<i8").view(np.uint8).reshape(-1, 8)
            is_on_side = np.unpackbits(mask_bytes, axis=1, count=self._max_rule_size, bitorder="little")
            flat_chunks.append(members[chunk][is_on_side.view(bool)])
            size_chunks.append(np.bitwise_count(masks))
        return ItemLists.from_sizes(np.concatenate(size_chunks), np.concatenate(flat_chunks))

    def _trim_to_threshold(self) -> None:
        """Raise the threshold to the k-th best rule, and drop the rules that rank below it.

        The rule is found by partitioning on one key after another. A full sort is needed only if so many
        rules tie with it that too little slack would remain.
        """
        table, members = self._merge_batches()
        values = self._compute_metric(table)
        keys = [-values, -table[:, SUPPORT_COUNT], table[:, RULE_SIZE]]
        if self._query.tie_order is TieOrder.BY_ITEMSET:
            del keys[1]
        is_retained, tied = np.zeros(len(table), bool), np.arange(len(table))
        remaining_count = self._query.limit
        for key in keys:
            self._progress.raise_if_cancelled()
            tied_keys = key[tied]
            cutoff = np.partition(tied_keys, remaining_count - 1)[remaining_count - 1]
            better, tied = tied[tied_keys < cutoff], tied[tied_keys == cutoff]
            is_retained[better] = True
            remaining_count -= len(better)
        is_retained[tied] = True
        kth = tied[0]
        self.threshold = PruningThreshold(
            float(values[kth]), int(table[kth, SUPPORT_COUNT]), int(table[kth, RULE_SIZE])
        )
        self._retain_rules(table, members, is_retained.nonzero()[0])
        if len(tied) - remaining_count > self._slack // 2:
            self._sort_and_truncate()

    def _sort_and_truncate(self) -> None:
        table, members = self._merge_batches()
        order = argsort_by_keys(self._iter_sort_keys(table, members), len(table), self._progress)
        self._retain_rules(table, members, order[: self._query.limit])

    def _retain_rules(self, table: Int64Array, members: Int32Array, indices: Int64Array) -> None:
        """Replace all batches with the rows `indices` of `table` and `members`."""
        new_table = np.empty((len(indices), RULE_COLUMN_COUNT), np.int64)
        new_members = np.empty((len(indices), self._max_rule_size), np.int32)
        for chunk in self._iter_chunks(len(indices)):
            # With the default mode, `take` would write to a temporary buffer first.
            table.take(indices[chunk], axis=0, out=new_table[chunk], mode="clip")
            members.take(indices[chunk], axis=0, out=new_members[chunk], mode="clip")
        self._batches, self._rule_count = [(new_table, new_members)], len(indices)

    def _merge_batches(self) -> tuple[Int64Array, Int32Array]:
        """Concatenate the batches into one, and return its (table, members)."""
        if len(self._batches) > 1:
            table = np.empty((self._rule_count, RULE_COLUMN_COUNT), np.int64)
            members, start = np.zeros((self._rule_count, self._max_rule_size), np.int32), 0
            for batch_table, batch_members in self._batches:
                for chunk in self._iter_chunks(len(batch_table)):
                    table[start:][chunk] = batch_table[chunk]
                    members[start:][chunk, : batch_members.shape[1]] = batch_members[chunk]
                start += len(batch_table)
            self._batches = [(table, members)]
        return self._batches[0]

    def _iter_chunks(self, rule_count: int) -> Iterator[slice]:
        """Yield slices that cover `rule_count` rules, and check for cancellation before each."""
        for start in range(0, rule_count, _RULES_PER_CHUNK):
            self._progress.raise_if_cancelled()
            yield slice(start, min(rule_count, start + _RULES_PER_CHUNK))

    def _compute_metric(self, table: Int64Array) -> FloatArray:
        counts = table[:, PREMISE_COUNT], table[:, CONSEQUENT_COUNT], table[:, SUPPORT_COUNT]
        return compute_metric(self._query.metric, len(self._items.data), *counts)

    def _iter_sort_keys(self, table: Int64Array, members: Int32Array) -> Iterator[SortKey]:
        """Yield the keys of the total order of rules: metric, tie order, and division into sides."""
        query, row_count, max_rule_size = self._query, len(self._items.data), self._max_rule_size
        sizes, masks, max_item = table[:, RULE_SIZE], table[:, CONSEQUENT_MASK].copy(), len(self._items) - 1
        metric_ranks = compute_dense_ranks(-self._compute_metric(table), self._progress)
        yield metric_ranks, int(metric_ranks.max())
        if query.tie_order is not TieOrder.BY_ITEMSET:
            yield row_count - table[:, SUPPORT_COUNT], row_count
        yield sizes, max_rule_size
        for i in range(max_rule_size):
            yield members[:, i], max_item
            if i == 0 and query.tie_order is TieOrder.BY_COUNT_AND_CLASS:
                yield members[np.arange(len(table)), sizes - 1], max_item
        # The rules of one itemset are in the order in which WEKA generates them.
        if (
            query.tie_order is TieOrder.BY_COUNT
            and query.metric == Metric.CONFIDENCE
            and query.significance is None
        ):
            # By the size of the consequent, and then by its items.
            yield np.bitwise_count(masks), max_rule_size
            yield from ((~masks >> i & 1, 1) for i in range(max_rule_size))
        else:
            # By the bit mask of the premise, as a number.
            yield from ((~masks >> i & 1, 1) for i in reversed(range(max_rule_size)))
