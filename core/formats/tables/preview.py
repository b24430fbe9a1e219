"""Reads the first rows of a file, for the import dialog."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.tables.import_options import Alternative, AmbiguousReadingError, ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.reader import read_dataset
from assoclab.core.formats.tables.source import Block, FastPath, Row, Source
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.core.progress import LogMessage, Progress

# The preview stops at _MAX_ROWS, or at _MAX_CELLS once there are _MIN_ROWS.
_MAX_ROWS = 500
_MAX_CELLS = 40_000
_MIN_ROWS = 20


@dataclass
class Preview:
    """The result of each stage of reading. After an `error`, the later stages keep their defaults."""

    delimiter: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    rows: dict[int, Row] = field(default_factory=dict)
    """The cells as the file has them, by line number."""
    plan: ImportPlan | None = None
    data: Dataset | None = None
    """If `error` only reports bad rows, the data without those rows."""
    notes: list[str] = field(default_factory=list)
    error: DataError | None = None
    is_partial: bool = False
    """Whether the file has more rows than the preview. `notes` then has no counts."""
    alternatives: list[tuple[Alternative, Preview]] = field(default_factory=list)
    """The two best readings and their previews, if their scores are close. This preview shows the first."""


class _TruncatedSource:
    """A Source with the rows of `source` up to `first_line`, and a preview's number of rows after it."""

    def __init__(self, source: Source, first_line: int) -> None:
        self.delimiter = source.delimiter
        self.sheet_name = source.sheet_name
        self.get_line_text = source.get_line_text
        self._source = source
        self._first_line = first_line
        self.is_truncated = False
        """Whether `iter_blocks` has left rows of `source` unread."""

    def iter_blocks(self, fast_path: FastPath | None = None) -> Iterator[Block]:
        row_count = cell_count = 0
        for block in self._source.iter_blocks():
            if row_count >= _MAX_ROWS or (cell_count >= _MAX_CELLS and row_count >= _MIN_ROWS):
                self.is_truncated = True
                return
            yield block
            if block.rows and block.line_numbers[-1] >= self._first_line:
                row_count += len(block.rows)
                cell_count += sum(map(len, block.rows))


def build_preview(file: TableFile, options: ImportOptions, progress: Progress) -> Preview:
    """Return the first rows of `file` as `options` read them. A DataError is stored in the result."""
    preview = Preview()

    def collect_note(event: object) -> None:
        progress.raise_if_cancelled()
        if isinstance(event, LogMessage):
            preview.notes.append(event.text)

    try:
        source = file.open_source(options, progress)
        preview.delimiter, preview.sheet = source.delimiter, source.sheet_name
        first_rows = _TruncatedSource(source, 1)
        for block in first_rows.iter_blocks():
            preview.rows.update(zip(block.line_numbers, block.rows, strict=True))
        preview.is_partial = first_rows.is_truncated
        preview.plan = file.build_plan(source, options, progress)
        plan = replace(preview.plan, is_partial=preview.is_partial)
        truncated_source = _TruncatedSource(source, plan.first_data_line)
        try:
            preview.data = read_dataset(truncated_source, plan, Progress(collect_note))
        except DataError as error:
            preview.error = error
            if error.bad_rows:
                preview.data = read_dataset(truncated_source, plan, Progress(), skip_bad_rows=True)
        preview.notes += file.get_sheet_warnings(source, progress)
    except AmbiguousReadingError as error:
        alternatives = [(entry, build_preview(file, entry.options, progress)) for entry in error.alternatives]
        return replace(alternatives[0][1], alternatives=alternatives)
    except DataError as error:
        preview.error = error
    preview.encoding = file.get_decoder(options.encoding).encoding
    return preview
