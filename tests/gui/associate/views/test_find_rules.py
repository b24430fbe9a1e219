import random
from dataclasses import replace

import pytest
from helpers.gui_data import VIEW_SIZE, mine_contact_lenses
from helpers.gui_driver import GuiDriver, find_visible_widget, get_active_dialog, get_column_texts
from helpers.oracle import make_basket_data
from helpers.rule_factories import make_dataset, make_random_dataset, sample_rules
from PySide6.QtCore import Qt

from assoclab.core import associate
from assoclab.core.mining.metrics import Metric
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.rules.search_dialog import RuleSearchDialog
from assoclab.gui.associate.views.rules.search_request import RuleSearchRequest
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.associate.views.shared.item_picker import CONSEQUENT, PREMISE


@pytest.fixture
def view(driver, selection) -> RulesView:
    return driver.show_widget(RulesView(selection), VIEW_SIZE)


def make_garden_dataset():
    """Return 100 plants with 12 near-constant traits, which dominate the best rules. Only trees are woody."""
    rng = random.Random(4)
    labels = {f"trait{number}": ("no", "yes") for number in range(12)}
    labels |= {"woody": ("no", "yes"), "kind": ("herb", "fern", "tree", "moss")}
    kinds = [0] * 45 + [1] * 22 + [2] * 30 + [3] * 3
    rows = [[*(int(rng.random() < 0.93) for _ in range(12)), int(kind == 2), kind] for kind in kinds]
    return make_dataset(labels, rows, "garden")


def check_item(driver: GuiDriver, dialog: RuleSearchDialog, name, column):
    """Click the item `name` in `column` (PREMISE or CONSEQUENT), which must not need scrolling."""
    model = dialog.picker.item_model
    row = [model.items.get_name(item) for item in model.visible_items].index(name)
    driver.click_cell(dialog.picker, row, column, scroll=False)


def open_find_dialog(driver: GuiDriver, view: RulesView) -> RuleSearchDialog:
    driver.click(view.find_button)
    return find_visible_widget(RuleSearchDialog)


def test_best_rules_for_a_class_are_found_in_six_clicks(driver, window):
    window.resize(1366, 768)
    driver.open_dataset(make_garden_dataset())
    driver.click_tab(window.tabs, "Associate")
    driver.click(window.associate.start_button)
    view: RulesView = driver.show_view("Rules")
    assert not any("kind=tree" in text for text in get_column_texts(view.table, "Consequent"))
    dialog = open_find_dialog(driver, view)
    check_item(driver, dialog, "kind=tree", CONSEQUENT)
    driver.click(dialog.find_button)
    assert driver.click_count == 6
    assert get_column_texts(view.table, "Consequent") == ["kind=tree"] * 20
    first_row = [get_column_texts(view.table, title)[0] for title in ("Premise", "Count", "Confidence")]
    assert first_row == ["woody=yes", "30", "1.0000"]
    assert "not the run's output" in view.search_banner.label.text()
    driver.click(view.search_banner.buttons[1])
    assert view.selection.rules is view.selection.result.model.rules
    assert len(get_column_texts(view.table, "No.")) == 10
    assert not view.search_banner.isVisible()


def test_item_below_the_minimum_support_of_the_run_has_rules(driver, view, selection):
    selection.set_result(associate(make_garden_dataset(), "Apriori"))
    dialog = open_find_dialog(driver, view)
    check_item(driver, dialog, "kind=moss", PREMISE)
    assert dialog.min_count_box.value() == 2
    driver.click(dialog.find_button)
    assert ["kind=moss" in text for text in get_column_texts(view.table, "Premise")] == [True] * 20


def test_run_without_rules_can_be_searched_with_the_keyboard(driver, view, selection):
    selection.set_result(associate(make_basket_data(["AB", "AB", "AC", "B", "C", "C"]), "FPGrowth"))
    assert view.table.placeholder_text == "This run found no rules."
    dialog = open_find_dialog(driver, view)
    driver.replace_text(dialog.search_edit, "b")
    driver.press_key(Qt.Key.Key_Down, dialog.search_edit)
    driver.press_key(Qt.Key.Key_Space, dialog.picker)
    driver.press_key(Qt.Key.Key_Return, dialog.picker)
    assert get_column_texts(view.table, "Premise") == ["A"]
    assert get_column_texts(view.table, "Confidence") == ["0.6667"]


def test_search_ignores_class_constraint_and_keeps_a_typed_min_count(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -A"))
    dialog = open_find_dialog(driver, view)
    dialog.min_count_box.setValue(5)
    check_item(driver, dialog, "astigmatism=no", CONSEQUENT)
    assert dialog.min_count_box.value() == 5
    driver.click(dialog.find_button)
    assert get_column_texts(view.table, "Premise")[0] == "contact-lenses=soft"
    assert min(map(int, get_column_texts(view.table, "Count"))) == 5


def test_search_is_disabled_for_items_that_never_occur_together(driver, view):
    dialog = open_find_dialog(driver, view)
    assert not dialog.find_button.isEnabled()
    check_item(driver, dialog, "contact-lenses=soft", PREMISE)
    check_item(driver, dialog, "contact-lenses=hard", CONSEQUENT)
    assert not dialog.find_button.isEnabled()
    assert dialog.row_count_label.text() == "No row has all the ticked items."


def test_empty_search_can_be_edited_and_is_cleared_with_its_result(driver, view, selection):
    dialog = open_find_dialog(driver, view)
    check_item(driver, dialog, "contact-lenses=hard", CONSEQUENT)
    dialog.min_count_box.setValue(9)
    driver.click(dialog.find_button)
    assert view.search_banner.label.text().startswith(
        "There is no rule with the consequent contact-lenses=hard"
    )
    driver.click(view.search_banner.buttons[0])
    dialog = find_visible_widget(RuleSearchDialog)
    assert (len(dialog.picker.get_checked_items(CONSEQUENT)), dialog.min_count_box.value()) == (1, 9)
    selection.set_result(mine_contact_lenses("Apriori -N 3"))
    assert get_active_dialog() is None
    assert not view.search_banner.isVisible()


@pytest.mark.parametrize("metric", Metric)
def test_search_returns_the_top_rules_of_an_exhaustive_enumeration(metric):
    data = make_random_dataset(int(metric))
    result, all_rules = associate(data, "Apriori -N 1 -U 0.2 -S 0.01"), sample_rules(data, fraction=1)
    item = int(all_rules.items.counts.argmax())
    for request, sides in (
        (RuleSearchRequest(premise=(item,)), all_rules.premises),
        (RuleSearchRequest(consequent=(item,), whole_consequent=False), all_rules.consequents),
    ):
        rules = replace(request, limit=15, metric=metric, min_count=3).find_rules(result.model, Progress())
        matching_indices = [
            index
            for index in range(len(all_rules))
            if item in sides[index] and all_rules.support_counts[index] >= 3
        ]
        expected = sorted(all_rules.compute_metric(metric)[matching_indices], reverse=True)[:15]
        assert rules.compute_metric(metric).tolist() == expected != []
