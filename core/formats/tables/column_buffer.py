"""Accumulates cells in arrays, block by block, so that a large file never exists as one string per cell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.column import MISSING, ValueArray
from assoclab.core.formats.cell_escaping import unescape_cell
from assoclab.core.formats.tables.case_variants import log_case_variants, normalize_label
from assoclab.core.formats.tables.numbers import (
    FULL_WIDTH_TO_ASCII,
    MISSING_CELLS,
    NOT_NUMERIC,
    parse_cell_array,
    parse_numbers,
)
from assoclab.core.formats.tables.vector_tokenizer import CellArray, decode_cells, find_representatives
from assoclab.core.progress import Progress

# A column with more distinct cells is probably numeric, and then a dictionary is wasted work.
_MAX_DICTIONARY_SIZE = 2000
# Map no-break spaces, zero-width and full-width characters to what they look like.
_INVISIBLES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_LEADING_ZERO = re.compile(r"\0 *0\d+ *(?![^\0])")


def normalize_spaces(text: str) -> str:
    """Return `text` with ordinary spaces for no-break ones, and without zero-width characters."""
    return text if text.isascii() else text.translate(_INVISIBLES).strip() or text


class LabelEncoder:
    """Dictionary-encodes cells, in order of first appearance.

    `add_cells` gives a raw code to each distinct text. `build_labels` strips and merges those texts into
    labels, so that this work is done once per text and not once per cell.
    """

    def __init__(self) -> None:
        self.raw_codes_by_text: dict[str, int] = defaultdict(count().__next__)
        self._raw_code_chunks: list[ValueArray] = []

    def add_cells(self, cells: Iterable[str] | CellArray) -> None:
        if not isinstance(cells, np.ndarray):
            self._raw_code_chunks.append(self._encode_texts(cells))
            return
        representatives, representative_by_cell = find_representatives(cells)
        representative_codes = self._encode_texts(decode_cells(cells[representatives]))
        raw_codes = np.empty(len(cells), representative_codes.dtype)
        raw_codes[representatives] = representative_codes
        self._raw_code_chunks.append(raw_codes[representative_by_cell])

    def _encode_texts(self, texts: Iterable[str]) -> ValueArray:
        raw_codes = list(map(self.raw_codes_by_text.__getitem__, texts))
        # Converting a list through `bytes` is five times as fast as converting it to a wider type.
        if len(self.raw_codes_by_text) <= 256:
            return np.frombuffer(bytes(raw_codes), np.uint8)
        return np.array(raw_codes, np.int32)

    def get_raw_codes(self) -> ValueArray:
        """Return the raw code of each cell that was added."""
        return np.concatenate(self._raw_code_chunks) if self._raw_code_chunks else np.empty(0, np.int32)

    def build_labels(self, ignore_case: bool, progress: Progress) -> tuple[NDArray[np.int32], list[str]]:
        """Return the label code of each cell, which is MISSING for "" and "?", and the labels.

        Texts that look identical become one label, written as the first of them. With `ignore_case`, so do
        case variants, and the label is written as the most frequent variant.
        """
        labels: list[str] = []
        codes_by_key: dict[str, int] = {}
        codes_by_raw_code = np.full(len(self.raw_codes_by_text), MISSING, np.int32)
        for raw_code, text in enumerate(iter_cancellable(self.raw_codes_by_text, progress)):
            if (cell := text.strip()) not in MISSING_CELLS:
                label = unescape_cell(cell)
                label = label if label.isascii() else normalize_spaces(label)
                key = label if label.isascii() else normalize("NFC", label).translate(FULL_WIDTH_TO_ASCII)
                key = normalize_label(key) if ignore_case else key
                codes_by_raw_code[raw_code] = codes_by_key.setdefault(key, len(labels))
                if len(codes_by_key) > len(labels):
                    labels.append(label)
        raw_codes = self.get_raw_codes()
        if ignore_case and len(labels) < np.count_nonzero(codes_by_raw_code != MISSING):
            variants = [
                normalize_spaces(unescape_cell(text.strip()))
                for text in iter_cancellable(self.raw_codes_by_text, progress)
            ]
            log_case_variants(variants, progress, merged=True)
            # The most frequent variant of a label is assigned last.
            for raw_code in iter_cancellable(_sort_by_frequency(variants, raw_codes, progress), progress):
                if codes_by_raw_code[raw_code] != MISSING:
                    labels[codes_by_raw_code[raw_code]] = variants[raw_code]
        return codes_by_raw_code.take(raw_codes), labels


def _sort_by_frequency(variants: list[str], raw_codes: ValueArray, progress: Progress) -> NDArray[np.intp]:
    """Return indices of `variants` by ascending frequency in `raw_codes`. Among ties, the earliest is last.

    Equal `variants` came from texts that differ in whitespace. Their counts are added to the first of them.
    """
    first_indices: dict[str, int] = {}
    groups = [
        first_indices.setdefault(text, index)
        for index, text in enumerate(iter_cancellable(variants, progress))
    ]
    frequencies = np.bincount(groups, np.bincount(raw_codes))
    return np.argsort(-frequencies, kind="stable")[::-1]


class ColumnBuffer:
    """The cells of one column, whose type is unknown until the last has been added.

    Cells are dictionary-encoded until there are too many distinct ones. The rest are stored as text.
    """

    def __init__(self, ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._encoder = LabelEncoder()
        self._unencoded_chunks: list[str | CellArray] = []
        """A string holds cells joined by NUL."""

    def add_cells(self, cells: list[str] | CellArray) -> None:
        if len(self._encoder.raw_codes_by_text) > _MAX_DICTIONARY_SIZE:
            self._unencoded_chunks.append("\0".join(cells) if isinstance(cells, list) else cells)
        else:
            self._encoder.add_cells(cells)

    def get_distinct_cells(self) -> list[str]:
        """Return up to _MAX_DICTIONARY_SIZE distinct cells, stripped, in order of first appearance."""
        return [text.strip() for text in islice(self._encoder.raw_codes_by_text, _MAX_DICTIONARY_SIZE)]

    def build_labels(self, progress: Progress) -> tuple[NDArray[np.int32], list[str]]:
        """Return the label code of each cell and the labels, as `LabelEncoder.build_labels` does."""
        for cells in self._iter_unencoded_chunks(progress):
            self._encoder.add_cells(cells)
        self._unencoded_chunks = []
        return self._encoder.build_labels(self._ignore_case, progress)

    def get_texts(self, progress: Progress) -> list[str]:
        """Return the text of each cell. For distinct cells, this is much faster than `build_labels`."""
        texts = [
            *map(list(self._encoder.raw_codes_by_text).__getitem__, self._encoder.get_raw_codes().tolist())
        ]
        for cells in self._iter_unencoded_chunks(progress):
            texts += cells if isinstance(cells, list) else decode_cells(cells)
        return texts

    def find_leading_zero(self, progress: Progress) -> str | None:
        """Return the first cell that is a whole number with a leading zero, such as `007`, or None."""
        for cells in ["\0".join(self._encoder.raw_codes_by_text), *self._unencoded_chunks]:
            progress.raise_if_cancelled()
            if not isinstance(cells, str):
                first, second = cells.view(np.uint8).reshape(len(cells), -1)[:, :2].T
                is_suspect = (first == ord(" ")) | ((first == ord("0")) & (second >= ord("0")))
                cells = "\0".join(decode_cells(cells[is_suspect]))
            if match := _LEADING_ZERO.search(f"\0{cells}"):
                return match[0].strip("\0 ")
        return None

    def try_parse_numbers(self, decimal_mark: str, progress: Progress) -> NDArray[np.float64] | None:
        """Return the value of each cell, or None as soon as one is neither a number nor missing."""
        chunks = []
        for numbers in self._iter_parsed_chunks(decimal_mark, drop_units=False, progress=progress):
            if (np.abs(numbers) == NOT_NUMERIC).any():
                return None
            chunks.append(numbers)
        return self._join_parsed_chunks(chunks)

    def coerce_to_numbers(self, decimal_mark: str, progress: Progress) -> NDArray[np.float64]:
        """Return the value of each cell, ignoring units. A cell that is not a number gives NOT_NUMERIC."""
        chunks = self._iter_parsed_chunks(decimal_mark, drop_units=True, progress=progress)
        return self._join_parsed_chunks(list(chunks))

    def _iter_parsed_chunks(
        self, decimal_mark: str, drop_units: bool, progress: Progress
    ) -> Iterator[NDArray[np.float64]]:
        """Yield the values of the dictionary's texts, and then those of each unencoded chunk."""
        for cells in chain([list(self._encoder.raw_codes_by_text)], self._iter_unencoded_chunks(progress)):
            if isinstance(cells, list):
                yield parse_numbers(cells, decimal_mark, drop_units)
            else:
                yield parse_cell_array(cells, decimal_mark, drop_units)

    def _join_parsed_chunks(self, chunks: list[NDArray[np.float64]]) -> NDArray[np.float64]:
        dictionary_values, *unencoded_values = chunks
        return np.concatenate([dictionary_values.take(self._encoder.get_raw_codes()), *unencoded_values])

    def _iter_unencoded_chunks(self, progress: Progress) -> Iterator[list[str] | CellArray]:
        for chunk in self._unencoded_chunks:
            progress.raise_if_cancelled()
            yield chunk.split("\0") if isinstance(chunk, str) else chunk
