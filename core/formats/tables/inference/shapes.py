"""Classifies cells by their form, whatever the language: numbers, dates, codes, booleans and series."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse, pairwise, starmap
from operator import lt

from assoclab.core.data.boolean_labels import STRICT_FALSE_LABELS, STRICT_TRUE_LABELS
from assoclab.core.formats.tables.numbers import is_missing_marker, is_number

NUMBER, DATE, _LETTER = "<number>", "<date>", "<letter>"
YEAR_PATTERN = re.compile(r"(?:19|20)\d\d")
DAY_PATTERN = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?[- /][^\W\d]{3,9}\.?[- /]\d{2,4}|[^\W\d]{3,9}\.? \d\d?,? \d{4}"
    r"|\d{4}年\d\d?月\d\d?日"
)
_DATE_OR_TIME = re.compile(rf"(?:{DAY_PATTERN.pattern})(?:,?[ T]\d.*)?|\d\d?:\d\d(?::\d\d)?(?: ?[APap][Mm])?")
_CODE = re.compile(r"[^\s\d=]*+ ?\d[^\s=]*")
_SERIAL = re.compile(r"(\D*)(\d{1,18})\W?")
_MAX_EXAMINED_CELLS = 60
_BIT = re.compile(r"[01](?:[.,]0(?!00$)0*)?")


@lru_cache(maxsize=1 << 14)
def get_shape(cell: str) -> str | None:
    """Return NUMBER, DATE, the pattern of a code (`t0` for `T100`), or None if `cell` is a word."""
    if is_number(cell):
        return NUMBER
    if _DATE_OR_TIME.fullmatch(cell):
        return DATE
    if len(cell) == 1 and cell.isalpha():
        return _LETTER
    return re.sub(r"\d+", "0", cell.lower()) if _CODE.fullmatch(cell) else None


def get_column_shape(cells: Sequence[str], min_count: int = 1) -> str | None:
    """Return the shape of over 80% of the first `cells`, if at least `min_count` of those are not missing."""
    return _get_common_shape(tuple(cells[:_MAX_EXAMINED_CELLS]), min_count)


@lru_cache(maxsize=256)  # Several readings ask about the same columns.
def _get_common_shape(cells: tuple[str, ...], min_count: int) -> str | None:
    markers = set(filter(is_missing_marker, set(cells)))
    values = list(filterfalse(markers.__contains__, cells))
    if len(values) < min_count:
        return None
    shape, count = Counter(map(get_shape, values)).most_common(1)[0]
    is_label = shape == _LETTER and not (values[0] in "ABab" and has_constant_step(values))
    return shape if count > 0.8 * len(values) and not is_label else None


def is_decimal_fraction(cell: str) -> bool:
    return ("." in cell or "," in cell) and get_shape(cell) == NUMBER


def is_ascending(cells: Sequence[str]) -> bool:
    """Return True if `cells` are strictly ascending non-negative integers."""
    if not all(map(str.isdecimal, cells)) or max(map(len, cells), default=0) > 18:
        return False
    return all(starmap(lt, pairwise(map(int, cells))))


def has_constant_step(cells: Sequence[str]) -> bool:
    """Return True if the first `cells` are a series of three or more: `T100, T200, T300` or `A, B, C`."""
    cells = cells[:_MAX_EXAMINED_CELLS]
    if all(len(cell) == 1 for cell in cells):
        return len(cells) > 2 and all(ord(second) - ord(first) == 1 for first, second in pairwise(cells))
    matches = [match for cell in cells if (match := _SERIAL.fullmatch(cell))]
    steps = {int(second[2]) - int(first[2]) for first, second in pairwise(matches)}
    is_uniform = len(matches) == len(cells) > 2 and len({match[1] for match in matches}) == 1
    return is_uniform and len(steps) == 1 and min(steps) > 0


def is_onehot_column(cells: Sequence[str]) -> bool:
    """Return True if each of `cells` is 0, 1, true, false or missing. Yes, no and "-" do not count."""
    return all(
        cell.lower() in STRICT_TRUE_LABELS
        or cell.lower() in STRICT_FALSE_LABELS
        or _BIT.fullmatch(cell)
        or (is_missing_marker(cell) and cell != "-")
        for cell in set(cells)
    )
