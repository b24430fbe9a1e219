"""A document for paper, such as a lab record or a set of worksheets."""

from collections.abc import Sequence
from dataclasses import dataclass

from assoclab.core.explain.document import Block, Text


@dataclass(frozen=True)
class Listing:
    """Preformatted lines in a monospace font. One that is too long wraps with a hanging indent."""

    text: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    title: str
    width: int
    height: int


@dataclass(frozen=True)
class NumberedList:
    """Entries that are numbered from 1, each with a hanging indent."""

    entries: Sequence[Text]


@dataclass(frozen=True)
class FieldRow:
    """(label, value) pairs side by side, such as a name and a date. An empty value is a line to write on."""

    fields: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class PictureRow:
    """Pictures side by side, which share the width of the page equally."""

    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Comment:
    """One paragraph that the user wrote."""

    text: str


type PrintBlock = Block | Listing | NumberedList | FieldRow | PictureRow | Comment


@dataclass(frozen=True)
class Printout:
    title: str
    parts: Sequence[Sequence[PrintBlock]]
    """Each part starts on a new page."""
