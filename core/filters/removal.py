"""Filters that remove attributes."""

from dataclasses import dataclass
from typing import ClassVar, override

import numpy as np

from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.summary import get_min_max
from assoclab.core.errors import DataError
from assoclab.core.filters.base import (
    ATTRIBUTE_FILTER_PACKAGE,
    Filter,
    FilterContext,
    declare_attributes_option,
    declare_invert_option,
    format_changed_names,
    format_name_list,
)
from assoclab.core.options import declare_option


@dataclass(frozen=True)
class Remove(Filter):
    """Removes a range of attributes."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.Remove"

    invert: bool = declare_invert_option(
        "Keep only the attributes in the range, in the order that it names them."
    )
    attributes: str = declare_attributes_option("")

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        if self.invert:
            return f"Kept only {format_name_list([attribute.name for attribute in result.attributes])}"
        return f"Removed {format_changed_names(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        retained_indices = self.resolve_range("attributes", context.data, not self.invert)
        if len(retained_indices) == len(context.data.columns):
            # WEKA reorders the attributes only if at least one is removed.
            return context.data
        return _retain_columns(context.data, [context.data.columns[index] for index in retained_indices])


@dataclass(frozen=True)
class RemoveUseless(Filter):
    """Removes the attributes that never vary, and nominal ones that vary too much, such as an id."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.RemoveUseless"

    max_distinct_percent: float = declare_option(
        99.0,
        flag="M",
        label="maximumVariancePercentageAllowed",
        minimum=0,
        help="Remove a nominal attribute whose distinct values exceed this percentage of its values.",
    )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Removed what varies too little or too much: {format_changed_names(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        retained_columns = []
        for index, column in enumerate(context.data.columns):
            self.report_progress(context, index, len(context.data.columns))
            if self._is_useful(column):
                retained_columns.append(column)
        return _retain_columns(context.data, retained_columns)

    def _is_useful(self, column: Column) -> bool:
        if not column.attribute.is_coded:
            minimum, maximum = get_min_max(column)
            return minimum < maximum
        counts = column.count_labels()
        distinct_count = int(np.count_nonzero(counts))
        if distinct_count < 2:
            return False
        return (
            column.attribute.type == "string"
            or distinct_count / sum(counts) * 100 <= self.max_distinct_percent
        )


def _retain_columns(data: Dataset, columns: list[Column]) -> Dataset:
    if not columns:
        raise DataError("That would remove every attribute. At least one must stay.")
    return data.with_columns(columns)
