import pytest
from helpers.gui_data import CONTACT_LENSES
from helpers.gui_driver import GuiDriver, find_visible_widget, find_visible_widgets
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from assoclab.core.associators.apriori import Apriori
from assoclab.core.filters import Remove
from assoclab.gui.associate.comparison import ComparisonView
from assoclab.gui.associate.rename_dialog import RenameDialog
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.associate.views.output.pane import OutputPane


@pytest.fixture
def tab(driver) -> AssociateTab:
    """The Associate tab with two runs, of which the second is selected."""
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    driver.run_associator("Apriori -N 5")
    return tab


def trigger_result_action(driver: GuiDriver, *path):
    driver.click(driver.window.associate.menu_button)
    driver.trigger_menu_action(*path)


def test_reapply_restores_the_configuration_of_the_selected_run(driver, tab):
    driver.click_cell(tab.result_list, 0)
    trigger_result_action(driver, "Re-apply")
    assert tab.scheme_field.scheme == Apriori()


def test_separate_window_keeps_its_report_when_the_selection_changes(driver, tab):
    report = tab.result_list.current_record.result.report()
    trigger_result_action(driver, "View in separate window")
    driver.click_cell(tab.result_list, 0)
    (separate_pane,) = set(find_visible_widgets(OutputPane)) - {tab.views.output.pane}
    assert separate_pane.toPlainText() == report != tab.views.output.pane.toPlainText()


def test_comparison_lists_changed_options_and_rules(driver, tab):
    trigger_result_action(driver, "Compare with", tab.result_list.records[0].title)
    view = find_visible_widget(ComparisonView)
    assert view.changes == [("numRules", "10", "5")]
    assert [view.tabs.tabText(index) for index in range(3)] == ["Gained (0)", "Lost (5)", "Shared (5)"]
    assert view.tables["Lost"].model().index(0, 0).data() == "contact-lenses=soft"


def test_delete_selects_adjacent_run_and_delete_all_asks_for_confirmation(driver, tab):
    driver.run_associator("Apriori -N 1")
    trigger_result_action(driver, "Delete")
    assert tab.views.output.pane.toPlainText() == tab.result_list.records[1].result.report()
    trigger_result_action(driver, "Delete all")
    assert tab.result_list.count() == 2
    driver.click_button("Delete all", find_visible_widget(QMessageBox))
    assert tab.result_list.count() == 0
    assert tab.views.output.pane.toPlainText() == ""


def test_lab_record_describes_the_selected_run(driver, tab, tmp_path):
    trigger_result_action(driver, "Export lab record")
    driver.click_button("Save...")
    driver.choose_file(tmp_path / "record.html")
    assert "Apriori -N 5 " in (tmp_path / "record.html").read_text(encoding="utf-8")


def test_failure_to_save_result_buffer_shows_an_error(driver, tab, tmp_path):
    trigger_result_action(driver, "Save result buffer")
    dialog = find_visible_widget(QFileDialog)
    # As if the directory had been removed after the dialog checked it.
    dialog.fileSelected.emit(str(tmp_path / "missing" / "report.txt"))
    dialog.reject()
    driver.wait_until_idle()
    assert "Cannot save report.txt" in find_visible_widget(QMessageBox).text()


def test_name_and_notes_appear_as_plain_text_in_the_list_and_the_lab_record(driver, tab, tmp_path):
    driver.press_key(Qt.Key.Key_F2, tab.result_list)
    driver.type_text("<b>Five</b> & more\tFewer rules\nsame order")
    driver.click_button("OK")
    lines = tab.result_list.currentItem().text().split("\n")
    assert (lines[0], lines[-1]) == ("<b>Five</b> & more", "Notes: Fewer rules same order")
    trigger_result_action(driver, "Export lab record")
    driver.click_button("Save...")
    driver.choose_file(tmp_path / "record.html")
    html = (tmp_path / "record.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Five&lt;/b&gt; &amp; more" in html and "Fewer rules" in html


def test_empty_name_restores_the_default_title(driver, tab):
    record = tab.result_list.current_record
    tab.rename_record(record, "Five", "")
    trigger_result_action(driver, "Rename")
    driver.replace_text(find_visible_widget(RenameDialog).name_field, "  ")
    driver.click_button("OK")
    assert tab.result_list.currentItem().text().startswith(f"{record.clock_time} - Apriori\n")


def test_label_has_the_name_of_the_data_without_its_filters(driver, tab):
    driver.window.workspace.apply_filter(Remove(attributes="1"))
    driver.wait_until_idle()
    record = driver.run_associator()
    assert "weka.filters" in record.data.relation
    assert tab.result_list.currentItem().text().split("\n")[1] == "5 rules, contact-lenses"
