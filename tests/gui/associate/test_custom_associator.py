"""An associator that is defined in its own module runs in the window once it is registered."""

import pytest
from helpers.example_associator import MostFrequentLabel, register_example_associators
from helpers.gui_data import CONTACT_LENSES
from helpers.gui_driver import (
    GuiDriver,
    find_visible_widget,
    find_visible_widgets,
    get_active_dialog,
    get_column_texts,
)

from assoclab.core import associate, load
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.gui.associate.views.plots.view import PlotsView
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.widgets.chart import Chart
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog


@pytest.fixture(autouse=True)
def example_associators():
    with register_example_associators():
        yield


def choose_and_run(driver: GuiDriver, name, option_label, option_text) -> RunRecord:
    """Select the associator `name` in the chooser, set one option in its dialog, and click Start."""
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.click(tab.scheme_field.choose_button)
    entries = find_visible_widget(SchemeChooser).list_widget
    driver.click_cell(entries, [text.strip() for text in get_column_texts(entries, 0)].index(name))
    driver.click(tab.scheme_field.text_button)
    driver.replace_text(find_visible_widget(PropertyDialog).form.editors[option_label].control, option_text)
    driver.click_button("OK")
    return driver.run_associator()


def get_visible_view_titles(driver: GuiDriver):
    views = driver.window.associate.views
    return [views.tabText(index) for index in range(views.count()) if views.isTabVisible(index)]


def test_model_without_rules_itemsets_or_cycles_is_shown_as_its_report(driver):
    choose_and_run(driver, "MostFrequentLabel", "minCount", "13")
    tab = driver.window.associate
    report = tab.views.output.pane.toPlainText()
    assert report == associate(load(CONTACT_LENSES), MostFrequentLabel(min_count=13)).report()
    assert "Most frequent labels:\ncontact-lenses: none\n" in report
    assert "1 label, contact-lenses" in tab.result_list.item(0).text()
    assert get_visible_view_titles(driver) == ["Output"]
    assert not find_visible_widgets(Chart)
    assert not tab.advice_banner.isVisible()
    assert get_active_dialog() is None


def test_model_without_rules_can_be_saved_but_not_compared(driver, tmp_path):
    record = choose_and_run(driver, "MostFrequentLabel", "minCount", "1")
    driver.run_associator()
    driver.click(driver.window.associate.menu_button)
    actions = get_active_dialog().actions()
    assert [action.text() for action in actions if not action.isEnabled()] == ["Compare with..."]
    driver.trigger_menu_action("Save result buffer")
    driver.choose_file(tmp_path / "report.txt")
    assert (tmp_path / "report.txt").read_text("utf-8") == record.result.report()
    driver.click(driver.window.associate.menu_button)
    driver.trigger_menu_action("Export lab record")
    driver.click_button("Save...")
    driver.choose_file(tmp_path / "record.html")
    assert "Most frequent labels:" in (tmp_path / "record.html").read_text("utf-8")


def test_model_with_only_rules_gets_the_rule_views_and_topics(driver):
    choose_and_run(driver, "SingleItemRules", "numRules", "3")
    assert get_visible_view_titles(driver) == ["Output", "Rules", "Plots", "By hand"]
    rules_view: RulesView = driver.show_view("Rules")
    assert get_column_texts(rules_view.table, "Confidence") == ["1.0000"] * 3
    plots_view: PlotsView = driver.show_view("Plots")
    assert plots_view.caption.text().startswith("3 rules")
    by_hand_view: ByHandView = driver.show_view("By hand")
    topics = by_hand_view.topic_list
    titles = [title for row, title in enumerate(get_column_texts(topics, 0)) if not topics.isRowHidden(row)]
    assert titles == ["Options", "One rule", "Redundant rules", "Simpson's paradox", "Calculator"]
    driver.click_cell(topics, get_column_texts(topics, 0).index("One rule"))
    driver.click_link(by_hand_view.document_view.browser, "12")
    assert find_visible_widget(RowsDialog).table.model().rowCount() == 12


def test_visible_views_follow_the_selected_result(driver):
    all_titles = ["Output", "Rules", "Itemsets", "Plots", "By hand"]
    choose_and_run(driver, "MostFrequentLabel", "minCount", "1")
    tab = driver.window.associate
    driver.run_associator("Apriori")
    for title in all_titles:
        assert driver.show_view(title).isVisible()
    driver.click_cell(tab.result_list, 0)
    assert get_visible_view_titles(driver) == ["Output"]
    assert tab.views.output.pane.isVisible()
    tab.delete_records(list(tab.result_list.records))
    driver.run_associator("Apriori")
    assert get_visible_view_titles(driver) == all_titles
