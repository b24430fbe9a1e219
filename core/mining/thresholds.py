"""Exact thresholds: the rational number that a user typed, and its conversions to counts and floats."""

import math
import re
from fractions import Fraction

# The lengths are bounded, because `Fraction("1e999999999")` would compute that power of ten.
_NUMBER_PATTERN = re.compile(
    r"\d{1,30}/\d{1,30}|(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d{1,2})?", re.IGNORECASE
)
_MAX_RECOVERED_DENOMINATOR = 10**7


def parse_fraction(text: str) -> Fraction:
    """Return the exact value of `text`, such as "0.2", "20%" or "2/9". Raise ValueError if malformed."""
    number = re.sub(r"\s*/\s*", "/", text.strip().removesuffix("%").strip())
    if not _NUMBER_PATTERN.fullmatch(number) or re.search(r"/0+$", number):
        raise ValueError(f"text must be a non-negative decimal, percentage or fraction, got {text!r}.")
    return Fraction(number) / (100 if "%" in text else 1)


def recover_fraction(value: float) -> Fraction:
    """Return the number that the finite float `value` stands for: 7/10 for 0.7, and 5/9 for 5 / 9."""
    decimal = Fraction(repr(float(value)))
    simple = decimal.limit_denominator(_MAX_RECOVERED_DENOMINATOR)
    return simple if float(simple) == value else decimal


def format_threshold(value: float) -> str:
    """Return text whose `parse_fraction` is `recover_fraction(value)`. It is never a bare whole number."""
    text = repr(float(value))
    return (
        text
        if not math.isfinite(value) or Fraction(text) == recover_fraction(value)
        else str(recover_fraction(value))
    )


def compute_min_count(support: Fraction, row_count: int) -> int:
    """Return the fewest rows, at least 1, that make up the fraction `support` of `row_count` rows."""
    return max(1, math.ceil(support * row_count))


def compute_float_threshold(minimum: Fraction, max_denominator: int) -> float:
    """Return a float `t` such that `a / b >= t` exactly if a/b >= `minimum`, for `b` <= `max_denominator`.

    Division is correctly rounded, and so monotonic. Only a quotient just below `minimum` that rounds to the
    same float needs `t` to be one step higher.
    """
    nearest, threshold = minimum.limit_denominator(max_denominator), float(minimum)
    return (
        math.nextafter(threshold, math.inf)
        if nearest < minimum and float(nearest) == threshold
        else threshold
    )


def format_percentage(value: Fraction) -> str:
    """Return `value` exactly: as "12.5%" if a short decimal can, and otherwise as "2/9"."""
    text = f"{float(100 * value):.10g}"
    return f"{text}%" if Fraction(text) == 100 * value else str(value)
