"""Loads and saves data files. `registry` lists the formats."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy from narwhals.typing import IntoFrame

from assoclab.core.data.dataset import Dataset
from assoclab.core.formats.registry import detect_format, write_file
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress, forward_to_logger
lazy from assoclab.core.formats.memory import read_object
lazy from assoclab.core.formats.size_estimate import warn_if_large

type FilePath = str | os.PathLike[str]


def load(
    path: FilePath | Iterable[Iterable[Any]] | IntoFrame,
    *,
    layout: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    types: Mapping[str, str] | None = None,
    transaction: str | Sequence[str] | None = None,
    item: str | None = None,
    ignore_case: bool | None = None,
    encoding: str | None = None,
    missing: str | Sequence[str] | None = None,
    present: str | None = None,
    item_separator: str | None = None,
    fill_down: bool | None = None,
    keep_returns: bool = False,
    skip_bad_rows: bool = False,
    progress: Progress | None = None,
) -> Dataset:
    """Return the data in an ARFF file, a delimited text file, a workbook, a DataFrame or a list of baskets.

    Options that are None are inferred from the file. An ARFF file declares its own structure, and takes only
    `encoding` and `skip_bad_rows`. If two readings fit about equally well, a DataError names both and the
    keywords that select each.

    Args:
        path: The file, which may be compressed with gzip; or a DataFrame; or an iterable of baskets.
        layout: "table", "basket" (one basket per line), "long" (one item per row) or "onehot".
        delimiter: The character between the cells of a line.
        header_row: The row with the column names, counted from 1; 0 if there is none.
        sheet: The name of the workbook's sheet.
        decimal: The decimal mark, "." or ",".
        types: "nominal", "numeric", "string", "date" or "skip", by column name.
        transaction: The columns that identify a basket in the long layout. Other basket layouts omit them.
        item: The column that names the item in the long layout.
        ignore_case: Whether `Milk` and `milk` are merged. By default items are, and labels are not.
        encoding: The name of the text's encoding, such as "cp1251".
        missing: Further words that mean a missing value, such as "NA" or "-99".
        present: The word that means present in the one-hot layout. Any other value means absent.
        item_separator: The character between the items inside one cell, or "" if each letter is an item.
        fill_down: Whether an empty transaction cell in the long layout takes the value above it.
        keep_returns: Whether rows with a quantity of 0 or less count as purchases in the long layout.
        skip_bad_rows: Whether to omit the rows that cannot be read, instead of raising DataError.
        progress: Receives status and log messages. By default, messages go to the logger `assoclab`.
    """
    progress = progress or Progress(forward_to_logger)
    key_columns = (transaction,) if isinstance(transaction, str | int) else transaction
    options = ImportOptions(
        layout=layout,
        delimiter=delimiter,
        header_row=header_row,
        sheet=sheet,
        decimal=decimal,
        types=types or {},
        transaction=key_columns,
        item=item,
        ignore_case=ignore_case,
        encoding=encoding,
        missing=(missing,) if isinstance(missing, str) else missing,
        present=present,
        item_separator=item_separator,
        fill_down=fill_down,
        keep_returns=keep_returns,
    )
    if not isinstance(path, str | os.PathLike):
        return read_object(path, options, progress, skip_bad_rows)
    path = Path(path)
    return detect_format(path).open(path, progress).read(options, progress, skip_bad_rows)


def save(
    data: Dataset, path: FilePath, *, layout: str | None = None, progress: Progress | None = None
) -> None:
    """Write `data` in the format that the suffix of `path` names, such as .arff or .csv.

    `layout` is "table", or "basket" for one line of items per row. If saving fails, an existing file is left
    unchanged. What the format cannot store, such as weights in CSV, is logged as a warning. The size of
    a file of over 100 MB is logged before it is written.
    """
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a Dataset, got {type(data).__name__}.")
    path, progress = Path(path), progress or Progress(forward_to_logger)
    warn_if_large(data, path.name, layout, progress)
    write_file(data, path, layout, progress)
