"""Supervised discretization by recursive entropy minimization, with the MDL criterion for stopping.

Reference: Fayyad and Irani, "Multi-Interval Discretization of Continuous-Valued Attributes for
Classification Learning", IJCAI 1993.
"""

import math
from dataclasses import dataclass

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.column import ValueArray
from assoclab.core.data.summary import sum_weights_by_code
from assoclab.core.filters.binning import find_value_indices
from assoclab.core.progress import Progress

# Differences in entropy below this are rounding errors.
_TOLERANCE = 1e-11
# Small enough for the temporary arrays to stay in the CPU cache.
_CHUNK_SIZE = 1 << 14


@dataclass(frozen=True)
class _Entries:
    """Rows in ascending order of value. Rows with the same value and class may be merged into one entry.

    Each array has shape (entry_count,).
    """

    values: FloatArray
    classes: ValueArray
    weights: FloatArray
    row_counts: ValueArray
    cumulative_class_weights: FloatArray
    """The total weight of the entries of the same class, up to and including this one."""

    def get_slice(self, start: int, end: int | None) -> _Entries:
        return _Entries(*(array[start:end] for array in vars(self).values()))


def compute_mdl_cuts(
    values: FloatArray,
    classes: ValueArray,
    weights: FloatArray | None,
    progress: Progress,
    *,
    use_better_encoding: bool = False,
    use_kononenko: bool = False,
) -> FloatArray:
    """Return the ascending cuts of `values` that best separate `classes`. Neither may have missing values.

    A cut is encoded as one of the gaps between rows or, with `use_better_encoding`, between distinct values.
    `use_kononenko` selects Kononenko's criterion for accepting a cut.
    """
    meets_criterion = _meets_kononenko_criterion if use_kononenko else _meets_mdl_criterion
    if not len(values):
        return np.empty(0)
    class_count = int(classes.max()) + 1
    cuts = []
    pending = [(_build_entries(values, classes, weights, class_count, progress), np.zeros(class_count))]
    while pending:
        entries, preceding_weights = pending.pop()
        class_weights = sum_weights_by_code(entries.classes, entries.weights, class_count)
        split = _find_best_split(entries, preceding_weights, class_weights, progress)
        lower_weights = sum_weights_by_code(entries.classes[:split], entries.weights[:split], class_count)
        upper_weights = sum_weights_by_code(entries.classes[split:], entries.weights[split:], class_count)
        gap_count = (
            np.count_nonzero(np.diff(entries.values)) if use_better_encoding else entries.row_counts.sum() - 1
        )
        if split and meets_criterion(lower_weights, upper_weights, int(gap_count)):
            cuts.append((entries.values[split - 1] + entries.values[split]) / 2)
            pending += [
                (entries.get_slice(0, split), preceding_weights),
                (entries.get_slice(split, None), preceding_weights + lower_weights),
            ]
    return np.sort(np.array(cuts, float))


def _build_entries(
    values: FloatArray, classes: ValueArray, weights: FloatArray | None, class_count: int, progress: Progress
) -> _Entries:
    """Return the rows as entries. They are merged if there are fewer (value, class) pairs than rows."""
    distinct = np.unique(values)
    progress.raise_if_cancelled()
    if len(distinct) * class_count < len(values):
        # A cell is one (value, class) pair.
        cells = find_value_indices(values, distinct, progress).astype(np.intp) * class_count + classes
        row_counts = np.bincount(cells)
        used_cells = np.flatnonzero(row_counts)
        values, classes = (
            distinct[used_cells // class_count],
            (used_cells % class_count).astype(classes.dtype),
        )
        row_counts = row_counts[used_cells]
        weights = (
            row_counts.astype(float) if weights is None else sum_weights_by_code(cells, weights)[used_cells]
        )
    else:
        order = values.argsort()
        values, classes, row_counts = values[order], classes[order], np.ones(len(values), np.int8)
        weights = np.ones(len(values)) if weights is None else weights[order]
    progress.raise_if_cancelled()
    class_order, class_weights = classes.argsort(kind="stable"), np.bincount(classes, weights)
    # One cumulative sum in class order serves all classes, less the weight of the classes before each.
    earlier_class_weights = (class_weights.cumsum() - class_weights).repeat(np.bincount(classes))
    cumulative_class_weights = np.empty(len(values))
    cumulative_class_weights[class_order] = weights[class_order].cumsum() - earlier_class_weights
    return _Entries(values, classes.astype(np.intp), weights, row_counts, cumulative_class_weights)


def _find_best_split(
    entries: _Entries, preceding_weights: FloatArray, class_weights: FloatArray, progress: Progress
) -> int:
    """Return the number of `entries` below the first cut of minimum cost, or 0 if no cut is possible.

    `class_weights` is the weight of each class in `entries`, and `preceding_weights` its weight in all
    lower entries. The cost of a cut is the sum over both sides of weight times entropy: f(W) minus the sum
    of f(w) over the side's classes, where f(x) = x ln x. Moving one entry across the cut changes only the
    terms of its own class, so the work does not grow with the number of classes.
    """
    if entries.values[0] == entries.values[-1] or np.count_nonzero(class_weights) < 2:
        return 0
    costs, total_weight = np.empty(len(entries.values)), class_weights.sum()
    # The two cumulative sums at the end of the previous chunk.
    weight_carry = change_carry = 0.0
    for start in range(0, len(costs), _CHUNK_SIZE):
        progress.raise_if_cancelled()
        chunk = entries.get_slice(start, start + _CHUNK_SIZE)
        class_below = chunk.cumulative_class_weights - preceding_weights[chunk.classes]
        class_above = class_weights[chunk.classes] - class_below
        term_changes = (
            _compute_x_ln_x(class_below)
            - _compute_x_ln_x(class_below - chunk.weights)
            + _compute_x_ln_x(class_above)
            - _compute_x_ln_x(class_above + chunk.weights)
        )
        weight_below = weight_carry + chunk.weights.cumsum()
        cumulative_changes = change_carry + term_changes.cumsum()
        costs[start : start + _CHUNK_SIZE] = (
            _compute_x_ln_x(weight_below) + _compute_x_ln_x(total_weight - weight_below) - cumulative_changes
        )
        weight_carry, change_carry = weight_below[-1], cumulative_changes[-1]
    costs = costs[:-1]
    costs[entries.values[:-1] == entries.values[1:]] = np.inf
    return int(np.argmax(costs <= costs.min() + _TOLERANCE * total_weight)) + 1


def _compute_x_ln_x(x: FloatArray) -> FloatArray:
    return x * np.log(np.maximum(x, 1e-300))


def _compute_entropy(weights: FloatArray) -> float:
    """Return the entropy, in bits, of the distribution that is proportional to `weights`."""
    fractions = weights[weights > 0] / weights.sum()
    return float(-(fractions * np.log2(fractions)).sum())


def _meets_mdl_criterion(lower_weights: FloatArray, upper_weights: FloatArray, gap_count: int) -> bool:
    """Return whether a cut's information gain exceeds the cost of encoding the cut.

    `lower_weights` and `upper_weights` are the class weights on each side, and `gap_count` is the number
    of possible cuts. As in the paper, `k` is the number of classes that occur.
    """
    class_weights = lower_weights + upper_weights
    total_weight = class_weights.sum()
    distributions = class_weights, lower_weights, upper_weights
    entropy, lower_entropy, upper_entropy = map(_compute_entropy, distributions)
    gain = (
        entropy - (lower_weights.sum() * lower_entropy + upper_weights.sum() * upper_entropy) / total_weight
    )
    if not gain > _TOLERANCE:
        return False
    k, k_lower, k_upper = (int(np.count_nonzero(weights)) for weights in distributions)
    delta = math.log2(3**k - 2) - (k * entropy - k_upper * upper_entropy - k_lower * lower_entropy)
    return bool(gain > (math.log2(gap_count) + delta) / total_weight)


def _meets_kononenko_criterion(lower_weights: FloatArray, upper_weights: FloatArray, gap_count: int) -> bool:
    """Return whether encoding the cut and the classes on each side is shorter than encoding them together.

    Reference: Kononenko, "On Biases in Estimating Multi-Valued Attributes", IJCAI 1995.
    """
    class_count = int(np.count_nonzero(lower_weights + upper_weights))

    def compute_code_length(weights: FloatArray) -> float:
        # The logarithm of binomial(n + k - 1, k - 1) times the multinomial coefficient of `weights`.
        log_factorials = sum(math.lgamma(weight + 1) for weight in weights.tolist())
        return math.lgamma(weights.sum() + class_count) - math.lgamma(class_count) - log_factorials

    length_with_cut = (
        math.log(gap_count) + compute_code_length(lower_weights) + compute_code_length(upper_weights)
    )
    return compute_code_length(lower_weights + upper_weights) > length_with_cut + _TOLERANCE
