"""Formats the numbers of a table column with equally many decimals, so that their points are in line."""

import math

import numpy as np

from assoclab.core.analysis.measures import format_measure
from assoclab.core.array_types import FloatArray
from assoclab.core.java.numbers import format_decimal

_MIN_DECIMALS, _MAX_DECIMALS = 4, 8


def choose_decimal_count(values: FloatArray) -> int:
    """Return enough decimals for two significant digits in the median of the magnitudes of `values`."""
    magnitudes = np.abs(values)
    magnitudes = magnitudes[np.isfinite(magnitudes) & (magnitudes >= 10.0**-_MAX_DECIMALS)]
    if not len(magnitudes):
        return _MIN_DECIMALS
    return min(max(1 - math.floor(math.log10(np.median(magnitudes))), _MIN_DECIMALS), _MAX_DECIMALS)


def format_fixed_point(value: float, decimal_count: int) -> str:
    """Return `value` with exactly `decimal_count` decimals, rounded as WEKA rounds."""
    if not math.isfinite(value):
        return format_measure(value)
    return f"{float(format_decimal(float(value), decimal_count)):z.{decimal_count}f}"
