"""Builds the numeric, nominal, string and date columns of the table layout."""

import re
from datetime import UTC, datetime
from itertools import filterfalse
from statistics import median

import numpy as np
from numpy.typing import NDArray

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.errors import DataError
from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.formats.decimals import MAX_EXACT_DIGITS
from assoclab.core.formats.tables.column_buffer import ColumnBuffer
from assoclab.core.formats.tables.grid import Grid
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.numbers import (
    MISSING_CELLS,
    NOT_NUMERIC,
    is_ambiguous_number,
    is_missing_marker,
    is_number,
    is_number_with_unit,
    parse_numbers,
)
from assoclab.core.progress import Progress

type _Floats = NDArray[np.float64]

_DAY_FIRST_FORMAT = "%d/%m/%Y"
_MONTH_FIRST_FORMAT = "%m/%d/%Y"
_MILLISECONDS_PER_DAY = 86_400_000


def build_typed_columns(grid: Grid, plan: ImportPlan, bad_rows: BadRows, progress: Progress) -> list[Column]:
    """Return the columns of `grid`, typed by `plan.types` or else inferred to be numeric or nominal."""
    columns = []
    columns_per_status = len(grid.columns) // 100 + 1
    for index, (name, buffer) in enumerate(grid.columns.items()):
        if index % columns_per_status == 0:
            progress.report_status("Working out the types", index / len(grid.columns))
        progress.raise_if_cancelled()
        match plan.types.get(name):
            case "numeric" | "date":
                column = _convert_to_declared_type(name, grid, plan, bad_rows, progress)
            case "string":
                column = Column.from_dense(Attribute(name, "string"), *buffer.build_labels(progress))
            case "nominal":
                column = _build_nominal_column(name, buffer, progress)
            case _:
                if (numbers := _infer_numeric_column(name, buffer, plan, progress)) is not None:
                    column = Column.from_dense(Attribute(name, "numeric"), numbers)
                else:
                    column = _build_nominal_column(name, buffer, progress)
                    _log_why_nominal(name, column.attribute.labels, progress)
        columns.append(column)
    return columns


def _build_nominal_column(name: str, buffer: ColumnBuffer, progress: Progress) -> Column:
    codes, labels = buffer.build_labels(progress)
    return Column.from_dense(Attribute(name, "nominal", tuple(labels)), codes, labels)


def _infer_numeric_column(
    name: str, buffer: ColumnBuffer, plan: ImportPlan, progress: Progress
) -> _Floats | None:
    """Return `buffer`'s values if all are numbers with one decimal mark, and none is a code. Else None."""
    cells = buffer.get_distinct_cells()
    if not any(map(is_number, cells)):
        return None
    has_grouping = not plan.is_decimal_certain and _has_points_in_thousands(cells)
    decimal_mark = "," if has_grouping else plan.decimal
    numbers = buffer.try_parse_numbers(decimal_mark, progress)
    if numbers is None and (decimal_mark == "," or any("," in cell for cell in cells)):
        decimal_mark = "." if decimal_mark == "," else ","
        numbers = buffer.try_parse_numbers(decimal_mark, progress)
    if numbers is None:
        return None
    if reason := _find_code(buffer, numbers, plan, progress):
        progress.log_message(f"'{name}' is nominal, because {reason}. The type numeric reads it as numbers.")
        return None
    _log_number_assumptions(name, cells, decimal_mark, plan, progress)
    return numbers


def _has_points_in_thousands(cells: list[str]) -> bool:
    """Return True for `cells` such as 950, 87 and 1.200, in which 1.2 would be far below the others."""
    dotted = [cell for cell in cells if "." in cell]
    if not dotted or not all(
        is_ambiguous_number(cell) and cell.isascii() and "," not in cell for cell in dotted
    ):
        return False
    whole_numbers = [float(cell) for cell in cells if cell.isdecimal() and cell != "0"]
    fractions = parse_numbers(dotted, ".")
    return (
        bool(whole_numbers)
        and max(whole_numbers) < 1000
        and median(whole_numbers) >= 10 * np.abs(fractions).min()
    )


def _find_code(buffer: ColumnBuffer, numbers: _Floats, plan: ImportPlan, progress: Progress) -> str | None:
    """Return why the cells of `buffer`, whose values are `numbers`, must stay text, or None."""
    if cell := buffer.find_leading_zero(progress):
        return f"{cell[:60]} has a leading zero"
    if (np.abs(numbers) >= 2**53).any() and (
        cell := next(filter(_loses_precision, map(str.strip, buffer.get_texts(progress))), None)
    ):
        return f"{cell[:60]} has too many digits to be stored exactly"
    if plan.is_sheet:
        # A sheet writes each number in one way, so two texts for one value come from cells typed as text.
        texts_by_value: dict[float, str] = {}
        for value, text in zip(numbers.tolist(), buffer.get_texts(progress), strict=True):
            if value == value and texts_by_value.setdefault(value, text) != text:
                return f"the texts {texts_by_value[value]} and {text} would be one number"
    return None


def _loses_precision(cell: str) -> bool:
    """Return True if `cell` is an integer that float64 rounds, so that two long codes could become equal."""
    return MAX_EXACT_DIGITS < len(cell) < 300 and cell.isdecimal() and int(cell) != float(cell)


def _log_why_nominal(name: str, labels: tuple[str, ...], progress: Progress) -> None:
    """Log the unit or the word that made column `name` nominal, if its `labels` are otherwise numbers."""
    sample = labels[:200]
    if (
        sample
        and is_number_with_unit(sample[0])
        and all(is_number_with_unit(label) or is_missing_marker(label) for label in sample)
    ):
        progress.log_message(
            f"'{name}' is nominal, because of the sign in {sample[0]}. The type numeric drops it."
        )
    if sum(map(is_number, sample)) >= max(3, 0.75 * len(sample)):
        for label in labels:
            progress.raise_if_cancelled()
            if not is_number(label) and not is_missing_marker(label):
                progress.log_message(f"'{name}' is nominal, because '{label[:60]}' is not a number.")
                return


def _log_number_assumptions(
    name: str, cells: list[str], decimal_mark: str, plan: ImportPlan, progress: Progress
) -> None:
    """Log the first of `cells` that is a word read as missing, and the first that is ambiguous."""
    cells, has_whole_numbers = list(filterfalse(str.isdecimal, cells)), any(map(str.isdecimal, cells))
    if markers := [cell for cell in cells if is_missing_marker(cell) and cell not in MISSING_CELLS]:
        progress.log_message(f"In the numbers of '{name}', '{markers[0]}' was read as missing.")
    is_point_doubtful = has_whole_numbers and not plan.is_decimal_certain
    for cell in cells:
        if (decimal_mark == "," or "," in cell or is_point_doubtful) and is_ambiguous_number(cell):
            value = cell.replace(decimal_mark, ".") if decimal_mark in cell else re.sub("[.,]", "", cell)
            progress.log_message(
                f"In '{name}', {cell} was read as {value}. If that is wrong, choose the other decimal mark."
            )
            return


def _convert_to_declared_type(
    name: str, grid: Grid, plan: ImportPlan, bad_rows: BadRows, progress: Progress
) -> Column:
    """Return column `name` as numbers or dates. Rows that cannot be converted are added to `bad_rows`."""
    buffer, is_numeric = grid.columns[name], plan.types[name] == "numeric"
    if is_numeric:
        attribute, values = Attribute(name, "numeric"), buffer.coerce_to_numbers(plan.decimal, progress)
    else:
        attribute, values = _parse_date_column(name, buffer, progress)
    is_invalid = np.abs(values) == NOT_NUMERIC
    if is_invalid.any():
        codes, labels = buffer.build_labels(progress)
        line_numbers, cell = grid.line_numbers[is_invalid].tolist(), labels[codes[is_invalid.argmax()]]
        reason = f"has '{cell[:80]}' for '{name}', which is not a {'number' if is_numeric else 'date'}."
        bad_rows.add(line_numbers[0], reason, line_numbers)
    return Column.from_dense(attribute, np.where(is_invalid, np.nan, values))


def _parse_date_column(name: str, buffer: ColumnBuffer, progress: Progress) -> tuple[Attribute, _Floats]:
    """Return a date attribute and its timestamps, read day-first or month-first, whichever fails less often.

    Raise DataError if both orders fail equally often and give different dates.
    """
    codes, labels = buffer.build_labels(progress)
    day_first = _parse_timestamps(labels, _DAY_FIRST_FORMAT, progress)
    month_first = _parse_timestamps(labels, _MONTH_FIRST_FORMAT, progress)
    day_first_errors = np.count_nonzero(day_first == NOT_NUMERIC)
    month_first_errors = np.count_nonzero(month_first == NOT_NUMERIC)
    differs = (day_first != month_first) & ~np.isnan(day_first)
    if day_first_errors == month_first_errors and differs.any():
        raise DataError(
            f"In '{name}', {labels[differs.argmax()]} could have the day or the month first. "
            "Write the dates as 2031-05-28, or leave the column nominal."
        )
    timestamps = day_first if day_first_errors <= month_first_errors else month_first
    has_times = (timestamps[np.isfinite(timestamps)] % _MILLISECONDS_PER_DAY).any()
    attribute = Attribute(name, "date") if has_times else Attribute(name, "date", date_format="yyyy-MM-dd")
    # The appended NaN is the element that the code MISSING (-1) selects.
    return attribute, np.append(timestamps, np.nan)[codes]


def _parse_timestamps(labels: list[str], date_format: str, progress: Progress) -> _Floats:
    timestamps = np.full(len(labels), np.nan)
    for index, label in enumerate(labels):
        progress.raise_if_cancelled()
        if not is_missing_marker(label):
            timestamps[index] = _parse_timestamp(label, date_format)
    return timestamps


def _parse_timestamp(text: str, date_format: str) -> float:
    """Return `text` in milliseconds since 1970, or NOT_NUMERIC if it is no date. The default zone is UTC.

    `date_format` applies to dates that have slashes or hyphens and do not start with the year.
    """
    date, _, time = text.partition(" ")
    try:
        if not date[:4].isdigit():
            # Dates with points have the day first in every locale.
            pattern = "%d.%m.%Y" if "." in date else date_format
            text = f"{datetime.strptime(date.replace('-', '/'), pattern).date()} {time}".strip()
        date, _, time = text.replace("/", "-").partition(" ")
        padded_time = f"0{time}" if time[1:2] == ":" else time
        parsed = datetime.fromisoformat(f"{date} {padded_time}".strip())
    except ValueError:
        return NOT_NUMERIC
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp() * 1000
