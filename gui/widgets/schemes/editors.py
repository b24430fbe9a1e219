"""Editors for scalar options: switches, choices, numbers, text and attribute ranges."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, override

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import describe_unknown_name, format_names, parse_range
from assoclab.core.errors import OptionError
from assoclab.core.options import Option, OptionType, format_percent_hint
from assoclab.gui import theme
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_row
from assoclab.gui.widgets.schemes.name_picker import NamePicker

_FIELD_WIDTH = 170
_MAX_HINT_LENGTH = 90
_MAX_HINT_NAMES = 30
# A longer list would stall the window. Indices can still be typed.
_MAX_PICKER_NAMES = 200_000


class Caption(PlainLabel):
    """An option's name or help text. A left click calls `on_click`, which activates the option's control."""

    def __init__(self, text: str, on_click: Callable[[], object], *, is_help: bool = False) -> None:
        super().__init__(text, role="muted" if is_help else "", wrap=is_help)
        self._on_click = on_click

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._on_click()


class OptionEditor(QWidget):
    """The base class of the widgets that edit one `option`: a `control`, followed by `extra_widgets`."""

    edited = Signal()
    """Emitted when the user changes the value, but not by `set_value`."""

    def __init__(self, option: Option, control: QWidget, *extra_widgets: QWidget) -> None:
        super().__init__()
        self.option = option
        self.control: Any = control
        set_accessible_text(control, option.label, option.help)
        self.row_layout = make_row(control, *extra_widgets, grow=(control, *extra_widgets)[-1])
        self.setLayout(self.row_layout)
        self.setFocusProxy(control)

    def activate_control(self) -> None:
        self.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def get_value(self) -> Any:
        """Return the option's value. Raise OptionError if the input is invalid."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def show_value_hint(self, text: str) -> None:
        """Show `text`, the scheme's explanation of the current value, if the editor has a label for it."""

    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        """Update hints from `data`, the scheme's input, and `values`, the valid values by option name."""

    def show_error(self, error_message: str) -> None:
        """Mark the control as invalid, with `error_message` as its tooltip. "" clears the mark."""
        theme.set_role(self.control, "invalid" if error_message else "")
        set_accessible_text(self.control, self.option.label, error_message or self.option.help)


class SwitchEditor(OptionEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option, QCheckBox(), Caption(option.help, self.activate_control, is_help=True))
        self.setMinimumHeight(self.fontMetrics().height() + theme.SPACING)
        self.control.clicked.connect(self.edited)

    @override
    def activate_control(self) -> None:
        super().activate_control()
        self.control.click()

    @override
    def get_value(self) -> bool:
        return self.control.isChecked()

    @override
    def set_value(self, value: bool) -> None:
        self.control.setChecked(value)


class ChoiceEditor(OptionEditor):
    def __init__(self, option: Option) -> None:
        super().__init__(option, QComboBox(), Caption(option.help, self.activate_control, is_help=True))
        self._members = list(option.default.__class__)
        self.control.addItems([member.name.capitalize().replace("_", " ") for member in self._members])
        self.control.setFixedWidth(_FIELD_WIDTH)
        self.control.currentIndexChanged.connect(self.edited)

    @override
    def get_value(self) -> Any:
        return self._members[self.control.currentIndex()]

    @override
    def set_value(self, value: Any) -> None:
        with QSignalBlocker(self.control):
            self.control.setCurrentIndex(self._members.index(value))


class TextEditor(OptionEditor):
    """Edits text and numbers. A QDoubleSpinBox would round 0.0005 to 0."""

    def __init__(self, option: Option, *extra_widgets: QWidget) -> None:
        hint = Caption(option.help, self.activate_control, is_help=True)
        super().__init__(option, QLineEdit(maxLength=1_000_000), *extra_widgets, hint)
        self.hint_label = hint
        self.control.setFixedWidth(_FIELD_WIDTH)
        self.control.textEdited.connect(self.edited)

    @override
    def get_value(self) -> Any:
        return self.option.parse_value(self.control.text())

    @override
    def set_value(self, value: Any) -> None:
        self.control.setText(self.option.format_value(value))

    @override
    def show_value_hint(self, text: str) -> None:
        self.hint_label.setText(f"{text} {self.option.help}".lstrip())


class SupportEditor(TextEditor):
    """Edits a fraction of the rows. A whole number above 1 is a number of rows of the data."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self._row_count = 0

    @override
    def get_value(self) -> Any:
        text = self.control.text().strip()
        if not (self._row_count and text.isdecimal() and float(text) > 1):
            return super().get_value()
        if float(text) > self._row_count:
            problem = f"is {text} rows, but the data has {self._row_count:,}"
            raise self.option.make_error(problem, format_percent_hint(float(text)))
        return float(text) / self._row_count

    @override
    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        self._row_count = len(data or ())


class IndicesEditor(TextEditor):
    """Edits a range of attributes, typed as names or indices. Picking from the list stores names.

    With `attribute_option`, the indices refer to the labels of the attribute which that option selects.
    """

    def __init__(self, option: Option, attribute_option: Option | None = None) -> None:
        pick_button = make_button("Pick...", self._open_picker)
        super().__init__(option, pick_button)
        self.pick_button = pick_button
        set_accessible_text(pick_button, f"Pick {option.label} by name", "Tick them by name")
        self._attribute_option = attribute_option
        self._names: Sequence[str] = ()
        self._types: Sequence[str] = ()

    @override
    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        self._names = self._list_names(data, values) if data is not None else ()
        self._types = ()
        if data is not None and not self._attribute_option:
            self._types = [attribute.type for attribute in data.attributes]
        self.pick_button.setEnabled(0 < len(self._names) <= _MAX_PICKER_NAMES)
        try:
            indices = self._parse_indices() if self._names else []
            hint_text = ", ".join(self._names[index] for index in indices[:_MAX_HINT_NAMES])
            # Repeating the typed name would say nothing, so the help is shown.
            hint_text = "" if hint_text == self.control.text() else hint_text
            theme.set_role(self.hint_label, "muted")
        except OptionError as error:
            hint_text = str(error)
            theme.set_role(self.hint_label, "error")
        self.hint_label.setText(truncate_text(hint_text, _MAX_HINT_LENGTH) or self.option.help)

    def _list_names(self, data: Dataset, values: Mapping[str, Any]) -> Sequence[str]:
        if not self._attribute_option:
            return [attribute.name for attribute in data.attributes]
        try:
            indices = parse_range(values.get(self._attribute_option.name, ""), list(data.indices_by_name))
        except OptionError:
            return ()
        return data.attributes[indices[0]].labels if indices else ()

    def _parse_indices(self) -> list[int]:
        """Return the 0-based indices that the text selects. Raise OptionError if any is out of range."""
        value = self.get_value()
        if isinstance(value, int):
            if value < self.option.first_index:
                # In WEKA's integer indices, -1 is the last attribute.
                return [len(self._names) - 1] if value == -1 else []
            value += 1 - self.option.first_index
        return parse_range(str(value), self._names, "label" if self._attribute_option else "attribute")

    def _format_indices(self, indices: list[int]) -> str:
        return format_names(indices, self._names)

    def _open_picker(self) -> None:
        try:
            checked_indices = self._parse_indices()
        except OptionError:
            checked_indices = []
        allow_multiple = self.option.value_type not in (OptionType.ATTRIBUTE, OptionType.FILE_COLUMN)
        picker = NamePicker(
            self, self.option.label, self._names, self._types, checked_indices, allow_multiple=allow_multiple
        )
        picker.indices_selected.connect(self._on_indices_selected)
        open_dialog(picker)

    def _on_indices_selected(self, indices: list[int]) -> None:
        self.control.setText(self._format_indices(indices))
        self.control.setCursorPosition(0)
        self.edited.emit()


class NamesEditor(IndicesEditor):
    """Edits a comma-separated list of attribute names."""

    @override
    def _parse_indices(self) -> list[int]:
        index_by_name = {name: index for index, name in enumerate(self._names)}
        requested_names = [name.strip() for name in self.get_value().split(",") if name.strip()]
        for name in requested_names:
            if name not in index_by_name:
                raise OptionError(describe_unknown_name(name, self._names, "attribute"))
        return [index_by_name[name] for name in requested_names]

    @override
    def _format_indices(self, indices: list[int]) -> str:
        return ",".join(self._names[index] for index in indices)
