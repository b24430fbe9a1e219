"""Builds item columns from the basket, long and one-hot layouts.

An item column is sparse and nominal. It has one label, and is missing in the baskets that lack the item.
"""

import re
from dataclasses import replace
from functools import reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.boolean_labels import FALSE_LABELS, TRUE_LABELS
from assoclab.core.data.column import MISSING, Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import (
    PRESENT_LABEL,
    build_item_column,
    build_item_columns,
    renumber_keys,
)
from assoclab.core.errors import DataError
from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.formats.tables.case_variants import log_case_variants
from assoclab.core.formats.tables.column_buffer import ColumnBuffer, LabelEncoder
from assoclab.core.formats.tables.grid import Grid
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.sample import get_column
from assoclab.core.formats.tables.item_lists import split_unstripped_items
from assoclab.core.formats.tables.numbers import NOT_NUMERIC, is_missing_marker, parse_numbers
from assoclab.core.formats.tables.source import Source, TextChunk, iter_nonempty_blocks
from assoclab.core.formats.tables.transaction_keys import EncodedColumn, combine_keys, count_keys
from assoclab.core.formats.tables.vector_tokenizer import TokenizedRows, tokenize_rows
from assoclab.core.progress import Progress

_ACCOUNTING_NEGATIVE = re.compile(r"^\((.+)\)$|^(.+)-$")


def read_baskets(source: Source, plan: ImportPlan, progress: Progress) -> Dataset:
    """Return the baskets of `source`, which has one per line."""
    skipped_indices = sorted(map(plan.column_names.index, plan.transaction), reverse=True)
    is_one_item_per_cell = not (skipped_indices or plan.padding_value) and plan.item_separator is None

    def tokenize_chunk(chunk: TextChunk) -> TokenizedRows | None:
        if is_one_item_per_cell and chunk.first_line >= plan.first_data_line:
            return tokenize_rows(chunk.text, chunk.delimiter)
        return None

    encoder, size_chunks = LabelEncoder(), [np.empty(0, np.intp)]
    ids, note_lines = list[str](), list[int]()
    for block in iter_nonempty_blocks(source, plan.first_data_line, progress, tokenize_chunk, plan.missing):
        if block.tokenized_rows:
            cells, sizes = block.tokenized_rows.get_nonempty_cells()
            size_chunks.append(sizes)
            encoder.add_cells(cells)
            continue
        if plan.has_notation:
            note_lines += [
                number for number, row in zip(block.line_numbers, block.rows, strict=True) if len(row) < 2
            ]
            block = block.select_rows([len(row) > 1 for row in block.rows])
        rows = block.rows
        if plan.id_column:
            ids += get_column(rows, plan.column_names.index(plan.id_column))
        for index in skipped_indices:
            for row in rows:
                del row[index : index + 1]
        if (separator := plan.item_separator) is not None:
            rows = [
                split_unstripped_items(row[0], separator)
                if len(row) == 1
                else [item for cell in row for item in split_unstripped_items(cell, separator)]
                for row in rows
            ]
        if plan.padding_value or plan.missing:
            non_items = {plan.padding_value, *plan.missing}
            rows = [[cell for cell in row if cell.strip() not in non_items] for row in rows]
        size_chunks.append(np.fromiter(map(len, rows), np.intp, len(rows)))
        encoder.add_cells(chain.from_iterable(rows))
    basket_sizes = np.concatenate(size_chunks)
    basket_count = len(basket_sizes)
    basket_indices = np.arange(basket_count, dtype=np.int32).repeat(basket_sizes)
    item_codes, item_names = encoder.build_labels(plan.ignore_case, progress)
    _log_rows("Lines that are not baskets were left out", note_lines, plan, progress)
    data = Dataset(
        "", build_item_columns(basket_indices, item_codes, item_names, basket_count, progress), basket_count
    )
    return attach_row_ids(data, plan.id_column if plan.header_row else "Id", ids) if plan.id_column else data


def attach_row_ids(data: Dataset, name: str, ids: list[str]) -> Dataset:
    """Return `data` with one of `ids` for each row, in a column called `name`."""
    return replace(data, row_ids=Column.from_dense(Attribute(name, "string"), np.arange(len(ids)), ids))


def read_transaction_keys(
    grid: Grid, plan: ImportPlan, progress: Progress
) -> tuple[RowIndices, list[EncodedColumn]]:
    """Return the transaction number of each row of `grid`, and the encoded columns `plan.transaction`."""
    columns: list[EncodedColumn] = []
    for name in plan.transaction:
        codes, labels = grid.columns[name].build_labels(progress)
        # Otherwise, all the rows whose id is NaN or #N/A would be one basket.
        if markers := [
            code for code, label in enumerate(labels) if len(label) > 2 and is_missing_marker(label)
        ]:
            codes = np.where(np.isin(codes, markers), MISSING, codes)
        if plan.fill_down:
            codes = codes[np.maximum.accumulate(np.where(codes == MISSING, 0, np.arange(len(codes))))]
        columns.append((codes, labels))
        log_case_variants(labels, progress)
    return reduce(combine_keys, (codes for codes, _ in columns)), columns


def group_long_rows(
    grid: Grid,
    keys: RowIndices,
    key_columns: list[EncodedColumn],
    plan: ImportPlan,
    bad_rows: BadRows,
    progress: Progress,
) -> Dataset:
    """Return the baskets of `grid`, which has one item per row, grouped by `keys`.

    Rows with no item, and returns unless `plan.keep_returns`, are left out, and make no basket.
    """
    item_codes, item_names = grid.columns[str(plan.item)].build_labels(progress)
    is_retained = item_codes != MISSING
    _log_rows(f"Rows with no '{plan.item}' were left out", grid.line_numbers[~is_retained], plan, progress)
    if plan.quantity_column:
        is_return = _find_returns(grid.columns[plan.quantity_column], plan.decimal, progress)
        outcome = "count as purchases" if plan.keep_returns else "were left out"
        message = f"Rows whose '{plan.quantity_column}' is 0 or less, such as returns, {outcome}"
        _log_rows(message, grid.line_numbers[is_return], plan, progress)
        is_retained &= ~is_return | plan.keep_returns
    has_key = np.ones(len(keys), bool)
    for name, (codes, _) in zip(plan.transaction, key_columns, strict=True):
        if line_numbers := grid.line_numbers[is_retained & (codes == MISSING)].tolist():
            bad_rows.add(line_numbers[0], f"has no '{name}', so its item belongs to no basket.", line_numbers)
        has_key &= codes != MISSING
    transaction_count = np.count_nonzero(np.bincount(keys[has_key]))
    rows = np.flatnonzero(is_retained & has_key)
    if len(rows) < len(keys):
        keys, item_codes = renumber_keys(keys[rows]), item_codes[rows]
    basket_count = count_keys(keys)
    if (empty_count := transaction_count - basket_count) and not plan.is_partial:
        progress.log_message(f"Transactions left with no item make no basket: {empty_count:,}.")
    data = Dataset("", build_item_columns(keys, item_codes, item_names, basket_count, progress), basket_count)
    id_rows = np.empty(len(data), np.intp)
    id_rows[keys] = rows
    id_parts = [map(labels.__getitem__, codes[id_rows].tolist()) for codes, labels in key_columns]
    ids = id_parts[0] if len(id_parts) == 1 else map(", ".join, zip(*id_parts, strict=True))
    return attach_row_ids(data, ", ".join(plan.transaction), list(ids))


def _find_returns(quantities: ColumnBuffer, decimal_mark: str, progress: Progress) -> NDArray[np.bool_]:
    """Return whether each of `quantities` is 0 or less. Accounts write -2 as `(2)` or `2-`."""
    codes, labels = quantities.build_labels(progress)
    signed_labels = [_ACCOUNTING_NEGATIVE.sub(r"-\1\2", label) for label in labels]
    # The appended element is the one that the code MISSING (-1) selects.
    return np.append(parse_numbers(signed_labels, decimal_mark, drop_units=True) <= 0, False)[codes]


def _log_rows(
    message: str, line_numbers: list[int] | RowIndices, plan: ImportPlan, progress: Progress
) -> None:
    if len(line_numbers):
        progress.log_message(plan.format_row_note(message, line_numbers))


def build_onehot_columns(
    grid: Grid, present: str | None, bad_rows: BadRows, progress: Progress
) -> list[Column]:
    """Return an item column for each column of `grid`, labelled with the file's own word for "present".

    If `present` names that word, every other value means absent. Otherwise, a row with a cell that means
    neither is added to `bad_rows`.
    """
    items: list[tuple[str, str | None, RowIndices]] = []
    for name, buffer in grid.columns.items():
        codes, labels = buffer.build_labels(progress)
        presence = _classify_labels(labels, present)
        # The appended element is the one that the code MISSING (-1) selects.
        is_invalid = np.array([*(is_present is None for is_present in presence), False])[codes]
        if line_numbers := grid.line_numbers[is_invalid].tolist():
            cell = labels[codes[is_invalid.argmax()]][:80]
            reason = f"has '{cell}' for '{name}', which says neither present nor absent."
            bad_rows.add(line_numbers[0], reason, line_numbers)
        present_labels = [label for label, is_present in zip(labels, presence, strict=True) if is_present]
        rows = np.flatnonzero(np.array([*map(bool, presence), False])[codes])
        if len({label.lower() for label in present_labels}) > 1:
            present_labels = [PRESENT_LABEL]
        items.append((name, present_labels[0] if present_labels else None, rows))
    if present and not any(label for _, label, _ in items):
        raise DataError(f"No cell has '{present}', the word for present.")
    # An item that is never present takes the label of the first item that is.
    default_label = next((label for _, label, _ in items if label), PRESENT_LABEL)
    return [
        build_item_column(name, label or default_label, rows, len(grid.line_numbers))
        for name, label, rows in iter_cancellable(items, progress)
    ]


def _classify_labels(labels: list[str], present: str | None) -> list[bool | None]:
    """Return, for each of a one-hot column's `labels`, True if present, False if absent, or None.

    A positive number means present. So does a single unknown word, if no other label does.
    """
    if present:
        return [label.casefold() == present.strip().casefold() for label in labels]
    presence: list[bool | None] = []
    numbers = parse_numbers([label.replace(",", ".") for label in labels], ".").tolist()
    for label, number in zip(labels, numbers, strict=True):
        if label.lower() in FALSE_LABELS or is_missing_marker(label):
            presence.append(False)
        elif label.lower() in TRUE_LABELS:
            presence.append(True)
        else:
            presence.append(None if number == NOT_NUMERIC else number > 0)
    if presence.count(None) == 1 and not any(presence):
        presence[presence.index(None)] = True
    return presence
