"""A Source for the sheets of a workbook, which python-calamine parses."""

import datetime
import io
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any
lazy from zipfile import ZipFile

lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from assoclab.core.cancellation import BackgroundCall
from assoclab.core.errors import DataError
from assoclab.core.formats.tables.source import Block, FastPath, Row
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_list
lazy from assoclab.core.formats.sheet_scan import ods, xlsx
lazy from assoclab.core.formats.sheet_scan.geometry import CellRange, Position, SheetScan, format_reference

_ZIP_SIGNATURE = b"PK\x03\x04"
WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
"""The first bytes of a zip archive (.xlsx, .xlsb, .ods) and of a compound document (.xls)."""
_CELLS_PER_BLOCK = 4000
_MAX_LISTED_CELLS = 3
_MAX_CACHED_VALUES = 50_000


class Workbook:
    """The workbook in `content`. It is parsed on background threads, so that waiting can be cancelled."""

    def __init__(self, content: bytes, progress: Progress) -> None:
        self._xlsx_archive: ZipFile | None = None
        self._ods_scans: dict[str, SheetScan] = {}
        self._book = _wait_for_parser(BackgroundCall(partial(self._open_book, content)), progress)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheet_names = [sheet.name for sheet in sheets]
        self._visible_names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self._parser_calls: dict[str, BackgroundCall[Sheet]] = {}
        self._parser_lock = threading.Lock()

    def load_sheet(self, name: str | None, progress: Progress) -> Sheet:
        """Return the sheet called `name`, or the default sheet if `name` is None. Each is parsed once."""
        if name is None:
            return self._load_default_sheet(progress)
        if name not in self.sheet_names:
            name_list = ", ".join(self.sheet_names)
            raise DataError(f"There is no sheet named '{name}'. The sheets are: {name_list}.")
        if name not in self._parser_calls:
            self._parser_calls[name] = BackgroundCall(lambda: self._parse_sheet(name))
        progress.report_status("Reading the sheet")
        return _wait_for_parser(self._parser_calls[name], progress)

    def _load_default_sheet(self, progress: Progress) -> Sheet:
        """Return the first visible sheet with at least 2 columns and 3 rows, or else the largest."""
        small_sheets = []
        for name in self._visible_names or self.sheet_names:
            sheet = self.load_sheet(name, progress)
            if sheet.width > 1 and sheet.height > 2:
                return sheet
            small_sheets.append(sheet)
        if not small_sheets:
            raise DataError("The workbook has no sheet of cells.")
        return max(small_sheets, key=lambda sheet: sheet.width * sheet.height)

    def _open_book(self, content: bytes) -> CalamineWorkbook:
        """Return the parser of `content`. An .ods file is scanned first, because opening it parses it."""
        archive = ZipFile(io.BytesIO(content)) if content.startswith(_ZIP_SIGNATURE) else None
        if archive and ods.CONTENT_MEMBER in archive.namelist():
            scans, compacted = ods.scan_sheets(archive)
            book = CalamineWorkbook.from_filelike(io.BytesIO(compacted or content))
            self._ods_scans = dict(zip(book.sheet_names, scans, strict=False))
            return book
        if archive and xlsx.WORKBOOK_MEMBER in archive.namelist():
            self._xlsx_archive = archive
        return CalamineWorkbook.from_filelike(io.BytesIO(content))

    def _parse_sheet(self, name: str) -> Sheet:
        with self._parser_lock:
            if self._ods_scans:
                return Sheet(
                    self._book.get_sheet_by_name(name, load_merged_cells=False), self._ods_scans[name]
                )
            scan, compacted = (
                xlsx.scan_sheet(self._xlsx_archive, name) if self._xlsx_archive else (SheetScan(), None)
            )
            book = CalamineWorkbook.from_filelike(io.BytesIO(compacted)) if compacted else self._book
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            scan.merged_ranges = [
                CellRange(range(top, bottom + 1), range(left, right + 1))
                for (top, left), (bottom, right) in sheet.merged_cell_ranges or []
            ]
            return Sheet(sheet, scan)


class Sheet:
    """The rows of a python-calamine `sheet`, completed by the `scan` of its XML."""

    delimiter: str | None = None

    def __init__(self, sheet: Any, scan: SheetScan) -> None:
        self._sheet, self._unsaved_formulas = sheet, scan.unsaved_formulas
        self.sheet_name: str | None = sheet.name
        self.width: int = sheet.width
        self.height: int = sheet.height
        self.warnings: list[str] = []
        """Messages about the cells that are not read."""
        compaction, row_count = scan.compaction, sheet.end[0] + 1 if sheet.end else 0
        self._line_numbers: Sequence[int] = (
            [row + 1 for row in compaction.rows[:row_count]] if compaction else range(1, row_count + 1)
        )
        if compaction and compaction.stray_cells:
            self.warnings.append(
                f"Left out, as far away from the other cells: {_format_cells(compaction.stray_cells)}."
            )
        if self._unsaved_formulas:
            self.warnings.append(
                f"No value is saved for the formula in {_format_cells(self._unsaved_formulas)}."
            )
        self._merges_by_first_row: dict[int, list[CellRange]] = defaultdict(list)
        for merged in scan.merged_ranges if self.width else ():
            rows, columns = compaction.map_range(merged) if compaction else merged
            left, right = columns.start - sheet.start[1], min(self.width, columns.stop - sheet.start[1])
            if rows and 0 <= left < right:
                self._merges_by_first_row[rows.start].append(CellRange(rows, range(left, right)))

    def iter_blocks(self, fast_path: FastPath | None = None) -> Iterator[Block]:
        self._reject_unsaved_formulas()
        if not self.height:
            return
        all_rows, start = self._iter_rows(), 0
        rows_per_block = _CELLS_PER_BLOCK // self.width + 1
        while rows := list(islice(all_rows, rows_per_block)):
            yield Block(rows, self._line_numbers[start : start + len(rows)], start / len(self._line_numbers))
            start += len(rows)

    def get_line_text(self, line_number: int) -> str:
        for block in self.iter_blocks():
            if line_number in block.line_numbers:
                return ", ".join(block.rows[block.line_numbers.index(line_number)])
        return ""

    def read_first_column(self) -> Iterator[tuple[bytes, float]]:
        """Yield the cells of the first column as lines of text. This method is a ChunkReader."""
        for block in self.iter_blocks():
            yield "".join(f"{row[0]}\n" for row in block.rows).encode(), block.fraction_read

    def _reject_unsaved_formulas(self) -> None:
        """Raise DataError for a formula with no saved value, unless it is in the last row, as a total is."""
        if not self._unsaved_formulas:
            return
        first_line, last_line = self._unsaved_formulas[0][0] + 1, self._unsaved_formulas[-1][0] + 1
        if first_line < max([last_line, *self._line_numbers[-1:]]):
            raise DataError(
                f"{self.warnings[-1]} Open the workbook in Excel or LibreOffice, recalculate it and save it.",
                first_line,
            )

    def _iter_rows(self) -> Iterator[Row]:
        """Yield each row as text. A merged cell, such as an order number, repeats in each of its cells.

        A title, a note and a heading do not repeat across columns. A title or note is alone in its row, and
        a heading precedes the first row that has several values and no such merge.
        """
        open_merges: list[tuple[CellRange, str]] = []
        is_below_header, get_text = False, _CellTextCache().__getitem__
        for index, values in enumerate(self._sheet.iter_rows()):
            row = list(map(get_text, values))
            if self._merges_by_first_row:
                new_merges = self._merges_by_first_row.get(index, ())
                has_several_values = len(row) - row.count("") + len(open_merges) > 1
                open_merges += [
                    (merged, row[merged.columns.start])
                    for merged in new_merges
                    if len(merged.columns) == 1 or (is_below_header and has_several_values)
                ]
                for merged, text in open_merges:
                    row[merged.columns.start : merged.columns.stop] = [text] * len(merged.columns)
                open_merges = [(merged, text) for merged, text in open_merges if index + 1 in merged.rows]
                is_below_header |= has_several_values and all(
                    len(merged.columns) == 1 for merged in new_merges
                )
            yield row


class _CellTextCache(dict[object, str]):
    """The text of each cell value. Most values recur, and a lookup is much faster than formatting."""

    def __missing__(self, value: object) -> str:
        text = _format_cell(value)
        # As keys, True equals 1 and False equals 0.
        if len(self) < _MAX_CACHED_VALUES and value not in (0, 1):
            self[value] = text
        return text


def _format_cells(positions: Sequence[Position]) -> str:
    """Return the first of `positions` in A1 notation, and the number of the others."""
    phrases = [format_reference(position) for position in positions[:_MAX_LISTED_CELLS]]
    if len(positions) > _MAX_LISTED_CELLS:
        phrases.append(f"{len(positions) - _MAX_LISTED_CELLS:,} more")
    return format_list(phrases)


def _format_cell(value: object) -> str:
    """Return `value` as a spreadsheet displays it, with dates in ISO 8601."""
    if isinstance(value, float):
        # Excel displays 15 significant digits, so 0.1 + 0.2 is 0.3.
        return f"{value:.15g}" if abs(value) < 1e15 else repr(value).removesuffix(".0")
    if isinstance(value, str):
        return value.replace("\0", "").strip()
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(value)


def _wait_for_parser[T](call: BackgroundCall[T], progress: Progress) -> T:
    """Return the result of `call`. Raise DataError if the parser failed."""
    call.wait_until_finished(progress)
    # A damaged file can make the Rust parser panic, which raises a BaseException that is not an Exception.
    if (error := call.error) and not isinstance(error, DataError):
        raise DataError(
            "The file cannot be read as a workbook. It may be damaged, protected by a password, "
            "or an archive that must be unpacked first."
        ) from error
    return call.get_result(progress)
