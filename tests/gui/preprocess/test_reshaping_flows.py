"""From a sales log or a census table to rules, and the dialogs and views on the way."""

import random

import pytest
from helpers.gui_driver import find_visible_widget, get_active_dialog
from helpers.sales_log import write_sales_log
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from assoclab.gui.files.import_dialog import ImportDialog
from assoclab.gui.files.paste_dialog import PasteDialog
from assoclab.gui.preprocess.editor.dialog import EditDialog
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.name_picker import NamePicker
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog
from assoclab.gui.widgets.tables.check_list import CHECK_COLUMN, NAME_COLUMN

BASKETS_ARFF = (
    "@relation shop\n@attribute tea {t}\n@attribute 'whole milk' {t}\n@attribute 7 {t}\n"
    "@data\nt,t,?\n?,t,?\n?,t,t\n?,?,t\n"
)


def choose_scheme(driver, field, name):
    driver.click(field.choose_button)
    driver.type_text(f"{name}\n", find_visible_widget(SchemeChooser).search_field)


def get_editors():
    return find_visible_widget(PropertyDialog).form.editors


def click_and_type(driver, combo_box, text):
    driver.click(combo_box.lineEdit())
    driver.replace_text(combo_box.lineEdit(), text)


def pick_names(driver, editor, *rows):
    driver.click(editor.pick_button)
    for row in rows:
        driver.click_cell(find_visible_widget(NamePicker).check_list.table, row, NAME_COLUMN)
    driver.click_button("OK")


def test_sales_log_gives_one_countrys_rules_without_postage_in_15_clicks(driver, window, tmp_path):
    expected_baskets = write_sales_log(path := tmp_path / "retail.csv", 1500, 60)
    driver.click(window.welcome.open_button)
    get_active_dialog().findChild(QLineEdit, "fileNameEdit").setText(str(path))
    driver.click_button("Open")
    driver.click(find_visible_widget(ImportDialog).keep_rows_button)
    rows = get_editors()["expression"].rows
    assert rows[0].attribute_box.hasFocus()
    driver.replace_text(rows[0].attribute_box.lineEdit(), "Country")
    click_and_type(driver, rows[0].value_box, "France")
    click_and_type(driver, rows[1].attribute_box, "Description")
    driver.select_combo_item(rows[1].comparison_box, "is not")
    click_and_type(driver, rows[1].value_box, "POSTAGE")
    driver.click(find_visible_widget(PropertyDialog).ok_button)
    driver.click(window.preprocess.make_baskets_button)
    driver.click_button("OK")
    driver.click_tab(window.tabs, "Associate")
    driver.click(window.associate.start_button)
    # One more click selects the file, whose name this test types.
    assert driver.click_count + 1 <= 15
    data = window.workspace.data
    baskets = {row_id: set() for row_id in data.row_ids.to_list()}
    for column in data.columns:
        for row in column.find_rows(0):
            baskets[data.row_ids.to_list()[row]].add(column.attribute.name)
    assert baskets == expected_baskets
    rules = window.associate.result_list.current_record.result.rules
    assert (("PAPER CUPS=t",), ("PAPER PLATES=t",)) in [(tuple(rule[0]), tuple(rule[1])) for rule in rules]


def test_grid_shows_each_baskets_id_beside_its_row_number(driver, window, tmp_path):
    (path := tmp_path / "sales.csv").write_text("invoice,product\nA7,tea\nA7,jam\nB9,tea\nB9,milk\n")
    driver.open_file(path)
    assert not find_visible_widget(ImportDialog).keep_rows_button.isVisible()
    driver.click_button("Open")
    driver.click(window.preprocess.edit_button)
    dialog = find_visible_widget(EditDialog)
    driver.click_cell(dialog.grid, 0)
    dialog.commands["Add row"].trigger()
    driver.wait_until_idle()
    headings = [dialog.grid.model().headerData(row, Qt.Orientation.Vertical) for row in range(4)]
    assert headings == ["1  ·  A7", "2", "3  ·  B9", "New"]


@pytest.mark.parametrize("typed_name", ["country", "coun"])
def test_tab_completes_the_attribute_of_a_condition(driver, open_arff_text, typed_name):
    tab = open_arff_text("@relation r\n@attribute Country {France,Spain}\n@data\nFrance\nSpain\n")
    driver.click(tab.keep_rows_button)
    editor = get_editors()["expression"]
    row = editor.rows[0]
    driver.replace_text(row.attribute_box.lineEdit(), typed_name)
    driver.press_key(Qt.Key.Key_Tab, row.attribute_box)
    assert (row.attribute_box.currentText(), editor.control.text()) == ("Country", "")
    assert row.window().focusWidget() is row.comparison_box


def test_census_is_binned_at_own_cuts_and_mined_with_one_consequent_item(driver, window, open_arff_text):
    rng = random.Random(1)
    ages = [rng.randint(17, 90) for _ in range(200)]
    header = "@relation census\n@attribute age numeric\n"
    header += "@attribute job {yes,no}\n@attribute pension {yes,no}\n@data\n"
    tab = open_arff_text(header + "".join(f"{age},{'no,yes' if age > 65 else 'yes,no'}\n" for age in ages))
    choose_scheme(driver, tab.filter_row.field, "DiscretizeAtCuts")
    pick_names(driver, get_editors()["attributes"], 0)
    driver.replace_text(get_editors()["cutPoints"].control, "25, 65")
    driver.replace_text(get_editors()["binLabels"].control, "young, middle")
    assert "needs 3 labels" in find_visible_widget(PropertyDialog).status_label.text()
    driver.type_text(", old", get_editors()["binLabels"].control)
    driver.click_button("OK")
    driver.click(tab.filter_row.apply_button)
    expected = ["young" if age <= 25 else "middle" if age <= 65 else "old" for age in ages]
    assert window.workspace.data.values("age") == expected
    driver.click_tab(window.tabs, "Associate")
    choose_scheme(driver, window.associate.scheme_field, "AllRules")
    driver.click(window.associate.scheme_field.text_button)
    driver.replace_text(get_editors()["minSupport"].control, "10%")
    driver.replace_text(get_editors()["maxConsequentSize"].control, "1")
    driver.click_button("OK")
    rules = list(driver.run_associator().result.rules)
    assert {len(rule[1]) for rule in rules} == {1}
    assert (("age=old",), ("pension=yes",)) in [(tuple(rule[0]), tuple(rule[1])) for rule in rules]


def test_baskets_open_with_an_overview_and_are_selected_by_item(driver, window, open_arff_text):
    tab = open_arff_text(BASKETS_ARFF)
    overview = tab.detail_panel.overview
    assert (
        overview.summary_label.text() == "4 baskets and 3 items. A basket has 1 to 2 items, 1.5 on average."
    )
    assert overview.item_chart.accessibleDescription().startswith("whole milk: 3 baskets (75.0%); 7: 2")
    driver.click_cell(tab.attribute_list.table, 1, CHECK_COLUMN)
    assert overview.isVisible()
    driver.click_cell(tab.attribute_list.table, 0, NAME_COLUMN)
    assert (overview.isVisible(), tab.details.isVisible()) == (False, True)
    driver.click(tab.keep_rows_button)
    editor = get_editors()["expression"]
    driver.replace_text(editor.control, "whole mik")
    assert "Did you mean 'whole milk'?" in editor.count_label.text()
    driver.replace_text(editor.control, "")
    driver.select_combo_item(editor.rows[0].attribute_box, "whole milk")
    assert editor.count_label.text() == "That keeps 3 of 4 rows."
    driver.click_button("OK")
    assert window.workspace.data.values("whole milk") == ["t"] * 3


def test_items_are_renamed_from_a_selected_file(driver, window, open_arff_text, tmp_path):
    (path := tmp_path / "shelves.csv").write_text("product,price,shelf\ntea,2,drinks\nwhole milk,1,drinks\n")
    tab = open_arff_text(BASKETS_ARFF)
    choose_scheme(driver, tab.filter_row.field, "RenameFromFile")
    editors = get_editors()
    driver.click(editors["file"].browse_button)
    driver.choose_file(path)
    pick_names(driver, editors["newNameColumn"], 2)
    driver.click_button("OK")
    driver.click(tab.filter_row.apply_button)
    assert list(window.workspace.data.indices_by_name) == ["drinks", "7"]


def test_weighted_rows_block_the_run_until_they_are_repeated(driver, window, open_arff_text):
    open_arff_text(BASKETS_ARFF + "t,t,t,{3}\n")
    driver.click_tab(window.tabs, "Associate")
    assert not window.associate.start_button.isEnabled()
    driver.click_button("Repeat rows by their weights", window.associate.compatibility_banner)
    assert (len(window.workspace.data), window.associate.start_button.isEnabled()) == (7, True)


def test_support_is_typed_as_a_number_of_rows(driver, window, open_arff_text):
    open_arff_text(BASKETS_ARFF)
    driver.set_associator("Apriori")
    driver.click(window.associate.scheme_field.text_button)
    dialog = find_visible_widget(PropertyDialog)
    driver.replace_text(get_editors()["lowerBoundMinSupport"].control, "5")
    assert "is 5 rows, but the data has 4" in dialog.status_label.text()
    driver.replace_text(get_editors()["lowerBoundMinSupport"].control, "3")
    assert dialog.form.scheme.lower_bound == 0.75


def test_grid_finds_and_replaces(driver, window, tab):
    driver.click(tab.edit_button)
    dialog = find_visible_widget(EditDialog)
    dialog.commands["Find and replace"].trigger()
    driver.type_text("DOG\n", dialog.search_bar.find_field)
    assert (dialog.grid.currentIndex().row(), dialog.message_label.text()) == (1, "Found in 2 cells.")
    driver.type_text("cat", dialog.search_bar.replace_field)
    driver.click(dialog.search_bar.replace_all_button)
    driver.click(dialog.ok_button)
    assert window.workspace.data.attributes[1].labels == ("cat", "鳥")
    assert window.workspace.data.values("kind") == ["cat", "cat", "鳥", "cat", "cat"]


def test_transactions_pasted_into_the_grid_can_be_opened(driver, tab):
    driver.click(tab.edit_button)
    QApplication.clipboard().setText(text := "milk, bread\ntea, milk, jam\n")
    find_visible_widget(EditDialog).grid.paste_cells()
    driver.click_button("Open as transactions")
    assert find_visible_widget(PasteDialog).text_edit.toPlainText() == text
