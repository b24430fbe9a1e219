"""The data file formats. Each is declared once, for `load` and `save`, the file dialogs and the help text.

To add a format, write its reader and writer and add a `FileFormat` to `FORMATS`. Import them lazily, and call
them through a lambda, so that start-up does not load them.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.encoding import decode_leniently
from assoclab.core.formats.streams import GZIP_SUFFIX, get_suffix, open_input
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
lazy from assoclab.core.formats.archive.datasets import ProjectFile
lazy from assoclab.core.formats.arff.reader import ArffFile
lazy from assoclab.core.formats.arff.writer import write_arff
lazy from assoclab.core.formats.tables.table_file import TableFile
lazy from assoclab.core.formats.tables.writer import list_table_losses, write_table

DELIMITERS_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", ".dat": " ", ".basket": ","}
"""The delimiter that is written for each suffix. A reader infers the delimiter from the content."""
BASKET_SUFFIXES = (".dat", ".basket")
"""The suffixes that imply one basket per line."""

PROJECT_SUFFIX = ".assoclab"

# A zip file whose first part is the manifest.
_PROJECT_SIGNATURE = re.compile(rb"PK\x03\x04.{26}assoclab\.json", re.DOTALL)
_ARFF_DECLARATION = re.compile(r"^\s*@attribute\s", re.IGNORECASE | re.MULTILINE)
_DETECTION_BYTES = 32_000


class DataFile(Protocol):
    """An opened file. It can be read repeatedly, with different options."""

    @property
    def path(self) -> Path: ...

    def read(self, options: ImportOptions, progress: Progress, skip_bad_rows: bool, /) -> Dataset: ...


class SaveFilter(NamedTuple):
    """An entry in the Save dialog's list of file types."""

    description: str
    suffix: str
    layout: str | None = None
    """The `layout` argument of `save`."""

    @property
    def name_filter(self) -> str:
        return _format_name_filter(self.description, [self.suffix])


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """A format's names, and the functions that read and write it."""

    description: str
    """The name in the Open dialog."""
    help_names: tuple[str, ...]
    """The names in the command line's help."""
    suffixes: tuple[str, ...]
    """The readable suffixes, in lower case."""
    open: Callable[[Path, Progress], DataFile]
    has_import_options: bool
    """Whether the layout and types are inferred, so that the window asks the user to confirm them."""
    matches_content: Callable[[bytes], bool] | None = None
    """Recognises the format from the first bytes of a file that has another suffix."""
    write: Callable[[Dataset, Path, str | None, Progress], None] | None = None
    """Takes the data, the path and the layout. None for a read-only format."""
    list_losses: Callable[[Dataset, Path, str | None, Progress], list[str]] | None = None
    """Takes the arguments of `write`, and names what it cannot store. None for a lossless format."""
    writable_suffixes: tuple[str, ...] = ()
    save_filters: tuple[SaveFilter, ...] = ()


ARFF = FileFormat(
    description="ARFF",
    help_names=("ARFF",),
    suffixes=(".arff", ".arff.gz"),
    open=lambda path, progress: ArffFile(path),
    has_import_options=False,
    matches_content=lambda head: b"@" in head and bool(_ARFF_DECLARATION.search(decode_leniently(head))),
    write=lambda data, path, layout, progress: write_arff(data, path, layout, progress),
    writable_suffixes=(".arff",),
    save_filters=(SaveFilter("ARFF", ".arff"),),
)
DELIMITED_TEXT = FileFormat(
    description="Tables and baskets",
    help_names=("CSV", "TSV", "text", ".dat"),
    suffixes=(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".basket"),
    open=lambda path, progress: TableFile(path, progress),
    has_import_options=True,
    write=lambda data, path, layout, progress: write_table(data, path, layout, progress),
    list_losses=lambda data, path, layout, progress: list_table_losses(data, path, layout, progress),
    writable_suffixes=tuple(DELIMITERS_BY_SUFFIX),
    save_filters=(SaveFilter("CSV table", ".csv"), SaveFilter("Baskets, one a line", ".csv", "basket")),
)
WORKBOOK = FileFormat(
    description="Workbooks",
    help_names=("Excel",),
    suffixes=(".xlsx", ".xlsm", ".xls", ".ods"),
    # TableFile tells a workbook from text by its signature, so a wrong suffix does no harm.
    open=lambda path, progress: TableFile(path, progress),
    has_import_options=True,
)
PROJECT = FileFormat(
    description="Projects",
    help_names=("a project",),
    suffixes=(PROJECT_SUFFIX,),
    open=lambda path, progress: ProjectFile(path),
    has_import_options=False,
    matches_content=lambda head: bool(_PROJECT_SIGNATURE.match(head)),
)
"""Reads only the data of a project. `core.project.storage` reads and writes all of it."""
FORMATS = (ARFF, DELIMITED_TEXT, WORKBOOK, PROJECT)
SAVE_FILTERS = tuple(save_filter for file_format in FORMATS for save_filter in file_format.save_filters)


def detect_format(path: Path) -> FileFormat:
    """Return the format in which to read `path`. The default is delimited text.

    Content that a format recognises overrides the suffix, because text editors append .txt to a name. The
    suffix of such a format is trusted, so that a damaged file gets the errors of the intended format.
    """
    suffix = get_suffix(path)
    suffix_format = next((candidate for candidate in FORMATS if suffix in candidate.suffixes), DELIMITED_TEXT)
    if suffix_format.matches_content:
        return suffix_format
    with open_input(path) as stream:
        head = stream.read(_DETECTION_BYTES)
    for candidate in FORMATS:
        if candidate.matches_content and candidate.matches_content(head):
            return candidate
    return suffix_format


def find_output_format(path: Path) -> FileFormat | None:
    """Return the format that writes the suffix of `path`, or None if there is none."""
    suffix = get_suffix(path)
    return next((candidate for candidate in FORMATS if suffix in candidate.writable_suffixes), None)


def list_save_losses(data: Dataset, path: Path, layout: str | None, progress: Progress) -> list[str]:
    """Return a noun phrase for each property of `data` that the format of `path` cannot store."""
    file_format = find_output_format(path)
    return (
        file_format.list_losses(data, path, layout, progress)
        if file_format and file_format.list_losses
        else []
    )


def write_file(data: Dataset, path: Path, layout: str | None, progress: Progress) -> None:
    """Write `data` in the format that the suffix of `path` names. Raise DataError if it names none.

    What the format cannot store is logged as a warning, once the file is written.
    """
    file_format = find_output_format(path)
    if file_format is None or file_format.write is None:
        table_suffixes = [suffix for suffix in _list_writable_suffixes() if suffix not in BASKET_SUFFIXES]
        raise DataError(
            f"Cannot save {path.name}: end the name in {_join_alternatives(table_suffixes)}, "
            f"or in {_join_alternatives(BASKET_SUFFIXES)} for baskets."
        )
    file_format.write(data, path, layout, progress)
    if losses := list_save_losses(data, path, layout, progress):
        progress.log_message(f"{path.name} does not store {'; '.join(losses)}. ARFF stores everything.")


def get_save_layout(path: Path, name_filter: str) -> str | None:
    """Return the layout that the Save dialog's `name_filter` selects, if the format of `path` has it."""
    file_format = find_output_format(path)
    save_filters = file_format.save_filters if file_format else ()
    return next((entry.layout for entry in save_filters if entry.name_filter == name_filter), None)


def format_open_filters() -> str:
    """Return the name filters of the Open dialog, in Qt's syntax."""
    suffixes = [suffix for file_format in FORMATS for suffix in file_format.suffixes]
    uncompressed_suffixes = [suffix for suffix in suffixes if not suffix.endswith(GZIP_SUFFIX)]
    name_filters = [
        _format_name_filter("Data files", [*uncompressed_suffixes, GZIP_SUFFIX]),
        *(_format_name_filter(file_format.description, file_format.suffixes) for file_format in FORMATS),
        "All files (*)",
    ]
    return ";;".join(name_filters)


def format_save_filters() -> str:
    """Return the name filters of the Save dialog, in Qt's syntax."""
    return ";;".join(save_filter.name_filter for save_filter in SAVE_FILTERS)


def format_input_help() -> str:
    """Return the names of the readable formats, as in "ARFF, CSV or Excel"."""
    return _join_alternatives([name for file_format in FORMATS for name in file_format.help_names])


def format_output_help() -> str:
    """Return the writable suffixes, as in ".arff, .csv or .dat"."""
    return _join_alternatives(_list_writable_suffixes())


def _list_writable_suffixes() -> list[str]:
    return [suffix for file_format in FORMATS for suffix in file_format.writable_suffixes]


def _format_name_filter(description: str, suffixes: Sequence[str]) -> str:
    return f"{description} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def _join_alternatives(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
