import pytest
from helpers.oracle import make_random_data

from assoclab.core import associate
from assoclab.core.analysis.comparison import compare_options, compare_rules, list_changed_options
from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.filtered import FilteredAssociator
from assoclab.core.associators.fpgrowth import FPGrowth
from assoclab.core.filters import Remove
from assoclab.core.progress import Progress


def list_named_sides(rules):
    sides = rules.premises, rules.consequents
    return [
        tuple(frozenset(map(rules.items.get_name, side[index])) for side in sides)
        for index in range(len(rules))
    ]


@pytest.mark.parametrize("seed", range(10))
def test_rules_are_matched_by_item_names_regardless_of_item_order(seed):
    data = make_random_data(seed, row_count=40, attribute_count=4, max_labels=2)
    before = associate(data, "Apriori -N 60 -C 0.5").rules
    after = associate(data.with_columns(data.columns[::-1]), "FPGrowth -N 30 -C 0.2").rules
    old, new = list_named_sides(before), list_named_sides(after)
    changes = compare_rules(before, after, Progress())
    assert [new[index] for index in changes.gained] == [rule for rule in new if rule not in old]
    assert [old[index] for index in changes.lost] == [rule for rule in old if rule not in new]
    shared = [rule for rule in new if rule in old]
    assert (
        [old[index] for index in changes.shared_before]
        == [new[index] for index in changes.shared_after]
        == shared
    )


def test_compare_options_lists_only_differing_options():
    assert compare_options(Apriori(), Apriori()) == []
    changes = compare_options(Apriori(output_itemsets=True), FPGrowth(lower_bound=0.2))
    assert [change.label for change in changes] == ["associator", "outputItemSets", "lowerBoundMinSupport"]


def test_changed_options_include_filter_and_wrapped_associator():
    scheme = FilteredAssociator(Remove(attributes="1"), associator=Apriori(num_rules=5, verbose=True))
    assert list_changed_options(scheme) == ["filter Remove -R 1", "numRules 5", "verbose"]
