"""The grouped matrix: premises in rows, consequents in columns, and a colored cell where they have rules."""

import math
from typing import Any, NamedTuple, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from assoclab.core.analysis.measures import MEASURES, format_measure
from assoclab.core.analysis.rule_groups import SideGroup
from assoclab.core.mining.items import Items
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.plots.color_scale import get_text_color
from assoclab.gui.associate.views.plots.plot_data import MatrixData
from assoclab.gui.associate.views.plots.rule_canvas import RuleCanvas
from assoclab.gui.associate.views.shared.canvas import CENTER, LEFT, RIGHT, draw_text, format_short_name
from assoclab.gui.associate.views.shared.quantities import format_quantity

_COLUMN_AXIS_LABEL = "Consequent →"
_LABEL_ANGLE = math.radians(32)
_MAX_ROTATED_LABEL_WIDTH = 190
_MAX_CELL_WIDTH, _MAX_CELL_HEIGHT = 220, 36
_MIN_COLUMN_WIDTH_IN_LINES, _MIN_ROW_LABEL_WIDTH_IN_LINES, _OVERHANG_IN_LINES = 1.9, 16, 8
_GAP = 10
_MAX_HEADER_LINES = 4
_LABEL_ITEM_COUNT = 2


class GroupKey(NamedTuple):
    """A cell of the matrix, or a whole row or column if the other index is None."""

    row: int | None
    column: int | None


class MatrixChart(RuleCanvas):
    """The key of a region is a rule index for a cell with one rule, and otherwise a `GroupKey`."""

    group_opened = Signal(str, object)
    """Carries the name and the rule indices of a row, column or cell that the user opens."""

    def __init__(self) -> None:
        super().__init__()
        self.matrix_data: MatrixData | None = None
        self._row_labels: list[str] = []
        self._column_labels: list[str] = []
        self._column_label_lines: list[list[str]] = []
        self._cell_indices: dict[int | GroupKey, int] = {}
        self._selected_cell: int | GroupKey | None = None

    @override
    def show_message(self, message: str) -> None:
        self.matrix_data = None
        self.setMinimumWidth(0)
        super().show_message(message)

    def show_matrix(self, matrix: MatrixData) -> None:
        quantity = matrix.colored_rules.scale.title
        self.show_rules(
            matrix.colored_rules,
            f"Number of rules, coloured by median {quantity}"
            if matrix.has_groups
            else f"Premises by consequents, coloured by {quantity}",
        )
        self.matrix_data, items = matrix, matrix.colored_rules.rules.items
        self._cell_indices = {
            int(indices[0]) if len(indices) == 1 else GroupKey(row, column): index
            for index, (row, column, indices) in enumerate(matrix.cells)
        }
        self._row_labels = [", ".join(_format_label_parts(items, group)) for group in matrix.groups.rows]
        self._column_label_lines = [_format_column_parts(items, group) for group in matrix.groups.columns]
        self._column_labels = [", ".join(names) for names in self._column_label_lines]
        line_height = self.fontMetrics().height()
        self.set_content_height(self._rotated_header_height + len(self._row_labels) * (line_height + 1))
        self.setMinimumWidth(round(self._min_grid_width + _MIN_ROW_LABEL_WIDTH_IN_LINES * line_height))

    @override
    def select_rule(self, rule_index: int | None) -> None:
        cells = self.matrix_data.cells if self.matrix_data and rule_index is not None else []
        matches = (key for key, cell in zip(self._cell_indices, cells, strict=False) if rule_index in cell[2])
        self._selected_cell = next(matches, None)
        super().select_rule(rule_index)

    def open_selected_group(self) -> bool:
        """Open the selected rule's cell if it has several rules, and return whether it has."""
        if is_group := isinstance(self._selected_cell, GroupKey):
            self.activate_region(self._selected_cell)
        return is_group

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would open a cell of the group that the first click opened."""

    @override
    def activate_region(self, region: Any) -> None:
        if not isinstance(region, GroupKey) or not self.matrix_data:
            super().activate_region(region)
            return
        groups = self.matrix_data.groups
        mask = np.ones(len(groups.rule_indices), bool)
        for index, ids in zip(region, (groups.row_ids, groups.column_ids), strict=True):
            if index is not None:
                mask &= ids == index
        if not mask.all():
            self.group_opened.emit(self._format_group_name(region), groups.rule_indices[mask])

    @override
    def get_tooltip(self, region: Any) -> str:
        matrix = self.matrix_data
        if not isinstance(region, GroupKey) or not matrix:
            return super().get_tooltip(region)
        colored_rules = matrix.colored_rules
        if region.row is None or region.column is None:
            group, noun = (
                (matrix.groups.columns[region.column or 0], "consequent")
                if region.row is None
                else (matrix.groups.rows[region.row], "premise")
            )
            return _format_group_tooltip(colored_rules.rules.items, group, noun)
        index = self._cell_indices[region]
        rule_indices = matrix.cells[index].rule_indices
        median = _format_median(colored_rules.key, matrix.medians[index])
        return (
            f"{self._format_group_name(region)}\n{len(rule_indices):,} rules, median"
            f" {colored_rules.scale.title} {median}. Click to open them.\n\nThe first in the table:\n"
            f"{colored_rules.format_tooltip(int(rule_indices[0]))}"
        )

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.matrix_data:
            return
        column_count, line_height = len(self._column_labels), self.fontMetrics().height()
        max_label_width = max(
            min(area.width() * 0.4, area.width() - self._min_grid_width),
            area.width() - column_count * 5 * line_height,
        )
        left = min(self._measure_max_width([*self._row_labels, _COLUMN_AXIS_LABEL]) + _GAP, max_label_width)
        width = min((area.width() - left) / column_count, _MAX_CELL_WIDTH)
        line_count = max(map(len, self._column_label_lines))
        is_rotated = (
            line_count > _MAX_HEADER_LINES
            or max(map(self._measure_max_width, self._column_label_lines)) + _GAP > width
        )
        if is_rotated:
            for column, text in enumerate(self._column_labels):
                extent = min(self._measure_max_width([text]), _MAX_ROTATED_LABEL_WIDTH) * math.cos(
                    _LABEL_ANGLE
                )
                width = min(width, (area.width() - left - extent) / (column + 0.5))
        top = self._rotated_header_height if is_rotated else (max(line_count, 2) + 0.4) * line_height
        height = min((area.height() - top) / len(self._row_labels), _MAX_CELL_HEIGHT)
        first_cell = QRectF(left, top, width, height)
        self.regions = {}
        self._draw_rows(painter, first_cell)
        self._draw_columns(painter, first_cell, is_rotated)
        self._draw_cells(painter, first_cell, self.matrix_data)

    @property
    def _rotated_header_height(self) -> float:
        length = min(self._measure_max_width(self._column_labels), _MAX_ROTATED_LABEL_WIDTH)
        return max(length * math.sin(_LABEL_ANGLE), 20) + self.fontMetrics().height() + 4

    @property
    def _min_grid_width(self) -> float:
        """The width at which rotated labels do not overlap, including their overhang on the right."""
        line_count = len(self._column_labels) * _MIN_COLUMN_WIDTH_IN_LINES + _OVERHANG_IN_LINES
        return line_count * self.fontMetrics().height()

    def _measure_max_width(self, texts: list[str]) -> int:
        return max(self.fontMetrics().horizontalAdvance(text) for text in texts) + 2

    def _format_group_name(self, key: GroupKey) -> str:
        premise = "anything" if key.row is None else self._row_labels[key.row]
        return f"{premise} ==> {'anything' if key.column is None else self._column_labels[key.column]}"

    def _get_label_color(self, key: GroupKey) -> str:
        """Return the color of the label of row or column `key`: the accent if the pointer is within it."""
        hovered = self.hovered_region
        if self.matrix_data and hovered in self._cell_indices:
            row, column, _ = self.matrix_data.cells[self._cell_indices[hovered]]
            hovered = key if key.row == row or key.column == column else None
        return theme.get_colors().accent if hovered == key else theme.get_colors().text

    def _draw_rows(self, painter: QPainter, first_cell: QRectF) -> None:
        line_height, colors = self.fontMetrics().height(), theme.get_colors()
        corner = QRectF(0, first_cell.top() - line_height - 2, first_cell.left() - _GAP, line_height)
        draw_text(painter, corner, "Premise ↓", RIGHT, colors.muted)
        draw_text(painter, corner.translated(0, -line_height), _COLUMN_AXIS_LABEL, RIGHT, colors.muted)
        for row, text in enumerate(self._row_labels):
            key = GroupKey(row, None)
            box = self.regions[key] = QRectF(
                0, first_cell.top() + row * first_cell.height(), corner.width(), first_cell.height()
            )
            draw_text(painter, box, text, RIGHT, self._get_label_color(key))
            for column in range(len(self._column_labels)):
                painter.fillRect(_get_cell_box(first_cell, row, column), QColor(colors.window))

    def _draw_columns(self, painter: QPainter, first_cell: QRectF, is_rotated: bool) -> None:
        """Draw the consequent labels: rotated if `is_rotated`, otherwise with one item on each line."""
        line_height = self.fontMetrics().height()
        for column, text in enumerate(self._column_labels):
            key = GroupKey(None, column)
            color = self._get_label_color(key)
            box = QRectF(
                first_cell.left() + column * first_cell.width(),
                first_cell.top() - line_height - 4,
                first_cell.width(),
                line_height,
            )
            self.regions[key] = box.adjusted(0, -line_height, 0, 0)
            if not is_rotated:
                for line_index, name in enumerate(reversed(self._column_label_lines[column])):
                    draw_text(painter, box.translated(0, -line_index * line_height), name, CENTER, color)
                continue
            painter.save()
            painter.translate(QPointF(box.center().x() - 6, first_cell.top() - 8))
            painter.rotate(-math.degrees(_LABEL_ANGLE))
            draw_text(
                painter, QRectF(0, -line_height / 2, _MAX_ROTATED_LABEL_WIDTH, line_height), text, LEFT, color
            )
            painter.restore()

    def _draw_cells(self, painter: QPainter, first_cell: QRectF, matrix: MatrixData) -> None:
        colored_rules = matrix.colored_rules
        for key, index in self._cell_indices.items():
            row, column, rule_indices = matrix.cells[index]
            box = self.regions[key] = _get_cell_box(first_cell, row, column)
            color = colored_rules.scale.get_color(int(colored_rules.bands[index]))
            painter.fillRect(box, color)
            if matrix.has_groups:
                texts = _list_count_texts(len(rule_indices))
            else:
                texts = [
                    format_quantity(colored_rules.rules, colored_rules.key, int(rule_indices[0]), decimals)
                    for decimals in (4, 2, 1)
                ]
            fitting_text = next(
                (text for text in texts if self._measure_max_width([text]) <= box.width() + 1), ""
            )
            draw_text(painter, box, fitting_text, CENTER, get_text_color(color))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for outlined_key, outline_color in (
            (self.hovered_region, theme.get_colors().text),
            (self._selected_cell, theme.get_colors().error),
        ):
            if outlined_key in self._cell_indices:
                painter.setPen(QPen(QColor(outline_color), 2.5))
                painter.drawRect(self.regions[outlined_key].adjusted(-1, -1, 1, 1))


def _format_label_parts(items: Items, group: SideGroup) -> list[str]:
    """Return the item names of a single side, or else the group's most typical items and "+N"."""
    if group.side_count == 1:
        return [format_short_name(items, item) for item in items.sort_naturally(group.items)]
    names = [format_short_name(items, item) for item in group.items[:_LABEL_ITEM_COUNT]]
    other_count = group.item_count - len(names)
    return [*names, f"+{other_count:,}" if other_count else "…"]


def _format_column_parts(items: Items, group: SideGroup) -> list[str]:
    """Return the parts of a column's label. A group is named after an item that all its consequents have."""
    if group.side_count == 1:
        return _format_label_parts(items, group)
    if group.rule_count not in group.item_rule_counts:
        return [f"{group.side_count:,} others"]
    return [format_short_name(items, group.items[group.item_rule_counts.index(group.rule_count)]), "…"]


def _format_group_tooltip(items: Items, group: SideGroup, noun: str) -> str:
    """Return the tooltip of a row or column. `noun` is "premise" or "consequent"."""
    rule_count_text = format_count(group.rule_count, "rule")
    if group.side_count == 1:
        return f"{items.format_itemset(group.items)}\nThe {noun} of {rule_count_text}"
    lines = [
        f"{format_short_name(items, item)}: in {count:,}"
        for item, count in zip(group.items, group.item_rule_counts, strict=True)
    ]
    return "\n".join([f"{rule_count_text} with {group.side_count:,} {noun}s. Their typical items:", *lines])


def _format_median(key: str, value: float) -> str:
    return MEASURES[key].format_value(value) if key in MEASURES else format_measure(value)


def _list_count_texts(count: int) -> list[str]:
    """Return texts for `count` from the most precise to the shortest, such as "1,340", "1.3k" and "1k"."""
    scaled, suffix = (count / 1e6, "M") if count >= 999_500 else (count / 1e3, "k")
    return [f"{count:,}", f"{scaled:.1f}{suffix}", f"{scaled:.0f}{suffix}"] if count >= 1000 else [str(count)]


def _get_cell_box(first_cell: QRectF, row: int, column: int) -> QRectF:
    return first_cell.translated(column * first_cell.width(), row * first_cell.height()).adjusted(
        1, 1, -1, -1
    )
