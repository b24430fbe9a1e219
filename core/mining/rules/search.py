"""Finds the top-k rules without storing the frequent itemsets or the other rules.

The itemset search passes its nodes to the branch-and-bound kernel, which passes rules to a collector. The
collector's threshold prunes the kernel's branches, and raises the minimum count of the itemset search.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from assoclab.core.mining.index.support_cache import SupportCache
from assoclab.core.mining.index.transactions import IndexArrays
from assoclab.core.mining.items import Items
from assoclab.core.mining.merging.race import run_race
from assoclab.core.mining.merging.states import Steps, is_mergeable
from assoclab.core.mining.metrics import CONVICTION, CONVICTION_TOLERANCE, LEVERAGE, LIFT, compute_metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.branch_and_bound import (
    ACCEPTED_COUNT,
    MAX_RULE_SIZE,
    NODE,
    OUTPUT_COUNT,
    SIZE_EXCEEDED,
    PruningThreshold,
    RuleSearchState,
    search_rules,
)
from assoclab.core.mining.rules.collector import NO_THRESHOLD, TopRuleCollector, check_rule_size
from assoclab.core.mining.rules.constraints import RuleConstraints
from assoclab.core.mining.rules.merging import collect_by_merging
from assoclab.core.mining.rules.partial_rules import RuleSpace
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.search.driver import NO_LIMIT, ItemsetSearch, NodeVisitor, WorkTracker
from assoclab.core.mining.search.estimate import estimate_itemset_count
from assoclab.core.mining.search.projection import ProjectedDatabase, ProjectionCache
from assoclab.core.mining.search.state import EMIT_ALL, NodeBatch
from assoclab.core.progress import Progress

_DEEPENING_SIZES = 2, 3, 4, 5
# About how many times more an itemset costs the search when all its rules must be counted.
_COUNTED_RULES_COST = 100
_MIN_OUTPUT_CAPACITY, _MAX_OUTPUT_CAPACITY = 256, 16384


def find_top_rules(items: Items, min_count: int, query: RuleQuery, progress: Progress) -> Rules:
    """Return the top `query.limit` rules with a support count of at least `min_count`, best first.

    If the query requires items on a side, it is searched by iterative deepening on the rule size. Such items
    may have few rows, in which exponentially many long rules tie. The short rules are found quickly, and give
    a threshold that prunes the long ones.
    """
    min_count = max(1, int(min_count))
    projections = ProjectionCache(items, query.class_items, min_count, progress)
    tracker = WorkTracker(progress, "Finding rules")
    sizes = _DEEPENING_SIZES if query.premise or query.consequent else ()
    threshold = NO_THRESHOLD
    for max_size in [*(size for size in sizes if size < (query.max_size or NO_LIMIT)), query.max_size]:
        search = RuleSearch(projections, replace(query, max_size=max_size), tracker)
        search.collector.threshold = threshold
        search.search_down_to(min_count)
        threshold = search.collector.update_threshold()
    return search.collector.get_top_rules()


class RuleSearch:
    """An incremental top-k search for `query`, over a decreasing sequence of minimum counts."""

    def __init__(self, projections: ProjectionCache, query: RuleQuery, tracker: WorkTracker) -> None:
        self.collector = TopRuleCollector(projections.items, query, tracker.progress)
        self._projections, self._query, self._tracker = projections, query, tracker
        self._row_count = len(projections.items.data)
        # The rules with a higher support count have been searched already.
        self._max_unsearched_count = self._row_count
        # One entry per batch of nodes: threads can append to a list without a lock.
        self._accepted_counts: list[int] = []
        self.accepted_count = 0
        """The number of rules accepted so far. Beyond the top k, it is exact only with `counts_all_rules`."""
        # One cache per thread. They persist, because a search at a lower count needs the same itemsets.
        self._caches: list[SupportCache] = []

    def search_down_to(self, min_count: int, counts_all_rules: bool = False) -> None:
        """Search the rules whose support count is at least `min_count`, and below that of earlier calls."""
        if self._projections.full_index.count_frequent_items(min_count) > 1:
            for query in self._iter_queries(min_count):
                constraints = RuleConstraints.from_query(
                    query, len(self._projections.items), counts_all_rules
                )
                if not constraints.required_roles.all():
                    continue
                required_items = tuple(constraints.required_items.tolist())
                if projection := self._projections.get_projection(required_items, min_count):
                    max_count = min(
                        constraints.max_count, self._max_unsearched_count, projection.index.row_count
                    )
                    self._search_projection(
                        projection, constraints._replace(max_count=int(max_count)), min_count
                    )
        self._max_unsearched_count = min(self._max_unsearched_count, min_count - 1)

    def _iter_queries(self, min_count: int) -> Iterator[RuleQuery]:
        """Yield the query itself or, for class rules, one query per frequent class item as the consequent."""
        if not self._query.class_items:
            yield self._query
        for class_item in self._projections.get_frequent_classes(min_count):
            if set(self._query.consequent) <= {class_item}:
                yield replace(self._query, consequent=(class_item,), is_exact_consequent=True)

    def _search_projection(
        self, projection: ProjectedDatabase, constraints: RuleConstraints, min_count: int
    ) -> None:
        count_bound = self._compute_min_count_bound(constraints, min_count, self.collector.threshold)
        if count_bound > constraints.max_count:
            return
        self.collector, accepted_count = run_race(
            self._tracker,
            lambda: self._search_depth_first(projection, constraints, min_count),
            self._merge_states(projection, constraints, count_bound, self.collector.copy_rules()),
            lambda: (
                (estimate_itemset_count(projection.index, count_bound, constraints.max_size) or 0)
                * (_COUNTED_RULES_COST if constraints.counts_all_rules else 1)
            ),
        )
        self.accepted_count += accepted_count

    def _merge_states(
        self,
        projection: ProjectedDatabase,
        constraints: RuleConstraints,
        min_count: int,
        collector: TopRuleCollector,
    ) -> Steps[tuple[TopRuleCollector, int]]:
        """Add the rules to `collector` by state merging. Return it, and the number of accepted rules."""
        items = projection.index.ranked_items[: projection.index.count_frequent_items(min_count)]
        if not is_mergeable(len(items) + len(constraints.required_items), self._row_count):
            return None
        if projection.original_items is not None:
            items = projection.original_items[items]
        accepted_count = yield from collect_by_merging(
            lambda: RuleSpace(self._projections.items, items, constraints, min_count),
            collector,
            self._query.limit,
            lambda: self.collector.threshold,
        )
        return None if accepted_count is None else (collector, accepted_count)

    def _search_depth_first(
        self, projection: ProjectedDatabase, constraints: RuleConstraints, min_count: int
    ) -> tuple[TopRuleCollector, int]:
        """Add the rules to `self.collector`. Return it, and the number of accepted rules."""
        self._accepted_counts.clear()
        max_prefix_size = max(0, constraints.max_size - len(constraints.required_items))
        itemset_search = ItemsetSearch(projection.index, min_count, EMIT_ALL, self._tracker, max_prefix_size)
        self._tighten_limits(itemset_search, constraints)
        # The sides of a rule are counted in the full database, not in the projection.
        full_index = self._projections.full_index
        arrays = full_index.get_arrays(min_count)
        idle_caches = list(self._caches)

        def create_visitor() -> NodeVisitor:
            if idle_caches:
                cache = idle_caches.pop(0)
            else:
                cache = SupportCache.from_index(full_index)
                self._caches.append(cache)
            return lambda nodes: self._search_nodes(
                projection.restore_items(nodes), arrays, cache, constraints, itemset_search
            )

        itemset_search.visit_nodes(create_visitor)
        return self.collector, sum(self._accepted_counts)

    def _search_nodes(
        self,
        nodes: NodeBatch,
        arrays: IndexArrays,
        cache: SupportCache,
        constraints: RuleConstraints,
        itemset_search: ItemsetSearch,
    ) -> None:
        """Collect the rules of `nodes`. Tighten the limits of `itemset_search` when the threshold rises."""
        max_node_size = len(constraints.required_items) + int(nodes.sizes.max())
        capacity = min(_MAX_OUTPUT_CAPACITY, _MIN_OUTPUT_CAPACITY + self._query.limit)
        state = RuleSearchState.allocate_arrays(max_node_size, capacity)
        registers = state.registers
        while registers[NODE] < len(nodes.sizes):
            search, budget = self._tracker.select_kernel(search_rules)
            threshold = self.collector.threshold
            work = search(arrays, cache, nodes, constraints, threshold, state, budget)
            self._tracker.work_done += int(work)
            itemset_search.report_progress()
            if registers[SIZE_EXCEEDED]:
                check_rule_size(MAX_RULE_SIZE + 1)
            if rule_count := int(registers[OUTPUT_COUNT]):
                self.collector.add_rules(state.output_table[:rule_count], state.output_items[:rule_count])
                registers[OUTPUT_COUNT] = 0
            if self.collector.threshold != threshold:
                self._tighten_limits(itemset_search, constraints)
        self._accepted_counts.append(int(registers[ACCEPTED_COUNT]))

    def _tighten_limits(self, itemset_search: ItemsetSearch, constraints: RuleConstraints) -> None:
        """Make `itemset_search` skip the itemsets that have no rule that reaches the threshold."""
        threshold = self.collector.threshold
        min_count = self._compute_min_count_bound(constraints, itemset_search.min_count, threshold)
        itemset_search.min_count = min_count
        min_value = max(
            constraints.min_metric, -math.inf if constraints.counts_all_rules else threshold.value
        )
        min_lift = max(constraints.min_lift, min_value if constraints.metric == LIFT else 0)
        # With u near misses, lift and leverage are highest if all of them match the same side. Of n rows and
        # a support count s, they are then n / (s + u) and s / n - s * (s + u) / n**2.
        row_count, limits = self._row_count, [NO_LIMIT]
        if min_lift > 1:
            limits.append(int(row_count / min_lift - min_count) + 1)
        if constraints.metric == LEVERAGE and min_value > 0:
            count = max(min_count, row_count * math.sqrt(min_value))
            limits.append(int(row_count - count - min_value * row_count**2 / count) + 1)
        itemset_search.max_near_misses = min(limits)

    def _compute_min_count_bound(
        self, constraints: RuleConstraints, min_count: int, threshold: PruningThreshold
    ) -> int:
        """Return the smallest support count >= `min_count` whose upper bound on the metric is high enough.

        The bound is the metric at premise count = consequent count = support count. It must reach both the
        minimum metric and `threshold`. Return `row_count + 1` if no support count qualifies.
        """
        counts = np.arange(min_count, constraints.max_count + 1)
        bounds = compute_metric(constraints.metric, self._row_count, counts, counts, counts)
        if constraints.metric == CONVICTION and min_count == 1:
            bounds[:1] += CONVICTION_TOLERANCE
        is_feasible = bounds >= constraints.min_metric
        if not constraints.counts_all_rules:
            min_tied_count = threshold.support_count if constraints.breaks_ties_by_count else 0
            is_feasible &= (bounds > threshold.value) | (bounds == threshold.value) & (
                counts >= min_tied_count
            )
        return min_count + int(is_feasible.argmax()) if is_feasible.any() else self._row_count + 1
