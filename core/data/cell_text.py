"""Formats values for display, and parses and validates what the user types."""

import math
from collections import Counter, defaultdict

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import MISSING, Column
from assoclab.core.errors import DataError
from assoclab.core.java.dates import parse_date, validate_pattern


def get_missing_value(attribute: Attribute) -> float:
    """Return the stored representation of a missing value of `attribute`."""
    return MISSING if attribute.is_coded else math.nan


def format_value(column: Column, value: float) -> str:
    """Return `value` at full precision, so that parsing the text restores it. A missing value is empty."""
    decoded = column.decode_value(value)
    return repr(decoded).removesuffix(".0") if isinstance(decoded, float) else decoded or ""


def format_cell(column: Column, row: int) -> str:
    """Return the text of `column` at index `row`, or `?` if the value is missing."""
    value = column.get_value(row)
    return "?" if column.is_missing(value) else format_value(column, value)


def parse_value(attribute: Attribute, text: str, codes: defaultdict[str, int]) -> float:
    """Return the value of `text` for `attribute`, or raise DataError. Empty text and `?` are missing.

    `codes` maps the known labels or strings to their codes, and assigns a code to a new one.
    """
    if text and text in codes:
        return codes[text]
    text = text.strip()
    if text in ("", "?"):
        return get_missing_value(attribute)
    if attribute.is_coded:
        return codes[text]
    if attribute.type == "date":
        try:
            return parse_date(text, attribute.date_format)
        except ValueError as error:
            raise DataError(str(error)) from None
    try:
        if math.isfinite(number := float(text)) and "_" not in text:
            return number
    except ValueError:
        pass
    hint = " Write decimals with a point, and no thousands separator." if "," in text else ""
    raise DataError(f"'{text}' is not a number, and '{attribute.name}' is numeric.{hint}")


def validate_attribute(attribute: Attribute) -> None:
    """Raise DataError if `attribute` has a blank name, a duplicate label or an invalid date pattern."""
    if not attribute.name.strip():
        raise DataError("An attribute needs a name.")
    for label, count in Counter(attribute.labels).items():
        if count > 1:
            raise DataError(f"Two labels are both '{label}'. Each must be different.")
    try:
        validate_pattern(attribute.date_format)
    except ValueError as error:
        raise DataError(str(error)) from None
