from fractions import Fraction

import pytest
from helpers.rule_factories import make_random_dataset, sample_rules
from helpers.sample_runs import mine_sample

from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress


def find_redundant_rules_by_brute_force(rules):
    records = [
        (
            set(rules.premises[rule]),
            rules.consequents[rule],
            Fraction(int(rules.support_counts[rule]), int(rules.premise_counts[rule])),
        )
        for rule in range(len(rules))
    ]
    general_rule_lists = [
        [
            index
            for index, (other_premise, other_consequent, other_confidence) in enumerate(records)
            if other_consequent == consequent and other_premise < premise and other_confidence >= confidence
        ]
        for premise, consequent, confidence in records
    ]
    return [
        min(indices, key=lambda other: len(records[other][0]), default=-1) for indices in general_rule_lists
    ]


@pytest.mark.parametrize("seed", range(12))
def test_result_matches_brute_force(seed):
    rules = sample_rules(make_random_dataset(seed), seed)
    expected = find_redundant_rules_by_brute_force(rules)
    assert find_redundant_rules(rules, Progress()).tolist() == expected
    assert max(expected) >= 0


def test_contact_lenses_has_six_redundant_rules():
    rules = mine_sample("contact-lenses").rules
    assert (find_redundant_rules(rules, Progress()) + 1).tolist() == [0, 1, 1, 1, 1, 0, 0, 6, 7, 0]


def test_empty_rule_list_gives_empty_result():
    assert not len(
        find_redundant_rules(Rules.create_empty(sample_rules(make_random_dataset(0)).items), Progress())
    )
