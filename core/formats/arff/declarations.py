"""Parses the text after @attribute: a name, and a type or a list of labels."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.attribute import ISO_DATE_FORMAT, Attribute
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError, quote_for_message
from assoclab.core.formats.arff.tokenizer import (
    QUOTES,
    is_single_value,
    iter_tokens,
    split_at_commas,
    strip_comment,
    unquote_token,
)
from assoclab.core.java.dates import validate_pattern
from assoclab.core.progress import Progress

UNQUOTED_NAME_WARNING = "an unquoted name with a space or an apostrophe was read as one name."
UNQUOTED_LABELS_WARNING = (
    "commas alone were taken to separate the labels, as some hold a space or an apostrophe."
)

_NUMERIC_TYPES = ("numeric", "integer", "real")
_TYPES = (*_NUMERIC_TYPES, "string", "date", "relational")
_TYPE_KEYWORD = re.compile(rf"(?<=\s)(?:{'|'.join(_TYPES)})(?=[\s\[(;]|\Z)", re.IGNORECASE)
_TRAILING_NOMINAL_KEYWORD = re.compile(r"(?<=\S)\s++(?:nominal|categorical)\Z", re.IGNORECASE)
_WEIGHT_OR_RANGE = re.compile(r"\{[-+.,\s]*+\d[-+.,\deE\s]*+\}")
_WEIGHT = re.compile(r"\{\s*(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*\}")
_TYPE_HINT = "Use numeric, string, date, or labels in braces such as {yes, no}."


class IncompleteDeclarationError(ArffSyntaxError):
    """The declaration lacks its type or its `closing_bracket`, which may be on a later line."""

    def __init__(self, message: str, closing_bracket: str = "") -> None:
        super().__init__(message)
        self.closing_bracket = closing_bracket


@dataclass(frozen=True)
class Declaration:
    attribute: Attribute
    warnings: tuple[str, ...] = ()
    comma_labels: tuple[str, ...] = ()
    """The labels if only commas separate them; empty if that makes no difference. The data rows decide."""

    def with_warning(self, warning: str) -> Self:
        return replace(self, warnings=(*self.warnings, warning))


def parse_declaration(text: str, progress: Progress) -> Declaration:
    """Parse `text` by WEKA's grammar or, where that fails, leniently. Raise ArffSyntaxError if both fail."""
    text = text.lstrip(" \t,")
    tokens = iter_tokens(text)
    name_match, type_match = next(tokens, None), next(tokens, None)
    if not name_match or name_match[0] in ("{", "}"):
        raise ArffSyntaxError("an attribute has no name.")
    name = unquote_token(name_match[0])
    if type_match and type_match[0] == "{":
        return _parse_nominal(name, text[type_match.start() :], progress)
    if not type_match or (type_name := unquote_token(type_match[0]).lower()) not in _TYPES:
        return _parse_leniently(text, name_match.end() if text.startswith(QUOTES) else 1, name, progress)
    try:
        return _parse_type(name, type_name, text[type_match.end() :])
    except ArffSyntaxError as error:
        # The type keyword may be part of the name, as in: @attribute order date {early, late}
        try:
            return _parse_leniently(text, type_match.end(), name, progress)
        except ArffSyntaxError:
            raise error from None


def _parse_leniently(text: str, start: int, first_word: str, progress: Progress) -> Declaration:
    """Search `text` from offset `start` for the labels or the type, and take all before them as the name."""
    text, warning = strip_comment(text), ""
    if (offset := text.find("{", start)) > 0:
        name, keyword_count = _TRAILING_NOMINAL_KEYWORD.subn("", text[:offset].strip())
        declaration = _parse_nominal(unquote_token(name), text[offset:], progress)
        if keyword_count:
            warning = "the word before the labels was taken for their type."
    elif type_matches := list(_TYPE_KEYWORD.finditer(text, start)):
        type_match = type_matches[-1]
        name = text[: type_match.start()].strip()
        declaration = _parse_type(unquote_token(name), type_match[0].lower(), text[type_match.end() :])
        if is_single_value(name):
            warning = "the type was parted from the text after it, as if a space stood between them."
    elif (offset := text.find("(", start)) > 0 and (text.endswith(")") or ")" not in text):
        name = text[:offset].strip()
        declaration = _parse_nominal(unquote_token(name), text[offset:], progress)
        warning = "labels in round brackets were read as if in braces."
    else:
        raise _make_type_error(first_word, text)
    if not is_single_value(name):
        if name.startswith(QUOTES):
            raise _make_type_error(first_word, name)
        declaration = declaration.with_warning(UNQUOTED_NAME_WARNING)
    return declaration.with_warning(warning) if warning else declaration


def _make_type_error(name: str, text: str) -> ArffSyntaxError:
    """Return the error for the declaration `text`, whose type is unknown or missing."""
    if second_token := next(islice(iter_tokens(text), 1, None), None):
        type_text = quote_for_message(text[second_token.start() :])
        return ArffSyntaxError(f"{quote_for_message(name)} has the unknown type {type_text}. {_TYPE_HINT}")
    return IncompleteDeclarationError(f"{quote_for_message(name)} has no type. {_TYPE_HINT}")


def _parse_type(name: str, type_name: str, remainder: str) -> Declaration:
    """Return a numeric, string or date declaration. `remainder` is the text after `type_name`."""
    if type_name == "relational":
        raise ArffSyntaxError(
            f"{quote_for_message(name)} is a relational attribute, a table in a cell, which cannot be mined."
        )
    next_token = next(iter_tokens(remainder), None)
    if next_token and next_token[0] == "{" and not _WEIGHT_OR_RANGE.match(remainder, next_token.start()):
        raise ArffSyntaxError(f"{quote_for_message(name)} has both the type {type_name} and labels.")
    if type_name != "date":
        weight = _parse_weight(remainder)
        return Declaration(
            Attribute(name, "numeric" if type_name in _NUMERIC_TYPES else "string", weight=weight)
        )
    if not next_token or next_token[0] == "{":
        return Declaration(Attribute(name, "date", weight=_parse_weight(remainder)))
    try:
        validate_pattern(pattern := unquote_token(next_token[0]))
    except ValueError as error:
        raise ArffSyntaxError(f"{quote_for_message(name)} is a date with a bad pattern. {error}") from None
    weight = _parse_weight(remainder[next_token.end() :])
    return Declaration(Attribute(name, "date", date_format=pattern or ISO_DATE_FORMAT, weight=weight))


def _parse_weight(text: str) -> float:
    """Return the attribute weight, such as {0.5}, with which `text` starts. The default is 1."""
    return float(match[1]) if (match := _WEIGHT.match(text.lstrip(" \t,"))) else 1


def _parse_nominal(name: str, text: str, progress: Progress) -> Declaration:
    """Parse the label list `text`, which starts with its opening bracket.

    The list is split both into WEKA's tokens and at commas only. WEKA's labels are preferred, unless their
    list is not closed or has a duplicate.
    """
    closing_bracket, text = "}" if text[0] == "{" else ")", text[1:]
    braced_text = text[:-1] + "}" if closing_bracket == ")" and text.endswith(")") else text
    tokens = list(_iter_label_tokens(braced_text, progress))
    labels = (
        tuple(map(unquote_token, iter_cancellable(tokens[:-1], progress))) if tokens[-1:] == ["}"] else None
    )
    # If every separator is a comma, or a comma and a space, the second split would give the same labels.
    splits_agree = (
        labels is not None
        and ",".join(tokens[:-1]) + "}" == braced_text.replace(", ", ",")
        and "\u00a0" not in text
    )
    comma_labels = labels if splits_agree else _split_labels_at_commas(text, closing_bracket)
    weight = 1 if "{" not in text else _parse_weight(split_at_commas(text, closing_bracket)[1][1:])
    if labels is not None and _find_duplicate(labels, progress) is None:
        if not comma_labels or comma_labels == labels or _find_duplicate(comma_labels, progress) is not None:
            comma_labels = ()
        return Declaration(Attribute(name, "nominal", labels, weight=weight), comma_labels=comma_labels)
    if (labels := comma_labels or labels) is None:
        message = f"the labels of {quote_for_message(name)} have no closing {closing_bracket}."
        if "%" in text:
            message += " A % starts a comment: put a label that holds one in quotes."
        elif tokens[-1:] == ["{"]:
            message += " Put a label that holds a brace in quotes."
        elif closing_bracket in text:
            message += " A quote is left open."
        raise IncompleteDeclarationError(message, closing_bracket)
    if (duplicate := _find_duplicate(labels, progress)) is not None:
        raise ArffSyntaxError(
            f"{quote_for_message(name)} declares the label {quote_for_message(duplicate)} twice."
        )
    return Declaration(Attribute(name, "nominal", labels, weight=weight), (UNQUOTED_LABELS_WARNING,))


def _iter_label_tokens(text: str, progress: Progress) -> Iterator[str]:
    """Yield the tokens of `text`, up to and including the first brace."""
    for match in iter_tokens(text):
        progress.raise_if_cancelled()
        yield match[0]
        if match[0] in ("{", "}"):
            return


def _split_labels_at_commas(text: str, closing_bracket: str) -> tuple[str, ...] | None:
    """Return the comma-separated labels of `text`, or None if `closing_bracket` does not follow them."""
    fields, remainder = split_at_commas(text, closing_bracket)
    if not remainder.startswith(closing_bracket):
        return None
    return tuple(unquote_token(field) for field in fields if field)


def _find_duplicate(labels: tuple[str, ...], progress: Progress) -> str | None:
    counts = Counter(iter_cancellable(labels, progress))
    return None if len(counts) == len(labels) else next(label for label in labels if counts[label] > 1)
