"""The lists of rules and itemsets that scripts get, against plain Python over `list(...)`."""

import csv
import random
from fractions import Fraction

import numpy as np
import pytest
from helpers.gui_data import SAMPLE_PATHS

from assoclab.core import OptionError, associate, itemsets, load, measures, mine_rules


def make_baskets(seed, count=30):
    rng = random.Random(seed)
    return [rng.sample("abcdef", rng.randint(1, 5)) for _ in range(count)]


def strip_labels(side):
    return tuple(name.removesuffix("=t") for name in side)


def count_baskets(baskets, side):
    return sum(set(strip_labels(side)) <= set(basket) for basket in baskets)


@pytest.fixture
def rules():
    return mine_rules(load(make_baskets(0)), min_count=3, min_confidence=0.4).rules


@pytest.fixture(params=["rules", "itemsets"])
def patterns(request, rules):
    return rules if request.param == "rules" else itemsets(load(make_baskets(0)), 2)


def test_indexing_matches_a_list(patterns):
    expected = list(patterns)
    assert [patterns[index] for index in range(-len(patterns), len(patterns))] == expected * 2
    assert list(reversed(patterns)) == expected[::-1]
    for selector in (slice(3), slice(-4, None), slice(None, None, -2), slice(5, 2), slice(999, None)):
        assert list(patterns[selector]) == expected[selector]
    assert list(patterns[[4, 0, -1]]) == [expected[4], expected[0], expected[-1]]
    assert list(patterns[[]]) == []
    assert list(patterns[patterns.to_pandas()["count"] > 5]) == [row for row in expected if row[-1] > 5]
    assert list(patterns.sort_by("count")) == sorted(expected, key=lambda row: -row[-1])
    assert patterns[np.int64(1)] == expected[1]
    with pytest.raises(IndexError):
        patterns[len(patterns)]
    with pytest.raises(TypeError, match="to_dict"):
        patterns["lift"]


def test_rule_filter_matches_its_definition(rules):
    baskets = make_baskets(0)
    expected = [
        (premise, consequent, count)
        for premise, consequent, count in rules
        if "a=t" in consequent
        and "b=t" not in premise + consequent
        and len(premise) <= 2
        and Fraction(count, count_baskets(baskets, premise)) >= Fraction(3, 5)
    ]
    selected = rules.filter(consequent="a", not_items=["b=t"], max_premise_size=2, min_confidence=0.6)
    assert list(selected) == expected != []
    assert list(rules.filter(premise=["a", "c"])) == [rule for rule in rules if {"a=t", "c=t"} <= {*rule[0]}]


def test_tiny_bound_on_a_p_value_is_exact():
    rules = mine_rules(load([["a", "b"]] * 30 + [["c"]] * 30)).rules
    assert (len(rules.filter(max_fisher_p=1e-15)), len(rules.filter(max_fisher_p=1e-20))) == (2, 0)
    assert len(rules.select_significant("bh", 0.01)) == 2
    assert rules.suggest_items(["a"]).to_dict()["item"] == ["b=t"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"lift": 2}, "no keyword 'lift'"),
        ({"min_lifts": 2}, "no numeric column named 'lifts'"),
        ({"min_count": "2"}, "must be a number"),
        ({"items": "aa"}, r"no item named 'aa'\. Did you mean a\?"),
    ],
)
def test_filter_rejects_unknown_names(patterns, keywords, message):
    with pytest.raises(OptionError, match=message):
        patterns.filter(**keywords)


@pytest.mark.parametrize("seed", range(3))
def test_remove_redundant_matches_brute_force(seed):
    baskets = make_baskets(seed, 14)
    data = load(baskets)
    assert list(itemsets(data, 2).remove_redundant()) == list(itemsets(data, 2, "closed"))
    rules = mine_rules(data, min_count=2, min_confidence=0.5).rules
    confidences = {rule: Fraction(rule[2], count_baskets(baskets, rule[0])) for rule in rules}
    expected = [
        rule
        for rule, confidence in confidences.items()
        if not any(
            other[1] == rule[1] and {*other[0]} < {*rule[0]} and other_confidence >= confidence
            for other, other_confidence in confidences.items()
        )
    ]
    assert list(rules.remove_redundant()) == expected


def test_frames_have_tuples_of_items_and_the_numbers_of_to_dict(rules):
    columns, pandas_frame, polars_frame = rules.to_dict(), rules.to_pandas(), rules.to_polars()
    assert list(pandas_frame.columns) == polars_frame.columns == list(columns)
    for index, key in enumerate(["premise", "consequent"]):
        expected = [strip_labels(rule[index]) for rule in rules]
        assert pandas_frame[key].tolist() == list(map(tuple, polars_frame[key].to_list())) == expected
        assert columns[key] == [", ".join(rule[index]) for rule in rules]
    for key in list(columns)[2:]:
        assert pandas_frame[key].tolist() == polars_frame[key].to_list() == columns[key].tolist()
    pandas_frame.loc[0, "count"] = -1
    assert rules[0][2] > 0


def test_empty_list_supports_every_method(patterns):
    empty = patterns[:0].filter(items="a", min_count=1).remove_redundant().sort_by("support")
    assert len(empty.to_pandas()) == len(empty.to_polars()) == 0
    assert empty.to_pandas().dtypes.iloc[0] == np.dtype(object)
    assert "<caption>0 " in empty._repr_html_()


def test_export_writes_only_the_selection(patterns, tmp_path):
    patterns[2:5].export(tmp_path / "selection.csv")
    rows = list(csv.DictReader((tmp_path / "selection.csv").read_text("utf-8-sig").splitlines()))
    assert [int(row["count"]) for row in rows] == [row[-1] for row in patterns[2:5]]


def test_html_is_escaped_and_limited(rules):
    text = mine_rules(load([["<b>", "a&b"]])).rules._repr_html_()
    assert "<td>&lt;b&gt;</td><td>a&amp;b</td>" in text
    assert "<b>" not in text
    assert rules._repr_html_().count("<tr>") == 21 < len(rules)


def test_evaluated_rules_are_counted_in_the_other_data():
    result, baskets = mine_rules(load(make_baskets(0)), 0.1, 0.5), [["b", "a"], ["a", "c", "z"], ["c"]]
    evaluated = result.evaluate_rules(load(baskets))
    assert list(evaluated) == [
        (*rule[:2], count_baskets(baskets, rule[0] + rule[1])) for rule in result.rules
    ]
    columns = evaluated.to_dict()
    assert np.isnan(columns["confidence"][columns["premise_count"] == 0]).all()
    assert len(evaluated.filter(max_premise_count=0).remove_redundant()) == sum(columns["premise_count"] == 0)


def test_fisher_p_is_the_measure(rules):
    columns = rules.to_dict()
    both, premise, consequent = (columns[key] for key in ("count", "premise_count", "consequent_count"))
    expected = measures(both, premise - both, consequent - both, 30 - premise - consequent + both)
    assert columns["fisher_p"] == pytest.approx(expected["fisher_p"], rel=1e-9)


def test_attribute_name_stands_for_its_labels():
    rules = associate(load(SAMPLE_PATHS["contact-lenses"]), "Apriori -N 40").rules
    expected = [rule for rule in rules if any(name.startswith("contact-lenses=") for name in rule[1])]
    assert list(rules.filter(consequent="contact-lenses")) == expected != list(rules)
