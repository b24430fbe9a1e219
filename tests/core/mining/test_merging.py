"""State merging, compared with brute force and with the depth-first search."""

import random
from dataclasses import replace
from math import comb

import numpy as np
import pytest
from helpers.dense_data import make_dense_data
from helpers.oracle import (
    convert_rules_to_tuples,
    find_accepted_rules,
    find_frequent_itemsets,
    make_basket_data,
    make_random_data,
)
from helpers.random_queries import make_random_query, make_random_scheme

from assoclab.core import associate, count_itemsets
from assoclab.core.errors import LimitError
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.items import Items
from assoclab.core.mining.merging import race
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules import merging
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.rules.search import RuleSearch, find_top_rules
from assoclab.core.mining.search.driver import NO_LIMIT, WorkTracker
from assoclab.core.mining.search.estimate import estimate_itemset_count
from assoclab.core.mining.search.projection import ProjectionCache
from assoclab.core.progress import Progress

MERGING_FIRST, SEARCH_ONLY = -(10**15), 10**15


@pytest.fixture
def set_head_start(monkeypatch):
    """Return a function that sets the search's head start. Beams and batches are tiny, so that they fill."""
    monkeypatch.setattr(merging, "_FIRST_BEAM_WIDTH", 3)
    monkeypatch.setattr(merging, "_PATHS_PER_BATCH", 50)
    return lambda work: monkeypatch.setattr(race, "SEARCH_HEAD_START", work)


def test_itemset_counts_match_brute_force(set_head_start):
    set_head_start(MERGING_FIRST)
    for seed in range(100):
        data = make_random_data(seed) if seed % 2 else make_dense_data(seed, 70, 9)
        min_count = max(1, len(data) * (seed % 7) // 7)
        sizes = [len(itemset) for itemset in find_frequent_itemsets(Items.from_dataset(data), min_count)]
        expected = [sizes.count(size) for size in range(1, max(sizes, default=0) + 1)]
        assert count_itemsets(data, min_count) == expected, seed


def test_random_queries_match_brute_force(set_head_start):
    set_head_start(MERGING_FIRST)
    non_empty_count = 0
    for seed in range(200):
        rng = random.Random(seed)
        items = Items.from_dataset(make_random_data(seed) if seed % 2 else make_dense_data(seed, 20, 6))
        query, min_count = make_random_query(rng, items), max(1, len(items.data) // rng.choice([2, 5, 1000]))
        if rng.random() < 0.3:
            query = replace(query, max_consequent_size=rng.randint(1, 2), min_lift=rng.choice([None, 1.05]))
        if rng.random() < 0.2:
            query = replace(query, excluded_from_premise=(0,), excluded_from_consequent=(0, 1))
        tracker = WorkTracker(Progress())
        search = RuleSearch(ProjectionCache(items, (), min_count, tracker.progress), query, tracker)
        search.search_down_to(min_count, counts_all_rules=True)
        expected = find_accepted_rules(items, min_count, query)
        assert convert_rules_to_tuples(search.collector.get_top_rules()) == expected[: query.limit], seed
        assert (search.accepted_count, tracker.work_done) == (len(expected), 0), seed
        non_empty_count += bool(expected)
    assert non_empty_count > 50


@pytest.mark.parametrize("family", ["Apriori", "Apriori -A", "FPGrowth"])
def test_reports_and_cycles_match_the_search(family, set_head_start, compiled_kernels):
    for seed in range(8):
        scheme = make_random_scheme(random.Random(seed), family)
        data, outcomes = make_dense_data(seed, 90, 9), []
        for head_start in MERGING_FIRST, SEARCH_ONLY:
            set_head_start(head_start)
            result = associate(data, f"{scheme} -D 0.2" if "-D" not in scheme else scheme, Progress())
            outcomes.append((result.report(), result.model.cycles))
        assert outcomes[0] == outcomes[1], (seed, scheme)


@pytest.mark.parametrize("scheme", ["Apriori -T 1 -C 1.05", "FPGrowth -M 0.75 -D 0.25 -C 0.99 -N 50"])
def test_rules_of_an_overtaken_search_are_not_reported_twice(scheme, set_head_start, compiled_kernels):
    data = make_dense_data(5, 60, 24)
    report = associate(data, scheme).report()
    set_head_start(MERGING_FIRST)
    assert associate(data, scheme).report() == report
    assert "==>" in report


def test_counts_beyond_64_bits_are_exact():
    # Each item is missing from its own row, so an itemset of k items is in 80 - k rows.
    data = make_basket_data([[item for item in range(80) if item != row] for row in range(80)])
    assert count_itemsets(data, 40) == [comb(80, size) for size in range(1, 41)]
    model = associate(data, "FPGrowth -C 0 -M 0.5 -D 0.5 -N 3").model
    assert model.cycles[-1].rule_count == sum(comb(80, size) * (2**size - 2) for size in range(2, 41))
    assert [model.rules.premises.sizes.tolist(), model.rules.premise_counts.tolist()] == [[1] * 3, [79] * 3]
    with pytest.raises(LimitError, match="more than can be listed"):
        associate(data, "FPGrowth -C 0 -M 0.5 -S")


@pytest.mark.parametrize("max_size", [NO_LIMIT, 3])
def test_estimate_is_close_to_the_number_of_itemsets(max_size):
    for seed in range(5):
        data = make_dense_data(seed, 100, 30)
        index = TransactionIndex(Items.from_dataset(data), 70, Progress())
        ratio = estimate_itemset_count(index, 70, max_size) / sum(count_itemsets(data, 70)[:max_size])
        assert abs(np.log(ratio)) < np.log(3)


@pytest.mark.parametrize(("metric", "min_metric"), [(Metric.LIFT, 1.15), (Metric.LEVERAGE, 0.05)])
def test_pruning_by_near_misses_loses_no_rule(metric, min_metric, set_head_start, compiled_kernels):
    non_empty_count = 0
    for seed in range(10):
        items = Items.from_dataset(make_dense_data(seed, 60 + 2 * seed, 11, 0.5))
        query, outcomes = RuleQuery(metric, min_metric, [5, 3000][seed % 2]), []
        for head_start in MERGING_FIRST, SEARCH_ONLY:
            set_head_start(head_start)
            outcomes.append(convert_rules_to_tuples(find_top_rules(items, 35, query, Progress())))
        assert outcomes[0] == outcomes[1], seed
        non_empty_count += bool(outcomes[0])
    assert non_empty_count > 4
