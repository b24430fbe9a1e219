import re

import pytest
from helpers.gui_data import CONTACT_LENSES
from helpers.gui_driver import find_visible_widget, get_column_texts, map_plot_point
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QLabel, QTableView, QToolTip

from assoclab.core import associate, load
from assoclab.core.associators.support_descent import Cycle
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog


def test_contact_lenses_lab_from_welcome_page_to_rules(driver, window):
    driver.click(window.welcome.sample_cards["contact-lenses"])
    attribute_table = window.preprocess.attribute_list.findChild(QTableView)
    for row, expected_counts in enumerate(([8, 8, 8], [12, 12], [12, 12], [12, 12], [5, 4, 15])):
        driver.click_cell(attribute_table, row)
        assert list(map(int, get_column_texts(window.preprocess.details.table, 2))) == expected_counts
        assert "Nominal" in [label.text() for label in window.preprocess.details.findChildren(QLabel)]

    driver.click_tab(window.tabs, "Associate")
    tab = window.associate
    driver.click(tab.scheme_field.choose_button)
    chooser = find_visible_widget(SchemeChooser)
    driver.replace_text(chooser.search_field, "apriori")
    driver.click_cell(chooser.list_widget, 1)
    driver.click(tab.scheme_field.text_button)
    dialog = find_visible_widget(PropertyDialog)
    driver.click(dialog.form.editors["outputItemSets"].control)
    driver.click(dialog.ok_button)
    driver.click(tab.start_button, wait=False)
    output = tab.views.output
    assert output.pane.toPlainText().startswith("=== Run information ===")
    assert "Best rules" not in output.pane.toPlainText()
    driver.wait_until_idle()

    text = output.pane.toPlainText()
    assert text == associate(load(CONTACT_LENSES), "Apriori -I").report()
    assert "Minimum support: 0.2 (5 instances)" in text
    assert "age=presbyopic contact-lenses=none 6\n" in text
    assert " 1. tear-prod-rate=reduced 12 ==> contact-lenses=none 12    <conf:(1)> lift:(1.6)" in text
    assert output.log.toPlainText().count("Cycle ") == 16
    assert re.search(r"Finished in ([1-9]\d* ms|[1-9]\d*\.\d\d s): 10 rules$", output.log.toPlainText())
    assert [len(chart.cycles) for chart in output.charts] == [16, 16]
    assert tab.result_list.item(0).text().split("\n")[1:] == ["10 rules, contact-lenses", "outputItemSets"]
    assert not tab.advice_banner.isVisible()


def test_cycle_chart_tooltip_describes_the_cycle_under_the_pointer(driver, qtbot):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    chart = tab.views.output.charts[0]
    point = map_plot_point(chart, 16, 5)
    qtbot.mouseMove(chart.viewport(), point)
    tooltip_event = QHelpEvent(QEvent.Type.ToolTip, point, chart.mapToGlobal(point))
    assert QApplication.sendEvent(chart.viewport(), tooltip_event)
    assert tooltip_event.isAccepted()
    assert "Support 0.2, count 5\nL(1): 11\nL(2): 21\nL(3): 6\nRules: 10" in QToolTip.text()
    chart.show_cycles([Cycle(1, 0.95, 23, (2**70,), 10, has_more_rules=True, row_count=24)], 10)
    assert chart.tooltip_provider(1, 5).endswith(f"L(1): {2**70:,}\nRules: 10 or more")


@pytest.mark.parametrize("title", ["Rules", "Itemsets", "Plots", "By hand"])
def test_view_opens_and_survives_deletion_of_its_result(driver, title):
    tab = driver.open_in_associate(CONTACT_LENSES)
    record = driver.run_associator()
    driver.click_tab(tab.views, title)
    assert tab.views.get_view(title).isVisible()
    tab.delete_records([record])
    driver.wait_until_idle()
    assert tab.selection.result is None
