"""PredictiveApriori against brute force: every rule, every subsumer, and the prior drawn in plain Python."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from helpers.gui_data import SAMPLE_PATHS
from helpers.oracle import find_frequent_itemsets, make_basket_data, make_random_data

from assoclab.core import DataError, OptionError, associate, load
from assoclab.core.associators.predictive_apriori import compute_seed
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled
from assoclab.core.java.random import compute_hash_code
from assoclab.core.mining.predictive.accuracy import AccuracyCache, compute_accuracies
from assoclab.core.progress import Progress

WEATHER_NOMINAL = SAMPLE_PATHS["weather.nominal"]
MIDPOINTS = [0.01 * j + 0.005 for j in range(100)]


def compute_expected_accuracy(prior, support_count, premise_count):
    logs = [
        math.log(probability)
        + support_count * math.log(p)
        + (premise_count - support_count) * math.log(1 - p)
        for probability, p in zip(prior, MIDPOINTS, strict=True)
    ]
    weights = np.exp(np.array(logs) - max(logs))
    return float(weights @ MIDPOINTS / weights.sum())


def list_rules_by_brute_force(model):
    """Return (premise, consequent, premise count, support count, accuracy) of each listed rule, in order."""
    counts, class_items = find_frequent_itemsets(model.rules.items, 2), model.query.class_items
    get_accuracy = cache(lambda ab, a: compute_expected_accuracy(model.prior, ab, a))
    rules = []
    for itemset, count in counts.items():
        for size in range(1, len(itemset)):
            for premise in combinations(itemset, size):
                consequent = tuple(item for item in itemset if item not in premise)
                if not class_items or (len(consequent) == 1 and consequent[0] in class_items):
                    rules.append(
                        (premise, consequent, counts[premise], count, get_accuracy(count, counts[premise]))
                    )
    rules.sort(key=lambda rule: (-rule[4], len(rule[0]), rule[0], -len(rule[1]), rule[1]))
    # A subsumer precedes the rule in this order, and subsumption is transitive.
    retained, sides = [], []
    for rule in rules:
        premise, consequent = set(rule[0]), set(rule[1])
        if not any(other[0] <= premise and other[1] >= consequent for other in sides):
            retained.append(rule)
            sides.append((premise, consequent))
    return retained


def assert_matches_brute_force(data, options):
    expected = None
    for limit in (100_000, 25, 1):
        model = associate(data, f"PredictiveApriori -N {limit} {options}").model
        rules, expected = model.rules, expected or list_rules_by_brute_force(model)
        actual = [
            (rules.premises[i], rules.consequents[i], rules.premise_counts[i], rules.support_counts[i])
            for i in range(len(rules))
        ]
        assert actual == [rule[:4] for rule in expected[:limit]]
        assert rules.accuracies.tolist() == pytest.approx([rule[4] for rule in expected[:limit]], abs=1e-12)
        assert rules.consequent_counts.tolist() == [rules.items.count_support(rule[1]) for rule in actual]


def draw_prior_in_python(data, class_index):
    """Return the prior of `data`, from a separate implementation of Java's generator and of the sampling."""
    state = (compute_seed(data, Progress()) ^ 0x5DEECE66D) % 2**48

    def draw_int(bound):
        nonlocal state
        state = (state * 0x5DEECE66D + 11) % 2**48
        return bound * (state >> 17) >> 31 if bound.bit_count() == 1 else (state >> 17) % bound

    def count_rows(labels):
        return sum(all(row[index] == label for index, label in labels.items()) for row in rows)

    rows = list(zip(*(column.to_array().tolist() for column in data.columns), strict=True))
    label_counts, m = [len(attribute.labels) for attribute in data.attributes], len(data.columns)
    histograms = np.zeros((m, 100))
    for k, _ in product(range(1, m + 1), range(1000)):
        labels, in_order = {}, iter(range(m))
        while len(labels) < k - (class_index is not None):
            index = next(in_order) if k == m else draw_int(m)
            if index not in labels and index != class_index:
                labels[index] = draw_int(label_counts[index])
        if class_index is None:
            premise, size = {}, draw_int(k)
            while len(premise) < size:
                if (index := draw_int(m)) in labels:
                    premise[index] = labels[index]
        else:
            premise, labels = labels, labels | {class_index: draw_int(label_counts[class_index])}
        if support_count := count_rows(labels):
            x, low, high = support_count / count_rows(premise), 0, 99
            while high - low > 1:
                j = (low + high) // 2
                low, high = (
                    (j, j) if x == MIDPOINTS[j] else (j + 1, high) if x > MIDPOINTS[j] else (low, j - 1)
                )
            histograms[k - 1, min((low, high), key=lambda j: abs(x - MIDPOINTS[j]))] += x
    histograms[histograms == 0] = 0.01
    weights = [(2**k - 1) * math.comb(m, k) * (1 + (k == m)) for k in range(1, m + 1)]
    return np.average(histograms / histograms.sum(axis=1, keepdims=True), axis=0, weights=weights)


@pytest.mark.parametrize("options", ["", "-A", "-A -c 0"])
def test_rules_match_brute_force(options, compiled_kernels):
    for seed in range(15):
        assert_matches_brute_force(make_random_data(seed, attribute_count=2 + seed % 5), options)


def test_interpreted_kernels_match_brute_force(kernel_mode):
    assert_matches_brute_force(make_random_data(3, row_count=30, attribute_count=3), "")


def test_items_without_bitsets_match_brute_force(compiled_kernels, monkeypatch):
    monkeypatch.setattr("assoclab.core.mining.index.transactions._BITSET_BUDGET_WORDS", 0)
    rng = np.random.default_rng(1)
    assert_matches_brute_force(make_basket_data([rng.zipf(2.2, 4) % 12 for _ in range(500)]), "")


@pytest.mark.parametrize(("seed", "class_index"), [(0, None), (1, 1), (2, None)])
def test_prior_matches_a_plain_implementation(seed, class_index, compiled_kernels):
    data = make_random_data(seed, row_count=12, attribute_count=4)
    model = associate(
        data, "PredictiveApriori" + ("" if class_index is None else f" -A -c {class_index}")
    ).model
    assert model.prior.tolist() == pytest.approx(draw_prior_in_python(data, class_index).tolist(), rel=1e-9)


def test_weather_has_the_seed_prior_and_text_of_weka(compiled_kernels):
    data = load(WEATHER_NOMINAL)
    result = associate(data, "PredictiveApriori -N 3")
    assert compute_seed(data, Progress()) == -1952126543
    assert result.model.prior[[50, 99]].tolist() == pytest.approx([0.237683, 0.321617], abs=1e-6)
    assert "\n3. humidity=normal windy=FALSE 4 ==> play=yes 4    acc:(0.95323)\n" in result.report()


def test_hash_code_is_signed_and_counts_utf16_units():
    assert [compute_hash_code(text) for text in ("", "ab", "😀", "polygenelubricants")] == [
        0,
        97 * 31 + 98,
        0xD83D * 31 + 0xDE00,
        -(2**31),
    ]


def test_rule_can_have_more_items_than_a_bit_mask(compiled_kernels):
    rules = associate(make_basket_data([range(70)] * 2), "PredictiveApriori").rules
    assert [rules.premises[index] for index in range(len(rules))] == [(item,) for item in range(70)]
    assert set(rules.consequents.sizes.tolist()) == {69}


def test_accuracy_is_monotonic_up_to_saturation(compiled_kernels):
    counts = np.arange(2, 9000)
    accuracies = compute_accuracies(AccuracyCache.from_prior(np.full(100, 0.01)), counts, counts, Progress())
    assert (np.diff(accuracies) >= 0).all()
    assert accuracies[-1] == MIDPOINTS[-1]


def test_saturated_rules_rank_by_failures_and_then_by_count(compiled_kernels):
    baskets = [["a", "b"]] * 9000 + [["a"]] + [["c", "d"]] * 8000
    rules = associate(make_basket_data(baskets), "PredictiveApriori").rules
    assert len(set(rules.accuracies.tolist())) == 1
    assert [premise[0][0] for premise, _, _ in rules] == ["b", "c", "d", "a"]


def test_accuracy_is_in_columns_exports_and_new_searches(tmp_path, compiled_kernels):
    result = associate(
        load(WEATHER_NOMINAL), "FilteredAssociator -F ReplaceMissingValues -W PredictiveApriori"
    )
    result.export(path := tmp_path / "rules.csv")
    header, first_row = (line.split(",") for line in path.read_text("utf-8-sig").splitlines()[:2])
    assert float(first_row[header.index("accuracy")]) == result.rules.to_dict()["accuracy"][0]
    assert result.rules_about(consequent=["play=yes"], n=1).accuracies[0] == pytest.approx(0.95323, abs=1e-5)


def test_class_attribute_is_a_name_or_counts_from_zero(compiled_kernels):
    data = load(WEATHER_NOMINAL)
    by_name, by_index = (associate(data, f"PredictiveApriori -A -c {value}") for value in ("outlook", 0))
    assert by_name.report() == by_index.report()
    assert {consequent[0].partition("=")[0] for _, consequent, _ in by_name.rules} == {"outlook"}
    with pytest.raises(OptionError, match="classIndex"):
        associate(data, "PredictiveApriori -c 5")


def test_unsupported_data_is_refused():
    with pytest.raises(DataError, match="at most 1,023 attributes"):
        associate(make_basket_data([range(1024)]), "PredictiveApriori")
    with pytest.raises(DataError, match="'empty'"):
        associate(
            Dataset("r", (Column.from_dense(Attribute("empty", "nominal"), [-1]),), 1), "PredictiveApriori"
        )


def test_cancelled_run_raises():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        associate(load(WEATHER_NOMINAL), "PredictiveApriori", progress)
