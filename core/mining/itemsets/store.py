"""Expands search nodes into itemsets, collects them from all threads within a size limit, and sorts them."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.errors import LimitError
from assoclab.core.jit.kernel import kernel
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.ordering import SortKey, argsort_by_keys
from assoclab.core.mining.patterns import Itemsets
from assoclab.core.mining.search.driver import NO_LIMIT, WorkTracker
from assoclab.core.mining.search.state import NodeBatch

MAX_ITEMSETS = 5_000_000
# A member is one item of one itemset.
_MAX_MEMBERS = 60_000_000
_MEMBERS_PER_CALL = 1 << 16
_DEFAULT_ADVICE = "Raise the minimum support, or remove attributes that hardly vary."

# The fields of the cursor of `_expand_nodes`.
_NODE = 0  # The offset in `node_indices` of the node to continue with.
_IS_STARTED = 1  # 1 if the combination belongs to that node, and 0 if it must be initialized.
_COMBINATION = 2  # From here on: the positions, within the node, of the items to write next.


def check_listing_limits(counts_by_size: Sequence[int], advice: str = _DEFAULT_ADVICE) -> None:
    """Raise LimitError, ending with `advice`, if this many itemsets of size 1, 2, ... cannot be listed."""
    member_count = sum(size * count for size, count in enumerate(counts_by_size, 1))
    _check_limits(sum(counts_by_size), member_count, advice, is_lower_bound=False)


def _check_limits(itemset_count: int, member_count: int, advice: str, is_lower_bound: bool) -> None:
    if itemset_count > MAX_ITEMSETS or member_count > _MAX_MEMBERS:
        limit = f"{MAX_ITEMSETS:,}" if itemset_count > MAX_ITEMSETS else f"{_MAX_MEMBERS:,} items in all"
        qualifier, digit_count = "at least " if is_lower_bound else "", len(str(itemset_count))
        amount = f"{qualifier}{itemset_count:,}" if digit_count <= 30 else f"at least 10^{digit_count - 1}"
        raise LimitError(
            f"There are {amount} itemsets, which is more than can be listed (the limit is {limit}). {advice}"
        )


class ItemsetStore:
    """Itemsets of at most `max_size` items, grouped by size. Any thread may add to it."""

    def __init__(self, items: Items, tracker: WorkTracker, max_size: int | None = None) -> None:
        self.max_size = NO_LIMIT if max_size is None else max_size
        self._items, self._tracker = items, tracker
        self._batches_by_size: defaultdict[int, list[tuple[Int32Array, Int64Array]]] = defaultdict(list)
        self._itemset_count = self._member_count = 0
        self._lock = threading.Lock()

    def add_itemsets(self, members: Int32Array, counts: Int64Array) -> None:
        """Add itemsets of one size. `members` has shape (itemset_count, size), and each row ascends."""
        with self._lock:
            self.check_capacity(*members.shape)
            self._batches_by_size[members.shape[1]].append((members, counts))
            self._itemset_count += len(members)
            self._member_count += members.size

    def check_capacity(self, itemset_count: int, size: int) -> None:
        """Raise LimitError if `itemset_count` more itemsets of `size` items would exceed the limits."""
        member_count = self._member_count + itemset_count * size
        _check_limits(self._itemset_count + itemset_count, member_count, _DEFAULT_ADVICE, is_lower_bound=True)

    def add_largest_itemsets(self, nodes: NodeBatch) -> None:
        """Add one itemset per node: its prefix with all of its perfect extensions."""
        self.add_all_itemsets(nodes._replace(prefix_sizes=nodes.sizes))

    def add_all_itemsets(self, nodes: NodeBatch, class_item: int | None = None) -> None:
        """Add every non-empty itemset that `nodes` represent, followed by `class_item` if it is given."""
        smallest_size, largest_size = max(1, int(nodes.prefix_sizes.min())), int(nodes.sizes.max())
        for size in range(smallest_size, min(largest_size, self.max_size) + 1):
            node_indices = np.flatnonzero((nodes.prefix_sizes <= size) & (nodes.sizes >= size))
            cursor = np.zeros(_COMBINATION + size, np.int64)
            while cursor[_NODE] < len(node_indices):
                expand_nodes, budget = self._tracker.select_kernel(_expand_nodes)
                capacity = max(1, min(_MEMBERS_PER_CALL, budget) // size)
                members = np.empty((capacity, size + (class_item is not None)), np.int32)
                members[:, size:] = class_item or 0
                counts = np.empty(capacity, np.int64)
                output_count = expand_nodes(nodes, node_indices, size, cursor, members, counts)
                self.add_itemsets(members[:output_count].copy(), counts[:output_count].copy())
                self._tracker.work_done += (4 + size) * output_count * size

    def pop_itemsets(self, size: int) -> tuple[Int32Array, Int64Array]:
        """Remove the itemsets of `size` items, and return their (members, counts) in no fixed order."""
        batches = self._batches_by_size.pop(size, [(np.zeros((0, size), np.int32), np.zeros(0, np.int64))])
        members, counts = zip(*batches, strict=True)
        return np.concatenate(members), np.concatenate(counts)

    def pop_sorted_itemsets(self, has_class_item: bool = False) -> Itemsets:
        """Remove all itemsets, and return them sorted by size and then lexicographically.

        With `has_class_item`, the last member of an itemset is compared directly after the first.
        """
        flat = np.empty(self._member_count, np.int32)
        all_counts, sizes = np.empty(self._itemset_count, np.int64), np.empty(self._itemset_count, np.int64)
        start = flat_start = 0
        for size in sorted(self._batches_by_size):
            members, counts = self.pop_itemsets(size)
            end, flat_end = start + len(members), flat_start + members.size
            keys = self._iter_sort_keys(members, has_class_item)
            order = argsort_by_keys(keys, len(members), self._tracker.progress)
            # With the default mode, `take` would write to a temporary buffer first.
            members.take(order, axis=0, out=flat[flat_start:flat_end].reshape(-1, size), mode="clip")
            all_counts[start:end], sizes[start:end] = counts[order], size
            start, flat_start = end, flat_end
        return Itemsets(self._items, ItemLists.from_sizes(sizes, flat), all_counts)

    def _iter_sort_keys(self, members: Int32Array, has_class_item: bool) -> Iterator[SortKey]:
        columns = list(range(members.shape[1]))
        if has_class_item:
            columns.insert(1, columns.pop())
        return ((members[:, column], len(self._items) - 1) for column in columns)


@kernel
def _expand_nodes(
    nodes: NodeBatch,
    node_indices: Int64Array,
    size: int,
    cursor: Int64Array,
    members: Int32Array,
    counts: Int64Array,
) -> int:
    """Write the itemsets of `size` items of the nodes at `node_indices`, from `cursor` on.

    Each is a node's prefix plus a combination of its perfect extensions. Return their number, which is
    `len(members)` unless the nodes are finished.
    """
    output_count, combination = 0, cursor[_COMBINATION:]
    offset, is_started = cursor[_NODE], cursor[_IS_STARTED]
    while offset < len(node_indices) and output_count < len(members):
        node = node_indices[offset]
        items, itemset = nodes.items[nodes.starts[node] :], members[output_count]
        prefix_size, node_size = nodes.prefix_sizes[node], nodes.sizes[node]
        if not is_started:
            for i in range(size):
                combination[i] = i
        # An insertion sort with no branch on the items, whose order the processor cannot predict.
        for i in range(size):
            item = items[np.uint64(combination[i])]
            for j in range(i):
                itemset[j], item = min(itemset[j], item), max(itemset[j], item)
            itemset[i] = item
        counts[output_count] = nodes.counts[node]
        output_count += 1
        # Advance to the next combination in lexicographic order, or else to the next node.
        pivot = size - 1
        while pivot >= prefix_size and combination[pivot] == node_size - size + pivot:
            pivot -= 1
        if pivot < prefix_size:
            offset, is_started = offset + 1, 0
        else:
            combination[pivot], is_started = combination[pivot] + 1, 1
            for i in range(pivot + 1, size):
                combination[i] = combination[i - 1] + 1
    cursor[_NODE], cursor[_IS_STARTED] = offset, is_started
    return output_count
