"""Splits a cell that holds a whole basket: `milk, tea`, `{milk, tea}`, `['milk', 'tea']` or `ABD`."""

import re

from assoclab.core.formats.tables.numbers import MISSING_CELLS, is_number

NO_SEPARATOR = "\t"
"""An item separator that leaves cells whole, because names have no tabs."""

_SEPARATORS = ",;|、，+/\n"
_OPENING = re.compile(r"(?:c|set|frozenset|list|tuple)?([\[{(<⟨])")
_MAX_BRACKET_DEPTH = 3
_CLOSING_BRACKETS = dict(zip("[{(<⟨", "]})>⟩", strict=True))
_QUOTED_ITEM = re.compile(r"""u?'((?:[^'\\]|\\.)*)'|"([^"]*)"|‘([^’]*)’|“([^”]*)”""")
_EMPTY_SETS = ("∅", "Ø", "set()")


def _strip_brackets(cell: str) -> str:
    """Return `cell` without the pairs of brackets, and the call such as `frozenset(...)`, that enclose it."""
    for _ in range(_MAX_BRACKET_DEPTH):
        if not (opening := _OPENING.match(cell)):
            break
        text, closing_bracket = cell.rstrip(",;."), _CLOSING_BRACKETS[opening[1]]
        inner = text[opening.end() : -1]
        # In `(a) tea, jam (b)`, the first bracket closes before the end.
        if text[-1] != closing_bracket or inner.find(closing_bracket) < inner.find(opening[1]):
            break
        cell = inner.strip()
    return cell


def has_brackets(cell: str) -> bool:
    return _strip_brackets(cell) != cell


def split_item_list(cell: str, separator: str) -> list[str]:
    """Return the items between the `separator`s in `cell`. If `separator` is "", each letter is an item."""
    return [*filter(None, map(str.strip, split_unstripped_items(cell, separator)))]


def split_unstripped_items(cell: str, separator: str) -> list[str]:
    """Return the items as `split_item_list` does, but with their padding and with empty items."""
    cell = cell.strip()
    if cell[-1:] in "]})>⟩,;.":
        cell = _strip_brackets(cell)
    if cell in _EMPTY_SETS:
        return []
    if cell[:1] in "'\"‘“u" and not _QUOTED_ITEM.sub("", cell).strip(f", {separator}"):
        return ["".join(groups).replace("\\'", "'") for groups in _QUOTED_ITEM.findall(cell)]
    return cell.split(separator) if separator else list(cell)


def infer_item_separator(cells: list[str]) -> str | None:
    """Return what most likely separates items in `cells`, "" if their letters may be items, or else None."""
    distinct_cells = set(cells).difference(MISSING_CELLS)
    if all(map(is_number, distinct_cells)):
        return None
    texts = list(map(_strip_brackets, distinct_cells))
    present = set("".join(texts)).intersection(_SEPARATORS) | {","}
    counts = {mark: sum(mark in text for text in texts) for mark in _SEPARATORS if mark in present}
    # In `tea, green;jam`, the comma is part of a name.
    separator = max(counts, key=lambda separator: counts[separator] * (1 if separator in ",+/" else 2))
    if 5 * counts[separator] >= len(texts):
        return separator
    if 4 * sum(" " in text for text in texts) > len(texts):
        return " "
    is_letters = all(text.isascii() and text.isalpha() for text in filter(None, texts))
    is_joined = all(map(str.isupper, filter(None, texts))) or all(
        sorted(text) == list(text) for text in texts
    )
    return "" if is_letters and is_joined and max(map(len, texts)) > 1 else None
