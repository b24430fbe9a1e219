"""The list of attributes, with check boxes that select attributes for removal."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut

from assoclab.core.data.attribute import Attribute
from assoclab.gui.preprocess.pattern_dialog import PatternDialog
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_button, make_panel, make_row
from assoclab.gui.widgets.tables.check_list import CheckList


class AttributeList(CheckList):
    removal_requested = Signal(list)
    """The indices of the attributes to remove, in ascending order."""

    def __init__(self) -> None:
        pattern_button = make_button(
            "Pattern", self._open_pattern_dialog, tooltip="Tick the names that match a pattern"
        )
        super().__init__("Attributes", pattern_button)
        self.pattern_button = pattern_button
        self.remove_button = make_button(
            "Remove", self._request_removal, tooltip="Remove the ticked attributes"
        )
        self._hint = ElidedLabel(role="muted")
        layout = self.layout()
        assert layout
        layout.addWidget(make_panel(make_row(self.remove_button, self._hint, grow=self._hint)))
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._focus_search)
        self.model.checked_changed.connect(self._on_checked_changed)
        self._on_checked_changed()

    def show_attributes(self, attributes: Sequence[Attribute]) -> None:
        """List `attributes`. Keep the selected attribute by name if it still exists, or else by index."""
        selected_name = self.model.names[self.current_index] if self.model.names else None
        names = [attribute.name for attribute in attributes]
        selected_index = (
            names.index(selected_name) if selected_name in names else min(self.current_index, len(names) - 1)
        )
        self.show_names(names, [attribute.type for attribute in attributes])
        self.set_current_index(selected_index)

    def _on_checked_changed(self) -> None:
        checked_count, total_count = len(self.model.checked_indices), len(self.model.names)
        self.remove_button.setEnabled(0 < checked_count < total_count)
        if not checked_count:
            self._hint.setText("Tick the attributes to remove." if total_count else "")
        else:
            warning = " One must stay." if checked_count == total_count else ""
            self._hint.setText(f"{checked_count:,} of {total_count:,} ticked.{warning}")

    def _focus_search(self) -> None:
        self.search_field.setFocus()
        self.search_field.selectAll()

    def _open_pattern_dialog(self) -> None:
        open_dialog(PatternDialog(self, self.model.names, self.model.set_checked))

    def _request_removal(self) -> None:
        self.table.setFocus()
        self.removal_requested.emit(sorted(self.model.checked_indices))
