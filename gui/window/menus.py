"""The menu bar, and the About box."""

from collections.abc import Callable
from functools import partial
lazy import platform
lazy from importlib import metadata

from PySide6.QtCore import Qt, Signal, qVersion
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox, QTabWidget, QWidget

from assoclab.gui import theme
from assoclab.gui.files.actions import FileActions
from assoclab.gui.projects.actions import ProjectActions
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import format_menu_text, format_tooltip
from assoclab.gui.window.dataset_lists import DatasetMenu, open_url_dialog
from assoclab.gui.workspace import Workspace
from assoclab.resources.samples import SAMPLES
lazy from assoclab.gui.printing.worksheet_dialog import open_worksheet_dialog
lazy from assoclab.gui.window.manual import ManualWindow

_StandardKey = QKeySequence.StandardKey


class MenuBar(QMenuBar):
    new_dataset_requested = Signal()
    lab_record_requested = Signal()
    log_requested = Signal()
    quit_requested = Signal()

    def __init__(
        self, workspace: Workspace, files: FileActions, projects: ProjectActions, tabs: QTabWidget
    ) -> None:
        super().__init__()
        self._workspace, self._files, self._projects = workspace, files, projects
        self.manual: ManualWindow | None = None
        self._add_file_menu()
        self._add_edit_menu()
        self._add_view_menu(tabs)
        self._add_help_menu()
        projects.document.changed.connect(self._update_enabled_state)
        files.recent_changed.connect(self._update_recent_menu)
        self._update_enabled_state()
        self._update_recent_menu()

    def show_manual(self, page: str = "index.md") -> None:
        self.manual = self.manual or ManualWindow(self)
        self.manual.show_page(page)

    def _add_file_menu(self) -> None:
        menu, files = self.addMenu("&File"), self._files
        _add_action(menu, "&New data set...", self.new_dataset_requested.emit, _StandardKey.New)
        _add_action(menu, "&Open...", files.choose_and_open, _StandardKey.Open)
        _add_action(menu, "Open &URL...", lambda: open_url_dialog(self, files.open_path))
        _add_action(menu, "&Type or paste transactions...", files.type_transactions, "Ctrl+T")
        sample_menu = menu.addMenu("Open sa&mple")
        sample_menu.setToolTipsVisible(True)
        for sample in SAMPLES:
            action = _add_action(
                sample_menu, format_menu_text(sample.title), partial(files.open_path, sample.path)
            )
            action.setToolTip(format_tooltip(sample.description))
        menu.addMenu(DatasetMenu(self, files.open_path))
        self.recent_menu = menu.addMenu("&Recent")
        self.recent_menu.setToolTipsVisible(True)
        menu.addSeparator()
        self.save_action = _add_action(menu, "&Save data...", files.save)
        self.save_project_action = _add_action(menu, "Save &project", self._projects.save_project)
        self._project_actions = [
            self.save_project_action,
            _add_action(menu, "Save project &as...", self._projects.choose_and_save, "Ctrl+Shift+S"),
        ]
        menu.addSeparator()
        self._project_actions.append(
            _add_action(menu, "Appl&y these steps to another file...", self._projects.choose_and_apply_steps)
        )
        self.lab_record_action = _add_action(menu, "&Lab record...", self.lab_record_requested.emit)
        self.lab_record_action.setEnabled(False)
        _add_action(menu, "&Worksheets...", lambda: open_worksheet_dialog(self))
        menu.addSeparator()
        _add_action(menu, "&Quit", self.quit_requested.emit, "Ctrl+Q")

    def _add_edit_menu(self) -> None:
        menu = self.addMenu("&Edit")
        self.undo_action = _add_action(menu, "&Undo", self._workspace.undo, _StandardKey.Undo)
        self.redo_action = _add_action(menu, "&Redo", self._workspace.redo, _StandardKey.Redo)

    def _add_view_menu(self, tabs: QTabWidget) -> None:
        menu = self.view_menu = self.addMenu("&View")
        self._tab_actions = [
            _add_action(
                menu, f"&{tabs.tabText(index)}", partial(tabs.setCurrentIndex, index), f"Ctrl+{index + 1}"
            )
            for index in range(tabs.count())
        ]
        menu.addSeparator()
        _add_action(menu, "&Log", self.log_requested.emit, "Ctrl+L")

    def _add_help_menu(self) -> None:
        menu = self.addMenu("&Help")
        _add_action(menu, "&Manual", self.show_manual, "F1")
        _add_action(menu, "The &lab, step by step", partial(self.show_manual, "lab.md"))
        menu.addSeparator()
        _add_action(menu, "&About AssocLab", partial(show_about_box, self))

    def _update_recent_menu(self) -> None:
        self.recent_menu.clear()
        for path in self._files.get_recent_files():
            action = _add_action(
                self.recent_menu, format_menu_text(path.name), partial(self._files.open_recent, path)
            )
            action.setToolTip(format_tooltip(str(path)))
        self.recent_menu.setEnabled(not self.recent_menu.isEmpty())

    def _update_enabled_state(self) -> None:
        self.undo_action.setEnabled(self._workspace.can_undo)
        self.redo_action.setEnabled(self._workspace.can_redo)
        for action in (self.save_action, *self._project_actions, *self._tab_actions):
            action.setEnabled(self._workspace.data is not None)
        # The Save key saves the kind of file that is open.
        save_keys = QKeySequence.keyBindings(_StandardKey.Save)
        is_project_open = self._projects.document.path is not None
        self.save_action.setShortcuts([] if is_project_open else save_keys)
        self.save_project_action.setShortcuts(save_keys if is_project_open else [])


def show_about_box(parent: QWidget) -> None:
    box = QMessageBox(parent.window(), textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("About AssocLab")
    box.setIconPixmap(theme.load_icon("assoclab").pixmap(64))
    box.setText(f"AssocLab {_get_version()}")
    box.setInformativeText(
        "Association rules, with WEKA's output and every number explained.\n\n"
        "It connects to a network only when you ask it to download a file. "
        "It is independent of WEKA and of the University of Waikato.\n\n"
        f"Python {platform.python_version()}, Qt {qVersion()}"
    )
    open_dialog(box)


def _get_version() -> str:
    try:
        return metadata.version("assoclab")
    except metadata.PackageNotFoundError:
        return ""


def _add_action(
    menu: QMenu, text: str, callback: Callable[[], object], shortcut: QKeySequence.StandardKey | str = ""
) -> QAction:
    # The lambda keeps Qt from passing its `checked` argument to `callback`.
    action = menu.addAction(text, lambda: callback())
    action.setShortcuts(shortcut if isinstance(shortcut, _StandardKey) else [QKeySequence(shortcut)])
    return action
