"""The dialog that shows a form beside a preview of its printout, and saves that as a PDF or a web page."""

from collections.abc import Callable
from pathlib import Path
from typing import override

from PySide6.QtWidgets import QDialog, QWidget

from assoclab.core.explain.printing import PrintBackend, check_printout_path, write_printout
from assoclab.core.explain.printout import Printout
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.printing.preview import PagePreview
from assoclab.gui.widgets.dialogs import choose_file_to_save
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import (
    make_button,
    make_column,
    make_row,
    make_scroll_area,
    resize_within_screen,
)

_NAME_FILTERS = "PDF document (*.pdf);;Web page (*.html)"
_FORM_WIDTH_IN_CHARACTERS = 60


class PrintDialog(QDialog):
    """A subclass calls `set_form` once, and `update_preview` whenever the form changes."""

    def __init__(self, parent: QWidget, title: str, backend: PrintBackend) -> None:
        super().__init__(parent.window())
        self.backend = backend
        self.setWindowTitle(title)
        self.preview = PagePreview()
        self.status_label = ElidedLabel(role="muted")
        self.save_button = make_button("Save...", self._prompt_save, role="primary")
        self.preview.status_changed.connect(self.status_label.setText)

    def make_printout_builder(self) -> Callable[[Progress], Printout]:
        """Read the form, and return a function that builds the printout on a worker thread."""
        raise NotImplementedError

    def get_file_stem(self) -> str:
        """Return the file name to suggest, without a suffix."""
        return self.windowTitle()

    def set_form(self, form: QWidget) -> None:
        form_area = make_scroll_area(form)
        form_area.setFixedWidth(_FORM_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth())
        body = make_row(form_area, self.preview, grow=self.preview)
        footer = make_row(
            self.status_label, self.save_button, make_button("Close", self.reject), grow=self.status_label
        )
        self.setLayout(make_column(body, footer, grow=body, margin=theme.MARGIN))
        resize_within_screen(self, 1160, 800)
        self.update_preview()

    def update_preview(self) -> None:
        self.preview.request_preview(self.make_printout_builder())

    @override
    def done(self, result: int) -> None:
        self.preview.cancel_preview()
        super().done(result)

    def _prompt_save(self) -> None:
        title = f"Save {self.windowTitle().lower()}"
        choose_file_to_save(self, title, self.get_file_stem(), _NAME_FILTERS, self._start_save)

    def _start_save(self, path: Path) -> None:
        """Close the dialog and write `path` in the background, with its progress in the status bar."""
        check_printout_path(path)
        build_printout, backend, window = self.make_printout_builder(), self.backend, self.parentWidget()
        assert window
        get_save_manager().start_save(
            window, path, lambda progress: write_printout(build_printout(progress), path, progress, backend)
        )
        self.accept()
