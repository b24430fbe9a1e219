"""The dialogs that add an attribute, and rename an attribute and its labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args, override

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QListView, QWidget

from assoclab.core.data.attribute import Attribute, AttributeType
from assoclab.core.errors import DataError
from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_ok_cancel_buttons

type AttributeCallback = Callable[[Attribute], object]
"""Receives the attribute on OK. If it raises DataError, the dialog shows the error and stays open."""

MAX_EDITABLE_LABELS = 10_000
_ATTRIBUTE_TYPES: tuple[AttributeType, ...] = get_args(AttributeType)


class _AttributeDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, on_accepted: AttributeCallback) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(420)
        self._on_accepted = on_accepted
        self.name_field = QLineEdit()
        self.form = QFormLayout()
        self.form.addRow("&Name", self.name_field)
        set_accessible_text(self.name_field, "Name")
        self._last_field: QWidget = self.name_field
        self.error_label = PlainLabel(role="error", wrap=True)
        buttons, self.ok_button = make_ok_cancel_buttons(self)
        self.setLayout(make_column(self.form, self.error_label, buttons, grow=self.form, margin=theme.MARGIN))

    def add_row(self, label: str, field: QWidget) -> None:
        set_accessible_text(field, label.replace("&", ""))
        self.form.addRow(label, field)
        QWidget.setTabOrder(self._last_field, field)
        self._last_field = field

    def build_attribute(self) -> Attribute:
        """Return the attribute that the fields describe. Raise DataError if they are invalid."""
        raise NotImplementedError

    @override
    def accept(self) -> None:
        try:
            self._on_accepted(self.build_attribute())
        except DataError as error:
            self.error_label.setText(str(error))
        else:
            super().accept()


class NewAttributeDialog(_AttributeDialog):
    def __init__(self, parent: QWidget, on_accepted: AttributeCallback) -> None:
        super().__init__(parent, "Add attribute", on_accepted)
        self.type_box = QComboBox()
        self.type_box.addItems([type_name.capitalize() for type_name in _ATTRIBUTE_TYPES])
        self.labels_field = QLineEdit(placeholderText="yes, no  (or type them in the cells)")
        self.date_format_field = QLineEdit("yyyy-MM-dd")
        self.add_row("&Type", self.type_box)
        self.add_row("&Labels", self.labels_field)
        self.add_row("&Format", self.date_format_field)
        self.type_box.currentIndexChanged.connect(self._update_visible_fields)
        self._update_visible_fields()

    @override
    def build_attribute(self) -> Attribute:
        attribute = Attribute(self.name_field.text().strip(), _ATTRIBUTE_TYPES[self.type_box.currentIndex()])
        if attribute.type == "date":
            if not self.date_format_field.text().strip():
                raise DataError("A date needs a format, such as yyyy-MM-dd.")
            return replace(attribute, date_format=self.date_format_field.text().strip())
        labels = tuple(filter(None, map(str.strip, self.labels_field.text().split(","))))
        return replace(attribute, labels=labels) if attribute.type == "nominal" else attribute

    def _update_visible_fields(self) -> None:
        selected_type = _ATTRIBUTE_TYPES[self.type_box.currentIndex()]
        self.form.setRowVisible(self.labels_field, selected_type == "nominal")
        self.form.setRowVisible(self.date_format_field, selected_type == "date")


class RenameDialog(_AttributeDialog):
    def __init__(self, parent: QWidget, attribute: Attribute, on_accepted: AttributeCallback) -> None:
        super().__init__(parent, "Rename", on_accepted)
        self._original = attribute
        self.name_field.setText(attribute.name)
        self.name_field.selectAll()
        self._label_model = QStringListModel(list(attribute.labels[:MAX_EDITABLE_LABELS]), self)
        self.label_list = QListView(uniformItemSizes=True)
        self.label_list.setAlternatingRowColors(True)
        self.label_list.setModel(self._label_model)
        self.label_list.setEditTriggers(self.label_list.editTriggers() | QListView.EditTrigger.AnyKeyPressed)
        if attribute.labels:
            self.add_row("&Labels", self.label_list)
            hint = "Double-click a label, or select it and type."
            if len(attribute.labels) > MAX_EDITABLE_LABELS:
                hint += f"\nOnly the first {MAX_EDITABLE_LABELS:,} are listed."
            self.form.addRow("", PlainLabel(hint, role="muted"))

    @override
    def build_attribute(self) -> Attribute:
        pairs = zip(self._original.labels, self._label_model.stringList(), strict=False)
        labels = tuple(old if new == old else new.strip() for old, new in pairs)
        if "" in labels and "" not in self._original.labels:
            raise DataError("A label cannot be empty.")
        text = self.name_field.text()
        name = text if text == self._original.name else text.strip()
        return replace(self._original, name=name, labels=labels + self._original.labels[len(labels) :])
