import statistics
from collections import Counter

import numpy as np
import pytest

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.distribution import compute_distribution, group_values
from assoclab.core.data.summary import summarize_column

NUMERIC_ATTRIBUTE = Attribute("x", "numeric")


@pytest.mark.parametrize("sparse", [False, True])
def test_statistics_use_frequency_weights(sparse):
    values, weights = [0, 0, 3, np.nan, 7.5, 3, 0, -2], np.array([1.0, 2, 1, 5, 3, 1, 1, 2])
    column = (
        Column.from_sparse(NUMERIC_ATTRIBUTE, 8, range(8), values, 0)
        if sparse
        else Column.from_dense(NUMERIC_ATTRIBUTE, values)
    )
    summary, rows = summarize_column(column, weights), [0, 0, 0, 0, 3, 3, 7.5, 7.5, 7.5, -2, -2]
    assert (summary.missing_count, summary.distinct_count, summary.unique_count) == (1, 4, 2)
    expected = (-2, 7.5, statistics.mean(rows), statistics.stdev(rows))
    assert tuple(vars(summary.statistics).values()) == pytest.approx(expected)


def test_bars_count_labels_by_class():
    rng = np.random.default_rng(0)
    labels, classes = rng.integers(-1, 3, (2, 200))
    column, target = (
        Column.from_dense(Attribute("a", "nominal", tuple("xyz")), codes) for codes in (labels, classes)
    )
    pairs = Counter(zip(labels.tolist(), classes.tolist(), strict=True))
    counts = compute_distribution(column, group_values(target, 20), None, 100).counts
    assert counts.tolist() == [
        [pairs[label, class_code] for class_code in (0, 1, 2, -1)] for label in range(3)
    ]


def test_rare_labels_get_no_bars():
    column = Column.from_dense(Attribute("a", "nominal", tuple("wxyz")), [3, 3, 3, 1, 1, 0, 2, -1])
    result = compute_distribution(column, None, None, 2)
    assert (result.names, result.counts.tolist(), result.omitted_count) == (("x", "z"), [[2], [3]], 2)


@pytest.mark.parametrize("scale", [1e-200, 1e-7, 0.1, 1, 37, 1e15, 1e140])
@pytest.mark.parametrize("offset", [0, -3, 1e9])
def test_every_number_lies_in_its_interval(scale, offset):
    values = (np.random.default_rng(1).integers(0, 99, 300) + offset) * scale
    groups = group_values(Column.from_dense(NUMERIC_ATTRIBUTE, values), 40)
    assert len(groups.names) <= 42
    assert ((groups.edges[groups.codes] <= values) & (values < groups.edges[groups.codes + 1])).all()


def test_small_integer_range_gets_one_bar_per_value():
    result = compute_distribution(
        Column.from_dense(NUMERIC_ATTRIBUTE, [1, 3, 3, np.nan, np.inf]), None, None, 40
    )
    assert (result.names, result.counts.ravel().tolist()) == (("1", "2", "3"), [1, 0, 2])
