"""A row of mutually exclusive toggle buttons."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from assoclab.gui.widgets.layouts import make_row


class ChoiceBar(QWidget):
    changed = Signal()

    def __init__(self, name: str, titles: Sequence[str]) -> None:
        super().__init__()
        self.buttons = [QPushButton(title) for title in titles]
        self._group = QButtonGroup(self)
        for index, button in enumerate(self.buttons):
            button.setCheckable(True)
            self._group.addButton(button, index)
        self.set_current_index(0)
        self._group.idToggled.connect(self._on_toggled)
        layout = make_row(*self.buttons)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.setAccessibleName(name)

    @property
    def current_index(self) -> int:
        return self._group.checkedId()

    def set_current_index(self, index: int) -> None:
        self.buttons[index].setChecked(True)

    def _on_toggled(self, index: int, is_checked: bool) -> None:
        if is_checked:
            self.changed.emit()
