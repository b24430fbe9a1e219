"""Converts between an expression and the list of simple conditions that a dialog shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import quote_name
from assoclab.core.errors import OptionError
from assoclab.core.filters.expressions.evaluation import PRESENCE_WORDS, BoundExpression, starts_with_iso_date
from assoclab.core.filters.expressions.syntax import Node, format_attribute_name
from assoclab.core.progress import Progress

VALUELESS_COMPARISONS = ("is present", "is absent", "is missing", "is not missing")
_NOT_CONTAINS = "does not contain"
_ORDERINGS = (">", ">=", "<", "<=")


class Condition(NamedTuple):
    attribute: Attribute
    comparison: str
    """One of `list_comparisons(attribute)`."""
    value: str = ""


def list_comparisons(attribute: Attribute) -> tuple[str, ...]:
    """Return the comparisons that suit `attribute`, the most usual one first."""
    if len(attribute.labels) == 1:
        return "is present", "is absent"
    if not attribute.is_coded:
        return *_ORDERINGS, "is", "is not", "is missing", "is not missing"
    orderings = _ORDERINGS if starts_with_iso_date(attribute.labels) else ()
    return *orderings, "is", "is not", "contains", _NOT_CONTAINS, "is missing", "is not missing"


def format_conditions(conditions: Sequence[Condition], connective: str) -> str:
    """Return the expression that joins `conditions` with `connective`, which is "and" or "or"."""
    return f" {connective} ".join(map(_format_condition, conditions)) or "true"


def parse_conditions(text: str, data: Dataset) -> tuple[list[Condition], str] | None:
    """Return the arguments of `format_conditions` for `text`, or None if it is invalid or too complex."""
    if text.strip() in ("", "true"):
        return [], "and"
    try:
        expression = BoundExpression(text, data, Progress())
        root = expression.root
        is_chain = root.kind in ("and", "or") and expression.find_attribute(root) is None
        conditions = [
            _parse_condition(expression, node, data) for node in (root.operands if is_chain else [root])
        ]
    except OptionError:
        return None
    valid = [entry for entry in conditions if entry and entry.comparison in list_comparisons(entry.attribute)]
    return (valid, root.kind if is_chain else "and") if len(valid) == len(conditions) else None


def _format_condition(condition: Condition) -> str:
    attribute, comparison, value = condition
    name = format_attribute_name(attribute.name)
    if comparison in VALUELESS_COMPARISONS:
        if "missing" in comparison and "missing" in attribute.labels:
            return f"{'not ' if 'not' in comparison else ''}ismissing({name})"
        return f"{name} {comparison}"
    is_number = attribute.type == "numeric" and re.fullmatch(r"\s*-?\d+\.?\d*\s*", value)
    literal = value.strip() if is_number else quote_name(value)
    return (
        f"not {name} contains {literal}" if comparison == _NOT_CONTAINS else f"{name} {comparison} {literal}"
    )


def _parse_condition(expression: BoundExpression, node: Node, data: Dataset) -> Condition | None:
    if (index := expression.find_attribute(node)) is not None:
        return Condition(data.attributes[index], "is present")
    if node.kind in ("group", "not"):
        condition = _parse_condition(expression, node.operands[0], data)
        if condition is None or node.kind == "group":
            return condition
        opposites = {"is": "is not", "contains": _NOT_CONTAINS, "is present": "is absent"}
        return condition._replace(comparison=opposites.get(condition.comparison, ""))
    if len(node.operands) != 2 or (index := expression.find_attribute(node.operands[0])) is None:
        return None
    attribute, right = data.attributes[index], node.operands[1]
    value = expression.get_text(right)
    if right.kind == "word" and value in PRESENCE_WORDS and value not in attribute.labels:
        return Condition(attribute, f"{node.kind} {value}")
    is_literal = attribute.is_coded or right.kind == "text" or re.fullmatch(r"-?[\d.]+", value)
    return Condition(attribute, node.kind, value) if is_literal else None
