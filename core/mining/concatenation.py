"""Concatenates millions of short byte ranges, which NumPy can do only through an index per element."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int32Array, Int64Array
from assoclab.core.jit.kernel import kernel
from assoclab.core.progress import Progress

# The cost of copying one range when interpreted, in microseconds.
_INTERPRETED_COST = 20
_RANGES_PER_CALL = 500_000
_WORD_SIZE = 8
# NumPy and Python copy fewer elements than this in less time than the compiled kernel takes to load.
_MIN_ELEMENTS_TO_LOAD = 80_000


def is_kernel_faster(element_count: int) -> bool:
    """Return whether `concatenate_ranges` is the faster way to copy `element_count` elements."""
    return element_count > (0 if _copy_ranges.is_loaded else _MIN_ELEMENTS_TO_LOAD)


def concatenate_ranges(
    source: NDArray[Any], starts: Int64Array, indices: Int32Array, progress: Progress, size: int | None = None
) -> NDArray[Any]:
    """Return the concatenation of `source[starts[i]:starts[i + 1]]` for each `i` in `indices`.

    `size` is the length of the result, if the caller knows it.
    """
    size = int(np.diff(starts).take(indices).sum()) if size is None else size
    # The kernel copies four words at a time, so it reads and writes up to that far past the end of a range.
    word_length = _WORD_SIZE // source.itemsize
    padded_source = np.concatenate([source, np.zeros(4 * word_length, source.dtype)])
    output, offset = np.empty(size + 4 * word_length, source.dtype), 0
    words = _view_words(padded_source), _view_words(output)
    copy_ranges = _copy_ranges.select_implementation(_INTERPRETED_COST * len(indices), progress)
    for start in range(0, len(indices), _RANGES_PER_CALL):
        progress.raise_if_cancelled()
        offset = copy_ranges(*words, word_length, starts, indices[start : start + _RANGES_PER_CALL], offset)
    return output[:size]


def _view_words(array: NDArray[Any]) -> NDArray[np.int64]:
    """Return a view whose element `i` is the 8 bytes that start at `array[i]`. Its elements overlap."""
    length = len(array) - _WORD_SIZE // array.itemsize + 1
    return np.ndarray(length, np.int64, array, strides=array.itemsize)


@kernel
def _copy_ranges(
    source: Int64Array,
    output: Int64Array,
    word_length: int,
    starts: Int64Array,
    indices: Int32Array,
    offset: int,
) -> int:
    """Copy the ranges `indices` of `source` to `output` from `offset` on. Return the offset after them.

    Both are results of `_view_words`, and a word has `word_length` of the original elements.
    """
    for i in range(len(indices)):
        # Unsigned offsets need no test for a negative index.
        index = np.uint64(indices[i])
        start, end, target = starts[index], starts[index + np.uint64(1)], offset
        offset += end - start
        while start < end:
            for _ in range(4):
                output[np.uint64(target)] = source[np.uint64(start)]
                start, target = start + word_length, target + word_length
    return int(offset)
