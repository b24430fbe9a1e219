"""Diagrams of sets: the Venn diagram of up to three items, and the nested kinds of itemsets."""

import math
from typing import override

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from assoclab.core.explain.pages.closed_and_maximal import KindsFigure
from assoclab.core.explain.pages.generalized import VennFigure
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.canvas import CENTER, LEFT, RIGHT, Canvas, draw_text

_PADDING = 8
# By the number of sets: the directions from the diagram's center to the circles' centers, in degrees.
_CIRCLE_ANGLES = {1: (0,), 2: (180, 0), 3: (210, 330, 90)}
# In radii: a circle's distance from the center, and a count's by the number of sets that contain its region.
_CIRCLE_DISTANCE = 0.58
_COUNT_DISTANCES = {1: 1.0, 2: 0.62}


class _SetChart[F](Canvas):
    def __init__(self) -> None:
        super().__init__("")
        self.figure: F | None = None

    def show_sets(self, figure: F, title: str, description: str) -> None:
        self.figure = figure
        self.set_title(title)
        self.setAccessibleDescription(description)
        self.set_content_height(13 * self.fontMetrics().height())
        self.request_repaint()

    @override
    def sizeHint(self) -> QSize:
        return QSize(20, 18) * self.fontMetrics().height()


class VennChart(_SetChart[VennFigure]):
    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not (figure := self.figure):
            return
        colors, line_height, set_count = theme.get_colors(), self.fontMetrics().height(), len(figure.names)
        frame = QRectF(1, 1, area.width() - 2, min(area.height(), area.width() + 2 * line_height) - 2)
        radius = min(frame.width() - 2 * _PADDING, frame.height() - 2 * line_height - 2 * _PADDING) / 3.2
        directions = [
            QPointF(math.cos(angle), math.sin(angle)) * (set_count > 1)
            for angle in map(math.radians, _CIRCLE_ANGLES[set_count])
        ]
        origin = frame.center() - QPointF(0, 0.15 * radius * (set_count == 3))
        circles = [QPainterPath() for _ in directions]
        for circle, direction in zip(circles, directions, strict=True):
            circle.addEllipse(origin + direction * _CIRCLE_DISTANCE * radius, radius, radius)
        for region in figure.shaded_regions:
            shape = QPainterPath()
            shape.addRect(frame)
            for bit, circle in enumerate(circles):
                shape = shape.intersected(circle) if region >> bit & 1 else shape.subtracted(circle)
            painter.fillPath(shape, QColor(colors.accent_tint))
        painter.setPen(QPen(QColor(colors.muted), 1.2))
        painter.drawRect(frame)
        for circle in circles:
            painter.drawPath(circle)
        top_row = QRectF(frame.left() + _PADDING, frame.top() + 2, frame.width() - 2 * _PADDING, line_height)
        bottom_row = top_row.translated(0, frame.height() - line_height - 4)
        half_width = top_row.width() / 2 + 2
        name_boxes = top_row.adjusted(0, 0, -half_width, 0), top_row.adjusted(half_width, 0, 0, 0), bottom_row
        for name, box in zip(figure.names, name_boxes if set_count > 1 else [top_row], strict=False):
            draw_text(painter, box, " ".join(name.split()), CENTER)
        draw_text(painter, bottom_row.translated(0, -line_height), f"{figure.region_counts[0]:,}", RIGHT)
        for region, count in enumerate(figure.region_counts[1:], 1):
            direction = sum((directions[bit] for bit in range(set_count) if region >> bit & 1), QPointF())
            box = QRectF(0, 0, radius, line_height)
            box.moveCenter(origin + direction * _COUNT_DISTANCES.get(region.bit_count(), 0) * radius)
            draw_text(painter, box, f"{count:,}", CENTER)


class KindsChart(_SetChart[KindsFigure]):
    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.figure:
            return
        colors, line_height = theme.get_colors(), self.fontMetrics().height()
        box = area.adjusted(1, 1, -1, -1)
        band_height = (box.height() - 2 * _PADDING) / len(self.figure.bands)
        fills = colors.alternate, colors.accent_tint, colors.warning_tint
        for (title, members), fill in zip(self.figure.bands, fills, strict=True):
            painter.setPen(QPen(QColor(colors.muted), 1.2))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(box, 10, 10)
            title_box = QRectF(box.left() + _PADDING, box.top() + 4, box.width() - 2 * _PADDING, line_height)
            draw_text(painter, title_box, title, LEFT)
            text_box = title_box.translated(0, line_height)
            text_box.setHeight((band_height - _PADDING) // line_height * line_height - line_height)
            flags = LEFT | Qt.TextFlag.TextWordWrap
            if painter.boundingRect(text_box, flags, members).height() <= text_box.height():
                painter.setPen(QColor(colors.muted))
                painter.drawText(text_box, flags, members)
            box.adjust(_PADDING, band_height, -_PADDING, -_PADDING)
