"""Eclat, and the maximal itemsets that post-processing selects from its result.

References:
    Zaki (2000), "Scalable Algorithms for Association Mining".
    Zaki and Meira (2014), "Data Mining and Analysis", chapters 8 and 9.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.explain.traces.database import MAX_TRACE_LENGTH, Tidset, VerticalDatabase, check_limit


class TidsetPair(NamedTuple):
    """An itemset, in ascending order, with the rows that contain it."""

    itemset: Itemset
    tidset: Tidset

    def join_pair(self, other: TidsetPair) -> TidsetPair:
        """Return the union of the itemsets, with the intersection of the tidsets."""
        return TidsetPair(tuple(sorted({*self.itemset, *other.itemset})), self.tidset & other.tidset)


class Intersection(NamedTuple):
    first: TidsetPair
    second: TidsetPair
    result: TidsetPair


class MaximalStep(NamedTuple):
    """The test of one frequent itemset against the list of maximal candidates."""

    itemset: Itemset
    tidset: Tidset
    superset: Itemset | None
    """A member of the list that contains `itemset`, which is then skipped."""
    removed_subsets: tuple[Itemset, ...]
    maximal_itemsets: tuple[Itemset, ...]
    """The list after this step."""


def list_single_items(database: VerticalDatabase) -> list[TidsetPair]:
    return [TidsetPair((item,), tidset) for item, tidset in database.tidsets.items()]


def trace_eclat(database: VerticalDatabase) -> list[Intersection]:
    """Return every intersection that Eclat computes, in order. Raise LimitError if there are too many."""
    steps = _iter_intersections(list_single_items(database), database.min_count)
    intersections = list(islice(steps, MAX_TRACE_LENGTH + 1))
    check_limit(len(intersections), MAX_TRACE_LENGTH, "intersections")
    return intersections


def trace_maximal(database: VerticalDatabase) -> list[MaximalStep]:
    """Return a step for each frequent itemset, in dictionary order. Raise LimitError past the limit."""
    joins = _iter_intersections(list_single_items(database), database.min_count)
    larger = (join.result for join in joins if len(join.result.tidset) >= database.min_count)
    pairs = list_single_items(database) + list(islice(larger, MAX_TRACE_LENGTH))
    check_limit(len(pairs), MAX_TRACE_LENGTH, "frequent itemsets")
    ranks = {item: rank for rank, item in enumerate(database.tidsets)}
    steps = []
    maximal: tuple[Itemset, ...] = ()
    for itemset, tidset in sorted(pairs, key=lambda pair: sorted(ranks[item] for item in pair.itemset)):
        members = set(itemset)
        superset = next(filter(members.issubset, maximal), None)
        subsets = tuple(filter(members.issuperset, maximal))
        if superset is None:
            maximal = (*(other for other in maximal if other not in subsets), itemset)
        steps.append(MaximalStep(itemset, tidset, superset, subsets, maximal))
    return steps


def _iter_intersections(prefix_class: Sequence[TidsetPair], min_count: int) -> Iterator[Intersection]:
    """Join each member of `prefix_class` with the later ones, and recurse on the frequent results."""
    for index, first in enumerate(prefix_class):
        joins = [Intersection(first, second, first.join_pair(second)) for second in prefix_class[index + 1 :]]
        yield from joins
        frequent_results = [join.result for join in joins if len(join.result.tidset) >= min_count]
        yield from _iter_intersections(frequent_results, min_count)
