"""Filters that leave every row with weight 1, as mining requires."""

from dataclasses import dataclass, replace
from typing import ClassVar, override

import numpy as np

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.weights import has_whole_weights
from assoclab.core.errors import DataError
from assoclab.core.filters.base import OWN_FILTER_PACKAGE, Filter, FilterContext
from assoclab.core.filters.rows import check_row_growth, take_rows
from assoclab.core.text_format import format_count


@dataclass(frozen=True)
class RepeatByWeight(Filter):
    """Replaces a row of weight 3 with three rows of weight 1. The weights must be whole numbers."""

    weka_name: ClassVar[str] = f"{OWN_FILTER_PACKAGE}.RepeatByWeight"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return f"Repeated each row by its weight, which gave {format_count(len(result), 'row')}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        data = context.data
        if data.weights is None:
            return data
        if not has_whole_weights(data):
            raise DataError("Rows can be repeated only by whole weights. RemoveWeights drops the weights.")
        check_row_growth(data, data.sum_of_weights, "RemoveWeights drops the weights.")
        rows = np.arange(len(data)).repeat(data.weights.astype(np.intp))
        return take_rows(replace(context, data=replace(data, weights=None)), rows)


@dataclass(frozen=True)
class RemoveWeights(Filter):
    """Gives every row the weight 1."""

    weka_name: ClassVar[str] = f"{OWN_FILTER_PACKAGE}.RemoveWeights"

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        return "Dropped the weights, so that every row counts once"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return replace(context.data, weights=None)
