"""Sets of rows as arrays of 64-bit words: row r is bit `r % 64` of word `r // 64`.

The first array that a function takes sets the number of words. The other arrays may be longer.
"""

import numpy as np

from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.jit.intrinsics import popcount, shift_right
from assoclab.core.jit.kernel import helper

COMPACTION_PLAN_BLOCKS = 8
"""A compaction plan takes this many times the words of a bitset."""


@helper
def count_words(row_count: int) -> int:
    """Return the number of words in a bitset of `row_count` rows."""
    return (row_count + 63) >> 6


def pack_bitset(mask: BoolArray) -> Int64Array:
    """Return the bitset of the rows for which `mask` is true."""
    bitset = np.zeros(count_words(len(mask)), np.int64)
    packed_bytes = np.packbits(mask, bitorder="little")
    bitset.view(np.uint8)[: len(packed_bytes)] = packed_bytes
    return bitset


@helper
def intersect_bitsets(output: Int64Array, left: Int64Array, right: Int64Array) -> int:
    """Write the intersection of `left` and `right` to `output`, and return its number of rows."""
    count = 0
    for i in range(len(output)):
        word = left[i] & right[i]
        output[i] = word
        count += popcount(word)
    return count


@helper
def count_intersection(left: Int64Array, right: Int64Array) -> int:
    """Return the number of rows that are in both `left` and `right`."""
    count = 0
    for i in range(len(left)):
        count += popcount(left[i] & right[i])
    return count


@helper
def intersect_inplace(bitset: Int64Array, other: Int64Array) -> None:
    for i in range(len(bitset)):
        bitset[i] &= other[i]


@helper
def fill_words(bitset: Int64Array, word: int) -> None:
    for i in range(len(bitset)):
        bitset[i] = word


@helper
def is_subset(subset: Int64Array, superset: Int64Array) -> bool:
    for i in range(len(subset)):  # noqa: SIM110 - numba has no generator expressions
        if subset[i] & ~superset[i]:
            return False
    return True


@helper
def plan_compaction(plan: Int64Array, word_count: int) -> None:
    """Complete `plan` for `compact_bitset`, given the mask of rows to retain in `plan[:word_count]`.

    This is the parallel-suffix "compress" of Warren, "Hacker's Delight", section 7-4. A retained bit moves
    right by the number of dropped bits below it. Round r moves, by 2**r, the bits whose distance has bit r
    set; the prefix parity of the dropped bits identifies them.

    `plan` consists of blocks of `word_count` words. Block 0 is the mask, block 1 is scratch space, and block
    2 + r receives the bits that round r moves.
    """
    mask, dropped = plan[:word_count], plan[word_count : 2 * word_count]
    # Shares block 7 with the output of the last round, after which it is not needed.
    shifted_mask = plan[7 * word_count : 8 * word_count]
    for i in range(word_count):
        dropped[i] = ~mask[i] << 1
        shifted_mask[i] = mask[i]
    for round_index in range(6):
        move_masks = plan[(2 + round_index) * word_count : (3 + round_index) * word_count]
        for i in range(word_count):
            parity = dropped[i]
            for exponent in range(6):
                parity ^= parity << (1 << exponent)
            move_mask = parity & shifted_mask[i]
            shifted_mask[i] = shifted_mask[i] ^ move_mask | shift_right(move_mask, 1 << round_index)
            dropped[i] &= ~parity
            move_masks[i] = move_mask


@helper
def compact_bitset(bitset: Int64Array, plan: Int64Array) -> None:
    """Remove the rows outside the mask of `plan` from `bitset`, and pack the rest into its first words."""
    word_count = len(bitset)
    mask = plan[:word_count]
    by1, by2, by4 = plan[2 * word_count :], plan[3 * word_count :], plan[4 * word_count :]
    by8, by16, by32 = plan[5 * word_count :], plan[6 * word_count :], plan[7 * word_count :]
    # Compact each word by itself.
    for i in range(word_count):
        word = _move_bits(_move_bits(_move_bits(bitset[i] & mask[i], by1[i], 1), by2[i], 2), by4[i], 4)
        bitset[i] = _move_bits(_move_bits(_move_bits(word, by8[i], 8), by16[i], 16), by32[i], 32)
    # Concatenate the words. `& 0` gives a zero that wraps on overflow when interpreted, unlike a Python int.
    pending_word, pending_bits, output_index = bitset[0] & 0, 0, 0
    for i in range(word_count):
        word = bitset[i]
        pending_word |= word << pending_bits
        total_bits = pending_bits + popcount(mask[i])
        if total_bits >= 64:
            bitset[output_index] = pending_word
            output_index += 1
            # Two shifts, because a shift by 64 is undefined.
            pending_word = shift_right(shift_right(word, 1), 63 - pending_bits)
        pending_bits = total_bits & 63
    if output_index < word_count:
        bitset[output_index] = pending_word


@helper
def _move_bits(word: int, move_mask: int, shift: int) -> int:
    """Return `word` with its bits under `move_mask` moved right by `shift`."""
    return word & ~move_mask | shift_right(word & move_mask, shift)
