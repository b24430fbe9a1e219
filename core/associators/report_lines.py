"""Formats long lists of rules and itemsets with array operations.

A line is a sequence of fields. Each distinct text of a field is formatted once, and then only copied.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.associators.report import ReportChunk, Section
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Itemsets

METRIC_ABBREVIATIONS = dict(zip(Metric, ("conf", "lift", "lev", "conv"), strict=True))
# The first batch is small, for callers that show only the start. The others take some milliseconds each.
_ENTRIES_IN_FIRST_BATCH = 999
_ENTRIES_PER_BATCH = 12_000
_DECIMALS_BY_HUNDREDTHS = [f".{number:02}".rstrip("0").rstrip(".") for number in range(100)]


class TextField(NamedTuple):
    """A field whose text in line `i` is `texts[text_indices[i]]`."""

    texts: Sequence[str]
    text_indices: NDArray[Any]


class ItemListField(NamedTuple):
    """A field whose text in line `i` is the `names` of the items in `lists[i]`, joined by `separator`."""

    names: Sequence[str]
    lists: ItemLists
    separator: str


def iter_batches(indices: range) -> Iterator[tuple[range, slice]]:
    """Split `indices` into the batches that each make one chunk. Yield each as a range and as a slice."""
    start, batch_size = indices.start, _ENTRIES_IN_FIRST_BATCH
    while start < indices.stop:
        stop = min(indices.stop, start + batch_size)
        yield range(start, stop), slice(start, stop)
        start, batch_size = stop, _ENTRIES_PER_BATCH


def iter_itemset_chunks(
    itemsets: Itemsets, indices: range, names: Sequence[str] | None = None, separator: str = " "
) -> Iterator[ReportChunk]:
    """Yield one line for each of the `itemsets` at `indices`: its items, then its count.

    The items are joined by `separator`. Their `names` default to WEKA's.
    """
    for batch_indices, batch_slice in iter_batches(indices):
        batch = itemsets.take(batch_slice)
        text = join_fields(
            ItemListField(names or itemsets.items.names, batch.members, separator),
            format_integers(batch.counts, " ", "\n"),
        )
        yield ReportChunk(text, Section.ITEMSETS, batch_indices)


def format_integers(values: NDArray[Any], prefix: str = "", suffix: str = "") -> TextField:
    distinct, text_indices = _find_distinct(values)
    return TextField([f"{prefix}{value}{suffix}" for value in distinct], text_indices)


def format_decimals(values: NDArray[np.float64], prefix: str = "", suffix: str = "") -> TextField:
    """Return `values` with at most two decimals, exactly as `format_decimal` prints each."""
    scaled = np.abs(values) * 100
    hundredths = np.floor(scaled + 0.5).astype(np.int64)
    # The multiplication can round across a half, so values near one are formatted with exact arithmetic.
    near_half = np.flatnonzero(np.abs(scaled - hundredths) > 0.499)
    near_half_values, inverse = np.unique(np.abs(values[near_half]), return_inverse=True)
    exact = np.array(
        [round(float(format_decimal(value)) * 100) for value in near_half_values.tolist()], np.int64
    )
    hundredths[near_half] = exact[inverse]
    # The lowest bit of a key is the sign, because a small negative value prints as -0.
    keys, text_indices = _find_distinct(2 * hundredths + (values < 0))
    signs = prefix, f"{prefix}-"
    texts = [f"{signs[key & 1]}{key // 200}{_DECIMALS_BY_HUNDREDTHS[key // 2 % 100]}{suffix}" for key in keys]
    return TextField(texts, text_indices)


def format_rule_numbers(indices: range, max_number: int, suffix: str) -> list[TextField]:
    """Return the 1-based numbers of `indices`, right-aligned as WEKA does for numbers up to `max_number`.

    A long run of numbers is split into two fields, the thousands and the rest, so that texts repeat.
    """
    # Not log10: WEKA's quotient is just under 3 for 1000.
    width = int(math.log(max_number) / math.log(10) + 1)
    first, count = indices.start + 1, len(indices)
    numbers = np.arange(first, first + count)
    if count <= 1000 or first < 1000:
        return [TextField([f"{number:{width}}{suffix}" for number in numbers.tolist()], numbers - first)]
    thousands = range(first // 1000, (first + count) // 1000 + 1)
    return [
        TextField([f"{number:{max(1, width - 3)}}" for number in thousands], numbers // 1000 - thousands[0]),
        TextField([f"{number:03}{suffix}" for number in range(1000)], numbers % 1000),
    ]


def join_fields(*fields: TextField | ItemListField) -> str:
    """Return the text of all lines. The fields themselves supply the separators and line ends."""
    # A token is one text of a TextField or one item of an ItemListField.
    token_counts: list[NDArray[np.int64] | int] = [
        field.lists.sizes if isinstance(field, ItemListField) else 1 for field in fields
    ]
    line_count = len(fields[0].lists if isinstance(fields[0], ItemListField) else fields[0].text_indices)
    tokens_per_line = np.zeros(line_count, np.int64)
    for token_count in token_counts:
        tokens_per_line += token_count
    next_offsets = tokens_per_line.cumsum() - tokens_per_line
    tokens = np.empty(tokens_per_line.sum(), np.intp)
    texts: list[str] = []
    for field, token_count in zip(fields, token_counts, strict=True):
        if isinstance(field, TextField):
            tokens[next_offsets] = field.text_indices + len(texts)
            texts += field.texts
        else:
            # Each item has two texts: its bare name, for the start of a list, and one with the separator.
            list_starts = field.lists.starts[:-1]
            used_items, text_indices = _find_distinct(field.lists.flat)
            text_indices += len(texts) + len(used_items)
            text_indices[list_starts] -= len(used_items)
            offsets = (next_offsets - list_starts).repeat(token_count) + np.arange(len(text_indices))
            tokens[offsets] = text_indices
            texts += [prefix + field.names[item] for prefix in ("", field.separator) for item in used_items]
        next_offsets += token_count
    return "".join(np.array(texts, object).take(tokens).tolist())


def _find_distinct(values: NDArray[Any]) -> tuple[list[int], NDArray[np.intp]]:
    """Return `np.unique(values, return_inverse=True)`, without a sort if the range of `values` is small."""
    minimum = int(values.min())
    range_size = int(values.max()) - minimum + 1
    if range_size > 8 * len(values) + 1000:
        distinct, inverse = np.unique(values, return_inverse=True)
        return distinct.tolist(), inverse
    offsets, ranks = values.astype(np.intp) - minimum, np.zeros(range_size, np.intp)
    ranks[offsets] = 1
    used_offsets = ranks.nonzero()[0]
    ranks[used_offsets] = np.arange(len(used_offsets))
    return (used_offsets + minimum).tolist(), ranks.take(offsets)
