"""A file system failure is reported, and loses neither an existing file nor the loaded data."""

import os
import sys
import threading
from contextlib import contextmanager

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS, write_arff
from helpers.gui_driver import TIMEOUT_SECONDS, GuiDriver, find_visible_widget
from PySide6.QtWidgets import QFileDialog, QMessageBox

from assoclab.core.associators.apriori import Apriori
from assoclab.core.errors import DataError
from assoclab.core.filters import Remove
from assoclab.core.progress import Progress
from assoclab.gui import settings
from assoclab.gui.app import exception_handler
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.associate.views.itemsets.view import ItemsetsView
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.files.import_dialog import ImportDialog
from assoclab.gui.files.load_error_dialog import LoadErrorDialog
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog


@contextmanager
def simulate_full_disk():
    """Limit every file that this process writes to 8 bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def tab(driver) -> AssociateTab:
    """The Associate tab with a finished run."""
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    return tab


def open_save_dialog(driver: GuiDriver, target):
    """Open the save dialog for `target`, a key of SUFFIXES_BY_TARGET, with overwriting allowed."""
    window, tab = driver.window, driver.window.associate
    if target == "data":
        window.files.save()
    elif target == "chart":
        tab.views.output.charts[0].open_save_dialog()
    elif target == "options":
        driver.click(tab.scheme_field.text_button)
        driver.click(find_visible_widget(PropertyDialog).save_button)
    elif target in ("Rules", "Itemsets"):
        view: RulesView | ItemsetsView = driver.show_view(target)
        driver.click(view.export_button)
    else:
        driver.click(tab.menu_button)
        driver.trigger_menu_action(target)
        if target == "Export lab record":
            driver.click_button("Save...")
    find_visible_widget(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)


SUFFIXES_BY_TARGET = {
    "data": "arff csv",
    "chart": "png svg",
    "options": "txt",
    "Rules": "csv xlsx json pmml",
    "Itemsets": "csv xlsx",
    "Save result buffer": "txt",
    "Export lab record": "html pdf",
}


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("target", "suffix"),
    [(target, suffix) for target in SUFFIXES_BY_TARGET for suffix in SUFFIXES_BY_TARGET[target].split()],
)
def test_full_disk_is_reported_and_the_existing_file_is_preserved(driver, tab, tmp_path, target, suffix):
    (path := tmp_path / f"old.{suffix}").write_text("last week's work")
    open_save_dialog(driver, target)
    with simulate_full_disk():
        driver.choose_file(path)
    assert find_visible_widget(QMessageBox).text().startswith(f"Cannot save {path.name}")
    assert path.read_text() == "last week's work"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("target", ["data", "chart", "Rules"])
def test_read_only_directory_is_reported(driver, tab, tmp_path, target):
    tmp_path.chmod(0o500)
    if os.access(tmp_path, os.W_OK):
        pytest.skip("This user may write anywhere.")
    open_save_dialog(driver, target)
    driver.choose_file(tmp_path / f"new.{SUFFIXES_BY_TARGET[target].split()[0]}")
    assert "Permission denied" in find_visible_widget(QMessageBox).text()


def test_failed_save_on_close_keeps_the_window_and_the_changes(driver, window, tab, tmp_path):
    window.workspace.apply_filter(Remove(attributes="1"))
    driver.wait_until_idle()
    window.close()
    driver.click(find_visible_widget(QMessageBox).defaultButton())
    with simulate_full_disk():
        driver.choose_file(tmp_path / "changed.assoclab")
    assert find_visible_widget(QMessageBox).text().startswith("Cannot save changed.assoclab")
    assert window.isVisible()
    assert window.workspace.is_modified


@pytest.mark.parametrize("save_fails", [False, True])
def test_close_waits_for_a_save_in_progress(driver, window, tmp_path, save_fails):
    may_finish, path = threading.Event(), tmp_path / "slow.txt"

    def write_file(progress: Progress):
        assert may_finish.wait(TIMEOUT_SECONDS)
        progress.raise_if_cancelled()
        if save_fails:
            raise DataError("Cannot save slow.txt.")
        path.write_text("all of it")

    get_save_manager().start_save(window, path, write_file)
    assert not window.close()
    may_finish.set()
    driver.wait_until_idle()
    assert window.isVisible() == save_fails
    assert path.exists() != save_fails


def test_unwritable_settings_file_is_preserved(driver, window, tab):
    tab.scheme_field.set_scheme(Apriori(num_rules=7))
    original_bytes = settings.get_settings_path().read_bytes()
    with simulate_full_disk():
        assert len(driver.run_associator("Apriori -N 3").result.rules) == 3
        window.close()
        driver.click_button("Discard changes")
        assert not window.isVisible()
        assert settings.get_settings_path().read_bytes() == original_bytes


def test_exception_is_shown_when_the_log_is_unwritable(window, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    with simulate_full_disk():
        exception_handler.report_exception(ValueError, ValueError("the cause"), None)
    assert "The log file cannot be written." in find_visible_widget(QMessageBox).text()
    assert "the cause" in find_visible_widget(QMessageBox).detailedText()


def test_deleted_recent_file_leaves_the_data_unchanged(driver, window, tmp_path):
    path = write_arff(tmp_path, {"a": "{x}"}, ["x"])
    driver.open_in_associate(path)
    driver.open_in_associate(SAMPLE_PATHS["hdtv"])
    data = window.workspace.data
    path.unlink()
    window.menu_bar.recent_menu.actions()[0].trigger()
    driver.wait_until_idle()
    assert path.name in find_visible_widget(LoadErrorDialog).message.text()
    assert window.workspace.data is data


@pytest.fixture
def previewed_path(driver, tab, tmp_path):
    """The path of a CSV file that is shown in the import dialog."""
    (path := tmp_path / "shop.csv").write_text("a,b\n" + "u,1\nv,2\n" * 5)
    driver.open_file(path)
    return path


def test_file_deleted_during_import_leaves_the_data_unchanged(driver, window, tab, previewed_path):
    previewed_path.unlink()
    driver.click(find_visible_widget(ImportDialog).open_button)
    assert previewed_path.name in find_visible_widget(LoadErrorDialog).message.text()
    assert window.workspace.data is tab.result_list.current_record.data


def test_file_modified_during_import_is_read_again(driver, window, previewed_path):
    previewed_path.write_text("c;d\n1;x\n4;y\n")
    driver.click(find_visible_widget(ImportDialog).open_button)
    assert [window.workspace.data.values(name) for name in "cd"] == [[1, 4], ["x", "y"]]
