"""Evaluates an expression on all rows of a data set at once."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.boolean_labels import FALSE_LABELS
from assoclab.core.data.column import Column, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import describe_unknown_name
from assoclab.core.errors import OptionError
from assoclab.core.filters.expressions.syntax import COMPARISONS, INDEX_PATTERN, Node, parse_expression
from assoclab.core.java.dates import parse_date
from assoclab.core.progress import Progress

_ORDERINGS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "is": np.equal}
_FUNCTION_NAMES = ("abs", "sqrt", "log", "exp", "sin", "cos", "tan", "rint", "floor", "ceil")
_ARITHMETIC: dict[tuple[str, int], np.ufunc] = {
    ("+", 1): np.positive,
    ("-", 1): np.negative,
    ("+", 2): np.add,
    ("-", 2): np.subtract,
    ("*", 2): np.multiply,
    ("/", 2): np.divide,
    ("^", 2): np.power,
    ("pow", 2): np.power,
    **{(name, 1): getattr(np, name) for name in _FUNCTION_NAMES},
}
"""The function for each operator or function name, and number of operands."""
PRESENCE_WORDS = ("present", "absent", "missing")
"""These words follow `is` without quotes. A label of the same name takes precedence."""


class BoundExpression:
    """The expression `text`, with its names resolved in `data`. Its methods raise OptionError."""

    def __init__(self, text: str, data: Dataset, progress: Progress, class_index: int | None = None) -> None:
        self.root = parse_expression(text)
        self._text, self._data, self._progress = text, data, progress
        self._class_index = len(data.columns) - 1 if class_index is None else class_index

    def compute_mask(self) -> ValueArray:
        """Return whether each row meets the expression."""
        return np.broadcast_to(self._test_condition(self.root), len(self._data))

    def replace_references(self, format_reference: Callable[[int], str]) -> str:
        """Return the text with each reference to an attribute replaced by `format_reference(index)`."""
        parts, offset = [], 0
        for node, index in self._iter_references(self.root):
            parts += [self._text[offset : node.start], format_reference(index)]
            offset = node.end
        return "".join(parts) + self._text[offset:]

    def find_attribute(self, node: Node) -> int | None:
        """Return the index of the attribute that `node` refers to, or None if it is something else."""
        if node.kind == "word" and (match := INDEX_PATTERN.fullmatch(node.value)):
            if match[1] and not 1 <= int(match[1]) <= len(self._data.columns):
                raise OptionError(f"There is no {node.value}: the last is ATT{len(self._data.columns)}.")
            return int(match[1]) - 1 if match[1] else self._class_index
        if node.kind in ("number", "text"):
            return None
        # What parses as an operation may be a name, such as `hours-per-week`.
        return self._data.indices_by_name.get(self.get_text(node))

    def get_text(self, node: Node) -> str:
        """Return `node` read as a label or a name."""
        return self._text[node.start : node.end] if node.operands else node.value

    def _iter_references(self, node: Node) -> Iterator[tuple[Node, int]]:
        if (index := self.find_attribute(node)) is not None:
            yield node, index
            return
        operands = node.operands
        if node.kind in COMPARISONS and self._compares_with_text(node):
            operands = operands[:1]
        for operand in operands:
            yield from self._iter_references(operand)

    def _find_column(self, node: Node) -> Column | None:
        if node.kind == "group":
            return self._find_column(node.operands[0])
        return None if (index := self.find_attribute(node)) is None else self._data.columns[index]

    def _require_column(self, node: Node) -> Column:
        if (column := self._find_column(node)) is None:
            raise OptionError(
                describe_unknown_name(self.get_text(node), self._data.indices_by_name, "attribute")
            )
        return column

    def _compares_with_text(self, node: Node) -> bool:
        """Return whether the right side of the comparison `node` is a label or one of PRESENCE_WORDS."""
        column, right = self._find_column(node.operands[0]), node.operands[1]
        return bool(column and column.attribute.is_coded) or (
            right.kind == "word" and right.value in PRESENCE_WORDS
        )

    def _test_condition(self, node: Node) -> Any:
        self._progress.raise_if_cancelled()
        if column := self._find_column(node):
            return self._test_presence(column)
        match node.kind:
            case "group":
                return self._test_condition(node.operands[0])
            case "not":
                return np.logical_not(self._test_condition(node.operands[0]))
            case "and" | "or":
                combine, mask = np.logical_and if node.kind == "and" else np.logical_or, node.kind == "and"
                for operand in node.operands:
                    mask = combine(mask, self._test_condition(operand))
                return mask
            case "word" if node.value.lower() in ("true", "false"):
                return node.value.lower() == "true"
            case "call" if node.value == "ismissing" and len(node.operands) == 1:
                column = self._require_column(node.operands[0])
                return column.is_missing(column.to_array())
            case "is not":
                return np.logical_not(self._compare_operands("is", node))
            case operator if operator in COMPARISONS:
                return self._compare_operands(operator, node)
            case "number" | "text":
                raise OptionError(
                    f"{node.value} is a value, not a condition. For an item, write [{node.value}]."
                )
        return self._test_presence(self._require_column(node))

    def _test_presence(self, column: Column) -> ValueArray:
        """Return which rows have the item `column`: a value that is not missing, zero or a word for no."""
        if column.attribute.is_coded:
            is_item = len(column.texts) == 1
            return self._test_labels(column, lambda label: is_item or label.lower() not in FALSE_LABELS)
        return np.abs(column.to_array()) > 0

    def _test_labels(self, column: Column, predicate: Callable[[str], object]) -> ValueArray:
        matches = [bool(predicate(label)) for label in iter_cancellable(column.texts, self._progress)]
        # The extra element at the end is for MISSING, which is -1.
        return np.array([*matches, False])[column.to_array()]

    def _compare_operands(self, operator: str, node: Node) -> Any:
        left, right = node.operands
        if operator in _ORDERINGS and not self._compares_with_text(node):
            return _ORDERINGS[operator](self._compute_number(left, right), self._compute_number(right, left))
        column, text = self._require_column(left), self.get_text(right)
        name = column.attribute.name
        if operator == "is":
            if text in column.texts:
                return column.to_array() == column.texts.index(text)
            if right.kind != "word" or text not in PRESENCE_WORDS:
                raise OptionError(describe_unknown_name(text, column.texts, f"label of {name}"))
            if text == "missing":
                return column.is_missing(column.to_array())
            return self._test_presence(column) == (text == "present")
        if operator in _ORDERINGS and starts_with_iso_date(column.texts):
            compare, bound = _ORDERINGS[operator], _parse_iso_instant(text)
            return self._test_labels(column, lambda label: compare(_parse_iso_instant(label), bound))
        if operator in _ORDERINGS or not column.attribute.is_coded:
            hint = " If it holds numbers or dates, set its column type when you open the file."
            raise OptionError(
                f"'{name}' is {column.attribute.type}, so '{operator}' does not apply to it."
                + (hint if column.attribute.is_coded else "")
            )
        if operator == "contains":
            return self._test_labels(column, lambda label: text.casefold() in label.casefold())
        try:
            return self._test_labels(column, re.compile(text).fullmatch)
        except re.PatternError as error:
            raise OptionError(f"'{text}' is not a regular expression: {error.msg}.") from None

    def _compute_number(self, node: Node, other_side: Node | None = None) -> Any:
        """Return the value of `node` for each row. It is a date if `other_side` is a date attribute."""
        if column := self._find_column(node):
            if column.attribute.is_coded:
                raise OptionError(f"'{column.attribute.name}' is {column.attribute.type}, not a number.")
            return column.to_array()
        other_column = self._find_column(other_side) if other_side else None
        if other_column and other_column.attribute.type == "date":
            text = self.get_text(node)
            # Without this, 2011-03-01 would be a subtraction, and 2011 a number of milliseconds.
            if node.kind == "text" or re.fullmatch(r"\d{4}|\d+([-/])\d+(\1\d+)?", text):
                return parse_instant(text, other_column)
        if node.kind == "group":
            return self._compute_number(node.operands[0])
        if node.kind in ("number", "text"):
            try:
                return np.float64(node.value)
            except ValueError:
                self._require_column(other_side or node)
                raise OptionError(f"'{node.value}' is not a number.") from None
        if function := _ARITHMETIC.get((node.value or node.kind, len(node.operands))):
            return function(*map(self._compute_number, node.operands))
        return self._require_column(node).to_array()


def parse_instant(text: str, column: Column) -> float:
    """Return the epoch milliseconds of `text`, which has the date format of `column` or that of ISO 8601."""
    try:
        return parse_date(text, column.attribute.date_format, full_match=True)
    except ValueError:
        return _parse_iso_instant(text)


def starts_with_iso_date(labels: Sequence[str]) -> bool:
    """Return whether the first of `labels` starts with an ISO 8601 date, such as 2024-03-31."""
    return bool(labels and re.match(r"\d{4}-\d\d-\d\d", labels[0]))


def _parse_iso_instant(text: str) -> float:
    """Return the epoch milliseconds of the ISO 8601 `text`. The default time zone is UTC."""
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        raise OptionError(f"'{text}' is not a date. Write it as in 2024-03-31.") from None
    return instant.replace(tzinfo=instant.tzinfo or UTC).timestamp() * 1000
