"""Filters that select or reorder rows."""

from dataclasses import dataclass
from typing import Any, ClassVar, override
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from assoclab.core.data.column import Column, RowIndices, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.filters.base import (
    INSTANCE_FILTER_PACKAGE,
    Filter,
    FilterContext,
    declare_invert_option,
    format_name_list,
    format_retained_rows,
)
from assoclab.core.filters.limits import check_memory_growth
from assoclab.core.filters.relabeling import relabel_column, replace_column
from assoclab.core.java.random import draw_with_replacement, shuffle_rows
from assoclab.core.options import OptionType, declare_option

_MIN_ROWS_FOR_THREADS = 200_000
# The index arrays that select the rows of a sample.
_INDEX_BYTES_PER_ROW = 24


def _declare_seed_option(default: int) -> Any:
    return declare_option(
        default, flag="S", label="randomSeed", help="The same seed always gives the same rows."
    )


@dataclass(frozen=True)
class RemoveWithValues(Filter):
    """Removes the rows that have certain labels, or a number below a split point."""

    weka_name: ClassVar[str] = f"{INSTANCE_FILTER_PACKAGE}.RemoveWithValues"
    # -F concerns later batches of rows, and there is only one batch.
    accepted_inert_flags: ClassVar[tuple[str, ...]] = ("-F", *Filter.accepted_inert_flags)

    split_point: float = declare_option(
        0.0, flag="S", label="splitPoint", help="For a numeric attribute: rows below this are removed."
    )
    attribute: str = declare_option(
        "last",
        flag="C",
        label="attributeIndex",
        value_type=OptionType.ATTRIBUTE,
        help="The attribute whose value is tested.",
    )
    labels: str = declare_option(
        "first-last",
        flag="L",
        label="nominalIndices",
        value_type=OptionType.LABELS,
        help="For a nominal attribute: the labels whose rows are removed, by name or number.",
    )
    invert: bool = declare_invert_option("Keep those rows, and remove the others.")
    match_missing: bool = declare_option(
        False, flag="M", label="matchMissingValues", help="Also remove the rows where the value is missing."
    )
    modify_header: bool = declare_option(
        False, flag="H", label="modifyHeader", help="Also delete the removed labels from the attribute."
    )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        column = context.data.columns[self.resolve_attribute("attribute", context.data)]
        if column.attribute.is_coded:
            labels = [column.texts[code] for code in self.resolve_range("labels", context.data)]
            condition = f"is {'one of ' if len(labels) > 1 else ''}{format_name_list(labels)}"
        else:
            condition = f"is below {self.split_point:.15g}"
        if self.match_missing != self.invert and column.count_missing():
            condition += ", or is missing"
        return (
            f"{'Kept' if self.invert else 'Removed'} the rows where {column.attribute.name} {condition}, "
            f"which left {format_retained_rows(context, result)}"
        )

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        index = self.resolve_attribute("attribute", context.data)
        column = context.data.columns[index]
        values = column.to_array()
        is_retained = self._match_values(context.data, column, values) == self.invert
        is_retained[column.is_missing(values)] = not self.match_missing
        result = take_rows(context, np.flatnonzero(is_retained))
        if not self.modify_header or not column.attribute.is_coded:
            return result
        retained_codes = self.resolve_range("labels", context.data, not self.invert)
        new_labels = {code: column.texts[code] for code in retained_codes}
        return replace_column(result, index, relabel_column(result.columns[index], new_labels))

    def _match_values(self, data: Dataset, column: Column, values: ValueArray) -> ValueArray:
        """Return a mask of the `values` that have a selected label, or are below `split_point`."""
        if column.attribute.type == "string":
            raise DataError(f"'{column.attribute.name}' is a string attribute. Apply StringToNominal first.")
        if not column.attribute.is_coded:
            return values < self.split_point
        # The extra element at the end is for MISSING, which is -1.
        is_selected_label = np.zeros(len(column.texts) + 1, bool)
        is_selected_label[self.resolve_range("labels", data)] = True
        return is_selected_label[values]


@dataclass(frozen=True)
class Randomize(Filter):
    """Shuffles the rows."""

    weka_name: ClassVar[str] = f"{INSTANCE_FILTER_PACKAGE}.Randomize"

    seed: int = _declare_seed_option(42)

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Shuffled the rows, with seed {self.seed}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        row_count = len(context.data)
        return take_rows(context, shuffle_rows(self.seed, row_count, row_count, context.progress))


@dataclass(frozen=True)
class Resample(Filter):
    """Draws a random sample of the rows, with or without replacement."""

    weka_name: ClassVar[str] = f"{INSTANCE_FILTER_PACKAGE}.Resample"

    seed: int = _declare_seed_option(1)
    percent: float = declare_option(
        100.0,
        flag="Z",
        label="sampleSizePercent",
        minimum=0,
        help="The sample's size, in percent of the rows.",
    )
    no_replacement: bool = declare_option(
        False, flag="no-replacement", label="noReplacement", help="Draw no row more than once."
    )
    invert: bool = declare_invert_option("With noReplacement: keep the rows that were not drawn.")

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.no_replacement and self.percent > 100:
            raise self.get_option("percent").make_error("cannot be above 100 with noReplacement")
        if self.invert and not self.no_replacement:
            raise self.get_option("invert").make_error("needs noReplacement (-no-replacement)")

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        manner = "without" if self.no_replacement else "with"
        sample_size = format_retained_rows(context, result)
        return f"Drew {sample_size} at random, {manner} replacement, with seed {self.seed}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        row_count = len(context.data)
        exact_sample_size = row_count * self.percent / 100
        check_row_growth(context.data, exact_sample_size, "Ask for a smaller sample.")
        sample_size = int(exact_sample_size)
        if self.no_replacement:
            order = shuffle_rows(self.seed, row_count, sample_size, context.progress)
            rows = order[: row_count - sample_size] if self.invert else order[row_count - sample_size :]
        else:
            rows = draw_with_replacement(self.seed, row_count, sample_size, context.progress)
        return take_rows(context, rows)


def take_rows(context: FilterContext, rows: RowIndices) -> Dataset:
    """Return the `rows` of `context.data`.

    For many rows, a second thread copies every other column: copying is memory-bound and releases the GIL.
    """
    data = context.data
    if len(rows) < _MIN_ROWS_FOR_THREADS:
        return data.take_rows(rows, context.progress)

    with ThreadPoolExecutor(1) as pool:
        odd = pool.submit(data.with_columns(data.columns[1::2]).take_rows, rows, context.progress)
        even = data.with_columns(data.columns[::2]).take_rows(rows, context.progress)
    columns = list(data.columns)
    columns[::2], columns[1::2] = even.columns, odd.result().columns
    return even.with_columns(columns)


def check_row_growth(data: Dataset, row_count: float, advice: str) -> None:
    """Raise LimitError, with `advice`, if growing `data` to `row_count` rows would take too much memory."""
    check_memory_growth(
        (row_count - len(data)) * _estimate_bytes_per_row(data), f"{row_count:,.0f} rows", advice
    )


def _estimate_bytes_per_row(data: Dataset) -> float:
    """Return the memory that one more row of `data` takes, including the indices that select it."""
    stored_bytes = sum(
        column.stored_values.nbytes + (0 if column.rows is None else column.rows.nbytes)
        for column in data.columns
    )
    return _INDEX_BYTES_PER_ROW + stored_bytes / max(len(data), 1)
