"""Parses data rows one line at a time. This module has the complete row grammar, and reports all bad rows."""

import math
import re
from collections.abc import Iterable
from typing import override

import numpy as np

from assoclab.core.formats.arff.batches import DenseBatch, RowBatch, SparseBatch
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError, ParseDiagnostics, quote_for_message
from assoclab.core.formats.arff.tokenizer import QUOTES, split_at_commas, split_tokens, unquote_token
from assoclab.core.formats.arff.values import ValueParser, parse_number
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

EMPTY_FIELD_WARNING = "an empty field was read as a missing value."
UNQUOTED_VALUE_WARNING = (
    "commas alone were taken to separate the values, as one holds a space or an apostrophe."
)

_SPARSE_INDEX = re.compile(r"\+?\d{1,18}|-0", re.ASCII)
_MAX_QUOTED_TOKENS = 20


class RowParser:
    def __init__(self, value_parser: ValueParser, diagnostics: ParseDiagnostics, progress: Progress) -> None:
        self._value_parser = value_parser
        self._attribute_count = len(value_parser.attributes)
        self._diagnostics = diagnostics
        self._progress = progress

    def parse_lines(self, lines: Iterable[tuple[int, str]]) -> list[RowBatch]:
        """Return the valid rows among the (line number, line) pairs. Add the others to the diagnostics."""
        dense_rows: dict[int, list[float]] = {}
        sparse_rows: dict[int, dict[int, float]] = {}
        weights: dict[int, float] = {}
        for line_number, line in lines:
            self._progress.raise_if_cancelled()
            tokens = split_tokens(line)
            try:
                if tokens[:1] == ["{"]:
                    sparse_rows[line_number], weights[line_number] = self._parse_sparse(line_number, tokens)
                elif tokens and not line.isspace():
                    dense_rows[line_number], weights[line_number] = self._parse_dense(
                        line_number, line, tokens
                    )
            except ArffSyntaxError as error:
                self._diagnostics.add_bad_row(line_number, line, error)
        batches: list[RowBatch] = []
        if dense_rows:
            batches.append(
                DenseBatch(
                    line_numbers=np.array(list(dense_rows)),
                    weights=np.array([weights[line_number] for line_number in dense_rows]),
                    matrix=np.array(list(dense_rows.values()), float),
                )
            )
        if sparse_rows:
            rows = sparse_rows.values()
            batches.append(
                SparseBatch(
                    line_numbers=np.array(list(sparse_rows)),
                    weights=np.array([weights[line_number] for line_number in sparse_rows]),
                    entry_counts=np.array([len(row) for row in rows]),
                    attribute_indices=np.array([index for row in rows for index in row], np.intp),
                    values=np.array([value for row in rows for value in row.values()], float),
                )
            )
        return batches

    def _parse_dense(self, line_number: int, line: str, tokens: list[str]) -> tuple[list[float], float]:
        """Return (values, weight). If WEKA's `tokens` are not a valid row, split `line` at commas only."""
        value_count = next((index for index, token in enumerate(tokens) if token in ("{", "}")), len(tokens))
        try:
            weight = _parse_weight(tokens[value_count:])
            return self._parse_values(tokens[:value_count], line), weight
        except ArffSyntaxError:
            fields, remainder = split_at_commas(line)
            while len(fields) > self._attribute_count and not fields[-1]:
                fields.pop()
            # With commas and no empty field, the fields give the better error even if their count is wrong.
            is_comma_separated = len(fields) == self._attribute_count or (len(fields) > 1 and all(fields))
            if not is_comma_separated or remainder.lstrip().startswith(QUOTES):
                raise
        weight = _parse_weight(split_tokens(remainder))
        values = self._parse_values([field or "?" for field in fields], line)
        if not all(fields):
            self._diagnostics.add_warning(line_number, EMPTY_FIELD_WARNING)
        if [field for field in fields if field] != tokens[:value_count]:
            self._diagnostics.add_warning(line_number, UNQUOTED_VALUE_WARNING)
        return values, weight

    def _parse_values(self, tokens: list[str], line: str) -> list[float]:
        if len(tokens) != self._attribute_count:
            raise _ValueCountError(self._value_parser, tokens, line)
        return list(map(self._value_parser.parse_token, range(len(tokens)), tokens, strict=True))

    def _parse_sparse(self, line_number: int, tokens: list[str]) -> tuple[dict[int, float], float]:
        """Return (values by attribute index, weight) for `tokens`, which start with an opening brace."""
        if "}" not in tokens:
            raise ArffSyntaxError("a sparse row starts with { but has no closing }.")
        end = tokens.index("}")
        weight = _parse_weight(tokens[end + 1 :])
        row: dict[int, float] = {}
        for token_index in range(1, end, 2):
            index_text = unquote_token(tokens[token_index])
            if not _SPARSE_INDEX.fullmatch(index_text) or int(index_text) >= self._attribute_count:
                raise ArffSyntaxError(
                    f"a sparse row has {quote_for_message(index_text)} where it needs "
                    f"an attribute's number from 0 to {self._attribute_count - 1}."
                )
            attribute_index, value_token = int(index_text), tokens[token_index + 1]
            if attribute_index in row or value_token in ("{", "}"):
                name = quote_for_message(self._value_parser.attributes[attribute_index].name)
                problem = "two values" if attribute_index in row else "no value"
                raise ArffSyntaxError(f"a sparse row has {problem} for {name}.")
            row[attribute_index] = self._value_parser.parse_token(attribute_index, value_token)
        if list(row) != sorted(row):
            self._diagnostics.add_warning(line_number, "a sparse row's values were put in order.")
        return row, weight


class _ValueCountError(ArffSyntaxError):
    """A dense row has too few or too many values. The message is built on demand."""

    def __init__(self, value_parser: ValueParser, tokens: list[str], line: str) -> None:
        self._value_parser, self._tokens, self._line = value_parser, tokens, line

    @override
    def __str__(self) -> str:
        attributes, tokens = self._value_parser.attributes, self._tokens
        value_count, attribute_count = len(tokens), len(attributes)
        summary = (
            f"the row has {format_count(value_count, 'value')} "
            f"for {format_count(attribute_count, 'attribute')}"
        )
        if value_count < attribute_count and ";" in self._line:
            return f"{summary}. ARFF separates values with commas, not semicolons."
        value_message = ""
        try:
            for attribute_index, token in enumerate(tokens[:attribute_count]):
                self._value_parser.parse_token(attribute_index, token)
        except ArffSyntaxError as error:
            value_message = f" Also, {error}"
        if value_count < attribute_count:
            name = quote_for_message(attributes[value_count].name)
            hint = " A % starts a comment, unless it is in quotes." if "%" in self._line else ""
            return f"{summary}, so {name} has none.{hint}{value_message}"
        surplus = quote_for_message(unquote_token(tokens[attribute_count]))
        last_name = quote_for_message(attributes[-1].name)
        hint = " Decimals are written with a point, not a comma." if self._has_decimal_comma() else ""
        return f"{summary}: {surplus} is left over after {last_name}.{hint or value_message}"

    def _has_decimal_comma(self) -> bool:
        has_numeric = any(attribute.type == "numeric" for attribute in self._value_parser.attributes)
        return has_numeric and bool(re.search(r"(?:^|[,\s])-?\d++,\d++(?:[,\s]|$)", self._line))


def _parse_weight(tokens: list[str]) -> float:
    """Return the weight in `tokens`, which follow the values of a row. The default is 1."""
    if not tokens:
        return 1.0
    if len(tokens) == 3 and tokens[0] == "{" and tokens[2] == "}":
        weight = parse_number(unquote_token(tokens[1]))
        if weight is not None:
            return 1.0 if math.isnan(weight) else weight
    remainder = quote_for_message(" ".join(tokens[:_MAX_QUOTED_TOKENS]))
    raise ArffSyntaxError(f"only a weight such as {{2}} may follow a row's values, but {remainder} does.")
