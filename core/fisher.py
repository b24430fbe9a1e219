"""Fisher's exact test for many 2x2 tables at once.

References:
    Fisher (1935), "The Logic of Inductive Inference".
    Loader (2000), "Fast and Accurate Computation of Binomial Probabilities".
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from assoclab.core.array_types import FloatArray, Int32Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.progress import Progress

_TABLES_PER_CALL = 8192
_INTERPRETED_MICROSECONDS_PER_TABLE = 25
_CACHE_SLOT_COUNT = 4096
_RELATIVE_TOLERANCE = 1e-14
# The tail has about 8 terms for each standard deviation of f11. This variance needs over 10**9 rows.
_MAX_EXACT_VARIANCE = 1e8
_STIRLING_REMAINDERS = np.array([0, *(math.lgamma(k + 1) - k * math.log(k) + k for k in range(1, 64))])


def compute_fisher_p(
    row_count: ArrayLike, premise_count: ArrayLike, consequent_count: ArrayLike, support_count: ArrayLike
) -> FloatArray:
    """Return the probability that independent sides share at least `support_count` of `row_count` rows.

    The arguments are numbers or arrays. The result is NaN where a count is not an integer.
    """
    log_p = compute_log_fisher_p(row_count, premise_count, consequent_count, support_count, Progress())
    return np.exp(log_p)


def compute_log_fisher_p(
    row_count: ArrayLike,
    premise_count: ArrayLike,
    consequent_count: ArrayLike,
    support_count: ArrayLike,
    progress: Progress,
) -> FloatArray:
    """Return the natural logarithm of `compute_fisher_p`, which does not underflow."""
    totals = np.broadcast_arrays(row_count, premise_count, consequent_count, support_count)
    flat_totals = [total.reshape(-1) for total in totals]
    log_p = np.empty(totals[0].size)
    fill_log_p = _fill_log_p.select_implementation(len(log_p) * _INTERPRETED_MICROSECONDS_PER_TABLE, progress)
    for start in range(0, len(log_p), _TABLES_PER_CALL):
        progress.raise_if_cancelled()
        batch = slice(start, start + _TABLES_PER_CALL)
        n, a, b, f11 = (total[batch].astype(np.float64) for total in flat_totals)
        fill_log_p(log_p[batch], n, a, b, f11, np.zeros(_CACHE_SLOT_COUNT, np.int32), _STIRLING_REMAINDERS)
    return log_p.reshape(totals[0].shape)


@kernel
def _fill_log_p(
    log_p: FloatArray,
    row_counts: FloatArray,
    premise_counts: FloatArray,
    consequent_counts: FloatArray,
    support_counts: FloatArray,
    cache: Int32Array,
    remainders: FloatArray,
) -> None:
    """Write ln P(X >= f11) of each table to `log_p`. `remainders` is _STIRLING_REMAINDERS.

    Most rules share their table with a nearby rule. `cache` has the index of the last table with each hash.
    """
    for i in range(len(log_p)):
        n, a, b = float(row_counts[i]), float(premise_counts[i]), float(consequent_counts[i])
        f11 = float(support_counts[i])
        f10, f01, f00 = a - f11, b - f11, n - a - b + f11
        if not (_is_count(f11) and _is_count(f10) and _is_count(f01) and _is_count(f00)):
            log_p[i] = math.nan
            continue
        slot = (int(a) * 1597 + int(f11) * 617 + int(b)) & (_CACHE_SLOT_COUNT - 1)
        j = cache[slot]
        cache[slot] = i
        has_equal_totals = row_counts[j] == n and premise_counts[j] == a and consequent_counts[j] == b
        if j < i and has_equal_totals and support_counts[j] == f11:
            log_p[i] = log_p[j]
        elif f11 == 0 or f00 == 0:
            # The totals allow no smaller f11.
            log_p[i] = 0.0
        elif f11 * f00 >= (f10 + 1) * (f01 + 1):
            log_p[i] = _compute_log_tail(f11, f10, f01, f00, remainders)
        else:
            # 1 - P(X <= f11 - 1). That lower tail is an upper tail of the table with its columns swapped.
            log_tail = _compute_log_tail(f10 + 1, f11 - 1, f00 - 1, f01 + 1, remainders)
            log_p[i] = math.log1p(-math.exp(log_tail))


@helper
def _is_count(cell: float) -> bool:
    return cell >= 0 and cell == int(cell)


@helper
def _compute_log_tail(f11: float, f10: float, f01: float, f00: float, remainders: FloatArray) -> float:
    """Return ln P(X >= `f11`), where `f11` is at least the mode, so that the terms decrease."""
    a, not_a, b, not_b, n = f11 + f10, f01 + f00, f11 + f01, f10 + f00, f11 + f10 + f01 + f00
    if a * not_a * b * not_b > _MAX_EXACT_VARIANCE * n * n * n:
        return _approximate_log_tail(f11 - 0.5, f10 + 0.5, f01 + 0.5, f00 - 0.5)
    log_first_term = -_compute_half_deviance(f11, f10, f01, f00) - _compute_remainder(n, remainders)
    for margin, cell in ((a, f11), (not_a, f10), (b, f01), (not_b, f00)):
        log_first_term += _compute_remainder(margin, remainders) - _compute_remainder(cell, remainders)
    term = total = 1.0
    while term > _RELATIVE_TOLERANCE * total:
        f11, f00 = f11 + 1, f00 + 1
        term *= f10 * f01 / (f11 * f00)
        f10, f01 = f10 - 1, f01 - 1
        total += term
    return log_first_term + math.log(total)


@helper
def _approximate_log_tail(f11: float, f10: float, f01: float, f00: float) -> float:
    """Return the logarithm of the normal tail beyond the signed root of the table's deviance."""
    root = math.sqrt(abs(_compute_half_deviance(f11, f10, f01, f00)))
    tail = math.erfc(root if f11 * f00 > f10 * f01 else -root) / 2
    return math.log(tail) if tail > 0 else -root * root


@helper
def _compute_half_deviance(f11: float, f10: float, f01: float, f00: float) -> float:
    """Return the sum of observed × ln(observed / expected) over the four cells."""
    a, not_a, b, not_b = f11 + f10, f01 + f00, f11 + f01, f10 + f00
    determinant, total = f11 * f00 - f10 * f01, 0.0
    for cell, divisor in ((f11, a * b), (f10, -a * not_b), (f01, -not_a * b), (f00, not_a * not_b)):
        if cell > 0:
            total += cell * math.log1p(determinant / divisor)
    return total


@helper
def _compute_remainder(count: float, remainders: FloatArray) -> float:
    """Return ln(k!) - (k ln(k) - k) for k = `count`. It is small, so a sum of such terms does not cancel."""
    if count < len(remainders):
        return float(remainders[int(count)])
    inverse = 1 / count
    series = (1 / 12 - (1 / 360 - inverse * inverse / 1260) * inverse * inverse) * inverse
    return math.log(2 * math.pi * count) / 2 + series
