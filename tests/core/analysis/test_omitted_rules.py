"""The note on a list that is not all rules, and the AllRules that it offers."""

import pytest
from helpers.gui_data import mine_contact_lenses
from helpers.oracle import make_random_data

from assoclab.core import apply_filter, associate
from assoclab.core.analysis.omitted_rules import describe_omission


def list_rule_sets(rules):
    return {(frozenset(premise), frozenset(consequent), count) for premise, consequent, count in rules}


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("Apriori", "numRules ends the list at 10 rules; there may be more."),
        ("Apriori -N 7 -M 0.2", "numRules keeps the best 7 of 10 rules."),
        ("Apriori -N 10 -M 0.2", None),
        ("Apriori -N 1000 -M 0.125", None),
        ("Apriori -M 0.9", None),
        ("AllRules -M 2/24", None),
    ],
)
def test_note_appears_only_if_rules_can_be_missing(scheme, expected):
    omission = describe_omission(mine_contact_lenses(scheme).model)
    assert (omission and omission.text) == expected


@pytest.mark.parametrize(
    "scheme",
    [
        "Apriori -C 0.5",
        "Apriori -C 0.5 -Z",
        "Apriori -C 0.5 -A -c 2",
        "Apriori -T 1 -C 1.01",
        "FPGrowth -C 0.5 -I 3",
    ],
)
def test_offered_associator_finds_what_an_unlimited_run_finds(scheme):
    data = make_random_data(11, 64, 6)
    if scheme.startswith("FPGrowth"):
        data = apply_filter(data, "NominalToBinary -N -A")
    omission = describe_omission(associate(data, f"{scheme} -M 0.0625 -N 1").model)
    expected = associate(data, f"{scheme} -M 0.0625 -N 1000000").rules
    assert len(expected) > 1
    assert list_rule_sets(associate(data, omission.associator).rules) == list_rule_sets(expected)


def test_leverage_has_a_note_and_no_equivalent():
    assert describe_omission(mine_contact_lenses("Apriori -T 2 -N 1").model).associator is None
