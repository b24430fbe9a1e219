"""The filter that groups the rows of a sales log into baskets."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.cell_text import format_value
from assoclab.core.data.column import MISSING, Column, RowIndices, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import build_item_columns, renumber_keys
from assoclab.core.data.ranges import format_names
from assoclab.core.data.weights import check_unweighted
from assoclab.core.errors import DataError
from assoclab.core.filters.base import INSTANCE_FILTER_PACKAGE, Filter, FilterContext, format_name_list
from assoclab.core.filters.binning import find_value_indices
from assoclab.core.filters.limits import BYTES_PER_COLUMN, check_memory_growth
from assoclab.core.filters.to_binary import require_unique_names
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_SAMPLE_ROW_COUNT = 20_000
_MAX_SAMPLE_COLUMNS = 100
# A column with at least this fraction of the best one's score is as good a candidate.
_CLOSE_SCORE_FRACTION = 0.9


@dataclass(frozen=True)
class Denormalize(Filter):
    """Groups a table with one item on each row, such as a sales log, into baskets.

    Rows with the same key form a basket, wherever they are in the table. The key becomes the basket's id.
    """

    weka_name: ClassVar[str] = f"{INSTANCE_FILTER_PACKAGE}.Denormalize"
    # In WEKA these select how baskets are stored.
    accepted_inert_flags: ClassVar[tuple[str, ...]] = ("-B", "-S", *Filter.accepted_inert_flags)
    needs_configuration: ClassVar[bool] = True
    lists_options_alphabetically: ClassVar[bool] = False

    keys: str = declare_option(
        "first",
        flag="G",
        label="groupingAttribute",
        value_type=OptionType.ATTRIBUTES,
        help="The key of a basket, such as the invoice number, or the customer and the date.",
    )
    items: str = declare_option(
        "",
        flag="I",
        label="itemAttributes",
        value_type=OptionType.ATTRIBUTES,
        help="The attribute that names the item. If empty, every other nominal or string attribute.",
    )
    quantity: str = declare_option(
        "",
        flag="Q",
        label="quantityAttribute",
        value_type=OptionType.ATTRIBUTE,
        help="Optional. Rows where it is 0 or less, such as returns, are left out.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.keys:
            raise self.get_option("keys").make_error("needs at least one attribute")

    @override
    def suggest_options(self, data: Dataset) -> Self:
        """Guess the key, the item and the quantity from the first rows of `data`."""
        sample = data.with_columns(data.columns[:_MAX_SAMPLE_COLUMNS])
        sample = sample.take_rows(np.arange(min(len(data), _SAMPLE_ROW_COUNT)))
        if len(sample) < 2 or len(sample.columns) < 2:
            return self
        names, key = list(sample.indices_by_name), _guess_key(sample)
        return replace(
            self,
            keys=format_names([key], names),
            items=format_names(_guess_item(sample, key), names),
            quantity=format_names(_guess_quantity(data, key), names),
        )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        data = context.data
        keys, items = (
            format_name_list([data.attributes[index].name for index in indices])
            for indices in (self.resolve_range("keys", data), self._select_item_attributes(data))
        )
        sentence = f"Grouped the rows by {keys} into {format_count(len(result), 'basket')} of {items}"
        if not self.quantity:
            return sentence
        quantity = data.attributes[self.resolve_attribute("quantity", data)].name
        return f"{sentence}, without the rows where {quantity} is 0 or less"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        data, progress = context.data, context.progress
        check_unweighted(data)
        key_columns = [data.columns[index] for index in self.resolve_range("keys", data)]
        item_columns = [data.columns[index] for index in self._select_item_attributes(data)]
        rows = self._select_rows(context, key_columns, item_columns)
        basket_indices: RowIndices = np.zeros(len(rows), np.intp)
        for column in key_columns:
            progress.raise_if_cancelled()
            codes, distinct = _encode_values(column, rows)
            # A compound key is a mixed-radix number, renumbered after each column so that it cannot overflow.
            basket_indices = renumber_keys(basket_indices * len(distinct) + codes)
        basket_count = int(basket_indices.max()) + 1
        columns: list[Column] = []
        for column in item_columns:
            codes, distinct = _encode_values(column, rows)
            item_count = len(columns) + len(distinct)
            check_memory_growth(
                item_count * BYTES_PER_COLUMN, f"{item_count:,} items", "Choose other item attributes."
            )
            prefix = f"{column.attribute.name}_" if len(item_columns) > 1 else ""
            names = [prefix + text for text in _format_values(column, distinct)]
            columns += build_item_columns(basket_indices, codes, names, basket_count, progress)
        key_rows = np.empty(basket_count, np.intp)
        key_rows[basket_indices] = rows
        row_ids = _build_row_ids(key_columns, key_rows)
        return require_unique_names(Dataset(data.relation, tuple(columns), basket_count, row_ids=row_ids))

    def _select_item_attributes(self, data: Dataset) -> list[int]:
        if self.items:
            return self.resolve_range("items", data)
        others = self.resolve_range("keys", data, invert=True)
        if not (indices := [index for index in others if data.attributes[index].is_coded]):
            raise self.get_option("items").make_error("must be given, since no other attribute has labels")
        return indices

    def _select_rows(
        self, context: FilterContext, key_columns: list[Column], item_columns: list[Column]
    ) -> RowIndices:
        """Return the rows that have a key, an item and no quantity of 0 or less, and log how many do not."""
        exclusions = {f"with no {column.attribute.name}": _find_missing(column) for column in key_columns}
        exclusions["with no item"] = np.logical_and.reduce([_find_missing(column) for column in item_columns])
        if self.quantity:
            column = context.data.columns[self.resolve_attribute("quantity", context.data)]
            if column.attribute.type != "numeric":
                raise self.get_option("quantity").make_error(
                    f"must be numeric, and '{column.attribute.name}' is not"
                )
            exclusions[f"whose {column.attribute.name} is 0 or less"] = column.to_array() <= 0
        for reason, is_excluded in exclusions.items():
            if count := int(np.count_nonzero(is_excluded)):
                context.progress.log_message(f"Denormalize left out {format_count(count, 'row')} {reason}.")
        if not len(rows := np.flatnonzero(~np.logical_or.reduce(list(exclusions.values())))):
            raise DataError("No row has both a key and an item, so there would be no baskets.")
        return rows


def _find_missing(column: Column) -> ValueArray:
    return column.is_missing(column.to_array())


def _encode_values(column: Column, rows: RowIndices) -> tuple[RowIndices, ValueArray]:
    """Return (codes, distinct): the values of `column` at `rows` as indices into `distinct`, or MISSING."""
    values = column.to_array()[rows]
    if column.attribute.is_coded:
        return values.astype(np.intp), np.arange(len(column.texts))
    distinct = np.unique(values[~np.isnan(values)])
    return np.where(np.isnan(values), MISSING, find_value_indices(values, distinct, Progress())), distinct


def _format_values(column: Column, values: ValueArray) -> list[str]:
    if column.attribute.is_coded:
        return [column.texts[code] for code in values.tolist()]
    if column.attribute.type == "numeric":
        return [repr(number).removesuffix(".0") for number in values.tolist()]
    return [format_value(column, value) for value in values.tolist()]


def _build_row_ids(key_columns: list[Column], key_rows: RowIndices) -> Column:
    """Return the string column of basket ids, given one of each basket's rows in `key_rows`."""
    parts = []
    for column in key_columns:
        codes, distinct = _encode_values(column, key_rows)
        parts.append(np.array(_format_values(column, distinct), object)[codes].tolist())
    name = ", ".join(column.attribute.name for column in key_columns)
    texts = list(map(", ".join, zip(*parts, strict=True)))
    return Column.from_dense(Attribute(name, "string"), np.arange(len(texts)), texts)


def _guess_key(sample: Dataset) -> int:
    """Return the index of the attribute with the most values that repeat in the next row."""
    scores = []
    for column in sample.columns:
        values = column.to_array()
        is_repeat = (values[1:] == values[:-1]) & ~column.is_missing(values[1:])
        scores.append(len(np.unique(values[1:][is_repeat])) * is_repeat.mean())
    return next(index for index, score in enumerate(scores) if score >= _CLOSE_SCORE_FRACTION * max(scores))


def _guess_item(sample: Dataset, key_index: int) -> list[int]:
    """Return the attribute that changes most often inside a basket, preferring long labels to codes."""
    keys = sample.columns[key_index].to_array()
    scores = {
        index: np.count_nonzero((np.diff(column.to_array()) != 0) & (keys[1:] == keys[:-1]))
        for index, column in enumerate(sample.columns)
        if index != key_index and (column.attribute.is_coded or len(sample.columns) == 2)
    }
    close = [
        index for index, score in scores.items() if score >= _CLOSE_SCORE_FRACTION * max(scores.values())
    ]
    return sorted(close, key=lambda index: -np.mean([0, *map(len, sample.columns[index].texts[:100])]))[:1]


def _guess_quantity(data: Dataset, key_index: int) -> list[int]:
    """Return the first attribute of whole numbers that are mostly positive and sometimes negative."""
    for index, column in enumerate(data.columns[:_MAX_SAMPLE_COLUMNS]):
        if index != key_index and column.attribute.type == "numeric":
            values = column.to_array()
            if 0 < np.count_nonzero(values < 0) < len(values) / 4 and not (values % 1 > 0).any():
                return [index]
    return []
