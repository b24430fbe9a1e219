"""Reads a DataFrame in any of the four layouts, through narwhals.

A frame has a header and typed columns, and no titles or totals. Only its layout is inferred as a file's is.
"""

from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import PRESENT_LABEL, build_item_column
from assoclab.core.errors import DataError
from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.formats.memory.baskets import is_item_collection, read_basket_lists
from assoclab.core.formats.memory.cells import format_value
from assoclab.core.formats.memory.frame_column import FrameColumn
from assoclab.core.formats.tables.baskets import (
    attach_row_ids,
    build_onehot_columns,
    group_long_rows,
    read_transaction_keys,
)
from assoclab.core.formats.tables.column_buffer import ColumnBuffer
from assoclab.core.formats.tables.grid import Grid
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan, format_import_plan, format_omissions
from assoclab.core.formats.tables.inference.column_names import make_unique_names
from assoclab.core.formats.tables.inference.plan import infer_plan
from assoclab.core.formats.tables.inference.sample import Sample
from assoclab.core.formats.tables.inference.shapes import is_onehot_column
from assoclab.core.formats.tables.item_lists import split_item_list
from assoclab.core.formats.tables.transaction_keys import (
    EncodedColumn,
    count_keys,
    find_context_columns,
    find_run_starts,
)
from assoclab.core.formats.tables.typed_columns import build_typed_columns
from assoclab.core.progress import Progress

_MAX_SAMPLED_ROWS = 3000
_MIN_SAMPLED_ROWS = 30
_MAX_SAMPLED_CELLS = 40_000


def read_frame(
    frame: nw.DataFrame[Any], options: ImportOptions, progress: Progress, skip_bad_rows: bool
) -> Dataset:
    """Return the data in `frame` as `options` specify, and log to `progress` how it was read."""
    if 0 in frame.shape:
        raise DataError("The DataFrame has no rows or no columns.")
    return _FrameReader(frame, options, progress).read(skip_bad_rows)


class _FrameReader:
    def __init__(self, frame: nw.DataFrame[Any], options: ImportOptions, progress: Progress) -> None:
        self._frame, self._progress = frame, progress
        # pandas allows names that are not strings.
        self._options = options = replace(
            options,
            types={str(name): column_type for name, column_type in options.types.items()},
            transaction=None if options.transaction is None else tuple(map(str, options.transaction)),
            item=None if options.item is None else str(options.item),
        )
        names = make_unique_names(list(map(str, frame.columns)))
        self._columns = {
            name: FrameColumn(name, series, options)
            for name, series in zip(names, frame.iter_columns(), strict=True)
        }
        for name in (*options.types, *(options.transaction or ()), *filter(None, [options.item])):
            if name not in self._columns:
                raise DataError(
                    f"There is no column named '{name}'. The columns are: {', '.join(names[:12])}."
                )
        self._line_numbers = np.arange(1, len(frame) + 1, dtype=np.int32)
        self._bad_rows = BadRows("Row {line_number} {reason}", self._format_row)

    def read(self, skip_bad_rows: bool) -> Dataset:
        plan = self._build_plan()
        data = self._read_long_layout(plan) if plan.layout == "long" else self._read_wide_layout(plan)
        self._bad_rows.raise_unless_skipped(skip_bad_rows, len(data))
        self._bad_rows.log_skipped(self._progress)
        if not data.columns:
            raise DataError("The DataFrame has no items or columns to read.")
        if plan.ambiguity_warning:
            self._progress.log_message(plan.ambiguity_warning)
        plan = replace(plan, header_row=0) if plan.layout == "basket" else plan
        message = f"The DataFrame was read as {format_import_plan(plan)}"
        self._progress.log_message(message, is_routine=not format_omissions(plan))
        return replace(data, relation="DataFrame")

    def _build_plan(self) -> ImportPlan:
        """Return the plan that the options and the dtypes decide, or else the one that a sample suggests."""
        options, names = self._options, tuple(self._columns)
        plan = ImportPlan(
            "table",
            header_row=1,
            first_data_line=2,
            header=names,
            column_names=names,
            decimal=options.decimal or ".",
            types=options.types,
            transaction=tuple(options.transaction or ()),
            present=options.present,
        )
        if options.layout == "table":
            return replace(plan, transaction=())
        columns = self._list_columns(plan)
        if options.layout in (None, "basket") and any(column.has_collections for column in columns):
            others = tuple(column.name for column in columns if not column.has_collections)
            return replace(plan, layout="basket", transaction=plan.transaction + others)
        is_undecided = not (options.layout or options.item or options.fill_down or options.transaction)
        if (is_undecided or options.layout == "onehot") and all(column.is_binary for column in columns):
            return replace(plan, layout="onehot")
        if (is_undecided or options.layout == "basket") and self._has_padded_baskets(columns):
            return replace(plan, layout="basket", item_separator=options.item_separator)
        has_only_named_columns = [column.name for column in columns] == [options.item] and plan.transaction
        if has_only_named_columns and options.layout in (None, "long"):
            return replace(plan, layout="long", item=options.item, fill_down=bool(options.fill_down))
        # A null in a frame is a missing value, and never stands for the id above it.
        options = replace(options, header_row=1, fill_down=bool(options.fill_down))
        plan = infer_plan(self._take_sample(), options, self._progress)
        # The inference takes the names that pandas gives to unnamed columns for empty cells.
        original_names = dict(zip(plan.column_names, names, strict=False))
        plan = replace(
            plan,
            column_names=names,
            types=options.types,
            transaction=tuple(map(original_names.__getitem__, plan.transaction)),
        )
        if plan.layout == "onehot" and not (options.layout or options.present):
            labels = (column.build_labels(self._progress)[1] for column in self._list_columns(plan))
            if not all(map(is_onehot_column, labels)):
                return replace(plan, layout="table", transaction=())
        return plan

    def _has_padded_baskets(self, columns: list[FrameColumn]) -> bool:
        """Return whether the frame is `DataFrame(baskets)`: numbered columns, and nulls only at row ends."""
        if list(self._columns) != list(map(str, range(len(columns)))):
            return False
        is_null = np.array([column.series.is_null().to_numpy() for column in columns], bool)
        if not (is_null[-1].any() and (is_null[1:] >= is_null[:-1]).all()):
            return False
        # A table with no header can also end in missing values, but its columns share no labels.
        labels = [set(column.build_labels(self._progress)[1]) for column in columns[:2]]
        return not columns[0].series.dtype.is_float() and bool(labels[0] & labels[-1])

    def _take_sample(self) -> Sample:
        """Return the header and the first rows as text."""
        row_count = max(_MIN_SAMPLED_ROWS, min(_MAX_SAMPLED_ROWS, _MAX_SAMPLED_CELLS // len(self._columns)))
        texts = [
            FrameColumn(name, column.series.head(row_count), self._options).get_texts(self._progress)
            if self._options.types.get(name) != "skip"
            else [""] * min(row_count, len(self._frame))
            for name, column in self._columns.items()
        ]
        rows = [list(self._columns), *map(list, zip(*texts, strict=True))]
        return Sample(rows, list(range(1, len(rows) + 1)), True, None, has_notation=False, basket_prior=0)

    def _list_columns(self, plan: ImportPlan) -> list[FrameColumn]:
        """Return the columns that `plan` neither skips nor takes as ids."""
        return [
            column
            for name, column in self._columns.items()
            if plan.types.get(name) != "skip" and name not in plan.transaction
        ]

    def _read_long_layout(self, plan: ImportPlan) -> Dataset:
        if not plan.item or not plan.transaction:
            raise DataError(
                "The long layout needs two columns: one for the transaction and one for the item."
            )
        grid, progress = Grid(dict(self._columns), self._line_numbers), self._progress
        id_column, *other_id_columns = (self._columns[name] for name in plan.transaction)
        if id_column.series.dtype.is_integer() and not (other_id_columns or plan.fill_down):
            # Integers need none of the checks for words that mean missing, or for letter case.
            key_columns: list[EncodedColumn] = [id_column.build_labels(progress)]
            keys = key_columns[0][0]
        else:
            keys, key_columns = read_transaction_keys(grid, plan, progress)
        if plan.context_columns and 100 * len(find_run_starts(keys)) > 101 * count_keys(keys):
            columns = {name: self._columns[name].build_labels(progress) for name in plan.context_columns}
            complete_columns = {name: column for name, column in columns.items() if column[0].min() >= 0}
            if context := find_context_columns(keys, complete_columns):
                progress.log_message(f"Ids recur across '{context[0]}', which tells their baskets apart.")
                plan = replace(plan, transaction=(*context, *plan.transaction))
                keys, key_columns = read_transaction_keys(grid, plan, progress)
        return group_long_rows(grid, keys, key_columns, plan, self._bad_rows, progress)

    def _read_wide_layout(self, plan: ImportPlan) -> Dataset:
        """Read a layout in which each row of the frame is a row of the result."""
        columns = self._list_columns(plan)
        if plan.layout == "basket":
            data = self._read_baskets(columns, plan)
        else:
            build_column = self._build_table_column if plan.layout == "table" else self._build_item_column
            data = Dataset("", tuple(build_column(column, plan) for column in columns), len(self._frame))
        if plan.present and not any(len(column.stored_values) for column in data.columns):
            raise DataError(f"No cell has '{plan.present}', the word for present.")
        if plan.layout != "table":
            data = self._attach_ids(data, plan)
        if not self._bad_rows:
            return data
        return data.take_rows(np.flatnonzero(~np.isin(self._line_numbers, self._bad_rows.line_numbers)))

    def _read_baskets(self, columns: list[FrameColumn], plan: ImportPlan) -> Dataset:
        def list_items(cell: Any) -> Any:
            if is_item_collection(cell):
                return sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
            text = format_value(cell)
            return [text] if plan.item_separator is None else split_item_list(text, plan.item_separator)

        if len(columns) == 1 and columns[0].has_collections:
            return read_basket_lists(columns[0].values.tolist(), self._options, self._progress)
        rows = zip(*(column.values for column in columns), strict=True)
        baskets = [[item for cell in row for item in list_items(cell)] for row in rows]
        missing = (*(self._options.missing or ()), plan.padding_value or "")
        return read_basket_lists(baskets, replace(self._options, missing=missing), self._progress)

    def _build_table_column(self, column: FrameColumn, plan: ImportPlan) -> Column:
        match plan.types.get(column.name):
            case None:
                return column.to_typed_column(self._progress)
            case "nominal":
                return column.to_nominal_column(self._progress)
            case "string":
                return Column.from_dense(
                    Attribute(column.name, "string"), *column.build_labels(self._progress)
                )
        grid = self._make_grid(column.name, column.to_text_buffer(self._progress))
        plan = replace(plan, decimal=".") if column.series.dtype.is_numeric() else plan
        return build_typed_columns(grid, plan, self._bad_rows, self._progress)[0]

    def _build_item_column(self, column: FrameColumn, plan: ImportPlan) -> Column:
        rows: RowIndices
        if plan.present:
            codes, labels = column.build_labels(self._progress)
            is_present = [label.casefold() == plan.present.strip().casefold() for label in labels]
            rows = np.flatnonzero(np.array([*is_present, False]).take(codes))
        elif column.has_numbers:
            rows = column.find_positive_rows()
        else:
            grid = self._make_grid(column.name, column)
            rows = build_onehot_columns(grid, None, self._bad_rows, self._progress)[0].find_rows(0)
        return build_item_column(column.name, PRESENT_LABEL, rows, len(self._frame))

    def _attach_ids(self, data: Dataset, plan: ImportPlan) -> Dataset:
        """Return `data` with the id column of `plan`, or else the named index of pandas, as its row ids."""
        if name := plan.id_column or next(iter(self._options.transaction or ()), None):
            return attach_row_ids(data, name, self._columns[name].get_texts(self._progress))
        if (index := nw.maybe_get_index(self._frame)) is not None and index.name is not None:
            return attach_row_ids(data, str(index.name), list(map(format_value, index.tolist())))
        return data

    def _make_grid(self, name: str, buffer: ColumnBuffer) -> Grid:
        return Grid({name: buffer}, self._line_numbers)

    def _format_row(self, line_number: int) -> str:
        return ", ".join(map(str, self._frame.row(line_number - 1)))
