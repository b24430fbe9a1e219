"""The part of a report that is short enough for a text widget. It is built on a worker thread."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from assoclab.core.api import Result
from assoclab.core.associators.base import ItemsetModel, Model, RuleModel
from assoclab.core.associators.report import ReportChunk, ReportIndex, Section, truncate_report
from assoclab.core.mining.items import Items
from assoclab.gui.widgets.labels import truncate_text

MAX_LINES = 20_000
_MAX_CHARACTERS = 4_000_000
_MAX_LINE_LENGTH = 5_000
_TRUNCATION_NOTICE = ReportChunk("[... More lines follow. Save result buffer writes them all.]\n")


@dataclass(frozen=True)
class ReportExcerpt:
    text: str
    is_complete: bool
    """Whether `text` is the entire report, with no line omitted or shortened."""
    index: ReportIndex
    """Locates the rules heading and the counts in `text`."""
    items: Items | None
    """The items that the counts refer to. None if `text` has no counts."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Return an excerpt of `text`, which lists no rules or itemsets."""
        display_text = _shorten_lines(text)
        return cls(display_text, display_text == text, ReportIndex((), lambda section, index: ()), None)


def make_report_excerpt(result: Result) -> ReportExcerpt:
    """Return the start of the report of `result`, followed by its first rules if they come later."""
    model = result.model
    chunks, is_complete = _truncate_with_notice(result.iter_report())
    if not is_complete and not _has_section(chunks, Section.RULES):
        remainder = model.without_listed_itemsets().iter_report()
        if _has_section(chunks, Section.ITEMSETS):
            # The model's summary precedes its itemsets, so it is already included.
            remainder = (chunk for chunk in remainder if chunk.section is Section.RULES)
        chunks += _truncate_with_notice(remainder)[0]
    text = "".join(chunk.text for chunk in chunks)
    display_text = _shorten_lines(text)
    items = _get_items(model) if any(chunk.indices for chunk in chunks) else None
    index = ReportIndex(chunks, model.get_report_counts)
    return ReportExcerpt(display_text, is_complete and display_text == text, index, items)


def _truncate_with_notice(chunks: Iterable[ReportChunk]) -> tuple[list[ReportChunk], bool]:
    """Return the chunks that fit the limits, then a notice if any were omitted, and whether all fit."""
    retained, is_complete = truncate_report(chunks, _MAX_CHARACTERS, MAX_LINES)
    return retained if is_complete else [*retained, _TRUNCATION_NOTICE], is_complete


def _has_section(chunks: Iterable[ReportChunk], section: Section) -> bool:
    return any(chunk.section is section for chunk in chunks)


def _shorten_lines(text: str) -> str:
    return "\n".join(truncate_text(line, _MAX_LINE_LENGTH) for line in text.split("\n"))


def _get_items(model: Model) -> Items | None:
    if isinstance(model, RuleModel):
        return model.rules.items
    return model.items if isinstance(model, ItemsetModel) else None
