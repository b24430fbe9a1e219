"""Lists the files of the `datasets` directories, on the first screen and in the File menu."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QWidget

from assoclab.core.datasets.directories import list_dataset_files
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import PlainLabel, format_menu_text, format_tooltip
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
lazy from assoclab.gui.files.download_dialogs import DatasetsDialog, OpenUrlDialog

DOWNLOAD_TEXT = "Download WEKA's data sets..."

_MAX_ROWS = 10
_MAX_LINKS = 2 * _MAX_ROWS
_MAX_LINK_CHARACTERS = 20

type PathCallback = Callable[[Path], object]


class _Notifier(QObject):
    files_changed = Signal()


@cache
def _get_notifier() -> _Notifier:
    return _Notifier()


def open_datasets_dialog(parent: QWidget) -> None:
    dialog = DatasetsDialog(parent)
    dialog.files_changed.connect(_get_notifier().files_changed)
    open_dialog(dialog)


def open_url_dialog(parent: QWidget, on_downloaded: PathCallback) -> None:
    dialog = OpenUrlDialog(parent)
    dialog.downloaded.connect(on_downloaded)
    open_dialog(dialog)


class DatasetMenu(QMenu):
    """Every data set, and the download. The directories are read each time that the menu is shown."""

    def __init__(self, parent: QWidget, on_selected: PathCallback) -> None:
        super().__init__("Open &data set", parent)
        self._on_selected = on_selected
        self._open_download = partial(open_datasets_dialog, parent)
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        self.clear()
        self.addAction(DOWNLOAD_TEXT, lambda: self._open_download())
        self.addSeparator()
        for path in list_dataset_files():
            action = self.addAction(format_menu_text(path.name))
            action.triggered.connect(lambda _=False, path=path: self._on_selected(path))
            action.setToolTip(format_tooltip(str(path)))


class DatasetPanel(QWidget):
    """Links to the first 20 data sets, and a menu of all if there are more. It is empty if there are none."""

    paths_changed = Signal()

    def __init__(self, on_selected: PathCallback) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self.links: list[QPushButton] = []
        self._on_selected = on_selected
        self.all_button = make_button("", self._show_menu, role="link")
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        heading = PlainLabel("Data sets", role="heading")
        # Aligned with the text of the links, and with the heading beside it.
        heading.setIndent(7)
        heading.setMinimumHeight(self.all_button.sizeHint().height())
        self.setLayout(make_column(make_row(heading, None, self.all_button), self._grid, None))
        self._menu = DatasetMenu(self, on_selected)
        _get_notifier().files_changed.connect(self.update_links)

    @override
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._update_link_texts()

    def update_links(self) -> None:
        """Read the directories, and replace the links if the files have changed."""
        if (paths := list_dataset_files()) == self.paths:
            return
        for link in self.links:
            link.hide()
            link.deleteLater()
        self.paths = paths
        self.links = [
            make_button("", partial(self._on_selected, path), role="link", tooltip=str(path))
            for path in paths[:_MAX_LINKS]
        ]
        row_count = len(self.links) if len(self.links) <= _MAX_ROWS else (len(self.links) + 1) // 2
        for index, link in enumerate(self.links):
            self._grid.addWidget(link, index % row_count, index // row_count, Qt.AlignmentFlag.AlignLeft)
            self.setTabOrder(self.links[index - 1] if index else self.all_button, link)
        self._update_link_texts()
        self.all_button.setText(f"All {len(paths):,}...")
        self.all_button.setVisible(len(paths) > _MAX_LINKS)
        self.paths_changed.emit()

    def _update_link_texts(self) -> None:
        metrics = self.fontMetrics()
        max_width = _MAX_LINK_CHARACTERS * metrics.horizontalAdvance("x")
        for link, path in zip(self.links, self.paths, strict=False):
            link.setText(
                format_menu_text(metrics.elidedText(path.name, Qt.TextElideMode.ElideMiddle, max_width))
            )
            link.setAccessibleName(path.name)

    def _show_menu(self) -> None:
        self._menu.popup(self.all_button.mapToGlobal(self.all_button.rect().bottomLeft()))
