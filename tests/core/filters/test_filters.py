"""The filters, compared with slow reference implementations, and their edge cases."""

import math
from collections import Counter

import numpy as np
import pytest

from assoclab.core import DataError, OptionError, apply_filter
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, LimitError
from assoclab.core.filters import Filter, mdl
from assoclab.core.filters.binning import compute_equal_frequency_cuts
from assoclab.core.progress import Progress

SCHEMES = [
    "Remove -R 1",
    "Discretize -B 3",
    "Discretize -F -B 4",
    "supervised.attribute.Discretize",
    "NumericToNominal",
    "StringToNominal -R first-last",
    "NominalToBinary",
    "NominalToBinary -N -A",
    "NumericToBinary",
    "ReplaceMissingValues",
    "Normalize -T 2",
    "Standardize",
    "RemoveUseless",
    "RemoveWithValues -L 2",
    "Randomize",
    "Resample -Z 150",
    "Resample -Z 30 -no-replacement",
    "MultiFilter -F Standardize -F Randomize",
]


def make_numeric_data(*value_lists):
    columns = (
        Column.from_dense(Attribute(f"x{index}", "numeric"), values)
        for index, values in enumerate(value_lists)
    )
    return Dataset("numbers", tuple(columns), len(value_lists[0]))


def make_mostly_zero_data(seed, row_count=60):
    rng = np.random.default_rng(seed)
    codes = np.where(rng.random(row_count) < 0.6, 0, rng.integers(-1, 3, row_count))
    amounts = np.where(rng.random(row_count) < 0.1, np.nan, codes * rng.integers(1, 9, row_count))
    columns = (
        Column.from_dense(Attribute("amount", "numeric"), amounts),
        Column.from_dense(Attribute("note", "string"), rng.permutation(codes), ("p", "q", "r")),
        Column.from_dense(Attribute("kind", "nominal", ("a", "b", "c")), codes),
    )
    return Dataset(
        "made", columns, row_count, rng.integers(1, 4, row_count).astype(float) if seed % 2 else None
    )


def convert_to_sparse(data):
    rows = np.arange(len(data))
    return data.with_columns(
        Column.from_sparse(column.attribute, column.size, rows, column.stored_values, 0, column.texts)
        for column in data.columns
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_sparse_input_gives_same_values_and_sparse_output(scheme):
    for seed in range(6):
        data = make_mostly_zero_data(seed)
        dense, sparse = apply_filter(data, scheme), apply_filter(convert_to_sparse(data), scheme)
        assert sparse.attributes == dense.attributes
        assert all(column.rows is not None for column in sparse.columns)
        for attribute in dense.attributes:
            assert sparse.values(attribute.name) == pytest.approx(dense.values(attribute.name))


@pytest.mark.parametrize("scheme", SCHEMES[1:])
def test_filter_can_be_cancelled_after_first_event(scheme):
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        apply_filter(make_mostly_zero_data(0), scheme, progress)


@pytest.mark.parametrize("filter_type", Filter.get_members())
def test_option_text_round_trips(filter_type):
    assert Filter.from_text(filter_type().format_text()) == filter_type()


def test_unchanged_columns_are_shared():
    data = make_mostly_zero_data(0)
    assert apply_filter(data, "Discretize").columns[1:] == data.columns[1:]


def compute_reference_frequency_cuts(values, counts, bin_count):
    """Return the equal-frequency cuts from one pass over the ascending `values`."""
    cuts, bin_weight, remaining_weight, previous = [], 0, sum(counts), None
    target = remaining_weight / bin_count
    for gap in range(len(values) - 1):
        bin_weight += counts[gap]
        if bin_weight < target or len(cuts) == bin_count - 1:
            previous = gap, bin_weight
            continue
        cut_gap, closed_weight = (
            previous if previous and target - previous[1] < bin_weight - target else (gap, bin_weight)
        )
        cuts.append(cut_gap)
        bin_weight, remaining_weight = bin_weight - closed_weight, remaining_weight - closed_weight
        previous, target = (
            (gap, bin_weight) if cut_gap != gap else None,
            remaining_weight / (bin_count - len(cuts)),
        )
    if len(cuts) < bin_count - 1 and previous:
        cuts.append(previous[0])
    return [(values[gap] + values[gap + 1]) / 2 for gap in cuts]


def test_equal_frequency_cuts_match_reference():
    rng = np.random.default_rng(1)
    for _ in range(300):
        values, counts = np.unique(rng.geometric(0.25, rng.integers(3, 60)), return_counts=True)
        bins = int(rng.integers(1, 9))
        cuts = compute_equal_frequency_cuts(values * 1.0, counts * 1.0, bins, counts.sum() / bins, Progress())
        assert cuts.tolist() == compute_reference_frequency_cuts(values.tolist(), counts.tolist(), bins)


def compute_entropy(rows):
    return -sum(
        count / len(rows) * math.log2(count / len(rows))
        for count in Counter(label for _, label in rows).values()
    )


def compute_reference_mdl_cuts(rows):
    """Return the MDL cuts of `rows`, a sorted list of (value, class) pairs, by direct recursion."""

    def compute_cost(split):
        return round(
            split * compute_entropy(rows[:split]) + (len(rows) - split) * compute_entropy(rows[split:]), 9
        )

    split = min(
        (split for split in range(1, len(rows)) if rows[split - 1][0] < rows[split][0]),
        key=compute_cost,
        default=0,
    )
    if not split:
        return []
    k, k_lower, k_upper = (len({label for _, label in part}) for part in (rows, rows[:split], rows[split:]))
    delta = (
        math.log2(3**k - 2)
        - k * compute_entropy(rows)
        + k_lower * compute_entropy(rows[:split])
        + k_upper * compute_entropy(rows[split:])
    )
    if compute_entropy(rows) * len(rows) - compute_cost(split) <= math.log2(len(rows) - 1) + delta:
        return []
    return [
        *compute_reference_mdl_cuts(rows[:split]),
        (rows[split - 1][0] + rows[split][0]) / 2,
        *compute_reference_mdl_cuts(rows[split:]),
    ]


@pytest.mark.parametrize("decimals", [0, 1, 5])
def test_mdl_cuts_match_reference(decimals, monkeypatch):
    monkeypatch.setattr(mdl, "_CHUNK_SIZE", 16)
    rng, cut_count = np.random.default_rng(decimals), 0
    for _ in range(20):
        classes = rng.integers(0, rng.integers(2, 5), rng.integers(10, 150))
        values = rng.normal(classes, 0.4).round(decimals)
        cuts = mdl.compute_mdl_cuts(values, classes, None, Progress()).tolist()
        assert cuts == compute_reference_mdl_cuts(sorted(zip(values.tolist(), classes.tolist(), strict=True)))
        cut_count += len(cuts)
    assert cut_count > 20


@pytest.mark.parametrize("transform", [lambda x: x.round(), lambda x: x.round(2), lambda x: (x**5).round(3)])
def test_distinct_numbers_get_distinct_labels(transform):
    values = transform(np.random.default_rng(2).normal(0, 9, 3000)) + 0.0
    values[::50] = np.nan
    data = apply_filter(make_numeric_data(values), "NumericToNominal")
    assert np.array_equal(np.array(data.values("x0"), float), values, equal_nan=True)
    assert list(map(float, data.attributes[0].labels)) == sorted(set(values[~np.isnan(values)]))


def test_negative_zero_gets_its_own_label():
    data = apply_filter(make_numeric_data([0.0, -0.0, 1.0]), "NumericToNominal")
    assert (data.attributes[0].labels, data.values("x0")) == (("-0", "0", "1"), ["0", "-0", "1"])


@pytest.mark.parametrize(("name", "expected"), [("Normalize", [0, 0.5, 1]), ("Standardize", [-1, 0, 1])])
def test_rescaled_dates_become_numbers(name, expected):
    data = Dataset("days", (Column.from_dense(Attribute("day", "date"), [0, 864e5, 1728e5]),), 3)
    result = apply_filter(data, name)
    assert (result.attributes[0].type, result.values("day")) == ("numeric", expected)


def test_rows_stay_aligned_when_columns_are_copied_in_parallel():
    rows = np.arange(250_000.0)
    data = apply_filter(make_numeric_data(rows, rows + 1, rows + 2), "RemoveWithValues -C 1 -S 10")
    assert [column.attribute.name for column in data.columns] == ["x0", "x1", "x2"]
    assert all(np.array_equal(column.stored_values, rows[10:] + k) for k, column in enumerate(data.columns))


@pytest.mark.parametrize(
    ("scheme", "error_type", "message"),
    [
        ("Remove -R 9", OptionError, "the last is 2"),
        ("Remove -R 0", OptionError, "Count from 1"),
        ("Remove -R first-last", DataError, "every attribute"),
        ("Discretize -B 0", OptionError, "at least 1"),
        ("Discretize -R 2", DataError, "Raise binRangePrecision"),
        ("Discretise", OptionError, "Did you mean Discretize"),
        ("supervised.attribute.Discretize", DataError, "nominal class"),
        ("Resample -Z 150 -no-replacement", OptionError, "above 100"),
        ("Resample -Z 1e12", LimitError, "smaller sample"),
        ("RemoveWithValues -C 1-2", OptionError, "one attribute"),
    ],
)
def test_error_message_names_the_cause(scheme, error_type, message):
    with pytest.raises(error_type, match=message):
        apply_filter(make_numeric_data([1.0, 2.0, 3.0], [1e-9, 2e-9, 3e-9]), scheme)
