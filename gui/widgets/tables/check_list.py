"""A searchable list of attributes or labels, with a check box in each row."""

from collections.abc import Iterable, Sequence
from typing import Any, override

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
from assoclab.gui.widgets.tables.array_model import ArrayColumn, ArrayModel, ModelIndex
from assoclab.gui.widgets.tables.list_table import ListTable

NUMBER_COLUMN, CHECK_COLUMN, NAME_COLUMN, TYPE_COLUMN = range(4)
_CHECK_STATE_ROLE = int(Qt.ItemDataRole.CheckStateRole)
_ACCESSIBLE_TEXT_ROLE = int(Qt.ItemDataRole.AccessibleTextRole)


class CheckListModel(ArrayModel):
    """Check marks are stored as indices into `names`, so a search does not change them."""

    checked_changed = Signal()

    def __init__(self, *, allow_multiple: bool) -> None:
        super().__init__()
        self.names: Sequence[str] = ()
        self.checked_indices: set[int] = set()
        self._types: Sequence[str] = ()
        self._allow_multiple = allow_multiple
        self.columns = (
            ArrayColumn("No.", lambda name_index: str(name_index + 1), is_numeric=True),
            ArrayColumn("", lambda _: ""),
            ArrayColumn("Name", lambda name_index: self.names[name_index]),
            ArrayColumn(
                "Type", lambda name_index: self._types[name_index].capitalize() if self._types else ""
            ),
        )

    @property
    def visible_indices(self) -> set[int]:
        """The indices of the names that match the search."""
        return set(self.source_indices.tolist())

    def show_names(self, names: Sequence[str], types: Sequence[str], query: str) -> None:
        self.names, self._types = names, types
        self.filter_names(query)
        self.set_checked(())

    def filter_names(self, query: str) -> None:
        folded_query = query.strip().casefold()
        matches = [
            name_index for name_index, name in enumerate(self.names) if folded_query in name.casefold()
        ]
        self.set_rows(self.columns, np.array(matches, np.int64))

    def set_checked(self, name_indices: Iterable[int]) -> None:
        """Check `name_indices`, and uncheck all others."""
        self.checked_indices = set(name_indices)
        if len(self.source_indices):
            self.dataChanged.emit(
                self.index(0, CHECK_COLUMN), self.index(len(self.source_indices) - 1, CHECK_COLUMN)
            )
        self.checked_changed.emit()

    def toggle_row(self, index: ModelIndex) -> None:
        toggled = {int(self.source_indices[index.row()])}
        self.set_checked(self.checked_indices ^ toggled if self._allow_multiple else toggled)

    @override
    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role not in (_CHECK_STATE_ROLE, _ACCESSIBLE_TEXT_ROLE) or index.column() != CHECK_COLUMN:
            return super().data(index, role)
        name_index = int(self.source_indices[index.row()])
        if role == _ACCESSIBLE_TEXT_ROLE:
            return f"Tick {self.names[name_index]}"
        return Qt.CheckState.Checked if name_index in self.checked_indices else Qt.CheckState.Unchecked


class _CheckTable(ListTable):
    """Space toggles the current row's check box, whichever of its cells has the focus."""

    def __init__(self, name: str, model: CheckListModel) -> None:
        super().__init__(name)
        self._model = model
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME_COLUMN, QHeaderView.ResizeMode.Stretch)
        for section, digit_count in ((NUMBER_COLUMN, 5), (CHECK_COLUMN, 2), (TYPE_COLUMN, 10)):
            header.resizeSection(section, self.fontMetrics().horizontalAdvance("0" * digit_count) + 16)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._model.toggle_row(self.currentIndex())
        else:
            super().keyPressEvent(event)


class CheckList(QWidget):
    """All, None and Invert apply to the names that match the search. `extra_buttons` follow them."""

    current_index_changed = Signal(int)

    def __init__(
        self,
        name: str,
        *extra_buttons: QWidget,
        allow_multiple: bool = True,
        toggle_on_row_click: bool = False,
    ) -> None:
        super().__init__()
        self.model = model = CheckListModel(allow_multiple=allow_multiple)
        self.current_index = 0
        """The index of the most recently selected name."""
        self._toggle_on_row_click = toggle_on_row_click
        self.all_button = make_button(
            "All", lambda: model.set_checked(model.checked_indices | model.visible_indices)
        )
        self.none_button = make_button(
            "None", lambda: model.set_checked(model.checked_indices - model.visible_indices)
        )
        self.invert_button = make_button(
            "Invert", lambda: model.set_checked(model.checked_indices ^ model.visible_indices)
        )
        self.search_field = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.table = _CheckTable(name, model)
        set_accessible_text(self.search_field, f"Search {name}")
        bulk_buttons = (self.all_button, self.none_button, self.invert_button)
        toolbar = make_row(*bulk_buttons, *extra_buttons, self.search_field, grow=self.search_field)
        self.setLayout(make_column(toolbar, self.table, grow=self.table))
        for bulk_button in bulk_buttons:
            bulk_button.setHidden(not allow_multiple)
        self.search_field.textChanged.connect(self._on_query_changed)
        self.table.selectionModel().currentRowChanged.connect(self._on_current_row_changed)
        self.table.clicked.connect(self._on_cell_clicked)
        self.table.doubleClicked.connect(self._on_cell_clicked)

    def show_names(self, names: Sequence[str], types: Sequence[str] = ()) -> None:
        self.model.show_names(names, types, self.search_field.text())
        self.table.setColumnHidden(TYPE_COLUMN, not types)

    def set_current_index(self, name_index: int) -> None:
        """Make `name_index` the current row. Clear the search if it hides that row."""
        if self.model.find_row(name_index) is None:
            self.current_index = name_index
            self.search_field.clear()
        self.table.setCurrentIndex(self.model.index(self.model.find_row(name_index) or 0, NAME_COLUMN))

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search_field.hasFocus():
            self.table.setFocus()
        else:
            super().keyPressEvent(event)

    def _on_query_changed(self, query: str) -> None:
        self.model.filter_names(query)
        self.table.setCurrentIndex(
            self.model.index(self.model.find_row(self.current_index) or 0, NAME_COLUMN)
        )

    def _on_current_row_changed(self, current: QModelIndex) -> None:
        if current.isValid():
            self.current_index = int(self.model.source_indices[current.row()])
            self.current_index_changed.emit(self.current_index)

    def _on_cell_clicked(self, index: QModelIndex) -> None:
        if self._toggle_on_row_click or index.column() == CHECK_COLUMN:
            self.model.toggle_row(index)
