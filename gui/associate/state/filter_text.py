"""Short phrases that describe the filters on a list of rules."""

import math
from collections.abc import Iterable

from assoclab.core.analysis.filtering import (
    SIDES,
    Condition,
    ItemCondition,
    RangeCondition,
    RuleFilter,
    SignificanceCondition,
)
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.analysis.significance import CORRECTION_TITLES
from assoclab.core.mining.items import Items


def describe_rule_filter(rule_filter: RuleFilter, items: Items) -> list[str]:
    """Return a phrase for each part of `rule_filter` that is on. Its conditions refer to `items`."""
    phrases = [f'text "{text}"'] if (text := rule_filter.text.strip()) else []
    phrases += [_describe_condition(condition, items) for condition in rule_filter.conditions]
    if rule_filter.hide_redundant:
        phrases.append("redundant rules hidden")
    if rule_filter.fold_mirrors:
        phrases.append("mirror pairs folded")
    return phrases


def describe_region(region: Iterable[RangeCondition]) -> str:
    return " and ".join(map(_describe_range, region))


def _describe_condition(condition: Condition, items: Items) -> str:
    match condition:
        case ItemCondition(item, sides, is_excluded):
            side_text = "" if sides == SIDES else f" in the {sides[0]}"
            return f"{'without' if is_excluded else 'with'} {items.get_display_name(item)}{side_text}"
        case SignificanceCondition(correction, alpha):
            return f"significant ({CORRECTION_TITLES[correction]}, {100 * alpha:g}%)"
        case RangeCondition():
            return _describe_range(condition)


def _describe_range(condition: RangeCondition) -> str:
    key = condition.key
    title = MEASURES[key].title if key in MEASURES else key.replace("_", " ").capitalize()
    low, high = (
        f"{bound:,.0f}" if abs(bound) >= 1000 else f"{bound:.4g}" for bound in (condition.low, condition.high)
    )
    if condition.low == -math.inf:
        return f"{title} at most {high}"
    return f"{title} at least {low}" if condition.high == math.inf else f"{title} from {low} to {high}"
