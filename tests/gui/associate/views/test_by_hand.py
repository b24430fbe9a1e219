import gc
import weakref

import pytest
from helpers.by_hand_pages import get_page_text, open_topic, run_and_show_view, select_items
from helpers.gui_data import SAMPLE_PATHS
from helpers.oracle import make_basket_data
from helpers.sample_runs import load_sample, run_until_cycle
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSpinBox

from assoclab.core.analysis.filtering import RangeCondition, RuleFilter
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.calculator_topic import CalculatorTopic
from assoclab.gui.associate.views.by_hand.itemset_topics import ItemsetTopic
from assoclab.gui.associate.views.by_hand.run_topics import LevelsTopic
from assoclab.gui.associate.views.by_hand.simpson_topic import SimpsonTopic
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.gui.associate.views.itemsets.itemset_dialog import explain_itemset
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog


def list_visible_topics(view: ByHandView):
    return [topic for row, topic in enumerate(view.topics) if not view.topic_list.isRowHidden(row)]


def test_pages_show_the_figures_of_the_contact_lenses_lab(driver):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    assert "-N 10 numRules" in get_page_text(view)
    open_topic(driver, view, "Cycles")
    assert get_page_text(view).startswith("16 cycles.")
    assert "⌊0.2 × 24 + 0.5⌋ = ⌊5.3⌋ = 5" in get_page_text(view)
    driver.click_link(view.document_view.browser, "11, 21, 6")
    assert "L(1) has 11 itemsets" in get_page_text(view)
    driver.press_key(Qt.Key.Key_Down, view.get_topic(LevelsTopic).level_box)
    assert "55 pairs. Less 7 within one attribute, that leaves 48 candidate pairs" in get_page_text(view)
    open_topic(driver, view, "Near misses")
    assert "hypermetrope, astigmatism=yes ==> contact-lenses=none 6 5 5/6" in get_page_text(view)
    assert "astigmatism=no, tear-prod-rate=normal ==> contact-lenses=soft 6 5 5/6" in get_page_text(view)
    driver.click_link(view.document_view.browser, "Why not?")
    assert get_page_text(view).startswith("Not listed. Confidence is 6 / 7")
    open_topic(driver, view, "Redundant rules")
    assert get_page_text(view).startswith("6 redundant rules among the 10.")


def test_hdtv_rule_shows_a_full_reversal_with_its_chart(driver):
    view = run_and_show_view(driver, load_sample("hdtv"))
    open_topic(driver, view, "Simpson's paradox")
    select_items(driver, view.rule_bar.field, ["hdtv=yes"], ["exercise-machine=yes"])
    assert get_page_text(view).startswith("Full reversal by group.")
    assert view.get_topic(SimpsonTopic).chart.isVisible()
    assert view.get_topic(SimpsonTopic).chart.confidences.round(3).tolist() == [
        [0.55, 0.1, 0.576],
        [0.45, 0.118, 0.581],
    ]
    open_topic(driver, view, "Options")
    assert not view.get_topic(SimpsonTopic).chart.isVisible()


@pytest.mark.parametrize(
    ("sample_name", "expected"),
    [
        ("hdtv", "Full reversal by group. Over all rows, exercise-machine=yes is more likely with hdtv=yes"),
        ("berkeley", "Mantel-Haenszel reversal by department. Over all rows, admission=admitted is more"),
    ],
)
def test_links_lead_to_a_reversal_that_the_run_does_not_list(driver, sample_name, expected):
    view = run_and_show_view(driver, load_sample(sample_name))
    open_topic(driver, view, "Simpson's paradox")
    driver.click_link(view.document_view.browser, "Look for reversals")
    driver.click_link(view.document_view.browser, "Show the groups")
    assert get_page_text(view).startswith(expected) and view.get_topic(SimpsonTopic).chart.isVisible()


def test_all_shown_rules_are_checked_for_reversals(driver, window):
    view = run_and_show_view(driver, load_sample("hdtv"), "Apriori -C 0.5 -N 100")
    topic: SimpsonTopic = open_topic(driver, view, "Simpson's paradox")
    driver.press_key(Qt.Key.Key_Down, topic.scope_box)
    assert "hdtv=yes ==> exercise-machine=yes Full reversal group" in get_page_text(view)
    driver.click_link(view.document_view.browser, "Show the groups")
    assert get_page_text(view).startswith("Full reversal by group.") and view.rule_bar.number_box.value()
    driver.press_key(Qt.Key.Key_Down, topic.scope_box)
    window.associate.selection.set_filter(RuleFilter(conditions=(RangeCondition("number", 1, 1),)))
    driver.wait_until_idle()
    assert get_page_text(view).startswith("1 rule checked")


def test_itemset_page_and_dialog_show_derivability_bounds(driver, window):
    view = run_and_show_view(driver, load_sample("six-baskets"))
    topic: ItemsetTopic = open_topic(driver, view, "One itemset")
    select_items(driver, topic.field, consequent=["A", "C", "D"])
    assert "not maximal. It is derivable, with bounds [1, 1]" in get_page_text(view)
    dialog = explain_itemset(view, window.associate.selection.result.model, (0, 3))
    driver.wait_until_idle()
    assert "non-derivable, with bounds [2, 4]" in dialog.document_view.browser.toPlainText()


def test_clicking_a_count_shows_its_rows(driver, window):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    open_topic(driver, view, "One rule")
    driver.click_link(view.document_view.browser, "15")
    (dialog,) = window.findChildren(RowsDialog)
    assert dialog.isVisible() and len(dialog.table.array_model.source_indices) == 15


def test_rule_selection_is_shared_with_the_other_views(driver, window):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    selection = window.associate.selection
    window.associate.views.show_view("Output")
    selection.select_rule(8)
    selection.explanation_requested.emit()
    driver.wait_until_idle()
    assert view.isVisible()
    assert get_page_text(view).startswith("Of the 5 rows with astigmatism=no and contact-lenses")
    driver.press_key(Qt.Key.Key_Up, view.rule_bar.number_box)
    assert selection.selected_index == 9 and "lift:(4)" in get_page_text(view)
    driver.click(view.rule_bar.swap_button)
    assert view.rule_bar.number_box.text() == "Your own" and "conf:(0.83)" in get_page_text(view)
    driver.click(view.rule_bar.swap_button)
    assert view.rule_bar.number_box.text() == "Rule 10"


def test_rule_can_be_selected_with_the_keyboard(driver):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    open_topic(driver, view, "Why not listed?")
    driver.press_key(Qt.Key.Key_Down, view.rule_bar.number_box)
    driver.press_key(Qt.Key.Key_Space, view.rule_bar.field)
    popup = view.rule_bar.field.popup
    driver.type_text("hard", popup.search_edit)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return):
        driver.press_key(key, popup.focusWidget())
    assert view.rule_bar.field.popup is None
    assert get_page_text(view).startswith("Not listed. It occurs in 4 of the 24 rows")
    for control_type in (QAbstractButton, QComboBox, QSpinBox):
        assert all(control.accessibleName() or control.text() for control in view.findChildren(control_type))


@pytest.mark.parametrize(
    ("typed_text", "expected"),
    [
        ("880", "Support 0.508671"),
        ("2,000,000", "f11 = 2,000,000"),
        ("0", "Confidence 0 "),
        ("1,5", "whole number"),
        ("-3", "whole number"),
    ],
)
def test_calculator_works_without_a_run(driver, typed_text, expected):
    driver.open_in_associate(SAMPLE_PATHS["hdtv"])
    view: ByHandView = driver.show_view("By hand")
    field = open_topic(driver, view, "Calculator").findChild(QLineEdit)
    assert "Lift 0.9375" in get_page_text(view)
    expected_verdict = "75%, against 80% of all rows, so with A, B is less likely. The rule misleads"
    assert expected_verdict in get_page_text(view)
    driver.replace_text(field, typed_text)
    assert expected in get_page_text(view)


def test_calculator_loads_the_contingency_table_of_the_selected_rule(driver):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    calculator: CalculatorTopic = open_topic(driver, view, "Calculator")
    driver.click(calculator.from_rule_button)
    assert "f11 = 12 f10 = 0" in get_page_text(view)


def test_huge_level_is_paginated_before_counting_ends_and_can_be_stopped(driver, window):
    view = run_and_show_view(driver, make_basket_data([range(40)] * 3))
    levels: LevelsTopic = open_topic(driver, view, "Large itemsets")
    document_view = view.document_view
    levels.level_box.setCurrentIndex(18)
    driver.press_key(Qt.Key.Key_Down, levels.level_box, wait=False)
    driver.wait_until(lambda: "L(20) has 137,846,528,820 itemsets" in get_page_text(view))
    driver.click(document_view.next_button, wait=False)
    driver.wait_until(lambda: " 120 0" in get_page_text(view) and document_view.stop_button.isVisible())
    driver.click(document_view.stop_button)
    assert (
        not document_view.is_busy
        and document_view.resume_button.isVisible()
        and " 61 0" in get_page_text(view)
    )
    driver.click(document_view.resume_button, wait=False)
    assert document_view.is_busy
    window.associate.views.show_view("Output")
    assert not document_view.is_busy


def test_markup_in_labels_is_escaped_on_every_page(driver):
    names = ["<b>x</b>", "a&amp;b", '<img src="茶">']
    view = run_and_show_view(
        driver, make_basket_data([names] * 12 + [names[:1], names[1:], []] * 6), "Apriori -C 0.5"
    )
    open_topic(driver, view, "One rule")
    select_items(driver, view.rule_bar.field, ["<b>x</b>"], ["a&amp;b"])
    for title in ("One rule", "Large itemsets", "Redundant rules", "One itemset"):
        open_topic(driver, view, title)
        assert "<b>x</b>" in get_page_text(view) and "a&amp;b" in get_page_text(view), title
    open_topic(driver, view, "Simpson's paradox")
    assert '<img src="茶">' in get_page_text(view)


@pytest.mark.parametrize("cycle_count", [0, 9])
def test_every_topic_has_a_page_for_a_cancelled_run(driver, window, cycle_count):
    view = run_and_show_view(driver, load_sample("hdtv"))
    window.associate.selection.set_result(run_until_cycle(cycle_count, load_sample("contact-lenses")))
    for topic in reversed(list_visible_topics(view)):
        if topic.page_widget:
            continue
        open_topic(driver, view, topic.title)
        text = get_page_text(view)
        assert text and "hdtv" not in text and "Stopped before" not in text


def test_hidden_view_releases_a_deleted_result_and_refreshes_when_shown(driver, window):
    view = run_and_show_view(driver, load_sample("berkeley"), "Apriori -C 0.5")
    tab = window.associate
    for topic in list_visible_topics(view):
        open_topic(driver, view, topic.title)
    open_topic(driver, view, "Simpson's paradox")
    items_reference = weakref.ref(tab.selection.result.rules.items)
    tab.views.show_view("Output")
    tab.delete_records([tab.result_list.current_record])
    driver.wait_until_idle()
    gc.collect()
    assert items_reference() is None
    assert run_and_show_view(driver, load_sample("hdtv")) is view
    assert "berkeley" not in get_page_text(view) and get_page_text(view)


def test_page_colors_follow_the_theme(driver):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    was_dark = theme.get_colors().dark
    try:
        theme.apply_theme(dark=True)
        QApplication.processEvents()
        assert theme.DARK.muted in view.document_view.browser.toHtml()
    finally:
        theme.apply_theme(dark=was_dark)


def test_rules_from_a_separate_search_are_numbered_separately(driver, window):
    view = run_and_show_view(driver, load_sample("contact-lenses"))
    selection = window.associate.selection
    selection.set_rules(selection.result.rules_about(consequent=["contact-lenses=hard"]))
    open_topic(driver, view, "Why not listed?")
    assert view.rule_bar.number_box.text() == "Found 1" and get_page_text(view).startswith("Not listed.")
    selection.set_rules(selection.model.rules)
    assert view.rule_bar.number_box.text() == "Rule 1"
