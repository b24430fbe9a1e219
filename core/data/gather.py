"""Indexes a numeric column with software prefetching."""

import numpy as np

from assoclab.core.array_types import FloatArray, IndexArray
from assoclab.core.jit.intrinsics import prefetch
from assoclab.core.jit.kernel import kernel
from assoclab.core.progress import Progress

_PREFETCH_DISTANCE = 64


def gather_numbers(values: FloatArray, rows: IndexArray, output: FloatArray, progress: Progress) -> None:
    """Set `output[:] = values[rows]`. Prefetching hides the cache misses of a long column."""
    # The CPU prefetches by itself if the rows are in ascending order.
    is_unordered = (np.diff(rows[:_PREFETCH_DISTANCE]) < 0).any()
    if is_unordered:
        implementation = _gather_with_prefetch.select_implementation(len(rows) / 4, progress)
        if implementation != _gather_with_prefetch.run_interpreted:
            implementation(values, rows, output)
            return
    # The default mode would copy twice.
    values.take(rows, out=output, mode="wrap")


@kernel
def _gather_with_prefetch(values: FloatArray, rows: IndexArray, output: FloatArray) -> None:
    for index in range(len(rows)):
        prefetch(values, rows[min(len(rows) - 1, index + _PREFETCH_DISTANCE)])
        output[index] = values[rows[index]]
