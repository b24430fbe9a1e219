"""The closure page: t(X), one item at a time, and then i(T), one row at a time.

Reference: Pasquier, Bastide, Taouil and Lakhal (1999), "Discovering Frequent Closed Itemsets for Association
Rules".
"""

import operator
from itertools import accumulate

import numpy as np

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.errors import LimitError
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Table,
    Text,
    make_bold,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.steps import Notation, resolve_step
from assoclab.core.explain.traces.database import MAX_TIDSET_ROWS, Tidset, check_row_count, get_tidset
from assoclab.core.mining.items import Items

_MAX_ITEMS = 200


def build_closure_page(items: Items, itemset: Itemset, step_index: int | None) -> Document:
    """Return step `step_index` for the non-empty `itemset`. Raise LimitError if the data is too large."""
    check_row_count(items, MAX_TIDSET_ROWS)
    used_items = np.flatnonzero(items.counts).tolist()
    if len(used_items) > _MAX_ITEMS:
        raise LimitError(
            f"This is worked out for up to {_MAX_ITEMS} items, and the data has {len(used_items):,}."
        )
    notation, members = Notation(items), items.sort_naturally(itemset)
    tidsets = {item: get_tidset(items, item) for item in (*used_items, *members)}
    common_rows = list(accumulate((tidsets[item] for item in members), operator.and_))
    rows = sorted(common_rows[-1])
    row_items = [frozenset(item for item in used_items if row in tidsets[item]) for row in rows]
    common_items = list(accumulate(row_items, operator.and_))
    step_count = len(members) + len(rows) + 1
    index = resolve_step(step_index, step_count)
    row_index = index - len(members)
    summary: Text
    if row_index < 0:
        names, numbers = (
            notation.format_members(members[: index + 1]),
            notation.format_tidset(common_rows[index]),
        )
        action = "Keep the rows that also have" if index else "Start with the rows of"
        summary = (
            make_bold(f"t({names}) = {numbers}. "),
            f"{action} {items.get_display_name(members[index])}.",
        )
    elif row_index < len(rows):
        numbers = notation.format_tidset(frozenset(rows[: row_index + 1]))
        action = "Keep the items that are also in" if row_index else "Start with the items of"
        result = f"i({numbers.strip('{}')}) = {notation.format_itemset(common_items[row_index])}. "
        summary = make_bold(result), f"{action} row {rows[row_index] + 1}."
    else:
        summary = _describe_closure(notation, itemset, common_rows[-1], common_items[-1] if rows else None)
    item_table = [
        (items.get_display_name(item), notation.format_tidset(tidsets[item]), notation.format_tidset(common))
        for item, common in zip(members[: index + 1], common_rows, strict=False)
    ]
    blocks: list[Block] = [
        make_summary(summary),
        Heading("t(X): the rows that contain every item of X"),
        Table(("Item", "Its rows", "Rows in common so far"), item_table),
    ]
    if row_index >= 0 and rows:
        row_table = [
            (str(row + 1), notation.format_members(contents), notation.format_members(common))
            for row, contents, common in zip(rows[: row_index + 1], row_items, common_items, strict=False)
        ]
        blocks += [
            Heading("i(T): the items that are in every row of T"),
            Table(("Row", "Its items", "Items in common so far"), row_table, numeric_columns={0}),
        ]
    note = make_note(
        "The closure of X is i(t(X)). It always contains X, it never shrinks when X grows, and taking it a "
        "second time changes nothing."
    )
    return Document([*blocks, note], step_index=index, step_count=step_count)


def _describe_closure(
    notation: Notation, itemset: Itemset, tidset: Tidset, closure: frozenset[int] | None
) -> Text:
    """Return the conclusion. `closure` is None if `tidset` is empty."""
    name, numbers = notation.format_itemset(itemset), notation.format_tidset(tidset)
    rows_text = f"t({notation.format_members(itemset)}) = {numbers}"
    if closure is None:
        return make_bold(f"{rows_text}. "), "No row rules an item out, so the closure is every item."
    verdict = (
        "is its own closure, so it is closed"
        if closure == set(itemset)
        else "is smaller, so it is not closed"
    )
    return make_bold(
        f"{rows_text} and i({numbers.strip('{}')}) = {notation.format_itemset(closure)}. "
    ), f"{name} {verdict}."
