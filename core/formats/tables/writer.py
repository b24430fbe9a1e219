"""Writes a Dataset as delimited text, in the table or the basket layout."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.boolean_labels import FALSE_LABELS, TRUE_LABELS
from assoclab.core.data.column import Column, RowIndices, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.cell_escaping import escape_cell
from assoclab.core.formats.registry import BASKET_SUFFIXES, DELIMITERS_BY_SUFFIX
from assoclab.core.formats.save_losses import list_text_losses
from assoclab.core.formats.streams import get_suffix, open_output
from assoclab.core.formats.tables.basket_notation import BASKET_LABEL_PATTERN
from assoclab.core.formats.tables.case_variants import find_case_variants
from assoclab.core.formats.tables.import_options import check_allowed_value
from assoclab.core.formats.tables.inference.header_footer import resembles_title
from assoclab.core.formats.tables.numbers import MISSING_CELLS
from assoclab.core.progress import Progress

type _TextArray = NDArray[np.object_]
type _ColumnFormatter = Callable[[ValueArray], _TextArray]
"""Converts stored values of one column to cells."""

# Whatever the reader could take for a delimiter, a quote, a comment or basket notation.
_NEEDS_QUOTES = re.compile(rf"""[,;|，、\t\r\n"'{{\[]|^[#@`]|^sep=|^{BASKET_LABEL_PATTERN}""", re.IGNORECASE)
# Not an empty cell, because the reader skips a row of empty cells.
_MISSING_CELL = "?"
_ABSENT_LABELS = {*FALSE_LABELS, *MISSING_CELLS}
_CELLS_PER_BLOCK = 20_000
_MIN_ROWS_PER_BLOCK = 32
_CELLS_PER_SORT = 2_000_000


def write_table(data: Dataset, path: Path, layout: str | None, progress: Progress) -> None:
    """Write `data` to `path` atomically. Its suffix selects the delimiter and the default `layout`."""
    format_lines = _format_basket_lines if _is_basket_layout(path, layout) else _format_table_lines
    encoder = codecs.getincrementalencoder(_select_encoding(data))()
    with open_output(path) as write_bytes:
        line_count = 0
        for lines in format_lines(data, DELIMITERS_BY_SUFFIX[get_suffix(path)], progress):
            progress.report_status("Saving", min(1, line_count / max(1, len(data))))
            write_bytes(encoder.encode("\n".join(lines) + "\n"))
            line_count += len(lines)


def list_table_losses(data: Dataset, path: Path, layout: str | None, progress: Progress) -> list[str]:
    """Return a phrase for each property of `data` that `write_table` cannot store."""
    return list_text_losses(data, _is_basket_layout(path, layout), progress)


def _is_basket_layout(path: Path, layout: str | None) -> bool:
    check_allowed_value("layout", layout, ("table", "basket"))
    return layout == "basket" or (layout is None and get_suffix(path) in BASKET_SUFFIXES)


def _select_encoding(data: Dataset) -> str:
    """Return UTF-8, with a byte order mark only if `data` has non-ASCII text.

    Excel needs the mark to read accents, but WEKA takes it for part of the first name.
    """
    is_ascii = all(
        column.attribute.name.isascii() and all(map(str.isascii, column.texts)) for column in data.columns
    )
    return "utf-8" if is_ascii else "utf-8-sig"


def _format_cell(text: str, delimiter: str, force_quotes: bool = False) -> str:
    text = escape_cell(text.replace("\0", "")) or _MISSING_CELL
    if force_quotes or delimiter in text or _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _format_table_lines(data: Dataset, delimiter: str, progress: Progress) -> Iterator[list[str]]:
    """Yield the header and the rows of `data`, in blocks of lines."""
    yield [delimiter.join(_format_cell(attribute.name, delimiter) for attribute in data.attributes)]
    formatters = [_make_column_formatter(column, delimiter, progress) for column in data.columns]
    dense_indices = [index for index, column in enumerate(data.columns) if column.rows is None]
    sparse_cells = _SparseCells(data, formatters, progress)
    rows_per_block = max(_MIN_ROWS_PER_BLOCK, _CELLS_PER_BLOCK // max(1, len(formatters)))
    for start in range(0, len(data), rows_per_block):
        end = min(start + rows_per_block, len(data))
        block = sparse_cells.build_block(start, end)
        for index in dense_indices:
            block[:, index] = formatters[index](data.columns[index].stored_values[start:end])
        yield [delimiter.join(row.tolist()) for row in block]


def _make_column_formatter(column: Column, delimiter: str, progress: Progress) -> _ColumnFormatter:
    if column.attribute.is_coded:
        cells = [_format_cell(text, delimiter) for text in iter_cancellable(column.texts, progress)]
        # The appended element is the one that the code MISSING (-1) selects.
        return np.array([*cells, _MISSING_CELL], object).take

    def format_number(value: float) -> str:
        return repr(value).removesuffix(".0")

    def format_date(value: float) -> str:
        return _format_cell(str(column.decode_value(value)), delimiter)

    format_value = format_number if column.attribute.type == "numeric" else format_date
    # Only NaN differs from itself.
    return lambda values: np.array(
        [format_value(value) if value == value else _MISSING_CELL for value in values.tolist()], object
    )


class _SparseCells:
    """The sparse columns' cells in row-major order, so that a block of rows need not visit each column."""

    def __init__(self, data: Dataset, formatters: list[_ColumnFormatter], progress: Progress) -> None:
        width = len(formatters)
        self._default_row = np.full(width, _MISSING_CELL, object)
        offset_chunks, cell_chunks = [np.empty(0, np.int64)], [np.empty(0, object)]
        for index, (column, format_values) in enumerate(zip(data.columns, formatters, strict=True)):
            progress.raise_if_cancelled()
            if column.rows is not None:
                fill_value = np.array([column.fill], column.stored_values.dtype)
                self._default_row[index] = format_values(fill_value)[0]
                offset_chunks.append(column.rows.astype(np.int64) * width + index)
                cell_chunks.append(format_values(column.stored_values))
        offsets = np.concatenate(offset_chunks)
        self._cells = np.concatenate(cell_chunks)
        self._sort_order = offsets.argsort()
        self._sorted_offsets = offsets[self._sort_order]
        """The offset of a cell is row * width + column."""

    def build_block(self, start: int, end: int) -> _TextArray:
        """Return the cells of rows `start` to `end` as a matrix. The caller fills in the dense columns."""
        width = len(self._default_row)
        block = np.tile(self._default_row, end - start)
        in_block = slice(*self._sorted_offsets.searchsorted([start * width, end * width]))
        block[self._sorted_offsets[in_block] - start * width] = self._cells[self._sort_order[in_block]]
        return block.reshape(end - start, width)


def _format_basket_lines(data: Dataset, delimiter: str, progress: Progress) -> Iterator[list[str]]:
    """Yield the items of each row of `data`, in blocks of lines."""
    names, rows_by_item = [], []
    for name, rows in _iter_items(data, progress):
        names.append(name)
        rows_by_item.append(rows.astype(np.int32, copy=False))
    # If every item is quoted, the reader keeps `Milk` and `milk` apart and does not take `Sales` for a title.
    has_case_variants = bool(find_case_variants(iter_cancellable(names, progress)))
    force_quotes = has_case_variants or any(map(resembles_title, iter_cancellable(names, progress)))
    format_item = partial(_format_cell, delimiter=delimiter, force_quotes=force_quotes)
    item_cells = np.array(list(map(format_item, iter_cancellable(names, progress))), object)
    empty_basket = format_item("")
    rows_per_cell = len(data) / (sum(map(len, rows_by_item)) + len(data) + 1)
    rows_per_sort = max(1, int(_CELLS_PER_SORT * rows_per_cell))
    rows_per_block = max(1, int(_CELLS_PER_BLOCK * rows_per_cell))
    for first_row in range(0, len(data), rows_per_sort):
        end_row = min(first_row + rows_per_sort, len(data))
        items, row_offsets = _transpose_item_rows(rows_by_item, first_row, end_row, progress)
        for block_start in range(0, len(row_offsets) - 1, rows_per_block):
            offsets = row_offsets[block_start : block_start + rows_per_block + 1]
            cells = item_cells[items[offsets[0] : offsets[-1]]].tolist()
            row_bounds = pairwise((offsets - offsets[0]).tolist())
            yield [delimiter.join(cells[start:end]) or empty_basket for start, end in row_bounds]


def _transpose_item_rows(
    rows_by_item: Sequence[RowIndices], start: int, end: int, progress: Progress
) -> tuple[RowIndices, RowIndices]:
    """Return rows `start` to `end` in CSR form: their items in row order, and each row's offset in those."""
    pair_chunks, row_range = [np.empty(0, np.int64)], np.array([start, end], np.int32)
    for item, rows in enumerate(rows_by_item):
        progress.raise_if_cancelled()
        pair_chunks.append(rows[slice(*rows.searchsorted(row_range))].astype(np.int64) << 32 | item)
    pairs = np.sort(np.concatenate(pair_chunks))
    return pairs & 0xFFFFFFFF, pairs.searchsorted(np.arange(start, end + 1) << 32)


def _iter_items(data: Dataset, progress: Progress) -> Iterator[tuple[str, RowIndices]]:
    """Yield the name and the rows of each item in `data`.

    If every column is boolean, the items are the column names, such as `milk`. Otherwise, `age=young`.
    """
    all_boolean = all(map(_is_boolean_column, data.columns))
    for column in data.columns:
        name = column.attribute.name
        if not column.attribute.is_coded:
            if not _is_boolean_column(column):
                raise DataError(
                    f"'{name}' is {'a date' if column.attribute.type == 'date' else 'numeric'}, so it gives "
                    "no items for a basket. Discretize or remove it, or save the data as a table."
                )
            yield name, np.flatnonzero(column.to_array() == 1)
        for code, label in enumerate(column.texts):
            progress.raise_if_cancelled()
            if _is_presence_column(column) or (all_boolean and label.lower() in TRUE_LABELS):
                yield name, column.find_rows(code)
            elif not all_boolean:
                yield f"{name}={label}", column.find_rows(code)


def _is_presence_column(column: Column) -> bool:
    """Return True if `column` has one label, which means present, and marks absence by a missing value."""
    if len(column.texts) != 1 or column.texts[0].lower() in _ABSENT_LABELS:
        return False
    return column.texts[0].lower() in TRUE_LABELS or column.count_missing() > 0


def _is_boolean_column(column: Column) -> bool:
    """Return True if each value of `column` means present or absent."""
    if column.attribute.is_coded:
        labels = [label.lower() for label in column.texts[:3]]
        true_count = sum(label in TRUE_LABELS for label in labels)
        false_count = sum(label in _ABSENT_LABELS for label in labels)
        return _is_presence_column(column) or (
            true_count <= 1 and true_count + false_count == len(column.texts)
        )
    if column.attribute.type != "numeric":
        return False
    values = column.stored_values if column.rows is None else np.append(column.stored_values, column.fill)
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
