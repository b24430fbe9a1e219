"""Batches of parsed rows. Each row keeps its line number, so that batches can be merged in file order.

Every value is a float: a number, a time in milliseconds, or the code of a label or string. NaN is missing.
"""

from dataclasses import dataclass

from assoclab.core.array_types import FloatArray, IndexArray, Int32Array


@dataclass(frozen=True)
class RowBatch:
    line_numbers: IndexArray
    weights: FloatArray


@dataclass(frozen=True)
class DenseBatch(RowBatch):
    matrix: FloatArray | Int32Array
    """Shape (row count, attribute count). If all attributes are nominal, it can be codes, with MISSING."""


@dataclass(frozen=True)
class SparseBatch(RowBatch):
    """The (attribute index, value) entries of all rows, concatenated. An omitted value is 0."""

    entry_counts: IndexArray
    """The number of entries in each row."""
    attribute_indices: IndexArray
    values: FloatArray
