"""The Simpson's paradox pages for many rules: which of them some attribute reverses."""

from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.analysis.simpson import MAX_ITEM_PAIRS, ReversalType, RuleReversals
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Block,
    Document,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_message_document,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.simpson import (
    GROUP_SIZE_NOTE,
    ITEM_PAIRS_ACTION,
    REVERSAL_LABELS,
    StratificationLink,
)
from assoclab.core.text_format import format_count

_DEFINITIONS = Paragraph(
    "In a full reversal, every group points the opposite way to all the rows together. In a "
    f"Mantel-Haenszel reversal, the groups do so on balance. {GROUP_SIZE_NOTE}"
)
_ITEM_PAIRS_NOTE = make_note(
    "These need not be rules of the run. They are the pairs that occur together more often than chance would "
    f"have it, up to the {MAX_ITEM_PAIRS} with the highest leverage."
)


def build_reversals_page(reversals: RuleReversals, start: int = 0) -> Document:
    """Return the page that lists the reversed rules of a run, from index `start`."""
    if not len(reversals.rule_indices):
        return make_message_document("There are no rules to check.", ITEM_PAIRS_ACTION)
    rows = [
        (f"{reversals.rule_indices[entry] + 1:,}", *_format_entry(reversals, entry))
        for entry in _get_page_entries(reversals, start)
    ]
    table = Table(
        ("No.", "Rule", "Finding", "Grouped by", ""), rows, numeric_columns={0}, nowrap_columns={2, 4}
    )
    totals = _describe_totals(reversals, format_count(len(reversals.rule_indices), "rule"))
    return _build_page(
        reversals, (totals, "" if len(reversals.reversed_entries) else ITEM_PAIRS_ACTION), table
    )


def build_item_pairs_page(reversals: RuleReversals, start: int = 0) -> Document:
    """Return the page that lists the reversed rules among those of `mine_item_pairs`, from index `start`."""
    if not len(reversals.rule_indices):
        return make_message_document("No two items go together in enough rows to check.")
    rows = [_format_entry(reversals, entry) for entry in _get_page_entries(reversals, start)]
    table = Table(("Rule", "Finding", "Grouped by", ""), rows, nowrap_columns={1, 3})
    totals = _describe_totals(reversals, f"{format_count(len(reversals.rule_indices), 'pair')} of items")
    return _build_page(reversals, totals, table, _ITEM_PAIRS_NOTE)


def _build_page(reversals: RuleReversals, summary: Text, table: Table, *notes: Block) -> Document:
    blocks = [make_summary(summary), *([table] if table.rows else []), _DEFINITIONS, *notes]
    if untested_count := int((reversals.reversal_types == ReversalType.NOT_COMPARABLE).sum()):
        blocks.append(
            make_note(f"For {format_count(untested_count, 'rule')}, no attribute had two such groups.")
        )
    return Document(blocks, len(reversals.reversed_entries))


def _get_page_entries(reversals: RuleReversals, start: int) -> list[int]:
    return reversals.reversed_entries[start : start + ROWS_PER_PAGE].tolist()


def _describe_totals(reversals: RuleReversals, subject: str) -> Text:
    full_count = int((reversals.reversal_types == ReversalType.FULL).sum())
    counts = {
        "full reversal": full_count,
        "Mantel-Haenszel reversal": len(reversals.reversed_entries) - full_count,
    }
    totals = (
        " and ".join(format_count(count, noun) for noun, count in counts.items() if count) or "no reversal"
    )
    return make_bold(f"{subject} checked against every other attribute. "), f"Found: {totals}."


def _format_entry(reversals: RuleReversals, entry: int) -> tuple[Text, ...]:
    """Return the table cells for the element of `reversals` at index `entry`."""
    selection = RuleSelection.from_rules(reversals.rules, int(reversals.rule_indices[entry]))
    attribute_index = int(reversals.attribute_indices[entry])
    attribute_names = selection.items.data.attributes[attribute_index].name
    if (other_count := reversals.reversing_attribute_counts[entry] - 1) > 0:
        attribute_names += f" and {other_count} more"
    return (
        selection.text,
        REVERSAL_LABELS[ReversalType(reversals.reversal_types[entry])],
        attribute_names,
        Span("Show the groups", "action", StratificationLink(selection, attribute_index)),
    )
