"""The columns that the tabular exports share, formatted in batches of rows."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.analysis.filtering import compute_rule_column
from assoclab.core.analysis.measures import METRIC_MEASURES
from assoclab.core.associators.pattern_table import PatternTable, TextColumn
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.progress import Progress

DEFAULT_MEASURE_KEYS = ("support", *(measure.key for measure in METRIC_MEASURES.values()), "fisher_p")
_RULE_COUNT_KEYS = ("premise_count", "consequent_count", "count")
_ROWS_PER_BATCH = 5_000


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


class TextCells(NamedTuple):
    """One column of text. Each function returns its cells in a slice of the rows."""

    format_plain: Callable[[slice], list[str]]
    format_json: Callable[[slice], list[str]]


@dataclass(frozen=True, eq=False)
class ExportTable:
    """Rules, itemsets or other patterns as a table. The columns of text precede the columns of numbers."""

    title: str
    row_count: int
    is_ascii: bool
    """False if a cell may have a character outside ASCII."""
    text_columns: dict[str, TextCells]
    number_keys: Sequence[str]
    get_numbers: Callable[[str, slice], NDArray[Any]]
    """Returns the values of one of `number_keys` in a slice of the rows."""

    @classmethod
    def from_rules(cls, rules: Rules, measure_keys: Sequence[str]) -> Self:
        accuracy_keys = () if rules.accuracies is None else ("accuracy",)
        return cls(
            "Rules",
            len(rules),
            all(map(str.isascii, rules.items.names)),
            _make_item_columns(rules.items.names, premise=rules.premises, consequent=rules.consequents),
            [*_RULE_COUNT_KEYS, *accuracy_keys, *measure_keys],
            lambda key, batch: compute_rule_column(rules, key, batch),
        )

    @classmethod
    def from_itemsets(cls, itemsets: Itemsets) -> Self:
        support = itemsets.counts / len(itemsets.items.data)
        number_columns = {"size": itemsets.members.sizes, "count": itemsets.counts, "support": support}
        return cls(
            "Itemsets",
            len(itemsets),
            all(map(str.isascii, itemsets.items.names)),
            _make_item_columns(itemsets.items.names, itemset=itemsets.members),
            list(number_columns),
            lambda key, batch: number_columns[key][batch],
        )

    @classmethod
    def from_patterns(cls, table: PatternTable) -> Self:
        names = chain.from_iterable((column.attribute.name, *column.texts) for column in table.data.columns)
        number_columns = {column.key: column.values for column in table.number_columns}
        return cls(
            f"{table.noun.capitalize()}s",
            len(table),
            all(map(str.isascii, names)),
            {column.key: _make_pattern_cells(column) for column in table.text_columns},
            list(number_columns),
            lambda key, batch: number_columns[key][batch],
        )

    @property
    def header(self) -> list[str]:
        return [*self.text_columns, *self.number_keys]

    def iter_row_batches(
        self,
        format_texts: Callable[[TextCells, slice], list[str]],
        format_number: Callable[[Any], Any],
        progress: Progress,
    ) -> Iterator[Iterator[tuple[Any, ...]]]:
        """Yield batches of rows, whose cells have passed through `format_texts` or `format_number`."""
        for batch in iter_batch_slices(self.row_count, f"Exporting {self.title.lower()}", progress):
            texts = [format_texts(cells, batch) for cells in self.text_columns.values()]
            numbers = [
                format_numbers(self.get_numbers(key, batch), format_number) for key in self.number_keys
            ]
            yield zip(*texts, *numbers, strict=True)


def _make_item_columns(names: Sequence[str], **columns: ItemLists) -> dict[str, TextCells]:
    """Return a column for each of `columns`, whose lists index `names`."""
    quoted_names = list(map(_encode_json, names))

    def format_plain(lists: ItemLists, batch: slice) -> list[str]:
        return lists.take(batch).format_lists(names, ", ")

    def format_json(lists: ItemLists, batch: slice) -> list[str]:
        return [f"[{text}]" for text in lists.take(batch).format_lists(quoted_names, ", ")]

    return {
        key: TextCells(partial(format_plain, lists), partial(format_json, lists))
        for key, lists in columns.items()
    }


def _make_pattern_cells(column: TextColumn) -> TextCells:
    get_json_values = column.get_parts or column.format_texts
    return TextCells(
        lambda batch: column.format_texts(np.arange(batch.start, batch.stop)),
        lambda batch: list(map(_encode_json, get_json_values(np.arange(batch.start, batch.stop)))),
    )


def iter_batch_slices(row_count: int, status_text: str, progress: Progress) -> Iterator[slice]:
    """Yield the slice of each batch of `row_count` rows, and report `status_text` before each."""
    for start in range(0, row_count, _ROWS_PER_BATCH):
        progress.report_status(status_text, start / row_count)
        yield slice(start, min(start + _ROWS_PER_BATCH, row_count))


def format_numbers(values: NDArray[Any], format_number: Callable[[Any], Any]) -> list[Any]:
    """Return `format_number` of each of `values`, calling it once for each distinct value.

    Formatting floats is the main cost of an export, and most values recur.
    """
    distinct, inverse = np.unique(values, return_inverse=True)
    return np.array([format_number(value) for value in distinct.tolist()], object)[inverse].tolist()
