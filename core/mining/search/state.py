"""The state of one thread's itemset search. It is held entirely in arrays, so the kernel can pause anywhere.

Terms:

- A *node* of the search tree is a *prefix* (a set of items) together with its perfect extensions.
- A *perfect extension* is an item that occurs in every row of the prefix. Adding any subset of p perfect
  extensions leaves the support count unchanged, so one node represents 2**p itemsets.
- An *extension* is any other item that is frequent together with the prefix. It is stored with the bitset of
  the rows that it shares with the prefix; these bitsets are the node's projected database.
- A *candidate* is an extension that may be added to the prefix. Candidates are sorted by descending count.
  The child that adds a candidate draws its own candidates only from those before it.
- An *excluded* extension may not be added, because another subtree covers those itemsets. Only closed and
  maximal mining store them, to test whether a node has a superset that disqualifies it.
- The *free* candidates are the longest leading run of candidates that is frequent as a whole.
- A *near miss* of an itemset is a row that lacks exactly one of its items. It matches exactly one side of
  every rule of the itemset, so many near misses mean a low lift and a low leverage.
- A *root* is a candidate of the empty prefix. Threads divide the search by root.
- A *frame* describes one node on the path from the empty prefix (depth 0) to the current node.
"""

from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.errors import LimitError
from assoclab.core.mining.index.bitsets import COMPACTION_PLAN_BLOCKS, count_words
from assoclab.core.mining.index.transactions import IndexArrays

# Search modes. Those from EMIT_CLOSED on store excluded extensions.
COUNT_NODES = 0  # Emit nothing, and count the nodes in `SearchStack.node_histogram`.
EMIT_ALL = 1
EMIT_CLOSED = 2
EMIT_MAXIMAL = 3

# The fields of `SearchStack.registers`.
DEPTH = 0  # The index of the current frame.
STATUS = 1  # Why the kernel returned: one of the three values below.
EMITTED_COUNT = 2  # The number of nodes that the last call wrote to `SearchStack.output`.
REQUIRED_ARENA_WORDS = 3  # The arena size that the kernel last asked for.
_REGISTER_COUNT = 4

PAUSED, FINISHED, NEEDS_RESIZE = range(3)

# The fields of a frame. The first five are indices into `SearchStack.extensions`.
CANDIDATES_START = 0  # The candidates are CANDIDATES_START:EXCLUDED_START.
EXCLUDED_START = 1  # The excluded extensions are EXCLUDED_START:EXTENSIONS_END.
EXTENSIONS_END = 2
NEXT_CHILD = 3  # The candidates that remain to be visited are NEXT_CHILD:CHILDREN_END.
CHILDREN_END = 4
WORD_COUNT = 5  # The length of each extension's bitset.
COMMON_ROW_COUNT = 6  # The number of rows that contain every extension, and were removed from the bitsets.
ARENA_END = 7  # The end of the node's bitsets in `SearchStack.arena`.
PERFECT_COUNT = 8  # The number of perfect extensions, including those inherited from ancestors.
LAST_RANK = 9  # The item that this node added to its parent's prefix.
_FRAME_FIELD_COUNT = 10

# The fields of an extension. They share one array, because three arrays made the search 20% slower.
RANK = 0
SUPPORT_COUNT = 1  # The support count of the prefix plus the extension.
BITSET_OFFSET = 2  # The start of its bitset: in `IndexArrays.bitsets` at depth 0, and otherwise in the arena.
EXTENSION_FIELD_COUNT = 3

MAX_STACK_WORDS = 1 << 26
MAX_PAIR_ROWS = 1 << 14
"""A prefix of two items is extended by a row scan only if it has at most this many rows."""

_INITIAL_FRAME_CAPACITY = 24
_MAX_INITIAL_ARENA_WORDS = 1 << 20
_NODES_PER_BATCH = 4096


class NodeBatch(NamedTuple):
    """Nodes that the search emitted. The first four arrays have shape (node_count,)."""

    starts: Int64Array
    """Node i has the items `items[starts[i]:starts[i] + sizes[i]]`."""
    prefix_sizes: Int64Array
    """The first this many items are the prefix, and the rest are its perfect extensions."""
    sizes: Int64Array
    counts: Int64Array
    """The support count of every itemset that the node represents."""
    items: Int32Array
    """The concatenated items of the nodes. In `SearchStack.output` they are still ranks."""


class SearchStack(NamedTuple):
    """All the memory that one thread's search writes to."""

    registers: Int64Array
    """Shape (_REGISTER_COUNT,). The scalars that persist between kernel calls."""
    frames: Int64Array
    """Shape (frame_capacity, _FRAME_FIELD_COUNT). Row d is the frame at depth d."""
    extensions: Int64Array
    """Shape (extension_capacity, EXTENSION_FIELD_COUNT). The extensions of one frame after another."""
    arena: Int64Array
    """Shape (arena_capacity,). The bitsets of the extensions, allocated as a stack."""
    perfect_ranks: Int32Array
    """Shape (rank_count,). The perfect extensions of a frame are the first PERFECT_COUNT."""
    scratch: Int64Array
    """Shape (COMPACTION_PLAN_BLOCKS * word_count,). Temporary bitsets."""
    rank_scratch: Int32Array
    """Shape (rank_count,). A temporary value per rank during a row scan, and all zeros otherwise."""
    cooccurring_ranks: Int32Array
    """Shape (rank_count + 1,). The ranks that the last row scan found frequent."""
    cooccurrence_counts: Int32Array
    """Shape (rank_count,). The count of each of `cooccurring_ranks` in the scanned rows."""
    extension_by_rank: Int64Array
    """Shape (rank_count,). After a row scan of a root, the index of each of its ranks in `extensions`."""
    pair_rows: Int32Array
    """Shape (MAX_PAIR_ROWS,). The row list of the two-item prefix that is being scanned."""
    node_histogram: Int64Array
    """Shape (frame_capacity, max_itemset_size + 1) in the mode COUNT_NODES, and otherwise empty.

    Element [p, k] counts the nodes with p items in the prefix and k perfect extensions plus free candidates.
    """
    output: NodeBatch
    """The first EMITTED_COUNT nodes are valid. It has no capacity in the mode COUNT_NODES."""

    @classmethod
    def from_index(cls, index: IndexArrays, mode: int, universal_count: int, max_itemset_size: int) -> Self:
        """Return a stack that holds only the frame of the empty prefix.

        The first `universal_count` ranks occur in every row, and so are its perfect extensions.
        """
        rank_count, word_count = len(index.counts), count_words(index.row_count)
        frames = np.zeros((_INITIAL_FRAME_CAPACITY, _FRAME_FIELD_COUNT), np.int64)
        frames[0, CANDIDATES_START] = frames[0, PERFECT_COUNT] = universal_count
        frames[0, EXCLUDED_START] = frames[0, EXTENSIONS_END] = rank_count
        frames[0, WORD_COUNT] = word_count
        # At depth 0, the index of an extension equals its rank.
        extensions = np.empty((6 * rank_count, EXTENSION_FIELD_COUNT), np.int64)
        extensions[:rank_count, RANK] = np.arange(rank_count)
        extensions[:rank_count, SUPPORT_COUNT] = index.counts
        extensions[:rank_count, BITSET_OFFSET] = extensions[:rank_count, RANK] * word_count
        node_capacity = 0 if mode == COUNT_NODES else _NODES_PER_BATCH
        starts, prefix_sizes, sizes, counts = np.empty((4, node_capacity), np.int64)
        output_ranks = np.empty(16 * node_capacity + 2 * rank_count, np.int32)
        return cls(
            registers=np.zeros(_REGISTER_COUNT, np.int64),
            frames=frames,
            extensions=extensions,
            arena=np.empty(min(4 * rank_count * word_count, _MAX_INITIAL_ARENA_WORDS), np.int64),
            perfect_ranks=np.arange(rank_count, dtype=np.int32),
            scratch=np.empty(COMPACTION_PLAN_BLOCKS * word_count, np.int64),
            rank_scratch=np.zeros(rank_count, np.int32),
            cooccurring_ranks=np.empty(rank_count + 1, np.int32),
            cooccurrence_counts=np.empty(rank_count, np.int32),
            extension_by_rank=np.zeros(rank_count, np.int64),
            pair_rows=np.empty(MAX_PAIR_ROWS, np.int32),
            node_histogram=np.zeros(
                (len(frames), max_itemset_size + 1 if mode == COUNT_NODES else 0), np.int64
            ),
            output=NodeBatch(starts, prefix_sizes, sizes, counts, output_ranks),
        )


def get_required_words(stack: SearchStack) -> int:
    """Return the words that the arena and the extensions need, after the kernel reported NEEDS_RESIZE."""
    extension_words = EXTENSION_FIELD_COUNT * _get_required_extensions(stack)
    return int(stack.registers[REQUIRED_ARENA_WORDS]) + extension_words


def grow_stack(stack: SearchStack, allocate_max_arena: bool) -> SearchStack:
    """Return `stack` with the capacity that the kernel asked for. Raise LimitError above MAX_STACK_WORDS.

    With `allocate_max_arena`, an arena that must grow takes its maximum size at once. Growing a large arena
    in steps would hold the old and the new one in memory together.
    """
    if get_required_words(stack) > MAX_STACK_WORDS:
        raise LimitError(
            f"This search needs more than {8 * MAX_STACK_WORDS >> 20} MB. Raise the minimum support, or "
            "remove attributes that hardly vary."
        )
    frame_count, arena_words = int(stack.registers[DEPTH]) + 2, int(stack.registers[REQUIRED_ARENA_WORDS])
    return stack._replace(
        frames=_grow_array(stack.frames, frame_count),
        node_histogram=_grow_array(stack.node_histogram, frame_count),
        extensions=_grow_array(stack.extensions, _get_required_extensions(stack)),
        arena=_grow_array(stack.arena, arena_words, MAX_STACK_WORDS if allocate_max_arena else None),
    )


def _get_required_extensions(stack: SearchStack) -> int:
    """Return the capacity that lets a child of the current frame have every rank as an extension."""
    rank_count = len(stack.perfect_ranks)
    return int(stack.frames[stack.registers[DEPTH], EXTENSIONS_END]) + rank_count


def _grow_array(array: Int64Array, min_length: int, new_length: int | None = None) -> Int64Array:
    """Return `array` if it has `min_length` rows, or else a zero-padded copy with `new_length` rows.

    `new_length` defaults to 1.5 times `min_length`.
    """
    if min_length <= len(array):
        return array
    grown = np.zeros((new_length or min_length * 3 // 2, *array.shape[1:]), np.int64)
    grown[: len(array)] = array
    return grown
