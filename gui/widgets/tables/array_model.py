"""A read-only table model over arrays. It formats only the cells that are painted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from assoclab.core.array_types import Int64Array
from assoclab.gui import theme
from assoclab.gui.widgets.labels import format_tooltip

type ModelIndex = QModelIndex | QPersistentModelIndex

# Cached as integers: looking up a Qt enum is slow, and `data` is called seven times per cell.
_DISPLAY_ROLE = int(Qt.ItemDataRole.DisplayRole)
_TOOLTIP_ROLE = int(Qt.ItemDataRole.ToolTipRole)
_ALIGNMENT_ROLE = int(Qt.ItemDataRole.TextAlignmentRole)
_BACKGROUND_ROLE = int(Qt.ItemDataRole.BackgroundRole)
_DECORATION_ROLE = int(Qt.ItemDataRole.DecorationRole)
_WARNING_ROLES = _DECORATION_ROLE, _TOOLTIP_ROLE, int(Qt.ItemDataRole.AccessibleDescriptionRole)
_ALIGN_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_ALIGN_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


@dataclass(frozen=True)
class ArrayColumn:
    title: str
    format_cell: Callable[[int], str]
    """Returns the cell's text for an index into the source arrays."""
    is_numeric: bool = False
    tooltip: str = ""
    sort_key: str = ""
    """The key to sort by when the header is clicked, or "" if the column is not sortable."""
    is_expanding: bool = False
    """If True, the column takes a part of the width that the other columns leave."""
    is_highlighted: bool = False
    has_two_line_title: bool = False
    """If True, the title is split into two lines, to leave more width for the expanding columns."""
    get_item_names: Callable[[int], Sequence[str]] | None = None
    """Returns the items that a cell lists. They are painted as chips, and `format_cell` is what is copied."""
    get_warning: Callable[[int], str] | None = None
    """Returns the tooltip of a cell that gets a warning icon and tint, or "" for any other."""

    @property
    def header_text(self) -> str:
        return "\n".join(self.title.rsplit(" ", 1)) if self.has_two_line_title else self.title


class ArrayModel(QAbstractTableModel):
    """Row `i` shows element `source_indices[i]` of the arrays. To sort or filter, set other indices."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.columns: Sequence[ArrayColumn] = ()
        self.source_indices: Int64Array = np.zeros(0, np.int64)

    def set_rows(self, columns: Sequence[ArrayColumn], source_indices: Int64Array) -> None:
        self.beginResetModel()
        self.columns, self.source_indices = columns, source_indices
        self.endResetModel()

    def clear_rows(self) -> None:
        self.set_rows((), np.zeros(0, np.int64))

    def find_row(self, source_index: int | None) -> int | None:
        """Return the row that shows `source_index`, or None."""
        rows = np.flatnonzero(self.source_indices == (-1 if source_index is None else source_index))
        return int(rows[0]) if len(rows) else None

    @override
    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.source_indices)

    @override
    def columnCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.columns)

    @override
    def data(self, index: ModelIndex, role: int = _DISPLAY_ROLE) -> Any:
        if role == _ALIGNMENT_ROLE:
            return _ALIGN_RIGHT if self.columns[index.column()].is_numeric else _ALIGN_LEFT
        if role == _BACKGROUND_ROLE and (
            self.columns[index.column()].is_highlighted or self._get_warning(index)
        ):
            return QColor(theme.get_colors().warning_tint)
        if role in _WARNING_ROLES and (warning := self._get_warning(index)):
            if role == _DECORATION_ROLE:
                return theme.load_icon("warning")
            return format_tooltip(warning) if role == _TOOLTIP_ROLE else warning
        if role not in (_DISPLAY_ROLE, _TOOLTIP_ROLE) or not index.isValid():
            return None
        column = self.columns[index.column()]
        text = column.format_cell(int(self.source_indices[index.row()]))
        if role == _DISPLAY_ROLE:
            return text
        return None if column.is_numeric else format_tooltip(text)

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> Any:
        if (
            role not in (_DISPLAY_ROLE, _TOOLTIP_ROLE, _ALIGNMENT_ROLE)
            or orientation == Qt.Orientation.Vertical
        ):
            return None
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _ALIGNMENT_ROLE:
            return _ALIGN_RIGHT if column.is_numeric else _ALIGN_LEFT
        return column.header_text if role == _DISPLAY_ROLE else format_tooltip(column.tooltip or column.title)

    def _get_warning(self, index: ModelIndex) -> str:
        get_warning = self.columns[index.column()].get_warning if index.isValid() else None
        return get_warning(int(self.source_indices[index.row()])) if get_warning else ""
