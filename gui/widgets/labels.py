"""Displays user data literally. By default Qt interprets HTML in labels and tooltips, and `&` in menus."""

import html
from typing import override

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from assoclab.gui import theme

_MAX_TOOLTIP_LENGTH = 2000


def truncate_text(text: str, max_length: int = 60) -> str:
    """Return `text` cut to `max_length` characters, of which the last is an ellipsis if it was cut."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_tooltip(text: str) -> str:
    """Return the tooltip HTML that displays `text` literally, or "" if `text` is empty."""
    text = truncate_text(text, _MAX_TOOLTIP_LENGTH)
    white_space = "pre" if max(map(len, text.split("\n"))) <= 80 else "pre-wrap"
    return f'<p style="white-space: {white_space}">{html.escape(text)}</p>' if text else ""


def format_menu_text(text: str, max_length: int = 80) -> str:
    """Return `text` as one truncated line with `&` escaped, for a menu item, button, check box or tab."""
    return truncate_text(" ".join(text.split()), max_length).replace("&", "&&")


class PlainLabel(QLabel):
    """A label that never interprets HTML. With `wrap`, a long word does not increase its minimum width."""

    def __init__(self, text: str = "", *, role: theme.Role = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(40)
        theme.set_role(self, role)


class ElidedLabel(PlainLabel):
    """A single-line label that is elided to fit its width. Its tooltip has the full text."""

    def __init__(self, text: str = "", *, role: theme.Role = "") -> None:
        super().__init__(text, role=role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @override
    def setText(self, text: str) -> None:
        super().setText(truncate_text(text.replace("\n", " "), _MAX_TOOLTIP_LENGTH))
        self.setToolTip(format_tooltip(text))

    @override
    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    @override
    def sizeHint(self) -> QSize:
        return super().sizeHint().boundedTo(QSize(400, 1000))

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def set_accessible_text(widget: QWidget, name: str, tooltip: str = "") -> None:
    """Set the accessible name of `widget`. A non-empty `tooltip` is also its accessible description."""
    widget.setAccessibleName(name)
    if tooltip:
        widget.setAccessibleDescription(tooltip)
        widget.setToolTip(format_tooltip(tooltip))
