"""The table view of the Edit dialog, with cell editing and the clipboard."""

import csv
import io
import re
from itertools import product
from typing import override

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from assoclab.core.data.column import RowIndices
from assoclab.core.formats.cell_escaping import escape_cell, unescape_cell
from assoclab.core.text_format import format_count
from assoclab.gui.preprocess.editor.cell_editor import CellEditor
from assoclab.gui.preprocess.editor.model import DraftModel
from assoclab.gui.widgets.tables.array_model import ModelIndex

_MAX_CELLS_PER_EDIT = 20_000
_MAX_FITTED_COLUMNS = 40
_SAMPLE_ROW_COUNT = 20
_EndEditHint = QAbstractItemDelegate.EndEditHint


class _CellDelegate(QStyledItemDelegate):
    @override
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex) -> QWidget:
        model = index.model()
        assert isinstance(model, DraftModel)
        editor = CellEditor(parent, model.draft.get_attribute(index.column()))
        editor.setProperty("row", index.row())
        return editor

    @override
    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: ModelIndex) -> None:
        assert isinstance(editor, CellEditor)
        model.setData(index, editor.get_value())


class Grid(QTableView):
    table_pasted = Signal(str)
    """The clipboard's text, if it is pasted while the draft has no attributes."""
    transactions_pasted = Signal(str)
    """The clipboard's text, in place of pasting it, if it looks like one basket on each line."""

    def __init__(self, model: DraftModel) -> None:
        super().__init__()
        self.draft_model = model
        self._tab_start_columns: dict[tuple[int, int], int] = {}
        """Maps the (row, column) that Tab has moved to, to the column in which editing of that row began."""
        self.setModel(model)
        self.setItemDelegate(_CellDelegate(self))
        self.setAccessibleName("Rows of the data")
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # With the grid's selection model, a header would iterate over every selected cell on each
            # repaint.
            header.setSelectionModel(QItemSelectionModel(model, self))
            header.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.fit_columns()
        model.changed.connect(self._update_viewports)

    def fit_columns(self) -> None:
        for column in range(min(self.draft_model.columnCount(), _MAX_FITTED_COLUMNS)):
            self.fit_column(column)

    def fit_column(self, column: int) -> None:
        draft = self.draft_model.draft
        texts = [draft.get_text(row, column) for row in range(min(len(draft), _SAMPLE_ROW_COUNT))]
        texts += [draft.get_attribute(column).name, *draft.get_attribute(column).labels[:_SAMPLE_ROW_COUNT]]
        max_width = max(self.fontMetrics().horizontalAdvance(text[:60]) for text in texts)
        self.setColumnWidth(column, min(max(max_width + 28, 90), 240))

    def select_cell(self, row: int, column: int, *, take_focus: bool = True) -> None:
        index = self.draft_model.index(
            min(row, len(self.draft_model.draft)), min(column, self.draft_model.columnCount() - 1)
        )
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if take_focus:
            self.setFocus()

    def get_selected_rows(self) -> RowIndices:
        """Return the indices of the selected rows, excluding the empty last row."""
        is_selected = np.zeros(len(self.draft_model.draft), bool)
        for rows, _ in self._get_selected_blocks():
            is_selected[rows.start : rows.stop] = True
        return np.flatnonzero(is_selected)

    def get_selected_columns(self) -> list[int]:
        return sorted({column for _, columns in self._get_selected_blocks() for column in columns})

    def clear_cells(self) -> None:
        self._fill_selection("")

    def copy_cells(self) -> None:
        rows, columns, draft = self.get_selected_rows(), self.get_selected_columns(), self.draft_model.draft
        if self._check_cell_limit(len(rows) * len(columns)):
            text = io.StringIO()
            lines = ([escape_cell(draft.get_text(row, column)) or "?" for column in columns] for row in rows)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines)
            QApplication.clipboard().setText(text.getvalue())

    def paste_cells(self) -> None:
        if _looks_like_transactions(text := QApplication.clipboard().text()):
            self.transactions_pasted.emit(text)
        else:
            self.paste_text(text)

    def paste_text(self, text: str) -> None:
        """Paste a block at the top left of the selection, appending rows as needed.

        A single value fills the whole selection.
        """
        blocks = self._get_selected_blocks()
        if text and not self.draft_model.columnCount():
            self.table_pasted.emit(text)
            return
        if not text or not blocks or not self._check_cell_limit(text.count("\t") + text.count("\n")):
            return
        try:
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
        except csv.Error:
            self.draft_model.edit_rejected.emit(
                "That cannot be pasted: a quotation mark is out of place, or a cell is too long."
            )
            return
        top, left = min((rows.start, columns.start) for rows, columns in blocks)
        column_count, available_columns = max(map(len, lines)), self.draft_model.columnCount() - left
        if column_count > available_columns:
            self.draft_model.edit_rejected.emit(
                f"The clipboard has {column_count} columns, and there is room for {available_columns} here."
            )
        elif len(lines) == column_count == 1 and top < len(self.draft_model.draft):
            self._fill_selection(unescape_cell(lines[0][0]))
        else:
            cells = [
                (row, column, unescape_cell(cell))
                for row, line in enumerate(lines, top)
                for column, cell in enumerate(line or [""], left)
            ]
            self.draft_model.try_edit(lambda draft: draft.with_cells(cells))

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_cells()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste_cells()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear_cells()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.state() != QTableView.State.EditingState:
                self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def commit_editor(self) -> bool:
        """Commit the open cell editor, if any. Return False if its text is rejected."""
        was_editing = self.state() == QTableView.State.EditingState
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, _EndEditHint.NoHint)
        self.setFocus()
        return not (was_editing and self.draft_model.is_input_rejected)

    @override
    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """After Enter, move down to the column in which tabbing began. After rejected text, do not move."""
        hint = _EndEditHint.NoHint if self.draft_model.is_input_rejected else hint
        current = self.currentIndex()
        is_enter_pressed = hint == _EndEditHint.SubmitModelCache and current.row() == editor.property("row")
        start_column = self._tab_start_columns.get((current.row(), current.column()), current.column())
        super().closeEditor(editor, hint)
        if is_enter_pressed:
            self._tab_start_columns = {}
            self.select_cell(current.row() + 1, start_column)
        elif hint == _EndEditHint.EditNextItem:
            self._tab_start_columns = {(current.row(), current.column() + 1): start_column}

    def _get_selected_blocks(self) -> list[tuple[range, range]]:
        """Return the (rows, columns) of each rectangle of the selection."""
        selection = self.selectionModel().selection()
        blocks = (selection.at(index) for index in range(selection.count()))
        return [
            (range(block.top(), block.bottom() + 1), range(block.left(), block.right() + 1))
            for block in blocks
        ]

    def _fill_selection(self, text: str) -> None:
        row_count = len(self.draft_model.draft)
        blocks = [
            (range(rows.start, min(rows.stop, row_count)), columns)
            for rows, columns in self._get_selected_blocks()
        ]
        if self._check_cell_limit(sum(len(rows) * len(columns) for rows, columns in blocks)):
            cells = [(row, column, text) for block in blocks for row, column in product(*block)]
            self.draft_model.try_edit(lambda draft: draft.with_cells(cells))

    def _check_cell_limit(self, cell_count: int) -> bool:
        """Return True if `cell_count` is within the limit for one edit. Otherwise report an error."""
        if cell_count > _MAX_CELLS_PER_EDIT:
            size = format_count(cell_count, "cell")
            message = f"That is {size}. The grid takes {_MAX_CELLS_PER_EDIT:,} at a time."
            self.draft_model.edit_rejected.emit(message)
        return cell_count <= _MAX_CELLS_PER_EDIT

    def _update_viewports(self) -> None:
        for view in (self, self.horizontalHeader(), self.verticalHeader()):
            view.viewport().update()


def _looks_like_transactions(text: str) -> bool:
    """Return whether `text` has lines of comma-separated items, in different numbers or in braces."""
    lines = [line for line in text.splitlines()[:_SAMPLE_ROW_COUNT] if line.strip()]
    comma_counts = [re.sub(r'"[^"]*"', "", line).count(",") for line in lines]
    if len(lines) < 2 or 2 * comma_counts.count(0) > len(lines):
        return False
    is_in_braces = all(line.rstrip().endswith("}") for line in lines[1:])
    return is_in_braces or ("\t" not in text and len(set(comma_counts)) > 1)
