"""Interestingness measures. One `@measure` declaration gives a measure's column, help text and calculation.

References:
    Tan, Kumar and Srivastava (2002), "Selecting the Right Interestingness Measure for Association Patterns".
    Tan, Steinbach and Kumar (2005), "Introduction to Data Mining", section 6.7.
"""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.array_types import FloatArray
from assoclab.core.fisher import compute_fisher_p
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.metrics import Metric, compute_chi_squared, compute_metric

_SYMBOL_PATTERN = re.compile(r"\b(f[01][01]|[abne])\b", re.ASCII)
# A smaller magnitude is the rounding error of a difference that is exactly 0.
_ZERO_TOLERANCE = 1e-15
_MIN_FIXED_P_VALUE = 1e-3
_MIN_DISPLAYED_P_VALUE = 1e-300
type MeasureFunction = Callable[[ContingencyTable], FloatArray]


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    formula: str
    """For display. Its symbols are attribute names of ContingencyTable."""
    help: str
    independence_value: float | None
    """The value for independent sides, or None if that depends on the table."""
    function: MeasureFunction
    is_p_value: bool = False
    """If True, lower is better, and a value near 0 is not a rounding error."""

    def __call__(self, table: ContingencyTable) -> FloatArray:
        """Return the measure of `table`: NaN where it is undefined, and infinity where it is unbounded."""
        with np.errstate(all="ignore"):
            return self.function(table)

    @property
    def zero_tolerance(self) -> float:
        """The magnitude below which a value counts as 0."""
        return 0.0 if self.is_p_value else _ZERO_TOLERANCE

    def format_value(self, value: Any, decimal_count: int = 4) -> str:
        """Return `value`, a value of this measure, as text with about `decimal_count` decimals."""
        return (format_p_value if self.is_p_value else format_measure)(value, decimal_count)

    def format_calculation(self, table: ContingencyTable) -> str:
        """Return `formula` with the values of `table`, which has scalar cells, in place of its symbols."""
        return _SYMBOL_PATTERN.sub(lambda match: format_measure(getattr(table, match[0]), 6), self.formula)


MEASURES: dict[str, Measure] = {}
"""Every measure by key, in order of declaration."""


def measures(f11: ArrayLike, f10: ArrayLike, f01: ArrayLike, f00: ArrayLike) -> dict[str, Any]:
    """Return every measure of a rule A => B, by key.

    `f11` rows contain both sides, `f10` only A, `f01` only B and `f00` neither. Numbers give floats, and
    arrays give arrays.
    """
    table = ContingencyTable.from_cells(f11, f10, f01, f00)
    values = {key: measure(table) for key, measure in MEASURES.items()}
    return values if table.f11.ndim else {key: float(value) for key, value in values.items()}


def format_measure(value: Any, decimal_count: int = 4) -> str:
    """Return `value` rounded to `decimal_count` decimals, but with at least two significant digits."""
    value = float(value)
    if not math.isfinite(value):
        return "n/a" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if abs(value) < _ZERO_TOLERANCE:
        return "0"
    if abs(value) < 10.0 ** (1 - decimal_count):
        return f"{value:.2g}"
    return format_decimal(value, decimal_count)


def format_p_value(value: Any, decimal_count: int = 4) -> str:
    """Return `value` with `decimal_count` decimals, or in scientific notation if it is below 0.001."""
    value = float(value)
    if math.isnan(value):
        return "n/a"
    if value < _MIN_DISPLAYED_P_VALUE:
        return f"<{_MIN_DISPLAYED_P_VALUE}"
    if value < _MIN_FIXED_P_VALUE:
        return f"{value:.{max(decimal_count - 3, 1)}e}"
    return f"{value:.{decimal_count}f}"


def measure(
    title: str, formula: str, independence_value: float | None = None, *, is_p_value: bool = False
) -> Callable[[MeasureFunction], Measure]:
    """Return a decorator that adds a function to MEASURES, with its name as key and its docstring as help."""

    def register_measure(function: MeasureFunction) -> Measure:
        key, help_text = function.__name__, " ".join((inspect.getdoc(function) or "").split())
        MEASURES[key] = Measure(key, title, formula, help_text, independence_value, function, is_p_value)
        return MEASURES[key]

    return register_measure


def _compute_mining_metric(metric: Metric, table: ContingencyTable) -> FloatArray:
    """Return `metric` as the engine computes it, so that a column and the report agree to the last bit."""
    return compute_metric(metric, table.n, table.a, table.b, table.f11)


def _compute_weighted_log(count: FloatArray, ratio: FloatArray) -> FloatArray:
    """Return count × ln(ratio), or 0 where `count` is 0."""
    return np.where(count > 0, count * np.log(ratio), 0.0)


def _compute_row_information(
    table: ContingencyTable, with_b: FloatArray, without_b: FloatArray
) -> FloatArray:
    """Return the sum of observed × ln(observed / expected) over the two cells of one row of `table`."""
    row_total = with_b + without_b
    with_b_term = _compute_weighted_log(with_b, table.n * with_b / (row_total * table.b))
    without_b_term = _compute_weighted_log(without_b, table.n * without_b / (row_total * (table.n - table.b)))
    return with_b_term + without_b_term


@measure("Support", "f11 / n")
def support(table: ContingencyTable) -> FloatArray:
    """The share of all rows that hold both sides."""
    return table.f11 / table.n


@measure("Confidence", "f11 / a")
def confidence(table: ContingencyTable) -> FloatArray:
    """The share of the rows with A that also hold B. It is high for any A when B is common."""
    return _compute_mining_metric(Metric.CONFIDENCE, table)


@measure("Lift", "n × f11 / (a × b)", independence_value=1)
def lift(table: ContingencyTable) -> FloatArray:
    """How many times as common B is among the rows with A as among all rows. Also named interest factor."""
    return _compute_mining_metric(Metric.LIFT, table)


@measure("Leverage", "f11 / n − a × b / n²", independence_value=0)
def leverage(table: ContingencyTable) -> FloatArray:
    """The support, less the support that independent sides would have. Also named Piatetsky-Shapiro."""
    return _compute_mining_metric(Metric.LEVERAGE, table)


@measure("Conviction (textbook)", "a × (n − b) / (n × f10)", independence_value=1)
def conviction(table: ContingencyTable) -> FloatArray:
    """The exceptions that independent sides would give, over those that the rule has. A rule with no
    exception gets infinity."""
    return table.a * (table.n - table.b) / (table.n * table.f10)


@measure("Conviction (WEKA)", "a × (n − b) / n / (f10 + 1)")
def weka_conviction(table: ContingencyTable) -> FloatArray:
    """The conv of the output. It counts one exception more than there are, so it is always finite and
    never above the textbook's."""
    return _compute_mining_metric(Metric.CONVICTION, table)


@measure("Phi", "(n × f11 − a × b) / √(a × b × (n − a) × (n − b))", independence_value=0)
def phi(table: ContingencyTable) -> FloatArray:
    """The correlation of the two sides as columns of 0 and 1, from -1 to 1."""
    return table.determinant / np.sqrt(table.a * table.b * (table.n - table.a) * (table.n - table.b))


@measure("Odds ratio", "f11 × f00 / (f10 × f01)", independence_value=1)
def odds_ratio(table: ContingencyTable) -> FloatArray:
    """The odds of B with A, over its odds without A."""
    return table.f11 * table.f00 / (table.f10 * table.f01)


@measure("Kappa", "(f11 + f00 − e) / (n − e)", independence_value=0)
def kappa(table: ContingencyTable) -> FloatArray:
    """How far the sides agree beyond chance, as a share of the most that they could."""
    return (table.f11 + table.f00 - table.e) / (table.n - table.e)


@measure("Cosine", "f11 / √(a × b)")
def cosine(table: ContingencyTable) -> FloatArray:
    """The geometric mean of the confidences in the two directions. Also named IS."""
    return table.f11 / np.sqrt(table.a * table.b)


@measure("Collective strength", "(f11 + f00) / e × (n − e) / (f10 + f01)", independence_value=1)
def collective_strength(table: ContingencyTable) -> FloatArray:
    """The odds that the sides agree, over those odds by chance. Note that e is a number of rows: if its
    division by n is left out, a table of four 25s gives -0.98 instead of 1."""
    return (table.f11 + table.f00) / table.e * (table.n - table.e) / (table.f10 + table.f01)


@measure("Jaccard", "f11 / (a + b − f11)")
def jaccard(table: ContingencyTable) -> FloatArray:
    """Of the rows that hold either side, the share that hold both."""
    return table.f11 / (table.a + table.b - table.f11)


@measure("All-confidence", "f11 / max(a, b)")
def all_confidence(table: ContingencyTable) -> FloatArray:
    """The lower of the confidences in the two directions. Null addition does not change it, since f00 is
    not in the formula."""
    return table.f11 / np.maximum(table.a, table.b)


@measure(
    "Goodman-Kruskal",
    "(max(f11, f10) + max(f01, f00) − max(b, n − b)) / (n − max(b, n − b))",
    independence_value=0,
)
def goodman_kruskal(table: ContingencyTable) -> FloatArray:
    """The share of wrong guesses about B that knowing A avoids."""
    majority_count = np.maximum(table.b, table.n - table.b)
    return (np.maximum(table.f11, table.f10) + np.maximum(table.f01, table.f00) - majority_count) / (
        table.n - majority_count
    )


_PREMISE_ROW_FORMULA = "f11 × ln(n × f11 / (a × b)) + f10 × ln(n × f10 / (a × (n − b)))"
_OTHER_ROW_FORMULA = "f01 × ln(n × f01 / ((n − a) × b)) + f00 × ln(n × f00 / ((n − a) × (n − b)))"


@measure(
    "Mutual information",
    f"({_PREMISE_ROW_FORMULA} + {_OTHER_ROW_FORMULA}) / (a × ln(n / a) + (n − a) × ln(n / (n − a)))",
    independence_value=0,
)
def mutual_information(table: ContingencyTable) -> FloatArray:
    """The share of the uncertainty about A that knowing B removes. An empty cell adds nothing."""
    information = _compute_row_information(table, table.f11, table.f10) + _compute_row_information(
        table, table.f01, table.f00
    )
    return information / (
        _compute_weighted_log(table.a, table.n / table.a)
        + _compute_weighted_log(table.n - table.a, table.n / (table.n - table.a))
    )


@measure("J-measure", f"({_PREMISE_ROW_FORMULA}) / n", independence_value=0)
def j_measure(table: ContingencyTable) -> FloatArray:
    """The information about B in the rows with A, weighted by their share. An empty cell adds nothing."""
    return _compute_row_information(table, table.f11, table.f10) / table.n


@measure(
    "Gini index",
    "(f11² + f10²) / (a × n) + (f01² + f00²) / ((n − a) × n) − (b² + (n − b)²) / n²",
    independence_value=0,
)
def gini(table: ContingencyTable) -> FloatArray:
    """How much purer B becomes when the rows are split by A."""
    # The formula shown, rearranged to avoid floating-point cancellation.
    return 2 * (table.determinant / table.n) ** 2 / (table.a * (table.n - table.a))


@measure("Laplace", "(f11 + 1) / (a + 2)")
def laplace(table: ContingencyTable) -> FloatArray:
    """Confidence drawn toward one half, the more so the fewer rows hold A."""
    return (table.f11 + 1) / (table.a + 2)


@measure("Certainty factor", "(f11 / a − b / n) / (1 − b / n)", independence_value=0)
def certainty_factor(table: ContingencyTable) -> FloatArray:
    """How much of the way from B's usual share to certainty A takes us."""
    return added_value(table) / (1 - table.b / table.n)


@measure("Added value", "f11 / a − b / n", independence_value=0)
def added_value(table: ContingencyTable) -> FloatArray:
    """The confidence, less B's share of all rows."""
    return table.f11 / table.a - table.b / table.n


@measure("Kulczynski", "(f11 / a + f11 / b) / 2")
def kulczynski(table: ContingencyTable) -> FloatArray:
    """The mean of the confidences in the two directions."""
    return (table.f11 / table.a + table.f11 / table.b) / 2


@measure("Chi-squared", "n × (n × f11 − a × b)² / (a × b × (n − a) × (n − b))", independence_value=0)
def chi_squared(table: ContingencyTable) -> FloatArray:
    """The test statistic for independence, n times phi squared. Above 3.84, its p-value is under 0.05."""
    return compute_chi_squared(*table.cells)


@measure("Fisher p", "Σ C(a, k) × C(n − a, b − k) / C(n, b), for k from f11 to min(a, b)", is_p_value=True)
def fisher_p(table: ContingencyTable) -> FloatArray:
    """The chance that unrelated sides would share at least this many rows: Fisher's exact test, one-sided.
    It does not allow for the many rules that a search tries. The significance filter does."""
    return compute_fisher_p(table.n, table.a, table.b, table.f11)


METRIC_MEASURES = dict(zip(Metric, (confidence, lift, leverage, weka_conviction), strict=True))
"""The measure that equals each mining metric."""
