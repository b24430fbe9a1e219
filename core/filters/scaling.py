"""Filters that impute and rescale values."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, override

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.attribute import ISO_DATE_FORMAT, Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.summary import (
    compute_mean,
    compute_standard_deviation,
    get_min_max,
    get_non_missing,
    sum_label_weights,
)
from assoclab.core.errors import DataError
from assoclab.core.filters.base import (
    ATTRIBUTE_FILTER_PACKAGE,
    NUMERIC_TYPES,
    Filter,
    FilterContext,
    format_changed_names,
)
from assoclab.core.options import declare_option


@dataclass(frozen=True)
class ReplaceMissingValues(Filter):
    """Fills in missing values: the mean for numbers and dates, the commonest label for nominal attributes.

    An attribute with one label is an item of a basket. There missing means absent, so it is left alone.
    """

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.ReplaceMissingValues"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Filled in the missing values of {format_changed_names(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return self.map_columns(
            context, ("nominal", *NUMERIC_TYPES), lambda column: _impute_missing(column, context.data.weights)
        )


def _impute_missing(column: Column, weights: FloatArray | None) -> Column:
    """Return `column` with its missing values replaced by the weighted mode, or for numbers the mean."""
    if not column.count_missing() or (column.attribute.is_coded and len(column.texts) < 2):
        return column
    if column.attribute.is_coded:
        replacement: float = int(sum_label_weights(column, weights).argmax())
    else:
        mean = compute_mean(*get_non_missing(column, weights))
        replacement = 0.0 if math.isnan(mean) else mean
    return column.map_values(
        column.attribute, lambda values: np.where(column.is_missing(values), replacement, values)
    )


@dataclass(frozen=True)
class Normalize(Filter):
    """Rescales every numeric attribute to run from 0 to 1, or over another interval.

    Dates become numbers.
    """

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.Normalize"

    scale: float = declare_option(1.0, flag="S", label="scale", help="The length of the interval.")
    translation: float = declare_option(0.0, flag="T", label="translation", help="Where the interval starts.")

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        interval = f"{self.translation:g} to {self.translation + self.scale:g}"
        return f"Rescaled {format_changed_names(context, result)} to run from {interval}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return self.map_columns(context, NUMERIC_TYPES, self._normalize_column)

    def _normalize_column(self, column: Column) -> Column:
        minimum, maximum = get_min_max(column)
        if not minimum < maximum:
            return _replace_with_zeros(column)
        span = _require_finite(maximum - minimum, column)
        return column.map_values(
            _to_numeric(column), lambda values: (values - minimum) / span * self.scale + self.translation
        )


@dataclass(frozen=True)
class Standardize(Filter):
    """Rescales every numeric attribute to a mean of 0 and a standard deviation of 1.

    Dates become numbers.
    """

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.Standardize"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Rescaled {format_changed_names(context, result)} to mean 0 and standard deviation 1"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return self.map_columns(
            context, NUMERIC_TYPES, lambda column: _standardize_column(column, context.data.weights)
        )


def _standardize_column(column: Column, weights: FloatArray | None) -> Column:
    minimum, maximum = get_min_max(column)
    if not minimum < maximum:
        return _replace_with_zeros(column)
    values, weights = get_non_missing(column, weights)
    mean = compute_mean(values, weights)
    mean = 0.0 if math.isnan(mean) and weights is not None else _require_finite(mean, column)
    deviation = compute_standard_deviation(values, weights, mean)
    divisor = _require_finite(deviation, column) if deviation > 0 else 1.0
    return column.map_values(_to_numeric(column), lambda values: (values - mean) / divisor)


def _to_numeric(column: Column) -> Attribute:
    """Return the attribute of `column` after rescaling. As dates, the small values would all be in 1970."""
    return replace(column.attribute, type="numeric", date_format=ISO_DATE_FORMAT)


def _replace_with_zeros(column: Column) -> Column:
    """Return `column` with 0 for every value that is not missing."""
    return column.map_values(_to_numeric(column), lambda values: np.where(np.isnan(values), np.nan, 0.0))


def _require_finite(value: float, column: Column) -> float:
    """Return `value`, a statistic of `column`. Raise DataError if it is not finite."""
    if not math.isfinite(value):
        raise DataError(f"The values of '{column.attribute.name}' are too large to rescale.")
    return value
