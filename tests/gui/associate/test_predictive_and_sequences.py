"""PredictiveApriori and GeneralizedSequentialPatterns in the window."""

from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS, write_arff
from helpers.gui_driver import find_visible_widget, get_column_texts
from helpers.oracle import make_basket_data

from assoclab.gui.associate.views.by_hand.accuracy_topic import AccuracyTopic
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog

GSP = "GeneralizedSequentialPatterns"


def test_accuracy_is_in_the_table_the_plots_and_by_hand_only_for_predictive_apriori(driver):
    driver.open_in_associate(SAMPLE_PATHS["weather.nominal"])
    driver.run_associator("PredictiveApriori -N 10")
    table = driver.show_view("Rules").table
    assert get_column_texts(table, "Accuracy")[0] == "0.95323"
    driver.click_header(table, "Accuracy")
    driver.wait_until_idle()
    accuracies = list(map(float, get_column_texts(table, "Accuracy")))
    assert accuracies in (sorted(accuracies), sorted(accuracies, reverse=True))

    by_hand = driver.show_view("By hand")
    driver.click_cell(by_hand.topic_list, by_hand.topics.index(by_hand.get_topic(AccuracyTopic)))
    driver.wait_until_idle()
    assert "On new rows, expect 0.95323" in by_hand.document_view.browser.toPlainText()

    plots = driver.show_view("Plots")
    driver.select_combo_item(plots.y_box, "Accuracy")
    driver.wait_until_idle()
    assert round(plots.scatter.scatter_data.y.max(), 5) == 0.95323

    driver.run_associator("Apriori")
    assert driver.show_view("Plots").y_box.currentText() == "Confidence"
    assert plots.y_box.findText("Accuracy") == -1
    assert "Accuracy" not in [column.title for column in driver.show_view("Rules").table.array_model.columns]


def test_pattern_of_the_sample_opens_its_sequences(driver):
    driver.open_in_associate(SAMPLE_PATHS["purchases-made-up"])
    model = driver.run_associator(GSP).model
    view = driver.show_view("Patterns")
    row = get_column_texts(view.table, "Pattern").index("<{product=phone} {product=case}>")
    driver.click_cell(view.table, row)
    driver.click_button(f"Sequences ({model.patterns.counts[row]})", view)
    driver.wait_until_idle()
    table = find_visible_widget(RowsDialog).table
    assert len(set(get_column_texts(table, "customer"))) == model.patterns.counts[row]


def test_banner_offers_to_replace_missing_values(driver, tmp_path):
    tab = driver.open_in_associate(write_arff(tmp_path, {"id": "{s}", "item": "{a,b,c}"}, ["sa", "s?"]))
    driver.set_associator(GSP)
    assert not tab.start_button.isEnabled()
    driver.click_button("Replace missing values", tab)
    driver.wait_until_idle()
    assert driver.run_associator().model.outcome == "2 patterns"


def test_too_many_attributes_block_start(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.set_associator("PredictiveApriori")
    assert tab.start_button.isEnabled()
    driver.open_dataset(make_basket_data([range(1024)]))
    assert not tab.start_button.isEnabled()
