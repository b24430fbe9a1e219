"""The dialog that edits the name and the notes of a result."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from assoclab.gui import theme
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_ok_cancel_buttons, make_section

_MAX_NAME_LENGTH = 200


class RenameDialog(QDialog):
    texts_accepted = Signal(str, str)
    """Carries the name and the notes."""

    def __init__(self, parent: QWidget, record: RunRecord) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Name and notes")
        self.name_field = QLineEdit(
            record.name, placeholderText=record.default_title, maxLength=_MAX_NAME_LENGTH
        )
        self.notes_field = QPlainTextEdit(record.notes, tabChangesFocus=True)
        self.notes_field.setPlaceholderText("What you tried, and what you found. The lab record prints this.")
        set_accessible_text(self.name_field, "Name")
        set_accessible_text(self.notes_field, "Notes")
        buttons, _ = make_ok_cancel_buttons(self)
        notes_section = make_section("Notes", self.notes_field)
        name_section = make_section("Name", self.name_field)
        self.setLayout(
            make_column(name_section, notes_section, buttons, grow=notes_section, margin=theme.MARGIN)
        )
        self.resize(480, 300)
        self.name_field.selectAll()
        self.accepted.connect(self._emit_texts)

    def _emit_texts(self) -> None:
        name = " ".join(self.name_field.text().split())
        self.texts_accepted.emit(name, self.notes_field.toPlainText().strip())
