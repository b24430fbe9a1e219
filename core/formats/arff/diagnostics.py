"""The errors and warnings of one pass over an ARFF file."""

from collections import Counter

from assoclab.core.errors import DataError
from assoclab.core.formats.bad_rows import BadRows
from assoclab.core.progress import Progress

_MESSAGE_FORMAT = "Line {line_number}: {reason}"
_MAX_LINE_TEXT_LENGTH = 2000
_MAX_QUOTED_LENGTH = 60


class ArffSyntaxError(Exception):
    """A line cannot be parsed. The message continues a sentence that starts with "Line 4: "."""

    def to_data_error(self, line_number: int, line: str) -> DataError:
        message = _MESSAGE_FORMAT.format(line_number=line_number, reason=self)
        return DataError(message, line_number, _truncate_text(line, _MAX_LINE_TEXT_LENGTH))


class ParseDiagnostics:
    """Collects the bad rows, and a warning for each construct that is accepted here but not by WEKA."""

    def __init__(self) -> None:
        self._first_line_numbers: dict[str, int] = {}
        self._line_counts: Counter[str] = Counter()
        self._first_bad_line = ""
        self._bad_rows = BadRows(_MESSAGE_FORMAT, lambda _: self._first_bad_line)

    def add_warning(self, line_number: int, message: str, line_count: int = 1) -> None:
        """Record `message` for `line_count` lines, the first of which is `line_number`."""
        self._first_line_numbers[message] = min(
            line_number, self._first_line_numbers.get(message, line_number)
        )
        self._line_counts[message] += line_count

    def add_bad_row(self, line_number: int, line: str, error: ArffSyntaxError) -> None:
        """Record a rejected row. Rows must be added in file order."""
        if not self._first_bad_line:
            self._first_bad_line = _truncate_text(line, _MAX_LINE_TEXT_LENGTH)
        self._bad_rows.add(line_number, error)

    def raise_or_log(self, skip_bad_rows: bool, good_row_count: int, progress: Progress) -> None:
        """Raise DataError if there are bad rows that cannot be skipped. Otherwise log each warning once."""
        self._bad_rows.raise_unless_skipped(skip_bad_rows, good_row_count)
        for message, line_number in sorted(self._first_line_numbers.items(), key=lambda item: item[1]):
            other_count = self._line_counts[message] - 1
            other_lines = f" and {other_count:,} more" if other_count else ""
            progress.log_message(f"Line {line_number}{other_lines}: {message}")
        self._bad_rows.log_skipped(progress)


def quote_for_message(text: str) -> str:
    """Return `text` in quotes, truncated, and with unprintable characters escaped."""
    characters = _truncate_text(text, _MAX_QUOTED_LENGTH)
    return "'" + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in characters) + "'"


def _truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[:max_length] + "…"
