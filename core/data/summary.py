"""Statistics of one column. For a sparse column, the cost is proportional to its stored values."""

import math
from dataclasses import dataclass

import numpy as np

from assoclab.core.array_types import FloatArray, IndexArray
from assoclab.core.data.column import Column, ValueArray


def get_non_missing(
    column: Column, weights: FloatArray | None = None
) -> tuple[ValueArray, FloatArray | None]:
    """Return the values that are not missing, and their weights, or None if all weights are 1.

    The fill value of a sparse column is returned once, last, with the total weight of its rows.
    """
    values = column.stored_values
    if column.rows is not None:
        total = column.size if weights is None else weights.sum()
        weights = None if weights is None else weights[column.rows]
        if len(values) < column.size and not column.is_missing(column.fill):
            weights = np.ones(len(values)) if weights is None else weights
            values = np.append(values, values.dtype.type(column.fill))
            weights = np.append(weights, total - weights.sum())
    is_missing = column.is_missing(values)
    if not is_missing.any():
        return values, weights
    return values[~is_missing], None if weights is None else weights[~is_missing]


def sum_weights_by_code(codes: ValueArray, weights: FloatArray | None, min_length: int = 0) -> FloatArray:
    """Return the total weight of each code, in an array of at least `min_length` elements."""
    return np.bincount(codes, weights, min_length).astype(float, copy=False)


def count_values(column: Column, weights: FloatArray | None = None) -> tuple[ValueArray, FloatArray]:
    """Return the distinct values in ascending order, and the total weight of each."""
    values, weights = get_non_missing(column, weights)
    if weights is None:
        distinct, counts = np.unique(values, return_counts=True)
        return distinct, counts.astype(float)
    distinct, inverse = np.unique(values, return_inverse=True)
    return distinct, sum_weights_by_code(inverse, weights)


def sum_label_weights(column: Column, weights: FloatArray | None) -> FloatArray:
    """Return the total weight of each label or string of `column`."""
    if weights is None:
        return np.array(column.count_labels(), float)
    codes, weights = get_non_missing(column, weights)
    return sum_weights_by_code(codes, weights, len(column.texts))


def get_min_max(column: Column) -> tuple[float, float]:
    """Return the minimum and the maximum of a numeric or date `column`, or NaN if all values are missing."""
    fill = column.fill if len(column.stored_values) < column.size else math.nan
    minimum = np.fmin.reduce(column.stored_values, initial=fill)
    maximum = np.fmax.reduce(column.stored_values, initial=fill)
    return float(minimum), float(maximum)


def compute_mean(values: FloatArray, weights: FloatArray | None) -> float:
    total = len(values) if weights is None else _sum_sequentially(weights)
    with np.errstate(all="ignore"):
        return (
            _sum_sequentially(values if weights is None else values * weights) / total if total else math.nan
        )


def compute_standard_deviation(values: FloatArray, weights: FloatArray | None, mean: float) -> float:
    """Return the sample standard deviation of `values`, with `weights` as frequency weights."""
    total = len(values) if weights is None else weights.sum()
    if total <= 1:
        return math.nan
    with np.errstate(all="ignore"):
        squares = values - mean
        squares *= squares
        return math.sqrt((squares if weights is None else squares * weights).sum() / (total - 1))


def _sum_sequentially(values: FloatArray) -> float:
    # Not `sum`, which adds pairwise. An imputed mean must round as in WEKA, to fall on the same side of a
    # later cut point.
    return float(values.cumsum()[-1]) if len(values) else 0.0


@dataclass(frozen=True)
class NumericStatistics:
    minimum: float
    maximum: float
    mean: float
    standard_deviation: float


@dataclass(frozen=True)
class ColumnSummary:
    """The statistics that the Selected attribute box shows."""

    missing_count: int
    distinct_count: int
    unique_count: int
    """The number of values that occur in exactly one row."""
    counts: IndexArray
    """The row count of each label or string. This and `weights` are empty for numbers and dates."""
    weights: FloatArray
    statistics: NumericStatistics | None
    """None for labels and strings."""


def summarize_column(column: Column, weights: FloatArray | None = None) -> ColumnSummary:
    is_coded = column.attribute.is_coded
    counts = (sum_label_weights(column, None) if is_coded else count_values(column)[1]).astype(np.intp)
    missing_count = column.size - int(counts.sum())
    distinct_count, unique_count = int(np.count_nonzero(counts)), int(np.count_nonzero(counts == 1))
    if is_coded:
        totals = counts.astype(float) if weights is None else sum_label_weights(column, weights)
        return ColumnSummary(missing_count, distinct_count, unique_count, counts, totals, None)
    values, weights = get_non_missing(column, weights)
    mean = compute_mean(values, weights)
    spread = NumericStatistics(*get_min_max(column), mean, compute_standard_deviation(values, weights, mean))
    return ColumnSummary(
        missing_count, distinct_count, unique_count, np.empty(0, np.intp), np.empty(0), spread
    )
