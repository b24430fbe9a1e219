"""Accumulates batches of rows in compact form, and transposes them into columns."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, IndexArray
from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.formats.arff.batches import DenseBatch, RowBatch, SparseBatch
from assoclab.core.formats.arff.values import ValueParser
from assoclab.core.progress import Progress

type _Entries = tuple[ValueArray, ValueArray, ValueArray]
"""Parallel arrays of row indices, attribute indices and values."""

# How a row is stored: in a matrix, as entries that omit zeros, or as entries that omit missing values.
_FULL, _OMITS_ZEROS, _OMITS_MISSING = range(3)
# A dense batch is stored as entries if fewer than this fraction of its values are present.
_MAX_ENTRY_DENSITY = 1 / 12
# A column is sparse if fewer than this fraction of its values differ from the fill value.
_MAX_SPARSE_COLUMN_DENSITY = 1 / 4


class RowStore:
    def __init__(self, value_parser: ValueParser) -> None:
        self.row_count = 0
        self._value_parser = value_parser
        self._is_coded = np.array([attribute.is_coded for attribute in value_parser.attributes])
        self._storage_types: list[ValueArray] = [np.empty(0, np.int8)]
        self._weights: list[tuple[IndexArray, FloatArray]] = []
        self._code_matrices: deque[ValueArray] = deque()
        self._number_matrices: deque[ValueArray] = deque()
        self._entries: deque[_Entries] = deque()

    def add_batches(self, batches: Sequence[RowBatch]) -> None:
        """Append the rows of `batches`, which come from one block, in the order of their line numbers."""
        if not batches:
            return
        line_numbers = np.sort(np.concatenate([batch.line_numbers for batch in batches]), kind="stable")
        storage_types = np.full(len(line_numbers), _OMITS_ZEROS, np.int8)
        for batch in batches:
            if (batch.weights != 1).any():
                rows = self.row_count + line_numbers.searchsorted(batch.line_numbers)
                self._weights.append((rows, batch.weights))
        if dense := [batch for batch in batches if isinstance(batch, DenseBatch)]:
            matrix: ValueArray
            if len(batches) == 1:
                rows, matrix = np.arange(len(line_numbers)), dense[0].matrix
            else:
                rows = line_numbers.searchsorted(np.concatenate([batch.line_numbers for batch in dense]))
                order = rows.argsort(kind="stable")
                rows, matrix = rows[order], np.concatenate([batch.matrix for batch in dense])[order]
            storage_types[rows] = self._add_matrix(rows, matrix)
        if sparse := [batch for batch in batches if isinstance(batch, SparseBatch)]:
            rows = np.concatenate(
                [line_numbers.searchsorted(batch.line_numbers).repeat(batch.entry_counts) for batch in sparse]
            )
            order = rows.argsort(kind="stable")
            attribute_indices = np.concatenate([batch.attribute_indices for batch in sparse])
            values = np.concatenate([batch.values for batch in sparse])
            self._add_entries(rows[order], attribute_indices[order], values[order])
        self._storage_types.append(storage_types)
        self.row_count += len(line_numbers)

    def _add_matrix(self, rows: IndexArray, matrix: ValueArray) -> int:
        """Store `matrix`, whose `rows` are indices within the block. Return its storage type."""
        has_codes = matrix.dtype.kind == "i"
        is_present = matrix != MISSING if has_codes else matrix == matrix
        if np.count_nonzero(is_present) < matrix.size * _MAX_ENTRY_DENSITY:
            matrix_rows, attribute_indices = np.divmod(np.flatnonzero(is_present), matrix.shape[1])
            self._add_entries(rows[matrix_rows], attribute_indices, matrix[matrix_rows, attribute_indices])
            return _OMITS_MISSING
        # fmax replaces NaN with MISSING. The negative bound selects the smallest signed type.
        codes = matrix if self._is_coded.all() else matrix[:, self._is_coded]
        codes = codes if has_codes else np.fmax(codes, MISSING)
        self._code_matrices.append(codes.astype(np.min_scalar_type(-int(codes.max(initial=0)) - 2)))
        self._number_matrices.append(matrix[:, ~self._is_coded])
        return _FULL

    def _add_entries(self, rows: IndexArray, attribute_indices: IndexArray, values: FloatArray) -> None:
        compact_indices = attribute_indices.astype(np.min_scalar_type(len(self._is_coded)))
        values = np.where(self._is_coded[attribute_indices], np.fmax(values, MISSING), values)
        self._entries.append(((self.row_count + rows).astype(np.int32), compact_indices, values))

    def build_weights(self) -> FloatArray | None:
        """Return the weight of each row, or None if all are 1."""
        if not self._weights:
            return None
        weights = np.ones(self.row_count)
        for rows, values in self._weights:
            weights[rows] = values
        return weights

    def pop_columns(self, progress: Progress) -> Iterator[Column]:
        """Yield the column of each attribute. The stored rows are released, to limit peak memory."""
        row_count, attribute_count = self.row_count, len(self._is_coded)
        storage_types = np.concatenate(self._storage_types)
        full_rows, omits_zeros = np.flatnonzero(storage_types == _FULL), storage_types == _OMITS_ZEROS
        any_omits_zeros, all_omit_zeros = omits_zeros.any(), omits_zeros.all()
        has_uniform_fill = not len(full_rows) and any_omits_zeros == all_omit_zeros
        coded_count = int(self._is_coded.sum())
        code_columns = iter(_transpose_matrices(self._code_matrices, coded_count, progress))
        number_columns = iter(
            _transpose_matrices(self._number_matrices, attribute_count - coded_count, progress)
        )
        entries = _group_entries_by_attribute(self._entries, attribute_count, progress)
        for attribute, codes_by_text, (entry_rows, entry_values) in zip(
            self._value_parser.attributes, self._value_parser.codes_by_text, entries, strict=True
        ):
            progress.raise_if_cancelled()
            full_values = next(code_columns if attribute.is_coded else number_columns)
            if attribute.type == "string":
                array = np.full(row_count, MISSING, np.int32)
                array[full_rows], array[entry_rows] = full_values, entry_values
                is_omitted = omits_zeros.copy()
                is_omitted[entry_rows] = False
                yield _build_string_column(attribute, array, is_omitted, codes_by_text, progress)
                continue
            missing = MISSING if attribute.is_coded else np.nan
            zero = missing if attribute.type == "nominal" and not attribute.labels else 0
            if len(full_rows) == row_count:
                # Copy the codes, so that one dense column does not keep the whole matrix alive.
                array = full_values.copy() if attribute.is_coded else full_values
            elif has_uniform_fill and len(entry_rows) < row_count * _MAX_SPARSE_COLUMN_DENSITY:
                fill = zero if all_omit_zeros else missing
                yield Column.from_sparse(attribute, row_count, entry_rows, entry_values, fill)
                continue
            else:
                array = np.full(row_count, missing, np.int32 if attribute.is_coded else np.float64)
                array[omits_zeros], array[full_rows], array[entry_rows] = zero, full_values, entry_values
            yield _build_column(attribute, array, any_omits_zeros)


def _build_column(attribute: Attribute, array: ValueArray, has_sparse_rows: bool) -> Column:
    """Return a sparse column if `array` is a rare item, or is mostly 0 in a file that `has_sparse_rows`."""
    fills = [MISSING] if len(attribute.labels) == 1 else []
    if has_sparse_rows:
        fills.append(0)
    for fill in fills:
        differs = array != fill
        if np.count_nonzero(differs) < len(array) * _MAX_SPARSE_COLUMN_DENSITY:
            rows = np.flatnonzero(differs)
            return Column.from_sparse(attribute, len(array), rows, array[rows], fill)
    return Column.from_dense(attribute, array)


def _build_string_column(
    attribute: Attribute,
    codes: ValueArray,
    is_omitted: BoolArray,
    codes_by_text: dict[str, int],
    progress: Progress,
) -> Column:
    """Return a column whose texts are in order of first appearance, without those of the bad rows."""
    # The last element of each of these arrays belongs to the code MISSING.
    first_rows = np.full(len(codes_by_text) + 1, len(codes))
    new_codes = np.full(len(codes_by_text) + 1, MISSING, np.int32)
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    used_codes = np.flatnonzero(first_rows[:-1] < len(codes))
    used_codes = used_codes[first_rows[used_codes].argsort(kind="stable")]
    new_codes[used_codes] = np.arange(len(used_codes))
    codes = new_codes[codes]
    # As in WEKA, a string that a sparse row omits is the first one in the file.
    codes[is_omitted] = 0 if len(used_codes) else MISSING
    texts = list(iter_cancellable(codes_by_text, progress))
    return Column.from_dense(
        attribute, codes, [texts[code] for code in iter_cancellable(used_codes, progress)]
    )


def _transpose_matrices(matrices: deque[ValueArray], column_count: int, progress: Progress) -> ValueArray:
    """Empty `matrices` into one array of shape (`column_count`, total row count)."""
    dtypes = (matrix.dtype for matrix in matrices)
    common_dtype = max(dtypes, key=lambda dtype: dtype.itemsize, default=np.dtype(np.int8))
    columns, start = np.empty((column_count, sum(map(len, matrices))), common_dtype), 0
    while matrices:
        progress.raise_if_cancelled()
        matrix = matrices.popleft()
        columns[:, start : start + len(matrix)] = matrix.T
        start += len(matrix)
    return columns


def _group_entries_by_attribute(
    blocks: deque[_Entries], attribute_count: int, progress: Progress
) -> Iterator[tuple[ValueArray, ValueArray]]:
    """Empty `blocks`, and yield (row indices, values) for each attribute.

    This is a counting sort that takes one block at a time, so that it can be cancelled.
    """
    counts = np.zeros(attribute_count, np.intp)
    for _, attribute_indices, _ in blocks:
        progress.raise_if_cancelled()
        counts += np.bincount(attribute_indices, minlength=attribute_count)
    ends = counts.cumsum()
    next_offsets = ends - counts
    sorted_rows, sorted_values = np.empty(ends[-1], np.int32), np.empty(ends[-1])
    while blocks:
        progress.raise_if_cancelled()
        rows, attribute_indices, values = blocks.popleft()
        order = attribute_indices.argsort(kind="stable")
        block_counts = np.bincount(attribute_indices, minlength=attribute_count)
        block_starts = block_counts.cumsum() - block_counts
        offsets = (next_offsets - block_starts).repeat(block_counts) + np.arange(len(order))
        sorted_rows[offsets], sorted_values[offsets] = rows[order], values[order]
        next_offsets += block_counts
    for start, end in zip((ends - counts).tolist(), ends.tolist(), strict=True):
        yield sorted_rows[start:end], sorted_values[start:end]
