"""Eclat: the depth-first search for frequent itemsets in a vertical layout.

state.py defines the terms and the arrays. A node is extended in one of two ways. Intersecting bitsets costs
the same for every pair of items. Scanning rows costs only for the pairs that occur, so sparse data uses it
for prefixes of one and two items.

References:

- Eclat: Zaki, "Scalable Algorithms for Association Mining", IEEE TKDE 12(3), 2000.
- Perfect extensions, and closed and maximal filtering: Borgelt, "Frequent Item Set Mining", WIREs Data Mining
  and Knowledge Discovery 2(6), 2012.
- Row scans ("occurrence deliver"): Uno, Kiyomi and Arimura, "LCM ver. 2", FIMI 2004.
- Bitset compaction ("projected bitmaps"): Burdick, Calimlim and Gehrke, "MAFIA", ICDE 2001.
- Free candidates (a form of "lookahead"): Bayardo, "Efficiently Mining Long Patterns from Databases",
  SIGMOD 1998.
"""

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.intrinsics import atomic_increment, popcount, prefetch, shift_right
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.bitsets import (
    compact_bitset,
    count_intersection,
    count_words,
    fill_words,
    intersect_bitsets,
    intersect_inplace,
    is_subset,
    plan_compaction,
)
from assoclab.core.mining.index.transactions import IndexArrays
from assoclab.core.mining.search.state import (
    ARENA_END,
    BITSET_OFFSET,
    CANDIDATES_START,
    CHILDREN_END,
    COMMON_ROW_COUNT,
    COUNT_NODES,
    DEPTH,
    EMIT_ALL,
    EMIT_CLOSED,
    EMIT_MAXIMAL,
    EMITTED_COUNT,
    EXCLUDED_START,
    EXTENSION_FIELD_COUNT,
    EXTENSIONS_END,
    FINISHED,
    LAST_RANK,
    MAX_PAIR_ROWS,
    NEEDS_RESIZE,
    NEXT_CHILD,
    PAUSED,
    PERFECT_COUNT,
    RANK,
    REQUIRED_ARENA_WORDS,
    STATUS,
    SUPPORT_COUNT,
    WORD_COUNT,
    SearchStack,
)

# Costs, in units of one intersected word.
_SCAN_ROW_COST = 64
_VISIT_NODE_COST = 32
_INTERSECTION_OVERHEAD = 8

# Compacting a bitset costs about as much as intersecting it this many times.
_INTERSECTIONS_PER_COMPACTION = 6
# Counting near misses costs more than a smaller subtree does.
_MIN_ITEMS_FOR_NEAR_MISSES = 4
_PREFETCH_DISTANCE = 8
# A row of sparse data almost never contains all of this many most frequent items.
_MAX_LEADING_RANKS = 16


@kernel
def search_itemsets(
    index: IndexArrays,
    stack: SearchStack,
    root_counter: Int64Array,
    mode: int,
    min_count: int,
    max_size: int,
    max_near_misses: int,
    budget: int,
) -> int:
    """Resume the search in `stack` for about `budget` units of work, and return the work done.

    It returns sooner if the output is full, the stack must grow or no root is left; see STATUS. All threads
    share `root_counter`, of shape (1,). `max_size` limits the prefix. `min_count` may rise between calls.
    Itemsets with over `max_near_misses` near misses may be skipped; that needs a bitset for every rank.
    """
    registers, frames, extensions = stack.registers, stack.frames, stack.extensions
    depth, work = registers[DEPTH], 0
    registers[STATUS], registers[EMITTED_COUNT] = PAUSED, 0
    while work < budget and (mode == COUNT_NODES or _has_output_capacity(stack)):
        # Select the next candidate, or backtrack.
        parent = frames[depth]
        selected = parent[NEXT_CHILD]
        if selected == parent[CHILDREN_END] or extensions[selected, SUPPORT_COUNT] < min_count:
            if depth > 0:
                depth -= 1
            elif not _claim_root(parent, root_counter, mode):
                registers[STATUS] = FINISHED
                break
            continue
        if depth + 2 > len(frames) or parent[EXTENSIONS_END] + len(index.counts) > len(extensions):
            registers[STATUS] = NEEDS_RESIZE
            break

        # Build the frame of the child by the cheaper method. It is viable unless its subtree is pruned.
        child, count = frames[depth + 1], extensions[selected, SUPPORT_COUNT]
        _init_frame(parent, child, extensions[selected, RANK])
        if depth + 1 == max_size:
            is_viable = True
        elif depth == 0 and index.uses_row_scan[selected]:
            is_viable = _extend_root_by_scan(index, stack, child, selected, mode, min_count)
            work += _SCAN_ROW_COST * count
        else:
            siblings_end = parent[EXTENSIONS_END] - 1 if mode >= EMIT_CLOSED else selected
            sibling_count = siblings_end - parent[CANDIDATES_START]
            if sibling_count and not _reserve_arena(
                stack, parent[ARENA_END] + sibling_count * parent[WORD_COUNT]
            ):
                break
            intersection_cost = sibling_count * (parent[WORD_COUNT] + _INTERSECTION_OVERHEAD)
            scan_cost = _SCAN_ROW_COST * count
            if depth == 1 and scan_cost < intersection_cost and _can_scan_pair(index, parent, count):
                is_viable = _extend_pair_by_scan(index, stack, parent, child, selected, mode, min_count)
                work += scan_cost
            else:
                bitsets = index.bitsets if depth == 0 else stack.arena
                is_viable = _extend_by_intersection(stack, bitsets, parent, child, selected, mode, min_count)
                work += intersection_cost
        if registers[STATUS] == NEEDS_RESIZE:
            break
        if max_near_misses < index.row_count - count:
            optional_count = child[EXCLUDED_START] - child[CANDIDATES_START] + child[PERFECT_COUNT]
            if optional_count >= _MIN_ITEMS_FOR_NEAR_MISSES:
                is_viable = _count_near_misses(index, stack, depth + 1) <= max_near_misses
                work += (depth + optional_count) * count_words(index.row_count) // 2

        # Visit the child, and descend if it has children of its own.
        parent[NEXT_CHILD] += 1
        work += _VISIT_NODE_COST
        if is_viable:
            _visit_node(stack, depth + 1, count, mode, min_count)
            if child[NEXT_CHILD] < child[CHILDREN_END]:
                if depth == 0 and index.uses_row_scan[selected]:
                    _index_extensions_by_rank(stack, child)
                else:
                    _compact_if_cheaper(stack, child)
                depth += 1
    registers[DEPTH] = depth
    return work


# Stack management


@helper
def _claim_root(top_frame: Int64Array, root_counter: Int64Array, mode: int) -> bool:
    """Make the next unclaimed root the only child of `top_frame`. Return False if none is left.

    Rule mining (EMIT_ALL) takes the most frequent root first, to raise its pruning threshold early. The other
    modes take it last: its subtree is the smallest, so the threads finish at about the same time.
    """
    claimed_count = atomic_increment(root_counter)
    start, end = top_frame[CANDIDATES_START], top_frame[EXTENSIONS_END]
    if claimed_count >= end - start:
        return False
    top_frame[NEXT_CHILD] = start + claimed_count if mode == EMIT_ALL else end - 1 - claimed_count
    top_frame[CHILDREN_END] = top_frame[NEXT_CHILD] + 1
    return True


@helper
def _init_frame(parent: Int64Array, child: Int64Array, rank: int) -> None:
    """Initialize `child` as the node that adds `rank` to `parent`, with no extensions yet."""
    child[CANDIDATES_START] = child[EXCLUDED_START] = child[EXTENSIONS_END] = parent[EXTENSIONS_END]
    child[WORD_COUNT] = parent[WORD_COUNT]
    child[COMMON_ROW_COUNT] = parent[COMMON_ROW_COUNT]
    child[ARENA_END] = parent[ARENA_END]
    child[PERFECT_COUNT] = parent[PERFECT_COUNT]
    child[LAST_RANK] = rank


@helper
def _reserve_arena(stack: SearchStack, word_count: int) -> bool:
    """Return whether the arena has `word_count` words. If not, set the status NEEDS_RESIZE."""
    if word_count > len(stack.arena):
        stack.registers[STATUS], stack.registers[REQUIRED_ARENA_WORDS] = NEEDS_RESIZE, word_count
    return word_count <= len(stack.arena)


# Extending a node by intersecting bitsets. `selected` is the index of the parent's candidate that the child
# adds, and `bitsets` is the array that holds the parent's bitsets.


@helper
def _extend_by_intersection(
    stack: SearchStack,
    bitsets: Int64Array,
    parent: Int64Array,
    child: Int64Array,
    selected: int,
    mode: int,
    min_count: int,
) -> bool:
    """Compute the extensions of `child`. Return False if its subtree has no closed or maximal itemset."""
    if mode >= EMIT_CLOSED and _has_excluded_perfect_extension(stack, bitsets, parent, selected):
        return False
    start, end = parent[CANDIDATES_START], selected
    # A loop rather than two calls, so that the compiler inlines `_intersect_siblings` only once.
    for is_excluded in (False, True):
        _intersect_siblings(stack, bitsets, parent, child, selected, start, end, min_count)
        if is_excluded:
            break
        child[EXCLUDED_START] = child[EXTENSIONS_END]
        if mode < EMIT_CLOSED or child[EXTENSIONS_END] == child[CANDIDATES_START]:
            break
        start, end = selected + 1, parent[EXTENSIONS_END]
    if mode == EMIT_MAXIMAL and child[EXCLUDED_START] == child[CANDIDATES_START]:
        rows = bitsets[stack.extensions[selected, BITSET_OFFSET] :][: parent[WORD_COUNT]]
        return not _has_frequent_extension(stack, bitsets, rows, parent, selected + 1, min_count)
    return True


@helper
def _intersect_siblings(
    stack: SearchStack,
    bitsets: Int64Array,
    parent: Int64Array,
    child: Int64Array,
    selected: int,
    start: int,
    end: int,
    min_count: int,
) -> None:
    """Intersect `selected` with the parent's extensions `start:end`, and add the frequent ones to `child`."""
    extensions, arena = stack.extensions, stack.arena
    word_count, common_row_count = parent[WORD_COUNT], parent[COMMON_ROW_COUNT]
    selected_rows = bitsets[extensions[selected, BITSET_OFFSET] :]
    selected_count = extensions[selected, SUPPORT_COUNT]
    arena_end, extensions_end = child[ARENA_END], child[EXTENSIONS_END]
    for sibling in range(start, end):
        output = arena[arena_end : arena_end + word_count]
        sibling_rows = bitsets[extensions[sibling, BITSET_OFFSET] :]
        count = common_row_count + intersect_bitsets(output, selected_rows, sibling_rows)
        if count == selected_count:
            stack.perfect_ranks[child[PERFECT_COUNT]] = extensions[sibling, RANK]
            child[PERFECT_COUNT] += 1
        else:
            # Always write, and advance only if frequent: a branch on this test would often be mispredicted.
            extensions[extensions_end, RANK] = extensions[sibling, RANK]
            extensions[extensions_end, SUPPORT_COUNT] = count
            extensions[extensions_end, BITSET_OFFSET] = arena_end
            is_frequent = int(count >= min_count)
            extensions_end += is_frequent
            arena_end += is_frequent * word_count
    child[ARENA_END], child[EXTENSIONS_END] = arena_end, extensions_end


@helper
def _has_excluded_perfect_extension(
    stack: SearchStack, bitsets: Int64Array, parent: Int64Array, selected: int
) -> bool:
    """Return whether an extension after `selected` is in all of its rows, so that no descendant is closed."""
    extensions = stack.extensions
    offset, count = extensions[selected, BITSET_OFFSET], extensions[selected, SUPPORT_COUNT]
    rows = bitsets[offset : offset + parent[WORD_COUNT]]
    for sibling in range(selected + 1, parent[EXTENSIONS_END]):
        sibling_rows = bitsets[extensions[sibling, BITSET_OFFSET] :]
        if extensions[sibling, SUPPORT_COUNT] >= count and is_subset(rows, sibling_rows):
            return True
    return False


@helper
def _has_frequent_extension(
    stack: SearchStack, bitsets: Int64Array, rows: Int64Array, frame: Int64Array, start: int, min_count: int
) -> bool:
    """Return whether an extension of `frame`, from index `start` on, is frequent in the bitset `rows`."""
    for extension in range(start, frame[EXTENSIONS_END]):
        extension_rows = bitsets[stack.extensions[extension, BITSET_OFFSET] :]
        if frame[COMMON_ROW_COUNT] + count_intersection(rows, extension_rows) >= min_count:
            return True
    return False


@helper
def _compact_if_cheaper(stack: SearchStack, frame: Int64Array) -> None:
    """Shorten the bitsets of `frame`, if its children would save more work than that costs.

    The rows that contain no extension are removed, and so are those that contain all of them. The latter add
    the same number to every count, which is stored in COMMON_ROW_COUNT.
    """
    extensions, arena, word_count = stack.extensions, stack.arena, frame[WORD_COUNT]
    child_count = frame[CHILDREN_END] - frame[NEXT_CHILD]
    if word_count == 1 or child_count <= _INTERSECTIONS_PER_COMPACTION:
        return
    # `mask` starts as the union of the bitsets. It lies where `plan_compaction` expects it.
    mask, common_rows = stack.scratch[:word_count], stack.scratch[word_count : 2 * word_count]
    fill_words(mask, 0)
    fill_words(common_rows, -1)
    for extension in range(frame[CANDIDATES_START], frame[EXTENSIONS_END]):
        bitset = arena[extensions[extension, BITSET_OFFSET] :]
        for i in range(word_count):
            mask[i] |= bitset[i]
            common_rows[i] &= bitset[i]
    retained_row_count, common_row_count = 0, 0
    for i in range(word_count):
        mask[i] &= ~common_rows[i]
        retained_row_count += popcount(mask[i])
        common_row_count += popcount(common_rows[i])
    new_word_count = max(1, count_words(retained_row_count))
    if child_count * (word_count - new_word_count) <= _INTERSECTIONS_PER_COMPACTION * word_count:
        return
    plan_compaction(stack.scratch, word_count)
    for extension in range(frame[CANDIDATES_START], frame[EXTENSIONS_END]):
        offset = extensions[extension, BITSET_OFFSET]
        compact_bitset(arena[offset : offset + word_count], stack.scratch)
    frame[WORD_COUNT] = new_word_count
    frame[COMMON_ROW_COUNT] += common_row_count


# Extending a node by scanning its rows. The casts to unsigned types spare numba's test for a negative index.


@helper
def _extend_root_by_scan(
    index: IndexArrays, stack: SearchStack, child: Int64Array, root: int, mode: int, min_count: int
) -> bool:
    """Compute the extensions of the node {`root`}. Return False if its subtree has no closed itemset.

    The new bitsets cover only the rows of `root`: bit i is the i-th row of its row list.
    """
    rank_limit = len(index.counts) if mode >= EMIT_CLOSED else root
    # The first bitset of the arena is a dummy; see `_build_extension_bitsets`.
    child[WORD_COUNT] = child[ARENA_END] = count_words(index.counts[root])
    rows = index.rank_rows[index.rank_starts[root] : index.rank_starts[root + 1]]
    if mode == EMIT_CLOSED:
        # An item that is rarer than every itemset of the subtree is a perfect extension of none of them.
        # Ignoring such items spares the most frequent roots thousands of bitsets.
        min_count = max(min_count, _count_rows_with_leading_ranks(index, rows, root))
    frequent_count = _count_cooccurrences(index, stack, rows, rank_limit, min_count)
    is_viable = _append_root_extensions(stack, child, root, frequent_count)
    # Without a candidate, or with a single extension, no bitset is ever intersected.
    if (
        is_viable
        and child[EXCLUDED_START] > child[CANDIDATES_START]
        and child[EXTENSIONS_END] - child[CANDIDATES_START] > 1
        and _reserve_arena(stack, child[ARENA_END])
    ):
        _build_extension_bitsets(index, stack, child, rows, rank_limit)
    return is_viable


@helper
def _get_row_span(index: IndexArrays, rows: Int32Array, i: int) -> tuple[int, int]:
    """Return the (start, end) offsets of `rows[i]` in `row_ranks`. Prefetch ahead to hide cache misses."""
    last, starts = len(rows) - 1, index.row_starts
    prefetch(starts, rows[min(last, i + 2 * _PREFETCH_DISTANCE)])
    prefetch(index.row_ranks, starts[np.uint32(rows[min(last, i + _PREFETCH_DISTANCE)])])
    return starts[np.uint32(rows[i])], starts[np.uint32(rows[i] + 1)]


@helper
def _count_rows_with_leading_ranks(index: IndexArrays, rows: Int32Array, root: int) -> int:
    """Return a lower bound on the support count of every itemset in the subtree of `root`.

    It is the number of `rows` that contain all ranks up to `root`, or 0 from _MAX_LEADING_RANKS on.
    """
    count = 0
    for row in rows if root < _MAX_LEADING_RANKS else rows[:0]:
        # A row's ranks ascend, so it has all ranks up to `root` exactly if `root` is at position `root`.
        offset = index.row_starts[row] + root
        count += int(offset < index.row_starts[row + 1] and index.row_ranks[offset] == root)
    return count


@helper
def _count_cooccurrences(
    index: IndexArrays, stack: SearchStack, rows: Int32Array, rank_limit: int, min_count: int
) -> int:
    """Return how many ranks below `rank_limit` occur in at least `min_count` of `rows`.

    The ranks are written to `stack.cooccurring_ranks`, and their counts to `stack.cooccurrence_counts`.
    """
    counts, ranks, distinct_count, frequent_count = stack.rank_scratch, stack.cooccurring_ranks, 0, 0
    for i in range(len(rows)):
        start, end = _get_row_span(index, rows, i)
        for offset in range(start, end):
            rank = np.uint32(index.row_ranks[np.uint64(offset)])
            if rank >= rank_limit:
                break
            ranks[np.uint64(distinct_count)] = rank
            distinct_count += int(counts[rank] == 0)
            counts[rank] += 1
    for i in range(distinct_count):
        rank = np.uint32(ranks[i])
        ranks[frequent_count], stack.cooccurrence_counts[frequent_count] = rank, counts[rank]
        frequent_count += int(counts[rank] >= min_count)
        counts[rank] = 0
    return frequent_count


@helper
def _append_root_extensions(stack: SearchStack, child: Int64Array, root: int, frequent_count: int) -> bool:
    """Append the first `frequent_count` co-occurring ranks to `child`, with their bitsets still unbuilt.

    Return False if an excluded rank occurs in every row of `root`, so that no descendant is closed.
    """
    extensions = stack.extensions
    root_count = extensions[root, SUPPORT_COUNT]
    for is_excluded in (False, True):
        child[EXCLUDED_START] = child[EXTENSIONS_END]
        for i in range(frequent_count):
            rank, count = stack.cooccurring_ranks[i], stack.cooccurrence_counts[i]
            if rank == root or (rank > root) != is_excluded:
                continue
            if count < root_count:
                end = child[EXTENSIONS_END]
                extensions[end, RANK], extensions[end, SUPPORT_COUNT] = rank, count
                extensions[end, BITSET_OFFSET] = child[ARENA_END]
                child[EXTENSIONS_END] += 1
                child[ARENA_END] += child[WORD_COUNT]
            elif is_excluded:
                return False
            elif rank >= stack.frames[0, CANDIDATES_START]:
                # Lower ranks are in every row, and are perfect extensions already.
                stack.perfect_ranks[child[PERFECT_COUNT]] = rank
                child[PERFECT_COUNT] += 1
    return True


@helper
def _build_extension_bitsets(
    index: IndexArrays, stack: SearchStack, child: Int64Array, rows: Int32Array, rank_limit: int
) -> None:
    """Set bit i in the bitset of each extension of `child` that occurs in `rows[i]`."""
    extensions, arena, offset_by_rank = stack.extensions, stack.arena, stack.rank_scratch
    fill_words(arena[: child[ARENA_END]], 0)
    # Every other rank keeps offset 0, the dummy bitset, which saves a branch in the inner loop.
    for extension in range(child[CANDIDATES_START], child[EXTENSIONS_END]):
        offset_by_rank[extensions[extension, RANK]] = extensions[extension, BITSET_OFFSET]
    for i in range(len(rows)):
        bit, words = np.int64(1) << (i & 63), arena[i >> 6 :]
        start, end = _get_row_span(index, rows, i)
        for offset in range(start, end):
            rank = np.uint32(index.row_ranks[np.uint64(offset)])
            if rank >= rank_limit:
                break
            words[np.uint32(offset_by_rank[rank])] |= bit
    for extension in range(child[CANDIDATES_START], child[EXTENSIONS_END]):
        offset_by_rank[extensions[extension, RANK]] = 0


@helper
def _index_extensions_by_rank(stack: SearchStack, frame: Int64Array) -> None:
    for extension in range(frame[CANDIDATES_START], frame[EXTENSIONS_END]):
        stack.extension_by_rank[stack.extensions[extension, RANK]] = extension


@helper
def _can_scan_pair(index: IndexArrays, root_frame: Int64Array, row_count: int) -> bool:
    """Return whether `_extend_pair_by_scan` supports a child of `root_frame` that has `row_count` rows."""
    return index.uses_row_scan[root_frame[LAST_RANK]] and row_count <= MAX_PAIR_ROWS


@helper
def _extend_pair_by_scan(
    index: IndexArrays,
    stack: SearchStack,
    parent: Int64Array,
    child: Int64Array,
    selected: int,
    mode: int,
    min_count: int,
) -> bool:
    """Compute the extensions of a two-item prefix. Return False if its subtree has no closed itemset.

    A scan of the prefix's rows finds the frequent siblings of `selected`, and only those are intersected.
    """
    extensions, stores_excluded = stack.extensions, mode >= EMIT_CLOSED
    # Convert the bitset of `selected` to a row list, from the lowest set bit up.
    root_rows, row_count = index.rank_rows[index.rank_starts[parent[LAST_RANK]] :], 0
    for i in range(parent[WORD_COUNT]):
        word = stack.arena[extensions[selected, BITSET_OFFSET] + i]
        while word:
            trailing_zeros = popcount(~word & (word - 1))
            stack.pair_rows[row_count] = root_rows[64 * i + trailing_zeros]
            row_count, word = row_count + 1, word & (word - 1)
    rank_limit = len(index.counts) if stores_excluded else parent[LAST_RANK]
    frequent_count = _count_cooccurrences(index, stack, stack.pair_rows[:row_count], rank_limit, min_count)
    for is_excluded in (False, True):
        child[EXCLUDED_START] = child[EXTENSIONS_END]
        for i in range(frequent_count if stores_excluded or not is_excluded else 0):
            rank = stack.cooccurring_ranks[i]
            sibling = stack.extension_by_rank[rank]
            # The entry of `extension_by_rank` may be left over from an earlier root.
            is_current = (
                parent[CANDIDATES_START] <= sibling < parent[EXTENSIONS_END]
                and extensions[sibling, RANK] == rank
            )
            if is_current and sibling != selected and (sibling > selected) == is_excluded:
                if is_excluded and stack.cooccurrence_counts[i] == row_count:
                    return False
                _intersect_siblings(
                    stack, stack.arena, parent, child, selected, sibling, sibling + 1, min_count
                )
    return True


# Visiting a node


@helper
def _count_near_misses(index: IndexArrays, stack: SearchStack, depth: int) -> int:
    """Return a lower bound on the near misses of every itemset in the subtree of the node at `depth`.

    It is the number of rows that lack one item of the prefix, and no candidate or perfect extension.
    """
    frame, word_count = stack.frames[depth], count_words(index.row_count)
    matches, near_misses = stack.scratch[:word_count], stack.scratch[word_count : 2 * word_count]
    fill_words(matches, -1)
    matches[word_count - 1] = shift_right(-1, -index.row_count & 63)
    fill_words(near_misses, 0)
    for candidate in range(frame[CANDIDATES_START], frame[EXCLUDED_START]):
        intersect_inplace(matches, index.bitsets[stack.extensions[candidate, RANK] * word_count :])
    for rank in stack.perfect_ranks[: frame[PERFECT_COUNT]]:
        intersect_inplace(matches, index.bitsets[int(rank) * word_count :])
    for ancestor in range(1, depth + 1):
        rows = index.bitsets[stack.frames[ancestor, LAST_RANK] * word_count :]
        for i in range(word_count):
            near_misses[i] = near_misses[i] & rows[i] | matches[i] & ~rows[i]
            matches[i] &= rows[i]
    return count_intersection(near_misses, near_misses)


@helper
def _visit_node(stack: SearchStack, depth: int, count: int, mode: int, min_count: int) -> None:
    """Count or emit the node at `depth`, whose support count is `count`, and set its range of children."""
    frame = stack.frames[depth]
    candidate_count, free_count = frame[EXCLUDED_START] - frame[CANDIDATES_START], 0
    _sort_candidates(stack.extensions, frame)
    if candidate_count and (mode == COUNT_NODES or mode == EMIT_MAXIMAL):  # noqa: SIM109
        # Every subset of the free candidates is frequent, so they need not be visited.
        free_count, count = _count_free_candidates(stack, frame, min_count)
    frame[NEXT_CHILD], frame[CHILDREN_END] = frame[CANDIDATES_START] + free_count, frame[EXCLUDED_START]
    if mode == COUNT_NODES:
        stack.node_histogram[depth, frame[PERFECT_COUNT] + free_count] += 1
        return
    if mode == EMIT_MAXIMAL:
        if free_count < candidate_count:
            # Only the whole set of free candidates can be maximal. The child of the last one will find it.
            frame[NEXT_CHILD] -= 1
            return
        # The prefix with all its candidates is frequent, and is maximal unless an excluded item extends it.
        if not candidate_count and frame[EXTENSIONS_END] > frame[EXCLUDED_START]:
            return
        first_offset = stack.extensions[frame[CANDIDATES_START], BITSET_OFFSET]
        rows = stack.arena[first_offset:] if free_count == 1 else stack.scratch
        if free_count and _has_frequent_extension(
            stack, stack.arena, rows[: frame[WORD_COUNT]], frame, frame[EXCLUDED_START], min_count
        ):
            return
    _emit_node(stack, depth, free_count, count)


@helper
def _sort_candidates(extensions: Int64Array, frame: Int64Array) -> None:
    """Sort the candidates by descending count, with a Shell sort: an insertion sort for up to 16."""
    start, gap = frame[CANDIDATES_START], 1
    while 16 * gap < frame[EXCLUDED_START] - start:
        gap = 3 * gap + 1
    while gap:
        for candidate in range(start + gap, frame[EXCLUDED_START]):
            rank, count = extensions[candidate, RANK], extensions[candidate, SUPPORT_COUNT]
            offset, i = extensions[candidate, BITSET_OFFSET], candidate
            while i >= start + gap and extensions[i - gap, SUPPORT_COUNT] < count:
                for field in range(EXTENSION_FIELD_COUNT):
                    extensions[i, field] = extensions[i - gap, field]
                i -= gap
            extensions[i, RANK], extensions[i, SUPPORT_COUNT] = rank, count
            extensions[i, BITSET_OFFSET] = offset
        gap //= 3


@helper
def _count_free_candidates(stack: SearchStack, frame: Int64Array, min_count: int) -> tuple[int, int]:
    """Return the number of free candidates, and the support count of the last run of candidates tested.

    If that run has two candidates or more, its bitset is left in `stack.scratch`.
    """
    extensions, arena, start = stack.extensions, stack.arena, frame[CANDIDATES_START]
    intersection = stack.scratch[: frame[WORD_COUNT]]
    rows, count = arena[extensions[start, BITSET_OFFSET] :], extensions[start, SUPPORT_COUNT]
    for candidate in range(start + 1, frame[EXCLUDED_START]):
        candidate_rows = arena[extensions[candidate, BITSET_OFFSET] :]
        count = frame[COMMON_ROW_COUNT] + intersect_bitsets(intersection, rows, candidate_rows)
        if count < min_count:
            return candidate - start, count
        rows = intersection
    return frame[EXCLUDED_START] - start, count


@helper
def _get_output_items_end(stack: SearchStack) -> int:
    """Return the number of elements of `stack.output.items` that are in use."""
    last = stack.registers[EMITTED_COUNT] - 1
    return stack.output.starts[last] + stack.output.sizes[last] if last >= 0 else 0


@helper
def _has_output_capacity(stack: SearchStack) -> bool:
    """Return whether `stack.output` can take one more node, even one that has every rank."""
    output, rank_count = stack.output, len(stack.perfect_ranks)
    unused_length = len(output.items) - _get_output_items_end(stack)
    return stack.registers[EMITTED_COUNT] < len(output.starts) and unused_length >= rank_count


@helper
def _emit_node(stack: SearchStack, depth: int, free_count: int, count: int) -> None:
    """Append the node at `depth` to `stack.output`: its prefix, perfect extensions and free candidates."""
    frame, output, start = stack.frames[depth], stack.output, _get_output_items_end(stack)
    ranks, perfect_count = output.items[start:], frame[PERFECT_COUNT]
    for i in range(depth):
        ranks[i] = stack.frames[i + 1, LAST_RANK]
    for i in range(perfect_count):
        ranks[depth + i] = stack.perfect_ranks[perfect_count - 1 - i]
    for i in range(free_count):
        ranks[depth + perfect_count + i] = stack.extensions[frame[CANDIDATES_START] + i, RANK]
    node = stack.registers[EMITTED_COUNT]
    output.starts[node], output.prefix_sizes[node] = start, depth
    output.sizes[node], output.counts[node] = depth + perfect_count + free_count, count
    stack.registers[EMITTED_COUNT] += 1
