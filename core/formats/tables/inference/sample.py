"""The first rows of a file, from which its layout is inferred, and accessors for such rows."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Self

from assoclab.core.errors import DataError
from assoclab.core.formats.registry import BASKET_SUFFIXES
from assoclab.core.formats.tables.basket_notation import BasketNotationText
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.numbers import MISSING_CELLS
from assoclab.core.formats.tables.source import Row, Source, iter_nonempty_blocks
from assoclab.core.progress import Progress

MAX_SCORED_COLUMNS = 40
"""The number of columns that are tried in each role."""

_FULLY_QUOTED_LINE = re.compile(r'(?:"[^"]*+"?[, \t]?)++')
# Sampling stops at _MAX_ROWS, or at _MAX_CELLS once there are _MIN_ROWS.
_MAX_ROWS = 3000
_MAX_CELLS = 40_000
_MIN_ROWS = 30
_MAX_SCORED_ROWS = 100
_MAX_SCORED_CELLS = 1500
_MAX_SCORED_WIDTH = 80
# The points for baskets from spaces or a suffix such as .dat, from typing, and from both spaces and suffix.
_HINT_PRIOR, _TYPED_PRIOR, _FIMI_PRIOR = 3, 8, 14


@dataclass(frozen=True)
class Sample:
    rows: list[Row]
    """The non-empty rows, with whitespace stripped from each cell."""
    line_numbers: list[int]
    is_fully_quoted: bool
    """Every cell is quoted, so a program wrote the file: it has no titles, and letter case is significant."""
    delimiter: str | None
    has_notation: bool
    """Each row is a label and a list of items, as BasketNotationText gives them."""
    basket_prior: float
    """The points for baskets that the delimiter, the file's suffix or typing give."""

    def get_rows_from(self, first_line: int) -> list[Row]:
        return self.rows[bisect_left(self.line_numbers, first_line) :]

    def clear_cells(self, value: str) -> Self:
        """Return a copy in which the cells that equal `value` are empty."""
        return replace(self, rows=[["" if cell == value else cell for cell in row] for row in self.rows])


def read_sample(source: Source, options: ImportOptions, suffix: str | None, progress: Progress) -> Sample:
    """Return the first rows of `source` from `options.header_row` on. Raise DataError if there are none.

    `suffix` is that of the file, or None for text that was typed as transactions.
    """
    first_line = options.header_row or 1
    rows: list[Row] = []
    line_numbers: list[int] = []
    cell_count = 0
    for block in iter_nonempty_blocks(source, first_line, progress, missing=options.missing or ()):
        for row, line_number in zip(block.rows, block.line_numbers, strict=True):
            if any(stripped_row := list(map(str.strip, row))):
                rows.append(stripped_row)
                line_numbers.append(line_number)
                cell_count += len(row)
        if len(rows) >= _MAX_ROWS or (cell_count >= _MAX_CELLS and len(rows) >= _MIN_ROWS):
            break
    if not rows:
        raise DataError(
            f"There is nothing from row {first_line} on." if first_line > 1 else "The file has no data."
        )
    first_lines = map(source.get_line_text, line_numbers[:2])
    is_fully_quoted = all(map(_FULLY_QUOTED_LINE.fullmatch, first_lines))
    has_notation = isinstance(source, BasketNotationText)
    hints = (source.delimiter == " ", suffix in BASKET_SUFFIXES)
    prior = _HINT_PRIOR * (any(hints) or has_notation)
    prior = _FIMI_PRIOR if all(hints) else _TYPED_PRIOR if suffix is None else prior
    return Sample(rows, line_numbers, is_fully_quoted, source.delimiter, has_notation, prior)


def thin_rows(rows: list[Row]) -> list[Row]:
    """Return enough of `rows` to score them. They are evenly spaced, because a file may be sorted."""
    cell_count = min(sum(map(len, rows)), _MAX_SCORED_WIDTH * len(rows))
    step = 1 + min(
        len(rows) // _MIN_ROWS, max(len(rows) // _MAX_SCORED_ROWS, cell_count // _MAX_SCORED_CELLS)
    )
    return [row[:_MAX_SCORED_WIDTH] for row in rows[::step]]


def find_padding_value(rows: list[Row]) -> str | None:
    """Return the value, such as NaN, with which a program padded `rows`: it occurs only at their ends."""
    last_cells = {row[-1] for row in rows}
    for value in filter(last_cells.__contains__, ("NaN", "nan", "NA", "N/A", "None", "NULL", "null", "-")):
        tails = [row[row.index(value) :] for row in rows if value in row]
        if any(len(tail) > 1 for tail in tails) and all(set(tail) == {value} for tail in tails):
            return None if any(row[0] == value for row in rows) else value
    return None


def get_used_width(row: Row) -> int:
    """Return the length of `row` without its trailing empty cells."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


def drop_missing(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell not in MISSING_CELLS]


def get_column(rows: list[Row], index: int) -> list[str]:
    """Return cell `index` of each of `rows`, or "" where a row is too short."""
    return [row[index] if index < len(row) else "" for row in rows]
