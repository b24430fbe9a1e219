"""The base class of the filters: the relation name, attribute ranges and column-wise transformation."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import DataScheme
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count, format_list

ATTRIBUTE_FILTER_PACKAGE = "weka.filters.unsupervised.attribute"
INSTANCE_FILTER_PACKAGE = "weka.filters.unsupervised.instance"
OWN_FILTER_PACKAGE = "assoclab.filters"
"""The package of the filters that WEKA does not have."""
NUMERIC_TYPES = ("numeric", "date")
"""The attribute types that WEKA's filters treat as numeric."""
_MAX_LISTED_NAMES = 8


@dataclass(frozen=True)
class FilterContext:
    """The inputs of one application of a filter."""

    data: Dataset
    progress: Progress
    class_index: int | None
    """The index of the class attribute. None means the last attribute."""


class FilterStep(NamedTuple):
    """The outcome of one application of a filter."""

    data: Dataset
    indexed_filter: Filter
    """The filter with indices in place of names, as WEKA writes it."""
    sentence: str
    """What the filter did, such as "Removed id". It has no full stop."""


@dataclass(frozen=True)
class Filter(DataScheme):
    # A subclass declares its options, sets `weka_name` and implements `transform_data`. Its docstring is its
    # help text in the window.
    noun: ClassVar[str] = "filter"
    accepted_inert_flags: ClassVar[tuple[str, ...]] = (
        "-unset-class-temporarily",
        *DataScheme.accepted_inert_flags,
    )
    needs_configuration: ClassVar[bool] = False
    """Whether the defaults do nothing useful, so that choosing the filter opens its dialog."""

    def apply_to(self, data: Dataset, progress: Progress, class_index: int | None = None) -> Dataset:
        """Return the filtered `data`, with the filter's name and options appended to its relation name.

        Only supervised filters use `class_index`, which defaults to the last attribute.
        """
        return self.apply_step(data, progress, class_index).data

    def apply_step(self, data: Dataset, progress: Progress, class_index: int | None = None) -> FilterStep:
        """Return the result of `apply_to`, together with this filter in WEKA's form and what it did."""
        progress.report_status(f"Applying {self.get_short_name()}")
        indexed_filter, context = (
            self.with_indices(data, progress),
            FilterContext(data, progress, class_index),
        )
        # Java's arithmetic overflows to infinity without a warning, so the filters do too.
        with np.errstate(all="ignore"):
            result = indexed_filter.transform_data(context)
        if result.columns == data.columns and result.weights is data.weights:
            sentence = f"Applied {self.get_short_name()}, which changed nothing"
        else:
            sentence = indexed_filter.describe_effect(context, result)
        relation = result.relation + indexed_filter.format_relation_suffix()
        return FilterStep(replace(result, relation=relation), indexed_filter, sentence)

    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        """Return a sentence with no full stop on how `context.data` became `result`, such as "Removed id"."""
        return f"Applied {self.format_short_text()}"

    def with_class(self, name: str) -> Self:
        """Return this filter with the attribute called `name` as its class, if it is supervised."""
        return self

    def suggest_options(self, data: Dataset) -> Self:
        """Return this filter with options that are likely to suit `data`, for its dialog to start with."""
        return self

    @property
    def needs_class(self) -> bool:
        return ".supervised." in self.weka_name

    def transform_data(self, context: FilterContext) -> Dataset:
        """Return the filtered `context.data`, with its relation name unchanged."""
        raise NotImplementedError

    def format_relation_suffix(self) -> str:
        """Return the text that the filter appends to the relation name, as in WEKA."""
        return f"-{self.weka_name}{''.join(argument.strip() for argument in self.format_arguments())}"

    def select_attributes(self, data: Dataset, types: Container[str]) -> list[int]:
        """Return the ascending indices of the attributes whose type is in `types`.

        If the filter has the options `attributes` and `invert`, they restrict the result.
        """
        indices = list(range(len(data.columns)))
        if hasattr(self, "attributes"):
            indices = self.resolve_range("attributes", data, getattr(self, "invert", False))
        return [index for index in sorted(indices) if data.attributes[index].type in types]

    def map_columns(
        self, context: FilterContext, types: Container[str], transform_column: Callable[[Column], Column]
    ) -> Dataset:
        """Return the data with `transform_column` applied to each column of `select_attributes`."""
        columns, indices = list(context.data.columns), self.select_attributes(context.data, types)
        for done_count, index in enumerate(indices):
            self.report_progress(context, done_count, len(indices))
            columns[index] = transform_column(columns[index])
        return context.data.with_columns(columns)

    def report_progress(self, context: FilterContext, done_count: int, total_count: int) -> None:
        """Raise if cancelled. Report the fraction done, at most about 50 times in `total_count` calls."""
        context.progress.raise_if_cancelled()
        if done_count % (total_count // 50 + 1) == 0:
            context.progress.report_status(f"Applying {self.get_short_name()}", done_count / total_count)


def format_name_list(names: Sequence[str]) -> str:
    """Return `names` as a list for a sentence. A long list ends with the number of the others."""
    if len(names) > _MAX_LISTED_NAMES:
        names = [*names[: _MAX_LISTED_NAMES - 1], f"{len(names) - _MAX_LISTED_NAMES + 1:,} more"]
    return format_list(names) or "nothing"


def format_changed_names(context: FilterContext, result: Dataset) -> str:
    """Return the names of the attributes of `context.data` that `result` has replaced or removed."""
    retained = set(result.columns)
    return format_name_list(
        [column.attribute.name for column in context.data.columns if column not in retained]
    )


def format_retained_rows(context: FilterContext, result: Dataset) -> str:
    return f"{len(result):,} of {format_count(len(context.data), 'row')}"


def declare_attributes_option(default: str = "first-last", label: str = "attributeIndices") -> Any:
    help_text = "The attributes to act on: names, or numbers from 1 as in first-3,5,last."
    return declare_option(default, flag="R", label=label, value_type=OptionType.ATTRIBUTES, help=help_text)


def declare_invert_option(help: str = "Act on the attributes outside the range instead.") -> Any:
    return declare_option(False, flag="V", label="invertSelection", help=help)


@dataclass(frozen=True)
class RangeFilter(Filter):
    """A filter whose only options select the attributes that it acts on."""

    attributes: str = declare_attributes_option()
    invert: bool = declare_invert_option()
