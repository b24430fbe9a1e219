"""The 2x2 contingency table of a rule A => B, or of many rules at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from assoclab.core.array_types import FloatArray
from assoclab.core.errors import DataError
from assoclab.core.mining.patterns import Rules

# A double represents every integer up to this value, and a product of four totals is far from overflow.
MAX_CELL_COUNT = 10**15


@dataclass(frozen=True, eq=False)
class ContingencyTable:
    """Row counts by the presence of the premise A and the consequent B.

                B     not B   total
        A       f11   f10     a
        not A   f01   f00     n - a
        total   b     n - b   n

    The attributes are named after the symbols in `Measure.formula`. The cells are scalars, or arrays of one
    shape. They are doubles, because products of counts in the millions overflow 64-bit integers.
    """

    f11: FloatArray
    f10: FloatArray
    f01: FloatArray
    f00: FloatArray

    @classmethod
    def from_rules(cls, rules: Rules) -> Self:
        return cls.from_totals(
            rules.row_count, rules.premise_counts, rules.consequent_counts, rules.support_counts
        )

    @classmethod
    def from_totals(
        cls, row_count: Any, premise_count: Any, consequent_count: Any, support_count: Any
    ) -> Self:
        """Return the table with these totals, which are numbers or arrays. `support_count` is f11."""
        f10, f01 = premise_count - support_count, consequent_count - support_count
        f00 = row_count - premise_count - f01
        return cls(*(np.asarray(cell, np.float64) for cell in (support_count, f10, f01, f00)))

    @classmethod
    def from_cells(cls, f11: ArrayLike, f10: ArrayLike, f01: ArrayLike, f00: ArrayLike) -> Self:
        """Return the table with these cells. Raise DataError unless each is from 0 to MAX_CELL_COUNT."""
        try:
            cells = np.broadcast_arrays(*(np.asarray(cell, np.float64) for cell in (f11, f10, f01, f00)))
        except TypeError, ValueError, OverflowError:
            raise DataError("The four counts must be numbers, or arrays of numbers of one length.") from None
        if not all(((cell >= 0) & (cell <= MAX_CELL_COUNT)).all() for cell in cells):
            raise DataError(f"Each count of a 2x2 table must be between 0 and {MAX_CELL_COUNT:,}.")
        return cls(*cells)

    @property
    def cells(self) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
        return self.f11, self.f10, self.f01, self.f00

    @cached_property
    def a(self) -> FloatArray:
        """The number of rows that contain A."""
        return self.f11 + self.f10

    @cached_property
    def b(self) -> FloatArray:
        """The number of rows that contain B."""
        return self.f11 + self.f01

    @cached_property
    def n(self) -> FloatArray:
        """The total number of rows."""
        return self.a + self.f01 + self.f00

    @property
    def e(self) -> FloatArray:
        """The expected value of f11 + f00, the rows in which A and B agree, if they were independent."""
        with np.errstate(all="ignore"):
            return (self.a * self.b + (self.n - self.a) * (self.n - self.b)) / self.n

    @property
    def determinant(self) -> FloatArray:
        """n·f11 − a·b, computed with less cancellation. Its sign is the direction of the association."""
        return self.f11 * self.f00 - self.f10 * self.f01
