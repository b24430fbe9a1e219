"""FP-growth: the FP-tree, and the conditional pattern base and conditional tree of each suffix.

Reference: Han, Pei and Yin (2000), "Mining Frequent Patterns without Candidate Generation".
"""

import enum
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.explain.traces.database import MAX_TRACE_LENGTH, VerticalDatabase, check_limit
from assoclab.core.progress import Progress
from assoclab.core.text_format import make_natural_key

MAX_NODES = 200

type ItemPath = tuple[int, ...]
"""The items from the root to a node, in header order. The root's path is empty."""


class TieRule(enum.Enum):
    """The order of items with equal counts. The values are titles for display."""

    NAME = "by name"
    FIRST_APPEARANCE = "by first appearance"


type TieOrder = TieRule | tuple[int, ...]
"""A rule, or items in the order that they take when their counts are equal. Other items follow by name."""


class FpNode(NamedTuple):
    path: ItemPath
    support_count: int


@dataclass(frozen=True, eq=False)
class FpTree:
    header: dict[int, int]
    """The count of each item, in the order of the header table."""
    nodes: tuple[FpNode, ...]
    """In depth-first order, with siblings in order of insertion. The root is not included."""

    @classmethod
    def from_paths(cls, header: dict[int, int], weighted_paths: Iterable[FpNode]) -> Self:
        """Return the tree into which each path, less the items outside `header`, was inserted with its count.

        Raise LimitError if it has more than MAX_NODES nodes.
        """
        counts: Counter[ItemPath] = Counter()
        for path, count in weighted_paths:
            counts.update(dict.fromkeys(list_prefixes(tuple(item for item in path if item in header)), count))
            check_limit(len(counts), MAX_NODES, "nodes in the tree")
        ranks = {path: rank for rank, path in enumerate(counts)}
        paths = sorted(counts, key=lambda path: [ranks[prefix] for prefix in list_prefixes(path)])
        return cls(header, tuple(FpNode(path, counts[path]) for path in paths))

    @property
    def is_single_path(self) -> bool:
        return all(len(node.path) == depth for depth, node in enumerate(self.nodes, 1))

    def list_linked_nodes(self, item: int) -> list[FpNode]:
        """Return the nodes of `item`, in the order of its node links."""
        return [node for node in self.nodes if node.path[-1] == item]


@dataclass(frozen=True, eq=False)
class Projection:
    """The mining of one item of `source_tree`."""

    suffix: ItemPath
    """That item, followed by the suffix on which `source_tree` is conditional."""
    source_tree: FpTree
    pattern_base: tuple[FpNode, ...]
    item_counts: dict[int, int]
    """The count of each item in `pattern_base`, in header order."""
    tree: FpTree
    """The conditional tree."""
    itemsets: dict[Itemset, int]
    """The count of `suffix` and, if `tree` is a single path, of each extension by items of that path."""


@dataclass(frozen=True, eq=False)
class FpGrowthTrace:
    database: VerticalDatabase
    transactions: tuple[ItemPath, ...]
    """The frequent items of each row, in header order."""
    tree: FpTree
    projections: tuple[Projection, ...]
    """In the order of the recursion."""

    @classmethod
    def from_database(cls, database: VerticalDatabase, tie_order: TieOrder, progress: Progress) -> Self:
        """Run FP-growth. Raise LimitError if there are too many nodes or itemsets."""
        tidsets = database.tidsets
        header = {item: len(tidsets[item]) for item in _sort_header_items(database, tie_order)}
        transactions = tuple(
            tuple(item for item in header if row in tidsets[item]) for row in range(len(database.items.data))
        )
        tree = _build_tree(header, transactions)
        projections, itemset_count = [], 0
        for projection in _iter_projections(tree, (), database.min_count):
            progress.raise_if_cancelled()
            projections.append(projection)
            itemset_count += len(projection.itemsets)
            check_limit(itemset_count, MAX_TRACE_LENGTH, "frequent itemsets")
        return cls(database, transactions, tree, tuple(projections))

    def build_partial_tree(self, row_count: int) -> FpTree:
        """Return the tree of the first `row_count` transactions."""
        return _build_tree(self.tree.header, self.transactions[:row_count])

    def collect_itemsets(self, last_item: int | None = None) -> dict[Itemset, int]:
        """Return the count of each frequent itemset, or of those whose last header item is `last_item`."""
        return {
            itemset: count
            for projection in self.projections
            if last_item in (None, projection.suffix[-1])
            for itemset, count in projection.itemsets.items()
        }


def list_prefixes(path: ItemPath) -> list[ItemPath]:
    """Return the paths of the nodes from the root's child down to `path`."""
    return [path[:length] for length in range(1, len(path) + 1)]


def _build_tree(header: dict[int, int], transactions: Sequence[ItemPath]) -> FpTree:
    return FpTree.from_paths(header, map(FpNode._make, Counter(transactions).items()))


def _sort_header_items(database: VerticalDatabase, tie_order: TieOrder) -> list[int]:
    """Return the frequent items by descending count, and then by `tie_order`."""
    tidsets = database.tidsets
    items = sorted(tidsets, key=lambda item: make_natural_key(database.items.get_display_name(item)))
    if tie_order is TieRule.FIRST_APPEARANCE:
        items.sort(key=lambda item: (min(tidsets[item]), database.items.attributes[item]))
    elif isinstance(tie_order, tuple):
        items = [item for item in dict.fromkeys((*tie_order, *items)) if item in tidsets]
    return sorted(items, key=lambda item: -len(tidsets[item]))


def _iter_projections(tree: FpTree, suffix: ItemPath, min_count: int) -> Iterator[Projection]:
    """Yield the projection of each item of `tree`, from the end of its header, and then those below it."""
    for item, count in reversed(tree.header.items()):
        base = tuple(
            FpNode(node.path[:-1], node.support_count)
            for node in tree.list_linked_nodes(item)
            if node.path[:-1]
        )
        item_counts = {
            other: total
            for other in tree.header
            if (total := sum(node.support_count for node in base if other in node.path))
        }
        header = {other: total for other, total in item_counts.items() if total >= min_count}
        conditional_tree, new_suffix = FpTree.from_paths(header, base), (item, *suffix)
        itemsets = {tuple(sorted(new_suffix)): count}
        if conditional_tree.is_single_path:
            check_limit(2 ** len(header), MAX_TRACE_LENGTH, "frequent itemsets")
            itemsets |= {
                tuple(sorted(extension + new_suffix)): header[extension[-1]]
                for size in range(1, len(header) + 1)
                for extension in combinations(header, size)
            }
        yield Projection(new_suffix, tree, base, item_counts, conditional_tree, itemsets)
        if not conditional_tree.is_single_path:
            yield from _iter_projections(conditional_tree, new_suffix, min_count)
