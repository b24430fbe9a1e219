"""The kernel that finds the non-redundant rules of one size whose confirmation reaches a threshold.

Confirmation and its upper bound are from Flach and Lachiche, "Confirmation-guided discovery of first-order
rules with Tertius" (2001). Their best-first search is replaced by a depth-first one in the manner of Eclat: a
node is extended only by the terms whose bound passed at its parent.

A rule is reached by its *derivation*: the term with the lowest variable, the lowest term of the other side,
and then the rest by variable. Terms are defined in literals.py. A rule's three counts are the rows that meet
the conditions of its body, of its head, and of both. The last are its counterexamples.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, Int64Array
from assoclab.core.jit.intrinsics import atomic_increment
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.clauses.literals import get_condition
from assoclab.core.mining.index.bitsets import count_intersection, intersect_inplace

# The fields of an extension. BODY and HEAD equal `term & 1`. The first three also index a node's bitsets.
BODY, HEAD, BOTH, TERM = range(4)
# The indices into `ClauseStack.registers`.
DEPTH, EMITTED_COUNT, CAN_GROW = range(3)
# The side of a term that a competing rule omits.
_OMITTED = 2
# Rounding can put a bound below a confirmation that equals it.
_PRUNING_MARGIN = 1e-9
# The fixed cost of evaluating one rule, in units of one intersected word.
_EVALUATION_COST = 12


class ClauseSpace(NamedTuple):
    """The data, and the constraints on a rule."""

    row_count: int
    bitsets: Int64Array
    """Shape (literal_count, word_count)."""
    literal_counts: Int64Array
    """Shape (literal_count,). The number of rows that satisfy each literal."""
    is_allowed: BoolArray
    """Shape (term_count,)."""
    groups: Int64Array
    """Shape (variable_count,). A rule has at most one variable of a group."""
    min_side_count: int
    max_counterexample_count: int
    is_horn: bool
    removes_subsumed: bool
    removes_same_clause: bool


class ClauseStack(NamedTuple):
    """One thread's state in a search for rules with `size` terms. The node at depth d has d terms."""

    registers: Int64Array
    path: Int64Array
    """Shape (size, 4). The extensions that lead to the current node."""
    bitsets: Int64Array
    """Shape (size + 1, 3, word_count). The rows of each node on the path. The last entry is scratch space."""
    extensions: Int64Array
    """Shape (size, term_count, 4). The terms that may extend each node, with the resulting counts."""
    extension_counts: Int64Array
    """Shape (size,)."""
    cursors: Int64Array
    """Shape (size,). The index of each node's next extension."""
    scratch: Int64Array
    """Shape (3, size). Used by `_is_redundant`."""
    output_paths: Int64Array
    """Shape (capacity, size, 4). The `path` of each emitted rule."""
    output_confirmations: FloatArray
    """Shape (capacity,)."""

    @classmethod
    def from_space(cls, space: ClauseSpace, size: int, capacity: int) -> Self:
        """Return a stack at the empty rule, whose extensions are the allowed terms of `space`."""
        terms = np.flatnonzero(space.is_allowed)
        counts = space.literal_counts[get_condition(terms)]
        stack = cls(
            registers=np.zeros(3, np.int64),
            path=np.zeros((size, 4), np.int64),
            bitsets=np.full((size + 1, 3, space.bitsets.shape[1]), -1, np.int64),
            extensions=np.full((size, len(terms), 4), space.row_count, np.int64),
            extension_counts=np.full(size, len(terms), np.int64),
            cursors=np.zeros(size, np.int64),
            scratch=np.zeros((3, size), np.int64),
            output_paths=np.zeros((capacity, size, 4), np.int64),
            output_confirmations=np.zeros(capacity),
        )
        roots = stack.extensions[0]
        roots[:, TERM] = terms
        roots[:, BOTH] = roots[np.arange(len(terms)), terms & 1] = counts
        return stack


@helper
def compute_confirmation(row_count: int, body_count: int, head_count: int, both_count: int) -> float:
    """Return the confirmation of a rule. The operations are in WEKA's order, since rounding decides ties."""
    expected = body_count * head_count / row_count / row_count
    if not 0 < expected < 1:
        return 0.0
    return (expected - both_count / row_count) / (math.sqrt(expected) - expected)


@helper
def compute_max_product(body_count: int, head_count: int, both_count: int) -> float:
    """Return the largest product of side counts that remains once added terms remove every counterexample."""
    if both_count <= abs(body_count - head_count):
        return 1.0 * (min(body_count, head_count) * (max(body_count, head_count) - both_count))
    return (body_count + head_count - both_count) ** 2 / 4


def compute_bound(row_count: int, body_count: int, head_count: int, both_count: int) -> float:
    """Return an upper bound on the confirmation of a rule and of all rules that add terms to it."""
    expected = compute_max_product(body_count, head_count, both_count) / (row_count * row_count)
    return expected / (math.sqrt(expected) - expected) if expected else 0.0


@kernel
def search_clauses(
    space: ClauseSpace, stack: ClauseStack, root_counter: Int64Array, threshold: float, budget: int
) -> int:
    """Emit rules until `budget` is spent, the output is full, or no root is left. Return the work done.

    Threads take roots from `root_counter`. The search has finished when `registers[DEPTH]` is -1.
    """
    registers, path, size = stack.registers, stack.path, len(stack.path)
    depth, emitted_count, work = registers[DEPTH], 0, 0
    while depth >= 0 and work < budget and emitted_count < len(stack.output_paths):
        index = stack.cursors[depth] if depth else atomic_increment(root_counter)
        if index >= stack.extension_counts[depth]:
            depth -= 1
            continue
        stack.cursors[depth] = index + 1
        node = stack.extensions[depth, index]
        side = node[TERM] & 1
        if depth < 2 and (node[side] == space.row_count or (depth == 1 and side == path[0, TERM] & 1)):
            continue
        for field in range(4):
            path[depth, field] = node[field]
        if depth + 1 < size:
            if node[BOTH]:
                depth += 1
                work += _expand_node(space, stack, depth, 0 if depth == 2 else index + 1, threshold)
            continue
        confirmation = compute_confirmation(space.row_count, node[BODY], node[HEAD], node[BOTH])
        if confirmation < threshold or node[BOTH] > space.max_counterexample_count:
            continue
        is_redundant, competitor_count = _is_redundant(space, stack, confirmation)
        work += (competitor_count + 2) * size * (space.bitsets.shape[1] + _EVALUATION_COST)
        if not is_redundant:
            for step in range(size):
                for field in range(4):
                    stack.output_paths[emitted_count, step, field] = path[step, field]
            stack.output_confirmations[emitted_count] = confirmation
            emitted_count += 1
    registers[DEPTH], registers[EMITTED_COUNT] = depth, emitted_count
    return work


@helper
def _expand_node(
    space: ClauseSpace, stack: ClauseStack, depth: int, first_sibling: int, threshold: float
) -> int:
    """Fill the extensions of the node at `depth` from those of its parent, and return the work done."""
    node, row_count = stack.path[depth - 1], space.row_count
    term, body_count, head_count, both_count = node[TERM], node[BODY], node[HEAD], node[BOTH]
    remaining_size = len(stack.path) - depth
    min_confirmation = max(threshold - _PRUNING_MARGIN, 0.0)
    # A rule with no counterexample reaches `min_confirmation` if its side counts have this product.
    min_product = (row_count * min_confirmation / (1 + min_confirmation)) ** 2
    stack.cursors[depth] = stack.extension_counts[depth] = 0
    if compute_max_product(body_count, head_count, both_count) < min_product:
        return 1
    extends_body, extends_head = True, not (space.is_horn and (depth > 1 or term & 1))
    siblings, sibling_count = stack.extensions[depth - 1], stack.extension_counts[depth - 1]
    is_in_last_group = space.groups[siblings[sibling_count - 1, TERM] >> 2] == space.groups[term >> 2]
    if is_in_last_group and depth != 2:
        return 1
    if remaining_size == 1:
        stack.registers[CAN_GROW] = 1
    if is_in_last_group or (depth == 1 and remaining_size == 1):
        # Only the side that `term` is not on can grow.
        extends_body, extends_head = term & 1 == HEAD, extends_head and term & 1 == BODY
    if remaining_size == 1 or not (extends_body and extends_head):
        # Every rule below this node extends one side only, which gives a tighter bound.
        extends_body = extends_body and (body_count - both_count) * head_count >= min_product
        extends_head = extends_head and body_count * (head_count - both_count) >= min_product
        if not (extends_body or extends_head):
            return 1

    bitsets, parent_bitsets = stack.bitsets[depth], stack.bitsets[depth - 1]
    condition_rows, word_count = space.bitsets[get_condition(term)], space.bitsets.shape[1]
    for i in range(word_count):
        bitsets[term & 1, i] = parent_bitsets[term & 1, i] & condition_rows[i]
        bitsets[~term & 1, i] = parent_bitsets[~term & 1, i]
        bitsets[BOTH, i] = parent_bitsets[BOTH, i] & condition_rows[i]

    extensions, extension_count = stack.extensions[depth], 0
    parent_both_count = stack.path[depth - 2, BOTH] if depth > 1 else row_count
    work = word_count + sibling_count - first_sibling
    for index in range(first_sibling, sibling_count):
        new_term = siblings[index, TERM]
        side = new_term & 1
        if (
            not (extends_head if side else extends_body)
            or space.groups[new_term >> 2] == space.groups[term >> 2]
            or (new_term < term and side == term & 1)
        ):
            continue
        work += _EVALUATION_COST
        other_count = node[1 - side]
        # A term removes no more counterexamples here than it did from the parent.
        max_removed_count = min(parent_both_count - siblings[index, BOTH], both_count)
        if remaining_size == 1 and not _reaches_confirmation(
            row_count,
            (node[side] - max_removed_count) * other_count,
            both_count - max_removed_count,
            min_confirmation,
        ):
            continue
        work += word_count
        rows = space.bitsets[get_condition(new_term)]
        new_both_count = count_intersection(rows, bitsets[BOTH])
        # The side loses at least the counterexamples that the term removes.
        max_side_count = min(node[side] - both_count + new_both_count, siblings[index, side])
        if remaining_size == 1 and not _reaches_confirmation(
            row_count, max_side_count * other_count, new_both_count, min_confirmation
        ):
            continue
        work += word_count
        side_count = count_intersection(rows, bitsets[side])
        # A term that removes no row from its side makes every rule below this node subsumed.
        if side_count < space.min_side_count or (space.removes_subsumed and side_count == node[side]):
            continue
        if compute_max_product(side_count, other_count, new_both_count) >= min_product:
            extension = extensions[extension_count]
            extension[side], extension[1 - side] = side_count, other_count
            extension[BOTH], extension[TERM] = new_both_count, new_term
            extension_count += 1
    stack.extension_counts[depth] = extension_count
    return work


@helper
def _reaches_confirmation(row_count: int, product: int, both_count: int, min_confirmation: float) -> bool:
    """Return whether side counts with `product` give `min_confirmation`, without a root or a division."""
    excess = product * (1 + min_confirmation) - both_count * row_count
    return excess >= 0 and excess * excess >= product * (min_confirmation * row_count) ** 2


@helper
def _is_redundant(space: ClauseSpace, stack: ClauseStack, confirmation: float) -> tuple[bool, int]:
    """Return whether the rule in `stack.path` is redundant, and the number of competitors that were tried.

    A competitor moves terms to the other side or omits them. The test needs no other search result, so a
    threshold that is raised by an emitted rule never has to be lowered.
    """
    terms, sides, is_optional = stack.scratch[0], stack.scratch[1], stack.scratch[2]
    size, both_count = len(terms), stack.path[-1, BOTH]
    for index in range(size):
        term, rank = stack.path[index, TERM], 0
        for other_index in range(size):
            rank += stack.path[other_index, TERM] < term
        terms[rank], sides[rank] = term, term & 1
    for index in range(size):
        is_optional[index] = space.removes_subsumed and _count_rows(space, stack, BOTH, index) == both_count
    competitor_count = 0
    while _advance_sides(space, terms, sides, is_optional):
        competitor_count += 1
        is_shorter = False
        for index in range(size):
            is_shorter |= sides[index] == _OMITTED
        if is_shorter:
            if _count_rows(space, stack, BOTH, -1) != both_count:
                continue
        elif not space.removes_same_clause:
            continue
        body_count, head_count = _count_rows(space, stack, BODY, -1), _count_rows(space, stack, HEAD, -1)
        other_confirmation = compute_confirmation(space.row_count, body_count, head_count, both_count)
        if (
            (other_confirmation >= confirmation if is_shorter else other_confirmation > confirmation)
            and min(body_count, head_count) >= space.min_side_count
            and _has_derivation(space, stack, both_count)
        ):
            return True, competitor_count
    return False, competitor_count


@helper
def _advance_sides(space: ClauseSpace, terms: Int64Array, sides: Int64Array, is_optional: Int64Array) -> bool:
    """Set `sides` to the next competitor, as a mixed-radix counter. Return False after the last."""
    for index in range(len(terms)):
        own_side = terms[index] & 1
        if sides[index] == own_side and is_optional[index]:
            sides[index] = _OMITTED
            return True
        if sides[index] != 1 - own_side and space.is_allowed[terms[index] ^ 3]:
            sides[index] = 1 - own_side
            return True
        sides[index] = own_side
    return False


@helper
def _count_rows(space: ClauseSpace, stack: ClauseStack, side: int, excluded_index: int) -> int:
    """Return the competitor's count for `side` (BODY, HEAD or BOTH), without the term at `excluded_index`."""
    terms, sides, rows = stack.scratch[0], stack.scratch[1], stack.bitsets[-1, 0]
    is_empty = True
    for index in range(len(terms)):
        if index != excluded_index and sides[index] != _OMITTED and side in (BOTH, sides[index]):
            condition_rows = space.bitsets[get_condition(terms[index])]
            if is_empty:
                for i in range(len(rows)):
                    rows[i] = condition_rows[i]
            else:
                intersect_inplace(rows, condition_rows)
            is_empty = False
    return space.row_count if is_empty else count_intersection(rows, rows)


@helper
def _has_derivation(space: ClauseSpace, stack: ClauseStack, both_count: int) -> bool:
    """Return whether the search can reach the competitor, which has `both_count` counterexamples."""
    terms, sides = stack.scratch[0], stack.scratch[1]
    body_size = head_size = 0
    last_index = -1
    for index in range(len(terms)):
        if sides[index] == _OMITTED:
            continue
        is_first_of_side = (head_size if sides[index] else body_size) == 0
        if is_first_of_side and space.literal_counts[get_condition(terms[index])] == space.row_count:
            return False
        if not is_first_of_side or body_size + head_size < 2:
            last_index = index
        body_size, head_size = body_size + 1 - sides[index], head_size + sides[index]
    if body_size + head_size < 2:
        return body_size + head_size == 1
    if not body_size or not head_size or (space.is_horn and head_size > 1):
        return False
    return both_count > 0 or _count_rows(space, stack, BOTH, last_index) > 0
