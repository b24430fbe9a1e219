"""The parameters of a rule search: which rules to accept, how many to keep, and in what order."""

import enum
from dataclasses import dataclass

from assoclab.core.mining.metrics import Metric


class TieOrder(enum.Enum):
    """The ranking of rules whose metric is equal. A rule's itemset is the union of its two sides."""

    BY_COUNT = enum.auto()
    """By descending support count, then by the size of the itemset, then by its items."""
    BY_COUNT_AND_CLASS = enum.auto()
    """As BY_COUNT, but the class item is compared directly after the first item."""
    BY_ITEMSET = enum.auto()
    """By the size of the itemset, then by its items."""


@dataclass(frozen=True)
class RuleQuery:
    """A request for the top `limit` rules by `metric`. A limit of None or () is not applied."""

    metric: Metric
    min_metric: float
    limit: int
    max_count: int | None = None
    """The maximum support count."""
    significance: float | None = None
    """The maximum p-value of the chi-squared test."""
    max_size: int | None = None
    """The maximum number of items on both sides together."""
    max_consequent_size: int | None = None
    min_lift: float | None = None
    """A minimum on lift, whichever metric ranks the rules."""
    metric_upper_bound: float | None = None
    """An exclusive upper bound on the metric."""
    premise: tuple[int, ...] = ()
    """Items that the premise must contain."""
    consequent: tuple[int, ...] = ()
    """Items that the consequent must contain."""
    excluded_from_premise: tuple[int, ...] = ()
    excluded_from_consequent: tuple[int, ...] = ()
    is_exact_consequent: bool = False
    """Whether the consequent must contain nothing but `consequent`, if that is given."""
    class_items: tuple[int, ...] = ()
    """For class rules: the consequent is exactly one of these items, which must be the highest-numbered."""
    mentions: tuple[int, ...] = ()
    """Items that a rule must contain, on either side."""
    matches_any_mention: bool = False
    """Whether a rule needs only one of `mentions`, instead of all."""
    tie_order: TieOrder = TieOrder.BY_COUNT
