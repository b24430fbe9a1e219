"""The packed-key sort, compared with Python's sort of tuples."""

import numpy as np
import pytest

from assoclab.core.mining.ordering import argsort_by_keys, argsort_ranks_stably, argsort_stably, rank_by_keys
from assoclab.core.progress import Progress


@pytest.mark.parametrize(("key_count", "max_value"), [(1, 3), (70, 1), (9, 2**20), (3, 2**40)])
@pytest.mark.parametrize("has_duplicates", [False, True])
def test_packed_keys_sort_and_rank_lexicographically(key_count, max_value, has_duplicates):
    rng = np.random.default_rng(key_count)
    table = rng.integers(0, max_value + 1, (300, key_count))
    if has_duplicates:
        table = table[rng.integers(0, 40, len(table))]
    rows, keys = list(map(tuple, table.tolist())), [(column, max_value) for column in table.T]
    assert [rows[i] for i in argsort_by_keys(keys, len(rows), Progress())] == sorted(rows)
    distinct_rows = sorted(set(rows))
    assert rank_by_keys(keys, len(rows), Progress()).tolist() == list(map(distinct_rows.index, rows))


def test_stable_sort_preserves_the_order_of_ties():
    ranks = np.random.default_rng(0).integers(0, 5, 1000)
    assert argsort_ranks_stably(ranks).tolist() == ranks.argsort(kind="stable").tolist()


@pytest.mark.parametrize("max_value", [3, 2**25, 2**50])
def test_stable_sort_equals_lexsort(max_value):
    columns = np.random.default_rng(0).choice([0, 1, max_value], (4, 500))
    order = argsort_stably([(column, max_value) for column in columns], 500, Progress())
    assert order.tolist() == np.lexsort(columns[::-1]).tolist()
