"""Counts and lists the frequent itemsets of each kind: all, closed, maximal and non-derivable."""

import threading
from collections.abc import Iterator
from itertools import zip_longest
from typing import get_args

import numpy as np

from assoclab.core.errors import LimitError, OptionError
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.items import Items
from assoclab.core.mining.itemsets.merging import count_by_merging
from assoclab.core.mining.itemsets.non_derivable import mine_non_derivable
from assoclab.core.mining.itemsets.store import ItemsetStore, check_listing_limits
from assoclab.core.mining.merging.race import run_race
from assoclab.core.mining.patterns import ItemsetKind, Itemsets
from assoclab.core.mining.search.driver import NO_LIMIT, ItemsetSearch, WorkTracker
from assoclab.core.mining.search.estimate import estimate_itemset_count
from assoclab.core.mining.search.projection import ProjectedDatabase, ProjectionCache
from assoclab.core.mining.search.state import COUNT_NODES, EMIT_ALL, EMIT_CLOSED, EMIT_MAXIMAL, NodeBatch
from assoclab.core.progress import Progress

# With longer itemsets, the numbers of itemsets have thousands of digits and take seconds to compute.
MAX_ITEMSET_SIZE = 5000
_MODE_BY_KIND = {"closed": EMIT_CLOSED, "maximal": EMIT_MAXIMAL}


def count_itemsets(
    items: Items, min_count: int, progress: Progress, kind: ItemsetKind = "all", max_size: int | None = None
) -> list[int]:
    """Return the number of itemsets of `kind` of size 1, of size 2, and so on up to `max_size`."""
    min_count, tracker = _validate_arguments(min_count, kind), WorkTracker(progress, "Counting itemsets")
    if kind == "non-derivable":
        return list_itemsets(items, min_count, progress, kind, max_size).count_by_size()
    index = TransactionIndex(items, min_count, progress)
    if kind == "all":
        return count_frequent_by_size(index, min_count, tracker, max_size)
    totals, lock = np.zeros(len(index.ranked_items) + 1, np.int64), threading.Lock()

    def add_to_totals(nodes: NodeBatch) -> None:
        histogram = np.bincount(nodes.sizes)
        with lock:
            totals[: len(histogram)] += histogram

    ItemsetSearch(index, min_count, _MODE_BY_KIND[kind], tracker).visit_nodes(lambda: add_to_totals)
    return np.trim_zeros(totals[1:][:max_size], "b").tolist()


def list_itemsets(
    items: Items, min_count: int, progress: Progress, kind: ItemsetKind = "all", max_size: int | None = None
) -> Itemsets:
    """Return the itemsets of `kind` with at most `max_size` items. Raise LimitError if there are too many."""
    min_count, tracker = _validate_arguments(min_count, kind), WorkTracker(progress, "Listing itemsets")
    index, store = TransactionIndex(items, min_count, progress), ItemsetStore(items, tracker, max_size)
    if kind == "all":
        check_listing_limits(count_frequent_by_size(index, min_count, tracker, max_size))
        ItemsetSearch(index, min_count, EMIT_ALL, tracker, max_size).visit_nodes(
            lambda: store.add_all_itemsets
        )
    elif kind == "non-derivable":
        mine_non_derivable(store, index, min_count, tracker)
    else:
        ItemsetSearch(index, min_count, _MODE_BY_KIND[kind], tracker).visit_nodes(
            lambda: store.add_largest_itemsets
        )
    return store.pop_sorted_itemsets()


def count_frequent_by_size(
    index: TransactionIndex, min_count: int, tracker: WorkTracker, max_size: int | None = None
) -> list[int]:
    """Return the number of frequent itemsets of size 1, of size 2, and so on, without enumerating them."""
    if (item_count := index.count_frequent_items(min_count)) < 2:
        return [1] if item_count else []
    return run_race(
        tracker,
        lambda: _count_by_search(index, min_count, tracker, max_size),
        count_by_merging(index, min_count, max_size),
        lambda: estimate_itemset_count(index, min_count, max_size or NO_LIMIT),
    )


def _count_by_search(
    index: TransactionIndex, min_count: int, tracker: WorkTracker, max_size: int | None
) -> list[int]:
    node_counts = ItemsetSearch(index, min_count, COUNT_NODES, tracker, max_size).count_nodes()
    largest_size = max(prefix_size + optional_count for prefix_size, optional_count in node_counts)
    largest_size = min(largest_size, NO_LIMIT if max_size is None else max_size)
    if largest_size > MAX_ITEMSET_SIZE:
        raise LimitError(
            f"These settings give itemsets of {largest_size:,} items (the limit is {MAX_ITEMSET_SIZE:,}). "
            "Raise the minimum support, or remove attributes that hardly vary."
        )
    totals = [0] * (largest_size + 1)
    for (prefix_size, optional_count), node_count in node_counts.items():
        tracker.progress.raise_if_cancelled()
        # These nodes represent node_count * C(optional_count, k) itemsets with k optional items.
        itemset_count = node_count
        for k in range(min(optional_count, largest_size - prefix_size) + 1):
            totals[prefix_size + k] += itemset_count
            itemset_count = itemset_count * (optional_count - k) // (k + 1)
    return totals[1:]


def count_class_itemsets_by_size(
    projections: ProjectionCache, min_count: int, tracker: WorkTracker
) -> list[int]:
    """Return the number of frequent itemsets that have one class label and 1 other item, 2, and so on."""
    totals_by_class = [
        count_frequent_by_size(projection.index, min_count, tracker)
        for _, projection in _iter_class_projections(projections, min_count)
    ]
    return [sum(totals) for totals in zip_longest(*totals_by_class, fillvalue=0)]


def list_class_itemsets(
    items: Items, class_items: tuple[int, ...], min_count: int, progress: Progress
) -> Itemsets:
    """Return the frequent itemsets that consist of one of `class_items` and at least one other item.

    The class item is the last member of an itemset, but is the second key of the sort order.
    """
    projections = ProjectionCache(items, class_items, min_count, progress)
    tracker = WorkTracker(progress, "Listing itemsets")
    check_listing_limits(count_class_itemsets_by_size(projections, min_count, tracker))
    store = ItemsetStore(items, tracker)

    def add_class_itemsets(class_item: int, projection: ProjectedDatabase) -> None:
        ItemsetSearch(projection.index, min_count, EMIT_ALL, tracker).visit_nodes(
            lambda: lambda nodes: store.add_all_itemsets(projection.restore_items(nodes), class_item)
        )

    for class_item, projection in _iter_class_projections(projections, min_count):
        add_class_itemsets(class_item, projection)
    return store.pop_sorted_itemsets(has_class_item=True)


def _iter_class_projections(
    projections: ProjectionCache, min_count: int
) -> Iterator[tuple[int, ProjectedDatabase]]:
    for class_item in projections.get_frequent_classes(min_count):
        if projection := projections.get_projection((class_item,), min_count):
            yield class_item, projection


def _validate_arguments(min_count: int, kind: str) -> int:
    """Return `min_count` as an int. Raise OptionError if it or `kind` is invalid."""
    if kind not in get_args(ItemsetKind):
        raise OptionError(
            f"There is no kind of itemset named '{kind}'. Choose from {', '.join(get_args(ItemsetKind))}."
        )
    return validate_min_count(min_count)


def validate_min_count(min_count: int) -> int:
    """Return `min_count` as an int. Raise OptionError unless it is a whole number of at least 1."""
    if not (min_count >= 1 and min_count % 1 == 0):
        raise OptionError(f"The minimum count is a whole number of rows, at least 1, not {min_count}.")
    return int(min_count)
