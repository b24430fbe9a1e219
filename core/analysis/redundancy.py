"""Detection of redundant rules.

A rule is redundant if a more general rule in the list has at least its confidence. A more general rule has
the same consequent, and a proper subset of the premise. The relation is transitive, so a rule is compared
only with the non-redundant ones. For each consequent, their premises are inserted into a trie in ascending
order of size, and each rule searches the branches that are subsets of its own premise.

Reference: Bayardo, Agrawal and Gunopulos (1999), "Constraint-Based Rule Mining in Large, Dense Databases".
In its terms, a redundant rule has no positive improvement.
"""

from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.array_types import BoolArray, FloatArray, Int32Array, Int64Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.ordering import argsort_ranks_stably
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

_RULES_PER_CALL = 5_000
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


class _SortedRules(NamedTuple):
    """The rules in the order of processing: by consequent, and then by premise size."""

    premise_starts: Int64Array
    """Shape (rule count + 1,): the offset of each premise in `premise_items`."""
    premise_items: Int32Array
    """The items of all premises, concatenated."""
    confidences: FloatArray
    """Shape (rule count,)."""
    has_new_consequent: BoolArray
    """Shape (rule count,): True if the consequent differs from that of the previous rule."""


class _Trie(NamedTuple):
    """The premises of the non-redundant rules with the current consequent.

    Nodes are numbered in order of creation. Creating a new root empties the trie in constant time, because
    a slot that refers to an earlier node counts as free.
    """

    slots: Int64Array
    """Shape (a power of 2,): a hash table with linear probing, from an edge key to the child node."""
    node_edges: Int64Array
    """Shape (node capacity,): the key of the edge that leads to each node."""
    node_rules: Int64Array
    """Shape (node capacity,): the rule whose premise ends at each node, or -1."""
    root: Int64Array
    """Shape (1,): the current root node."""
    last_node: Int64Array
    """Shape (1,): the node created last."""


def find_redundant_rules(
    rules: Rules, progress: Progress, consequents: DistinctLists | None = None
) -> Int64Array:
    """Return, for each rule, the index of the rule that makes it redundant, or -1 if it is not redundant.

    Of several such rules, the first of those with the shortest premise is returned. Pass `consequents` if
    the distinct lists of `rules.consequents` are already known.
    """
    general_rules = np.full(len(rules), -1, np.int64)
    if not len(rules):
        return general_rules
    premise_sizes, max_premise_size = rules.premises.sizes, int(rules.premises.sizes.max())
    consequent_ids = (consequents or DistinctLists.from_lists(rules.consequents, progress)).ids
    order = argsort_ranks_stably(consequent_ids * (max_premise_size + 1) + premise_sizes)
    has_new_consequent = np.diff(consequent_ids[order], prepend=-1) != 0
    max_trie_size = int(np.bincount(consequent_ids, premise_sizes).max())
    node_capacity = len(rules.premises.flat) + len(rules) + 1
    trie = _Trie(
        slots=np.zeros(2 << max_trie_size.bit_length(), np.int64),
        node_edges=np.zeros(node_capacity, np.int64),
        node_rules=np.zeros(node_capacity, np.int64),
        root=np.zeros(1, np.int64),
        last_node=np.zeros(1, np.int64),
    )
    progress.raise_if_cancelled()
    # A sorted copy lets the kernel read the premises sequentially, with far fewer cache misses.
    premises = rules.premises.take(order)
    sorted_rules = _SortedRules(
        premises.starts,
        premises.flat,
        (rules.support_counts / rules.premise_counts)[order],
        has_new_consequent,
    )
    stack = np.zeros((max_premise_size + 1, 2), np.int64)
    mark_redundant_rules = _mark_redundant_rules.select_implementation(10 * len(premises.flat), progress)
    for start in range(0, len(rules), _RULES_PER_CALL):
        progress.report_status("Looking for redundant rules", start / len(rules))
        end = min(start + _RULES_PER_CALL, len(rules))
        mark_redundant_rules(sorted_rules, start, end, trie, stack, general_rules)
    general_rules[order] = np.where(general_rules < 0, -1, order[general_rules])
    return general_rules


@kernel
def _mark_redundant_rules(
    rules: _SortedRules, start: int, end: int, trie: _Trie, stack: Int64Array, general_rules: Int64Array
) -> None:
    """Fill `general_rules[start:end]` with indices into `rules`. Add the non-redundant rules to `trie`."""
    for rule in range(start, end):
        if rules.has_new_consequent[rule]:
            trie.root[0] = _create_node(trie, 0)
        general_rules[rule] = _find_general_rule(rules, rule, trie, stack)
        if general_rules[rule] < 0:
            _insert_rule(rules, rule, trie)


@helper
def _find_general_rule(rules: _SortedRules, rule: int, trie: _Trie, stack: Int64Array) -> int:
    """Return the first rule in `trie` that makes `rule` redundant, or -1.

    `stack` is scratch of shape (max premise size + 1, 2): a node, and the offset of the next item to try.
    """
    general_rule, depth, confidences = -1, 0, rules.confidences
    stack[0, 0], stack[0, 1] = trie.root[0], rules.premise_starts[rule]
    while depth >= 0:
        node, offset = stack[depth, 0], stack[depth, 1]
        if offset == rules.premise_starts[rule + 1]:
            depth -= 1
            continue
        stack[depth, 1] += 1
        child = trie.slots[_find_slot(trie, _make_edge_key(node, rules.premise_items[offset]))]
        if child > trie.root[0]:
            other = trie.node_rules[child]
            if (
                other >= 0
                and confidences[other] >= confidences[rule]
                and (general_rule < 0 or other < general_rule)
            ):
                general_rule = other
            depth += 1
            stack[depth, 0], stack[depth, 1] = child, offset + 1
    return general_rule


@helper
def _insert_rule(rules: _SortedRules, rule: int, trie: _Trie) -> None:
    node = trie.root[0]
    for offset in range(rules.premise_starts[rule], rules.premise_starts[rule + 1]):
        edge_key = _make_edge_key(node, rules.premise_items[offset])
        slot = _find_slot(trie, edge_key)
        if trie.slots[slot] <= trie.root[0]:
            trie.slots[slot] = _create_node(trie, edge_key)
        node = trie.slots[slot]
    trie.node_rules[node] = rule


@helper
def _create_node(trie: _Trie, edge_key: int) -> int:
    node = trie.last_node[0] + 1
    trie.last_node[0], trie.node_edges[node], trie.node_rules[node] = node, edge_key, -1
    return node


@helper
def _make_edge_key(parent: int, item: int) -> int:
    return parent << 31 | item


@helper
def _find_slot(trie: _Trie, edge_key: int) -> int:
    """Return the index of the slot that has `edge_key`, or of the free slot in which to insert it."""
    slots = trie.slots
    slot = (edge_key * _HASH_MULTIPLIER >> 32) & (len(slots) - 1)
    while slots[slot] > trie.root[0] and trie.node_edges[slots[slot]] != edge_key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot
