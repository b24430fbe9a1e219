"""Descriptions of the rows that a displayed count refers to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.rule_selection import Itemset, format_itemset
from assoclab.core.data.column import MISSING, Column, RowIndices
from assoclab.core.mining.items import Items


class RowGroup(NamedTuple):
    """The rows that have one value of an attribute."""

    attribute_index: int
    code: int
    """A label index, or MISSING."""


@dataclass(frozen=True)
class RowSet:
    """A condition on the rows of `items.data`.

    It is evaluated on demand, because a page has hundreds of counts and the user opens one.
    """

    items: Items
    required_items: Itemset = ()
    excluded_itemsets: tuple[Itemset, ...] = ()
    """A row is excluded if it contains all items of one of these."""
    group: RowGroup | None = None

    def find_rows(self) -> RowIndices:
        """Return the indices of the rows that satisfy the condition."""
        row_mask = self.items.get_row_mask(self.required_items)
        for itemset in self.excluded_itemsets:
            row_mask &= ~self.items.get_row_mask(itemset)
        if self.group:
            row_mask &= self.items.data.columns[self.group.attribute_index].to_array() == self.group.code
        return np.flatnonzero(row_mask)

    @property
    def attributes(self) -> list[int]:
        """The indices of the attributes that the condition refers to, without duplicates."""
        itemsets = self.required_items, *self.excluded_itemsets
        indices = [int(self.items.attributes[item]) for itemset in itemsets for item in itemset]
        if self.group:
            indices.append(self.group.attribute_index)
        return list(dict.fromkeys(indices))

    @property
    def title(self) -> str:
        parts = [f"with {format_itemset(self.items, self.required_items)}"] if self.required_items else []
        for itemset in self.excluded_itemsets:
            parts.append(
                f"without {'all of ' if len(itemset) > 1 else ''}{format_itemset(self.items, itemset)}"
            )
        if self.group:
            column = self.items.data.columns[self.group.attribute_index]
            parts.append(f"in the group {format_group_name(column, self.group.code)}")
        return f"Rows {'; '.join(parts)}" if parts else "All rows"


def format_group_name(column: Column, code: int) -> str:
    """Return a name for the rows in which `column` has `code`, which is a label index or MISSING."""
    name, labels = column.attribute.name, column.attribute.labels
    if len(labels) == 1:
        return f"no {name}" if code == MISSING else name
    return f"{name} missing" if code == MISSING else f"{name}={labels[code]}"
