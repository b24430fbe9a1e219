import numpy as np
import pytest
from helpers.oracle import make_random_data
from helpers.rule_factories import make_dataset
from helpers.sample_runs import load_sample

from assoclab.core import associate
from assoclab.core.analysis.suggestions import diagnose_run, find_absent_label
from assoclab.core.data.attribute import Attribute
from assoclab.core.progress import Progress


def get_final_diagnosis(data, scheme):
    return [None, *diagnose_run(data, associate(data, scheme).model, Progress())][-1]


@pytest.mark.parametrize(
    ("stem", "scheme", "expected_reason"),
    [
        ("contact-lenses", "Apriori -M 0.9", "lowerBoundMinSupport 0.9 (22 of 24 rows)"),
        ("contact-lenses", "Apriori -A -M 0.9", "no item occurs with a class label often enough"),
        ("contact-lenses", "Apriori -T 1 -C 50", "none reaches minMetric 50"),
        ("contact-lenses", "Apriori -T 2 -C 0.5", "the best leverage is 0.187"),
        ("contact-lenses", "Apriori -U 0.01", "upperBoundMinSupport (-U) removed them all"),
        ("contact-lenses", "Apriori -S 1e-30", "significanceLevel (-S) removed them all"),
        ("six-baskets", "FPGrowth -I 1", "maxNumberOfItems (-I) removed them all"),
    ],
)
def test_diagnosis_names_limiting_option_and_every_suggestion_gives_rules(stem, scheme, expected_reason):
    data = load_sample(stem)
    diagnosis = get_final_diagnosis(data, scheme)
    assert expected_reason in diagnosis.reason
    assert diagnosis.suggestions
    assert all(len(associate(data, suggestion.associator).rules) for suggestion in diagnosis.suggestions)


@pytest.mark.parametrize("stem", ["contact-lenses", "weather.nominal"])
def test_useful_run_has_no_diagnosis(stem):
    assert get_final_diagnosis(load_sample(stem), "Apriori") is None


@pytest.mark.parametrize("seed", range(24))
def test_every_run_without_rules_has_diagnosis(seed):
    data = make_random_data(seed, attribute_count=1 + seed % 5, max_labels=2)
    scheme = ["Apriori -M 0.95 -C 1", "FPGrowth -T 1 -C 30", "Apriori -T 3 -C 900 -Z", "Apriori -A -M 0.9"][
        seed % 4
    ]
    diagnosis = get_final_diagnosis(data, scheme)
    assert (diagnosis is None) == bool(len(associate(data, scheme).rules))
    assert all(
        len(associate(data, suggestion.associator).rules)
        for suggestion in (diagnosis.suggestions if diagnosis else ())
    )


@pytest.mark.parametrize(
    ("labels", "expected_index"),
    [(("No", "Yes"), 0), (("1", "0"), 1), (("f", "m"), None), (("t",), None), (("0", "1", "2"), None)],
)
def test_only_yes_no_attributes_have_absent_label(labels, expected_index):
    assert find_absent_label(Attribute("a", "nominal", labels)) == expected_index


def make_numbered_dataset(rows, label_lists):
    return make_dataset({f"a{index}": labels for index, labels in enumerate(label_lists)}, rows)


def test_suggestions_omit_rules_with_low_support_count_if_others_exist():
    data = make_numbered_dataset(np.random.default_rng(1).integers(0, 4, (200, 4)), [tuple("abcd")] * 4)
    suggestions = get_final_diagnosis(data, "Apriori").suggestions
    assert suggestions
    assert all(
        associate(data, suggestion.associator).rules.support_counts.min() >= 5 for suggestion in suggestions
    )


@pytest.mark.parametrize(("yes_no_count", "has_diagnosis"), [(4, False), (7, True)])
def test_absent_items_are_diagnosed_only_if_majority_of_attributes_are_yes_no(yes_no_count, has_diagnosis):
    rng = np.random.default_rng(1)
    rows = np.c_[rng.random((200, yes_no_count)) < 0.04, rng.integers(0, 3, (200, 5))]
    data = make_numbered_dataset(rows, [("no", "yes")] * yes_no_count + [tuple("abc")] * 5)
    assert (get_final_diagnosis(data, "Apriori") is not None) == has_diagnosis
