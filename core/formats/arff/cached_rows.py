"""Parses a block of nominal rows in one compiled pass, if the token cache already has all of their values."""

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import ByteArray, Int32Array
from assoclab.core.data.column import MISSING
from assoclab.core.formats.arff.token_cache import BYTE_MASKS, INVALID_VALUE, TokenTable, find_slot
from assoclab.core.formats.arff.vector_tokenizer import PADDING_BYTES, PaddedBlock
from assoclab.core.jit.intrinsics import popcount
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.progress import Progress

# The microseconds per byte that the kernel saves over array operations, less a margin for loading it.
_SAVING_PER_BYTE = 0.003
_LINE_FEED, _SPACE, _COMMA, _APOSTROPHE, _QUOTATION_MARK = b"\n ,'\""
_ONE, _WORD_SIZE = np.uint64(1), np.uint64(8)
# Each of these has the same value in all 8 bytes.
_LOW_BITS, _COMMAS, _SPACE_COMPLEMENTS = (
    np.uint64(0x0101010101010101 * byte) for byte in (0x7F, _COMMA, 0x7F - _SPACE)
)


class CachedRowParser:
    """Uses the kernel if a file of `file_size` bytes repays loading it. The kernel is never interpreted."""

    def __init__(self, attribute_count: int, file_size: int, progress: Progress) -> None:
        self._attribute_count = attribute_count
        self._parse_rows = _parse_cached_rows.select_implementation(_SAVING_PER_BYTE * file_size, progress)

    def parse_block(self, block: PaddedBlock, table: TokenTable) -> Int32Array | None:
        """Return a row of codes for each line of `block`, or None if it needs the general parser."""
        if self._parse_rows == _parse_cached_rows.run_interpreted:
            return None
        # A value takes at least two bytes, with its separator.
        codes = np.empty(len(block.raw) // 2, np.int32)
        count = self._parse_rows(block.array, block.words, table, self._attribute_count, codes)
        return codes[:count].reshape(-1, self._attribute_count) if count else None


@kernel
def _parse_cached_rows(
    text: ByteArray, words: NDArray[np.uint64], table: TokenTable, attribute_count: int, codes: Int32Array
) -> int:
    """Write the code of each token of the PaddedBlock (`text`, `words`) to `codes`, and return their count.

    Return 0 unless every line has `attribute_count` tokens, each of which is valid and in `table`. That
    excludes comments, weights and sparse rows, because a valid token has no unquoted percent sign or brace.
    """
    count = attribute_index = 0
    # Unsigned offsets need no test for a negative index.
    offset, text_end = _ONE, np.uint64(len(text) - PADDING_BYTES)
    while offset < text_end:
        byte = text[offset]
        if byte > _SPACE and byte != _COMMA:
            end = _find_token_end(text, words, offset)
            slot = ~attribute_index
            while offset < end and slot:
                slot = find_slot(table, slot, words[offset] & BYTE_MASKS[min(end - offset, _WORD_SIZE)])
                offset += _WORD_SIZE
            value = table.values[np.uint64(slot)]
            if not table.has_value[np.uint64(slot)] or value == INVALID_VALUE:
                return 0
            codes[np.uint64(count)] = value if value >= 0 else MISSING
            count += 1
            attribute_index += 1
            offset = end
        if text[offset] == _LINE_FEED:
            if attribute_index != attribute_count:
                return 0
            attribute_index = 0
        offset += _ONE
    return count


@helper
def _find_token_end(text: ByteArray, words: NDArray[np.uint64], start: np.uint64) -> np.uint64:
    """Return the offset of the first separator after `start`, skipping a leading quoted string.

    Eight bytes are tested at once (Warren, Hacker's Delight, 2nd edition, section 6-1).
    """
    end, first_byte = start, text[start]
    if first_byte in (_APOSTROPHE, _QUOTATION_MARK):
        end += _ONE
        while text[end] != first_byte and text[end] != _LINE_FEED:
            end += _ONE
    size = _WORD_SIZE
    while size == _WORD_SIZE:
        word = words[end]
        above_space = (word & _LOW_BITS) + _SPACE_COMPLEMENTS
        not_comma = ((word ^ _COMMAS) & _LOW_BITS) + _LOW_BITS
        separators = ~((above_space & not_comma) | word | _LOW_BITS)
        size = np.uint64(popcount((separators - _ONE) & ~separators) >> 3)
        end += size
    return end
