import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers.gui_data import CONTACT_LENSES
from helpers.gui_driver import TIMEOUT_SECONDS, GuiDriver, find_visible_widget
from PySide6.QtWidgets import QMessageBox

from assoclab.core import associate, load, save_project
from assoclab.gui import settings
from assoclab.gui.jobs.manager import get_job_manager

# Starts the real program, which runs Apriori, edits a cell, evaluates argv[3], and prints "ready".
WORK_SCRIPT = """
import sys
from pathlib import Path
from helpers.gui_driver import GuiDriver, find_visible_widget, redirect_settings
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
from assoclab.gui.app.launcher import main
from assoclab.gui.preprocess.editor.dialog import EditDialog
original_exec = QApplication.exec
def run_and_edit():
    sys.excepthook = lambda *error: sys.__excepthook__(*error) or QApplication.exit(1)
    driver = GuiDriver()
    window = driver.window = find_visible_widget(QMainWindow)
    driver.wait_until(lambda: window.workspace.data is not None)
    driver.run_associator("Apriori -N 4")
    window.preprocess.edit_dataset()
    model = find_visible_widget(EditDialog).model
    model.setData(model.index(0, 0), "presbyopic")
    driver.click_button("OK")
    eval(sys.argv[3], {"driver": driver, "window": window})
    print("ready", flush=True)
QApplication.exec = lambda app: QTimer.singleShot(0, run_and_edit) or original_exec()
redirect_settings(Path(sys.argv[1]))
sys.exit(main([sys.argv[2]]))
"""


def list_recovery_files():
    return sorted(settings.get_settings_path().parent.glob("recovery*"))


@contextmanager
def start_working_process(path: Path, last_expression: str) -> Iterator[subprocess.Popen[str]]:
    """Yield a process that shares this test's settings and has run WORK_SCRIPT on `path`. Then kill it."""
    arguments = [settings.get_settings_path().parents[1], path, last_expression]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-c", WORK_SCRIPT, *arguments]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def write_orphaned_slot(name: str, modified_time: int):
    """Write the slot of a process that has ended, with one result whose numRules is `modified_time`."""
    path = settings.get_settings_path().with_name(f"recovery-{name}") / "unsaved.assoclab"
    path.parent.mkdir(parents=True)
    data = load(CONTACT_LENSES)
    save_project(path, data, [associate(data, f"Apriori -N {modified_time}")])
    os.utime(path, (modified_time, modified_time))
    return path


def click_offer(driver: GuiDriver, text):
    driver.click_button(text, driver.window.recovery_banner)


def wait_for_autosave(driver: GuiDriver):
    driver.wait_until(lambda: driver.window.autosaver.is_up_to_date)


def assert_run_and_edit_are_recovered(driver: GuiDriver, result_count=1):
    window = driver.window
    assert window.workspace.data is None
    assert "lenses" not in window.recovery_banner.banner.label.text()
    click_offer(driver, "Recover")
    assert window.associate.result_list.count() == result_count
    assert (
        window.associate.views.output.pane.toPlainText()
        == associate(load(CONTACT_LENSES), "Apriori -N 4").report()
    )
    assert window.workspace.data.values("age")[0] == "presbyopic"
    assert window.document.is_modified and not window.recovery_banner.isVisible()


def test_killed_process_is_recovered_and_a_running_one_is_not_disturbed(start_window):
    wait_expression = "driver.wait_until(lambda: window.autosaver.is_up_to_date)"
    with start_working_process(CONTACT_LENSES, wait_expression) as process:
        assert process.stdout.readline() == "ready\n"
        files = list_recovery_files()
        # A lock must hold however old it is.
        for path in files:
            os.utime(path, (1000, 1000))
        other_driver = start_window()
        assert not other_driver.window.recovery_banner.isVisible()
        other_driver.open_in_associate(CONTACT_LENSES)
        other_driver.run_associator()
        wait_for_autosave(other_driver)
        other_driver.window.close()
        other_driver.click_button("Discard changes")
        assert list_recovery_files() == files != []

    driver = start_window()
    assert_run_and_edit_are_recovered(driver)
    driver.window.close()
    driver.click_button("Discard changes")
    assert list_recovery_files() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_termination_writes_the_last_change_to_a_project_from_the_command_line(start_window, tmp_path):
    data = load(CONTACT_LENSES)
    save_project(path := tmp_path / "lab.assoclab", data, [associate(data, "Apriori")])
    with start_working_process(path, "__import__('signal').raise_signal(15)") as process:
        assert process.wait(TIMEOUT_SECONDS) == 128 + 15
    assert_run_and_edit_are_recovered(start_window(), result_count=2)


def test_autosave_exists_only_while_there_is_unsaved_work(driver, tmp_path):
    driver.open_in_associate(CONTACT_LENSES)
    assert driver.window.autosaver.is_up_to_date and not list_recovery_files()
    driver.run_associator()
    # Stop in the status bar must not cancel an autosave.
    driver.wait_until(lambda: get_job_manager().cancel_all_jobs() or driver.window.autosaver.is_up_to_date)
    assert list_recovery_files()
    driver.window.projects.save_project()
    driver.choose_file(tmp_path / "lab.assoclab")
    wait_for_autosave(driver)
    assert not list_recovery_files()


def test_slots_are_offered_newest_first_and_to_one_window_each(start_window):
    older_path, newer_path = write_orphaned_slot("a", 3), write_orphaned_slot("b", 7)
    first_driver, second_driver = start_window(), start_window()
    assert not start_window().window.recovery_banner.isVisible()
    click_offer(second_driver, "Not now")
    click_offer(first_driver, "Discard")
    assert (older_path.exists(), newer_path.exists()) == (True, False)
    click_offer(first_driver, "Recover")
    assert len(first_driver.window.associate.selection.rules) == 3


def test_unanswered_offer_survives_a_clean_exit_and_an_empty_slot_does_not(start_window):
    path = write_orphaned_slot("a", 3)
    write_orphaned_slot("b", 4).unlink()
    assert start_window().window.close()
    assert list_recovery_files() == [path.parent]
    assert start_window().window.recovery_banner.isVisible()


def test_recovery_asks_before_it_replaces_unsaved_work(start_window):
    path = write_orphaned_slot("a", 3)
    driver = start_window()
    driver.open_in_associate(CONTACT_LENSES)
    record = driver.run_associator()
    click_offer(driver, "Recover")
    driver.click_button("Cancel")
    assert driver.window.associate.result_list.records == [record]
    assert path.exists() and driver.window.recovery_banner.isVisible()


def test_damaged_slot_gives_an_error_and_can_be_discarded(start_window):
    write_orphaned_slot("a", 3).write_bytes(b"PK")
    driver = start_window()
    click_offer(driver, "Recover")
    assert find_visible_widget(QMessageBox).text().startswith("The work cannot be recovered.")
    driver.click_button("OK")
    click_offer(driver, "Discard")
    assert not list_recovery_files()


def test_failed_autosave_is_logged_without_a_dialog(driver):
    settings.get_settings_path().parent.touch()
    driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    driver.wait_until(lambda: "Autosave failed" in driver.window.status_bar.log_lines[-1])
    assert driver.window.document.is_modified
