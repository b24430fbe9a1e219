"""The scatter plot: one point for each rule, with any quantity on each axis."""

import math
from itertools import groupby
from typing import override

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from assoclab.core.analysis.filtering import RangeCondition, compute_rule_column
from assoclab.core.array_types import BoolArray, FloatArray, Int64Array
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.plots.plot_data import MAX_POINTS, Bounds, ScatterData
from assoclab.gui.associate.views.shared.canvas import CENTER, PaintLayer, draw_message, draw_text
from assoclab.gui.associate.views.shared.quantities import get_quantity
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.chart import Chart

_MAX_ZOOM = 10_000
_ZOOM_IN_FACTOR = 0.7
_MAX_LARGE_POINTS = 100
_MAX_MEDIUM_POINTS = 1000
_FULL_CIRCLE = 360 * 16  # Qt measures angles in sixteenths of a degree.
_HIT_RADIUS = 8
_MAX_TOOLTIP_RULES = 4
_RESAMPLE_DELAY_MS = 80
_EXCLUDED_OPACITY = 0.18
_REGION_FILL_ALPHA = 22
_NO_POINTS = np.zeros(0, np.int64)


class ScatterChart(Chart):
    rule_clicked = Signal(object)
    """Carries the index of the clicked rule, or None."""
    region_selected = Signal(object)
    """Carries a RangeCondition for each axis, or an empty tuple if the user clears the region."""

    def __init__(self) -> None:
        super().__init__(zoomable=True)
        self.scatter_data: ScatterData | None = None
        self.message = ""
        self.point_indices = self._rule_counts = _NO_POINTS
        """The points that are drawn, as indices into `scatter_data`, and how many rules each represents."""
        self._selected_index: int | None = None
        self._region: tuple[RangeCondition, ...] = ()
        self._is_rule_included: BoolArray | None = None
        self._press_point: QPoint | None = None
        self._dragged_bounds: Bounds | None = None
        self._sample_runner = JobRunner(self)
        self._resample_timer = QTimer(self, singleShot=True, interval=_RESAMPLE_DELAY_MS)
        self._resample_timer.timeout.connect(self._resample_points)
        # This invisible item defines the range that autoRange() restores.
        self._extent = QGraphicsRectItem()
        self._extent.setPen(QPen(Qt.PenStyle.NoPen))
        self.plot.addItem(self._extent)
        self.layer = PaintLayer(self, self._paint_content)
        self.plot.vb.sigRangeChanged.connect(self._on_range_changed)
        self.theme_changed.connect(self._update_legend_and_points)
        self.clicked.connect(self._on_clicked)
        self.tooltip_provider = self._get_tooltip

    def show_message(self, message: str) -> None:
        """Remove the points and show `message` instead."""
        self._sample_runner.discard_job()
        self.scatter_data, self.message, self.point_indices = None, message, _NO_POINTS
        self._region, self._is_rule_included, self._press_point, self._dragged_bounds = (), None, None, None
        self.set_title("")
        self.plot.showAxes(False)
        self._update_legend_and_points()

    def show_scatter(self, data: ScatterData, sample: tuple[Int64Array, Int64Array]) -> None:
        """Draw `data` at its full range. `sample` is the value of `data.sample_points(data.bounds)`."""
        self._sample_runner.discard_job()
        self.scatter_data, self.message = data, ""
        x, y, color = (get_quantity(key).title for key in data.keys)
        self.set_title(f"{y} against {x}, coloured by {color}")
        self.set_labels(x, y)
        self.plot.showAxes((True, False, False, True), size=(None, None))
        left, right, bottom, top = data.bounds
        min_ranges = {"minXRange": (right - left) / _MAX_ZOOM, "minYRange": (top - bottom) / _MAX_ZOOM}
        self.plot.vb.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top, **min_ranges)
        self._extent.setRect(left, bottom, right - left, top - bottom)
        self.plot.vb.autoRange()
        self._resample_timer.stop()
        self._show_points(sample)
        self._update_legend_and_points()

    def select_rule(self, rule_index: int | None) -> None:
        self._selected_index = rule_index
        self.layer.update()

    def show_region(self, region: tuple[RangeCondition, ...], included_indices: Int64Array) -> None:
        """Outline `region`, and dim the rules that are not in `included_indices`."""
        self._region, self._is_rule_included = region, None
        if region and self.scatter_data:
            self._is_rule_included = np.zeros(len(self.scatter_data.colored_rules.rules), bool)
            self._is_rule_included[included_indices] = True
        self.layer.update()

    def get_included_indices(self) -> Int64Array:
        """Return the indices of the plotted rules that are in the region, or of all if there is none."""
        if not self.scatter_data:
            return _NO_POINTS
        indices = self.scatter_data.colored_rules.rule_indices
        return indices if self._is_rule_included is None else indices[self._is_rule_included[indices]]

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        starts_region = (
            self.scatter_data is not None
            and event.button() == Qt.MouseButton.LeftButton
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            and self.plot.sceneBoundingRect().contains(self.mapToScene(point))
        )
        self._press_point = point if starts_region else None
        super().mousePressEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._press_point is None or not event.buttons():
            super().mouseMoveEvent(event)
        elif (
            self._dragged_bounds
            or (point - self._press_point).manhattanLength() >= QApplication.startDragDistance()
        ):
            corners = [
                self.plot.vb.mapSceneToView(self.mapToScene(end)) for end in (self._press_point, point)
            ]
            self._dragged_bounds = Bounds(
                *sorted(corner.x() for corner in corners), *sorted(corner.y() for corner in corners)
            )
            self.layer.update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # The scene saw no movement, so it reports a click. `_on_clicked` ignores that during a drag.
        super().mouseReleaseEvent(event)
        bounds, self._dragged_bounds, self._press_point = self._dragged_bounds, None, None
        if bounds:
            self._emit_region(bounds)
            self.layer.update()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "-"):
            factor = _ZOOM_IN_FACTOR if event.text() == "+" else 1 / _ZOOM_IN_FACTOR
            self.plot.vb.scaleBy((factor, factor), self._get_selected_point())
        elif event.text() == "0":
            self.plot.vb.autoRange()
        elif event.key() == Qt.Key.Key_Space:
            self._emit_region(self._view_bounds)
        elif event.key() == Qt.Key.Key_Backspace:
            self.region_selected.emit(())
        else:
            super().keyPressEvent(event)

    def _emit_region(self, bounds: Bounds) -> None:
        """Emit `region_selected` with `bounds`, rounded outward by less than a pixel."""
        if self.scatter_data:
            keys, (pixel_width, pixel_height) = self.scatter_data.keys, self.get_pixel_size()
            self.region_selected.emit(
                (
                    _make_rounded_condition(keys.x, bounds.left, bounds.right, pixel_width),
                    _make_rounded_condition(keys.y, bounds.bottom, bounds.top, pixel_height),
                )
            )

    def _get_region_bounds(self) -> Bounds | None:
        """Return the rectangle that is being dragged, or else the region's if it limits one of the axes."""
        if self._dragged_bounds or not self.scatter_data:
            return self._dragged_bounds
        keys, bounds = self.scatter_data.keys, self.scatter_data.bounds
        ranges = {condition.key: (condition.low, condition.high) for condition in self._region}
        if keys.x not in ranges and keys.y not in ranges:
            return None
        return Bounds(*ranges.get(keys.x, bounds[:2]), *ranges.get(keys.y, bounds[2:]))

    def _get_included_mask(self) -> BoolArray:
        """Return, for each of `point_indices`, whether its rule is in the region."""
        if self._is_rule_included is None or not self.scatter_data:
            return np.ones(len(self.point_indices), bool)
        return self._is_rule_included[self.scatter_data.colored_rules.rule_indices[self.point_indices]]

    @property
    def _view_bounds(self) -> Bounds:
        x_range, y_range = self.plot.vb.viewRange()
        return Bounds(*x_range, *y_range)

    def _get_selected_point(self) -> QPointF | None:
        """Return the data coordinates of the selected rule, or None unless it has finite ones."""
        if (
            not self.scatter_data
            or self._selected_index is None
            or self._selected_index >= len(self.scatter_data.colored_rules.rules)
        ):
            return None
        rules, indices = self.scatter_data.colored_rules.rules, np.array([self._selected_index])
        point = [float(compute_rule_column(rules, key, indices)[0]) for key in self.scatter_data.keys[:2]]
        return QPointF(*point) if np.isfinite(point).all() else None

    def _on_range_changed(self) -> None:
        self.layer.update()
        if self.scatter_data and len(self.scatter_data.x) > MAX_POINTS:
            self._resample_timer.start()

    def _resample_points(self) -> None:
        if data := self.scatter_data:
            view = self._view_bounds
            self._sample_runner.start_job(lambda _: data.sample_points(view), self._show_points)

    def _show_points(self, sample: tuple[Int64Array, Int64Array]) -> None:
        self.point_indices, self._rule_counts = sample
        self.layer.update()

    def _update_legend_and_points(self) -> None:
        self.set_legend(
            self.scatter_data.colored_rules.scale.get_legend_entries() if self.scatter_data else ()
        )
        self.layer.update()

    def _map_to_pixels(self, x: FloatArray | float, y: FloatArray | float) -> tuple[FloatArray, FloatArray]:
        view, size = self._view_bounds, self.layer.size()
        pixel_x = np.subtract(x, view.left) * size.width() / (view.right - view.left)
        return pixel_x, np.subtract(view.top, y) * size.height() / (view.top - view.bottom)

    def _find_points_at(self, x: float, y: float) -> Int64Array:
        """Return the point nearest (`x`, `y`) and those it covers, as indices into `point_indices`."""
        if not self.scatter_data or not len(self.point_indices):
            return _NO_POINTS
        pixel_x, pixel_y = self._map_to_pixels(
            self.scatter_data.x[self.point_indices], self.scatter_data.y[self.point_indices]
        )
        pointer = self._map_to_pixels(x, y)
        distances = np.hypot(pixel_x - pointer[0], pixel_y - pointer[1])
        nearest = distances.argmin()
        if distances[nearest] > _HIT_RADIUS:
            return _NO_POINTS
        hits = np.flatnonzero(np.hypot(pixel_x - pixel_x[nearest], pixel_y - pixel_y[nearest]) <= 1)
        return hits[self.point_indices[hits].argsort()]

    def _get_rule_indices(self, hits: Int64Array) -> list[int]:
        return (
            self.scatter_data.colored_rules.rule_indices[self.point_indices[hits]].tolist()
            if self.scatter_data
            else []
        )

    def _get_tooltip(self, x: float, y: float) -> str | None:
        hits = self._find_points_at(x, y)
        if not self.scatter_data or not len(hits):
            return None
        lines = [
            self.scatter_data.colored_rules.format_tooltip(rule_index, self.scatter_data.keys)
            for rule_index in self._get_rule_indices(hits[:_MAX_TOOLTIP_RULES])
        ]
        other_count = int(self._rule_counts[hits].sum()) - len(lines)
        return "\n\n".join(
            [*lines, f"and {format_count(other_count, 'more rule')} here"] if other_count else lines
        )

    def _on_clicked(self, x: float, y: float) -> None:
        """Select the rule at (`x`, `y`). Repeated clicks cycle through the rules at one location."""
        if self._dragged_bounds:
            return
        hits = self._find_points_at(x, y)
        rule_indices = self._get_rule_indices(hits[self._get_included_mask()[hits]])
        next_index = (
            rule_indices.index(self._selected_index) + 1 if self._selected_index in rule_indices else 0
        )
        self.rule_clicked.emit(rule_indices[next_index % len(rule_indices)] if rule_indices else None)

    def _paint_content(self, painter: QPainter, on_screen: bool) -> None:
        if not self.scatter_data:
            draw_message(painter, self.layer.rect(), self.message)
            return
        painter.setClipRect(self.layer.rect())
        if region_bounds := self._get_region_bounds():
            self._draw_region(painter, region_bounds)
        radius, is_included = _get_point_radius(len(self.point_indices)), self._get_included_mask()
        for mask, opacity in ((~is_included, _EXCLUDED_OPACITY), (is_included, 1)):
            painter.setOpacity(opacity)
            self._draw_sample(painter, self.point_indices[mask], radius, on_screen)
        if (selected_point := self._get_selected_point()) is not None:
            center = QPointF(*map(float, self._map_to_pixels(selected_point.x(), selected_point.y())))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for ring_color, width in ((theme.get_colors().base, 5.0), (theme.get_colors().error, 2.5)):
                painter.setPen(QPen(QColor(ring_color), width))
                painter.drawEllipse(center, radius + 4, radius + 4)

    def _draw_region(self, painter: QPainter, bounds: Bounds) -> None:
        pixel_x, pixel_y = self._map_to_pixels(np.array(bounds[:2]), np.array(bounds[2:]))
        color = QColor(theme.get_colors().accent)
        painter.setPen(QPen(color, 1.2))
        color.setAlpha(_REGION_FILL_ALPHA)
        painter.setBrush(color)
        painter.drawRect(QRectF(QPointF(pixel_x[0], pixel_y[1]), QPointF(pixel_x[1], pixel_y[0])))

    def _draw_sample(
        self, painter: QPainter, point_indices: Int64Array, radius: float, on_screen: bool
    ) -> None:
        data, outline_color = self.scatter_data, theme.get_colors().base
        assert data
        pixel_x, pixel_y = self._map_to_pixels(data.x[point_indices], data.y[point_indices])
        scale, bands = data.colored_rules.scale, data.colored_rules.bands[point_indices]
        for band in np.unique(bands).tolist():
            centers, color = np.column_stack([pixel_x, pixel_y])[bands == band], scale.get_color(band)
            if on_screen:
                # Copying a pixmap is several times faster than drawing each circle.
                pixmap = _render_point_pixmap(color, outline_color, radius, self.devicePixelRatioF())
                for left, top in (centers - radius - 1).round().astype(int).tolist():
                    painter.drawPixmap(left, top, pixmap)
            else:
                _draw_points(painter, centers.tolist(), color, outline_color, radius)
        if len(self.point_indices) <= _MAX_LARGE_POINTS:
            _draw_coincident_points(
                painter, pixel_x, pixel_y, [*map(scale.get_color, bands.tolist())], radius
            )


def _make_rounded_condition(key: str, low: float, high: float, pixel_size: float) -> RangeCondition:
    """Return a condition from `low` to `high`, widened to multiples of a power of ten <= `pixel_size`."""
    decimals = -math.floor(math.log10(pixel_size))
    unit = 10.0**-decimals
    return RangeCondition(
        key, round(math.floor(low / unit) * unit, decimals), round(math.ceil(high / unit) * unit, decimals)
    )


def _get_point_radius(point_count: int) -> float:
    if point_count <= _MAX_LARGE_POINTS:
        return 6
    return 4.5 if point_count <= _MAX_MEDIUM_POINTS else 3.5


def _draw_coincident_points(
    painter: QPainter, pixel_x: FloatArray, pixel_y: FloatArray, colors: list[QColor], radius: float
) -> None:
    """Draw the points that share a pixel as a pie of their `colors`, and their count where it fits."""
    locations, location_indices = np.unique(
        np.column_stack([pixel_x, pixel_y]).round(), axis=0, return_inverse=True
    )
    for location_index, (x, y) in enumerate(locations.tolist()):
        point_indices = np.flatnonzero(location_indices == location_index).tolist()
        if len(point_indices) < 2:
            continue
        painter.setPen(Qt.PenStyle.NoPen)
        box, start_angle = QRectF(x - radius - 1, y - radius - 1, 2 * radius + 2, 2 * radius + 2), 0
        for color, group in groupby(colors[index] for index in point_indices):
            span_angle = _FULL_CIRCLE * len(list(group)) // len(point_indices)
            painter.setBrush(color)
            painter.drawPie(box, start_angle, span_angle)
            start_angle += span_angle
        label_covers_a_point = (abs(locations - (x, y + 20)) < (20, 15)).all(axis=1).any()
        if not label_covers_a_point:
            draw_text(
                painter,
                QRectF(x - 20, y + 11, 40, 16),
                f"×{len(point_indices)}",
                CENTER,
                theme.get_colors().muted,
            )


def _draw_points(
    painter: QPainter, centers: list[list[float]], color: QColor, outline_color: str, radius: float
) -> None:
    painter.setPen(QPen(QColor(outline_color), 0.6))
    painter.setBrush(color)
    for center in centers:
        painter.drawEllipse(QPointF(*center), radius, radius)


def _render_point_pixmap(color: QColor, outline_color: str, radius: float, pixel_ratio: float) -> QPixmap:
    side = int(np.ceil((2 * radius + 2) * pixel_ratio))
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_points(painter, [[radius + 1, radius + 1]], color, outline_color, radius)
    return pixmap
