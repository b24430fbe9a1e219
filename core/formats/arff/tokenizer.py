"""Splits one line into WEKA's tokens or, as a fallback, at commas only. Tokens keep their quotes."""

import re
from collections.abc import Iterator

QUOTES = ("'", '"')
QUOTED_PATTERN = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
"""Text in matching quotes, with backslash escapes."""
WORD_PATTERN = r"""[^\0- ,'"%{}]++"""
"""An unquoted name or value."""

# As in WEKA, a quote that is not closed ends with its line.
_OPEN_OR_CLOSED_QUOTE = r"""'(?:[^'\\\n]++|\\.)*+'?|"(?:[^"\\\n]++|\\.)*+"?"""
_TOKEN = re.compile(rf"{WORD_PATTERN}|{_OPEN_OR_CLOSED_QUOTE}|[{{}}]|%.*", re.DOTALL)
# Group 1 is a quoted or unquoted field, and group 2 is the character that ends it.
_FIELD_TEMPLATE = r"""\s*+((?:{quoted})(?=\s*+(?:[,%{bracket}]|\Z))|(?!['"])[^,%{{}}{bracket}]*+)\s*+(.?)"""
_FIELD_BY_CLOSING_BRACKET = {
    bracket: re.compile(_FIELD_TEMPLATE.format(quoted=QUOTED_PATTERN, bracket=bracket), re.DOTALL)
    for bracket in "})"
}
_QUOTED = re.compile(QUOTED_PATTERN, re.DOTALL)
_VALUE = re.compile(f"{WORD_PATTERN}|{QUOTED_PATTERN}", re.DOTALL)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", re.DOTALL)
_CONTROL_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def iter_tokens(line: str) -> Iterator[re.Match[str]]:
    """Yield a match for each token of `line`, up to any comment."""
    return (match for match in _TOKEN.finditer(line) if match[0][0] != "%")


def split_tokens(line: str) -> list[str]:
    """Return the tokens of `line`, up to any comment."""
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def is_single_value(text: str) -> bool:
    """Return True if `text` is exactly one word or one quoted string."""
    return bool(_VALUE.fullmatch(text))


def strip_comment(line: str) -> str:
    """Return `line` without its comment and surrounding whitespace."""
    if "%" in line:
        line = line[: next((match.start() for match in _TOKEN.finditer(line) if match[0][0] == "%"), None)]
    return line.strip()


def split_at_commas(line: str, closing_bracket: str = "}") -> tuple[list[str], str]:
    """Return the stripped comma-separated fields of `line`, and the text after the last one.

    Spaces and apostrophes inside a field are ordinary characters. A brace, a comment or `closing_bracket`
    ends the list.
    """
    fields, start = [], 0
    while match := _FIELD_BY_CLOSING_BRACKET[closing_bracket].match(line, start):
        fields.append(match[1].strip())
        if match[2] != ",":
            return fields, line[match.start(2) :]
        start = match.end()
    return fields, line[start:]


def unquote_token(token: str) -> str:
    """Return `token` without its quotes and escapes. An unquoted token has no escapes."""
    if not token.startswith(QUOTES):
        return token
    if "\\" not in token:
        return token[1:].removesuffix(token[0])
    return _ESCAPE.sub(_decode_escape, token[1:-1] if _QUOTED.match(token) else token[1:])


def _decode_escape(match: re.Match[str]) -> str:
    escaped = match[1]
    return chr(int(escaped, 8)) if escaped[0] in "01234567" else _CONTROL_CHARACTERS.get(escaped, escaped)
