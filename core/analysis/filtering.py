"""Filtering and sorting of rules and itemsets. Results are indices into the original list."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.analysis.measures import MEASURES, fisher_p
from assoclab.core.analysis.mirrors import find_mirror_rules, fold_mirror_pairs
from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.analysis.significance import (
    DEFAULT_ALPHA,
    Correction,
    compute_log_p_values,
    find_significant_rules,
)
from assoclab.core.array_types import BoolArray, FloatArray, Int64Array
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.ordering import argsort_ranks_stably, compute_dense_ranks
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.progress import Progress

type Side = Literal["premise", "consequent"]

SIDES: tuple[Side, Side] = ("premise", "consequent")
ACCURACY_KEY = "accuracy"
_ARROWS = ("==>", "=>", "->", "⇒", "→")
# A lift of exactly 1.2 may be computed as 1.1999999999999997, and must still pass a minimum of 1.2.
_RANGE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class ItemCondition:
    """Matches the rules that have `item` on one of `sides`, or with `is_excluded` all the others."""

    item: int
    sides: tuple[Side, ...] = SIDES
    is_excluded: bool = False


@dataclass(frozen=True)
class RangeCondition:
    """Matches the rules whose numeric column `key` is from `low` to `high`, inclusive. NaN never matches."""

    key: str
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class SignificanceCondition:
    """Matches the rules that `find_significant_rules` passes. The other conditions do not affect it."""

    correction: Correction = "holm"
    alpha: float = DEFAULT_ALPHA


type Condition = ItemCondition | RangeCondition | SignificanceCondition


@dataclass(frozen=True)
class RuleFilter:
    """Matches the rules that satisfy all of its fields."""

    text: str = ""
    """Each word must be part of an item's name. If one word is `==>`, the others must match on their side."""
    conditions: tuple[Condition, ...] = ()
    hide_redundant: bool = False
    fold_mirrors: bool = False
    """If A => B and B => A both satisfy the other fields, only the more confident one matches."""


@dataclass(frozen=True)
class SortOrder:
    key: str
    descending: bool = False


def compute_rule_column(rules: Rules, key: str, indices: Int64Array | slice = slice(None)) -> NDArray[Any]:
    """Return the values of a numeric column for the rules at `indices`.

    `key` is a key of MEASURES, "number" (the index + 1), "size", "premise_size", "consequent_size", "count",
    "premise_count", "consequent_count" or, for rules that have `accuracies`, ACCURACY_KEY.
    """
    if key == ACCURACY_KEY and rules.accuracies is not None:
        return rules.accuracies[indices]
    if key == "number":
        return np.arange(1, len(rules) + 1)[indices] if isinstance(indices, slice) else indices + 1
    if key == "size":
        return rules.premises.sizes[indices] + rules.consequents.sizes[indices]
    if key in ("premise_size", "consequent_size"):
        return (rules.premises if key == "premise_size" else rules.consequents).sizes[indices]
    counts = {
        "premise_count": rules.premise_counts[indices],
        "consequent_count": rules.consequent_counts[indices],
        "count": rules.support_counts[indices],
    }
    if key in MEASURES:
        return MEASURES[key](ContingencyTable.from_totals(rules.row_count, *counts.values()))
    return counts[key]


def find_misleading_rules(rules: Rules) -> BoolArray:
    """Return True for each rule whose lift is below 1: the premise makes the consequent less likely."""
    return rules.support_counts * rules.row_count < rules.premise_counts * rules.consequent_counts


def match_item_names(items: Items, word: str) -> BoolArray:
    """Return, for each item, whether its name contains `word`, ignoring case."""
    word = word.casefold()
    return np.fromiter((word in name.casefold() for name in items.display_names), bool, len(items))


class RuleIndex:
    """Filters and sorts one list of rules, and caches the expensive intermediate results."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.general_rule_indices: Int64Array | None = None
        """The result of `find_redundant_rules`, or None until it is first needed."""
        self.mirror_indices: Int64Array | None = None
        """The result of `find_mirror_rules`, or None until it is first needed."""
        self._log_p_values: FloatArray | None = None
        self._significance_masks: dict[SignificanceCondition, BoolArray] = {}
        self._distinct_sides: dict[Side, DistinctLists] = {}
        self._cached_order: tuple[SortOrder, Int64Array] | None = None
        # A query during `build_caches` waits on these locks, and does not repeat the computation.
        self._side_locks = {side: threading.Lock() for side in SIDES}
        self._redundancy_lock = threading.Lock()

    @cached_property
    def misleading_mask(self) -> BoolArray:
        return find_misleading_rules(self.rules)

    def build_caches(self, progress: Progress) -> None:
        """Compute in advance what the redundancy filter and a sort by text need, the slowest first."""
        self._get_non_redundant_mask(progress)
        self._get_distinct_sides("premise", progress)

    def select_rules(
        self, rule_filter: RuleFilter, sort_order: SortOrder | None, progress: Progress
    ) -> Int64Array:
        """Return the indices of the rules that match `rule_filter`, in `sort_order` or else ascending."""
        mask = (
            self._get_non_redundant_mask(progress)
            if rule_filter.hide_redundant
            else np.ones(len(self.rules), bool)
        )
        for word, sides in _parse_search_text(rule_filter.text):
            progress.raise_if_cancelled()
            mask &= self._match_items(match_item_names(self.rules.items, word), sides)
        for condition in rule_filter.conditions:
            progress.raise_if_cancelled()
            mask &= self.match_condition(condition, progress)
        if rule_filter.fold_mirrors:
            mask = fold_mirror_pairs(self.rules, self._get_mirror_indices(progress), mask)
        if sort_order is None:
            return np.flatnonzero(mask)
        progress.raise_if_cancelled()
        order = self._get_sorted_indices(sort_order, progress)
        return order[mask[order]]

    def match_condition(self, condition: Condition, progress: Progress) -> BoolArray:
        """Return, for each rule, whether it satisfies `condition`."""
        match condition:
            case ItemCondition(item, sides, is_excluded):
                return self._match_items(np.arange(len(self.rules.items)) == item, sides) ^ is_excluded
            case SignificanceCondition():
                return self._get_significance_mask(condition, progress)
            case RangeCondition(fisher_p.key, low, high):
                # A p-value can be far below any absolute tolerance.
                values = np.exp(self._get_log_p_values(progress))
                return (values >= low * (1 - _RANGE_TOLERANCE)) & (values <= high * (1 + _RANGE_TOLERANCE))
            case RangeCondition(key, low, high):
                values = compute_rule_column(self.rules, key)
                return (values >= low - _RANGE_TOLERANCE) & (values <= high + _RANGE_TOLERANCE)

    def _get_log_p_values(self, progress: Progress) -> FloatArray:
        if self._log_p_values is None:
            self._log_p_values = compute_log_p_values(self.rules, progress)
        return self._log_p_values

    def _get_significance_mask(self, condition: SignificanceCondition, progress: Progress) -> BoolArray:
        if (mask := self._significance_masks.get(condition)) is None:
            log_p_values = self._get_log_p_values(progress)
            mask = find_significant_rules(self.rules, condition.correction, condition.alpha, log_p_values)
            self._significance_masks = {condition: mask}
        return mask

    def _get_mirror_indices(self, progress: Progress) -> Int64Array:
        if self.mirror_indices is None:
            premises, consequents = (self._get_distinct_sides(side, progress) for side in SIDES)
            self.mirror_indices = find_mirror_rules(premises, consequents, progress)
        return self.mirror_indices

    def _get_item_lists(self, side: Side) -> ItemLists:
        return self.rules.premises if side == "premise" else self.rules.consequents

    def _get_distinct_sides(self, side: Side, progress: Progress) -> DistinctLists:
        with self._side_locks[side]:
            if side not in self._distinct_sides:
                lists, names = self._get_item_lists(side), self.rules.items.display_names
                self._distinct_sides[side] = DistinctLists.from_lists(lists, progress, names)
        return self._distinct_sides[side]

    def _get_non_redundant_mask(self, progress: Progress) -> BoolArray:
        with self._redundancy_lock:
            if self.general_rule_indices is None:
                consequents = self._get_distinct_sides("consequent", progress)
                self.general_rule_indices = find_redundant_rules(self.rules, progress, consequents)
        return self.general_rule_indices < 0

    def _get_sorted_indices(self, sort_order: SortOrder, progress: Progress) -> Int64Array:
        cached_order = self._cached_order
        if cached_order is None or cached_order[0] != sort_order:
            values = self._get_sort_values(sort_order.key, progress)
            cached_order = self._cached_order = sort_order, argsort_column(values, sort_order.descending)
        return cached_order[1]

    def _get_sort_values(self, key: str, progress: Progress) -> NDArray[Any]:
        if key in SIDES:
            return self._get_distinct_sides(key, progress).ids
        if key == fisher_p.key:
            # The logarithms also order the p-values that underflow to 0.
            return self._get_log_p_values(progress)
        return compute_rule_column(self.rules, key)

    def _match_items(self, item_mask: BoolArray, sides: Sequence[Side]) -> BoolArray:
        """Return, for each rule, whether one of `sides` has an item in `item_mask`."""
        return np.logical_or.reduce([self._match_side(item_mask, side) for side in sides])

    def _match_side(self, item_mask: BoolArray, side: Side) -> BoolArray:
        if distinct_sides := self._distinct_sides.get(side):
            return distinct_sides.match_items(item_mask)
        # Scanning every rule is faster than waiting for the distinct sides.
        return self._get_item_lists(side).count_marked(item_mask) > 0


def select_itemsets(
    itemsets: Itemsets, text: str, size: int | None, sort_order: SortOrder | None, progress: Progress
) -> Int64Array:
    """Return the indices of the itemsets that have `size` items and match every word of `text`.

    A `size` of None matches every size. `sort_order.key` is "itemset" or "size"; any other sorts by count.
    """
    mask = np.ones(len(itemsets), bool) if size is None else itemsets.members.sizes == size
    for word in _split_words(text):
        progress.raise_if_cancelled()
        mask &= itemsets.members.count_marked(match_item_names(itemsets.items, word)) > 0
    indices = np.flatnonzero(mask)
    if sort_order is None:
        return indices
    progress.raise_if_cancelled()
    if sort_order.key == "itemset":
        values = DistinctLists.from_lists(itemsets.members, progress, itemsets.items.display_names).ids
    else:
        values = itemsets.members.sizes if sort_order.key == "size" else itemsets.counts
    progress.raise_if_cancelled()
    return indices[argsort_column(values[indices], sort_order.descending)]


def argsort_column(values: NDArray[Any], descending: bool = False) -> Int64Array:
    """Return the indices that sort `values`. In both directions, ties keep their order and NaN is last."""
    is_nan = np.isnan(values)
    if is_nan.any():
        # A single NaN makes NumPy's sort several times slower, so the other values are sorted separately.
        defined_indices = np.flatnonzero(~is_nan)
        order = defined_indices[argsort_column(values[defined_indices], descending)]
        return np.concatenate([order, np.flatnonzero(is_nan)])
    return argsort_ranks_stably(compute_dense_ranks(-values if descending else values))


def _split_words(text: str) -> list[str]:
    """Return the words of `text` without surrounding commas, so that a rule's own text matches the rule."""
    return [word.strip(",") for word in text.split()]


def _parse_search_text(text: str) -> list[tuple[str, tuple[Side, ...]]]:
    """Return each word of `text` with the sides on which it may match. The first arrow separates them."""
    words = _split_words(text)
    arrow_index = next((index for index, word in enumerate(words) if word in _ARROWS), None)
    if arrow_index is None:
        return [(word, SIDES) for word in words]
    return [(word, (SIDES[index > arrow_index],)) for index, word in enumerate(words) if index != arrow_index]
