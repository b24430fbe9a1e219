"""Finds the rules of each search node by branch and bound.

Each item of a node in turn is assigned a role: premise, consequent or, for a perfect extension, omitted. All
rules of a node have the same support count. An item that has no role yet is counted on every side that it may
still join. This gives the smallest premise count and consequent count of any completion of the assignment.
All four metrics decrease when either count increases, so the metric of these counts is an upper bound.

Reference for top-k rule search with such bounds: Webb, "Efficient Search for Association Rules", KDD 2000.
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
from assoclab.core.mining.metrics import CONFIDENCE, CONVICTION, CONVICTION_TOLERANCE, compute_metric
from assoclab.core.mining.ordering import insert_sorted
from assoclab.core.mining.rules.constraints import (
    CONSEQUENT,
    OMITTED,
    PREMISE,
    RuleConstraints,
    is_significant,
    meets_max_consequent_size,
    meets_max_count,
    meets_max_size,
    meets_min_lift,
    meets_min_mentions,
    meets_min_metric,
)
from assoclab.core.mining.search.state import NodeBatch

MAX_RULE_SIZE = 62
"""The sides of a rule are stored as a bit mask in one signed 64-bit word."""

# The fields of `RuleSearchState.registers`.
NODE = 0  # The index of the current node in its batch.
DEPTH = 1  # The index of the current frame.
NODE_SIZE = 2  # The number of items to assign, including the required items; 0 before the node is started.
OUTPUT_COUNT = 3  # The number of rules in the output arrays. The caller resets it.
ACCEPTED_COUNT = 4  # The number of rules that met the constraints, whether or not they were output.
SIZE_EXCEEDED = 5  # 1 if a rule could not be output because it has more than MAX_RULE_SIZE items.
_REGISTER_COUNT = 6

# The fields of a frame. Frame d holds item d, and describes the assignment of the items before it.
_ITEM = 0
_ALLOWED_ROLES = 1
_ROLE = 2  # The role that is being tried; 0 before the first.
_MIN_SIZE = 3  # The number of items that are certain to be in the rule.
_MAX_MENTIONS = 4  # The number of items of `RuleQuery.mentions` that have not been omitted.
_PREMISE_SIDE = 5  # The offset of the premise's four side fields.
_CONSEQUENT_SIDE = 9  # The offset of the consequent's four side fields.
_FRAME_FIELD_COUNT = 13

# The fields of a side. The first three describe the itemset of all items that are on it or may join it.
_HASH_LOW = 0
_HASH_HIGH = 1
_ROW_COUNT = 2  # The support count; -1 until it is computed.
_ASSIGNED_COUNT = 3  # The number of items that have been assigned to the side.

# The columns of a rule table.
PREMISE_COUNT = 0
CONSEQUENT_COUNT = 1
SUPPORT_COUNT = 2
RULE_SIZE = 3
CONSEQUENT_MASK = 4  # Bit i is set if the rule's i-th item is in the consequent.
RULE_COLUMN_COUNT = 5

# The cost of one step, and of one item of an output rule, in units of one intersected word.
_STEP_COST = 16


class PruningThreshold(NamedTuple):
    """The ranking keys of the k-th best rule so far. A rule that ranks below it cannot be in the top k."""

    value: float
    """The value of the metric."""
    support_count: int
    size: int


class RuleSearchState(NamedTuple):
    """All the memory that the search of one batch of nodes writes to, apart from the support cache."""

    registers: Int64Array
    """Shape (_REGISTER_COUNT,). The scalars that persist between kernel calls."""
    frames: Int64Array
    """Shape (max_node_size + 1, _FRAME_FIELD_COUNT)."""
    output_table: Int64Array
    """Shape (capacity, RULE_COLUMN_COUNT). One row per rule."""
    output_items: Int32Array
    """Shape (capacity, min(max_node_size, MAX_RULE_SIZE)). Each rule's items, ascending, padded with 0."""

    @classmethod
    def allocate_arrays(cls, max_node_size: int, capacity: int) -> Self:
        return cls(
            registers=np.zeros(_REGISTER_COUNT, np.int64),
            frames=np.empty((max_node_size + 1, _FRAME_FIELD_COUNT), np.int64),
            output_table=np.empty((capacity, RULE_COLUMN_COUNT), np.int64),
            output_items=np.empty((capacity, min(max_node_size, MAX_RULE_SIZE)), np.int32),
        )


@kernel
def search_rules(
    index: IndexArrays,
    cache: SupportCache,
    nodes: NodeBatch,
    constraints: RuleConstraints,
    threshold: PruningThreshold,
    state: RuleSearchState,
    budget: int,
) -> int:
    """Resume the search of `nodes` for about `budget` units of work, and return the work done.

    It outputs the rules that meet `constraints` and reach `threshold`, and returns early if the output is
    full.
    """
    registers, frames, row_count, metric = state.registers, state.frames, index.row_count, constraints.metric
    depth, work, cost_per_bitset = registers[DEPTH], 0, count_words(row_count) + 8
    node_count, capacity = len(nodes.counts), len(state.output_table)
    while registers[NODE] < node_count and work < budget and registers[OUTPUT_COUNT] < capacity:
        support_count = nodes.counts[registers[NODE]]
        if registers[NODE_SIZE] == 0 and meets_max_count(constraints, support_count):
            registers[NODE_SIZE] = _start_node(cache, nodes, registers[NODE], constraints, frames)
        node_size, frame = registers[NODE_SIZE], frames[depth]
        work += _STEP_COST

        # Branch: give the current item its next role, or backtrack.
        if node_size < 2 or not _advance_role(frame):
            depth -= 1
            if depth < 0:
                registers[NODE] += 1
                depth = registers[NODE_SIZE] = 0
            continue
        child, is_complete = frames[depth + 1], depth + 1 == node_size
        _apply_role(cache, constraints, frame, child)
        if not meets_max_size(constraints, child[_MIN_SIZE]):
            continue
        if not meets_max_consequent_size(constraints, child[_CONSEQUENT_SIDE + _ASSIGNED_COUNT]):
            continue
        if is_complete and not _is_valid_rule(constraints, child):
            continue

        # Bound: test after each side, because the premise count alone often prunes the branch. An unknown
        # consequent count is replaced by its lower bound, the support count.
        is_promising, value = True, 0.0
        for side in (_PREMISE_SIDE, _CONSEQUENT_SIDE):
            # Confidence does not depend on the consequent count, which is then needed only for the output.
            if child[side + _ROW_COUNT] < 0 and (
                side == _PREMISE_SIDE or metric != CONFIDENCE or is_complete or constraints.min_lift > 0
            ):
                work += cost_per_bitset * _count_side(index, cache, frames, depth + 1, node_size, side)
            premise_count = child[_PREMISE_SIDE + _ROW_COUNT]
            consequent_count = max(child[_CONSEQUENT_SIDE + _ROW_COUNT], support_count)
            value = compute_metric(metric, row_count, premise_count, consequent_count, support_count)
            if metric == CONVICTION and support_count == 1 and not (is_complete and side == _CONSEQUENT_SIDE):
                value += CONVICTION_TOLERANCE
            is_promising = (
                meets_min_metric(constraints, value)
                and meets_min_lift(constraints, row_count, premise_count, consequent_count, support_count)
                and (
                    constraints.counts_all_rules
                    or _reaches_threshold(threshold, constraints, value, support_count, child[_MIN_SIZE])
                )
            )
            if not is_promising:
                break
        if not is_promising:
            continue

        # Descend, or accept the complete rule, for which `value` is exact.
        if not is_complete:
            depth += 1
            child[_ROLE] = 0
        elif value < constraints.metric_upper_bound and is_significant(
            constraints, row_count, premise_count, consequent_count, support_count
        ):
            registers[ACCEPTED_COUNT] += 1
            if _reaches_threshold(threshold, constraints, value, support_count, child[_MIN_SIZE]):
                _emit_rule(state, node_size, support_count)
                work += _STEP_COST * node_size
    registers[DEPTH] = depth
    return work


@helper
def _start_node(
    cache: SupportCache, nodes: NodeBatch, node: int, constraints: RuleConstraints, frames: Int64Array
) -> int:
    """Write the required items and the items of `node` to `frames`, with no role assigned.

    Return the number of items, or 0 if they include too few of `RuleQuery.mentions`.
    """
    required_count, first_frame = len(constraints.required_items), frames[0]
    start, prefix_size, support_count = nodes.starts[node], nodes.prefix_sizes[node], nodes.counts[node]
    node_size = required_count + nodes.sizes[node]
    first_frame[_ROLE] = first_frame[_MAX_MENTIONS] = 0
    first_frame[_MIN_SIZE] = required_count + prefix_size
    for side in (_PREMISE_SIDE, _CONSEQUENT_SIDE):
        first_frame[side + _HASH_LOW] = first_frame[side + _HASH_HIGH] = EMPTY_SET_HASH
        first_frame[side + _ROW_COUNT], first_frame[side + _ASSIGNED_COUNT] = support_count, 0
    for i in range(node_size):
        if i < required_count:
            item, roles = int(constraints.required_items[i]), int(constraints.required_roles[i])
        else:
            item = int(nodes.items[start + i - required_count])
            roles = int(constraints.item_roles[item]) | (OMITTED if i - required_count >= prefix_size else 0)
        frames[i, _ITEM], frames[i, _ALLOWED_ROLES] = item, roles
        first_frame[_MAX_MENTIONS] += constraints.is_mention[item]
        for side in (_PREMISE_SIDE, _CONSEQUENT_SIDE):
            if roles & _get_side_role(side):
                first_frame[side + _HASH_LOW] ^= cache.item_hashes[item, 0]
                first_frame[side + _HASH_HIGH] ^= cache.item_hashes[item, 1]
            else:
                first_frame[side + _ROW_COUNT] = -1
    premise = first_frame[_PREMISE_SIDE:]
    if premise[_ROW_COUNT] >= 0:
        # Supersets of this node are visited later, and will need its count.
        cache_count(cache, premise[_HASH_LOW], premise[_HASH_HIGH], support_count)
    return node_size if meets_min_mentions(constraints, first_frame[_MAX_MENTIONS]) else 0


@helper
def _get_side_role(side: int) -> int:
    return PREMISE if side == _PREMISE_SIDE else CONSEQUENT


@helper
def _advance_role(frame: Int64Array) -> bool:
    """Set the role of `frame` to the next higher allowed one. Return False if there is none."""
    # For a power of two x, `& -x` clears the bits below x. For any x, `x & -x` is its lowest set bit.
    untried_roles = frame[_ALLOWED_ROLES] & -max(1, 2 * frame[_ROLE])
    frame[_ROLE] = untried_roles & -untried_roles
    return untried_roles != 0


@helper
def _apply_role(
    cache: SupportCache, constraints: RuleConstraints, frame: Int64Array, child: Int64Array
) -> None:
    """Write to `child` the assignment that results from the current role of the item of `frame`."""
    item, role, allowed_roles = frame[_ITEM], frame[_ROLE], frame[_ALLOWED_ROLES]
    child[_MIN_SIZE] = frame[_MIN_SIZE] + int(role != OMITTED and allowed_roles & OMITTED != 0)
    child[_MAX_MENTIONS] = frame[_MAX_MENTIONS] - (constraints.is_mention[item] if role == OMITTED else 0)
    for side in (_PREMISE_SIDE, _CONSEQUENT_SIDE):
        low, high, row_count = frame[side + _HASH_LOW], frame[side + _HASH_HIGH], frame[side + _ROW_COUNT]
        if role != _get_side_role(side) and allowed_roles & _get_side_role(side):
            # The item was counted on this side, and now leaves it.
            low, high, row_count = low ^ cache.item_hashes[item, 0], high ^ cache.item_hashes[item, 1], -1
        child[side + _HASH_LOW], child[side + _HASH_HIGH], child[side + _ROW_COUNT] = low, high, row_count
        child[side + _ASSIGNED_COUNT] = frame[side + _ASSIGNED_COUNT] + int(role == _get_side_role(side))


@helper
def _count_side(
    index: IndexArrays, cache: SupportCache, frames: Int64Array, depth: int, node_size: int, side: int
) -> int:
    """Set the support count of `side` in the frame at `depth`. Return the number of bitsets read."""
    fields, size = frames[depth, side:], 0
    fields[_ROW_COUNT] = get_cached_count(cache, fields[_HASH_LOW], fields[_HASH_HIGH])
    if fields[_ROW_COUNT] < 0:
        for i in range(node_size):
            cache.query_ranks[size] = cache.item_ranks[frames[i, _ITEM]]
            size += int(frames[i, _ROLE if i < depth else _ALLOWED_ROLES] & _get_side_role(side) != 0)
        fields[_ROW_COUNT] = count_support(index, cache, size)
        cache_count(cache, fields[_HASH_LOW], fields[_HASH_HIGH], fields[_ROW_COUNT])
    return size


@helper
def _is_valid_rule(constraints: RuleConstraints, frame: Int64Array) -> bool:
    """Return whether the complete assignment in `frame` has two non-empty sides and enough mentions."""
    return (
        frame[_PREMISE_SIDE + _ASSIGNED_COUNT] > 0
        and frame[_CONSEQUENT_SIDE + _ASSIGNED_COUNT] > 0
        and meets_min_mentions(constraints, frame[_MAX_MENTIONS])
    )


@helper
def _reaches_threshold(
    threshold: PruningThreshold, constraints: RuleConstraints, value: float, support_count: int, size: int
) -> bool:
    """Return whether a rule with these ranking keys ties with `threshold` or ranks above it."""
    if value != threshold.value:
        return value > threshold.value
    if constraints.breaks_ties_by_count and support_count != threshold.support_count:
        return support_count > threshold.support_count
    return size <= threshold.size


@helper
def _emit_rule(state: RuleSearchState, node_size: int, support_count: int) -> None:
    """Append the complete assignment in `state.frames` to the output."""
    frames, registers, last_frame = state.frames, state.registers, state.frames[node_size]
    if last_frame[_MIN_SIZE] > MAX_RULE_SIZE:
        registers[SIZE_EXCEEDED] = 1
        return
    rule, items = state.output_table[registers[OUTPUT_COUNT]], state.output_items[registers[OUTPUT_COUNT]]
    # Sort the items with their side in the lowest bit, and then move those bits to the mask.
    size = 0
    for i in range(node_size):
        if frames[i, _ROLE] != OMITTED:
            size = insert_sorted(items, size, 2 * frames[i, _ITEM] + int(frames[i, _ROLE] == CONSEQUENT))
    consequent_mask = 0
    for i in range(size):
        consequent_mask |= int(items[i] & 1) << i
        items[i] >>= 1
    for i in range(size, len(items)):
        items[i] = 0
    rule[PREMISE_COUNT] = last_frame[_PREMISE_SIDE + _ROW_COUNT]
    rule[CONSEQUENT_COUNT] = last_frame[_CONSEQUENT_SIDE + _ROW_COUNT]
    rule[SUPPORT_COUNT], rule[RULE_SIZE], rule[CONSEQUENT_MASK] = support_count, size, consequent_mask
    registers[OUTPUT_COUNT] += 1
