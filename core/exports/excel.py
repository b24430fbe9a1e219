"""The Excel export.

XlsxWriter makes a workbook that has only the header rows. The data rows are inserted into its sheets as
SpreadsheetML (ECMA-376, part 1, section 18.3), because writing them cell by cell is ten times slower.
"""

import io
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, islice
from pathlib import Path
from typing import Any
lazy from zipfile import ZIP_DEFLATED, ZipFile

lazy from xlsxwriter import Workbook

from assoclab.core.errors import DataError
from assoclab.core.exports.table import ExportTable, TextCells
from assoclab.core.java.numbers import format_double
from assoclab.core.progress import Progress

# Excel's limits. One of its 1,048,576 rows is the header.
_MAX_ROWS_PER_SHEET = 1_048_575
_MAX_CELL_LENGTH = 32_767
_ITEM_COLUMN_WIDTH = 48
_NUMBER_COLUMN_WIDTH = 19
_ROWS_PER_WRITE = 1_000
_BYTES_PER_WRITE = 1 << 20
# Old spreadsheet programs cannot read ZIP64, so only a member near the ZIP limit of 2 GB uses it.
_MIN_ZIP64_BYTES = 1 << 30
# Characters that XML forbids or normalises, and an underscore that would start an escape sequence.
_NEEDS_HEX_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_TEXT_CELL = '<c t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>'


def write_excel(
    table: ExportTable, path: Path, progress: Progress, rows_per_sheet: int = _MAX_ROWS_PER_SHEET
) -> None:
    """Write `table` as a workbook, with a further sheet after every `rows_per_sheet` rows."""
    rows = chain.from_iterable(table.iter_row_batches(_escape_texts, _format_number_cell, progress))
    row_counts = {
        f"xl/worksheets/sheet{number}.xml": min(rows_per_sheet, table.row_count - start)
        for number, start in enumerate(range(0, max(table.row_count, 1), rows_per_sheet), 1)
    }
    with (
        ZipFile(_make_header_workbook(table, row_counts.values())) as template,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in template.namelist():
            if name not in row_counts:
                archive.writestr(name, template.read(name))
        for name, row_count in row_counts.items():
            chunks = _iter_sheet_xml(template.read(name).decode(), table, rows, row_count)
            _write_member(archive, name, chunks, progress)


def _make_header_workbook(table: ExportTable, row_counts: Iterable[int]) -> io.BytesIO:
    """Return a workbook with a sheet for each of `row_counts`, which has the header and its formatting."""
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for number, row_count in enumerate(row_counts, 1):
            sheet = workbook.add_worksheet(table.title if number == 1 else f"{table.title} {number}")
            sheet.set_column(0, len(table.text_columns) - 1, _ITEM_COLUMN_WIDTH)
            sheet.set_column(len(table.text_columns), len(table.header) - 1, _NUMBER_COLUMN_WIDTH)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, table.header, bold)
            sheet.autofilter(0, 0, row_count, len(table.header) - 1)
    return content


def _iter_sheet_xml(
    header_xml: str, table: ExportTable, rows: Iterator[Sequence[Any]], row_count: int
) -> Iterator[str]:
    """Yield the sheet `header_xml` with the next `row_count` of `rows` after its header row."""
    start, end_tag, end = header_xml.partition("</sheetData>")
    yield re.sub(r'(<dimension ref="A1:[A-Z]+)1"', rf'\g<1>{row_count + 1}"', start)
    row_template = f'<row r="%d">{_TEXT_CELL * len(table.text_columns)}{"%s" * len(table.number_keys)}</row>'
    for batch in batched(enumerate(islice(rows, row_count), 2), _ROWS_PER_WRITE, strict=False):
        yield "".join([row_template % (number, *cells) for number, cells in batch])
    yield end_tag + end


def _write_member(archive: ZipFile, name: str, chunks: Iterable[str], progress: Progress) -> None:
    """Compress `chunks` as the member `name`. They are spooled, since the ZIP format depends on the size."""
    with tempfile.TemporaryFile() as spool:
        spool.writelines(chunk.encode() for chunk in chunks)
        size = spool.tell()
        spool.seek(0)
        with archive.open(name, "w", force_zip64=size >= _MIN_ZIP64_BYTES) as member:
            while block := spool.read(_BYTES_PER_WRITE):
                progress.report_status("Packing the workbook", spool.tell() / size)
                member.write(block)


def _escape_texts(cells: TextCells, batch: slice) -> list[str]:
    """Return the `cells` in `batch` as XML text. Raise DataError if one is too long for Excel."""
    texts = cells.format_plain(batch)
    if max(map(len, texts)) > _MAX_CELL_LENGTH:
        raise DataError(
            f"An Excel cell holds {_MAX_CELL_LENGTH:,} characters, too few for these items. Use CSV."
        )
    if "_x" in (joined := "".join(texts)) or not joined.isprintable():
        texts = [_NEEDS_HEX_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text) for text in texts]
    return [text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for text in texts]


def _format_number_cell(value: float) -> str:
    """Return `value` as a cell's XML. Excel has no NaN (an empty cell) and no infinity (text)."""
    if math.isfinite(value):
        return f"<c><v>{value}</v></c>"
    return "<c/>" if math.isnan(value) else _TEXT_CELL % format_double(value)
