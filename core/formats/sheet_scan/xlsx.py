"""Measures and compacts a sheet of an Office Open XML workbook (ECMA-376, part 1, section 18.3)."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree
from zipfile import ZipFile

from assoclab.core.formats.sheet_scan.geometry import (
    MAX_CELLS,
    MIN_COMPACTED_CELLS,
    CellRange,
    Compaction,
    Position,
    SheetScan,
    check_cell_limit,
    compute_compaction,
    format_reference,
    iter_xml_chunks,
    replace_member,
)

WORKBOOK_MEMBER = "xl/workbook.xml"

# These match the start tag of a cell that has content, and not that of a cell that only has a style.
_COLUMN_LETTERS = re.compile(rb' r="([A-Z]++)[^>/]*+>')
_LAST_ROW_NUMBER = re.compile(rb'.* r="[A-Z]++(\d++)[^>/]*+>', re.DOTALL)
_CELL = re.compile(
    rb'(?P<start><(?:\w+:)?c\b[^>]*? r=")(?P<letters>[A-Z]++)(?P<number>\d++)'
    rb"(?P<end>[^>/]*+(?:/>|>(?P<content>.*?)</(?:\w+:)?c>))",
    re.DOTALL,
)
_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c ([^>]*+)>\s*+<(?:\w+:)?f\b[^>]*+>(?:[^<]*+</(?:\w+:)?f>)?"
    rb"\s*+(?:<(?:\w+:)?v\b[^>]*+>([^<]*+))?"
)
_REFERENCE = re.compile(rb'\br="([A-Z]+)(\d+)')
_STRING_TYPE = re.compile(rb'\bt="(?:str|inlineStr)"')
_RECALCULATION_FLAG = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_MIN_COMPACTION_RATIO = 4


def scan_sheet(archive: ZipFile, sheet_name: str) -> tuple[SheetScan, bytes | None]:
    """Return the scan of a sheet and, if it was compacted, the workbook to parse instead of `archive`.

    Raise DataError if the sheet exceeds the cell limit.
    """
    member, scan = _find_member(archive, sheet_name), SheetScan()
    column_letters: set[bytes] = set()
    row_count = last_row_number = 0
    formulas = _FormulaFinder(bool(_RECALCULATION_FLAG.search(archive.read(WORKBOOK_MEMBER))))
    with archive.open(member) as stream:
        for chunk in iter_xml_chunks(stream, b"row>"):
            column_letters.update(_COLUMN_LETTERS.findall(chunk))
            if match := _LAST_ROW_NUMBER.match(chunk):
                last_row_number = max(last_row_number, int(match[1]))
                row_count += chunk.count(b"row>")
                check_cell_limit(row_count * len(column_letters))
            formulas.add_chunk(chunk)
    scan.unsaved_formulas = formulas.get_unsaved_positions()
    area = last_row_number * (max(map(_parse_column, column_letters), default=0) + 1)
    compacted_area = row_count * len(column_letters)
    if area <= min(MAX_CELLS, max(MIN_COMPACTED_CELLS, _MIN_COMPACTION_RATIO * compacted_area)):
        return scan, None
    xml = archive.read(member)
    scan.compaction = compute_compaction(lambda: _iter_values(xml))
    return scan, replace_member(archive, member, _compact_sheet(xml, scan.compaction))


class _FormulaFinder:
    """Collects the formulas that have no saved value.

    Some libraries save 0 for each formula and ask for a recalculation, which `is_recalculated` reports.
    """

    def __init__(self, is_recalculated: bool) -> None:
        self._may_have_placeholders = is_recalculated
        self._empty_cells: list[bytes] = []
        self._zero_cells: list[bytes] = []

    def add_chunk(self, chunk: bytes) -> None:
        for attributes, value in _FORMULA_CELL.findall(chunk) if b"f>" in chunk else ():
            if not value and not _STRING_TYPE.search(attributes):
                self._empty_cells.append(attributes)
            elif value != b"0":
                self._may_have_placeholders = False
            elif self._may_have_placeholders:
                self._zero_cells.append(attributes)

    def get_unsaved_positions(self) -> list[Position]:
        cells = self._empty_cells + (self._zero_cells if self._may_have_placeholders else [])
        references = filter(None, map(_REFERENCE.search, cells))
        return sorted((int(match[2]) - 1, _parse_column(match[1])) for match in references)


def _find_member(archive: ZipFile, sheet_name: str) -> str:
    """Return the name in `archive` of the XML of a sheet."""
    sheets = ElementTree.fromstring(archive.read(WORKBOOK_MEMBER)).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == sheet_name)
    relation_id = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(relation.attrib["Target"] for relation in relations if relation.get("Id") == relation_id)
    path = posixpath.normpath(posixpath.join("/xl", target)).lower()
    return next(name for name in archive.namelist() if f"/{name.lower()}" in (path, f"/{target.lower()}"))


@cache
def _parse_column(letters: bytes) -> int:
    """Return the index of the column called `letters`: 0 for A."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _get_cell_range(cell: re.Match[bytes]) -> CellRange:
    row, column = int(cell["number"]) - 1, _parse_column(cell["letters"])
    return CellRange(range(row, row + 1), range(column, column + 1))


def _iter_values(xml: bytes) -> Iterator[CellRange]:
    return (_get_cell_range(cell) for cell in _CELL.finditer(xml) if cell["content"])


def _compact_sheet(xml: bytes, compaction: Compaction) -> bytes:
    """Return `xml` with each retained cell at its new position, and without the other cells."""

    def move_cell(cell: re.Match[bytes]) -> bytes:
        rows, columns = compaction.map_range(_get_cell_range(cell))
        if not (rows and columns):
            return b""
        return cell["start"] + format_reference((rows.start, columns.start)).encode() + cell["end"]

    # The parser reserves memory for the declared dimension.
    return _CELL.sub(move_cell, re.sub(rb"<(?:\w+:)?dimension\b[^>]*/>", b"", xml, count=1))
