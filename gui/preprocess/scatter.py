"""A scatter plot of two attributes, colored by class. Jitter separates coincident points."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSlider, QWidget

from assoclab.core.array_types import FloatArray
from assoclab.core.data.cell_text import format_cell
from assoclab.core.data.column import MISSING, Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.distribution import MAX_PLOTTED_MAGNITUDE, MISSING_NAME, Groups, group_values
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.attribute_box import AttributeComboBox
from assoclab.gui.preprocess.axis_ticks import compute_date_ticks, compute_name_ticks, elide_label
from assoclab.gui.preprocess.class_groups import get_class_colors, get_class_legend, group_by_class
from assoclab.gui.widgets.chart import AxisSide, Chart
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_MAX_POINTS = 5000
_MAX_LARGE_POINTS = 500
_MAX_LABELS = 16
_LABEL_JITTER = 0.45
_NUMBER_JITTER = 0.02
_HOVER_RADIUS_PIXELS = 7
_Y_LABEL_WIDTH = 150


@dataclass(frozen=True)
class _AxisData:
    column: Column
    coordinates: FloatArray
    """The coordinate of each sampled row, or NaN if it cannot be plotted."""
    names: tuple[str, ...]
    """The tick labels at 0, 1, 2... Empty for numeric and date attributes."""
    jitter_offsets: FloatArray
    """The displacement of each point at maximum jitter."""


def _compute_axis_data(column: Column, rows: RowIndices, seed: int) -> _AxisData:
    noise = np.random.default_rng(seed).uniform(-1, 1, len(rows))
    if column.attribute.is_coded:
        # Missing values get their own category: in basket data they mean "not bought".
        groups = group_values(column, _MAX_LABELS)
        codes = groups.codes[rows]
        names = (*groups.names, MISSING_NAME) if (codes == MISSING).any() else groups.names
        coordinates = np.where(codes == MISSING, len(groups.names), codes).astype(float)
        return _AxisData(column, coordinates, names, noise * _LABEL_JITTER)
    coordinates = column.to_array()[rows]
    coordinates[np.abs(coordinates) < 1 / MAX_PLOTTED_MAGNITUDE] = 0
    is_plottable = np.abs(coordinates) < MAX_PLOTTED_MAGNITUDE
    span = np.ptp(coordinates[is_plottable]) if is_plottable.any() else 0
    return _AxisData(column, np.where(is_plottable, coordinates, np.nan), (), noise * _NUMBER_JITTER * span)


class ScatterDialog(QDialog):
    def __init__(self, parent: QWidget, data: Dataset, x_index: int, class_index: int | None) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Scatter")
        self.resize(parent.window().size() * 0.85)
        self._data, self._runner = data, JobRunner(self)
        self._sample_rows = np.sort(
            np.random.default_rng(1).choice(len(data), min(len(data), _MAX_POINTS), replace=False)
        )
        self._axes: tuple[_AxisData, ...] = ()
        self._classes: Groups | None = None
        self.points = np.empty((2, 0))
        self.x_box, self.y_box = AttributeComboBox("X"), AttributeComboBox("Y")
        self.class_box = AttributeComboBox("Colour", "No class")
        initial_indices = (x_index, (x_index + 1) % len(data.columns), class_index)
        for box, attribute_index in zip(
            (self.x_box, self.y_box, self.class_box), initial_indices, strict=True
        ):
            box.show_attributes(data.attributes, attribute_index)
            box.currentIndexChanged.connect(self._load_points)
        self.jitter = QSlider(Qt.Orientation.Horizontal)
        self.jitter.setRange(0, 100)
        self.jitter.setSingleStep(5)
        self.jitter.setValue(60)
        self.jitter.setFixedWidth(160)
        set_accessible_text(
            self.jitter, "Jitter", "Moves each point a little, so that equal rows can be told apart"
        )
        self.chart = Chart(zoomable=True)
        self.caption = PlainLabel(role="muted")
        self._build_layout()
        self.chart.tooltip_provider = self._get_tooltip
        self.chart.theme_changed.connect(self._draw_points)
        self.jitter.valueChanged.connect(self._draw_points)
        self._load_points()

    def _build_layout(self) -> None:
        boxes = (self.x_box, self.y_box, self.class_box)
        header = make_row(*(widget for box in boxes for widget in (PlainLabel(box.accessibleName()), box)))
        footer = make_row(
            PlainLabel("Jitter"), self.jitter, self.caption, None, make_button("Close", self.reject)
        )
        self.setLayout(make_column(header, self.chart, footer, grow=self.chart, margin=theme.MARGIN))

    def _load_points(self) -> None:
        data, rows, class_index = self._data, self._sample_rows, self.class_box.attribute_index
        x, y = (data.columns[box.currentIndex()] for box in (self.x_box, self.y_box))
        self._runner.start_job(
            lambda _: (
                _compute_axis_data(x, rows, seed=2),
                _compute_axis_data(y, rows, seed=3),
                group_by_class(data, class_index),
            ),
            lambda result: self._show_points(*result),
        )

    def _show_points(self, x: _AxisData, y: _AxisData, classes: Groups | None) -> None:
        self._axes, self._classes = (x, y), classes
        self.chart.set_labels(x.column.attribute.name, y.column.attribute.name)
        self.chart.setAccessibleName(f"{y.column.attribute.name} against {x.column.attribute.name}")
        self._draw_points()
        self.chart.plot.vb.autoRange()
        self._set_axis_ticks("bottom", x)
        self._set_axis_ticks("left", y)
        sample_note = (
            f"A random {len(self._sample_rows):,} of " if len(self._sample_rows) < len(self._data) else ""
        )
        omitted_count = int(np.isnan(x.coordinates + y.coordinates).sum())
        omitted_note = f" {omitted_count:,} with a missing number cannot be drawn." if omitted_count else ""
        self.caption.setText(f"{sample_note}{format_count(len(self._data), 'row')}.{omitted_note}")

    def _set_axis_ticks(self, side: AxisSide, axis: _AxisData) -> None:
        font_metrics, valid_coordinates = self.fontMetrics(), axis.coordinates[~np.isnan(axis.coordinates)]
        ticks = None
        if axis.names:
            self.chart.plot.setRange(
                **{"xRange" if side == "bottom" else "yRange": (-0.5, len(axis.names) - 0.5)}
            )
            ticks = [
                (float(index), elide_label(name, _Y_LABEL_WIDTH, font_metrics))
                for index, name in enumerate(axis.names)
            ]
            if side == "bottom":
                ticks = compute_name_ticks(axis.names, self.chart.width() - _Y_LABEL_WIDTH, font_metrics)
        elif axis.column.attribute.type == "date" and len(valid_coordinates):
            ticks = compute_date_ticks(axis.column, valid_coordinates.min(), valid_coordinates.max(), 4)
        self.chart.set_ticks(side, ticks)

    def _draw_points(self) -> None:
        if not self._axes:
            return
        self.points = np.array(
            [axis.coordinates + axis.jitter_offsets * self.jitter.value() / 100 for axis in self._axes]
        )
        names = self._classes.names if self._classes else ()
        codes = (
            self._classes.codes[self._sample_rows] if self._classes else np.zeros(len(self._sample_rows), int)
        )
        is_plottable = ~np.isnan(self.points).any(axis=0)
        is_crowded = len(self._sample_rows) > _MAX_LARGE_POINTS
        brushes = []
        for _, color in get_class_colors(names):
            color.setAlpha(150 if is_crowded else 220)
            brushes.append(pg.mkBrush(color))
        self.chart.clear_plot()
        self.chart.set_legend(get_class_legend(names, bool((codes == MISSING).any())))
        # One plot item, in row order. With an item per class, the last class would cover the others.
        scatter_item = pg.ScatterPlotItem(pen=None, size=5 if is_crowded else 9)
        scatter_item.setData(
            *self.points[:, is_plottable], brush=[brushes[code] for code in codes[is_plottable].tolist()]
        )
        self.chart.plot.addItem(scatter_item)
        self.chart.plot.disableAutoRange()

    def _get_tooltip(self, x: float, y: float) -> str | None:
        width, height = self.chart.get_pixel_size()
        distances = np.hypot((self.points[0] - x) / width, (self.points[1] - y) / height)
        if not (distances < _HOVER_RADIUS_PIXELS).any():
            return None
        nearest_row = int(self._sample_rows[np.nanargmin(distances)])
        lines = [f"Row {nearest_row + 1}"]
        for attribute_index in dict.fromkeys(
            box.attribute_index for box in (self.x_box, self.y_box, self.class_box)
        ):
            if attribute_index is not None:
                column = self._data.columns[attribute_index]
                value = format_cell(column, nearest_row)
                lines.append(f"{truncate_text(column.attribute.name)} = {truncate_text(value)}")
        return "\n".join(lines)
