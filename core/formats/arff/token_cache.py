"""Caches the value of each (attribute, token) pair, so that only a new pair costs a Python call."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, FloatArray, IndexArray
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError
from assoclab.core.formats.arff.vector_tokenizer import PADDING_BYTES, PaddedBlock
from assoclab.core.jit.kernel import helper
from assoclab.core.progress import Progress

INVALID_VALUE = -1.7e308
"""Marks a token that cannot be parsed. A number that equals it is still read, by the row parser."""

# Entry n keeps the first n bytes of a little-endian 64-bit word.
BYTE_MASKS = np.array([2 ** (8 * min(count, 8)) - 1 for count in range(PADDING_BYTES + 1)], np.uint64)
_HASH_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_MAX_CAPACITY = 1 << 21


class TokenTable(NamedTuple):
    """The slots of a TokenCache, for kernels. Each array has one element per slot."""

    parents: IndexArray
    words: NDArray[np.uint64]
    has_value: BoolArray
    values: FloatArray
    hash_shift: int


@helper
def _hash_keys(parents: Any, words: Any, shift: np.uint64) -> Any:
    """Return the first slot to probe for each key. `parents` and `words` are uint64 arrays or scalars."""
    hashes = parents * _HASH_MULTIPLIERS[0]
    hashes ^= words
    hashes *= _HASH_MULTIPLIERS[1]
    hashes >>= shift
    hashes += np.uint64(1)
    return hashes


@helper
def find_slot(table: TokenTable, parent: int, word: np.uint64) -> int:
    """Return the slot of the key (`parent`, `word`), or 0 if `table` does not have it."""
    slot = _hash_keys(np.uint64(np.int64(parent)), word, np.uint64(table.hash_shift))
    while table.parents[slot] != parent or table.words[slot] != word:
        if table.parents[slot] == 0:
            return 0
        slot = slot % np.uint64(len(table.words) - 1) + np.uint64(1)
    return np.int64(slot)  # type: ignore[return-value]


class TokenCache:
    """A trie with one root per attribute, whose edges are 8-byte words of a token.

    The nodes are the slots of one hash table with linear probing, keyed by (parent, word). A parent is a slot
    index, or `~attribute_index` for a root; 0 marks a free slot, so slot 0 is unused. Keys are compared in
    full, so a hash collision never confuses two tokens. When it is half full, the table is cleared and grown.

    Args:
        parse_token: Returns the value for (attribute index, token), or raises ArffSyntaxError.
    """

    def __init__(self, parse_token: Callable[[int, str], float], progress: Progress) -> None:
        self._parse_token = parse_token
        self._progress = progress
        self._reset_table(2)

    def get_table(self) -> TokenTable:
        return TokenTable(self._parents, self._words, self._has_value, self._values, int(self._hash_shift))

    def get_values(
        self, block: PaddedBlock, starts: IndexArray, lengths: IndexArray, attribute_indices: IndexArray
    ) -> FloatArray:
        """Return the value of each token for its attribute, or INVALID_VALUE if `parse_token` rejects it."""
        max_length = int(lengths.max(initial=0))
        if max_length > PADDING_BYTES:
            values, is_long = np.empty(len(starts)), lengths > PADDING_BYTES
            for mask, get_values in ((~is_long, self.get_values), (is_long, self._parse_tokens)):
                values[mask] = get_values(block, starts[mask], lengths[mask], attribute_indices[mask])
            return values
        self._ensure_capacity(len(starts) + int(lengths.sum()) // 8)
        words = block.words
        slots = self._find_or_insert(~attribute_indices, words[starts] & BYTE_MASKS.take(lengths))
        unfinished = np.flatnonzero(lengths > 8) if max_length > 8 else slots[:0]
        for offset in range(8, max_length, 8):
            remaining_lengths = lengths.take(unfinished) - offset
            next_words = words[starts.take(unfinished) + offset] & BYTE_MASKS.take(remaining_lengths)
            slots[unfinished] = self._find_or_insert(slots.take(unfinished), next_words)
            unfinished = unfinished[remaining_lengths > 8]
        if not (is_cached := self._has_value.take(slots)).all():
            misses = np.flatnonzero(~is_cached)
            misses = misses[np.unique(slots[misses], return_index=True)[1]]
            self._values[slots[misses]] = self._parse_tokens(
                block, starts[misses], lengths[misses], attribute_indices[misses]
            )
            self._has_value[slots[misses]] = True
        return self._values.take(slots)

    def _find_or_insert(self, parents: IndexArray, words: NDArray[np.uint64]) -> IndexArray:
        """Return the slot of each (parent, word) key. Insert the keys that are not in the table."""
        slots: IndexArray = _hash_keys(parents.view(np.uint64), words, self._hash_shift).view(np.int64)
        pending = np.flatnonzero((self._words.take(slots) != words) | (self._parents.take(slots) != parents))
        while len(pending):
            probed = slots[pending]
            if len(candidates := pending[self._parents[probed] == 0]):
                # Of the keys that reach the same free slot, the first is inserted.
                new_slots, first_indices = np.unique(slots[candidates], return_index=True)
                inserted = candidates[first_indices]
                self._parents[new_slots], self._words[new_slots] = parents[inserted], words[inserted]
                self._used_count += len(new_slots)
            collides = (self._words[probed] != words[pending]) | (self._parents[probed] != parents[pending])
            pending = pending[collides]
            slots[pending] = slots[pending] % (len(self._words) - 1) + 1
        return slots

    def _parse_tokens(
        self, block: PaddedBlock, starts: IndexArray, lengths: IndexArray, attribute_indices: IndexArray
    ) -> list[float]:
        values = [INVALID_VALUE] * len(starts)
        tokens = zip(starts.tolist(), (starts + lengths).tolist(), attribute_indices.tolist(), strict=True)
        for index, (start, end, attribute_index) in enumerate(tokens):
            self._progress.raise_if_cancelled()
            try:  # noqa: SIM105 - suppress() would double the cost of a new string
                values[index] = self._parse_token(attribute_index, block.raw[start:end].decode())
            except ArffSyntaxError:
                pass
        return values

    def _ensure_capacity(self, new_key_count: int) -> None:
        if 2 * (self._used_count + new_key_count) > len(self._words):
            self._reset_table(max(4 * new_key_count, min(4 * len(self._words), _MAX_CAPACITY)))

    def _reset_table(self, min_capacity: int) -> None:
        bit_count = (min_capacity - 1).bit_length()
        size = 2**bit_count + 1
        self._hash_shift, self._used_count = np.uint64(64 - bit_count), 0
        self._parents, self._words = np.zeros(size, np.intp), np.zeros(size, np.uint64)
        self._has_value, self._values = np.zeros(size, bool), np.zeros(size)
