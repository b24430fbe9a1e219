"""The frequent items of a small dataset with their tidsets, and the limits of a trace."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assoclab.core.errors import LimitError
from assoclab.core.mining.items import Items

type Tidset = frozenset[int]
"""Row indices, from 0."""

MAX_ROWS = 5_000
MAX_TIDSET_ROWS = 100
"""The limit for pages that print tidsets."""
MAX_FREQUENT_ITEMS = 40
MAX_TRACE_LENGTH = 2_000
"""The most itemsets, or pairs of itemsets, that a trace records."""


@dataclass(frozen=True, eq=False)
class VerticalDatabase:
    items: Items
    min_count: int
    tidsets: dict[int, Tidset]
    """The tidset of each frequent item, in natural order of the items."""

    @classmethod
    def from_items(cls, items: Items, min_count: int, max_rows: int = MAX_ROWS) -> Self:
        """Return the items in at least `min_count` rows. Raise LimitError if the data is too large."""
        check_row_count(items, max_rows)
        frequent_items = np.flatnonzero(items.counts >= min_count).tolist()
        check_limit(len(frequent_items), MAX_FREQUENT_ITEMS, "frequent items")
        tidsets = {item: get_tidset(items, item) for item in items.sort_naturally(frequent_items)}
        return cls(items, min_count, tidsets)


def get_tidset(items: Items, item: int) -> Tidset:
    return frozenset(items.get_rows(item).tolist())


def check_row_count(items: Items, max_rows: int) -> None:
    """Raise LimitError if `items.data` has more than `max_rows` rows."""
    if len(items.data) > max_rows:
        raise LimitError(
            f"This is worked out for up to {max_rows:,} rows, and the data has {len(items.data):,}. "
            "Open a small sample, or type a few transactions, to see it."
        )


def check_limit(count: int, limit: int, plural_noun: str) -> None:
    """Raise LimitError if `count` exceeds `limit`."""
    if count > limit:
        raise LimitError(
            f"This is worked out for up to {limit:,} {plural_noun}, and here there are more. "
            "Raise the minimum count above, or use fewer attributes."
        )
