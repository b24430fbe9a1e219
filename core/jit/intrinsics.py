"""Operations that compile to single machine instructions. These are the interpreted versions; see
compiler.py.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def popcount(word: int) -> int:
    """Return the number of set bits in the 64-bit `word`."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def shift_right(word: int, shift: int) -> int:
    """Return `word` shifted right by `shift` bits with zero fill, where `>>` on an int64 would copy the sign
    bit.
    """
    return np.int64(word).view(np.uint64).__rshift__(np.uint64(shift)).view(np.int64)  # type: ignore[return-value]


def atomic_increment(counter: NDArray[np.int64]) -> int:
    """Increment `counter[0]`, atomically when compiled, and return its previous value."""
    counter[0] += 1
    return int(counter[0]) - 1


def prefetch(array: NDArray[Any], index: int) -> None:
    """Hint to the CPU that `array[index]` will be read soon. Does nothing when interpreted."""
