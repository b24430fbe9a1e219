"""Formats many numbers as labels with WEKA's rounding, faster than formatting each as Java does."""

import math

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.java.numbers import format_decimal
from assoclab.core.progress import Progress

_CHUNK_SIZE = 10_000


def format_number_labels(values: FloatArray, decimals: int, progress: Progress) -> list[str]:
    """Return each of `values` as text, with at most `decimals` decimals and no trailing zeros."""
    labels = []
    for start in range(0, len(values), _CHUNK_SIZE):
        progress.raise_if_cancelled()
        labels += _format_chunk(values[start : start + _CHUNK_SIZE], decimals)
    return labels


def _format_chunk(values: FloatArray, decimals: int) -> list[str]:
    """Format `values` with Python's `%f`, and then redo the few for which Java's result differs."""
    pattern = f"%#.{decimals}f"
    labels = [(pattern % value).rstrip("0").rstrip(".") for value in values.tolist()]
    # Python rounds an exact half to even. Only odd multiples of 2^-(decimals + 1) are such halves.
    is_exact_half = np.ldexp(values, decimals + 1) % 2 == 1
    # Java prints no more digits than are needed to distinguish a double from its neighbours.
    is_coarse = np.spacing(np.abs(values)) > 10.0 ** -(decimals + 1)
    # Java rounds 5.0E-7 up at six decimals, although that double is just below the half.
    is_lone_five = (np.abs(values) == float(f"5e-{decimals + 1}")) & (decimals > 2)
    for index in np.flatnonzero(is_exact_half | is_coarse | is_lone_five | np.isinf(values)).tolist():
        value = float(values[index])
        shortest = np.format_float_positional(value, trim="-")
        if math.isfinite(value) and len(shortest.partition(".")[2]) <= decimals:
            labels[index] = shortest
        else:
            labels[index] = format_decimal(2 * value if is_lone_five[index] else value, decimals)
    return labels
