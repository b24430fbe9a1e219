"""Filters that turn each distinct value into a label."""

from dataclasses import dataclass, replace
from typing import ClassVar, override

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.summary import count_values
from assoclab.core.filters.base import (
    ATTRIBUTE_FILTER_PACKAGE,
    NUMERIC_TYPES,
    Filter,
    FilterContext,
    RangeFilter,
    declare_attributes_option,
    format_changed_names,
)
from assoclab.core.filters.binning import find_value_indices
from assoclab.core.filters.limits import BYTES_PER_LABEL, check_memory_growth
from assoclab.core.filters.number_labels import format_number_labels
from assoclab.core.progress import Progress

_DECIMALS = 6
_CHUNK_SIZE = 20_000


@dataclass(frozen=True)
class NumericToNominal(RangeFilter):
    """Makes a label of each distinct number. It suits codes and counts; for measurements use Discretize."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.NumericToNominal"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Made a label of each distinct number of {format_changed_names(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        # Find the distinct values of all columns first, to check the memory limit before any label is built.
        prepared: dict[Column, tuple[Column, FloatArray]] = {}
        label_count = 0
        for index in self.select_attributes(context.data, NUMERIC_TYPES):
            context.progress.raise_if_cancelled()
            column = _separate_negative_zero(context.data.columns[index])
            distinct = count_values(column)[0]
            prepared[context.data.columns[index]] = column, distinct
            label_count += len(distinct)
            check_memory_growth(
                label_count * BYTES_PER_LABEL,
                f"{label_count:,} labels",
                "Use Discretize for such attributes.",
            )
        return self.map_columns(
            context, NUMERIC_TYPES, lambda column: _convert_to_nominal(*prepared[column], context.progress)
        )


def _separate_negative_zero(column: Column) -> Column:
    """Return `column` with -0.0 replaced by the negative number nearest to zero.

    WEKA gives -0.0 a label of its own. The replacement sorts before 0.0 and is formatted as "-0".
    """
    if not _is_negative_zero(column.stored_values).any():
        return column
    return column.map_values(
        column.attribute, lambda values: np.where(_is_negative_zero(values), -5e-324, values)
    )


def _is_negative_zero(values: FloatArray) -> ValueArray:
    return values.view(np.uint64) == 1 << 63


def _convert_to_nominal(column: Column, distinct: FloatArray, progress: Progress) -> Column:
    """Return `column` as nominal, given its ascending `distinct` values. Equal texts share a label."""
    texts = _format_values(column, distinct, progress)
    code_by_label: dict[str, int] = {}
    new_codes = np.full(len(texts) + 1, MISSING, np.int32)
    for start in range(0, len(texts), _CHUNK_SIZE):
        progress.raise_if_cancelled()
        chunk = texts[start : start + _CHUNK_SIZE]
        new_codes[start : start + len(chunk)] = [
            code_by_label.setdefault(text, len(code_by_label)) for text in chunk
        ]
    attribute = Attribute(column.attribute.name, "nominal", tuple(code_by_label))
    return column.map_values(
        attribute, lambda values: new_codes.take(find_value_indices(values, distinct, progress))
    )


def _format_values(column: Column, values: FloatArray, progress: Progress) -> list[str]:
    if column.attribute.type == "numeric":
        return format_number_labels(values, _DECIMALS, progress)
    texts = []
    for value in values.tolist():
        progress.raise_if_cancelled()
        texts.append(str(column.decode_value(value)))
    return texts


@dataclass(frozen=True)
class StringToNominal(RangeFilter):
    """Makes a label of each distinct text, in order of first appearance."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.StringToNominal"

    attributes: str = declare_attributes_option("last", "attributeRange")

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Made a label of each distinct text of {format_changed_names(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return self.map_columns(context, ("string",), _convert_strings_to_nominal)

    @override
    def format_relation_suffix(self) -> str:
        # WEKA leaves -V out of the relation name.
        return Filter.format_relation_suffix(replace(self, invert=False))


def _convert_strings_to_nominal(column: Column) -> Column:
    """Return `column` as nominal, with the strings that occur as labels, in order of first appearance."""
    codes: ValueArray = column.to_array()
    # The extra element at the end is for MISSING, which is -1.
    first_rows = np.full(len(column.texts) + 1, column.size, np.int32)
    np.minimum.at(first_rows, codes, np.arange(column.size, dtype=np.int32))
    used_codes = np.flatnonzero(first_rows[:-1] < column.size)
    used_codes = used_codes[first_rows[used_codes].argsort()]
    new_codes = np.full(len(first_rows), MISSING, codes.dtype)
    new_codes[used_codes] = np.arange(len(used_codes))
    labels = tuple(column.texts[code] for code in used_codes.tolist())
    return column.map_values(Attribute(column.attribute.name, "nominal", labels), new_codes.take)
