"""Parses numbers and timestamps with array operations.

Each function takes the `starts` and `lengths` of tokens in a `block`. It returns NaN for a token in any other
notation, which the caller passes to the general parser in `values`.
"""

from contextlib import suppress

import numpy as np

from assoclab.core.array_types import ByteArray, FloatArray, IndexArray
from assoclab.core.formats.arff.tokenizer import is_single_value
from assoclab.core.formats.arff.vector_tokenizer import PADDING_BYTES, PaddedBlock
from assoclab.core.formats.decimals import MAX_EXACT_DIGITS, parse_decimals
from assoclab.core.java.dates import get_fixed_layout

_MAX_NUMBER_LENGTH = 32
# NumPy and Java parse a number alike if it has only these characters.
_IS_NUMBER_BYTE = np.isin(np.arange(256), list(b"0123456789.eE+- \0"))
# Pattern letter: (exclusive upper limit, milliseconds per unit).
_TIME_FIELDS = {"H": (24, 3_600_000), "m": (60, 60_000), "s": (60, 1000), "S": (1000, 1)}


def parse_numbers(block: PaddedBlock, starts: IndexArray, lengths: IndexArray) -> FloatArray:
    """Return the value of each token that is in decimal or exponent notation."""
    is_short = lengths <= MAX_EXACT_DIGITS
    if is_short.all():
        numbers = _parse_short_decimals(block, starts, lengths)
    else:
        numbers = np.full(len(starts), np.nan)
        numbers[is_short] = _parse_short_decimals(block, starts[is_short], lengths[is_short])
    remaining = np.flatnonzero(np.isnan(numbers) & (lengths > 1) & (lengths <= _MAX_NUMBER_LENGTH))
    if len(remaining):
        tokens = _copy_tokens(block, starts[remaining], lengths[remaining])
        is_number = _IS_NUMBER_BYTE.take(tokens).all(axis=1)
        with suppress(ValueError), np.errstate(all="ignore"):
            byte_strings = tokens[is_number].view(f"S{tokens.shape[1]}").ravel()
            numbers[remaining[is_number]] = byte_strings.astype(np.float64)
    return numbers


def parse_unsigned_integers(block: PaddedBlock, starts: IndexArray, lengths: IndexArray) -> FloatArray:
    """Return the value of each token that consists of 1 to MAX_EXACT_DIGITS digits."""
    return _parse_short_decimals(block, starts, np.minimum(lengths, MAX_EXACT_DIGITS + 1), digits_only=True)


def parse_timestamps(block: PaddedBlock, starts: IndexArray, lengths: IndexArray, pattern: str) -> FloatArray:
    """Return milliseconds since 1970 for each valid date whose fields have the fixed widths of `pattern`."""
    template, fields = get_fixed_layout(pattern)
    if not fields or len(template) + 2 > PADDING_BYTES or not set(template).isdisjoint("'\"\\%{},"):
        return np.full(len(starts), np.nan)
    first_bytes, last_bytes = block.array.take(starts), block.array.take(starts + lengths - 1)
    is_quoted = (first_bytes == last_bytes) & ((first_bytes == ord("'")) | (first_bytes == ord('"')))
    is_valid = (lengths == len(template) + 2 * is_quoted) & (is_quoted | is_single_value(template))
    starts = starts + is_quoted
    for offset, character in enumerate(template):
        if not character.isdigit():
            is_valid &= block.array.take(starts + offset) == ord(character)
    field_values = {"y": np.array(1970), "M": np.array(1), "d": np.array(1)}
    for letter, (offset, width) in fields.items():
        numbers = parse_unsigned_integers(block, starts + offset, np.full(len(starts), width))
        is_valid &= numbers >= (1 if letter in "yMd" else 0)
        field_values[letter] = np.fmax(numbers, 0).astype(np.int64)
    months = ((field_values["y"] - 1970) * 12 + field_values["M"] - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (field_values["d"] - 1).astype("timedelta64[D]")
    is_valid &= (field_values["M"] <= 12) & (days.astype("datetime64[M]") == months)
    times = days.astype("datetime64[ms]").astype(np.int64)
    for letter in fields.keys() & _TIME_FIELDS:
        limit, milliseconds = _TIME_FIELDS[letter]
        is_valid &= field_values[letter] < limit
        times = times + field_values[letter] * milliseconds
    return np.where(is_valid, times, np.nan)


def _parse_short_decimals(
    block: PaddedBlock, starts: IndexArray, lengths: IndexArray, digits_only: bool = False
) -> FloatArray:
    byte_lengths = lengths.astype(np.uint8)
    byte_columns = (
        block.array[offset:].take(starts) * (byte_lengths > offset)
        for offset in range(int(byte_lengths.max(initial=0)))
    )
    return parse_decimals(byte_columns, byte_lengths, digits_only=digits_only)


def _copy_tokens(block: PaddedBlock, starts: IndexArray, lengths: IndexArray) -> ByteArray:
    """Return a matrix with one zero-padded token per row."""
    width = int(lengths.max())
    windows = np.ndarray(len(block.raw) - width, f"S{width}", block.raw, strides=(1,))
    tokens = windows[starts].view(np.uint8).reshape(-1, width)
    tokens *= np.arange(width, dtype=np.uint8) < lengths[:, None].astype(np.uint8)
    return tokens
