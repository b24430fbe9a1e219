"""The mined data as a table to count from."""

import textwrap

import numpy as np

from assoclab.core.explain.document import Table, get_page_range
from assoclab.core.mining.items import Items

_MAX_TABLE_COLUMNS = 8
_MAX_ITEMS_PER_ROW = 40
_HEADING_WIDTH = 10


def get_row_name(items: Items, row: int) -> str:
    """Return the transaction id of `row` if the data has ids, and otherwise its number from 1."""
    row_ids = items.data.row_ids
    return str(row + 1 if row_ids is None else row_ids.decode_value(row_ids.get_value(row)))


def has_only_basket_items(items: Items) -> bool:
    """Return whether no attribute has more than one of `items`."""
    return len(np.unique(items.attributes)) == len(items)


def build_transactions_table(items: Items, start: int = 0) -> Table:
    """Return the page of rows from index `start`: a column for each attribute if few, or else item lists."""
    data, rows = items.data, get_page_range(len(items.data), start)
    if len(data.columns) <= _MAX_TABLE_COLUMNS and not has_only_basket_items(items):
        columns = data.take_rows(np.array(rows)).columns
        cells = [["?" if value is None else str(value) for value in column.to_list()] for column in columns]
        headings = [_wrap_heading(attribute.name) for attribute in data.attributes]
        nowrap_columns = range(1, len(headings) + 1)
    else:
        page_items = items.project_rows(np.array(rows))
        itemsets: list[list[int]] = [[] for _ in rows]
        for item in np.flatnonzero(page_items.counts).tolist():
            for offset in page_items.get_rows(item).tolist():
                itemsets[offset].append(item)
        cells, headings = [[_format_row(items, itemset) for itemset in itemsets]], ["Items"]
        nowrap_columns = range(0)
    row_names = [get_row_name(items, row) for row in rows]
    return Table(("Row", *headings), list(zip(row_names, *cells, strict=True)), {0}, nowrap_columns)


def _wrap_heading(name: str) -> str:
    return textwrap.fill(name, _HEADING_WIDTH, break_long_words=False)


def _format_row(items: Items, itemset: list[int]) -> str:
    omitted_count = len(itemset) - _MAX_ITEMS_PER_ROW
    text = items.format_itemset(itemset[:_MAX_ITEMS_PER_ROW])
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
