from itertools import combinations

import numpy as np
import pytest
from helpers.rule_factories import make_dataset, make_random_dataset, sample_rules

from assoclab.core import associate
from assoclab.core.analysis.clustering import find_communities
from assoclab.core.analysis.item_graph import LINKS_PER_ITEM, build_item_graph
from assoclab.core.progress import Progress


@pytest.mark.parametrize("seed", range(6))
def test_links_match_brute_force(seed):
    rules = sample_rules(make_random_dataset(seed, row_count=70), seed, fraction=0.1)
    indices = np.random.default_rng(seed).permutation(len(rules))[5:]
    graph = build_item_graph(rules, indices, 100, Progress())
    items = rules.items
    itemsets = {index: {*rules.premises[index], *rules.consequents[index]} for index in indices.tolist()}
    expected = {}
    for pair in combinations(range(len(items)), 2):
        matches = [index for index, itemset in itemsets.items() if itemset >= set(pair)]
        row_count = items.count_support(pair)
        if matches and (lift := row_count * 70 / items.counts[list(pair)].prod()) > 1:
            phi = np.corrcoef([items.get_row_mask([item]) for item in pair])[0, 1]
            expected[pair] = (row_count, lift, phi, len(matches), matches[0])
    assert graph.links
    for link in graph.links:
        assert link[1:] == pytest.approx(expected[tuple(sorted(link.items))])
    for item in range(len(items)):
        strongest = sorted((values[2] for pair, values in expected.items() if item in pair), reverse=True)
        drawn = [link.phi for link in graph.links if item in link.items]
        assert drawn[:LINKS_PER_ITEM] == pytest.approx(strongest[:LINKS_PER_ITEM])
    assert sorted(item for cluster in graph.clusters for item in cluster) == sorted(graph.rule_counts)
    for item, rule_count in graph.rule_counts.items():
        assert rule_count == sum(item in itemset for itemset in itemsets.values())


def test_counts_continue_across_batches_of_rules():
    rules = sample_rules(make_random_dataset(2), fraction=0.05)
    indices = np.arange(len(rules))
    repeat_count = 70_000 // len(rules)
    once = build_item_graph(rules, indices, 100, Progress())
    repeated = build_item_graph(rules, indices.repeat(repeat_count), 100, Progress())
    assert repeated.links == [link._replace(rule_count=link.rule_count * repeat_count) for link in once.links]


@pytest.mark.parametrize("max_items", [2, 5, 40])
def test_planted_clusters_are_found_within_the_item_limit(max_items):
    rng = np.random.default_rng(0)
    probabilities = np.where(rng.random((600, 3)) < 0.3, 0.8, 0.1).repeat(4, axis=1)
    labels = {f"{cluster}{number}": ("t",) for cluster in "abc" for number in range(4)}
    data = make_dataset(labels, np.where(rng.random(probabilities.shape) < probabilities, 0, -1))
    rules = associate(data, "AllRules -M 5% -C 10% -max-size 2").rules
    graph = build_item_graph(rules, np.arange(len(rules)), max_items, Progress())
    assert (len(graph.rule_counts), graph.total_item_count) == (min(max_items, 12), 12)
    prefixes = [{rules.items.display_names[item][0] for item in cluster} for cluster in graph.clusters]
    assert all(len(cluster_prefixes) == 1 for cluster_prefixes in prefixes)
    assert len(prefixes) == len(set.union(*prefixes))


def test_independent_items_have_no_links():
    data = make_dataset({"a": "xy", "b": "xy"}, [[0, 0], [0, 1], [1, 0], [1, 1]] * 2)
    rules = sample_rules(data, fraction=1)
    graph = build_item_graph(rules, np.arange(len(rules)), 40, Progress())
    assert (graph.links, graph.clusters, graph.total_item_count) == ([], [], 4)


def test_two_triangles_with_a_bridge_are_two_communities():
    weights = np.zeros((6, 6))
    for pair in [*combinations((0, 2, 4), 2), *combinations((1, 3, 5), 2), (4, 5)]:
        weights[pair] = weights[pair[::-1]] = 1
    assert sorted(map(sorted, find_communities(weights))) == [[0, 2, 4], [1, 3, 5]]
