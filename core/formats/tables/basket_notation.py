"""Baskets in the notation of a textbook or a program: `T1 milk, tea`, `{milk, tea}` or SPMF's numbers."""

import re
from collections.abc import Iterator
from itertools import batched, groupby, pairwise

from assoclab.core.formats.tables.delimited import ChunkReader, find_line_text
from assoclab.core.formats.tables.item_lists import has_brackets, infer_item_separator, split_item_list
from assoclab.core.formats.tables.numbers import is_number
from assoclab.core.formats.tables.source import Block, FastPath, Row

BASKET_LABEL_PATTERN = r"(?:\w[\w ]{0,20}+:|\d++[.)]|[Tt]\d++(?: ++[-=])?) ++"
"""Matches the common labels of a basket, which a saved cell must not start with: `Ann: `, `1. ` or `T1 `."""

_ID = r"(?:[^\W\d]{1,15}+ )?[^\W\d]{0,12}+[-#]?\d++"
_MARK = r"(?:\s*+(?:=>|[:：=→]|-++>)|\s++[-–—](?=\s))"
_ITEMS = r"\s*+(?![|,;])([^:\t]*+)"
# In each pattern, group 1 is the label and group 2 is the items. They are tried in this order.
_BRACKETED = re.compile(
    rf"(?:\w++\s*+=\s*+(?=[\[({{]{{2}})|((?:[\w/.#-]++[\s,;]*+){{1,3}}?){_MARK}?\s*+)??"
    r"((?:(?:c|set|frozenset)\()?[\[{(<⟨][^:\t]*[\]})>⟩]|∅)[,;.\s]*+"
)
_MARKED_ID = re.compile(
    rf"({_ID}(?={_MARK}(?!\d\d\b[^,]))|\(?\w{{1,4}}\)|\d++\.(?!\d)|[Tt](?:ID)?\d++(?= |$)){_MARK}?{_ITEMS}"
)
_MARKED_NAME = re.compile(rf"(\w[\w #-]{{0,24}}?){_MARK}(?:\s{_ITEMS})?")
_BARE_ID = re.compile(rf"({_ID}|[^\W\d])(?:\s{_ITEMS})?")
_BARE_NAME = re.compile(rf"(\w++)\s{_ITEMS}")

_ENCLOSING_LINE = re.compile(r"(?:\w+ *= *)?(?:[\[({]*|[\])}]*;?)|```\w*")
_BETWEEN_BASKETS = re.compile(r"(?<=[\]})])\s*+[,;]?\s*+(?=[\[{(])")
_ENCLOSING_BRACKET = re.compile(r"^[\[{(]\s*(?=[\[{(])|(?<=[\]})])\s*[\]})]$")
_TABLE_HEADER = re.compile(r"[^#%].*?[,;]\S|\S+, \S+(?:,|$)")
_SPMF_ITEM = re.compile(r"@ITEM=(-?\d+)=(.*)")
_LINES_PER_BLOCK = 500
_HEAD_BYTES = 16_000
_MAX_SCORED_LINES = 100
_MAX_NOTE_LINES = 6


class BasketNotationText:
    """A Source whose rows are [label, list of items], split by `pattern`.

    A line that does not match, or that comes before `first_line`, is a row of one cell.
    """

    delimiter: str | None = ","
    sheet_name: str | None = None

    def __init__(self, read_chunks: ChunkReader, pattern: re.Pattern[str], first_line: int) -> None:
        self._read_chunks = read_chunks
        self._pattern = pattern
        self._first_line = first_line

    def iter_blocks(self, fast_path: FastPath | None = None) -> Iterator[Block]:
        line_count = 0
        for text, fraction in self._read_chunks():
            for lines in batched(text.splitlines(), _LINES_PER_BLOCK, strict=False):
                rows, line_numbers = [], []
                for line_number, line in enumerate(map(bytes.decode, lines), line_count + 1):
                    for row in _split_line(line, self._pattern):
                        rows.append(row if line_number >= self._first_line else [line])
                        line_numbers.append(line_number)
                line_count += len(lines)
                yield Block(rows, line_numbers, fraction)

    def get_line_text(self, line_number: int) -> str:
        return find_line_text(self._read_chunks, line_number)


def _split_line(line: str, pattern: re.Pattern[str]) -> list[Row]:
    """Return a row for each basket in `line`, which has several if it is a program's list of lists."""
    line = line.strip()
    if not (match := pattern.fullmatch(line)) or (not match[2] and _ENCLOSING_LINE.fullmatch(line)):
        return [] if _ENCLOSING_LINE.fullmatch(line) else [[line]]
    label, items = (match[1] or "").strip(",; \t()"), (match[2] or "").removesuffix(".") or "?"
    if label or pattern is not _BRACKETED:
        return [[label, items]]
    return [["", _strip_enclosing_bracket(text)] for text in _BETWEEN_BASKETS.split(items)]


def _strip_enclosing_bracket(text: str) -> str:
    """Return `text` without the unmatched bracket that opens or closes a list of baskets."""
    is_balanced = sum(map(text.count, "[{(")) == sum(map(text.count, "]})"))
    return text if is_balanced else _ENCLOSING_BRACKET.sub("", text)


def detect_basket_notation(read_chunks: ChunkReader) -> BasketNotationText | None:
    """Return the text as a Source, if its first lines are baskets in one notation, apart from a few notes."""
    text, _ = next(read_chunks(), (b"", 1))
    lines = text[:_HEAD_BYTES].decode(errors="ignore").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # A list of lists can be one long line. Otherwise, the last line may be incomplete.
    if len(text) > _HEAD_BYTES:
        lines = lines[:-1] or [lines[0].rpartition("],")[0] + "]]"]
    for pattern in (_BRACKETED, _MARKED_ID, _MARKED_NAME, _BARE_ID, _BARE_NAME):
        numbered_lines = enumerate(lines[:_MAX_SCORED_LINES], 1)
        entries = [(number, row) for number, line in numbered_lines for row in _split_line(line, pattern)]
        runs = [
            list(run) for is_basket, run in groupby(entries, lambda entry: len(entry[1]) > 1) if is_basket
        ]
        basket_run = max(runs, key=len, default=[])
        min_count = 1 if len(entries) == 1 and pattern in (_BRACKETED, _MARKED_ID) else 2
        if len(basket_run) < min_count or len(entries) - len(basket_run) > min(
            _MAX_NOTE_LINES, len(basket_run)
        ):
            continue
        first_line, rows = basket_run[0][0], [row for _, row in basket_run]
        # Below a header such as `name,age` is a table, unless brackets enclose its delimiters.
        line_above = lines[first_line - 2] if first_line > 1 else ""
        has_enclosed_commas = (
            pattern is _BRACKETED and "," in line_above and any("," in row[1] for row in rows)
        )
        is_table = _TABLE_HEADER.match(line_above) or (line_above.count("\t") > 2)
        word_counts = {len(items.split()) + 1 for _, items in rows}
        is_grid = word_counts == {len(line_above.split())} and min(word_counts) > 2 and "," not in rows[0][1]
        is_grid &= pattern is _MARKED_ID
        if (has_enclosed_commas or not (is_table or is_grid)) and _are_baskets(rows, pattern):
            return BasketNotationText(read_chunks, pattern, first_line)
    return None


def _are_baskets(rows: list[Row], pattern: re.Pattern[str]) -> bool:
    """Return True if `rows`, which `pattern` split into a label and a rest, are baskets."""
    labels, lists = [label for label, _ in rows], [items for _, items in rows]
    separator = infer_item_separator(lists)
    baskets = [split_item_list(items, "," if separator is None else separator) for items in lists]
    has_varying_sizes = len(set(map(len, baskets))) > 1
    later_items = {item for basket in baskets for item in basket[1:]}
    recurring_count = sum(basket[0] in later_items for basket in baskets if basket)
    is_basket_like = has_varying_sizes or recurring_count > 0
    if pattern is _BRACKETED:
        return is_basket_like or (all(map(has_brackets, lists)) and (not any(labels) or "{" in lists[0]))
    if len(set(labels)) < 0.9 * len(labels):
        return False
    if pattern in (_MARKED_ID, _MARKED_NAME):
        # `T1 25 3.5` is a row of a table with spaces between its columns.
        return separator != " " or has_varying_sizes or not any(map(is_number, later_items))
    # Only a space follows these labels, so they may be the first word of a name, or a column of their own.
    if separator == "" and pattern is _BARE_ID:
        return max(map(len, baskets)) > 2 and all(basket == sorted(basket) for basket in baskets)
    if separator not in (",", ";", "、", "，") or not later_items.isdisjoint(map(" ".join, rows)):
        return False
    if not has_varying_sizes and any(" " in item and item[0].isdigit() for item in later_items):
        return False
    sort_keys = [(len(label), label) for label in labels]
    if pattern is _BARE_ID and all(previous < current for previous, current in pairwise(sort_keys)):
        return is_basket_like
    return len(rows) > 3 and 2 * recurring_count >= len(rows)


def translate_spmf_items(read_chunks: ChunkReader) -> ChunkReader | None:
    """Return a reader that replaces item numbers by their names, if SPMF's `@ITEM=1=milk` lines give any."""
    text, _ = next(read_chunks(), (b"", 1))
    if not re.search(rb"^@(?:CONVERTED_FROM|ITEM=)", text[:_HEAD_BYTES], re.MULTILINE):
        return None

    def read_named_chunks() -> Iterator[tuple[bytes, float]]:
        names: dict[str, str] = {}

        def translate_line(line: str) -> str:
            if match := _SPMF_ITEM.match(line):
                names[match[1]] = match[2].strip().replace('"', '""')
            numbers = [] if line.startswith(("@", "#", "%")) else line.split()
            return " ".join(f'"{names.get(number, number)}"' for number in numbers) + "\n"

        for text, fraction in read_chunks():
            yield "".join(translate_line(line.decode()) for line in text.splitlines()).encode(), fraction

    return read_named_chunks
