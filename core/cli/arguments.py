"""The arguments that every command shares: the file, how to read it, and its filters."""

import argparse
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, override

from assoclab.core.cli.terminal_progress import stderr_writer
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError, OptionError
from assoclab.core.formats import load
from assoclab.core.formats.registry import format_input_help
from assoclab.core.formats.tables.import_options import AmbiguousReadingError
from assoclab.core.progress import Progress
lazy from assoclab.core.filters import Filter

SWITCH_FLAGS = (
    "-h",
    "--help",
    "--ignore-case",
    "--keep-case",
    "--fill-down",
    "--no-fill-down",
    "--keep-returns",
    "--skip-bad-rows",
)
"""The shared flags that take no value."""
_LOAD_KEYWORDS = (
    "layout",
    "delimiter",
    "header_row",
    "sheet",
    "decimal",
    "transaction",
    "item",
    "ignore_case",
    "encoding",
    "missing",
    "present",
    "item_separator",
    "fill_down",
    "keep_returns",
    "skip_bad_rows",
)


class BaseParser(argparse.ArgumentParser):
    """A parser that raises OptionError instead of exiting."""

    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            f"assoclab {command}",
            description=description,
            epilog=epilog,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    @override
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


class CommandParser(BaseParser):
    """A parser that has the shared arguments."""

    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        super().__init__(command, description, epilog)
        self.add_argument("file", metavar="FILE", help=format_input_help())
        self.add_argument(
            "--filter",
            action="append",
            default=[],
            metavar="SCHEME",
            help='such as "Remove -R 1"; may repeat',
        )
        group = self.add_argument_group("reading tables and baskets (worked out when not given)")
        group.add_argument("--layout", help="table, basket, long or onehot")
        group.add_argument("--encoding", help="such as utf-8, cp1252 or gbk; for ARFF too")
        group.add_argument("--delimiter", type=_parse_character, help="a character, or tab")
        group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
        group.add_argument("--sheet", help="the name of a workbook's sheet")
        group.add_argument("--decimal", help=". or ,")
        group.add_argument(
            "--type",
            action="append",
            default=[],
            metavar="COLUMN=TYPE",
            help="such as zip=nominal; may repeat",
        )
        group.add_argument(
            "--transaction", action="append", metavar="COLUMN", help="for the long layout; may repeat"
        )
        group.add_argument("--item", metavar="COLUMN", help="for the long layout")
        group.add_argument(
            "--fill-down",
            action=argparse.BooleanOptionalAction,
            help="whether an empty transaction cell takes the id above",
        )
        group.add_argument(
            "--keep-returns", action="store_true", help="count rows with a quantity of 0 or less"
        )
        group.add_argument("--missing", action="append", metavar="WORD", help="means missing; may repeat")
        group.add_argument("--present", metavar="WORD", help="means present in the onehot layout")
        group.add_argument(
            "--item-separator",
            type=_parse_character,
            metavar="CHARACTER",
            help='between the items in one cell; "" if each letter is an item',
        )
        group.add_argument(
            "--ignore-case", action="store_true", default=None, help="take Milk and milk for one label too"
        )
        group.add_argument(
            "--keep-case",
            action="store_false",
            default=None,
            dest="ignore_case",
            help="keep such items apart too",
        )
        group.add_argument(
            "--skip-bad-rows", action="store_true", help="leave out the rows that cannot be read"
        )


def _parse_character(text: str) -> str:
    return "\t" if text in ("tab", "\\t") else text


def _format_flags(keywords: Mapping[str, Any]) -> str:
    """Return the flags that stand for the `keywords` of `load`, quoted for a shell."""
    flags = []
    for keyword, value in keywords.items():
        name = keyword.replace("_", "-")
        match value:
            case bool() if keyword == "ignore_case":
                flags.append("--ignore-case" if value else "--keep-case")
            case bool():
                flags.append(f"--{name}" if value else f"--no-{name}")
            case Mapping():
                flags += [f"--type {_quote_argument(f'{column}={kind}')}" for column, kind in value.items()]
            case list() | tuple():
                flags += [f"--{name} {_quote_argument(element)}" for element in value or [""]]
            case _:
                flags.append(f"--{name} {_quote_argument('tab' if value == '\t' else str(value))}")
    return " ".join(flags)


def _quote_argument(text: str) -> str:
    """Return `text` in double quotes if it needs them. Unlike single quotes, they work on Windows too."""
    return text if re.fullmatch(r"[\w.=-]+", text) else f'"{text}"'


def print_stderr(text: str) -> None:
    """Print `text` to stderr. If that is closed or full, drop it, so as not to fail or reach stdout."""
    stderr_writer.print_line(text)


def create_stderr_progress() -> Progress:
    """Return a Progress that prints log messages to stderr, and its status if that is a terminal."""
    return Progress(stderr_writer.handle_event)


def check_output_path(output_path: str, input_path: str) -> None:
    """Raise DataError if `output_path` and `input_path` are the same file."""
    with suppress(OSError):
        if Path(output_path).samefile(input_path):
            raise DataError(f"Saving as {output_path} would overwrite the data file. Choose another name.")


def load_data(parsed: argparse.Namespace) -> Dataset:
    """Return the data that the shared arguments in `parsed` describe: the file, after its filters."""
    # The filters are parsed first, so that an error in one is reported before a long load.
    filters, progress = [Filter.from_text(text) for text in parsed.filter], create_stderr_progress()
    types = dict(text.rpartition("=")[::2] for text in parsed.type)
    if "" in types:
        raise OptionError("Give --type a column and its type, as in zip=nominal.")
    keywords = {keyword: getattr(parsed, keyword) for keyword in _LOAD_KEYWORDS}
    if parsed.transaction == [""]:
        keywords["transaction"] = []
    try:
        data = load(parsed.file, types=types, progress=progress, **keywords)
    except AmbiguousReadingError as error:
        readings = (f"{entry.description} ({_format_flags(entry.keywords)})" for entry in error.alternatives)
        raise DataError(
            f"The data can be read as {', or as '.join(readings)}. Add one of these flags."
        ) from None
    except DataError as error:
        if not error.bad_rows:
            raise
        raise DataError(
            f"{error} With --skip-bad-rows, the file opens without {error.bad_rows:,} of its rows."
        ) from None
    for data_filter in filters:
        data = data_filter.apply_to(data, progress)
    return data
