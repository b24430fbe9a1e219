"""The options with which a user overrides what is inferred about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from assoclab.core.errors import DataError, OptionError
from assoclab.core.formats.encoding import get_codec_name

LAYOUTS = ("table", "basket", "long", "onehot")
COLUMN_TYPES = ("nominal", "numeric", "string", "date", "skip")


@dataclass(frozen=True)
class ImportOptions:
    """The keyword arguments of `load`, which documents them. A field that is None is inferred."""

    layout: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    decimal: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    transaction: Sequence[str] | None = None
    item: str | None = None
    ignore_case: bool | None = None
    encoding: str | None = None
    missing: Sequence[str] | None = None
    present: str | None = None
    item_separator: str | None = None
    fill_down: bool | None = None
    keep_returns: bool = False

    def __post_init__(self) -> None:
        check_allowed_value("layout", self.layout, LAYOUTS)
        if self.encoding is not None:
            get_codec_name(self.encoding)
        check_allowed_value("decimal", self.decimal, (".", ","))
        if not isinstance(self.types, Mapping):
            raise OptionError("Give the types by column name, as in {'zip': 'nominal'}.", "types")
        for column_type in self.types.values():
            check_allowed_value("type", column_type, COLUMN_TYPES)
        if self.delimiter is not None and not (
            isinstance(self.delimiter, str) and len(self.delimiter) == 1 and self.delimiter not in "\"'\r\n\0"
        ):
            raise OptionError("The delimiter must be one character, and not a quote.", "delimiter")
        if self.header_row is not None and not (
            isinstance(self.header_row, Integral) and self.header_row >= 0
        ):
            raise OptionError("The header row is counted from 1. Give 0 when there is none.", "header_row")
        if not isinstance(self.missing or (), Sequence) or not all(
            isinstance(word, str) for word in self.missing or ()
        ):
            raise OptionError("Give the words that mean missing as text, as in ['NA', '-99'].", "missing")
        if self.present is not None and not (isinstance(self.present, str) and self.present.strip()):
            raise OptionError("Give the word that means present as text, as in 'yes'.", "present")
        if self.item_separator is not None and not (
            isinstance(self.item_separator, str) and len(self.item_separator) <= 1
        ):
            message = "The item separator must be one character, or '' if each letter is an item."
            raise OptionError(message, "item_separator")


class Alternative(NamedTuple):
    """One of two readings that fit a file about equally well."""

    description: str
    keywords: dict[str, Any]
    """The keyword arguments of `load` that select this reading."""
    options: ImportOptions
    """The user's options, with `keywords` applied."""


class AmbiguousReadingError(DataError):
    """A file has two readings with close scores. `alternatives` has the better one first."""

    def __init__(self, alternatives: Sequence[Alternative]) -> None:
        descriptions = ", or as ".join(alternative.description for alternative in alternatives)
        arguments = " or with ".join(
            ", ".join(f"{name}={value!r}" for name, value in alternative.keywords.items())
            for alternative in alternatives
        )
        super().__init__(f"The data can be read as {descriptions}. Choose with {arguments}.")
        self.alternatives = tuple(alternatives)


def check_allowed_value(option_name: str, value: str | None, allowed_values: Sequence[str]) -> None:
    """Raise OptionError unless `value` is None or one of `allowed_values`."""
    if value is not None and value not in allowed_values:
        value_list = ", ".join(f"'{allowed_value}'" for allowed_value in allowed_values)
        raise OptionError(f"The {option_name} must be one of {value_list}, not '{value}'.", option_name)
