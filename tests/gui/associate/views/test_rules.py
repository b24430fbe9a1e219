import csv
import gc
import io
import json
import weakref

import pytest
from helpers.gui_data import VIEW_SIZE, mine_contact_lenses
from helpers.gui_driver import find_visible_widget, get_active_dialog, get_column_texts
from helpers.rule_factories import SPECIAL_LABELS, make_random_dataset
from helpers.sample_runs import load_sample
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel

from assoclab.core import associate, measures
from assoclab.core.analysis.measures import MEASURES
from assoclab.gui.associate.views.rules.columns import ColumnsDialog
from assoclab.gui.associate.views.rules.conditions import ItemConditionRow, RangeConditionRow
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog


@pytest.fixture
def view(driver, selection) -> RulesView:
    return driver.show_widget(RulesView(selection), VIEW_SIZE)


def get_rule_numbers(view: RulesView):
    """Return the listed rule numbers, after asserting that the other views are given the same rules."""
    assert view.selection.visible_indices.tolist() == view.table.array_model.source_indices.tolist()
    return list(map(int, get_column_texts(view.table, "No.")))


def add_filter(view: RulesView, text):
    """Trigger the action `text` of the filter menu, and return the new filter's row of controls."""
    next(action for action in view.add_filter_button.menu().actions() if action.text() == text).trigger()
    return view.conditions_panel.condition_rows[-1]


def test_clicking_a_header_sorts_and_keeps_the_selection(driver, view):
    driver.click_cell(view.table, 2)
    driver.click_header(view.table, "Lift")
    assert get_rule_numbers(view) == [10, 6, 7, 8, 9, 1, 2, 3, 4, 5]
    assert view.selection.selected_index == view.table.current_source_index == 2
    assert view.table.get_selected_source_indices().tolist() == [2]
    driver.click_header(view.table, "Lift")
    assert get_rule_numbers(view) == [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    driver.click_header(view.table, "Premise")
    assert get_column_texts(view.table, "Premise") == sorted(get_column_texts(view.table, "Premise"))


def test_context_menu_sorts_without_a_mouse(driver, view):
    view.table.customContextMenuRequested.emit(QPoint())
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions()[-1].menu().actions() if action.text() == "Leverage").trigger()
    menu.close()
    driver.wait_until_idle()
    assert get_rule_numbers(view)[:2] == [1, 10]


def test_filters_restrict_the_table_and_can_be_removed(driver, view):
    driver.click_cell(view.table, 0)
    driver.replace_text(view.search_edit, "SOFT ==> astig")
    assert get_rule_numbers(view) == [6, 8, 10]
    assert view.selection.selected_index is None
    driver.replace_text(view.search_edit, "")
    item_filter: ItemConditionRow = add_filter(view, "By item")
    driver.replace_text(item_filter.item_box.lineEdit(), "astigmatism=no")
    item_filter.item_box.completer().popup().hide()
    assert get_rule_numbers(view) == [4, 6, 8, 9, 10]
    item_filter.side_box.setCurrentText("Premise has")
    driver.wait_until_idle()
    assert get_rule_numbers(view) == [4, 9]
    driver.click(item_filter.remove_button)
    size_filter: RangeConditionRow = add_filter(view, "By size")
    driver.replace_text(size_filter.maximum_edit, "2")
    assert get_rule_numbers(view) == [1, 6, 7]
    measure_filter: RangeConditionRow = add_filter(view, "By measure")
    driver.replace_text(measure_filter.minimum_edit, "200%")
    assert get_rule_numbers(view) == [6, 7]
    assert view.summary_label.text().startswith("2 of 10 rules")


def test_filter_controls_are_in_tab_order_and_have_accessible_names(driver, view):
    measure_filter: RangeConditionRow = add_filter(view, "By measure")
    driver.press_key(Qt.Key.Key_Tab, view.find_button)
    for control in (
        measure_filter.quantity_box,
        measure_filter.minimum_edit,
        measure_filter.maximum_edit,
        measure_filter.remove_button,
        view.table,
    ):
        assert QApplication.focusWidget() is control
        assert control.accessibleName()
        driver.press_key(Qt.Key.Key_Tab, control)


def test_resized_column_keeps_its_width_after_sorting(driver, view, qtbot):
    header, original_width = view.table.horizontalHeader(), view.table.columnWidth(1)
    edge = QPoint(header.sectionViewportPosition(2) - 1, 10)
    qtbot.mouseMove(header.viewport(), edge)
    qtbot.mousePress(header.viewport(), Qt.MouseButton.LeftButton, pos=edge)
    qtbot.mouseMove(header.viewport(), edge - QPoint(60, 0))
    qtbot.mouseRelease(header.viewport(), Qt.MouseButton.LeftButton, pos=edge - QPoint(60, 0))
    driver.click_header(view.table, "Lift")
    assert view.table.columnWidth(1) == original_width - 60


def test_invalid_bound_is_marked_and_ignored(driver, view):
    measure_filter: RangeConditionRow = add_filter(view, "By measure")
    driver.replace_text(measure_filter.minimum_edit, "9x")
    assert (measure_filter.minimum_edit.property("role"), len(get_rule_numbers(view))) == ("invalid", 10)
    driver.replace_text(measure_filter.minimum_edit, "9")
    assert (measure_filter.minimum_edit.property("role"), view.table.placeholder_text) == (
        "",
        "No rule passes the filters.",
    )
    assert not view.export_button.isEnabled()


def test_redundant_rules_are_reported_and_can_be_hidden(driver, view):
    driver.click_cell(view.table, 7)
    assert view.summary_label.text() == "10 rules, 6 redundant. Rule 8 restates rule 6."
    driver.click(view.hide_redundant_box)
    assert get_rule_numbers(view) == [1, 6, 7, 10]


def test_every_measure_can_be_a_column_and_the_selection_is_persisted(driver, selection, view):
    driver.click(view.columns_button)
    for check_box in find_visible_widget(ColumnsDialog).check_boxes.values():
        if not check_box.isChecked():
            driver.click(check_box)
    get_active_dialog().accept()
    table = driver.show_widget(RulesView(selection), VIEW_SIZE).table
    for key, value in measures(12, 0, 3, 9).items():
        text = get_column_texts(table, MEASURES[key].title)[0]
        assert float(text.replace("∞", "inf")) == pytest.approx(value, abs=5e-5)
    assert get_column_texts(view.table, "Consequent count")[0] == "15"


def test_rows_that_match_or_violate_a_rule_can_be_shown(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -N 100 -C 0.8 -M 0.2"))
    driver.replace_text(view.search_edit, "astigmatism=no normal ==> soft")
    driver.click_cell(view.table, 0)
    driver.click(view.selected_rule_bar.violating_rows_button)
    assert get_column_texts(find_visible_widget(RowsDialog).table, "No.") == ["18"]
    assert get_column_texts(find_visible_widget(RowsDialog).table, "contact-lenses") == ["none"]
    get_active_dialog().reject()
    driver.click(view.selected_rule_bar.matching_rows_button)
    assert get_column_texts(find_visible_widget(RowsDialog).table, "contact-lenses") == ["soft"] * 5


def test_explain_button_and_enter_request_the_explanation(driver, view, qtbot):
    assert not view.selected_rule_bar.explain_button.isEnabled()
    driver.click_cell(view.table, 0)
    driver.press_key(Qt.Key.Key_Down, view.table)
    assert view.selection.selected_index == 1
    with qtbot.waitSignal(view.selection.explanation_requested):
        driver.click(view.selected_rule_bar.explain_button)
    with qtbot.waitSignal(view.selection.explanation_requested):
        driver.press_key(Qt.Key.Key_Return, view.table)


def test_copy_uses_the_selected_rules_and_export_uses_the_listed_rules(driver, view, tmp_path):
    driver.click(view.hide_redundant_box)
    driver.click_header(view.table, "Lift")
    driver.click_cell(view.table, 1)
    driver.click_cell(view.table, 3, modifier=Qt.KeyboardModifier.ControlModifier)
    driver.click(view.copy_button)
    assert [line.split("\t")[0] for line in QApplication.clipboard().text().splitlines()] == ["No.", "6", "1"]
    driver.click(view.export_button)
    driver.choose_file(tmp_path / "rules.json")
    assert [rule["lift"] for rule in json.loads((tmp_path / "rules.json").read_text())] == [4, 2, 2, 1.6]


def test_export_to_an_unknown_format_shows_an_error(driver, view, tmp_path):
    driver.click(view.export_button)
    driver.choose_file(tmp_path / "rules.doc")
    assert "cannot be exported as 'rules.doc'" in get_active_dialog().text()


def test_markup_in_labels_is_escaped_and_copied_cells_are_not_formulas(driver, view, selection):
    selection.set_result(associate(make_random_dataset(1, SPECIAL_LABELS), "Apriori -N 60 -C 0.3"))
    driver.replace_text(view.search_edit, "<b>x</b> ==>")
    driver.click_cell(view.table, 0)
    index = view.table.array_model.index(0, 1)
    assert index.data().startswith("=1+1=<b>x</b>")
    assert "<b>x</b>" in QTextDocumentFragment.fromHtml(index.data(Qt.ItemDataRole.ToolTipRole)).toPlainText()
    assert "<b>x</b>" in view.selected_rule_bar.label.text()
    assert {label.textFormat() for label in view.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    driver.replace_text(view.search_edit, "日本")
    view.table.clearSelection()
    driver.click(view.copy_button)
    copied_rows = list(csv.reader(io.StringIO(QApplication.clipboard().text()), delimiter="\t"))[1:]
    assert [row[1].removeprefix("'") for row in copied_rows] == get_column_texts(view.table, "Premise") != []
    assert not any(cell.startswith("=") for row in copied_rows for cell in row)


def test_new_result_resets_the_filters_and_frees_the_old_result(driver, view, selection):
    driver.replace_text(view.search_edit, "soft")
    add_filter(view, "By item")
    driver.click_cell(view.table, 0)
    view.hide()
    old_rules_reference = weakref.ref(selection.rules)
    selection.set_result(mine_contact_lenses("Apriori -N 3"))
    driver.wait_until_idle()
    gc.collect()
    assert old_rules_reference() is None
    view.show()
    driver.wait_until_idle()
    assert (get_rule_numbers(view), view.search_edit.text(), view.conditions_panel.condition_rows) == (
        [1, 2, 3],
        "",
        [],
    )
    selection.set_result(None)
    assert view.table.placeholder_text == "The rules of a finished run appear here."
    assert not view.find_button.isEnabled()


def test_confident_rule_with_lift_below_1_is_reported_as_misleading(driver, selection):
    selection.set_result(associate(load_sample("tea-coffee"), "Apriori -C 0.7"))
    view = driver.show_widget(RulesView(selection), VIEW_SIZE)
    assert view.summary_label.text() == "4 rules, 0 redundant, 2 misleading (lift below 1)"
    rule_index = [selection.rules.format_rule(rule) for rule in range(4)].index("tea=yes ==> coffee=yes")
    selection.select_rule(rule_index)
    assert view.summary_label.text().endswith(f"Rule {rule_index + 1} misleads: press Explain.")


def test_long_premise_wraps_only_when_the_view_is_narrow(driver, selection):
    view = driver.show_widget(RulesView(selection), VIEW_SIZE)
    view.resize(900, 560)
    assert view.table.rowHeight(2) > view.table.rowHeight(0)
    view.resize(2000, 560)
    assert view.table.rowHeight(2) == view.table.rowHeight(0)
