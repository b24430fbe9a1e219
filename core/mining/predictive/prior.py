"""Estimates the prior distribution of confidence from random rules, drawn in the same order as WEKA's."""

import math
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import FloatArray, Int32Array, Int64Array
from assoclab.core.java.random import create_random_state, draw_int
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.support_cache import SupportCache, count_support
from assoclab.core.mining.index.transactions import IndexArrays, TransactionIndex
from assoclab.core.mining.predictive.accuracy import BIN_COUNT, MIDPOINTS
from assoclab.core.mining.rules.constraints import CONSEQUENT, OMITTED, PREMISE
from assoclab.core.mining.search.driver import WorkTracker

RULES_PER_SIZE = 1000
# The rules of one size are drawn in several calls only if the data has more rows than this.
_MAX_ROWS_FOR_ONE_CALL = 50_000
_RULES_PER_SHORT_CALL = 50
_EMPTY_BIN_WEIGHT = 0.01
_INTERPRETED_MICROSECONDS_PER_ITEM = 8


class _RuleSampler(NamedTuple):
    """The generator and the current random rule. The last four arrays have shape (attribute_count,)."""

    random_state: Int64Array
    class_index: int
    """The class attribute for class rules, and otherwise -1."""
    item_counts: Int64Array
    """Shape (item_count,). `Items.counts`."""
    first_items: Int64Array
    """The item of each attribute's first label. The items of its other labels follow it."""
    label_counts: Int64Array
    rule_items: Int64Array
    """The item that was drawn for each attribute."""
    roles: Int32Array
    """The role of each attribute in the rule."""


def estimate_prior(
    index: TransactionIndex, seed: int, class_index: int | None, tracker: WorkTracker
) -> FloatArray:
    """Return the prior probability of each confidence bin, from RULES_PER_SIZE random rules of each size.

    `index` must have every label of every attribute, at a minimum count of 1. The histogram of each size is
    weighted by the number of rules of that size.
    """
    items, progress = index.items, tracker.progress
    attribute_count = len(items.data.columns)
    sampler = _RuleSampler(
        random_state=create_random_state(seed),
        class_index=-1 if class_index is None else class_index,
        item_counts=items.counts,
        first_items=np.unique(items.attributes, return_index=True)[1],
        label_counts=np.bincount(items.attributes),
        rule_items=np.zeros(attribute_count, np.int64),
        roles=np.zeros(attribute_count, np.int32),
    )
    arrays, cache = index.get_arrays(1), SupportCache.from_index(index)
    item_cost = _INTERPRETED_MICROSECONDS_PER_ITEM + index.row_count // 128
    cost = RULES_PER_SIZE * attribute_count**2 * item_cost
    sample_rules, _ = tracker.select_kernel(_sample_rules, cost)
    tracker.work_done += cost
    histograms = np.zeros((attribute_count, BIN_COUNT))
    rule_count = RULES_PER_SIZE if index.row_count <= _MAX_ROWS_FOR_ONE_CALL else _RULES_PER_SHORT_CALL
    for size, histogram in enumerate(histograms, 1):
        for _ in range(RULES_PER_SIZE // rule_count):
            progress.raise_if_cancelled()
            tracker.report_progress((size - 1) / attribute_count)
            sample_rules(arrays, cache, sampler, size, rule_count, histogram)
    histograms[histograms == 0] = _EMPTY_BIN_WEIGHT
    histograms /= histograms.sum(axis=1, keepdims=True)
    # Python integers, because the weights of wide data exceed the largest double.
    weights = [(2**size - 1) * math.comb(attribute_count, size) for size in range(1, attribute_count + 1)]
    weights[-1] *= 2
    total_weight = sum(weights)
    return (histograms * [[weight / total_weight] for weight in weights]).sum(axis=0)


@kernel
def _sample_rules(
    index: IndexArrays,
    cache: SupportCache,
    sampler: _RuleSampler,
    size: int,
    rule_count: int,
    histogram: FloatArray,
) -> None:
    """Draw `rule_count` rules of `size` items. Add the confidence of each that occurs to its bin."""
    for _ in range(rule_count):
        _draw_rule(sampler, size)
        support_count = _count_rows(index, cache, sampler, PREMISE | CONSEQUENT)
        if support_count:
            confidence = support_count / _count_rows(index, cache, sampler, PREMISE)
            histogram[_find_bin(confidence)] += confidence


@helper
def _draw_rule(sampler: _RuleSampler, size: int) -> None:
    """Set `sampler.roles` and `sampler.rule_items` to a random rule of `size` items."""
    state, roles, class_index = sampler.random_state, sampler.roles, sampler.class_index
    attribute_count, has_class = len(roles), class_index >= 0
    for attribute in range(attribute_count):
        roles[attribute] = OMITTED
    remaining_count, attribute = size - int(has_class), -1
    while remaining_count:
        attribute = attribute + 1 if size == attribute_count else draw_int(state, attribute_count)
        if roles[attribute] == OMITTED and attribute != class_index:
            _draw_label(sampler, attribute, PREMISE if has_class else CONSEQUENT)
            remaining_count -= 1
    if has_class:
        _draw_label(sampler, class_index, CONSEQUENT)
        return
    remaining_count = draw_int(state, size)
    while remaining_count:
        attribute = draw_int(state, attribute_count)
        if roles[attribute] == CONSEQUENT:
            roles[attribute] = PREMISE
            remaining_count -= 1


@helper
def _draw_label(sampler: _RuleSampler, attribute: int, role: int) -> None:
    label = draw_int(sampler.random_state, sampler.label_counts[attribute])
    sampler.rule_items[attribute], sampler.roles[attribute] = sampler.first_items[attribute] + label, role


@helper
def _count_rows(index: IndexArrays, cache: SupportCache, sampler: _RuleSampler, roles: int) -> int:
    """Return the support count of the items of the current rule that have one of `roles`."""
    size = 0
    for attribute in range(len(sampler.roles)):
        if sampler.roles[attribute] & roles:
            item = sampler.rule_items[attribute]
            if not sampler.item_counts[item]:
                return 0
            cache.query_ranks[size] = cache.item_ranks[item]
            size += 1
    # Most long random itemsets occur in no row, which a short prefix already shows.
    prefix_size = min(size, 8)
    while True:
        count = count_support(index, cache, prefix_size)
        if not count or prefix_size == size:
            return count
        prefix_size = min(size, 3 * prefix_size)


@helper
def _find_bin(confidence: float) -> int:
    """Return WEKA's bin of `confidence`. Its bisection can skip the nearest midpoint: 1/3 is in bin 32."""
    low, high = 0, BIN_COUNT - 1
    while high - low > 1:
        middle = (low + high) // 2
        if confidence == MIDPOINTS[middle]:
            return middle
        if confidence > MIDPOINTS[middle]:
            low = middle + 1
        else:
            high = middle - 1
    return low if abs(confidence - MIDPOINTS[low]) <= abs(confidence - MIDPOINTS[high]) else high
