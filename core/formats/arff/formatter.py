"""Formats names and values as ARFF tokens."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from arff import encode_string

from assoclab.core.array_types import FloatArray, IndexArray, ObjectArray
from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.column import Column
from assoclab.core.java.dates import format_date
from assoclab.core.progress import Progress

# Numbers within these limits are formatted with array operations.
_MAX_INTEGER_DIGITS, _MAX_DECIMALS = 9, 6
_NEEDS_QUOTES = re.compile(r"""[\0- ,'"%{}\\]|\A\??\Z""")


def quote_text(text: str) -> str:
    """Return `text` as one token, quoted and escaped if necessary.

    This is liac-arff's encoding, plus the quotes that it omits for `?`, empty text, braces and two control
    characters.
    """
    encoded: str = encode_string(text)
    return f"'{text}'" if encoded == text and _NEEDS_QUOTES.search(text) else encoded


def quote_text_like_weka(text: str) -> str:
    """Return `quote_text(text)`, but leave non-ASCII spaces unquoted, although other readers split there."""
    return quote_text(text) if _NEEDS_QUOTES.search(text) else text


def format_numbers(numbers: FloatArray) -> ObjectArray:
    """Return the shortest text that parses back to each of `numbers`, or `?` for NaN."""
    texts, is_small = np.empty(len(numbers), object), np.abs(numbers) < 10**_MAX_INTEGER_DIGITS
    scaled = np.rint(np.where(is_small, numbers, 0) * 10**_MAX_DECIMALS)
    is_short = is_small & (scaled / 10**_MAX_DECIMALS == numbers)
    texts[is_short] = _format_fixed_point(scaled[is_short])
    # Compare bit patterns, so that NaN equals itself.
    distinct, inverse = np.unique(numbers[~is_short].view(np.int64), return_inverse=True)
    joined = ",".join(map(repr, distinct.view(np.float64).tolist()))
    distinct_texts = joined.replace("inf", "Infinity").replace("nan", "?").split(",")
    texts[~is_short] = np.array(distinct_texts, object)[inverse]
    return texts


def _format_fixed_point(scaled: FloatArray) -> list[str]:
    """Return the text of each `scaled / 10**_MAX_DECIMALS`, without trailing zeros.

    Each step produces one character of every number, or a zero byte where that character is not needed.
    """
    integers, fractions = (
        part.astype(np.uint32) for part in np.divmod(np.abs(scaled).astype(np.int64), 10**_MAX_DECIMALS)
    )
    byte_columns = [np.signbit(scaled) * np.uint8(ord("-"))]
    for exponent in reversed(range(len(str(integers.max(initial=0))))):
        leading = integers // 10**exponent
        byte_columns.append((leading - leading // 10 * 10 + ord("0")) * ((leading > 0) | (exponent == 0)))
    byte_columns.append((fractions > 0) * np.uint8(ord(".")))
    while fractions.any():
        digits = fractions // 10 ** (_MAX_DECIMALS - 1)
        byte_columns.append((digits + ord("0")) * (fractions > 0))
        fractions = fractions * 10 - digits * 10**_MAX_DECIMALS
    byte_columns.append(np.full(len(integers), ord(",")))
    return np.array(byte_columns, np.uint8).T.tobytes().translate(None, b"\0").decode().split(",")[:-1]


class ValueFormatter:
    """Formats values from any mix of `columns` in one call."""

    def __init__(self, columns: Sequence[Column], progress: Progress) -> None:
        # One table of tokens: "?", and then the labels or strings of each column.
        self._table_offsets = np.cumsum([1, *(len(column.texts) for column in columns)])
        texts = iter_cancellable((text for column in columns for text in column.texts), progress)
        self._token_table = np.fromiter(chain("?", map(quote_text, texts)), object, self._table_offsets[-1])
        self._is_coded = np.array([column.attribute.is_coded for column in columns], bool)
        self._is_date = np.array([column.attribute.type == "date" for column in columns], bool)
        self._columns = columns
        self._progress = progress

    def format_values(self, attribute_indices: IndexArray, values: FloatArray) -> ObjectArray:
        """Return the token for each of `values`, which are numbers, times or codes. NaN is missing."""
        is_coded = self._is_coded[attribute_indices]
        table_indices = np.fmax(values + self._table_offsets[attribute_indices], 0)
        if is_coded.all():
            return self._token_table[table_indices.astype(np.intp)]
        tokens = self._token_table[np.where(is_coded, table_indices, 0).astype(np.intp)]
        is_date = self._is_date[attribute_indices]
        is_number = ~is_coded & ~is_date
        tokens[is_number] = format_numbers(values[is_number])
        for attribute_index in np.unique(attribute_indices[is_date]).tolist():
            self._progress.raise_if_cancelled()
            selected = np.flatnonzero((attribute_indices == attribute_index) & ~np.isnan(values))
            pattern = self._columns[attribute_index].attribute.date_format
            tokens[selected] = self._format_dates(pattern, values[selected])
        return tokens

    def _format_dates(self, pattern: str, times: FloatArray) -> ObjectArray:
        distinct, inverse = np.unique(times, return_inverse=True)
        tokens = [
            quote_text(format_date(time, pattern))
            for time in iter_cancellable(distinct.tolist(), self._progress)
        ]
        return np.array(tokens, object)[inverse]
