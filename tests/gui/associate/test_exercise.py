"""A textbook exercise in the window, the samples' settings, the note on omitted rules and the View menu."""

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS
from helpers.gui_driver import find_visible_widget, get_column_texts
from helpers.oracle import make_basket_data
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from assoclab.core.associators.apriori import Apriori
from assoclab.gui import settings, theme
from assoclab.gui.associate.views.by_hand.fp_tree_topic import FpTreeTopic
from assoclab.gui.files.paste_dialog import PasteDialog
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog

CONTROL = Qt.KeyboardModifier.ControlModifier
NINE_BASKETS = """TID\tList of item IDs
T100\tI1, I2, I5
T200\tI2, I4
T300\tI2, I3
T400\tI1, I2, I4
T500\tI1, I3
T600\tI2, I3
T700\tI1, I3
T800\tI1, I2, I3, I5
T900\tI1, I2, I3
"""


def test_nine_pasted_baskets_give_the_rules_and_the_fp_tree_in_8_clicks(driver, window):
    driver.click(window.welcome.paste_button)
    dialog = find_visible_widget(PasteDialog)
    QApplication.clipboard().setText(NINE_BASKETS)
    driver.press_key(Qt.Key.Key_V, modifier=CONTROL)
    driver.wait_until(dialog.open_button.isEnabled)
    driver.click(dialog.open_button)
    options = find_visible_widget(PropertyDialog)
    driver.type_text("2\t70%")
    driver.click(options.ok_button)
    driver.click(window.associate.start_button)

    output = window.associate.views.output
    text = output.pane.toPlainText()
    assert "Minimum support: 2 of 9 rows\nMinimum confidence: 70%\n" in text
    assert [line[4:].split("    ")[0] for line in text.splitlines() if "==>" in line] == [
        "I5 (2) ==> I1 (2)",
        "I4 (2) ==> I2 (2)",
        "I5 (2) ==> I2 (2)",
        "I2, I5 (2) ==> I1 (2)",
        "I1, I5 (2) ==> I2 (2)",
        "I5 (2) ==> I1, I2 (2)",
    ]
    assert not output.omission_note.isVisible()
    assert output.log.toPlainText().startswith("Minimum support 0.222222 (2 of 9 rows); L(1) 5")

    view = driver.show_view("By hand")
    topic = view.get_topic(FpTreeTopic)
    driver.click_cell(view.topic_list, view.topics.index(topic))
    assert topic.chart.isVisible()
    assert set(topic.chart.accessibleDescription().split("; ")) == {
        "I2: 7",
        "I2, I1: 4",
        "I2, I1, I3: 2",
        "I2, I1, I3, I5: 1",
        "I2, I1, I4: 1",
        "I2, I1, I5: 1",
        "I2, I3: 2",
        "I2, I4: 1",
        "I1: 2",
        "I1, I3: 2",
    }
    assert driver.click_count <= 8


def test_basket_items_are_bare_and_in_natural_order_except_in_wekas_text(driver, window):
    driver.open_dataset(make_basket_data([["I10", "I2", "I1"]] * 2))
    driver.run_associator("Apriori -N 12")
    assert "I10=t I2=t 2 ==> I1=t 2" in window.associate.views.output.pane.toPlainText()
    table = driver.show_view("Rules").table
    driver.click_header(table, "Premise")
    premises = list(dict.fromkeys(get_column_texts(table, "Premise")))
    assert [text for text in premises if "," not in text] == ["I1", "I2", "I10"]
    assert "I2, I10" in premises


@pytest.mark.parametrize("title", ["Output", "Rules"])
def test_one_click_replaces_rounded_rules_with_exact_ones_on_the_same_data(driver, window, title):
    driver.open_dataset(make_basket_data(["KADB", "DACEB", "CABE", "BAD"]))
    assert len(driver.run_associator("Apriori -M 0.6 -C 0.8 -N 100").result.rules) == 40
    driver.open_in_associate(CONTACT_LENSES)
    note = driver.show_view(title).omission_note
    assert (
        note.label.text()
        == "WEKA rounds 60% of 4 rows down to 2, so 33 of these rules are below that support."
    )
    driver.click(note.button)
    assert len(window.associate.selection.rules) == 7
    assert not note.isVisible()


@pytest.mark.parametrize(
    ("stem", "first_rule"),
    [
        ("contact-lenses", "tear-prod-rate=reduced ==> contact-lenses=none"),
        ("tea-coffee", "tea=yes ==> coffee=yes"),
        ("hdtv", "hdtv=yes ==> exercise-machine=yes"),
        ("berkeley", "gender=male ==> admission=admitted"),
        ("six-baskets", "E ==> B"),
    ],
)
def test_sample_opens_with_settings_that_show_its_point(driver, stem, first_rule):
    tab = driver.open_in_associate(SAMPLE_PATHS[stem])
    assert driver.run_associator().result.rules.format_rule(0) == first_rule
    assert not tab.advice_banner.isVisible()


def test_sample_settings_do_not_replace_the_users_own(driver, window, tmp_path):
    driver.open_in_associate(CONTACT_LENSES)
    driver.set_associator("Apriori -N 3")
    driver.open_file(SAMPLE_PATHS["hdtv"])
    assert window.associate.scheme_field.scheme.get_short_name() == "AllRules"
    driver.open_dataset(make_basket_data(["AB"]), tmp_path / "own.arff")
    assert window.associate.scheme_field.scheme == Apriori(num_rules=3)
    driver.set_associator("AllRules -M 2")
    driver.open_file(CONTACT_LENSES)
    assert window.associate.scheme_field.scheme == Apriori()


def test_first_screen_opens_the_guided_lab(driver, window):
    driver.click(window.welcome.lab_button)
    assert "The lab, step by step" in window.menu_bar.manual.browser.toPlainText()


def test_keys_show_the_five_views_from_either_tab(driver, window):
    views = driver.open_in_associate(CONTACT_LENSES).views
    driver.run_associator()
    driver.click_tab(window.tabs, "Preprocess")
    for key, title in zip("76543", ["By hand", "Plots", "Itemsets", "Rules", "Output"], strict=True):
        driver.press_key(key, modifier=CONTROL)
        assert views.get_view(title).isVisible()


def test_text_size_changes_open_views_and_is_saved(driver):
    pane = driver.open_in_associate(CONTACT_LENSES).views.output.pane
    driver.run_associator()
    table = driver.show_view("Rules").table
    point_size, row_height = pane.font().pointSizeF(), table.rowHeight(0)
    try:
        for _ in range(3):
            driver.press_key(Qt.Key.Key_Equal, modifier=CONTROL)
        assert pane.font().pointSizeF() == pytest.approx(1.5 * point_size, abs=0.01)
        assert table.rowHeight(0) > row_height
        assert settings.get_value("text-size", 100) == 150
        driver.press_key(Qt.Key.Key_0, modifier=CONTROL)
        assert pane.font().pointSizeF() == pytest.approx(point_size, abs=0.01)
    finally:
        theme.set_text_percentage(100)


def test_report_takes_the_height_of_the_charts_when_there_are_none(driver):
    pane = driver.open_in_associate(CONTACT_LENSES).views.output.pane
    heights = []
    for scheme in "Apriori", "AllRules", "Apriori":
        driver.run_associator(scheme)
        heights.append(pane.height())
    assert heights[1] > heights[0] + 60
    assert heights[2] == heights[0]
