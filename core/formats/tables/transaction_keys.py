"""Works with the ids of the long layout, for a sample and for a whole file alike."""

from collections.abc import Mapping, Sequence

import numpy as np

from assoclab.core.data.column import RowIndices
from assoclab.core.data.item_columns import renumber_keys
from assoclab.core.formats.tables.inference.column_names import has_role
from assoclab.core.formats.tables.inference.shapes import DAY_PATTERN

type EncodedColumn = tuple[RowIndices, list[str]]
"""The code of each cell, and the text of each code."""

# In a sample of a shuffled file, the rows of a transaction seldom occur together.
_MIN_PARTIAL_ROWS = 1000


def encode_cells(cells: Sequence[str]) -> EncodedColumn:
    codes_by_text = {text: code for code, text in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(codes_by_text.__getitem__, cells), np.intp, len(cells)), list(codes_by_text)


def find_run_starts(keys: RowIndices) -> RowIndices:
    """Return the indices at which `keys` differs from its previous element, and 0."""
    return np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))


def combine_keys(keys: RowIndices, codes: RowIndices) -> RowIndices:
    """Return a number for each distinct pair of `keys` and `codes`. A code may be MISSING."""
    return renumber_keys(keys.astype(np.intp) * (int(codes.max(initial=0)) + 2) + codes + 1)


def count_keys(keys: RowIndices) -> int:
    """Return the number of distinct `keys`, which are numbered from 0 without gaps."""
    return int(keys.max(initial=-1)) + 1


def find_context_columns(keys: RowIndices, columns: Mapping[str, EncodedColumn]) -> list[str]:
    """Return the names of the `columns`, such as a store or a date, that tell equal `keys` apart.

    Such a column differs between the runs of one key. Unless it is the first column of dates or is named as a
    store, it must also be almost constant within runs, unlike a property of the item.
    """
    run_starts, is_inside_run = find_run_starts(keys), keys[1:] == keys[:-1]
    dates = [
        name
        for name, (_, texts) in columns.items()
        if has_role(name, "date") or all(map(DAY_PATTERN.match, texts[:9]))
    ]
    trusted = [name for name in columns if name in dates[:1] or has_role(name, "store")]
    context = []
    for name in dict.fromkeys([*trusted, *columns]):
        codes, texts = columns[name]
        if name in dates:
            # The rows of one transaction can differ in their time of day.
            days = [match[0] if (match := DAY_PATTERN.match(text)) else text for text in texts]
            codes = np.append(encode_cells(days)[0], -1)[codes]
        changes = codes[1:] != codes[:-1]
        inner_count = np.count_nonzero(changes & is_inside_run)
        follows_runs = 10 * inner_count <= np.count_nonzero(changes) and 4 * len(run_starts) <= 3 * len(keys)
        if not (follows_runs or name in trusted):
            continue
        combined = combine_keys(keys, codes)
        # A trusted column may also change inside a run, as it does if the file is sorted by id.
        rows = slice(None) if name in trusted else run_starts
        recurs = len(np.unique(combined[rows])) > len(np.unique(keys[rows]))
        if recurs and (count_keys(combined) < len(keys) or len(keys) > _MIN_PARTIAL_ROWS):
            context.append(name)
            keys = combined
    return context
