"""The two bar charts that are updated during a run: itemsets per cycle, and rules per cycle."""

import math
from collections.abc import Sequence
from typing import override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from assoclab.core.associators.support_descent import Cycle
from assoclab.core.java.numbers import format_decimal
from assoclab.gui import theme
from assoclab.gui.widgets.chart import Chart

_MAX_BARS = 100
_MAX_STACK_LAYERS = 8
_MIN_AXIS_CYCLES = 5
_MAX_TOOLTIP_SIZES = 25


def _format_rule_count(cycle: Cycle) -> str:
    return f"{cycle.rule_count:,} or more" if cycle.has_more_rules else f"{cycle.rule_count:,}"


class _CycleChart(Chart):
    """A bar chart with one bar for each cycle."""

    def __init__(self, title: str, y_label: str) -> None:
        super().__init__(title, "Cycle", y_label)
        self.cycles: Sequence[Cycle] = ()
        """The cycles that are drawn: at most `_MAX_BARS`, evenly spaced, always including the last."""
        self._stride = 1
        self._target_rule_count: int | None = None
        self.tooltip_provider = self._get_tooltip
        self.theme_changed.connect(self._redraw_chart)
        self._redraw_chart()

    def show_cycles(self, cycles: Sequence[Cycle], target_rule_count: int | None) -> None:
        """Draw `cycles`.

        `target_rule_count` is the number of rules at which the run stops, if there is one.
        """
        self._stride = max(1, math.ceil(len(cycles) / _MAX_BARS))
        self.cycles, self._target_rule_count = cycles[:: -self._stride][::-1], target_rule_count
        self._redraw_chart()

    def _draw_bars(self) -> float:
        """Add the bars of `cycles` to the plot, and return the height that the y axis must cover."""
        raise NotImplementedError

    def _redraw_chart(self) -> None:
        self.clear_plot()
        max_height = max(self._draw_bars() if self.cycles else 0, 1)
        last_cycle_number = max(self.cycles[-1].number if self.cycles else 0, _MIN_AXIS_CYCLES)
        margin = 0.7 * self._stride
        self.plot.setRange(
            xRange=(1 - margin, last_cycle_number + margin), yRange=(0, max_height * 1.1), padding=0
        )
        self.set_ticks("bottom", _make_integer_ticks(last_cycle_number, 7)[1:])
        self.set_ticks("left", _make_integer_ticks(max_height * 1.1, 4))

    def _add_bars(self, bottoms: object, heights: object, color: QColor) -> None:
        x_positions, width = [cycle.number for cycle in self.cycles], 0.8 * self._stride
        pen = pg.mkPen(None)
        self.plot.addItem(
            pg.BarGraphItem(x=x_positions, y0=bottoms, height=heights, width=width, brush=color, pen=pen)
        )

    def _get_tooltip(self, x: float, _: float) -> str | None:
        cycle = min(self.cycles, key=lambda candidate: abs(candidate.number - x), default=None)
        if cycle is None or abs(cycle.number - x) > self._stride / 2:
            return None
        sizes = [f"L({k}): {size:,}" for k, size in enumerate(cycle.itemset_counts, 1)] or [
            "No large itemsets"
        ]
        if len(sizes) > _MAX_TOOLTIP_SIZES:
            sizes[_MAX_TOOLTIP_SIZES - 2 : -1] = ["…"]
        support = f"Support {format_decimal(cycle.support, 6)}, count {cycle.min_count:,}"
        return "\n".join([f"Cycle {cycle.number}", support, *sizes, f"Rules: {_format_rule_count(cycle)}"])


class ItemsetsChart(_CycleChart):
    def __init__(self) -> None:
        super().__init__("Itemsets per cycle", "Itemsets")

    @override
    def _draw_bars(self) -> float:
        max_size = max(len(cycle.itemset_counts) for cycle in self.cycles)
        sizes_per_layer = max(1, math.ceil(max_size / _MAX_STACK_LAYERS))
        tops, legend = np.zeros(len(self.cycles)), []
        for layer, start in enumerate(range(0, max_size, sizes_per_layer)):
            totals = (sum(cycle.itemset_counts[start : start + sizes_per_layer]) for cycle in self.cycles)
            # An itemset count can exceed the range of a float.
            heights = np.array([min(total, 1e300) for total in totals], float)
            end = min(start + sizes_per_layer, max_size)
            name = f"L({end})" if end == start + 1 else f"L({start + 1}–{end})"
            legend.append((name, theme.get_series_color(layer)))
            self._add_bars(tops, heights, legend[-1][1])
            tops = tops + heights
        self.set_legend(legend)
        return float(tops.max())


class RulesChart(_CycleChart):
    def __init__(self) -> None:
        super().__init__("Rules per cycle", "Rules")

    @override
    def _draw_bars(self) -> float:
        last_cycle, heights = self.cycles[-1], [cycle.rule_count for cycle in self.cycles]
        bar_color, target_color = theme.get_series_color(0), theme.get_series_color(5)
        self._add_bars(0, heights, bar_color)
        legend, max_height = [("found", bar_color)], max(heights)
        if self._target_rule_count:
            legend.append((f"numRules {self._target_rule_count:,}", target_color))
        # Omit the target line if it is so high that the bars would be too short to see.
        if self._target_rule_count and self._target_rule_count <= 50 * max(max_height, 1):
            max_height = max(max_height, self._target_rule_count)
            pen = pg.mkPen(target_color, style=Qt.PenStyle.DashLine)
            self.plot.addItem(pg.InfiniteLine(self._target_rule_count, angle=0, pen=pen))
        self.set_legend(legend)
        if last_cycle.has_more_rules:
            # Extend the label away from the nearer edge of the plot.
            extends_left = last_cycle.number > _MIN_AXIS_CYCLES / 2
            label = pg.TextItem(
                _format_rule_count(last_cycle),
                color=theme.get_colors().text,
                anchor=(int(extends_left), 0.85),
            )
            label.setPos(
                last_cycle.number + (0.6 if extends_left else -0.6) * self._stride, last_cycle.rule_count
            )
            self.plot.addItem(label)
        return max_height * 1.15


def _make_integer_ticks(maximum: float, max_intervals: int) -> list[tuple[float, str]]:
    """Return (value, label) ticks up to `maximum`, in at most `max_intervals` steps of 1, 2 or 5 × 10^n."""
    power = 10 ** max(0, math.floor(math.log10(maximum / max_intervals)))
    step = next(power * factor for factor in (1, 2, 5, 10) if maximum / (power * factor) <= max_intervals)
    return [(float(value), _format_compact_number(value)) for value in range(0, int(maximum) + 1, step)]


def _format_compact_number(value: int) -> str:
    if value >= 10**12:
        return f"{value:.2g}"
    for unit, suffix in ((10**9, "G"), (10**6, "M")):
        if value >= unit:
            return f"{value / unit:g}{suffix}"
    return f"{value:,}"
