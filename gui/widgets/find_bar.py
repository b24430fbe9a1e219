"""The search bar (Ctrl+F) of a text pane."""

from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_icon_button, make_row

_StandardKey = QKeySequence.StandardKey


class FindBar(QWidget):
    """Searches `pane`. It is hidden until opened. Its shortcuts work while `scope` is visible."""

    def __init__(self, pane: QPlainTextEdit | QTextEdit, scope: QWidget) -> None:
        super().__init__(scope)
        self._pane = pane
        self.field = QLineEdit(placeholderText="Find")
        self.status_label = PlainLabel(role="error")
        set_accessible_text(self.field, "Find")
        step_buttons = make_button("Previous", self.find_previous), make_button("Next", self.find_next)
        close_button = make_icon_button("close", "Close the search", self._close_search)
        self.setLayout(make_row(self.field, self.status_label, *step_buttons, close_button, grow=self.field))
        self.field.textChanged.connect(self._on_text_changed)
        for key, slot in (
            (_StandardKey.Find, self.open_search),
            (_StandardKey.FindNext, self.find_next),
            (_StandardKey.FindPrevious, self.find_previous),
        ):
            QShortcut(key, scope).activated.connect(slot)
        self.hide()

    def open_search(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def find_next(self) -> None:
        self._select_match(self._pane.textCursor(), backward=False)

    def find_previous(self) -> None:
        self._select_match(self._pane.textCursor(), backward=True)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close_search()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._select_match(
                self._pane.textCursor(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        else:
            super().keyPressEvent(event)

    def _close_search(self) -> None:
        self._pane.setFocus()
        self.hide()

    def _on_text_changed(self) -> None:
        start = self._pane.textCursor()
        start.setPosition(start.selectionStart())
        self._pane.setTextCursor(start)
        self._select_match(start, backward=False)

    def _select_match(self, start: QTextCursor, backward: bool) -> None:
        """Select the next match after `start`, or before it if `backward`, wrapping around the document."""
        document, text = self._pane.document(), self.field.text()
        flags = QTextDocument.FindFlag.FindBackward if backward else QTextDocument.FindFlag(0)
        match = document.find(text, start, flags)
        if match.isNull():
            match = document.find(text, document.characterCount() - 1 if backward else 0, flags)
        if not match.isNull():
            self._pane.setTextCursor(match)
        is_not_found = bool(text) and match.isNull()
        self.status_label.setText("Not found" if is_not_found else "")
        theme.set_role(self.field, "invalid" if is_not_found else "")
