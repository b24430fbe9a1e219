"""Diagnosis of a run that gave no useful rules, and suggested settings, each verified by a trial run."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from typing import override

import numpy as np

from assoclab.core.associators.base import Associator, Model
from assoclab.core.associators.slow_runs import SlowRunWarning
from assoclab.core.associators.support_descent import CycleModel, DescentAssociator
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.boolean_labels import FALSE_LABELS, TRUE_LABELS
from assoclab.core.data.column import MISSING, Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import AssocLabError, LimitError
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.itemsets.search import count_itemsets
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.search.driver import NO_LIMIT
from assoclab.core.mining.search.estimate import estimate_itemset_count
from assoclab.core.progress import Progress, ProgressEvent, StatusUpdate
from assoclab.core.text_format import format_count

_TRIAL_SUPPORTS = 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001
_NO_SUGGESTION_TEXT = "None of the other settings that were tried gives rules."
_TARGET_RULE_COUNT = 10
# Rules with a lower support count are mostly noise, and are suggested only when there are no others.
_MIN_RELIABLE_COUNT = 5
_MIN_USEFUL_METRIC = {Metric.CONFIDENCE: 0.5, Metric.LIFT: 1.1, Metric.LEVERAGE: 0.01, Metric.CONVICTION: 1.1}
# Past these limits, a trial at the next lower support could take minutes.
_MAX_ITEMSETS = 50_000
_MAX_ITEMSETS_TIMES_ROWS = 2 * 10**9
# On dense data, one step down in support can go from a few itemsets to billions.
_MAX_TRIAL_ITEMSETS = 5_000_000


@dataclass(frozen=True)
class Suggestion:
    """Settings that gave rules in a trial run."""

    title: str
    associator: DescentAssociator
    evidence: str
    """A summary of the trial run."""
    data: Dataset | None = None
    """The data to mine instead, if no option of `associator` has the required effect."""


@dataclass(frozen=True)
class Diagnosis(ProgressEvent):
    """Why a run gave no useful rules, and the suggestions verified so far."""

    reason: str
    suggestions: tuple[Suggestion, ...] = ()


class _TrialProgress(Progress):
    """The progress of a trial run. It is cancelled with `parent`, and ends a run that may not finish."""

    def __init__(self, parent: Progress) -> None:
        super().__init__(self._raise_if_slow)
        self._parent = parent

    @staticmethod
    def _raise_if_slow(event: ProgressEvent) -> None:
        if isinstance(event, SlowRunWarning):
            raise LimitError(event.summary)

    @override
    def raise_if_cancelled(self) -> None:
        self.cancelled = self._parent.cancelled
        self._parent.raise_if_cancelled()


def diagnose_run(data: Dataset, model: CycleModel, progress: Progress) -> Iterator[Diagnosis]:
    """Yield a diagnosis of `model`, and an updated one for each suggestion, or nothing if `model` is useful.

    A model is not useful if it has no rules, or if absent items dominate them. `data` is the input of
    `model.associator`.
    """
    if model.cancelled or (len(model.rules) and not _is_dominated_by_absent_items(model.rules)):
        return
    progress.send_event(StatusUpdate("Looking for settings that give rules"))
    trial_progress = _TrialProgress(progress)
    if len(model.rules):
        reason = f"These rules are about absent items, as in {model.rules.format_rule(0)[:120]}."
        suggestions = _suggest_present_items(data, model, trial_progress)
    else:
        reason, suggestions = _diagnose_empty_run(data, model, trial_progress)
    yield (diagnosis := Diagnosis(reason))
    with suppress(LimitError):
        for suggestion in suggestions:
            yield (diagnosis := Diagnosis(reason, (*diagnosis.suggestions, suggestion)))
    if not diagnosis.suggestions:
        yield Diagnosis(f"{reason} {_NO_SUGGESTION_TEXT}")


def iter_advice(associator: Associator, model: Model, progress: Progress) -> Iterator[str]:
    """Yield the diagnosis of `model` as lines of text: the reason, then each suggestion once it is verified.

    `associator` is the one that was run, with any wrapper. Nothing is yielded if `model` is useful.
    """
    if not isinstance(model, CycleModel):
        return
    for index, diagnosis in enumerate(diagnose_run(model.data, model, progress)):
        if not diagnosis.suggestions:
            yield _NO_SUGGESTION_TEXT if index else diagnosis.reason
            continue
        suggestion = diagnosis.suggestions[-1]
        scheme = associator.replace_innermost(suggestion.associator)
        step = "" if suggestion.data is None else "make the labels that mean absent missing, then "
        yield f"{suggestion.title}: {step}run {scheme.format_short_text()}"


def _diagnose_empty_run(
    data: Dataset, model: CycleModel, progress: Progress
) -> tuple[str, Iterator[Suggestion]]:
    """Return why `model` has no rules, and an iterator that verifies each suggestion on demand."""
    associator = model.associator
    if len(data.columns) < 2 or not len(data):
        return "No rules: a rule needs two attributes and at least one row.", iter(())
    constraints = {
        option.name: option
        for option in associator.get_changed_options()
        if option.name in associator.restricting_options
    }
    defaults = {name: option.default for name, option in constraints.items()}
    resets = [{name: value} for name, value in defaults.items()]
    if len(defaults) > 1:
        resets.append(defaults)
    for changes in resets:
        if suggestion := _run_trial(data, associator, associator.with_options(**changes), progress):
            labels = " and ".join(
                f"{constraints[name].label} (-{constraints[name].flag})" for name in changes
            )
            return f"No rules: {labels} removed them all.", iter([suggestion])
    if defaults:
        with suppress(LimitError):
            model = associator.with_options(**defaults).run(data, progress)
        progress.raise_if_cancelled()
    suggestions = (
        _run_trial(data, associator, relaxed, progress)
        for relaxed in _iter_relaxed_thresholds(model, progress)
    )
    return _describe_limiting_threshold(model, progress), filter(None, suggestions)


def _describe_limiting_threshold(model: CycleModel, progress: Progress) -> str:
    """Return a message that names the threshold, support or metric, that left `model` without rules."""
    associator, row_count = model.associator, len(model.items.data)
    bound = (
        f"{associator.support_label} {associator.lower_bound:g} ({model.min_count:,} of {row_count:,} rows)"
    )
    best_rules = _find_best_rules(model, model.min_count, 1, progress)
    if not len(best_rules):
        subject = (
            "two items occur together" if model.class_index is None else "item occurs with a class label"
        )
        return f"No rules: no {subject} often enough for {bound}."
    best_value = _round_down(best_rules.compute_metric(associator.metric)[0], 3)
    return (
        f"No rules: none reaches {associator.metric_label} {associator.min_metric:g}. "
        f"At {bound}, the best {associator.metric.name.lower()} is {best_value:g}."
    )


def _iter_relaxed_thresholds(model: CycleModel, progress: Progress) -> Iterator[DescentAssociator]:
    """Yield up to three configurations that should give rules, each at the highest support that can.

    The first lowers the minimum metric to a value that is still useful, the second ranks by lift instead of
    confidence, and the third lowers the support alone. If no support gives enough useful rules, the first
    two use the highest support that gives any rule.
    """
    associator = model.associator
    target_count = min(associator.num_rules, _TARGET_RULE_COUNT)
    has_metric_option = "metric" in associator.get_values()
    can_use_lift = has_metric_option and associator.metric is Metric.CONFIDENCE and model.class_index is None
    lift_options = {"metric": Metric.LIFT, "min_metric": Metric.LIFT.default_minimum}
    has_lowered_metric, fallback = False, None
    for support, min_count in _iter_trial_supports(model, progress):
        if fallback and min_count < _MIN_RELIABLE_COUNT:
            break
        rules = _find_best_rules(model, min_count, target_count, progress)
        if not len(rules):
            continue
        last_value = rules.compute_metric(associator.metric)[-1]
        if len(rules) == target_count and last_value >= associator.min_metric:
            yield associator.with_thresholds(support, None)
            return
        min_metric = _round_down(last_value, 2)
        relaxed = associator.with_thresholds(support, min(min_metric, associator.min_metric))
        fallback = fallback or relaxed
        is_useful = len(rules) == target_count and min_metric >= _MIN_USEFUL_METRIC[associator.metric]
        if is_useful and not has_lowered_metric:
            has_lowered_metric = True
            yield relaxed
            if can_use_lift:
                yield relaxed.with_options(**lift_options)
    if fallback and not has_lowered_metric:
        yield fallback
        if can_use_lift:
            yield fallback.with_options(**lift_options)


def _iter_trial_supports(model: CycleModel, progress: Progress) -> Iterator[tuple[float | None, int]]:
    """Yield (None, minimum count) for the lower bound of `model`, then (support, count) for lower ones.

    Stop before a count of 1, because one row is no evidence for a rule, or when the itemsets are too many.
    """
    associator, min_count, row_count = model.associator, model.min_count, len(model.items.data)
    itemset_count = sum(model.cycles[-1].itemset_counts)
    yield None, min_count
    for support in _TRIAL_SUPPORTS:
        if support >= model.schedule.min_support:
            continue
        trial_schedule = associator.with_thresholds(support, None).get_schedule(row_count)
        trial_count = trial_schedule.get_min_count(support)
        if (
            trial_count < 2
            or itemset_count > _MAX_ITEMSETS
            or itemset_count * row_count > _MAX_ITEMSETS_TIMES_ROWS
        ):
            return
        if trial_count < min_count:
            min_count = trial_count
            index = TransactionIndex(model.items, min_count, progress)
            if (estimate_itemset_count(index, min_count, NO_LIMIT) or 0) > _MAX_TRIAL_ITEMSETS:
                return
            yield support, min_count
            itemset_count = sum(count_itemsets(model.items, min_count, progress, "all"))


def _run_trial(
    data: Dataset, associator: DescentAssociator, changed: DescentAssociator, progress: Progress
) -> Suggestion | None:
    """Run `changed`, a variant of `associator`. Return a suggestion if it gives rules, else None."""
    try:
        trial = changed.run(data, progress)
    except AssocLabError:
        return None
    progress.raise_if_cancelled()
    if not len(trial.rules):
        return None
    return Suggestion(_format_title(associator, trial.associator), trial.associator, _format_evidence(trial))


def _format_title(old: DescentAssociator, new: DescentAssociator) -> str:
    """Return the differences of `new` from `old`, such as `Support 5%, confidence 0.6`."""
    parts = [
        f"reset {option.label}"
        for option in new.get_changed_options(old)
        if option.name in new.restricting_options
    ]
    if new.lower_bound != old.lower_bound:
        parts.append(f"support {format_decimal(new.lower_bound * 100, 4)}%")
    if (new.metric, new.min_metric) != (old.metric, old.min_metric):
        parts.append(f"{new.metric.name.lower()} {new.min_metric:g}")
    title = ", ".join(parts)
    return title[0].upper() + title[1:]


def _format_evidence(trial: CycleModel) -> str:
    rule_count = format_count(len(trial.rules), "rule")
    scheme_text, first_rule = trial.associator.format_short_text(), trial.rules.format_rule(0)
    return f"Runs {scheme_text}\nIt gives {rule_count}. The first:\n{first_rule}"


def _find_best_rules(model: CycleModel, min_count: int, limit: int, progress: Progress) -> Rules:
    """Return the best `limit` rules in at least `min_count` rows, ignoring the minimum metric of `model`."""
    min_metric = -math.inf if model.query.metric is Metric.LEVERAGE else 0.0
    return model.search_rules(replace(model.query, min_metric=min_metric, limit=limit), min_count, progress)


def _round_down(value: float, significant_digits: int) -> float:
    return float(Context(significant_digits, ROUND_FLOOR).create_decimal(repr(float(value))))


def find_absent_label(attribute: Attribute) -> int | None:
    """Return the index of the label that means "absent" if `attribute` is a yes/no attribute, or else None.

    The other label must mean "present": beside any other, `f` or `n` could mean female or north.
    """
    if len(attribute.labels) > 2:
        return None
    labels = [label.strip().lower() for label in attribute.labels]
    absent_indices = [index for index, label in enumerate(labels) if label in FALSE_LABELS]
    is_yes_no = len(absent_indices) == 1 and TRUE_LABELS.issuperset(set(labels) - FALSE_LABELS)
    return absent_indices[0] if is_yes_no else None


def _is_dominated_by_absent_items(rules: Rules) -> bool:
    """Return True if every rule has an absent item, and such items are the majority of the rules' items.

    In baskets stored as yes/no attributes, `no` is so frequent that it fills the rule list. In other data it
    is informative, so return False unless the majority of the attributes are yes/no attributes.
    """
    items, attributes = rules.items, rules.items.data.attributes
    first_items = *rules.premises[0], *rules.consequents[0]
    if all(
        find_absent_label(attributes[items.attributes[item]]) != items.labels[item] for item in first_items
    ):
        return False
    absent_labels = [find_absent_label(attribute) for attribute in attributes]
    if 2 * sum(label is not None for label in absent_labels) <= len(attributes):
        return False
    occurrences = sum(
        np.bincount(side.flat, minlength=len(items)) for side in (rules.premises, rules.consequents)
    )
    is_absent = np.zeros(len(items), bool)
    for item in np.flatnonzero(occurrences).tolist():
        is_absent[item] = absent_labels[items.attributes[item]] == items.labels[item]
    if is_absent.sum() < 2 or np.dot(occurrences, is_absent) <= np.dot(occurrences, ~is_absent):
        return False
    return bool((rules.premises.count_marked(is_absent) + rules.consequents.count_marked(is_absent)).all())


def _suggest_present_items(data: Dataset, model: CycleModel, progress: Progress) -> Iterator[Suggestion]:
    """Yield suggestions that exclude the absent items, with relaxed thresholds if that leaves no rules."""
    present_data, associator = _exclude_absent_items(data, model.associator, progress)
    new_data, title = None if present_data is data else present_data, "Present items only"
    trial = associator.run(present_data, progress)
    progress.raise_if_cancelled()
    if len(trial.rules):
        yield Suggestion(title, associator, _format_evidence(trial), new_data)
        return
    _, suggestions = _diagnose_empty_run(present_data, trial, progress)
    for suggestion in suggestions:
        detail = suggestion.title[0].lower() + suggestion.title[1:]
        yield replace(suggestion, title=f"{title}, {detail}", data=new_data)


def _exclude_absent_items(
    data: Dataset, associator: DescentAssociator, progress: Progress
) -> tuple[Dataset, DescentAssociator]:
    """Return data and an associator that use no absent item. `data` is reused if an option suffices."""
    absent_labels = [find_absent_label(attribute) for attribute in data.attributes]
    if (configured_associator := associator.exclude_absent_labels(data, absent_labels)) is not None:
        return data, configured_associator
    if (class_index := associator.get_class_index(data)) is not None:
        absent_labels[class_index] = None
    columns = []
    for column, label in zip(data.columns, absent_labels, strict=True):
        progress.raise_if_cancelled()
        columns.append(column if label is None else remove_label(column, label))
    # Each `yes` is now the first label of its attribute, so first labels must not be excluded.
    return data.with_columns(columns), associator.include_first_labels()


def remove_label(column: Column, label_index: int) -> Column:
    """Return `column`, which has one or two labels, with the values of `label_index` made missing."""
    labels = column.attribute.labels
    if len(labels) == 1:
        return column.map_values(column.attribute, lambda codes: np.full_like(codes, MISSING))
    other_index = 1 - label_index
    attribute = replace(column.attribute, labels=(labels[other_index],))
    rows = column.find_rows(other_index)
    return Column.from_sparse(attribute, column.size, rows, np.zeros(len(rows), np.int8))
