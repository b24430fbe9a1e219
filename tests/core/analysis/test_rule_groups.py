from collections import Counter

import numpy as np
import pytest
from helpers.rule_factories import make_random_dataset, sample_rules

from assoclab.core.analysis.clustering import assign_centroids, fit_centroids
from assoclab.core.analysis.rule_groups import group_rules
from assoclab.core.errors import Cancelled
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress


def make_rules(sides, support_counts):
    """Return rules with the (premise, consequent) pairs `sides`, whose lift grows with `support_counts`."""
    items = sample_rules(make_random_dataset(0, dict.fromkeys("abcdefgh", "xy"), 10)).items
    premises, consequents = map(ItemLists.from_lists, zip(*sides, strict=True))
    counts = np.full(len(sides), 4)
    return Rules(items, premises, consequents, counts, counts, np.array(support_counts))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("max_rows", "max_columns"), [(2, 2), (12, 5), (7, 26)])
def test_groups_partition_the_rules_and_match_a_recount(seed, max_rows, max_columns):
    rules = sample_rules(make_random_dataset(seed), seed)
    indices = np.random.default_rng(seed).permutation(len(rules))[: len(rules) * 3 // 4]
    groups = group_rules(rules, indices, max_rows, max_columns, Progress())
    cells = groups.split_cells()
    assert sorted(index for cell in cells for index in cell.rule_indices) == sorted(indices)
    for row, column, rule_indices in cells:
        assert (
            rule_indices.tolist() == indices[(groups.row_ids == row) & (groups.column_ids == column)].tolist()
        )
    for lists, ids, side_groups, max_count in (
        (rules.premises, groups.row_ids, groups.rows, max_rows),
        (rules.consequents, groups.column_ids, groups.columns, max_columns),
    ):
        assert 1 < len(side_groups) <= max_count
        assert sum(group.side_count for group in side_groups) == len({lists[index] for index in indices})
        for group_id, group in enumerate(side_groups):
            sides = [lists[index] for index in indices[ids == group_id]]
            counts = Counter(item for side in sides for item in side)
            assert (group.rule_count, group.side_count) == (len(sides), len(set(sides)))
            assert group.item_count == len(counts)
            assert group.item_rule_counts == tuple(counts[item] for item in group.items)


def test_groups_do_not_depend_on_the_order_of_the_rules():
    rules = sample_rules(make_random_dataset(3))
    indices = np.arange(len(rules))
    forward, backward = (group_rules(rules, order, 8, 6, Progress()) for order in (indices, indices[::-1]))
    assert (forward.rows, forward.columns) == (backward.rows, backward.columns)
    assert np.array_equal(forward.row_ids, backward.row_ids[::-1])


def test_premises_with_the_same_consequent_share_a_row_that_is_named_by_their_common_item():
    sides = [((common, other), (14 + common,)) for other in range(2, 8) for common in (0, 1)]
    groups = group_rules(make_rules(sides, [3, 4] * 6), np.arange(12), 2, 5, Progress())
    assert groups.row_ids.tolist() == groups.column_ids.tolist() == [1, 0] * 6
    assert [row.items[0] for row in groups.rows] == [1, 0]


@pytest.mark.parametrize("has_equal_lifts", [False, True])
def test_regrouping_every_cell_ends_at_single_rules(has_equal_lifts):
    if has_equal_lifts:
        sides = [((first, second), (15,)) for first in range(6) for second in range(6, 12)]
        rules = make_rules(sides, [4] * len(sides))
    else:
        rules = sample_rules(make_random_dataset(1), fraction=0.1)
    pending, single_indices = [np.arange(len(rules))], []
    while pending:
        indices = pending.pop()
        if len(indices) == 1:
            single_indices.append(indices[0])
            continue
        cells = group_rules(rules, indices, 2, 2, Progress()).split_cells()
        assert len(cells) > 1
        pending += [cell.rule_indices for cell in cells]
    assert sorted(single_indices) == list(range(len(rules)))


def test_k_means_finds_separated_clusters_and_can_be_cancelled():
    centers = np.array([[0, 0], [10, 0], [0, 10], [10, 10]])
    vectors = centers.repeat(25, axis=0) + np.random.default_rng(0).normal(size=(100, 2))
    progress = Progress()
    labels = assign_centroids(vectors, fit_centroids(vectors, 4, progress)).reshape(4, 25)
    assert sorted(map(set, labels.tolist()), key=min) == [{0}, {1}, {2}, {3}]
    progress.cancel()
    with pytest.raises(Cancelled):
        fit_centroids(vectors, 4, progress)
