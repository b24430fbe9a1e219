"""The base class of all charts. Import this module lazily, because importing pyqtgraph is slow."""

import html
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, override

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QMouseEvent, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QMenu, QToolTip, QWidget

from assoclab.core.formats.atomic import atomic_write
from assoclab.gui import theme
from assoclab.gui.widgets.chart_header import ChartHeader
from assoclab.gui.widgets.dialogs import choose_file_to_save
from assoclab.gui.widgets.labels import format_tooltip, truncate_text

type AxisSide = Literal["bottom", "left"]

_SIDES: tuple[AxisSide, ...] = ("bottom", "left")
_METERS_PER_INCH = 0.0254


class _NumberAxis(pg.AxisItem):
    @override
    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        """Return large values with thousands separators, where pyqtgraph would write 2e+06."""
        if self.logMode or spacing < 1 or not 1e4 <= max(map(abs, values), default=0) < 1e12:
            return super().tickStrings(values, scale, spacing)
        return [f"{value:,.12g}" for value in values]


class Chart(pg.GraphicsView):
    """A plot with a title, legend and context menu. Add items to `plot`, a pyqtgraph PlotItem.

    All text arguments are plain text, not HTML.
    """

    clicked = Signal(float, float)
    """A left click inside the plot, in data coordinates."""
    theme_changed = Signal()
    """Emitted when the theme has changed, so that the chart's items can be redrawn."""

    def __init__(
        self, title: str = "", x_label: str = "", y_label: str = "", *, zoomable: bool = False
    ) -> None:
        super().__init__()
        self.tooltip_provider: Callable[[float, float], str | None] | None = None
        """Returns the tooltip for a point in data coordinates, or None."""
        self.plot = pg.PlotItem(enableMenu=False, axisItems={side: _NumberAxis(side) for side in _SIDES})
        self.header = ChartHeader()
        self._is_zoomable = zoomable
        self._build_layout()
        self.set_title(title)
        self.set_labels(x_label, y_label)
        self._apply_theme()
        self.scene().sigMouseClicked.connect(self._on_scene_clicked)
        theme.get_notifier().changed.connect(self._apply_theme)

    def set_title(self, title: str) -> None:
        self.header.title = title
        self.header.update_layout()
        self.setAccessibleName(title or "Chart")

    def set_labels(self, x_label: str, y_label: str) -> None:
        for side, text in (("bottom", x_label), ("left", y_label)):
            self.plot.getAxis(side).setLabel(html.escape(truncate_text(text)))
            # pyqtgraph centers a label only when its axis is resized.
            self.plot.getAxis(side).resizeEvent()

    def set_ticks(self, side: AxisSide, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Label the axis at `side` with (coordinate, text) `ticks`. None restores the numeric ticks."""
        self.plot.getAxis(side).setTicks(None if ticks is None else [list(ticks), []])

    def set_legend(self, entries: Sequence[tuple[str, QColor]]) -> None:
        self.header.legend_entries = entries
        self.header.update_layout()

    def clear_plot(self) -> None:
        self.plot.clear()
        self.set_legend(())

    def get_pixel_size(self) -> tuple[float, float]:
        """Return the width and height of one pixel, in data coordinates."""
        return self.plot.vb.viewPixelSize()

    def render_image(self, scale: int = 2) -> QImage:
        image = QImage(self.viewport().size() * scale, QImage.Format.Format_RGB32)
        image.setDotsPerMeterX(round(self.logicalDpiX() / _METERS_PER_INCH))
        image.setDotsPerMeterY(round(self.logicalDpiY() / _METERS_PER_INCH))
        self._paint_on(image, image.size())
        return image

    def save_image(self, path: Path) -> None:
        """Write the chart to `path`: as SVG if the suffix is .svg, and otherwise as PNG."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if path.suffix.lower() == ".svg":
            self._write_svg(buffer)
        else:
            self.render_image().save(buffer, "PNG")  # type: ignore[call-overload]
        with atomic_write(path) as temporary_path:
            temporary_path.write_bytes(buffer.data().data())

    def open_save_dialog(self, suffix: str = "png") -> None:
        name_filters = ["PNG image (*.png)", "SVG drawing (*.svg)"]
        filter_text = ";;".join(name_filters if suffix == "png" else reversed(name_filters))
        name = f"{self.header.title or 'chart'}.{suffix}"
        choose_file_to_save(self, "Save chart", name, filter_text, self.save_image)

    @override
    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Save as PNG...", lambda: self.open_save_dialog("png"))
        menu.addAction("Save as SVG...", lambda: self.open_save_dialog("svg"))
        menu.addAction("Copy image", lambda: QApplication.clipboard().setImage(self.render_image()))
        if self._is_zoomable:
            menu.addAction("Reset zoom", lambda: self.plot.vb.autoRange())
        menu.popup(event.globalPos())

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self._map_to_data(self.mapToScene(event.position().toPoint()))
        tooltip = (
            self.tooltip_provider(*point) if self.tooltip_provider and point and not event.buttons() else None
        )
        QToolTip.showText(event.globalPosition().toPoint(), format_tooltip(tooltip or ""), self)

    @override
    def viewportEvent(self, event: QEvent) -> bool:
        # The scene has no tooltips, and would handle this event by hiding the one that is visible.
        return event.type() == QEvent.Type.ToolTip or super().viewportEvent(event)

    @override
    def keyPressEvent(self, event: Any) -> None:
        # pyqtgraph passes key presses only to its scene, so they would not reach the enclosing dialog.
        QWidget.keyPressEvent(self, event)

    @override
    def sizeHint(self) -> QSize:
        return QSize(360, 240)

    def _build_layout(self) -> None:
        layout = pg.GraphicsLayout()
        layout.setContentsMargins(8, 6, 18, 10)
        layout.setSpacing(0)
        layout.addItem(self.header, 0, 0)
        layout.addItem(self.plot, 1, 0)
        self.setCentralItem(layout)
        self.setFrameShape(pg.GraphicsView.Shape.StyledPanel)
        self.setMinimumSize(140, 110)
        self.plot.setMouseEnabled(self._is_zoomable, self._is_zoomable)
        self.plot.hideButtons()
        for side in _SIDES:
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.getAxis(side).setStyle(maxTickLevel=1, tickLength=3)

    def _apply_theme(self) -> None:
        colors = theme.get_colors()
        self.setBackground(colors.base)
        for side in _SIDES:
            self.plot.getAxis(side).setPen(colors.disabled)
            self.plot.getAxis(side).label.setFont(QApplication.font())
            self.plot.getAxis(side).setTextPen(colors.muted)
        self.header.update_fonts()
        self.header.update_layout()
        self.theme_changed.emit()

    def _map_to_data(self, scene_point: Any) -> tuple[float, float] | None:
        """Return the data coordinates of `scene_point`, or None if it is outside the plot area."""
        if not self.plot.vb.sceneBoundingRect().contains(scene_point):
            return None
        point = self.plot.vb.mapSceneToView(scene_point)
        return point.x(), point.y()

    def _on_scene_clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (point := self._map_to_data(event.scenePos())):
            self.clicked.emit(*point)

    def _write_svg(self, buffer: QBuffer) -> None:
        # pyqtgraph's own SVG exporter raises on these plots.
        size = self.viewport().size()
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(self.logicalDpiX())
        generator.setSize(size)
        generator.setViewBox(QRect(QPoint(), size))
        generator.setTitle(self.header.title)
        self._paint_on(generator, size)

    def _paint_on(self, device: QImage | QSvgGenerator, size: QSize) -> None:
        target = QRectF(QRect(QPoint(), size))
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(target, QColor(theme.get_colors().base))
            self.render(painter, target, self.viewport().rect())
