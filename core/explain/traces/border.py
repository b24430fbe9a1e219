"""The infrequent itemsets just beyond the frequent ones.

Reference: Mannila and Toivonen (1997), "Levelwise Search and Borders of Theories in Knowledge Discovery".
"""

from collections.abc import Collection, Iterable
from itertools import combinations

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.mining.items import Items


def find_negative_border(
    items: Items, frequent: Collection[Itemset], candidate_items: Iterable[int]
) -> list[Itemset]:
    """Return the itemsets of `candidate_items` that are not `frequent`, although all their subsets are.

    An itemset with two labels of one attribute is omitted, because no row can hold it.
    """
    known = {(), *frequent}
    extensions = {tuple(sorted({*itemset, item})) for item in candidate_items for itemset in known}
    return sorted(
        itemset
        for itemset in extensions - known
        if is_possible(items, itemset) and known.issuperset(combinations(itemset, len(itemset) - 1))
    )


def is_possible(items: Items, itemset: Itemset) -> bool:
    """Return whether `itemset` has at most one label of each attribute."""
    return len({int(items.attributes[item]) for item in itemset}) == len(itemset)
