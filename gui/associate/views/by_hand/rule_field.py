"""A button that displays a rule or an itemset, and opens a popup for choosing its items."""

from typing import ClassVar, override

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.explain.pages.generalized import format_generalized_itemset
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.item_picker import (
    CONSEQUENT,
    PREMISE,
    SIDE_TITLES,
    ItemPicker,
    ItemSearchEdit,
)
from assoclab.gui.widgets.labels import format_menu_text, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_MAX_TEXT_LENGTH = 400
_PADDING = 56
_POPUP_SIZE = QSize(520, 400)


class RuleField(QPushButton):
    """Edits a rule if `two_sided`, otherwise an itemset."""

    side_titles: ClassVar[tuple[str, str]] = SIDE_TITLES

    changed = Signal()
    """Emitted when the user checks or unchecks an item."""

    def __init__(self, accessible_name: str, *, two_sided: bool) -> None:
        super().__init__()
        self.rule: RuleSelection | None = None
        self.popup: ItemPickerPopup | None = None
        self._two_sided, self._accessible_name = two_sided, accessible_name
        self.setAutoDefault(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setIcon(theme.load_icon("down"))
        self.setIconSize(QSize(10, 10))
        self.setStyleSheet("RuleField { text-align: left; }")
        self.clicked.connect(lambda: self._open_popup())
        self.set_rule(None)

    def set_rule(self, rule: RuleSelection | None) -> None:
        if rule is None and self.popup:
            self.popup.hide()
        self.rule = rule
        set_accessible_text(self, self._accessible_name, f"{self._full_text}\nClick to choose other items.")
        self._update_elided_text()

    def format_rule(self, rule: RuleSelection) -> str:
        return rule.text

    @override
    def sizeHint(self) -> QSize:
        return QSize(160, super().sizeHint().height())

    @override
    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._update_elided_text()

    @property
    def _full_text(self) -> str:
        return (self.rule and self.format_rule(self.rule)) or "Choose items…"

    def _update_elided_text(self) -> None:
        text, available_width = truncate_text(self._full_text, _MAX_TEXT_LENGTH), self.width() - _PADDING
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, available_width)
        self.setText(f" {format_menu_text(text, _MAX_TEXT_LENGTH)}")

    def _open_popup(self) -> None:
        if self.rule:
            self.popup = ItemPickerPopup(self, self.rule, self.side_titles, two_sided=self._two_sided)
            self.popup.items_changed.connect(self._on_items_changed)
            self.popup.closed.connect(self._on_popup_closed)
            corner, screen = self.mapToGlobal(self.rect().bottomLeft()), self.screen().availableGeometry()
            max_x, max_y = screen.right() - _POPUP_SIZE.width(), screen.bottom() - _POPUP_SIZE.height()
            self.popup.move(min(corner.x(), max_x), min(corner.y(), max_y))
            self.popup.show()
            self.popup.search_edit.setFocus()

    def _on_items_changed(self, rule: RuleSelection) -> None:
        self.set_rule(rule)
        self.changed.emit()

    def _on_popup_closed(self) -> None:
        self.popup = None


class GeneralizedItemsetField(RuleField):
    """The premise of `rule` holds the negated items, and its consequent the required ones."""

    side_titles = "Not", "With"

    @override
    def format_rule(self, rule: RuleSelection) -> str:
        return format_generalized_itemset(rule.items, rule.consequent, rule.premise)


class ItemPickerPopup(QFrame):
    """A popup with an ItemPicker, which deletes itself when it is hidden."""

    items_changed = Signal(object)
    """Carries the RuleSelection of the checked items."""
    closed = Signal()

    def __init__(
        self, parent: QWidget, rule: RuleSelection, side_titles: tuple[str, str], *, two_sided: bool
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._items = rule.items
        # A click on an item's name checks the consequent column, so an itemset uses that column.
        sides = (rule.premise, rule.consequent) if two_sided else ((), rule.itemset)
        self.picker = ItemPicker(rule.items, *sides, side_titles)
        self.search_edit = ItemSearchEdit(self.picker)
        self.picker.setColumnHidden(PREMISE, not two_sided)
        self.picker.horizontalHeader().setVisible(two_sided)
        if not two_sided:
            self.picker.setColumnWidth(CONSEQUENT, 28)
        self.clear_button = make_button("Clear", self.picker.clear_items)
        self.done_button = make_button("Done", self.hide, role="primary")
        buttons = make_row(self.clear_button, None, self.done_button)
        self.setLayout(
            make_column(self.search_edit, self.picker, buttons, grow=self.picker, margin=theme.SPACING)
        )
        theme.set_role(self, "card")
        self.resize(_POPUP_SIZE)
        self.picker.changed.connect(self._emit_checked_items)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.hide()
        else:
            super().keyPressEvent(event)

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        self.closed.emit()
        self.deleteLater()

    def _emit_checked_items(self) -> None:
        premise, consequent = map(self.picker.get_checked_items, (PREMISE, CONSEQUENT))
        self.items_changed.emit(RuleSelection(self._items, premise, consequent))
