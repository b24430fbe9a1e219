"""Reads data that is already in memory: iterables of baskets, and DataFrames."""

from collections.abc import Iterator
from dataclasses import fields

lazy import narwhals as nw

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError, OptionError
from assoclab.core.formats.memory.baskets import read_basket_lists
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
lazy from assoclab.core.formats.memory.frames import read_frame

_BASKET_OPTIONS = ("layout", "ignore_case", "missing", "item_separator")
_FILE_OPTIONS = ("delimiter", "header_row", "sheet", "encoding")


def read_object(source: object, options: ImportOptions, progress: Progress, skip_bad_rows: bool) -> Dataset:
    """Return the data in `source`, which is a DataFrame that narwhals supports, or an iterable of baskets."""
    defaults = ImportOptions()
    option_names = [
        field.name
        for field in fields(options)
        if getattr(options, field.name) != getattr(defaults, field.name)
    ]
    if not isinstance(source, list | tuple | Iterator):
        try:
            source = nw.from_native(source, pass_through=True, allow_series=True)
        except nw.exceptions.DuplicateError:
            raise DataError("The names of the DataFrame's columns must be unique.") from None
        source = source.collect() if isinstance(source, nw.LazyFrame) else source
        if isinstance(source, nw.DataFrame):
            _reject_options([name for name in option_names if name in _FILE_OPTIONS], "a DataFrame")
            return read_frame(source, options, progress, skip_bad_rows)
        source = source.to_list() if isinstance(source, nw.Series) else source
    _reject_options([name for name in option_names if name not in _BASKET_OPTIONS], "an iterable of baskets")
    if options.layout not in (None, "basket"):
        message = f"layout='{options.layout}' needs a file or a DataFrame. An iterable is read as baskets."
        raise OptionError(message, "layout")
    return read_basket_lists(source, options, progress)


def _reject_options(option_names: list[str], source_text: str) -> None:
    if option_names:
        raise OptionError(f"{option_names[0]}= does not apply to {source_text}.", option_names[0])
