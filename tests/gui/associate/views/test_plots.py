from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers.gui_data import VIEW_SIZE, mine_contact_lenses
from helpers.gui_driver import GuiDriver, map_plot_point
from helpers.rule_factories import SPECIAL_LABELS, make_random_dataset, sample_rules
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from assoclab.core import associate
from assoclab.core.analysis.filtering import RuleFilter
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.plots.color_scale import UNDEFINED_BAND, ColorScale
from assoclab.gui.associate.views.plots.item_graph import ItemNode
from assoclab.gui.associate.views.plots.matrix import GroupKey
from assoclab.gui.associate.views.plots.plot_data import MAX_POINTS, ScatterData, ScatterKeys
from assoclab.gui.associate.views.plots.view import PlotsView
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.associate.views.shared.canvas import Canvas
from assoclab.gui.associate.views.shared.quantities import QUANTITIES

SCATTER, MATRIX, NETWORK, ITEM_GRAPH = range(4)
MANY_RULES_SCHEME = "Apriori -N 500 -C 0.3 -M 0.1"


@pytest.fixture
def view(driver, selection) -> PlotsView:
    return driver.show_widget(PlotsView(selection), VIEW_SIZE)


def click_plot_point(driver: GuiDriver, chart, x, y):
    driver.click(chart.viewport(), map_plot_point(chart, x, y))


def click_region(driver: GuiDriver, chart: Canvas, key):
    center = chart.regions[key].center()
    click_plot_point(driver, chart, center.x(), center.y())
    chart.repaint()


def drag_in_plot(driver: GuiDriver, chart, start, end, modifier=Qt.KeyboardModifier.NoModifier):
    """Drag with the left button between the data coordinates `start` and `end`."""
    first, last = map_plot_point(chart, *start), map_plot_point(chart, *end)
    QTest.mousePress(chart.viewport(), Qt.MouseButton.LeftButton, modifier, first)
    for point in ((first + last) / 2, last):
        # pyqtgraph drops mouse movements that are less than 10 ms apart.
        driver.run_event_loop(15)
        QTest.mouseMove(chart.viewport(), point)
    QTest.mouseRelease(chart.viewport(), Qt.MouseButton.LeftButton, modifier, last)
    driver.wait_until_idle()


def show_chart(driver: GuiDriver, view: PlotsView, chart_index) -> Canvas:
    """Switch `view` to the plot `chart_index`, and return its chart once it is painted."""
    driver.click(view.plot_type_bar.buttons[chart_index])
    view.current_chart.repaint()
    return view.current_chart


def test_scatter_has_rule_tooltips_and_shares_its_selection_with_the_table(driver, selection):
    table = driver.show_widget(RulesView(selection), VIEW_SIZE).table
    view = driver.show_widget(PlotsView(selection), VIEW_SIZE)
    tooltip = view.scatter.tooltip_provider(0.5, 1)
    assert tooltip == "1. tear-prod-rate=reduced ==> contact-lenses=none\nSupport 0.5, Confidence 1, Lift 1.6"
    assert view.scatter.tooltip_provider(0.4, 0.5) is None
    selected_indices = []
    for _ in range(5):
        click_plot_point(driver, view.scatter, 0.25, 1)
        selected_indices.append(table.current_source_index)
    assert selected_indices == [1, 2, 3, 4, 1]
    driver.press_key(Qt.Key.Key_Right, view.scatter)
    assert table.current_source_index == selection.selected_index == 2
    click_plot_point(driver, view.scatter, 0.4, 0.5)
    assert table.current_source_index is None


@pytest.mark.parametrize("chart_index", [MATRIX, NETWORK])
def test_matrix_and_network_have_a_tooltip_and_a_click_target_per_rule(driver, view, selection, chart_index):
    chart = show_chart(driver, view, chart_index)
    for rule in range(10):
        centre = chart.regions[rule].center()
        assert chart.tooltip_provider(centre.x(), centre.y()).startswith(
            f"{rule + 1}. {selection.rules.format_rule(rule)}\n"
        )
        click_plot_point(driver, chart, centre.x(), centre.y())
        assert selection.selected_index == chart.selected_index == rule


def test_matrix_cells_are_aligned_by_premise_and_consequent(driver, view, selection):
    cell_rects, rules = show_chart(driver, view, MATRIX).regions, selection.rules
    for first, second in combinations(range(10), 2):
        assert (cell_rects[first].top() == cell_rects[second].top()) == (
            rules.premises[first] == rules.premises[second]
        )
        assert (cell_rects[first].left() == cell_rects[second].left()) == (
            rules.consequents[first] == rules.consequents[second]
        )


def test_nodes_of_the_largest_network_do_not_overlap(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -N 100 -C 0.5"))
    view.rule_limit_box.setValue(view.rule_limit_box.maximum())
    chart = show_chart(driver, view, NETWORK)
    assert sum(isinstance(node, int) for node in chart.regions) == view.rule_limit_box.maximum()
    assert not any(first.intersects(second) for first, second in combinations(chart.regions.values(), 2))
    assert all(rect.height() >= chart.fontMetrics().height() for rect in chart.regions.values())


def test_plots_follow_the_filters_of_the_rules_view(driver, selection):
    rules_view = driver.show_widget(RulesView(selection), VIEW_SIZE)
    view = driver.show_widget(PlotsView(selection), VIEW_SIZE)
    driver.click(rules_view.hide_redundant_box)
    assert view.scatter.scatter_data.colored_rules.rule_indices.tolist() == [0, 5, 6, 9]
    assert view.caption.text().startswith("4 of 10 rules.")
    driver.replace_text(rules_view.search_edit, "nothing")
    assert view.scatter.message == "No rule passes the filters."
    assert not view.save_button.isEnabled()


def test_every_measure_can_be_an_axis_or_the_color(driver, view, selection):
    selection.set_result(mine_contact_lenses("Apriori -N 500 -C 0.6 -M 0.2"))
    for index, key in enumerate(QUANTITIES):
        view.y_box.setCurrentIndex(index)
        view.color_box.setCurrentIndex(index)
        driver.wait_until_idle()
        view.scatter.repaint()
        assert view.scatter.scatter_data.keys == ("support", key, key)
        assert len(view.scatter.point_indices) == len(view.scatter.scatter_data.x) > 0
    view.y_box.setCurrentText("Conviction (textbook)")
    driver.wait_until_idle()
    exact_rule_count = np.count_nonzero(selection.rules.premise_counts == selection.rules.support_counts)
    assert f"finite value: {exact_rule_count}." in view.caption.text()


@pytest.mark.parametrize("chart_index", [SCATTER, MATRIX, NETWORK, ITEM_GRAPH])
def test_chart_exports_as_png_and_as_svg_with_text_labels(driver, view, selection, tmp_path, chart_index):
    selection.set_result(associate(make_random_dataset(1, SPECIAL_LABELS), "Apriori -N 12 -C 0.3"))
    show_chart(driver, view, chart_index)
    for name in ("chart.png", "chart.svg"):
        driver.click(view.save_button)
        driver.choose_file(tmp_path / name)
    image = QImage(str(tmp_path / "chart.png"))
    pixels = np.frombuffer(image.constBits(), np.uint32)
    legend_colors = [color.rgba() for _, color in view.current_chart.header.legend_entries]
    assert np.isin(pixels, legend_colors).sum() > 3000
    svg_tree = ElementTree.parse(tmp_path / "chart.svg")
    texts = " ".join(svg_tree.getroot().itertext())
    assert not svg_tree.findall(".//{*}image")
    expected_labels = ("Confidence", "Lift") if chart_index == SCATTER else ("<b>x</b>", "日本語")
    assert all(label in texts for label in expected_labels)


def test_dense_scatter_is_downsampled_and_zooming_in_restores_the_points(driver, view, selection):
    rules = sample_rules(make_random_dataset(3, row_count=200))
    rules = rules.take(np.arange(3 * MAX_POINTS) % len(rules))
    scatter_data = ScatterData.from_rules(
        rules, np.arange(len(rules)), ScatterKeys("number", "confidence", "lift"), Progress()
    )
    point_indices, counts = scatter_data.sample_points(scatter_data.bounds)
    assert len(point_indices) < counts.sum() == len(rules)
    assert scatter_data.colored_rules.bands[point_indices].max() == scatter_data.colored_rules.bands.max()
    selection.set_rules(rules)
    driver.wait_until_idle()
    chart = view.scatter
    chart.plot.vb.setRange(xRange=(0.0499, chart.scatter_data.bounds.right), padding=0)
    visible_count = np.count_nonzero(rules.support_counts >= 10)
    assert 0 < visible_count < MAX_POINTS
    driver.wait_until(lambda: len(chart.point_indices) == visible_count)
    driver.press_key(Qt.Key.Key_0, chart)
    assert chart.plot.vb.viewRange()[0] == pytest.approx(chart.scatter_data.bounds[:2])


@pytest.mark.parametrize("spread", [1, 1e6])
def test_color_scale_uses_every_band_in_ascending_order(spread):
    values = np.r_[1 + spread * np.sort(np.random.default_rng(0).lognormal(size=200)), np.inf, np.nan]
    scale = ColorScale.from_values("Lift", values)
    bands = scale.assign_bands(values)
    assert (np.diff(bands[:-1]) >= 0).all()
    assert set(bands) == {UNDEFINED_BAND, 0, 1, 2, 3, 4}
    assert len({label for label, _ in scale.get_legend_entries()}) == 6


@pytest.mark.parametrize(
    "values", [[], [np.nan], [np.inf], [2.0] * 50_001 + [3.0], [1.0, 2, 3, 4, 5, np.inf]]
)
def test_legend_covers_empty_non_finite_and_near_constant_values(values):
    values = np.array(values)
    scale = ColorScale.from_values("Lift", values)
    legend_colors = {color.name() for _, color in scale.get_legend_entries()}
    assert {scale.get_color(band).name() for band in scale.assign_bands(values)} <= legend_colors


def test_coincident_points_all_show_their_colors(view):
    """Rules 6 to 9 have a lift of 2, and share their dot with rule 10, which has 4."""
    image, scale = view.scatter.render_image(), view.scatter.scatter_data.colored_rules.scale
    centre = map_plot_point(view.scatter, 5 / 24, 1) * 2
    pixel_colors = {
        image.pixelColor(centre.x() + x, centre.y() + y).name() for x in range(-9, 9) for y in range(-9, 9)
    }
    assert {scale.get_color(1).name(), scale.get_color(2).name()} <= pixel_colors


def test_dragged_region_filters_the_table_and_the_other_plots(driver, selection):
    table = driver.show_widget(RulesView(selection), VIEW_SIZE).table
    view = driver.show_widget(PlotsView(selection), VIEW_SIZE)
    selection.select_rule(2)
    drag_in_plot(driver, view.scatter, (0.3, 0.8), (0.23, 1.04))
    assert table.array_model.source_indices.tolist() == [1, 2, 3, 4]
    assert selection.selected_index == 2
    assert len(view.scatter.point_indices) == 10
    assert view.caption.text().startswith("4 of 10 rules. Filtered (plot region: Support from 0.2")
    assert all(
        len(str(bound)) <= 6 for condition in selection.region for bound in (condition.low, condition.high)
    )
    click_plot_point(driver, view.scatter, 0.5, 1)
    assert selection.selected_index is None
    assert show_chart(driver, view, MATRIX).colored_rules.rule_indices.tolist() == [1, 2, 3, 4]
    driver.click(view.clear_filters_button)
    assert len(table.array_model.source_indices) == 10


def test_empty_region_keeps_the_scatter_so_that_it_can_be_redrawn(driver, view, selection):
    drag_in_plot(driver, view.scatter, (0.3, 0.2), (0.4, 0.5))
    assert view.caption.text().startswith("0 of 10 rules.")
    drag_in_plot(driver, view.scatter, (0.45, 0.9), (0.6, 1.1))
    assert selection.visible_indices.tolist() == [0]


def test_region_works_from_the_keyboard_and_keeps_the_zoom(driver, view, selection):
    chart = view.scatter
    driver.press_key(Qt.Key.Key_Right, chart)
    driver.type_text("+++", chart)
    zoomed_range = chart.plot.vb.viewRange()
    driver.press_key(Qt.Key.Key_Space, chart)
    assert selection.visible_indices.tolist() == [0]
    driver.press_key(Qt.Key.Key_Backspace, chart)
    assert len(selection.visible_indices) == 10
    assert chart.plot.vb.viewRange() == zoomed_range
    drag_in_plot(driver, chart, (0.43, 0.9), (0.48, 0.9), Qt.KeyboardModifier.ShiftModifier)
    assert chart.plot.vb.viewRange()[0][0] < zoomed_range[0][0]
    assert selection.region == ()


@pytest.mark.parametrize("chart_index", [SCATTER, MATRIX, NETWORK, ITEM_GRAPH])
def test_every_plot_says_when_a_filter_is_on(driver, view, selection, chart_index):
    chart = show_chart(driver, view, chart_index)
    title = chart.header.title
    selection.set_filter(RuleFilter(text="soft"))
    driver.wait_until_idle()
    assert chart.header.title == f"{title} (filtered)"
    assert view.caption.text().startswith("5 of 10 rules. Filtered (")
    assert "soft" in view.caption.text()
    driver.click(view.clear_filters_button)
    assert chart.header.title == title
    assert not view.clear_filters_button.isVisible()


def test_grouped_matrix_has_every_rule_and_opens_groups_down_to_single_rules(driver, view, selection):
    selection.set_result(mine_contact_lenses(MANY_RULES_SCHEME))
    chart = show_chart(driver, view, MATRIX)
    cells, lifts = chart.matrix_data.cells, selection.rules.to_dict()["lift"]
    assert sum(len(cell.rule_indices) for cell in cells) == len(selection.rules) > 300
    assert chart.matrix_data.medians == pytest.approx([np.median(lifts[cell.rule_indices]) for cell in cells])
    assert all(chart.get_tooltip(key) for key in chart.regions)
    row = chart.matrix_data.groups.rows[-1]
    click_region(driver, chart, GroupKey(11, None))
    assert view.caption.text().startswith(f"{row.rule_count} of {len(selection.rules)} rules. In the group")
    driver.click(view.back_button)
    chart.repaint()
    assert not view.back_button.isVisible()
    while chart.matrix_data.has_groups:
        cell = max(chart.matrix_data.cells, key=lambda cell: len(cell.rule_indices))
        click_region(driver, chart, GroupKey(cell.row, cell.column))
        assert np.array_equal(chart.matrix_data.groups.rule_indices, cell.rule_indices)
    click_region(driver, chart, int(cell.rule_indices[-1]))
    assert selection.selected_index == cell.rule_indices[-1]
    selection.set_result(mine_contact_lenses())
    driver.wait_until_idle()
    assert view.caption.text() == "10 rules."


def test_enter_opens_the_selected_cell_and_backspace_closes_it(driver, view, selection):
    selection.set_result(mine_contact_lenses(MANY_RULES_SCHEME))
    chart = show_chart(driver, view, MATRIX)
    index, cell = next(pair for pair in enumerate(chart.matrix_data.cells) if len(pair[1].rule_indices) > 1)
    for _ in range(index + 1):
        driver.press_key(Qt.Key.Key_Right, chart)
    driver.press_key(Qt.Key.Key_Return, chart)
    assert np.array_equal(chart.matrix_data.groups.rule_indices, cell.rule_indices)
    driver.press_key(Qt.Key.Key_Backspace, chart)
    assert len(chart.matrix_data.groups.rule_indices) == len(selection.rules)


def test_item_graph_separates_the_two_prescriptions_of_the_lab(driver, view, selection):
    chart, items = show_chart(driver, view, ITEM_GRAPH), selection.rules.items
    soft, astigmatism, tear_rate = items.get_indices(
        ["contact-lenses=soft", "astigmatism=no", "tear-prod-rate=normal"]
    )
    assert [set(cluster) for cluster in chart.graph.clusters][1:] == [{soft, astigmatism, tear_rate}]
    assert "With astigmatism=no: Lift 2" in chart.get_tooltip(ItemNode(soft))
    middle = (chart.centers[soft] + chart.centers[tear_rate]) / 2
    assert "Together in 5 rows and in 4 of these rules" in chart.tooltip_provider(middle.x(), middle.y())
    click_plot_point(driver, chart, middle.x(), middle.y())
    assert selection.selected_index == 6


def test_labels_of_a_large_item_graph_do_not_overlap(driver, view, selection):
    data = make_random_dataset(0, {f"attribute {index}": "abcde" for index in range(20)}, 200)
    selection.set_result(associate(data, "AllRules -M 8 -C 20% -max-size 2"))
    view.item_limit_box.setValue(100)
    chart = show_chart(driver, view, ITEM_GRAPH)
    assert len(chart.regions) > 90
    assert not any(first.intersects(second) for first, second in combinations(chart.regions.values(), 2))
    assert all(chart.layer.rect().contains(box) for box in chart.regions.values())


@pytest.mark.parametrize("values", [[1.38, 1.39, 1.4], np.linspace(1.38, 1.4, 50)])
def test_nearly_equal_values_share_a_color_with_or_without_an_outlier(values):
    assert ColorScale.from_values("Lift", np.array(values)).labels == ("1.38 to 1.4",)
    values = np.r_[values, 4]
    bands = ColorScale.from_values("Lift", values).assign_bands(values)
    assert bands.tolist() == [0] * (len(values) - 1) + [1]


def test_narrow_range_uses_only_part_of_the_palette():
    narrow, wide = (ColorScale.from_values("Lift", np.array([1.38, high])) for high in (1.43, 3))
    assert (narrow.color_span, wide.color_span) == (1, 4)
    assert {narrow.get_color(0).name(), narrow.get_color(1).name()}.isdisjoint(
        {wide.get_color(0).name(), wide.get_color(1).name()}
    )


@pytest.mark.parametrize("seed", range(30))
def test_color_edges_have_two_digits_and_leave_no_band_empty(seed):
    rng = np.random.default_rng(seed)
    values = (
        rng.choice([0, -3, 7, 70]) + rng.lognormal(size=rng.integers(6, 99)) / 9
    ) * 10.0 ** rng.integers(-4, 5)
    scale = ColorScale.from_values("Lift", values)
    assert all(edge == float(f"{edge:.2g}") for edge in scale.edges)
    assert set(scale.assign_bands(values)) == set(range(len(scale.labels)))


def test_smallest_p_values_are_in_the_highest_band():
    values = np.r_[0, 1e-320, 10.0 ** np.arange(-200, 0, 10)]
    scale = ColorScale.from_values("Fisher p", values, is_p_value=True)
    bands = scale.assign_bands(values)
    assert (bands[0], bands[-1]) == (4, 0)
    assert scale.labels[4].startswith("under 1e-1")
