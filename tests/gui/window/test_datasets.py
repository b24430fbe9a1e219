"""Data sets on the first screen and in the menu, their download, and Open URL."""

import shutil

from helpers.file_server import Response
from helpers.gui_driver import find_visible_widget, get_active_dialog
from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMenu, QScrollArea

from assoclab.gui.files.download_dialogs import DatasetsDialog, OpenUrlDialog
from assoclab.gui.files.import_dialog import ImportDialog
from assoclab.resources.samples import SAMPLES


def create_files(directory, names):
    directory.mkdir(exist_ok=True)
    for name in names:
        shutil.copy(SAMPLES[0].path, directory / name)


def get_link_names(window):
    return [link.accessibleName() for link in window.welcome.datasets.links if link.isVisible()]


def trigger_action(driver, menu, text):
    next(action for action in menu.actions() if action.text().replace("&", "") == text).trigger()
    driver.wait_until_idle()


def open_url_dialog(driver):
    trigger_action(driver, driver.window.menu_bar.actions()[0].menu(), "Open URL...")
    return find_visible_widget(OpenUrlDialog)


def test_twenty_data_sets_fit_the_first_screen_and_open_with_one_click(driver, datasets_directory):
    create_files(datasets_directory, names := [f"{index} R&D {'W' * 60}.arff" for index in range(20)])
    window = driver.window
    window.resize(944, 700)
    driver.wait_until_idle()
    assert get_link_names(window) == names
    area = window.welcome.findChild(QScrollArea)
    assert area.horizontalScrollBar().maximum() == area.verticalScrollBar().maximum() == 0
    assert all(link.width() >= link.sizeHint().width() for link in window.welcome.datasets.links)
    assert not window.welcome.datasets.all_button.isVisible()
    driver.click(window.welcome.datasets.links[19])
    assert window.workspace.path == datasets_directory / names[19]


def test_copied_files_appear_on_activation_and_the_excess_is_in_a_menu(driver, datasets_directory):
    window = driver.window
    assert not window.welcome.datasets.isVisible()
    create_files(datasets_directory, [f"{index}.arff" for index in range(25)])
    QApplication.sendEvent(window, QEvent(QEvent.Type.WindowActivate))
    driver.wait_until_idle()
    assert len(get_link_names(window)) == 20
    driver.click_button("All 25...", window)
    trigger_action(driver, find_visible_widget(QMenu), "24.arff")
    assert window.workspace.path.name == "24.arff"


def test_download_waits_for_its_button_and_can_be_stopped_and_resumed(driver, server):
    window = driver.window
    server.responses["b.arff"] = Response(stalls=True)
    driver.click(window.welcome.download_button)
    dialog = find_visible_widget(DatasetsDialog)
    assert "3 data sets" in dialog.summary_label.text()
    assert server.requested_paths == []
    driver.click(dialog.start_button, wait=False)
    driver.wait_until(
        lambda: server.has_stalled.is_set() and "b.arff (2 of 3)" in dialog.message_label.text()
    )
    assert dialog.progress_bar.isVisible() and dialog.progress_bar.value() > 0
    driver.click(dialog.stop_button)
    assert (dialog.message_label.text(), get_link_names(window)) == ("Stopped.", ["a.arff"])
    server.add_dataset("b.arff")
    driver.click(dialog.start_button)
    assert dialog.message_label.text() == "Downloaded 2 data sets."
    assert not dialog.start_button.isEnabled()
    driver.click_button("Close")
    assert get_link_names(window) == ["a.arff", "b.arff", "c.arff"]
    assert not window.welcome.download_button.isVisible()


def test_directory_button_creates_the_directory_and_shows_it(driver, server, datasets_directory, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (urls := []).append)
    driver.click(driver.window.welcome.download_button)
    driver.click_button("Show the directory")
    assert (urls, server.requested_paths) == ([QUrl.fromLocalFile(datasets_directory)], [])
    assert datasets_directory.is_dir()


def test_failed_download_says_where_to_copy_the_files(driver, server, datasets_directory):
    server.responses.clear()
    driver.click(driver.window.welcome.download_button)
    driver.click_button("Download")
    label = find_visible_widget(DatasetsDialog).message_label
    assert label.text().endswith(str(datasets_directory))
    assert label.height() >= label.heightForWidth(label.width())


def test_open_url_keeps_the_dialog_after_an_error_and_then_opens_the_file(driver, server):
    dialog = open_url_dialog(driver)
    for url, expected_text in ("vote.arff", "must start with http"), (server.get_url("absent"), "404"):
        driver.replace_text(dialog.url_field, url)
        driver.press_key(Qt.Key.Key_Return, dialog.url_field)
        assert expected_text in dialog.message_label.text()
    driver.replace_text(dialog.url_field, server.get_url("a.arff"))
    driver.press_key(Qt.Key.Key_Return, dialog.url_field)
    assert (driver.window.workspace.data.relation, get_active_dialog()) == ("a.arff", None)


def test_open_url_previews_a_table(driver, server):
    server.responses["t.csv"] = Response(b"a,b\nx,1\ny,2\n")
    driver.replace_text(open_url_dialog(driver).url_field, server.get_url("t.csv"))
    driver.click_button("Open")
    assert isinstance(get_active_dialog(), ImportDialog)


def test_closing_the_dialog_abandons_the_download(driver, server, datasets_directory):
    server.responses["a.arff"] = Response(stalls=True)
    dialog = open_url_dialog(driver)
    driver.replace_text(dialog.url_field, server.get_url("a.arff"))
    driver.click(dialog.start_button, wait=False)
    driver.wait_until(server.has_stalled.is_set)
    driver.click_button("Close")
    assert driver.window.workspace.data is None
    assert not datasets_directory.exists()
