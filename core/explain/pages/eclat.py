"""The Eclat page: the tidset of each item, and each intersection."""

from collections.abc import Iterable, Sequence

from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.steps import Notation, format_verdict, get_page_entries, resolve_step
from assoclab.core.explain.traces.database import VerticalDatabase
from assoclab.core.explain.traces.eclat import Intersection, TidsetPair, list_single_items
from assoclab.core.text_format import format_count

TIDSET_DEFINITION = "The tidset t(X) holds the numbers of the rows that contain X."


def build_eclat_page(
    database: VerticalDatabase, intersections: Sequence[Intersection], step_index: int | None, start: int = 0
) -> Document:
    """Return the page of step `step_index`: the items, each of `intersections`, and last the result."""
    notation, min_count, step_count = Notation(database.items), database.min_count, len(intersections) + 2
    index = resolve_step(step_index, step_count)
    completed = intersections[:index]
    if index == 0:
        summary = make_summary(
            make_bold("List the rows of each frequent item. "),
            f"{TIDSET_DEFINITION} Eclat joins each itemset with the later ones that differ from it only in "
            "their last item, and follows the frequent results first.",
        )
    elif index <= len(intersections):
        summary = make_summary(_describe_intersection(notation, completed[-1], min_count))
    else:
        itemset_count = len(database.tidsets) + sum(
            len(join.result.tidset) >= min_count for join in completed
        )
        summary = make_summary(
            make_bold(f"Eclat found {format_count(itemset_count, 'frequent itemset')} "),
            f"with {format_count(len(completed), 'intersection')}. {TIDSET_DEFINITION}",
        )
    blocks: list[Block] = [summary, build_tidset_table(notation, "Item", list_single_items(database))]
    if completed:
        rows = [
            (
                make_bold(notation.format_itemset(result.itemset)),
                " ∩ ".join(f"t({notation.format_members(pair.itemset)})" for pair in (first, second)),
                notation.format_tidset(result.tidset),
                format_verdict(len(result.tidset), min_count),
            )
            for first, second, result in get_page_entries(completed, start)
        ]
        table = Table(("Itemset", "Intersection", "Tidset", "Count"), rows, nowrap_columns={3})
        blocks += [Heading("Intersections"), table]
    return Document(blocks, len(completed), step_index=index, step_count=step_count)


def build_tidset_table(notation: Notation, heading: str, pairs: Iterable[TidsetPair]) -> Block:
    """Return a table of `pairs` with their counts. `heading` is the title of the first column."""
    rows = [
        (
            notation.format_itemset(itemset),
            notation.format_tidset(tidset),
            make_count_link(len(tidset), notation.items, itemset),
        )
        for itemset, tidset in pairs
    ]
    if not rows:
        return make_note("No item is frequent.")
    return Table((heading, "Tidset", "Count"), rows, numeric_columns={2})


def _describe_intersection(notation: Notation, intersection: Intersection, min_count: int) -> Text:
    first, second, result = (f"t({notation.format_members(pair.itemset)})" for pair in intersection)
    first_rows, second_rows, result_rows = (notation.format_tidset(pair.tidset) for pair in intersection)
    count = len(intersection.result.tidset)
    return (
        make_bold(f"{result} = {first} ∩ {second}"),
        f" = {first_rows} ∩ {second_rows} = ",
        make_bold(result_rows),
        ". Its count is ",
        format_verdict(count, min_count),
        "." if count >= min_count else ", so it is not extended.",
    )
