"""Reads the data rows of a table, long or one-hot file into one buffer per column."""

from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.formats.tables.column_buffer import ColumnBuffer
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.header_footer import count_footer_rows, find_summary_label
from assoclab.core.formats.tables.numbers import is_number
from assoclab.core.formats.tables.source import Block, Source, TextChunk, iter_nonempty_blocks
from assoclab.core.formats.tables.vector_tokenizer import CellArray, TokenizedRows, tokenize_table
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_BASKET_LAYOUT_HINT = "If each line is a basket, choose the basket layout."
# Each batch costs several calls per column, so the short blocks of a very wide file are combined.
_MIN_ROWS_PER_BATCH = 100

type _Batch = tuple[Callable[[int], list[str] | CellArray], NDArray[np.int32]]
"""Consecutive rows: a function that returns the cells of a column by its index, and the line numbers."""


@dataclass(frozen=True)
class Grid:
    """Equally long columns by name, and the line number of each row."""

    columns: dict[str, ColumnBuffer]
    line_numbers: NDArray[np.int32]


def read_grid(
    source: Source, plan: ImportPlan, column_names: list[str], bad_rows: BadRows, progress: Progress
) -> Grid:
    """Return the columns `column_names` of `source`. Rows wider than the header are added to `bad_rows`."""
    indices_by_name = {name: index for index, name in enumerate(plan.column_names)}
    columns = {
        name: ColumnBuffer(plan.ignore_key_case if name in plan.transaction else plan.ignore_case)
        for name in column_names
    }
    line_number_chunks = [np.empty(0, np.int32)]
    blocks = _iter_rectangular_blocks(source, plan, bad_rows, progress)
    for get_column, line_numbers in _iter_batches(blocks, len(plan.column_names)):
        for name, column in columns.items():
            progress.raise_if_cancelled()
            column.add_cells(get_column(indices_by_name[name]))
        line_number_chunks.append(line_numbers)
    return Grid(columns, np.concatenate(line_number_chunks))


def _iter_batches(blocks: Iterator[Block], width: int) -> Iterator[_Batch]:
    cells, line_numbers = list[str](), list[int]()
    for block in blocks:
        if not block.tokenized_rows:
            for row in block.rows:
                cells += row
            line_numbers += block.line_numbers
        if line_numbers and (block.tokenized_rows or len(line_numbers) >= _MIN_ROWS_PER_BATCH):
            yield _make_batch(cells, line_numbers, width)
            cells, line_numbers = [], []
        if block.tokenized_rows:
            first_line, last_line = block.line_numbers[0], block.line_numbers[-1]
            yield block.tokenized_rows.get_column, np.arange(first_line, last_line + 1, dtype=np.int32)
    if line_numbers:
        yield _make_batch(cells, line_numbers, width)


def _make_batch(row_major_cells: list[str], line_numbers: list[int], width: int) -> _Batch:
    return lambda index: row_major_cells[index::width], np.array(line_numbers, np.int32)


def _iter_rectangular_blocks(
    source: Source, plan: ImportPlan, bad_rows: BadRows, progress: Progress
) -> Iterator[Block]:
    """Yield the data rows with one cell per column, without repeated headers or the footer."""
    header, width = list(plan.header), len(plan.column_names)

    def tokenize_chunk(chunk: TextChunk) -> TokenizedRows | None:
        # The first and last chunks take the slow path, which handles titles and totals.
        is_interior = chunk.first_line > plan.first_data_line and not chunk.is_last
        return tokenize_table(chunk.text, chunk.delimiter, header) if header and is_interior else None

    short_lines, header_lines = array("q"), array("q")
    blocks = iter_nonempty_blocks(source, plan.first_data_line, progress, tokenize_chunk, plan.missing)
    for block in _drop_footer(blocks, progress) if plan.skip_footer else blocks:
        if width > 1 and header in block.rows:
            header_lines.extend(compress(block.line_numbers, map(header.__eq__, block.rows)))
            block = block.select_rows([row != header for row in block.rows])
        if set(map(len, block.rows)) - {width}:
            short_lines.extend(compress(block.line_numbers, (any(header[len(row) :]) for row in block.rows)))
            block = _resize_rows(block, width, bad_rows)
        yield block
    if header_lines:
        progress.log_message(plan.format_row_note("Rows that repeat the header were left out", header_lines))
    if short_lines:
        message = "Rows shorter than the header were filled up with missing values"
        progress.log_message(plan.format_row_note(message, short_lines))


def _drop_footer(blocks: Iterator[Block], progress: Progress) -> Iterator[Block]:
    """Yield `blocks` without the totals and notes at the end.

    The last two blocks are examined together, because the last one may contain only notes.
    """
    last_blocks: list[Block] = []
    for block in blocks:
        last_blocks.append(block)
        if len(last_blocks) > 2:
            yield last_blocks.pop(0)
    while any(block.tokenized_rows for block in last_blocks):
        yield last_blocks.pop(0)
    rows = [row for block in last_blocks for row in block.rows]
    line_numbers = [line_number for block in last_blocks for line_number in block.line_numbers]
    end = len(rows) - count_footer_rows(rows, line_numbers)
    if end < len(rows):
        text = next(filter(None, rows[end])).strip()[:60]
        progress.log_message(f"The total or notes from row {line_numbers[end]} on were left out: '{text}'.")
    if label := find_summary_label(rows[:end]):
        progress.log_message(
            f"Row {line_numbers[end - 1]}, '{label}', is read as data: it is not the sum of the rows above."
        )
    yield Block(rows[:end], line_numbers[:end], fraction_read=1)


def _resize_rows(block: Block, width: int, bad_rows: BadRows) -> Block:
    """Return `block` with rows padded or cut to `width`. A row that would lose a value goes to `bad_rows`."""
    is_valid = []
    for row, line_number in zip(block.rows, block.line_numbers, strict=True):
        extra_cells = [cell.strip() for cell in row[width:] if cell.strip()]
        if extra_cells:
            column_count = format_count(width, "column")
            reason = f"has more values than the {column_count}: '{extra_cells[0][:80]}' is left over."
            bad_rows.add(
                line_number, reason if any(map(is_number, row)) else f"{reason} {_BASKET_LAYOUT_HINT}"
            )
        row[:] = chain(row[:width], [""] * (width - len(row)))
        is_valid.append(not extra_cells)
    return block.select_rows(is_valid)
