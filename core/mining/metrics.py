"""The four metrics that rank rules, and the chi-squared test of a rule.

Of `row_count` rows, `premise_count` match a rule's premise, `consequent_count` its consequent and
`support_count` both.
"""

import enum
import math
from functools import lru_cache
from typing import Any

from assoclab.core.jit.kernel import helper


class Metric(enum.IntEnum):
    CONFIDENCE = 0
    LIFT = 1
    LEVERAGE = 2
    CONVICTION = 3

    @property
    def default_minimum(self) -> float:
        """The minimum value to require of this metric when the user gives none."""
        return (0.9, 1.1, 0.1, 1.1)[self]


# Kernels receive a metric as a plain integer.
CONFIDENCE, LIFT, LEVERAGE, CONVICTION = map(int, Metric)

CONVICTION_TOLERANCE = 1e-12
"""Added to an upper bound on conviction when `support_count` is 1.

The exact value is then independent of `premise_count`, but its rounding error is not.
"""

# The p-value of this statistic underflows to 0.
_MAX_CHI_SQUARED = 2000.0


@helper
def compute_metric(
    metric: int, row_count: Any, premise_count: Any, consequent_count: Any, support_count: Any
) -> Any:
    """Return the value of `metric`. The counts are numbers or arrays.

    The operations are in WEKA's order, because rounding decides ties and comparisons with a threshold.
    """
    if metric == CONFIDENCE:
        return support_count / premise_count
    if metric == LIFT:
        return support_count / premise_count / (consequent_count / row_count)
    if metric == LEVERAGE:
        return support_count / row_count - (premise_count / row_count) * (consequent_count / row_count)
    return (premise_count * (row_count - consequent_count) / row_count) / (premise_count - support_count + 1)


@helper
def compute_chi_squared(f11: Any, f10: Any, f01: Any, f00: Any) -> Any:
    """Return Pearson's chi-squared statistic of the 2x2 table with these cells, without Yates's correction.

    The cells are numbers or arrays. A table with an empty margin divides 0 by 0.
    """
    # The factors of 1.0 convert to floating point before a product can overflow 64 bits.
    determinant = 1.0 * (f11 * f00 - f10 * f01)
    margin_product = 1.0 * (f11 + f10) * (f11 + f01) * (f01 + f00) * (f10 + f00)
    return (f11 + f10 + f01 + f00) * determinant**2 / margin_product


@helper
def compute_rule_chi_squared(
    row_count: int, premise_count: int, consequent_count: int, support_count: int
) -> float:
    """Return the chi-squared statistic of one rule, or 0 if a side matches no row or every row."""
    if not (0 < premise_count < row_count and 0 < consequent_count < row_count):
        return 0.0
    premise_only, consequent_only = premise_count - support_count, consequent_count - support_count
    neither = row_count - premise_count - consequent_only
    return compute_chi_squared(support_count, premise_only, consequent_only, neither)


def compute_p_value(row_count: int, premise_count: int, consequent_count: int, support_count: int) -> float:
    """Return the p-value of the chi-squared test that a rule's two sides are independent."""
    statistic = compute_rule_chi_squared(row_count, premise_count, consequent_count, support_count)
    return _compute_upper_tail(statistic)


@lru_cache
def find_critical_chi_squared(significance: float) -> float:
    """Return the smallest chi-squared statistic whose p-value is at most `significance`, by bisection."""
    low, high = 0.0, 0.0 if significance >= 1 else _MAX_CHI_SQUARED
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if _compute_upper_tail(middle) <= significance else (middle, high)
    return high


def _compute_upper_tail(statistic: float) -> float:
    """Return P(X >= `statistic`) for a chi-squared variable X with one degree of freedom."""
    return math.erfc(math.sqrt(statistic / 2))
