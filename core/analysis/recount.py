"""Counts the rows that match given rules, by intersecting the bitsets of their items."""

from dataclasses import replace

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.data.column import RowIndices
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.bitsets import (
    count_intersection,
    count_words,
    fill_words,
    intersect_inplace,
    pack_bitset,
)
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

# The rows are taken in blocks, so that the bitsets of all items need at most about this many words.
_MAX_BITSET_WORDS = 1 << 23
_WORDS_PER_CALL = 1 << 21
_INTERPRETED_WORDS_PER_CALL = 1 << 13
_INTERPRETED_MICROSECONDS_PER_WORD = 2


def find_used_items(rules: Rules) -> Int64Array:
    """Return the items that are in at least one of `rules`, in ascending order."""
    is_used = np.zeros(len(rules.items), bool)
    is_used[rules.premises.flat] = is_used[rules.consequents.flat] = True
    return np.flatnonzero(is_used)


def recount_rules(rules: Rules, items: Items, progress: Progress) -> Rules:
    """Return `rules` over `items`, which have the same indices as `rules.items` but other rows."""
    used_items, row_count = find_used_items(rules), len(items.data)
    slots = np.zeros(len(items), np.int32)
    slots[used_items] = np.arange(len(used_items))
    premise_slots, consequent_slots = slots[rules.premises.flat], slots[rules.consequents.flat]
    premise_starts, consequent_starts = rules.premises.starts.copy(), rules.consequents.starts.copy()
    row_lists = list(items.iter_row_lists(used_items, progress))
    counts = np.zeros((3, len(rules)), np.int64)
    cost = len(rules) * (count_words(row_count) + 4) * _INTERPRETED_MICROSECONDS_PER_WORD
    add_counts = _add_counts.select_implementation(cost, progress)
    words_per_call = _WORDS_PER_CALL if _add_counts.is_loaded else _INTERPRETED_WORDS_PER_CALL
    rows_per_block = 64 * max(_MAX_BITSET_WORDS // max(len(used_items), 1), 1)
    for first_row in range(0, row_count, rows_per_block):
        block_size = min(rows_per_block, row_count - first_row)
        bitsets = _build_bitsets(row_lists, first_row, block_size, progress)
        scratch = np.empty((2, bitsets.shape[1]), np.int64)
        rules_per_call = words_per_call // (bitsets.shape[1] + 4) + 1
        for start in range(0, len(rules), rules_per_call):
            progress.report_status(
                "Counting the rules", (first_row + block_size * start / len(rules)) / row_count
            )
            end = min(start + rules_per_call, len(rules))
            add_counts(
                (counts[0, start:end], counts[1, start:end], counts[2, start:end]),
                (premise_starts[start : end + 1], premise_slots, scratch[0]),
                (consequent_starts[start : end + 1], consequent_slots, scratch[1]),
                bitsets.reshape(-1),
            )
    return replace(
        rules,
        items=items,
        premise_counts=counts[0],
        consequent_counts=counts[1],
        support_counts=counts[2],
        accuracies=None,
    )


def _build_bitsets(
    row_lists: list[RowIndices], first_row: int, row_count: int, progress: Progress
) -> Int64Array:
    """Return a bitset for each of `row_lists`, of the `row_count` rows from `first_row` on."""
    bitsets = np.empty((len(row_lists), count_words(row_count)), np.int64)
    for bitset, rows in zip(bitsets, row_lists, strict=True):
        progress.raise_if_cancelled()
        start, end = rows.searchsorted(np.array([first_row, first_row + row_count], rows.dtype))
        mask = np.zeros(row_count, bool)
        mask[rows[start:end] - first_row] = True
        bitset[:] = pack_bitset(mask)
    return bitsets


type _Side = tuple[Int64Array, Int32Array, Int64Array]
"""The `starts` of one side's lists, the bitset index of each item in them, and a scratch bitset."""


@kernel
def _add_counts(
    counts: tuple[Int64Array, Int64Array, Int64Array],
    premises: _Side,
    consequents: _Side,
    bitsets: Int64Array,
) -> None:
    """Add each rule's rows in `bitsets` to `counts`: those of the premise, the consequent and both."""
    premise_rows, consequent_rows = premises[2], consequents[2]
    for rule in range(len(counts[0])):
        _intersect_side(premises, rule, bitsets)
        _intersect_side(consequents, rule, bitsets)
        counts[0][rule] += count_intersection(premise_rows, premise_rows)
        counts[1][rule] += count_intersection(consequent_rows, consequent_rows)
        counts[2][rule] += count_intersection(premise_rows, consequent_rows)


@helper
def _intersect_side(side: _Side, rule: int, bitsets: Int64Array) -> None:
    """Fill the scratch bitset of `side` with the rows that match that side of `rule`."""
    starts, slots, rows = side
    fill_words(rows, -1)
    for offset in range(starts[rule], starts[rule + 1]):
        intersect_inplace(rows, bitsets[int(slots[offset]) * len(rows) :])
