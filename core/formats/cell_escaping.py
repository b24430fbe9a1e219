"""Escapes the text of a CSV cell, so that it is not read as a spreadsheet formula or a missing value."""

import re

_NEEDS_ESCAPE = re.compile(r"'*(?:[\t\r]|\s*(?:[=@]|[+-].)|\?\Z)", re.DOTALL)
_SIGNED_NUMBER = re.compile(r"[+-](?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


def escape_cell(text: str) -> str:
    """Return `text` with a leading apostrophe if it is `?` or starts like a formula, as `=1+1` does.

    Spreadsheets may trim a cell, so spaces before the formula do not count.
    Signed numbers and a lone sign are harmless, and are returned unchanged.
    """
    return (
        "'" + text if _NEEDS_ESCAPE.match(text) and not _SIGNED_NUMBER.fullmatch(text.lstrip(" ")) else text
    )


def unescape_cell(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_cell` added, if any."""
    return cell[1:] if cell.startswith("'") and escape_cell(cell[1:]) == cell else cell
