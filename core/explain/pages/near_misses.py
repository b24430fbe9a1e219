"""The near misses page: the best rules that exactly one setting excluded from the output."""

import enum
import math
from dataclasses import replace

import numpy as np

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import METRIC_MEASURES, format_measure
from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.associators.support_descent import CycleModel, StopReason
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Document,
    Span,
    Table,
    Text,
    format_number,
    format_probability,
    get_page_range,
    make_bold,
    make_count_link,
    make_message_document,
    make_summary,
)
from assoclab.core.explain.pages.cycles import describe_last_cycle
from assoclab.core.mining.metrics import Metric, compute_p_value
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.constraints import RuleConstraints, is_significant
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_MAX_SIGNIFICANCE_TESTS = 10_000
# A rule narrowly misses the minimum count if it lacks one row, or up to this fraction of that count.
_MAX_COUNT_SHORTFALL = 0.01
# With more large itemsets than this, rules of each of _SHORT_RULE_SIZES are searched before all rules are.
_DENSE_ITEMSET_COUNT = 100_000
_SHORT_RULE_SIZES = 2, 3, 4, 5


class MissReason(enum.Enum):
    """The one test that a near miss fails. The values are titles for display."""

    METRIC = "Below the minimum metric"
    RANK = "Passed, but the list was full"
    SUPPORT = "Just short of the support"
    UPPER_BOUND = "Above the upper bound"
    SIGNIFICANCE = "Not significant"


def list_miss_reasons(model: CycleModel) -> list[MissReason]:
    """Return the reasons for which the settings of `model` can have excluded a rule."""
    is_applicable = {
        MissReason.METRIC: True,
        MissReason.RANK: model.stop_reason is StopReason.ENOUGH_RULES,
        MissReason.SUPPORT: model.min_count > 1,
        MissReason.UPPER_BOUND: model.max_count < len(model.items.data),
        MissReason.SIGNIFICANCE: model.query.significance is not None,
    }
    return [reason for reason in MissReason if is_applicable[reason]]


def find_near_misses(model: CycleModel, reason: MissReason, limit: int, progress: Progress) -> Rules:
    """Return the best `limit` rules that `model` excludes for `reason` alone."""
    query, min_count = replace(model.query, limit=limit), model.min_count
    match reason:
        case MissReason.METRIC:
            # No confidence is below min_count / (highest item count). If that passes, skip the search:
            # dense data has billions of rules, and it would visit them all to find none.
            max_item_count = model.items.counts.max(initial=0)
            if query.metric is Metric.CONFIDENCE and min_count >= query.min_metric * max_item_count:
                return Rules.create_empty(model.items)
            query = replace(query, min_metric=-math.inf, metric_upper_bound=query.min_metric)
            return model.search_rules(query, min_count, progress)
        case MissReason.RANK:
            rules = model.search_rules(replace(query, limit=len(model.rules) + limit), min_count, progress)
            return rules.take(slice(len(model.rules), None))
        case MissReason.SUPPORT:
            return _find_support_misses(model, limit, progress)
        case MissReason.UPPER_BOUND:
            min_count = max(min_count, model.max_count + 1)
            return model.search_rules(replace(query, max_count=None), min_count, progress)
        case MissReason.SIGNIFICANCE:
            constraints = RuleConstraints.from_query(query, len(model.items))
            query = replace(query, significance=None, limit=_MAX_SIGNIFICANCE_TESTS)
            rules = model.search_rules(query, min_count, progress)
            is_rejected = [
                not is_significant(constraints, *_get_counts(rules, index)) for index in range(len(rules))
            ]
            return rules.take(np.flatnonzero(is_rejected)[:limit])


def build_near_misses_page(
    model: CycleModel, reason: MissReason, start: int, progress: Progress, page_size: int = ROWS_PER_PAGE
) -> Document:
    """Return the page that lists up to `page_size` near misses for `reason`, from index `start`."""
    if not model.cycles:
        return make_message_document(
            "The run was stopped before its first cycle ended, so there is nothing to have missed."
        )
    rules = find_near_misses(model, reason, start + page_size + 1, progress)
    description = _describe_reason(model, reason)
    if not len(rules):
        return make_message_document(make_bold("No such rule. "), f"The search was for rules {description}.")
    measure, has_p_values = METRIC_MEASURES[model.query.metric], reason is MissReason.SIGNIFICANCE
    values = measure(ContingencyTable.from_rules(rules))
    rows: list[tuple[Text, ...]] = []
    for index in get_page_range(len(rules), start)[:page_size]:
        selection = RuleSelection.from_rules(rules, index)
        premise_count, support_count = rules.premise_counts[index], rules.support_counts[index]
        value = format_measure(values[index])
        rows.append(
            (
                selection.text,
                make_count_link(premise_count, rules.items, selection.premise),
                make_count_link(support_count, rules.items, selection.itemset),
                f"{support_count}/{premise_count} = {value}" if measure.key == "confidence" else value,
                *([format_probability(compute_p_value(*_get_counts(rules, index)))] if has_p_values else []),
                Span("Why not?", "action", selection),
            )
        )
    headings = "Rule", "Premise", "Both", measure.title, *(["p-value"] if has_p_values else []), ""
    summary = make_summary(f"These are the best rules {description}.")
    table = Table(headings, rows, numeric_columns=range(1, len(headings)))
    return Document([summary, table], start + len(rows), has_more_entries=len(rules) > start + page_size)


def _find_support_misses(model: CycleModel, limit: int, progress: Progress) -> Rules:
    min_count, max_count = _get_near_miss_min_count(model), min(model.max_count, model.min_count - 1)
    query = replace(model.query, max_count=max_count, limit=limit)
    if query.metric is Metric.CONFIDENCE and sum(model.cycles[-1].itemset_counts) > _DENSE_ITEMSET_COUNT:
        # Shorter rules win ties. So if short rules with confidence 1 and `max_count` rows fill the list,
        # no longer rule can enter it.
        for size in _SHORT_RULE_SIZES:
            short_query = replace(query, max_size=min(size, query.max_size or size))
            rules = model.search_rules(short_query, min_count, progress)
            if len(rules) == limit and rules.premise_counts[-1] == rules.support_counts[-1] == max_count:
                return rules
    return model.search_rules(query, min_count, progress)


def _get_near_miss_min_count(model: ItemsetModel) -> int:
    return model.min_count - max(1, int(model.min_count * _MAX_COUNT_SHORTFALL))


def _get_counts(rules: Rules, index: int) -> tuple[int, int, int, int]:
    """Return the row count, and the premise, consequent and support counts of the rule at `index`."""
    return (
        rules.row_count,
        int(rules.premise_counts[index]),
        int(rules.consequent_counts[index]),
        int(rules.support_counts[index]),
    )


def _describe_reason(model: CycleModel, reason: MissReason) -> str:
    """Return a clause that follows "rules", and defines the near misses for `reason`."""
    query, min_count = model.query, model.min_count
    match reason:
        case MissReason.METRIC:
            return (
                f"that have the {format_count(min_count, 'row')} needed, "
                f"but a {query.metric.name.lower()} below {format_number(query.min_metric)}"
            )
        case MissReason.RANK:
            return f"that pass every test, but rank after the {len(model.rules):,} listed"
        case MissReason.SUPPORT:
            count_range = format_count(min_count - 1, "row")
            if (range_start := _get_near_miss_min_count(model)) < min_count - 1:
                count_range = f"{range_start:,} to {count_range}"
            requirement = f"{describe_last_cycle(model)} needed {min_count:,}"
            return f"that would pass, but hold in {count_range} where {requirement}"
        case MissReason.UPPER_BOUND:
            return (
                f"that would pass, but hold in more rows than the {model.max_count:,} "
                "that the upper bound allows"
            )
        case MissReason.SIGNIFICANCE:
            return (
                f"that fail only the significance test, among the {_MAX_SIGNIFICANCE_TESTS:,} best without it"
            )
