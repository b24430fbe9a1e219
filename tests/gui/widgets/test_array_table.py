import numpy as np
import pytest

from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable


@pytest.mark.parametrize("is_cleared", [True, False])
def test_columns_can_be_removed_before_the_scroll_bar_is_laid_out(driver, is_cleared):
    table = ArrayTable("Table")
    driver.show_widget(table, (300, 200))
    columns = [
        ArrayColumn(f"Column {index}", str, is_expanding=index < 2, has_two_line_title=True)
        for index in range(6)
    ]
    table.show_rows(columns, np.arange(50))
    if is_cleared:
        table.clear_rows()
    else:
        table.show_rows([ArrayColumn("Only", str, is_expanding=True)], np.arange(1))
    assert table.array_model.columnCount() == (0 if is_cleared else 1)


def test_wrapped_rows_shrink_when_other_columns_are_shown(driver):
    table = driver.show_widget(ArrayTable("Table"), (300, 200))
    table.show_rows([ArrayColumn("Items", lambda _: "milk " * 60, is_expanding=True)], np.arange(3))
    assert table.rowHeight(1) > table.single_row_height
    table.show_rows([ArrayColumn("Number", str)], np.arange(3))
    assert [table.rowHeight(row) for row in range(3)] == [table.single_row_height] * 3


def test_distant_wrapped_row_is_scrolled_into_view(driver):
    table = driver.show_widget(ArrayTable("Table"), (300, 400))
    table.show_rows([ArrayColumn("Items", lambda _: "milk " * 60, is_expanding=True)], np.arange(1000))
    table.setCurrentIndex(index := table.model().index(500, 0))
    assert table.viewport().rect().contains(table.visualRect(index).center())
