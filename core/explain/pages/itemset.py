"""The itemset page: whether one itemset is closed, maximal and derivable, with the calculation."""

from collections.abc import Iterator, Sequence
from itertools import islice
from string import ascii_uppercase

from assoclab.core.analysis.condensed import MAX_BOUNDS_ITEMSET_SIZE, ExtensionCounts, SupportBounds
from assoclab.core.analysis.rule_selection import Itemset, format_itemset
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_note,
    make_summary,
)
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count, format_list

_MAX_LISTED_TERMS = 15
_MAX_LISTED_CLOSURE_ITEMS = 40


def build_itemset_page(model: ItemsetModel, itemset: Itemset, start: int, progress: Progress) -> Document:
    """Return the page for `itemset`, which indexes `model.items`, with its bounds from index `start`."""
    items, itemset = model.items, tuple(sorted(itemset))
    # A run that was cancelled in its first cycle has no minimum count, so frequency is undefined.
    min_count = None if isinstance(model, CycleModel) and not model.cycles else model.min_count
    extensions = ExtensionCounts.from_itemset(items, itemset, progress)
    bounds = (
        SupportBounds.from_itemset(items, itemset, progress)
        if len(itemset) <= MAX_BOUNDS_ITEMSET_SIZE
        else None
    )
    blocks: list[Block] = [
        make_summary(_summarize_itemset(items, extensions, bounds, min_count)),
        Heading("Closure"),
        Paragraph(_describe_closure(items, extensions)),
    ]
    if min_count is not None:
        blocks.append(Paragraph(_describe_maximality(items, extensions, min_count)))
    blocks.append(Heading("Bounds from its subsets"))
    if bounds is None:
        return Document([*blocks, Paragraph(_describe_omitted_bounds(items, itemset))])
    return Document([*blocks, *_iter_bounds_blocks(items, bounds, start)], len(bounds.subset_counts))


def _is_maximal(extensions: ExtensionCounts, min_count: int) -> bool:
    item = extensions.best_extension
    has_frequent_extension = item is not None and extensions.item_counts[item] >= min_count
    return extensions.count >= min_count and not has_frequent_extension


def _summarize_itemset(
    items: Items, extensions: ExtensionCounts, bounds: SupportBounds | None, min_count: int | None
) -> Text:
    itemset = extensions.itemset
    properties = ["closed" if extensions.closure == itemset else "not closed"]
    if min_count is not None:
        properties.insert(0, "frequent" if extensions.count >= min_count else "not frequent")
        properties.append("maximal" if _is_maximal(extensions, min_count) else "not maximal")
    text = (
        f"{{{format_itemset(items, itemset)}}} is in ",
        make_count_link(extensions.count, items, itemset),
        f" of the {format_count(len(items.data), 'row')}. It is ",
        make_bold(format_list(properties)),
        ".",
    )
    if bounds is None:
        return text
    derivability = "derivable" if bounds.is_derivable else "non-derivable"
    return text, " It is ", make_bold(f"{derivability}, with bounds [{bounds.lower}, {bounds.upper}]"), "."


def _describe_closure(items: Items, extensions: ExtensionCounts) -> Text:
    definition = "The closure is everything that all of its rows have in common. "
    closure = extensions.closure
    added_items = [item for item in closure if item not in extensions.itemset]
    if not added_items:
        return definition, "They share no other item, so it is its own closure: that is what closed means."
    if not extensions.count:
        return definition, "No row holds it, so nothing is ruled out, and the closure is every item."
    added_text = format_itemset(items, added_items[:_MAX_LISTED_CLOSURE_ITEMS])
    if len(added_items) > _MAX_LISTED_CLOSURE_ITEMS:
        added_text += f" and {len(added_items) - _MAX_LISTED_CLOSURE_ITEMS:,} more"
        closure_text = f"{len(closure):,} items"
    else:
        closure_text = f"{{{format_itemset(items, closure)}}}"
    return (
        f"{definition}They all hold {added_text} too, so the closure is ",
        make_bold(closure_text),
        ". That larger itemset has the same count, so this one is not closed.",
    )


def _describe_maximality(items: Items, extensions: ExtensionCounts, min_count: int) -> Text:
    definition = (
        f"A maximal itemset is frequent, here in {min_count:,} or more rows, while no larger one is. "
    )
    if extensions.count < min_count:
        return definition, "This one is not frequent."
    item = extensions.best_extension
    if item is None or not extensions.item_counts[item]:
        return definition, "Its rows hold no other item, so it is maximal."
    is_maximal = _is_maximal(extensions, min_count)
    return (
        f"{definition}The best item to add is {items.get_display_name(item)}, which gives a count of ",
        make_count_link(extensions.item_counts[item], items, (*extensions.itemset, item)),
        ": too few, so it is maximal." if is_maximal else ": enough, so it is not maximal.",
    )


def _describe_omitted_bounds(items: Items, itemset: Itemset) -> str:
    """Return why `itemset` is too large for bounds, and whether the row count proves it derivable."""
    text = (
        f"With {len(itemset)} items it has {2 ** len(itemset):,} bounds. "
        f"They are worked out for up to {MAX_BOUNDS_ITEMSET_SIZE} items."
    )
    if len(items.data) >= 2 ** (len(itemset) - 1):
        return text
    return (
        f"{text} Even so, it must be derivable. Each bound is off by the rows that hold one subset and "
        "nothing more, and there are too few rows to spoil all of the lower bounds, or all of the upper ones."
    )


def _assign_letters(items: Items, itemset: Itemset) -> list[str]:
    """Return a letter for each item: the attribute names if they are distinct letters, or else A, B, C..."""
    names = [items.data.attributes[items.attributes[item]].name for item in itemset]
    are_letters = all(len(name) == 1 and name.isalpha() for name in names) and len(set(names)) == len(names)
    return names if are_letters else list(ascii_uppercase[: len(itemset)])


def _format_subset(letters: Sequence[str], subset: int) -> str:
    return "".join(letter for bit, letter in enumerate(letters) if subset >> bit & 1) or "∅"


def _iter_bounds_blocks(items: Items, bounds: SupportBounds, start: int) -> Iterator[Block]:
    letters, lower, upper = _assign_letters(items, bounds.itemset), bounds.lower, bounds.upper
    symbol = f"c({''.join(letters)})"
    conclusion = "They differ, so the rows have to be counted: it is non-derivable."
    if bounds.is_derivable:
        conclusion = "They meet, so its count follows from its subsets' counts: it is derivable."
    method = (
        f"Each subset X gives a bound on the count, {symbol}, because the rows with X and none of the other "
        "items cannot be fewer than 0. Inclusion-exclusion turns that into the sum shown: an upper bound "
        "when X lacks an odd number of the items, and a lower one when it lacks an even number. "
    )
    interval = make_bold(f"The greatest lower bound is {lower:,} and the least upper bound is {upper:,}. ")
    yield Paragraph((method, interval, conclusion))
    legend = (
        f"{letter} is {items.get_display_name(item)}"
        for letter, item in zip(letters, bounds.itemset, strict=True)
    )
    legend_text = (
        "" if letters == list(map(items.get_display_name, bounds.itemset)) else f"{'; '.join(legend)}. "
    )
    yield make_note(f"{legend_text}∅ is the empty set, which every row holds.")
    short_symbol = symbol if len(letters) < 8 else "count"
    rows = []
    for subset in bounds.list_subsets()[start : start + ROWS_PER_PAGE].tolist():
        value = int(bounds.subset_bounds[subset])
        operator, tightest_value = ("≤", upper) if bounds.is_upper_bound(subset) else ("≥", lower)
        bound = Span(f"{short_symbol} {operator} {value:,}", "good" if value == tightest_value else "")
        rows.append((_format_subset(letters, subset), *_format_sum(items, bounds, letters, subset), bound))
    yield Table(("X", "Sum", "With the counts", "Bound (tightest in bold)"), rows, nowrap_columns={0, 3})


def _format_sum(
    items: Items, bounds: SupportBounds, letters: Sequence[str], subset: int
) -> tuple[Text, Text]:
    """Return the inclusion-exclusion sum for `subset` twice: in symbols, and with the counts substituted."""
    symbols: list[Text] = []
    counts: list[Text] = []
    for sign, term in islice(bounds.iter_terms(subset), _MAX_LISTED_TERMS):
        # The first term omits exactly one item, so its sign is always positive.
        operator = "" if not symbols else " + " if sign > 0 else " − "
        symbols.append(f"{operator}c({_format_subset(letters, term)})")
        counts.append((operator, make_count_link(bounds.subset_counts[term], items, bounds.get_items(term))))
    if omitted_count := 2 ** (len(letters) - subset.bit_count()) - 1 - len(symbols):
        return (symbols, f" … and {format_count(omitted_count, 'more term')}"), (counts, " …")
    return symbols or "No count is below 0.", counts
