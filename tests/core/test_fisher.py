import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from assoclab.core import measures
from assoclab.core.analysis.measures import format_p_value
from assoclab.core.fisher import compute_fisher_p, compute_log_fisher_p
from assoclab.core.jit.kernel import ForceCompileProgress
from assoclab.core.progress import Progress


def compute_exact_p(n, a, b, f11):
    ways = sum(math.comb(a, k) * math.comb(n - a, b - k) for k in range(f11, min(a, b) + 1))
    return Fraction(ways, math.comb(n, b))


@pytest.mark.parametrize(
    ("cells", "expected"), [((150, 50, 650, 150), 0.9793895), ((12, 0, 3, 9), 0.00016825952)]
)
def test_p_value_matches_reference_values(cells, expected):
    assert measures(*cells)["fisher_p"] == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("progress_type", [Progress, ForceCompileProgress])
def test_p_value_matches_exact_arithmetic(progress_type):
    rng = np.random.default_rng(1)
    cells = [
        *itertools.product(range(5), repeat=4),
        *rng.integers(0, rng.choice([9, 70, 400], (150, 4))).tolist(),
    ]
    totals = [(f11 + f10 + f01 + f00, f11 + f10, f11 + f01, f11) for f11, f10, f01, f00 in cells]
    p_values = np.exp(compute_log_fisher_p(*np.array(totals).T, progress_type()))
    np.testing.assert_allclose(p_values, [float(compute_exact_p(*table)) for table in totals], rtol=1e-11)


def test_logarithm_does_not_underflow():
    log_p = compute_log_fisher_p(10_000, 5000, 5000, 5000, Progress())
    assert log_p == pytest.approx(-math.log(math.comb(10_000, 5000)), rel=1e-12)


@pytest.mark.parametrize("cell", [10**8, 10**10, 10**14])
def test_huge_table_approaches_the_normal_distribution(cell):
    # The standard deviation of f11 is half the square root of `cell`.
    p_value = compute_fisher_p(4 * cell, 2 * cell, 2 * cell, cell + math.isqrt(cell))
    assert p_value == pytest.approx(math.erfc(math.sqrt(2)) / 2, rel=1e-3)


def test_fractional_counts_have_no_p_value():
    assert math.isnan(measures(1.5, 2, 3, 4)["fisher_p"])


def test_small_p_value_is_not_displayed_as_zero():
    texts = list(map(format_p_value, (1, 0.0123, 0.00016825, 3.2e-40, 0, math.nan)))
    assert texts == ["1.0000", "0.0123", "1.7e-04", "3.2e-40", "<1e-300", "n/a"]
