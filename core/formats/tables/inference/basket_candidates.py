"""The readings with one basket per row: an item in each cell, or a list of items in one cell."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice
from operator import eq

from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.column_names import (
    find_numbered_names,
    is_item_list_name,
    is_item_name,
)
from assoclab.core.formats.tables.inference.evidence import (
    MAX_ROW_WEIGHT,
    MAX_SURPRISE,
    Candidate,
    Evidence,
    has_column_per_item,
    has_duplicates,
    score_baskets,
    score_first_row,
    score_leading_id,
    score_omitted_column,
    score_row_widths,
)
from assoclab.core.formats.tables.inference.grid_candidates import SampledGrid
from assoclab.core.formats.tables.inference.sample import (
    MAX_SCORED_COLUMNS,
    Sample,
    drop_missing,
    get_column,
    get_used_width,
    thin_rows,
)
from assoclab.core.formats.tables.inference.shapes import NUMBER, get_column_shape, get_shape
from assoclab.core.formats.tables.item_lists import (
    NO_SEPARATOR,
    has_brackets,
    infer_item_separator,
    split_item_list,
)
from assoclab.core.formats.tables.source import Row

_MAX_LEADING_IDS = 4
# A reading with this many points against it cannot win, so it is not scored further.
_DECISIVE_POINTS = -15


def iter_basket_candidates(sample: Sample, grid: SampledGrid, options: ImportOptions) -> Iterator[Candidate]:
    """Yield `grid` with an item in each cell, for the two best choices of columns to leave out."""
    plan, body = grid
    if not body:
        return
    header, names = list(plan.header), plan.column_names
    numbered = find_numbered_names(header)
    if options.transaction is not None:
        choices = [([index for index, name in enumerate(names) if name in options.transaction], 0.0)]
    elif numbered:
        choices = [([index for index in range(len(names)) if index not in numbered], 0.0)]
    else:
        indices = range(min(_MAX_LEADING_IDS, len(names)))
        first_rows = [row[:MAX_SCORED_COLUMNS] for row in body[:60]]
        scores = [0.0, *accumulate(score_leading_id(header[index], first_rows, index) for index in indices)]
        counts = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:2]
        choices = [(list(range(count)), scores[count] - max(scores)) for count in counts]
    omitted = choices[0][0]
    rows = [_move_to_front(row, omitted) for row in thin_rows([header, *body] if plan.header_row else body)]
    rows = [[cell.casefold() if len(cell) > 2 else cell for cell in row] for row in rows]
    item_rows = [row[len(omitted) :] for row in rows[bool(plan.header_row) :]]
    evidence = score_baskets(item_rows) | {
        "baskets": sample.basket_prior - 3,
        "first row": score_first_row(rows, bool(plan.header_row), len(omitted)),
        "columns left out": _score_omitted_columns(grid, omitted) if plan.header_row else 0,
    }
    if plan.header_row:
        evidence |= _score_basket_header(rows, len(omitted), bool(numbered))
    if evidence["columns left out"]:
        # However evident the items are, they do not justify leaving out the attributes of a table.
        max_points = 9 if len(names) > len(omitted) + 2 else 2.5
        evidence["items are only a part"] = min(
            0, max_points + evidence["columns left out"] - sum(evidence.values())
        )
    for omitted, points in choices:
        yield Candidate(_make_basket_plan(plan, omitted), evidence | {"choice of id columns": points})


def _make_basket_plan(plan: ImportPlan, omitted: list[int], item_separator: str | None = None) -> ImportPlan:
    transaction = tuple(plan.column_names[index] for index in omitted)
    return replace(plan, layout="basket", transaction=transaction, types={}, item_separator=item_separator)


def _move_to_front(row: Row, indices: list[int]) -> Row:
    """Return the cells of `row` at the ascending `indices`, followed by the others."""
    others = row.copy()
    for index in reversed(indices):
        del others[index : index + 1]
    return [row[index] if index < len(row) else "" for index in indices] + others


def _score_omitted_columns(grid: SampledGrid, omitted: list[int]) -> float:
    """Return the points against leaving out the columns at `omitted`, down to about _DECISIVE_POINTS."""
    points, rows = 0.0, grid.body[:100]
    for position, index in enumerate(omitted):
        cells = get_column(rows, index)
        basket_sizes = (str(len(drop_missing(row)) - len(omitted)) for row in rows)
        if not all(map(eq, cells, basket_sizes, strict=True)):
            points += score_omitted_column(grid.plan.header[index], cells, is_leading=position == index)
        if points <= _DECISIVE_POINTS:
            break
    return points


def _score_basket_header(rows: list[Row], id_count: int, is_numbered: bool) -> Evidence:
    """Return the evidence for `rows[0]` as a header above baskets that start with `id_count` other cells."""
    names, *item_rows = (row[id_count:] for row in rows)
    items = set(drop_missing(list(chain.from_iterable(item_rows))))
    widths = set(map(get_used_width, item_rows))
    has_gaps = not all(all(row[: get_used_width(row)]) for row in item_rows)
    if items.issubset(names) and has_gaps and has_column_per_item([names, *item_rows]):
        return {"first row": 0, "the header lists every item": len(items) - 3}
    has_ids = len(widths) > 1 and any(
        get_column_shape(get_column(rows[1:], index)) for index in range(id_count)
    )
    is_named = any(map(is_item_name, names[:3]))
    is_series = is_numbered and len(widths) > 1
    has_numbers = get_used_width(names) > 1 and get_column_shape([*islice(items, 60)]) == NUMBER
    return {
        "a header above baskets": 4 if is_series else 2 if is_named else -2 if has_ids else -5,
        "the header's width fits": 0 if is_numbered or get_used_width(names) in (1, max(widths)) else -4,
        "a name is also an item": -4 * (not items.isdisjoint(names)),
        "named columns of numbers": -3
        * min(2 if is_numbered else 5, len(names))
        * (has_numbers and not is_named),
    }


def iter_list_candidates(sample: Sample, grid: SampledGrid, options: ImportOptions) -> Iterator[Candidate]:
    """Yield a reading of `grid` for each column whose cells may be lists of items."""
    plan, names = grid.plan, grid.plan.column_names
    body, has_header = thin_rows(grid.body), bool(plan.header_row)
    width_evidence = {} if sample.has_notation else score_row_widths(plan.header, body, has_header)
    if sum(width_evidence.values()) <= _DECISIVE_POINTS and options.item_separator is None:
        return
    for index, name in enumerate(names[: 2 if sample.has_notation else MAX_SCORED_COLUMNS]):
        cells = get_column(body, index)
        transaction = {*names} - {name} if options.transaction is None else options.transaction
        if name in transaction or not any(cells) or (sample.has_notation and not index):
            continue
        separator = infer_item_separator(cells) if options.item_separator is None else options.item_separator
        if separator is None and not sample.has_notation:
            continue
        separator = "," if separator is None else separator
        is_named = is_item_list_name(plan.header[index]) or any(map(has_brackets, cells[:2]))
        omitted = [position for position, other in enumerate(names) if other in transaction]
        omitted_points = _score_omitted_columns(grid, omitted) if options.transaction is None else 0
        if omitted_points <= _DECISIVE_POINTS and not (is_named or options.layout):
            continue
        baskets = [split_item_list(cell, separator) for cell in cells]
        header_items = split_item_list(plan.header[index], separator.strip() or NO_SEPARATOR)
        pairs = zip([list(plan.header), *body], [header_items, *baskets], strict=True)
        rows = [_move_to_front(row, omitted)[: len(omitted)] + items for row, items in pairs]
        evidence = _score_item_lists(baskets, separator) | {
            "lists": min(3, sample.basket_prior) + 6 * is_named - 3,
            "first row": score_first_row(rows if has_header else rows[1:], has_header, len(omitted)),
            "the header is a list": -MAX_SURPRISE * len(header_items) * has_brackets(plan.header[index]),
            "lists share no item": -9 * (len(names) == 1 and not is_named and not _share_items(baskets)),
            "lists have one size": -3 * (len(set(map(len, baskets))) == 1 and not is_named),
            "columns left out": max(omitted_points, -9) if is_named and index else omitted_points,
        }
        yield Candidate(_make_basket_plan(plan, omitted, separator), evidence | width_evidence)


def _share_items(baskets: list[Row]) -> bool:
    """Return True if an item is in two different `baskets`."""
    distinct_baskets = set(map(frozenset, baskets))
    return len(frozenset().union(*distinct_baskets)) < sum(map(len, distinct_baskets))


def _score_item_lists(baskets: list[Row], separator: str) -> Evidence:
    """Return the evidence that `baskets`, which are cells split at `separator`, are lists of items."""
    # A cell with a list is seldom a label, so lists score more than the same items in cells of their own.
    baskets = [basket for basket in baskets if drop_missing(basket)] or baskets
    words = list(chain.from_iterable(baskets))
    points = sum(score_baskets(baskets).values()) + 2 * (len(set(map(len, baskets))) > 2)
    if separator.strip():
        return {"items": min(points + 2 * has_duplicates(words), MAX_ROW_WEIGHT)}
    if separator:
        is_prose = 2 * len(set(words)) > len(words) or not all(word[-1].isalnum() for word in words)
        is_numeric = all(get_shape(word) for word in words)
        return {"items": min(points, 11) - 5.5, "words of a sentence": -8 * (is_prose and not is_numeric)}
    # Any words share letters, but k letters are in alphabetical order only once in k! times.
    is_sorted = all(basket == sorted(basket) for basket in baskets)
    order_points = is_sorted * min(
        9, sum(math.lgamma(len(basket) + 1) for basket in set(map(tuple, baskets)))
    )
    return {"items": min(points, 4), "letters of a word": -5, "letters are sorted": order_points}
