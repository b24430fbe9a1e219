"""The bar that finds and replaces text in the grid."""

from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from assoclab.core.data.cell_search import CellMatch, CellSearch
from assoclab.core.data.edits import Draft
from assoclab.core.text_format import format_count
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.editor.grid import Grid
from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_icon_button, make_row


class SearchBar(QWidget):
    """Searches `grid`. `edit_runner` runs Replace all, and locks the grid meanwhile."""

    def __init__(self, grid: Grid, edit_runner: JobRunner) -> None:
        super().__init__()
        self._grid, self._model, self._edit_runner = grid, grid.draft_model, edit_runner
        self._search_runner = JobRunner(self)
        self.find_field = QLineEdit(placeholderText="Find")
        self.replace_field = QLineEdit(placeholderText="Replace with")
        set_accessible_text(
            self.find_field, "Find", "Part of a label, a whole number or date, or ? for missing"
        )
        set_accessible_text(self.replace_field, "Replace with", "Nothing, or ?, makes the value missing")
        self.whole_cell_box, self.column_box = QCheckBox("Whole cell"), QCheckBox("This attribute only")
        self.next_button = make_button("Next", self.find_next)
        self.replace_button = make_button("Replace", self._replace_cell)
        self.replace_all_button = make_button("Replace all", self._replace_all)
        self.setLayout(
            make_row(
                self.find_field,
                self.next_button,
                self.replace_field,
                self.replace_button,
                self.replace_all_button,
                self.whole_cell_box,
                self.column_box,
                make_icon_button("close", "Close the search", self._close_search),
            )
        )
        self.find_field.textChanged.connect(self._update_buttons)
        self._model.changed.connect(self._search_runner.discard_job)
        self._update_buttons()
        self.hide()

    def open_search(self) -> None:
        self.show()
        self.find_field.setFocus()
        self.find_field.selectAll()

    def find_next(self) -> None:
        search, draft, current = self._get_search(), self._model.draft, self._grid.currentIndex()
        row, column = current.row(), current.column()
        if search.text:
            self._search_runner.start_job(
                lambda progress: search.find_next(draft, row, column, progress), self._show_match
            )

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close_search()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.replace_button if self.replace_field.hasFocus() else self.next_button).click()
        else:
            super().keyPressEvent(event)

    def _get_search(self) -> CellSearch:
        only_column = max(self._grid.currentIndex().column(), 0) if self.column_box.isChecked() else None
        return CellSearch(self.find_field.text(), self.whole_cell_box.isChecked(), only_column)

    def _show_match(self, match: CellMatch | None) -> None:
        if match is None:
            self._model.edit_rejected.emit(f"No cell matches '{self.find_field.text()}'.")
        else:
            self._grid.select_cell(match.row, match.column, take_focus=False)
            self._model.message_posted.emit(f"Found in {format_count(match.match_count, 'cell')}.")

    def _replace_cell(self) -> None:
        search, current, text = self._get_search(), self._grid.currentIndex(), self.replace_field.text()
        if not current.isValid() or self._model.try_edit(
            lambda draft: search.replace_cell(draft, current.row(), current.column(), text)
        ):
            self.find_next()

    def _replace_all(self) -> None:
        search, draft, text = self._get_search(), self._model.draft, self.replace_field.text()
        self._search_runner.discard_job()
        self._edit_runner.start_job(
            lambda progress: search.replace_all(draft, text, progress),
            self._show_replaced,
            on_error=lambda error: self._model.edit_rejected.emit(str(error)),
        )

    def _show_replaced(self, outcome: tuple[Draft, int]) -> None:
        draft, cell_count = outcome
        self._model.push_draft(draft)
        self._model.message_posted.emit(f"Replaced in {format_count(cell_count, 'cell')}.")

    def _update_buttons(self) -> None:
        for button in (self.next_button, self.replace_button, self.replace_all_button):
            button.setEnabled(bool(self.find_field.text()))

    def _close_search(self) -> None:
        self._grid.setFocus()
        self.hide()
