"""A question with a numeric answer, and the checking of what a student types for it."""

import enum
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

_NUMBER = r"(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})"
_ANSWER_PATTERN = re.compile(rf"({_NUMBER})\s*(?:(%)|/\s*({_NUMBER}))?")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=[0-9])[,\s](?=[0-9]{3}(?![0-9]))")
_MIN_DECIMALS = 2
# Two decimals are too few for a small value: 0.01 does not stand for 0.006.
_MAX_RELATIVE_ERROR = Fraction(1, 10)


class Grade(enum.Enum):
    CORRECT = enum.auto()
    CLOSE = enum.auto()
    INCORRECT = enum.auto()
    UNREADABLE = enum.auto()


class Feedback(NamedTuple):
    grade: Grade
    text: str
    """It never contains the expected value."""


class Mistake(NamedTuple):
    """The `value` that a known mistake leads to, and the sentences that name the mistake."""

    value: Fraction | int
    text: str


class TypedNumber(NamedTuple):
    value: Fraction
    decimal_count: int | None
    """The number of decimals of `value` that were typed: 3 for "20.8%". None for a fraction."""

    def matches_value(self, expected: Fraction | int) -> bool:
        """Return whether this is `expected`, exactly or correctly rounded to enough decimals."""
        error = abs(self.value - expected)
        if self.decimal_count is None or self.decimal_count < _MIN_DECIMALS:
            return not error
        return error <= min(Fraction(1, 2 * 10**self.decimal_count), expected * _MAX_RELATIVE_ERROR)

    def is_near(self, expected: Fraction | int) -> bool:
        """Return whether this has decimals, and differs from `expected` by less than 1 in the last."""
        return bool(self.decimal_count and abs(self.value - expected) * 10**self.decimal_count < 1)


@dataclass(frozen=True)
class Question:
    prompt: str
    expected: Fraction | int
    """An int is a count. A Fraction is a ratio, which may be rounded."""
    working: str
    """How the answer is found, including the answer."""
    mistakes: Sequence[Mistake] = ()
    """The first that matches an incorrect answer is reported."""

    def check_answer(self, text: str) -> Feedback:
        """Return the feedback on the answer `text`."""
        is_count = isinstance(self.expected, int)
        number = parse_answer(text, is_count=is_count)
        if number is None:
            form = "a whole number" if is_count else "a fraction, a decimal or a percentage"
            return Feedback(Grade.UNREADABLE, f"Type {form}.")
        if number.value == self.expected or (not is_count and number.matches_value(self.expected)):
            return Feedback(Grade.CORRECT, "Right.")
        if mistake := next(
            (mistake for mistake in self.mistakes if number.matches_value(mistake.value)), None
        ):
            return Feedback(Grade.INCORRECT, mistake.text)
        if is_count:
            hint = "" if number.value.denominator == 1 else " This is a count, so it is a whole number."
            return Feedback(Grade.INCORRECT, f"Not right yet.{hint}")
        if number.is_near(self.expected):
            return Feedback(Grade.CLOSE, "Close. Give more decimals, and round the last one.")
        if (percentage := parse_answer(f"{text}%")) and percentage.matches_value(self.expected):
            return Feedback(Grade.CLOSE, "If that is a percentage, add the % sign.")
        return Feedback(Grade.INCORRECT, "Not right yet.")


def parse_answer(text: str, *, is_count: bool = False) -> TypedNumber | None:
    """Return the number in `text`, such as "5/6", "0.83", "0,83" or "83%", or None if there is none.

    A comma before three digits separates thousands in a count or a fraction. Any other is a decimal point.
    """
    text = unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/").strip()
    if is_count or ("/" in text and "0," not in (part.strip()[:2] for part in text.split("/"))):
        text = _THOUSANDS_SEPARATOR.sub("", text)
    if not (match := _ANSWER_PATTERN.fullmatch(text.replace(",", "."))):
        return None
    numerator, percent_sign, denominator = match.groups()
    if denominator:
        divisor = Fraction(denominator)
        return TypedNumber(Fraction(numerator) / divisor, None) if divisor else None
    exponent = 2 if percent_sign else 0
    return TypedNumber(Fraction(numerator) / 10**exponent, len(numerator.partition(".")[2]) + exponent)
