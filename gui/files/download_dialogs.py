"""The dialogs that download WEKA's data sets and open a URL. Neither connects until its button is pressed."""

from collections.abc import Callable
from pathlib import Path
from typing import override
from urllib.parse import urlsplit

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from assoclab.core.datasets.catalog import CatalogEntry, find_missing_entries
from assoclab.core.datasets.directories import get_user_directory
from assoclab.core.datasets.downloads import create_directory, download_datasets, download_url
from assoclab.core.datasets.transfer import MAX_DOWNLOAD_BYTES, format_size
from assoclab.core.errors import AssocLabError
from assoclab.core.progress import Progress, ProgressEvent, StatusUpdate
from assoclab.core.text_format import format_count, format_list
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_DIALOG_WIDTH = 600
_PROGRESS_STEPS = 1000
_MAX_MESSAGE_LENGTH = 1200


class _DownloadDialog(QDialog):
    """Shows `content`, the progress or error of a download, and the buttons. Closing stops the download."""

    def __init__(self, parent: QWidget, title: str, start_text: str, *content: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self._runner = JobRunner(self, is_hidden=True)
        self.message_label = _make_selectable_label()
        self.progress_bar = QProgressBar(textVisible=False)
        set_accessible_text(self.progress_bar, "Progress")
        self.start_button = make_button(start_text, self._start_download, role="primary")
        self.stop_button = make_button("Stop", self._runner.cancel_job)
        self.close_button = make_button("Close", self.reject)
        self._buttons = buttons = make_row(None, self.start_button, self.stop_button, self.close_button)
        self._layout = make_column(
            *content, self.message_label, self.progress_bar, None, buttons, margin=theme.MARGIN
        )
        self.setLayout(self._layout)
        self.resize(_DIALOG_WIDTH, 0)
        # Enter presses the button that has the focus, and otherwise starts the download.
        for button in self.start_button, self.stop_button, self.close_button:
            button.setAutoDefault(True)
        self.start_button.setDefault(True)
        self._runner.busy_changed.connect(self._on_busy_changed)
        self.progress_bar.hide()
        self.stop_button.hide()

    @override
    def done(self, result: int) -> None:
        self._runner.discard_job()
        super().done(result)

    def _start_download(self) -> None:
        raise NotImplementedError

    def _start_job[T](self, work: Callable[[Progress], T], on_success: Callable[[T], object]) -> None:
        self._runner.start_job(
            work,
            on_success,
            on_error=self._show_error,
            on_event=self._show_status,
            on_cancelled=lambda: self._show_message("Stopped."),
        )

    def _on_busy_changed(self, is_busy: bool) -> None:
        self.progress_bar.setVisible(is_busy)
        self.stop_button.setVisible(is_busy)
        self.start_button.setEnabled(not is_busy)
        (self.stop_button if is_busy else self.start_button).setFocus()

    def _show_status(self, event: ProgressEvent) -> None:
        if isinstance(event, StatusUpdate):
            self._show_message(event.text)
            self.progress_bar.setRange(0, 0 if event.fraction is None else _PROGRESS_STEPS)
            self.progress_bar.setValue(round((event.fraction or 0) * _PROGRESS_STEPS))

    def _show_error(self, error: AssocLabError) -> None:
        self._show_message(str(error), "error")

    def _show_message(self, text: str, role: theme.Role = "") -> None:
        self.message_label.setText(truncate_text(text, _MAX_MESSAGE_LENGTH))
        theme.set_role(self.message_label, role)
        # A window does not grow with the wrapped text in it.
        self._layout.activate()
        self.resize(self.width(), max(self.height(), self._layout.totalHeightForWidth(self.width())))


class DatasetsDialog(_DownloadDialog):
    """Downloads the entries of the catalog that are in no directory of data sets."""

    files_changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        self.summary_label = PlainLabel(wrap=True)
        directory_label = _make_selectable_label(
            f"Without a network, copy the files into the directory that keeps them:\n{get_user_directory()}"
        )
        theme.set_role(directory_label, "muted")
        super().__init__(parent, "Download WEKA's data sets", "Download", self.summary_label, directory_label)
        directory_button = make_button("Show the directory", self._show_directory)
        directory_button.setAutoDefault(True)
        self._buttons.insertWidget(0, directory_button)
        self._entries: list[CatalogEntry] = []
        self._update_summary()

    @override
    def _start_download(self) -> None:
        entries, directory = self._entries, get_user_directory()
        self._start_job(
            lambda progress: download_datasets(entries, directory, progress),
            lambda _: self._show_message(f"Downloaded {format_count(len(entries), 'data set')}."),
        )

    @override
    def _on_busy_changed(self, is_busy: bool) -> None:
        super()._on_busy_changed(is_busy)
        if not is_busy:
            self._update_summary()
            self.files_changed.emit()

    def _show_directory(self) -> None:
        try:
            create_directory(directory := get_user_directory())
        except AssocLabError as error:
            self._show_error(error)
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(directory))

    def _update_summary(self) -> None:
        try:
            self._entries = find_missing_entries()
            self.summary_label.setText(truncate_text(_format_summary(self._entries), _MAX_MESSAGE_LENGTH))
            self._show_message("")
        except (AssocLabError, ValueError) as error:
            self._entries = []
            self._show_message(str(error), "error")
        self.start_button.setEnabled(bool(self._entries))
        (self.start_button if self._entries else self.close_button).setFocus()


class OpenUrlDialog(_DownloadDialog):
    downloaded = Signal(Path)
    """Emitted with the downloaded file, after the dialog has closed."""

    def __init__(self, parent: QWidget) -> None:
        self.url_field = QLineEdit(placeholderText="https://")
        set_accessible_text(self.url_field, "Address")
        label = PlainLabel(f"&Address of a data file of up to {format_size(MAX_DOWNLOAD_BYTES)}")
        label.setBuddy(self.url_field)
        super().__init__(parent, "Open URL", "Open", label, self.url_field)
        self._show_message("")
        self.url_field.setFocus()

    @override
    def _start_download(self) -> None:
        url = self.url_field.text()
        self._start_job(lambda progress: download_url(url, progress), self._on_downloaded)

    @override
    def _on_busy_changed(self, is_busy: bool) -> None:
        super()._on_busy_changed(is_busy)
        self.url_field.setReadOnly(is_busy)
        if not is_busy:
            self.url_field.setFocus()

    def _on_downloaded(self, path: Path) -> None:
        self.accept()
        self.downloaded.emit(path)


def _format_summary(missing_entries: list[CatalogEntry]) -> str:
    if not missing_entries:
        return "All the data sets are on this computer. The first screen and File > Open data set list them."
    hosts = sorted({urlsplit(entry.url).hostname or entry.url for entry in missing_entries})
    size = format_size(sum(entry.byte_count for entry in missing_entries))
    return (
        f"Get {format_count(len(missing_entries), 'data set')} ({size}) from {format_list(hosts)}: "
        f"{format_list([Path(entry.name).stem for entry in missing_entries])}."
    )


def _make_selectable_label(text: str = "") -> PlainLabel:
    label = PlainLabel(text, wrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
