"""Renames, merges and deletes the labels of a column, and the filter that merges labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, override

import numpy as np

from assoclab.core.data.column import MISSING, Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.filters.base import ATTRIBUTE_FILTER_PACKAGE, Filter, FilterContext, format_name_list
from assoclab.core.options import OptionType, declare_option


@dataclass(frozen=True)
class MergeManyValues(Filter):
    """Merges several labels of one attribute into a single label."""

    weka_name: ClassVar[str] = f"{ATTRIBUTE_FILTER_PACKAGE}.MergeManyValues"
    needs_configuration: ClassVar[bool] = True

    attribute: str = declare_option(
        "last",
        flag="C",
        label="attributeIndex",
        value_type=OptionType.ATTRIBUTE,
        help="The nominal attribute whose labels are merged.",
    )
    label: str = declare_option("merged", flag="L", label="label", help="The name of the merged label.")
    labels: str = declare_option(
        "1,2",
        flag="R",
        label="mergeValueRange",
        value_type=OptionType.LABELS,
        help="The labels to merge, by name or number.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        for option_name in ("label", "labels"):
            if not getattr(self, option_name).strip():
                raise self.get_option(option_name).make_error("cannot be empty")

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        attribute = context.data.attributes[self.resolve_attribute("attribute", context.data)]
        labels = [attribute.labels[code] for code in self.resolve_range("labels", context.data)]
        return f"Merged {format_name_list(labels)} of {attribute.name} into {self.label}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        index = self.resolve_attribute("attribute", context.data)
        column = context.data.columns[index]
        if column.attribute.type != "nominal":
            raise DataError(
                f"'{column.attribute.name}' is {column.attribute.type}, so it has no labels to merge."
            )
        # As in WEKA, the merged label comes last.
        new_labels = {code: column.texts[code] for code in self.resolve_range("labels", context.data, True)}
        new_labels |= dict.fromkeys(self.resolve_range("labels", context.data), self.label)
        return replace_column(context.data, index, relabel_column(column, new_labels))


def relabel_column(column: Column, new_labels: Mapping[int, str]) -> Column:
    """Return `column` as nominal, with `new_labels[code]` for each code. Other codes become missing.

    The labels take the order of `new_labels`, and equal ones merge.
    """
    code_by_label = {label: code for code, label in enumerate(dict.fromkeys(new_labels.values()))}
    # The extra element at the end is for MISSING, which is -1.
    new_codes = np.full(len(column.texts) + 1, MISSING, np.int32)
    new_codes[list(new_labels)] = [code_by_label[label] for label in new_labels.values()]
    relabeled = replace(column.attribute, type="nominal", labels=tuple(code_by_label))
    return column.map_values(relabeled, new_codes.take)


def replace_column(data: Dataset, index: int, column: Column) -> Dataset:
    return data.with_columns((*data.columns[:index], column, *data.columns[index + 1 :]))
