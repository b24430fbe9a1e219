"""WEKA's GeneralizedSequentialPatterns: its options, its report and its table of patterns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, override

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Associator, Model
from assoclab.core.associators.pattern_table import (
    NumberColumn,
    PatternModel,
    PatternRows,
    PatternTable,
    RowQuery,
    TextColumn,
)
from assoclab.core.associators.report import ReportChunk
from assoclab.core.associators.report_lines import (
    ItemListField,
    format_integers,
    iter_batches,
    join_fields,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.sequences.database import DataSequences, SequentialPatterns
from assoclab.core.mining.sequences.search import find_sequential_patterns
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


@dataclass(frozen=True)
class GeneralizedSequentialPatterns(Associator):
    """Finds what happens in the same order in many sequences, such as customers' purchases.

    Each row is one event. An ID attribute names its sequence, and the order of the rows is the order in
    time. The pattern <{tea,cash}{cake}> means tea paid in cash and, at any later time, cake. The method is
    from Srikant and Agrawal (1996), without time constraints.
    """

    weka_name: ClassVar[str] = "weka.associations.GeneralizedSequentialPatterns"

    debug: bool = declare_option(
        False, flag="D", label="debug", help="Accepted for WEKA's option strings. It changes nothing."
    )
    min_support: float = declare_option(
        0.9,
        flag="S",
        label="minSupport",
        value_type=OptionType.FRACTION,
        minimum=0,
        help="The fraction of the sequences that must contain a pattern.",
    )
    id_index: int | str = declare_option(
        0,
        flag="I",
        label="dataSeqID",
        value_type=OptionType.ATTRIBUTE,
        first_index=0,
        minimum=0,
        named_values={"first": 0},
        help="The attribute that names each row's sequence: its name, or its number counted from 0.",
    )
    filter_attributes: str = declare_option(
        "-1",
        flag="F",
        label="filterAttributes",
        help="List only the patterns that have these attributes in every element. Give numbers such as 0, 1, "
        "counted from 0 without the ID attribute. -1 lists all.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        self._parse_filter()

    @override
    def run(self, data: Dataset, progress: Progress) -> SequenceModel:
        self.check_data(data)
        id_index = self.resolve_attribute("id_index", data)
        required_attributes = self._resolve_filter(data, id_index)
        progress.report_status("Grouping the rows into sequences")
        items = Items.from_dataset(data)
        items = items.take(items.attributes != id_index)
        sequences = DataSequences.from_dataset(data, id_index)
        min_count = max(1, math.floor(min(self.min_support, 2) * len(sequences) + 0.5))
        patterns = find_sequential_patterns(items, sequences, min_count, progress)
        frequent_count, max_size = len(patterns), int(patterns.tokens.sizes.max(initial=0))
        if required_attributes:
            required_counts = patterns.count_items(np.isin(items.attributes, required_attributes))
            patterns = patterns.take(required_counts == len(required_attributes) * patterns.count_elements())
        return SequenceModel(
            associator=self,
            data=data,
            patterns=patterns,
            id_index=id_index,
            sequence_count=len(sequences),
            min_count=min_count,
            frequent_count=frequent_count,
            max_size=max_size,
        )

    @override
    def get_model_type(self) -> type[Model]:
        return SequenceModel

    @property
    @override
    def refuses_missing_values(self) -> bool:
        return True

    @override
    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        return sorted({*super().find_unsupported_attributes(data), *_find_incomplete_attributes(data)})

    @override
    def check_data(self, data: Dataset) -> None:
        if incomplete := _find_incomplete_attributes(data):
            others = f" and {len(incomplete) - 1:,} more have" if len(incomplete) > 1 else " has"
            raise DataError(
                f"GeneralizedSequentialPatterns cannot take missing values, and "
                f"'{data.attributes[incomplete[0]].name}'{others} some. "
                "Apply the filter ReplaceMissingValues or Remove."
            )
        super().check_data(data)

    def _parse_filter(self) -> list[int]:
        """Return the distinct indices in `filter_attributes`. Raise OptionError if one is malformed."""
        parts = self.filter_attributes.replace(",", " ").split()
        if parts[:1] == ["-1"]:
            return []
        if not all(part.isdecimal() and len(part) < 10 for part in parts):
            problem = f"must be numbers such as 0, 1, or -1 for no filter, not '{self.filter_attributes}'"
            raise self.get_option("filter_attributes").make_error(problem)
        return sorted(set(map(int, parts)))

    def _resolve_filter(self, data: Dataset, id_index: int) -> list[int]:
        """Return the attributes of `data` in `filter_attributes`. Raise OptionError if out of range."""
        indices, attribute_count = self._parse_filter(), len(data.columns) - 1
        if indices and indices[-1] >= attribute_count:
            raise self.get_option("filter_attributes").make_error(
                f"has {indices[-1]}, but it counts from 0, and the data has "
                f"{format_count(attribute_count, 'attribute')} besides the ID"
            )
        return [index + (index >= id_index) for index in indices]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SequenceModel(PatternModel):
    patterns: SequentialPatterns
    """The frequent patterns that pass the filter, in the order of the report."""
    id_index: int
    sequence_count: int
    min_count: int
    frequent_count: int
    """The number of frequent patterns, with those that the filter removed."""
    max_size: int
    """The number of items of the largest of them."""

    @property
    @override
    def outcome(self) -> str:
        return format_count(len(self.patterns), "pattern")

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        yield ReportChunk(
            f"GeneralizedSequentialPatterns\n{'=' * 29}\n\nNumber of cycles performed: {self.max_size}\n"
            f"Total number of frequent sequences: {self.frequent_count}\n\n"
            "Frequent Sequences Details (filtered):\n\n"
        )
        token_texts = _format_tokens(_list_labels(self.patterns.items), ",", "")
        starts = self.patterns.tokens.sizes.searchsorted(np.arange(1, self.max_size + 2)).tolist()
        for size in range(1, self.max_size + 1):
            yield ReportChunk(f"- {size}-sequences\n\n")
            for indices, batch_slice in iter_batches(range(starts[size - 1], starts[size])):
                batch = self.patterns.take(batch_slice)
                yield ReportChunk(
                    join_fields(
                        format_integers(np.array(indices) - starts[size - 1] + 1, "[", "] "),
                        ItemListField(token_texts, _mark_first_tokens(batch), ""),
                        format_integers(batch.counts, "}> (", ")\n"),
                    )
                )
            yield ReportChunk("\n")

    @override
    def make_table(self) -> PatternTable:
        patterns, names = self.patterns, self.patterns.items.names
        token_texts = _format_tokens(names, ", ", " ")

        def format_texts(indices: Int64Array) -> list[str]:
            return [
                f"{text}}}>"
                for text in _mark_first_tokens(patterns.take(indices)).format_lists(token_texts, "")
            ]

        def get_parts(indices: Int64Array) -> list[list[list[str]]]:
            return [[[names[item] for item in element] for element in patterns[index]] for index in indices]

        counts, support = patterns.counts, patterns.counts / self.sequence_count
        return PatternTable(
            noun="pattern",
            data=self.data,
            pattern_count=len(patterns),
            text_columns=[TextColumn("pattern", "Pattern", format_texts, get_parts)],
            number_columns=[
                NumberColumn("size", "Size", patterns.tokens.sizes, "The items in the pattern."),
                NumberColumn("elements", "Elements", patterns.count_elements(), "The events in the pattern."),
                NumberColumn("count", "Count", counts, "The sequences that contain the pattern."),
                NumberColumn("support", "Support", support, "The count, as a fraction of all sequences."),
            ],
            row_queries=[
                RowQuery("Sequences", "Show the sequences that contain the pattern", counts, self._find_rows)
            ],
            empty_advice=self._format_empty_advice(),
        )

    def _find_rows(self, index: int, progress: Progress) -> PatternRows:
        """Return all rows of the sequences that contain pattern `index`, one sequence after another."""
        sequences, items = DataSequences.from_dataset(self.data, self.id_index), self.patterns.items
        pattern = self.patterns[index]
        is_match = sequences.match_pattern(items, pattern, progress)
        text = ", then ".join(" and ".join(map(items.get_name, element)) for element in pattern)
        attributes = sorted({int(items.attributes[item]) for element in pattern for item in element})
        return PatternRows(
            sequences.rows[is_match[sequences.sequence_indices]],
            f"{np.count_nonzero(is_match):,} of {format_count(len(sequences), 'sequence')} with {text}",
            [self.id_index, *attributes],
        )

    def _format_empty_advice(self) -> str:
        if self.frequent_count:
            return f"filterAttributes hides all {self.frequent_count:,}. Set it to -1."
        return (
            f"No item is in {self.min_count:,} of the {format_count(self.sequence_count, 'sequence')} of "
            f"'{self.data.attributes[self.id_index].name}'. Lower minSupport, or change dataSeqID."
        )


def _find_incomplete_attributes(data: Dataset) -> list[int]:
    """Return the indices of the nominal attributes that have missing values."""
    return [
        index
        for index, column in enumerate(data.columns)
        if column.attribute.type == "nominal" and column.count_missing()
    ]


def _list_labels(items: Items) -> list[str]:
    attributes = items.data.attributes
    pairs = zip(items.attributes.tolist(), items.labels.tolist(), strict=True)
    return [attributes[attribute].labels[label] for attribute, label in pairs]


def _format_tokens(names: list[str], item_separator: str, element_separator: str) -> list[str]:
    """Return the text of each token of `_mark_first_tokens`: an item's name after its punctuation."""
    prefixes = item_separator, f"}}{element_separator}{{"
    return [prefix + name for name in names for prefix in prefixes] + [f"<{{{name}" for name in names]


def _mark_first_tokens(patterns: SequentialPatterns) -> ItemLists:
    """Return the tokens of `patterns`, with the first of each replaced by `2 * item_count + item`."""
    flat, starts = patterns.tokens.flat.copy(), patterns.tokens.starts
    flat[starts[:-1]] = 2 * len(patterns.items) + (flat[starts[:-1]] >> 1)
    return ItemLists(starts, flat)
