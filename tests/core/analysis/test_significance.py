import itertools
from collections import Counter

import numpy as np
import pytest
from helpers.rule_factories import make_dataset, make_random_dataset, sample_rules

from assoclab.core import associate, mine_rules
from assoclab.core.analysis.filtering import (
    ItemCondition,
    RangeCondition,
    RuleFilter,
    RuleIndex,
    SignificanceCondition,
    SortOrder,
)
from assoclab.core.analysis.significance import count_possible_rules, find_significant_rules
from assoclab.core.errors import OptionError
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress


def make_baskets(is_present):
    """Return basket data from a boolean matrix with one column for each item."""
    labels = {f"i{item}": ("t",) for item in range(is_present.shape[1])}
    return make_dataset(labels, np.where(is_present, 0, -1))


def draw_independent_items(seed, row_count=300, item_count=12):
    rng = np.random.default_rng(seed)
    return rng.random((row_count, item_count)) < rng.uniform(0.1, 0.4, item_count)


def count_rules_by_size(items):
    """Return the size of the family by listing every itemset."""
    counts = Counter()
    for size in range(2, len(items.data.columns) + 1):
        for itemset in itertools.combinations(np.flatnonzero(items.counts).tolist(), size):
            counts[size] += (2**size - 2) * (len(set(items.attributes[list(itemset)])) == size)
    return +counts


def select_rules(rules, *conditions, sort_order=None, **fields):
    return (
        RuleIndex(rules).select_rules(RuleFilter("", conditions, **fields), sort_order, Progress()).tolist()
    )


@pytest.mark.parametrize("seed", range(4))
def test_family_size_matches_brute_force(seed):
    items = Items.from_dataset(make_random_dataset(seed, row_count=4))
    expected = count_rules_by_size(items)
    assert count_possible_rules(items, 6) == [expected[size] for size in range(7)]


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.5])
@pytest.mark.parametrize("seed", range(6))
def test_corrections_match_their_definitions(seed, alpha):
    is_present = draw_independent_items(seed, 150, 5)
    is_present[:30, 1] = is_present[:30, 0]
    is_present[:70, 3] = is_present[:70, 2]
    rules = sample_rules(make_baskets(is_present), seed)
    family = count_rules_by_size(rules.items)
    fractions = {2: 1 / 2, 3: 1 / 4, 4: 1 / 8, 5: 1 / 8}
    weights = [fractions[size] / family[size] for size in rules.premises.sizes + rules.consequents.sizes]
    ratios = rules.to_dict()["fisher_p"] / weights
    order = sorted(range(len(rules)), key=ratios.__getitem__)
    holm, remaining_weight = [], 1.0
    for rule in order:
        if ratios[rule] > alpha / remaining_weight:
            break
        holm.append(rule)
        remaining_weight -= weights[rule]
    bh_count = max((rank for rank, rule in enumerate(order, 1) if ratios[rule] <= rank * alpha), default=0)
    assert select_rules(rules, SignificanceCondition("holm", alpha)) == sorted(holm)
    assert select_rules(rules, SignificanceCondition("bh", alpha)) == sorted(order[:bh_count])


@pytest.mark.parametrize("scheme", ["AllRules -M 0.03 -C 0.3", "Apriori -N 5 -T 1 -C 1.2 -M 0.03"])
def test_independent_baskets_seldom_have_a_significant_rule(scheme):
    trial_count, pass_counts = 40, Counter()
    for seed in range(trial_count):
        rules = associate(make_baskets(draw_independent_items(seed)), scheme, Progress()).rules
        pass_counts["uncorrected"] += (rules.to_dict()["fisher_p"] < 0.05).any()
        for correction in ("holm", "bh"):
            pass_counts[correction] += find_significant_rules(rules, correction).any()
    assert pass_counts["uncorrected"] > trial_count / 2
    assert pass_counts["holm"] <= pass_counts["bh"] <= 0.05 * trial_count


@pytest.mark.parametrize("correction", ["holm", "bh"])
def test_planted_rules_are_significant(correction):
    for seed in range(5):
        is_present = draw_independent_items(seed, 1000)
        is_present[:600, 1] |= is_present[:600, 0]
        is_present[:, 4] |= is_present[:, 2] & is_present[:, 3]
        rules = mine_rules(make_baskets(is_present), 0.01, 0.5).rules
        significant = map(rules.format_rule, np.flatnonzero(find_significant_rules(rules, correction)))
        assert {"i0 ==> i1", "i2, i3 ==> i4"} <= set(significant)


@pytest.mark.parametrize("arguments", [("bonferroni", 0.05), ("holm", 0), ("bh", 5), ("bh", float("nan"))])
def test_invalid_correction_or_alpha_raises_option_error(arguments):
    with pytest.raises(OptionError, match=r"correction|alpha"):
        find_significant_rules(sample_rules(make_random_dataset(0)), *arguments)


def test_tiny_p_values_can_be_filtered_and_sorted():
    rows = np.arange(4000)
    is_present = np.array([rows < 2000, rows < 2000, rows < 1900, rows % 50 == 0, rows % 50 == 0]).T
    is_present[1000:, 4] = rows[1000:] % 50 == 1
    rules = mine_rules(make_baskets(is_present), 0.001, 0.2, max_size=2).rules
    texts = [rules.format_rule(rule) for rule in select_rules(rules, sort_order=SortOrder("fisher_p"))]
    assert set(texts[:2]) == {"i0 ==> i1", "i1 ==> i0"}
    assert len(select_rules(rules, RangeCondition("fisher_p", high=1e-14))) == 8
    assert len(select_rules(rules, RangeCondition("fisher_p", high=1e-30))) == 6


@pytest.mark.parametrize("seed", range(5))
def test_exclusion_and_mirror_folding_match_brute_force(seed):
    rules = sample_rules(make_random_dataset(seed), seed)
    sides = [(rules.premises[rule], rules.consequents[rule]) for rule in range(len(rules))]
    item = sides[0][0][0]
    retained = {sides[rule]: rule for rule in range(len(rules)) if item not in sides[rule][0]}
    condition = ItemCondition(item, ("premise",), is_excluded=True)
    assert select_rules(rules, condition) == list(retained.values())
    confidences = rules.to_dict()["confidence"]
    expected = {
        min(rule, retained.get(pair[::-1], rule), key=lambda index: (-confidences[index], index))
        for pair, rule in retained.items()
    }
    assert len(expected) < len(retained)
    assert select_rules(rules, condition, fold_mirrors=True) == sorted(expected)
