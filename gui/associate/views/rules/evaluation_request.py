"""The jobs that test a result's rules on held-out rows or on another file."""

from dataclasses import dataclass, replace
from pathlib import Path

from assoclab.core.analysis.evaluation import (
    RuleEvaluation,
    evaluate_rules,
    omit_fitted_bins,
    repeat_run_filters,
    split_rows,
)
from assoclab.core.analysis.filtering import ItemCondition, RuleFilter, RuleIndex
from assoclab.core.api import Result, associate
from assoclab.core.array_types import Int64Array
from assoclab.core.data.dataset import Dataset
from assoclab.core.filters import Filter
from assoclab.core.formats import load
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.core.project.contents import Project
from assoclab.core.project.edit_steps import EditStep
from assoclab.core.project.replay import apply_steps
from assoclab.core.project.steps import Step, TransformStep


@dataclass(frozen=True)
class HoldoutRequest:
    """Repeats the run of `result` without some of its rows, and counts the new rules in those rows."""

    result: Result
    rule_filter: RuleFilter
    """Selects among the new rules. Its conditions refer to the items of `result`."""
    test_percent: int
    is_random: bool

    def compute_evaluation(self, progress: Progress) -> RuleEvaluation:
        training_data, test_data = split_rows(self.result.data, self.test_percent, self.is_random, progress)
        training_result = associate(training_data, self.result.associator, progress)
        progress.raise_if_cancelled()
        rules = training_result.rules
        rule_filter = _map_item_conditions(self.rule_filter, self.result.rules.items, rules.items)
        indices = RuleIndex(rules).select_rules(rule_filter, None, progress)
        return _evaluate_on_data(training_result, rules.take(indices), test_data, progress)


@dataclass(frozen=True)
class FileRequest:
    """Counts `rules` at `rule_indices` in the file `path`, after repeating `steps` on it."""

    result: Result
    rules: Rules
    rule_indices: Int64Array
    path: Path
    steps: tuple[Step, ...]

    def compute_evaluation(self, progress: Progress) -> RuleEvaluation:
        if self.steps:
            project = Project(self.result.data, tuple(map(_adapt_step, self.steps)))
            data = apply_steps(project, self.path, progress).data
        else:
            data = load(self.path, progress=progress)
        return _evaluate_on_data(self.result, self.rules.take(self.rule_indices), data, progress)


def _evaluate_on_data(result: Result, rules: Rules, data: Dataset, progress: Progress) -> RuleEvaluation:
    return evaluate_rules(rules, repeat_run_filters(result.associator, result.data, data, progress), progress)


def _map_item_conditions(rule_filter: RuleFilter, source: Items, target: Items) -> RuleFilter:
    """Return `rule_filter` over the items `target`. An item that is not there gets an index in no rule."""
    conditions = (
        replace(condition, item=target.indices_by_name.get(source.get_name(condition.item), len(target)))
        if isinstance(condition, ItemCondition)
        else condition
        for condition in rule_filter.conditions
    )
    return replace(rule_filter, conditions=tuple(conditions))


def _adapt_step(step: Step) -> Step:
    """Return `step` without the parts that belong to the mined rows: edits of rows, and fitted bins."""
    if isinstance(step, EditStep):
        return replace(step, has_row_edits=False)
    if not isinstance(step, TransformStep):
        return step
    return replace(step, named_filter=omit_fitted_bins(Filter.from_text(step.named_filter)).format_text())
