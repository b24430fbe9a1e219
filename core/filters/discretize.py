"""Filters that replace numbers with labelled intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar, Self, override

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import format_names
from assoclab.core.data.summary import count_values, get_min_max
from assoclab.core.errors import DataError
from assoclab.core.filters.base import (
    ATTRIBUTE_FILTER_PACKAGE,
    NUMERIC_TYPES,
    Filter,
    FilterContext,
    declare_attributes_option,
    declare_invert_option,
    format_changed_names,
)
from assoclab.core.filters.binning import (
    assign_bins,
    compute_equal_frequency_cuts,
    compute_equal_width_cuts,
    find_best_bin_count,
)
from assoclab.core.filters.limits import BYTES_PER_COLUMN, BYTES_PER_LABEL, check_memory_growth
from assoclab.core.filters.mdl import compute_mdl_cuts
from assoclab.core.filters.number_labels import format_number_labels
from assoclab.core.filters.to_binary import require_unique_names
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

MAX_BINS = 100_000
MAX_PRECISION = 60
_INERT_FLAGS = ("-spread-attribute-weight", *Filter.accepted_inert_flags)


def _declare_bin_numbers_option() -> Any:
    return declare_option(
        False, flag="Y", label="useBinNumbers", help="Name the bins B1of3, B2of3... and not by range."
    )


def _declare_binary_option() -> Any:
    return declare_option(
        False, flag="D", label="makeBinary", help="Make one two-label attribute for each cut point."
    )


def _declare_precision_option() -> Any:
    return declare_option(
        6,
        flag="precision",
        label="binRangePrecision",
        minimum=0,
        maximum=MAX_PRECISION,
        help="The most decimals in a bin's label.",
    )


@dataclass(frozen=True)
class Discretize(Filter):
    """Cuts numeric attributes into bins of equal width or equal frequency, so that they can be mined."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.Discretize"
    accepted_inert_flags: ClassVar[tuple[str, ...]] = _INERT_FLAGS

    make_binary: bool = _declare_binary_option()
    use_bin_numbers: bool = _declare_bin_numbers_option()
    equal_frequency: bool = declare_option(
        False, flag="F", label="useEqualFrequency", help="Give each bin about the same number of rows."
    )
    find_bin_count: bool = declare_option(
        False, flag="O", label="findNumBins", help="Choose the number of bins from the data, up to bins."
    )
    invert: bool = declare_invert_option()
    bins: int = declare_option(
        10, flag="B", label="bins", minimum=1, maximum=MAX_BINS, help="How many bins to make."
    )
    rows_per_bin: float = declare_option(
        -1.0,
        flag="M",
        label="desiredWeightOfInstancesPerInterval",
        help="With useEqualFrequency, the rows wanted in each bin. It replaces bins; -1 turns it off.",
    )
    attributes: str = declare_attributes_option()
    precision: int = _declare_precision_option()

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.find_bin_count and self.equal_frequency:
            raise self.get_option("find_bin_count").make_error(
                "cannot be combined with useEqualFrequency (-F)"
            )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        if self.equal_frequency and self.rows_per_bin > 0:
            bins = f"bins of about {self.rows_per_bin:g} rows"
        elif self.find_bin_count:
            bins = f"at most {format_count(self.bins, 'bin')}"
        else:
            measure = "frequency" if self.equal_frequency else "width"
            bins = f"{format_count(self.bins, 'bin')} of equal {measure}"
        return f"Cut {format_changed_names(context, result)} into {bins}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        label_count = self._get_max_bin_count(context.data) * len(
            self.select_attributes(context.data, NUMERIC_TYPES)
        )
        check_memory_growth(label_count * BYTES_PER_LABEL, f"{label_count:,} bins", "Ask for fewer bins.")
        return _discretize_columns(self, context, lambda column: self._compute_cuts(column, context))

    def _get_max_bin_count(self, data: Dataset) -> int:
        """Return the number of bins per attribute to use for the memory estimate."""
        if not self.equal_frequency:
            return self.bins
        return int(
            min(data.sum_of_weights / self.rows_per_bin if self.rows_per_bin > 0 else self.bins, len(data))
        )

    def _compute_cuts(self, column: Column, context: FilterContext) -> FloatArray:
        if not self.equal_frequency:
            minimum, maximum = get_min_max(column)
            if math.isinf(maximum - minimum):
                name = column.attribute.name
                raise DataError(f"'{name}' is spread too widely for equal bins. Use useEqualFrequency (-F).")
            cuts = compute_equal_width_cuts(minimum, maximum, self.bins)
            if not self.find_bin_count or not len(cuts):
                return cuts
            # WEKA keeps the width of `bins` bins, so that the last bin takes the rest of the range.
            distribution = count_values(column, context.data.weights)
            return cuts[: find_best_bin_count(*distribution, self.bins, context.progress) - 1]
        values, weights = count_values(column, context.data.weights)
        if len(values) < 2:
            return np.empty(0)
        total_weight = float(weights.sum())
        if self.rows_per_bin > 0:
            bin_count = int(min(total_weight / self.rows_per_bin, 2**31)) + 1
            return compute_equal_frequency_cuts(
                values, weights, bin_count, self.rows_per_bin, context.progress
            )
        return compute_equal_frequency_cuts(
            values, weights, self.bins, total_weight / self.bins, context.progress
        )


@dataclass(frozen=True)
class SupervisedDiscretize(Filter):
    """Cuts numeric attributes where that best separates the classes.

    The data decides the number of bins, by the MDL rule of Fayyad and Irani (1993). The class must be
    nominal.
    """

    weka_name: ClassVar[str] = "weka.filters.supervised.attribute.Discretize"
    accepted_inert_flags: ClassVar[tuple[str, ...]] = _INERT_FLAGS

    make_binary: bool = _declare_binary_option()
    use_bin_numbers: bool = _declare_bin_numbers_option()
    use_better_encoding: bool = declare_option(
        False,
        flag="E",
        label="useBetterEncoding",
        help="Count only the gaps between distinct values in the cost of a cut.",
    )
    use_kononenko: bool = declare_option(
        False, flag="K", label="useKononenko", help="Use Kononenko's MDL rule, not Fayyad and Irani's."
    )
    invert: bool = declare_invert_option()
    attributes: str = declare_attributes_option()
    precision: int = _declare_precision_option()
    class_attribute: str = declare_option(
        "",
        flag="c",
        label="class",
        value_type=OptionType.ATTRIBUTE,
        help="The class attribute. If empty, the one in the Class box.",
    )

    @property
    @override
    def needs_class(self) -> bool:
        return not self.class_attribute

    @override
    def with_class(self, name: str) -> Self:
        return replace(self, class_attribute=self.class_attribute or format_names([0], [name]))

    @override
    def format_relation_suffix(self) -> str:
        # In WEKA the class is not an option of the filter.
        return Filter.format_relation_suffix(replace(self, class_attribute=""))

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        class_name = self._get_class_column(context).attribute.name
        return f"Cut {format_changed_names(context, result)} into the bins that best separate {class_name}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        class_column = self._get_class_column(context)
        if class_column.attribute.type != "nominal":
            name, attribute_type = class_column.attribute.name, class_column.attribute.type
            raise DataError(f"Supervised Discretize needs a nominal class, and '{name}' is {attribute_type}.")
        classes, weights = class_column.to_array(), context.data.weights

        def compute_cuts(column: Column) -> FloatArray:
            values = column.to_array()
            is_complete = ~np.isnan(values) & (classes != MISSING)
            return compute_mdl_cuts(
                values[is_complete],
                classes[is_complete],
                None if weights is None else weights[is_complete],
                context.progress,
                use_better_encoding=self.use_better_encoding,
                use_kononenko=self.use_kononenko,
            )

        return _discretize_columns(self, context, compute_cuts)

    def _get_class_column(self, context: FilterContext) -> Column:
        if self.class_attribute:
            return context.data.columns[self.resolve_attribute("class_attribute", context.data)]
        return context.data.columns[-1 if context.class_index is None else context.class_index]


def _discretize_columns(
    scheme: Discretize | SupervisedDiscretize,
    context: FilterContext,
    compute_cuts: Callable[[Column], FloatArray],
) -> Dataset:
    """Return the data with the columns that `scheme` selects cut at `compute_cuts(column)`."""
    data, columns = context.data, []
    selected_indices = set(scheme.select_attributes(data, NUMERIC_TYPES))
    for index, column in enumerate(data.columns):
        if index not in selected_indices:
            columns.append(column)
            continue
        scheme.report_progress(context, index, len(data.columns))
        if not len(cuts := compute_cuts(column)) or not scheme.make_binary:
            columns.append(_discretize_column(scheme, column, cuts, context))
            continue
        new_count = len(columns) - index + len(cuts)
        added_bytes = new_count * (BYTES_PER_COLUMN + len(column.stored_values))
        check_memory_growth(added_bytes, f"{new_count:,} new attributes", "Ask for fewer bins.")
        for number in range(1, len(cuts) + 1):
            renamed = column.with_attribute(
                replace(column.attribute, name=f"{column.attribute.name}_{number}")
            )
            columns.append(_discretize_column(scheme, renamed, cuts[number - 1 : number], context))
    return require_unique_names(data.with_columns(columns))


def _discretize_column(
    scheme: Discretize | SupervisedDiscretize, column: Column, cuts: FloatArray, context: FilterContext
) -> Column:
    """Return `column` as a nominal column with one label per bin. Raise DataError if two labels are equal."""
    name = column.attribute.name
    if not len(cuts):
        labels = ["'All'"]
    elif scheme.use_bin_numbers:
        labels = [f"'B{number}of{len(cuts) + 1}'" for number in range(1, len(cuts) + 2)]
    else:
        labels = _format_range_labels(cuts, scheme.precision, context.progress)
    if len(set(labels)) < len(labels):
        raise DataError(
            f"Two bins of '{name}' would get the same label. {_format_duplicate_label_advice(cuts)}"
        )
    attribute = Attribute(name, "nominal", tuple(labels))
    return column.map_values(attribute, lambda values: assign_bins(values, cuts, context.progress))


def _format_range_labels(cuts: FloatArray, precision: int, progress: Progress) -> list[str]:
    lower_bounds = ["-inf", *format_number_labels(cuts, precision, progress)]
    return [*(f"'({low}-{high}]'" for low, high in pairwise(lower_bounds)), f"'({lower_bounds[-1]}-inf)'"]


def _format_duplicate_label_advice(cuts: FloatArray) -> str:
    min_distance = float(np.diff(cuts).min())
    if not min_distance > 10.0**-MAX_PRECISION:
        return "Tick useBinNumbers (-Y), or ask for fewer bins."
    return f"Raise binRangePrecision (-precision) to {math.floor(-math.log10(min_distance)) + 1}."
