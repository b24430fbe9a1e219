"""The drawing of an FP-tree. A node is on the row of its item in the header table, with its node link."""

import math
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase
from typing import Any, override

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from assoclab.core.explain.pages.fp_tree import FpTreeFigure, format_path
from assoclab.core.explain.traces.fp_growth import FpTree, ItemPath
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.tree_layout import compute_tree_layout
from assoclab.gui.associate.views.shared.canvas import (
    CENTER,
    LEFT,
    RIGHT,
    Canvas,
    draw_text,
    format_short_name,
)

_PADDING = 4
_MAX_SCALE = 2.5
_HEADER_GAP = 16
_ARROW_SIZE = 5
_FRAME_SIZE = QSize(36, 48)
"""What the title and the margins of a Chart take."""
_MIN_CHART_CHARACTERS = 60
_MAX_NAME_CHARACTERS = 27
_MAX_CHART_CHARACTERS = 115
"""A chart that would be wider with names has letters in its nodes, which the header table defines."""
_MIN_ROW_GAP, _PREFERRED_ROW_GAP, _MAX_ROW_GAP = 6, 16, 44


class FpTreeChart(Canvas):
    def __init__(self) -> None:
        super().__init__("FP-tree")
        self.figure: FpTreeFigure | None = None
        self._labels: dict[int, str] = {}
        self._header_labels: dict[int, str] = {}

    def show_tree(self, figure: FpTreeFigure | None) -> None:
        self.show_message("")
        self.figure = figure
        if figure is None:
            return
        self._choose_labels(figure)
        self.set_title(figure.title)
        self.setAccessibleDescription(
            "; ".join(f"{format_path(figure.items, path)}: {count}" for path, count in figure.tree.nodes)
        )
        self.setMinimumSize(self._measure_size(figure.layout_tree, _MIN_ROW_GAP))

    @override
    def sizeHint(self) -> QSize:
        if not self.figure:
            return super().sizeHint()
        size = self._measure_size(self.figure.full_tree, _PREFERRED_ROW_GAP)
        return size.expandedTo(QSize(self._measure_text("0") * _MIN_CHART_CHARACTERS, 0))

    @override
    def get_tooltip(self, region: Any) -> str:
        assert self.figure
        rows = format_count(dict(self.figure.tree.nodes)[region], "row")
        return f"{format_path(self.figure.items, region)}\n{rows} with this path"

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not (figure := self.figure):
            return
        header_width, tree = self._measure_header_width(figure.tree), figure.tree
        row_height = min(area.height() / (len(tree.header) + 1), self._node_height + _MAX_ROW_GAP)
        rows = {
            item: QRectF(1, row_height * (index + 0.5) + self._node_height / 2, header_width, row_height)
            for index, item in enumerate(tree.header)
        }
        boxes = self._compute_boxes(
            figure.layout_tree, rows, area.adjusted(header_width + _HEADER_GAP, 0, 0, 0)
        )
        self.regions = {node.path: boxes[node.path] for node in tree.nodes}
        for item, row in rows.items():
            self._draw_header_row(painter, figure, item, row)
            self._draw_node_links(painter, figure, item, row)
        for path, box in self.regions.items():
            # Below the next row the edge is vertical, in the space that the layout keeps for it.
            parent_box = boxes[path[:-1]]
            bend = QPointF(box.center().x(), parent_box.top() + row_height)
            start = QPointF(parent_box.center().x(), parent_box.bottom())
            painter.setPen(self._get_pen(path in figure.highlighted_paths))
            painter.drawPolyline([start, bend, QPointF(bend.x(), box.top())])
        draw_text(
            painter, QRectF(1, 0, header_width, self._node_height), "Header", LEFT, theme.get_colors().muted
        )
        self._draw_node(painter, boxes[()], "null", is_highlighted=False)
        for path, count in tree.nodes:
            text = f"{self._labels[path[-1]]}:{count}"
            self._draw_node(painter, boxes[path], text, is_highlighted=path in figure.highlighted_paths)

    @property
    def _node_height(self) -> int:
        return self.fontMetrics().height() + 2

    def _measure_text(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + 1

    def _measure_node_widths(self, tree: FpTree) -> dict[ItemPath, float]:
        texts = {(): "null"} | {path: f"{self._labels[path[-1]]}:{count}" for path, count in tree.nodes}
        return {path: self._measure_text(text) + 2 * _PADDING for path, text in texts.items()}

    def _measure_header_width(self, tree: FpTree) -> int:
        texts = [
            "Header",
            *(f"{self._header_labels[item]}    {count}" for item, count in tree.header.items()),
        ]
        return (
            min(max(map(self._measure_text, texts)), self._measure_text("0") * _MAX_NAME_CHARACTERS)
            + 2 * _PADDING
        )

    def _measure_size(self, tree: FpTree, row_gap: int) -> QSize:
        tree_width = math.ceil(compute_tree_layout(tree, self._measure_node_widths(tree)).width)
        height = (len(tree.header) + 1) * (self._node_height + row_gap)
        return QSize(self._measure_header_width(tree) + _HEADER_GAP + tree_width, height) + _FRAME_SIZE

    def _choose_labels(self, figure: FpTreeFigure) -> None:
        tree = figure.full_tree
        self._labels = self._header_labels = names = {
            item: format_short_name(figure.items, item) for item in tree.header
        }
        max_width = _MAX_CHART_CHARACTERS * self.fontMetrics().horizontalAdvance("0")
        if self._measure_size(tree, 0).width() > max_width and max(map(len, names.values())) > 2:
            self._labels = dict(zip(names, ascii_uppercase + ascii_lowercase, strict=False))
            self._header_labels = {item: f"{self._labels[item]}  {name}" for item, name in names.items()}

    def _compute_boxes(self, tree: FpTree, rows: dict[int, QRectF], area: QRectF) -> dict[ItemPath, QRectF]:
        """Return the box of each node of `tree` and of its root, spread over the width of `area`."""
        widths = self._measure_node_widths(tree)
        layout, boxes = compute_tree_layout(tree, widths), {}
        scale = max(1, min(area.width() / layout.width, _MAX_SCALE))
        for path, x in layout.centers.items():
            boxes[path] = box = QRectF(0, 0, widths[path], self._node_height)
            y = rows[path[-1]].center().y() if path else self._node_height / 2
            box.moveCenter(QPointF(area.left() + x * scale, y))
        return boxes

    def _get_pen(self, is_highlighted: bool) -> QPen:
        colors = theme.get_colors()
        return QPen(QColor(colors.accent), 2.2) if is_highlighted else QPen(QColor(colors.muted), 1.2)

    def _draw_header_row(self, painter: QPainter, figure: FpTreeFigure, item: int, row: QRectF) -> None:
        colors, count_text = theme.get_colors(), str(figure.tree.header[item])
        painter.setPen(QColor(colors.border))
        painter.setBrush(QColor(colors.accent_tint if item == figure.focus_item else colors.alternate))
        painter.drawRect(row)
        text_box = row.adjusted(_PADDING, 0, -_PADDING, 0)
        draw_text(painter, text_box, count_text, RIGHT)
        text_box.setRight(text_box.right() - self._measure_text(f" {count_text}"))
        draw_text(painter, text_box, self._header_labels[item], LEFT)

    def _draw_node_links(self, painter: QPainter, figure: FpTreeFigure, item: int, row: QRectF) -> None:
        """Draw a dashed arrow from the header `row` to the first node of `item`, and on to each next one."""
        color, y = QColor(theme.get_colors().warning), row.center().y()
        pen = QPen(color, 2 if item == figure.focus_item else 1, Qt.PenStyle.DashLine)
        boxes = (self.regions[node.path] for node in figure.tree.list_linked_nodes(item))
        for source, target in pairwise((row, *boxes)):
            tip = QPointF(target.left(), y)
            painter.setPen(pen)
            painter.drawLine(QPointF(source.right(), y), tip)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            corners = (tip - QPointF(_ARROW_SIZE, side * _ARROW_SIZE * 0.6) for side in (-1, 1))
            painter.drawPolygon(QPolygonF([tip, *corners]))

    def _draw_node(self, painter: QPainter, box: QRectF, text: str, *, is_highlighted: bool) -> None:
        colors = theme.get_colors()
        painter.setPen(self._get_pen(is_highlighted))
        painter.setBrush(QColor(colors.accent_tint if is_highlighted else colors.button))
        painter.drawRoundedRect(box, 6, 6)
        draw_text(painter, box, text, CENTER)
