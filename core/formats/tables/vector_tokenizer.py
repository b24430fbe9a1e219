"""The fast path for large files: splits regular CSV with array operations, creating no string per cell.

For irregular text the tokenizers return None, and the caller falls back to the csv module.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type CellArray = NDArray[np.bytes_]
"""Cells in UTF-8, zero-padded to a common length that is a whole number of 8-byte words."""

_NEWLINE, _QUOTE, _SPACE = b'\n" '
_MAX_CELL_BYTES = 256
# With fewer rows, the NumPy calls per column cost more than they save.
_MIN_ROWS = 200
# Element n selects the first n bytes of a little-endian word.
_PREFIX_MASKS = np.array([(1 << 8 * byte_count) - 1 for byte_count in range(9)], "<u8")
# Fibonacci hashing: 2**64 divided by the golden ratio.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HASH_BITS = 17


@dataclass(frozen=True)
class TokenizedRows:
    """The positions of the cells in a text. Cells are in row-major order."""

    words: NDArray[np.uint64]
    """An overlapping view of the text: element n is the 8 bytes that start at offset n."""
    cell_offsets: NDArray[np.int32]
    """Shape (cell count,): the offset of each cell's first byte."""
    cell_lengths: NDArray[np.int32]
    """Shape (cell count,): the length of each cell in bytes."""
    row_widths: NDArray[np.intp]
    """Shape (row count,): the number of cells in each row."""

    def __len__(self) -> int:
        return len(self.row_widths)

    def get_column(self, index: int) -> CellArray:
        """Return cell `index` of each row. All rows must have the same width."""
        return self._gather_cells(slice(index, None, self.row_widths[0]))

    def get_nonempty_cells(self) -> tuple[CellArray, NDArray[np.intp]]:
        """Return the non-empty cells, and their number in each row."""
        is_nonempty = self.cell_lengths > 0
        row_starts = self.row_widths.cumsum() - self.row_widths
        return self._gather_cells(is_nonempty), np.add.reduceat(is_nonempty, row_starts, dtype=np.intp)

    def _gather_cells(self, selection: slice | NDArray[np.bool_]) -> CellArray:
        offsets = self.cell_offsets[selection].astype(np.intp)
        lengths = self.cell_lengths[selection].astype(np.intp)
        word_count = max(1, (int(lengths.max()) + 7) // 8)
        cells = np.empty((len(offsets), word_count), "<u8")
        for index in range(word_count):
            masks = _PREFIX_MASKS.take(lengths - 8 * index, mode="clip")
            cells[:, index] = self.words[offsets + 8 * index] & masks
        return cells.view(f"S{8 * word_count}").ravel()


def tokenize_rows(text: bytes, delimiter: str) -> TokenizedRows | None:
    """Return the cells of `text`, or None unless each line is one non-blank row with regular quoting.

    If `delimiter` is a space, a run of spaces gives empty cells, which the csv module would skip.
    """
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    if b"\r" in text or not delimiter.isascii():
        return None
    if not text.endswith(b"\n"):
        text += b"\n"
    characters, is_quote = np.frombuffer(text, np.uint8), None
    if b'"' in text:
        characters, is_quote = _unescape_quotes(characters)
    if not (bounds := _find_cell_bounds(characters, ord(delimiter), is_quote)):
        return None
    padded = np.append(characters, np.zeros(_MAX_CELL_BYTES + 8, np.uint8))
    rows = TokenizedRows(np.ndarray(len(padded) - 7, "<u8", padded, strides=1), *bounds)
    return None if rows.cell_lengths.max() > _MAX_CELL_BYTES or _may_have_blank_row(padded, rows) else rows


def tokenize_table(text: bytes, delimiter: str, header: Sequence[str]) -> TokenizedRows | None:
    """Return `tokenize_rows(text)`, or None if a row differs from `header` in width or may repeat it."""
    rows = None if delimiter == " " else tokenize_rows(text, delimiter)
    if not rows or (rows.row_widths != len(header)).any():
        return None
    # One column is enough to rule out a repeated header. The longest name is least likely to be a value.
    name = max(header, key=len)
    if name and (rows.get_column(header.index(name)) == name.encode()).any():
        return None
    return rows


def _unescape_quotes(characters: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return `characters` with each doubled quote made single, and a mask of the enclosing quotes."""
    is_quote = characters == _QUOTE
    closing_offsets = np.flatnonzero(is_quote)[1::2]
    doubled_offsets = closing_offsets[is_quote[closing_offsets + 1]]
    if not len(doubled_offsets):
        return characters, is_quote
    is_quote[doubled_offsets + 1] = False
    return np.delete(characters, doubled_offsets), np.delete(is_quote, doubled_offsets)


def _find_cell_bounds(
    characters: NDArray[np.uint8], delimiter: int, is_quote: NDArray[np.bool_] | None
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]] | None:
    """Return (cell offsets, cell lengths, row widths), or None for too few rows or a quote inside a cell."""
    is_newline, is_delimiter = characters == _NEWLINE, characters == delimiter
    if np.count_nonzero(is_newline) < _MIN_ROWS:
        return None
    if is_quote is not None:
        is_delimiter &= ~np.logical_xor.accumulate(is_quote)
    separator_offsets = np.flatnonzero(is_newline | is_delimiter)
    row_widths = np.diff(np.flatnonzero(is_newline.take(separator_offsets)), prepend=-1)
    ends = separator_offsets.astype(np.int32)
    starts = np.insert(ends[:-1] + 1, 0, 0)
    if is_quote is not None:
        is_quoted = is_quote[starts] & is_quote[ends - 1] & (ends - starts > 1)
        if 2 * np.count_nonzero(is_quoted) != np.count_nonzero(is_quote):
            return None
        starts, ends = starts + is_quoted, ends - is_quoted
    return starts, ends - starts, row_widths


def _may_have_blank_row(characters: NDArray[np.uint8], rows: TokenizedRows) -> bool:
    """Return True if, in some row, every cell is empty or starts and ends with whitespace."""
    row_ends = rows.row_widths.cumsum()
    # One cursor per row. It advances while its cell may be blank, and is dropped otherwise.
    cursors = row_ends - rows.row_widths
    while len(cursors) and (cursors < row_ends).all():
        offsets, lengths = rows.cell_offsets[cursors], rows.cell_lengths[cursors]
        has_outer_spaces = (characters[offsets] <= _SPACE) & (characters[offsets + lengths - 1] <= _SPACE)
        may_be_blank = (lengths == 0) | has_outer_spaces
        cursors, row_ends = cursors[may_be_blank] + 1, row_ends[may_be_blank]
    return len(cursors) > 0


def decode_cells(cells: CellArray) -> list[str]:
    return b"\0".join(cells.tolist()).decode().split("\0") if len(cells) else []


def find_representatives(cells: CellArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Deduplicate `cells` approximately, with a hash table that does not resolve collisions.

    Return the ascending indices of the representatives, and for each cell the index of a representative that
    equals it. The first occurrence of every value is a representative. So is a cell that collides with a
    different value.
    """
    words = cells.view(np.uint64).reshape(len(cells), -1)
    hashes = words[:, 0] * _HASH_MULTIPLIER
    for index in range(1, words.shape[1]):
        hashes = (hashes ^ hashes >> np.uint64(32) ^ words[:, index]) * _HASH_MULTIPLIER
    slots = (hashes >> np.uint64(64 - _HASH_BITS)).view(np.int64)
    indices = np.arange(len(cells))
    first_in_slot = np.empty(1 << _HASH_BITS, np.intp)
    # In reverse order, because the last assignment to a repeated index takes effect.
    first_in_slot[slots[::-1]] = indices[::-1]
    representative_by_cell = first_in_slot[slots]
    for word_column in words.T:
        np.copyto(representative_by_cell, indices, where=word_column[representative_by_cell] != word_column)
    return np.flatnonzero(representative_by_cell == indices), representative_by_cell
