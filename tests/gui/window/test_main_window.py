import sys

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS
from helpers.gui_driver import find_visible_widget, find_visible_widgets
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMessageBox, QPlainTextEdit, QWidget

from assoclab.core.filters import Remove
from assoclab.gui.app import exception_handler
from assoclab.gui.jobs.runner import JobRunner


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")
def test_dropped_file_is_opened_as_a_copy_action(driver, window):
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(str(SAMPLE_PATHS["hdtv"]))])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for event_type in (QDragEnterEvent, QDropEvent):
        event = event_type(
            QPoint(50, 50), actions, mime_data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        )
        QApplication.sendEvent(window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction
    driver.wait_until_idle()
    assert window.windowTitle() == "hdtv.arff - AssocLab"
    assert not window.welcome.isVisible()


def test_menus_open_a_sample_undo_and_redo_and_each_action_is_logged(driver, window):
    driver.trigger_menu_bar_action("File", "Open sample", "Contact lenses")
    window.workspace.apply_filter(Remove(attributes="1"))
    driver.wait_until_idle()
    driver.trigger_menu_bar_action("Edit", "Undo")
    assert len(window.workspace.data.columns) == 5
    driver.trigger_menu_bar_action("Edit", "Redo")
    assert len(window.workspace.data.columns) == 4
    driver.click(window.status_bar.log_button)
    log = find_visible_widget(QPlainTextEdit).toPlainText()
    assert [line.split()[1] for line in log.split("\n")] == ["Opened", "Applied", "Undone:", "Redone:"]


def test_closing_asks_before_discarding_changes(driver, window):
    driver.open_in_associate(CONTACT_LENSES)
    window.workspace.apply_filter(Remove(attributes="1"))
    driver.wait_until_idle()
    window.close()
    driver.click_button("Cancel", find_visible_widget(QMessageBox))
    assert window.isVisible()
    window.close()
    driver.click_button("Discard changes", find_visible_widget(QMessageBox))
    assert not window.isVisible()


def test_unexpected_exception_is_logged_each_time_and_shown_once(driver, window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", exception_handler.report_exception)
    for _ in range(2):
        JobRunner(window).start_job(lambda progress: 1 / 0, print)
        driver.wait_until_idle()
    assert str(exception_handler.get_log_path()) in find_visible_widget(QMessageBox).text()
    assert exception_handler.get_log_path().read_text().count("ZeroDivisionError") == 2


def test_unexpected_exception_is_shown_while_no_window_is_active(driver, window):
    driver.show_widget(QWidget()).hide()
    driver.wait_until(lambda: QApplication.activeWindow() is None)
    exception_handler.report_exception(ValueError, ValueError("the cause"), None)
    assert "the cause" in find_visible_widget(QMessageBox).detailedText()


def test_manual_follows_only_its_internal_links(driver, window):
    driver.trigger_menu_bar_action("Help", "Manual")
    manual = window.menu_bar.manual
    contents = manual.browser.toPlainText()
    for link in ("https://example.invalid/lab.md", "../README.md", "missing.md"):
        manual.browser.anchorClicked.emit(QUrl(link))
        assert manual.browser.toPlainText() == contents
    manual.browser.anchorClicked.emit(QUrl("associate.md#limits"))
    assert manual.windowTitle() == "The Associate tab - Manual"
    assert manual.browser.verticalScrollBar().value() > 0
    driver.click(manual.back_button)
    assert manual.browser.toPlainText() == contents


def test_about_dialog_names_the_application(driver):
    driver.trigger_menu_bar_action("Help", "About")
    assert find_visible_widget(QMessageBox).text().startswith("AssocLab")


def test_every_control_of_the_associate_tab_and_its_dialog_has_an_accessible_name(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    driver.click(tab.scheme_field.text_button)
    buttons = find_visible_widgets(QAbstractButton)
    text_fields = find_visible_widgets(QLineEdit) + find_visible_widgets(QPlainTextEdit)
    assert buttons and all(button.text() or button.accessibleName() for button in buttons)
    assert text_fields and all(field.accessibleName() for field in text_fields)


def test_initial_focus_is_on_the_welcome_page(driver, window):
    window.activateWindow()
    driver.wait_until(lambda: QApplication.focusWidget() is not None)
    assert window.welcome.isAncestorOf(QApplication.focusWidget())


@pytest.mark.parametrize("title", ["Rules", "By hand"])
def test_tab_key_moves_from_the_view_tabs_into_the_view(driver, window, title):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    view = tab.views.show_view(title)
    tab.views.tabBar().setFocus()
    window.focusNextChild()
    assert view.isAncestorOf(window.focusWidget())
