"""The "Why not listed?" page: the result of each test that a run applies to one rule or itemset.

The thresholds are tested by the predicates in `mining.rules.constraints`, which the rule search also uses.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from assoclab.core.analysis.measures import METRIC_MEASURES, chi_squared, lift
from assoclab.core.analysis.rule_selection import Itemset, RuleSelection, format_itemset
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import (
    Document,
    Span,
    Table,
    Text,
    format_number,
    format_probability,
    make_bold,
    make_count_link,
    make_message_document,
    make_summary,
)
from assoclab.core.explain.pages.cycles import describe_last_cycle
from assoclab.core.mining.metrics import compute_p_value
from assoclab.core.mining.rules.constraints import (
    RuleConstraints,
    is_significant,
    meets_max_consequent_size,
    meets_max_count,
    meets_max_size,
    meets_min_lift,
    meets_min_mentions,
    meets_min_metric,
)
from assoclab.core.text_format import format_count


class CheckResult(NamedTuple):
    title: str
    passed: bool
    explanation: Text
    advice: str = ""
    """Shown only if the check failed."""


def build_why_not_page(model: CycleModel, selection: RuleSelection) -> Document:
    if not model.cycles:
        return make_message_document("The run was stopped before it had found anything.")
    checks = run_checks(model, selection)
    if failures := [check for check in checks if not check.passed]:
        suffix = failures[0].advice
        if len(failures) > 1:
            suffix = f"It also fails {format_count(len(failures) - 1, 'other test')}."
        summary = make_summary(make_bold("Not listed. "), failures[0].explanation, f" {suffix}")
    else:
        summary = make_summary(_describe_success(model, selection))
    rows = [
        (
            check.title,
            Span("Passes", "good") if check.passed else Span("Fails", "bad"),
            (check.explanation, " ", "" if check.passed else check.advice),
        )
        for check in checks
    ]
    return Document([summary, Table(("Test", "Result", "Working"), rows, nowrap_columns={0, 1})])


def run_checks(model: CycleModel, selection: RuleSelection) -> list[CheckResult]:
    """Return the result of each test that applies to `selection`.

    Its rank is tested only if the run limits the number of rules and all other tests pass.
    """
    constraints = RuleConstraints.from_query(model.query, len(model.items))
    checks = [
        *_check_items(model, selection),
        *_check_item_constraints(model, selection, constraints),
        *_check_sides(model, selection, constraints),
        _check_support(model, selection),
    ]
    if selection.is_rule:
        checks += _check_rule_thresholds(model, selection, constraints)
        has_rank_test = model.cancelled or model.associator.target_rule_count is not None
        if has_rank_test and all(check.passed for check in checks):
            checks.append(_check_rank(model, selection))
    return checks


def _describe_success(model: CycleModel, selection: RuleSelection) -> Text:
    if selection.is_rule:
        rule_number = (selection.find_rule_index(model.rules) or 0) + 1
        return make_bold("It is listed"), f", as rule {rule_number:,} of the run."
    k = len(selection.itemset) - (model.class_index is not None)
    prefix = make_bold("It is large"), f", and belongs to L({k}). "
    if model.cancelled:
        return prefix, "That is in the last cycle that finished before you stopped the run."
    return prefix, model.associator.describe_itemset_listing(model)


def _check_items(model: CycleModel, selection: RuleSelection) -> Iterator[CheckResult]:
    """Yield a failure for each defect of `selection`: unused items, overlapping sides, exclusive labels."""
    items, itemset = selection.items, selection.itemset
    if unused_items := [item for item in itemset if selection.map_item(item, model.items) is None]:
        names, reason = format_itemset(items, unused_items), model.associator.unused_item_reason
        yield CheckResult("Items of this run", False, f"The run never uses {names}: {reason}.")
    if shared_items := sorted(set(selection.premise) & set(selection.consequent)):
        explanation = f"No rule has an item on both sides, as this has {format_itemset(items, shared_items)}."
        yield CheckResult("Separate sides", False, explanation)
    label_counts = Counter(items.attributes[item] for item in itemset)
    if exclusive_items := [item for item in itemset if label_counts[items.attributes[item]] > 1]:
        names = format_itemset(items, exclusive_items)
        explanation = f"A row has one label for each attribute, so none holds all of {names}."
        yield CheckResult("One label an attribute", False, explanation)


def _check_item_constraints(
    model: CycleModel, selection: RuleSelection, constraints: RuleConstraints
) -> Iterator[CheckResult]:
    """Yield a result for each constraint that the run sets: class label, size and required items."""
    query, size = model.query, len(selection.itemset)
    if model.class_index is not None:
        yield _check_class_label(selection, model.class_index)
    if query.max_size:
        explanation = f"It has {format_count(size, 'item')}, and the limit is {query.max_size}."
        yield CheckResult("Size", meets_max_size(constraints, size), explanation)
    if query.mentions and selection.is_rule:
        mention_count = sum(
            selection.map_item(item, model.items) in query.mentions for item in selection.itemset
        )
        names = format_itemset(model.items, query.mentions)
        explanation = (
            f"rulesMustContain asks for {constraints.min_mentions} of {names}, and it has {mention_count}."
        )
        yield CheckResult("Required items", meets_min_mentions(constraints, mention_count), explanation)


def _check_sides(
    model: CycleModel, selection: RuleSelection, constraints: RuleConstraints
) -> Iterator[CheckResult]:
    """Yield a result for each constraint that the run sets on one side of a rule."""
    if not selection.is_rule:
        return
    query = model.query
    for side_name, side, required_items, excluded_items in (
        ("premise", selection.premise, query.premise, query.excluded_from_premise),
        ("consequent", selection.consequent, query.consequent, query.excluded_from_consequent),
    ):
        members = {selection.map_item(item, model.items) for item in side}
        if required_items:
            explanation = f"The {side_name} must have {format_itemset(model.items, required_items)}."
            yield CheckResult(f"Required in the {side_name}", members.issuperset(required_items), explanation)
        if excluded_items:
            matches = [item for item in excluded_items if item in members]
            explanation = (
                f"The {side_name} must not have {format_itemset(model.items, matches or excluded_items)}."
            )
            yield CheckResult(f"Excluded from the {side_name}", not matches, explanation)
    if query.max_consequent_size:
        size = len(selection.consequent)
        explanation = (
            f"Its consequent has {format_count(size, 'item')}, and the limit is {query.max_consequent_size}."
        )
        yield CheckResult("Consequent size", meets_max_consequent_size(constraints, size), explanation)


def _check_class_label(selection: RuleSelection, class_index: int) -> CheckResult:
    items = selection.items
    class_name = items.data.attributes[class_index].name
    class_items = tuple(item for item in selection.itemset if items.attributes[item] == class_index)
    if selection.is_rule:
        passed = len(class_items) == 1 and selection.consequent == class_items
        explanation = f"With car on, the consequent must be one label of {class_name} and nothing else."
    else:
        passed = len(class_items) == 1 and len(selection.itemset) > 1
        explanation = (
            f"With car on, an itemset must hold one label of {class_name} and at least one other item."
        )
    return CheckResult("Class label", passed, explanation, "Turn car off to find the others.")


def _check_support(model: CycleModel, selection: RuleSelection) -> CheckResult:
    items, itemset, title = selection.items, selection.itemset, "Minimum support"
    support_count, row_count = items.count_support(itemset), len(items.data)
    explanation: list[Text] = [
        "Its items occur together in " if len(itemset) > 1 else "It occurs in ",
        make_count_link(support_count, items, itemset),
        f" of the {format_count(row_count, 'row')}, ",
        f"and {describe_last_cycle(model)} needed {model.min_count:,}.",
    ]
    passed = support_count >= model.min_count
    if passed or not support_count:
        return CheckResult(title, passed, explanation)
    if (subset := _find_minimal_infrequent_subset(model, selection)) != itemset:
        explanation += [
            f" There is no need to count it: its subset {{{format_itemset(items, subset)}}} has only ",
            make_count_link(items.count_support(subset), items, subset),
            ".",
        ]
    option = model.associator.support_label
    action = (
        f"lower {option}"
        if model.associator.has_single_cycle
        else f"ask for more rules, and lower {option} if it is above that"
    )
    advice = (
        f"The search would have to go down to a support of {support_count} / {row_count} = "
        f"{format_number(support_count / row_count)}: {action}."
    )
    return CheckResult(title, False, explanation, advice)


def _find_minimal_infrequent_subset(model: ItemsetModel, selection: RuleSelection) -> Itemset:
    """Return an infrequent subset of `selection` whose own subsets are large. It retains a class label."""
    items, subset = selection.items, selection.itemset
    min_size = 1 if model.class_index is None else 2
    for item in sorted(subset, key=lambda item: -items.counts[item]):
        remainder = tuple(other for other in subset if other != item)
        is_removable = items.attributes[item] != model.class_index and len(remainder) >= min_size
        if is_removable and items.count_support(remainder) < model.min_count:
            subset = remainder
    return subset


def _check_rule_thresholds(
    model: CycleModel, selection: RuleSelection, constraints: RuleConstraints
) -> Iterator[CheckResult]:
    """Yield the results for the minimum metric, and for the upper bound and significance if they are set."""
    query, table = model.query, selection.table
    explanation: Text
    if model.max_count < table.n:
        explanation = (
            "It holds in ",
            make_count_link(table.f11, selection.items, selection.itemset),
            f" rows, and upperBoundMinSupport allows {model.max_count:,}.",
        )
        passed = meets_max_count(constraints, int(table.f11))
        yield CheckResult("Upper bound", passed, explanation, "It would take a higher bound.")

    measure = METRIC_MEASURES[query.metric]
    value = float(measure(table))
    passed = meets_min_metric(constraints, value)
    value_text, minimum_text = format_number(value), format_number(query.min_metric)
    if not passed and value_text == minimum_text:
        value_text = f"{value!r} as the computer works it out"
    calculation = f"{measure.format_calculation(table)} = {value_text}"
    explanation = f"{measure.title} is {calculation}, and {model.associator.metric_label} is {minimum_text}."
    advice = "" if math.isnan(value) else f"It would take a lower {model.associator.metric_label}."
    yield CheckResult(f"Minimum {query.metric.name.lower()}", passed, explanation, advice)

    counts = int(table.n), int(table.a), int(table.b), int(table.f11)
    if query.min_lift:
        calculation = f"{lift.format_calculation(table)} = {format_number(lift(table))}"
        explanation = f"Lift is {calculation}, and the minimum is {format_number(query.min_lift)}."
        yield CheckResult(
            "Minimum lift", bool(table.f11) and meets_min_lift(constraints, *counts), explanation
        )

    if query.significance is not None:
        explanation = (
            f"Chi-squared is {format_number(chi_squared(table))}, "
            f"which gives a p-value of {format_probability(compute_p_value(*counts))}. "
            f"significanceLevel allows {format_number(query.significance)}."
        )
        passed = is_significant(constraints, *counts)
        yield CheckResult("Significance", passed, explanation, "So it could well be chance.")


def _check_rank(model: CycleModel, selection: RuleSelection) -> CheckResult:
    rules, title = model.rules, "Among the best"
    if model.cancelled:
        return CheckResult(
            title, False, "It passes the other tests, but a run that is stopped lists no rules."
        )
    if (index := selection.find_rule_index(rules)) is not None:
        return CheckResult(title, True, f"It is number {index + 1:,} of {len(rules):,}.")
    measure = METRIC_MEASURES[model.query.metric]
    table, last_table = selection.table, RuleSelection.from_rules(rules, len(rules) - 1).table
    value, last_value = float(measure(table)), float(measure(last_table))
    explanation = (
        f"It passes the other tests, but the list holds only the best {len(rules):,}. "
        f"{measure.title} is {format_number(value)} for it"
    )
    if value < last_value:
        explanation += f", and {format_number(last_value)} for the last rule listed."
        if format_number(value) == format_number(last_value):
            explanation += " They differ in the computer's last digits."
    else:
        explanation += f" and for the last rule listed. {model.associator.tie_order_text}"
        if model.associator.breaks_ties_by_count:
            support_count, last_count = int(table.f11), int(last_table.f11)
            explanation += (
                f" It holds in {format_count(support_count, 'row')}, and that rule in {last_count:,}."
            )
    return CheckResult(title, False, explanation, "Ask for more rules to see it.")
