from collections.abc import Callable

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS
from helpers.gui_driver import GuiDriver, find_visible_widget, find_visible_widgets, get_active_dialog
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox, QPushButton

from assoclab.core import load
from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.associators.filtered import FilteredAssociator
from assoclab.core.associators.fpgrowth import FPGrowth
from assoclab.core.filters import Discretize, Filter, MultiFilter, Remove, RemoveWithValues
from assoclab.core.options import Scheme
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.configuration_dialog import ConfigurationDialog
from assoclab.gui.widgets.schemes.editors import IndicesEditor, NamesEditor, OptionEditor
from assoclab.gui.widgets.schemes.field import SchemeField
from assoclab.gui.widgets.schemes.name_picker import NamePicker
from assoclab.gui.widgets.schemes.nested_editors import ChainEditor
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog
from assoclab.gui.widgets.tables.check_list import TYPE_COLUMN


@pytest.fixture
def show_field(driver, workspace) -> Callable[[Scheme], SchemeField]:
    """A function that shows a field for a scheme, on the contact-lenses data."""
    workspace.open_dataset(load(CONTACT_LENSES), None, "Opened")

    def show_field(scheme) -> SchemeField:
        base_class = Associator if isinstance(scheme, Associator) else Filter
        return driver.show_widget(SchemeField(base_class, scheme, workspace))

    return show_field


def open_properties(driver: GuiDriver, field: SchemeField) -> tuple[PropertyDialog, dict[str, OptionEditor]]:
    """Click `field`, and return the dialog that opens and its editors by option label."""
    already_open = set(find_visible_widgets(PropertyDialog))
    driver.click(field.text_button)
    (dialog,) = set(find_visible_widgets(PropertyDialog)) - already_open
    return dialog, dialog.form.editors


def check_names(driver: GuiDriver, editor: IndicesEditor | NamesEditor, *rows):
    """Open the name picker of `editor`, check only `rows`, and accept."""
    driver.click(editor.pick_button)
    picker = find_visible_widget(NamePicker)
    if picker.check_list.none_button.isVisible():
        driver.click(picker.check_list.none_button)
    for row in rows:
        driver.click_cell(picker.check_list.table, row)
    driver.click(picker.ok_button)


def test_every_scheme_round_trips_through_its_dialog(driver, show_field):
    for scheme_class in Associator.get_members() + Filter.get_members():
        field: SchemeField = show_field(scheme_class())
        dialog, editors = open_properties(driver, field)
        assert (
            list(editors) == sorted(editors, key=str.lower) or not scheme_class.lists_options_alphabetically
        )
        driver.click(dialog.ok_button)
        assert get_active_dialog() is None
        assert field.scheme == scheme_class()


def test_min_metric_follows_the_metric_type_until_it_is_edited(driver, show_field):
    field: SchemeField = show_field(Apriori())
    dialog, editors = open_properties(driver, field)
    driver.press_key(Qt.Key.Key_Down, editors["metricType"].control)
    assert editors["minMetric"].control.text() == "1.1"
    driver.press_key(Qt.Key.Key_Up, editors["metricType"].control)
    driver.replace_text(editors["minMetric"].control, "1.5")
    assert not dialog.ok_button.isEnabled()
    driver.press_key(Qt.Key.Key_Down, editors["metricType"].control)
    assert "-T 1 -C 1.5 " in dialog.status_label.text()
    driver.click(dialog.ok_button)
    assert (field.scheme.metric, field.scheme.min_metric) == (1, 1.5)


@pytest.mark.parametrize(
    ("typed_text", "expected_value", "expected_hint"),
    [("20%", 0.2, "0.2 is 5 of 24"), ("0.0005", 0.0005, "is 1 of 24")],
)
def test_support_is_parsed_exactly_and_shown_as_a_row_count(
    driver, show_field, typed_text, expected_value, expected_hint
):
    field: SchemeField = show_field(Apriori())
    dialog, editors = open_properties(driver, field)
    driver.replace_text(editors["lowerBoundMinSupport"].control, typed_text)
    assert expected_hint in editors["lowerBoundMinSupport"].hint_label.text()
    driver.click(dialog.ok_button)
    assert field.scheme.lower_bound == expected_value


@pytest.mark.parametrize(
    ("label", "typed_text"),
    [
        ("minMetric", "90"),
        ("numRules", "abc"),
        ("numRules", ""),
        ("delta", "0"),
        ("lowerBoundMinSupport", "nan"),
    ],
)
def test_invalid_value_is_marked_and_disables_ok(driver, show_field, label, typed_text):
    field: SchemeField = show_field(Apriori())
    dialog, editors = open_properties(driver, field)
    driver.replace_text(editors[label].control, typed_text)
    invalid_labels = [
        name for name, editor in editors.items() if editor.control.property("role") == "invalid"
    ]
    assert invalid_labels == [label]
    assert label in dialog.status_label.text()
    driver.press_key(Qt.Key.Key_Return, editors[label].control)
    assert dialog.isVisible()
    assert not dialog.ok_button.isEnabled()
    driver.click(dialog.defaults_button)
    assert dialog.ok_button.isEnabled()


def test_cancel_leaves_the_scheme_unchanged(driver, show_field):
    field: SchemeField = show_field(Apriori())
    dialog, editors = open_properties(driver, field)
    driver.replace_text(editors["numRules"].control, "7")
    driver.click_button("Cancel", dialog)
    assert field.scheme == Apriori()


def test_attributes_and_labels_are_selected_by_name(driver, show_field):
    dialog, editors = open_properties(driver, show_field(RemoveWithValues()))
    check_names(driver, editors["attributeIndex"], 0)
    check_names(driver, editors["nominalIndices"], 0, 2)
    assert (dialog.form.scheme.attribute, dialog.form.scheme.labels) == ("age", "young,presbyopic")
    assert editors["nominalIndices"].hint_label.text() == "young, presbyopic"
    dialog, editors = open_properties(driver, show_field(FPGrowth()))
    check_names(driver, editors["rulesMustContain"], 0, 2)
    assert dialog.form.scheme.rules_contain == "age,astigmatism"


def test_nested_scheme_lists_the_attributes_after_filtering(driver, show_field):
    field: SchemeField = show_field(FilteredAssociator(Remove(attributes="1-2")))
    outer_dialog, editors = open_properties(driver, field)
    inner_dialog, inner_editors = open_properties(driver, editors["associator"].control)
    check_names(driver, inner_editors["classIndex"], 1)
    assert inner_editors["classIndex"].control.text() == "tear-prod-rate"
    driver.click(inner_dialog.ok_button)
    driver.click(outer_dialog.ok_button)
    assert field.scheme.associator == Apriori(class_index="tear-prod-rate")


def test_filter_chain_can_be_built_and_reordered(driver, show_field):
    dialog, editors = open_properties(driver, show_field(MultiFilter()))
    chain_editor: ChainEditor = editors["filters"]
    for name in ("remove", "discretize"):
        driver.click(chain_editor.add_button)
        search = find_visible_widget(SchemeChooser).search_field
        driver.replace_text(search, name)
        driver.press_key(Qt.Key.Key_Return, search)
    assert dialog.form.scheme.filters == (Remove(), Discretize())
    buttons = find_visible_widgets(QPushButton)
    driver.click(next(button for button in buttons if button.accessibleName() == "Move step 2 up"))
    assert dialog.form.scheme.filters == (Discretize(), Remove())


def test_options_round_trip_through_a_file_and_other_files_are_rejected(driver, show_field, tmp_path):
    dialog, _ = open_properties(driver, show_field(Apriori(num_rules=7)))
    driver.click(dialog.save_button)
    driver.choose_file(tmp_path / "options.txt")
    driver.click(dialog.defaults_button)
    driver.click(dialog.open_button)
    driver.choose_file(tmp_path / "options.txt")
    assert dialog.form.scheme == Apriori(num_rules=7)
    driver.click(dialog.open_button)
    driver.choose_file(SAMPLE_PATHS["hdtv"])
    assert "does not hold options for Apriori" in find_visible_widget(QMessageBox).text()
    assert dialog.form.scheme == Apriori(num_rules=7)


def test_configuration_can_be_entered_copied_and_restored_from_history(driver, show_field):
    field: SchemeField = show_field(Apriori())
    for text in ("-N 3", "Apriori –N 4"):
        driver.click(field.menu_button)
        driver.trigger_menu_action("Enter configuration")
        dialog = find_visible_widget(ConfigurationDialog)
        driver.replace_text(dialog.field, "Apriori -Q")
        assert not dialog.ok_button.isEnabled()
        dialog.field.setText(text)
        driver.click(dialog.ok_button)
    assert field.scheme == Apriori(num_rules=4)
    driver.click(field.menu_button)
    driver.trigger_menu_action("History", "Apriori -N 3")
    driver.click(field.menu_button)
    driver.trigger_menu_action("Copy configuration")
    assert Scheme.from_text(QApplication.clipboard().text()) == Apriori(num_rules=3)


def test_clicking_the_label_or_help_of_a_boolean_option_toggles_it(driver, show_field):
    dialog, editors = open_properties(driver, show_field(Apriori()))
    labels = {label.text(): label for label in dialog.form.findChildren(QLabel)}
    driver.click(labels["outputItemSets"])
    driver.click(labels[editors["verbose"].option.help])
    assert dialog.form.scheme == Apriori.from_text("Apriori -I -V")


def test_dialog_focuses_its_first_option_and_shows_all_help_text(driver, show_field):
    dialog, editors = open_properties(driver, show_field(Apriori()))
    assert dialog.focusWidget() is editors["car"].control
    for name in ("delta", "significanceLevel", "toStringDelimiters"):
        hint = editors[name].hint_label
        assert hint.text().endswith(editors[name].option.help)
        assert hint.wordWrap() and hint.height() >= hint.heightForWidth(hint.width())


def test_name_picker_shows_types_and_keeps_checked_names_during_a_search(driver, show_field, workspace):
    field: SchemeField = show_field(Discretize.from_text("unsupervised.attribute.Discretize -R 1"))
    workspace.open_dataset(load(SAMPLE_PATHS["weather.numeric"]), None, "Opened")
    _, editors = open_properties(driver, field)
    driver.click(editors["attributeIndices"].pick_button)
    picker = find_visible_widget(NamePicker)
    driver.type_text("HUM", picker.check_list.search_field)
    assert picker.check_list.model.index(0, TYPE_COLUMN).data() == "Numeric"
    driver.click(picker.check_list.all_button)
    driver.click(picker.ok_button)
    assert editors["attributeIndices"].get_value() == "outlook,humidity"


def test_class_index_hint_of_filtered_associator_names_the_last_attribute(driver, show_field):
    _, editors = open_properties(driver, show_field(FilteredAssociator()))
    assert editors["classIndex"].hint_label.text() == "contact-lenses"
