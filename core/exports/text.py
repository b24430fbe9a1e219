"""The CSV and JSON exports."""

import csv
import math
from pathlib import Path

from assoclab.core.exports.table import ExportTable, TextCells
from assoclab.core.formats.cell_escaping import escape_cell
from assoclab.core.java.numbers import format_double
from assoclab.core.progress import Progress


def write_csv(table: ExportTable, path: Path, progress: Progress) -> None:
    def format_texts(cells: TextCells, batch: slice) -> list[str]:
        return list(map(escape_cell, cells.format_plain(batch)))

    # Excel needs a byte-order mark to detect UTF-8, but some scripts fail on one, so ASCII files have none.
    encoding = "utf-8" if table.is_ascii else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table.header)
        for rows in table.iter_row_batches(format_texts, _format_csv_number, progress):
            writer.writerows(rows)


def write_json(table: ExportTable, path: Path, progress: Progress) -> None:
    """Write `table` as an array of objects, one on each line."""
    fields = [f'"{key}": %s' for key in table.header]
    row_template = "\n{" + ", ".join(fields) + "}"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        batches = table.iter_row_batches(
            lambda cells, batch: cells.format_json(batch), _format_json_number, progress
        )
        for batch_index, rows in enumerate(batches):
            file.write(("," if batch_index else "") + ",".join([row_template % row for row in rows]))
        file.write("\n]\n")


def _format_csv_number(value: float) -> str:
    """Return `value` with infinity as Inf and NaN as an empty cell, which Python, pandas and R all read."""
    return "" if math.isnan(value) else repr(value).replace("inf", "Inf")


def _format_json_number(value: float) -> str:
    """Return `value` as JSON, which has no NaN or infinity.

    NaN becomes null. Infinity becomes a string that JavaScript's Number() and Python's float() read.
    """
    if math.isfinite(value):
        return repr(value)
    return "null" if math.isnan(value) else f'"{format_double(value)}"'
