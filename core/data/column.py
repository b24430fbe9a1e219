"""The values of one attribute, stored densely or sparsely."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assoclab.core.data.attribute import Attribute
lazy from assoclab.core.java.dates import format_date

MISSING = -1
"""The code of a missing nominal or string value. A missing number or date is NaN."""

type ValueArray = NDArray[Any]
"""Integer codes or float64 numbers, depending on the attribute."""
type RowIndices = NDArray[np.integer[Any]]

# np.bincount first widens every code to 8 bytes, which costs more than this many comparisons.
_MAX_LABELS_FOR_COMPARISON = 12


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    """An attribute and its values: codes for labels and strings, floats for numbers, UTC epoch milliseconds
    for dates.

    Create one with `from_dense` or `from_sparse`, which take ownership of the arrays and make them
    read-only.
    """

    attribute: Attribute
    size: int
    stored_values: ValueArray
    rows: NDArray[np.int32] | None = None
    """In a sparse column, the ascending row indices of `stored_values`. None in a dense column."""
    fill: float = MISSING
    """In a sparse column, the value of all other rows. No stored value equals it."""
    texts: tuple[str, ...] = ()
    """The text of each code: the labels, or the distinct values of a string attribute."""

    @classmethod
    def from_dense(cls, attribute: Attribute, values: ArrayLike, texts: Sequence[str] = ()) -> Self:
        """Return a column with one of `values` per row. Only a string attribute needs `texts`."""
        texts = attribute.labels or tuple(texts)
        stored = _to_read_only(values, _select_dtype(attribute, texts))
        return cls(attribute, len(stored), stored, texts=texts)

    @classmethod
    def from_sparse(
        cls,
        attribute: Attribute,
        size: int,
        rows: ArrayLike,
        values: ArrayLike,
        fill: float = MISSING,
        texts: Sequence[str] = (),
    ) -> Self:
        """Return a column of `size` rows: `values` at the ascending indices `rows`, and `fill` elsewhere."""
        texts = attribute.labels or tuple(texts)
        rows, values = np.asarray(rows), np.asarray(values)
        is_fill = np.isnan(values) if fill != fill else values == fill
        if np.count_nonzero(is_fill):
            rows, values = rows[~is_fill], values[~is_fill]
        stored = _to_read_only(values, _select_dtype(attribute, texts))
        return cls(attribute, size, stored, _to_read_only(rows, np.int32), fill, texts)

    def to_array(self) -> ValueArray:
        """Return the value of every row. A sparse column allocates a new array on each call."""
        if self.rows is None:
            return self.stored_values
        values = np.full(self.size, self.fill, self.stored_values.dtype)
        values[self.rows] = self.stored_values
        return values

    def get_value(self, row: int) -> float:
        if self.rows is None:
            return self.stored_values[row].item()
        index = self.rows.searchsorted(np.int32(row))
        is_stored = index < len(self.rows) and self.rows[index] == row
        return self.stored_values[index].item() if is_stored else self.fill

    def is_missing(self, values: Any) -> Any:
        """Return whether `values`, a scalar or an array, are missing in this column's representation."""
        return values == MISSING if self.attribute.is_coded else np.isnan(values)

    def count_missing(self) -> int:
        unstored_count = self.size - len(self.stored_values) if self.is_missing(self.fill) else 0
        return int(np.count_nonzero(self.is_missing(self.stored_values))) + unstored_count

    def count_labels(self) -> list[int]:
        """Return the number of rows that have each code."""
        label_count = len(self.texts)
        if self.rows is not None and label_count == 1 and self.fill == MISSING:
            return [len(self.rows)]
        if label_count <= _MAX_LABELS_FOR_COMPARISON:
            counts = [int(np.count_nonzero(self.stored_values == code)) for code in range(label_count)]
        else:
            # Adding 1 moves MISSING to bin 0.
            bins = np.bincount(self.stored_values.astype(np.intp) + 1, minlength=label_count + 1)
            counts = bins[1:].tolist()
        if self.rows is not None and self.fill != MISSING:
            counts[int(self.fill)] = self.size - len(self.stored_values)
        return counts

    def find_rows(self, code: int) -> RowIndices:
        """Return the ascending indices of the rows that have `code`."""
        if self.rows is None or code == self.fill:
            return np.flatnonzero(self.to_array() == code)
        if len(self.texts) == 1 and self.fill == MISSING:
            return self.rows
        return self.rows[self.stored_values == code]

    def map_values(self, attribute: Attribute, function: Callable[[ValueArray], ArrayLike]) -> Column:
        """Return a column of `attribute` with `function` applied element-wise. Sparse stays sparse."""
        texts = self.texts if attribute.type == "string" else ()
        if self.rows is None:
            return Column.from_dense(attribute, function(self.stored_values), texts)
        fill = np.asarray(function(np.array([self.fill], self.stored_values.dtype)))[0]
        fill = int(fill) if attribute.is_coded else float(fill)
        return Column.from_sparse(attribute, self.size, self.rows, function(self.stored_values), fill, texts)

    def with_attribute(self, attribute: Attribute) -> Self:
        """Return the same stored values under `attribute`, whose name or label texts may differ."""
        return replace(self, attribute=attribute, texts=attribute.labels or self.texts)

    def decode_value(self, value: float) -> str | float | None:
        """Return the label, string, formatted date or number for the stored `value`, or None if missing."""
        if self.is_missing(value):
            return None
        if self.attribute.type == "date":
            return format_date(value, self.attribute.date_format)
        return self.texts[int(value)] if self.attribute.is_coded else float(value)

    def to_list(self) -> list[Any]:
        """Return `decode_value` of every row."""
        if self.attribute.is_coded:
            return np.array([*self.texts, None], object)[self.to_array()].tolist()
        if self.attribute.type == "numeric":
            return np.where(np.isnan(self.to_array()), np.array(None), self.to_array()).tolist()
        return [self.decode_value(value) for value in self.to_array().tolist()]


def _select_dtype(attribute: Attribute, texts: Sequence[str]) -> type:
    if not attribute.is_coded:
        return np.float64
    return np.int8 if len(texts) < 2**7 else np.int16 if len(texts) < 2**15 else np.int32


def _to_read_only(values: ArrayLike, dtype: type) -> ValueArray:
    array: ValueArray = np.ascontiguousarray(values, dtype)
    array.flags.writeable = False
    return array
