"""The selection that the views share: the result, the filters on its rules and the selected rule."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from assoclab.core.api import Result
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Model, RuleModel
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.core.project.steps import Step
from assoclab.gui.jobs.runner import JobRunner
lazy from assoclab.core.analysis.filtering import RangeCondition, RuleFilter, RuleIndex, SortOrder
lazy from assoclab.gui.associate.state.filter_text import describe_region, describe_rule_filter


class _Query(NamedTuple):
    """What decides the visible rules and their order."""

    rule_filter: RuleFilter | None = None
    sort_order: SortOrder | None = None
    region: tuple[RangeCondition, ...] = ()

    def select_rules(self, rule_index: RuleIndex, progress: Progress) -> tuple[Int64Array, Int64Array]:
        """Return the indices of the rules that match without `region`, and of those that match with it."""
        indices = visible_indices = rule_index.select_rules(
            self.rule_filter or RuleFilter(), self.sort_order, progress
        )
        for condition in self.region:
            visible_indices = visible_indices[
                rule_index.match_condition(condition, progress)[visible_indices]
            ]
        return indices, visible_indices


class ResultSelectionModel(QObject):
    """The selected result and rule, and the filters. Filters are applied in the background.

    Each change emits exactly one of the four `*_changed` signals. A signal implies those declared after
    it: `rules_changed`, for example, also means that the filters and the selected rule were reset.
    """

    result_changed = Signal()
    rules_changed = Signal()
    visible_rules_changed = Signal()
    selected_rule_changed = Signal()
    filters_cleared = Signal()
    """`clear_filters` was called, so the controls that edit the filters must be reset."""
    explanation_requested = Signal()
    """A view asks for the selected rule to be explained in the By hand view."""
    run_requested = Signal(object)
    """A view asks for an Associator to be run on the data of the selected result."""
    lab_record_requested = Signal(object)
    """A view asks for a lab record. Carries the RuleSelection to explain, or None."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.result: Result | None = None
        self.steps: tuple[Step, ...] = ()
        """How the data of `result` was opened and changed."""
        self.rules: Rules | None = None
        """The result's rules, or those from "Find rules about". None unless the model is a RuleModel."""
        self.visible_indices: Int64Array = np.zeros(0, np.int64)
        """The indices into `rules` that pass every filter, in the order of the Rules table."""
        self.indices_before_region = self.visible_indices
        """The indices that pass every filter except `region`."""
        self.selected_index: int | None = None
        """An index into `rules`."""
        self._query = _Query()
        self._rule_index: RuleIndex | None = None
        self._filter_runner = JobRunner(self)

    @property
    def model(self) -> Model | None:
        return self.result.model if self.result else None

    @property
    def has_search_rules(self) -> bool:
        """Whether `rules` come from "Find rules about", so that their numbers differ from the report's."""
        model = self.get_model(RuleModel)
        return model is not None and self.rules is not model.rules

    @property
    def rule_index(self) -> RuleIndex | None:
        """The index that filters `rules`, or None if there are none. It is created on first use."""
        if self._rule_index is None and self.rules:
            self._rule_index = RuleIndex(self.rules)
        return self._rule_index

    @property
    def rule_filter(self) -> RuleFilter:
        """The filters of the Rules view."""
        return self._query.rule_filter or RuleFilter()

    @property
    def region(self) -> tuple[RangeCondition, ...]:
        """The ranges of the region that is selected in a plot. It is empty if there is none."""
        return self._query.region

    @property
    def combined_filter(self) -> RuleFilter:
        """`rule_filter` with the ranges of `region` as further conditions."""
        return replace(self.rule_filter, conditions=(*self.rule_filter.conditions, *self.region))

    def get_model[M: Model](self, model_type: type[M]) -> M | None:
        """Return the selected model if it is an instance of `model_type`, otherwise None."""
        return self.model if isinstance(self.model, model_type) else None

    def describe_filters(self) -> list[str]:
        """Return a phrase for each filter that is on, such as "without milk"."""
        phrases = describe_rule_filter(self.rule_filter, self.rules.items) if self.rules else []
        return [*phrases, f"plot region: {describe_region(self.region)}"] if self.region else phrases

    def set_result(self, result: Result | None, steps: tuple[Step, ...] = ()) -> None:
        self.result, self.steps = result, steps
        model = self.get_model(RuleModel)
        self._reset_rules(model.rules if model else None)
        self.result_changed.emit()

    def set_rules(self, rules: Rules) -> None:
        """Replace `rules` and keep `result`."""
        self._reset_rules(rules)
        self.rules_changed.emit()

    def set_filter(self, rule_filter: RuleFilter, sort_order: SortOrder | None = None) -> None:
        """Show the rules that match `rule_filter` and `region`, in `sort_order`."""
        self._start_query(
            _Query(None if rule_filter == RuleFilter() else rule_filter, sort_order, self.region)
        )

    def set_region(self, region: tuple[RangeCondition, ...]) -> None:
        self._start_query(self._query._replace(region=region))

    def clear_filters(self) -> None:
        """Turn off every filter, and keep the sort order."""
        self._start_query(_Query(sort_order=self._query.sort_order))
        self.filters_cleared.emit()

    def select_rule(self, index: int | None) -> None:
        if index != self.selected_index:
            self.selected_index = index
            self.selected_rule_changed.emit()

    def _start_query(self, query: _Query) -> None:
        if query != self._query and (rule_index := self.rule_index):
            self._query = query
            self._filter_runner.start_job(
                lambda progress: query.select_rules(rule_index, progress), self._on_query_finished
            )

    def _on_query_finished(self, indices: tuple[Int64Array, Int64Array]) -> None:
        self.indices_before_region, self.visible_indices = indices
        if self.selected_index is not None and self.selected_index not in self.visible_indices:
            self.select_rule(None)
        self.visible_rules_changed.emit()

    def _reset_rules(self, rules: Rules | None) -> None:
        self._filter_runner.discard_job()
        self.rules, self.selected_index, self._rule_index, self._query = rules, None, None, _Query()
        self.visible_indices = self.indices_before_region = np.arange(len(rules) if rules else 0)
