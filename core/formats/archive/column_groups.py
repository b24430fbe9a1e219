"""Stores many similar sparse columns as one object. Basket data has tens of thousands of them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column, ValueArray


@dataclass(frozen=True, eq=False)
class ColumnGroup:
    """Sparse columns that differ only in their names and arrays, which are concatenated."""

    template: Column
    """A sparse column with no stored values, which has all other fields."""
    names: tuple[str, ...]
    starts: Int64Array
    """Shape (column_count + 1,). The offset of each column in `rows` and `stored_values`."""
    rows: Int32Array
    stored_values: ValueArray

    @classmethod
    def from_columns(cls, columns: Sequence[Column]) -> Self:
        """Return the group of `columns`, whose `get_group_key` is equal and not None."""
        rows = np.concatenate([column.rows for column in columns if column.rows is not None])
        values = np.concatenate([column.stored_values for column in columns])
        starts = np.cumsum([0, *(len(column.stored_values) for column in columns)], dtype=np.int64)
        template = replace(columns[0], rows=rows[:0], stored_values=values[:0])
        return cls(template, tuple(column.attribute.name for column in columns), starts, rows, values)

    @cached_property
    def columns(self) -> list[Column]:
        template, shared = self.template, self.template.attribute
        return [
            Column(
                Attribute(name, shared.type, shared.labels, shared.date_format, shared.weight),
                template.size,
                self.stored_values[start:stop],
                self.rows[start:stop],
                template.fill,
                template.texts,
            )
            for name, (start, stop) in zip(self.names, pairwise(self.starts.tolist()), strict=True)
        ]


def get_group_key(column: Column) -> Hashable:
    """Return a value that is equal for columns that can share a group, or None if `column` cannot."""
    attribute = column.attribute
    if column.rows is None or attribute.type == "string":
        return None
    # `fill` is text, so that NaN equals NaN.
    storage = column.size, str(column.fill), column.stored_values.dtype
    return attribute.type, attribute.labels, attribute.date_format, attribute.weight, storage
