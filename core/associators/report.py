"""The text of WEKA's output pane, as a stream of tagged chunks, so that a long report is never held whole."""

import enum
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from assoclab.core.data.dataset import Dataset
from assoclab.core.options import Scheme

MODEL_HEADING = "=== Associator model (full training set) ===\n\n"
CANCELLED_TEXT = "=== Run cancelled by user ===\n"
_MAX_ATTRIBUTE_NAMES = 99


class Section(enum.Enum):
    RUN_INFORMATION = enum.auto()
    SUMMARY = enum.auto()  # any part of the model's text that is not one of the two lists
    ITEMSETS = enum.auto()  # a list of itemsets, with its heading
    RULES = enum.auto()  # the list of rules, with its heading


class ReportChunk(NamedTuple):
    """Whole lines of a report."""

    text: str
    section: Section = Section.SUMMARY
    indices: range = range(0)
    """The rules or itemsets (entries) that `text` consists of. It is empty for headings and other text."""
    lines_per_entry: int = 1


class ReportCount(NamedTuple):
    """A row count that the report prints for a rule or an itemset."""

    preceding_texts: Sequence[str]
    """The names and numbers that its line has before it, since the previous count."""
    row_count: int
    itemset: tuple[int, ...]
    """The items whose rows it counts."""
    line_offset: int = 0
    """Its line within the entry."""


class CountSpan(NamedTuple):
    """`line[start:end]` is the number of rows that contain `itemset`."""

    start: int
    end: int
    itemset: tuple[int, ...]


class TruncatedReport(NamedTuple):
    chunks: list[ReportChunk]
    is_complete: bool

    @property
    def text(self) -> str:
        return "".join(chunk.text for chunk in self.chunks)


def format_run_information(data: Dataset, associator: Scheme) -> str:
    """Return the first section of the report, which is known before the run starts."""
    if len(data.columns) > _MAX_ATTRIBUTE_NAMES:
        names = ["[list of attributes omitted]"]
    else:
        names = [attribute.name for attribute in data.attributes]
    return (
        f"=== Run information ===\n\nScheme:       {associator.format_text()}\n"
        f"Relation:     {data.relation}\n"
        f"Instances:    {len(data)}\nAttributes:   {len(data.columns)}\n"
    ) + "".join(f"              {name}\n" for name in names)


def truncate_report(
    chunks: Iterable[ReportChunk], max_characters: int, max_lines: int | None = None
) -> TruncatedReport:
    """Return the whole lines at the start of `chunks` that fit both limits. Later chunks are not read."""
    retained: list[ReportChunk] = []
    characters_left = max_characters
    lines_left = max_characters if max_lines is None else max_lines
    for chunk in chunks:
        line_count = chunk.text.count("\n")
        if len(chunk.text) > characters_left or line_count > lines_left:
            whole_lines = chunk.text[:characters_left].split("\n", lines_left)[:-1]
            if whole_lines:
                dropped_count = (line_count - len(whole_lines)) // chunk.lines_per_entry
                indices = chunk.indices[: max(0, len(chunk.indices) - dropped_count)]
                retained.append(chunk._replace(text="\n".join(whole_lines) + "\n", indices=indices))
            return TruncatedReport(retained, is_complete=False)
        retained.append(chunk)
        characters_left -= len(chunk.text)
        lines_left -= line_count
    return TruncatedReport(retained, is_complete=True)


class _EntryBlock(NamedTuple):
    """The position of one chunk's rules or itemsets in a report."""

    section: Section
    indices: range
    start_lines: Sequence[int]
    """The first line of each entry."""
    end_line: int


class ReportIndex:
    """Maps the line indices of a report to its rules and itemsets, from the tags of its chunks."""

    def __init__(
        self, chunks: Iterable[ReportChunk], get_counts: Callable[[Section, int], Sequence[ReportCount]]
    ) -> None:
        """`get_counts` is the `get_report_counts` of the model that made `chunks`."""
        self.rules_line: int | None = None
        """The index of the line that has the heading of the rules."""
        self._get_counts = get_counts
        self._blocks: list[_EntryBlock] = []
        line_index = 0
        for chunk in chunks:
            if chunk.section is Section.RULES and self.rules_line is None:
                self.rules_line = line_index + len(chunk.text) - len(chunk.text.lstrip("\n"))
            end_line = line_index + chunk.text.count("\n")
            if chunk.indices:
                start_lines: Sequence[int] = range(line_index, end_line, chunk.lines_per_entry)
                if len(start_lines) > len(chunk.indices):
                    # Some names contain line breaks, so the entries are not evenly spaced.
                    start_lines = list(accumulate(self._iter_line_counts(chunk), initial=line_index))[:-1]
                self._blocks.append(_EntryBlock(chunk.section, chunk.indices, start_lines, end_line))
            line_index = end_line

    def find_counts(self, line_index: int, line: str) -> list[CountSpan]:
        """Return the row counts in `line`, which is the report's line at `line_index`.

        Return none if `line` lacks part of its entry, because it was shortened or a name has a line break.
        """
        block_index = bisect_right(self._blocks, line_index, key=lambda block: block.end_line)
        if block_index == len(self._blocks):
            return []
        block = self._blocks[block_index]
        if (entry := bisect_right(block.start_lines, line_index) - 1) < 0:
            return []
        spans, offset = [], 0
        for count in self._get_counts(block.section, block.indices[entry]):
            if count.line_offset != line_index - block.start_lines[entry]:
                continue
            digits = str(count.row_count)
            # The preceding texts are skipped first, because a name can contain the same digits.
            for text in (*count.preceding_texts, digits):
                if (offset := line.find(text, offset)) < 0:
                    return []
                offset += len(text)
            spans.append(CountSpan(offset - len(digits), offset, count.itemset))
        return spans

    def _iter_line_counts(self, chunk: ReportChunk) -> Iterator[int]:
        """Yield the number of lines of each entry of `chunk`, with the line breaks inside its names."""
        for index in chunk.indices:
            counts = self._get_counts(chunk.section, index)
            texts = (text for count in counts for text in count.preceding_texts)
            yield chunk.lines_per_entry + sum(text.count("\n") for text in texts)
