"""The topics that step through a search for itemsets: Eclat, Charm and maximal by post-processing."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import ClassVar, override

from PySide6.QtWidgets import QWidget

from assoclab.core.associators.base import ItemsetModel
from assoclab.core.explain.document import Document
from assoclab.core.explain.pages.closed_and_maximal import KindsFigure, build_charm_page, build_maximal_page
from assoclab.core.explain.pages.eclat import build_eclat_page
from assoclab.core.explain.pages.steps import iter_restriction_notes
from assoclab.core.explain.traces.charm import CharmStep, trace_charm
from assoclab.core.explain.traces.database import MAX_ROWS, MAX_TIDSET_ROWS, VerticalDatabase
from assoclab.core.explain.traces.eclat import Intersection, MaximalStep, trace_eclat, trace_maximal
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.by_hand.topic import Topic, TopicGroup
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.associate.views.shared.min_count_box import create_min_count_box, reset_min_count_box
from assoclab.gui.widgets.layouts import make_row
lazy from assoclab.gui.associate.views.by_hand.set_charts import KindsChart


class SearchTopic[T](Topic):
    """Runs an algorithm once for each minimum count, and shows the selected step of its trace, a `T`."""

    group = TopicGroup.SEARCH
    model_type = ItemsetModel
    max_rows: ClassVar[int] = MAX_TIDSET_ROWS

    @override
    def create_controls(self) -> None:
        self.min_count_box = create_min_count_box()
        self.min_count_box.valueChanged.connect(self.changed)
        self.control_row = make_row(self.min_count_box)
        self.setLayout(self.control_row)

    @override
    def clear_state(self) -> None:
        self._trace_cache: dict[Hashable, tuple[VerticalDatabase, T]] = {}

    @override
    def reset_controls(self) -> None:
        reset_min_count_box(self.min_count_box, self.itemset_model)

    def make_cached_page_builder(
        self,
        run_algorithm: Callable[[VerticalDatabase, Progress], T],
        build_step_page: Callable[[VerticalDatabase, T, int | None, int], Document],
        settings: Hashable = None,
    ) -> PageBuilder:
        """Return a builder that reuses the last trace, unless the minimum count or `settings` changed."""
        model, step_index, max_rows = self.itemset_model, self.step_index, self.max_rows
        min_count = self.min_count_box.value()
        if (key := (min_count, settings)) not in self._trace_cache:
            self._trace_cache = {}
        cache = self._trace_cache

        def build_page(start: int, progress: Progress) -> Document:
            if key not in cache:
                database = VerticalDatabase.from_items(model.items, min_count, max_rows)
                cache[key] = database, run_algorithm(database, progress)
            page = build_step_page(*cache[key], step_index, start)
            return replace(page, blocks=[*page.blocks, *iter_restriction_notes(model)])

        return build_page


class EclatTopic(SearchTopic[list[Intersection]]):
    title = "Eclat"
    question = "How do tidsets and their intersections find the frequent itemsets?"

    @override
    def make_page_builder(self) -> PageBuilder:
        return self.make_cached_page_builder(lambda database, _: trace_eclat(database), build_eclat_page)


class CharmTopic(SearchTopic[list[CharmStep]]):
    title = "Charm"
    question = "How does Charm find the closed itemsets?"
    group = TopicGroup.SUMMARIES

    @override
    def make_page_builder(self) -> PageBuilder:
        return self.make_cached_page_builder(lambda database, _: trace_charm(database), build_charm_page)


class MaximalTopic(SearchTopic[list[MaximalStep]]):
    title = "Maximal itemsets"
    question = "How are the maximal itemsets selected from the frequent ones?"
    group = TopicGroup.SUMMARIES
    max_rows = MAX_ROWS
    chart: KindsChart | None = None

    @override
    def make_page_builder(self) -> PageBuilder:
        return self.make_cached_page_builder(lambda database, _: trace_maximal(database), build_maximal_page)

    @override
    def show_figure(self, chart_data: object) -> QWidget | None:
        if not isinstance(chart_data, KindsFigure):
            return None
        self.chart = self.chart or KindsChart()
        self.chart.show_sets(chart_data, "Kinds of itemset", ". ".join(map(": ".join, chart_data.bands)))
        return self.chart
