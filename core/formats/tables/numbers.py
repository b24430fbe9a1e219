"""Parses numbers in local notations: with a decimal point or comma, and with grouped digits."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from assoclab.core.formats.decimals import parse_padded_decimals
from assoclab.core.formats.tables.vector_tokenizer import CellArray, decode_cells

NOT_NUMERIC = math.inf
"""The parsed value of a cell that is not a number. A missing cell is parsed as NaN."""
MISSING_CELLS = ("", "?")
"""The cells that are missing values in a column of any type."""
FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""A translation table for the full-width characters that East Asian keyboards type."""

_MISSING_MARKERS = {
    *MISSING_CELLS, "na", "n/a", "n.a.", "nan", "null", "<na>", "-", "--", "–", "—", ".",
    "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?",
}  # fmt: skip
_MISSING_TO_NAN = dict.fromkeys(MISSING_CELLS, "nan")
_DELETE_UNITS = str.maketrans(dict.fromkeys("$€£¥₹%"))
# By decimal mark: the characters that can separate groups of digits.
_GROUP_SEPARATORS = {".": ", \u00a0\u202f'’", ",": ". \u00a0\u202f'’"}


def _compile_number_pattern(decimal_mark: str) -> re.Pattern[str]:
    thousands_grouping = rf"[1-9]\d{{0,2}}(?:[{_GROUP_SEPARATORS[decimal_mark]}]\d{{3}})+"
    indian_grouping = r"[1-9]\d?(?:,\d\d)+,\d{3}(?![\d,])"
    integer = rf"\d+|{thousands_grouping}|{indian_grouping}"
    mantissa = rf"(?:{integer})(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+"
    return re.compile(rf"[+\-−]?(?:{mantissa})(?:[eE][+-]?\d+)?", re.ASCII)


# Each of these is indexed by decimal mark.
_NUMBER_PATTERNS = {mark: _compile_number_pattern(mark) for mark in ".,"}
_FAST_PATH_PATTERNS = {mark: re.compile(rf"[0-9{mark}eE+\-? \0]*") for mark in ".,"}
_TO_FLOAT_SYNTAX = {
    mark: str.maketrans({**dict.fromkeys(_GROUP_SEPARATORS[mark]), mark: ".", "−": "-"}) for mark in ".,"
}


def _normalize_width(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(FULL_WIDTH_TO_ASCII)


def is_number(cell: str) -> bool:
    """Return True if `cell` is a number with either decimal mark."""
    cell = _normalize_width(cell)
    return bool(_NUMBER_PATTERNS["."].fullmatch(cell) or _NUMBER_PATTERNS[","].fullmatch(cell))


def is_ambiguous_number(cell: str) -> bool:
    """Return True if the value of `cell` depends on the decimal mark, as that of `1,234` does."""
    return ("," in cell or "." in cell) and all(_NUMBER_PATTERNS[mark].fullmatch(cell) for mark in ".,")


def is_number_with_unit(cell: str) -> bool:
    """Return True if `cell` is a number with a currency or percent sign, such as `$5` or `12 %`."""
    number = cell.translate(_DELETE_UNITS)
    return number != cell and is_number(number.strip())


def is_missing_marker(cell: str) -> bool:
    """Return True if `cell` is a missing value in a numeric column, as `n/a` and `#DIV/0!` are."""
    return cell.lower() in _MISSING_MARKERS


def parse_numbers(cells: Sequence[str], decimal_mark: str, drop_units: bool = False) -> NDArray[np.float64]:
    """Return the value of each of `cells`: a number, NaN if it is missing, or NOT_NUMERIC.

    With `drop_units`, currency and percent signs are ignored.
    """
    joined = "\0".join(cells)
    # Where no cell has grouping, units or words, `float` parses them with no regular expression per cell.
    if cells and _FAST_PATH_PATTERNS[decimal_mark].fullmatch(joined):
        literals = cells if decimal_mark == "." else joined.replace(",", ".").split("\0")
        with suppress(ValueError):
            return np.fromiter(
                map(float, map(_MISSING_TO_NAN.get, literals, literals, strict=True)), np.float64, len(cells)
            )
    if drop_units:
        cells = [cell.translate(_DELETE_UNITS) for cell in cells]
    return np.array(
        [_parse_number(_normalize_width(cell.strip()), decimal_mark) for cell in cells], np.float64
    )


def parse_cell_array(cells: CellArray, decimal_mark: str, drop_units: bool = False) -> NDArray[np.float64]:
    """Return the same as `parse_numbers`, decoding only the `cells` that are not short decimals."""
    numbers = parse_padded_decimals(cells, decimal_mark)
    remaining = np.flatnonzero(np.isnan(numbers))
    numbers[remaining] = parse_numbers(decode_cells(cells[remaining]), decimal_mark, drop_units)
    return numbers


def _parse_number(cell: str, decimal_mark: str) -> float:
    if _NUMBER_PATTERNS[decimal_mark].fullmatch(cell):
        literal = cell.translate(_TO_FLOAT_SYNTAX[decimal_mark])
        if literal.count(".") < 2:
            return float(literal)
    return math.nan if is_missing_marker(cell) else NOT_NUMERIC


def requires_decimal_point(cells: Iterable[str]) -> bool:
    """Return True if one of `cells` is a number only if its point is a decimal mark, as `1.25` is."""
    return any(
        "." in cell and is_number(cell) and not _NUMBER_PATTERNS[","].fullmatch(cell) for cell in cells
    )


def infer_decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """Return the decimal mark that most of `cells` require. If none does, `delimiter` ";" implies ","."""
    numbers = [cell for cell in set(cells) if ("," in cell or "." in cell) and is_number(cell)]
    comma_votes = sum(not _NUMBER_PATTERNS["."].fullmatch(cell) and "," in cell for cell in numbers)
    point_votes = sum(not _NUMBER_PATTERNS[","].fullmatch(cell) for cell in numbers)
    if comma_votes or point_votes:
        return "," if comma_votes > point_votes else "."
    return "," if delimiter == ";" and any("," in cell for cell in numbers) else "."
