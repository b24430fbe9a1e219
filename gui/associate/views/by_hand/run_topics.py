"""The topics that explain the search: its options, its cycles and the candidates of each L(k)."""

from typing import override

from PySide6.QtCore import QSignalBlocker

from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.associators.base import Model
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.pages.cycles import CycleLink, build_cycles_page
from assoclab.core.explain.pages.levels import build_level_page, get_last_level
from assoclab.core.explain.pages.options import build_options_page
from assoclab.gui.associate.views.by_hand.topic import CycleTopic, Topic, TopicGroup, make_message_page
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.associate.views.shared.number_box import create_number_box
from assoclab.gui.widgets.layouts import make_row

_STATUS_FILTERS = {
    "All": tuple(CandidateStatus),
    "Kept": (CandidateStatus.LARGE,),
    "Counted": (CandidateStatus.LARGE, CandidateStatus.INFREQUENT),
    "Too rare": (CandidateStatus.INFREQUENT,),
    "Pruned": (CandidateStatus.PRUNED,),
    "Same attribute": (CandidateStatus.SAME_ATTRIBUTE,),
}


class OptionsTopic(Topic):
    title = "Options"
    question = "What does the Scheme line say?"
    group = TopicGroup.RUN

    @override
    def make_page_builder(self) -> PageBuilder:
        result = self.selection.result
        assert result
        return lambda start, progress: build_options_page(result.associator, result.data, result.model)


class CyclesTopic(CycleTopic):
    title = "Cycles"
    question = "How did the support fall, and why did it stop? Click a cycle's sizes to see its candidates."
    group = TopicGroup.RUN

    @override
    def supports_model(self, model: Model) -> bool:
        return isinstance(model, CycleModel) and not model.schedule.is_exact

    @override
    def make_page_builder(self) -> PageBuilder:
        model = self.model
        return lambda start, progress: build_cycles_page(model, start)


class LevelsTopic(CycleTopic):
    title = "Large itemsets"
    question = "Where does each L(k) come from?"
    group = TopicGroup.SEARCH

    @override
    def create_controls(self) -> None:
        self.cycle_box = create_number_box("Cycle")
        self.level_box = self.create_combo_box("Level")
        self.status_box = self.create_combo_box("Candidates to show")
        self.status_box.addItems(list(_STATUS_FILTERS))
        self.setLayout(make_row(self.cycle_box, self.level_box, self.status_box))
        self.cycle_box.valueChanged.connect(self._on_cycle_changed)

    @override
    def clear_state(self) -> None:
        self._level_cache: dict[tuple[int, int], CandidateLevel] = {}

    @override
    def reset_controls(self) -> None:
        self.status_box.setCurrentIndex(0)
        self.level_box.clear()
        self.setEnabled(bool(self.model.cycles))
        self.cycle_box.setVisible(len(self.model.cycles) > 1)
        self.show_cycle(len(self.model.cycles))

    @override
    def accepts_link(self, target: object) -> bool:
        return isinstance(target, CycleLink)

    @override
    def open_link(self, target: object) -> None:
        assert isinstance(target, CycleLink)
        self.show_cycle(target.number)

    def show_cycle(self, cycle_number: int) -> None:
        """Set the controls to cycle `cycle_number`, counted from 1, without emitting `changed`."""
        model, level_index = self.model, max(0, self.level_box.currentIndex())
        with QSignalBlocker(self.cycle_box):
            self.cycle_box.setMaximum(max(1, len(model.cycles)))
            self.cycle_box.setValue(cycle_number)
        if model.cycles:
            cycle = model.cycles[cycle_number - 1]
            # The level after the last large one is empty, but can still have candidates to explain.
            sizes = (*cycle.itemset_counts, 0)[: get_last_level(model, cycle)]
            self.level_box.clear()
            self.level_box.addItems([f"L({k}): {size:,}" for k, size in enumerate(sizes, 1)])
            self.level_box.setCurrentIndex(min(level_index, len(sizes) - 1))

    @override
    def make_page_builder(self) -> PageBuilder:
        model = self.model
        if not model.cycles:
            return make_message_page("The run was stopped before it had counted any large itemsets.")
        cycle_number = self.cycle_box.value()
        k = self.level_box.currentIndex() + 1
        statuses = _STATUS_FILTERS[self.status_box.currentText()]
        level = self._level_cache.setdefault(
            (cycle_number, k), CandidateLevel(model, model.cycles[cycle_number - 1], k)
        )
        return lambda start, progress: build_level_page(level, statuses, start, progress)

    def _on_cycle_changed(self, cycle_number: int) -> None:
        self.show_cycle(cycle_number)
        self.changed.emit()
