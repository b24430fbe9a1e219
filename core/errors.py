"""The exceptions whose messages are shown to the user, and Cancelled. Any other exception is a bug."""


class AssocLabError(Exception):
    """An error whose message is one or two plain sentences, shown to the user unchanged."""


class DataError(AssocLabError):
    """A file cannot be read or written, or the data does not suit the task."""

    def __init__(self, message: str, line: int | None = None, text: str = "", bad_rows: int = 0) -> None:
        super().__init__(message)
        self.line = line
        """The 1-based number of the line that caused the error, if one did."""
        self.text = text
        """The text of that line."""
        self.bad_rows = bad_rows
        """The number of data rows that must be skipped for the file to load, or 0 if skipping cannot help."""


class OptionError(AssocLabError):
    """A scheme's name or one of its options is invalid."""

    def __init__(self, message: str, option_name: str | None = None) -> None:
        super().__init__(message)
        self.option_name = option_name
        """The name of the invalid option's field, so that a dialog can mark its control."""


class LimitError(OptionError):
    """The settings exceed one of the limits in docs/limits.md."""


class Cancelled(Exception):
    """The user stopped the job."""
