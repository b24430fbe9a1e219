"""The line edit that edits one cell of the grid."""

from typing import override

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QCompleter, QLineEdit, QWidget

from assoclab.core.data.attribute import Attribute
from assoclab.gui import theme

_MAX_COMPLETIONS = 2000
_COMMIT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab)


class CellEditor(QLineEdit):
    """For a nominal `attribute`, it completes existing labels and also accepts new ones."""

    def __init__(self, parent: QWidget, attribute: Attribute) -> None:
        super().__init__(parent, maxLength=2**30)
        self._labels = attribute.labels
        self.setAccessibleName(attribute.name)
        if attribute.type == "date":
            self.setPlaceholderText(attribute.date_format)
        elif attribute.labels:
            self._install_completer()

    def get_value(self) -> str:
        """Return the text, or the existing label that differs from it only in case: `true` gives `TRUE`."""
        text = self.text()
        if text in self._labels or text.strip() in self._labels:
            return text
        folded_text = text.strip().casefold()
        return next(
            (label for label in self._labels[:_MAX_COMPLETIONS] if label.casefold() == folded_text), text
        )

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Forward Enter and Tab from the completer's popup, which would otherwise only close itself."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _COMMIT_KEYS
        ):
            assert isinstance(watched, QWidget)
            watched.hide()
            QApplication.sendEvent(self, event)
            return True
        return False

    def _install_completer(self) -> None:
        completer = QCompleter(QStringListModel(list(self._labels[:_MAX_COMPLETIONS]), self), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        if popup := completer.popup():
            popup.installEventFilter(self)

        def show_all_labels() -> None:
            completer.setCompletionPrefix("")
            completer.complete()

        action = self.addAction(theme.load_icon("down"), QLineEdit.ActionPosition.TrailingPosition)
        action.setText("Labels")
        action.setShortcut(QKeySequence("Alt+Down"))
        action.triggered.connect(show_all_labels)
