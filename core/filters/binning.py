"""Computes the cut points of unsupervised discretization, and assigns values to bins."""

import math
from bisect import bisect_left

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.column import MISSING, ValueArray
from assoclab.core.progress import Progress

# Up to about this many cuts, comparing with each one is faster than a binary search, whose branches are
# unpredictable.
_MAX_CUTS_FOR_LINEAR_SEARCH = 100
_CHUNK_SIZE = 1 << 16
_MAX_VALUES_WITHOUT_TABLE = 16
_MAX_TABLE_SLOTS = 1 << 22


def assign_bins(values: FloatArray, cuts: FloatArray, progress: Progress) -> ValueArray:
    """Return the bin index of each of `values`, given ascending `cuts`, or MISSING for NaN.

    A value that equals a cut belongs to the lower bin.
    """
    uses_linear_search = len(cuts) <= _MAX_CUTS_FOR_LINEAR_SEARCH
    codes: ValueArray = np.zeros(len(values), np.int8 if uses_linear_search else np.int32)
    for start in range(0, len(values), _CHUNK_SIZE):
        progress.raise_if_cancelled()
        chunk, chunk_codes = values[start : start + _CHUNK_SIZE], codes[start : start + _CHUNK_SIZE]
        if uses_linear_search:
            for cut in cuts:
                chunk_codes += (chunk > cut).view(np.int8)
        else:
            # In ascending order, each binary search takes nearly the same branches as the one before.
            order = chunk.argsort()
            chunk_codes[order] = cuts.searchsorted(chunk[order])
        chunk_codes[np.isnan(chunk)] = MISSING
    return codes


def find_value_indices(values: FloatArray, distinct: FloatArray, progress: Progress) -> ValueArray:
    """Return the index of each of `values` in the ascending array `distinct`, or MISSING for NaN.

    `distinct` must contain every value. Measurements usually lie on a regular grid, and a lookup table
    with slots of half the smallest difference is then faster than a search.
    """
    step = np.diff(distinct).min() / 2 if len(distinct) > _MAX_VALUES_WITHOUT_TABLE else math.nan
    if not step > 0 or not (slot_count := (distinct[-1] - distinct[0]) / step) < _MAX_TABLE_SLOTS:
        return assign_bins(values, distinct[:-1], progress)

    def get_slots(numbers: FloatArray) -> ValueArray:
        # `fmin` maps NaN to the extra slot at the end.
        return np.fmin((numbers - distinct[0]) / step, slot_count + 1).astype(np.intp)

    index_by_slot = np.full(int(slot_count + 1) + 1, MISSING, np.int32)
    index_by_slot[get_slots(distinct)] = np.arange(len(distinct))
    return index_by_slot[get_slots(values)]


def compute_equal_width_cuts(minimum: float, maximum: float, bin_count: int) -> FloatArray:
    """Return the cuts that divide `minimum` to `maximum` into `bin_count` bins; none if they are equal."""
    width = (maximum - minimum) / bin_count
    return minimum + width * np.arange(1, bin_count) if width > 0 else np.empty(0)


def find_best_bin_count(
    values: FloatArray, weights: FloatArray, max_bin_count: int, progress: Progress
) -> int:
    """Return the number of equal-width bins, up to `max_bin_count`, with the least leave-one-out entropy.

    `values` are ascending and distinct. Every bin must have a weight of at least 2. Reference: Witten and
    Frank, "Data Mining", section on discretization.
    """
    cumulative_weights = np.append(0, weights.cumsum())
    best_count, min_entropy = 1, math.inf
    for bin_count in range(1, min(max_bin_count, len(values)) + 1):
        progress.raise_if_cancelled()
        width = (values[-1] - values[0]) / bin_count
        ends = values.searchsorted(values[0] + np.arange(1, bin_count + 1) * width, side="right")
        bin_weights = np.diff(cumulative_weights[ends], prepend=0)
        if bin_weights.min() >= 2:
            entropy = -float((bin_weights * np.log((bin_weights - 1) / width)).sum())
            if entropy < min_entropy:
                best_count, min_entropy = bin_count, entropy
    return best_count


def compute_equal_frequency_cuts(
    values: FloatArray, weights: FloatArray, bin_count: int, target_weight: float, progress: Progress
) -> FloatArray:
    """Return cuts that divide the ascending, distinct `values` into `bin_count` bins of about equal weight.

    `target_weight` is the target of the first bin; each later bin's is an equal part of the remaining
    weight. Gap g lies between values g and g + 1. A bin ends at the first gap where it reaches its target,
    or at the previous gap if that is strictly nearer to the target.
    """
    cumulative_weights = weights.cumsum()
    total_weight, last_gap = float(cumulative_weights[-1]), len(values) - 2
    gaps: list[int] = []
    assigned_weight, next_gap = 0.0, 0
    while len(gaps) < bin_count - 1:
        progress.raise_if_cancelled()
        first_unused_gap = gaps[-1] + 1 if gaps else 0
        gap = _find_first_gap_reaching(cumulative_weights, assigned_weight, target_weight, next_gap)
        if gap > last_gap:
            gaps += [last_gap] if first_unused_gap <= last_gap else []
            break
        is_previous_nearer = (
            gap > first_unused_gap
            and target_weight - (cumulative_weights[gap - 1] - assigned_weight)
            < cumulative_weights[gap] - assigned_weight - target_weight
        )
        gaps.append(gap - 1 if is_previous_nearer else gap)
        assigned_weight, next_gap = float(cumulative_weights[gaps[-1]]), gap + 1
        target_weight = (total_weight - assigned_weight) / (bin_count - len(gaps))
    gap_indices = np.array(gaps, np.intp)
    return (values[gap_indices] + values[gap_indices + 1]) / 2


def _find_first_gap_reaching(
    cumulative_weights: FloatArray, assigned_weight: float, target_weight: float, start: int
) -> int:
    """Return the first gap from `start` on where the weight beyond `assigned_weight` reaches the target."""
    return bisect_left(
        cumulative_weights, target_weight, lo=start, key=lambda weight: weight - assigned_weight
    )
