import csv
import math

import numpy as np
import pytest
from helpers.rule_factories import make_dataset, make_random_dataset, sample_rules
from helpers.sample_runs import load_sample

from assoclab.core import apply_filter, associate, load, mine_rules
from assoclab.core.analysis import recount
from assoclab.core.analysis.evaluation import evaluate_rules, split_rows
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.exports import export_patterns
from assoclab.core.jit.kernel import ForceCompileProgress
from assoclab.core.progress import Progress

TRAINING_BASKETS = [["milk", "bread"]] * 3 + [["milk"], ["tea"]]


def get_counts(rules):
    return list(zip(rules.premise_counts, rules.consequent_counts, rules.support_counts, strict=True))


def make_numeric_data(**columns):
    numeric_columns = (
        Column.from_dense(Attribute(name, "numeric"), values) for name, values in columns.items()
    )
    return Dataset("numbers", tuple(numeric_columns), len(next(iter(columns.values()))))


@pytest.mark.parametrize("progress_type", [Progress, ForceCompileProgress])
@pytest.mark.parametrize("seed", range(4))
def test_counts_match_brute_force_when_attributes_and_labels_differ(seed, progress_type, monkeypatch):
    monkeypatch.setattr(recount, "_MAX_BITSET_WORDS", 1 if seed % 2 else 1000)
    rules = sample_rules(make_random_dataset(seed), seed)
    other = make_random_dataset(seed, {"c": "zYx", "new": "xY", "a": "Yxw", "d": "x", "B": "zx"}, 150)
    values = {attribute.name: other.values(attribute.name) for attribute in other.attributes}
    rows = [{f"{name}={values[name][row]}" for name in values} for row in range(len(other))]
    tested = evaluate_rules(rules, other, progress_type()).tested
    assert [rule[:2] for rule in tested] == [rule[:2] for rule in rules]
    assert tested.row_count == 150
    assert get_counts(tested) == [
        tuple(
            sum(row.issuperset(names) for row in rows)
            for names in (premise, consequent, premise + consequent)
        )
        for premise, consequent, _ in rules
    ]


@pytest.mark.filterwarnings("error")
def test_absent_item_is_logged_and_gives_undefined_confidence(caplog):
    result = mine_rules(load(TRAINING_BASKETS), 0.4, 0.5)
    columns = result.evaluate_rules(load([["jam", "Milk"], ["jam"]])).to_dict()
    assert columns["premise"] == result.rules.to_dict()["premise"] == ["bread=t", "milk=t"]
    assert (list(columns["premise_count"]), list(columns["fisher_p"])) == ([0, 1], [1, 1])
    assert math.isnan(columns["confidence"][0])
    assert "lack 1 of the rules' 2 items: bread." in caplog.text


@pytest.mark.parametrize(
    "other",
    [
        make_dataset({"bread": ("no", "yes"), "milk": ("TRUE", "FALSE")}, [[1, 0], [0, 0], [1, 1], [1, -1]]),
        make_numeric_data(bread=[1, 0, 2, 1], milk=[3, 1, 0, math.nan]),
    ],
)
def test_basket_items_match_other_boolean_labels(other):
    assert get_counts(mine_rules(load(TRAINING_BASKETS), 0.4, 0.9).evaluate_rules(other)) == [(3, 2, 1)]


def test_false_label_matches_absence_from_a_basket_but_not_a_missing_answer():
    result = mine_rules(
        make_dataset({"a": ("no", "yes"), "b": ("no", "yes")}, [[1, 0]] * 2), 0.5, 0.5, premise=["a=yes"]
    )
    assert get_counts(result.evaluate_rules(load([["a"], ["a", "b"], ["c"]]))) == [(2, 2, 1)]
    answers = make_dataset({"a": ("yes",), "b": ("yes",)}, [[0, -1], [0, 0]])
    assert get_counts(result.evaluate_rules(answers)) == [(2, 0, 0)]


@pytest.mark.parametrize(
    "data_filter", ["Discretize -B 4", "DiscretizeAtCuts -R first-last -P -2,0,2 -U", "NumericToNominal"]
)
def test_numbers_are_counted_in_the_bins_of_the_rules(data_filter):
    rng = np.random.default_rng(1)
    raw = make_numeric_data(
        x=[-4, 4, math.nan, *rng.integers(-4, 5, 60)], y=[4, -4, 0, *rng.integers(-4, 5, 60)]
    )
    binned, rows = apply_filter(raw, data_filter), np.arange(2, 40)
    result = mine_rules(binned, min_count=1, min_confidence=0.1)
    expected = get_counts(result.evaluate_rules(binned.take_rows(rows)))
    assert get_counts(result.evaluate_rules(raw.take_rows(rows))) == expected != []


def test_filtered_associator_repeats_its_filter_but_keeps_its_bins():
    raw = make_numeric_data(x=[0, 1, 2, 9, 10, math.nan], y=[0, 1, 2, 9, 10, 1])
    data_filter = 'MultiFilter -F ReplaceMissingValues -F \\"Discretize -B 2\\"'
    result = associate(raw, f'FilteredAssociator -F "{data_filter}" -W Apriori')
    assert get_counts(result.evaluate_rules(raw)) == get_counts(result.rules) != []
    tested = result.evaluate_rules(make_numeric_data(y=[6, 7, 8], x=[6, 7, 8]))
    assert {count for premise, _, count in tested if "(5-inf)" in premise[0]} == {3}


def test_unusable_data_raises_data_error():
    raw = make_numeric_data(x=[0, 1, 9, 10], y=[0, 1, 9, 10])
    result = associate(apply_filter(raw, "Discretize -B 2 -Y"))
    with pytest.raises(DataError, match="'x' has numbers"):
        result.evaluate_rules(raw)
    with pytest.raises(DataError, match="no rows"):
        result.evaluate_rules(result.data.take_rows(np.arange(0)))


@pytest.mark.parametrize("is_random", [False, True])
def test_split_partitions_the_rows(is_random):
    data = make_numeric_data(x=range(20))
    training, test = (part.values("x") for part in split_rows(data, 30, is_random, Progress()))
    assert (len(test), sorted(training + test)) == (6, list(range(20)))
    assert (test != list(range(14, 20))) == is_random
    with pytest.raises(DataError, match="no rows"):
        split_rows(data, 1, is_random, Progress())


def test_export_has_both_figures(tmp_path):
    data = load_sample("contact-lenses")
    evaluation = evaluate_rules(associate(data).rules, data.take_rows(np.arange(8)), Progress())
    export_patterns(evaluation.make_table(np.array([3, 0])), tmp_path / "rules.csv")
    _, row = csv.DictReader((tmp_path / "rules.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["premise"], row["count"], row["test_count"]) == ("tear-prod-rate=reduced", "12", "4")
    assert (float(row["lift"]), float(row["test_lift"])) == (1.6, 2)
