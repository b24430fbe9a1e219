import random

import pytest

from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.mining.items import ItemLists
from assoclab.core.progress import Progress


@pytest.mark.parametrize(("item_count", "max_size"), [(4, 3), (3000, 25), (70, 60)])
def test_lists_are_deduplicated_in_lexicographic_order(item_count, max_size):
    rng = random.Random(item_count)
    full_lists = [sorted(rng.sample(range(item_count), max_size)) for _ in range(20)]
    lists = [tuple(rng.choice(full_lists)[: rng.randint(1, max_size)]) for _ in range(300)]
    distinct = DistinctLists.from_lists(ItemLists.from_lists(lists), Progress())
    assert [distinct.lists[index] for index in range(len(distinct.lists))] == sorted(set(lists))
    assert [distinct.lists[index] for index in distinct.ids] == lists


def test_names_are_ordered_ignoring_case_but_remain_distinct():
    distinct = DistinctLists.from_lists(
        ItemLists.from_lists([[0], [1], [2], [3]]), Progress(), ["b", "C", "a", "B"]
    )
    assert distinct.ids.tolist() == [2, 3, 0, 1]
