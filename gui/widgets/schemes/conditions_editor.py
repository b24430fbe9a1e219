"""The editor that builds an expression from rows of attribute, comparison and value."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, override

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QListView, QWidget

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import describe_unknown_name
from assoclab.core.errors import OptionError
from assoclab.core.filters import SubsetByExpression
from assoclab.core.filters.base import FilterContext
from assoclab.core.filters.expressions.conditions import (
    VALUELESS_COMPARISONS,
    Condition,
    format_conditions,
    list_comparisons,
    parse_conditions,
)
from assoclab.core.options import Option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_icon_button, make_panel, make_row
from assoclab.gui.widgets.schemes.editors import OptionEditor

_CONNECTIVES = {"and": "all of these", "or": "any of these"}
_MAX_ROW_COUNT = 30
# A longer list would stall the window. Other names can still be typed.
_MAX_LISTED_NAMES = 20_000


class _NameBox(QComboBox):
    """An editable list of names, which suggests those that contain the typed text."""

    def __init__(self, name: str) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, maxVisibleItems=14)
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setView(QListView(uniformItemSizes=True))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        set_accessible_text(self, name)

    def show_names(self, names: list[str], placeholder: str) -> None:
        self._names.setStringList(names)
        self.setCurrentIndex(-1)
        self.clearEditText()
        self.findChildren(QLineEdit)[0].setPlaceholderText(placeholder)


class _AttributeBox(_NameBox):
    @override
    def focusNextPrevChild(self, next: bool, /) -> bool:
        """Complete the name before Tab moves the focus, because that enables the next control."""
        if text := self.currentText().casefold():
            matches = [name for name in self._names.stringList() if text in name.casefold()]
            matches = [name for name in matches if name.casefold() == text] or matches
            if len(matches) == 1:
                self.setEditText(matches[0])
        return super().focusNextPrevChild(next)


class ConditionRow(QWidget):
    changed = Signal()

    def __init__(self, data: Dataset, condition: Condition | None) -> None:
        super().__init__()
        self._data = data
        self._attribute: Attribute | None = None
        self.attribute_box, self.value_box = _AttributeBox("Attribute or item"), _NameBox("Value")
        self.comparison_box = QComboBox()
        self.comparison_box.setFixedWidth(self.fontMetrics().horizontalAdvance("does not contain") + 50)
        set_accessible_text(self.comparison_box, "Comparison")
        self.remove_button = make_icon_button(
            "close", "Clear this condition", self.attribute_box.clearEditText
        )
        self.controls = self.attribute_box, self.comparison_box, self.value_box, self.remove_button
        layout = make_row(*self.controls, grow=self.value_box)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.attribute_box.show_names(list(data.indices_by_name)[:_MAX_LISTED_NAMES], "Attribute or item")
        self.attribute_box.currentTextChanged.connect(self._on_attribute_changed)
        self.comparison_box.currentTextChanged.connect(self._on_comparison_changed)
        self.value_box.currentTextChanged.connect(self.changed)
        self._on_comparison_changed()
        if condition:
            self.attribute_box.setEditText(condition.attribute.name)
            self.comparison_box.setCurrentText(condition.comparison)
            self.value_box.setEditText(condition.value)

    def get_condition(self) -> Condition | None:
        """Return the condition, or None if the row is blank. Raise OptionError if it is incomplete."""
        if not (name := self.attribute_box.currentText()):
            return None
        if self._attribute is None:
            raise OptionError(describe_unknown_name(name, self._data.indices_by_name, "attribute"))
        if self.value_box.isEnabled() and not self.value_box.currentText():
            raise OptionError(f"Choose or type a value for {name}.")
        return Condition(self._attribute, self.comparison_box.currentText(), self.value_box.currentText())

    def _on_attribute_changed(self, name: str) -> None:
        index = self._data.indices_by_name.get(name)
        self._attribute = attribute = None if index is None else self._data.attributes[index]
        labels = self._data.columns[index].texts[:_MAX_LISTED_NAMES] if index is not None else ()
        placeholders = {"numeric": "A number", "date": "A date, as in 2024-03-31"}
        with QSignalBlocker(self.value_box), QSignalBlocker(self.comparison_box):
            self.value_box.show_names(
                sorted(labels, key=str.casefold), placeholders.get(attribute.type, "") if attribute else ""
            )
            self.comparison_box.clear()
            self.comparison_box.addItems(list_comparisons(attribute) if attribute else ())
        self._on_comparison_changed()

    def _on_comparison_changed(self) -> None:
        self.comparison_box.setEnabled(self._attribute is not None)
        self.value_box.setEnabled(self.comparison_box.currentText() not in ("", *VALUELESS_COMPARISONS))
        self.remove_button.setEnabled(bool(self.attribute_box.currentText()))
        self.changed.emit()


class ConditionsEditor(OptionEditor):
    """The rows and the text field show the same expression. One that rows cannot show is edited as text."""

    def __init__(self, option: Option) -> None:
        super().__init__(option, QLineEdit(maxLength=1_000_000))
        self.rows: list[ConditionRow] = []
        self._data: Dataset | None = None
        self._runner = JobRunner(self)
        self.connective_box = QComboBox()
        self.connective_box.addItems(list(_CONNECTIVES.values()))
        set_accessible_text(self.connective_box, "Keep the rows that meet")
        self.count_label = PlainLabel(role="muted", wrap=True)
        self.count_label.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.count_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._row_layout = make_column()
        heading = make_row(PlainLabel("Keep the rows that meet"), self.connective_box, None)
        self._builder = make_panel(make_column(heading, self._row_layout))
        self._builder.hide()
        self.row_layout.removeWidget(self.control)
        text_row = make_row(PlainLabel("As text", role="muted"), self.control, grow=self.control)
        self.row_layout.addLayout(make_column(self._builder, text_row, self.count_label))
        self.connective_box.activated.connect(self._on_rows_edited)
        self.control.textEdited.connect(self._on_text_edited)

    @override
    def get_value(self) -> str:
        try:
            self._read_conditions()
        except OptionError as error:
            raise OptionError(str(error), self.option.name) from None
        return self.control.text().strip() or self.option.default

    @override
    def set_value(self, value: str) -> None:
        self.control.setText("" if value == self.option.default else value)
        self._rebuild_rows()

    @override
    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        if data is not self._data:
            self._data = data
            self._rebuild_rows()
        self._runner.discard_job()
        self._show_count("", "muted")
        if data is not None and (expression := values.get(self.option.name)):
            self._runner.start_job(
                partial(_describe_matches, expression, data),
                partial(self._show_count, role="muted"),
                on_error=lambda error: self._show_count(str(error).partition(". ")[2], "error"),
            )

    def _show_count(self, text: str, role: theme.Role) -> None:
        self.count_label.setText(text)
        theme.set_role(self.count_label, role)

    def _read_conditions(self) -> list[Condition]:
        return [condition for row in self.rows if (condition := row.get_condition())]

    def _rebuild_rows(self) -> None:
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self.rows = []
        parsed = None if self._data is None else parse_conditions(self.control.text(), self._data)
        if parsed and len(parsed[0]) < _MAX_ROW_COUNT:
            self.connective_box.setCurrentText(_CONNECTIVES[parsed[1]])
            for condition in (*parsed[0], None):
                self._append_row(condition)
        self._builder.setVisible(bool(self.rows))
        self.setFocusProxy(self.rows[-1].attribute_box if self.rows else self.control)

    def _append_row(self, condition: Condition | None) -> None:
        assert self._data is not None
        previous_control = self.rows[-1].remove_button if self.rows else self.connective_box
        self.rows.append(row := ConditionRow(self._data, condition))
        self._row_layout.addWidget(row)
        row.changed.connect(self._on_rows_edited)
        for first, second in pairwise((previous_control, *row.controls, self.control)):
            self.setTabOrder(first, second)

    def _on_rows_edited(self) -> None:
        if self.rows[-1].attribute_box.currentText() and len(self.rows) < _MAX_ROW_COUNT:
            self._append_row(None)
        # `get_value` reports an incomplete row.
        with suppress(OptionError):
            conditions = self._read_conditions()
            connective = list(_CONNECTIVES)[self.connective_box.currentIndex()]
            self.control.setText(format_conditions(conditions, connective) if conditions else "")
        self.edited.emit()

    def _on_text_edited(self) -> None:
        self._rebuild_rows()
        self.edited.emit()


def _describe_matches(expression: str, data: Dataset, progress: Progress) -> str:
    mask = SubsetByExpression(expression).compute_mask(FilterContext(data, progress, None))
    return f"That keeps {int(mask.sum()):,} of {format_count(len(data), 'row')}."
