"""The entry point for reading delimited text and workbooks."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Self

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.formats.encoding import TextDecoder
from assoclab.core.formats.streams import get_stem, get_suffix, iter_text_chunks, open_input
from assoclab.core.formats.tables.basket_notation import detect_basket_notation, translate_spmf_items
from assoclab.core.formats.tables.delimited import ChunkReader, DelimitedText
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan, format_import_plan, format_omissions
from assoclab.core.formats.tables.inference.plan import infer_plan
from assoclab.core.formats.tables.inference.sample import read_sample
from assoclab.core.formats.tables.reader import NotOneHotError, read_dataset
from assoclab.core.formats.tables.source import Source
from assoclab.core.formats.tables.workbook import WORKBOOK_SIGNATURES, Workbook
from assoclab.core.progress import Progress


class TableFile:
    """A text file or a workbook, recognised by content. It can be read repeatedly with different options.

    If `text` is given, it is read in place of the file at `path`.
    """

    def __init__(self, path: Path, progress: Progress, text: str | None = None) -> None:
        self.path = path
        self.get_decoder = cache(TextDecoder)
        """Returns the decoder for a value of the `encoding` option, so that detection runs once."""
        self._text = (
            None if text is None else text.removeprefix("\ufeff").replace("\0", "").encode(errors="replace")
        )
        self._workbook = None
        if text is None:
            with open_input(path) as stream:
                if (signature := stream.read(4)) in WORKBOOK_SIGNATURES:
                    self._workbook = Workbook(signature + stream.read(), progress)

    @classmethod
    def from_text(cls, text: str, name: str = "typed") -> Self:
        """Return a TableFile that reads `text`, and names the relation `name`."""
        return cls(Path(name), Progress(), text)

    @property
    def sheet_names(self) -> list[str]:
        """The names of the sheets, or an empty list for a text file."""
        return self._workbook.sheet_names if self._workbook else []

    def open_source(self, options: ImportOptions, progress: Progress) -> Source:
        """Return the rows of the file, from the sheet and with the delimiter that `options` select."""
        if not self._workbook:
            if options.sheet is not None:
                raise OptionError(f"{self.path.name} is text, and has no sheets.", "sheet")
            if self._text is not None:
                chunks = [(self._text, 1.0)]
                return _open_text(lambda: iter(chunks), "", options)
            read_chunks = partial(iter_text_chunks, self.path, self.get_decoder(options.encoding))
            return _open_text(read_chunks, get_suffix(self.path), options)
        sheet = self._workbook.load_sheet(options.sheet, progress)
        # Excel puts a whole CSV file into one column if its locale has another delimiter.
        if sheet.width == 1:
            text, _ = next(sheet.read_first_column())
            if any(b"," in line or b";" in line for line in text.lstrip().splitlines()[:1]):
                return DelimitedText(sheet.read_first_column, ".csv", options.delimiter, sheet.sheet_name)
        return sheet

    def build_plan(self, source: Source, options: ImportOptions, progress: Progress) -> ImportPlan:
        """Return the plan for `source`. Raise AmbiguousReadingError if two readings fit it."""
        suffix = get_suffix(self.path) if self._text is None else None
        return infer_plan(read_sample(source, options, suffix, progress), options, progress)

    def get_sheet_warnings(self, source: Source, progress: Progress) -> list[str]:
        """Return the warnings about the sheet that `source` comes from. A text file has none."""
        return self._workbook.load_sheet(source.sheet_name, progress).warnings if self._workbook else []

    def read(self, options: ImportOptions, progress: Progress, skip_bad_rows: bool = False) -> Dataset:
        """Return the data as `options` specify, and log to `progress` how the file was read."""
        source = self.open_source(options, progress)
        plan = self.build_plan(source, options, progress)
        try:
            data = read_dataset(
                source,
                plan,
                progress,
                relation=get_stem(self.path),
                skip_bad_rows=skip_bad_rows,
                verify_onehot=not (options.layout or options.present),
            )
        except NotOneHotError:
            return self.read(replace(options, layout="table"), progress, skip_bad_rows)
        for warning in self.get_sheet_warnings(source, progress):
            progress.log_message(warning)
        if not self._workbook:
            self.get_decoder(options.encoding).log_encoding(self.path.name, progress)
        if len(self.sheet_names) > 1:
            progress.log_message(f"Of the {len(self.sheet_names)} sheets, '{source.sheet_name}' was read.")
        message = f"{self.path.name} was read as {format_import_plan(plan)}"
        progress.log_message(message, is_routine=not format_omissions(plan))
        return data


def _open_text(read_chunks: ChunkReader, suffix: str, options: ImportOptions) -> Source:
    """Return the text of `read_chunks` as baskets in a notation, or else as delimited text."""
    delimited_text = DelimitedText(read_chunks, suffix, options.delimiter)
    if options.layout not in (None, "basket") or options.item or options.types or options.present:
        return delimited_text
    if read_named_chunks := translate_spmf_items(read_chunks):
        return DelimitedText(read_named_chunks, suffix, " ")
    if options.header_row or options.delimiter:
        return delimited_text
    return detect_basket_notation(read_chunks) or delimited_text
