import pytest
from helpers.gui_driver import find_visible_widget, get_active_dialog, get_cell_texts, map_plot_point
from PySide6.QtCore import Qt

from assoclab.core.filters import Filter
from assoclab.gui import theme
from assoclab.gui.preprocess.overview import OverviewDialog
from assoclab.gui.preprocess.pattern_dialog import PatternDialog
from assoclab.gui.preprocess.scatter import ScatterDialog
from assoclab.gui.preprocess.summary_card import SummaryCard
from assoclab.gui.preprocess.tab import PreprocessTab
from assoclab.gui.widgets.chart import Chart
from assoclab.gui.widgets.tables.check_list import CHECK_COLUMN, NAME_COLUMN


def get_field_texts(box: SummaryCard):
    """Return the displayed value of each field of `box`, by field name."""
    return {name: label.text() for name, label in box.value_labels.items()}


def get_legend_labels(chart: Chart):
    return [name for name, _ in chart.header.legend_entries]


def test_nominal_attribute_shows_its_counts_by_class(driver, tab):
    driver.click_cell(tab.attribute_list.table, 1, NAME_COLUMN)
    assert get_field_texts(tab.relation_card) == {
        "Relation": "pets",
        "Attributes": "4",
        "Instances": "5",
        "Sum of weights": "5",
    }
    assert list(get_field_texts(tab.details.summary_card).values()) == [
        "kind",
        "Nominal",
        "0 (0%)",
        "3",
        "1 (20%)",
    ]
    assert get_cell_texts(tab.details.table) == [
        ["1", "cat", "2", "2"],
        ["2", "dog", "2", "2"],
        ["3", "鳥", "1", "1"],
    ]
    assert get_legend_labels(tab.chart_panel.chart) == ["yes", "no", "(missing)"]
    assert tab.chart_panel.chart.tooltip_provider(1, 0).split() == [
        "dog:",
        "2",
        "yes:",
        "1",
        "(missing):",
        "1",
    ]


def test_bars_are_painted_in_their_class_colors(driver, tab):
    driver.click_cell(tab.attribute_list.table, 1, NAME_COLUMN)
    chart = tab.chart_panel.chart
    image = chart.render_image(1)
    for height, class_index in ((0.5, 0), (1.5, 1)):
        point = map_plot_point(chart, 0, height)
        assert image.pixelColor(point).name() == theme.get_series_color(class_index).name()


def test_numeric_attribute_shows_its_statistics(driver, tab):
    driver.click_cell(tab.attribute_list.table, 2, NAME_COLUMN)
    assert get_field_texts(tab.details.summary_card)["Missing"] == "1 (20%)"
    assert dict(get_cell_texts(tab.details.table)) == {
        "Minimum": "3",
        "Maximum": "30.5",
        "Mean": "12.375",
        "StdDev": "12.737",
    }


def test_class_selection_survives_edits_but_not_a_new_file(driver, tab, open_arff_text):
    driver.select_combo_item(tab.chart_panel.class_box, "kind (Nom)")
    driver.click_cell(tab.attribute_list.table, 0, CHECK_COLUMN)
    driver.click(tab.attribute_list.remove_button)
    assert get_legend_labels(tab.chart_panel.chart) == ["cat", "dog", "鳥"]
    open_arff_text("@relation r\n@attribute kind {t}\n@attribute milk {t}\n@data\nt,?\n")
    assert (tab.chart_panel.class_box.currentText(), get_legend_labels(tab.chart_panel.chart)) == (
        "No class",
        [],
    )


def test_checked_attributes_are_removed_with_undo_and_redo(driver, tab, window):
    attribute_list = tab.attribute_list
    driver.click(attribute_list.all_button)
    assert not attribute_list.remove_button.isEnabled()
    driver.click(attribute_list.none_button)
    driver.click_cell(attribute_list.table, 1, NAME_COLUMN)
    driver.press_key(Qt.Key.Key_Space)
    driver.click_cell(attribute_list.table, 3, CHECK_COLUMN)
    driver.click(attribute_list.invert_button)
    driver.click(attribute_list.remove_button)
    assert attribute_list.model.names == ["kind", "tame"]
    assert window.workspace.data.relation == "pets-weka.filters.unsupervised.attribute.Remove-R1,3"
    driver.click(tab.undo_button)
    assert (len(attribute_list.model.names), get_field_texts(tab.details.summary_card)["Name"]) == (4, "tame")
    driver.click(tab.redo_button)
    assert attribute_list.model.names == ["kind", "tame"]


def test_pattern_checks_attributes_whose_whole_name_matches(driver, tab):
    driver.click(tab.attribute_list.pattern_button)
    dialog = find_visible_widget(PatternDialog)
    for pattern, expected_message in (("k(", "Not a regular expression"), ("ki", "No name matches")):
        driver.replace_text(dialog.field, pattern)
        assert expected_message in dialog.preview_label.text() and not dialog.ok_button.isEnabled()
    driver.replace_text(dialog.field, "ki.*")
    driver.click_button("OK")
    assert tab.attribute_list.model.checked_indices == {1, 2}


@pytest.mark.parametrize(
    ("scheme", "expected_message"),
    [("supervised.attribute.Discretize", "needs a class"), ("Remove -R 7", "the last is 4")],
)
def test_failing_filter_shows_an_error_and_changes_nothing(driver, tab, window, scheme, expected_message):
    driver.select_combo_item(tab.chart_panel.class_box, "No class")
    tab.filter_row.field.set_scheme(Filter.from_text(scheme))
    driver.click(tab.filter_row.apply_button)
    assert expected_message in get_active_dialog().text()
    assert not window.workspace.can_undo


def test_stopped_filter_leaves_the_data_unchanged(driver, tab, window):
    tab.filter_row.field.set_scheme(Filter.from_text("MultiFilter" + " -F Randomize" * 5000))
    driver.click(tab.filter_row.apply_button, wait=False)
    assert not tab.edit_button.isEnabled()
    driver.click(tab.filter_row.stop_button)
    assert tab.filter_row.apply_button.isEnabled() and not window.workspace.can_undo


def test_visualize_all_paginates_every_attribute(driver, open_arff_text):
    header = "".join(f"@attribute a{index} {{x,y}}\n" for index in range(14))
    tab: PreprocessTab = open_arff_text(f"@relation r\n{header}@data\n{','.join('xy' * 7)}\n")
    driver.click(tab.chart_panel.all_button)
    overview = find_visible_widget(OverviewDialog)

    def get_chart_titles():
        return [chart.header.title for chart in overview.charts if chart.isVisible()]

    driver.wait_until(lambda: get_chart_titles() == [f"a{index}" for index in range(12)])
    driver.click_button("Next")
    driver.wait_until(lambda: get_chart_titles() == ["a12", "a13"])
    assert get_legend_labels(overview.legend) == ["x", "y"]


def test_scatter_jitters_its_points_and_has_row_tooltips(driver, tab):
    driver.click_cell(tab.attribute_list.table, 1, NAME_COLUMN)
    driver.click(tab.chart_panel.scatter_button)
    scatter = find_visible_widget(ScatterDialog)
    assert scatter.points[0].round().tolist() == [0, 1, 2, 0, 1] != scatter.points[0].tolist()
    scatter.jitter.setValue(0)
    assert scatter.chart.tooltip_provider(1, 30.5) == "Row 2\nkind = dog\nkilos = 30.5\ntame = yes"
    assert scatter.caption.text() == "5 rows. 1 with a missing number cannot be drawn."


@pytest.mark.parametrize(
    "rows", ["", "?,?,?,?", "1e308,?,2020,a\n-1e308,?,2020,a", "1e-320,?,0001,a\n0,?,9999,b"]
)
def test_empty_and_extreme_columns_can_be_displayed(driver, open_arff_text, rows):
    header = "@attribute n numeric\n@attribute e {}\n@attribute d date yyyy\n@attribute s string"
    tab: PreprocessTab = open_arff_text(f"@relation r\n{header}\n@data\n{rows}\n")
    for index, name in enumerate("neds"):
        driver.click_cell(tab.attribute_list.table, index, NAME_COLUMN)
        assert (
            get_field_texts(tab.details.summary_card)["Name"]
            == tab.chart_panel.chart.distribution.column.attribute.name
            == name
        )
        assert not tab.grab().isNull()
        driver.click(tab.chart_panel.scatter_button)
        assert not get_active_dialog().grab().isNull()
        driver.click_button("Close")


def test_attribute_is_searched_and_removed_with_the_keyboard(driver, tab, window):
    driver.press_key(Qt.Key.Key_F, modifier=Qt.KeyboardModifier.ControlModifier)
    driver.type_text("KI")
    assert [row[NAME_COLUMN] for row in get_cell_texts(tab.attribute_list.table)] == ["kind", "kilos"]
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space):
        driver.press_key(key)
    assert get_field_texts(tab.details.summary_card)["Name"] == "kilos"
    driver.type_text("\t ")
    assert list(window.workspace.data.indices_by_name) == ["name <b>&</b>", "kind", "tame"]
    assert get_field_texts(tab.details.summary_card)["Name"] == "tame"
    assert len(get_cell_texts(tab.attribute_list.table)) == 3


def test_opening_other_data_clears_the_attribute_search(driver, tab, open_arff_text):
    driver.replace_text(tab.attribute_list.search_field, "no such name")
    open_arff_text("@relation r\n@attribute milk {t}\n@data\nt\n?\n?\n")
    assert get_field_texts(tab.details.summary_card)["Name"] == "milk"
    assert not tab.attribute_list.search_field.text()


def test_item_chart_includes_a_bar_for_missing_values(open_arff_text):
    tab: PreprocessTab = open_arff_text("@relation r\n@attribute milk {t}\n@data\nt\n?\n?\n")
    histogram = tab.chart_panel.chart.distribution
    assert (histogram.names, histogram.counts.sum(axis=1).tolist()) == (("t", "(missing)"), [1, 2])


def test_long_labels_with_a_common_prefix_keep_their_endings(open_arff_text):
    first_label, second_label = ("Agrees " * 80 + ending for ending in ("a little", "a lot"))
    tab: PreprocessTab = open_arff_text(
        f"@relation r\n@attribute a {{'{first_label}','{second_label}'}}\n@data\n'{first_label}'\n"
    )
    chart = tab.chart_panel.chart
    assert [text[-5:] for _, text in chart.plot.getAxis("bottom")._tickLevels[0]] == ["ittle", "a lot"]


@pytest.mark.parametrize(
    ("scheme", "expects_message"), [("StringToNominal", True), ("StringToNominal -R 1", False)]
)
def test_filter_without_effect_shows_a_status_message(driver, tab, window, scheme, expects_message):
    tab.filter_row.field.set_scheme(Filter.from_text(scheme))
    driver.click(tab.filter_row.apply_button)
    assert ("StringToNominal changed nothing" in window.status_bar.message_label.text()) == expects_message
