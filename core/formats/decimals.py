"""Vectorised parsing of short decimal numbers, for the ARFF and the table readers.

Tokens are parsed column-wise: each step consumes one byte of every token. An integer of up to 15 digits and
its power of ten are both exact in float64, so one division gives the correctly rounded result, equal to
`float(token)`. This is the fast path of W. D. Clinger, "How to read floating point numbers accurately", 1990.
"""

from collections.abc import Iterable
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import ByteArray, FloatArray

MAX_EXACT_DIGITS = 15
_POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(MAX_EXACT_DIGITS + 1)])


def parse_decimals(
    byte_columns: Iterable[ByteArray],
    lengths: ByteArray,
    decimal_mark: str = ".",
    *,
    digits_only: bool = False,
) -> FloatArray:
    """Return the value of each token, or NaN where the caller must use a general parser.

    A token is parsed if it has 1 to MAX_EXACT_DIGITS digits, at most one `decimal_mark`, an optional leading
    minus sign and nothing else.

    Args:
        byte_columns: Array k holds byte k of every token, and 0 for the tokens that are shorter.
        lengths: The length of each token in bytes.
        decimal_mark: "." or ",".
        digits_only: Whether to reject a sign and a decimal mark.
    """
    numbers = np.zeros(len(lengths))
    digit_counts, mark_counts, decimal_counts = np.zeros((3, len(lengths)), np.uint8)
    is_negative = np.zeros(len(lengths), bool)
    for offset, characters in enumerate(byte_columns):
        digits = characters - np.uint8(ord("0"))
        is_digit = (digits < 10).view(np.uint8)
        # Branch-free form of: if is_digit, numbers = numbers * 10 + digits.
        numbers *= is_digit * np.uint8(9) + np.uint8(1)
        numbers += digits * is_digit
        digit_counts += is_digit
        if digits_only:
            continue
        if offset == 0:
            is_negative = characters == ord("-")
        decimal_counts += is_digit & mark_counts
        mark_counts += characters == ord(decimal_mark)
    if mark_counts.any():
        numbers /= _POWERS_OF_TEN.take(decimal_counts, mode="clip")
    if is_negative.any():
        numbers *= 1 - 2 * is_negative.view(np.int8)
    is_invalid = (digit_counts + mark_counts + is_negative != lengths) | (mark_counts > 1)
    numbers[is_invalid | (digit_counts == 0) | (digit_counts > MAX_EXACT_DIGITS)] = np.nan
    return numbers


def parse_padded_decimals(cells: NDArray[np.bytes_], decimal_mark: str) -> FloatArray:
    """Return `parse_decimals` of `cells`, a contiguous array of zero-padded byte strings."""
    # A sign, a decimal mark, and one more byte to detect the cells that are too long.
    max_length = MAX_EXACT_DIGITS + 3
    matrix = cells.view(np.uint8).reshape(len(cells), -1)[:, :max_length].T.copy()
    byte_columns = list(takewhile(np.ndarray.any, matrix))
    lengths = (matrix[: len(byte_columns)] != 0).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return parse_decimals(byte_columns, lengths, decimal_mark)
