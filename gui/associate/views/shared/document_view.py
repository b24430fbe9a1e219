"""A viewer for explanation documents.

It builds them on a worker thread, one page of a long list at a time.
"""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, QUrl, Signal
from PySide6.QtWidgets import QTextBrowser, QWidget

from assoclab.core.analysis.row_sets import RowSet
from assoclab.core.explain.document import ROWS_PER_PAGE, Document, make_message_document, make_note
from assoclab.core.explain.html_renderer import HtmlPalette, build_style_sheet, render_block
from assoclab.core.progress import Progress, ProgressEvent
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.number_box import create_number_box
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row
from assoclab.gui.widgets.tables.rows_dialog import show_rows

type PageBuilder = Callable[[int, Progress], Document]
"""Given (start, progress), return the page whose list begins at row `start`.

It runs on a worker thread, and may send a preliminary Document as a progress event.
"""

# A page that is ready within this delay replaces the previous one directly, without a flicker.
_PLACEHOLDER_DELAY_MS = 150
_MAX_PAGE_COUNT = 2**31 - 1  # The limit of a QSpinBox.


class DocumentView(QWidget):
    link_activated = Signal(object)
    """Carries the target of a clicked link, unless it is a RowSet, which this widget opens itself."""
    document_changed = Signal(object)
    """Carries the Document that is being displayed."""

    def __init__(self) -> None:
        super().__init__()
        self.link_targets: list[object] = []
        self._document, self._is_outdated = Document([]), False
        """`_is_outdated` is True from the request for a page until a version of it arrives."""
        self._page_builder: PageBuilder | None = None
        self._runner = JobRunner(self)
        self._placeholder_timer = QTimer(self, interval=_PLACEHOLDER_DELAY_MS, singleShot=True)
        self.browser = QTextBrowser(openLinks=False)
        self.browser.document().setDocumentMargin(theme.MARGIN)
        set_accessible_text(self.browser, "Working")
        self.page_box = create_number_box("Page")
        self.previous_button = make_button(
            "Previous", lambda: self.page_box.setValue(self.page_box.value() - 1)
        )
        self.next_button = make_button("Next", lambda: self.page_box.setValue(self.page_box.value() + 1))
        self.stop_button = make_button("Stop working", self._runner.cancel_job)
        self.resume_button = make_button("Carry on", self._load_page)
        self._range_label = PlainLabel(role="muted")
        self._pager = make_panel(
            make_row(self._range_label, self.previous_button, self.page_box, self.next_button)
        )
        self._hint_label = ElidedLabel("Click an underlined count to see its rows.", role="muted")
        footer = make_row(self.stop_button, self.resume_button, self._hint_label, None, self._pager)
        self.setLayout(make_column(self.browser, footer, grow=self.browser))
        # The Tab key visits every link of the page, so the buttons precede the browser in the tab order.
        self.setTabOrder(self.next_button, self.browser)
        self.browser.anchorClicked.connect(self._on_link_clicked)
        self.page_box.valueChanged.connect(lambda: self._load_page())
        self._placeholder_timer.timeout.connect(self._show_placeholder)
        theme.get_notifier().changed.connect(self._render_document)
        theme.get_notifier().text_size_changed.connect(self._render_document)
        self.clear_document()

    @property
    def is_busy(self) -> bool:
        return self._runner.is_busy

    def show_document(self, page_builder: PageBuilder) -> None:
        """Build the first page with `page_builder` and display it."""
        self._page_builder = page_builder
        with QSignalBlocker(self.page_box):
            self.page_box.setValue(1)
        self._load_page()

    def clear_document(self) -> None:
        self._runner.discard_job()
        self._page_builder = None
        self.page_box.setValue(1)
        self._show_final_document(Document([]))

    @property
    def _start_row(self) -> int:
        return (self.page_box.value() - 1) * ROWS_PER_PAGE

    def _load_page(self) -> None:
        page_builder, start = self._page_builder, self._start_row
        if page_builder is None:
            return
        self._is_outdated = True
        self.resume_button.hide()
        self._placeholder_timer.start()
        self._runner.start_job(
            lambda progress: page_builder(start, progress),
            self._show_final_document,
            on_error=lambda error: self._show_final_document(make_message_document(str(error))),
            on_event=self._on_event,
            on_cancelled=self._on_cancelled,
        )

    def _on_event(self, event: ProgressEvent) -> None:
        if isinstance(event, Document):
            self._document, self._is_outdated = event, False
            if not self._placeholder_timer.isActive():
                self._render_document()

    def _show_placeholder(self) -> None:
        """Show the Stop button, and the preliminary document or, if there is none yet, a placeholder."""
        if self._is_outdated:
            self._document = Document([make_note("Working it out…")], is_placeholder=True)
        self.stop_button.show()
        self._render_document()

    def _on_cancelled(self) -> None:
        self._show_final_document(
            make_message_document("Stopped before the working was ready.")
            if self._is_outdated
            else self._document
        )
        self.resume_button.show()
        self.resume_button.setFocus()

    def _show_final_document(self, document: Document) -> None:
        """Display `document`. If it replaces a visible preliminary version, keep the scroll position."""
        scroll_position = 0 if self._is_outdated else self.browser.verticalScrollBar().value()
        was_rendered = not self._placeholder_timer.isActive()
        self._placeholder_timer.stop()
        self._document, self._is_outdated = document, False
        self.stop_button.hide()
        self.resume_button.hide()
        self._render_document()
        self.browser.verticalScrollBar().setValue(scroll_position if was_rendered else 0)

    def _render_document(self) -> None:
        self.document_changed.emit(self._document)
        colors, self.link_targets = theme.get_colors(), []
        success_color = "#5fd0a0" if colors.dark else HtmlPalette.good
        palette = HtmlPalette(
            colors.muted, colors.border, colors.accent_tint, colors.accent, success_color, colors.error
        )
        self.browser.document().setDefaultStyleSheet(
            build_style_sheet(palette, f"'{theme.get_monospace_font().family()}'")
        )
        # Otherwise a long page is laid out twice: without the scroll bar, and then with it.
        self.browser.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.browser.setHtml(
            "".join(render_block(block, self._register_link) for block in self._document.blocks)
        )
        self.browser.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._hint_label.setVisible(any(isinstance(target, RowSet) for target in self.link_targets))
        if not self._is_outdated:
            self._update_pager()

    def _update_pager(self) -> None:
        row_count = self._document.entry_count
        has_more = self._document.has_more_entries
        start = self._start_row
        page_count = min(_MAX_PAGE_COUNT, -(-row_count // ROWS_PER_PAGE) + has_more)
        with QSignalBlocker(self.page_box):
            self.page_box.setMaximum(max(page_count, self.page_box.value()))
        total = "" if has_more else f" of {row_count:,}"
        self._range_label.setText(
            f"{min(row_count, start + 1):,} to {min(row_count, start + ROWS_PER_PAGE):,}{total}"
        )
        self.previous_button.setEnabled(start > 0)
        self.next_button.setEnabled(self.page_box.value() < page_count)
        self._pager.setVisible(self.page_box.maximum() > 1)

    def _register_link(self, target: object) -> str:
        """Append `target` to `link_targets` and return the URL that refers to it."""
        self.link_targets.append(target)
        return f"link:{len(self.link_targets) - 1}"

    def _on_link_clicked(self, url: QUrl) -> None:
        target = self.link_targets[int(url.path())]
        if isinstance(target, RowSet):
            show_rows(self, target.items.data, target.find_rows(), target.title, target.attributes)
        else:
            self.link_activated.emit(target)
