"""Reads a Source into a Dataset, as an ImportPlan specifies."""

from dataclasses import replace

import numpy as np

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.column import MISSING, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.formats.tables.baskets import (
    attach_row_ids,
    build_onehot_columns,
    group_long_rows,
    read_baskets,
    read_transaction_keys,
)
from assoclab.core.formats.tables.case_variants import log_case_variants
from assoclab.core.formats.tables.column_buffer import ColumnBuffer
from assoclab.core.formats.tables.grid import Grid, read_grid
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.shapes import is_onehot_column
from assoclab.core.formats.tables.source import Source
from assoclab.core.formats.tables.transaction_keys import count_keys, find_context_columns, find_run_starts
from assoclab.core.formats.tables.typed_columns import build_typed_columns
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_list


class NotOneHotError(Exception):
    """A file that was inferred to be one-hot has other values after the sampled rows."""


def read_dataset(
    source: Source,
    plan: ImportPlan,
    progress: Progress,
    *,
    relation: str = "",
    skip_bad_rows: bool = False,
    verify_onehot: bool = False,
) -> Dataset:
    """Return the data in `source`, named `relation`, and log any warnings to `progress`.

    A bad row raises DataError, unless `skip_bad_rows` is set. With `verify_onehot`, a one-hot `plan` raises
    NotOneHotError if a cell is not boolean.
    """
    unit = "Line" if source.delimiter else "Row"
    bad_rows = BadRows(unit + " {line_number} {reason}", source.get_line_text)
    if plan.layout == "basket":
        data = read_baskets(source, plan, progress)
    elif plan.layout == "long":
        data = _read_long_layout(source, plan, bad_rows, progress)
    else:
        data = _read_wide_layout(source, plan, verify_onehot, bad_rows, progress)
    bad_rows.raise_unless_skipped(skip_bad_rows, len(data))
    bad_rows.log_skipped(progress)
    if not data.columns:
        raise DataError("The file has no items or columns to read.")
    if plan.ambiguity_warning:
        progress.log_message(plan.ambiguity_warning)
    if plan.layout != "table":
        log_case_variants((attribute.name for attribute in data.attributes), progress)
    else:
        for column in data.columns:
            progress.raise_if_cancelled()
            if log_case_variants(column.texts, progress):
                break
    return replace(data, relation=relation)


def _read_long_layout(source: Source, plan: ImportPlan, bad_rows: BadRows, progress: Progress) -> Dataset:
    if not plan.item or not plan.transaction:
        raise DataError("The long layout needs two columns: one for the transaction and one for the item.")
    names = [*plan.transaction, plan.item, *filter(None, [plan.quantity_column])]
    grid = read_grid(source, plan, names, bad_rows, progress)
    keys, key_columns = read_transaction_keys(grid, plan, progress)
    if plan.context_columns and (recurring_count := len(find_run_starts(keys)) - count_keys(keys)):
        # A second pass is worth its time only if ids restart, and not for a few interleaved transactions.
        is_restart = 100 * recurring_count > count_keys(keys)
        if is_restart and (context := _read_context_columns(source, plan, keys, progress)):
            progress.log_message(
                f"Ids recur across {format_list([*map(repr, context)])}, which tells their baskets apart."
            )
            grid = Grid(grid.columns | context, grid.line_numbers)
            plan = replace(plan, transaction=(*context, *plan.transaction))
            keys, key_columns = read_transaction_keys(grid, plan, progress)
        else:
            progress.log_message(
                "Some ids recur in separate parts of the file. The rows of each are one basket."
            )
    return group_long_rows(grid, keys, key_columns, plan, bad_rows, progress)


def _read_context_columns(
    source: Source, plan: ImportPlan, keys: RowIndices, progress: Progress
) -> dict[str, ColumnBuffer]:
    """Return those of `plan.context_columns` that tell equal `keys` apart in the whole of `source`."""
    # The first pass has reported the bad rows and the notes.
    quiet_progress = Progress(lambda _: progress.raise_if_cancelled())
    grid = read_grid(
        source, plan, list(plan.context_columns), BadRows("", source.get_line_text), quiet_progress
    )
    columns = {name: buffer.build_labels(progress) for name, buffer in grid.columns.items()}
    complete_columns = {name: column for name, column in columns.items() if (column[0] != MISSING).all()}
    return {name: grid.columns[name] for name in find_context_columns(keys, complete_columns)}


def _read_wide_layout(
    source: Source,
    plan: ImportPlan,
    verify_onehot: bool,
    bad_rows: BadRows,
    progress: Progress,
) -> Dataset:
    """Read the table or the one-hot layout, in which each row of `source` is a row of the result."""
    names = [
        name for name in plan.column_names if plan.types.get(name) != "skip" and name not in plan.transaction
    ]
    grid = read_grid(source, plan, [*names, *filter(None, [plan.id_column])], bad_rows, progress)
    ids = grid.columns.pop(plan.id_column).get_texts(progress) if plan.id_column else []
    grid = _drop_blank_columns(grid, plan)
    if plan.layout == "table":
        columns = build_typed_columns(grid, plan, bad_rows, progress)
    elif verify_onehot and not _is_onehot_grid(grid, progress):
        raise NotOneHotError
    else:
        columns = build_onehot_columns(grid, plan.present, bad_rows, progress)
    data = Dataset("", tuple(columns), len(grid.line_numbers))
    data = attach_row_ids(data, plan.id_column, ids) if plan.id_column else data
    if not bad_rows:
        return data
    valid_rows = np.flatnonzero(~np.isin(grid.line_numbers, bad_rows.line_numbers))
    return data if len(valid_rows) == len(data) else data.take_rows(valid_rows)


def _is_onehot_grid(grid: Grid, progress: Progress) -> bool:
    return all(
        is_onehot_column(buffer.get_distinct_cells())
        for buffer in iter_cancellable(grid.columns.values(), progress)
    )


def _drop_blank_columns(grid: Grid, plan: ImportPlan) -> Grid:
    """Return `grid` without the columns that have neither a name nor a value, such as a sheet's margins."""
    unnamed = {
        name for name, header_cell in zip(plan.column_names, plan.header, strict=True) if not header_cell
    }
    columns = {
        name: buffer
        for name, buffer in grid.columns.items()
        if name not in unnamed or any(buffer.get_distinct_cells())
    }
    return Grid(columns, grid.line_numbers)
