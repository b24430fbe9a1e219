"""Formats counts, durations and lists for use in sentences."""

import math
import re
from collections.abc import Sequence

_DIGITS_PATTERN = re.compile(r"0*([0-9]+)")
_POWERS_OF_THOUSAND = {2: "million", 3: "billion", 4: "trillion"}
_SECONDS_BY_UNIT = {"day": 86_400, "hour": 3600, "minute": 60}


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural: "1 rule", "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_duration(seconds: float) -> str:
    """Return `seconds` as "4 ms" or, from one second up, as "1.25 s"."""
    milliseconds = max(1, round(seconds * 1000))
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{seconds:,.2f} s"


def format_rough_count(count: float) -> str:
    """Return `count`, at least 1, to two digits: "about 1,200", "about 4.5 billion", "about 10^17"."""
    rounded = float(f"{count:.2g}")
    power = int(math.log10(rounded)) // 3
    if power in _POWERS_OF_THOUSAND:
        return f"about {rounded / 1000**power:g} {_POWERS_OF_THOUSAND[power]}"
    return f"about {rounded:,.0f}" if power < 2 else f"about 10^{math.log10(count):.0f}"


def format_rough_duration(seconds: float) -> str:
    """Return `seconds`, which may be infinite, as "about 40 seconds", "about 3 hours" or "over a month"."""
    if seconds > 31 * _SECONDS_BY_UNIT["day"]:
        return "over a month"
    unit, length = next((entry for entry in _SECONDS_BY_UNIT.items() if seconds >= entry[1]), ("second", 1))
    count = max(1, round(seconds / length))
    return f"about {format_count(count if count < 10 else 5 * round(count / 5), unit)}"


def format_list(parts: Sequence[str]) -> str:
    """Return `parts` joined as "a", "a and b" or "a, b and c"."""
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def make_natural_key(text: str) -> tuple[str, str]:
    """Return a sort key that ignores case and compares runs of digits as numbers: "I2" precedes "I10"."""
    return _DIGITS_PATTERN.sub(_prefix_length, text.casefold()), text


def _prefix_length(match: re.Match[str]) -> str:
    """Return the digits in `match` after their number, so that text order is numeric order."""
    return f"0{chr(min(len(match[1]), 0xD000))}{match[1]}"
