"""Finds the items of one data set in another, by the names of their attributes and labels."""

import math
import re
from collections.abc import Container

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.boolean_labels import (
    FALSE_LABELS,
    STRICT_FALSE_LABELS,
    STRICT_TRUE_LABELS,
    TRUE_LABELS,
)
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

_NUMBER = r"-?(?:inf|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)"
_INTERVAL_PATTERN = re.compile(rf"'?([(\[])({_NUMBER})-({_NUMBER})([)\]])'?")
_NUMBER_PATTERN = re.compile(_NUMBER)
_BASKET_LABELS = ("t",)
_SINGLE_BIN_LABEL = "'All'"


def match_items(
    items: Items, data: Dataset, required_attributes: Container[int], progress: Progress
) -> Items:
    """Return `items`, with the same indices and names, over the rows of `data`.

    An item that `data` lacks is in no row. Raise DataError if one of `required_attributes`, which index the
    attributes of `items.data`, has numbers in `data` that its labels do not describe.
    """
    columns = []
    # The readers merge `Milk` and `milk`, and each file keeps its own spelling.
    unclaimed_columns = {
        column.attribute.name.casefold(): column
        for column in data.columns
        if column.attribute.name not in items.data.indices_by_name
    }
    for index, attribute in enumerate(items.data.attributes):
        progress.raise_if_cancelled()
        source_index = data.indices_by_name.get(attribute.name)
        source = (
            unclaimed_columns.pop(attribute.name.casefold(), None)
            if source_index is None
            else data.columns[source_index]
        )
        column = None if source is None else _recode_column(attribute, source)
        if source is not None and column is None and index in required_attributes:
            raise DataError(
                f"The attribute '{attribute.name}' has numbers or dates in the other data, but labels such "
                f"as {attribute.labels[0]} in the rules. Apply the filter that made those labels to it first."
            )
        columns.append(_make_missing_column(attribute, len(data)) if column is None else column)
    all_items = Items.from_dataset(data.with_columns(columns))
    return all_items.take(all_items.attributes.searchsorted(items.attributes) + items.labels)


def _recode_column(attribute: Attribute, column: Column) -> Column | None:
    """Return `column` coded with the labels of `attribute`, or None if they cannot describe its values."""
    if not attribute.labels:
        return None
    if not column.attribute.is_coded:
        return _match_numbers(attribute, column)
    codes = _map_labels(attribute, column)
    return column.map_values(attribute, lambda values: codes[values])


def _make_missing_column(attribute: Attribute, row_count: int) -> Column:
    fill = MISSING if attribute.is_coded else math.nan
    return Column.from_sparse(attribute, row_count, np.zeros(0, np.int32), np.zeros(0), fill)


def _map_labels(attribute: Attribute, column: Column) -> ValueArray:
    """Return the label of `attribute` for each code of `column`, and last the label for a missing value.

    A label without a namesake matches another spelling of true or false, so that `milk=t` finds `milk=1`.
    """
    code_by_label = {label: code for code, label in enumerate(attribute.labels)}
    true_code, false_code = (_find_only_label(attribute, labels) for labels in (TRUE_LABELS, FALSE_LABELS))
    is_boolean = _has_boolean_labels(attribute.labels) and _has_boolean_labels(column.texts)
    codes = [
        code_by_label.get(
            text, MISSING if not is_boolean else true_code if text.lower() in TRUE_LABELS else false_code
        )
        for text in column.texts
    ]
    # A basket item is missing where it is absent.
    is_basket_item = is_boolean and column.texts == _BASKET_LABELS
    return np.array([*codes, false_code if is_basket_item else MISSING], np.int32)


def _has_boolean_labels(labels: tuple[str, ...]) -> bool:
    return all(label.lower() in TRUE_LABELS or label.lower() in FALSE_LABELS for label in labels)


def _find_only_label(attribute: Attribute, candidates: Container[str]) -> int:
    """Return the index of the one label of `attribute` that is among `candidates`, or else MISSING."""
    codes = [code for code, label in enumerate(attribute.labels) if label.lower() in candidates]
    return codes[0] if len(codes) == 1 else MISSING


def _match_numbers(attribute: Attribute, column: Column) -> Column | None:
    """Return the numeric `column` coded with the labels of `attribute`, or None if one names no numbers."""
    ranges = [bounds for label in attribute.labels if (bounds := _parse_range(label))]
    if len(ranges) < len(attribute.labels):
        return None
    order = np.argsort([high for _, high in ranges])
    lows, highs = np.array(ranges)[order].T

    def assign_labels(values: ValueArray) -> ValueArray:
        offsets = np.minimum(highs.searchsorted(values), len(highs) - 1)
        return np.where((lows[offsets] <= values) & (values <= highs[offsets]), order[offsets], MISSING)

    return column.map_values(attribute, assign_labels)


def _parse_range(label: str) -> tuple[float, float] | None:
    """Return the least and the greatest number that `label` stands for: a bin, a number, true or false."""
    if label == _SINGLE_BIN_LABEL:
        return -math.inf, math.inf
    if _NUMBER_PATTERN.fullmatch(label):
        return float(label), float(label)
    if label.lower() in STRICT_TRUE_LABELS:
        return math.nextafter(0, 1), math.inf
    if label.lower() in STRICT_FALSE_LABELS:
        return 0, 0
    if not (match := _INTERVAL_PATTERN.fullmatch(label)):
        return None
    low, high = float(match[2]), float(match[3])
    return (
        math.nextafter(low, math.inf) if match[1] == "(" else low,
        math.nextafter(high, -math.inf) if match[4] == ")" else high,
    )
