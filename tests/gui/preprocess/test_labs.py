"""End-to-end workflows in the main window, from the file dialog to the rules."""

import random

from helpers.gui_driver import GuiDriver, find_visible_widget, get_active_dialog
from PySide6.QtWidgets import QComboBox, QLineEdit

from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.field import SchemeField
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog
from assoclab.gui.widgets.tables.check_list import CHECK_COLUMN


def import_file(driver: GuiDriver, path):
    """Open `path` from the welcome page, accepting the file dialog and then the import dialog."""
    driver.click(driver.window.welcome.open_button)
    driver.click(name_field := get_active_dialog().findChild(QLineEdit, "fileNameEdit"))
    name_field.setText(str(path))
    driver.click_button("Open")
    driver.click_button("Open")


def select_filter(driver: GuiDriver, name):
    """Select the last filter called `name` in the chooser, which lists the supervised filters first."""
    driver.click(driver.window.preprocess.filter_row.field.choose_button)
    entries = find_visible_widget(SchemeChooser).list_widget
    rows = [row for row in range(entries.count()) if entries.item(row).text().strip() == name]
    driver.click_cell(entries, rows[-1])


def set_options(driver: GuiDriver, field: SchemeField, **text_by_label):
    """Enter `text_by_label` in the property dialog of `field`, and accept it."""
    driver.click(field.text_button)
    editors = find_visible_widget(PropertyDialog).form.editors
    for label, text in text_by_label.items():
        control = editors[label].control
        if isinstance(control, QComboBox):
            driver.select_combo_item(control, text)
        else:
            driver.click(control)
            driver.replace_text(control, text)
    driver.click_button("OK")


def test_bank_table_is_mined_by_lift_in_fewer_than_40_clicks(driver, window, tmp_path):
    rng, lines = random.Random(1), ["id,age,region,income,children,saver"]
    for number in range(120):
        age, region = rng.randint(18, 66), rng.choice(["town", "rural"])
        income = age * 600 + rng.randint(0, 999) + 0.5
        lines.append(f"C{number},{age},{region},{income},{rng.randint(0, 3)},{'YES' if age > 45 else 'NO'}")
    (path := tmp_path / "bank.csv").write_text("\n".join(lines))
    tab = window.preprocess

    import_file(driver, path)
    driver.click_cell(tab.attribute_list.table, 0, CHECK_COLUMN)
    driver.click(tab.attribute_list.remove_button)
    select_filter(driver, "Discretize")
    set_options(driver, tab.filter_row.field, attributeIndices="1,3", bins="3")
    driver.click(tab.filter_row.apply_button)
    select_filter(driver, "NumericToNominal")
    driver.click(tab.filter_row.apply_button)
    driver.click_tab(window.tabs, "Associate")
    set_options(driver, window.associate.scheme_field, metricType="Lift", minMetric="1.5")
    driver.click(window.associate.start_button)

    label_counts = {attribute.name: len(attribute.labels) for attribute in window.workspace.data.attributes}
    assert label_counts == {"age": 3, "region": 2, "income": 3, "children": 4, "saver": 2}
    report = window.associate.result_list.current_record.result.report()
    assert "Minimum metric <lift>: 1.5" in report
    assert "age='(-inf-34]'" in report.partition("Best rules found")[2]
    assert driver.click_count < 40


def test_ragged_basket_file_gives_rules_in_six_clicks(driver, window, tmp_path):
    baskets = ["bread,butter", "bread,butter,jam", "tea", "jam,tea,bread,butter", "bread", "tea,milk"] * 5
    (path := tmp_path / "baskets.csv").write_text("\n".join(baskets))

    import_file(driver, path)
    assert window.preprocess.attribute_list.model.names == ["bread", "butter", "jam", "tea", "milk"]
    driver.click_tab(window.tabs, "Associate")
    driver.click(window.associate.start_button)

    assert " 1. butter=t 15 ==> bread=t 15 " in window.associate.result_list.current_record.result.report()
    assert driver.click_count == 6
