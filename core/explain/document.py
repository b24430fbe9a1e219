"""The document model of an explanation. All strings are plain text, so a user's label is never markup."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from assoclab.core.analysis.measures import format_measure
from assoclab.core.analysis.row_sets import RowSet
from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.items import Items
from assoclab.core.progress import ProgressEvent

ROWS_PER_PAGE = 60

type SpanStyle = Literal["", "strong", "muted", "good", "bad", "code", "action"]
"""An "action" span is a command link. It is omitted where links are not rendered."""


@dataclass(frozen=True)
class Span:
    """Text with one style and an optional link."""

    text: str
    style: SpanStyle = ""
    target: object = None
    """What a click opens: a RowSet, a RuleSelection, or a page's own link object such as a CycleLink."""


type Text = str | Span | Sequence[Text]
"""Inline content. The parts of a sequence are concatenated."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 3


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: Literal["", "muted", "summary"] = ""


@dataclass(frozen=True)
class Table:
    headings: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    numeric_columns: Collection[int] = ()
    """The columns that are right-aligned and never wrapped."""
    nowrap_columns: Collection[int] = ()
    """Other columns that are never wrapped."""
    width_percents: Mapping[int, int] = field(default_factory=dict)
    """Widths by column index, for long text that automatic layout would make too narrow."""


type Block = Heading | Paragraph | Table


@dataclass(frozen=True)
class Document(ProgressEvent):
    """One page of an explanation. A job may send a partial document as an event, before the final one."""

    blocks: Sequence[Block]
    entry_count: int = 0
    """The length of the whole list, of which this document shows up to ROWS_PER_PAGE entries."""
    has_more_entries: bool = False
    """The list is longer than `entry_count`, by an unknown amount."""
    chart_data: object = None
    """What the chart beside the page should draw."""
    is_placeholder: bool = False
    """The document only says that the page is being built."""
    step_index: int = 0
    step_count: int = 0
    """For a page that shows one step of an algorithm, the number of steps. Otherwise 0."""


def make_summary(*text: Text) -> Paragraph:
    """Return the highlighted paragraph that opens a page with its conclusion."""
    return Paragraph(text, "summary")


def make_note(*text: Text) -> Paragraph:
    """Return a paragraph of secondary information."""
    return Paragraph(text, "muted")


def make_message_document(*text: Text) -> Document:
    """Return a document that has only a summary."""
    return Document([make_summary(*text)])


def make_bold(text: str) -> Span:
    return Span(text, "strong")


def make_count_link(
    count: Any, items: Items, required_items: Itemset = (), *excluded_itemsets: Itemset
) -> Span:
    """Return `count` as a link to the rows that have `required_items` and none of `excluded_itemsets`."""
    return Span(f"{int(count):,}", target=RowSet(items, required_items, excluded_itemsets))


def format_number(value: Any) -> str:
    return format_measure(value, 6)


def format_percent(fraction: float) -> str:
    """Return `fraction` as a percentage, with the decimals needed to distinguish it from 0% and 100%."""
    decimal_count = next((count for count in range(1, 9) if 0 < round(100 * fraction, count) < 100), 1)
    return f"{format_decimal(100 * fraction, decimal_count)}%"


def format_probability(value: float) -> str:
    """Return `value` like `format_number`, but never round a very small one to 0."""
    if value > 1e-9:
        return format_number(value)
    return f"{value:.2g}" if value else "less than 1e-300"


def get_page_range(entry_count: int, start: int) -> range:
    """Return the indices of the entries on the page that begins at `start`."""
    return range(start, min(entry_count, start + ROWS_PER_PAGE))
