"""Measures and compacts the sheets of an OpenDocument spreadsheet (OASIS ODF 1.3, part 3, section 9.1)."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, repeat
from zipfile import ZipFile

from assoclab.core.formats.sheet_scan.geometry import (
    MAX_CELLS,
    MIN_COMPACTED_CELLS,
    CellRange,
    Compaction,
    SheetScan,
    check_cell_limit,
    compute_compaction,
    map_indices,
    replace_member,
)

CONTENT_MEMBER = "content.xml"

_TABLE_START = re.compile(rb"<table:table\s")
_ROW_START = re.compile(rb"<table:table-row(?=[\s>/])[^>]*+>")
_ROW_END = b"</table:table-row>"
_CELL = re.compile(
    rb"<table:((?:covered-)?table-cell)(?=[\s>/])([^>]*+)>(?:(?<=/>)|.*?</table:\1>)", re.DOTALL
)
_VALUE_MARK = b" office:value-type="
_ROW_REPEAT, _COLUMN_REPEAT, _ROW_SPAN, _COLUMN_SPAN = (
    re.compile(rb"""number-%s=["'](\d+)""" % name)
    for name in (b"rows-repeated", b"columns-repeated", b"rows-spanned", b"columns-spanned")
)
# Not the empty element that pads a row to the width of the sheet.
_INNER_COLUMN_REPEAT = re.compile(
    rb"""number-columns-repeated=["']"""
    rb'(?!(?<=<table:table-cell table:number-columns-repeated=")\d++"/></table:table-row>)(\d++)'
)
_UNSAVED_FORMULA = re.compile(rb"table:formula=[^>]*+(?:(?<=/)>|></table:)")
# A cell takes about 100 bytes of XML, so a sheet with fewer bytes for each cell is mostly gaps or repeats.
_MIN_BYTES_PER_CELL = 10


def scan_sheets(archive: ZipFile) -> tuple[list[SheetScan], bytes | None]:
    """Return the scan of each sheet and, if any was compacted, the workbook to parse instead of `archive`.

    Raise DataError if the sheets together exceed the cell limit, because the parser reads them all at once.
    """
    xml = archive.read(CONTENT_MEMBER)
    offsets = [0, *(match.start() for match in _TABLE_START.finditer(xml)), len(xml)]
    prologue, *tables = (xml[start:end] for start, end in pairwise(offsets))
    scans, total_area = [], 0
    for index, table in enumerate(tables):
        scan = _scan_special_cells(table)
        max_area = min(MAX_CELLS, max(MIN_COMPACTED_CELLS, len(table) // _MIN_BYTES_PER_CELL))
        if (area := _compute_area_bound(table)) > max_area and (area := _compute_area(table)) > max_area:
            scan.compaction = compute_compaction(partial(_iter_values, table))
            tables[index] = _compact_table(table, scan.compaction)
            area = len(scan.compaction.rows) * len(scan.compaction.columns)
        total_area += area
        check_cell_limit(total_area)
        scans.append(scan)
    if not any(scan.compaction for scan in scans):
        return scans, None
    return scans, replace_member(archive, CONTENT_MEMBER, b"".join([prologue, *tables]))


def _compute_area_bound(table: bytes) -> int:
    """Return an upper bound of `_compute_area`, without a loop over the rows in Python."""
    end = table.find(b">", max(0, table.rfind(_VALUE_MARK))) + 1
    height = table.count(b"<table:table-row", 0, end) + sum(map(int, _ROW_REPEAT.findall(table, 0, end)))
    cell_count = max(map(bytes.count, table.split(_ROW_END), repeat(b"table-cell")))
    return height * cell_count * max([1, *map(int, _INNER_COLUMN_REPEAT.findall(table, 0, end))])


def _compute_area(table: bytes) -> int:
    """Return the number of cells in the rectangle from A1 to the last row and column that have a value."""
    height = width = 0
    for rows, _, content in _iter_rows(table):
        if (offset := content.rfind(_VALUE_MARK)) >= 0:
            cells = content[: content.find(b">", offset)]
            cell_count = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-table-cell")
            repeats = _COLUMN_REPEAT.findall(cells)
            height, width = rows.stop, max(width, cell_count + sum(map(int, repeats)) - len(repeats))
    return height * width


def _scan_special_cells(table: bytes) -> SheetScan:
    """Return the merged ranges of `table`, and its formulas that have no saved value."""
    scan = SheetScan()
    for rows, _, content in _iter_rows(table) if _has_special_cell(table) else ():
        for columns, cell in _iter_cells(content) if _has_special_cell(content) else ():
            row_span, column_span = (_get_count(span, cell[2]) for span in (_ROW_SPAN, _COLUMN_SPAN))
            top, left = rows.start, columns.start
            if row_span * column_span > 1:
                scan.merged_ranges.append(
                    CellRange(range(top, top + row_span), range(left, left + column_span))
                )
            if _UNSAVED_FORMULA.search(cell[0]) and _VALUE_MARK not in cell[2]:
                scan.unsaved_formulas.append((top, left))
    return scan


def _has_special_cell(xml: bytes) -> bool:
    return b"-spanned=" in xml or bool(_UNSAVED_FORMULA.search(xml))


def _get_count(attribute: re.Pattern[bytes], tag: bytes) -> int:
    """Return the number that `attribute` matches in `tag`. The default is 1."""
    return max(1, int(match[1])) if b"number-" in tag and (match := attribute.search(tag)) else 1


def _iter_rows(table: bytes) -> Iterator[tuple[range, re.Match[bytes], bytes]]:
    """Yield (the rows that it stands for, its start tag, its content) for each row element."""
    start = 0
    for tag in _ROW_START.finditer(table):
        rows = range(start, start + _get_count(_ROW_REPEAT, tag[0]))
        yield rows, tag, b"" if tag[0].endswith(b"/>") else table[tag.end() : table.find(_ROW_END, tag.end())]
        start = rows.stop


def _iter_cells(content: bytes) -> Iterator[tuple[range, re.Match[bytes]]]:
    """Yield (the columns that it stands for, its element) for each cell element of a row's `content`."""
    start = 0
    for cell in _CELL.finditer(content):
        columns = range(start, start + _get_count(_COLUMN_REPEAT, cell[2]))
        yield columns, cell
        start = columns.stop


def _iter_values(table: bytes) -> Iterator[CellRange]:
    for rows, _, content in _iter_rows(table):
        yield from (
            CellRange(rows, columns) for columns, cell in _iter_cells(content) if _VALUE_MARK in cell[2]
        )


def _compact_table(table: bytes, compaction: Compaction) -> bytes:
    """Return `table` with each element repeated only for the rows or columns that are retained."""
    parts, end = [], 0
    for rows, tag, content in _iter_rows(table):
        parts.append(table[end : tag.start()])
        end = tag.end() if tag[0].endswith(b"/>") else tag.end() + len(content) + len(_ROW_END)
        if row_count := len(map_indices(compaction.rows, rows)):
            parts.append(b'<table:table-row table:number-rows-repeated="%d">' % row_count)
            for columns, cell in _iter_cells(content):
                if column_count := len(map_indices(compaction.columns, columns)):
                    parts.append(
                        re.sub(rb"(?<=columns-repeated=.)\d+", b"%d" % column_count, cell[0], count=1)
                    )
            parts.append(_ROW_END)
    return b"".join([*parts, table[end:]])
