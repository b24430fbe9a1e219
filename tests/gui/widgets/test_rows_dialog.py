import numpy as np
from helpers.gui_driver import get_cell_texts
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.gui.widgets.tables.rows_dialog import show_rows

MIXED_DATA = Dataset(
    "mixed",
    (
        Column.from_dense(Attribute("age", "numeric"), [30, 41.5, np.nan]),
        Column.from_dense(Attribute("<b>x</b>", "nominal", ("=1+1", 'say "日本"')), [0, 1, -1]),
    ),
    3,
)


def test_rows_are_numbered_and_highlighted_attributes_come_first():
    parent = QWidget()
    dialog = show_rows(parent, MIXED_DATA, np.array([1, 2]), "<i>Two</i> rows", highlight=[1])
    assert [(column.title, column.is_highlighted) for column in dialog.table.array_model.columns] == [
        ("No.", False),
        ("<b>x</b>", True),
        ("age", False),
    ]
    assert get_cell_texts(dialog.table) == [["2", 'say "日本"', "41.5"], ["3", "?", "?"]]
    assert dialog.summary.text() == "2 of 3 rows"
    assert dialog.heading.textFormat() == Qt.TextFormat.PlainText


def test_empty_selection_still_shows_the_headers():
    parent = QWidget()
    dialog = show_rows(parent, MIXED_DATA, np.array([], int), "None")
    assert (dialog.table.array_model.rowCount(), dialog.table.array_model.columnCount()) == (0, 3)


def test_copied_cells_are_not_formulas(driver):
    parent = QWidget()
    dialog = show_rows(parent, MIXED_DATA, np.arange(3), "All")
    dialog.table.select_source_index(0)
    driver.press_key(Qt.Key.Key_C, dialog.table, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "No.\tage\t<b>x</b>\n1\t30\t'=1+1\n"


def test_baskets_are_shown_as_item_lists(driver):
    rows_by_item = {0: [0, 2], 3: [0], 7: [0, 2], 19: [1, 2]}
    columns = [
        Column.from_sparse(Attribute(f"i{item}", "nominal", ("t",)), 3, rows, [0] * len(rows))
        for item in range(20)
        for rows in [rows_by_item.get(item, [])]
    ]
    columns.append(MIXED_DATA.columns[0])
    parent = QWidget()
    dialog = show_rows(parent, Dataset("baskets", tuple(columns), 3), np.array([0, 2]), "i7", highlight=[7])
    driver.wait_until_idle()
    assert get_cell_texts(dialog.table) == [["1", "t", "30", "i0, i3"], ["3", "t", "?", "i0, i19"]]


def test_long_header_is_truncated_and_numbers_keep_full_precision(window):
    name = "How often do you shop " * 5
    data = Dataset("r", (Column.from_dense(Attribute(name, "numeric"), [0.1 + 0.2, float("nan")]),), 2)
    column = show_rows(window, data, [0, 1], "Rows").table.array_model.columns[1]
    assert column.title.endswith("…") and column.tooltip == name
    assert [column.format_cell(0), column.format_cell(1)] == ["0.30000000000000004", "?"]
