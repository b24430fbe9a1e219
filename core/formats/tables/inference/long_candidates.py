"""The reading with one item per row: which columns identify the transaction, and which names the item."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, groupby, islice, pairwise
from typing import NamedTuple

from assoclab.core.errors import DataError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.inference.column_names import has_role, is_id_name
from assoclab.core.formats.tables.inference.evidence import Candidate, Evidence, score_recurrence
from assoclab.core.formats.tables.inference.grid_candidates import SampledGrid
from assoclab.core.formats.tables.inference.sample import MAX_SCORED_COLUMNS, drop_missing
from assoclab.core.formats.tables.inference.shapes import (
    DATE,
    NUMBER,
    YEAR_PATTERN,
    get_column_shape,
    get_shape,
    has_constant_step,
    is_decimal_fraction,
)
from assoclab.core.formats.tables.numbers import is_number_with_unit
from assoclab.core.formats.tables.transaction_keys import encode_cells, find_context_columns

type _Columns = dict[str, list[str]]
type _Groups = list[list[int]]
"""The row indices of each transaction."""

_POINTS_BY_KEY_ROLE = {"purchase": 6, "customer": 3, "id": 3}
_MAX_SCORED_KEYS = 3
_MAX_SCORED_ROWS = 400


class _Key(NamedTuple):
    """Columns that may identify a transaction, and the rows that they group."""

    names: tuple[str, ...]
    fill_down: bool
    groups: _Groups
    is_adjacent: bool
    """Whether the rows of almost every group follow each other."""
    evidence: Evidence


def build_long_candidate(grid: SampledGrid, table: Candidate, options: ImportOptions) -> Candidate | None:
    """Return `table` with its best key and item columns, or None if that is impossible and not requested."""
    if options.item in (options.transaction or ()):
        raise DataError(f"'{options.item}' cannot be both the transaction and the item.")
    requested = {*(options.transaction or ()), options.item} - {None}
    sampled = islice(grid.iter_columns(), None if requested else MAX_SCORED_COLUMNS)
    columns = {name: cells for name, cells in sampled if name in requested or any(cells)}
    labels = {
        name: cells
        for name, cells in columns.items()
        if name in requested or is_id_name(name) or not _has_amounts(cells)
    }
    keys = sorted(_iter_keys(labels, len(columns), options), key=lambda key: -sum(key.evidence.values()))
    choices = [
        (key, item, table.evidence | key.evidence | _score_item(item, labels, key))
        for key in keys[:_MAX_SCORED_KEYS]
        for item in labels
        if item not in key.names and options.item in (None, item)
    ]
    if not choices:
        return Candidate(replace(table.plan, layout="long"), table.evidence) if options.layout else None
    key, item, evidence = max(choices, key=lambda choice: sum(choice[2].values()))
    others = {name: cells for name, cells in columns.items() if name not in (*key.names, item)}
    quantity = _find_quantity_column(others, key.groups)
    may_restart = key.is_adjacent and not options.transaction
    plan = replace(
        table.plan,
        layout="long",
        transaction=key.names,
        fill_down=key.fill_down,
        item=item,
        quantity_column=quantity,
        keep_returns=options.keep_returns,
        context_columns=tuple(name for name in others if may_restart and name in labels and name != quantity),
    )
    return Candidate(plan, evidence)


def _has_amounts(cells: list[str]) -> bool:
    """Return True if `cells` have prices or measurements. pandas writes whole numbers as `100.0`."""
    return any(
        is_decimal_fraction(cell.removesuffix(".0")) or is_number_with_unit(cell) for cell in cells[:30]
    )


def _iter_keys(labels: _Columns, column_count: int, options: ImportOptions) -> Iterator[_Key]:
    """Yield the key that `options` name, or else one for each of `labels` that may hold ids."""
    if options.transaction and not labels.keys() >= {*options.transaction}:
        return
    purchases = [name for name in labels if has_role(name, "purchase") and _may_be_key(name, labels, False)]
    for name in options.transaction[-1:] if options.transaction else purchases or labels:
        fill_down = _is_written_once(labels[name]) if options.fill_down is None else options.fill_down
        is_requested = options.transaction or options.layout
        if name == options.item or not (is_requested or _may_be_key(name, labels, fill_down)):
            continue
        columns = {other: _fill_down(cells) for other, cells in labels.items()} if fill_down else labels
        names = tuple(options.transaction or _extend_key(name, columns, options.item))
        rows_by_id = defaultdict(list)
        for row_index, transaction_id in enumerate(zip(*map(columns.__getitem__, names), strict=True)):
            rows_by_id[transaction_id].append(row_index)
        groups = list(rows_by_id.values())
        steps = [second - first for rows in groups for first, second in pairwise(rows)]
        key = _Key(names, fill_down, groups, steps.count(1) > 0.9 * len(steps), {})
        yield key._replace(
            groups=groups[: bisect_left([*accumulate(map(len, groups))], _MAX_SCORED_ROWS) + 1],
            evidence=_score_key(name, columns, key, is_pairs=column_count == 2),
        )


def _is_written_once(cells: list[str]) -> bool:
    """Return True if `cells` may be ids that are written only in the first row of each transaction."""
    has_gaps = bool(cells) and bool(cells[0]) and 5 * cells.count("") >= len(cells)
    return has_gaps and not any(first and first == second for first, second in pairwise(cells))


def _fill_down(cells: list[str]) -> list[str]:
    last_id = ""
    return [last_id := cell or last_id for cell in cells]


def _may_be_key(name: str, columns: _Columns, fill_down: bool) -> bool:
    """Return False for the columns that cannot score as a key, so that a wide table is rejected quickly."""
    cells = columns[name]
    if fill_down:
        return is_id_name(name) or name in islice(columns, 2)
    if not math.sqrt(len(cells)) / 3 <= len(set(cells)) < len(cells) or 2 * cells.count("") > len(cells):
        return False
    return is_id_name(name) or len(columns) <= 4 or 4 * sum(1 for _ in groupby(cells)) < 3.5 * len(cells)


def _extend_key(name: str, columns: _Columns, item: str | None) -> list[str]:
    """Return `name` with the columns, such as the store and the date, across which its values recur."""
    shape = get_column_shape(columns[name])
    if shape == DATE or not (shape or is_id_name(name)):
        return [name]
    names = [other for other in columns if other not in (name, item) and all(columns[other])]
    others = {other: encode_cells(columns[other]) for other in names}
    context = find_context_columns(encode_cells(columns[name])[0], others)
    return [other for other in columns if other == name or other in context]


def _varies_in_groups(cells: list[str], groups: _Groups) -> bool:
    return any(cells[row] != cells[rows[0]] for rows in groups for row in rows)


def _score_key(name: str, columns: _Columns, key: _Key, is_pairs: bool) -> Evidence:
    """Return the evidence that `key`, whose ids are in column `name`, identifies transactions."""
    cells, sizes, group_count = columns[name], set(map(len, key.groups)), len(key.groups)
    shape, ids = get_column_shape(cells), list(dict.fromkeys(cells)) or [""]
    has_digits = all(any(map(str.isdigit, cell)) for cell in ids[:20])
    is_year = all(map(YEAR_PATTERN.fullmatch, ids)) and len(ids) < 100
    is_small = shape == NUMBER and max(map(len, ids)) < 3 and ids[0] not in ("0", "1")
    is_code = (shape or has_digits) and shape != DATE and not is_year and (is_id_name(name) or not is_small)
    run_points = min(4, 1.2 * (len(cells) - group_count), group_count) * (0.6 if key.fill_down else 1)
    words = [values for values in columns.values() if not get_column_shape(values)]
    varying_count = sum(_varies_in_groups(values, key.groups[:100]) for values in words)
    return {
        "one item a row": -7,
        "name of the key": max(points * has_role(name, role) for role, points in _POINTS_BY_KEY_ROLE.items()),
        "ids are codes": 1 + 1.5 * has_constant_step(ids) + 1.5 * (len(ids[0]) > 3) if is_code else -3.5,
        "the name is an id": -12 * (shape is not None and get_shape(name) == shape),
        "ids are in runs": run_points if key.is_adjacent else -2,
        "no id recurs": -20 * (group_count == len(cells) < 1000),
        "sizes are equal": -4 * (len(sizes) == 1 and group_count > 3),
        "there are two columns": 3 * (is_pairs and (key.is_adjacent or len(cells) > 15)),
        "other labels vary": -min(4, 1.5 * max(0, varying_count - 1)),
        # Of two nested keys, such as a day and its receipts, the finer is the transaction.
        "many transactions": 0.3 * math.log1p(group_count) - 0.2 * len(key.names),
    }


def _score_item(name: str, columns: _Columns, key: _Key) -> Evidence:
    """Return the evidence that column `name` has the items of the transactions that `key` identifies."""
    cells = columns[name]
    baskets = [drop_missing([cells[row] for row in rows]) for rows in key.groups]
    counts = Counter(chain.from_iterable(baskets))
    total, shape, is_named = max(1, counts.total()), get_column_shape(cells), has_role(name, "item")
    duplicate_count = counts.total() - sum(len(set(basket)) for basket in baskets)
    # If the column were independent of the key, this many pairs of rows in a transaction would be equal.
    match_rate = sum(math.comb(count, 2) for count in counts.values()) / max(1, math.comb(total, 2))
    expected_count = match_rate * sum(math.comb(len(basket), 2) for basket in baskets)
    are_codes = shape or is_id_name(name) or 2 * sum(cell[0].isdigit() for cell in counts) > len(counts)
    evidence = {
        "items are times": -12 * (shape == DATE or all(map(YEAR_PATTERN.fullmatch, counts))),
        "items are codes": -1.5 if shape == NUMBER else -0.6 * bool(are_codes),
        "items recur across positions": max(-3 if is_named else -9, min(3, score_recurrence(baskets) / 2)),
        "an item is once in a transaction": min(5, max(0, 1.5 * expected_count - 3 * duplicate_count)),
        "an item is twice in a transaction": (-12 if is_named else -30) * duplicate_count / total,
    }
    if is_named:
        return evidence | {"name of the item": 5 if name.lower() == "description" else 5.3}
    return evidence | {
        "name of a quantity": -9 * has_role(name, "quantity"),
        "items are small numbers": -3 * (shape == NUMBER and max(map(len, counts), default=0) < 3),
        "items never recur": -min(3, total / 8) * (len(counts) == total),
        "items are a series": -6 * (not key.is_adjacent and has_constant_step([*dict.fromkeys(cells)])),
    }


def _find_quantity_column(columns: _Columns, groups: _Groups) -> str | None:
    """Return the column that is named as a quantity, or else one of mostly positive counts, or None."""

    def has_counts(cells: list[str]) -> bool:
        counts = Counter(drop_missing(cells))
        if len(counts) < 3 or not all(cell.removeprefix("-").isdecimal() for cell in counts):
            return False
        is_count = counts.most_common(1)[0][0] == "1" or any(cell[0] == "-" for cell in counts)
        is_mostly_positive = 4 * sum(counts[cell] for cell in counts if cell[0] in "-0") < len(cells)
        is_position = all(cells[rows[0]] == cells[0] for rows in groups)
        return is_count and is_mostly_positive and not is_position and _varies_in_groups(cells, groups)

    named = (name for name in columns if has_role(name, "quantity"))
    return next(chain(named, (name for name in columns if has_counts(columns[name]))), None)
