"""The FP-tree topic, with its choice of the order of items that have equal counts."""

from functools import partial
from itertools import pairwise
from typing import override

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from assoclab.core.explain.pages.fp_tree import FpTreeFigure, build_fp_tree_page
from assoclab.core.explain.traces.database import MAX_ROWS
from assoclab.core.explain.traces.fp_growth import FpGrowthTrace, TieOrder, TieRule
from assoclab.gui.associate.views.by_hand.search_topics import SearchTopic
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.labels import format_menu_text, set_accessible_text
from assoclab.gui.widgets.layouts import make_button
lazy from assoclab.gui.associate.views.by_hand.fp_tree_chart import FpTreeChart


class FpTreeTopic(SearchTopic[FpGrowthTrace]):
    title = "FP-tree"
    question = "How is the FP-tree built and mined?"
    max_rows = MAX_ROWS
    chart: FpTreeChart | None = None

    @override
    def create_controls(self) -> None:
        super().create_controls()
        self._tie_order: TieOrder = TieRule.NAME
        self.tie_menu, self.tie_button = QMenu(self), QPushButton()
        self.tie_menu.aboutToShow.connect(self._fill_tie_menu)
        self.tie_button.setMenu(self.tie_menu)
        set_accessible_text(
            self.tie_button, "Ties", "The order of items with equal counts. Books differ in it."
        )
        self.save_button = make_button("Save chart...", self._save_chart, tooltip="As PNG or SVG")
        self.control_row.addWidget(self.tie_button)
        self.control_row.addWidget(self.save_button)

    @override
    def clear_state(self) -> None:
        super().clear_state()
        self.show_figure(None)
        if isinstance(self._tie_order, tuple):
            self._tie_order = TieRule.NAME

    @override
    def make_page_builder(self) -> PageBuilder:
        order = self._tie_order
        self.tie_button.setText(f"Ties {'in your order' if isinstance(order, tuple) else order.value}")
        return self.make_cached_page_builder(
            lambda database, progress: FpGrowthTrace.from_database(database, order, progress),
            lambda _, trace, step_index, start: build_fp_tree_page(trace, step_index, start),
            order,
        )

    @override
    def show_figure(self, chart_data: object) -> QWidget | None:
        figure = chart_data if isinstance(chart_data, FpTreeFigure) else None
        self.save_button.setEnabled(figure is not None)
        self.tie_button.setEnabled(figure is not None)
        if figure and not self.chart:
            self.chart = FpTreeChart()
        if self.chart:
            self.chart.show_tree(figure)
        return self.chart if figure else None

    def _fill_tie_menu(self) -> None:
        """Offer each rule, and a swap of each two adjacent items with equal counts."""
        self.tie_menu.clear()
        for rule in TieRule:
            action = self.tie_menu.addAction(rule.value.capitalize(), partial(self._set_tie_order, rule))
            action.setCheckable(True)
            action.setChecked(rule is self._tie_order)
        self.tie_menu.addSeparator()
        if not (figure := self.chart and self.chart.figure):
            return
        header = figure.full_tree.header
        for index, (first, second) in enumerate(pairwise(header)):
            if header[first] == header[second]:
                order = list(header)
                order[index : index + 2] = second, first
                names = (
                    format_menu_text(figure.items.get_display_name(item), 40) for item in (second, first)
                )
                self.tie_menu.addAction(
                    f"Put {' before '.join(names)}", partial(self._set_tie_order, tuple(order))
                )

    def _set_tie_order(self, order: TieOrder) -> None:
        self._tie_order = order
        self.changed.emit()

    def _save_chart(self) -> None:
        if self.chart:
            self.chart.open_save_dialog()
