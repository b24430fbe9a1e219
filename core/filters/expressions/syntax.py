"""Parses an expression into a tree, by precedence climbing. It needs no data."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from assoclab.core.errors import OptionError
from assoclab.core.option_syntax import DASHES

_WORD = rf"[^\s()<>=!+\-*/^,'‘“\"\[\]&|{DASHES}][^\s()<>=!+\-*/^,\[\]&|]*"
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOKEN_PATTERN = re.compile(
    r"(?P<text>'(?:[^']|'')*+'|\"[^\"]*\"|[‘“][^’”]*[’”])"
    r"|(?P<name>\[(?:[^\]]|\]\])*+\])"
    rf"|(?P<number>{_NUMBER}(?![\w.]))"
    rf"|(?P<word>{_WORD})"
    rf"|(?P<symbol><=|>=|!=|<>|==|&&|\|\||[-()<>=!+*/^,&|{DASHES}])"
    r"|(?P<invalid>\S)"
)
_SYNONYMS = {"=": "is", "==": "is", "!=": "is not", "<>": "is not", "!": "not"}
_SYNONYMS |= {"&": "and", "&&": "and", "|": "or", "||": "or"} | dict.fromkeys(DASHES, "-")
COMPARISONS = ("is", "is not", "<", "<=", ">", ">=", "contains", "regexp")
_NOT_PRECEDENCE, _SIGN_PRECEDENCE = 3, 7
_PRECEDENCES = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "^": 8}
_MAX_DEPTH = 100
INDEX_PATTERN = re.compile(r"ATT(\d{1,10})|CLASS")
"""How WEKA refers to an attribute."""


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    """"text", "number", "word", "name" (in brackets), "call", "group" (in parentheses), or an operator."""
    start: int
    end: int
    """`start` and `end` are the offsets of this node in the expression."""
    value: str = ""
    """The text of a leaf without its quotes, or the name of a called function."""
    operands: tuple[Node, ...] = ()


class _Token(NamedTuple):
    kind: str
    start: int
    end: int


def parse_expression(text: str) -> Node:
    """Return the tree of `text`. Raise OptionError for a syntax error."""
    parser = _Parser(text)
    root = parser.parse_operation(0, 0)
    parser.expect_token("end")
    return root


def has_names(node: Node) -> bool:
    """Return whether the tree `node` has a word that may be an attribute's name, other than WEKA's ATT1."""
    if node.kind == "name" or (node.kind == "word" and not INDEX_PATTERN.fullmatch(node.value)):
        return True
    return any(map(has_names, node.operands))


def format_attribute_name(name: str) -> str:
    """Return `name` as an expression refers to it: in brackets, unless it is a plain word."""
    is_word = name.isidentifier() and name.lower() not in (*_PRECEDENCES, "not", "true", "false")
    return name if is_word and not INDEX_PATTERN.fullmatch(name) else f"[{name.replace(']', ']]')}]"


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        tokens = [*map(_make_token, _TOKEN_PATTERN.finditer(text)), _Token("end", len(text), len(text))]
        self._stack = tokens[::-1]

    def expect_token(self, *kinds: str) -> _Token:
        """Consume and return the next token. Raise OptionError unless it is of one of `kinds`."""
        if (token := self._stack[-1]).kind in kinds:
            return self._stack.pop()
        if token.kind == "end":
            raise OptionError("It ends too soon: a name, a value or a closing parenthesis is missing.")
        raise OptionError(
            f"It cannot be read from here on: {self._text[token.start :][:40]} "
            "(a label goes in 'quotes', and an attribute's name in [brackets])."
        )

    def parse_operation(self, min_precedence: int, depth: int) -> Node:
        """Parse an operand and the following operators whose precedence is above `min_precedence`."""
        left = self._parse_operand(depth)
        while (precedence := _PRECEDENCES.get(operator := self._stack[-1].kind, 0)) > min_precedence:
            self._stack.pop()
            if operator == "is" and self._stack[-1].kind == "not":
                operator = f"is {self._stack.pop().kind}"
            # A chain of `and` or `or` is one node, so that its length does not count as depth.
            is_chain = operator == left.kind and operator in ("and", "or")
            depth += not is_chain
            right = self.parse_operation(precedence - (operator == "^"), depth)
            operands = left.operands if is_chain else (left,)
            left = Node(operator, left.start, right.end, operands=(*operands, right))
        return left

    def _parse_operand(self, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise OptionError(f"It is nested more than {_MAX_DEPTH} levels deep.")
        kind, start, end = self.expect_token("not", "-", "+", "(", "text", "name", "number", "word")
        source = self._text[start:end]
        if kind in ("not", "-", "+"):
            operand = self.parse_operation(_NOT_PRECEDENCE if kind == "not" else _SIGN_PRECEDENCE, depth + 1)
            return Node(kind, start, operand.end, operands=(operand,))
        if kind == "(":
            operand = self.parse_operation(0, depth + 1)
            return Node("group", start, self.expect_token(")").end, operands=(operand,))
        if kind in ("text", "name"):
            return Node(kind, start, end, source[1:-1].replace(source[-1] * 2, source[-1]))
        if kind == "word" and self._stack[-1].kind == "(":
            operands: list[Node] = []
            while (separator := self.expect_token(*((",", ")") if operands else ("(",)))).kind != ")":
                operands.append(self.parse_operation(0, depth + 1))
            return Node("call", start, separator.end, source.lower(), tuple(operands))
        # Adjacent words are one name or label, such as `whole milk`.
        while self._stack[-1].kind in ("word", "number"):
            kind, end = "word", self._stack.pop().end
        return Node(kind, start, end, self._text[start:end])


def _make_token(match: re.Match[str]) -> _Token:
    """Return the token for `match`. The kind of an operator or a punctuation mark is its standard text."""
    kind, text = str(match.lastgroup), match[0].lower()
    if kind == "symbol" or (kind == "word" and text in (*_PRECEDENCES, "not")):
        kind = _SYNONYMS.get(text, text)
    return _Token(kind, *match.span())
