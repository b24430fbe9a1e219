"""The bar chart or histogram of one attribute, stacked by class."""

from typing import override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from assoclab.core.array_types import FloatArray
from assoclab.core.data.cell_text import format_value
from assoclab.core.data.distribution import Distribution
from assoclab.gui import theme
from assoclab.gui.preprocess.axis_ticks import compute_date_ticks, compute_name_ticks
from assoclab.gui.preprocess.class_groups import get_class_colors, get_class_legend
from assoclab.gui.preprocess.summary_card import format_number
from assoclab.gui.widgets.chart import Chart
from assoclab.gui.widgets.labels import truncate_text

_BAR_WIDTH = 0.72
_TOTAL_LABEL_HEIGHT = 20
_MIN_LABELED_BAR_WIDTH = 14


class _StackedBars(pg.GraphicsObject):
    """Bars whose segment heights are `counts`, of shape (bar count, color count).

    They are painted in scene coordinates, so that the totals above them are not scaled with the plot.
    """

    def __init__(
        self, left_edges: FloatArray, right_edges: FloatArray, counts: FloatArray, colors: list[QColor]
    ) -> None:
        super().__init__()
        self.left_edges, self.right_edges = left_edges, right_edges
        self._cumulative_counts = counts.cumsum(axis=1)
        self._colors = colors

    @override
    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    @override
    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    @override
    def paint(self, painter: QPainter, *_: object) -> None:
        device_transform = painter.transform()
        painter.setTransform(self.sceneTransform().inverted()[0] * device_transform)
        map_to_scene = self.sceneTransform().map
        painter.setPen(QPen(QColor(theme.get_colors().muted)))
        totals = [format_number(total) for total in self._cumulative_counts[:, -1]]
        label_width = max(map(painter.fontMetrics().horizontalAdvance, totals))
        for left, right, segment_tops, total in zip(
            self.left_edges, self.right_edges, self._cumulative_counts.tolist(), totals, strict=True
        ):
            bar = QRectF(map_to_scene(QPointF(left, segment_tops[-1])), map_to_scene(QPointF(right, 0)))
            if bar.width() > 4:
                bar.adjust(0.5, 0, -0.5, 0)
            if max(label_width, _MIN_LABELED_BAR_WIDTH) <= bar.width() + 4:
                label_area = QRectF(bar.center().x() - label_width, bar.top() - 42, 2 * label_width, 40)
                painter.drawText(
                    label_area, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, total
                )
            scale, baseline = bar.height() / (segment_tops[-1] or 1), bar.bottom()
            for low, high, color in zip([0, *segment_tops], segment_tops, self._colors, strict=False):
                if high > low:
                    painter.fillRect(
                        QRectF(bar.x(), baseline - high * scale, bar.width(), (high - low) * scale), color
                    )


class BarChart(Chart):
    """With `is_thumbnail`, the attribute's name is the title and there is no legend."""

    def __init__(self, *, is_thumbnail: bool = False) -> None:
        super().__init__()
        self.distribution: Distribution | None = None
        self._is_thumbnail = is_thumbnail
        self._bars: _StackedBars | None = None
        self.tooltip_provider = self._get_tooltip
        self.theme_changed.connect(self._draw_bars)
        self.plot.vb.sigResized.connect(self._update_axes)

    def show_distribution(self, distribution: Distribution) -> None:
        self.distribution = distribution
        self._draw_bars()

    def _draw_bars(self) -> None:
        if (distribution := self.distribution) is None:
            return
        self.clear_plot()
        self._bars = None
        colors = get_class_colors(distribution.class_names)
        self._update_captions(distribution)
        if not self._is_thumbnail:
            self.set_legend(
                get_class_legend(distribution.class_names, bool(distribution.counts[:, -1].any()))
            )
        if distribution.names:
            if distribution.edges is None:
                centers = np.arange(len(distribution.names), dtype=np.float64)
                left_edges, right_edges = centers - _BAR_WIDTH / 2, centers + _BAR_WIDTH / 2
            else:
                left_edges, right_edges = distribution.edges[:-1], distribution.edges[1:]
            self._bars = _StackedBars(
                left_edges, right_edges, distribution.counts, [color for _, color in colors]
            )
            self.plot.addItem(self._bars, ignoreBounds=True)
        self._update_axes()

    def _update_captions(self, distribution: Distribution) -> None:
        name = distribution.column.attribute.name
        if distribution.omitted_count:
            bar_count = len(distribution.names)
            note = f"the {bar_count} commonest of {bar_count + distribution.omitted_count:,} values"
        else:
            note = "" if distribution.counts.any() else "no values"
        caption = f"{truncate_text(name, 24)} ({note})" if note else name
        self.set_title(" ".join(caption.split()) if self._is_thumbnail else "")
        self.set_labels("" if self._is_thumbnail else caption, "Instances")
        self.setAccessibleName(f"Chart of {name}")

    def _update_axes(self) -> None:
        if (distribution := self.distribution) is None:
            return
        font_metrics, width, edges = self.fontMetrics(), self.plot.vb.width(), distribution.edges
        if edges is None or not distribution.names:
            self.set_ticks("bottom", compute_name_ticks(distribution.names, width, font_metrics))
            self.plot.setXRange(-0.5, max(len(distribution.names), 1) - 0.5, padding=0)
        else:
            column = distribution.column
            tick_count = int(width / (font_metrics.horizontalAdvance(format_value(column, edges[0])) + 30))
            is_date = column.attribute.type == "date"
            self.set_ticks(
                "bottom", compute_date_ticks(column, edges[0], edges[-1], tick_count) if is_date else None
            )
            self.plot.setXRange(edges[0], edges[-1], padding=0.03)
        max_total = float(distribution.counts.sum(axis=1).max(initial=1))
        height = max(self.plot.vb.height(), 2 * _TOTAL_LABEL_HEIGHT)
        self.plot.setYRange(0, max_total * height / (height - _TOTAL_LABEL_HEIGHT), padding=0)
        tick_spacings = pg.AxisItem.tickSpacing(self.plot.getAxis("left"), 0, max_total, height)
        step = max(round(tick_spacings[0][0]), 1)
        self.set_ticks("left", [(count, str(count)) for count in range(0, int(max_total) + step, step)])

    def _get_tooltip(self, x: float, _: float) -> str | None:
        if self._bars is None or self.distribution is None:
            return None
        bar_indices = np.flatnonzero((self._bars.left_edges <= x) & (x < self._bars.right_edges))
        if not len(bar_indices):
            return None
        counts = self.distribution.counts[bar_indices[0]]
        lines = [f"{self.distribution.names[bar_indices[0]]}: {format_number(counts.sum())}"]
        for (name, _color), count in zip(
            get_class_colors(self.distribution.class_names), counts, strict=True
        ):
            if count and self.distribution.class_names:
                lines.append(f"   {truncate_text(name)}: {format_number(count)}")
        return "\n".join(lines)
