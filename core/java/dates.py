"""Dates as Java's SimpleDateFormat parses and formats them, in English and in UTC.

Each function raises ValueError, with a message for the user, for an invalid pattern or date.
"""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_NAMES = {"M": _MONTHS.split(), "E": _DAYS.split(), "a": ["AM", "PM"], "G": ["AD"]}
_ZONE_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"IST": 5.5, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}
_ZONE = rf"(?:GMT)?[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONE_HOURS)}"
_PATTERN_PART = re.compile(r"'((?:[^']|'')*+)'|([A-Za-z])\2*|([^A-Za-z']+|')")

_FIELD_GETTERS: dict[str, Callable[[datetime], int]] = {
    "y": lambda time: time.year,
    # Java's week-based year, which is nearly always a mistake for the year.
    "Y": lambda time: time.year,
    "M": lambda time: time.month,
    "d": lambda time: time.day,
    "D": lambda time: time.timetuple().tm_yday,
    "w": lambda time: _get_week_number(time, time.timetuple().tm_yday),
    "W": lambda time: _get_week_number(time, time.day),
    "F": lambda time: (time.day + 6) // 7,
    "u": lambda time: time.isoweekday(),
    "E": lambda time: time.isoweekday(),
    "G": lambda time: 1,
    "a": lambda time: time.hour // 12 + 1,
    "H": lambda time: time.hour,
    "k": lambda time: time.hour or 24,
    "K": lambda time: time.hour % 12,
    "h": lambda time: time.hour % 12 or 12,
    "m": lambda time: time.minute,
    "s": lambda time: time.second,
    "S": lambda time: time.microsecond // 1000,
}
_FIXED_WIDTH_FIELDS = ("yyyy", "MM", "dd", "HH", "mm", "ss", "SSS")
_UTC_TEXTS = {"z": "UTC", "Z": "+0000", "X": "Z"}


@dataclass(frozen=True)
class _Field:
    """A run of one pattern letter, such as `yyyy`."""

    letter: str
    width: int

    @functools.cached_property
    def names(self) -> Sequence[str]:
        """The names of the values 1, 2, 3..., or empty for a numeric field."""
        return () if self.letter == "M" and self.width < 3 else _NAMES.get(self.letter, ())

    def format_value(self, time: datetime) -> str:
        if self.letter in _UTC_TEXTS:
            return _UTC_TEXTS[self.letter]
        number = _FIELD_GETTERS[self.letter](time)
        if self.names:
            return self.names[number - 1][: 3 if self.width < 4 else None]
        return str(number % 100 if self.letter in "yY" and self.width == 2 else number).zfill(self.width)

    def build_regex(self, following: _Field | str) -> str:
        """Return a regular expression for this field. `following` is the next part of the pattern."""
        if self.letter in _UTC_TEXTS:
            return _ZONE
        if self.names:
            return "|".join([*self.names, *(name[:3] for name in self.names)])
        precedes_number = isinstance(following, _Field) and not (
            following.names or following.letter in _UTC_TEXTS
        )
        return rf"\d{{1,{self.width}}}+" if precedes_number else r"\d++"

    def parse_value(self, text: str) -> int:
        if self.letter in _UTC_TEXTS:
            return _parse_zone_offset(text.upper())
        if self.names:
            return [name[:3].lower() for name in self.names].index(text[:3].lower()) + 1
        if self.letter in "yY" and self.width <= 2 and len(text) == 2:
            min_year = datetime.now().year - 80
            return min_year + (int(text) - min_year) % 100
        return int(text)


def validate_pattern(pattern: str) -> None:
    _parse_pattern(pattern)


def format_date(milliseconds: float, pattern: str) -> str:
    try:
        time = _EPOCH + int(milliseconds) * _MILLISECOND
    except OverflowError:
        raise ValueError("A date must lie in the years 1 to 9999.") from None
    return "".join(
        [part if isinstance(part, str) else part.format_value(time) for part in _parse_pattern(pattern)]
    )


def parse_date(text: str, pattern: str, full_match: bool = False) -> float:
    """Return the milliseconds since 1970 of `text`. As in WEKA, a date such as 31 February is rejected.

    Text after the date is ignored, as in Java, unless `full_match` is set.
    """
    regex, fields = _compile_pattern(pattern)
    try:
        if match := (regex.fullmatch if full_match else regex.match)(text):
            return _to_milliseconds(
                {
                    field.letter: field.parse_value(field_text)
                    for field, field_text in zip(fields, match.groups(), strict=True)
                }
            )
    except ValueError, OverflowError:
        pass
    raise ValueError(f"'{text}' is not a date of the form {pattern}.")


def get_fixed_layout(pattern: str) -> tuple[str, dict[str, tuple[int, int]]]:
    """Return a template of `pattern` with 0 for each digit, and the (offset, width) of each pattern letter.

    Both are empty unless `pattern` has only fixed-width numeric fields and ASCII literals without digits.
    """
    template, fields = "", {}
    for part in _parse_pattern(pattern):
        if isinstance(part, str):
            if not re.fullmatch(r"[ -/:-~]+", part):
                return "", {}
            template += part
        elif part.letter * part.width in _FIXED_WIDTH_FIELDS and part.letter not in fields:
            fields[part.letter] = len(template), part.width
            template += "0" * part.width
        else:
            return "", {}
    return template, fields


@functools.lru_cache(256)
def _parse_pattern(pattern: str) -> tuple[_Field | str, ...]:
    """Return the fields and the literal texts of `pattern`, in order."""
    parts: list[_Field | str] = []
    for match in _PATTERN_PART.finditer(pattern):
        quoted, letter, literal = match.groups()
        if literal == "'":
            raise ValueError(f"A quote in the date pattern {pattern} is never closed.")
        if letter and letter not in (*_FIELD_GETTERS, *_UTC_TEXTS, "L"):
            raise ValueError(f"The letter {letter} means nothing in the date pattern {pattern}.")
        if letter:
            parts.append(_Field(letter.replace("L", "M"), len(match[0])))
        else:
            parts.append(literal or quoted.replace("''", "'") or "'")
    return tuple(parts)


@functools.lru_cache(256)
def _compile_pattern(pattern: str) -> tuple[re.Pattern[str], list[_Field]]:
    """Return a regular expression for `pattern`, and the field of each of its groups."""
    parts = _parse_pattern(pattern)
    regex_parts = [
        re.escape(part) if isinstance(part, str) else rf"[ \t]*+((?>{part.build_regex(following)}))"
        for part, following in zip(parts, (*parts, "")[1:], strict=True)
    ]
    fields = [part for part in parts if isinstance(part, _Field)]
    return re.compile("".join(regex_parts), re.IGNORECASE | re.ASCII), fields


def _to_milliseconds(values: dict[str, int]) -> float:
    """Return the milliseconds since 1970 for `values`, which are keyed by pattern letter."""
    get = values.get
    day = datetime(get("y", get("Y", 1970)), get("M", 1), get("d", 1))
    if "d" not in values:
        day = _resolve_day(day, values)
    hour = get("H", get("k", get("K", get("h", 0)) % 12 + 12 * (get("a", 1) - 1)) % 24)
    time = day.replace(hour=hour, minute=get("m", 0), second=get("s", 0), microsecond=1000 * get("S", 0))
    if any(_FIELD_GETTERS[letter](time) != values[letter] for letter in values.keys() & "hkKaEu"):
        raise ValueError(f"values has fields that contradict each other: {values}")
    time -= timedelta(minutes=get("z", get("Z", get("X", 0))))
    return (time - _EPOCH) / _MILLISECOND


def _resolve_day(first_day: datetime, values: dict[str, int]) -> datetime:
    """Return the day that `values` gives by day of year, or by week and weekday, counted from `first_day`."""
    weekday = values.get("E", values.get("u", 7)) % 7
    if "D" in values:
        return first_day.replace(month=1) + timedelta(values["D"] - 1)
    if "w" in values or "W" in values:
        first_day = first_day.replace(month=1) if "w" in values else first_day
        return first_day + timedelta(
            weekday - first_day.isoweekday() % 7, weeks=values.get("w", values.get("W", 1)) - 1
        )
    if values.keys() & "EuF":
        return first_day + timedelta((weekday - first_day.isoweekday()) % 7, weeks=values.get("F", 1) - 1)
    return first_day


def _get_week_number(time: datetime, day: int) -> int:
    """Return the week of `time`, which is day number `day` of a month or year. Weeks start on Sunday."""
    return (day + 5 - time.isoweekday() % 7) // 7 + 1


def _parse_zone_offset(text: str) -> int:
    """Return the offset from UTC in minutes, for a zone name or a text such as `+05:30`."""
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", text):
        return int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
    return int(60 * _ZONE_HOURS[text])
