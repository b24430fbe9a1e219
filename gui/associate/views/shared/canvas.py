"""The base class of charts that are drawn with a QPainter, and helpers for drawing them."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPainterPath, QPen, QShortcut
from PySide6.QtWidgets import QScrollArea

from assoclab.core.mining.items import Items
from assoclab.gui import theme
from assoclab.gui.widgets.chart import Chart

LEFT, CENTER, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
_HEADER_HEIGHT = 44


class PaintLayer(pg.GraphicsWidget):
    """An overlay on the plot area of a chart. Its coordinates are pixels from that area's top left corner."""

    def __init__(self, chart: Chart, paint_callback: Callable[[QPainter, bool], None]) -> None:
        """`paint_callback(painter, on_screen)` paints the layer.

        `on_screen` is False when saving an image.
        """
        super().__init__(chart.plot.vb)
        self._paint_callback, self._view_box = paint_callback, chart.plot.vb
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._view_box.sigResized.connect(self._match_view_box_size)
        self._match_view_box_size()

    @override
    def paint(self, painter: QPainter, option: Any, widget: Any = None) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_callback(painter, widget is not None)
        painter.restore()

    def _match_view_box_size(self) -> None:
        self.resize(self._view_box.size())


class Canvas(Chart):
    """A Chart that a subclass paints in pixel coordinates. It inherits export, tooltips and theming."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.regions: dict[Any, QRectF] = {}
        """The bounding box of each object that can be hovered over and clicked. `draw_content` fills it."""
        self.hovered_region: Any = None
        """The key in `regions` that is under the pointer, or None."""
        self.message = ""
        """If not empty, this text is shown instead of the content."""
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.plot.vb.invertY(True)
        self.layer = PaintLayer(self, self._paint_content)
        self.plot.vb.sigResized.connect(self._set_pixel_range)
        self.theme_changed.connect(self.request_repaint)
        self.tooltip_provider = self._update_hover
        self._set_pixel_range()

    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        """Paint the chart within `area`, and fill `regions`."""
        raise NotImplementedError

    def get_tooltip(self, region: Any) -> str:
        """Return the tooltip of `region`, a key of `regions`."""
        raise NotImplementedError

    def request_repaint(self) -> None:
        self.layer.update()

    def show_message(self, message: str) -> None:
        """Remove the content and show `message` instead."""
        self.message, self.regions, self.hovered_region = message, {}, None
        self.setAccessibleDescription(message)
        self.set_legend(())
        self.set_content_height(0)
        self.request_repaint()

    def set_content_height(self, pixels: float) -> None:
        """Set the minimum height so that the content gets `pixels` below the header."""
        self.setMinimumHeight(int(pixels) + _HEADER_HEIGHT)

    def find_region_at(self, x: float, y: float) -> Any:
        """Return the key of the first region that contains (`x`, `y`), or None."""
        return next((region for region, box in self.regions.items() if box.contains(x, y)), None)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._update_hover(-1, -1)

    def _update_hover(self, x: float, y: float) -> str | None:
        """Set `hovered_region` to the region at (`x`, `y`), and return its tooltip or None."""
        if (region := self.find_region_at(x, y)) != self.hovered_region:
            self.hovered_region = region
            self.request_repaint()
        return None if region is None else self.get_tooltip(region)

    def _paint_content(self, painter: QPainter, on_screen: bool) -> None:
        painter.setFont(self.font())
        if self.message:
            draw_message(painter, self.layer.rect(), self.message)
        else:
            self.hovered_region = self.hovered_region if on_screen else None
            self.draw_content(painter, self.layer.rect())

    def _set_pixel_range(self) -> None:
        self.plot.vb.setRange(QRectF(QPointF(), self.plot.vb.size()), padding=0)


def wrap_in_scroll_area(chart: Chart) -> QScrollArea:
    scroll_area = QScrollArea(widgetResizable=True)
    scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroll_area.setWidget(chart)
    return scroll_area


def bind_selection_keys(
    chart: Chart, move_selection: Callable[[int], object], activate_selection: Callable[[], object]
) -> None:
    """Make the arrow keys call `move_selection` with 1 or -1, and Enter call `activate_selection`."""
    forward, backward = partial(move_selection, 1), partial(move_selection, -1)
    callbacks = {
        "Down": forward,
        "Right": forward,
        "Up": backward,
        "Left": backward,
        "Return": activate_selection,
        "Enter": activate_selection,
    }
    for key, callback in callbacks.items():
        shortcut = QShortcut(QKeySequence(key), chart)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut.activated.connect(callback)


def format_short_name(items: Items, item: int) -> str:
    """Return the display name of `item` on one line."""
    return " ".join(items.get_display_name(item).split())


def draw_text(
    painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag, color: QColor | str | None = None
) -> None:
    """Draw one line of `text` in `box`, elided in the middle so that an item's label stays visible."""
    painter.setPen(QColor(color or theme.get_colors().text))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)


def draw_message(painter: QPainter, area: QRectF, message: str) -> None:
    painter.setPen(QColor(theme.get_colors().muted))
    painter.drawText(
        area.adjusted(30, 0, -30, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, message
    )


def draw_link(painter: QPainter, start: QPointF, end: QPointF, pen: QPen) -> None:
    """Draw a cubic curve from `start` to `end` that is horizontal at both ends."""
    control_offset = QPointF((end.x() - start.x()) / 2, 0)
    path = QPainterPath(start)
    path.cubicTo(start + control_offset, end - control_offset, end)
    painter.strokePath(path, pen)
