"""A bar chart of the consequent's frequency with and without a rule's premise, in all rows and by group."""

from collections.abc import Iterable
from typing import override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize

from assoclab.core.analysis.measures import format_measure
from assoclab.core.analysis.row_sets import format_group_name
from assoclab.core.analysis.simpson import StratifiedTable, is_comparable
from assoclab.core.array_types import FloatArray
from assoclab.gui import theme
from assoclab.gui.widgets.chart import Chart
from assoclab.gui.widgets.labels import truncate_text

_MAX_GROUPS = 8
_BAR_HEIGHT = 0.38
_SERIES_NAMES = "With premise", "Without it"


class GroupChart(Chart):
    def __init__(self) -> None:
        super().__init__("", "Share with consequent", "")
        self.stratified_table: StratifiedTable | None = None
        self.group_names: list[str] = []
        self.confidences = np.zeros((2, 0))
        """Shape (2, len(group_names)): P(consequent | premise), then P(consequent | not premise)."""
        self.plot.invertY(True)
        self.set_ticks("bottom", [(0, "0"), (0.5, "0.5"), (1, "1")])
        self.tooltip_provider = self._get_tooltip
        self.theme_changed.connect(self._redraw_chart)

    def show_table(self, strata: StratifiedTable | None) -> None:
        self.stratified_table = strata
        self._redraw_chart()

    @override
    def sizeHint(self) -> QSize:
        line_height = self.fontMetrics().height()
        return QSize(17 * line_height, (2 * len(self.group_names) + 7) * line_height)

    def _redraw_chart(self) -> None:
        self.clear_plot()
        if (strata := self.stratified_table) is None:
            return
        column = strata.selection.items.data.columns[strata.attribute_index]
        comparable_mask = is_comparable(strata.groups)
        # Prefer the comparable groups, then the largest.
        group_indices = np.sort(np.lexsort((-strata.groups.n, ~comparable_mask))[:_MAX_GROUPS])
        tables = [strata.selection.table, *map(strata.get_group_table, group_indices)]
        self.group_names = [
            "All rows",
            *(format_group_name(column, strata.codes[index]) for index in group_indices),
        ]
        with np.errstate(all="ignore"):
            self.confidences = np.array(
                [(table.f11 / table.a, table.f01 / (table.n - table.a)) for table in tables]
            ).T
        for series_index, confidences in enumerate(self.confidences):
            color = theme.get_series_color(series_index)
            centers = np.arange(len(tables)) + (series_index - 0.5) * _BAR_HEIGHT
            faded_color = theme.get_series_color(series_index)
            faded_color.setAlphaF(0.35)
            brushes = [
                color if is_solid else faded_color for is_solid in (True, *comparable_mask[group_indices])
            ]
            widths = np.nan_to_num(confidences)
            self.plot.addItem(
                pg.BarGraphItem(
                    x0=0, width=widths, y=centers, height=_BAR_HEIGHT, brushes=brushes, pen=pg.mkPen(None)
                )
            )
            self._add_value_labels(confidences, centers)
        self.plot.addItem(pg.InfiniteLine(0.5, angle=0, pen=pg.mkPen(theme.get_colors().border)))
        texts = (*column.texts, "missing") if len(column.texts) > 1 else ("present", "absent")
        labels = ["All rows", *(texts[code] for code in strata.codes[group_indices])]
        self.set_ticks(
            "left",
            [(index, truncate_text(" ".join(label.split()), 14)) for index, label in enumerate(labels)],
        )
        title_suffix = f" ({len(group_indices)} largest)" if len(group_indices) < len(strata.codes) else ""
        self.set_title(f"By {truncate_text(column.attribute.name, 30)}{title_suffix}")
        self.set_legend(
            [(name, theme.get_series_color(series_index)) for series_index, name in enumerate(_SERIES_NAMES)]
        )
        self.setMinimumHeight(self.sizeHint().height() - 2 * self.fontMetrics().height())
        self.plot.setRange(xRange=(0, 1.35), yRange=(-0.6, len(tables) - 0.4), padding=0)

    def _add_value_labels(self, confidences: FloatArray, centers: Iterable[float]) -> None:
        """Print each value beside its bar, because a reversal can be too small to see in the bar lengths."""
        for confidence, center in zip(confidences, centers, strict=True):
            label = pg.TextItem(format_measure(confidence, 3), theme.get_colors().text, anchor=(0, 0.5))
            label.setPos(float(np.nan_to_num(confidence)), center)
            self.plot.addItem(label)

    def _get_tooltip(self, x: float, y: float) -> str | None:
        if self.stratified_table is None or not 0 <= (index := round(y)) < len(self.group_names):
            return None
        lines = (
            f"{series_name}: {confidence:.1%}"
            for series_name, confidence in zip(_SERIES_NAMES, self.confidences[:, index], strict=True)
            if not np.isnan(confidence)
        )
        return "\n".join((self.group_names[index], *lines))
