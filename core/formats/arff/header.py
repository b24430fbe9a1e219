"""Parses the header of an ARFF file: everything up to @data."""

import re
from dataclasses import dataclass

from assoclab.core.data.attribute import Attribute
from assoclab.core.errors import DataError
from assoclab.core.formats.arff.declarations import (
    UNQUOTED_NAME_WARNING,
    Declaration,
    IncompleteDeclarationError,
    parse_declaration,
)
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError, ParseDiagnostics, quote_for_message
from assoclab.core.formats.arff.lines import LineReader
from assoclab.core.formats.arff.tokenizer import (
    QUOTED_PATTERN,
    QUOTES,
    WORD_PATTERN,
    iter_tokens,
    split_tokens,
    strip_comment,
    unquote_token,
)
from assoclab.core.formats.streams import reject_unsupported_format
from assoclab.core.progress import Progress

_MAX_TITLE_LINES = 200
# A nominal declaration on one line, whose labels have no quotes.
_SIMPLE_NOMINAL = re.compile(
    rf"@(?i:attribute)[ \t]++(?P<name>{WORD_PATTERN}|{QUOTED_PATTERN})[ \t]*+"
    r"""(?P<labels>\{[^{}%'"]*+\})[ \t]*+"""
)
_NOT_ARFF_MESSAGE = (
    "The file has no @relation or @attribute line, so it is not ARFF. If it is a table, end its name in .csv."
)


@dataclass(frozen=True)
class Header:
    relation: str
    declarations: dict[int, Declaration]
    """Keyed by line number, in file order."""


def parse_header(
    lines: LineReader, default_relation: str, diagnostics: ParseDiagnostics, progress: Progress
) -> Header:
    """Consume `lines` up to the first data row, and return the header. Raise DataError if it is invalid.

    `default_relation` is used if the file does not name its relation.
    """
    relation: str | None = None
    declarations: dict[int, Declaration] = {}
    line_numbers_by_name: dict[str, int] = {}
    # A basket file declares the same labels for thousands of items, so each list is parsed only once.
    label_cache: dict[str, tuple[str, ...]] = {}
    title_line_count = 0
    for line_number, line in lines:
        if line_number == 1:
            reject_unsupported_format(line)
        simple_match = _SIMPLE_NOMINAL.fullmatch(line)
        if (
            simple_match
            and (labels := label_cache.get(simple_match["labels"])) is not None
            and (name := unquote_token(simple_match["name"])) not in line_numbers_by_name
        ):
            declarations[line_number] = Declaration(Attribute(name, "nominal", labels))
            line_numbers_by_name[name] = line_number
            continue
        keyword, remainder = _split_keyword(line)
        if keyword and "\u00a0" in keyword:
            # Text pasted from a web page or a PDF has them.
            diagnostics.add_warning(line_number, "no-break spaces were read as spaces.")
            keyword, remainder = _split_keyword(line.replace("\u00a0", " "))
        try:
            if keyword == "@relation" and relation is None and not declarations:
                relation = _parse_relation(line_number, remainder, default_relation, diagnostics)
            elif keyword in ("@attribute", "@attributes"):
                if keyword == "@attributes":
                    diagnostics.add_warning(line_number, "@attributes was read as @attribute.")
                declarations[line_number] = declaration = _read_declaration(remainder, lines, progress)
                name = declaration.attribute.name
                if (first_line_number := line_numbers_by_name.setdefault(name, line_number)) != line_number:
                    raise ArffSyntaxError(
                        f"the attribute {quote_for_message(name)} was already declared "
                        f"on line {first_line_number}."
                    )
                if simple_match and not declaration.warnings and not declaration.comma_labels:
                    label_cache[simple_match["labels"]] = declaration.attribute.labels
                for warning in declaration.warnings:
                    diagnostics.add_warning(line_number, warning)
            elif keyword == "@data":
                if not declarations:
                    raise ArffSyntaxError("no @attribute is declared before @data.")
                lines.push_back(line_number, remainder)
                if relation is None:
                    warning = "with no @relation line, the file's name was used."
                    diagnostics.add_warning(min(declarations), warning)
                return Header(default_relation if relation is None else relation, declarations)
            elif keyword is not None and (relation is not None or declarations):
                raise _make_unexpected_line_error(line)
            elif keyword is not None:
                diagnostics.add_warning(line_number, "the text above @relation was left out.")
                title_line_count += 1
                if title_line_count > _MAX_TITLE_LINES:
                    break
        except ArffSyntaxError as error:
            raise error.to_data_error(line_number, line) from None
    if relation is None and not declarations:
        raise DataError(_NOT_ARFF_MESSAGE if title_line_count else "The file has no data.")
    raise DataError("The file ends before its @data line.")


def _split_keyword(line: str) -> tuple[str | None, str]:
    """Return the first token of `line` in lower case, or None if it has none, and the text after it."""
    match = next(iter_tokens(line), None)
    return (unquote_token(match[0]).lower(), line[match.end() :]) if match else (None, "")


def _parse_relation(line_number: int, text: str, default_relation: str, diagnostics: ParseDiagnostics) -> str:
    tokens = split_tokens(text)
    if len(tokens) == 1:
        return unquote_token(tokens[0])
    if not tokens:
        diagnostics.add_warning(line_number, "the relation has no name, so the file's name was used.")
        return default_relation
    diagnostics.add_warning(line_number, UNQUOTED_NAME_WARNING)
    return " ".join(map(unquote_token, tokens)) if tokens[0].startswith(QUOTES) else strip_comment(text)


def _read_declaration(text: str, lines: LineReader, progress: Progress) -> Declaration:
    """Parse the declaration that starts with `text`, and consume further `lines` if it is incomplete."""
    try:
        return parse_declaration(text, progress)
    except IncompleteDeclarationError as error:
        parts, closing_bracket = [strip_comment(text)], error.closing_bracket
        for _, line in lines:
            part = strip_comment(line)
            if part.startswith("@"):
                break
            parts.append(part)
            closing_bracket = closing_bracket or {"{": "}", "(": ")"}.get(part[:1], "")
            if part and (_has_closing_brace(part) if closing_bracket == "}" else closing_bracket in part):
                declaration = parse_declaration(" ".join(parts), progress)
                return declaration.with_warning("a declaration that goes on over several lines was joined.")
        raise


def _has_closing_brace(text: str) -> bool:
    return text.endswith("}") or "}" in (match[0] for match in iter_tokens(text))


def _make_unexpected_line_error(line: str) -> ArffSyntaxError:
    message = f"expected @attribute or @data, but found {quote_for_message(strip_comment(line))}."
    if "," in line and set(line).isdisjoint("@{"):
        message += " If the rows start here, put @data above."
    return ArffSyntaxError(message)
