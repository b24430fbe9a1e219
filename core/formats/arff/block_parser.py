"""Parses the well-formed rows of a block with array operations, and passes the others to the row parser."""

import math
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, IndexArray
from assoclab.core.formats.arff.batches import DenseBatch, RowBatch, SparseBatch
from assoclab.core.formats.arff.cached_rows import CachedRowParser
from assoclab.core.formats.arff.diagnostics import ArffSyntaxError, ParseDiagnostics
from assoclab.core.formats.arff.lines import LINE_CONTINUATION, iter_numbered_lines
from assoclab.core.formats.arff.row_parser import EMPTY_FIELD_WARNING, UNQUOTED_VALUE_WARNING, RowParser
from assoclab.core.formats.arff.token_cache import INVALID_VALUE, TokenCache
from assoclab.core.formats.arff.tokenizer import is_single_value
from assoclab.core.formats.arff.values import ValueParser
from assoclab.core.formats.arff.vector_tokenizer import PaddedBlock, TokenSpans, find_token_spans
from assoclab.core.formats.arff.vector_values import parse_numbers, parse_timestamps, parse_unsigned_integers
from assoclab.core.progress import Progress

# Above this fraction of missing values, as in baskets, it is faster to parse only the other tokens.
_MOSTLY_MISSING_FRACTION = 0.7


class _TokenizedBlock(NamedTuple):
    block: PaddedBlock
    spans: TokenSpans
    weights: FloatArray
    """The weight of each line."""
    first_line_number: int


class BlockParser:
    """The `_parse_*_rows` methods take line indices within a block, and return only the valid rows."""

    def __init__(
        self, value_parser: ValueParser, diagnostics: ParseDiagnostics, progress: Progress, file_size: int
    ) -> None:
        # Freeing a 16 MB block raises glibc's dynamic mmap and trim thresholds (see mallopt(3)). Otherwise
        # each block's temporary arrays go back to the system, and the next block page-faults on them again.
        np.empty(1 << 24, np.uint8)
        attributes = value_parser.attributes
        self._value_parser = value_parser
        self._diagnostics = diagnostics
        self._attribute_count = len(attributes)
        self._is_numeric = np.array([attribute.type == "numeric" for attribute in attributes])
        date_formats = [
            attribute.date_format if attribute.type == "date" else None for attribute in attributes
        ]
        self._masks_by_date_format = {
            pattern: np.array([date_format == pattern for date_format in date_formats])
            for pattern in set(date_formats)
            if pattern is not None
        }
        self._row_parser = RowParser(value_parser, diagnostics, progress)
        self._token_cache = TokenCache(self._parse_token, progress)
        self._field_cache = TokenCache(self._parse_field, progress)
        is_nominal = all(attribute.type == "nominal" for attribute in attributes)
        self._cached_row_parser = (
            CachedRowParser(len(attributes), file_size, progress) if is_nominal else None
        )

    def parse_block(self, first_line_number: int, raw_block: bytes) -> list[RowBatch]:
        """Return the valid rows of `raw_block`, which is whole lines. Add the others to the diagnostics."""
        # The search for one byte is much faster, and usually fails.
        if b"\\" in raw_block and LINE_CONTINUATION in raw_block:
            return self._row_parser.parse_lines(iter_numbered_lines(first_line_number, raw_block))
        block = PaddedBlock.from_bytes(raw_block)
        if self._cached_row_parser:
            codes = self._cached_row_parser.parse_block(block, self._token_cache.get_table())
            if codes is not None:
                return [DenseBatch(first_line_number + np.arange(len(codes)), np.ones(len(codes)), codes)]
        spans = find_token_spans(block)
        token_counts = np.diff(spans.first_tokens)
        has_no_braces, is_sparse, has_weight = _classify_lines(block, spans)
        weights = np.ones(len(token_counts))
        if has_weight.any():
            last_tokens = spans.first_tokens[1:][has_weight] - 1
            starts = spans.starts[last_tokens]
            weights[has_weight] = parse_numbers(block, starts, spans.ends[last_tokens] - starts)
        value_counts, is_weight_valid = token_counts - has_weight, ~np.isnan(weights)
        is_dense = has_no_braces | (has_weight & ~is_sparse)
        is_dense &= (value_counts == self._attribute_count) & is_weight_valid
        is_sparse &= (value_counts % 2 == 0) & is_weight_valid
        is_pending = ~has_no_braces | (token_counts > 0)

        tokenized = _TokenizedBlock(block, spans, weights, first_line_number)
        batches: list[RowBatch] = []
        for mask, parse_rows in (
            (is_dense, self._parse_dense_rows),
            (is_sparse, self._parse_sparse_rows),
            (has_no_braces & is_pending & ~is_dense, self._parse_comma_separated_rows),
        ):
            if mask.any():
                batch = parse_rows(tokenized, np.flatnonzero(mask))
                is_pending[batch.line_numbers - first_line_number] = False
                if len(batch.line_numbers):
                    batches.append(batch)

        lines = np.flatnonzero(is_pending)
        bounds = zip(
            lines.tolist(),
            spans.line_feeds[lines].tolist(),
            spans.line_feeds[lines + 1].tolist(),
            strict=True,
        )
        return batches + self._row_parser.parse_lines(
            (first_line_number + line, block.raw[start + 1 : end].decode()) for line, start, end in bounds
        )

    def _parse_dense_rows(self, tokenized: _TokenizedBlock, lines: IndexArray) -> RowBatch:
        block, spans, weights, first_line_number = tokenized
        starts, ends = spans.starts, spans.ends
        if len(starts) != len(lines) * self._attribute_count:
            tokens = (spans.first_tokens[lines, None] + np.arange(self._attribute_count)).ravel()
            starts, ends = starts.take(tokens), ends.take(tokens)
        matrix, is_valid = self._parse_matrix(self._token_cache, block, starts, ends - starts)
        return DenseBatch(first_line_number + lines[is_valid], weights[lines[is_valid]], matrix[is_valid])

    def _parse_sparse_rows(self, tokenized: _TokenizedBlock, lines: IndexArray) -> RowBatch:
        block, spans, weights, first_line_number = tokenized
        # An entry is two tokens: an attribute index and a value.
        entry_counts = np.diff(spans.first_tokens)[lines] // 2
        entry_rows = np.arange(len(lines)).repeat(entry_counts)
        first_entries = entry_counts.cumsum() - entry_counts
        index_tokens = (spans.first_tokens[lines] - 2 * first_entries).repeat(entry_counts)
        index_tokens += 2 * np.arange(len(index_tokens))
        value_tokens, lengths = index_tokens + 1, spans.ends - spans.starts

        parsed_indices = parse_unsigned_integers(block, spans.starts[index_tokens], lengths[index_tokens])
        is_bad_entry = ~(parsed_indices < self._attribute_count)  # True for NaN.
        attribute_indices = np.where(is_bad_entry, 0, parsed_indices).astype(np.intp)
        values = self._parse_values(
            self._token_cache, block, spans.starts[value_tokens], lengths[value_tokens], attribute_indices
        )
        is_bad_entry |= values == INVALID_VALUE
        is_out_of_order = attribute_indices[1:] <= attribute_indices[:-1]
        is_bad_entry[1:] |= is_out_of_order & (entry_rows[1:] == entry_rows[:-1])

        is_valid = np.ones(len(lines), bool)
        is_valid[entry_rows[is_bad_entry]] = False
        lines, in_valid_row = lines[is_valid], is_valid[entry_rows]
        return SparseBatch(
            line_numbers=first_line_number + lines,
            weights=weights[lines],
            entry_counts=entry_counts[is_valid],
            attribute_indices=attribute_indices[in_valid_row],
            values=values[in_valid_row],
        )

    def _parse_comma_separated_rows(self, tokenized: _TokenizedBlock, lines: IndexArray) -> RowBatch:
        """Parse rows with empty fields or unquoted spaces, for which WEKA's token count is wrong."""
        block, spans, weights, first_line_number = tokenized
        separators = np.flatnonzero((block.array == ord(",")) | (block.array == ord("\n")))
        first_fields = separators.searchsorted(spans.line_feeds)
        lines = lines[np.diff(first_fields)[lines] == self._attribute_count]
        fields = (first_fields[lines, None] + np.arange(self._attribute_count)).ravel()
        starts = separators[fields] + 1
        lengths = separators[fields + 1] - starts
        matrix, is_valid = self._parse_matrix(self._field_cache, block, starts, lengths)
        nonempty_counts = np.count_nonzero(lengths.reshape(-1, self._attribute_count), axis=1)[is_valid]
        lines = lines[is_valid]
        token_counts = np.diff(spans.first_tokens)[lines]
        for warning, mask in (
            (EMPTY_FIELD_WARNING, nonempty_counts < self._attribute_count),
            (UNQUOTED_VALUE_WARNING, nonempty_counts != token_counts),
        ):
            if mask.any():
                self._diagnostics.add_warning(
                    first_line_number + int(lines[mask][0]), warning, int(mask.sum())
                )
        return DenseBatch(first_line_number + lines, weights[lines], matrix[is_valid])

    def _parse_matrix(
        self, cache: TokenCache, block: PaddedBlock, starts: IndexArray, lengths: IndexArray
    ) -> tuple[FloatArray, BoolArray | slice]:
        """Parse the tokens of complete rows. Return their matrix, and an index that selects the valid rows.

        The index is a slice if all rows are valid, so that applying it makes no copy.
        """
        attribute_count = self._attribute_count
        if np.count_nonzero(block.array == ord("?")) > _MOSTLY_MISSING_FRACTION * len(starts):
            present = np.flatnonzero((lengths != 1) | (block.array.take(starts) != ord("?")))
            values = np.full(len(starts), np.nan)
            values[present] = self._parse_values(
                cache, block, starts[present], lengths[present], present % attribute_count
            )
        else:
            attribute_indices = np.tile(np.arange(attribute_count), len(starts) // attribute_count)
            values = self._parse_values(cache, block, starts, lengths, attribute_indices)
        matrix = values.reshape(-1, attribute_count)
        is_invalid = matrix == INVALID_VALUE
        return matrix, ~is_invalid.any(axis=1) if is_invalid.any() else slice(None)

    def _parse_values(
        self,
        cache: TokenCache,
        block: PaddedBlock,
        starts: IndexArray,
        lengths: IndexArray,
        attribute_indices: IndexArray,
    ) -> FloatArray:
        """Return the value of each token. `cache` handles all but the common numbers and timestamps."""
        if not self._is_numeric.any() and not self._masks_by_date_format:
            return cache.get_values(block, starts, lengths, attribute_indices)
        if self._is_numeric.all():
            values = parse_numbers(block, starts, lengths)
        else:
            values = np.full(len(starts), np.nan)
            numeric = np.flatnonzero(self._is_numeric.take(attribute_indices))
            values[numeric] = parse_numbers(block, starts.take(numeric), lengths.take(numeric))
        for pattern, has_pattern in self._masks_by_date_format.items():
            dates = np.flatnonzero(has_pattern.take(attribute_indices))
            values[dates] = parse_timestamps(block, starts[dates], lengths[dates], pattern)
        if len(remaining := np.flatnonzero(np.isnan(values))):
            values[remaining] = cache.get_values(
                block, starts.take(remaining), lengths.take(remaining), attribute_indices.take(remaining)
            )
        return values

    def _parse_token(self, attribute_index: int, token: str) -> float:
        if not is_single_value(token) or token.isspace():
            raise ArffSyntaxError
        return self._value_parser.parse_token(attribute_index, token)

    def _parse_field(self, attribute_index: int, field: str) -> float:
        if not field:
            return math.nan
        if field.isspace() or not set(field).isdisjoint("'\"%"):
            raise ArffSyntaxError
        return self._value_parser.parse_token(attribute_index, field.strip())


def _classify_lines(block: PaddedBlock, spans: TokenSpans) -> tuple[BoolArray, BoolArray, BoolArray]:
    """Return three masks of the lines: (has no braces, is a sparse row, ends in a weight)."""
    first_braces = spans.braces.searchsorted(spans.line_feeds)
    brace_counts, first_braces = np.diff(first_braces), first_braces[:-1]
    if not len(spans.braces):
        return brace_counts == 0, brace_counts > 0, brace_counts > 0
    # A brace's code is 1 + the number of tokens before it, negated for a closing brace.
    signs = np.where(block.array[spans.braces] == ord("{"), 1, -1)
    brace_codes = (spans.starts.searchsorted(spans.braces) + 1) * signs
    before_first, after_last = spans.first_tokens[:-1] + 1, spans.first_tokens[1:] + 1
    before_last = after_last - 1

    def match_braces(*expected_codes: IndexArray) -> BoolArray:
        is_match = brace_counts == len(expected_codes)
        for index, expected in enumerate(expected_codes):
            is_match &= brace_codes.take(first_braces + index, mode="clip") == expected
        return is_match

    is_unweighted_sparse = match_braces(before_first, -after_last)  # {0 a, 1 b}
    is_weighted_sparse = match_braces(before_first, -before_last, before_last, -after_last)  # {0 a} {2}
    is_weighted_dense = match_braces(before_last, -after_last) & ~is_unweighted_sparse  # a, b, {2}
    return (
        brace_counts == 0,
        is_unweighted_sparse | is_weighted_sparse,
        is_weighted_sparse | is_weighted_dense,
    )
