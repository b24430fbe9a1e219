"""A tree that grows from left to right. Each node is a card with a title, a detail line and a bar."""

from collections.abc import Sequence
from typing import Any, override

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from assoclab.core.associators.pattern_table import TreeNode
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.canvas import LEFT, Canvas, draw_link, draw_text

MAX_DRAWN_NODES = 200
# A parent is at most this many rows below its first leaf, so that the root of a tall tree is in view.
_MAX_PARENT_OFFSET = 4
_PADDING = 8
_BAR_HEIGHT = 4
_ROW_GAP = 6
_MAX_ROW_GAP = 28
_MIN_COLUMN_GAP = 24
_MAX_COLUMN_GAP = 90
_MIN_NODE_WIDTH = 190
_MAX_NODE_WIDTH = 300
_HORIZONTAL_MARGINS = 36


class TreeChart(Canvas):
    node_selected = Signal(object)
    """Carries the index of the selected node, or None."""
    node_clicked = Signal()
    """Follows `node_selected` if a node was selected with the mouse."""

    def __init__(self) -> None:
        super().__init__("Tree")
        self.nodes: Sequence[TreeNode] = ()
        self.selected_index: int | None = None
        self.grid_positions: dict[int, tuple[int, float]] = {}
        """The (column, row) of each drawn node, by index in preorder. Each leaf has a row of its own."""
        self._column_count = self._row_count = 0
        self._max_magnitude = 1.0
        self.clicked.connect(self._on_clicked)

    @override
    def show_message(self, message: str) -> None:
        self.nodes, self.grid_positions, self.selected_index = (), {}, None
        self.setMinimumWidth(0)
        super().show_message(message)

    def show_tree(self, nodes: Sequence[TreeNode]) -> None:
        """Draw `nodes`, which are in preorder. Above MAX_DRAWN_NODES, draw those nearest to the root."""
        self.show_message("")
        self.nodes = nodes
        depths = [0] * len(nodes)
        for index in range(1, len(nodes)):
            depths[index] = depths[nodes[index].parent] + 1
        drawn = sorted(sorted(range(len(nodes)), key=depths.__getitem__)[:MAX_DRAWN_NODES])
        children: dict[int, list[int]] = {}
        for index in drawn:
            children.setdefault(nodes[index].parent, []).append(index)
        rows = {index: float(row) for row, index in enumerate(i for i in drawn if i not in children)}
        self._column_count, self._row_count = max(depths[index] for index in drawn) + 1, len(rows)
        top_row = 0.0
        for index in reversed(drawn):
            if index in children:
                middle_row = (rows[children[index][0]] + rows[children[index][-1]]) / 2
                rows[index] = min(middle_row, top_row + _MAX_PARENT_OFFSET)
            else:
                top_row = rows[index]
        self.grid_positions = {index: (depths[index], rows[index]) for index in drawn}
        self._max_magnitude = max(abs(nodes[index].value) for index in drawn) or 1
        self.set_content_height(self._row_count * (self._node_height + _ROW_GAP))
        self.setMinimumWidth(
            self._column_count * (_MIN_NODE_WIDTH + _MIN_COLUMN_GAP) - _MIN_COLUMN_GAP + _HORIZONTAL_MARGINS
        )
        self.request_repaint()

    def select_node(self, index: int | None) -> None:
        self.selected_index = index
        self.setAccessibleDescription("" if index is None else self.get_tooltip(index))
        self.request_repaint()
        self.node_selected.emit(index)

    def move_selection(self, offset: int) -> None:
        """Select the node `offset` positions after the selected one in preorder, wrapping around."""
        if drawn := list(self.grid_positions):
            position = 0 if self.selected_index is None else drawn.index(self.selected_index) + offset
            self.select_node(drawn[position % len(drawn)])

    @override
    def get_tooltip(self, region: Any) -> str:
        return f"{self.nodes[region].title}\n{self.nodes[region].detail}"

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.grid_positions:
            return
        self._compute_regions(area.adjusted(2, 0, -2, 0))
        path, colors = set(), theme.get_colors()
        index = self.selected_index if self.hovered_region is None else self.hovered_region
        while index is not None and index >= 0:
            path.add(index)
            index = self.nodes[index].parent
        for index in sorted(self.regions.keys() - {0}, key=path.__contains__):
            parent_box, box = self.regions[self.nodes[index].parent], self.regions[index]
            pen = QPen(QColor(colors.accent), 2) if index in path else QPen(QColor(colors.disabled), 1)
            start, end = (
                QPointF(parent_box.right(), parent_box.center().y()),
                QPointF(box.left(), box.center().y()),
            )
            draw_link(painter, start, end, pen)
        for index in self.regions:
            self._draw_node(painter, index, is_on_path=index in path)

    @property
    def _node_height(self) -> int:
        return 2 * self.fontMetrics().height() + _BAR_HEIGHT + _PADDING + 2

    def _compute_regions(self, area: QRectF) -> None:
        gap_count = self._column_count - 1
        width = min((area.width() - gap_count * _MIN_COLUMN_GAP) / self._column_count, _MAX_NODE_WIDTH)
        column_gap = min((area.width() - width * self._column_count) / max(gap_count, 1), _MAX_COLUMN_GAP)
        row_pitch = min(area.height() / self._row_count, self._node_height + _MAX_ROW_GAP)
        top = (row_pitch - self._node_height) / 2
        self.regions = {
            index: QRectF(
                area.left() + column * (width + column_gap), top + row * row_pitch, width, self._node_height
            )
            for index, (column, row) in self.grid_positions.items()
        }

    def _draw_node(self, painter: QPainter, index: int, *, is_on_path: bool) -> None:
        node, box, colors = self.nodes[index], self.regions[index], theme.get_colors()
        border_width = 2 if index == self.selected_index else 1
        painter.setPen(QPen(QColor(colors.accent if is_on_path else colors.border), border_width))
        painter.setBrush(QColor(colors.accent_tint if is_on_path else colors.window))
        painter.drawRoundedRect(box, 5, 5)
        line_height = self.fontMetrics().height()
        line = QRectF(box.left() + _PADDING, box.top() + 3, box.width() - 2 * _PADDING, line_height)
        title_font = QFont(self.font())
        title_font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(title_font)
        draw_text(painter, line, " ".join(node.title.split()), LEFT)
        painter.setFont(self.font())
        draw_text(painter, line.translated(0, line_height), node.detail, LEFT, colors.muted)
        bar = QRectF(line.left(), line.top() + 2 * line_height + 1, line.width(), _BAR_HEIGHT)
        painter.fillRect(bar, QColor(colors.border))
        bar.setWidth(bar.width() * abs(node.value) / self._max_magnitude)
        painter.fillRect(bar, QColor(colors.series[1 if node.value < 0 else 0]))

    def _on_clicked(self, x: float, y: float) -> None:
        self.select_node(self.find_region_at(x, y))
        if self.selected_index is not None:
            self.node_clicked.emit()
