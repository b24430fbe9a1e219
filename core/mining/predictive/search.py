"""Finds the top-k rules by expected accuracy that no other rule subsumes.

The closed itemset search passes its nodes to the kernel of premises.py, which passes rules to a collector.
No minimum support is given. The search descends through ranges of support counts, until even a rule without
failures would rank below the k-th best.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import override

import numpy as np

from assoclab.core.array_types import FloatArray, Int32Array, Int64Array
from assoclab.core.jit.kernel import kernel
from assoclab.core.mining.index.support_cache import SupportCache
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.ordering import SortKey, compute_dense_ranks
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.predictive.accuracy import AccuracyCache, compute_accuracies, ranks_at_least
from assoclab.core.mining.predictive.premises import (
    NODE,
    OUTPUT_COUNT,
    PREMISE_SIZE,
    AccuracyThreshold,
    PremiseSearchState,
    search_premises,
)
from assoclab.core.mining.rules.branch_and_bound import PREMISE_COUNT, RULE_SIZE, SUPPORT_COUNT
from assoclab.core.mining.rules.collector import TopRuleCollector
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.search.driver import NO_LIMIT, ItemsetSearch, NodeVisitor, WorkTracker
from assoclab.core.mining.search.projection import ProjectedDatabase, ProjectionCache
from assoclab.core.mining.search.state import EMIT_CLOSED, NodeBatch
from assoclab.core.progress import Progress

MIN_SUPPORT_COUNT = 2
_MIN_OUTPUT_CAPACITY, _MAX_OUTPUT_CAPACITY = 64, 4096
# The first range of support counts is this fraction of the rows. Each later one is twice as wide.
_FIRST_RANGE_FRACTION = 1 / 50
# A range ends at no less than this fraction of its highest count, since the itemsets multiply as it falls.
_MIN_RANGE_RATIO = 0.6
# In microseconds, when interpreted.
_BISECTION_COST = 1000


def find_predictive_rules(
    projections: ProjectionCache, prior: FloatArray, query: RuleQuery, tracker: WorkTracker
) -> Rules:
    """Return the top `query.limit` rules with their accuracies under `prior`, best first.

    Of the other fields of `query`, only `class_items` applies.
    """
    search = _PredictiveSearch(projections, prior, query, tracker)
    collector, row_count = search.collector, len(projections.items.data)
    max_count, range_width = int(projections.items.counts.max()), int(row_count * _FIRST_RANGE_FRACTION) + 1
    while max_count >= collector.min_support_count:
        min_count = max(
            max_count - range_width, int(max_count * _MIN_RANGE_RATIO), collector.min_support_count
        )
        tracker.status_text = f"Searching the rules that hold in {min_count:,} to {max_count:,} rows"
        search.search_range(min_count, max_count)
        collector.update_threshold()
        max_count, range_width = min_count - 1, 2 * range_width
    return add_accuracies(collector.get_top_rules(), prior, tracker.progress)


def add_accuracies(rules: Rules, prior: FloatArray, progress: Progress) -> Rules:
    """Return `rules` with the expected accuracies that `prior` gives them."""
    cache = AccuracyCache.from_prior(prior)
    return replace(
        rules, accuracies=compute_accuracies(cache, rules.premise_counts, rules.support_counts, progress)
    )


@kernel
def _find_min_support_count(accuracies: AccuracyCache, threshold: AccuracyThreshold) -> int:
    """Return the lowest support count at which a rule without failures reaches `threshold`."""
    low, high = MIN_SUPPORT_COUNT, threshold.support_count
    while low < high:
        middle = (low + high) // 2
        if ranks_at_least(accuracies, middle, 0, threshold.support_count, threshold.failure_count):
            high = middle
        else:
            low = middle + 1
    return low


class _AccuracyCollector(TopRuleCollector):
    """Ranks rules as accuracy.py does, then by the smaller premise, then by the larger consequent."""

    def __init__(self, items: Items, prior: FloatArray, query: RuleQuery, progress: Progress) -> None:
        super().__init__(items, query, progress)
        self.accuracy_threshold = AccuracyThreshold(0, len(items.data), NO_LIMIT)
        self.min_support_count = MIN_SUPPORT_COUNT
        """No rule with a lower support count reaches `accuracy_threshold`."""
        self._accuracies = AccuracyCache.from_prior(prior)

    @override
    def _trim_to_threshold(self) -> None:
        self._sort_and_truncate()
        kth = self._batches[0][0][-1].tolist()
        premise_count, support_count = kth[PREMISE_COUNT], kth[SUPPORT_COUNT]
        self.accuracy_threshold = AccuracyThreshold(
            support_count, premise_count - support_count, kth[PREMISE_SIZE]
        )
        find_min_count = _find_min_support_count.select_implementation(_BISECTION_COST, self._progress)
        self.min_support_count = int(find_min_count(self._accuracies, self.accuracy_threshold))

    @override
    def _iter_sort_keys(self, table: Int64Array, members: Int32Array) -> Iterator[SortKey]:
        row_count, max_size, max_item = len(self._items.data), self._max_rule_size, len(self._items) - 1
        premise_counts, support_counts = table[:, PREMISE_COUNT], table[:, SUPPORT_COUNT]
        accuracies = compute_accuracies(self._accuracies, premise_counts, support_counts, self._progress)
        yield compute_dense_ranks(-accuracies, self._progress), len(table)
        yield premise_counts - support_counts, row_count
        yield row_count - support_counts, row_count
        premise_sizes = table[:, PREMISE_SIZE]
        yield premise_sizes, max_size
        yield from ((members[:, i] * (i < premise_sizes), max_item) for i in range(premise_sizes.max()))
        yield max_size - table[:, RULE_SIZE], max_size
        yield from ((members[:, i], max_item) for i in range(1, max_size))

    @override
    def _extract_side(self, table: Int64Array, members: Int32Array, is_consequent: bool) -> ItemLists:
        offsets = np.arange(members.shape[1])
        is_on_side = offsets < table[:, [PREMISE_SIZE]]
        if is_consequent:
            is_on_side ^= offsets < table[:, [RULE_SIZE]]
        return ItemLists.from_sizes(is_on_side.sum(axis=1), members[is_on_side])


class _PredictiveSearch:
    def __init__(
        self, projections: ProjectionCache, prior: FloatArray, query: RuleQuery, tracker: WorkTracker
    ) -> None:
        self.collector = _AccuracyCollector(projections.items, prior, query, tracker.progress)
        self._projections, self._prior, self._query, self._tracker = projections, prior, query, tracker
        # One pair per thread. They persist, because a search at a lower count needs the same itemsets.
        self._caches: list[tuple[SupportCache, AccuracyCache]] = []

    def search_range(self, min_count: int, max_count: int) -> None:
        """Collect the rules whose support count is from `min_count` to `max_count`."""
        projections = self._projections
        for class_item in projections.get_frequent_classes(min_count) if self._query.class_items else [-1]:
            if projection := projections.get_projection((class_item,) if class_item >= 0 else (), min_count):
                self._search_projection(projection, class_item, min_count, max_count)

    def _search_projection(
        self, projection: ProjectedDatabase, class_item: int, min_count: int, max_count: int
    ) -> None:
        collector, tracker, full_index = self.collector, self._tracker, self._projections.full_index
        itemset_search = ItemsetSearch(projection.index, min_count, EMIT_CLOSED, tracker)
        # The sides of a rule are counted in the full database, not in the projection.
        arrays = full_index.get_arrays(min_count)
        capacity = min(_MAX_OUTPUT_CAPACITY, _MIN_OUTPUT_CAPACITY + self._query.limit)
        idle_caches = list(self._caches)

        def search_nodes(nodes: NodeBatch, caches: tuple[SupportCache, AccuracyCache]) -> None:
            state = PremiseSearchState.allocate_arrays(int(nodes.sizes.max()) + 1, capacity, *caches)
            registers = state.registers
            while registers[NODE] < len(nodes.sizes):
                search, budget = tracker.select_kernel(search_premises)
                work = search(
                    arrays, nodes, class_item, max_count, collector.accuracy_threshold, state, budget
                )
                tracker.work_done += int(work)
                itemset_search.report_progress()
                if rule_count := int(registers[OUTPUT_COUNT]):
                    collector.add_rules(state.output_table[:rule_count], state.output_items[:rule_count])
                    registers[OUTPUT_COUNT] = 0
            itemset_search.min_count = max(min_count, collector.min_support_count)

        def create_visitor() -> NodeVisitor:
            if not idle_caches:
                self._caches.append(
                    (SupportCache.from_index(full_index), AccuracyCache.from_prior(self._prior))
                )
                idle_caches.append(self._caches[-1])
            caches = idle_caches.pop(0)
            return lambda nodes: search_nodes(projection.restore_items(nodes), caches)

        itemset_search.visit_nodes(create_visitor)
