"""Filters and sorts the patterns of a PatternTable."""

from collections.abc import Iterator

import numpy as np

from assoclab.core.analysis.filtering import SortOrder
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.pattern_table import PatternTable, TextColumn
from assoclab.core.progress import Progress

NUMBER_KEY = "number"
"""The sort key of a pattern's position in the table."""
_PATTERNS_PER_BATCH = 2_000


def select_patterns(
    table: PatternTable, search_text: str, sorting: SortOrder | None, progress: Progress
) -> Int64Array:
    """Return the indices of the patterns whose texts contain each word of `search_text`, ignoring case.

    They are in the order of `sorting`, whose key is NUMBER_KEY or that of a column. Ties keep their order.
    """
    indices = np.arange(len(table))
    if words := search_text.casefold().split():
        columns = (_iter_folded_texts(column, indices, progress) for column in table.text_columns)
        texts = map(" ".join, zip(*columns, strict=True))
        indices = np.flatnonzero([all(word in text for word in words) for text in texts])
    if not sorting:
        return indices
    keys = next(
        (column.values[indices] for column in table.number_columns if column.key == sorting.key), indices
    )
    for column in table.text_columns:
        if column.key == sorting.key:
            column_texts = list(_iter_folded_texts(column, indices, progress))
            ranks = {text: rank for rank, text in enumerate(sorted(set(column_texts)))}
            keys = np.array([ranks[text] for text in column_texts], np.int64)
    return indices[np.argsort(-keys if sorting.descending else keys, kind="stable")]


def _iter_folded_texts(column: TextColumn, indices: Int64Array, progress: Progress) -> Iterator[str]:
    for start in range(0, len(indices), _PATTERNS_PER_BATCH):
        progress.report_status("Selecting patterns", start / len(indices))
        yield from map(str.casefold, column.format_texts(indices[start : start + _PATTERNS_PER_BATCH]))
