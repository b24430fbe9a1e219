"""Filters that create binary attributes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, override

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.filters.base import (
    ATTRIBUTE_FILTER_PACKAGE,
    NUMERIC_TYPES,
    Filter,
    FilterContext,
    RangeFilter,
    declare_attributes_option,
    declare_invert_option,
    format_changed_names,
)
from assoclab.core.filters.limits import BYTES_PER_COLUMN, check_memory_growth
from assoclab.core.options import declare_option

# An indicator is a column that tells whether a row has one label. The indicators of a dense column stay dense
# if together they take at most this much.
_MAX_ALWAYS_DENSE_BYTES = 4 * 10**6
_BYTES_PER_ROW_INDEX = 4


@dataclass(frozen=True)
class NumericToBinary(RangeFilter):
    """Turns numbers into the labels 0 and 1: zero stays 0, and anything else becomes 1."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.NumericToBinary"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Turned {format_changed_names(context, result)} into 0 for zero and 1 for any other number"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return require_unique_names(self.map_columns(context, NUMERIC_TYPES, _binarize_column))


def _binarize_column(column: Column) -> Column:
    attribute = Attribute(f"{column.attribute.name}_binarized", "nominal", ("0", "1"))
    return column.map_values(
        attribute, lambda values: _encode_indicator(attribute, values != 0, np.isnan(values))
    )


@dataclass(frozen=True)
class NominalToBinary(Filter):
    """Replaces a nominal attribute with one yes-or-no attribute for each label.

    For FPGrowth, tick binaryAttributesNominal and transformAllValues.
    """

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.NominalToBinary"
    accepted_inert_flags: ClassVar[tuple[str, ...]] = (
        "-spread-attribute-weight",
        *Filter.accepted_inert_flags,
    )

    nominal: bool = declare_option(
        False,
        flag="N",
        label="binaryAttributesNominal",
        help="Give the new attributes the labels f and t, and not the numbers 0 and 1.",
    )
    all_values: bool = declare_option(
        False, flag="A", label="transformAllValues", help="Also split the attributes with one or two labels."
    )
    attributes: str = declare_attributes_option()
    invert: bool = declare_invert_option()

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Split {format_changed_names(context, result)} into one yes-or-no attribute for each label"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        selected_columns = {
            context.data.columns[attribute_index]
            for attribute_index in self.select_attributes(context.data, ("nominal",))
        }
        self._check_memory([column for column in selected_columns if self._should_split(column)])
        columns = []
        for index, column in enumerate(context.data.columns):
            self.report_progress(context, index, len(context.data.columns))
            for output_column in (
                self._iter_output_columns(column) if column in selected_columns else [column]
            ):
                context.progress.raise_if_cancelled()
                columns.append(output_column)
        return require_unique_names(context.data.with_columns(columns))

    def _should_split(self, column: Column) -> bool:
        return self.all_values or len(column.texts) > 2

    def _check_memory(self, columns: list[Column]) -> None:
        indicator_count = sum(len(column.texts) for column in columns)
        added_bytes = indicator_count * BYTES_PER_COLUMN + sum(
            min(self._estimate_indicator_bytes(column)) for column in columns
        )
        check_memory_growth(
            added_bytes, f"{indicator_count:,} new attributes", "Leave out the attributes with many labels."
        )

    def _estimate_indicator_bytes(self, column: Column) -> tuple[int, int]:
        """Return (dense_bytes, sparse_bytes): the size of all indicators of `column` in each form."""
        value_bytes, label_count = 1 if self.nominal else 8, len(column.texts)
        if column.rows is None:
            stored_count = column.size + column.count_missing() * label_count
        else:
            stored_count = len(column.rows) * label_count
        return column.size * label_count * value_bytes, stored_count * (value_bytes + _BYTES_PER_ROW_INDEX)

    def _iter_output_columns(self, column: Column) -> Iterator[Column]:
        """Yield the columns that replace the nominal `column`."""
        if not self._should_split(column):
            yield column if self.nominal else _convert_to_numeric(column)
            return
        dense_bytes, sparse_bytes = self._estimate_indicator_bytes(column)
        becomes_sparse = column.rows is None and dense_bytes > max(sparse_bytes, _MAX_ALWAYS_DENSE_BYTES)
        create_indicator = _create_sparse_indicator if becomes_sparse else _create_indicator
        for code, label in enumerate(column.texts):
            name = f"{column.attribute.name}={label}"
            attribute = Attribute(name, "nominal", ("f", "t")) if self.nominal else Attribute(name, "numeric")
            yield create_indicator(column, code, attribute)


def _convert_to_numeric(column: Column) -> Column:
    """Return a column of at most two labels as the numeric indicator of its second label."""
    name = column.attribute.name + (f"={column.texts[1]}" if len(column.texts) == 2 else "")
    return _create_indicator(column, 1, Attribute(name, "numeric"))


def _create_indicator(column: Column, code: int, attribute: Attribute) -> Column:
    """Return a column of `attribute` that is 1 where `column` has the label `code`, and otherwise 0."""
    return column.map_values(
        attribute, lambda codes: _encode_indicator(attribute, codes == code, codes == MISSING)
    )


def _create_sparse_indicator(column: Column, code: int, attribute: Attribute) -> Column:
    """Return the result of `_create_indicator` for a dense `column`, in sparse form."""
    rows = np.flatnonzero((column.stored_values == code) | (column.stored_values == MISSING))
    is_missing = column.stored_values[rows] == MISSING
    return Column.from_sparse(
        attribute, column.size, rows, _encode_indicator(attribute, ~is_missing, is_missing), 0
    )


def _encode_indicator(attribute: Attribute, is_set: ValueArray, is_missing: ValueArray) -> ValueArray:
    """Return `is_set` as 0 and 1 in the type of `attribute`, with a missing value where `is_missing`."""
    values = is_set.astype(np.int8 if attribute.is_coded else float)
    values[is_missing] = MISSING if attribute.is_coded else np.nan
    return values


def require_unique_names(data: Dataset) -> Dataset:
    """Return `data`. Raise DataError if two of its attributes have the same name."""
    for name, count in Counter(attribute.name for attribute in data.attributes).items():
        if count > 1:
            raise DataError(f"Two attributes would be named '{name}'. Rename one of them first.")
    return data
