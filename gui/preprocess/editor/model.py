"""The table model of a Draft, with undo and redo. Typing in its empty last row appends a row."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, override

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor

from assoclab.core.data.cell_text import format_cell
from assoclab.core.data.edits import Draft
from assoclab.core.errors import DataError
from assoclab.gui import theme
from assoclab.gui.widgets.labels import format_tooltip, truncate_text
from assoclab.gui.widgets.tables.array_model import ModelIndex

_MAX_UNDO_STEPS = 1000
_MAX_UNDO_BYTES = 400 * 10**6

# Cached as integers: looking up a Qt enum is slow, and `data` is called seven times per cell.
_DISPLAY_ROLE = int(Qt.ItemDataRole.DisplayRole)
_EDIT_ROLE = int(Qt.ItemDataRole.EditRole)
_TOOLTIP_ROLE = int(Qt.ItemDataRole.ToolTipRole)
_FOREGROUND_ROLE = int(Qt.ItemDataRole.ForegroundRole)
_ALIGNMENT_ROLE = int(Qt.ItemDataRole.TextAlignmentRole)
_TEXT_DEPENDENT_ROLES = (_DISPLAY_ROLE, _EDIT_ROLE, _TOOLTIP_ROLE, _FOREGROUND_ROLE)
_ALIGN_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
_ITEM_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_NO_PARENT = QModelIndex()


class DraftModel(QAbstractTableModel):
    changed = Signal()
    edit_rejected = Signal(str)
    message_posted = Signal(str)

    def __init__(self, draft: Draft, parent: QObject) -> None:
        super().__init__(parent)
        self.draft = draft
        self._row_count, self._column_count = len(draft) + 1, len(draft.columns)
        self.undo_stack: deque[Draft] = deque(maxlen=_MAX_UNDO_STEPS)
        self.redo_stack: list[Draft] = []
        self.is_input_rejected = False

    def try_edit(self, edit: Callable[[Draft], Draft]) -> bool:
        """Push the draft that `edit` returns. On a DataError, emit `edit_rejected` and return False."""
        try:
            self.push_draft(edit(self.draft))
        except DataError as error:
            self.edit_rejected.emit(str(error))
            return False
        return True

    def push_draft(self, draft: Draft) -> None:
        """Make `draft` the current draft, as an undoable step."""
        if draft is not self.draft:
            self.undo_stack.append(self.draft)
            self.redo_stack.clear()
            while _count_bytes(self.undo_stack) > _MAX_UNDO_BYTES:
                self.undo_stack.popleft()
            self._set_draft(draft)

    def undo(self) -> None:
        self.redo_stack.append(self.draft)
        self._set_draft(self.undo_stack.pop())

    def redo(self) -> None:
        self.undo_stack.append(self.draft)
        self._set_draft(self.redo_stack.pop())

    @override
    def rowCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else self._row_count

    @override
    def columnCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return 0 if parent.isValid() else self._column_count

    @override
    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return _ITEM_FLAGS

    @override
    def data(self, index: ModelIndex, role: int = _DISPLAY_ROLE) -> Any:
        if role == _ALIGNMENT_ROLE:
            return _ALIGN_RIGHT if self.draft.get_attribute(index.column()).type == "numeric" else None
        if role not in _TEXT_DEPENDENT_ROLES or index.row() >= len(self.draft):
            return None
        text = self.draft.get_text(index.row(), index.column())
        if role == _FOREGROUND_ROLE:
            return None if text else QColor(theme.get_colors().disabled)
        if role == _DISPLAY_ROLE:
            return truncate_text(text, 200) or "?"
        return text if role == _EDIT_ROLE else format_tooltip(text)

    @override
    def setData(self, index: ModelIndex, value: Any, role: int = _EDIT_ROLE) -> bool:
        column, label_count = index.column(), len(self.draft.get_attribute(index.column()).labels)
        is_unchanged = value == (self.data(index, _EDIT_ROLE) or "")
        is_accepted = is_unchanged or self.try_edit(
            lambda draft: draft.with_cells([(index.row(), column, value)])
        )
        self.is_input_rejected = not is_accepted
        attribute = self.draft.get_attribute(column)
        if len(attribute.labels) > label_count:
            self.message_posted.emit(f"'{attribute.labels[-1]}' is a new label of '{attribute.name}'.")
        return is_accepted

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> Any:
        if role not in (_DISPLAY_ROLE, _TOOLTIP_ROLE):
            return None
        if orientation == Qt.Orientation.Vertical:
            if role == _TOOLTIP_ROLE:
                return None
            return self._format_row_heading(section) if section < len(self.draft) else "New"
        if section >= len(self.draft.columns):
            return None
        attribute = self.draft.get_attribute(section)
        if role == _TOOLTIP_ROLE:
            return format_tooltip(f"{attribute.name}\nDouble-click to rename it or its labels.")
        return f"{truncate_text(' '.join(attribute.name.split()), 28)}\n{attribute.type.capitalize()}"

    def _format_row_heading(self, row: int) -> str:
        """Return the number of `row`, followed by its basket's id if it has one."""
        row_ids, key = self.draft.source.row_ids, int(self.draft.keys[row])
        if row_ids is None or key >= row_ids.size:
            return str(row + 1)
        return f"{row + 1}  ·  {truncate_text(format_cell(row_ids, key), 20)}"

    def _set_draft(self, draft: Draft) -> None:
        """Show `draft` by adding or removing trailing rows and columns. A reset would lose the selection."""
        row_count, column_count = len(draft) + 1, len(draft.columns)
        if column_count < self._column_count:
            self.beginRemoveColumns(_NO_PARENT, column_count, self._column_count - 1)
            self._column_count = column_count
            self.endRemoveColumns()
        if row_count < self._row_count:
            self.beginRemoveRows(_NO_PARENT, row_count, self._row_count - 1)
            self._row_count = row_count
            self.endRemoveRows()
        self.draft = draft
        if column_count > self._column_count:
            self.beginInsertColumns(_NO_PARENT, self._column_count, column_count - 1)
            self._column_count = column_count
            self.endInsertColumns()
        if row_count > self._row_count:
            self.beginInsertRows(_NO_PARENT, self._row_count, row_count - 1)
            self._row_count = row_count
            self.endInsertRows()
        self.changed.emit()


def _count_bytes(drafts: Iterable[Draft]) -> int:
    """Return the total size of the row arrays of `drafts`, counting a shared array once."""
    return sum({id(draft.keys): draft.keys.nbytes for draft in drafts}.values())
