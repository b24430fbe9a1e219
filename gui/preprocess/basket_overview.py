"""The overview of basket data: the commonest items, and the sizes of the baskets."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.basket_summary import BasketSummary, summarize_baskets
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.distribution import Distribution, compute_distribution
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.bar_chart import BarChart
from assoclab.gui.preprocess.class_groups import get_class_colors
from assoclab.gui.widgets.chart import Chart
from assoclab.gui.widgets.labels import PlainLabel
from assoclab.gui.widgets.layouts import make_column

_MAX_ITEM_BARS = 30
_MAX_SIZE_BARS = 40
_NAME_WIDTH = 170


class _ItemChart(Chart):
    """A horizontal bar for each of the commonest items, as many as fit."""

    def __init__(self) -> None:
        super().__init__("Commonest items", "Share of the baskets (%)")
        self.summary: BasketSummary | None = None
        self.tooltip_provider = self._get_tooltip
        self.plot.invertY()
        self.plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        self.theme_changed.connect(self._draw_bars)
        self.plot.vb.sigResized.connect(self._draw_bars)

    def show_summary(self, summary: BasketSummary) -> None:
        self.summary = summary
        self.setAccessibleDescription(
            "; ".join(map(self._describe_item, range(min(len(summary.item_names), 10))))
        )
        self._draw_bars()

    def _draw_bars(self) -> None:
        if (summary := self.summary) is None:
            return
        metrics = self.fontMetrics()
        bar_count = min(_MAX_ITEM_BARS, max(1, int(self.plot.vb.height() / (metrics.height() + 2))))
        percentages = 100 * summary.item_counts[:bar_count] / len(summary.basket_sizes)
        names = [
            metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideRight, _NAME_WIDTH)
            for name in summary.item_names[:bar_count]
        ]
        self.plot.clear()
        color = get_class_colors(())[0][1]
        self.plot.addItem(
            pg.BarGraphItem(
                x0=0, y=np.arange(len(names)), width=percentages, height=0.7, brush=color, pen=color
            )
        )
        self.set_ticks("left", list(enumerate(names)))
        self.plot.getAxis("left").setWidth(max(map(metrics.horizontalAdvance, names)) + 16)
        self.plot.setRange(xRange=(0, 1.04 * percentages[0] or 1), yRange=(-0.6, len(names) - 0.4), padding=0)

    def _get_tooltip(self, _: float, y: float) -> str | None:
        return (
            self._describe_item(round(y))
            if self.summary and 0 <= round(y) < len(self.summary.item_names)
            else None
        )

    def _describe_item(self, rank: int) -> str:
        assert self.summary
        count = int(self.summary.item_counts[rank])
        fraction = count / len(self.summary.basket_sizes)
        return f"{self.summary.item_names[rank]}: {format_count(count, 'basket')} ({fraction:.1%})"


class BasketOverview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._runner = JobRunner(self)
        self.summary_label = PlainLabel(wrap=True)
        self.item_chart, self.size_chart = _ItemChart(), BarChart()
        layout = make_column(self.summary_label, self.item_chart, self.size_chart)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)

    def show_data(self, data: Dataset) -> None:
        self._runner.start_job(lambda progress: _compute_overview(data, progress), self._show_overview)

    def _show_overview(self, overview: tuple[BasketSummary, Distribution]) -> None:
        summary, size_distribution = overview
        sizes = summary.basket_sizes
        self.summary_label.setText(
            f"{format_count(len(sizes), 'basket')} and {format_count(len(summary.item_names), 'item')}. "
            f"A basket has {sizes.min():,} to {format_count(int(sizes.max()), 'item')}, "
            f"{sizes.mean():.1f} on average."
        )
        self.item_chart.show_summary(summary)
        self.size_chart.show_distribution(size_distribution)


def _compute_overview(data: Dataset, progress: Progress) -> tuple[BasketSummary, Distribution]:
    summary = summarize_baskets(data, progress)
    sizes = Column.from_dense(Attribute("Items in a basket", "numeric"), summary.basket_sizes)
    return summary, compute_distribution(sizes, None, None, _MAX_SIZE_BARS)
