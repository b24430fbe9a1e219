"""The rules of one itemset, from the largest premise down, with pruning by confidence.

Reference: Zaki and Meira (2014), "Data Mining and Analysis", algorithm 8.6.
"""

from itertools import combinations
from typing import NamedTuple

from assoclab.core.analysis.condensed import SupportBounds
from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.errors import LimitError
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

MAX_RULE_ITEMS = 8


class PremiseTest(NamedTuple):
    premise: Itemset
    premise_count: int
    passed: bool
    pruned_premises: tuple[Itemset, ...]
    """The subsets of `premise` that its failure removes, less those that an earlier failure removed."""


def list_premises(items: Items, itemset: Itemset) -> list[Itemset]:
    """Return the non-empty proper subsets of `itemset`, by descending size and then in natural order."""
    members = items.sort_naturally(itemset)
    return [premise for size in range(len(members) - 1, 0, -1) for premise in combinations(members, size)]


def trace_itemset_rules(
    items: Items, itemset: Itemset, min_confidence: float, progress: Progress
) -> list[PremiseTest]:
    """Return the test of each premise that is not pruned. Raise LimitError if `itemset` is too large."""
    if len(itemset) > MAX_RULE_ITEMS:
        raise LimitError(f"This is worked out for up to {MAX_RULE_ITEMS} items. Choose fewer.")
    bounds = SupportBounds.from_itemset(items, itemset, progress)
    counts = {
        frozenset(bounds.get_items(mask)): count for mask, count in enumerate(bounds.subset_counts.tolist())
    }
    support_count, pending, tests = counts[frozenset(itemset)], list_premises(items, itemset), []
    while pending:
        premise = pending.pop(0)
        premise_count = counts[frozenset(premise)]
        passed = premise_count > 0 and support_count / premise_count >= min_confidence
        pruned = () if passed else tuple(filter(set(premise).issuperset, pending))
        pending = [other for other in pending if other not in pruned]
        tests.append(PremiseTest(premise, premise_count, passed, pruned))
    return tests
