"""A bar with the selected pattern's text, and a button for each of its sets of rows."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtWidgets import QPushButton, QWidget

from assoclab.core.associators.pattern_table import PatternTable
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import ElidedLabel, format_menu_text
from assoclab.gui.widgets.layouts import make_button, make_row
from assoclab.gui.widgets.tables.rows_dialog import show_rows


class SelectedPatternBar(QWidget):
    def __init__(self, previous_widget: QWidget) -> None:
        """The buttons follow `previous_widget` in the tab order."""
        super().__init__()
        self._previous_widget = previous_widget
        self.label = ElidedLabel()
        self.buttons: list[QPushButton] = []
        """One for each of the table's `row_queries`."""
        self._table: PatternTable | None = None
        self._selected_index: int | None = None
        self._runner = JobRunner(self)
        self._layout = make_row(self.label, grow=self.label)
        self.setLayout(self._layout)

    def set_table(self, table: PatternTable | None) -> None:
        self._runner.discard_job()
        self._table = table
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.buttons = [
            make_button("", partial(self._show_rows, query_index), tooltip=query.tooltip)
            for query_index, query in enumerate(table.row_queries if table else ())
        ]
        for previous_widget, widget in pairwise([self._previous_widget, *self.buttons]):
            self._layout.addWidget(widget)
            QWidget.setTabOrder(previous_widget, widget)
        self.select_pattern(None)

    def select_pattern(self, index: int | None) -> None:
        table, self._selected_index = self._table, index
        if not table:
            self.label.setText("")
            return
        if index is None:
            self.label.setText(f"Select a {table.noun} to see its rows.")
        else:
            texts = (column.format_texts(np.array([index]))[0] for column in table.text_columns)
            self.label.setText(" ==> ".join(texts))
        for button, query in zip(self.buttons, table.row_queries, strict=True):
            count = 0 if index is None else int(query.counts[index])
            button.setText(format_menu_text(query.title) + ("" if index is None else f" ({count:,})"))
            button.setEnabled(count > 0)

    def show_first_rows(self) -> None:
        """Show the selected pattern's first set of rows that is not empty."""
        if button := next(filter(QPushButton.isEnabled, self.buttons), None):
            button.click()

    def _show_rows(self, query_index: int) -> None:
        table, index = self._table, self._selected_index
        assert table and index is not None
        self._runner.start_job(
            partial(table.row_queries[query_index].find_rows, index),
            lambda selected: show_rows(
                self, table.data, selected.rows, selected.heading, selected.attributes
            ),
        )
