"""The top-k rule search, compared with brute force."""

import random

import pytest
from helpers.oracle import (
    convert_rules_to_tuples,
    find_accepted_rules,
    find_frequent_itemsets,
    make_basket_data,
    make_random_data,
)
from helpers.random_queries import make_random_query, make_random_scheme

from assoclab.core import associate
from assoclab.core.associators.support_descent import Cycle, StopReason
from assoclab.core.errors import LimitError
from assoclab.core.mining.items import Items
from assoclab.core.mining.rules.search import find_top_rules
from assoclab.core.progress import Progress


def test_random_queries_match_brute_force(kernel_mode):
    non_empty_count = 0
    for seed in range(400):
        rng, items = random.Random(seed), Items.from_dataset(make_random_data(seed))
        query, min_count = make_random_query(rng, items), max(1, len(items.data) // rng.choice([3, 10, 1000]))
        expected = find_accepted_rules(items, min_count, query)[: query.limit]
        assert convert_rules_to_tuples(find_top_rules(items, min_count, query, Progress())) == expected, (
            seed,
            query,
        )
        non_empty_count += bool(expected)
    assert non_empty_count > 100


@pytest.mark.parametrize("family", ["Apriori", "Apriori -A", "FPGrowth"])
def test_last_cycles_of_random_schemes_match_brute_force(family, kernel_mode):
    for seed in range(50):
        scheme = make_random_scheme(random.Random(seed), family)
        model = associate(make_random_data(seed, max_labels=2 if family == "FPGrowth" else 3), scheme).model
        query = model.query
        for cycle in model.cycles[-3:]:
            expected = find_accepted_rules(model.items, cycle.min_count, query)
            assert cycle.rule_count == (query.limit if cycle.has_more_rules else len(expected)), (
                seed,
                scheme,
            )
            assert cycle.rule_count <= len(expected)
            counts = find_frequent_itemsets(model.items, cycle.min_count)
            counted_itemsets = (
                [itemset[:-1] for itemset in counts if itemset and itemset[-1] in query.class_items]
                if query.class_items
                else counts
            )
            sizes = [
                len(itemset) for itemset in counted_itemsets if 0 < len(itemset) <= (query.max_size or 99)
            ]
            assert cycle.itemset_counts == tuple(sizes.count(k) for k in range(1, max(sizes, default=0) + 1))
        assert convert_rules_to_tuples(model.rules) == expected[: query.limit], (seed, scheme)


@pytest.mark.parametrize("scheme", ["Apriori -N 5000 -T 1", "Apriori -A -N 3000 -C 0.3", "Apriori -N 9000"])
def test_report_is_independent_of_thread_count(scheme, compiled_kernels, monkeypatch):
    reports = set()
    for thread_count in "1", "2", "5":
        monkeypatch.setenv("ASSOCLAB_THREADS", thread_count)
        reports.add(associate(make_random_data(3, 3000, 24), f"{scheme} -M 0.02 -D 0.98").report())
    assert len(reports) == 1
    assert reports.pop().count("==>") >= 3000


def test_top_rules_are_found_among_2_to_the_70_itemsets():
    result = associate(make_basket_data([range(70)] * 3 + [[0]]), "Apriori -N 3")
    assert sum(result.model.cycles[-1].itemset_counts) == 2**70 - 1
    assert [result.rules.format_rule(i) for i in range(3)] == ["1 ==> 0", "2 ==> 0", "3 ==> 0"]


def test_too_many_rules_raise_limit_error(compiled_kernels):
    with pytest.raises(LimitError, match="more than can be listed"):
        associate(make_basket_data([range(25)] * 2), "FPGrowth -S")


def test_a_cancelled_run_keeps_its_finished_cycles():
    progress = Progress(lambda event: isinstance(event, Cycle) and event.number == 3 and progress.cancel())
    result = associate(make_random_data(1, 200), "Apriori -N 100000", progress)
    assert (result.model.stop_reason, len(result.model.cycles), len(result.rules)) == (
        StopReason.CANCELLED,
        3,
        0,
    )
    assert result.report().endswith("=== Run cancelled by user ===\n")


def test_rules_about_single_row_item_prunes_long_tied_rules(compiled_kernels):
    rng = random.Random(1)
    data = make_basket_data(
        [range(60), *([item for item in range(1, 60) if rng.random() < 0.3] for _ in range(80))]
    )
    result = associate(data, "Apriori -M 0.9")
    rules = result.rules_about(consequent=["0=t"], n=50, min_count=result.model.items.counts[0])
    assert (len(rules), set(rules.premise_counts.tolist())) == (50, {1})
    assert max(rules.premises.sizes + rules.consequents.sizes) <= 4
