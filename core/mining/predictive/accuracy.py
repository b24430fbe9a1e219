"""The expected accuracy of a rule: the posterior mean of its confidence on new rows.

A rule has `support_count` successes and `failure_count` failures (rows that match only its premise). Rules
rank by descending accuracy. Thousands of rows make accuracies equal within rounding error; such rules rank by
ascending failure count, and then by descending support count. A rule's rank therefore improves strictly with
each success and worsens with each failure, on which all pruning relies.

Reference: Scheffer, "Finding Association Rules That Trade Support Optimally against Confidence", PKDD 2001.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.progress import Progress

ACCURACY_DECIMALS = 5
"""The decimals with which WEKA prints an accuracy."""
BIN_COUNT = 100
MIDPOINTS = 0.01 * np.arange(BIN_COUNT) + 0.005
"""The confidence that each bin of a prior stands for."""

_LOG_SUCCESS = np.log(MIDPOINTS)
_LOG_FAILURE = np.log(1 - MIDPOINTS)
_SLOT_COUNT = 1 << 14
_RULES_PER_CALL = 20_000
_INTERPRETED_MICROSECONDS_PER_RULE = 50


class AccuracyCache(NamedTuple):
    """A prior, with a direct-mapped cache of the accuracies that it gives. Each thread needs its own."""

    log_prior: FloatArray
    """Shape (BIN_COUNT,)."""
    keys: Int64Array
    """Shape (_SLOT_COUNT,). The support count and the failure count of each slot, or -1."""
    accuracies: FloatArray
    """Shape (_SLOT_COUNT,)."""

    @classmethod
    def from_prior(cls, prior: FloatArray) -> Self:
        return cls(np.log(prior), np.full(_SLOT_COUNT, -1, np.int64), np.empty(_SLOT_COUNT))


def compute_accuracies(
    cache: AccuracyCache, premise_counts: Int64Array, support_counts: Int64Array, progress: Progress
) -> FloatArray:
    """Return the expected accuracy of each rule that has these counts."""
    accuracies, failure_counts = np.empty(len(support_counts)), premise_counts - support_counts
    support_counts = support_counts.copy()
    fill = _fill_accuracies.select_implementation(
        _INTERPRETED_MICROSECONDS_PER_RULE * len(accuracies), progress
    )
    for start in range(0, len(accuracies), _RULES_PER_CALL):
        progress.raise_if_cancelled()
        batch = slice(start, start + _RULES_PER_CALL)
        fill(cache, support_counts[batch], failure_counts[batch], accuracies[batch])
    return accuracies


@kernel
def _fill_accuracies(
    cache: AccuracyCache, support_counts: Int64Array, failure_counts: Int64Array, accuracies: FloatArray
) -> None:
    for i in range(len(accuracies)):
        accuracies[i] = get_accuracy(cache, support_counts[i], failure_counts[i])


@helper
def get_accuracy(cache: AccuracyCache, support_count: int, failure_count: int) -> float:
    """Return the expected accuracy of a rule with these counts, computing it unless it is cached."""
    key = support_count << 32 | failure_count
    slot = (support_count + 1021 * failure_count) & (_SLOT_COUNT - 1)
    if cache.keys[slot] != key:
        cache.keys[slot] = key
        cache.accuracies[slot] = _compute_accuracy(cache.log_prior, support_count, failure_count)
    return cache.accuracies[slot]


@helper
def _compute_accuracy(log_prior: FloatArray, support_count: int, failure_count: int) -> float:
    """Return the posterior mean as its offset from the mode, so that rounding keeps it monotonic."""
    mode, max_log_weight = 0, -math.inf
    for j in range(BIN_COUNT):
        log_weight = _weigh_bin(log_prior, j, support_count, failure_count)
        if log_weight > max_log_weight:
            mode, max_log_weight = j, log_weight
    total_weight = total_offset = 0.0
    for j in range(BIN_COUNT):
        weight = math.exp(_weigh_bin(log_prior, j, support_count, failure_count) - max_log_weight)
        total_weight += weight
        total_offset += weight * (MIDPOINTS[j] - MIDPOINTS[mode])
    return MIDPOINTS[mode] + total_offset / total_weight


@helper
def _weigh_bin(log_prior: FloatArray, bin_index: int, support_count: int, failure_count: int) -> float:
    """Return the logarithm of the bin's prior probability times its binomial likelihood."""
    log_likelihood = support_count * _LOG_SUCCESS[bin_index] + failure_count * _LOG_FAILURE[bin_index]
    return log_prior[bin_index] + log_likelihood


@helper
def ranks_at_least(
    cache: AccuracyCache,
    support_count: int,
    failure_count: int,
    other_support_count: int,
    other_failure_count: int,
) -> bool:
    """Return whether a rule with the first two counts ranks at least as high as one with the other two."""
    if support_count >= other_support_count and failure_count <= other_failure_count:
        return True
    if support_count <= other_support_count and failure_count >= other_failure_count:
        return False
    accuracy = get_accuracy(cache, support_count, failure_count)
    other_accuracy = get_accuracy(cache, other_support_count, other_failure_count)
    return accuracy > other_accuracy or (accuracy == other_accuracy and failure_count < other_failure_count)
