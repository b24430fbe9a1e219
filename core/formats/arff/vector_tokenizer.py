"""Finds the token offsets of a block of lines with array operations.

Quotes are paired by parity, which can be wrong in a line that has both kinds. That is safe: each distinct
token is validated when it first occurs, and a line with an invalid token goes to the row parser.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, ByteArray, IndexArray

PADDING_BYTES = 64
"""The number of bytes that can be read from the start of any token without a bounds check."""


@dataclass(frozen=True)
class PaddedBlock:
    """A block of lines with a line feed before it and PADDING_BYTES zeros after it."""

    raw: bytes
    array: ByteArray
    """A view of `raw`."""

    @classmethod
    def from_bytes(cls, block: bytes) -> Self:
        raw = b"".join((b"\n", block, b"\0" * PADDING_BYTES))
        return cls(raw, np.frombuffer(raw, np.uint8))

    @property
    def words(self) -> NDArray[np.uint64]:
        """A view of `raw` whose element i is the 8 bytes that start at offset i."""
        return np.ndarray(len(self.raw) - 7, "<u8", self.raw, strides=(1,))


@dataclass(frozen=True)
class TokenSpans:
    """Byte offsets into a PaddedBlock."""

    starts: IndexArray
    ends: IndexArray
    """Token i is `raw[starts[i] : ends[i]]`."""
    line_feeds: IndexArray
    """Line i lies between the offsets `line_feeds[i]` and `line_feeds[i + 1]`."""
    first_tokens: IndexArray
    """Line i has the tokens with the indices `first_tokens[i] : first_tokens[i + 1]`."""
    braces: IndexArray
    """The offsets of the braces outside quotes and comments. They are not tokens."""


def find_token_spans(block: PaddedBlock) -> TokenSpans:
    characters = block.array
    line_feeds = np.flatnonzero(characters == ord("\n"))
    in_token = (characters > ord(" ")) & (characters != ord(","))
    is_unquoted = None
    if b"'" in block.raw or b'"' in block.raw:
        is_quoted = _mask_quoted_text(block, in_token, line_feeds)
        in_token |= is_quoted
        is_unquoted = ~is_quoted
    if b"%" in block.raw:
        percent_signs = _find_unquoted(characters == ord("%"), is_unquoted)
        line_ends = line_feeds[line_feeds.searchsorted(percent_signs)]
        comment_ends, first_in_line = np.unique(line_ends, return_index=True)
        comment_bounds = np.column_stack((percent_signs[first_in_line], comment_ends)).ravel()
        in_token &= ~_mask_intervals(comment_bounds, len(characters))
    braces = np.empty(0, np.intp)
    if b"{" in block.raw or b"}" in block.raw:
        braces = _find_unquoted(((characters == ord("{")) | (characters == ord("}"))) & in_token, is_unquoted)
        in_token[braces] = False
    edges = np.flatnonzero(in_token[1:] != in_token[:-1])
    starts, ends = edges[::2] + 1, edges[1::2] + 1
    return TokenSpans(starts, ends, line_feeds, starts.searchsorted(line_feeds), braces)


def _mask_quoted_text(block: PaddedBlock, in_word: BoolArray, line_feeds: IndexArray) -> BoolArray:
    """Return a mask of the bytes from each opening quote up to its closing quote, or to the line's end."""
    characters = block.array
    is_quote = (characters == ord("'")) | (characters == ord('"'))
    if b"\\" in block.raw:
        is_quote[_find_escaped(characters)] = False
    quotes = np.flatnonzero(is_quote)
    if b"'" in block.raw and b'"' in block.raw:
        # Ignore an apostrophe inside a word, as in "men's wear".
        in_word = in_word & (characters != ord("{")) & (characters != ord("}"))
        quotes = quotes[~(in_word[quotes - 1] & in_word[quotes + 1])]
    preceding_counts = quotes.searchsorted(line_feeds)
    if (is_unclosed := np.diff(preceding_counts, prepend=0) % 2 == 1).any():
        quotes = np.insert(quotes, preceding_counts[is_unclosed], line_feeds[is_unclosed])
    return _mask_intervals(quotes, len(characters))


def _find_escaped(characters: ByteArray) -> IndexArray:
    """Return the offsets of the escaped bytes: those after the first, third, fifth... backslash of a run."""
    backslashes = np.flatnonzero(characters == ord("\\"))
    run_starts = np.maximum.accumulate(np.where(characters[backslashes - 1] == ord("\\"), 0, backslashes))
    return backslashes[(backslashes - run_starts) & 1 == 0] + 1


def _mask_intervals(bounds: IndexArray, size: int) -> BoolArray:
    """Return a mask of length `size` that is True in [bounds[0], bounds[1]), [bounds[2], bounds[3])..."""
    is_inside = np.zeros(len(bounds) + 1, bool)
    is_inside[1::2] = True
    return is_inside.repeat(np.diff(bounds, prepend=0, append=size))


def _find_unquoted(mask: BoolArray, is_unquoted: BoolArray | None) -> IndexArray:
    """Return the offsets in `mask` that are outside quotes. `is_unquoted` is None if there are no quotes."""
    return np.flatnonzero(mask if is_unquoted is None else mask & is_unquoted)
