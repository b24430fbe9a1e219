"""Converts one token to the value of one attribute."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override
lazy from difflib import get_close_matches

from assoclab.core.data.attribute import Attribute
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError, quote_for_message
from assoclab.core.formats.arff.tokenizer import is_single_value, unquote_token
from assoclab.core.java.dates import parse_date

# The syntax of Java's Double.valueOf.
_DECIMAL = re.compile(
    r"([+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?)[dDfF]?|([+-]?(?:NaN|Infinity))", re.ASCII
)
_HEXADECIMAL = re.compile(
    r"([+-]?0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]++)p[+-]?\d{1,3})[df]?", re.ASCII | re.IGNORECASE
)
_MAX_LISTED_LABELS = 6
_MAX_COMPARED_LABELS = 1000
_MAX_COMPARED_LENGTH = 100


@dataclass
class InvalidValueError(ArffSyntaxError):
    """`text` is not a value of `attribute`.

    The message is built on demand, because finding the nearest label is too slow for a million bad rows.
    """

    attribute: Attribute
    text: str

    @override
    def __str__(self) -> str:
        name, text = quote_for_message(self.attribute.name), quote_for_message(self.text)
        if self.text == self.attribute.name:
            return f"{text} is the attribute's name, not a value. ARFF has no row of names below @data."
        if self.attribute.type == "nominal" and self.text.startswith(("#", "//")):
            return f"{text} is not a label of {name}. A comment starts with %."
        if self.attribute.type == "nominal":
            return f"{text} is not a label of {name}. {_suggest_label(self.text, self.attribute.labels)}"
        if self.attribute.type == "date":
            pattern = self.attribute.date_format
            message = f"{text} is not a date of the form {pattern}, which {name} needs."
            if " " in self.text and " " not in pattern:
                message += " A pattern with a space is declared in quotes."
            return message
        return f"{text} is not a number, and {name} is numeric. A missing value is written as ?."


class ValueParser:
    """Parses tokens for `attributes`, and assigns codes to the values of string attributes."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = attributes
        self.codes_by_text = [
            {label: code for code, label in enumerate(attribute.labels)} for attribute in attributes
        ]
        """One mapping per attribute. That of a string attribute grows with each new text."""

    def parse_token(self, attribute_index: int, token: str) -> float:
        """Return a number, a time in milliseconds, a code, or NaN for `?`. Raise InvalidValueError."""
        if token == "?":
            return math.nan
        attribute, text = self.attributes[attribute_index], unquote_token(token)
        value: float | None
        if attribute.type == "nominal":
            value = self.codes_by_text[attribute_index].get(text)
        elif attribute.type == "numeric":
            value = parse_number(text)
        elif attribute.type == "string":
            codes = self.codes_by_text[attribute_index]
            value = codes.setdefault(text, len(codes))
        else:
            # Java ignores the text after a date. After an unquoted space, that would lose a surplus value.
            has_unquoted_space = text == token and not is_single_value(token)
            try:
                value = parse_date(text, attribute.date_format, has_unquoted_space)
            except ValueError:
                value = None
        if value is None:
            raise InvalidValueError(attribute, text)
        return value


def parse_number(text: str) -> float | None:
    """Return the value of `text` as Java's Double.valueOf parses it, or None if it is not a number."""
    if match := _DECIMAL.fullmatch(text := text.strip()):
        return float(match[1] or match[2])
    if match := _HEXADECIMAL.fullmatch(text):
        try:
            return float.fromhex(match[1])
        except OverflowError:
            return -math.inf if text[0] == "-" else math.inf
    return None


def _suggest_label(text: str, labels: Sequence[str]) -> str:
    """Return a sentence that names the one of `labels` that is most similar to `text`."""
    if not labels:
        return "It declares none."
    labels_by_key = {_make_comparison_key(label): label for label in reversed(labels[:_MAX_COMPARED_LABELS])}
    nearest = labels_by_key[get_close_matches(_make_comparison_key(text), labels_by_key, n=1, cutoff=0)[0]]
    quoted_nearest = quote_for_message(nearest)
    if nearest.casefold() == text.casefold():
        return f"Did you mean {quoted_nearest}? Capitals matter."
    if any(quote in text + nearest for quote in "‘“"):
        return f"The nearest is {quoted_nearest}. Curly quotes are text: only ' and \" enclose a label."
    label_list = ", ".join(map(quote_for_message, labels[:_MAX_LISTED_LABELS]))
    if len(labels) > _MAX_LISTED_LABELS:
        label_list += ", …"
    if len(labels) == 1:
        return f"It has only {label_list}."
    return f"The nearest is {quoted_nearest}, of {label_list}."


def _make_comparison_key(text: str) -> str:
    return text.strip().casefold()[:_MAX_COMPARED_LENGTH]
