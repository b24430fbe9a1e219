"""Detects the rows around the data: titles above the header, units below it, totals and notes at the end."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from statistics import median_high

from assoclab.core.formats.tables.inference.column_names import find_numbered_names, is_item_name
from assoclab.core.formats.tables.inference.evidence import MAX_SURPRISE, compute_surprise
from assoclab.core.formats.tables.inference.sample import Sample, drop_missing, get_column, get_used_width
from assoclab.core.formats.tables.inference.shapes import get_shape
from assoclab.core.formats.tables.numbers import (
    infer_decimal_mark,
    is_missing_marker,
    is_number,
    parse_numbers,
)
from assoclab.core.formats.tables.source import Row

_MAX_TITLE_ROWS = 20
_MAX_FOOTER_ROWS = 10
_MAX_COUNTED_ROWS = 500
# Footer detection sees only the last blocks of a file. Up to this many rows are surely the whole table.
_MAX_SHORT_TABLE_ROWS = 30

_COMMENT = re.compile(r"(?:#+|%|//)(?: |$)")
_TITLE = re.compile(r":$|\b(?:baskets|transactions|sales|purchases|data ?set|exported)\b", re.IGNORECASE)
_DASHES = re.compile(r"[-=_:]{3,}|[-–—]+")
_TOTAL_LABEL = re.compile(r"(?:(?:grand )?total[se]?|sum|summe|gesamt)\s?:?", re.IGNORECASE)
_SUMMARY_LABEL = re.compile(rf"{_TOTAL_LABEL.pattern}|(?:average|mean)\s?:?", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]|\D*[/%°$€£¥²³]\D*|(?:in )?(?:[kmµ]?[glmsvw]|[cd][lm]|kwh|kcal|h|min|sec|lb|oz|ft|mi|mph"
    r"|mmhg|bpm|usd|eur|gbp|chf|pc|piece|unit|count|point|percent|year|yr|month|week|day|hour|minute)s?\.?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"[#*] |\x1a$|[-=_]{3}|\(\d+ rows?\b|(?:sources?|notes?) ?:", re.IGNORECASE)


def count_title_rows(sample: Sample) -> int:
    """Return the number of leading rows of `sample` that are comments, or too narrow to be the header."""
    cell_counts = [len(drop_missing(row)) for row in sample.rows[: 3 * _MAX_TITLE_ROWS]]
    title_count = 0
    for index in range(min(_MAX_TITLE_ROWS, len(cell_counts) - 1)):
        row, next_row = sample.rows[index : index + 2]
        cell_count, counts_below = cell_counts[index], cell_counts[index + 1 :]
        width, median_count = get_used_width(row), median_high(counts_below)
        # A single "# " line that is as wide as the data is a header, as numpy.savetxt writes it.
        is_comment = row[0].startswith("# ") and (width != median_count or next_row[0].startswith("# "))
        is_single_cell = cell_count == 1 < max(counts_below) and not _is_series_header(row, next_row)
        is_narrow = cell_count < median_count and (
            (width < median_count and _precedes_blank_line(sample, index))
            or row[0].endswith(":")
            or width * 2 <= median_count
        )
        is_group_header = cell_count < counts_below[0] and _starts_with_header(sample.rows[index + 1 :])
        if not (is_comment or is_single_cell or is_narrow or is_group_header):
            break
        title_count += 1
    return title_count


def _is_series_header(row: Row, next_row: Row) -> bool:
    """Return True if `row` heads an unnamed column of row numbers and one named column."""
    return len(row) == 2 and not row[0] and next_row[0].isdigit()


def count_basket_title_rows(sample: Sample) -> int:
    """Return the number of title rows above the baskets in `sample`.

    A basket can consist of rare items, so a title must also match a pattern or precede a blank line.
    """
    if sample.has_notation:
        return next((index for index, row in enumerate(sample.rows) if len(row) > 1), 0)
    if sample.is_fully_quoted:
        return 0
    cell_counts = Counter(chain.from_iterable(sample.rows[:_MAX_COUNTED_ROWS]))
    title_count = 0
    for index, row in enumerate(sample.rows[: min(_MAX_TITLE_ROWS, len(sample.rows) - 1)]):
        cells = drop_missing(row)
        words = cells[1:] if row[0] in ("#", "%", "//") else cells
        unique_count = sum(cell_counts[word] == 1 for word in words)
        if _COMMENT.match(row[0]) and (2 * unique_count > len(words) or sample.delimiter == " "):
            title_count = index + 1
        elif not cells or unique_count < len(cells):
            break
        elif _precedes_blank_line(sample, index) or (len(cells) == 1 and _TITLE.search(cells[0])):
            title_count = index + 1
        elif len(cells) > 1:
            break
    return title_count + _starts_with_two_headers(sample.rows[title_count:_MAX_COUNTED_ROWS])


def _starts_with_two_headers(rows: list[Row]) -> bool:
    """Return True if `rows[0]` names groups of columns, and `rows[1]` names each position of the baskets."""
    if len(rows) < 4:
        return False
    groups, names, *baskets = rows
    if not (find_numbered_names(names) or any(map(is_item_name, groups))):
        return False
    cells = set(drop_missing(list(chain.from_iterable(baskets))))
    if not cells.isdisjoint(groups + names) or len(drop_missing(names)) < max(
        2, *map(get_used_width, baskets)
    ):
        return False
    if not set(map(get_shape, cells)).isdisjoint(filter(None, map(get_shape, names))):
        return False
    items = Counter(cell for basket in baskets for cell in drop_missing(basket[1:]))
    return bool(find_numbered_names(names)) or compute_surprise(items) * (len(names) - 1) > MAX_SURPRISE


def resembles_title(cell: str) -> bool:
    return bool(_COMMENT.match(cell) or _TITLE.search(cell))


def _precedes_blank_line(sample: Sample, index: int) -> bool:
    """Return True if a blank line follows row `index` of `sample`, and the file is not double-spaced."""
    line_numbers = sample.line_numbers[index : index + 8]
    return line_numbers[1] > line_numbers[0] + 1 and _has_adjacent_lines(line_numbers)


def _has_adjacent_lines(line_numbers: Sequence[int]) -> bool:
    return any(current == previous + 1 for previous, current in pairwise(line_numbers))


def _starts_with_header(rows: list[Row]) -> bool:
    """Return True if `rows[0]` consists of unique names, one of which heads a numeric column."""
    names = rows[0][: get_used_width(rows[0])]
    if len(set(drop_missing(names))) < len(names):
        return False
    if any(is_number(name) or is_missing_marker(name) for name in names):
        return False
    return any(_is_numeric_column(rows[1:], index) for index in range(len(names)))


def _is_numeric_column(rows: list[Row], index: int) -> bool:
    cells = drop_missing(get_column(rows[:50], index))
    return len(cells) > 2 and all(map(is_number, cells))


def count_subheader_rows(body: list[Row]) -> int:
    """Return the number of leading rows of `body`, the rows below the header, that are not data.

    That is 2 for the question rows of a Qualtrics export, and 1 for a horizontal rule or units such as `kg`.
    """
    if len(body) > 1 and body[1][0].startswith('{"ImportId"'):
        return 2
    cells = {index: cell for index, cell in enumerate(body[0]) if cell} if body else {}
    if not cells or len(body[0]) < 2:
        return 0
    units = {index: cell for index, cell in cells.items() if not _DASHES.fullmatch(cell)}
    if not units:
        return int(_is_row_of_dashes(cells, body[1:]))
    is_unit_row = all(
        _UNIT.fullmatch(cell) and not is_missing_marker(cell) and _is_numeric_column(body[1:], index)
        for index, cell in units.items()
    )
    return int(is_unit_row)


def _is_row_of_dashes(dashes: dict[int, str], rows_below: list[Row]) -> bool:
    """Return True if `dashes`, by column index, are a rule or stand for "no unit".

    A short dash is a value if it recurs in its column, and `-` is missing if every column is numeric.
    """
    if all(len(cell) > 2 for cell in dashes.values()):
        return True
    recurs = any(cell in get_column(rows_below, index) for index, cell in dashes.items())
    is_missing = all(cell == "-" and _is_numeric_column(rows_below, index) for index, cell in dashes.items())
    return not (recurs or is_missing)


def count_footer_rows(rows: list[Row], line_numbers: Sequence[int]) -> int:
    """Return the number of trailing `rows` that are a row of totals and the notes after it."""
    notes_start = len(rows)
    is_single_spaced = _has_adjacent_lines(line_numbers)
    for index in range(len(rows) - 1, max(0, len(rows) - _MAX_FOOTER_ROWS - 1), -1):
        text, *other_cells = (cell.strip() for cell in rows[index])
        if any(other_cells):
            break
        follows_blank_line = is_single_spaced and line_numbers[index] > line_numbers[index - 1] + 1
        if ((follows_blank_line and " " in text) or _FOOTNOTE.match(text)) and get_used_width(rows[0]) > 1:
            notes_start = index
    return len(rows) - notes_start + _ends_with_total_row(rows[:notes_start])


def find_summary_label(rows: list[Row]) -> str | None:
    """Return a label such as Total or Average if it is only in the last of `rows`, followed by numbers."""
    if len(rows) < 3:
        return None
    cells = [(index, cell.strip()) for index, cell in enumerate(rows[-1]) if cell.strip()]
    if len(cells) < 2:
        return None
    (label_index, label), *values = cells
    if not (label[0].isupper() and _SUMMARY_LABEL.fullmatch(label)):
        return None
    is_unique = label not in get_column(rows[:-1], label_index)
    return label if is_unique and all(is_number(cell) for _, cell in values) else None


def _ends_with_total_row(rows: list[Row]) -> bool:
    """Return True if the last of `rows` is labelled as a total and its numbers agree.

    The label is not enough: "Total" is also a brand, and a type of eclipse.
    """
    if not _TOTAL_LABEL.fullmatch(find_summary_label(rows) or ""):
        return False
    *data_rows, last_row = ([cell.strip() for cell in row] for row in rows)
    has_gaps = len(drop_missing(last_row)) < min(len(drop_missing(row)) for row in data_rows)
    may_be_partial = len(data_rows) > _MAX_SHORT_TABLE_ROWS
    if has_gaps and may_be_partial:
        return True
    for index, cell in enumerate(last_row):
        if is_number(cell) and (cells_above := list(filter(is_number, get_column(data_rows, index)))):
            cells = [cell, *cells_above]
            total, *terms = parse_numbers(cells, infer_decimal_mark(cells, ",")).tolist()
            lower_bound = max(terms) if has_gaps else sum(terms) if may_be_partial else math.inf
            if math.isclose(total, sum(terms), rel_tol=1e-3) or total > lower_bound:
                return True
    return False
