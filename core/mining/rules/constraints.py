"""The tests that a rule must pass to be accepted.

The rule search and the explanation of why a rule is missing both call these predicates, so they agree.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import Int32Array
from assoclab.core.jit.kernel import helper
from assoclab.core.mining.metrics import compute_rule_chi_squared, find_critical_chi_squared
from assoclab.core.mining.rules.query import RuleQuery, TieOrder
from assoclab.core.mining.search.driver import NO_LIMIT

# The roles of an item in a rule, as bit flags. The search tries them in ascending order, so that short
# rules, which win ties, are found first.
OMITTED, PREMISE, CONSEQUENT = 1, 2, 4


class RuleConstraints(NamedTuple):
    """A `RuleQuery` in the types that a kernel accepts. An unset limit has a value that every rule meets."""

    metric: int
    min_metric: float
    metric_upper_bound: float
    """Exclusive."""
    min_chi_squared: float
    max_count: int
    max_size: int
    max_consequent_size: int
    min_lift: float
    required_items: Int32Array
    """Shape (required_count,). The items that every rule must contain."""
    required_roles: Int32Array
    """Shape (required_count,). The roles allowed to each; 0 if it is required on both sides."""
    item_roles: Int32Array
    """Shape (item_count,). The roles allowed to each item that is not required."""
    is_mention: Int32Array
    """Shape (item_count,). 1 for the items in `RuleQuery.mentions`, and 0 for the rest."""
    min_mentions: int
    breaks_ties_by_count: bool
    """Whether rules of equal metric are ranked by their support count."""
    counts_all_rules: bool
    """Whether to count the accepted rules that are not in the top k. This disables top-k pruning."""

    @classmethod
    def from_query(cls, query: RuleQuery, item_count: int, counts_all_rules: bool = False) -> Self:
        """Return the constraints of `query`, whose items are numbered below `item_count`."""
        default_roles = PREMISE if query.is_exact_consequent and query.consequent else PREMISE | CONSEQUENT
        roles = dict.fromkeys(() if query.matches_any_mention else query.mentions, default_roles)
        roles |= dict.fromkeys(query.premise, PREMISE)
        roles |= {item: 0 if item in query.premise else CONSEQUENT for item in query.consequent}
        item_roles = np.full(item_count, PREMISE | CONSEQUENT, np.int32)
        item_roles[list(query.excluded_from_premise)] &= ~PREMISE
        item_roles[list(query.excluded_from_consequent)] &= ~CONSEQUENT
        is_mention = np.zeros(item_count, np.int32)
        is_mention[list(query.mentions)] = 1
        mention_count = len(set(query.mentions))
        significance = query.significance
        return cls(
            metric=int(query.metric),
            min_metric=float(query.min_metric),
            metric_upper_bound=math.inf
            if query.metric_upper_bound is None
            else float(query.metric_upper_bound),
            min_chi_squared=0.0 if significance is None else find_critical_chi_squared(significance),
            max_count=NO_LIMIT if query.max_count is None else int(min(query.max_count, NO_LIMIT)),
            max_size=NO_LIMIT if query.max_size is None else int(query.max_size),
            max_consequent_size=int(query.max_consequent_size or NO_LIMIT),
            min_lift=float(query.min_lift or 0),
            required_items=np.array(list(roles), np.int32),
            required_roles=np.array(list(roles.values()), np.int32) & item_roles[list(roles)],
            item_roles=item_roles & default_roles,
            is_mention=is_mention,
            min_mentions=min(1, mention_count) if query.matches_any_mention else mention_count,
            breaks_ties_by_count=query.tie_order is not TieOrder.BY_ITEMSET,
            counts_all_rules=counts_all_rules,
        )


@helper
def meets_max_count(constraints: RuleConstraints, support_count: int) -> bool:
    return support_count <= constraints.max_count


@helper
def meets_max_size(constraints: RuleConstraints, item_count: int) -> bool:
    return item_count <= constraints.max_size


@helper
def meets_max_consequent_size(constraints: RuleConstraints, item_count: int) -> bool:
    return item_count <= constraints.max_consequent_size


@helper
def meets_min_lift(
    constraints: RuleConstraints,
    row_count: int,
    premise_count: int,
    consequent_count: int,
    support_count: int,
) -> bool:
    """Return whether lift reaches its minimum. It takes one division, so that equality is exact."""
    return (
        constraints.min_lift == 0
        or 1.0 * support_count * row_count / (1.0 * premise_count * consequent_count) >= constraints.min_lift
    )


@helper
def meets_min_mentions(constraints: RuleConstraints, mention_count: int) -> bool:
    return mention_count >= constraints.min_mentions


@helper
def meets_min_metric(constraints: RuleConstraints, value: float) -> bool:
    return value >= constraints.min_metric


@helper
def is_significant(
    constraints: RuleConstraints,
    row_count: int,
    premise_count: int,
    consequent_count: int,
    support_count: int,
) -> bool:
    """Return whether the rule's p-value is at most the significance level, or no level is set."""
    if constraints.min_chi_squared == 0:
        return True
    statistic = compute_rule_chi_squared(row_count, premise_count, consequent_count, support_count)
    return statistic >= constraints.min_chi_squared
