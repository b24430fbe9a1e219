"""A scrolling view of the pages of a Printout, as the PDF will have them."""

from collections.abc import Callable, Iterator
from typing import override

from PySide6.QtCore import QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from assoclab.core.errors import AssocLabError
from assoclab.core.explain.printout import Printout
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.printing.pages import PAGE_SIZE, Page, iter_pages
from assoclab.gui.widgets.labels import set_accessible_text

_PAGE_GAP = 12
_SCROLL_STEP = 30
# A request that follows another within this delay replaces it, as when the user is typing.
_REQUEST_DELAY_MS = 250


class PagePreview(QAbstractScrollArea):
    status_changed = Signal(str)
    """Carries the number of pages as text, or what is being done, or why there are no pages."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: list[Page] = []
        self.is_current = True
        """False from a request until its pages, or its error, are displayed."""
        self._new_pages: list[Page] = []
        self._layout_steps: Iterator[Page | None] = iter(())
        self._build_printout: Callable[[Progress], Printout] | None = None
        self._runner = JobRunner(self)
        self._request_timer = QTimer(self, singleShot=True)
        self._layout_timer = QTimer(self, interval=0)
        self._request_timer.timeout.connect(self._start_build)
        self._layout_timer.timeout.connect(self._lay_out_next_block)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)
        self.setMinimumWidth(300)
        set_accessible_text(self, "Preview")

    def request_preview(self, build_printout: Callable[[Progress], Printout]) -> None:
        """Call `build_printout` in a job, and then replace the pages with those of its result."""
        self.cancel_preview()
        self._build_printout, self.is_current = build_printout, False
        self.status_changed.emit("Updating the preview…")
        self._request_timer.start(_REQUEST_DELAY_MS if self.pages else 0)

    def cancel_preview(self) -> None:
        """Abandon any request that is not yet displayed."""
        self._request_timer.stop()
        self._layout_timer.stop()
        self._runner.discard_job()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.get_colors().border))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, page in enumerate(self.pages):
                if (page_rect := self._get_page_rect(index)).intersects(event.rect()):
                    scale = page_rect.width() / PAGE_SIZE.width()
                    painter.save()
                    painter.setClipRect(QRectF(page_rect))
                    painter.fillRect(page_rect, QColor("white"))
                    painter.translate(page_rect.topLeft())
                    painter.scale(scale, scale)
                    page.paint(painter)
                    painter.restore()

    def _get_page_rect(self, index: int) -> QRect:
        """Return the rectangle of page `index` in the viewport, whose width a page fills."""
        width = self.viewport().width() - 2 * _PAGE_GAP
        height = width * PAGE_SIZE.height() // PAGE_SIZE.width()
        top = _PAGE_GAP + index * (height + _PAGE_GAP) - self.verticalScrollBar().value()
        return QRect(_PAGE_GAP, top, width, height)

    def _update_scroll_range(self) -> None:
        scroll_bar, visible_height = self.verticalScrollBar(), self.viewport().height()
        total_height = self._get_page_rect(len(self.pages)).top() + scroll_bar.value()
        scroll_bar.setPageStep(visible_height)
        scroll_bar.setMaximum(max(0, total_height - visible_height))

    def _start_build(self) -> None:
        assert self._build_printout
        self._runner.start_job(
            self._build_printout,
            self._start_layout,
            on_error=self._show_error,
            on_cancelled=lambda: self._show_pages([], "The preview was stopped."),
        )

    def _show_error(self, error: AssocLabError) -> None:
        self._show_pages([], str(error))

    def _start_layout(self, printout: Printout) -> None:
        self._new_pages, self._layout_steps = [], iter_pages(printout)
        self._layout_timer.start()

    def _lay_out_next_block(self) -> None:
        try:
            if page := next(self._layout_steps):
                self._new_pages.append(page)
        except StopIteration:
            self._layout_timer.stop()
            self._show_pages(self._new_pages, format_count(len(self._new_pages), "page"))

    def _show_pages(self, pages: list[Page], status_text: str) -> None:
        self.pages, self.is_current = pages, True
        self._update_scroll_range()
        self.viewport().update()
        self.setAccessibleDescription(status_text)
        self.status_changed.emit(status_text)
