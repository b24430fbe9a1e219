"""The By hand topics that step through an algorithm, their figures, and the list of topics."""

import random
from itertools import combinations, groupby

import pytest
from helpers.by_hand_pages import get_page_text, open_topic, run_and_show_view, select_items
from helpers.gui_driver import get_active_dialog
from helpers.oracle import make_basket_data
from helpers.sample_runs import load_sample
from helpers.textbook_data import NINE_BASKETS, SIX_BASKETS
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from assoclab.core.explain.traces.database import VerticalDatabase
from assoclab.core.explain.traces.fp_growth import FpGrowthTrace, TieRule
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.by_hand.registry import TOPICS
from assoclab.gui.associate.views.by_hand.tree_layout import compute_tree_layout

SEARCH_TITLES = "FP-tree", "Eclat", "Charm", "Maximal itemsets"


def make_random_baskets(seed, row_count):
    rng, names = random.Random(seed), ["milk", "bread", "butter", "beer", "diapers", "eggs", "cola", "jam"]
    return make_basket_data([rng.sample(names, rng.randint(2, 5)) for _ in range(row_count)])


def choose_tie_action(driver, topic, text):
    driver.click(topic.tie_button)
    assert get_active_dialog() is topic.tie_menu
    driver.trigger_menu_action(text)


def test_fp_tree_opens_finished_and_steps_forwards_and_back(driver):
    view = run_and_show_view(driver, NINE_BASKETS, "AllRules -M 2 -C 70%")
    chart, step_bar = open_topic(driver, view, "FP-tree").chart, view.step_bar
    assert get_page_text(view).startswith("The finished tree has 10 nodes.")
    assert chart.accessibleDescription().startswith("I2: 7; I2, I1: 4; I2, I1, I5: 1")
    driver.click(step_bar.forward_button)
    assert get_page_text(view).startswith("Conditional pattern base of I5: {I2, I1: 1}, {I2, I1, I3: 1}.")
    driver.click(step_bar.forward_button)
    assert chart.accessibleDescription() == "I2: 2; I2, I1: 2"
    driver.click(step_bar.first_button)
    assert not chart.figure.tree.nodes and not step_bar.back_button.isEnabled()
    for key in (Qt.Key.Key_Right,) * 3 + (Qt.Key.Key_Left,):
        driver.press_key(key, step_bar.slider)
    assert get_page_text(view).startswith("Row 2: I2, I4. The tree already has the path I2")
    assert chart.accessibleDescription() == "I2: 2; I2, I1: 1; I2, I1, I5: 1; I2, I4: 1"
    driver.click(step_bar.last_button)
    assert get_page_text(view).startswith("FP-growth found 13 frequent itemsets.")
    open_topic(driver, view, "Options")
    assert not step_bar.isVisible() and not chart.isVisible()


def test_ties_follow_a_rule_or_the_order_of_the_user(driver):
    view = run_and_show_view(driver, NINE_BASKETS, "AllRules -M 2 -C 70%")
    topic = open_topic(driver, view, "FP-tree")
    choose_tie_action(driver, topic, "By first appearance")
    assert list(topic.chart.figure.tree.header) == [1, 0, 2, 4, 3]
    choose_tie_action(driver, topic, "Put I3 before I1")
    assert list(topic.chart.figure.tree.header) == [1, 2, 0, 4, 3]
    assert topic.tie_button.text() == "Ties in your order"
    driver.press_key(Qt.Key.Key_Up, topic.min_count_box)
    assert list(topic.chart.figure.tree.header) == [1, 2, 0]


def test_thirty_nodes_and_all_topics_fit_a_laptop_screen_and_the_tree_can_be_saved(driver, window, tmp_path):
    window.resize(1366, 768)
    view = run_and_show_view(driver, make_random_baskets(1, 16), "AllRules -M 2")
    topic = open_topic(driver, view, "FP-tree")
    chart = topic.chart
    chart.repaint()
    assert len(chart.regions) >= 30
    assert chart.visibleRegion().boundingRect() == chart.rect()
    assert all(chart.layer.rect().contains(box) for box in chart.regions.values())
    assert not any(first.intersects(second) for first, second in combinations(chart.regions.values(), 2))
    assert view.topic_list.verticalScrollBar().maximum() == 0
    driver.click(topic.save_button)
    driver.choose_file(tmp_path / "tree.png")
    assert QImage(str(tmp_path / "tree.png")).width() > chart.width()


@pytest.mark.parametrize("seed", range(10))
def test_layout_keeps_the_nodes_of_an_item_apart_and_in_link_order(seed):
    database = VerticalDatabase.from_items(Items.from_dataset(make_random_baskets(seed, 30)), 2)
    tree = FpGrowthTrace.from_database(database, TieRule.NAME, Progress()).tree
    centers = compute_tree_layout(tree, dict.fromkeys([(), *dict(tree.nodes)], 40)).centers
    for item in tree.header:
        linked_centers = [centers[node.path] for node in tree.list_linked_nodes(item)]
        assert all(right - left > 40 for left, right in combinations(linked_centers, 2))


def test_topics_of_a_group_are_adjacent():
    groups = [group for group, _ in groupby(topic.group for topic in TOPICS)]
    assert len(groups) == len(set(groups))


def test_six_baskets_are_worked_in_every_stepped_topic(driver):
    view = run_and_show_view(driver, SIX_BASKETS, "AllRules -M 3 -C 90%")
    for title, expected in (
        ("Eclat", "Eclat found 19 frequent itemsets"),
        ("Charm", "Charm found 7 closed itemsets."),
        ("Maximal itemsets", "2 maximal itemsets of the 19 frequent."),
    ):
        open_topic(driver, view, title)
        assert get_page_text(view).startswith(expected)
    view.figure_pane.repaint()
    driver.click(view.step_bar.back_button)
    assert get_page_text(view).startswith("E. Skipped: it is within ABDE.")
    select_items(driver, open_topic(driver, view, "Closure").field, consequent="AD")
    assert get_page_text(view).startswith("t(AD) = 135 and i(135) = ABDE.")
    topic = open_topic(driver, view, "Generalized itemset")
    select_items(driver, topic.field, "AD", "C")
    assert "= 4 − 2 − 2 + 1 = 1." in get_page_text(view) and "C, not A, not D" in topic.field.toolTip()
    topic.chart.repaint()
    topic = open_topic(driver, view, "Rules of an itemset")
    select_items(driver, topic.field, consequent="ABDE")
    assert get_page_text(view).startswith("5 of the 14 rules of ABDE reach a confidence of 90%.")
    driver.replace_text(topic.confidence_edit, "70")
    assert get_page_text(view).startswith("The confidence must be from 0 to 1")
    driver.replace_text(topic.confidence_edit, "3/4")
    assert get_page_text(view).startswith("11 of the 14 rules")
    driver.click_link(view.document_view.browser, "Is it listed?")
    assert get_page_text(view).startswith("It is listed")


def test_large_data_gets_a_limit_in_each_search_topic(driver):
    view = run_and_show_view(driver, make_basket_data(["AB"] * 5001), "FPGrowth")
    for title in (*SEARCH_TITLES, "Closure"):
        open_topic(driver, view, title)
        assert "and the data has 5,001" in get_page_text(view) and not view.step_bar.isVisible()


def test_class_rules_and_markup_are_shown_in_each_search_topic(driver):
    view = run_and_show_view(driver, make_basket_data([["<b>x</b>", "a&amp;b"]] * 3), "Apriori -A")
    for title in SEARCH_TITLES:
        open_topic(driver, view, title)
        assert "{<b>x</b>, a&amp;b" in get_page_text(view) and "have a class label" in get_page_text(view)


def test_group_chart_moves_above_the_page_in_a_narrow_window(driver, window):
    view = run_and_show_view(driver, load_sample("hdtv"))
    topic = open_topic(driver, view, "Simpson's paradox")
    select_items(driver, view.rule_bar.field, ["hdtv=yes"], ["exercise-machine=yes"])
    window.resize(800, 600)
    driver.wait_until_idle()
    assert topic.chart.isVisible() and view.document_view.width() == view.figure_pane.width()


def test_earlier_figure_stays_hidden_after_a_topic_without_a_page(driver):
    view = run_and_show_view(driver, NINE_BASKETS, "AllRules -M 2 -C 70%")
    tree_chart = open_topic(driver, view, "FP-tree").chart
    open_topic(driver, view, "Practice")
    open_topic(driver, view, "Maximal itemsets")
    assert not tree_chart.isVisible()
    open_topic(driver, view, "FP-tree")
    assert tree_chart.isVisible()


def test_all_rules_is_explained_without_cycles_or_ranks(driver):
    view = run_and_show_view(driver, NINE_BASKETS, "AllRules -M 20% -C 70%")
    assert view.topic_list.isRowHidden([topic.title for topic in view.topics].index("Cycles"))
    topic = open_topic(driver, view, "Large itemsets")
    assert "at least 2 of the 9 rows" in get_page_text(view)
    driver.select_combo_item(topic.level_box, "L(4): 0")
    assert "cycle" not in get_page_text(view)
    open_topic(driver, view, "Why not listed?")
    assert "Minimum confidence Passes" in get_page_text(view)
    assert "Among the best" not in get_page_text(view)


def test_tidset_has_separators_unless_the_items_are_letters(driver):
    view = run_and_show_view(driver, NINE_BASKETS, "AllRules -M 2 -C 70%")
    open_topic(driver, view, "Closure")
    assert get_page_text(view).startswith("t(I1, I5) = {1, 8} and i(1, 8) = {I1, I2, I5}.")
