"""One column of a DataFrame, in the forms that the layouts need."""

from functools import cached_property
from typing import Any, override

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int32Array
from assoclab.core.data.attribute import ISO_DATE_FORMAT, Attribute
from assoclab.core.data.column import MISSING, Column, RowIndices
from assoclab.core.errors import DataError
from assoclab.core.formats.memory.baskets import is_item_collection
from assoclab.core.formats.memory.cells import (
    EncodedValues,
    build_labels,
    encode_array,
    encode_objects,
    format_value,
)
from assoclab.core.formats.tables.column_buffer import ColumnBuffer
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress

_MAX_EXACT_INTEGER = 2**53
_MILLISECONDS_PER_DAY = 86_400_000


class FrameColumn(ColumnBuffer):
    """The `series` called `name`. It stands in for a file's buffer where only `build_labels` is called."""

    def __init__(self, name: str, series: nw.Series[Any], options: ImportOptions) -> None:
        self.name, self.series, self._options = name, series, options

    @cached_property
    def values(self) -> NDArray[Any]:
        """The cells as booleans or numbers, in which NaN is missing, or else as objects."""
        dtype = self.series.dtype
        # With missing values, to_numpy would round integers above 2**53, which are common as ids.
        if dtype.is_temporal() or dtype.is_nested() or (dtype.is_integer() and self.series.null_count()):
            return np.fromiter(self.series.to_list(), object, len(self.series))
        return self.series.to_numpy()

    @property
    def has_numbers(self) -> bool:
        """Whether `values` is an array of booleans or numbers, none of which the options make missing."""
        return self.values.dtype.kind in "biuf" and not self._options.missing

    @property
    def has_collections(self) -> bool:
        """Whether the first cell that is not missing is a collection of items."""
        if not (self.series.dtype.is_nested() or self.series.dtype in (nw.Object, nw.Unknown)):
            return False
        cells = (cell for cell in self.values if is_item_collection(cell) or format_value(cell))
        return is_item_collection(next(cells, None))

    @property
    def is_binary(self) -> bool:
        """Whether every cell is a boolean, 0, 1 or missing."""
        if self.series.dtype != nw.String and self.has_numbers:
            values = self.values
            return values.dtype == bool or bool(((values == 0) | (values == 1) | (values != values)).all())
        return self.series.dtype == nw.Boolean

    def find_positive_rows(self) -> RowIndices:
        """Return the rows whose value is true or above 0. The column must have `has_numbers`."""
        return (self.values if self.values.dtype == bool else self.values > 0).nonzero()[0]

    @override
    def build_labels(self, progress: Progress) -> tuple[Int32Array, list[str]]:
        progress.raise_if_cancelled()
        try:
            encoded = self._encode_values()
        except TypeError:
            message = f"The column '{self.name}' has lists. Read it with layout='basket', or leave it out."
            raise DataError(message) from None
        return build_labels(encoded, bool(self._options.ignore_case), self._options.missing or ())

    def _encode_values(self) -> EncodedValues:
        """Return the encoding of the cells. The frame's library does that without an object for each cell."""
        series = self.series
        if series.implementation.is_pandas():
            codes, values = series.to_native().factorize(use_na_sentinel=False)
            return codes.astype(np.int32), list(
                values.array
            ) if series.dtype == nw.Float32 else values.tolist()
        if series.dtype not in (nw.String, nw.Categorical, nw.Enum):
            return encode_array(self.values)
        texts = series.cast(nw.String).fill_null("")
        distinct = texts.unique(maintain_order=True).to_list()
        codes = texts.replace_strict(distinct, range(len(distinct)), return_dtype=nw.Int32)
        return codes.to_numpy(), distinct

    @override
    def get_texts(self, progress: Progress) -> list[str]:
        codes, labels = self.build_labels(progress)
        return np.array([*labels, ""], object).take(codes).tolist()

    def to_text_buffer(self, progress: Progress) -> ColumnBuffer:
        """Return the cells as a file would have them, so that they can be parsed as numbers or dates."""
        buffer = ColumnBuffer(ignore_case=False)
        buffer.add_cells(self.get_texts(progress))
        return buffer

    def to_typed_column(self, progress: Progress) -> Column:
        """Return a numeric, date or nominal column, as the dtype of the series says."""
        dtype = self.series.dtype
        if dtype in (nw.Date, nw.Datetime):
            timestamps = self.series.dt.timestamp("ms").cast(nw.Float64).to_numpy()
            has_times = (timestamps[~np.isnan(timestamps)] % _MILLISECONDS_PER_DAY).any()
            attribute = Attribute(
                self.name, "date", date_format=ISO_DATE_FORMAT if has_times else "yyyy-MM-dd"
            )
            return Column.from_dense(attribute, timestamps.copy())
        if not dtype.is_numeric():
            return self.to_nominal_column(progress)
        if self.has_numbers and self.values.dtype != np.float32:
            numbers = self.values.astype(np.float64)
        else:
            # Through its text, the float32 0.1 becomes 0.1 and not 0.10000000149.
            codes, labels = self.build_labels(progress)
            numbers = np.array([*map(float, labels), np.nan]).take(codes)
        if dtype.is_integer() and (np.abs(numbers) >= _MAX_EXACT_INTEGER).any():
            progress.log_message(
                f"'{self.name}' is nominal, because it has too many digits to store exactly."
            )
            return self.to_nominal_column(progress)
        if np.isinf(numbers).any():
            row = int(np.isinf(numbers).argmax()) + 1
            raise DataError(f"Row {row} has an infinite value for '{self.name}'.", row)
        return Column.from_dense(Attribute(self.name, "numeric"), numbers)

    def to_nominal_column(self, progress: Progress) -> Column:
        """Return the labels that occur, in the order of the categories, or else of first appearance.

        False precedes True, so that the options that ignore the first label ignore False.
        """
        codes, labels = self.build_labels(progress)
        dtype = self.series.dtype
        if dtype == nw.Boolean:
            order = ["False", "True"]
        elif isinstance(dtype, nw.Enum):
            order = list(map(format_value, dtype.categories))
        else:
            return Column.from_dense(Attribute(self.name, "nominal", tuple(labels)), codes)
        used_labels = set(labels)
        order = [label for label in order if label in used_labels]
        new_codes, _ = encode_objects([*order, *labels], len(order) + len(labels))
        codes = np.append(new_codes[len(order) :], MISSING).take(codes)
        return Column.from_dense(Attribute(self.name, "nominal", tuple(order)), codes)
