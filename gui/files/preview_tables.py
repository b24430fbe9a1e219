"""Fills the import dialog's two tables: the cells of the file, and the data that results from them."""

import numpy as np

from assoclab.core.data.cell_text import format_cell
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.formats.tables.preview import Preview
from assoclab.core.formats.tables.source import Row
from assoclab.core.text_format import format_count, make_natural_key
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable

LAYOUT_NAMES = {
    "table": "Table",
    "basket": "Baskets, one a line",
    "long": "Long: one item a row",
    "onehot": "One-hot: a column an item",
}
_MAX_ROWS = 100
_MAX_COLUMNS = 500
_MAX_CELL_LENGTH = 400


def show_cells(table: ArrayTable, rows: dict[int, Row], line_heading: str) -> None:
    """Show the raw cells of `rows`, which are keyed by line number, after a column of those numbers."""
    line_numbers = list(rows)[:_MAX_ROWS]
    column_count = max((len(rows[line_number]) for line_number in line_numbers), default=0)

    def create_cell_column(index: int) -> ArrayColumn:
        return ArrayColumn(
            str(index + 1),
            lambda line_number: _format_preview_text("".join(rows[line_number][index : index + 1])),
        )

    columns = [
        ArrayColumn(line_heading, str),
        *map(create_cell_column, range(min(column_count, _MAX_COLUMNS))),
    ]
    table.show_rows(columns, np.array(line_numbers, np.int64))


def show_preview_data(table: ArrayTable, preview: Preview) -> None:
    """Show the data of `preview` as a table or as baskets. Clear `table` if there is none."""
    if preview.plan and preview.data is not None:
        (_show_table if preview.plan.layout == "table" else _show_baskets)(table, preview.data)
    else:
        table.clear_rows()


def format_preview_size(preview: Preview) -> str:
    """Return the size of the data if `preview` has the whole file. Otherwise, say that it has not."""
    if not preview.plan or preview.data is None:
        return ""
    if preview.is_partial:
        return "The preview is of the first rows only."
    row_noun, column_noun = ("row", "attribute") if preview.plan.layout == "table" else ("basket", "item")
    return (
        f"{format_count(len(preview.data), row_noun)}, {format_count(len(preview.data.columns), column_noun)}"
    )


def _show_table(table: ArrayTable, data: Dataset) -> None:
    table.show_rows(
        [*map(_create_value_column, data.columns[:_MAX_COLUMNS])], np.arange(min(len(data), _MAX_ROWS))
    )


def _show_baskets(table: ArrayTable, data: Dataset) -> None:
    baskets: list[list[str]] = [[] for _ in range(min(len(data), _MAX_ROWS))]
    for column in data.columns:
        for row in column.find_rows(0)[:_MAX_ROWS].tolist():
            if row < len(baskets):
                baskets[row].append(column.attribute.name)
    for basket in baskets:
        basket.sort(key=make_natural_key)
    row_ids = data.row_ids
    columns = [
        ArrayColumn(
            "Basket", lambda row: _format_preview_text(format_cell(row_ids, row)) if row_ids else str(row + 1)
        ),
        ArrayColumn("Size", lambda row: str(len(baskets[row]))),
        ArrayColumn("Items", lambda row: _format_preview_text("  ·  ".join(baskets[row])), is_expanding=True),
    ]
    table.show_rows(columns, np.arange(len(baskets)))


def _create_value_column(column: Column) -> ArrayColumn:
    name, attribute_type = column.attribute.name, column.attribute.type
    heading = f"{truncate_text(_format_preview_text(name), 40)}\n{attribute_type}"
    return ArrayColumn(heading, lambda row: _format_preview_text(format_cell(column, row)), tooltip=name)


def _format_preview_text(text: str) -> str:
    return truncate_text(text, _MAX_CELL_LENGTH).replace("\n", " ↵ ")
