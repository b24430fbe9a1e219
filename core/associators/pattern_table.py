"""The model of patterns that are not association rules, such as clauses, segments and sequences.

A `PatternModel` describes its patterns as a `PatternTable`. That gives it the Patterns view and the exports.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Model
from assoclab.core.data.column import RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.progress import Progress


class TextColumn(NamedTuple):
    key: str
    """The column's name in exported files."""
    title: str
    format_texts: Callable[[Int64Array], list[str]]
    """Returns the text of the patterns at the given indices. It may be called on any thread."""
    get_parts: Callable[[Int64Array], list[Any]] | None = None
    """Returns the same patterns as lists of strings, perhaps nested. JSON has them instead of the text."""


class NumberColumn(NamedTuple):
    key: str
    """The column's name in exported files."""
    title: str
    values: NDArray[Any]
    """Shape (pattern_count,). Integers are displayed as counts."""
    tooltip: str = ""
    decimals: int = 3
    """The number of decimals that the window displays for floats. Exports are not rounded."""


class PatternRows(NamedTuple):
    """The rows of `PatternTable.data` that a `RowQuery` selects for one pattern."""

    rows: RowIndices
    """In display order."""
    heading: str
    attributes: Sequence[int] = ()
    """The indices of the attributes to display first, highlighted."""


class RowQuery(NamedTuple):
    """One set of rows that each pattern has, such as its counterexamples. The window gives it a button."""

    title: str
    tooltip: str
    counts: NDArray[Any]
    """Shape (pattern_count,). The number on the button, which is disabled at 0."""
    find_rows: Callable[[int, Progress], PatternRows]
    """Returns the rows of the pattern at the given index. It is called in a background job."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternTable:
    """Patterns in the order of the report. The columns of text precede the columns of numbers."""

    noun: str
    """The name of one pattern, such as "rule". Its plural adds an s."""
    data: Dataset
    pattern_count: int
    text_columns: Sequence[TextColumn]
    number_columns: Sequence[NumberColumn]
    row_queries: Sequence[RowQuery]
    """At least one. Activating a pattern opens the first that has rows."""
    empty_advice: str = ""
    """A sentence on which options to change, displayed if there are no patterns."""

    def __len__(self) -> int:
        return self.pattern_count

    def take(self, indices: Int64Array) -> Self:
        """Return the patterns at `indices`, in that order."""

        def take_texts(column: TextColumn) -> TextColumn:
            get_parts = column.get_parts
            return column._replace(
                format_texts=lambda selected: column.format_texts(indices[selected]),
                get_parts=None if get_parts is None else lambda selected: get_parts(indices[selected]),
            )

        def take_rows(query: RowQuery) -> RowQuery:
            return query._replace(
                counts=query.counts[indices],
                find_rows=lambda index, progress: query.find_rows(int(indices[index]), progress),
            )

        return replace(
            self,
            pattern_count=len(indices),
            text_columns=list(map(take_texts, self.text_columns)),
            number_columns=[column._replace(values=column.values[indices]) for column in self.number_columns],
            row_queries=list(map(take_rows, self.row_queries)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the patterns as named columns, which `pandas.DataFrame` accepts."""
        texts = {column.key: column.format_texts(np.arange(len(self))) for column in self.text_columns}
        return texts | {column.key: column.values for column in self.number_columns}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternModel(Model):
    """A model whose patterns are not association rules. A subclass implements `make_table`."""

    def make_table(self) -> PatternTable:
        """Return the patterns as a table. This runs on the window's thread, so it formats no pattern."""
        raise NotImplementedError


class TreeNode(NamedTuple):
    parent: int
    """The index of the parent node, or -1 for the root."""
    title: str
    detail: str
    value: float
    """The quantity that the node's bar shows."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TreeModel(PatternModel):
    """A model whose patterns form a tree, which the Tree view draws."""

    @property
    def tree_title(self) -> str:
        raise NotImplementedError

    def list_nodes(self) -> list[TreeNode]:
        """Return the nodes in preorder. Node i is pattern i of the table."""
        raise NotImplementedError
