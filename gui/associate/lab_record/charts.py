"""The charts of a printout. They are drawn off the screen, so they do not depend on the window's state."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QEvent, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from assoclab.core.analysis.simpson import StratifiedTable
from assoclab.core.associators.base import Model, RuleModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.printout import Picture
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.group_chart import GroupChart
from assoclab.gui.associate.views.output.charts import ItemsetsChart, RulesChart
from assoclab.gui.associate.views.plots.network import NetworkChart
from assoclab.gui.associate.views.plots.plot_data import NetworkData, ScatterData, ScatterKeys
from assoclab.gui.associate.views.plots.scatter import ScatterChart
from assoclab.gui.jobs.main_thread import TaskSteps
from assoclab.gui.widgets.chart import Chart

_ROW_WIDTH = 840
_CHART_HEIGHT = 240
_NETWORK_HEIGHT = 340
_MAX_SCATTER_RULES = 1000
_MAX_NETWORK_RULES = 12
_SCATTER_KEYS = ScatterKeys("support", "confidence", "lift")


class ChartSnapshot(NamedTuple):
    image: QImage
    title: str
    size: QSize

    def encode_picture(self) -> Picture:
        """Return the image encoded as PNG. This is slow and uses no widget, so it suits a worker thread."""
        buffer = QBuffer()
        self.image.save(buffer, "PNG")  # type: ignore[call-overload]
        return Picture(bytes(buffer.data().data()), self.title, self.size.width(), self.size.height())


def capture_charts(subject: Model | StratifiedTable, rows: list[list[ChartSnapshot]]) -> TaskSteps:
    """Append each row of the charts of `subject` to `rows`, yielding after each chart. Main thread only."""
    for height, factories in _iter_chart_rows(subject):
        rows.append([])
        for create_chart in factories:
            rows[-1].append(_capture_chart(create_chart, QSize(_ROW_WIDTH // len(factories), height)))
            yield None


def _iter_chart_rows(subject: Model | StratifiedTable) -> Iterator[tuple[int, list[Callable[[], Chart]]]]:
    """Yield the height of each row of charts, and the functions that create them."""
    if isinstance(subject, StratifiedTable):
        yield _NETWORK_HEIGHT, [partial(_create_group_chart, subject)]
    if isinstance(subject, CycleModel) and subject.cycles:
        chart_types = ItemsetsChart, RulesChart
        yield _CHART_HEIGHT, [partial(_create_cycle_chart, chart_type, subject) for chart_type in chart_types]
    if isinstance(subject, RuleModel) and len(subject.rules):
        yield _CHART_HEIGHT, [partial(_create_scatter_chart, subject.rules)]
        yield _NETWORK_HEIGHT, [partial(_create_network_chart, subject.rules)]


def _create_group_chart(strata: StratifiedTable) -> Chart:
    chart = GroupChart()
    chart.show_table(strata)
    return chart


def _create_cycle_chart(chart_type: type[ItemsetsChart | RulesChart], model: CycleModel) -> Chart:
    chart = chart_type()
    chart.show_cycles(model.cycles, model.associator.target_rule_count)
    return chart


def _create_scatter_chart(rules: Rules) -> Chart:
    chart, indices = ScatterChart(), np.arange(min(len(rules), _MAX_SCATTER_RULES))
    scatter_data = ScatterData.from_rules(rules, indices, _SCATTER_KEYS, Progress())
    chart.show_scatter(scatter_data, scatter_data.sample_points(scatter_data.bounds))
    return _add_limit_to_title(chart, len(indices), len(rules))


def _create_network_chart(rules: Rules) -> Chart:
    chart, indices = NetworkChart(), np.arange(min(len(rules), _MAX_NETWORK_RULES))
    chart.show_network(NetworkData.from_rules(rules, indices, _SCATTER_KEYS.color))
    return _add_limit_to_title(chart, len(indices), len(rules))


def _add_limit_to_title(chart: Chart, plotted_count: int, rule_count: int) -> Chart:
    if plotted_count < rule_count:
        chart.set_title(f"{chart.header.title} (the first {plotted_count:,} rules)")
    return chart


def _capture_chart(create_chart: Callable[[], Chart], size: QSize) -> ChartSnapshot:
    """Return the snapshot of a new chart of `size`, in the light theme, and delete the chart."""
    # The colors are swapped without the `changed` signal, so that no visible widget is affected.
    notifier = theme.get_notifier()
    original_colors, notifier.colors = notifier.colors, theme.LIGHT
    try:
        chart = create_chart()
        chart.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        chart.resize(size * (theme.get_text_percentage() / 100))
        chart.show()
        # An axis computes its width when it is first painted, which requires another layout pass.
        for _ in range(2):
            chart.grab()
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        snapshot = ChartSnapshot(chart.render_image(), chart.accessibleName(), chart.viewport().size())
    finally:
        notifier.colors = original_colors
    chart.hide()
    chart.deleteLater()
    return snapshot
