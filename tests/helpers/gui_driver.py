"""Drives the GUI with synthetic mouse and keyboard events, for tests, benchmarks and packaging scripts.

The bundle's self-test runs without pytest, so this module imports only Qt and AssocLab.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QTableView,
    QTabWidget,
    QTextBrowser,
    QWidget,
)

from assoclab.core.associators.base import Associator
from assoclab.core.data.dataset import Dataset
from assoclab.gui.app.application import configure_application
from assoclab.gui.jobs.manager import get_job_manager
lazy from assoclab.gui.associate.state.run_record import RunRecord
lazy from assoclab.gui.associate.tab import AssociateTab
lazy from assoclab.gui.widgets.chart import Chart
lazy from assoclab.gui.window.main_window import MainWindow

TIMEOUT_SECONDS = 60
_NO_MODIFIER = Qt.KeyboardModifier.NoModifier
_KEY_BY_CHARACTER = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}
_MAX_DRAIN_MS = 1000
# Exceeds every delay that a view applies before it starts a job.
_SCRIPT_POLL_INTERVAL_MS = 350


def find_visible_widgets[W: QWidget](widget_type: type[W]) -> list[W]:
    widgets = QApplication.allWidgets()
    return [widget for widget in widgets if isinstance(widget, widget_type) and widget.isVisible()]


def find_visible_widget[W: QWidget](widget_type: type[W]) -> W:
    """Return the visible widget of `widget_type`. Fail unless there is exactly one."""
    widgets = find_visible_widgets(widget_type)
    assert len(widgets) == 1, f"expected 1 visible {widget_type.__name__}, found {len(widgets)}"
    return widgets[0]


def get_active_dialog() -> QWidget | None:
    """Return the open popup, or else the active modal dialog, or None if there is neither."""
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


def get_cell_texts(table: QAbstractItemView) -> list[list[str]]:
    """Return the displayed text of every cell of `table`, row by row."""
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]


def get_column_texts(table: QAbstractItemView, column: int | str) -> list[str]:
    """Return the displayed text of every cell in `column`, which is an index or a header title."""
    model = table.model()
    index = column if isinstance(column, int) else _find_column(table, column)
    return [model.index(row, index).data() for row in range(model.rowCount())]


def map_plot_point(chart: Chart, x: float, y: float) -> QPoint:
    """Return the viewport position of the data coordinates (`x`, `y`) in `chart`."""
    point: QPoint = chart.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(x, y)))
    return point


class GuiDriver:
    """Performs a user's actions, and then waits until the application is idle unless `wait` is False.

    `poll_interval_ms` is how long the event loop runs before each check of a condition.
    """

    def __init__(self, poll_interval_ms: int = 1) -> None:
        self.click_count = 0
        self._poll_interval_ms = poll_interval_ms
        self._widgets: list[QWidget] = []

    @cached_property
    def window(self) -> MainWindow:
        """The main window, which is created and shown on first access."""
        return self.show_widget(MainWindow())

    def show_widget[W: QWidget](self, widget: W, size: tuple[int, int] | None = None) -> W:
        """Show `widget` as a top-level window of `size`, keep it alive until `close`, and return it."""
        self._widgets.append(widget)
        if size:
            widget.resize(*size)
        widget.show()
        self.wait_until(widget.windowHandle().isExposed)
        self.wait_until_idle()
        return widget

    def close(self) -> None:
        """Cancel and join every job, and schedule the deletion of the widgets that the driver showed."""
        get_job_manager().shut_down()
        while self._widgets:
            widget = self._widgets.pop()
            widget.hide()
            widget.deleteLater()

    # Waiting

    def run_event_loop(self, duration_ms: int) -> None:
        """Process events for `duration_ms`. Worker threads can take the GIL meanwhile."""
        loop = QEventLoop()
        QTimer.singleShot(duration_ms, loop.quit)
        loop.exec()

    def wait_until(self, condition: Callable[[], object], timeout: float = TIMEOUT_SECONDS) -> None:
        """Process events until `condition()` is true. Raise TimeoutError after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{condition} is still false after timeout={timeout} s")
            self.run_event_loop(self._poll_interval_ms)

    def wait_until_idle(self, timeout: float = TIMEOUT_SECONDS) -> None:
        """Process events until no job is running and no event is pending.

        A job's callback can show or hide a widget, and Qt applies the new layout in a later event. A position
        measured before that event is stale by the time it is clicked.
        """

        def is_idle() -> bool:
            if get_job_manager().is_idle:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, _MAX_DRAIN_MS)
            return get_job_manager().is_idle

        self.run_event_loop(self._poll_interval_ms)
        self.wait_until(is_idle, timeout)

    # Mouse

    def click(
        self,
        widget: QWidget,
        point: QPoint | None = None,
        modifier: Qt.KeyboardModifier = _NO_MODIFIER,
        *,
        wait: bool = True,
    ) -> None:
        """Left-click `widget` at `point`: by default its centre, or the indicator of a check box."""
        assert widget.isVisible(), f"{widget} is not visible"
        assert widget.isEnabled(), f"{widget} is disabled"
        if point is None:
            point = (
                QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
            )
        assert widget.rect().contains(point), f"point={point} is outside {widget}"
        self.click_count += 1
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point)
        if wait:
            self.wait_until_idle()

    def click_button(self, text: str, parent: QWidget | None = None) -> None:
        """Click the visible button labelled `text` in `parent`, by default the active dialog."""
        parent = parent or get_active_dialog()
        assert parent, f"no dialog is open to search for the button {text!r}"
        buttons = [
            button
            for button in parent.findChildren(QAbstractButton)
            if button.isVisible() and _strip_mnemonic(button.text()) == text
        ]
        assert len(buttons) == 1, f"expected 1 visible button {text!r}, found {len(buttons)}"
        self.click(buttons[0])

    def click_tab(self, tabs: QTabWidget, title: str) -> None:
        titles = [_strip_mnemonic(tabs.tabText(index)) for index in range(tabs.count())]
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(titles.index(title)).center())

    def click_cell(
        self,
        view: QAbstractItemView,
        row: int,
        column: int = 0,
        modifier: Qt.KeyboardModifier = _NO_MODIFIER,
        *,
        scroll: bool = True,
        wait: bool = True,
    ) -> None:
        """Click the cell (`row`, `column`) of `view`. If `scroll` is False, it must already be in view."""
        index = view.model().index(row, column)
        if scroll:
            view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center(), modifier, wait=wait)

    def click_header(self, table: QTableView, title: str) -> None:
        header = table.horizontalHeader()
        left = header.sectionViewportPosition(_find_column(table, title))
        self.click(header.viewport(), QPoint(left + 15, 8))

    def click_link(self, browser: QTextBrowser, text: str) -> None:
        """Scroll to the first link in `browser` that contains `text`, and click it."""
        match = browser.document().find(text)
        while not match.charFormat().isAnchor():
            assert not match.isNull(), f"no link contains {text!r}"
            match = browser.document().find(text, match)
        cursor = QTextCursor(match)
        cursor.setPosition(match.selectionStart() + 1)
        browser.setTextCursor(cursor)
        point = browser.cursorRect(cursor).translated(-2, 0).center()
        QTest.mouseMove(browser.viewport(), point)
        assert browser.anchorAt(point), f"the link {text!r} is not at {point}"
        self.click(browser.viewport(), point)

    def select_combo_item(self, combo_box: QComboBox, text: str) -> None:
        """Open `combo_box` and select the item `text`, which counts as two clicks."""
        self.click(combo_box)
        # Qt ignores a click that comes this soon after the list opens, so Enter substitutes for it.
        combo_box.view().setCurrentIndex(combo_box.model().index(combo_box.findText(text), 0))
        QTest.keyClick(combo_box.view(), Qt.Key.Key_Return)
        self.click_count += 1
        self.wait_until_idle()
        assert combo_box.currentText() == text

    def trigger_menu_action(self, *path: str) -> None:
        """Click an action of the open menu. `path` has a text prefix for each submenu, then the action's."""
        menu = QApplication.activePopupWidget()
        for prefix in path:
            assert isinstance(menu, QMenu), f"no menu is open to search for {prefix!r}"
            action = next(item for item in menu.actions() if _strip_mnemonic(item.text()).startswith(prefix))
            assert action.isEnabled(), f"the action {prefix!r} is disabled"
            if action.menu():
                menu.setActiveAction(action)
                QTest.keyClick(menu, Qt.Key.Key_Right)
                menu = QMenu.menuInAction(action)
            else:
                self.click(menu, menu.actionGeometry(action).center())

    def trigger_menu_bar_action(self, title: str, *path: str) -> None:
        """Open the main window's menu `title`, and continue as `trigger_menu_action` does."""
        menu_bar = self.window.menuBar()
        action = next(action for action in menu_bar.actions() if _strip_mnemonic(action.text()) == title)
        self.click(menu_bar, menu_bar.actionGeometry(action).center())
        self.trigger_menu_action(*path)

    # Keyboard

    def press_key(
        self,
        key: Qt.Key | str,
        widget: QWidget | None = None,
        modifier: Qt.KeyboardModifier = _NO_MODIFIER,
        *,
        wait: bool = True,
    ) -> None:
        """Give `widget` the focus and send it `key`. The default is the focus widget of the front window."""
        window = widget.window() if widget else get_active_dialog() or self.window
        # Without a window manager, nothing else reactivates a window when its dialog closes.
        if not QApplication.activePopupWidget():
            window.activateWindow()
        if widget:
            widget.setFocus()
        QApplication.processEvents()
        target = widget or window.focusWidget() or window
        if isinstance(key, str):
            QTest.keyClicks(target, key, modifier)
        else:
            QTest.keyClick(target, key, modifier)
        if wait:
            self.wait_until_idle()

    def type_text(self, text: str, widget: QWidget | None = None) -> None:
        """Send each character of `text` as by `press_key`. A tab presses Tab, and a newline presses Enter."""
        for character in text:
            self.press_key(_KEY_BY_CHARACTER.get(character, character), widget)

    def replace_text(self, field: QLineEdit, text: str) -> None:
        """Delete the contents of `field` and type `text`."""
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        if text.isascii():
            QTest.keyClicks(field, text)
        else:
            # QTest has key codes for ASCII only.
            field.insert(text)
        self.wait_until_idle()

    # Workflows

    def choose_file(self, path: Path) -> None:
        """Enter `path` in the visible file dialog and accept it."""
        dialog = find_visible_widget(QFileDialog)
        name_field = dialog.findChild(QLineEdit, "fileNameEdit")
        assert name_field, "the file dialog is a native one"
        name_field.setText(str(path))
        dialog.accept()
        self.wait_until_idle()

    def open_file(self, path: Path) -> None:
        """Open `path` in the main window. A table or basket file stops at the import dialog."""
        self.window.files.open_path(path)
        self.wait_until_idle()

    def open_dataset(self, data: Dataset, path: Path | None = None) -> None:
        """Show `data` in the main window, as if it had been loaded from `path`."""
        self.window.workspace.open_dataset(data, path, f"Opened {data.relation}")
        self.wait_until_idle()

    def open_in_associate(self, path: Path) -> AssociateTab:
        """Open the ARFF file `path`, switch to the Associate tab and return that tab."""
        self.open_file(path)
        self.click_tab(self.window.tabs, "Associate")
        return self.window.associate

    def set_associator(self, scheme: str) -> None:
        """Switch to the Associate tab and set its associator to `scheme`, such as "Apriori -N 5"."""
        self.window.tabs.setCurrentWidget(self.window.associate)
        self.window.associate.scheme_field.set_scheme(Associator.from_text(scheme))

    def run_associator(self, scheme: str | None = None, *, wait: bool = True) -> RunRecord:
        """Set the associator to `scheme` if one is given, click Start, and return the selected run."""
        if scheme:
            self.set_associator(scheme)
        tab = self.window.associate
        self.click(tab.start_button, wait=wait)
        assert tab.result_list.current_record, f"scheme={scheme!r} added no run to the result list"
        return tab.result_list.current_record

    def show_view(self, title: str) -> QWidget:
        """Click the tab of the result view `title`, such as "Rules", and return the view."""
        views = self.window.associate.views
        self.click_tab(views, title)
        return views.get_view(title)


@contextmanager
def launch_application(
    *, offscreen: bool = False, poll_interval_ms: int = _SCRIPT_POLL_INTERVAL_MS
) -> Iterator[GuiDriver]:
    """Yield a driver for a script outside pytest, with the settings in a temporary directory.

    If `offscreen` is True, no display is needed.
    """
    arguments = ["assoclab", "-platform", "offscreen"] if offscreen else ["assoclab"]
    application = QApplication.instance() or QApplication(arguments)
    assert isinstance(application, QApplication)
    with tempfile.TemporaryDirectory() as settings_directory:
        redirect_settings(Path(settings_directory))
        prepare_for_automation(application)
        driver = GuiDriver(poll_interval_ms)
        try:
            yield driver
        finally:
            driver.close()


def prepare_for_automation(application: QApplication) -> None:
    """Configure `application` as the real command does, but with Qt's file dialogs, which accept events."""
    application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    configure_application(application)


def redirect_settings(directory: Path) -> None:
    """Store the settings and the log file under `directory` instead of the user's configuration."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(directory))


def _find_column(table: QAbstractItemView, title: str) -> int:
    model = table.model()
    headers = [model.headerData(index, Qt.Orientation.Horizontal) for index in range(model.columnCount())]
    return [header.replace("\n", " ") for header in headers].index(title)


def _strip_mnemonic(text: str) -> str:
    return text.replace("&", "")
