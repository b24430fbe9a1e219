"""The dialog that lists the data rows which a count refers to."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from assoclab.core.array_types import Int64Array
from assoclab.core.data.cell_text import format_cell
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import PlainLabel, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row, resize_within_screen
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable

# With more item attributes than this, they are listed in one column: most cells would be "?".
_MAX_ITEM_COLUMNS = 12


def show_rows(
    parent: QWidget, data: Dataset, rows: RowIndices, title: str, highlight: Sequence[int] = ()
) -> RowsDialog:
    """Show the `rows` of `data`. The attributes whose indices are in `highlight` come first, tinted."""
    dialog = RowsDialog(parent, data, rows, title, highlight)
    open_dialog(dialog)
    return dialog


def show_rows_with_items(
    parent: QWidget,
    items: Items,
    required_items: Sequence[int],
    excluded_items: Sequence[int] = (),
    title: str = "",
) -> RowsDialog:
    """Show the rows that contain all of `required_items`, but not all of `excluded_items`."""
    row_mask = items.get_row_mask(required_items)
    if excluded_items:
        row_mask = row_mask & ~items.get_row_mask(excluded_items)
    title = title or f"Rows that hold {items.format_itemset(required_items)}"
    attributes = items.attributes[[*required_items, *excluded_items]].tolist()
    return show_rows(parent, items.data, np.flatnonzero(row_mask), title, attributes)


class RowsDialog(QDialog):
    def __init__(
        self, parent: QWidget, data: Dataset, rows: RowIndices, title: str, highlight: Sequence[int]
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Rows")
        self.heading = PlainLabel(truncate_text(title, 400), role="heading", wrap=True)
        self.summary = PlainLabel(f"{len(rows):,} of {format_count(len(data), 'row')}", role="muted")
        self.table = ArrayTable("Rows of the data")
        copy_button = make_button(
            "&Copy", self.table.copy_rows, tooltip="Copy the selected rows, or all of them"
        )
        footer = make_row(self.summary, None, copy_button, make_button("Close", self.reject))
        self.setLayout(make_column(self.heading, self.table, footer, grow=self.table, margin=theme.MARGIN))
        resize_within_screen(self, 1040, 560)
        self._load_table(data, np.asarray(rows, np.int64), dict.fromkeys(map(int, highlight)).keys())

    def _load_table(self, data: Dataset, rows: Int64Array, highlight: Collection[int]) -> None:
        """Show the row number and id, the attributes at the indices in `highlight`, and then the others."""
        table_columns = [
            ArrayColumn("No.", lambda row: str(row + 1), is_numeric=True, tooltip="The row's number")
        ]
        table_columns += [] if data.row_ids is None else [_make_table_column(data.row_ids)]
        table_columns += [_make_table_column(data.columns[index], is_highlighted=True) for index in highlight]
        other_columns = [column for index, column in enumerate(data.columns) if index not in highlight]
        item_columns = list(filter(_is_item_column, other_columns))
        if len(item_columns) <= _MAX_ITEM_COLUMNS:
            self.table.show_rows([*table_columns, *map(_make_table_column, other_columns)], rows)
            return
        table_columns += [
            _make_table_column(column) for column in other_columns if not _is_item_column(column)
        ]
        title = "Other items" if highlight else "Items"
        JobRunner(self).start_job(
            lambda progress: _make_basket_column(title, data.with_columns(item_columns), progress),
            lambda basket_column: self.table.show_rows([*table_columns, basket_column], rows),
        )


def _is_item_column(column: Column) -> bool:
    """Return True if `column` is an item of basket data: a nominal attribute with one label."""
    return len(column.attribute.labels) == 1


def _make_table_column(column: Column, *, is_highlighted: bool = False) -> ArrayColumn:
    return ArrayColumn(
        truncate_text(column.attribute.name, 36),
        partial(format_cell, column),
        is_numeric=column.attribute.type == "numeric",
        tooltip=column.attribute.name,
        is_highlighted=is_highlighted,
    )


def _make_basket_column(title: str, data: Dataset, progress: Progress) -> ArrayColumn:
    """Return a column that lists, for each row, the attributes of `data` that are not missing in it."""
    items, item_rows = Items.from_dataset(data), []
    for item in range(len(items)):
        progress.raise_if_cancelled()
        item_rows.append(items.get_rows(item))
    rows = np.concatenate(item_rows)
    item_ids = np.arange(len(items)).repeat(items.counts)[rows.argsort(kind="stable")]
    baskets = ItemLists.from_sizes(np.bincount(rows, minlength=len(data)), item_ids)
    names = [attribute.name for attribute in data.attributes]

    return ArrayColumn(
        title, lambda row_index: ", ".join(names[item] for item in baskets[row_index]), is_expanding=True
    )
