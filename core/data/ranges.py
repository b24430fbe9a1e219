"""WEKA's range syntax, such as `first-3,5,last`, extended with names. Ranges count from 1, indices from 0.

A part that reads as a WEKA range is one. Any other part is a name. Single quotes make a name of any text,
such as `'22423'` or `'salt, coarse'`; a quote inside them is doubled.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple
lazy import difflib

from assoclab.core.errors import OptionError
from assoclab.core.option_syntax import DASHES

_BOUND = r"\s*(first|last|[0-9]{1,10})\s*"
_INTERVAL_PATTERN = re.compile(f"{_BOUND}(?:[-{DASHES}]{_BOUND})?", re.IGNORECASE)
_PART_PATTERN = re.compile(r"\s*(?:'((?:[^']|'')*+)'|‘([^’]*)’)\s*(?:,|$)|([^,]+)")
# difflib takes about 10 microseconds for each name.
_MAX_NAMES_TO_COMPARE = 20_000
_MAX_NAME_LENGTH = 200


class _Part(NamedTuple):
    """One comma-separated part of a range."""

    text: str
    bounds: tuple[str, str] | None
    """The two ends of an interval, or None for a name."""
    is_quoted: bool = False


def normalize_range(text: str) -> str:
    """Return `text` with its intervals as WEKA prints them. Raise OptionError for a number below 1."""
    return ",".join(
        quote_name(part.text)
        if part.is_quoted
        else part.text
        if part.bounds is None
        else _format_interval(part)
        for part in _split_range(text)
    )


def has_names(text: str) -> bool:
    return any(part.bounds is None for part in _split_range(text))


def parse_range(text: str, names: Sequence[str], noun: str = "attribute") -> list[int]:
    """Return the distinct indices into `names` that `text` selects, in the order of `text`.

    Raise OptionError for an unknown name or number. Its message calls each of `names` a `noun`.
    """
    parts = _split_range(text)
    intervals = [part for part in parts if part.bounds]
    if len(intervals) == len(parts) and all(_is_within(part, len(names)) for part in intervals):
        index_by_name = {}
    else:
        index_by_name = {name: index for index, name in enumerate(names)}
    if len(intervals) < len(parts) > 1 and text in index_by_name:
        return [index_by_name[text]]
    # Numbers are taken for names only if none of them can be an index, so that the two are never mixed.
    are_numbers_names = all(
        part.text in index_by_name and not _is_within(part, len(names)) for part in intervals
    )
    indices: dict[int, None] = {}
    for part in parts:
        if part.bounds and not are_numbers_names:
            low, high = sorted(_resolve_bound(bound, names) for bound in part.bounds)
            indices.update(dict.fromkeys(range(max(low - 1, 0), min(high, len(names)))))
        else:
            indices.update(dict.fromkeys(_resolve_name(part, index_by_name, noun)))
    return list(indices)


def format_range(indices: Iterable[int]) -> str:
    """Return the distinct `indices`, in their order, as WEKA's Remove button writes them: `1-2,5`."""
    parts = []
    for _, run in groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
        first, *rest = (index + 1 for _, index in run)
        parts.append(f"{first}-{rest[-1]}" if rest else str(first))
    return ",".join(parts)


def format_names(indices: Iterable[int], names: Sequence[str]) -> str:
    """Return a range that selects `indices` by their `names`, each in quotes if it needs them."""
    all_names = set(names)

    def format_name(name: str) -> str:
        # The labels that Discretize makes have quotes of their own.
        is_self_quoted = bool(re.fullmatch("'[^']+'", name)) and name[1:-1] not in all_names
        is_bare = name == name.strip() != "" and not re.search("^['‘]|,", name)
        return (
            name
            if is_self_quoted or (is_bare and not _INTERVAL_PATTERN.fullmatch(name))
            else quote_name(name)
        )

    return ",".join(format_name(names[index]) for index in indices)


def quote_name(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def describe_unknown_name(name: str, names: Iterable[str], noun: str) -> str:
    """Return a message that no `noun` is called `name`, with the nearest of `names` if one is near."""
    folded_name = name.casefold()[:_MAX_NAME_LENGTH]
    names_by_folded = {candidate.casefold(): candidate for candidate in names}
    nearest = [folded_name] if folded_name in names_by_folded else []
    nearest = nearest or difflib.get_close_matches(
        folded_name, list(names_by_folded)[:_MAX_NAMES_TO_COMPARE], n=1
    )
    nearest = nearest or sorted((folded for folded in names_by_folded if folded_name in folded), key=len)
    advice = f" Did you mean '{names_by_folded[nearest[0]]}'?" if nearest else ""
    return f"There is no {noun} named '{name[:_MAX_NAME_LENGTH]}'.{advice}"


def _split_range(text: str) -> list[_Part]:
    parts = []
    for match in _PART_PATTERN.finditer(text):
        if match[3] is None:
            parts.append(_Part((match[1] or match[2] or "").replace("''", "'"), None, is_quoted=True))
        elif interval := _INTERVAL_PATTERN.fullmatch(part_text := match[3].strip()):
            if any(bound and not bound.strip("0") for bound in interval.groups()):
                raise OptionError(
                    f"'{part_text}' is not a range. Count from 1, as in first-3,5,last, "
                    "or put a name in single quotes."
                )
            parts.append(_Part(part_text, (interval[1].lower(), (interval[2] or interval[1]).lower())))
        elif part_text:
            parts.append(_Part(part_text, None))
    return parts


def _format_interval(part: _Part) -> str:
    return re.sub(f"[{DASHES}]", "-", "".join(part.text.lower().split()))


def _is_within(part: _Part, count: int) -> bool:
    return all(not bound.isdigit() or int(bound) <= count for bound in part.bounds or ())


def _resolve_bound(bound: str, names: Sequence[str]) -> int:
    """Return the number, counted from 1, that `bound` stands for."""
    if bound in ("first", "last"):
        return 1 if bound == "first" else len(names)
    if int(bound) > len(names):
        advice = f" For the name, write '{bound}' in single quotes." if bound in names else ""
        raise OptionError(f"There is no number {int(bound)}: the last is {len(names)}.{advice}")
    return int(bound)


def _resolve_name(part: _Part, index_by_name: dict[str, int], noun: str) -> Sequence[int]:
    """Return the index of the name in `part`, or the indices of an interval such as `age-income`."""
    for name in (part.text, f"'{part.text}'"):
        if name in index_by_name:
            return [index_by_name[name]]
    if not part.is_quoted:
        bounds = {"first": 0, "last": len(index_by_name) - 1} | index_by_name
        for hyphen in re.finditer(f"[-{DASHES}]", part.text[: 2 * _MAX_NAME_LENGTH]):
            ends = part.text[: hyphen.start()].strip(), part.text[hyphen.end() :].strip()
            if all(end in bounds for end in ends):
                low, high = sorted(bounds[end] for end in ends)
                return range(low, high + 1)
    raise OptionError(describe_unknown_name(part.text, index_by_name, noun))
