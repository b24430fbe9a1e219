"""The dialog that generates, previews and saves worksheets."""

from collections.abc import Callable
from typing import Any, override

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from assoclab.core.errors import OptionError
from assoclab.core.explain.printout import Printout
from assoclab.core.practice.generator import SETTING_RANGES, WorksheetSettings
from assoclab.core.practice.worksheets import build_worksheets
from assoclab.core.progress import Progress
from assoclab.gui.printing.backend import PdfBackend
from assoclab.gui.printing.dialog import PrintDialog
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_panel

# The label and the tooltip of each field of WorksheetSettings that the user types.
_FIELD_TEXTS = {
    "exercise_count": ("Exercises", "The number of exercises. Each has a page, and so has its key."),
    "seed": ("Seed", "The same seed gives the same exercises. Change it for a new set."),
    "transaction_count": ("Transactions", "The transactions in each exercise."),
    "item_count": ("Items", "The different items in each exercise."),
    "min_support": ("Minimum support", "A number of transactions such as 2, or a part such as 30% or 2/9."),
    "min_confidence": ("Minimum confidence", "A percentage, a decimal or a fraction."),
}
# (has_exercises, has_keys) by the text of the choice.
_CONTENTS = {
    "Exercises, then keys": (True, True),
    "Exercises only": (True, False),
    "Keys only": (False, True),
}
_INTRODUCTION = (
    "Each exercise has other transactions, and all have about as many frequent itemsets and rules. "
    "Each has a worked answer key."
)


class WorksheetDialog(PrintDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Worksheets", PdfBackend())
        self.number_boxes: dict[str, QSpinBox] = {}
        self.threshold_fields: dict[str, QLineEdit] = {}
        self.content_box = QComboBox()
        self.content_box.addItems(list(_CONTENTS))
        self.content_box.activated.connect(self._on_form_edited)
        set_accessible_text(self.content_box, "Pages")
        self.error_label = PlainLabel(role="error", wrap=True)
        self._settings = WorksheetSettings()
        fields = QFormLayout()
        for field in (*map(self._create_field, _FIELD_TEXTS), self.content_box):
            fields.addRow(field.accessibleName(), field)
        introduction = PlainLabel(_INTRODUCTION, role="muted", wrap=True)
        self.set_form(make_panel(make_column(introduction, fields, self.error_label, None)))
        self.number_boxes["exercise_count"].setFocus()

    @override
    def make_printout_builder(self) -> Callable[[Progress], Printout]:
        settings = self._settings
        return lambda progress: build_worksheets(settings, progress)

    @override
    def get_file_stem(self) -> str:
        return f"{'worksheets' if self._settings.has_exercises else 'keys'} {self._settings.seed}"

    def _create_field(self, name: str) -> QWidget:
        field: QSpinBox | QLineEdit
        if values := SETTING_RANGES.get(name):
            field = self.number_boxes[name] = QSpinBox(minimum=values[0], maximum=values[-1])
            field.setValue(getattr(self._settings, name))
        else:
            field = self.threshold_fields[name] = QLineEdit(getattr(self._settings, name))
        field.textChanged.connect(self._on_form_edited)
        set_accessible_text(field, *_FIELD_TEXTS[name])
        return field

    def _on_form_edited(self) -> None:
        values: dict[str, Any] = {name: box.value() for name, box in self.number_boxes.items()}
        values |= {name: field.text() for name, field in self.threshold_fields.items()}
        values["has_exercises"], values["has_keys"] = _CONTENTS[self.content_box.currentText()]
        try:
            self._settings = WorksheetSettings(**values)
        except OptionError as error:
            self.error_label.setText(str(error))
        else:
            self.error_label.clear()
            self.update_preview()
        self.save_button.setEnabled(not self.error_label.text())


def open_worksheet_dialog(parent: QWidget) -> None:
    open_dialog(WorksheetDialog(parent))
