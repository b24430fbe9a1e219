"""Reads the data of a project. Kernels do not check bounds, so every array is validated first."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.formats.archive.column_groups import ColumnGroup
from assoclab.core.formats.archive.container import read_archive
from assoclab.core.formats.archive.tables import Validators, require
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
lazy from assoclab.core.java.dates import validate_pattern

DATA_ROOT = "data"
_MAX_ROW_COUNT = 2**31 - 1
_WRONG_LENGTH = "a column has the wrong length"
_UNKNOWN_LABEL = "a value is not a label"
_CODE_DTYPES = (np.int8, np.int16, np.int32)


@dataclass(frozen=True)
class ProjectFile:
    path: Path

    def read(self, options: ImportOptions, progress: Progress, skip_bad_rows: bool) -> Dataset:
        """Return the project's current data. Raise OptionError if `options` asks for another reading."""
        if replace(options, encoding=None) != ImportOptions():
            raise OptionError(
                f"{self.path.name} is a project, which stores its own layout, types and labels."
            )
        return read_archive(self.path, DATA_ROOT, Dataset, DATASET_VALIDATORS, progress)


def is_in_range(values: NDArray[Any], start: int, stop: int) -> bool:
    """Return whether `start <= value < stop` for all `values`."""
    return not values.size or bool(values.min() >= start and values.max() < stop)


def have_length(length: int, *arrays: NDArray[Any] | None) -> bool:
    """Return whether all `arrays` that are not None have the shape (length,)."""
    return all(array is None or array.shape == (length,) for array in arrays)


def are_valid_offsets(starts: Int64Array, flat: NDArray[Any]) -> bool:
    """Return whether `starts` cuts all of `flat` into consecutive lists."""
    if starts.ndim != 1 or not len(starts) or not have_length(starts[-1], flat):
        return False
    return bool(starts[0] == 0 and (starts[1:] >= starts[:-1]).all())


def are_ascending(starts: Int64Array, flat: NDArray[Any]) -> bool:
    """Return whether each list `flat[starts[i]:starts[i + 1]]` is strictly ascending."""
    is_ordered = np.ones(len(flat) + 1, bool)
    np.greater(flat[1:], flat[:-1], out=is_ordered[1:-1])
    is_ordered[starts] = True
    return bool(is_ordered.all())


def _validate_attribute(attribute: Attribute) -> None:
    require(
        attribute.type == "nominal" or not attribute.labels, "an attribute that is not nominal has labels"
    )
    if attribute.type == "date":
        validate_pattern(attribute.date_format)


def _validate_column(column: Column) -> None:
    attribute, rows = column.attribute, column.rows
    require(
        have_length(column.size if rows is None else len(rows), column.stored_values, rows), _WRONG_LENGTH
    )
    if attribute.is_coded:
        require(attribute.type == "string" or column.texts == attribute.labels, "a column has other labels")
        has_valid_fill = rows is None or (column.fill % 1 == 0 and MISSING <= column.fill < len(column.texts))
        require(has_valid_fill, _UNKNOWN_LABEL)
    _validate_values(column, column.stored_values)
    if rows is not None:
        _validate_rows(column, np.array([0, len(rows)]), rows)


def _validate_column_group(group: ColumnGroup) -> None:
    require(group.template.rows is not None and len(group.starts) == len(group.names) + 1, _WRONG_LENGTH)
    require(are_valid_offsets(group.starts, group.rows), _WRONG_LENGTH)
    require(have_length(len(group.rows), group.stored_values), _WRONG_LENGTH)
    _validate_values(group.template, group.stored_values)
    _validate_rows(group.template, group.starts, group.rows)


def _validate_values(column: Column, values: ValueArray) -> None:
    """Require `values` to suit `column`, and make them read-only as its constructors do."""
    is_coded = column.attribute.is_coded
    require(values.dtype in (_CODE_DTYPES if is_coded else (np.float64,)), "a column has the wrong type")
    require(not is_coded or is_in_range(values, MISSING, len(column.texts)), _UNKNOWN_LABEL)
    require(column.rows is None or not (values == column.fill).any(), "a sparse column stores its fill value")
    values.flags.writeable = False


def _validate_rows(column: Column, starts: Int64Array, rows: Int32Array) -> None:
    """Require each list `rows[starts[i]:starts[i + 1]]` to suit `column`, and make `rows` read-only."""
    require(
        is_in_range(rows, 0, column.size) and are_ascending(starts, rows), "a sparse column has invalid rows"
    )
    rows.flags.writeable = False


def _validate_dataset(data: Dataset) -> None:
    require(0 <= data.size <= _MAX_ROW_COUNT, "the number of rows is invalid")
    columns = data.columns if data.row_ids is None else (*data.columns, data.row_ids)
    has_equal_sizes = all(column.size == data.size for column in columns)
    require(has_equal_sizes and have_length(data.size, data.weights), "columns differ in length")


DATASET_VALIDATORS: Validators = {
    Attribute: _validate_attribute,
    Column: _validate_column,
    ColumnGroup: _validate_column_group,
    Dataset: _validate_dataset,
}
