"""The expected accuracy page adds up, and says why a rule is listed or not."""

import re
from decimal import Decimal

import pytest
from helpers.document_text import extract_text
from helpers.gui_data import SAMPLE_PATHS
from helpers.oracle import make_basket_data

from assoclab.core import associate, load
from assoclab.core.analysis.rule_selection import RuleSelection, include_all_labels
from assoclab.core.explain.pages.accuracy import build_accuracy_page
from assoclab.core.progress import Progress


@pytest.fixture(scope="module")
def weather_model():
    return associate(load(SAMPLE_PATHS["weather.nominal"]), "PredictiveApriori -N 10").model


def explain_rule(model, premise, consequent):
    items = include_all_labels(model.rules.items)
    selection = RuleSelection(
        items, items.get_indices(premise.split()), items.get_indices(consequent.split())
    )
    return extract_text(build_accuracy_page(model, selection, Progress()))


def assert_quotient_is_correct(text):
    total_product, total_weight, accuracy = map(
        Decimal, re.search(r"= (\S+) / (\S+) = (\S+)\n", text).groups()
    )
    assert float(total_product / total_weight) == pytest.approx(float(accuracy), abs=3e-5)
    weights = [line.split(" | ")[3] for line in text.splitlines() if re.match(r"0\.\d+ \||The other", line)]
    assert float(sum(map(Decimal, weights)) / total_weight) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("premise", "consequent", "expected"),
    [
        ("outlook=overcast", "play=yes", "expect 0.95323. It is rule 1 of 10."),
        (
            "outlook=overcast windy=TRUE",
            "play=yes",
            "because rule 1, outlook=overcast ==> play=yes, concludes",
        ),
        ("outlook=sunny", "play=yes", "because numRules ends the list after 10 rules"),
        ("outlook=overcast", "play=no", "must be right in at least 2 rows"),
    ],
)
def test_page_adds_up_and_explains_the_listing(weather_model, premise, consequent, expected):
    text = explain_rule(weather_model, premise, consequent)
    assert expected in text
    assert_quotient_is_correct(text)


def test_premise_without_rows_has_no_calculation(weather_model):
    assert "never applies" in explain_rule(weather_model, "outlook=overcast play=no", "windy=TRUE")


def test_likelihood_below_the_smallest_double_adds_up():
    model = associate(make_basket_data([["a", "b"], ["a"]] * 1500), "PredictiveApriori -A").model
    assert_quotient_is_correct(explain_rule(model, "a=t", "b=t"))
    assert "car is on" in explain_rule(model, "b=t", "a=t")
