"""The main window: the welcome page until there is data, and then the two tabs."""

from pathlib import Path
from typing import override

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QTabWidget

from assoclab.core.lab_record.settings import get_data_name
from assoclab.gui import settings
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.files.actions import FileActions
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.preprocess.tab import PreprocessTab
from assoclab.gui.projects.actions import ProjectActions
from assoclab.gui.projects.autosave import Autosaver
from assoclab.gui.projects.document import ProjectDocument
from assoclab.gui.projects.recovery_banner import RecoveryBanner
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.widgets.layouts import make_column, make_panel
from assoclab.gui.window.menus import MenuBar
from assoclab.gui.window.status_bar import StatusBar
from assoclab.gui.window.view_actions import ViewActions, restore_text_size
from assoclab.gui.window.welcome import WelcomePage
from assoclab.gui.workspace import Workspace

_DEFAULT_SIZE = QSize(1360, 860)
_WINDOW_FRAME_SIZE = QSize(16, 48)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        restore_text_size()
        self.workspace = Workspace(self)
        self.files = FileActions(self.workspace, self)
        self.preprocess = PreprocessTab(self.workspace, self.files)
        self.associate = AssociateTab(self.workspace)
        self.document = ProjectDocument(self.workspace, self.associate, self)
        self.projects = ProjectActions(self.document, self.workspace, self.files, self)
        self.autosaver = Autosaver(self.document, self)
        self.recovery_banner = RecoveryBanner(self.projects, self.autosaver)
        self.welcome = WelcomePage(
            self.files, self.preprocess.create_dataset, lambda: self.menu_bar.show_manual("lab.md")
        )
        self.tabs = QTabWidget()
        self.tabs.setObjectName("panels")
        self.tabs.tabBar().setAccessibleName("Panels")
        self.tabs.addTab(self.preprocess, "Preprocess")
        self.tabs.addTab(self.associate, "Associate")
        self.status_bar = StatusBar(self.workspace)
        self.menu_bar = MenuBar(self.workspace, self.files, self.projects, self.tabs)
        self.view_actions = ViewActions(self.menu_bar.view_menu)
        self.setMenuBar(self.menu_bar)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.tabs)
        self._is_discard_confirmed = False
        self._is_close_pending = False
        # The Tab order is circular, and views created later are appended to it. Adding the status bar first
        # therefore puts it after them.
        self.setStatusBar(self.status_bar)
        central_layout = make_column(self.recovery_banner, self._pages, grow=self._pages)
        central_layout.setSpacing(0)
        self.setCentralWidget(make_panel(central_layout))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.menu_bar.new_dataset_requested.connect(self.preprocess.create_dataset)
        self.menu_bar.log_requested.connect(self.status_bar.show_log)
        self.menu_bar.lab_record_requested.connect(self.associate.open_lab_record)
        self.associate.lab_record.runs_changed.connect(
            lambda: self.menu_bar.lab_record_action.setEnabled(bool(self.associate.lab_record.runs))
        )
        self.menu_bar.quit_requested.connect(self.close)
        self.view_actions.view_requested.connect(self._show_view)
        self.files.transactions_entered.connect(self._set_up_exercise)
        self.workspace.opened.connect(self._show_tabs)
        self.document.changed.connect(self._update_title)
        self.document.replaced.connect(self._show_results)
        self.autosaver.message_logged.connect(self.workspace.log_message)
        get_save_manager().save_finished.connect(self._on_save_finished)
        self._update_title()
        self._restore_geometry()
        self.welcome.open_button.setFocus()

    @override
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _get_dropped_path(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    @override
    def dropEvent(self, event: QDropEvent) -> None:
        if path := _get_dropped_path(event.mimeData()):
            # Accepting a move would let the file manager delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.files.open_path(path)

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        is_discard_confirmed, self._is_discard_confirmed = self._is_discard_confirmed, False
        self._is_close_pending = get_save_manager().is_busy
        if self._is_close_pending:
            event.ignore()
            self.workspace.log_message("The window will close once the file is saved.")
            return
        if self.document.is_modified and not is_discard_confirmed:
            event.ignore()
            self.projects.confirm_discard(self._discard_and_close)
            return
        settings.set_value("window", bytes(self.saveGeometry().data()).hex())
        self.hide()
        get_job_manager().shut_down()
        self.autosaver.close()
        self.recovery_banner.dismiss_offer()
        event.accept()

    def _discard_and_close(self) -> None:
        self._is_discard_confirmed = True
        self.close()

    def _on_save_finished(self, succeeded: bool) -> None:
        """Resume a pending close. After a failed save the window stays open, to show the error."""
        was_close_pending, self._is_close_pending = self._is_close_pending, False
        if was_close_pending and succeeded:
            self.close()

    def _restore_geometry(self) -> None:
        geometry = QByteArray.fromHex(settings.get_value("window", "").encode(errors="ignore"))
        if not self.restoreGeometry(geometry):
            self.resize(_DEFAULT_SIZE.boundedTo(self.screen().availableSize() - _WINDOW_FRAME_SIZE))

    def _show_view(self, title: str) -> None:
        self.tabs.setCurrentWidget(self.associate)
        self.associate.show_view(title)

    def _set_up_exercise(self) -> None:
        self.tabs.setCurrentWidget(self.associate)
        self.associate.set_up_exercise()

    def _show_results(self) -> None:
        if self.associate.result_list.records:
            self.tabs.setCurrentWidget(self.associate)

    def _show_tabs(self) -> None:
        self.view_actions.enable_views()
        self.tabs.setCurrentWidget(self.preprocess)
        if self._pages.currentWidget() is not self.tabs:
            self._pages.setCurrentWidget(self.tabs)
            self.tabs.setFocus()

    def _update_title(self) -> None:
        data, path = self.workspace.data, self.document.path or self.workspace.path
        if data is None:
            self.setWindowTitle("AssocLab")
        else:
            name = truncate_text(path.name if path else get_data_name(data))
            is_modified = self.document.is_modified if self.document.path else self.workspace.is_modified
            self.setWindowTitle(f"{name}{' (changed)' if is_modified else ''} - AssocLab")


def _get_dropped_path(mime_data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()), None)
