"""The filter that bins numbers at cut points that the user gives."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar, override

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.filters.base import (
    NUMERIC_TYPES,
    OWN_FILTER_PACKAGE,
    Filter,
    FilterContext,
    format_changed_names,
    format_name_list,
)
from assoclab.core.filters.binning import assign_bins
from assoclab.core.option_syntax import normalize_dashes
from assoclab.core.options import Option, OptionType, declare_option
from assoclab.core.text_format import format_count
lazy from assoclab.core.filters.expressions.evaluation import parse_instant


@dataclass(frozen=True)
class DiscretizeAtCuts(Filter):
    """Cuts numbers or dates into bins at your own cut points, and gives the bins your own labels."""

    weka_name: ClassVar[str] = f"{OWN_FILTER_PACKAGE}.DiscretizeAtCuts"
    needs_configuration: ClassVar[bool] = True
    lists_options_alphabetically: ClassVar[bool] = False

    attributes: str = declare_option(
        "",
        flag="R",
        label="attributes",
        value_type=OptionType.ATTRIBUTES,
        help="The numeric or date attributes to cut.",
    )
    cuts: str = declare_option(
        "", flag="P", label="cutPoints", help="In ascending order, such as 25, 45, 65."
    )
    labels: str = declare_option(
        "",
        flag="L",
        label="binLabels",
        help="Optional. One more than the cut points, such as young, middle, senior, old.",
    )
    cuts_start_bins: bool = declare_option(
        False,
        flag="U",
        label="cutStartsBin",
        help="Put a value that equals a cut point in the bin above it, and not in the bin below.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        cuts, labels = _split_list(self.cuts), _split_list(self.labels)
        # A cut that is not a number may be a date, which only the data can tell.
        numbers = [number for number in map(_parse_number, cuts) if number is not None]
        self._check_ascending(numbers)
        if labels and len(labels) != len(cuts) + 1:
            problem = f"needs {format_count(len(cuts) + 1, 'label')}, one for each bin, and has {len(labels)}"
            raise self.get_option("labels").make_error(problem)
        if len(set(labels)) < len(labels):
            raise self.get_option("labels").make_error("has the same label twice")

    @override
    def format_option_hint(self, option: Option, row_count: int) -> str:
        return (
            f"Bins: {format_name_list(self._list_intervals())}."
            if option.name == "cuts" and self.cuts
            else ""
        )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        sentence = (
            f"Cut {format_changed_names(context, result)} at {format_name_list(_split_list(self.cuts))}"
        )
        return f"{sentence} into {format_name_list(_split_list(self.labels))}" if self.labels else sentence

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        if not _split_list(self.cuts):
            raise self.get_option("cuts").make_error("needs at least one cut point")
        if not self.select_attributes(context.data, NUMERIC_TYPES):
            raise self.get_option("attributes").make_error("needs a numeric or date attribute")
        labels = tuple(_split_list(self.labels) or self._list_intervals())

        def cut_column(column: Column) -> Column:
            cuts = self._parse_cuts(column)
            attribute = replace(column.attribute, type="nominal", labels=labels)
            return column.map_values(attribute, lambda values: assign_bins(values, cuts, context.progress))

        return self.map_columns(context, NUMERIC_TYPES, cut_column)

    def _parse_cuts(self, column: Column) -> FloatArray:
        """Return the largest value of each bin but the last, in the units of `column`."""
        cuts = []
        for text in _split_list(self.cuts):
            cut = parse_instant(text, column) if column.attribute.type == "date" else _parse_number(text)
            if cut is None:
                raise self.get_option("cuts").make_error(f"must be numbers separated by commas, not '{text}'")
            cuts.append(cut)
        self._check_ascending(cuts)
        return np.nextafter(cuts, -np.inf) if self.cuts_start_bins else np.array(cuts)

    def _check_ascending(self, cuts: list[float]) -> None:
        if any(low >= high for low, high in pairwise(cuts)):
            raise self.get_option("cuts").make_error(
                "must be in ascending order, with decimals after a point"
            )

    def _list_intervals(self) -> list[str]:
        opening, closing = "[)" if self.cuts_start_bins else "(]"
        return [
            f"{'(' if low == '-inf' else opening}{low}-{high}{')' if high == 'inf' else closing}"
            for low, high in pairwise(["-inf", *_split_list(self.cuts), "inf"])
        ]


def _split_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _parse_number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(normalize_dashes(text))) else None
    except ValueError:
        return None
