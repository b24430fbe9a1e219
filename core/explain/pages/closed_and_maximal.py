"""The pages of the algorithms that summarize the frequent itemsets: Charm, and maximal by post-processing."""

from collections.abc import Sequence
from typing import NamedTuple

from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.eclat import TIDSET_DEFINITION, build_tidset_table
from assoclab.core.explain.pages.steps import Notation, get_page_entries, resolve_step
from assoclab.core.explain.traces.charm import CharmAction, CharmStep, sort_by_count
from assoclab.core.explain.traces.database import VerticalDatabase
from assoclab.core.explain.traces.eclat import MaximalStep, list_single_items
from assoclab.core.text_format import format_count

_MAX_LISTED_ITEMSETS = 60
_CHARM_CASES = (
    ("t(X) = t(Y)", "They always occur together. Replace X by X ∪ Y, and prune Y."),
    ("t(X) ⊂ t(Y)", "Every row with X has Y. Replace X by X ∪ Y, and keep Y."),
    ("Neither", "Keep both. If X ∪ Y is frequent, it starts a new branch."),
)


class KindsFigure(NamedTuple):
    """The frequent, closed and maximal itemsets as nested sets."""

    bands: tuple[tuple[str, str], ...]
    """For each kind, its title and the itemsets that are not also of the next kind."""


class _CharmText(NamedTuple):
    subject: str
    comparison: str
    outcome: Text


def build_charm_page(
    database: VerticalDatabase, steps: Sequence[CharmStep], step_index: int | None, start: int = 0
) -> Document:
    """Return the page of step `step_index`: the method, each of `steps`, and last the result."""
    notation, step_count = Notation(database.items), len(steps) + 2
    index = resolve_step(step_index, step_count)
    completed = steps[:index]
    closed = [step.first.itemset for step in completed if step.action is CharmAction.CLOSED]
    blocks: list[Block]
    if index == 0:
        blocks = [
            make_summary(
                make_bold("Sort the frequent items by rising count. "),
                f"{TIDSET_DEFINITION} Charm compares the tidset of each itemset X with that of each later Y.",
            ),
            Table(("Case", "What happens"), _CHARM_CASES, nowrap_columns={0}),
            build_tidset_table(notation, "Item", sort_by_count(list_single_items(database))),
        ]
        return Document(blocks, step_index=index, step_count=step_count)
    if index <= len(steps):
        text = _describe_charm_step(notation, completed[-1])
        blocks = [make_summary(make_bold(f"{text.subject}. "), f"{text.comparison}. ", text.outcome)]
    else:
        blocks = [
            make_summary(
                make_bold(f"Charm found {format_count(len(closed), 'closed itemset')}. "),
                "Any frequent itemset has the highest count among the closed itemsets that contain it.",
            )
        ]
    blocks.append(_describe_list(notation, "Closed itemsets", sorted(closed, key=len)))
    if rows := [_describe_charm_step(notation, step) for step in get_page_entries(completed, start)]:
        blocks += [Heading("Steps"), Table(("Itemsets", "Tidsets", "What happens"), rows)]
    return Document(blocks, len(completed), step_index=index, step_count=step_count)


def build_maximal_page(
    database: VerticalDatabase, steps: Sequence[MaximalStep], step_index: int | None, start: int = 0
) -> Document:
    """Return the page of step `step_index`: the method, each of `steps`, and last the result."""
    notation, step_count = Notation(database.items), len(steps) + 2
    index = resolve_step(step_index, step_count)
    completed = steps[:index]
    maximal = completed[-1].maximal_itemsets if completed else ()
    if index == 0:
        summary = make_summary(
            make_bold("Start with an empty list. "),
            f"Take each of the {format_count(len(steps), 'frequent itemset')} in turn. Skip it if the "
            "list has a superset of it. Otherwise add it, and remove its subsets.",
        )
    elif index <= len(steps):
        name = notation.format_itemset(completed[-1].itemset)
        summary = make_summary(make_bold(f"{name}. "), _describe_maximal_step(notation, completed[-1]))
    else:
        summary = make_summary(
            make_bold(f"{format_count(len(maximal), 'maximal itemset')} of the {len(steps):,} frequent. "),
            "An itemset is frequent exactly when it is a subset of one of them. They do not give its count.",
        )
    blocks: list[Block] = [summary, _describe_list(notation, "The list", maximal)]
    rows = [
        (
            notation.format_itemset(step.itemset),
            _describe_maximal_step(notation, step),
            _format_list_end(notation, step.maximal_itemsets),
        )
        for step in get_page_entries(completed, start)
    ]
    if rows:
        blocks += [Heading("Steps"), Table(("Frequent itemset", "What happens", "The list after it"), rows)]
    figure = _make_kinds_figure(notation, steps) if steps and index > len(steps) else None
    return Document(blocks, len(completed), chart_data=figure, step_index=index, step_count=step_count)


def _make_kinds_figure(notation: Notation, steps: Sequence[MaximalStep]) -> KindsFigure:
    # The largest of the frequent itemsets that share a tidset is their closure.
    by_size = sorted(steps, key=lambda step: len(step.itemset))
    closed = {step.tidset: step.itemset for step in by_size}
    kinds = {
        "Frequent": [step.itemset for step in by_size],
        "Closed": sorted(closed.values(), key=len),
        "Maximal": sorted(steps[-1].maximal_itemsets, key=len),
    }
    bands = []
    inner_itemsets: set[tuple[int, ...]] = set()
    for kind, itemsets in reversed(kinds.items()):
        members = notation.format_itemsets(itemset for itemset in itemsets if itemset not in inner_itemsets)
        bands.append((f"{kind}: {len(itemsets):,}", members))
        inner_itemsets = set(itemsets)
    return KindsFigure(tuple(reversed(bands)))


def _describe_list(notation: Notation, title: str, itemsets: Sequence[tuple[int, ...]]) -> Block:
    if not itemsets:
        return make_note(f"{title}: none so far.")
    return Paragraph((make_bold(f"{title}: "), _format_list_end(notation, itemsets, _MAX_LISTED_ITEMSETS)))


def _format_list_end(notation: Notation, itemsets: Sequence[tuple[int, ...]], limit: int = 4) -> str:
    """Return the last `limit` of `itemsets`, after the number of the others."""
    text = notation.format_itemsets(itemsets[-limit:])
    return text if len(itemsets) <= limit else f"{format_count(len(itemsets) - limit, 'other')}, then {text}"


def _describe_maximal_step(notation: Notation, step: MaximalStep) -> Text:
    if step.superset is not None:
        return Span("Skipped:", "muted"), f" it is within {notation.format_itemset(step.superset)}."
    if step.removed_subsets:
        return Span("Added.", "good"), f" It replaces {notation.format_itemsets(step.removed_subsets)}."
    return Span("Added.", "good")


def _describe_charm_step(notation: Notation, step: CharmStep) -> _CharmText:
    union = step.first.join_pair(step.second)
    first, second, both = (notation.format_itemset(pair.itemset) for pair in (step.first, step.second, union))
    first_rows, second_rows, both_rows = (
        notation.format_tidset(pair.tidset) for pair in (step.first, step.second, union)
    )
    subject, intersection = f"{first} and {second}", f"{first_rows} ∩ {second_rows} = {both_rows}"
    match step.action:
        case CharmAction.INFREQUENT:
            return _CharmText(
                subject, intersection, (Span("Too rare:", "muted"), f" {both} is not frequent.")
            )
        case CharmAction.MERGE:
            outcome = f" replace {first} by {both}, and prune {second}."
            return _CharmText(subject, f"{first_rows} = {second_rows}", (make_bold("Equal:"), outcome))
        case CharmAction.EXTEND:
            outcome = f" replace {first} by {both}, and keep {second}."
            comparison = f"{first_rows} ⊂ {second_rows}"
            return _CharmText(subject, comparison, (make_bold("One within the other:"), outcome))
        case CharmAction.BRANCH:
            return _CharmText(subject, intersection, (make_bold("Neither:"), f" {both} starts a new branch."))
        case CharmAction.CLOSED:
            outcome = " it has no pair left, and no closed itemset has its rows."
            return _CharmText(first, f"Rows {first_rows}", (Span("Closed:", "good"), outcome))
        case CharmAction.SUBSUMED:
            outcome = f" {second} has the same rows."
            return _CharmText(first, f"Rows {first_rows}", (Span("Not closed:", "bad"), outcome))
