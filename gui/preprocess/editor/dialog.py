"""The Edit dialog: the grid, its commands, and OK and Cancel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QToolButton, QWidget

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.edits import Draft
from assoclab.core.formats import load
from assoclab.core.progress import Progress
from assoclab.core.project.edit_steps import make_edit_step
from assoclab.core.project.steps import Step
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.editor.attribute_dialog import NewAttributeDialog, RenameDialog
from assoclab.gui.preprocess.editor.grid import Grid
from assoclab.gui.preprocess.editor.model import DraftModel
from assoclab.gui.preprocess.editor.search_bar import SearchBar
from assoclab.gui.widgets.dialogs import ask_question, open_dialog
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, format_tooltip, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row


class EditDialog(QDialog):
    """Edits a draft of `data`. OK calls `on_accepted` with the new data and its step."""

    transactions_pasted = Signal(str)
    """Pasted text that the user wants opened as transactions. The dialog has closed, with no edits."""

    def __init__(
        self, parent: QWidget, data: Dataset, on_accepted: Callable[[Dataset, Step], object]
    ) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Edit" if data.columns else "New data set")
        self.resize(parent.window().size() * 0.9)
        self._on_accepted = on_accepted
        self._initial_draft = Draft.from_dataset(data)
        self._runner = JobRunner(self)
        self.model = DraftModel(self._initial_draft, self)
        self.grid = Grid(self.model)
        self.search_bar = SearchBar(self.grid, self._runner)
        self.relation_field = QLineEdit(maxLength=2**30)
        self.relation_field.setText(data.relation)
        self.relation_field.setCursorPosition(0)
        set_accessible_text(self.relation_field, "Relation")
        self.message_label = ElidedLabel()
        self.ok_button = make_button(
            "OK", self.accept, role="primary", tooltip="Keep the changes (Ctrl+Enter)"
        )
        self.ok_button.setShortcut(QKeySequence("Ctrl+Return"))
        # A click must not take the focus from the cell editor, so that `accept` can refuse an invalid value.
        self.ok_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.cancel_button = make_button("Cancel", self.reject)
        self.commands: dict[str, QAction] = {}
        self._build_layout()
        self.grid.horizontalHeader().sectionDoubleClicked.connect(self._rename_attribute)
        self.grid.selectionModel().selectionChanged.connect(self._update_enabled_state)
        self.grid.table_pasted.connect(self._load_pasted_table)
        self.grid.transactions_pasted.connect(self._offer_transactions)
        self.model.changed.connect(self._show_size)
        self.model.message_posted.connect(self._show_message)
        self.model.edit_rejected.connect(self._show_error)
        self._runner.busy_changed.connect(self._on_busy_changed)
        self.grid.select_cell(0, 0)
        self._show_size()

    @property
    def is_modified(self) -> bool:
        return (
            self.model.draft is not self._initial_draft
            or self.relation_field.text() != self._initial_draft.source.relation
        )

    @override
    def accept(self) -> None:
        if not self.grid.commit_editor():
            return
        if not self.is_modified:
            super().accept()
            return
        draft, relation = self.model.draft, self.relation_field.text()
        self._runner.start_job(
            partial(_apply_draft, draft, self._initial_draft.source, relation),
            self._accept_data,
            on_error=lambda error: self._show_error(str(error)),
        )

    @override
    def reject(self) -> None:
        self.grid.commit_editor()
        if self._runner.is_busy:
            self._runner.discard_job()
        elif self.is_modified:
            choices = {"&Keep changes": self.accept, "&Discard changes": super().reject}
            ask_question(self, "Keep the changes that you made in the grid?", choices)
        else:
            super().reject()

    def _build_layout(self) -> None:
        make_tool = self._make_tool_button
        find_button = make_tool("Find and replace", self.search_bar.open_search, "Ctrl+F")
        toolbar = make_row(
            make_tool("Undo", self.model.undo, "Ctrl+Z"),
            make_tool("Redo", self.model.redo, QKeySequence.StandardKey.Redo),
            None,
            make_tool("Add row", self._add_row, "Ctrl+N"),
            make_tool("Delete rows", self._delete_rows, "Ctrl+D"),
            None,
            make_tool("Add attribute...", self._add_attribute, "Ctrl+T"),
            make_tool("Rename...", lambda: self._rename_attribute(self._current_column), "Ctrl+R"),
            make_tool("Delete attribute", self._delete_attribute, "Ctrl+Shift+D"),
            None,
            make_tool("Sort up", lambda: self._sort_rows(descending=False), "Ctrl+U"),
            make_tool("Sort down", lambda: self._sort_rows(descending=True), "Ctrl+Shift+U"),
        )
        for text, callback in (
            ("Copy", self.grid.copy_cells),
            ("Paste", self.grid.paste_cells),
            ("Clear", self.grid.clear_cells),
        ):
            self.grid.addAction(text).triggered.connect(callback)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.grid.addActions(
            [action for text, action in self.commands.items() if text not in ("Undo", "Redo")]
        )
        label = PlainLabel("&Relation")
        label.setBuddy(self.relation_field)
        relation_row = make_row(label, self.relation_field, find_button, grow=self.relation_field)
        self._body = make_panel(
            make_column(relation_row, toolbar, self.search_bar, self.grid, grow=self.grid)
        )
        footer = make_row(self.message_label, self.ok_button, self.cancel_button, grow=self.message_label)
        self.setLayout(make_column(self._body, footer, grow=self._body, margin=theme.MARGIN))

    def _make_tool_button(
        self, text: str, callback: Callable[[], object], shortcut: str | QKeySequence.StandardKey
    ) -> QToolButton:
        def run_command() -> None:
            if self.grid.commit_editor() and action.isEnabled():
                callback()

        self.commands[text] = action = QAction(text, self)
        action.setIconText(text)
        action.setShortcut(QKeySequence(shortcut))
        action.setToolTip(format_tooltip(action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)))
        action.triggered.connect(run_command)
        tool_button = QToolButton()
        tool_button.setDefaultAction(action)
        tool_button.setAccessibleName(text)
        return tool_button

    @property
    def _current_column(self) -> int:
        return max(self.grid.currentIndex().column(), 0)

    def _add_row(self) -> None:
        row_index = min(self.grid.currentIndex().row() + 1, len(self.model.draft))
        self.model.push_draft(self.model.draft.with_new_rows(row_index))
        self.grid.select_cell(row_index, self._current_column)

    def _delete_rows(self) -> None:
        rows, column_index = self.grid.get_selected_rows(), self._current_column
        self.grid.clearSelection()
        self.model.push_draft(self.model.draft.without_rows(rows))
        self.grid.select_cell(int(rows[0]), column_index)
        self._show_message(f"Deleted {format_count(len(rows), 'row')}. {len(self.model.draft):,} left.")

    def _add_attribute(self) -> None:
        def add_attribute(attribute: Attribute) -> None:
            column_index = self.model.columnCount()
            self.model.push_draft(self.model.draft.with_new_attribute(attribute))
            self.grid.fit_column(column_index)
            self.grid.select_cell(0, column_index if len(self.model.draft) else 0)

        open_dialog(NewAttributeDialog(self, add_attribute))

    def _rename_attribute(self, column_index: int) -> None:
        def apply_rename(attribute: Attribute) -> None:
            self.model.push_draft(self.model.draft.with_attribute(column_index, attribute))
            self.grid.fit_column(column_index)

        open_dialog(RenameDialog(self, self.model.draft.get_attribute(column_index), apply_rename))

    def _delete_attribute(self) -> None:
        row_index, column_index = self.grid.currentIndex().row(), self._current_column
        name = self.model.draft.get_attribute(column_index).name
        self.model.push_draft(self.model.draft.without_attribute(column_index))
        self.grid.select_cell(row_index, column_index)
        self._show_message(f"Deleted the attribute '{name}'.")

    def _sort_rows(self, *, descending: bool) -> None:
        draft, column_index = self.model.draft, self._current_column

        def show_sorted(sorted_draft: Draft) -> None:
            self.model.push_draft(sorted_draft)
            self.grid.select_cell(0, column_index)
            self._show_message(f"Sorted by '{draft.get_attribute(column_index).name}'.")

        self._runner.start_job(
            lambda progress: draft.sort_rows(column_index, progress, descending=descending), show_sorted
        )

    def _offer_transactions(self, text: str) -> None:
        """Ask whether to open `text` as a new data set, unless that would discard edits."""

        def open_transactions() -> None:
            self.done(QDialog.DialogCode.Rejected)
            self.transactions_pasted.emit(text)

        if self.is_modified:
            self.grid.paste_text(text)
        else:
            choices = {
                "&Open as transactions": open_transactions,
                "&Paste into the grid": lambda: self.grid.paste_text(text),
            }
            ask_question(self, "This text looks like transactions, one on each line.", choices)

    def _load_pasted_table(self, text: str) -> None:
        def show_table(data: Dataset) -> None:
            self.model.push_draft(Draft.from_dataset(data))
            self.grid.fit_columns()
            self.grid.select_cell(0, 0)

        self._runner.start_job(
            partial(_read_table, text), show_table, on_error=lambda error: self._show_error(str(error))
        )

    def _accept_data(self, outcome: tuple[Dataset, Step]) -> None:
        self._on_accepted(*outcome)
        super().accept()

    def _on_busy_changed(self, is_busy: bool) -> None:
        self._body.setEnabled(not is_busy)
        self.ok_button.setEnabled(not is_busy)
        if is_busy:
            self._show_message("Working…")
        else:
            self.grid.setFocus()
            self._show_size()

    def _show_size(self) -> None:
        draft = self.model.draft
        if not draft.columns:
            self.search_bar.hide()
            self._show_message(
                "Begin with Add attribute, or paste a table whose first row names the attributes."
            )
        else:
            self._show_message(
                f"{_format_size(draft)}. Type in a cell to change it, or in the last row to add one."
            )
        self._update_enabled_state()

    def _update_enabled_state(self) -> None:
        for command in self.commands.values():
            command.setEnabled(bool(self.model.draft.columns))
        self.commands["Add attribute..."].setEnabled(True)
        self.commands["Undo"].setEnabled(bool(self.model.undo_stack))
        self.commands["Redo"].setEnabled(bool(self.model.redo_stack))
        self.commands["Delete rows"].setEnabled(len(self.grid.get_selected_rows()) > 0)

    def _show_message(self, text: str, role: theme.Role = "muted") -> None:
        self.message_label.setText(text)
        theme.set_role(self.message_label, role)

    def _show_error(self, text: str) -> None:
        self._show_message(text, "error")


def _apply_draft(draft: Draft, original: Dataset, relation: str, progress: Progress) -> tuple[Dataset, Step]:
    """Return the data of `draft`, and the step from `original` to it."""
    data = draft.to_dataset(relation, progress)
    if draft.source is not original:
        return data, Step(f"Pasted a table: {_format_size(draft)}")
    return data, make_edit_step(draft, relation)


def _read_table(text: str, progress: Progress) -> Dataset:
    """Parse `text` through a temporary file, so that types and missing values are inferred as for a file."""
    with TemporaryDirectory() as directory:
        (path := Path(directory, "clipboard.txt")).write_text(text, "utf-8", "replace", newline="")
        return load(path, layout="table", header_row=1, progress=progress)


def _format_size(draft: Draft) -> str:
    return f"{format_count(len(draft), 'instance')}, {format_count(len(draft.columns), 'attribute')}"
