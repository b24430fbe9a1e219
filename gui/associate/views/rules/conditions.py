"""The Rules view's filters by item, size, measure and significance.

Each is a row of controls that applies as it is edited.
"""

import math
from itertools import pairwise
from typing import override

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QGridLayout, QLineEdit, QWidget

from assoclab.core.analysis.filtering import (
    SIDES,
    Condition,
    ItemCondition,
    RangeCondition,
    SignificanceCondition,
)
from assoclab.core.analysis.recount import find_used_items
from assoclab.core.analysis.significance import CORRECTION_TITLES, DEFAULT_ALPHA
from assoclab.core.errors import OptionError
from assoclab.core.mining.patterns import Rules
from assoclab.core.options import Option, OptionType
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.quantities import create_quantity_box, offer_accuracy
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row

MAX_CONDITIONS = 8
_BOUND_OPTION = Option("bound", 0.0, flag="", label="", help="", value_type=OptionType.FRACTION)
# The `sides` and `is_excluded` of an ItemCondition, by the text that selects them.
_SIDE_CHOICES = {
    "Either side has": (SIDES, False),
    "Premise has": (SIDES[:1], False),
    "Consequent has": (SIDES[1:], False),
    "Neither side has": (SIDES, True),
    "Premise lacks": (SIDES[:1], True),
    "Consequent lacks": (SIDES[1:], True),
}
_ALPHAS = 0.1, DEFAULT_ALPHA, 0.01, 0.001
_CORRECTION_TOOLTIP = (
    "Holm limits the chance that any rule passes by luck. Benjamini-Hochberg limits the expected share of "
    "such rules, and usually keeps more. Both allow for every rule that the items could form."
)


class ConditionRow(QWidget):
    """The base class of the controls that edit one condition."""

    changed = Signal()
    remove_requested = Signal(object)
    """Carries this row, whose remove button was clicked."""

    @property
    def condition(self) -> Condition | None:
        """The condition that the controls describe, or None if they exclude no rule."""
        raise NotImplementedError

    def build_layout(self, *widgets: QWidget, focus_widget: QWidget, grow: QWidget) -> None:
        """Lay out `widgets` and a remove button. `focus_widget` gets the focus, and `grow` stretches."""
        self.remove_button = make_button("", lambda: self.remove_requested.emit(self), role="link")
        self.remove_button.setIcon(theme.load_icon("close"))
        set_accessible_text(self.remove_button, "Remove this filter", "Remove this filter")
        self.setLayout(make_row(*widgets, self.remove_button, grow=grow))
        self.focus_widget = focus_widget
        self.controls = [
            widget for widget in (*widgets, self.remove_button) if not isinstance(widget, PlainLabel)
        ]


class ItemConditionRow(ConditionRow):
    """A condition that a rule has or lacks an item. The list has only the items that occur in `rules`."""

    def __init__(self, rules: Rules, *, is_excluded: bool = False) -> None:
        super().__init__()
        used_items = rules.items.sort_naturally(find_used_items(rules).tolist())
        self._item_by_name = {rules.items.get_display_name(item): item for item in used_items}
        self.side_box = QComboBox()
        self.side_box.addItems(list(_SIDE_CHOICES))
        self.side_box.setCurrentIndex(list(_SIDE_CHOICES.values()).index((SIDES, is_excluded)))
        self.item_box = QComboBox(editable=True, maxVisibleItems=20, minimumContentsLength=8)
        self.item_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.item_box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.item_box.setModel(QStringListModel(list(self._item_by_name), self))
        self.item_box.setCurrentIndex(-1)
        if (completer := self.item_box.completer()) and (line_edit := self.item_box.lineEdit()):
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            line_edit.setPlaceholderText("Type or pick an item")
        set_accessible_text(self.side_box, "Side of the rule")
        set_accessible_text(self.item_box, "Item")
        self.side_box.currentIndexChanged.connect(self.changed)
        self.item_box.currentTextChanged.connect(self._on_item_text_changed)
        self.build_layout(self.side_box, self.item_box, focus_widget=self.item_box, grow=self.item_box)

    @property
    @override
    def condition(self) -> ItemCondition | None:
        item = self._item_by_name.get(self.item_box.currentText())
        return None if item is None else ItemCondition(item, *_SIDE_CHOICES[self.side_box.currentText()])

    def _on_item_text_changed(self, text: str) -> None:
        matches_an_item = not text or any(text.casefold() in name.casefold() for name in self._item_by_name)
        theme.set_role(self.item_box, "" if matches_an_item else "invalid")
        self.changed.emit()


class RangeConditionRow(ConditionRow):
    """A condition that a quantity of `rules`, initially `key`, lies within a range."""

    def __init__(self, key: str, rules: Rules | None = None) -> None:
        super().__init__()
        self.quantity_box = create_quantity_box("What to filter by", key)
        offer_accuracy(self.quantity_box, rules, key)
        self.minimum_edit, self.maximum_edit = _BoundEdit("From", -math.inf), _BoundEdit("To", math.inf)
        self.quantity_box.currentIndexChanged.connect(self.changed)
        self.minimum_edit.textChanged.connect(self.changed)
        self.maximum_edit.textChanged.connect(self.changed)
        widgets = (
            self.quantity_box,
            PlainLabel("from"),
            self.minimum_edit,
            PlainLabel("to"),
            self.maximum_edit,
        )
        self.build_layout(*widgets, focus_widget=self.minimum_edit, grow=self.quantity_box)

    @property
    @override
    def condition(self) -> RangeCondition | None:
        condition = RangeCondition(
            self.quantity_box.currentData(), self.minimum_edit.value, self.maximum_edit.value
        )
        return None if condition == RangeCondition(condition.key) else condition


class SignificanceConditionRow(ConditionRow):
    """A condition that a rule is significant after a correction for multiple tests."""

    def __init__(self) -> None:
        super().__init__()
        self.alpha_box, self.correction_box = QComboBox(), QComboBox()
        for alpha in _ALPHAS:
            self.alpha_box.addItem(f"{100 * alpha:g}%", alpha)
        self.alpha_box.setCurrentIndex(_ALPHAS.index(DEFAULT_ALPHA))
        for correction, title in CORRECTION_TITLES.items():
            self.correction_box.addItem(title, correction)
        set_accessible_text(self.alpha_box, "Significance level")
        set_accessible_text(self.correction_box, "Correction for multiple tests", _CORRECTION_TOOLTIP)
        self.alpha_box.currentIndexChanged.connect(self.changed)
        self.correction_box.currentIndexChanged.connect(self.changed)
        widgets = PlainLabel("Significant at"), self.alpha_box, PlainLabel("after"), self.correction_box
        self.build_layout(*widgets, focus_widget=self.alpha_box, grow=self.correction_box)

    @property
    @override
    def condition(self) -> SignificanceCondition:
        return SignificanceCondition(self.correction_box.currentData(), self.alpha_box.currentData())


class _BoundEdit(QLineEdit):
    """One bound of a range. `value` is `unbounded_value` while the text is blank or invalid."""

    def __init__(self, accessible_name: str, unbounded_value: float) -> None:
        super().__init__(placeholderText="any")
        self.value = self._unbounded_value = unbounded_value
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 10))
        set_accessible_text(self, accessible_name, "A number such as 1.5 or 20%. The end itself is included.")
        self.textChanged.connect(self._parse_text)

    def _parse_text(self, text: str) -> None:
        try:
            self.value = _BOUND_OPTION.parse_value(text)
        except OptionError:
            self.value = self._unbounded_value
        theme.set_role(self, "invalid" if text.strip() and self.value == self._unbounded_value else "")


class ConditionsPanel(QWidget):
    """A grid of condition rows, two side by side. It is hidden while it is empty."""

    changed = Signal()

    def __init__(self, previous_widget: QWidget) -> None:
        """`previous_widget` precedes the conditions in the tab order."""
        super().__init__()
        self._previous_widget = previous_widget
        self.condition_rows: list[ConditionRow] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(2 * theme.SPACING)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)
        self.hide()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(
            condition for condition_row in self.condition_rows if (condition := condition_row.condition)
        )

    def add_row(self, condition_row: ConditionRow) -> None:
        self.condition_rows.append(condition_row)
        condition_row.changed.connect(self.changed)
        condition_row.remove_requested.connect(self._remove_row)
        self._update_layout()
        condition_row.show()
        condition_row.focus_widget.setFocus()

    def remove_all_rows(self) -> None:
        for condition_row in list(self.condition_rows):
            self._remove_row(condition_row)

    def _remove_row(self, condition_row: ConditionRow) -> None:
        self.condition_rows.remove(condition_row)
        self._grid.removeWidget(condition_row)
        condition_row.hide()
        condition_row.deleteLater()
        self._update_layout()

    def _update_layout(self) -> None:
        for index, condition_row in enumerate(self.condition_rows):
            self._grid.addWidget(condition_row, *divmod(index, 2))
        controls = [control for condition_row in self.condition_rows for control in condition_row.controls]
        for first, second in pairwise([self._previous_widget, *controls]):
            QWidget.setTabOrder(first, second)
        self.setVisible(bool(self.condition_rows))
        self.changed.emit()
