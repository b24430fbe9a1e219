"""Collects the data rows that a reader rejects, so that a file can be opened without them."""

from array import array
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from assoclab.core.errors import DataError
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


class BadRows:
    """The line numbers of the rejected rows, and the reason for the first. It is false while empty.

    Args:
        message_format: The template of the error message, with the fields `line_number` and `reason`.
        get_line_text: Returns the text of a line, given its number. It is called only for the first bad
            row, and only when the error is raised.
    """

    def __init__(self, message_format: str, get_line_text: Callable[[int], str]) -> None:
        self._message_format = message_format
        self._get_line_text = get_line_text
        self._line_numbers = array("q")
        self._first_line_number = 0
        self._first_reason: str | Exception = ""

    def __bool__(self) -> bool:
        return bool(self._line_numbers)

    @property
    def line_numbers(self) -> NDArray[np.int64]:
        """The distinct line numbers, in ascending order."""
        line_numbers = np.sort(np.array(self._line_numbers, np.int64))
        return line_numbers[np.diff(line_numbers, prepend=-1) != 0]

    def add(self, line_number: int, reason: str | Exception, similar_lines: Iterable[int] = ()) -> None:
        """Reject the row at `line_number`, and the later rows at `similar_lines`, for `reason`.

        `reason` is converted to text only if it is reported. Of several reasons for one line, the first in
        alphabetical order is reported.
        """
        if (
            not self._line_numbers
            or line_number < self._first_line_number
            or (line_number == self._first_line_number and str(reason) < str(self._first_reason))
        ):
            self._first_line_number, self._first_reason = line_number, reason
        self._line_numbers.append(line_number)
        self._line_numbers.extend(similar_lines)

    def raise_unless_skipped(self, skip_bad_rows: bool, good_row_count: int) -> None:
        """Raise DataError for the first bad row, unless `skip_bad_rows` is set and `good_row_count` > 0."""
        if self and not (skip_bad_rows and good_row_count):
            line_number = self._first_line_number
            skippable_count = len(self.line_numbers) if good_row_count else 0
            raise DataError(
                self._format_message(), line_number, self._get_line_text(line_number), skippable_count
            )

    def log_skipped(self, progress: Progress) -> None:
        """Log the number of bad rows and the reason for the first, if there are any."""
        if self:
            progress.log_message(
                f"Left out {format_count(len(self.line_numbers), 'bad row')}. {self._format_message()}"
            )

    def _format_message(self) -> str:
        return self._message_format.format(line_number=self._first_line_number, reason=self._first_reason)
