"""The generator of `java.util.Random`, so that a seed gives WEKA's random numbers and rows."""

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.progress import Progress

# The 48-bit linear congruential generator that the Java API specifies.
_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = (1 << 48) - 1
_CHUNK_SIZE = 1 << 18


def create_random_state(seed: int) -> Int64Array:
    """Return the state of `new Random(seed)`, of shape (1,), for `draw_int`."""
    return np.array([(seed ^ _MULTIPLIER) & _MASK], np.int64)


def compute_hash_code(text: str) -> int:
    """Return Java's `String.hashCode` of `text`: a signed 32-bit polynomial in its UTF-16 code units."""
    hash_code = 0
    for code_unit in np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2").tolist():
        hash_code = (31 * hash_code + code_unit) & 0xFFFF_FFFF
    return hash_code - (hash_code >> 31 << 32)


def draw_with_replacement(seed: int, row_count: int, draw_count: int, progress: Progress) -> Int64Array:
    """Return `draw_count` random indices below `row_count`."""
    return _run_generator(seed, row_count, np.empty(draw_count, np.int64), draw_count, False, progress)


def shuffle_rows(seed: int, row_count: int, draw_count: int, progress: Progress) -> Int64Array:
    """Return all indices below `row_count`, after `draw_count` steps of a Fisher-Yates shuffle.

    The shuffle runs backwards, so the last `draw_count` indices are a sample without replacement.
    """
    return _run_generator(seed, row_count, np.arange(row_count, dtype=np.int64), draw_count, True, progress)


def _run_generator(
    seed: int, row_count: int, rows: Int64Array, draw_count: int, shuffles: bool, progress: Progress
) -> Int64Array:
    state = create_random_state(seed)
    draw_rows = _draw_rows.select_implementation(2 * draw_count, progress)
    for start in range(0, draw_count, _CHUNK_SIZE):
        progress.raise_if_cancelled()
        draw_rows(state, rows, row_count, start, min(start + _CHUNK_SIZE, draw_count), shuffles)
    return rows


@kernel
def _draw_rows(
    state: Int64Array, rows: Int64Array, row_count: int, start: int, end: int, shuffles: bool
) -> None:
    """Make the draws `start:end`: each swaps two of `rows` if `shuffles`, and otherwise overwrites one."""
    for draw_index in range(start, end):
        if shuffles:
            last = row_count - 1 - draw_index
            drawn = draw_int(state, last + 1)
            rows[last], rows[drawn] = rows[drawn], rows[last]
        else:
            rows[draw_index] = draw_int(state, row_count)


@helper
def draw_int(state: Int64Array, bound: int) -> int:
    """Advance `state[0]` and return an integer below `bound`, as the Java API specifies `nextInt(bound)`."""
    while True:
        state[0] = (state[0] * _MULTIPLIER + _INCREMENT) & _MASK
        bits = state[0] >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31
        value = bits % bound
        if bits - value + bound - 1 < 1 << 31:
            return value
