"""AllRules gives the textbook figures, and equals brute force in exact arithmetic."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from helpers.oracle import make_basket_data, make_random_data

from assoclab.core import OptionError, associate, load, mine_rules
from assoclab.core.jit import kernel
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

GROCERIES = Path(__file__).resolve().parents[4] / "shared" / "data" / "groceries.csv"
FOUR_BASKETS = make_basket_data(["KADB", "DACEB", "CABE", "BAD"])
SIX_BASKETS = make_basket_data(["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"])
NINE_BASKETS = make_basket_data(
    [
        [f"I{digit}" for digit in basket]
        for basket in ["125", "24", "23", "124", "13", "23", "13", "1235", "123"]
    ]
)


def list_every_rule(data):
    """Return (premise, consequent, count, confidence, lift) for each rule in at least one row."""
    items, counts = Items.from_dataset(data), Counter()
    rows = [[] for _ in range(len(data))]
    for item, name in enumerate(items.names):
        for row in items.get_rows(item):
            rows[row].append(name)
    for row in rows:
        counts.update(frozenset(subset) for size in range(len(row)) for subset in combinations(row, size + 1))
    return [
        (
            premise,
            itemset - premise,
            count,
            Fraction(count, counts[premise]),
            Fraction(count * len(data), counts[premise] * counts[itemset - premise]),
        )
        for itemset, count in counts.items()
        for size in range(1, len(itemset))
        for premise in map(frozenset, combinations(itemset, size))
    ]


def test_four_baskets_have_7_rules_where_weka_rounds_to_40():
    assert len(mine_rules(FOUR_BASKETS, 0.6, 0.8).rules) == 7
    assert len(associate(FOUR_BASKETS, "Apriori -M 0.6 -C 0.8 -N 100").rules) == 40


@pytest.mark.parametrize("support", ["2", "2/9", "22%", "0.2"])
def test_nine_baskets_have_13_itemsets_and_6_rules(support):
    result = associate(NINE_BASKETS, f"AllRules -M {support} -C 70% -I")
    assert result.itemsets().count_by_size() == [5, 6, 2]
    assert [result.rules.format_rule(index) for index in range(len(result.rules))] == [
        "I5 ==> I1",
        "I4 ==> I2",
        "I5 ==> I2",
        "I2, I5 ==> I1",
        "I1, I5 ==> I2",
        "I5 ==> I1, I2",
    ]
    assert "Size of L(3): 2\nI1, I2, I3 2\nI1, I2, I5 2\n" in result.report()
    assert " 6. I5 (2) ==> I1, I2 (2)    confidence: 1  lift: 2.25\n" in result.report()
    assert next(iter(result.rules)) == (("I5=t",), ("I1=t",), 2)


def test_six_baskets_have_18_rules():
    assert len(mine_rules(SIX_BASKETS, min_count=3, min_confidence=0.9).rules) == 18


@pytest.mark.skipif(not GROCERIES.exists(), reason="the public data sets are not installed")
def test_groceries_has_the_rule_count_of_arules():
    data = load(GROCERIES)
    assert len(mine_rules(data, 0.001, 0.5).rules) == 5829
    assert len(mine_rules(data, 0.001, 0.5, max_consequent_size=1).rules) == 5668


@pytest.mark.parametrize(
    ("support", "row_count", "expected"),
    [
        (0.28, 25, 7),
        ("60%", 4, 3),
        (5 / 9, 9, 5),
        (0.07, 100, 7),
        (1, 4, 4),
        ("1", 4, 1),
        ("1.0", 4, 4),
        (Fraction(1), 4, 4),
        (1e-9, 4, 1),
        ("0.28000000000000000001", 25, 8),
    ],
)
def test_support_needs_the_exact_ceiling(support, row_count, expected):
    assert mine_rules(make_basket_data(["AB"] * row_count), support).model.min_count == expected


@pytest.mark.parametrize(
    ("confidence", "passes"),
    [(2 / 3, True), ("2/3", True), ("0.66666666666666666", True), ("0.66666666666666667", False)],
)
def test_confidence_is_compared_exactly(confidence, passes):
    rules = mine_rules(make_basket_data(["AB", "AB", "A"]), 0.5, confidence, premise="A").rules
    assert len(rules) == passes


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_rules_equal_brute_force_with_every_threshold_on_a_boundary(seed, is_compiled, monkeypatch):
    monkeypatch.setattr(
        kernel, "thresholds", kernel.CompilationThresholds(*[0 if is_compiled else math.inf] * 3)
    )
    rng = random.Random(seed)
    data = make_random_data(seed, rng.choice([5, 9, 25, 70]), rng.randint(3, 6))
    every_rule = list_every_rule(data)
    if not every_rule:
        assert not len(mine_rules(data, min_count=1, min_confidence=0).rules)
        return
    # One rule supplies all limits, so that it lies on each of them.
    premise, consequent, count, confidence, lift = rng.choice(
        sorted(every_rule, key=lambda rule: [*map(sorted, rule[:2])])
    )
    names = Items.from_dataset(data).names
    limits = {
        "min_lift": (lift, lambda rule, value: rule[4] >= value),
        "max_size": (len(premise | consequent), lambda rule, value: len(rule[0] | rule[1]) <= value),
        "max_consequent_size": (len(consequent), lambda rule, value: len(rule[1]) <= value),
        "premise": ([min(premise)], lambda rule, value: rule[0].issuperset(value)),
        "consequent": ([min(consequent)], lambda rule, value: rule[1].issuperset(value)),
        "not_premise": (
            [name for name in names[::2] if name not in premise],
            lambda rule, value: rule[0].isdisjoint(value),
        ),
        "not_consequent": (
            [name for name in names[::3] if name not in consequent],
            lambda rule, value: rule[1].isdisjoint(value),
        ),
    }
    limits = {key: limit for key, limit in limits.items() if rng.random() < 0.25}
    expected = Counter(
        rule
        for rule in every_rule
        if rule[2] >= count
        and rule[3] >= confidence
        and all(test(rule, value) for value, test in limits.values())
    )
    keywords = {key: value for key, (value, _) in limits.items()}
    result = mine_rules(data, count / len(data), float(confidence), **keywords)
    columns = result.rules.to_dict()
    actual = [
        (
            frozenset(a),
            frozenset(b),
            both,
            Fraction(both, a_count),
            Fraction(both * len(data), a_count * b_count),
        )
        for (a, b, both), a_count, b_count in zip(
            result.rules, columns["premise_count"].tolist(), columns["consequent_count"].tolist(), strict=True
        )
    ]
    assert Counter(actual) == expected
    assert columns["premise"] == [", ".join(rule[0]) for rule in result.rules]
    assert columns["consequent"] == [", ".join(rule[1]) for rule in result.rules]
    model = result.model
    assert list(result.rules) == list(model.search_rules(model.query, model.min_count, Progress()))


def test_item_lists_take_names_with_commas_and_whole_attributes():
    data = make_basket_data([["bread, white", "bread", "milk"]] * 2)
    rules = mine_rules(data, premise=["bread, white"], not_premise=["bread", "milk=t"], max_size=2).rules
    assert [rule[0] for rule in rules] == [("bread, white=t",)] * 2
    table = make_random_data(3, 40, 4)
    assert not any(
        "a0" in text for text in mine_rules(table, 0.01, 0, not_premise="a0").rules.to_dict()["premise"]
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-M 0", "above 0"),
        ("-M 2.5", "whole number of rows"),
        ("-M 1/0", "must be a number"),
        ("-M 1e999999999", "must be a number"),
        ("-M 0,2", "with a point"),
        ("-C 70", "write 70%"),
        ("-C -1", "must be a number"),
        ("-L many", "minLift"),
        ("-max-size 1", "at least 2"),
        ("-max-consequent-size 0", "at least 1"),
        ("-premise I55", "Did you mean I5"),
        ("-premise I1 -consequent I1", "consequent must have too"),
        ("-consequent I1 -not-consequent I1", "also excluded"),
    ],
)
def test_invalid_option_is_explained(flags, message):
    with pytest.raises(OptionError, match=message):
        associate(NINE_BASKETS, f"AllRules {flags}")


@pytest.mark.parametrize(
    "keywords",
    [{"min_support": 2}, {"min_support": 0.1, "min_count": 2}, {"min_count": 0}, {"min_support": math.nan}],
)
def test_mine_rules_rejects_an_ambiguous_support(keywords):
    with pytest.raises(OptionError):
        mine_rules(NINE_BASKETS, **keywords)


def test_short_rules_are_found_among_too_many_itemsets_to_store():
    result = mine_rules(make_basket_data([range(70)] * 2), max_size=2)
    assert len(result.rules) == 70 * 69


def test_too_many_rules_are_refused():
    with pytest.raises(OptionError, match="more than can be listed"):
        mine_rules(make_basket_data([range(16)] * 2))
