"""Sums of floats that are exact until one final rounding, so that they do not depend on the row order.

Each value is split into *limbs*, which add up to it. The limbs of a level are integer multiples of one power
of two, and small enough that any sum of them is exact. This is the error-free extraction of Rump, Ogita and
Oishi, "Accurate floating-point summation part I" (2008).
"""

import math

import numpy as np

from assoclab.core.array_types import FloatArray

_MANTISSA_BITS = 53


def split_into_limbs(values: FloatArray) -> FloatArray:
    """Return the limbs of the finite `values`, largest level first, with shape (level_count, len(values))."""
    limb_bits = _MANTISSA_BITS - len(values).bit_length()
    limbs: list[FloatArray] = []
    while not limbs or values.any():
        exponent = math.frexp(np.abs(values).max())[1] - limb_bits
        limbs.append(np.ldexp(np.trunc(np.ldexp(values, -exponent)), exponent))
        values = values - limbs[-1]
    return np.array(limbs)


def round_sums(limb_sums: FloatArray) -> FloatArray:
    """Return the correctly rounded total of each column of `limb_sums`, which has one row for each level."""
    if len(limb_sums) <= 2:
        return limb_sums.sum(axis=0) + 0.0
    return np.fromiter(map(math.fsum, limb_sums.T.tolist()), np.float64, limb_sums.shape[1])
