"""The item graph: the items of some rules, linked where they attract each other, and split into clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.analysis.clustering import find_communities
from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

MAX_CANDIDATE_ITEMS = 300
LINKS_PER_ITEM = 3
_WORD_BITS = 64
_RULES_PER_BATCH = 512 * _WORD_BITS

type _Bitsets = NDArray[np.uint64]
"""Shape (item_count, word_count). The bits are in little-endian order."""


class ItemLink(NamedTuple):
    """Two items that are together in a rule, and in more rows than independence predicts."""

    items: tuple[int, int]
    row_count: int
    lift: float
    phi: float
    rule_count: int
    """The number of rules that have both items, on any side."""
    first_rule_index: int


@dataclass(frozen=True, eq=False)
class ItemGraph:
    clusters: list[list[int]]
    """The items of each cluster, the largest cluster first. Strongly linked items are adjacent."""
    links: list[ItemLink]
    """In descending order of phi."""
    rule_counts: dict[int, int]
    """For each item of `clusters`, the number of rules that have it."""
    total_item_count: int
    """The number of distinct items in the rules, including those that are not in `clusters`."""


def build_item_graph(rules: Rules, indices: Int64Array, max_items: int, progress: Progress) -> ItemGraph:
    """Return the graph of the `max_items` most strongly linked items of the rules `indices`.

    The candidates are the `MAX_CANDIDATE_ITEMS` items in the most rules. A link's strength is the phi
    coefficient of its two items in the data, because lift favors rare items and a count favors common ones.
    Each item keeps its `LINKS_PER_ITEM` strongest links.
    """
    progress.report_status("Clustering the items")
    rule_counts = np.zeros(len(rules.items), np.int64)
    for _, side in _iter_side_batches(rules, indices, progress):
        rule_counts += np.bincount(side.flat, minlength=len(rule_counts))
    total_item_count = int(np.count_nonzero(rule_counts))
    items = (-rule_counts).argsort(kind="stable")[: min(total_item_count, MAX_CANDIDATE_ITEMS)]
    rule_bitsets = _build_rule_bitsets(rules, indices, items, progress)
    pair_rule_counts = _count_pairs(rule_bitsets, np.ones((len(items), len(items))), progress)
    pair_row_counts = _count_pairs(
        _build_row_bitsets(rules.items, items, progress), pair_rule_counts, progress
    )
    first, second = np.nonzero(pair_row_counts)
    counts = rules.items.counts[items]
    table = ContingencyTable.from_totals(
        rules.row_count, counts[first], counts[second], pair_row_counts[first, second]
    )
    lifts, strengths = np.zeros((2, len(items), len(items)))
    lifts[first, second] = MEASURES["lift"](table)
    strengths[first, second] = strengths[second, first] = np.fmax(MEASURES["phi"](table).round(12), 0)
    weights = _select_links(strengths, max_items)
    links = [
        ItemLink(
            (int(items[pair[0]]), int(items[pair[1]])),
            int(pair_row_counts[pair]),
            float(lifts[pair]),
            float(weights[pair]),
            int(pair_rule_counts[pair]),
            int(indices[_find_first_bit(rule_bitsets[pair[0]] & rule_bitsets[pair[1]])]),
        )
        for pair in _sort_pairs(weights)
    ]
    nodes = np.flatnonzero(weights.any(axis=1))
    communities = sorted(find_communities(weights[np.ix_(nodes, nodes)]), key=len, reverse=True)
    clusters = [items[_order_nodes(nodes[members].tolist(), weights)].tolist() for members in communities]
    return ItemGraph(
        clusters, links, {item: int(rule_counts[item]) for item in items[nodes].tolist()}, total_item_count
    )


def _iter_side_batches(
    rules: Rules, indices: Int64Array, progress: Progress
) -> Iterator[tuple[int, ItemLists]]:
    """Yield (offset in `indices`, item lists) for the premises and the consequents of each batch of rules."""
    for start in range(0, len(indices), _RULES_PER_BATCH):
        progress.raise_if_cancelled()
        for side in (rules.premises, rules.consequents):
            yield start, side.take(indices[start : start + _RULES_PER_BATCH])


def _allocate_bitsets(item_count: int, bit_count: int) -> _Bitsets:
    return np.zeros((item_count, -(-bit_count // _WORD_BITS)), np.uint64)


def _build_rule_bitsets(rules: Rules, indices: Int64Array, items: Int64Array, progress: Progress) -> _Bitsets:
    """Return, for each of `items`, the set of offsets in `indices` whose rule has that item."""
    # One extra bitset receives all the other items.
    nodes = np.full(len(rules.items), len(items))
    nodes[items] = np.arange(len(items))
    bitsets = _allocate_bitsets(len(items) + 1, len(indices))
    for start, side in _iter_side_batches(rules, indices, progress):
        mask = np.zeros((len(bitsets), len(side)), bool)
        mask[nodes[side.flat], np.arange(len(side)).repeat(side.sizes)] = True
        packed = np.packbits(mask, axis=1, bitorder="little")
        bitsets.view(np.uint8)[:, start // 8 : start // 8 + packed.shape[1]] |= packed
    return bitsets[:-1]


def _build_row_bitsets(all_items: Items, items: Int64Array, progress: Progress) -> _Bitsets:
    """Return, for each of `items`, the set of rows that contain it."""
    bitsets = _allocate_bitsets(len(items), len(all_items.data))
    for bitset, rows in zip(bitsets, all_items.iter_row_lists(items, progress), strict=True):
        mask = np.zeros(len(bitset) * _WORD_BITS, bool)
        mask[rows] = True
        bitset[:] = np.packbits(mask, bitorder="little").view(np.uint64)
    return bitsets


def _count_pairs(bitsets: _Bitsets, pair_mask: NDArray[np.number], progress: Progress) -> Int64Array:
    """Return an upper triangular matrix of the intersection sizes of `bitsets` where `pair_mask` is set."""
    counts = np.zeros(pair_mask.shape, np.int64)
    for node, mask in enumerate(np.triu(pair_mask, 1)):
        progress.raise_if_cancelled()
        others = np.flatnonzero(mask)
        counts[node, others] = np.bitwise_count(bitsets[others] & bitsets[node]).sum(axis=1)
    return counts


def _find_first_bit(bitset: NDArray[np.uint64]) -> int:
    """Return the offset of the lowest set bit of `bitset`, which is not empty."""
    word_index = int((bitset != 0).argmax())
    word = int(bitset[word_index])
    return word_index * _WORD_BITS + (word & -word).bit_length() - 1


def _sort_pairs(weights: FloatArray) -> list[tuple[int, int]]:
    """Return the pairs of nodes that the symmetric matrix `weights` links, in descending order of weight."""
    first, second = np.nonzero(np.triu(weights))
    order = (-weights[first, second]).argsort(kind="stable")
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def _select_links(strengths: FloatArray, max_nodes: int) -> FloatArray:
    """Return `strengths` with zeros except for the links to draw, which have at most `max_nodes` ends."""
    selected: set[int] = set()
    for pair in _sort_pairs(strengths):
        if len(selected) == max_nodes:
            break
        if len(extended := selected.union(pair)) <= max_nodes:
            selected = extended
    is_selected = np.isin(np.arange(len(strengths)), list(selected))
    weights = strengths * np.outer(is_selected, is_selected)
    is_retained = (-weights).argsort(axis=1, kind="stable").argsort(axis=1) < LINKS_PER_ITEM
    return np.where(is_retained | is_retained.T, weights, 0)


def _order_nodes(nodes: list[int], weights: FloatArray) -> list[int]:
    """Return `nodes` as a path from the first one that always continues along the strongest link."""
    path, remaining = nodes[:1], nodes[1:]
    while remaining:
        path.append(remaining.pop(int(weights[path[-1], remaining].argmax())))
    return path
