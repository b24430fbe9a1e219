"""The dialog that selects attributes or labels by name."""

from collections.abc import Iterable, Sequence
from typing import override

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel
from assoclab.gui.widgets.layouts import make_column, make_ok_cancel_buttons, make_row, resize_within_screen
from assoclab.gui.widgets.tables.check_list import CheckList


class NamePicker(QDialog):
    indices_selected = Signal(object)
    """The checked indices, in ascending order."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        names: Sequence[str],
        types: Sequence[str],
        checked_indices: Iterable[int],
        *,
        allow_multiple: bool,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._allow_multiple = allow_multiple
        self.check_list = CheckList(title, allow_multiple=allow_multiple, toggle_on_row_click=True)
        self._count_label = PlainLabel(role="muted")
        buttons, self.ok_button = make_ok_cancel_buttons(self)
        self.setLayout(
            make_column(self.check_list, make_row(self._count_label, buttons), margin=theme.MARGIN)
        )
        self.check_list.model.checked_changed.connect(self._update_count)
        self.check_list.show_names(names, types)
        self.check_list.model.set_checked(checked_indices)
        self.check_list.search_field.setFocus()
        resize_within_screen(self, 460, 480)

    @override
    def accept(self) -> None:
        super().accept()
        self.indices_selected.emit(sorted(self.check_list.model.checked_indices))

    def _update_count(self) -> None:
        checked_count = len(self.check_list.model.checked_indices)
        self._count_label.setText(f"{checked_count:,} of {len(self.check_list.model.names):,} ticked")
        self.ok_button.setEnabled(self._allow_multiple or checked_count == 1)
