"""Opening workbooks whose cells span a huge rectangle, compared with the same rows alone."""

import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import xlsxwriter

from assoclab.core import DataError, load
from assoclab.core.progress import Progress
from benchmarks.harness import format_seconds, format_table, measure_best_time, run_in_new_process

_REPEATED_CELL_XML = (
    '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
    '<table:table-row table:number-rows-repeated="1000000">'
    '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
    "</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"
)


def run() -> str:
    with tempfile.TemporaryDirectory() as directory:
        paths = {
            "20 rows": _write_xlsx(Path(directory, "small.xlsx"), 20),
            "20 rows and a cell at XFD2000": _write_xlsx(Path(directory, "stray.xlsx"), 20, "XFD2000"),
            "100,000 rows": _write_xlsx(Path(directory, "large.xlsx"), 100_000),
            "One cell repeated 1,000,000 × 90 (refused)": _write_ods(Path(directory, "repeated.ods")),
        }
        results = {title: run_in_new_process(_measure_load, path) for title, path in paths.items()}
    baseline_seconds, _ = results["20 rows"]
    rows = [
        [title, format_seconds(seconds), f"{seconds / baseline_seconds:,.1f}×", f"{megabytes:.0f} MB"]
        for title, (seconds, megabytes) in results.items()
    ]
    return format_table(["Workbook", "Time", "Relative to 20 rows", "Peak memory"], rows)


def _measure_load(path: Path) -> float:
    def load_or_refuse() -> None:
        with suppress(DataError):
            load(path, progress=Progress())

    return measure_best_time(load_or_refuse)[0]


def _write_xlsx(path: Path, row_count: int, stray_reference: str | None = None) -> Path:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["kind", "colour", "size"])
        for row in range(1, row_count + 1):
            sheet.write_row(row, 0, [f"k{row % 3}", f"c{row % 7}", row / 8])
        if stray_reference:
            sheet.write(stray_reference, "x")
    return path


def _write_ods(path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", _REPEATED_CELL_XML)
    return path
