"""Finds the rules of each closed itemset that reach a threshold of accuracy, and that no rule subsumes.

A rule *subsumes* another if its premise is a subset of the other's, its consequent a superset, and it ranks
at least as high. Two facts about a rule that is not subsumed limit the search:

- Its two sides together are a closed itemset. Otherwise the consequent could grow with the same counts.
- Its premise is a generator: no non-empty subset of it matches the same rows.

So each item of a closed itemset is assigned to the premise, or else to the consequent, by branch and bound.
For class rules, the itemset is closed within the rows of one class label. That label is the consequent, and
the items that are not in the premise are omitted.

Reference for closed itemsets and generators: Bastide, Pasquier, Taouil, Stumme and Lakhal, "Mining Minimal
Non-redundant Association Rules Using Frequent Closed Itemsets", Computational Logic 2000.
"""

from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.index.support_cache import (
    EMPTY_SET_HASH,
    SupportCache,
    cache_count,
    count_support,
    get_cached_count,
)
from assoclab.core.mining.index.transactions import IndexArrays
from assoclab.core.mining.ordering import insert_sorted
from assoclab.core.mining.predictive.accuracy import AccuracyCache, ranks_at_least
from assoclab.core.mining.rules.branch_and_bound import (
    CONSEQUENT_COUNT,
    CONSEQUENT_MASK,
    PREMISE_COUNT,
    RULE_COLUMN_COUNT,
    RULE_SIZE,
    SUPPORT_COUNT,
)
from assoclab.core.mining.rules.constraints import CONSEQUENT, OMITTED, PREMISE
from assoclab.core.mining.search.state import NodeBatch

PREMISE_SIZE = CONSEQUENT_MASK
"""The column of a rule table that divides the members: the premise is first, so no mask limits the size."""

# The fields of `PremiseSearchState.registers`.
NODE = 0  # The index of the current node in its batch.
OUTPUT_COUNT = 1  # The number of rules in the output arrays. The caller resets it.
_ITEM_COUNT = 2  # The number of items of the current node, with any class item; 0 before it is started.
_OPEN_COUNT = 3  # The number of its items whose role is searched. They are first in `items`.
_DEPTH = 4  # The index of the item whose role changes next.
_PREMISE_SIZE = 5  # The number of items that have the role PREMISE.
_WORK = 6  # The work of the current call, in units of one intersected word.
_REGISTER_COUNT = 7

# Roles beside those of constraints.py.
_UNASSIGNED = 8
_REMOVED = 16  # In the premise, but left out of the itemset that is being counted.

_COUNT_COST = 16


class AccuracyThreshold(NamedTuple):
    """The ranking keys of the k-th best rule so far."""

    support_count: int
    failure_count: int
    premise_size: int


class PremiseSearchState(NamedTuple):
    """The memory of one thread. `capacity` counts rules, and `max_size` the items of a node."""

    registers: Int64Array
    """Shape (_REGISTER_COUNT,). The scalars that persist between kernel calls."""
    items: Int32Array
    """Shape (max_size,). The items of the current node."""
    roles: Int32Array
    """Shape (max_size,). The role of each of `items`."""
    removed_indices: Int32Array
    """Shape (max_size,). The stack of the subsumption test: the indices of the items that are _REMOVED."""
    output_table: Int64Array
    """Shape (capacity, RULE_COLUMN_COUNT). One row per rule."""
    output_items: Int32Array
    """Shape (capacity, max_size). Each rule's premise and then consequent, each ascending, padded with 0."""
    supports: SupportCache
    accuracies: AccuracyCache

    @classmethod
    def allocate_arrays(
        cls, max_size: int, capacity: int, supports: SupportCache, accuracies: AccuracyCache
    ) -> Self:
        items, roles, removed_indices = np.empty((3, max_size), np.int32)
        return cls(
            registers=np.zeros(_REGISTER_COUNT, np.int64),
            items=items,
            roles=roles,
            removed_indices=removed_indices,
            output_table=np.empty((capacity, RULE_COLUMN_COUNT), np.int64),
            output_items=np.empty((capacity, max_size), np.int32),
            supports=supports,
            accuracies=accuracies,
        )


@kernel
def search_premises(
    index: IndexArrays,
    nodes: NodeBatch,
    class_item: int,
    max_count: int,
    threshold: AccuracyThreshold,
    state: PremiseSearchState,
    budget: int,
) -> int:
    """Resume the search of the closed itemsets `nodes` for about `budget` units of work; return the work.

    It returns sooner if the output is full or no node is left. `class_item` is -1 except for class rules.
    Nodes with a support count above `max_count` are skipped. `threshold` may rise between calls.
    """
    registers = state.registers
    registers[_WORK] = 0
    while registers[NODE] < len(nodes.counts):
        support_count = nodes.counts[registers[NODE]]
        max_failures = -1
        if support_count <= max_count:
            max_failures = _find_max_failures(state.accuracies, support_count, index.row_count, threshold)
        registers[_WORK] += _COUNT_COST
        if max_failures >= 0:
            bounds = _NodeBounds(support_count, support_count + max_failures, class_item >= 0)
            if not registers[_ITEM_COUNT]:
                _start_node(index, nodes, class_item, state, bounds)
            if not _assign_roles(index, state, bounds, threshold, budget):
                break
        registers[NODE] += 1
        registers[_ITEM_COUNT] = 0
        if registers[_WORK] >= budget:
            break
    return registers[_WORK]


class _NodeBounds(NamedTuple):
    support_count: int
    max_premise_count: int
    """A rule whose premise has more rows ranks below the threshold."""
    has_class: bool


@helper
def _find_max_failures(
    accuracies: AccuracyCache, support_count: int, row_count: int, threshold: AccuracyThreshold
) -> int:
    """Return the most failures with which `support_count` reaches `threshold`, or -1 if 0 is too many."""
    low, high = -1, row_count - support_count
    if support_count <= threshold.support_count:
        high = min(high, threshold.failure_count)
    while low < high:
        middle = (low + high + 1) // 2
        if ranks_at_least(
            accuracies, support_count, middle, threshold.support_count, threshold.failure_count
        ):
            low = middle
        else:
            high = middle - 1
    return low


@helper
def _start_node(
    index: IndexArrays, nodes: NodeBatch, class_item: int, state: PremiseSearchState, bounds: _NodeBounds
) -> None:
    """Load the current node. Assign to the premise, for good, each item without which no rule is feasible."""
    registers, items, roles = state.registers, state.items, state.roles
    start, size = nodes.starts[registers[NODE]], nodes.sizes[registers[NODE]]
    for i in range(size):
        items[i], roles[i] = nodes.items[start + i], _UNASSIGNED
    items[size], roles[size] = class_item, CONSEQUENT
    registers[_ITEM_COUNT] = size + int(bounds.has_class)
    open_count = size
    for i in range(size - 1, -1, -1):
        roles[i] = OMITTED
        is_optional = _is_feasible(index, state, bounds)
        roles[i] = _UNASSIGNED
        if not is_optional:
            open_count -= 1
            items[i], items[open_count] = items[open_count], items[i]
            roles[open_count] = PREMISE
    registers[_OPEN_COUNT], registers[_PREMISE_SIZE] = open_count, size - open_count
    # With every item in the premise, only a class rule has a consequent.
    registers[_DEPTH] = 0 if open_count or bounds.has_class else -1


@helper
def _assign_roles(
    index: IndexArrays,
    state: PremiseSearchState,
    bounds: _NodeBounds,
    threshold: AccuracyThreshold,
    budget: int,
) -> bool:
    """Output the rules of the current node. Return False if `budget` or the output capacity ends first."""
    registers, roles = state.registers, state.roles
    other_role = OMITTED if bounds.has_class else CONSEQUENT
    tied_premise_count = -1
    if bounds.support_count == threshold.support_count:
        tied_premise_count = threshold.support_count + threshold.failure_count
    while registers[_DEPTH] >= 0:
        depth = registers[_DEPTH]
        if registers[_WORK] >= budget or registers[OUTPUT_COUNT] == len(state.output_table):
            return False
        if depth == registers[_OPEN_COUNT]:
            _output_unless_subsumed(index, state, bounds)
            registers[_DEPTH] -= 1
        elif roles[depth] == _UNASSIGNED:
            roles[depth] = other_role
            if _is_feasible(index, state, bounds):
                registers[_DEPTH] += 1
        elif roles[depth] == other_role:
            roles[depth] = PREMISE
            registers[_PREMISE_SIZE] += 1
            loses_tie = (
                registers[_PREMISE_SIZE] > threshold.premise_size
                and tied_premise_count >= 0
                and _count_rows(index, state, PREMISE | _UNASSIGNED) >= tied_premise_count
            )
            if not loses_tie and _is_generator(index, state, depth):
                registers[_DEPTH] += 1
        else:
            roles[depth] = _UNASSIGNED
            registers[_PREMISE_SIZE] -= 1
            registers[_DEPTH] -= 1
    return True


@helper
def _is_feasible(index: IndexArrays, state: PremiseSearchState, bounds: _NodeBounds) -> bool:
    """Return whether the premise can be completed within `bounds`, as it is by all the unassigned items."""
    if _count_rows(index, state, PREMISE | _UNASSIGNED) > bounds.max_premise_count:
        return False
    # A class rule with a higher support count belongs to another node.
    return (
        not bounds.has_class
        or _count_rows(index, state, PREMISE | _UNASSIGNED | CONSEQUENT) == bounds.support_count
    )


@helper
def _is_generator(index: IndexArrays, state: PremiseSearchState, depth: int) -> bool:
    """Return whether each searched item of the premise, up to index `depth`, excludes a row of the others."""
    if state.registers[_PREMISE_SIZE] == 1:
        return True
    premise_count = _count_rows(index, state, PREMISE)
    for i in range(depth, -1, -1):
        if state.roles[i] == PREMISE:
            state.roles[i] = _REMOVED
            subset_count = _count_rows(index, state, PREMISE)
            state.roles[i] = PREMISE
            if subset_count == premise_count:
                return False
    return True


@helper
def _output_unless_subsumed(index: IndexArrays, state: PremiseSearchState, bounds: _NodeBounds) -> None:
    """Append the rule of the current roles to the output, if it has two sides and is not subsumed."""
    registers, premise_size = state.registers, state.registers[_PREMISE_SIZE]
    if premise_size == 0 or premise_size == registers[_ITEM_COUNT]:
        return
    premise_count = _count_rows(index, state, PREMISE)
    if premise_count > bounds.max_premise_count:
        return
    consequent_count, failure_count = (
        _count_rows(index, state, CONSEQUENT),
        premise_count - bounds.support_count,
    )
    # Most rules are subsumed by one that lacks a single item, so those are tested first.
    for max_removed_count in (min(1, premise_size - 1), premise_size - 1):
        if _is_subsumed(
            index, state, bounds.support_count, failure_count, consequent_count, max_removed_count
        ):
            return
    row, members = state.output_table[registers[OUTPUT_COUNT]], state.output_items[registers[OUTPUT_COUNT]]
    size = 0
    for role in (PREMISE, CONSEQUENT):
        side, side_size = members[size:], 0
        for i in range(registers[_ITEM_COUNT]):
            if state.roles[i] == role:
                side_size = insert_sorted(side, side_size, state.items[i])
        size += side_size
    for i in range(size, len(members)):
        members[i] = 0
    row[PREMISE_COUNT], row[CONSEQUENT_COUNT] = premise_count, consequent_count
    row[SUPPORT_COUNT], row[RULE_SIZE], row[PREMISE_SIZE] = bounds.support_count, size, premise_size
    registers[OUTPUT_COUNT] += 1


@helper
def _is_subsumed(
    index: IndexArrays,
    state: PremiseSearchState,
    support_count: int,
    failure_count: int,
    consequent_count: int,
    max_removed_count: int,
) -> bool:
    """Return whether the rule ranks at least as high without 1 to `max_removed_count` premise items.

    A larger consequent need not be tried, because it cannot raise the accuracy of a premise.
    """
    roles, item_count = state.roles, state.registers[_ITEM_COUNT]
    removed_count, i, is_subsumed = 0, 0, False
    while i < item_count or removed_count:
        if i == item_count:
            removed_count -= 1
            i = state.removed_indices[removed_count]
            roles[i] = PREMISE
        elif roles[i] == PREMISE and removed_count < max_removed_count and not is_subsumed:
            roles[i] = _REMOVED
            successes = _count_rows(index, state, PREMISE | CONSEQUENT)
            failures = _count_rows(index, state, PREMISE) - successes
            # A subset of this premise has at least its failures, and at most `consequent_count` successes.
            if ranks_at_least(state.accuracies, consequent_count, failures, support_count, failure_count):
                is_subsumed = ranks_at_least(
                    state.accuracies, successes, failures, support_count, failure_count
                )
                state.removed_indices[removed_count] = i
                removed_count += 1
            else:
                roles[i] = PREMISE
        i += 1
    return is_subsumed


@helper
def _count_rows(index: IndexArrays, state: PremiseSearchState, roles: int) -> int:
    """Return the support count of the items of the current node that have one of `roles`."""
    cache, size = state.supports, 0
    hash_low = hash_high = EMPTY_SET_HASH
    for i in range(state.registers[_ITEM_COUNT]):
        if state.roles[i] & roles:
            item = state.items[i]
            hash_low ^= cache.item_hashes[item, 0]
            hash_high ^= cache.item_hashes[item, 1]
            cache.query_ranks[size] = cache.item_ranks[item]
            size += 1
    state.registers[_WORK] += _COUNT_COST + state.registers[_ITEM_COUNT]
    count = get_cached_count(cache, hash_low, hash_high)
    if count < 0:
        count = count_support(index, cache, size)
        cache_count(cache, hash_low, hash_high, count)
        state.registers[_WORK] += size * count_words(index.row_count)
    return count
