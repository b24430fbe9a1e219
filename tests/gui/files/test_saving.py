import numpy as np
import pytest
from helpers.gui_driver import GuiDriver, find_visible_widget
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QMessageBox

from assoclab.core import load
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.resources.samples import SAMPLES


def accept_save_dialog(driver: GuiDriver, path, file_type="ARFF"):
    """Select the filter that starts with `file_type` and enter `path`, which may be overwritten."""
    dialog = find_visible_widget(QFileDialog)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    filter_text = next(text for text in dialog.nameFilters() if text.startswith(file_type))
    driver.select_combo_item(dialog.findChild(QComboBox, "fileTypeCombo"), filter_text)
    name_field = dialog.findChild(QLineEdit, "fileNameEdit")
    driver.click(name_field)
    name_field.setText(str(path))
    driver.press_key(Qt.Key.Key_Return, name_field)


@pytest.fixture
def edited_data(pets_path, workspace) -> Dataset:
    """The open dataset, with an unsaved deletion of its first row."""
    workspace.push_change(workspace.data.take_rows(np.array([1])), "Deleted a row")
    return workspace.data


@pytest.mark.parametrize(
    ("file_type", "file_name", "expected_ending"),
    [
        ("ARFF", "out.arff", "dog,n\n"),
        ("CSV", "out.csv", "kind,old\ndog,n\n"),
        ("Baskets", "out.csv", "kind=dog,old=n\n"),
    ],
)
def test_each_file_type_is_saved_with_its_suffix(
    driver, edited_data, file_actions, workspace, tmp_path, file_type, file_name, expected_ending
):
    file_actions.save()
    driver.wait_until_idle()
    accept_save_dialog(driver, tmp_path / "out", file_type)
    is_lossy = file_type != "ARFF"
    if is_lossy:
        assert "labels of 'kind' and 'old'" in find_visible_widget(QMessageBox).text()
        assert not (tmp_path / file_name).exists()
        driver.click_button("Save anyway", find_visible_widget(QMessageBox))
    assert (tmp_path / file_name).read_text().endswith(expected_ending)
    assert workspace.is_modified == is_lossy
    assert file_actions.get_recent_files()[0] == tmp_path / file_name


def test_opening_a_file_asks_before_discarding_edits(driver, edited_data, file_actions, workspace):
    file_actions.open_path(SAMPLES[0].path)
    driver.wait_until_idle()
    driver.click_button("Cancel", find_visible_widget(QMessageBox))
    assert workspace.data is edited_data
    file_actions.open_path(SAMPLES[0].path)
    driver.wait_until_idle()
    driver.click_button("Discard changes", find_visible_widget(QMessageBox))
    assert len(workspace.data) == 24


def test_opening_continues_only_after_the_edits_are_saved(
    driver, edited_data, file_actions, workspace, tmp_path
):
    file_actions.open_path(SAMPLES[0].path)
    driver.wait_until_idle()
    driver.click_button("Save...", find_visible_widget(QMessageBox))
    accept_save_dialog(driver, tmp_path / "saved.pdf")
    assert "end the name in" in find_visible_widget(QMessageBox).text()
    driver.click_button("OK", find_visible_widget(QMessageBox))
    assert workspace.data is edited_data
    file_actions.open_path(SAMPLES[0].path)
    driver.wait_until_idle()
    driver.click_button("Save...", find_visible_widget(QMessageBox))
    accept_save_dialog(driver, tmp_path / "saved")
    assert (len(load(tmp_path / "saved.arff")), len(workspace.data)) == (1, 24)


def test_sample_file_is_never_overwritten(driver, file_actions):
    sample_path = SAMPLES[0].path
    original_bytes = sample_path.read_bytes()
    file_actions.open_path(sample_path)
    driver.wait_until_idle()
    file_actions.save()
    driver.wait_until_idle()
    assert find_visible_widget(QFileDialog).directory().absolutePath() != sample_path.parent.as_posix()
    accept_save_dialog(driver, sample_path)
    assert "one of the samples" in find_visible_widget(QMessageBox).text()
    assert sample_path.read_bytes() == original_bytes


def test_large_output_asks_for_confirmation_with_its_estimated_size(
    driver, file_actions, workspace, tmp_path
):
    column = Column.from_dense(Attribute("text", "nominal", ("x" * 999,)), np.zeros(250_000))
    workspace.open_dataset(Dataset("long", (column,), 250_000), None, "Made")
    file_actions.save()
    driver.wait_until_idle()
    accept_save_dialog(driver, tmp_path / "big", "CSV")
    assert find_visible_widget(QMessageBox).text() == "big.csv will be about 250 MB."
    driver.click_button("Cancel", find_visible_widget(QMessageBox))
    assert not (tmp_path / "big.csv").exists()


def test_lossy_csv_offers_arff(driver, edited_data, file_actions, workspace, tmp_path):
    file_actions.save()
    driver.wait_until_idle()
    accept_save_dialog(driver, tmp_path / "out", "CSV")
    buttons = find_visible_widget(QMessageBox).buttons()
    assert all(button.width() >= button.sizeHint().width() for button in buttons)
    driver.click_button("Save as ARFF...", find_visible_widget(QMessageBox))
    driver.press_key(Qt.Key.Key_Return, find_visible_widget(QFileDialog).findChild(QLineEdit, "fileNameEdit"))
    assert (workspace.path, workspace.is_modified) == (tmp_path / "out.arff", False)
    assert not (tmp_path / "out.csv").exists()


def test_lossless_csv_is_saved_without_a_question(driver, pets_path, file_actions, workspace, tmp_path):
    workspace.push_change(workspace.data.take_rows(np.array([0, 1, 1])), "Copied a row")
    file_actions.save()
    driver.wait_until_idle()
    accept_save_dialog(driver, tmp_path / "out", "CSV")
    assert (workspace.path, workspace.is_modified) == (tmp_path / "out.csv", False)


def test_closing_during_the_size_estimate_completes_the_save(driver, tmp_path):
    driver.open_file(SAMPLES[0].path)
    driver.window.files.save()
    driver.wait_until_idle()
    # The signal starts the estimate, whose outcome cannot be delivered before the close event.
    dialog = find_visible_widget(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "out.arff"))
    dialog.reject()
    assert not driver.window.close()
    driver.wait_until(driver.window.isHidden)
    assert len(load(tmp_path / "out.arff")) == 24
