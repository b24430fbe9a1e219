import numpy as np
import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS, write_arff, write_text_file
from helpers.gui_driver import find_visible_widget
from PySide6.QtCore import Qt

from assoclab.core.associators.fpgrowth import FPGrowth
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.files.import_dialog import ImportDialog


@pytest.fixture
def tab_with_mixed_types(driver, tmp_path) -> AssociateTab:
    """The Associate tab on a numeric, a string, a date and a nominal attribute."""
    attribute_types = {"<b>age</b>": "numeric", "note": "string", "day": "date yyyy-MM-dd", "ok": "{a,b}"}
    rows = [(20 + row, f"n{row % 2}", f"2020-01-{row + 1:02}", "ab"[row % 2]) for row in range(12)]
    return driver.open_in_associate(write_arff(tmp_path, attribute_types, rows))


def test_unsupported_attributes_are_listed_and_fixed_by_type(driver, tab_with_mixed_types):
    banner = tab_with_mixed_types.compatibility_banner
    assert "'<b>age</b>' is numeric; 'note' is a string; 'day' is a date" in banner.label.text()
    assert not tab_with_mixed_types.start_button.isEnabled()
    driver.click_button("Discretize", banner)
    assert "age" not in banner.label.text()
    driver.click_button("Convert strings to labels", banner)
    assert len(driver.run_associator().result.rules) == 10
    assert not banner.isVisible()


@pytest.mark.parametrize("button_text", ["Remove them", "Convert numbers to labels", "Discretize"])
def test_suggested_filter_is_undone_in_one_click(driver, tab_with_mixed_types, button_text):
    original_data = tab_with_mixed_types.workspace.data
    driver.click_button(button_text, tab_with_mixed_types.compatibility_banner)
    assert "numeric" not in [attribute.type for attribute in tab_with_mixed_types.workspace.data.attributes]
    driver.click_button("Undo", tab_with_mixed_types.compatibility_banner)
    assert tab_with_mixed_types.workspace.data is original_data
    assert not tab_with_mixed_types.start_button.isEnabled()


def test_fpgrowth_suggests_one_binary_item_per_label(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    tab.scheme_field.set_scheme(FPGrowth())
    assert "'age' and 'contact-lenses' have more than two labels" in tab.compatibility_banner.label.text()
    driver.click_button("Split into one item a label", tab.compatibility_banner)
    assert len(driver.run_associator().result.rules)


def test_suggestion_finds_rules_in_sparse_baskets(driver, window, tmp_path):
    rng = np.random.default_rng(3)
    baskets = []
    for _ in range(600):
        basket = {f"item{number}" for number in rng.integers(0, 60, rng.integers(1, 5))}
        pattern_index = rng.integers(0, 16)
        if pattern_index < 8:
            basket |= {f"main{pattern_index}"} | ({f"side{pattern_index}"} if rng.random() < 0.7 else set())
        baskets.append(",".join(sorted(basket)))
    driver.open_file(write_text_file(tmp_path / "shop.csv", "\n".join(baskets)))
    driver.press_key(Qt.Key.Key_Return, find_visible_widget(ImportDialog))
    driver.click_tab(window.tabs, "Associate")
    tab = window.associate
    assert not len(driver.run_associator().result.rules)
    assert "lowerBoundMinSupport 0.1 (60 of 600 rows)" in tab.advice_banner.label.text()
    driver.click(tab.advice_banner.buttons[0])
    rules = tab.result_list.current_record.result.rules
    assert len(rules) == 10
    assert all(
        "main" in rules.format_rule(index) and "side" in rules.format_rule(index) for index in range(10)
    )
    assert not tab.advice_banner.isVisible()


@pytest.mark.parametrize("arff_types", [["{no,yes}"] * 6, ["{no,yes}", "{yes,no}"] * 3])
def test_suggestion_replaces_rules_about_absent_items(driver, tmp_path, arff_types):
    is_present = np.random.default_rng(2).random((200, 6)) < 0.06
    is_present[:24, :2] = True
    attribute_types = {f"item{number}": arff_type for number, arff_type in enumerate(arff_types)}
    tab = driver.open_in_associate(write_arff(tmp_path, attribute_types, np.where(is_present, "yes", "no")))
    driver.run_associator()
    assert "absent items" in tab.advice_banner.label.text()
    driver.click(tab.advice_banner.buttons[0])
    report = tab.views.output.pane.toPlainText()
    assert "=yes" in report
    assert "=no" not in report


def test_suggestion_buttons_follow_the_result_list_in_tab_order(driver, window):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator("Apriori -M 0.9")
    tab.result_list.setFocus()
    window.focusNextChild()
    window.focusNextChild()
    assert window.focusWidget() is tab.advice_banner.buttons[0]


def test_suggestion_is_hidden_when_other_data_is_opened(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator("Apriori -M 0.9")
    assert tab.advice_banner.buttons and tab.advice_banner.isVisible()
    driver.open_in_associate(SAMPLE_PATHS["hdtv"])
    assert not tab.advice_banner.isVisible()


def test_suggestion_for_filtered_run_keeps_the_filter(driver):
    tab = driver.open_in_associate(SAMPLE_PATHS["weather.numeric"])
    run_without_rules = driver.run_associator(
        'FilteredAssociator -F "unsupervised.attribute.Discretize -B 2" -W Apriori -- -M 0.9'
    )
    driver.click(tab.advice_banner.buttons[0])
    assert tab.result_list.current_record.associator.filter == run_without_rules.associator.filter
    assert len(tab.result_list.current_record.result.rules)
