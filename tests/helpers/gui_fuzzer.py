"""Performs random actions in the main window, without waiting for the jobs that they start."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from helpers.gui_driver import get_active_dialog
from PySide6.QtCore import QPoint, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QTabBar,
    QTextBrowser,
    QToolButton,
    QWidget,
)

from assoclab.core.associators.base import Associator
from assoclab.core.filters import Filter
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.gui.associate.views.rules.search_dialog import RuleSearchDialog
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.window.main_window import MainWindow

FILTERS = "Remove -R 1", "Resample -Z 50", "NumericToNominal", "NominalToBinary -N -A -R 1", "Remove -R 99"
SCHEMES = (
    "Apriori",
    "Apriori -N 200 -C 0.5 -I",
    "Apriori -I -A -V",
    "Apriori -M 0.9",
    "Apriori -T 1 -C 1000 -M 0.01 -D 0.01",
    "Apriori -A -c 500",
    "FPGrowth",
    'FilteredAssociator -F "Resample -Z 50"',
)
INPUT_TEXTS = "", "1", "2", "0.3", "20%", "-5", "a", "yes", "<b>x</b>", "first-last", "==>", "(["
KEYS = Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Delete
CONTROL_TYPES = (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTabBar,
    QTextBrowser,
)


class GuiFuzzer:
    """Opens only `input_paths` and its own projects, and saves only under new names in `output_directory`.

    An action may return a detail for the description that `perform_random_action` gives.
    """

    def __init__(self, window: MainWindow, rng: Random, input_paths: Sequence[Path], output_directory: Path):
        self._window: MainWindow = window
        self._tab: AssociateTab = window.associate
        self._rng = rng
        self._input_paths = input_paths
        self._output_directory = output_directory
        self._file_dialog_count = 0

    def perform_random_action(self):
        """Act on the open menu or dialog, or else on the window, and return a description of the action."""
        dialog = get_active_dialog()
        if isinstance(dialog, QMenu):
            return self._trigger_menu_action(dialog)
        if isinstance(dialog, QFileDialog):
            return self._choose_file(dialog)
        if dialog:
            return self._close_dialog(dialog) if self._rng.random() < 0.35 else self._use_any_control(dialog)
        weights = {
            self._start_run: 5,
            self._use_current_view: 16,
            self._switch_view: 5,
            self._select_result: 3,
            self._open_result_menu: 2,
            self._select_rule: 3,
            self._find_rules: 1,
            self._switch_topic: 2,
            self._use_banner: 2,
            self._use_preprocess_tab: 3,
            self._use_modeless_dialog: 3,
            self._open_file: 2,
            self._save_project: 2,
            self._reopen_project: 2,
            self._apply_filter: 1,
            self._use_menu_bar: 1,
            self._stop_jobs: 1,
        }
        (action,) = self._rng.choices(list(weights), list(weights.values()))
        return f"{action.__name__}: {action()}"

    def _start_run(self):
        self._window.tabs.setCurrentWidget(self._tab)
        self._tab.scheme_field.set_scheme(Associator.from_text(scheme := self._rng.choice(SCHEMES)))
        self._tab.start_button.click()
        return scheme

    def _stop_jobs(self):
        self._rng.choice([self._tab.stop_button.click, get_job_manager().cancel_all_jobs])()

    def _open_file(self):
        self._window.files.open_path(path := self._rng.choice(self._input_paths))
        return path.name

    def _save_project(self):
        self._window.menu_bar.save_project_action.trigger()

    def _reopen_project(self):
        if paths := sorted(self._output_directory.glob("saved*.assoclab")):
            self._window.files.open_path(path := self._rng.choice(paths))
            return path.name
        return None

    def _apply_filter(self):
        self._window.workspace.apply_filter(Filter.from_text(self._rng.choice(FILTERS)))

    def _use_preprocess_tab(self):
        self._window.tabs.setCurrentWidget(self._window.preprocess)
        return self._use_any_control(self._window.preprocess)

    def _use_current_view(self):
        self._window.tabs.setCurrentWidget(self._tab)
        container = self._tab.views.currentWidget() if self._rng.random() < 0.9 else self._tab
        return self._use_any_control(container)

    def _switch_view(self):
        self._tab.views.setCurrentIndex(self._rng.randrange(self._tab.views.count()))

    def _select_result(self):
        if result_count := self._tab.result_list.count():
            self._tab.result_list.setCurrentRow(self._rng.randrange(result_count))

    def _show_view(self, title):
        """Show and return the view `title`, after selecting a run that has rules if there is one."""
        self._window.tabs.setCurrentWidget(self._tab)
        results = self._tab.result_list
        runs_with_rules = [record for record in results.records if record.result and record.result.rules]
        if runs_with_rules and results.current_record not in runs_with_rules:
            results.select_record(self._rng.choice(runs_with_rules))
        return self._tab.views.show_view(title)

    def _select_rule(self):
        view: RulesView = self._show_view("Rules")
        if len(rule_indices := view.table.array_model.source_indices):
            view.table.select_source_index(int(self._rng.choice(rule_indices)))
            return self._use_any_control(self._rng.choice([view, view.selected_rule_bar]))
        return None

    def _find_rules(self):
        view: RulesView = self._show_view("Rules")
        view.find_button.click()
        dialog: RuleSearchDialog | None = QApplication.activeModalWidget()
        if dialog:
            self._use_control(dialog.picker)
            dialog.find_button.click()

    def _switch_topic(self):
        view: ByHandView = self._show_view("By hand")
        view.topic_list.setCurrentRow(self._rng.randrange(view.topic_list.count()))
        return view.topic_list.currentItem().text()

    def _open_result_menu(self):
        self._tab.menu_button.click()

    def _use_banner(self):
        banner = (
            self._tab.compatibility_banner
            if self._tab.compatibility_banner.isVisible()
            else self._tab.advice_banner
        )
        return self._use_any_control(banner)

    def _use_menu_bar(self):
        return self._trigger_menu_action(self._rng.choice(self._window.menuBar().actions()).menu())

    def _use_modeless_dialog(self):
        if dialogs := [dialog for dialog in self._window.findChildren(QDialog) if dialog.isVisible()]:
            dialog = self._rng.choice(dialogs)
            return dialog.close() if self._rng.random() < 0.5 else self._use_any_control(dialog)
        return None

    def _trigger_menu_action(self, menu: QMenu):
        """Close `menu` and trigger any enabled action except Quit, descending into submenus."""
        actions = [item for item in menu.actions() if item.isEnabled() and item.text() not in ("", "&Quit")]
        menu.close()
        if not actions:
            return None
        action = self._rng.choice(actions)
        if action.menu():
            return self._trigger_menu_action(action.menu())
        # Triggering can delete the action.
        text = action.text()
        action.trigger()
        return text

    def _choose_file(self, dialog: QFileDialog):
        self._file_dialog_count += 1
        dialog.selectNameFilter(name_filter := self._rng.choice(dialog.nameFilters()))
        dialog.filterSelected.emit(name_filter)
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = (
                self._output_directory / f"saved{self._file_dialog_count}.{dialog.defaultSuffix() or 'txt'}"
            )
        else:
            path = self._rng.choice(self._input_paths)
        # `dialog.accept()` can block on a confirmation box, so its signal is emitted directly.
        dialog.fileSelected.emit(str(path))
        dialog.reject()
        return f"{path.name} as {name_filter}"

    def _close_dialog(self, dialog: QWidget):
        """Click the default button of `dialog` with probability 0.8, or else close it."""
        buttons = dialog.findChildren(QPushButton)
        default_buttons = [button for button in buttons if button.isDefault() and button.isEnabled()]
        return default_buttons[0].click() if default_buttons and self._rng.random() < 0.8 else dialog.close()

    def _use_any_control(self, container: QWidget):
        """Use a random visible, enabled control in `container`. Close a window that has none."""
        controls = [
            widget
            for widget in container.findChildren(QWidget)
            if isinstance(widget, CONTROL_TYPES)
            and widget.isVisible()
            and widget.isEnabled()
            and widget.window() is container.window()
        ]
        if not controls:
            return self._close_dialog(container) if container.isWindow() else None
        # A list or a page has many click targets, and a button has one.
        weights = [4 if isinstance(control, QAbstractItemView | QTextBrowser) else 1 for control in controls]
        (control,) = self._rng.choices(controls, weights)
        name = control.text() if isinstance(control, QPushButton) else control.accessibleName()
        self._use_control(control)
        return f"{type(control).__name__} {name}"

    def _use_control(self, control: QWidget):
        rng = self._rng
        if isinstance(control, QToolButton | QPushButton) and control.menu():
            self._trigger_menu_action(control.menu())
        elif isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, QComboBox | QTabBar):
            control.setCurrentIndex(index := rng.randrange(control.count() or 1))
            if isinstance(control, QComboBox) and control.count():
                control.activated.emit(index)
        elif isinstance(control, QSpinBox):
            control.stepBy(rng.choice([-3, -1, 1, 5]))
        elif isinstance(control, QLineEdit):
            control.selectAll()
            QTest.keyClicks(control, rng.choice(INPUT_TEXTS))
        elif isinstance(control, QTextBrowser):
            if links := control.toHtml().split('href="')[1:]:
                control.anchorClicked.emit(QUrl(rng.choice(links).partition('"')[0]))
        else:
            self._use_scroll_area(control)

    def _use_scroll_area(self, area: QAbstractScrollArea):
        """Open the context menu of `area` (10%), press a key in it (20%), or click a random point."""
        rng, viewport = self._rng, area.viewport()
        point = QPoint(rng.randrange(viewport.width() or 1), rng.randrange(min(viewport.height(), 260) or 1))
        random_value = rng.random()
        if random_value < 0.1:
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
            # Qt's built-in context menus block until they are closed, so a timer operates the menu.
            timer = QTimer(singleShot=True)
            timer.timeout.connect(lambda: self._trigger_menu_action(QApplication.activePopupWidget()))
            timer.start(0)
            QApplication.sendEvent(viewport, event)
            timer.stop()
        elif random_value < 0.3:
            QTest.keyClick(area, rng.choice(KEYS))
        else:
            QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=point)
