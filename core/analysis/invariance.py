"""Transformations of a contingency table, and a numerical test of the measures' invariance under them.

Reference: Tan, Kumar and Srivastava (2002), "Selecting the Right Interestingness Measure for Association
Patterns".
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import Measure

# Four asymmetric tables with associations of both signs, so that no measure is invariant by coincidence.
_PROBE_TABLES = ContingencyTable.from_cells(
    [61, 7, 150, 23], [13, 90, 47, 5], [29, 44, 650, 71], [97, 19, 131, 302]
)


@dataclass(frozen=True)
class TableTransformation:
    title: str
    help: str
    apply: Callable[[ContingencyTable], ContingencyTable]

    def preserves_measure(self, measure: Measure, table: ContingencyTable = _PROBE_TABLES) -> bool:
        """Return True if `measure` of `table` is unchanged. By default, test for invariance in general."""
        before, after = measure(table), measure(self.apply(table))
        return np.allclose(after, before, rtol=1e-9, atol=measure.zero_tolerance, equal_nan=True)


TRANSFORMATIONS = (
    TableTransformation(
        "Inversion",
        "Present and absent trade places: f11 with f00, and f10 with f01.",
        lambda table: ContingencyTable(table.f00, table.f01, table.f10, table.f11),
    ),
    TableTransformation(
        "Null addition",
        "Rows that hold neither side are added: here n more of them.",
        lambda table: ContingencyTable(table.f11, table.f10, table.f01, table.f00 + table.n),
    ),
    TableTransformation(
        "Scaling",
        "Rows and columns are multiplied by constants: here the row of A by 2 and the column of B by 3.",
        lambda table: ContingencyTable(table.f11 * 6, table.f10 * 2, table.f01 * 3, table.f00),
    ),
)
