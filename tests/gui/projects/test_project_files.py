import gc
import weakref
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS, write_text_file
from helpers.gui_driver import GuiDriver, find_visible_widget, find_visible_widgets, get_cell_texts
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox, QPlainTextEdit, QTableView, QTextBrowser

from assoclab.core import associate, load, load_project, save_project
from assoclab.core.associators.base import Associator
from assoclab.core.filters import Remove
from assoclab.gui.files.load_error_dialog import LoadErrorDialog

SAMPLE_BY_ASSOCIATOR = {"FPGrowth": "six-baskets", "GeneralizedSequentialPatterns": "purchases-made-up"}


@pytest.fixture
def project_path(driver, tmp_path) -> Path:
    """The path of the open project, which has one run on the contact lenses."""
    driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    return save_project_as(driver, tmp_path / "lab.assoclab")


def save_project_as(driver: GuiDriver, path: Path):
    driver.trigger_menu_bar_action("File", "Save project as")
    driver.choose_file(path)
    return path


def remove_attribute(driver: GuiDriver, attribute="1"):
    driver.window.workspace.apply_filter(Remove(attributes=attribute))
    driver.wait_until_idle()


def press_save_key(driver: GuiDriver):
    driver.press_key(Qt.Key.Key_S, modifier=Qt.KeyboardModifier.ControlModifier)


def get_question():
    return find_visible_widget(QMessageBox).text()


def read_views(driver: GuiDriver):
    """Return the visible texts and table cells of each view of the selected result, by title."""
    tab, contents = driver.window.associate, {}
    for index in filter(tab.views.isTabVisible, range(tab.views.count())):
        view = driver.show_view(title := tab.views.tabText(index))
        contents[title] = [
            [read(widget) for widget in view.findChildren(widget_type) if widget.isVisible()]
            for widget_type, read in (
                (QLabel, QLabel.text),
                (QPlainTextEdit, QPlainTextEdit.toPlainText),
                (QTextBrowser, QTextBrowser.toPlainText),
                (QTableView, get_cell_texts),
            )
        ]
    return contents, tab.result_list.currentItem().text(), [chart.cycles for chart in tab.views.output.charts]


@pytest.mark.parametrize("name", [associator.get_short_name() for associator in Associator.get_members()])
def test_reopened_project_has_the_same_views(driver, start_window, tmp_path, name):
    driver.open_in_associate(SAMPLE_PATHS[SAMPLE_BY_ASSOCIATOR.get(name, "weather.nominal")])
    record = driver.run_associator(name)
    assert record.is_complete
    expected_views = read_views(driver)
    path = save_project_as(driver, tmp_path / "views.assoclab")
    assert driver.window.close()

    next_driver = start_window()
    next_driver.open_file(path)
    assert read_views(next_driver) == expected_views
    assert next_driver.window.associate.scheme_field.scheme == record.associator
    assert next_driver.window.close()


def test_project_restores_data_steps_names_notes_and_record_settings(driver, start_window, project_path):
    window = driver.window
    remove_attribute(driver)
    window.associate.rename_record(driver.run_associator("Apriori -N 3"), "No age", "Fewer\nrules")
    record_settings = replace(window.associate.lab_record.settings, student_name="Ré", run_indices=(0,))
    window.associate.lab_record.set_settings(record_settings)
    assert window.windowTitle() == "lab.assoclab (changed) - AssocLab"
    press_save_key(driver)
    assert window.windowTitle() == "lab.assoclab - AssocLab"
    assert window.close()

    next_driver = start_window()
    next_driver.trigger_menu_bar_action("File", "Recent", "lab.assoclab")
    next_window = next_driver.window
    first, second = next_window.associate.result_list.records
    assert (len(first.data.columns), second.name, second.notes) == (5, "No age", "Fewer\nrules")
    assert second.data is next_window.workspace.data
    assert next_window.workspace.steps == window.workspace.steps
    assert next_window.associate.lab_record.settings == record_settings
    assert next_window.windowTitle() == "lab.assoclab - AssocLab"


def test_project_from_python_opens_by_content_under_another_suffix(driver, tmp_path):
    data = load(CONTACT_LENSES)
    save_project(tmp_path / "a.assoclab", data, [result := associate(data, "Apriori")])
    driver.open_file((tmp_path / "a.assoclab").rename(tmp_path / "a.zip"))
    tab = driver.window.associate
    assert tab.views.output.pane.toPlainText() == result.report()
    assert tab.result_list.current_record.title == "Apriori"


def test_closing_asks_once_about_results_and_edits_and_can_save_them(driver, window, tmp_path):
    driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    remove_attribute(driver)
    assert not window.close()
    assert get_question().startswith("You have not saved 1 result and the changes to contact-lenses.")
    driver.click_button("Save project...")
    driver.click_button("Cancel", find_visible_widget(QFileDialog))
    assert not window.close()
    driver.click_button("Save project...")
    driver.choose_file(tmp_path / "lab")
    assert not window.isVisible()
    project = load_project(tmp_path / "lab.assoclab")
    assert (len(project.data.columns), len(project.results)) == (4, 1)


def test_opening_data_retains_the_results_without_a_question_and_leaves_the_project(driver, project_path):
    driver.run_associator()
    driver.open_file(SAMPLE_PATHS["hdtv"])
    assert (driver.window.associate.result_list.count(), driver.window.document.path) == (2, None)
    assert not driver.window.close()
    assert get_question().startswith("You have not saved 1 result.")


def test_opening_data_offers_to_save_edits_in_the_project(driver, project_path):
    remove_attribute(driver)
    driver.open_file(SAMPLE_PATHS["hdtv"])
    driver.click_button("Save project")
    assert driver.window.windowTitle() == "hdtv.arff - AssocLab"
    assert len(load_project(project_path).data.columns) == 4


@pytest.mark.parametrize(
    ("button_text", "expected_count"), [("Cancel", 2), ("Discard changes", 1), ("Save project", 2)]
)
def test_reopening_a_project_asks_about_unsaved_results(driver, project_path, button_text, expected_count):
    driver.run_associator()
    driver.open_file(project_path)
    driver.click_button(button_text)
    assert not find_visible_widgets(QMessageBox)
    assert driver.window.associate.result_list.count() == expected_count
    assert driver.window.document.is_modified == (button_text == "Cancel")


def test_undone_change_and_an_unedited_lab_record_need_no_question(driver, project_path):
    remove_attribute(driver)
    driver.window.workspace.undo()
    driver.window.associate.lab_record.include_result(driver.window.associate.selection.result)
    assert driver.window.close()


def test_deleted_result_is_a_change_and_is_freed(driver, project_path):
    tab = driver.window.associate
    result_reference = weakref.ref(tab.selection.result)
    tab.delete_records(list(tab.result_list.records))
    driver.wait_until_idle()
    gc.collect()
    assert driver.window.document.is_modified
    assert result_reference() is None


def truncate_file(path: Path):
    path.write_bytes(path.read_bytes()[:-200])


def increase_version(path: Path):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["assoclab.json"] = parts["assoclab.json"].replace(b'"version": 1', b'"version": 99')
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in parts.items():
            archive.writestr(name, contents)


@pytest.mark.parametrize(
    ("corrupt_file", "reason"), [(truncate_file, "damaged"), (increase_version, "newer")]
)
def test_refused_project_leaves_the_open_work_as_it_was(driver, project_path, corrupt_file, reason):
    corrupt_file(copy_path := project_path.copy(project_path.with_stem("copy")))
    driver.run_associator()
    document = driver.window.document
    revision = document.revision
    driver.open_file(copy_path)
    assert reason in find_visible_widget(LoadErrorDialog).message.text()
    assert (document.revision, document.path) == (revision, project_path)


def test_saving_over_a_project_that_another_window_changed_says_so(driver, project_path):
    save_project(project_path, load(SAMPLE_PATHS["hdtv"]))
    driver.run_associator()
    press_save_key(driver)
    assert get_question().startswith("lab.assoclab was changed by another program or window")
    driver.click_button("Save under another name...")
    driver.click_button("Cancel", find_visible_widget(QFileDialog))
    assert load_project(project_path).results == []
    press_save_key(driver)
    driver.click_button("Replace it")
    press_save_key(driver)
    assert not find_visible_widgets(QMessageBox)
    assert len(load_project(project_path).results) == 2


def test_saving_over_a_data_file_that_changed_says_so(driver, tmp_path):
    driver.open_file(path := CONTACT_LENSES.copy(tmp_path / "lenses.arff"))
    write_text_file(path, changed_text := path.read_text() + "% A comment\n")
    press_save_key(driver)
    find_visible_widget(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    driver.choose_file(path)
    assert get_question().startswith("lenses.arff was changed")
    assert path.read_text() == changed_text


def test_project_never_replaces_a_data_file(driver, project_path, tmp_path):
    save_project_as(driver, tmp_path / "data.arff")
    assert [path.name for path in tmp_path.glob("data*")] == ["data.arff.assoclab"]


def test_second_save_waits_for_the_first_and_has_the_later_change(driver, project_path):
    window = driver.window
    window.projects.save_project()
    window.associate.rename_record(window.associate.result_list.current_record, "Later", "")
    window.projects.save_project()
    driver.wait_until_idle()
    assert load_project(project_path).runs[0].name == "Later"
    assert not window.document.is_modified


def test_failed_save_leaves_the_window_open_and_the_work_unsaved(driver, tmp_path):
    driver.open_in_associate(CONTACT_LENSES)
    (directory := tmp_path / "removable").mkdir()
    save_project_as(driver, directory / "lab.assoclab").unlink()
    directory.rmdir()
    driver.run_associator()
    driver.window.close()
    driver.click_button("Save project")
    assert get_question().startswith("Cannot save lab.assoclab")
    assert driver.window.isVisible() and driver.window.document.is_modified


def test_steps_apply_to_another_file_by_name_or_change_nothing(driver, project_path, tmp_path):
    window = driver.window
    remove_attribute(driver)
    window.associate.rename_record(driver.run_associator("Apriori -N 3"), "No age", "")
    press_save_key(driver)
    driver.trigger_menu_bar_action("File", "Apply these steps")
    driver.choose_file(SAMPLE_PATHS["hdtv"])
    assert "age" in get_question()
    driver.click_button("OK")
    assert window.windowTitle() == "lab.assoclab - AssocLab"

    shorter_text = CONTACT_LENSES.read_text().strip().rpartition("\n")[0]
    driver.trigger_menu_bar_action("File", "Apply these steps")
    driver.choose_file(write_text_file(tmp_path / "shorter.arff", shorter_text))
    records = window.associate.result_list.records
    shapes = [(record.name, len(record.data), len(record.data.columns)) for record in records]
    assert shapes == [("", 23, 5), ("No age", 23, 4)]
    assert window.document.path is None and window.document.is_modified
