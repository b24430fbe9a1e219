"""Runs the PrefixSpan kernel within the limits, and puts its patterns in the order of WEKA's GSP."""

from itertools import pairwise

import numpy as np

from assoclab.core.array_types import Int32Array
from assoclab.core.errors import LimitError
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.ordering import argsort_by_keys, argsort_ranks_stably
from assoclab.core.mining.search.driver import WorkTracker
from assoclab.core.mining.sequences.database import DataSequences, SequentialPatterns
from assoclab.core.mining.sequences.prefix_span import (
    COUNT,
    OCCURRENCES_END,
    PARENT,
    PATTERN_COUNT,
    PATTERN_FIELD_COUNT,
    PENDING_COUNT,
    REGISTER_COUNT,
    REQUIRED_OCCURRENCES,
    SIZE,
    TOKEN,
    TOKEN_FIELD_COUNT,
    PrefixSearchState,
    SequenceArrays,
    extend_patterns,
)
from assoclab.core.progress import Progress

MAX_PATTERNS = 2_000_000
MAX_MEMBERS = 30_000_000
"""The limit on the items of all patterns together."""
# The limit on the cells of the frequent items, and on the occurrences. Each takes 4 bytes.
_MAX_CELLS = 1 << 27
_INITIAL_PATTERN_CAPACITY = 1024
_INTERPRETED_MICROSECONDS_PER_CELL = 8
_ADVICE = "Raise minSupport (-S), remove attributes, or check that dataSeqID (-I) names the ID of a sequence."


def find_sequential_patterns(
    items: Items, sequences: DataSequences, min_count: int, progress: Progress
) -> SequentialPatterns:
    """Return every pattern of `items` that at least `min_count` of `sequences` contain, the smallest first.

    `items` are all the labels of some attributes that have no missing values. Raise LimitError above
    MAX_PATTERNS or MAX_MEMBERS.
    """
    tracker = WorkTracker(progress)
    arrays = _build_arrays(items, sequences, min_count, progress)
    state = _create_state(len(items), sequences)
    registers, member_count = state.registers, 0
    while registers[PENDING_COUNT]:
        state, previous_count = _grow_state(state), int(registers[PATTERN_COUNT])
        extend, budget = tracker.select_kernel(
            extend_patterns, _INTERPRETED_MICROSECONDS_PER_CELL * arrays.row_items.size
        )
        tracker.work_done += int(extend(arrays, state, min_count, budget))
        patterns = state.patterns[: registers[PATTERN_COUNT]]
        if len(new_sizes := patterns[previous_count:, SIZE]):
            member_count += int(new_sizes.sum())
            _check_limits(patterns, member_count, previous_count + int(new_sizes.argmax()))
        tracker.status_text = f"Searching: {len(patterns) - 1:,} patterns so far"
        tracker.report_progress(_estimate_fraction(state))
    return _sort_patterns(items, state.patterns[: registers[PATTERN_COUNT]], progress)


def _build_arrays(
    items: Items, sequences: DataSequences, min_count: int, progress: Progress
) -> SequenceArrays:
    """Return the rows in sequence order, with only the attributes that have an item in `min_count` rows."""
    is_frequent = items.counts >= min_count
    attributes = np.unique(items.attributes[is_frequent]).tolist()
    _check_cell_count(len(sequences.rows) * len(attributes))
    frequent_items = np.where(is_frequent, np.arange(len(items), dtype=np.int32), -1)
    row_items = np.empty((len(sequences.rows), len(attributes)), np.int32)
    for column, attribute in enumerate(attributes):
        progress.raise_if_cancelled()
        labels = items.data.columns[attribute].to_array()[sequences.rows]
        row_items[:, column] = frequent_items[items.attributes.searchsorted(attribute) :][labels]
    return SequenceArrays(row_items, sequences.starts[1:].astype(np.int32)[sequences.sequence_indices])


def _create_state(item_count: int, sequences: DataSequences) -> PrefixSearchState:
    """Return the state in which only the empty pattern is pending."""
    registers, patterns = np.zeros(REGISTER_COUNT, np.int64), np.zeros((1, PATTERN_FIELD_COUNT), np.int32)
    registers[PATTERN_COUNT] = registers[PENDING_COUNT] = 1
    patterns[0, OCCURRENCES_END] = len(sequences)
    return PrefixSearchState(
        registers=registers,
        patterns=patterns,
        pending=np.zeros(1, np.int32),
        occurrences=sequences.starts[:-1].astype(np.int32),
        token_table=np.zeros((2 * item_count, TOKEN_FIELD_COUNT), np.int32),
        seen_tokens=np.empty(2 * item_count, np.int32),
    )


def _grow_state(state: PrefixSearchState) -> PrefixSearchState:
    """Return `state` with the capacity that the kernel needs for its next extension."""
    occurrence_count = int(state.registers[REQUIRED_OCCURRENCES])
    _check_cell_count(occurrence_count)
    pattern_count = max(_INITIAL_PATTERN_CAPACITY, state.registers[PATTERN_COUNT] + len(state.token_table))
    return state._replace(
        patterns=_grow_array(state.patterns, pattern_count),
        pending=_grow_array(state.pending, pattern_count),
        occurrences=_grow_array(state.occurrences, occurrence_count),
    )


def _grow_array(array: Int32Array, min_length: int) -> Int32Array:
    """Return `array` if it has `min_length` rows, or else a copy with twice that many."""
    if len(array) >= min_length:
        return array
    grown = np.empty((2 * min_length, *array.shape[1:]), np.int32)
    grown[: len(array)] = array
    return grown


def _estimate_fraction(state: PrefixSearchState) -> float:
    """Return the fraction of the one-item patterns that are no longer pending."""
    patterns = state.patterns[: min(state.registers[PATTERN_COUNT], len(state.token_table) + 1)]
    root_count = int(np.count_nonzero(patterns[:, SIZE] == 1))
    pending_root_count = state.pending[: state.registers[PENDING_COUNT]].searchsorted(root_count, "right")
    return max(0.0, float(1 - (pending_root_count + 1) / max(1, root_count)))


def _check_cell_count(cell_count: int) -> None:
    if cell_count > _MAX_CELLS:
        raise LimitError(f"This search needs more than {4 * _MAX_CELLS >> 20} MB. {_ADVICE}")


def _check_limits(patterns: Int32Array, member_count: int, long_index: int) -> None:
    """Raise LimitError if `patterns`, or the subpatterns of the one at `long_index`, are too many."""
    if max(len(patterns) - 1, _count_subsequences(patterns, long_index)) > MAX_PATTERNS:
        raise LimitError(
            f"These settings give more than {MAX_PATTERNS:,} patterns, which is the limit. {_ADVICE}"
        )
    if member_count > MAX_MEMBERS:
        raise LimitError(
            f"These settings give patterns of more than {MAX_MEMBERS:,} items in all, which is the limit. "
            + _ADVICE
        )


def _count_subsequences(patterns: Int32Array, index: int) -> int:
    """Return the number of distinct non-empty subsequences of the items of pattern `index`.

    Each is a different subpattern, and so is frequent too. This proves that a search exceeds MAX_PATTERNS
    long before it has found that many. The count stops early above that limit.
    """
    total, totals_before_item = 1, dict[int, int]()
    while index and total <= MAX_PATTERNS + 1:
        item, index = int(patterns[index, TOKEN]) >> 1, int(patterns[index, PARENT])
        total, totals_before_item[item] = 2 * total - totals_before_item.get(item, 0), total
    return total - 1


def _sort_patterns(items: Items, patterns: Int32Array, progress: Progress) -> SequentialPatterns:
    """Return the non-empty `patterns` by size, and within a size in WEKA's order.

    Each adjacent pair of items x, y has the key (x, y, 0) if y starts an element, and otherwise (y, x, 1).
    Patterns are in lexicographic order of their keys: by their parents' order, and then by the last key.
    """
    by_size = argsort_ranks_stably(patterns[:, SIZE].astype(np.int64))
    size_ends = np.bincount(patterns[:, SIZE]).cumsum().tolist()
    ranks, max_item = np.zeros(len(patterns), np.int64), len(items) - 1
    tokens = np.zeros((1, 0), np.int32)
    token_blocks = [tokens.ravel()]
    for size, (start, end) in enumerate(pairwise(size_ends), 1):
        indices = by_size[start:end]
        parents, last_tokens = patterns[indices, PARENT], patterns[indices, TOKEN]
        x, y, starts_element = patterns[parents, TOKEN] >> 1, last_tokens >> 1, last_tokens & 1
        keys = [(np.where(starts_element, x, y), max_item), (np.where(starts_element, y, x), max_item)]
        keys.append((1 - starts_element, 1))
        if size > 2:
            keys.insert(0, (ranks[parents], len(tokens)))
        order = argsort_by_keys(keys, len(indices), progress)
        by_size[start:end] = indices[order]
        ranks[by_size[start:end]] = np.arange(end - start)
        tokens = np.column_stack((tokens[ranks[parents[order]]], last_tokens[order]))
        token_blocks.append(tokens.ravel())
    lists = ItemLists.from_sizes(patterns[by_size[1:], SIZE], np.concatenate(token_blocks))
    return SequentialPatterns(items, lists, patterns[by_size[1:], COUNT].astype(np.int64))
