"""A chart's title and legend. They are painted in the scene, so that saved images include them."""

from collections.abc import Sequence
from typing import override

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from assoclab.gui import theme

_SWATCH_SIZE = 9
_ENTRY_GAP = 12
_MAX_LINES = 3
_MAX_ENTRY_WIDTH = 170
_OVERFLOW_LABEL_WIDTH = 60


class ChartHeader(pg.GraphicsWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.legend_entries: Sequence[tuple[str, QColor]] = ()
        self._positioned_entries: list[tuple[QPointF, str, QColor | None]] = []
        self.update_fonts()

    def update_fonts(self) -> None:
        """Adopt the application's font. `update_layout` applies its size."""
        self._title_font = QFont(QApplication.font())
        self._title_font.setWeight(QFont.Weight.DemiBold)
        self._metrics = QFontMetricsF(QApplication.font())

    @override
    def resizeEvent(self, event: object) -> None:
        self.update_layout()

    def update_layout(self) -> None:
        """Lay out the legend entries after the title, wrapping lines. Replace the overflow with "+N more"."""
        width, line = self.size().width(), 0
        x = QFontMetricsF(self._title_font).horizontalAdvance(self.title) + _ENTRY_GAP if self.title else 0
        self._positioned_entries = []
        for index, (name, color) in enumerate(self.legend_entries):
            text = self._metrics.elidedText(
                " ".join(name.split()), Qt.TextElideMode.ElideRight, _MAX_ENTRY_WIDTH
            )
            entry_width = _SWATCH_SIZE + 4 + self._metrics.horizontalAdvance(text)
            if line < _MAX_LINES - 1 and x and x + entry_width > width:
                x, line = 0, line + 1
            remaining_count = len(self.legend_entries) - index
            top_left = QPointF(x, line * self._line_height)
            reserved_width = _OVERFLOW_LABEL_WIDTH if remaining_count > 1 else 0
            if line == _MAX_LINES - 1 and x + entry_width + reserved_width > width:
                self._positioned_entries.append((top_left, f"+{remaining_count} more", None))
                break
            self._positioned_entries.append((top_left, text, color))
            x += entry_width + _ENTRY_GAP
        self.setFixedHeight((line + 1) * self._line_height + 6 if self.title or self.legend_entries else 0)
        self.update()

    @property
    def _line_height(self) -> float:
        return self._metrics.height() + 2

    @override
    def paint(self, painter: QPainter, *_: object) -> None:
        baseline = QPointF(0, self._metrics.ascent())
        painter.setPen(QColor(theme.get_colors().text))
        painter.setFont(self._title_font)
        elide = QFontMetricsF(self._title_font).elidedText
        painter.drawText(baseline, elide(self.title, Qt.TextElideMode.ElideRight, self.size().width()))
        painter.setFont(QApplication.font())
        for top_left, text, color in self._positioned_entries:
            if color is not None:
                top = top_left.y() + (self._metrics.height() - _SWATCH_SIZE) / 2
                painter.fillRect(QRectF(top_left.x(), top, _SWATCH_SIZE, _SWATCH_SIZE), color)
            painter.drawText(top_left + baseline + QPointF(0 if color is None else _SWATCH_SIZE + 4, 0), text)
