"""A data set that is being edited.

A draft consists of the original columns, the order of the rows, and the edited cells. An edit therefore
copies no column, and all earlier drafts can be retained for Undo. `Draft.to_dataset` applies the edits.
"""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.cell_text import format_value, get_missing_value, parse_value, validate_attribute
from assoclab.core.data.column import Column, RowIndices, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress

_SORT_BATCH_SIZE = 20_000


@dataclass(frozen=True, eq=False)
class DraftColumn:
    column: Column
    """The source values. Keys from its size on belong to new rows, which start as missing."""
    edits: Mapping[int, float] = field(default_factory=dict)
    """The edited values, by row key."""

    def get_value(self, key: int) -> float:
        if key in self.edits:
            return self.edits[key]
        if key < self.column.size:
            return self.column.get_value(key)
        return get_missing_value(self.column.attribute)

    def with_texts(self, cells: Mapping[int, str]) -> Self:
        """Return a column with `cells`, which are texts by row key, parsed and set. New labels are added."""
        attribute, texts = self.column.attribute, self.column.texts
        # Look up only the entered texts, because a string attribute can have a million.
        requested_texts = {*cells.values(), *map(str.strip, cells.values())}
        known_codes = {
            texts[code]: code for code in compress(count(), map(requested_texts.__contains__, texts))
        }
        codes = defaultdict(count(len(texts)).__next__, known_codes)
        parsed_values = {key: parse_value(attribute, text, codes) for key, text in cells.items()}
        changed_values = {
            key: value
            for key, value in parsed_values.items()
            if not _is_same_value(value, self.get_value(key))
        }
        if not changed_values:
            return self
        if len(codes) > len(known_codes):
            texts += tuple(codes)[len(known_codes) :]
            attribute = replace(attribute, labels=texts) if attribute.type == "nominal" else attribute
        column = replace(self.column, attribute=attribute, texts=texts)
        return replace(self, column=column, edits={**self.edits, **changed_values})

    def to_column(self, key_count: int) -> Column:
        """Return a column with the edits applied, and with one row for each of the `key_count` keys."""
        column = self.column
        if not self.edits and key_count == column.size:
            return column
        keys, edited_values = np.fromiter(self.edits, np.intp), np.fromiter(self.edits.values(), float)
        missing_value = get_missing_value(column.attribute)
        if column.rows is None:
            values = np.full(key_count, missing_value, type(missing_value))
            values[: column.size] = column.stored_values
            values[keys] = edited_values
            return Column.from_dense(column.attribute, values, column.texts)
        new_rows = np.arange(column.size, column.size if column.is_missing(column.fill) else key_count)
        # For a duplicate row, `unique` selects the first occurrence, which is the edited value.
        rows, first_indices = np.unique(np.concatenate((keys, column.rows, new_rows)), return_index=True)
        new_values = np.full(len(new_rows), missing_value)
        stored = np.concatenate((edited_values, column.stored_values, new_values))[first_indices]
        return Column.from_sparse(column.attribute, key_count, rows, stored, column.fill, column.texts)


@dataclass(frozen=True, eq=False)
class Draft:
    """Each edit returns a new draft or raises DataError. Indices are 0-based, and refer to this draft."""

    source: Dataset
    columns: tuple[DraftColumn, ...]
    keys: NDArray[np.int32]
    """The key of each row: its index in `source`, or a higher number for a new row."""
    key_count: int

    @classmethod
    def from_dataset(cls, data: Dataset) -> Self:
        return cls(
            data, tuple(map(DraftColumn, data.columns)), np.arange(len(data), dtype=np.int32), len(data)
        )

    def __len__(self) -> int:
        return len(self.keys)

    def get_attribute(self, attribute_index: int) -> Attribute:
        return self.columns[attribute_index].column.attribute

    def get_text(self, row: int, attribute_index: int) -> str:
        draft_column = self.columns[attribute_index]
        return format_value(draft_column.column, draft_column.get_value(int(self.keys[row])))

    def with_cells(self, cells: Iterable[tuple[int, int, str]]) -> Self:
        """Set each (row, attribute index, text), adding rows as needed. Return `self` if no value changes."""
        texts_by_column: dict[int, dict[int, str]] = {}
        for row, attribute_index, text in cells:
            texts_by_column.setdefault(attribute_index, {})[row] = text
        row_count = max((max(texts) + 1 for texts in texts_by_column.values()), default=0)
        draft = self.with_new_rows(len(self), row_count - len(self)) if row_count > len(self) else self
        columns = list(self.columns)
        for attribute_index, texts in texts_by_column.items():
            keys = draft.keys[list(texts)].tolist()
            columns[attribute_index] = columns[attribute_index].with_texts(
                dict(zip(keys, texts.values(), strict=True))
            )
        return self if tuple(columns) == self.columns else replace(draft, columns=tuple(columns))

    def with_new_rows(self, before: int, row_count: int = 1) -> Self:
        """Return a draft with `row_count` empty rows inserted at the index `before`."""
        keys = np.insert(self.keys, before, np.arange(self.key_count, self.key_count + row_count))
        return replace(self, keys=keys, key_count=self.key_count + row_count)

    def without_rows(self, rows: RowIndices) -> Self:
        return replace(self, keys=np.delete(self.keys, rows))

    def sort_rows(self, attribute_index: int, progress: Progress, *, descending: bool = False) -> Self:
        """Return a draft stably sorted by one attribute. Labels sort as declared, and missing values last."""
        column = self.columns[attribute_index].to_column(self.key_count)
        values: ValueArray = column.to_array()[self.keys]
        is_missing = column.is_missing(values)
        if column.attribute.type == "string":
            values = np.append(_rank_alphabetically(column.texts, progress), 0)[values]
        order = np.lexsort((-values if descending else values, is_missing))
        return replace(self, keys=self.keys[order])

    def with_new_attribute(self, attribute: Attribute) -> Self:
        self._validate_attribute(attribute, None)
        return replace(self, columns=(*self.columns, DraftColumn(Column.from_dense(attribute, ()))))

    def with_attribute(self, attribute_index: int, attribute: Attribute) -> Self:
        """Return a draft with an attribute or its labels renamed. Codes stay, and labels may be appended."""
        self._validate_attribute(attribute, attribute_index)
        draft_column = self.columns[attribute_index]
        if attribute == draft_column.column.attribute:
            return self
        draft_column = replace(draft_column, column=draft_column.column.with_attribute(attribute))
        return replace(
            self,
            columns=(*self.columns[:attribute_index], draft_column, *self.columns[attribute_index + 1 :]),
        )

    def without_attribute(self, attribute_index: int) -> Self:
        return replace(self, columns=self.columns[:attribute_index] + self.columns[attribute_index + 1 :])

    def to_dataset(self, relation: str, progress: Progress) -> Dataset:
        """Return the edited data set, named `relation`."""
        if not self.columns:
            raise DataError("A data set needs at least one attribute.")
        if not relation.strip():
            raise DataError("The relation needs a name.")
        columns = []
        for draft_column in self.columns:
            progress.raise_if_cancelled()
            columns.append(draft_column.to_column(self.key_count))
        weights = self.source.weights
        if weights is not None:
            weights = np.append(weights, np.ones(self.key_count - len(weights)))
        row_ids = self.source.row_ids and DraftColumn(self.source.row_ids).to_column(self.key_count)
        data = Dataset(relation, tuple(columns), self.key_count, weights, row_ids)
        has_original_order = np.array_equal(self.keys, np.arange(len(data)))
        return data if has_original_order else data.take_rows(self.keys, progress)

    def _validate_attribute(self, attribute: Attribute, attribute_index: int | None) -> None:
        """Raise DataError unless `attribute` can be put at `attribute_index`, which is None for a new one."""
        other_names = (
            entry.column.attribute.name
            for index, entry in enumerate(self.columns)
            if index != attribute_index
        )
        if attribute.name in other_names:
            raise DataError(f"There is already an attribute named '{attribute.name}'.")
        has_same_labels = (
            attribute_index is not None and attribute.labels == self.get_attribute(attribute_index).labels
        )
        validate_attribute(replace(attribute, labels=()) if has_same_labels else attribute)


def _rank_alphabetically(texts: Sequence[str], progress: Progress) -> ValueArray:
    """Return the case-insensitive rank of each of `texts`.

    Short runs are sorted and then merged, because one long sort would hold the GIL and could not be
    cancelled.
    """
    folded: list[str] = []
    runs = []
    for start in range(0, len(texts), _SORT_BATCH_SIZE):
        progress.raise_if_cancelled()
        folded += map(str.casefold, texts[start : start + _SORT_BATCH_SIZE])
        runs.append(array("q", sorted(range(start, len(folded)), key=folded.__getitem__)))
    merged, ranks = heapq.merge(*runs, key=folded.__getitem__), np.empty(len(texts), np.int64)
    for start in range(0, len(texts), _SORT_BATCH_SIZE):
        progress.raise_if_cancelled()
        codes = list(islice(merged, _SORT_BATCH_SIZE))
        ranks[codes] = np.arange(start, start + len(codes))
    return ranks


def _is_same_value(first: float, second: float) -> bool:
    """Return True if the values are equal, or both NaN."""
    return first == second or (first != first and second != second)
