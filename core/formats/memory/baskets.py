"""Reads an iterable of baskets, each of which is an iterable of items."""

from collections.abc import Iterable, Mapping, Sized
from itertools import chain
from typing import Any

import numpy as np

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import build_item_columns
from assoclab.core.errors import DataError
from assoclab.core.formats.memory.cells import build_labels, encode_objects, format_value
from assoclab.core.formats.tables.case_variants import log_case_variants
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.item_lists import split_item_list
from assoclab.core.progress import Progress

_ONEHOT_MESSAGE = (
    "The baskets are rows of a one-hot matrix, with no item names. Pass a DataFrame that names the columns."
)


def read_basket_lists(source: object, options: ImportOptions, progress: Progress) -> Dataset:
    """Return a data set with one row for each basket in `source`, including the empty ones."""
    if isinstance(source, Mapping):
        raise TypeError("source is a mapping. Pass its values() as baskets, or make a DataFrame of it.")
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise TypeError(
            f"source must be a path, a DataFrame or an iterable of baskets, got {type(source).__name__}."
        )
    if isinstance(source, list | tuple) and set(map(type, source)) <= {list, tuple}:
        baskets = source
    else:
        # A basket is copied before the next is requested, because an iterator may reuse or invalidate it.
        baskets = [_list_items(basket, row, options.item_separator) for row, basket in enumerate(source, 1)]
    sizes = np.fromiter(map(len, baskets), np.intp, len(baskets))
    try:
        codes, values = encode_objects(chain.from_iterable(baskets), int(sizes.sum()))
    except TypeError as error:
        raise DataError(f"An item must be a hashable value, such as a str or an int: {error}.") from None
    is_matrix = values and (isinstance(source, np.ndarray) or sizes.min() == sizes.max() > 2)
    if is_matrix and set(map(format_value, values)) <= {"0", "1"}:
        raise DataError(_ONEHOT_MESSAGE)
    if values and all(isinstance(value, bool | np.bool_) for value in values):
        raise DataError(_ONEHOT_MESSAGE)
    codes, names = build_labels((codes, values), bool(options.ignore_case), options.missing or ())
    if not names:
        raise DataError("The baskets have no items.")
    if options.ignore_case is None:
        log_case_variants(names, progress)
    basket_indices = np.arange(len(baskets), dtype=np.int32).repeat(sizes)
    columns = build_item_columns(basket_indices, codes, names, len(baskets), progress)
    return Dataset("baskets", columns, len(baskets))


def is_item_collection(value: object) -> bool:
    """Return whether `value` holds several items, and is not one item."""
    return isinstance(value, Sized) and not isinstance(value, str | bytes)


def _list_items(basket: Any, row: int, item_separator: str | None) -> list[Any]:
    """Return the items of `basket`, which is number `row` of the source. A missing basket has none."""
    if isinstance(basket, str) and item_separator is not None:
        return split_item_list(basket, item_separator)
    if isinstance(basket, set | frozenset):
        # The order of a set of strings changes between runs, and the order of the attributes must not.
        return sorted(basket, key=str)
    if isinstance(basket, Iterable) and not isinstance(basket, str | bytes | Mapping):
        return list(basket)
    if not isinstance(basket, str | bytes | Mapping) and not format_value(basket):
        return []
    hint = " To split each str into items, pass item_separator=." if isinstance(basket, str) else ""
    raise DataError(f"Basket {row} must be an iterable of items, got {type(basket).__name__}.{hint}", row)
