"""Factories for layouts and buttons, which give the application uniform spacing."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, format_tooltip, set_accessible_text

type LayoutItem = QWidget | QLayout | None
"""None stands for a stretchable space."""

_WINDOW_FRAME_SIZE = QSize(16, 56)


def make_row(*items: LayoutItem, grow: LayoutItem = None, margin: int = 0) -> QHBoxLayout:
    """Return a horizontal layout of `items`. `grow` is the item that takes the extra space."""
    return _populate_layout(QHBoxLayout(), items, grow, margin)


def make_column(*items: LayoutItem, grow: LayoutItem = None, margin: int = 0) -> QVBoxLayout:
    """Return a vertical layout of `items`. `grow` is the item that takes the extra space."""
    return _populate_layout(QVBoxLayout(), items, grow, margin)


def make_panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def make_section(title: str, content: QWidget | QLayout) -> QWidget:
    """Return a widget that shows `content` under the heading `title`."""
    return make_panel(make_column(PlainLabel(title, role="heading"), content, grow=content))


def make_scroll_area(content: QWidget) -> QScrollArea:
    """Return a scroll area that resizes `content`, and scrolls only below its minimum size."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _WINDOW_FRAME_SIZE))


def make_button(
    text: str, on_click: Callable[[], object], *, role: theme.Role = "", tooltip: str = ""
) -> QPushButton:
    push_button = QPushButton(text)
    push_button.setAutoDefault(False)
    push_button.setToolTip(format_tooltip(tooltip))
    # The lambda keeps Qt from passing its `checked` argument to `on_click`.
    push_button.clicked.connect(lambda: on_click())
    theme.set_role(push_button, role)
    return push_button


def make_icon_button(icon_name: str, name: str, on_click: Callable[[], object]) -> QPushButton:
    push_button = make_button("", on_click, role="link")
    push_button.setIcon(theme.load_icon(icon_name))
    set_accessible_text(push_button, name, name)
    return push_button


def make_ok_cancel_buttons(dialog: QDialog) -> tuple[QDialogButtonBox, QPushButton]:
    """Return a button box that accepts or rejects `dialog`, and its OK button."""
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box, box.button(QDialogButtonBox.StandardButton.Ok)


def _populate_layout[T: QBoxLayout](
    layout: T, items: tuple[LayoutItem, ...], grow: LayoutItem, margin: int
) -> T:
    layout.setSpacing(theme.SPACING)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, int(item is grow))
        else:
            layout.addLayout(item, int(item is grow))
    return layout
