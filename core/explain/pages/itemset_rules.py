"""The page of all rules of one itemset: each passes, fails, or is pruned by an earlier failure."""

from assoclab.core.analysis.rule_selection import Itemset, RuleSelection
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.explain.document import (
    Block,
    Document,
    Span,
    Table,
    Text,
    format_percent,
    make_bold,
    make_count_link,
    make_message_document,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.steps import Notation, get_page_entries, resolve_step
from assoclab.core.explain.traces.itemset_rules import PremiseTest, list_premises, trace_itemset_rules
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


def build_itemset_rules_page(
    model: ItemsetModel,
    itemset: Itemset,
    min_confidence: float,
    step_index: int | None,
    start: int,
    progress: Progress,
) -> Document:
    """Return step `step_index` for `itemset`, of two or more of `model.items`, from rule `start` on."""
    items, notation = model.items, Notation(model.items)
    tests = trace_itemset_rules(items, itemset, min_confidence, progress)
    name, count = notation.format_itemset(itemset), items.count_support(itemset)
    if not count:
        return make_message_document(f"No row holds {name}, so it gives no rules.")
    premises, step_count = list_premises(items, itemset), len(tests) + 2
    index = resolve_step(step_index, step_count)

    def get_consequent(premise: Itemset) -> Itemset:
        return tuple(item for item in itemset if item not in premise)

    def format_rule(premise: Itemset) -> str:
        return f"{notation.format_members(premise)} ==> {notation.format_members(get_consequent(premise))}"

    def format_confidence(test: PremiseTest) -> Text:
        premise_link = make_count_link(test.premise_count, items, test.premise)
        return f"{count:,}/", premise_link, f" = {format_percent(count / test.premise_count)}"

    cells: dict[Itemset, tuple[Text, Text]] = {}
    for test in tests[:index]:
        cells[test.premise] = format_confidence(test), _format_outcome(test)
        reason = Span(f"Pruned by {format_rule(test.premise)}", "muted")
        cells |= dict.fromkeys(test.pruned_premises, ("", reason))
    summary: Text
    if index == 0:
        summary = (
            make_bold(f"{name} gives {format_count(len(premises), 'rule')} to test. "),
            f"Each has the count {count:,}, so its confidence is {count:,} over the count of its premise. "
            "The largest premises go first, because a failure rules out every subset of its premise.",
        )
    elif index <= len(tests):
        test = tests[index - 1]
        pruned_text = notation.format_itemsets(test.pruned_premises)
        summary = (
            (
                make_bold(f"{format_rule(test.premise)}. "),
                "Its confidence is ",
                format_confidence(test),
                ". ",
            ),
            (_format_outcome(test), "."),
            f" No subset of its premise is in fewer rows, so this prunes {pruned_text}." * bool(pruned_text),
        )
    else:
        passed_count = sum(test.passed for test in tests)
        summary = (
            make_bold(f"{passed_count:,} of the {len(premises):,} rules of {name} "),
            f"{'reaches' if passed_count == 1 else 'reach'} a confidence of "
            f"{format_percent(min_confidence)}. Failed: {len(tests) - passed_count:,}. "
            f"Pruned without counting: {len(premises) - len(tests):,}.",
        )
    blocks: list[Block] = [make_summary(summary)]
    if count < model.min_count:
        blocks.append(
            make_note(f"{name} is not frequent, with a count of {count:,}, so the run skips its rules.")
        )
    rows = [
        (
            format_rule(premise),
            *cells.get(premise, ("", "")),
            Span(
                "Is it listed?",
                "action",
                RuleSelection(items, tuple(sorted(premise)), get_consequent(premise)),
            ),
        )
        for premise in get_page_entries(premises, start)
    ]
    blocks.append(Table(("Rule", "Confidence", "Result", ""), rows, nowrap_columns={1, 3}))
    return Document(blocks, len(premises), step_index=index, step_count=step_count)


def _format_outcome(test: PremiseTest) -> Span:
    return Span("Passes", "good") if test.passed else Span("Fails", "bad")
