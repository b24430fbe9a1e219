"""Formats the rows of a data set as ARFF lines, in blocks of bounded size."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, IndexArray
from assoclab.core.data.column import MISSING, Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.formats.arff.formatter import ValueFormatter, format_numbers
from assoclab.core.progress import Progress

# Copying from the columns has a fixed cost per column, so it is done in large steps.
_CELLS_PER_COPY = 2_000_000
# Formatting holds the GIL, so it is done in small steps. A run of omitted cells costs much less.
_CELLS_PER_BLOCK = 20_000
_OMITTED_CELLS_PER_BLOCK = 2_000_000
# Sparse rows are written if fewer than this fraction of the cells are not 0.
_MAX_SPARSE_DENSITY = 1 / 4
# Missing values are written in runs if fewer than this fraction of the cells are present.
_MAX_MOSTLY_MISSING_DENSITY = 1 / 20


def iter_row_blocks(data: Dataset, progress: Progress) -> Iterator[tuple[int, str]]:
    """Yield (number of rows formatted so far, text of the next block of lines)."""
    formatter, cell_count = ValueFormatter(data.columns, progress), len(data) * len(data.columns)
    has_zero_fill = any(column.rows is not None and column.fill == 0 for column in data.columns)
    if has_zero_fill and _count_entries(data, progress, omit_zeros=True) < cell_count * _MAX_SPARSE_DENSITY:
        blocks = _iter_sparse_lines(data, formatter, progress)
    elif _count_entries(data, progress, omit_zeros=False) < cell_count * _MAX_MOSTLY_MISSING_DENSITY:
        blocks = _iter_mostly_missing_lines(data, formatter, progress)
    else:
        blocks = _iter_dense_lines(data, formatter, progress)
    row_count = 0
    for lines in blocks:
        if data.weights is not None:
            weights = format_numbers(data.weights[row_count : row_count + len(lines)])
            lines = [
                line if weight == "1" else f"{line},{{{weight}}}"
                for line, weight in zip(lines, weights, strict=True)
            ]
        row_count += len(lines)
        yield row_count, "\n".join(lines) + "\n"


def _iter_dense_lines(data: Dataset, formatter: ValueFormatter, progress: Progress) -> Iterator[list[str]]:
    attribute_count = len(data.columns)
    rows_per_copy = max(1, _CELLS_PER_COPY // attribute_count)
    rows_per_block = max(1, _CELLS_PER_BLOCK // attribute_count)
    attribute_indices = np.tile(np.arange(attribute_count), rows_per_block)
    for copy_start in range(0, len(data), rows_per_copy):
        buffer = np.empty((attribute_count, min(rows_per_copy, len(data) - copy_start)))
        for column, output in zip(data.columns, buffer, strict=True):
            progress.raise_if_cancelled()
            _copy_values(column, copy_start, output)
        for block_start in range(0, buffer.shape[1], rows_per_block):
            values = buffer[:, block_start : block_start + rows_per_block].T.ravel()
            tokens = formatter.format_values(attribute_indices[: len(values)], values)
            yield list(map(",".join, tokens.reshape(-1, attribute_count).tolist()))


def _copy_values(column: Column, start: int, output: FloatArray) -> None:
    """Fill `output` with the values of `column` from row `start` on, with NaN for a missing value."""
    if column.rows is None:
        output[:] = column.stored_values[start : start + len(output)]
    else:
        first, end = column.rows.searchsorted(np.array([start, start + len(output)], np.int32))
        output[:] = column.fill
        output[column.rows[first:end] - start] = column.stored_values[first:end]
    if column.attribute.is_coded:
        output[output == MISSING] = np.nan


def _iter_sparse_lines(data: Dataset, formatter: ValueFormatter, progress: Progress) -> Iterator[list[str]]:
    """Yield blocks of sparse rows.

    WEKA's FPGrowth treats every entry of a sparse row as present, even `?`, and every omitted value as
    absent. If FPGrowth can mine `data`, the rows that it would misread are therefore written as dense rows.
    """
    attribute_count = len(data.columns)
    label_counts = {len(attribute.labels) for attribute in data.attributes}
    is_minable = label_counts <= {1, 2}
    prefixes = np.array([f"{index} " for index in range(attribute_count)], object)
    max_rows, first_labels = _CELLS_PER_BLOCK, np.empty(0, object)
    if is_minable:
        max_rows = max(1, _OMITTED_CELLS_PER_BLOCK // 4 // attribute_count)
        first_labels = formatter.format_values(np.arange(attribute_count), np.zeros(attribute_count))
    for row_bounds, attribute_indices, values in _iter_entry_blocks(
        data, max_rows, progress, omit_zeros=True
    ):
        tokens = formatter.format_values(attribute_indices, values)
        entries, token_list, lines = (prefixes[attribute_indices] + tokens).tolist(), tokens.tolist(), []
        for start, end in row_bounds:
            if is_minable and (1 in label_counts or "?" in token_list[start:end]):
                row = first_labels.copy()
                row[attribute_indices[start:end]] = tokens[start:end]
                lines.append(",".join(row.tolist()))
            else:
                lines.append("{" + ",".join(entries[start:end]) + "}")
        yield lines


def _iter_mostly_missing_lines(
    data: Dataset, formatter: ValueFormatter, progress: Progress
) -> Iterator[list[str]]:
    """Yield blocks of dense rows for baskets, in which each run of missing values is written in one step.

    A sparse row cannot omit a missing value.
    """
    attribute_count = len(data.columns)
    max_rows = max(1, _OMITTED_CELLS_PER_BLOCK // attribute_count)
    for row_bounds, attribute_indices, values in _iter_entry_blocks(
        data, max_rows, progress, omit_zeros=False
    ):
        tokens = formatter.format_values(attribute_indices, values)
        entries = list(zip(attribute_indices.tolist(), tokens.tolist(), strict=True))
        lines = []
        for start, end in row_bounds:
            parts, next_index = [], 0
            for attribute_index, token in entries[start:end]:
                parts.append(f"{'?,' * (attribute_index - next_index)}{token},")
                next_index = attribute_index + 1
            lines.append(("".join(parts) + "?," * (attribute_count - next_index))[:-1])
        yield lines


def _iter_entry_blocks(
    data: Dataset, max_rows: int, progress: Progress, *, omit_zeros: bool
) -> Iterator[tuple[list[tuple[int, int]], IndexArray, FloatArray]]:
    """Yield the entries of up to `max_rows` rows as ((start, end) of each row, attribute indices, values).

    An entry is a value that is not 0 if `omit_zeros` is set, and otherwise a value that is not missing.
    """
    row_offsets = np.zeros(len(data) + 1, np.intp)
    for column in data.columns:
        progress.raise_if_cancelled()
        row_offsets[1:][_get_entries(column, omit_zeros)[0]] += 1
    row_offsets = row_offsets.cumsum()
    next_offsets = row_offsets[:-1].copy()
    attribute_indices, values = np.empty(row_offsets[-1], np.intp), np.empty(row_offsets[-1])
    for attribute_index, column in enumerate(data.columns):
        progress.raise_if_cancelled()
        rows, column_values = _get_entries(column, omit_zeros)
        offsets = next_offsets[rows]
        attribute_indices[offsets] = attribute_index
        values[offsets] = np.where(column.is_missing(column_values), np.nan, column_values)
        next_offsets[rows] += 1
    start_row = 0
    while start_row < len(data):
        start = row_offsets[start_row]
        end_row = min(
            int(row_offsets.searchsorted(start + _CELLS_PER_BLOCK)), start_row + max_rows, len(data)
        )
        row_bounds = list(pairwise((row_offsets[start_row : end_row + 1] - start).tolist()))
        block = slice(start, row_offsets[end_row])
        yield row_bounds, attribute_indices[block], values[block]
        start_row = end_row


def _count_entries(data: Dataset, progress: Progress, *, omit_zeros: bool) -> int:
    count = 0
    for column in data.columns:
        progress.raise_if_cancelled()
        count += int(np.count_nonzero(_is_entry(column, column.stored_values, omit_zeros)))
        if _is_entry(column, np.float64(column.fill), omit_zeros):
            count += column.size - len(column.stored_values)
    return count


def _get_entries(column: Column, omit_zeros: bool) -> tuple[IndexArray, FloatArray]:
    """Return the row indices and the values of the entries of `column`."""
    if column.rows is None or _is_entry(column, np.float64(column.fill), omit_zeros):
        array = column.to_array()
        rows = np.flatnonzero(_is_entry(column, array, omit_zeros))
        return rows, array[rows]
    mask = _is_entry(column, column.stored_values, omit_zeros)
    return column.rows[mask].astype(np.intp), column.stored_values[mask]


def _is_entry(column: Column, values: FloatArray | np.float64, omit_zeros: bool) -> BoolArray:
    if not omit_zeros:
        return ~column.is_missing(values)
    # An omitted string would be read as the first string in the file.
    return (values != 0) | (column.attribute.type == "string")
