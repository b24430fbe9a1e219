"""The network plot: premise items, rules and consequent items in columns, so that no label is covered."""

from typing import Any, NamedTuple, override

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.plots.color_scale import get_text_color
from assoclab.gui.associate.views.plots.plot_data import NetworkData
from assoclab.gui.associate.views.plots.rule_canvas import RuleCanvas
from assoclab.gui.associate.views.shared.canvas import CENTER, draw_link, draw_text, format_short_name

_ARROW_LENGTH = 7
_PADDING = 18
_NORMAL_ALPHA, _DIMMED_ALPHA, _FADED_ALPHA = 200, 110, 35


class _ItemNode(NamedTuple):
    item: int
    in_premise: bool


class NetworkChart(RuleCanvas):
    """The key of a region is a rule index for a rule, and an `_ItemNode` for an item."""

    def __init__(self) -> None:
        super().__init__()
        self._premise_nodes: list[_ItemNode] = []
        self._consequent_nodes: list[_ItemNode] = []
        self._nodes_by_rule: dict[int, list[_ItemNode]] = {}
        self._item_names: dict[int, str] = {}

    def show_network(self, network: NetworkData) -> None:
        self.show_rules(
            network.colored_rules, f"Items and rules, coloured by {network.colored_rules.scale.title}"
        )
        rules = network.colored_rules.rules
        self._premise_nodes = [_ItemNode(item, True) for item in network.premise_items]
        self._consequent_nodes = [_ItemNode(item, False) for item in network.consequent_items]
        self._item_names = {
            node.item: format_short_name(rules.items, node.item)
            for node in self._premise_nodes + self._consequent_nodes
        }
        self._nodes_by_rule = {
            rule_index: [_ItemNode(item, True) for item in rules.premises[rule_index]]
            + [_ItemNode(item, False) for item in rules.consequents[rule_index]]
            for rule_index in network.colored_rules.rule_indices.tolist()
        }
        max_column_length = max(
            len(self._premise_nodes), len(self._nodes_by_rule), len(self._consequent_nodes)
        )
        self.set_content_height((max_column_length + 1) * (self.fontMetrics().height() + 6))

    @override
    def get_tooltip(self, region: Any) -> str:
        if not isinstance(region, _ItemNode) or not self.colored_rules:
            return super().get_tooltip(region)
        row_count_text = format_count(int(self.colored_rules.rules.items.counts[region.item]), "row")
        rule_count = len(self._get_highlighted_rules())
        return f"{self._item_names[region.item]}\nIn {row_count_text}, and in {rule_count} of these rules"

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.colored_rules:
            return
        self._compute_regions(painter, area)
        bands = zip(self._nodes_by_rule, self.colored_rules.bands.tolist(), strict=True)
        color_by_rule = {rule_index: self.colored_rules.scale.get_color(band) for rule_index, band in bands}
        highlighted_rules = self._get_highlighted_rules()
        # The other links fade a little behind a selected rule, and more while the pointer is on a node.
        if self.hovered_region is not None:
            background_alpha = _FADED_ALPHA
        else:
            background_alpha = _DIMMED_ALPHA if highlighted_rules else _NORMAL_ALPHA
        for rule_index in sorted(self._nodes_by_rule, key=highlighted_rules.__contains__):
            color = QColor(color_by_rule[rule_index])
            is_highlighted = rule_index in highlighted_rules
            color.setAlpha(255 if is_highlighted else background_alpha)
            self._draw_links(painter, rule_index, QPen(color, 3 if is_highlighted else 1.4))
        highlighted_nodes = {
            node for rule_index in highlighted_rules for node in self._nodes_by_rule[rule_index]
        }
        for node in self._premise_nodes + self._consequent_nodes:
            self._draw_item(painter, node, node in highlighted_nodes)
        for rule_index, color in color_by_rule.items():
            outline_color = (
                theme.get_colors().error if rule_index == self.selected_index else theme.get_colors().base
            )
            painter.setPen(QPen(QColor(outline_color), 3 if rule_index == self.selected_index else 1))
            painter.setBrush(color)
            box = self.regions[rule_index]
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
            draw_text(painter, box, str(rule_index + 1), CENTER, get_text_color(color))

    def _get_highlighted_rules(self) -> list[int]:
        """Return the hovered rule, or the rules of the hovered item, or else the selected rule."""
        if isinstance(self.hovered_region, _ItemNode):
            item = self.hovered_region.item
            return [
                rule_index
                for rule_index, nodes in self._nodes_by_rule.items()
                if any(node.item == item for node in nodes)
            ]
        target = self.selected_index if self.hovered_region is None else self.hovered_region
        return [rule_index for rule_index in self._nodes_by_rule if rule_index == target]

    def _compute_regions(self, painter: QPainter, area: QRectF) -> None:
        """Fill `regions` with the box of each node, and draw the column headings."""
        measure_width, line_height = self.fontMetrics().horizontalAdvance, self.fontMetrics().height()
        premise_width, consequent_width = (
            min(
                max(80, *(measure_width(self._item_names[node.item]) for node in nodes)) + _PADDING,
                area.width() * 0.3,
            )
            for nodes in (self._premise_nodes, self._consequent_nodes)
        )
        rule_width = measure_width(str(max(self._nodes_by_rule) + 1)) + _PADDING + 4
        rule_x = premise_width + (area.width() - premise_width - consequent_width - rule_width) * 0.58
        columns: list[tuple[str, list[Any], float, float]] = [
            ("Premise", self._premise_nodes, 1, premise_width),
            ("Rule", list(self._nodes_by_rule), rule_x, rule_width),
            ("Consequent", self._consequent_nodes, area.width() - consequent_width - 1, consequent_width),
        ]
        self.regions = {}
        for title, nodes, x, width in columns:
            draw_text(
                painter, QRectF(x - 20, 0, width + 40, line_height), title, CENTER, theme.get_colors().muted
            )
            row_height = (area.height() - line_height - 4) / len(nodes)
            height = min(row_height - 2, line_height + 8)
            for index, node in enumerate(nodes):
                self.regions[node] = QRectF(
                    x, line_height + 4 + (index + 0.5) * row_height - height / 2, width, height
                )

    def _draw_links(self, painter: QPainter, rule_index: int, pen: QPen) -> None:
        for node in self._nodes_by_rule[rule_index]:
            source_box, target_box = (
                self.regions[key] for key in ((node, rule_index) if node.in_premise else (rule_index, node))
            )
            end = QPointF(
                target_box.left() - (0 if node.in_premise else _ARROW_LENGTH), target_box.center().y()
            )
            draw_link(painter, QPointF(source_box.right(), source_box.center().y()), end, pen)

    def _draw_item(self, painter: QPainter, node: _ItemNode, is_highlighted: bool) -> None:
        box, colors = self.regions[node], theme.get_colors()
        painter.setPen(QPen(QColor(colors.accent if is_highlighted else colors.border), 1))
        painter.setBrush(QColor(colors.accent_tint if is_highlighted else colors.window))
        painter.drawRoundedRect(box, 5, 5)
        draw_text(painter, box.adjusted(6, 0, -6, 0), self._item_names[node.item], CENTER)
        if not node.in_premise:
            arrow_tip = QPointF(box.left(), box.center().y())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.muted))
            painter.drawPolygon(
                [
                    arrow_tip,
                    arrow_tip + QPointF(-_ARROW_LENGTH - 1, -5),
                    arrow_tip + QPointF(-_ARROW_LENGTH - 1, 5),
                ]
            )
