"""The Patterns and Tree views, through the main window."""

import csv
import json

import pytest
from helpers.gui_data import CONTACT_LENSES, write_arff
from helpers.gui_driver import find_visible_widget, get_cell_texts, get_column_texts, map_plot_point
from PySide6.QtCore import Qt

from assoclab.core.associators.base import Associator
from assoclab.gui.associate.views.patterns.tree_chart import MAX_DRAWN_NODES
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog

LAB_VIEWS = ["Output", "Rules", "Itemsets", "Plots", "By hand"]


def run_and_show(driver, scheme, view_title, path=CONTACT_LENSES):
    driver.open_in_associate(path)
    driver.run_associator(scheme)
    return driver.show_view(view_title)


def get_visible_titles(views):
    return [views.tabText(index) for index in range(views.count()) if views.isTabVisible(index)]


def test_every_result_has_only_its_own_views(driver):
    views = driver.open_in_associate(CONTACT_LENSES).views
    assert get_visible_titles(views) == LAB_VIEWS
    driver.run_associator("Tertius")
    assert get_visible_titles(views) == ["Output", "Patterns"]
    driver.run_associator("FilteredAssociator -F ReplaceMissingValues -W HotSpot")
    assert get_visible_titles(views) == ["Output", "Tree", "Patterns"]
    tree_view = driver.show_view("Tree")
    driver.run_associator("HotSpot -M 1")
    assert tree_view.isVisible()
    assert len(tree_view.chart.nodes) == 4
    driver.run_associator("Apriori")
    assert get_visible_titles(views) == LAB_VIEWS


def test_tertius_rule_opens_its_counterexamples(driver):
    view = run_and_show(driver, "Tertius", "Patterns")
    expected = ["2", "contact-lenses = none", "tear-prod-rate = reduced", "0.760597", "15", "3", "7.50"]
    assert get_cell_texts(view.table)[1] == expected
    driver.click_cell(view.table, 0, 1)
    assert not view.selected_pattern_bar.buttons[0].isEnabled()
    driver.click_cell(view.table, 1, 1)
    driver.click_button("Counterexamples (3)", view)
    rows = find_visible_widget(RowsDialog).table
    assert get_column_texts(rows, "No.") == ["16", "18", "24"]
    assert {tuple(row[1:3]) for row in get_cell_texts(rows)} == {("none", "normal")}


def test_export_has_the_filtered_rules_in_the_sorted_order(driver, tmp_path):
    view = run_and_show(driver, "Tertius", "Patterns")
    driver.replace_text(view.search_edit, "HARD astig")
    driver.click_header(view.table, "Observed counterexamples")
    driver.click_header(view.table, "Observed counterexamples")
    assert get_column_texts(view.table, "No.") == ["12", "6"]
    assert view.summary_label.text() == "2 of 17 rules"
    driver.click(view.export_button)
    driver.choose_file(path := tmp_path / "rules.csv")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [row["body"] for row in rows] == get_column_texts(view.table, "Body")
    assert [row["counterexamples"] for row in rows] == ["0", "2"]
    driver.replace_text(view.search_edit, "")
    driver.click_header(view.table, "Head")
    assert get_column_texts(view.table, "Head") == sorted(get_column_texts(view.table, "Head"))


def test_run_without_rules_says_what_to_change(driver):
    view = run_and_show(driver, "Tertius -C 0.99", "Patterns")
    assert view.table.placeholder_text.startswith("This run found no rules. Lower confirmationThreshold")
    assert not view.export_button.isEnabled()


def test_tree_node_opens_its_rows_by_mouse_and_keyboard(driver, tmp_path):
    view = run_and_show(driver, "HotSpot", "Tree")
    center = view.chart.regions[2].center()
    driver.click(view.chart.viewport(), map_plot_point(view.chart, center.x(), center.y()))
    dialog = find_visible_widget(RowsDialog)
    assert dialog.heading.text() == "Rows with astigmatism = no and tear-prod-rate = normal"
    assert get_column_texts(dialog.table, "contact-lenses").count("soft") == 5
    assert dialog.summary.text() == "6 of 24 rows"
    driver.click_button("Close", dialog)
    driver.press_key(Qt.Key.Key_Down, view.chart)
    driver.press_key(Qt.Key.Key_Return, view.chart)
    assert find_visible_widget(RowsDialog).summary.text() == "3 of 24 rows"
    driver.click_button("Close", find_visible_widget(RowsDialog))
    driver.click(view.export_button)
    driver.choose_file(path := tmp_path / "segments.json")
    segment = json.loads(path.read_text())[2]
    assert (segment["segment"], segment["count"]) == (["astigmatism = no", "tear-prod-rate = normal"], 5)


def test_large_tree_is_drawn_in_part_without_overlaps(driver, tmp_path):
    rows = [[*(row >> bit & 1 for bit in range(7)), row] for row in range(128)]
    path = write_arff(tmp_path, {f"bit{bit}": "{0,1}" for bit in range(7)} | {"y": "numeric"}, rows)
    view = run_and_show(driver, "HotSpot -direct -M 20 -S 1", "Tree", path)
    boxes = list(view.chart.regions.values())
    assert len(boxes) == MAX_DRAWN_NODES < len(view.chart.nodes)
    assert not any(box.intersects(other) for index, box in enumerate(boxes) for other in boxes[:index])
    assert "Patterns lists them all" in view.summary_label.text()


@pytest.mark.parametrize(
    ("scheme", "expected_text"),
    [("Tertius", "'x' is numeric; 's' is a string."), ("HotSpot", ": 's' is a string.")],
)
def test_banner_names_the_unsupported_attributes(driver, tmp_path, scheme, expected_text):
    tab = driver.open_in_associate(write_arff(tmp_path, {"x": "numeric", "s": "string"}, [[1, "a"]]))
    driver.set_associator(scheme)
    assert tab.compatibility_banner.label.text().endswith(expected_text)
    assert not tab.start_button.isEnabled()


def test_chooser_has_a_summary_line_under_every_associator(driver):
    driver.click(driver.open_in_associate(CONTACT_LENSES).scheme_field.choose_button)
    entries = find_visible_widget(SchemeChooser).list_widget
    items = {entries.item(row).text().strip(): entries.item(row) for row in range(entries.count())}
    for member in Associator.get_members():
        item = items[member.get_short_name()]
        assert item.data(Qt.ItemDataRole.AccessibleDescriptionRole) == member.get_description()[0]
        assert entries.visualItemRect(item).height() >= 2 * entries.fontMetrics().height()
