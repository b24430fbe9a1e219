"""Itemset counts and lists, compared with brute force."""

import math
from collections import Counter

import numpy as np
import pytest
from helpers.oracle import find_frequent_itemsets, make_basket_data, make_random_data, select_itemsets_of_kind

from assoclab.core import OptionError, count_itemsets, itemsets
from assoclab.core.errors import LimitError
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.itemsets.support_counts import count_supports
from assoclab.core.progress import Progress

KINDS = ["all", "closed", "maximal", "non-derivable"]


def assert_matches_brute_force(data, min_count, kind):
    items = Items.from_dataset(data)
    expected = select_itemsets_of_kind(find_frequent_itemsets(items, min_count), kind)
    assert list(itemsets(data, min_count, kind)) == [
        (tuple(map(items.get_name, itemset)), count) for itemset, count in expected
    ]
    sizes = Counter(len(itemset) for itemset, _ in expected)
    assert count_itemsets(data, min_count, kind) == [sizes[k] for k in range(1, max(sizes, default=0) + 1)]


def make_sparse_baskets(seed, row_count, item_count):
    rng = np.random.default_rng(seed)
    popularity = 1 / np.arange(1, item_count + 1)
    samples = rng.choice(item_count, (row_count, 6), p=popularity / popularity.sum())
    return make_basket_data([[*row[: 1 + row[0] % 6], item_count + row[0] // 2] for row in samples.tolist()])


@pytest.mark.parametrize("kind", KINDS)
def test_random_tables_match_brute_force(kind, kernel_mode):
    for seed in range(60):
        data = make_random_data(seed)
        assert_matches_brute_force(data, max(1, len(data) // (2 + seed % 5 * 9)), kind)


@pytest.mark.parametrize("kind", KINDS)
def test_wide_dense_tables_match_brute_force(kind, compiled_kernels):
    for seed in range(6):
        assert_matches_brute_force(
            make_random_data(seed, 900, 7 if kind == "non-derivable" else 13, 2), 25, kind
        )


@pytest.mark.parametrize("kind", KINDS)
def test_sparse_baskets_match_brute_force(kind, compiled_kernels):
    assert_matches_brute_force(make_sparse_baskets(1, 6000, 300), 12, kind)
    assert_matches_brute_force(make_sparse_baskets(2, 3000, 150), 3, kind)


@pytest.mark.parametrize("kind", KINDS)
def test_itemsets_are_independent_of_thread_count(kind, compiled_kernels, monkeypatch):
    results = []
    for thread_count in "1", "2", "5":
        monkeypatch.setenv("ASSOCLAB_THREADS", thread_count)
        actual = itemsets(make_random_data(3, 3000, 26), 40, kind)
        results.append((actual.members.flat.tolist(), actual.counts.tolist()))
    assert results[0][0]
    assert results[0] == results[1] == results[2]


def test_counts_beyond_64_bits_are_exact_and_listing_raises_limit_error():
    data = make_basket_data([range(80)] * 3 + [[0]])
    assert count_itemsets(data, 2) == [math.comb(80, k) for k in range(1, 81)]
    assert [count for _, count in itemsets(data, 2, "closed")] == [4, 3]
    with pytest.raises(LimitError, match=f"{2**80 - 1:,} itemsets"):
        itemsets(data, 2)


def test_support_counts_of_listed_itemsets_match_brute_force(kernel_mode):
    items = Items.from_dataset(make_random_data(4, 300, 6))
    counts = find_frequent_itemsets(items, 2)
    del counts[()]
    assert count_supports(items, ItemLists.from_lists(list(counts)), Progress()).tolist() == list(
        counts.values()
    )


@pytest.mark.parametrize(("min_count", "kind"), [(0, "all"), (0.5, "all"), (2, "open")])
def test_invalid_min_count_or_kind_raises_option_error(min_count, kind):
    with pytest.raises(OptionError):
        itemsets(make_random_data(0), min_count, kind)
