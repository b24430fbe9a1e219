"""A hash table of item lists in compressed sparse row form, all different.

A list's hash is the XOR of its items' hashes (Zobrist, 1970), so adding or removing an item is one XOR.
"""

from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.progress import Progress

# The cost of hashing one item when interpreted, in microseconds.
_INTERPRETED_COST = 3
_LISTS_PER_CALL = 100_000


class ListTable(NamedTuple):
    starts: Int64Array
    flat: Int32Array
    """`ItemLists.starts` and `ItemLists.flat`."""
    item_hashes: Int64Array
    """Shape (item_count,)."""
    hashes: Int64Array
    """Shape (list_count,). The hash of each list."""
    slots: Int32Array
    """The index of a list, or -1, with linear probing. The length is a power of two."""
    collision_count: Int64Array
    """Shape (1,). If it is not 0, different lists share a hash, and `find_list` cannot tell them apart."""


def make_item_hashes(count: int) -> Int64Array:
    """Return `count` fixed pseudo-random 64-bit integers."""
    # SplitMix64 (Steele, Lea and Flood, 2014): importing numpy.random takes longer than a small run.
    hashes = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    return hashes.view(np.int64)


def build_list_table(starts: Int64Array, flat: Int32Array, progress: Progress) -> ListTable:
    """Return the table of the lists `flat[starts[i]:starts[i + 1]]`."""
    list_count = len(starts) - 1
    table = ListTable(
        starts,
        np.ascontiguousarray(flat),
        item_hashes=make_item_hashes(int(flat.max(initial=0)) + 1),
        hashes=np.empty(list_count, np.int64),
        slots=np.full(2 << list_count.bit_length(), -1, np.int32),
        collision_count=np.zeros(1, np.int64),
    )
    insert_lists = _insert_lists.select_implementation(_INTERPRETED_COST * len(flat), progress)
    for start in range(0, list_count, _LISTS_PER_CALL):
        progress.raise_if_cancelled()
        insert_lists(table, start, min(list_count, start + _LISTS_PER_CALL))
    return table


@kernel
def _insert_lists(table: ListTable, start: int, stop: int) -> None:
    """Insert each list from index `start` to `stop`."""
    starts, flat, slots, hashes = table.starts, table.flat, table.slots, table.hashes
    for index in range(start, stop):
        list_hash = 0
        for offset in range(starts[index], starts[index + 1]):
            list_hash ^= table.item_hashes[flat[offset]]
        hashes[index] = list_hash
    for index in range(start, stop):
        slot = hashes[index] & (len(slots) - 1)
        while slots[slot] >= 0:
            if hashes[slots[slot]] == hashes[index]:
                table.collision_count[0] += 1
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = index


@helper
def find_list(table: ListTable, list_hash: int) -> int:
    """Return the index of the list whose hash is `list_hash`. It must be in `table`."""
    slot = list_hash & (len(table.slots) - 1)
    while table.hashes[table.slots[slot]] != list_hash:
        slot = (slot + 1) & (len(table.slots) - 1)
    return int(table.slots[slot])
