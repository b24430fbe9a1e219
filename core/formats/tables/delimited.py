"""A Source for delimited text. It infers the delimiter and the quote character; the csv module parses."""

import csv
import io
import re
from _csv import Reader
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from assoclab.core.errors import DataError
from assoclab.core.formats.registry import BASKET_SUFFIXES, DELIMITERS_BY_SUFFIX
from assoclab.core.formats.streams import reject_unsupported_format
from assoclab.core.formats.tables.numbers import is_number
from assoclab.core.formats.tables.source import Block, FastPath, Row, TextChunk

type ChunkReader = Callable[[], Iterator[tuple[bytes, float]]]
"""Each call reads a text from its start, and yields (whole lines in UTF-8, fraction of the text read)."""

# The `sep=;` line that Excel honours.
_DELIMITER_DECLARATION = re.compile(r'"?sep=([,;|:\t ])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_ONLY_NUMBERS = re.compile(r"[\d\s.+-]*")
_ID_WORD = re.compile(r"[^\W\d]{0,3}\d+")
_QUOTED_CELL = re.compile(r'"(?<![^,;|\s]")(?:[^"]++|"")*+"(?![^,;|\s])')
# A cell in single quotes that needs them: it contains a space, a comma or escaped quotes.
_SINGLE_QUOTED_CELL = re.compile(
    r"(?:^|,)'(?:[^'\r\n]*[ ,][^'\r\n]*|\\'[^'\r\n]*\\')'(?=,|\r|$)", re.MULTILINE
)
_SINGLE_QUOTED_LINE = re.compile(r"(?:[\w.]++[,;|\s]++)?(?:'(?:[^'\\]|\\.)*+'(?:[,;|\s]++|$))++")
_COMMENT_LINE = re.compile(r"(?:#+|%|//) ")
_UNCLOSED_SINGLE_QUOTE = re.compile(r"(?:^|,)'[^',\r\n][^'\r\n]*[\r\n]", re.MULTILINE)
_MARKDOWN_CODE_FENCE = re.compile(rb"^```\w*(?=\r|$)", re.MULTILINE)
# The first wins a tie. Commas are last because they also occur inside numbers and names.
_CANDIDATE_DELIMITERS = "\t;|,，、"
_MIN_DELIMITER_SCORE = 0.3
_MAX_SCORED_LINES = 200
_HEAD_BYTES = 64_000
# Rows are freed block by block. Much larger blocks would trigger full garbage collections.
_CHARACTERS_PER_BLOCK = 24_000


class DelimitedText:
    """The rows of the text that `read_chunks` yields.

    If `delimiter` is None, it is inferred from the text and the file name's `suffix`. `sheet_name` is set if
    the text comes from a single column of a sheet.
    """

    def __init__(
        self, read_chunks: ChunkReader, suffix: str, delimiter: str | None, sheet_name: str | None = None
    ) -> None:
        self._read_raw_chunks = read_chunks
        self.sheet_name = sheet_name
        raw_head = _read_head(read_chunks)
        reject_unsupported_format(raw_head)
        declaration = _DELIMITER_DECLARATION.match(raw_head)
        self._start_offset = len(declaration[0].encode()) if declaration else 0
        self._has_code_fence = raw_head.startswith("```")
        head = _read_head(self._read_chunks)
        self.delimiter: str | None = delimiter or (
            declaration[1] if declaration else _infer_delimiter(head, suffix)
        )
        self._quote = _infer_quote(head)
        self._has_bare_na = _has_only_quoted_labels(head, self.delimiter)
        counts = Counter(line.count(self.delimiter) for line in _list_scored_lines(head))
        self._delimiters_per_row = max(counts, key=counts.__getitem__, default=0)

    def iter_blocks(self, fast_path: FastPath | None = None) -> Iterator[Block]:
        line_number = 1
        pending_lines: list[str] = []  # The start of a row whose quote is still open.
        for text, fraction in self._read_chunks():
            if self.delimiter == " " and b'"' not in text:
                text = text.replace(b"\t", b" ")
            if self._has_bare_na:
                text = _replace_bare_na(text, self.delimiter or ",")
            chunk = TextChunk(text, self.delimiter or ",", line_number, is_last=fraction >= 1)
            if fast_path and not pending_lines and self._quote == '"' and (tokenized := fast_path(chunk)):
                yield Block([], range(line_number, line_number + len(tokenized)), fraction, tokenized)
                line_number += len(tokenized)
                continue
            stream = io.StringIO(text.decode(), newline="")
            while new_lines := stream.readlines(_CHARACTERS_PER_BLOCK):
                lines = pending_lines + new_lines
                rows, line_numbers, consumed_count = self._parse_lines(lines, line_number)
                yield Block(rows, line_numbers, fraction)
                line_number += consumed_count
                pending_lines = lines[consumed_count:]
        if pending_lines:
            raise self._make_quote_error(line_number)

    def get_line_text(self, line_number: int) -> str:
        return find_line_text(self._read_chunks, line_number)

    def _read_chunks(self) -> Iterator[tuple[bytes, float]]:
        """Yield the chunks without a `sep=` declaration or code fences. Line numbers are preserved."""
        for index, (text, fraction) in enumerate(self._read_raw_chunks()):
            if index == 0:
                text = text[self._start_offset :]
            yield _MARKDOWN_CODE_FENCE.sub(b"", text) if self._has_code_fence else text, fraction

    def _parse_lines(self, lines: list[str], first_line: int) -> tuple[list[Row], Sequence[int], int]:
        """Return the complete rows in `lines`, their line numbers, and the number of lines that they span."""
        # The sentinel line is parsed as a row of its own, unless a quote is still open.
        terminated_lines = [*lines, "\n"]
        try:
            rows = list(self._create_reader(terminated_lines))
        except csv.Error:
            rows = []
        if len(rows) == len(terminated_lines):
            return rows[:-1], range(first_line, first_line + len(lines)), len(lines)
        return self._parse_row_by_row(terminated_lines, first_line)

    def _parse_row_by_row(self, lines: list[str], first_line: int) -> tuple[list[Row], list[int], int]:
        """Do as `_parse_lines` for text with multi-line rows or errors. The last of `lines` is a sentinel."""
        reader = self._create_reader(lines)
        rows, line_numbers, consumed_count = [], [], 0
        try:
            for row in reader:
                if reader.line_num == len(lines):
                    break
                if reader.line_num > consumed_count + 1:
                    row = self._parse_multiline_row(lines[consumed_count : reader.line_num])
                rows.append(row)
                line_numbers.append(first_line + consumed_count)
                consumed_count = reader.line_num
        except csv.Error:
            line, line_number = lines[consumed_count], first_line + consumed_count
            if self._quote in line:
                raise self._make_quote_error(line_number) from None
            message = f"Line {line_number} has a cell of over {csv.field_size_limit():,} characters."
            raise DataError(message, line_number, line[:1000]) from None
        return rows, line_numbers, consumed_count

    def _parse_multiline_row(self, lines: list[str]) -> Row:
        """Return the row that spans `lines`, with LF line breaks. Raise csv.Error for a stray quote."""
        # Without a strict pass, a stray quote would silently join all rows up to the next quote.
        unpadded_lines = lines if self.delimiter == " " else [re.sub(r'" +', '"', line) for line in lines]
        list(self._create_reader(unpadded_lines, strict=True))
        line_ending = lines[-1][len(lines[-1].rstrip("\r\n")) :] or "\r\n"
        row = [cell.replace(line_ending, "\n") for cell in next(self._create_reader(lines))]
        if self._swallows_rows(lines, row):
            raise csv.Error
        return row

    def _swallows_rows(self, lines: list[str], row: Row) -> bool:
        """Return True if `lines`, which parse as `row`, are separate rows that two stray quotes joined."""
        delimiter = self.delimiter or ","
        counts = {line.count(delimiter) for line in lines if line.strip()}
        # A ditto mark is alone in its cell, so the joined text starts and ends at a cell boundary.
        boundaries = f"{delimiter}\n"
        joined = [cell.strip(" ") for cell in row if "\n" in cell and delimiter in cell]
        if any(cell[0] in boundaries and cell[-1] in boundaries for cell in joined):
            return True
        has_enough_rows = len(lines) > 3 or self._delimiters_per_row * (len(lines) - 1) > 2
        return bool(joined) and counts == {self._delimiters_per_row} and has_enough_rows

    def _create_reader(self, lines: list[str], strict: bool = False) -> Reader:
        return csv.reader(
            lines,
            delimiter=self.delimiter or ",",
            quotechar=self._quote,
            escapechar="\\" if self._quote == "'" else None,
            skipinitialspace=True,
            strict=strict,
        )

    def _make_quote_error(self, line_number: int) -> DataError:
        return DataError(
            f"Line {line_number} opens a quote ({self._quote}) that is not closed in its row. "
            "Close it or remove it.",
            line_number,
            self.get_line_text(line_number),
        )


def find_line_text(read_chunks: ChunkReader, line_number: int) -> str:
    """Return line `line_number` of the text that `read_chunks` yields, or "" if it is past the end."""
    for text, _ in read_chunks():
        lines = text.splitlines()
        if line_number <= len(lines):
            return lines[line_number - 1].decode()
        line_number -= len(lines)
    return ""


def _has_only_quoted_labels(head: str, delimiter: str) -> bool:
    """Return True if `head` quotes its header and every label, as R does. A bare NA is then missing."""
    if not head.startswith('"') or delimiter == " ":
        return False
    header, *lines = _QUOTED_CELL.sub("", head).splitlines()[:-1][:_MAX_SCORED_LINES] or [""]
    bare_cells = {cell for line in lines for cell in line.split(delimiter)} - {"", "NA", "TRUE", "FALSE"}
    return not header.strip(delimiter) and all(cell.lstrip("-")[:1].isdigit() for cell in bare_cells)


def _replace_bare_na(text: bytes, delimiter: str) -> bytes:
    """Return `text` with "?" for each cell that is NA without quotes."""
    separators = re.escape(delimiter.encode()) + rb"\r\n"
    pattern = re.compile(rb"NA(?<![^%s]NA)(?![^%s])" % (separators, separators))
    if not pattern.search(text):
        return text
    parts = text.split(b'"')
    parts[::2] = pattern.sub(b"?", b"\0".join(parts[::2])).split(b"\0")
    return b'"'.join(parts)


def _read_head(read_chunks: ChunkReader) -> str:
    text, _ = next(read_chunks(), (b"", 1))
    return text[:_HEAD_BYTES].decode(errors="ignore")


def _infer_quote(head: str) -> str:
    """Return the quote character of the text `head`. WEKA writes single quotes, with backslash escapes."""
    if '"' not in head and _SINGLE_QUOTED_CELL.search(head) and not _UNCLOSED_SINGLE_QUOTE.search(head):
        return "'"
    lines = [line for line in head.splitlines()[:_MAX_SCORED_LINES] if line.strip()]
    if '"' not in head and 2 * sum(bool(_SINGLE_QUOTED_LINE.fullmatch(line)) for line in lines) > len(lines):
        return "'"
    return '"'


def _list_scored_lines(head: str) -> list[str]:
    """Return the first lines of `head` that are not empty or comments, with each quoted cell masked."""
    lines = list(filter(str.strip, _QUOTED_CELL.sub("x", head).splitlines()))[:_MAX_SCORED_LINES]
    return [line for line in lines if not _COMMENT_LINE.match(line)] or lines


def _infer_delimiter(head: str, suffix: str) -> str:
    """Return the candidate that best splits the lines of `head`. If none does, decide by `suffix`."""
    if suffix in BASKET_SUFFIXES and _ONLY_NUMBERS.fullmatch(head):
        return " "
    lines = _list_scored_lines(head)
    scores = {delimiter: _score_delimiter(lines, delimiter) for delimiter in _CANDIDATE_DELIMITERS}
    has_commas = scores[","] > 0
    if has_commas and _are_commas_inside_cells(lines):
        return max(";\t|", key=scores.__getitem__)
    best_delimiter = max(scores, key=scores.__getitem__)
    if scores[best_delimiter] > _MIN_DELIMITER_SCORE:
        return best_delimiter
    if _ONLY_NUMBERS.fullmatch(head) or _has_space_separated_values(lines):
        return " "
    # .txt is written with tabs, but its name promises nothing about a file from elsewhere.
    if DELIMITERS_BY_SUFFIX.get(suffix) == "\t" and suffix != ".txt":
        return "\t"
    if suffix in BASKET_SUFFIXES and not has_commas:
        return " "
    return "," if suffix == ".csv" or has_commas or _is_single_text_column(lines) else " "


def _has_space_separated_values(lines: list[str]) -> bool:
    """Return True if the words of `lines` are values: rows of a grid, or items that change their position."""
    rows = [line.split() for line in lines]
    if len(rows) < 3:
        return False
    first_words, later_words = [row[0] for row in rows], [word for row in rows for word in row[1:]]
    is_grid = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    if is_grid and (len(rows[0]) > 2 or _are_two_columns(rows[1:])):
        return True
    has_ids = len(set(first_words)) == len(rows) and all(_ID_WORD.fullmatch(word) for word in first_words[1:])
    is_closed_vocabulary = 3 * len(set(later_words)) <= 2 * len(later_words)
    position_counts = Counter(word for _, word in {pair for row in rows for pair in enumerate(row)})
    moving_count = sum(any(position_counts[word] > 1 for word in row) for row in rows)
    are_codes = all(len(word) == 1 or _ID_WORD.fullmatch(word) for row in rows for word in row)
    are_items = are_codes or (3 * moving_count > len(rows) and len(set(map(len, rows))) > 1)
    is_prose = any(word[-1] in ".!?" for word in later_words)
    return (
        bool(later_words) and not is_prose and (are_items or (has_ids and (is_grid or is_closed_vocabulary)))
    )


def _are_two_columns(pairs: list[Row]) -> bool:
    """Return True if one word of `pairs` is always a number, or if both are labels that combine freely.

    In values such as `New York` and `New Delhi`, one word determines the other.
    """
    columns = [set(column) for column in zip(*pairs, strict=True)]
    label_count = max(map(len, columns))
    combine_freely = label_count < len(set(map(tuple, pairs))) and 3 * label_count <= 2 * len(pairs)
    return combine_freely or any(all(map(is_number, column)) for column in columns)


def _score_delimiter(lines: list[str], delimiter: str) -> float:
    """Return the fraction of `lines` that contain `delimiter`, plus the fraction with its modal count."""
    frequencies = Counter(filter(None, (line.count(delimiter) for line in lines)))
    return (frequencies.total() + max(frequencies.values())) / len(lines) if frequencies else 0


def _are_commas_inside_cells(lines: list[str]) -> bool:
    """Return True for `lines` such as `milk, whole;bread`, and for one named column of decimal commas."""
    first_line, *other_lines = lines
    if re.search(r"[;\t|]\S", first_line):
        return not any(re.search(r",\S", line) for line in lines)
    is_name = "," not in first_line and not is_number(first_line)
    return is_name and all(is_number(line.strip()) for line in other_lines)


def _is_single_text_column(lines: list[str]) -> bool:
    """Return True for a one-word header above values such as `New York`.

    Unlike space-separated items, the first word of such a value never occurs later in a line.
    """
    rows = [line.split() for line in lines]
    if not rows or len(rows[0]) != 1:
        return False
    later_words = {word for row in rows for word in row[1:]}
    return not any(row[0] in later_words or is_number(row[-1]) for row in rows)
