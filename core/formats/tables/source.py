"""The interface through which text files and sheets supply their rows."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Protocol

from assoclab.core.formats.tables.vector_tokenizer import TokenizedRows
from assoclab.core.progress import Progress

type Row = list[str]


@dataclass(frozen=True)
class Block:
    """Consecutive rows that take about a millisecond to process, which bounds the delay of a cancellation."""

    rows: list[Row]
    line_numbers: Sequence[int]
    """The line of the file, or the row of the sheet, on which each row starts. Counted from 1."""
    fraction_read: float = 0
    tokenized_rows: TokenizedRows | None = None
    """The rows, if the fast path split them. `rows` is then empty."""

    def select_rows(self, mask: Sequence[bool]) -> Block:
        return Block(
            list(compress(self.rows, mask)), list(compress(self.line_numbers, mask)), self.fraction_read
        )


class TextChunk(NamedTuple):
    """Whole lines of a text file, in UTF-8."""

    text: bytes
    delimiter: str
    first_line: int
    is_last: bool


type FastPath = Callable[[TextChunk], TokenizedRows | None]
"""Splits a chunk with the vector tokenizer, or returns None to leave it to the csv module."""


class Source(Protocol):
    """The rows of a text file or of one sheet. They can be iterated repeatedly."""

    delimiter: str | None
    """None for the cells of a sheet."""
    sheet_name: str | None
    """None for a text file."""

    def iter_blocks(self, fast_path: FastPath | None = None) -> Iterator[Block]:
        """Yield all rows. A text source offers each of its chunks to `fast_path` first."""

    def get_line_text(self, line_number: int) -> str:
        """Return the text of a line, or "" if `line_number` is past the end."""


def iter_nonempty_blocks(
    source: Source,
    first_line: int,
    progress: Progress,
    fast_path: FastPath | None = None,
    missing: Collection[str] = (),
) -> Iterator[Block]:
    """Yield the blocks of `source` from `first_line` on, without their empty rows, and report progress.

    A cell that is one of the words in `missing` becomes "?".
    """
    reported_percent = -1
    for block in source.iter_blocks(None if missing else fast_path):
        progress.raise_if_cancelled()
        if (percent := int(block.fraction_read * 100)) != reported_percent:
            reported_percent = percent
            progress.report_status("Reading rows", block.fraction_read)
        if block.rows and block.line_numbers[0] < first_line:
            block = block.select_rows([line_number >= first_line for line_number in block.line_numbers])
        if not all(map(any, block.rows)):
            block = block.select_rows(list(map(any, block.rows)))
        if missing:
            rows = [["?" if cell.strip() in missing else cell for cell in row] for row in block.rows]
            block = replace(block, rows=rows)
        if block.line_numbers:
            yield block
