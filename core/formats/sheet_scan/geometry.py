"""The cell limit, and the removal of the gaps and stray cells of a sheet. Indices count from 0."""

import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import IO, NamedTuple
lazy from zipfile import ZipFile

from assoclab.core.errors import DataError

MAX_CELLS = 50_000_000
MIN_COMPACTED_CELLS = 1_000_000
"""A smaller rectangle is parsed as it is."""

_MAX_STRAY_CELLS = 10
_MIN_STRAY_ROW_GAP = 1000
_MIN_STRAY_COLUMN_GAP = 100
_CHUNK_BYTES = 1 << 18

type Position = tuple[int, int]
"""(row, column)"""


class CellRange(NamedTuple):
    rows: range
    columns: range


@dataclass(frozen=True)
class Compaction:
    """The rows and columns of a sheet that are retained, in ascending order."""

    rows: Sequence[int]
    columns: Sequence[int]
    stray_cells: Sequence[Position]
    """The cells with a value that are not retained."""

    def map_range(self, cells: CellRange) -> CellRange:
        """Return the position of `cells` in the compacted sheet. It is empty if none of them is retained."""
        return CellRange(map_indices(self.rows, cells.rows), map_indices(self.columns, cells.columns))


@dataclass
class SheetScan:
    """What the XML of a sheet shows and the parser does not. Positions are those before `compaction`."""

    compaction: Compaction | None = None
    unsaved_formulas: list[Position] = field(default_factory=list)
    merged_ranges: list[CellRange] = field(default_factory=list)


def check_cell_limit(cell_count: int) -> None:
    """Raise DataError if `cell_count` exceeds MAX_CELLS."""
    if cell_count > MAX_CELLS:
        raise DataError(
            f"The workbook exceeds the limit of {MAX_CELLS // 10**6} million cells (rows times columns). "
            "Save the sheet as CSV, which has no such limit."
        )


def compute_compaction(get_values: Callable[[], Iterable[CellRange]]) -> Compaction:
    """Return the compaction of the sheet whose non-empty cells each call of `get_values` yields.

    Raise DataError if the compacted sheet exceeds the cell limit.
    """
    row_counts, column_counts, cell_count = Counter[int](), Counter[int](), 0
    for rows, columns in get_values():
        cell_count += len(rows) * len(columns)
        check_cell_limit(cell_count)
        for row in rows:
            row_counts[row] += len(columns)
        for column in columns:
            column_counts[column] += len(rows)
    retained_rows = _select_indices(row_counts, _MIN_STRAY_ROW_GAP)
    retained_columns = _select_indices(column_counts, _MIN_STRAY_COLUMN_GAP)
    check_cell_limit(len(retained_rows) * len(retained_columns))
    stray_cells = [
        (row, column)
        for rows, columns in get_values()
        if rows[-1] > retained_rows[-1] or columns[-1] > retained_columns[-1]
        for row, column in product(rows, columns)
        if row > retained_rows[-1] or column > retained_columns[-1]
    ]
    return Compaction(retained_rows, retained_columns, stray_cells)


def _select_indices(counts: Counter[int], min_stray_gap: int) -> list[int]:
    """Return the keys of `counts` and one index of each gap, without a few values beyond a long gap."""
    indices, total = sorted(counts), counts.total()
    selected, remaining = indices[:1], total
    for previous, index in pairwise(indices):
        remaining -= counts[previous]
        if index - previous > min_stray_gap and remaining <= min(_MAX_STRAY_CELLS, total // 4):
            break
        selected += [index] if index == previous + 1 else [previous + 1, index]
    return selected


def map_indices(retained: Sequence[int], indices: range) -> range:
    """Return the offsets in `retained` of its elements that are in `indices`."""
    return range(bisect_left(retained, indices.start), bisect_left(retained, indices.stop))


def format_reference(position: Position) -> str:
    """Return `position` in A1 notation."""
    letters, number = "", position[1] + 1
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return f"{letters}{position[0] + 1}"


def iter_xml_chunks(stream: IO[bytes], end_tag: bytes) -> Iterator[bytes]:
    """Yield `stream` in chunks, each of which but the last ends in `end_tag`."""
    buffer = bytearray()
    while chunk := stream.read(_CHUNK_BYTES):
        buffer += chunk
        if (offset := buffer.rfind(end_tag, -len(chunk))) >= 0:
            yield bytes(buffer[: offset + len(end_tag)])
            del buffer[: offset + len(end_tag)]
    yield bytes(buffer)


def replace_member(archive: ZipFile, name: str, content: bytes) -> bytes:
    """Return an uncompressed copy of `archive` in which the member `name` has `content`."""
    output = io.BytesIO()
    with ZipFile(output, "w") as copy:
        for member in archive.namelist():
            copy.writestr(member, content if member == name else archive.read(member))
    return output.getvalue()
