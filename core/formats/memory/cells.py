"""Dictionary-encodes Python objects and NumPy arrays.

Unlike the cells of a file, their texts are exact: "?" is a label, and spaces and letter case count.
"""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int32Array
from assoclab.core.data.column import MISSING
from assoclab.core.formats.tables.case_variants import normalize_label

type EncodedValues = tuple[Int32Array, list[Any]]
"""The code of each cell, and the value of each code in order of first appearance."""


def encode_objects(cells: Iterable[Any], cell_count: int) -> EncodedValues:
    """Return the encoding of the `cell_count` hashable objects in `cells`."""
    codes_by_value: dict[Any, int] = defaultdict(count().__next__)
    return np.fromiter(map(codes_by_value.__getitem__, cells), np.int32, cell_count), list(codes_by_value)


def encode_array(values: NDArray[Any]) -> EncodedValues:
    """Return the encoding of `values`. Integers in a narrow range are indexed, and not hashed."""
    if values.dtype.kind not in "biuf" or not len(values):
        return encode_objects(values.tolist(), len(values))
    if values.dtype.kind != "f" and (span := int(values.max()) - int(values.min())) < 4 * len(values):
        slots = np.subtract(values, values.min(), dtype=np.intp, casting="unsafe")
    else:
        slots, span = np.unique(values, return_inverse=True)[1], len(values)
    first_rows = np.full(span + 1, len(values))
    np.minimum.at(first_rows, slots, np.arange(len(values)))
    first_rows = np.sort(first_rows[first_rows < len(values)])
    codes_by_slot = np.empty(span + 1, np.int32)
    codes_by_slot[slots[first_rows]] = np.arange(len(first_rows))
    return codes_by_slot.take(slots), list(values[first_rows])


def format_value(value: object) -> str:
    """Return the label for `value`, or "" if it is missing. The float 3.0 gives "3", as the integer does."""
    if isinstance(value, str):
        return str(value)
    # NaN and NaT differ from themselves, and a comparison with pandas.NA is not a boolean.
    if value is None or not isinstance(is_equal := value == value, bool | np.bool_) or not is_equal:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def build_labels(
    encoded: EncodedValues, ignore_case: bool, missing: Collection[str]
) -> tuple[Int32Array, list[str]]:
    """Return the label code of each cell of `encoded`, and the labels.

    A missing value, "" and the words in `missing` get the code MISSING. Values with equal text are one
    label. With `ignore_case`, so are case variants, which are written as the first of them.
    """
    codes, values = encoded
    texts = list(map(str if set(map(type, values)) <= {str, int, np.int64} else format_value, values))
    distinct_texts = set(texts)
    if not ignore_case and len(distinct_texts) == len(texts) and distinct_texts.isdisjoint(["", *missing]):
        return codes, texts
    labels, codes_by_key = list[str](), dict[str, int]()
    label_codes = np.full(len(texts), MISSING, np.int32)
    for code, text in enumerate(texts):
        if text and text not in missing:
            key = normalize_label(text) if ignore_case else text
            label_codes[code] = codes_by_key.setdefault(key, len(labels))
            if len(codes_by_key) > len(labels):
                labels.append(text)
    return label_codes.take(codes), labels
