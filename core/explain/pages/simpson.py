"""The Simpson's paradox page for one rule: its counts in each group of one attribute."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import format_measure, odds_ratio
from assoclab.core.analysis.row_sets import RowGroup, RowSet, format_group_name
from assoclab.core.analysis.rule_selection import RuleSelection, format_itemset
from assoclab.core.analysis.simpson import (
    MIN_GROUP_ROWS,
    AttributeRanking,
    ReversalType,
    StratifiedTable,
    compute_mantel_haenszel_terms,
    is_comparable,
)
from assoclab.core.array_types import FloatArray
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    format_percent,
    get_page_range,
    make_bold,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.rule import describe_association
from assoclab.core.text_format import format_count

REVERSAL_LABELS = {
    ReversalType.NOT_COMPARABLE: Span("Too few groups to compare", "muted"),
    ReversalType.NO_REVERSAL: Span("No reversal"),
    ReversalType.MANTEL_HAENSZEL: Span("Mantel-Haenszel reversal", "bad"),
    ReversalType.FULL: Span("Full reversal", "bad"),
}
GROUP_SIZE_NOTE = (
    f"A group is compared when at least {MIN_GROUP_ROWS} of its rows have the premise "
    f"and {MIN_GROUP_ROWS} do not."
)
_MAX_LISTED_ATTRIBUTES = 20


@dataclass(frozen=True)
class StratificationLink:
    """A link to the page for `selection`, stratified by the attribute at `attribute_index`."""

    selection: RuleSelection
    attribute_index: int


class ItemPairsLink:
    """A link to the search for reversals among pairs of items."""


ITEM_PAIRS_ACTION = " ", Span("Look for reversals among pairs of items", "action", ItemPairsLink())


def build_stratification_page(strata: StratifiedTable, ranking: AttributeRanking, start: int = 0) -> Document:
    """Return the page that lists the groups of `strata` from index `start`.

    `ranking` is the result of `rank_attributes` for the same rule.
    """
    selection, pooled = strata.selection, strata.selection.table
    column = selection.items.data.columns[strata.attribute_index]
    rows: list[tuple[Text, ...]] = [
        (
            make_bold("All rows"),
            *_format_counts(selection, pooled, None),
            make_bold(describe_association(pooled)),
        )
    ]
    for index in get_page_range(len(strata.codes), start):
        table, code = strata.get_group_table(index), int(strata.codes[index])
        counts = _format_counts(selection, table, RowGroup(strata.attribute_index, code))
        rows.append((format_group_name(column, code), *counts, _describe_group_association(table, pooled)))
    headings = "Group", "With premise", "Without it", "Odds ratio", "Consequent is"
    blocks: list[Block] = [
        make_summary(_describe_reversal(strata), _describe_other_attributes(strata, ranking)),
        Table(headings, rows, numeric_columns={1, 2, 3}),
        make_note(f"Each fraction is the share of those rows that have the consequent. {GROUP_SIZE_NOTE}"),
    ]
    if strata.reversal_type is not ReversalType.NOT_COMPARABLE:
        blocks.append(_explain_odds_ratios(strata))
    if strata.reversal_type > ReversalType.NO_REVERSAL:
        blocks.append(_explain_confounding(strata))
    blocks += _iter_ranking_blocks(strata, ranking)
    return Document(blocks, len(strata.codes), chart_data=strata)


def _describe_group_association(table: ContingencyTable, pooled: ContingencyTable) -> Span:
    if not is_comparable(table):
        return Span("too small to compare", "muted")
    if table.determinant * pooled.determinant < 0:
        return Span(f"{describe_association(table)}: reversed", "bad")
    return Span(describe_association(table))


def _format_counts(
    selection: RuleSelection, table: ContingencyTable, group: RowGroup | None
) -> tuple[Text, Text, Text]:
    """Return the consequent's frequency with and without the premise in `group`, and the odds ratio."""

    def format_frequency(count: FloatArray, total: FloatArray, rows: RowSet) -> Text:
        consequent_rows = replace(rows, required_items=rows.required_items + selection.consequent)
        numerator, denominator = (
            Span(f"{count:,.0f}", target=consequent_rows),
            Span(f"{total:,.0f}", target=rows),
        )
        return numerator, " / ", denominator, f" = {format_measure(count / total, 3) if total else 'n/a'}"

    premise_rows = RowSet(selection.items, required_items=selection.premise, group=group)
    other_rows = RowSet(selection.items, excluded_itemsets=(selection.premise,), group=group)
    return (
        format_frequency(table.f11, table.a, premise_rows),
        format_frequency(table.f01, table.n - table.a, other_rows),
        format_measure(odds_ratio(table), 3),
    )


def _describe_reversal(strata: StratifiedTable) -> Text:
    selection, pooled, reversal_type = strata.selection, strata.selection.table, strata.reversal_type
    attribute_name = selection.items.data.attributes[strata.attribute_index].name
    prefix = make_bold(f"{REVERSAL_LABELS[reversal_type].text} by {attribute_name}. ")
    if reversal_type is ReversalType.NOT_COMPARABLE:
        return prefix, "It takes two groups of a fair size."
    if not pooled.determinant:
        return prefix, "Over all rows the premise makes no difference, so there is no direction to reverse."
    premise, consequent = "the premise", "the consequent"
    if len(selection.itemset) == 2:
        premise = format_itemset(selection.items, selection.premise)
        consequent = format_itemset(selection.items, selection.consequent)
    overall = (
        f"Over all rows, {consequent} is {describe_association(pooled)} with {premise} than without it. "
    )
    groups = f"the {int(strata.statistics.comparable_counts[0]):,} groups compared"
    if reversal_type is ReversalType.FULL:
        return prefix, overall, f"In each of {groups} it is the other way round."
    reversed_count = int(strata.statistics.reversed_counts[0])
    by_group = f"It is the other way round in {reversed_count:,} of {groups}"
    if reversal_type is ReversalType.MANTEL_HAENSZEL:
        return prefix, overall, f"{by_group}, and also when the groups are weighed together."
    if not reversed_count:
        return prefix, overall, f"None of {groups} points the other way."
    return prefix, overall, f"{by_group}, but not when the groups are weighed together."


def _describe_other_attributes(strata: StratifiedTable, ranking: AttributeRanking) -> Text:
    """Return whether another attribute reverses the rule, or nothing if that of `strata` does."""
    if strata.reversal_type > ReversalType.NO_REVERSAL:
        return ""
    reversal_types = ranking.statistics.reversal_types
    if (reversal_types > ReversalType.NO_REVERSAL).any():
        return " Another attribute does reverse the rule: see below."
    return " No other attribute reverses the rule." if len(reversal_types) > 1 else "", ITEM_PAIRS_ACTION


def _explain_odds_ratios(strata: StratifiedTable) -> Paragraph:
    numerator, denominator = (
        format_measure(terms.sum()) for terms in compute_mantel_haenszel_terms(strata.groups)
    )
    return Paragraph(
        (
            "The Mantel-Haenszel odds ratio weighs the groups together without mixing their rows: "
            f"Σ(f11 × f00 / n) / Σ(f10 × f01 / n) = {numerator} / {denominator} = ",
            make_bold(format_measure(strata.statistics.odds_ratios[0])),
            ". With the rows mixed, the odds ratio is ",
            make_bold(format_measure(odds_ratio(strata.selection.table))),
            ". It is a reversal when they lie on opposite sides of 1.",
        )
    )


def _explain_confounding(strata: StratifiedTable) -> Paragraph:
    """Return a comparison of the comparable groups with the highest and lowest frequency of the premise."""
    groups, column = strata.groups, strata.selection.items.data.columns[strata.attribute_index]
    premise_frequencies, consequent_frequencies = groups.a / groups.n, groups.b / groups.n
    comparable_indices = np.flatnonzero(is_comparable(groups))
    order = comparable_indices[premise_frequencies[comparable_indices].argsort()]
    highest, lowest = (
        f"{format_group_name(column, int(strata.codes[index]))}, "
        f"{format_percent(premise_frequencies[index])} of the rows have the premise "
        f"and {format_percent(consequent_frequencies[index])} the consequent"
        for index in (order[-1], order[0])
    )
    return Paragraph(
        f"How can that be? The groups differ. In {highest}. In {lowest}. "
        "Mixing them credits the premise with a difference that belongs to the groups."
    )


def _iter_ranking_blocks(strata: StratifiedTable, ranking: AttributeRanking) -> Iterator[Block]:
    """Yield a table of the attributes in `ranking`, unless it has none but that of `strata`."""
    attribute_indices, statistics = ranking.attribute_indices.tolist(), ranking.statistics
    if not attribute_indices:
        yield Paragraph("No attribute has two groups that can be compared for this rule.")
    if set(attribute_indices) <= {strata.attribute_index}:
        return
    attributes = strata.selection.items.data.attributes
    rows = [
        (
            Span(
                attributes[attribute_index].name, target=StratificationLink(strata.selection, attribute_index)
            ),
            REVERSAL_LABELS[ReversalType(statistics.reversal_types[rank])],
            f"{statistics.reversed_counts[rank]} of {statistics.comparable_counts[rank]}",
            format_measure(statistics.odds_ratios[rank]),
        )
        for rank, attribute_index in enumerate(attribute_indices[:_MAX_LISTED_ATTRIBUTES])
    ]
    subject = format_count(len(attribute_indices), "attribute")
    yield Heading(f"{subject} with groups to compare, strongest reversal first")
    yield Table(("Attribute", "Finding", "Groups reversed", "Mantel-Haenszel"), rows, numeric_columns={2, 3})
    if len(attribute_indices) > len(rows):
        reversing_count = int((statistics.reversal_types > ReversalType.NO_REVERSAL).sum())
        yield make_note(f"These are the first {len(rows)}. In all, {reversing_count:,} reverse the rule.")
