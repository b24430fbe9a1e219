"""The item graph: each cluster of items is a ring in its own panel, so that no label is covered."""

import math
from typing import Any, NamedTuple, override

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent

from assoclab.core.analysis.item_graph import ItemGraph, ItemLink
from assoclab.core.analysis.measures import format_measure
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.plots.plot_data import ItemGraphData
from assoclab.gui.associate.views.plots.rule_canvas import RuleCanvas
from assoclab.gui.associate.views.shared.canvas import LEFT, RIGHT, draw_text, format_short_name

_PANEL_GAP, _PANEL_PADDING = 10, 6
_MIN_RING_WIDTH_IN_LINES, _MAX_LABEL_WIDTH_IN_LINES = 6, 12
_MIN_ROW_HEIGHT_IN_LINES, _MAX_ROW_HEIGHT_IN_LINES = 1.15, 5
_MIN_DOT_RADIUS, _MAX_DOT_RADIUS = 3, 8
_LABEL_OFFSET = _MAX_DOT_RADIUS + 4
_LINK_HIT_DISTANCE = 4
_MAX_TOOLTIP_LINKS = 8
_OPAQUE_ALPHA, _CROSS_CLUSTER_ALPHA, _FADED_ALPHA = 255, 50, 25


class ItemNode(NamedTuple):
    item: int


class ItemGraphChart(RuleCanvas):
    """The key of a region is an `ItemNode`. An `ItemLink` can be hovered over too, but has no box."""

    def __init__(self) -> None:
        super().__init__()
        self.graph: ItemGraph | None = None
        self.centers: dict[int, QPointF] = {}
        """The position of each item's dot. `draw_content` fills it."""
        self._names: dict[int, str] = {}

    @override
    def show_message(self, message: str) -> None:
        self.graph, self.centers = None, {}
        super().show_message(message)

    def show_graph(self, data: ItemGraphData) -> None:
        self.show_rules(data.colored_rules, "Clusters of items, coloured by the Lift of each pair")
        self.graph = data.graph
        items = data.colored_rules.rules.items
        self._names = {item: format_short_name(items, item) for item in data.graph.rule_counts}
        self._update_content_height()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # pyqtgraph's constructor calls this before `graph` is set.
        if event is not None:
            self._update_content_height()

    @override
    def find_region_at(self, x: float, y: float) -> Any:
        if (node := super().find_region_at(x, y)) or not self.graph or not self.centers or min(x, y) < 0:
            return node
        distances = {
            link: _measure_distance(QPointF(x, y), self._get_line(link)) for link in self.graph.links
        }
        nearest = min(distances, key=distances.__getitem__)
        return nearest if distances[nearest] <= _LINK_HIT_DISTANCE else None

    @override
    def get_tooltip(self, region: Any) -> str:
        assert self.graph and self.colored_rules
        if isinstance(region, ItemLink):
            return (
                f"{' and '.join(self._names[item] for item in region.items)}\n"
                f"Together in {format_count(region.row_count, 'row')} and in {region.rule_count:,} of these"
                f" rules\nLift {format_measure(region.lift, 2)}, Phi {format_measure(region.phi, 2)}"
            )
        item = region.item
        row_count_text = format_count(int(self.colored_rules.rules.items.counts[item]), "row")
        lines = [
            f"With {self._names[link.items[link.items[0] == item]]}: Lift {format_measure(link.lift, 2)}"
            for link in self._get_links(region)[:_MAX_TOOLTIP_LINKS]
        ]
        summary = f"In {row_count_text}, and in {self.graph.rule_counts[item]:,} of these rules"
        return "\n".join([self._names[item], summary, *lines])

    @override
    def activate_region(self, region: Any) -> None:
        """Select the first rule of the link `region`, or of the strongest link of the item `region`."""
        links = self._get_links(region)
        self.rule_clicked.emit(links[0].first_rule_index if links else None)

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.graph or not self.colored_rules:
            return
        self.regions, self.centers = {}, {}
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.get_colors().window))
        for cluster, panel in self._arrange_panels(area):
            painter.drawRoundedRect(panel, 8, 8)
            self._arrange_ring(cluster, panel.adjusted(*[_PANEL_PADDING] * 2, *[-_PANEL_PADDING] * 2))
        hovered_links = self._get_links(self.hovered_region)
        self._draw_links(painter, hovered_links)
        self._draw_items(painter, {item for link in hovered_links for item in link.items})

    def _get_links(self, region: ItemNode | ItemLink | None) -> list[ItemLink]:
        """Return the links of the item `region`, the strongest first, or the link `region` alone."""
        if isinstance(region, ItemNode) and self.graph:
            return [link for link in self.graph.links if region.item in link.items]
        return [region] if isinstance(region, ItemLink) else []

    def _get_line(self, link: ItemLink) -> QLineF:
        return QLineF(*(self.centers[item] for item in link.items))

    def _assign_columns(self) -> list[list[list[int]]]:
        """Return the clusters of each column of panels. Each is added to the shortest column."""
        clusters = self.graph.clusters if self.graph else []
        line_height = self.fontMetrics().height()
        widths = (
            self._measure_half_widths(cluster, _MAX_LABEL_WIDTH_IN_LINES * line_height)
            for cluster in clusters
        )
        label_width, ring_width = max(map(sum, widths), default=0), _MIN_RING_WIDTH_IN_LINES * line_height
        column_count = max(int(self.width() / (label_width + ring_width)), 1)
        columns: list[list[list[int]]] = [[] for _ in clusters[:column_count]]
        for cluster in clusters:
            min(columns, key=self._measure_min_height).append(cluster)
        return columns

    def _measure_label_width(self, item: int) -> float:
        return self.fontMetrics().horizontalAdvance(self._names[item]) + _LABEL_OFFSET + 2

    def _measure_half_widths(self, cluster: list[int], max_width: float) -> list[float]:
        """Return the widths to reserve for the labels on the left and on the right of `cluster`."""
        return [min(max(map(self._measure_label_width, half)), max_width) for half in _split_halves(cluster)]

    def _measure_min_height(self, column: list[list[int]]) -> float:
        row_height = _MIN_ROW_HEIGHT_IN_LINES * self.fontMetrics().height()
        return sum(_count_rows(cluster) * row_height + 2 * _PANEL_PADDING + _PANEL_GAP for cluster in column)

    def _update_content_height(self) -> None:
        height = max(map(self._measure_min_height, self._assign_columns()), default=0)
        self.set_content_height(height + self.fontMetrics().height())

    def _arrange_panels(self, area: QRectF) -> list[tuple[list[int], QRectF]]:
        """Return each cluster with its panel. The panels of a column share the height of `area`."""
        columns, panels = self._assign_columns(), []
        column_width = (area.width() + _PANEL_GAP) / len(columns)
        for column_index, column in enumerate(columns):
            margins = len(column) * (2 * _PANEL_PADDING + _PANEL_GAP) - _PANEL_GAP
            row_height, top = (area.height() - margins) / sum(map(_count_rows, column)), 0.0
            for cluster in column:
                height = _count_rows(cluster) * row_height + 2 * _PANEL_PADDING
                panels.append(
                    (cluster, QRectF(column_index * column_width, top, column_width - _PANEL_GAP, height))
                )
                top += height + _PANEL_GAP
        return panels

    def _arrange_ring(self, cluster: list[int], panel: QRectF) -> None:
        """Set `centers` and `regions` for `cluster`: down the left of an ellipse, and up its right."""
        metrics, row_count = self.fontMetrics(), _count_rows(cluster)
        row_height = min(panel.height() / row_count, _MAX_ROW_HEIGHT_IN_LINES * metrics.height())
        left_width, right_width = self._measure_half_widths(cluster, panel.width() * 0.45)
        radius = min((panel.width() - left_width - right_width) / 2, max(row_count, 2) * row_height * 0.7)
        center = panel.center() + QPointF((left_width - right_width) / 2, 0)
        for direction, half in zip((-1, 1), _split_halves(cluster), strict=True):
            for index, item in enumerate(half):
                y = index - (len(half) - 1) / 2
                x = center.x() + direction * radius * math.sqrt(1 - (2 * y / (row_count - 0.5)) ** 2)
                dot = self.centers[item] = QPointF(x, center.y() + y * row_height)
                outer_x = min(
                    max(x + direction * self._measure_label_width(item), panel.left()), panel.right()
                )
                self.regions[ItemNode(item)] = QRectF(
                    QPointF(x - direction * _MAX_DOT_RADIUS, dot.y() - metrics.height() / 2),
                    QPointF(outer_x, dot.y() + metrics.height() / 2),
                ).normalized()

    def _draw_links(self, painter: QPainter, hovered_links: list[ItemLink]) -> None:
        assert self.graph and self.colored_rules
        cluster_ids = {item: index for index, cluster in enumerate(self.graph.clusters) for item in cluster}
        max_phi = self.graph.links[0].phi
        for link, band in reversed(
            list(zip(self.graph.links, self.colored_rules.bands.tolist(), strict=True))
        ):
            color, width = self.colored_rules.scale.get_color(band), 1 + 3 * link.phi / max_phi
            if hovered_links:
                color.setAlpha(_OPAQUE_ALPHA if link in hovered_links else _FADED_ALPHA)
            elif cluster_ids[link.items[0]] != cluster_ids[link.items[1]]:
                color.setAlpha(_CROSS_CLUSTER_ALPHA)
                width = 1
            painter.setPen(QPen(color, width))
            painter.drawLine(self._get_line(link))

    def _draw_items(self, painter: QPainter, highlighted_items: set[int]) -> None:
        """Draw each item's dot, whose area grows with its rule count, and its label."""
        assert self.graph and self.colored_rules
        colors, rules = theme.get_colors(), self.colored_rules.rules
        index = self.selected_index
        selected_items = () if index is None else rules.premises[index] + rules.consequents[index]
        max_rule_count = max(self.graph.rule_counts.values())
        for item, rule_count in self.graph.rule_counts.items():
            center, box = self.centers[item], QRectF(self.regions[ItemNode(item)])
            color = colors.disabled if highlighted_items and item not in highlighted_items else colors.text
            radius = _MIN_DOT_RADIUS + (_MAX_DOT_RADIUS - _MIN_DOT_RADIUS) * math.sqrt(
                rule_count / max_rule_count
            )
            painter.setPen(QPen(QColor(colors.window), 1))
            painter.setBrush(QColor(colors.error if item in selected_items else colors.muted))
            painter.drawEllipse(center, radius, radius)
            if is_label_left := box.center().x() < center.x():
                box.setRight(center.x() - _LABEL_OFFSET)
            else:
                box.setLeft(center.x() + _LABEL_OFFSET)
            painter.fillRect(box, QColor(colors.window))
            draw_text(painter, box, self._names[item], RIGHT if is_label_left else LEFT, color)


def _count_rows(cluster: list[int]) -> int:
    return (len(cluster) + 1) // 2


def _split_halves(cluster: list[int]) -> tuple[list[int], list[int]]:
    """Return the items on the left and on the right of a ring, each from top to bottom."""
    row_count = _count_rows(cluster)
    return cluster[:row_count], cluster[row_count:][::-1]


def _measure_distance(point: QPointF, line: QLineF) -> float:
    """Return the distance from `point` to the segment `line`, whose length is not 0."""
    projection = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1()) / line.length() ** 2
    return QLineF(point, line.pointAt(min(max(projection, 0), 1))).length()
