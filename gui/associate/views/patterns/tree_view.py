"""The Tree view: the drawn tree of a TreeModel, whose nodes open their rows."""

from typing import override

from assoclab.core.associators.pattern_table import PatternTable, TreeModel
from assoclab.core.exports import ITEMSET_FORMATS, export_patterns
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.patterns.selected_pattern_bar import SelectedPatternBar
from assoclab.gui.associate.views.patterns.tree_chart import TreeChart
from assoclab.gui.associate.views.shared.canvas import bind_selection_keys, wrap_in_scroll_area
from assoclab.gui.associate.views.shared.result_view import ResultView, prompt_export
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_button, make_column, make_row


class TreeView(ResultView):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(selection)
        self._patterns: PatternTable | None = None
        self.chart = TreeChart()
        self._scroll_area = wrap_in_scroll_area(self.chart)
        self.selected_pattern_bar = bar = SelectedPatternBar(previous_widget=self.chart)
        self.summary_label = ElidedLabel(role="muted")
        self.save_button = make_button("Save chart...", self.chart.open_save_dialog)
        self.export_button = make_button(
            "Export...", self._export_patterns, tooltip="Save the nodes as a table"
        )
        footer = make_row(self.summary_label, self.save_button, self.export_button, grow=self.summary_label)
        self.setLayout(make_column(self._scroll_area, bar, footer, grow=self._scroll_area))
        selection.result_changed.connect(self.invalidate_content)
        self.chart.node_selected.connect(bar.select_pattern)
        self.chart.node_clicked.connect(bar.show_first_rows)
        bind_selection_keys(self.chart, self._move_selection, bar.show_first_rows)

    @override
    def clear_state(self) -> None:
        self._patterns = None
        self.selected_pattern_bar.set_table(None)
        self.summary_label.setText("")
        self.chart.set_title("Tree")
        self.chart.show_message("")

    @override
    def refresh_content(self) -> None:
        model = self.selection.get_model(TreeModel)
        self.save_button.setEnabled(model is not None)
        self.export_button.setEnabled(model is not None)
        if not model:
            self.chart.show_message("The tree of a finished run appears here.")
            return
        self._patterns = patterns = model.make_table()
        self.selected_pattern_bar.set_table(patterns)
        self.chart.set_title(model.tree_title)
        self.chart.show_tree(model.list_nodes())
        summary = "Each branch adds one test. Click a node to open its rows."
        if len(patterns) == 1:
            summary = patterns.empty_advice
        elif (drawn_count := len(self.chart.grid_positions)) < len(patterns):
            summary = f"The top {drawn_count} of {len(patterns):,} nodes are drawn. Patterns lists them all."
        self.summary_label.setText(summary)

    def _move_selection(self, offset: int) -> None:
        self.chart.move_selection(offset)
        if box := self.chart.regions.get(self.chart.selected_index):
            center = self.chart.mapFromScene(self.chart.layer.mapToScene(box.center()))
            self._scroll_area.ensureVisible(center.x(), center.y(), int(box.width() / 2), int(box.height()))

    def _export_patterns(self) -> None:
        patterns = self._patterns
        assert patterns
        prompt_export(
            self,
            f"{patterns.noun}s",
            ITEMSET_FORMATS,
            lambda path, progress: export_patterns(patterns, path, progress),
        )
