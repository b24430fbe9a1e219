"""PrefixSpan: the depth-first search for sequential patterns, with pseudo-projection.

A pattern's *occurrences* are the rows that can match its last element, after the earliest match of the
elements before it. One scan from them finds every extension of the pattern: an item that joins the last
element, or one that starts a new element. The time is linear in the number of sequences.

Reference: Pei, Han, Mortazavi-Asl, Pinto, Chen, Dayal and Hsu, "PrefixSpan: Mining Sequential Patterns
Efficiently by Prefix-Projected Pattern Growth", ICDE 2001.
"""

from typing import NamedTuple

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.intrinsics import prefetch
from assoclab.core.jit.kernel import helper, kernel

# The fields of `PrefixSearchState.registers`.
PATTERN_COUNT = 0  # The number of rows of `patterns` in use. Row 0 is the empty pattern.
PENDING_COUNT = 1  # The number of entries of `pending` in use.
REQUIRED_OCCURRENCES = 2  # The size of `occurrences` that the kernel last asked for.
REGISTER_COUNT = 3

# The fields of a pattern.
PARENT = 0  # The pattern without its last item.
TOKEN = 1  # The last item, as in `SequentialPatterns.tokens`.
COUNT = 2
SIZE = 3
OCCURRENCES_START = 4  # Its range in `occurrences`, which is valid until the pattern has been extended.
OCCURRENCES_END = 5
PATTERN_FIELD_COUNT = 6

# The fields of a token during one extension. All are 0 between extensions.
_SEQUENCE_COUNT = 0
_LAST_SEQUENCE_END = 1  # Identifies the last sequence that was counted.
_OCCURRENCE_COUNT = 2
_CHILD = 3  # The pattern that the token makes, or 0 if that is infrequent.
TOKEN_FIELD_COUNT = 4

_EXTENSION_COST = 16
_PREFETCH_DISTANCE = 12


class SequenceArrays(NamedTuple):
    """The data sequences, as a kernel argument. A row is an offset into `DataSequences.rows`."""

    row_items: Int32Array
    """Shape (row_count, column_count). Each row's items, ascending, with -1 for an infrequent one."""
    sequence_ends: Int32Array
    """Shape (row_count,). The row after the last one of each row's sequence."""


class PrefixSearchState(NamedTuple):
    registers: Int64Array
    """Shape (REGISTER_COUNT,)."""
    patterns: Int32Array
    """Shape (pattern_capacity, PATTERN_FIELD_COUNT). Every frequent pattern that has been found."""
    pending: Int32Array
    """Shape (pattern_capacity,). The stack of the patterns that have not been extended."""
    occurrences: Int32Array
    """The ascending occurrences of each pending pattern, in the order of the stack."""
    token_table: Int32Array
    """Shape (2 * item_count, TOKEN_FIELD_COUNT)."""
    seen_tokens: Int32Array
    """Shape (2 * item_count,). The tokens that the current extension has counted."""


@kernel
def extend_patterns(sequences: SequenceArrays, state: PrefixSearchState, min_count: int, budget: int) -> int:
    """Extend pending patterns for about `budget` units of work, and return the work done.

    It returns sooner if none is pending, if `patterns` could not take one row for each token, or if
    REQUIRED_OCCURRENCES exceeds the size of `occurrences`.
    """
    registers, patterns, table = state.registers, state.patterns, state.token_table
    work = 0
    while (
        work < budget and registers[PENDING_COUNT] and registers[PATTERN_COUNT] + len(table) <= len(patterns)
    ):
        parent = state.pending[registers[PENDING_COUNT] - 1]
        seen_count, cell_count = _scan_occurrences(sequences, state, parent, False)
        work += _EXTENSION_COST + 2 * cell_count
        seen_tokens, end = state.seen_tokens[:seen_count], patterns[parent, OCCURRENCES_END]
        required_size = int(end)
        for token in seen_tokens:
            if table[token, _SEQUENCE_COUNT] >= min_count:
                required_size += table[token, _OCCURRENCE_COUNT]
        registers[REQUIRED_OCCURRENCES] = required_size
        if required_size <= len(state.occurrences):
            registers[PENDING_COUNT] -= 1
            if required_size > end:
                _add_children(state, parent, seen_tokens, min_count)
                _scan_occurrences(sequences, state, parent, True)
        for token in seen_tokens:
            for field in range(TOKEN_FIELD_COUNT):
                table[token, field] = 0
        if required_size > len(state.occurrences):
            break
    return work


@helper
def _add_children(state: PrefixSearchState, parent: int, seen_tokens: Int32Array, min_count: int) -> None:
    """Add a pending pattern for each frequent token, with an empty range that its occurrences will fill.

    The token that was seen first is extended first: it leaves the longest suffixes, so a search that exceeds
    its limit shows that early.
    """
    registers, table = state.registers, state.token_table
    offset = state.patterns[parent, OCCURRENCES_END]
    for i in range(len(seen_tokens) - 1, -1, -1):
        token = seen_tokens[i]
        if table[token, _SEQUENCE_COUNT] >= min_count:
            child = state.patterns[registers[PATTERN_COUNT]]
            child[PARENT], child[TOKEN], child[COUNT] = parent, token, table[token, _SEQUENCE_COUNT]
            child[SIZE] = state.patterns[parent, SIZE] + 1
            child[OCCURRENCES_START] = child[OCCURRENCES_END] = offset
            offset += table[token, _OCCURRENCE_COUNT]
            table[token, _CHILD] = state.pending[registers[PENDING_COUNT]] = registers[PATTERN_COUNT]
            registers[PATTERN_COUNT] += 1
            registers[PENDING_COUNT] += 1


@helper
def _scan_occurrences(
    sequences: SequenceArrays, state: PrefixSearchState, parent: int, is_writing: bool
) -> tuple[int, int]:
    """Count each token that extends `parent` or, if `is_writing`, append its rows to its child's occurrences.

    Return the number of `state.seen_tokens`, and the number of cells read. The occurrences of the empty
    pattern are the first row of each sequence.
    """
    row_items, table, patterns = sequences.row_items, state.token_table, state.patterns
    last_item = patterns[parent, TOKEN] >> 1
    seen_count, cell_count, previous_end = 0, 0, 0
    last_offset = patterns[parent, OCCURRENCES_END] - 1
    for offset in range(patterns[parent, OCCURRENCES_START], last_offset + 1):
        # The occurrences of a long pattern are far apart, so each would be a cache miss.
        later_occurrence = state.occurrences[min(last_offset, offset + _PREFETCH_DISTANCE)]
        prefetch(sequences.sequence_ends, later_occurrence)
        prefetch(row_items, later_occurrence * row_items.shape[1])
        occurrence = state.occurrences[offset]
        sequence_end = sequences.sequence_ends[occurrence]
        # A new element can follow any occurrence, so only the first of each sequence scans the later rows.
        end = occurrence + 1 if sequence_end == previous_end else sequence_end
        previous_end = sequence_end
        cell_count += (end - occurrence) * row_items.shape[1]
        for row in range(occurrence, end):
            starts_element = int(row > occurrence or parent == 0)
            min_item = 0 if starts_element else last_item + 1
            for item in row_items[row]:
                if item < min_item:
                    continue
                token = 2 * item + starts_element
                if is_writing:
                    child = table[token, _CHILD]
                    if child:
                        state.occurrences[patterns[child, OCCURRENCES_END]] = row
                        patterns[child, OCCURRENCES_END] += 1
                    continue
                if not table[token, _OCCURRENCE_COUNT]:
                    state.seen_tokens[seen_count] = token
                    seen_count += 1
                table[token, _OCCURRENCE_COUNT] += 1
                table[token, _SEQUENCE_COUNT] += int(table[token, _LAST_SEQUENCE_END] != sequence_end)
                table[token, _LAST_SEQUENCE_END] = sequence_end
    return seen_count, cell_count
