import csv

import pytest
from helpers.gui_data import VIEW_SIZE, mine_contact_lenses
from helpers.gui_driver import GuiDriver, find_visible_widget, get_active_dialog, get_column_texts
from helpers.oracle import make_basket_data
from helpers.rule_factories import SPECIAL_LABELS, make_random_dataset
from helpers.textbook_data import SIX_BASKETS
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from assoclab.core import associate
from assoclab.core.associators.support_descent import CycleModel
from assoclab.gui.associate.views.itemsets.itemset_dialog import ItemsetDialog
from assoclab.gui.associate.views.itemsets.lattice import LatticeChart
from assoclab.gui.associate.views.itemsets.view import ItemsetsView
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog


@pytest.fixture
def view(driver, selection) -> ItemsetsView:
    return driver.show_widget(ItemsetsView(selection), VIEW_SIZE)


def get_kind_counts(view: ItemsetsView, row):
    """Return the frequent, closed, maximal and non-derivable counts in `row`: a size, or 0 for the total."""
    return [view.count_table.item(row, kind).text() for kind in range(4)]


def click_node(driver: GuiDriver, chart: LatticeChart, itemset):
    point = chart.layer.mapToScene(chart.regions[itemset].center())
    driver.click(chart.viewport(), chart.mapFromScene(point))


def test_each_kind_is_counted_and_clicking_a_count_lists_its_itemsets(driver, view):
    assert get_kind_counts(view, 0) == ["38", "30", "15", "33"]
    assert [get_kind_counts(view, size)[0] for size in (1, 2, 3)] == ["11", "21", "6"]
    assert not view.count_table.horizontalScrollBar().isVisible()
    driver.click_cell(view.count_table, 1, 2)
    assert (view.kind_box.currentData(), view.size_box.currentText()) == ("maximal", "Size 1")
    assert get_column_texts(view.table, "Itemset") == ["age=young"]
    assert get_column_texts(view.table, "Count") == ["8"]


def test_list_can_be_searched_sorted_and_exported(driver, view, tmp_path):
    driver.replace_text(view.search_edit, "none reduced")
    driver.click_header(view.table, "Support")
    assert get_column_texts(view.table, "Count") == ["12", "6", "6", "6", "6"]
    assert get_column_texts(view.table, "Support")[:2] == ["0.5000", "0.2500"]
    driver.click(view.export_button)
    driver.choose_file(tmp_path / "itemsets")
    with (tmp_path / "itemsets.csv").open() as file:
        assert [row["itemset"] for row in csv.DictReader(file)] == get_column_texts(view.table, "Itemset")


def test_selected_itemset_opens_its_rows_and_its_explanation(driver, view):
    driver.click_cell(view.table, 0)
    driver.click(view.rows_button)
    assert get_column_texts(find_visible_widget(RowsDialog).table, "age") == ["young"] * 8
    get_active_dialog().reject()
    driver.click(view.explain_button)
    assert isinstance(get_active_dialog(), ItemsetDialog)


def test_lattice_marks_closed_and_maximal_itemsets(driver, view, selection, tmp_path):
    selection.set_result(associate(SIX_BASKETS, "FPGrowth -S -M 0.5"))
    driver.click(view.mode_bar.buttons[1])
    chart, lattice = view.lattice_chart, view.lattice_chart.lattice
    chart.repaint()
    node_names = {
        node: "".join(sorted(lattice.items.get_name(item)[0] for item in node)) for node in chart.regions
    }
    assert (len(node_names), len(lattice.counts)) == (31, 19)
    assert {node_names[node] for node in lattice.border} == {"AC", "CD"}
    assert {node_names[node] for node in lattice.kinds["maximal"]} == {"BCE", "ABDE"}
    closed_names = {node_names[node] for node in lattice.kinds["closed"]}
    assert closed_names == {"B", "BC", "BD", "BE", "ABE", "BCE", "ABDE"}
    itemset = next(node for node in node_names if node_names[node] == "BCE")
    click_node(driver, chart, itemset)
    assert view.selected_itemset == itemset
    assert chart.get_tooltip(itemset).endswith("3 rows, closed, maximal")
    driver.press_key(Qt.Key.Key_Down, chart)
    assert view.selected_itemset not in (itemset, None)
    driver.click(view.save_button)
    driver.choose_file(tmp_path / "lattice.svg")
    assert ">Maximal<" in (tmp_path / "lattice.svg").read_text()


def test_lattice_shows_row_numbers_and_can_omit_infrequent_itemsets(driver, view, selection, tmp_path):
    selection.set_result(associate(make_basket_data(["abc", "abcd", "bce", "acde", "de"]), "AllRules -M 2"))
    driver.click(view.mode_bar.buttons[1])
    assert get_kind_counts(view, 0)[:3] == ["14", "9", "4"]
    chart = view.lattice_chart
    assert chart.get_tooltip((0, 4)) == "a, e\n1 row, infrequent, on the border"
    driver.press_key(Qt.Key.Key_Space, view.row_numbers_box)
    driver.press_key(Qt.Key.Key_Space, view.infrequent_box)
    chart.save_image(tmp_path / "lattice.svg")
    assert len(chart.regions) == 14 and ">245<" in (tmp_path / "lattice.svg").read_text("utf-8")


def test_lowering_the_minimum_count_shows_the_flood_and_leaves_the_run_alone(driver, view, selection):
    baskets = ["ABCDEFGH", "ABCDE", "ABCDE", "ABCDE", "F", "G", "H"]
    selection.set_result(associate(make_basket_data(baskets), "AllRules -M 50% -max-consequent-size 1"))
    driver.wait_until_idle()
    assert get_kind_counts(view, 0)[0] == "31"
    control = view.support_control
    driver.press_key(Qt.Key.Key_Home, control.slider)
    assert get_kind_counts(view, 0)[0] == "255" and len(get_column_texts(view.table, "Itemset")) == 255
    driver.press_key(Qt.Key.Key_End, control.slider)
    assert view.table.placeholder_text == "No itemset is in 7 or more rows."
    driver.click(control.reset_button)
    assert get_kind_counts(view, 0)[0] == "31" and selection.model.min_count == 4


def test_lattice_is_drawn_for_class_association_rules(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -A -N 5"))
    driver.click(view.mode_bar.buttons[1])
    view.lattice_chart.repaint()
    assert len(view.lattice_chart.lattice.counts) == len(get_column_texts(view.table, "Itemset")) > 0
    assert set(view.lattice_chart.lattice.counts) < set(view.lattice_chart.regions)


def test_too_many_itemsets_show_a_message_and_other_kinds_are_still_listed(driver, view, selection):
    data = make_basket_data(["ABCDEFGHIJKLMNOPQRSTUVW"] * 3)
    selection.set_result(associate(data, "FPGrowth -N 1 -C 1 -I 2"))
    driver.click(view.mode_bar.buttons[1])
    assert view.lattice_chart.message.startswith("There are 276 frequent itemsets.")
    driver.click(view.mode_bar.buttons[0])
    selection.set_result(associate(data, "Apriori -T 1 -C 2 -M 0.9"))
    driver.wait_until_idle()
    assert get_kind_counts(view, 0) == ["8,388,607", "1", "1", "23"]
    assert "8,388,607 itemsets, which is more than can be listed" in view.table.placeholder_text
    assert get_active_dialog() is None
    driver.click_cell(view.count_table, 0, 1)
    assert get_column_texts(view.table, "Size") == ["23"]


def test_stopped_counting_resumes_when_the_view_is_shown_again(driver, view, selection):
    selection.set_result(mine_contact_lenses())
    assert view.stop_button.isVisible()
    view.stop_button.click()
    driver.wait_until_idle()
    view.hide()
    view.show()
    driver.click_cell(view.count_table, 0, 1)
    assert get_kind_counts(view, 0) == ["38", "30", "15", "33"]
    assert len(get_column_texts(view.table, "Itemset")) == 30
    assert not view.stop_button.isVisible()


def test_markup_in_labels_is_escaped(driver, view, selection, tmp_path):
    selection.set_result(associate(make_random_dataset(1, SPECIAL_LABELS), "Apriori"))
    driver.replace_text(view.search_edit, "<b>")
    driver.click_cell(view.table, 0)
    assert view.label.text() == "=1+1=<b>x</b>"
    assert {label.textFormat() for label in view.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    driver.click(view.mode_bar.buttons[1])
    view.lattice_chart.save_image(tmp_path / "lattice.svg")
    assert "=1+1=&lt;b&gt;x&lt;/b&gt;" in (tmp_path / "lattice.svg").read_text("utf-8")


def test_run_without_itemsets_shows_a_message(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -M 0.9"))
    assert view.table.placeholder_text == "This run found no itemsets."
    driver.click(view.mode_bar.buttons[1])
    assert view.lattice_chart.message == "This run found no itemsets."


def test_summary_relates_class_itemset_sizes_to_report_levels(driver, view, selection):
    assert "L(1)" not in view.summary_label.text()
    selection.set_result(associate(selection.result.data, "Apriori -A"))
    driver.wait_until_idle()
    assert "size 2 is the output's L(1)" in view.summary_label.text()
    model: CycleModel = selection.result.model
    assert view.count_table.item(2, 0).text() == str(model.cycles[-1].itemset_counts[0])
