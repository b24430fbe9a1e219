"""The Plots view: four plots of the rules that pass the filters."""

from collections.abc import Callable
from typing import NamedTuple, override

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSpinBox, QStackedWidget

from assoclab.core.array_types import Int64Array
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.plots.item_graph import ItemGraphChart
from assoclab.gui.associate.views.plots.matrix import MatrixChart
from assoclab.gui.associate.views.plots.network import NetworkChart
from assoclab.gui.associate.views.plots.plot_data import (
    MAX_POINTS,
    ItemGraphData,
    MatrixData,
    NetworkData,
    ScatterData,
    ScatterKeys,
)
from assoclab.gui.associate.views.plots.rule_canvas import RuleCanvas
from assoclab.gui.associate.views.plots.scatter import ScatterChart
from assoclab.gui.associate.views.shared.canvas import bind_selection_keys, wrap_in_scroll_area
from assoclab.gui.associate.views.shared.quantities import create_quantity_box, offer_accuracy
from assoclab.gui.associate.views.shared.result_view import ResultView, format_visible_count
from assoclab.gui.associate.views.shared.selected_rule_bar import SelectedRuleBar
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.choice_bar import ChoiceBar
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row

_DEFAULT_KEYS = ScatterKeys("support", "confidence", "lift")
_MIN_SLOW_RULE_COUNT = 50_000
_FILTERED_SUFFIX = " (filtered)"


class _OpenGroup(NamedTuple):
    """A row, column or cell of the matrix that the user has opened."""

    name: str
    rule_indices: Int64Array


class PlotsView(ResultView):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(selection)
        self._runner = JobRunner(self)
        self._navigable_indices: Int64Array = np.zeros(0, np.int64)
        self._scatter_indices: Int64Array | None = None
        self._open_groups: list[_OpenGroup] = []
        self.scatter, self.matrix = ScatterChart(), MatrixChart()
        self.network, self.item_graph = NetworkChart(), ItemGraphChart()
        self.charts = self.scatter, self.matrix, self.network, self.item_graph
        self.plot_type_bar = ChoiceBar("Plot", ("Scatter", "Matrix", "Network", "Item graph"))
        self.x_box = create_quantity_box("Across", _DEFAULT_KEYS.x)
        self.y_box = create_quantity_box("Up", _DEFAULT_KEYS.y)
        self.color_box = create_quantity_box("Colour", _DEFAULT_KEYS.color)
        self.row_limit_box = QSpinBox(minimum=2, maximum=60, value=12)
        self.rule_limit_box = QSpinBox(minimum=1, maximum=60, value=12)
        self.item_limit_box = QSpinBox(minimum=2, maximum=100, value=40)
        self.caption = ElidedLabel(role="muted")
        self.selected_rule_bar = SelectedRuleBar(selection)
        self.back_button = make_button("Back", self._close_group, tooltip="Leave this group (Backspace)")
        self.clear_filters_button = make_button("Clear filters", selection.clear_filters)
        self.save_button = make_button(
            "Save chart...", lambda: self.current_chart.open_save_dialog(), tooltip="As PNG or SVG"
        )
        set_accessible_text(
            self.row_limit_box, "Rows", "If there are more premises, similar ones share a row."
        )
        set_accessible_text(
            self.rule_limit_box, "Top rules", "They are taken in the order of the Rules table."
        )
        set_accessible_text(self.item_limit_box, "Items", "The items with the strongest links are drawn.")
        self._build_layout()
        self._connect_signals()

    @property
    def current_chart(self) -> ScatterChart | RuleCanvas:
        return self.charts[self.plot_type_bar.current_index]

    @override
    def clear_state(self) -> None:
        self._runner.discard_job()
        self._navigable_indices, self._scatter_indices, self._open_groups = np.zeros(0, np.int64), None, []
        self.caption.setText("")
        self.save_button.setEnabled(False)
        for chart in self.charts:
            chart.show_message("")

    @override
    def refresh_content(self) -> None:
        chart, rules = self.current_chart, self.selection.rules
        self._update_controls()
        keys = ScatterKeys(*(box.currentData() for box in (self.x_box, self.y_box, self.color_box)))
        indices = (
            self.selection.indices_before_region if chart is self.scatter else self._get_plotted_indices()
        )
        if len(indices) >= _MIN_SLOW_RULE_COUNT and chart is not self.network:
            # Repainting the outdated chart would compete with the job for the GIL.
            chart.show_message("Drawing...")
            self.save_button.setEnabled(False)
        if not rules:
            chart.show_message(self.get_empty_message("rules"))
        elif not len(indices):
            chart.show_message("No rule passes the filters.")
            self._update_caption(0)
        elif chart is self.scatter:
            self._scatter_indices = indices
            self._start_drawing(
                lambda progress: _compute_scatter(rules, indices, keys, progress), self._show_scatter
            )
        elif chart is self.matrix:
            max_rows = self.row_limit_box.value()
            self._start_drawing(
                lambda progress: MatrixData.from_rules(rules, indices, keys.color, max_rows, progress),
                self._show_matrix,
            )
        elif chart is self.item_graph:
            max_items = self.item_limit_box.value()
            self._start_drawing(
                lambda progress: ItemGraphData.from_rules(rules, indices, max_items, progress),
                self._show_item_graph,
            )
        else:
            top_indices = indices[: self.rule_limit_box.value()]
            self._start_drawing(
                lambda _: NetworkData.from_rules(rules, top_indices, keys.color), self._show_network
            )

    def _start_drawing[T](self, compute: Callable[[Progress], T], show: Callable[[T], None]) -> None:
        self._runner.start_job(compute, show, on_cancelled=self._on_cancelled)

    def _on_cancelled(self) -> None:
        self.clear_state()
        self._update_controls()
        self.current_chart.show_message("Drawing was stopped.")

    def _get_plotted_indices(self) -> Int64Array:
        return self._open_groups[-1].rule_indices if self._open_groups else self.selection.visible_indices

    def _update_controls(self) -> None:
        chart = self.current_chart
        self._pages.setCurrentIndex(self.plot_type_bar.current_index)
        for panel_chart, panel in zip(self.charts, self._option_panels, strict=True):
            panel.setVisible(panel_chart is chart)
        self._color_panel.setVisible(chart is not self.item_graph)
        self.back_button.setVisible(bool(self._open_groups))
        self.clear_filters_button.setVisible(bool(self.selection.describe_filters()))
        for box, default_key in zip((self.x_box, self.y_box, self.color_box), _DEFAULT_KEYS, strict=True):
            offer_accuracy(box, self.selection.rules, default_key)

    def _move_selection(self, offset: int) -> None:
        """Select the drawn rule `offset` positions after the selected one, wrapping around."""
        selected_index, indices = self.selection.selected_index, self._navigable_indices
        if len(indices):
            matches = np.flatnonzero(indices == (-1 if selected_index is None else selected_index))
            self.selection.select_rule(
                int(indices[(matches[0] + offset) % len(indices) if len(matches) else 0])
            )

    def _activate_selection(self) -> None:
        if not (self.current_chart is self.matrix and self.matrix.open_selected_group()):
            self.selected_rule_bar.request_explanation()

    def _open_group(self, name: str, rule_indices: Int64Array) -> None:
        # While a job runs, the matrix on the screen is outdated.
        if not self._runner.is_busy:
            self._open_groups.append(_OpenGroup(name, rule_indices))
            self.refresh_content()

    def _close_group(self) -> None:
        if self._open_groups:
            self._open_groups.pop()
            self.matrix.setFocus()
            self.refresh_content()

    def _build_layout(self) -> None:
        self._option_panels = [
            make_panel(make_row(PlainLabel("X"), self.x_box, PlainLabel("Y"), self.y_box)),
            make_panel(make_row(self.back_button, PlainLabel("Rows"), self.row_limit_box)),
            make_panel(make_row(PlainLabel("Top rules"), self.rule_limit_box)),
            make_panel(make_row(PlainLabel("Items"), self.item_limit_box)),
        ]
        self._color_panel = make_panel(make_row(PlainLabel("Colour"), self.color_box))
        self._pages = QStackedWidget()
        for chart in self.charts:
            self._pages.addWidget(chart if chart is self.scatter else wrap_in_scroll_area(chart))
        for box in (self.x_box, self.y_box, self.color_box):
            box.setMinimumWidth(80)
        controls_row = make_row(self.plot_type_bar, None, *self._option_panels, self._color_panel)
        footer = make_row(self.caption, self.clear_filters_button, self.save_button, grow=self.caption)
        self.setLayout(
            make_column(controls_row, self._pages, self.selected_rule_bar, footer, grow=self._pages)
        )
        self._update_controls()

    def _connect_signals(self) -> None:
        selection = self.selection
        for signal in (selection.result_changed, selection.rules_changed, self.plot_type_bar.changed):
            signal.connect(self.invalidate_content)
        selection.visible_rules_changed.connect(self._on_visible_rules_changed)
        selection.selected_rule_changed.connect(self._sync_chart_selection)
        for limit_box in (self.row_limit_box, self.rule_limit_box, self.item_limit_box):
            limit_box.valueChanged.connect(self.refresh_content)
        for box in (self.x_box, self.y_box, self.color_box):
            box.currentIndexChanged.connect(self.refresh_content)
        for chart in self.charts:
            chart.rule_clicked.connect(selection.select_rule)
            bind_selection_keys(chart, self._move_selection, self._activate_selection)
        self.scatter.region_selected.connect(selection.set_region)
        self.matrix.group_opened.connect(self._open_group)
        back_shortcut = QShortcut(QKeySequence("Backspace"), self.matrix)
        back_shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        back_shortcut.activated.connect(self._close_group)

    def _on_visible_rules_changed(self) -> None:
        """Redraw the plot. If only the region has changed, the scatter plot keeps its points and its zoom."""
        data, indices = self.scatter.scatter_data, self._scatter_indices
        if data and indices is not None and np.array_equal(indices, self.selection.indices_before_region):
            self._update_controls()
            self._show_region(data)
        else:
            self.invalidate_content()

    def _sync_chart_selection(self) -> None:
        self.current_chart.select_rule(self.selection.selected_index)

    def _show_scatter(self, scatter_result: tuple[ScatterData, tuple[Int64Array, Int64Array]]) -> None:
        data = scatter_result[0]
        if len(data.x):
            self.scatter.show_scatter(*scatter_result)
        else:
            self.scatter.show_message("None of these rules has a finite value on both axes.")
        self._show_region(data)

    def _show_region(self, data: ScatterData) -> None:
        """Apply the selected region to the scatter plot of `data`, and update the caption."""
        selection = self.selection
        self.scatter.show_region(selection.region, selection.visible_indices)
        omitted_count = len(selection.indices_before_region) - len(data.x)
        notes = [f"Left out because they have no finite value: {omitted_count:,}."] if omitted_count else []
        if not selection.region:
            notes.append("Drag to select a region, scroll to zoom, and Shift+drag to move.")
        if len(data.x) > MAX_POINTS:
            notes.append("Close rules share a dot, in their highest colour.")
        indices = self.scatter.get_included_indices()
        self._on_chart_drawn(indices, len(indices), *notes)

    def _show_matrix(self, matrix: MatrixData) -> None:
        self.matrix.show_matrix(matrix)
        notes = []
        if self._open_groups:
            name = self._open_groups[-1].name
            notes.append(f"In the group {name}.")
            self.matrix.set_title(f"{self.matrix.header.title}, in one group")
        if matrix.has_groups:
            notes.append(
                "A row of similar premises is named by its typical items. Click a cell or label to open it."
            )
        self._on_chart_drawn(matrix.colored_rules.rule_indices, len(matrix.groups.rule_indices), *notes)

    def _show_item_graph(self, data: ItemGraphData) -> None:
        graph, notes = data.graph, []
        if graph.links:
            self.item_graph.show_graph(data)
            item_text = format_visible_count(len(graph.rule_counts), graph.total_item_count, "item")
            notes.append(f"{item_text}, in {format_count(len(graph.clusters), 'cluster')}.")
            notes.append("Linked items are in a rule together, and have a lift above 1.")
        else:
            self.item_graph.show_message("No two items that are in a rule together have a lift above 1.")
        indices = np.array(list(dict.fromkeys(data.colored_rules.rule_indices.tolist())), np.int64)
        self._on_chart_drawn(indices, len(self.selection.visible_indices), *notes)

    def _show_network(self, network: NetworkData) -> None:
        self.network.show_network(network)
        indices = network.colored_rules.rule_indices
        self._on_chart_drawn(indices, len(indices), "Point at a rule or an item to follow its links.")

    def _on_chart_drawn(self, navigable_indices: Int64Array, rule_count: int, *notes: str) -> None:
        """Update the title and controls for a chart of `rule_count` rules.

        The arrow keys move through `navigable_indices`. `notes` are appended to the caption.
        """
        chart = self.current_chart
        if title := chart.header.title.removesuffix(_FILTERED_SUFFIX):
            chart.set_title(title + _FILTERED_SUFFIX if self.selection.describe_filters() else title)
        self._update_caption(rule_count, *notes)
        self.save_button.setEnabled(not chart.message)
        self._navigable_indices = navigable_indices
        self._sync_chart_selection()

    def _update_caption(self, rule_count: int, *notes: str) -> None:
        """Set the caption to the number of plotted rules, the filters that are on, and `notes`."""
        rules, filters = self.selection.rules, self.selection.describe_filters()
        assert rules
        text = format_visible_count(rule_count, len(rules), "rule")
        if self.selection.has_search_rules:
            text += " from Find rules about"
        filter_notes = [f"Filtered ({'; '.join(filters)})."] if filters else []
        self.caption.setText(" ".join([f"{text}.", *filter_notes, *notes]))
        theme.set_role(self.caption, "" if filters else "muted")


def _compute_scatter(
    rules: Rules, indices: Int64Array, keys: ScatterKeys, progress: Progress
) -> tuple[ScatterData, tuple[Int64Array, Int64Array]]:
    """Return the scatter data of rules `indices`, and the points to draw at its full range."""
    data = ScatterData.from_rules(rules, indices, keys, progress)
    progress.raise_if_cancelled()
    return data, data.sample_points(data.bounds)
