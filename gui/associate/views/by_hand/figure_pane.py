"""A page with a figure, which is beside the page if there is enough width and otherwise above it."""

from typing import override

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from assoclab.gui import theme

_MIN_PAGE_CHARACTERS = 52
_MAX_FIGURE_HEIGHT_FRACTION = 0.75


class FigurePane(QSplitter):
    """A figure gets its `sizeHint` if possible, and scrolls below its minimum size."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=theme.SPACING)
        self._figure_area = QScrollArea(widgetResizable=True)
        self._figure_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._figure_size = self._figure_area.sizeHint()
        self.addWidget(self._figure_area)
        self.addWidget(page)
        self._figure_area.hide()

    def show_figure(self, figure: QWidget | None) -> None:
        """Show `figure`, or only the page. Keep the user's split if the figure and its size are unchanged."""
        if figure is not (previous_figure := self._figure_area.widget()):
            if previous_figure:
                self._figure_area.takeWidget()
                previous_figure.setParent(self._figure_area)
                # Unless it is hidden explicitly, a child is shown again with its parent.
                previous_figure.hide()
            if figure:
                self._figure_area.setWidget(figure)
                figure.show()
        self._figure_area.setVisible(figure is not None)
        if figure and (figure is not previous_figure or figure.sizeHint() != self._figure_size):
            self._figure_size = figure.sizeHint()
            self._divide_space()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide_space()

    def _divide_space(self) -> None:
        min_page_width = _MIN_PAGE_CHARACTERS * self.fontMetrics().horizontalAdvance("0")
        is_beside = self.width() - self._figure_size.width() >= min_page_width
        self.setOrientation(Qt.Orientation.Horizontal if is_beside else Qt.Orientation.Vertical)
        if is_beside:
            total, figure_extent = self.width(), self._figure_size.width()
        else:
            total = self.height()
            figure_extent = min(self._figure_size.height(), int(total * _MAX_FIGURE_HEIGHT_FRACTION))
        self.setSizes([figure_extent, total - figure_extent - self.handleWidth()])
