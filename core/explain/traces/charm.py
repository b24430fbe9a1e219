"""Charm, which finds the closed itemsets by comparing tidsets.

Reference: Zaki and Hsiao (2002), "CHARM: An Efficient Algorithm for Closed Itemset Mining".
"""

import enum
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from assoclab.core.explain.traces.database import MAX_TRACE_LENGTH, Tidset, VerticalDatabase, check_limit
from assoclab.core.explain.traces.eclat import TidsetPair, list_single_items


class CharmAction(enum.Enum):
    INFREQUENT = enum.auto()
    MERGE = enum.auto()  # the tidsets are equal
    EXTEND = enum.auto()  # the first tidset is a proper subset of the second
    BRANCH = enum.auto()  # neither tidset contains the other
    CLOSED = enum.auto()
    SUBSUMED = enum.auto()  # an earlier closed itemset has the same tidset


class CharmStep(NamedTuple):
    action: CharmAction
    first: TidsetPair
    second: TidsetPair
    """The itemset that `first` is compared with. For CLOSED and SUBSUMED, the closure of `first`."""


def sort_by_count(pairs: Sequence[TidsetPair]) -> list[TidsetPair]:
    """Return `pairs` by ascending count, so that no tidset is a proper superset of a later one."""
    return sorted(pairs, key=lambda pair: len(pair.tidset))


def trace_charm(database: VerticalDatabase) -> list[CharmStep]:
    """Return the steps of Charm. Raise LimitError if there are too many."""
    steps = list(
        islice(_iter_steps(list_single_items(database), database.min_count, {}), MAX_TRACE_LENGTH + 1)
    )
    check_limit(len(steps), MAX_TRACE_LENGTH, "steps")
    return steps


def _iter_steps(
    prefix_class: Sequence[TidsetPair], min_count: int, closed: dict[Tidset, TidsetPair]
) -> Iterator[CharmStep]:
    """Yield the steps for `prefix_class` and its branches, and add their closed itemsets to `closed`."""
    pending = sort_by_count(prefix_class)
    while pending:
        first, branch_partners = pending.pop(0), []
        for second in list(pending):
            action = _compare_tidsets(first.tidset, second.tidset, min_count)
            yield CharmStep(action, first, second)
            if action in (CharmAction.MERGE, CharmAction.EXTEND):
                first = first.join_pair(second)
            if action is CharmAction.MERGE:
                pending.remove(second)
            if action is CharmAction.BRANCH:
                branch_partners.append(second)
        # The branches are joined only now, so that they have every item by which `first` was extended.
        yield from _iter_steps([first.join_pair(second) for second in branch_partners], min_count, closed)
        closure = closed.setdefault(first.tidset, first)
        yield CharmStep(CharmAction.CLOSED if closure is first else CharmAction.SUBSUMED, first, closure)


def _compare_tidsets(first: Tidset, second: Tidset, min_count: int) -> CharmAction:
    if len(first & second) < min_count:
        return CharmAction.INFREQUENT
    if first == second:
        return CharmAction.MERGE
    return CharmAction.EXTEND if first < second else CharmAction.BRANCH
