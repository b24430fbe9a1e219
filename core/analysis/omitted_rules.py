"""How the rules of a support descent differ from all the rules at the thresholds that the user typed."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from assoclab.core.associators.all_rules import AllRules
from assoclab.core.associators.support_descent import CycleModel, StopReason
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.thresholds import (
    compute_min_count,
    format_percentage,
    format_threshold,
    recover_fraction,
)
from assoclab.core.text_format import format_count


class Omission(NamedTuple):
    text: str
    associator: AllRules | None
    """Finds exactly the rules at the typed thresholds. None if AllRules has no such options."""


def describe_omission(model: CycleModel) -> Omission | None:
    """Return a note if numRules cut the rules of `model` short, or rounding admitted some. Else None."""
    if model.cancelled or not len(model.rules) or model.schedule.is_exact:
        return None
    rules, last_cycle, lower_bound = model.rules, model.cycles[-1], model.associator.lower_bound
    support = recover_fraction(lower_bound) / (rules.row_count if lower_bound > 1 else 1)
    min_count = compute_min_count(support, rules.row_count)
    sentences = []
    if model.stop_reason is StopReason.ENOUGH_RULES:
        label = model.associator.get_option("num_rules").label
        if last_cycle.rule_count > len(rules):
            more = " or more" if last_cycle.has_more_rules or model.min_count > min_count else ""
            sentences.append(
                f"{label} keeps the best {len(rules):,} of {last_cycle.rule_count:,}{more} rules."
            )
        elif last_cycle.has_more_rules or model.min_count > min_count:
            sentences.append(
                f"{label} ends the list at {format_count(len(rules), 'rule')}; there may be more."
            )
    if below_count := int((rules.support_counts < min_count).sum()):
        sentences.append(
            f"WEKA rounds {format_percentage(support)} of {rules.row_count:,} rows down to "
            f"{model.min_count:,}, so {below_count:,} of these rules {'is' if below_count == 1 else 'are'} "
            "below that support."
        )
    return Omission(" ".join(sentences), _configure_all_rules(model, support)) if sentences else None


def _configure_all_rules(model: CycleModel, support: Fraction) -> AllRules | None:
    """Return AllRules with `support`, and the minimum metric, items and size limit of `model`."""
    query, items = model.query, model.items
    if query.metric not in (Metric.CONFIDENCE, Metric.LIFT) or len(items.data) != len(model.data):
        return None
    minimum, is_lift = max(0.0, query.min_metric), query.metric is Metric.LIFT
    all_items = Items.from_dataset(items.data)
    is_unused = np.ones(len(all_items), bool)
    is_unused[all_items.attributes.searchsorted(items.attributes) + items.labels] = False
    zero_as_missing = bool(np.array_equal(is_unused, all_items.labels == 0))
    unused_names = [] if zero_as_missing else [all_items.names[item] for item in np.flatnonzero(is_unused)]
    not_premise, not_consequent = list(unused_names), list(unused_names)
    if model.class_index is not None:
        for index, attribute in enumerate(items.data.attributes):
            if attribute.labels:
                (not_premise if index == model.class_index else not_consequent).append(attribute.name)
    return AllRules(
        min_support=format_percentage(min(support, Fraction(1))) if support else "1",
        min_confidence="0" if is_lift else format_percentage(recover_fraction(minimum)),
        min_lift=format_threshold(minimum) if is_lift else "",
        max_size=query.max_size or -1,
        premise_excludes=",".join(not_premise),
        consequent_excludes=",".join(not_consequent),
        zero_as_missing=zero_as_missing,
    )
