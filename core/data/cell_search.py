"""Finds and replaces text in the cells of a draft, a whole column at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.cell_text import parse_value
from assoclab.core.data.column import MISSING, Column, ValueArray
from assoclab.core.data.edits import Draft, DraftColumn
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress

_MISSING_TEXT = "?"


class CellMatch(NamedTuple):
    row: int
    column: int
    match_count: int
    """The number of matching cells in all."""


@dataclass(frozen=True)
class CellSearch:
    """Matches labels and strings that contain `text` in any case, and numbers and dates that equal it.

    `?` matches missing values.
    """

    text: str
    matches_whole_cell: bool = False
    only_column: int | None = None

    def find_next(self, draft: Draft, row: int, column: int, progress: Progress) -> CellMatch | None:
        """Return the first match after the cell (`row`, `column`) in reading order, wrapping at the end."""
        candidates, match_count = [], 0
        for index, _, is_match in self._iter_matches(draft, progress):
            if len(rows := np.flatnonzero(is_match)):
                match_count += len(rows)
                later_rows = rows[rows.searchsorted(row + (index <= column)) :]
                candidates.append(
                    (not len(later_rows), int((later_rows if len(later_rows) else rows)[0]), index)
                )
        return CellMatch(*min(candidates)[1:], match_count) if candidates else None

    def replace_cell(self, draft: Draft, row: int, column: int, replacement: str) -> Draft:
        """Return `draft` with `replacement` in the cell (`row`, `column`), if that cell matches."""
        if row >= len(draft) or self.only_column not in (None, column):
            return draft
        source = draft.columns[column]
        test_values = self._make_value_test(source.column, Progress())
        if not test_values or not test_values(np.array([source.get_value(int(draft.keys[row]))]))[0]:
            return draft
        text = draft.get_text(row, column)
        is_partial = source.column.attribute.is_coded and text
        return draft.with_cells(
            [(row, column, self._replace_text(text, replacement) if is_partial else replacement)]
        )

    def replace_all(self, draft: Draft, replacement: str, progress: Progress) -> tuple[Draft, int]:
        """Return `draft` with every match replaced, and the number of changed cells. Equal labels merge."""
        columns, cell_count = list(draft.columns), 0
        for index, column, is_match in self._iter_matches(draft, progress):
            if is_match.any():
                cell_count += int(np.count_nonzero(is_match))
                replace_values = self._replace_labels if column.attribute.is_coded else self._replace_numbers
                columns[index] = DraftColumn(replace_values(column, replacement, progress))
        return replace(draft, columns=tuple(columns)) if cell_count else draft, cell_count

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        escaped = re.escape(self.text)
        return re.compile(rf"\A{escaped}\Z" if self.matches_whole_cell else escaped, re.IGNORECASE)

    def _replace_text(self, text: str, replacement: str) -> str:
        new_text, count = self._pattern.subn(lambda _: replacement, text)
        return new_text.strip() if count and self.text != _MISSING_TEXT else text

    def _iter_matches(self, draft: Draft, progress: Progress) -> Iterator[tuple[int, Column, ValueArray]]:
        """Yield (index, column by row key, mask by row) for each column that can have a match."""
        for index in range(len(draft.columns)) if self.only_column is None else [self.only_column]:
            progress.raise_if_cancelled()
            if test_values := self._make_value_test(draft.columns[index].column, progress):
                column = draft.columns[index].to_column(draft.key_count)
                yield index, column, test_values(column.to_array())[draft.keys]

    def _make_value_test(
        self, column: Column, progress: Progress
    ) -> Callable[[ValueArray], ValueArray] | None:
        """Return a function that tells which stored values of `column` match, or None if none can."""
        if self.text == _MISSING_TEXT:
            return column.is_missing
        if column.attribute.is_coded:
            matches = [bool(self._pattern.search(text)) for text in iter_cancellable(column.texts, progress)]
            # The extra element at the end is for MISSING, which is -1.
            return (
                (lambda codes: np.array([*matches, False])[codes.astype(np.intp)]) if any(matches) else None
            )
        try:
            number = parse_value(column.attribute, self.text, defaultdict())
        except DataError:
            return None
        return lambda values: values == number

    def _replace_numbers(self, column: Column, replacement: str, progress: Progress) -> Column:
        test_values = self._make_value_test(column, progress)
        assert test_values
        number = parse_value(column.attribute, replacement, defaultdict())
        return column.map_values(
            column.attribute, lambda values: np.where(test_values(values), number, values)
        )

    def _replace_labels(self, column: Column, replacement: str, progress: Progress) -> Column:
        new_texts = [
            self._replace_text(text, replacement) for text in iter_cancellable(column.texts, progress)
        ]
        # The last element is what MISSING becomes.
        new_texts.append(replacement.strip() if self.text == _MISSING_TEXT else "")
        code_by_text: dict[str, int] = {}
        new_codes = [
            MISSING
            if new != old and new in ("", _MISSING_TEXT)
            else code_by_text.setdefault(new, len(code_by_text))
            for old, new in zip((*column.texts, None), new_texts, strict=True)
        ]
        texts = tuple(code_by_text)
        attribute = replace(column.attribute, labels=texts if column.attribute.type == "nominal" else ())
        return replace(column, texts=texts).map_values(attribute, np.array(new_codes).take)
