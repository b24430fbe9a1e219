"""A searchable table of items, each of which can be checked for the premise or for the consequent."""

from typing import Any, override

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from assoclab.core.analysis.filtering import match_item_names
from assoclab.core.array_types import Int64Array
from assoclab.core.mining.items import Items
from assoclab.gui.widgets.labels import format_tooltip, set_accessible_text
from assoclab.gui.widgets.tables.array_model import ModelIndex
from assoclab.gui.widgets.tables.list_table import ListTable

# Column indices. The first two also identify the side of a rule.
PREMISE, CONSEQUENT, NAME, COUNT = range(4)
SIDE_TITLES = "Premise", "Consequent"
_Role = Qt.ItemDataRole
_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _ItemModel(QAbstractTableModel):
    """One row for each of `visible_items`. `side_by_item` maps each checked item to PREMISE or CONSEQUENT."""

    def __init__(self, items: Items, side_by_item: dict[int, int], side_titles: tuple[str, str]) -> None:
        super().__init__()
        self._titles = (*side_titles, "Item", "Rows")
        self.items, self.side_by_item = items, side_by_item
        self.visible_items: Int64Array = np.zeros(0, np.int64)

    @override
    def rowCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.visible_items)

    @override
    def columnCount(self, parent: ModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._titles)

    @override
    def data(self, index: ModelIndex, role: int = _Role.DisplayRole) -> Any:
        item, column = int(self.visible_items[index.row()]), index.column()
        if column == COUNT:
            if role == _Role.DisplayRole:
                return f"{self.items.counts[item]:,}"
            return _ALIGN_RIGHT if role == _Role.TextAlignmentRole else None
        name = self.items.get_display_name(item)
        if column == NAME:
            if role == _Role.DisplayRole:
                return name
            return format_tooltip(name) if role == _Role.ToolTipRole else None
        if role == _Role.CheckStateRole:
            return Qt.CheckState.Checked if self.side_by_item.get(item) == column else Qt.CheckState.Unchecked
        return f"{self._titles[column]}: {name}" if role == _Role.AccessibleTextRole else None

    @override
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole and section == COUNT:
            return _ALIGN_RIGHT
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._titles[section]
        return None


class ItemPicker(ListTable):
    """A click anywhere in a check box's cell toggles it. A click on a name toggles the consequent."""

    changed = Signal()

    def __init__(
        self,
        items: Items,
        premise: tuple[int, ...],
        consequent: tuple[int, ...],
        side_titles: tuple[str, str] = SIDE_TITLES,
    ) -> None:
        super().__init__("Items")
        self.item_model = _ItemModel(
            items, dict.fromkeys(premise, PREMISE) | dict.fromkeys(consequent, CONSEQUENT), side_titles
        )
        self._order = _order_items(items, [*premise, *consequent])
        self.setModel(self.item_model)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance(SIDE_TITLES[CONSEQUENT]) + 20)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.clicked.connect(self._toggle_item)
        self.filter_items("")

    def get_checked_items(self, side: int) -> tuple[int, ...]:
        """Return the items that are checked for `side` (PREMISE or CONSEQUENT), in ascending order."""
        return tuple(
            sorted(item for item, item_side in self.item_model.side_by_item.items() if item_side == side)
        )

    def clear_items(self) -> None:
        """Uncheck all items."""
        self.item_model.beginResetModel()
        self.item_model.side_by_item.clear()
        self.item_model.endResetModel()
        self.changed.emit()

    def filter_items(self, text: str) -> None:
        """List only the items whose names contain every word of `text`."""
        visible_items = self._order
        for word in text.split():
            visible_items = visible_items[match_item_names(self.item_model.items, word)[visible_items]]
        self.item_model.beginResetModel()
        self.item_model.visible_items = visible_items
        self.item_model.endResetModel()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle_item(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle_item(self, index: QModelIndex) -> None:
        item, side = int(self.item_model.visible_items[index.row()]), min(index.column(), CONSEQUENT)
        if self.item_model.side_by_item.pop(item, None) != side:
            self.item_model.side_by_item[item] = side
        self.item_model.dataChanged.emit(index.siblingAtColumn(PREMISE), index.siblingAtColumn(CONSEQUENT))
        self.changed.emit()


class ItemSearchEdit(QLineEdit):
    """The search field of an ItemPicker. The Down key moves the focus to the picker."""

    def __init__(self, picker: ItemPicker) -> None:
        super().__init__(placeholderText="Search the items", clearButtonEnabled=True)
        self._picker = picker
        set_accessible_text(self, "Search the items")
        self.textChanged.connect(picker.filter_items)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._picker.setFocus()
            self._picker.setCurrentIndex(self._picker.item_model.index(0, CONSEQUENT))
        else:
            super().keyPressEvent(event)


def _order_items(items: Items, checked_items: list[int]) -> Int64Array:
    """Return the items that occur in the data, with those that the user most likely needs first.

    `checked_items` come first. Then basket data is ordered by descending count, and tabular data by
    attribute, starting with the last one, which is usually the class.
    """
    is_basket_data = np.bincount(items.attributes).max(initial=0) == 1
    last_attribute = len(items.data.columns) - 1
    sort_keys = (
        -items.counts
        if is_basket_data
        else np.where(items.attributes == last_attribute, -1, items.attributes)
    )
    order = np.lexsort((sort_keys, ~np.isin(np.arange(len(items)), checked_items)))
    return order[items.counts[order] > 0]
