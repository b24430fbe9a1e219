"""The generalized itemset page: the rows with some items and without others, by inclusion-exclusion.

Reference: Calders and Goethals (2002), "Mining All Non-Derivable Frequent Itemsets".
"""

from dataclasses import dataclass
from itertools import accumulate, combinations
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.errors import LimitError
from assoclab.core.explain.document import (
    Block,
    Document,
    Paragraph,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.steps import Notation, resolve_step
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

MAX_NEGATED_ITEMS = 6
_MAX_VENN_SETS = 3


class Term(NamedTuple):
    sign: int
    itemset: Itemset
    support_count: int


@dataclass(frozen=True)
class VennFigure:
    """A Venn diagram. A region is a bit mask of the sets that contain it, in which bit 0 is the first set."""

    names: tuple[str, ...]
    region_counts: tuple[int, ...]
    """The number of rows in each region."""
    shaded_regions: frozenset[int]
    title: str


def list_terms(
    items: Items, required_items: Itemset, negated_items: Itemset, progress: Progress
) -> list[Term]:
    """Return a term for `required_items` with each subset of `negated_items`, the smallest first."""
    if len(negated_items) > MAX_NEGATED_ITEMS:
        raise LimitError(f"This is worked out for up to {MAX_NEGATED_ITEMS} items under Not. Choose fewer.")
    terms = []
    for size in range(len(negated_items) + 1):
        for subset in combinations(items.sort_naturally(negated_items), size):
            progress.raise_if_cancelled()
            itemset = required_items + subset
            terms.append(Term(-1 if size % 2 else 1, itemset, items.count_support(itemset)))
    return terms


def build_generalized_page(
    items: Items, required_items: Itemset, negated_items: Itemset, step_index: int | None, progress: Progress
) -> Document:
    """Return step `step_index` for the rows with all `required_items` and none of `negated_items`."""
    notation, terms = Notation(items), list_terms(items, required_items, negated_items, progress)
    step_count = len(terms) + 1
    index = resolve_step(step_index, step_count)
    totals = list(accumulate(term.sign * term.support_count for term in terms))
    symbols = [f"supp({notation.format_members(term.itemset)})" for term in terms]
    operators = ["", *(" + " if term.sign > 0 else " − " for term in terms[1:])]
    title = f"supp({format_generalized_itemset(items, required_items, negated_items)})"
    formula = "".join(map(str.__add__, operators, symbols, strict=True))
    summary: Text
    if index < len(terms):
        summary = _describe_term(terms[index], symbols[index], len(required_items), totals[index])
        figure = _make_venn_figure(
            items, required_items + negated_items, terms[index].itemset, (), symbols[index]
        )
    else:
        numbers = "".join(
            f"{operator}{term.support_count:,}" for operator, term in zip(operators, terms, strict=True)
        )
        total = make_count_link(totals[-1], items, required_items, *((item,) for item in negated_items))
        summary = make_bold(title), f" = {formula} = {numbers} = " if negated_items else " = ", total, "."
        figure = _make_venn_figure(
            items, required_items + negated_items, required_items, negated_items, title
        )
    rows = [
        (
            operator + symbol,
            make_count_link(term.support_count, items, term.itemset),
            f"{total:,}".replace("-", "−"),
        )
        for term, operator, symbol, total in zip(terms[: index + 1], operators, symbols, totals, strict=False)
    ]
    blocks: list[Block] = [
        make_summary(summary),
        Table(("Term", "Count", "Total so far"), rows, numeric_columns={1, 2}),
        make_note(
            "supp is a number of rows. A term with an odd number of the items under Not is subtracted, and "
            "the others are added. The total cannot be below 0, which gives the bounds in One itemset."
        ),
    ]
    if index < len(terms):
        blocks.insert(1, Paragraph(f"{title} = {formula}"))
    return Document(blocks, chart_data=figure, step_index=index, step_count=step_count)


def format_generalized_itemset(items: Items, required_items: Itemset, negated_items: Itemset) -> str:
    """Return text such as "C, not A, not D"."""
    names = [items.get_display_name(item) for item in items.sort_naturally(required_items)]
    return ", ".join(
        names + [f"not {items.get_display_name(item)}" for item in items.sort_naturally(negated_items)]
    )


def _describe_term(term: Term, symbol: str, required_count: int, total: int) -> Text:
    value = f"{symbol} = {term.support_count:,}. "
    if (negated_count := len(term.itemset) - required_count) == 0:
        return make_bold(f"Start with {value}"), "This still counts the rows that have an item under Not."
    if negated_count == 1:
        reason = "These rows have an item under Not."
    else:
        reason = (
            f"These rows have {format_count(negated_count, 'item')} under Not, and the shorter terms "
            f"{'subtract' if term.sign > 0 else 'add'} them once too often."
        )
    return make_bold(
        f"{'Add' if term.sign > 0 else 'Subtract'} {value}"
    ), f"{reason} The total is now {total:,}."


def _make_venn_figure(
    items: Items, itemset: Itemset, required_items: Itemset, negated_items: Itemset, title: str
) -> VennFigure | None:
    """Return the diagram of `itemset`, or None if it has too many items to draw."""
    if len(itemset) > _MAX_VENN_SETS:
        return None
    members, row_regions = items.sort_naturally(itemset), np.zeros(len(items.data), np.uint8)
    for bit, item in enumerate(members):
        row_regions[items.get_rows(item)] |= 1 << bit
    counts = np.bincount(row_regions, minlength=1 << len(members)).tolist()
    required_mask, negated_mask = (
        sum(1 << members.index(item) for item in side) for side in (required_items, negated_items)
    )
    shaded = (
        region for region in range(len(counts)) if region & (required_mask | negated_mask) == required_mask
    )
    return VennFigure(tuple(map(items.get_display_name, members)), tuple(counts), frozenset(shaded), title)
