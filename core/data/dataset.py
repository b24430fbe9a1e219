"""The immutable data set. A derived data set shares the columns that it does not change."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, override

import numpy as np

from assoclab.core.array_types import FloatArray, IndexArray
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.gather import gather_numbers
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    relation: str
    columns: tuple[Column, ...]
    size: int
    weights: FloatArray | None = None
    """None when every weight is 1."""
    row_ids: Column | None = None
    """A string column with the transaction id of each row, if the file had ids. It is not an attribute."""

    def __len__(self) -> int:
        return self.size

    @override
    def __repr__(self) -> str:
        return f"<Dataset {self.relation!r}: {self.size} instances, {len(self.columns)} attributes>"

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self.columns)

    @cached_property
    def indices_by_name(self) -> dict[str, int]:
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    def get_attribute_index(self, name: str) -> int:
        """Return the index of the attribute called `name`, or raise DataError."""
        if name not in self.indices_by_name:
            raise DataError(f"There is no attribute named '{name}'.")
        return self.indices_by_name[name]

    def values(self, name: str) -> list[Any]:
        """Return the labels, texts or floats of the attribute called `name`. A missing value is None."""
        return self.columns[self.get_attribute_index(name)].to_list()

    @property
    def sum_of_weights(self) -> float:
        return float(self.size if self.weights is None else self.weights.sum())

    def with_columns(self, columns: Iterable[Column]) -> Self:
        return replace(self, columns=tuple(columns))

    def take_rows(self, rows: RowIndices, progress: Progress | None = None) -> Self:
        """Return a data set with the rows at the indices `rows`, in that order. An index may repeat."""
        numeric_count = sum(column.rows is None and not column.attribute.is_coded for column in self.columns)
        # One large allocation is twice as fast as one for each column.
        buffers = iter(np.empty((numeric_count, len(rows))))
        selector = _RowSelector(
            np.require(rows, np.intp, ["C", "W"]), self.size, buffers, progress or Progress()
        )
        weights = None if self.weights is None else self.weights[selector.rows]
        row_ids = None if self.row_ids is None else selector.select_rows(self.row_ids)
        columns = tuple(map(selector.select_rows, self.columns))
        return replace(self, columns=columns, size=len(rows), weights=weights, row_ids=row_ids)


@dataclass
class _RowSelector:
    """Selects `rows` from columns. For a sparse column, the cost is proportional to its stored values."""

    rows: IndexArray
    source_row_count: int
    buffers: Iterator[FloatArray]
    """An uninitialised output array for each dense column of numbers."""
    progress: Progress

    @cached_property
    def _copy_counts(self) -> IndexArray:
        """The number of times that each source row is selected."""
        return np.bincount(self.rows, minlength=self.source_row_count)

    @cached_property
    def _copy_offsets(self) -> IndexArray:
        """For each source row, the offset of its first copy in `_output_rows`."""
        return np.cumsum(self._copy_counts) - self._copy_counts

    @cached_property
    def _output_rows(self) -> IndexArray:
        """The output row indices, sorted by their source row."""
        return np.argsort(self.rows, kind="stable")

    @cached_property
    def _subset_indices(self) -> RowIndices | None:
        """The output index of each source row, or -1. None unless `rows` is strictly ascending."""
        if (np.diff(self.rows) <= 0).any():
            return None
        indices = np.full(self.source_row_count, -1, np.int32)
        indices[self.rows] = np.arange(len(self.rows))
        return indices

    def select_rows(self, column: Column) -> Column:
        self.progress.raise_if_cancelled()
        if column.rows is None and column.attribute.is_coded:
            return Column.from_dense(column.attribute, column.stored_values.take(self.rows), column.texts)
        if column.rows is None:
            gather_numbers(column.stored_values, self.rows, numbers := next(self.buffers), self.progress)
            return Column.from_dense(column.attribute, numbers)
        rows, stored_indices = self._map_sparse_rows(column.rows)
        values = column.stored_values.take(stored_indices)
        return Column.from_sparse(column.attribute, len(self.rows), rows, values, column.fill, column.texts)

    def _map_sparse_rows(self, source_rows: RowIndices) -> tuple[RowIndices, RowIndices]:
        """Return the ascending output rows that copy any of `source_rows`, and each one's index in those."""
        if self._subset_indices is not None:
            rows = self._subset_indices.take(source_rows)
            stored_indices = np.flatnonzero(rows >= 0)
            return rows.take(stored_indices), stored_indices
        copy_counts = self._copy_counts[source_rows]
        stored_indices = np.arange(len(copy_counts)).repeat(copy_counts)
        copy_indices = np.arange(len(stored_indices)) - (copy_counts.cumsum() - copy_counts)[stored_indices]
        output_rows = self._output_rows[self._copy_offsets[source_rows[stored_indices]] + copy_indices]
        order = output_rows.argsort(kind="stable")
        return output_rows[order], stored_indices[order]
