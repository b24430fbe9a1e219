"""Generates every rule from a stored list of the frequent itemsets, when that list is short enough.

Both sides of a rule are frequent itemsets too, so their counts are looked up and no row is read. The
consequents of an itemset grow depth first. One that fails is not extended, because confidence can only fall
when an item moves from the premise to the consequent.

Reference: Agrawal and Srikant, "Fast Algorithms for Mining Association Rules", VLDB 1994, section 3.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.errors import LimitError
from assoclab.core.jit.kernel import kernel
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.items import Items
from assoclab.core.mining.itemsets.store import ItemsetStore
from assoclab.core.mining.list_table import ListTable, build_list_table, find_list
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.ordering import SortKey, argsort_stably, compute_dense_ranks
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.mining.rules.collector import check_rule_limit
from assoclab.core.mining.rules.constraints import RuleConstraints, meets_min_lift, meets_min_metric
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.search.driver import ItemsetSearch, WorkTracker
from assoclab.core.mining.search.state import EMIT_ALL, NodeBatch
from assoclab.core.progress import Progress

MAX_STORED_ITEMSETS = 2_000_000
_RULES_PER_CALL = 1 << 16
# With this, a scaled confidence and the index of a rule fit in 63 bits.
_MAX_SCALED_COUNT = 1_000_000
# The cost of trying one consequent, in units of one intersected word.
_STEP_COST = 16

# The fields of the cursor of `_generate_rules`.
_ITEMSET = 0  # The index of the current itemset.
_MASK = 1  # Bit i is set if the itemset's i-th item is in the consequent that is being extended.
_HASH = 2  # The hash of that consequent.
_SIZE = 3  # Its number of items.
_OFFSET = 4  # The offset in the itemset of the next item to add to it.
_OUTPUT_COUNT = 5  # The number of rules that the last call wrote.


class GeneratedRules(NamedTuple):
    itemsets: Itemsets
    rules: Rules


def generate_all_rules(
    items: Items, min_count: int, query: RuleQuery, progress: Progress
) -> GeneratedRules | None:
    """Return the frequent itemsets, and all rules that meet `query` in the order of `find_top_rules`.

    `query` must rank by confidence, with no limit on the number of rules. Return None if branch and bound
    is the better method: `query` constrains the items of a side, or there are too many itemsets to store.
    """
    assert query.metric is Metric.CONFIDENCE
    if query.premise or query.consequent or query.excluded_from_premise or query.excluded_from_consequent:
        return None
    tracker = WorkTracker(progress, "Finding itemsets")
    if (itemsets := _list_itemsets(items, min_count, query.max_size, tracker)) is None:
        return None
    members, counts, row_count = itemsets.members, itemsets.counts, len(items.data)
    table = build_list_table(members.starts, members.flat, progress)
    if table.collision_count[0]:
        return None

    tracker.status_text = "Finding rules"
    constraints, cursor = RuleConstraints.from_query(query, len(items)), np.zeros(_OUTPUT_COUNT + 1, np.int64)
    output, batches, rule_count = np.empty((3, _RULES_PER_CALL), np.int32), [np.zeros((3, 0), np.int32)], 0
    while cursor[_ITEMSET] < len(members):
        generate, budget = tracker.select_kernel(_generate_rules, _STEP_COST * len(members.flat))
        tracker.work_done += int(generate(table, counts, row_count, constraints, cursor, output, budget))
        tracker.report_progress(int(cursor[_ITEMSET]) / len(members))
        batches.append(output[:, : cursor[_OUTPUT_COUNT]].copy())
        check_rule_limit(rule_count := rule_count + int(cursor[_OUTPUT_COUNT]), int(members.sizes[-1]))

    unions, premises, consequents = np.concatenate(batches, axis=1)
    support_counts, premise_counts = counts.take(unions), counts.take(premises)
    keys = _iter_sort_keys(support_counts, premise_counts, progress)
    if query.max_consequent_size != 1:
        # The rules are in the order of their itemsets, but the consequents of each are in depth-first order.
        keys = chain(keys, [(unions, len(members)), (consequents, int(consequents.max(initial=0)))])
    order = argsort_stably(list(keys), rule_count, progress)
    premises, consequents = premises.take(order), consequents.take(order)
    rules = Rules(
        items,
        members.take_repeated(premises, progress),
        members.take_repeated(consequents, progress),
        premise_counts.take(order),
        counts.take(consequents),
        support_counts.take(order),
    )
    return GeneratedRules(itemsets, rules)


def _iter_sort_keys(
    support_counts: Int64Array, premise_counts: Int64Array, progress: Progress
) -> Iterator[SortKey]:
    """Yield the keys that sort rules by descending confidence, and then by descending support count."""
    confidences, max_count = support_counts / premise_counts, int(premise_counts.max(initial=0))
    if max_count <= _MAX_SCALED_COUNT:
        # Different confidences are at least 1 / max_count**2 apart, so scaling keeps them distinct.
        scale = 2 * max_count**2
        confidences *= scale
        ranks = confidences.astype(np.int64)
        yield np.subtract(scale, ranks, out=ranks), scale
    else:
        yield compute_dense_ranks(-confidences, progress), len(confidences)
    yield max_count - support_counts, max_count


def _list_itemsets(
    items: Items, min_count: int, max_size: int | None, tracker: WorkTracker
) -> Itemsets | None:
    """Return the frequent itemsets, or None as soon as the search has passed MAX_STORED_ITEMSETS of them."""
    store, batch_totals = ItemsetStore(items, tracker, max_size), list[float]()

    def add_nodes(nodes: NodeBatch) -> None:
        # A node stands for its prefix with each subset of its perfect extensions.
        batch_totals.append(float(np.exp2(np.minimum(nodes.sizes - nodes.prefix_sizes, 64)).sum()))
        if sum(batch_totals) > MAX_STORED_ITEMSETS:
            raise LimitError(f"There are more than MAX_STORED_ITEMSETS={MAX_STORED_ITEMSETS} itemsets.")
        store.add_all_itemsets(nodes)

    index = TransactionIndex(items, min_count, tracker.progress)
    try:
        ItemsetSearch(index, min_count, EMIT_ALL, tracker, max_size).visit_nodes(lambda: add_nodes)
    except LimitError:
        return None
    return store.pop_sorted_itemsets()


@kernel
def _generate_rules(
    table: ListTable,
    counts: Int64Array,
    row_count: int,
    constraints: RuleConstraints,
    cursor: Int64Array,
    output: Int32Array,
    budget: int,
) -> int:
    """Resume from `cursor` for about `budget` units of work, or until `output` is full. Return the work done.

    A column of `output` is one rule: the indices of its itemset, its premise and its consequent.
    """
    itemset, mask, consequent_hash = cursor[_ITEMSET], cursor[_MASK], cursor[_HASH]
    consequent_size, offset, output_count, work = cursor[_SIZE], cursor[_OFFSET], 0, 0
    while itemset < len(counts) and output_count < output.shape[1] and work < budget:
        work += _STEP_COST
        start = table.starts[itemset]
        size = table.starts[itemset + 1] - start
        if offset < size and size > 1:
            extended_hash = consequent_hash ^ table.item_hashes[table.flat[start + offset]]
            premise = find_list(table, table.hashes[itemset] ^ extended_hash)
            if meets_min_metric(constraints, counts[itemset] / counts[premise]):
                consequent = find_list(table, extended_hash)
                if meets_min_lift(
                    constraints, row_count, counts[premise], counts[consequent], counts[itemset]
                ):
                    output[0, output_count], output[1, output_count] = itemset, premise
                    output[2, output_count] = consequent
                    output_count += 1
                if consequent_size + 1 < min(constraints.max_consequent_size, size - 1):
                    mask, consequent_hash = mask | 1 << offset, extended_hash
                    consequent_size += 1
            offset += 1
        elif mask:
            # Backtrack: remove the last item of the consequent, and continue after it.
            while not mask >> (offset - 1) & 1:
                offset -= 1
            mask ^= 1 << (offset - 1)
            consequent_hash ^= table.item_hashes[table.flat[start + offset - 1]]
            consequent_size -= 1
        else:
            itemset, offset = itemset + 1, 0
    cursor[_ITEMSET], cursor[_MASK], cursor[_HASH] = itemset, mask, consequent_hash
    cursor[_SIZE], cursor[_OFFSET], cursor[_OUTPUT_COUNT] = consequent_size, offset, output_count
    return work
