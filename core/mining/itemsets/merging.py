"""Counts the frequent itemsets of each size by merging states. merging/states.py defines the terms."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int64Array
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.merging.states import (
    LAYER_COST,
    MAX_LAYER_WORDS,
    Steps,
    build_row_layout,
    count_rows,
    group_equal_columns,
    is_mergeable,
    widen_counts,
)

_WORD_COST = 12
_MAX_TRANSITIONS = 1 << 24


def count_by_merging(index: TransactionIndex, min_count: int, max_size: int | None) -> Steps[list[int]]:
    """Return the number of frequent itemsets of size 1, of size 2, and so on up to `max_size`."""
    item_count = index.count_frequent_items(min_count)
    if not is_mergeable(item_count, index.row_count):
        return None
    yield LAYER_COST + _WORD_COST * item_count * index.row_count
    layout = build_row_layout(index.items, index.ranked_items[:item_count][::-1])
    # The first word of a state is its slack: the number of rows that it may still lose.
    states = np.vstack([np.array([[index.row_count - min_count]], np.uint64), layout.live_rows[0]])
    transitions: list[tuple[Int64Array, Int64Array]] = []
    transition_count = 0
    for item_rows, live_rows in zip(layout.item_rows, layout.live_rows[1:], strict=True):
        if 2 * states.size > MAX_LAYER_WORDS or transition_count > _MAX_TRANSITIONS // 2:
            return None
        yield LAYER_COST + 2 * _WORD_COST * (states.size + 8 * states.shape[1])
        state_count, item_rows = states.shape[1], item_rows[: len(states) - 1]
        slacks = states[0].view(np.int64) - count_rows(states[1:] & ~item_rows)
        extended = np.flatnonzero(slacks >= 0)
        states = states[: 1 + len(live_rows)]
        children = np.hstack([states, states.take(extended, axis=1)])
        children[0, state_count:] = slacks[extended]
        children[1:, state_count:] &= item_rows[: len(live_rows)]
        children[1:] &= live_rows
        # Slack beyond the live rows cannot be used, so it must not keep states apart.
        children[0] = np.minimum(children[0].view(np.int64), count_rows(children[1:]))
        order, starts = group_equal_columns(children)
        states = children.take(order[starts], axis=1)
        targets = np.zeros(len(order), np.int64)
        targets[order] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
        transitions.append((extended, targets))
        transition_count += len(targets)
    return (yield from _count_paths(transitions, item_count if max_size is None else max_size))


def _count_paths(transitions: list[tuple[Int64Array, Int64Array]], max_size: int) -> Steps[list[int]]:
    """Return the number of paths through the layers that take 1 item, 2 items, and so on up to `max_size`.

    A transition is (extended, targets): the states that can take the item, and the next state of every state
    that skips it, followed by that of each of `extended`.
    """
    # Element [k, state] counts the paths to `state` that take k items.
    counts: NDArray[Any] = np.ones((1, 1), np.int64)
    for extended, targets in transitions:
        if counts.size > 2 * MAX_LAYER_WORDS:
            return None
        yield LAYER_COST + counts.size * _WORD_COST // (1 if counts.dtype == object else 4)
        counts = widen_counts(counts)
        next_counts = np.zeros((len(counts) + 1, targets.max() + 1), counts.dtype)
        for size, size_counts in enumerate(counts):
            np.add.at(next_counts[size], targets[: len(size_counts)], size_counts)
            np.add.at(next_counts[size + 1], targets[len(size_counts) :], size_counts.take(extended))
        counts = next_counts if len(counts) <= max_size and next_counts[-1].any() else next_counts[:-1]
    return [int(count) for count in counts.sum(axis=1)[1:]]
