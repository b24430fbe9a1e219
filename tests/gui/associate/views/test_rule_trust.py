import json

import pytest
from helpers.gui_data import VIEW_SIZE, mine_contact_lenses, write_text_file
from helpers.gui_driver import find_visible_widget, get_active_dialog, get_cell_texts, get_column_texts
from helpers.sample_runs import load_sample
from PySide6.QtCore import Qt

from assoclab.core import associate, load, mine_rules
from assoclab.core.analysis.filtering import RangeCondition
from assoclab.core.filters import Filter
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
from assoclab.core.project.edit_steps import EditStep
from assoclab.core.project.steps import apply_filter_step, make_load_step
from assoclab.gui.associate.views.rules.evaluation_dialog import EvaluationDialog, HoldoutDialog
from assoclab.gui.associate.views.rules.suggestion_dialog import SuggestionDialog
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.associate.views.shared.item_picker import CONSEQUENT


@pytest.fixture
def view(driver, selection) -> RulesView:
    return driver.show_widget(RulesView(selection), VIEW_SIZE)


def trigger_action(driver, button, text):
    next(action for action in button.menu().actions() if action.text() == text).trigger()
    driver.wait_until_idle()


def get_numbers(table):
    return list(map(int, get_column_texts(table, "No.")))


def test_significance_filter_keeps_the_rules_that_pass_the_correction(driver, view):
    assert get_column_texts(view.table, "Fisher p")[:2] == ["1.7e-04", "0.0372"]
    trigger_action(driver, view.add_filter_button, "By significance")
    assert get_numbers(view.table) == [1]
    (condition_row,) = view.conditions_panel.condition_rows
    driver.select_combo_item(condition_row.correction_box, "Benjamini-Hochberg")
    driver.select_combo_item(condition_row.alpha_box, "0.1%")
    assert view.selection.describe_filters() == ["significant (Benjamini-Hochberg, 0.1%)"]
    assert "chance" in view.table.placeholder_text


def test_item_can_be_excluded_and_mirror_pairs_folded(driver, selection, view):
    trigger_action(driver, view.add_filter_button, "Exclude item")
    view.conditions_panel.condition_rows[0].item_box.setCurrentText("contact-lenses=soft")
    driver.wait_until_idle()
    assert get_numbers(view.table) == [1, 2, 3, 4, 5]
    selection.set_result(mine_rules(load([["a", "b"], ["a", "b"], ["a"], ["c"]]), 0.5, 0.5))
    driver.click(view.fold_mirrors_box)
    titles = "Premise", "Confidence", "Mirror conf."
    assert [get_column_texts(view.table, title) for title in titles] == [["b"], ["1.0000"], ["0.6667"]]
    driver.click(view.fold_mirrors_box)
    assert get_numbers(view.table) == [1, 2]
    assert titles[-1] not in [column.title for column in view.table.array_model.columns]


def test_region_filters_before_the_view_exists_and_combines_with_its_filters(driver, selection):
    selection.set_region((RangeCondition("lift", 2, 5),))
    driver.wait_until_idle()
    view = driver.show_widget(RulesView(selection), VIEW_SIZE)
    assert get_numbers(view.table) == [6, 7, 8, 9, 10]
    assert view.region_label.text().endswith("Lift from 2 to 5")
    driver.click(view.hide_redundant_box)
    assert (get_numbers(view.table), selection.indices_before_region.tolist()) == ([6, 7, 10], [0, 5, 6, 9])
    assert selection.describe_filters() == ["redundant rules hidden", "plot region: Lift from 2 to 5"]
    driver.click(view.clear_region_button)
    assert (get_numbers(view.table), view.region_label.isVisible()) == ([1, 6, 7, 10], False)
    driver.replace_text(view.search_edit, "soft")
    selection.clear_filters()
    driver.wait_until_idle()
    assert (len(get_numbers(view.table)), view.search_edit.text(), selection.describe_filters()) == (
        10,
        "",
        [],
    )


def test_lift_below_1_is_marked_and_decimals_are_aligned(driver, selection, view):
    selection.set_result(associate(load_sample("tea-coffee"), "Apriori -C 0.7"))
    model, lifts = view.table.array_model, get_column_texts(view.table, "Lift")
    section = [column.title for column in model.columns].index("Lift")
    icons = [model.index(row, section).data(Qt.ItemDataRole.DecorationRole) for row in range(len(lifts))]
    assert [icon is not None for icon in icons] == [float(lift) < 1 for lift in lifts] != [False] * 4
    for title in ("Support", "Confidence", "Lift", "Leverage"):
        assert len({len(text.partition(".")[2]) for text in get_column_texts(view.table, title)}) == 1


def test_long_list_gets_taller_rows_only_while_its_items_need_them(driver, selection, view):
    view.resize(900, 560)
    selection.set_result(mine_contact_lenses("AllRules -M 1 -C 0.5"))
    long_rule = 300 + int(selection.rules.premises.sizes[300:].argmax())
    selection.select_rule(long_rule)
    table = view.table
    assert table.rowHeight(long_rule) > table.single_row_height
    assert table.rowViewportPosition(long_rule) + table.rowHeight(long_rule) <= table.viewport().height()
    selection.set_result(mine_rules(load([list("abcdefghijklmnop"), ["z"]]), 0.5, max_size=2))
    assert view.table.rowHeight(0) == view.table.rowHeight(150) == view.table.single_row_height


def test_suggestions_follow_the_ticked_items(driver, selection, view):
    selection.set_result(mine_rules(load([["tea", "<b>&"]] * 3 + [["tea", "milk"], ["beer"]]), 0.2, 0.2))
    trigger_action(driver, view.apply_button, "Suggest items for a basket...")
    dialog = find_visible_widget(SuggestionDialog)
    assert dialog.table.placeholder_text == "Tick the items in the basket."
    driver.click_cell(dialog.picker, 0, CONSEQUENT)
    assert [row[:3] for row in get_cell_texts(dialog.table)] == [
        ["<b>&", "tea", "0.7500"],
        ["milk", "tea", "0.2500"],
    ]


def test_holdout_rows_are_not_mined(driver, selection, view, tmp_path):
    selection.set_result(mine_rules(load([["a", "b"]] * 7 + [["a"], ["a"], ["c"]]), 0.5, 0.5))
    trigger_action(driver, view.apply_button, "Test on held-out rows...")
    dialog = find_visible_widget(HoldoutDialog)
    driver.select_combo_item(dialog.order_box, "of the rows, from the end")
    assert dialog.row_count_label.text() == "Mined from 7 rows, tested on 3 rows"
    assert get_column_texts(dialog.table, "Confidence") == ["1.0000", "1.0000"]
    driver.click_header(dialog.table, "Confidence (test)")
    assert get_column_texts(dialog.table, "Confidence (test)") == ["0.0000", "n/a"]
    assert dialog.banner.label.text().endswith("items: b.")
    driver.click(dialog.export_button)
    driver.choose_file(tmp_path / "tested.json")
    rules = json.loads((tmp_path / "tested.json").read_text())
    assert [(rule["premise"], rule["test_confidence"]) for rule in rules] == [(["a=t"], 0), (["b=t"], None)]
    dialog.percent_box.setValue(1)
    driver.wait_until_idle()
    assert "no rows" in dialog.banner.label.text() and not dialog.export_button.isEnabled()


def test_holdout_repeats_the_filters_and_suggestions_unfold_mirror_pairs(driver, selection, view):
    selection.set_result(mine_rules(load([["a", "b", "c"]] * 10), 0.5, max_size=2))
    trigger_action(driver, view.add_filter_button, "Exclude item")
    view.conditions_panel.condition_rows[0].item_box.setCurrentText("a")
    driver.click(view.fold_mirrors_box)
    trigger_action(driver, view.apply_button, "Test on held-out rows...")
    assert [row[1:3] for row in get_cell_texts(find_visible_widget(HoldoutDialog).table)] == [["c", "b"]]
    get_active_dialog().reject()
    trigger_action(driver, view.apply_button, "Suggest items for a basket...")
    dialog = find_visible_widget(SuggestionDialog)
    driver.click_cell(dialog.picker, 1, CONSEQUENT)
    assert [row[:2] for row in get_cell_texts(dialog.table)] == [["c", "b"]]


def test_other_file_gets_the_same_steps_and_the_same_bins(driver, selection, view, tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute y {low,high}\n@data\n"
    data = load(write_text_file(tmp_path / "first.arff", header + "0,low\n1,low\n9,high\n10,high\n99,low\n"))
    steps = [make_load_step(data, "first.arff", ImportOptions())]
    for text in ('SubsetByExpression -E "ATT1 < 50"', "Discretize -B 2"):
        data, step = apply_filter_step(data, Filter.from_text(text), Progress())
        steps.append(step)
    # An edit of rows cannot be repeated on another file, and must not prevent the test.
    steps.append(EditStep("Sorted the rows", has_row_edits=True))
    selection.set_result(associate(data), tuple(steps))
    driver.replace_text(view.search_edit, "x= ==> high")
    other_path = write_text_file(tmp_path / "second.arff", header + "6,high\n7,low\n4,low\n70,high\n")
    for choice, confidence in (("Prepare it the same way", "0.5000"), ("Use it as it is", "0.6667")):
        trigger_action(driver, view.apply_button, "Test on another file...")
        driver.choose_file(other_path)
        driver.click_button(choice, get_active_dialog())
        dialog = find_visible_widget(EvaluationDialog)
        assert get_numbers(dialog.table) == get_numbers(view.table)
        assert get_column_texts(dialog.table, "Confidence (test)") == [confidence]
        dialog.reject()


def test_unreadable_file_shows_its_error(driver, view, tmp_path):
    trigger_action(driver, view.apply_button, "Test on another file...")
    driver.choose_file(write_text_file(tmp_path / "bad.arff", "@relation r\n@attribute\n"))
    dialog = find_visible_widget(EvaluationDialog)
    assert (dialog.banner.property("tone"), dialog.export_button.isEnabled()) == ("error", False)
