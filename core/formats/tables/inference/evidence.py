"""Scores what the cells show for or against a reading.

A point is roughly a factor of e in the odds. A table with a header and nothing unusual scores 0. A pattern
counts per row for up to `MAX_ROW_WEIGHT` rows, so that a large file is judged by its proportions.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.column_names import find_numbered_names, has_role, is_id_name
from assoclab.core.formats.tables.inference.sample import drop_missing, get_column, get_used_width
from assoclab.core.formats.tables.inference.shapes import (
    DATE,
    NUMBER,
    YEAR_PATTERN,
    get_column_shape,
    get_shape,
    has_constant_step,
    is_ascending,
    is_decimal_fraction,
)
from assoclab.core.formats.tables.numbers import MISSING_CELLS, is_missing_marker
from assoclab.core.formats.tables.source import Row

type Evidence = dict[str, float]
"""Points, by the name of the observation that gives them."""

MIN_MARGIN = 2
"""The points by which a reading must lead to be the clear winner."""
MAX_ROW_WEIGHT = 10
MAX_SURPRISE = 6
"""The most points that one unexpected cell gives."""
_RECURRING_NAME_POINTS = 2.5
_MOVED_VALUE_POINTS, _FIXED_VALUE_POINTS = 1.5, -0.9
_MAX_MEASURED_ROWS = 300
_NAME_AND_VALUE = re.compile(r"[^=<>]+=.")


class Candidate(NamedTuple):
    """One way to read a file."""

    plan: ImportPlan
    evidence: Evidence

    @property
    def score(self) -> float:
        return sum(self.evidence.values())


def weigh_rows(flags: Iterable[object]) -> float:
    """Return the number of true `flags`, one per row, scaled down if there are over MAX_ROW_WEIGHT rows."""
    values = list(map(bool, flags))
    return sum(values) * min(1, MAX_ROW_WEIGHT / max(1, len(values)))


def compute_surprise(counts: Counter[str]) -> float:
    """Return -log of the probability that the next value is none of `counts`.

    The estimate is the fraction of values seen once (Good, "The population frequencies of species", 1953).
    """
    singleton_count = sum(count == 1 for count in counts.values())
    return min(MAX_SURPRISE, -math.log((singleton_count + 0.5) / (counts.total() + 1)))


def has_duplicates(cells: Sequence[str]) -> bool:
    return len(set(cells)) < len(cells)


def score_first_row(rows: list[Row], is_header: bool, first_item_index: int | None = None) -> float:
    """Return the points against `rows[0]` as a header, or as data if `is_header` is False.

    A name is unlike the cells below it, and a value is like them. The columns from `first_item_index` on
    share their values, as the positions of a basket do.
    """
    first_row, *body = rows
    # `A,B,C,D` names the columns, unless the rows below may be baskets of those letters.
    is_alphabet = first_row[:1] in (["A"], ["a"]) and has_constant_step(first_row)
    if is_header and is_alphabet and any(has_duplicates(drop_missing(row)) for row in body):
        return 0
    shared_counts = Counter(drop_missing([cell for row in body for cell in row[first_item_index:]]))
    shared_surprise = compute_surprise(shared_counts)
    series = find_numbered_names(first_row) if first_item_index is None else []
    points = 0.0
    for index, cell in enumerate(first_row):
        if is_missing_marker(cell):
            continue
        column = get_column(body, index)
        is_item = first_item_index is not None and index >= first_item_index
        counts = shared_counts if is_item else Counter(drop_missing(column))
        shape = get_column_shape(column, min_count=1 + is_item)
        has_shape = shape is not None and get_shape(cell) == shape
        if not is_header:
            surprise = shared_surprise if is_item else compute_surprise(counts)
            surprise = min(surprise, 1.5) if has_shape else MAX_SURPRISE if shape else surprise
            points -= surprise * (cell not in counts)
        elif (len(series) > 2 and index in series) or (
            YEAR_PATTERN.fullmatch(cell) and not any(map(YEAR_PATTERN.fullmatch, counts))
        ):
            points -= _RECURRING_NAME_POINTS * (cell in counts)
        else:
            points -= MAX_SURPRISE * has_shape + _RECURRING_NAME_POINTS * (cell in shared_counts)
    return points


def score_recurrence(rows: Sequence[Row]) -> float:
    """Return points for values that recur in other positions, as items do, and against values that stay."""
    counts = Counter(chain.from_iterable(rows))
    position_counts = Counter(cell for _, cell in set(chain.from_iterable(map(enumerate, rows))))
    repeats = {cell: count - 1 for cell, count in counts.items() if cell not in MISSING_CELLS}
    moved_count = sum(count for cell, count in repeats.items() if position_counts[cell] > 1)
    fixed_count = sum(repeats.values()) - moved_count
    points = _MOVED_VALUE_POINTS * moved_count + _FIXED_VALUE_POINTS * fixed_count
    return points * min(1, MAX_ROW_WEIGHT / max(1, moved_count + fixed_count))


def score_baskets(rows: list[Row]) -> Evidence:
    """Return the evidence that each of `rows` is a basket, and not a row of a table."""
    baskets = list(map(drop_missing, rows))
    values = set(chain.from_iterable(baskets))
    gap_weight = weigh_rows(basket != row[: len(basket)] for basket, row in zip(baskets, rows, strict=True))
    if gap_weight and has_column_per_item(rows):
        return {"each item has its own column": 2.5 + weigh_rows(baskets)}
    sizes = list(map(get_used_width, rows))
    modal_size = Counter(sizes).most_common(1)[0][0]
    size_weight = weigh_rows(size != modal_size for size in sizes)
    numbers = {value for value in values if get_shape(value) == NUMBER}
    fractions = set(filter(is_decimal_fraction, numbers))
    columns = (drop_missing(get_column(rows, index)) for index in range(max(map(len, rows))))
    is_mixed = set() < numbers < values
    number_count = max(map(len, filter(numbers.issuperset, columns)), default=0) if is_mixed else 0
    weight = weigh_rows(rows)
    is_sorted = numbers == values and max(sizes) > 2 and all(map(is_ascending, baskets))
    return {
        "items recur across positions": score_recurrence(rows) * (1 if size_weight else 0.6),
        "sizes vary": 1.5 * size_weight - 0.25 * weight if size_weight else 0,
        "sizes are equal": 0 if size_weight else -2.5 - 0.3 * weight,
        "a value is twice in a row": -3 * weigh_rows(map(has_duplicates, baskets)),
        "gaps between values": -2.5 * gap_weight,
        "decimal fractions": -1.5 * weigh_rows(not fractions.isdisjoint(basket) for basket in baskets),
        "a column of numbers": -1.5 * min(MAX_ROW_WEIGHT, number_count),
        "item numbers ascend": is_sorted * min(2, fmean(sizes) / 4) * weight,
        "items are name=value": 20 * all(map(_NAME_AND_VALUE.match, values or [""])),
    }


def has_column_per_item(rows: list[Row]) -> bool:
    """Return True if each column of `rows` has one value, which no other column has."""
    pairs = {pair for row in rows for pair in enumerate(row) if pair[1] not in MISSING_CELLS}
    return len(pairs) == len({index for index, _ in pairs}) == len({cell for _, cell in pairs}) > 1


def score_leading_id(name: str, rows: list[Row], index: int) -> float:
    """Return the points for column `index` of `rows`, called `name`, as an id, date or size before items."""
    cells = get_column(rows, index)
    baskets = [drop_missing(row[index + 1 :]) for row in rows]
    items = Counter(chain.from_iterable(baskets))
    if not items or not all(cells):
        return MIN_MARGIN if items and not any(cells) else -math.inf
    shape, weight = get_column_shape(cells), weigh_rows(rows)
    is_unique, is_disjoint = len(set(cells)) == len(cells), items.keys().isdisjoint(cells)
    is_unlike_items = shape is not None and shape not in map(get_shape, items)
    is_key = shape == DATE or (is_unique and shape != NUMBER) or all(map(str.isdecimal, cells))
    is_size = cells == [str(len(basket)) for basket in baskets] and len(set(cells)) > 1
    return sum([
        -5,
        4 * is_id_name(name),
        2.5 * weight * ((is_unlike_items and is_key) or is_size),
        weight * compute_surprise(items) * (is_unique and is_disjoint),
        1.5 * max(0, weight - 1) * has_constant_step(cells),
        -2 * weigh_rows(not basket for basket in baskets),
    ])  # fmt: skip


def score_omitted_column(name: str, cells: list[str], is_leading: bool) -> float:
    """Return the points against leaving out column `name`: none for ids and dates, most for labels.

    `is_leading` is whether the column comes before the items.
    """
    shape, is_unique = get_column_shape(cells), len(set(cells)) == len(cells)
    is_key = shape == DATE or is_id_name(name) or has_role(name, "date")
    if is_key or not any(cells) or (len(cells) > 3 and has_constant_step(cells)):
        return 0
    if shape == NUMBER:
        is_serial = is_ascending(cells) or (len(set(map(len, cells))) == 1 and len(cells[0]) > 3)
        if any(map(is_decimal_fraction, cells)):
            return -2.5  # Probably the total of the basket.
        return 0 if is_leading and is_unique and is_serial else -5
    is_code = shape is not None and shape[0].isalpha()
    return 0 if is_leading + is_unique + is_code >= 2 else -7.5


def score_row_widths(header: Sequence[str], body: list[Row], has_header: bool) -> Evidence:
    """Return the evidence against a grid with the columns of `header`, from rows that do not fit it."""
    width = get_used_width(list(header)) if has_header else len(header)
    body = body[:: 1 + len(body) // _MAX_MEASURED_ROWS]
    widths = list(map(get_used_width, body))
    return {
        "rows are too long": -4 * weigh_rows(used_width > len(header) for used_width in widths),
        "rows are too short": (-1.5 if has_header else -3) * weigh_rows(len(row) < width for row in body),
        "values have no name": -2 * weigh_rows(width < used_width <= len(header) for used_width in widths),
    }
