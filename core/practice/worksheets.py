"""Worksheets: generated exercises, each with an answer key that is worked out from a run of AllRules."""

from collections.abc import Iterator
from itertools import combinations

from assoclab.core.analysis.candidates import Candidate, CandidateLevel, CandidateStatus
from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import (
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    format_number,
    make_bold,
    make_note,
)
from assoclab.core.explain.pages.levels import get_last_level
from assoclab.core.explain.printout import FieldRow, NumberedList, PrintBlock, Printout
from assoclab.core.practice.generator import WorksheetSettings, generate_datasets
from assoclab.core.practice.rule_tables import build_calculations_table
from assoclab.core.practice.transactions import build_transactions_table
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_TASKS = (
    "How many transactions must hold an itemset for it to be frequent?",
    "Find all frequent itemsets with Apriori. For each size k, list the candidates, say which are pruned and "
    "why, count the rest, and give L(k).",
    "List every rule of the frequent itemsets, with its confidence. Mark those that reach the minimum.",
    "Give the support, confidence and lift of each rule that you marked.",
)


def build_worksheets(settings: WorksheetSettings, progress: Progress) -> Printout:
    """Return a page for each exercise of `settings`, and then the key of each."""
    exercises, keys = [], []
    for index, data in enumerate(generate_datasets(settings, progress)):
        progress.report_status("Working out the keys", index / settings.exercise_count)
        model = settings.associator.run(data, Progress())
        if settings.has_exercises:
            exercises.append(list(_iter_exercise_blocks(settings, model, index + 1)))
        if settings.has_keys:
            keys.append(list(_iter_key_blocks(settings, model, index + 1)))
    return Printout(f"Association rules, set {settings.seed}", [*exercises, *keys])


def _is_support_a_count(settings: WorksheetSettings) -> bool:
    return settings.min_support.strip().isdecimal()


def _describe_thresholds(settings: WorksheetSettings) -> Text:
    support = settings.min_support.strip()
    if _is_support_a_count(settings):
        support = format_count(settings.min_count, "transaction")
    confidence = make_bold(settings.min_confidence.strip())
    return "The minimum support is ", make_bold(support), ", and the minimum confidence is ", confidence, "."


def _iter_exercise_blocks(
    settings: WorksheetSettings, model: CycleModel, number: int
) -> Iterator[PrintBlock]:
    yield Heading(f"Exercise {number}", 1)
    yield FieldRow([("Name", ""), ("Roll number", ""), ("Date", "")])
    yield Heading("The transactions", 2)
    yield build_transactions_table(model.items)
    yield Heading("Questions", 2)
    yield Paragraph((_describe_thresholds(settings), " Show your work."))
    yield NumberedList(_TASKS[_is_support_a_count(settings) :])


def _iter_key_blocks(settings: WorksheetSettings, model: CycleModel, number: int) -> Iterator[PrintBlock]:
    cycle, items = model.cycles[-1], model.items
    transactions = "; ".join(
        str(row[1]).replace(", ", "") for row in build_transactions_table(model.items).rows
    )
    yield Heading(f"Key to exercise {number}", 1)
    yield make_note(f"Transactions: {transactions}. ", _describe_thresholds(settings))
    if not _is_support_a_count(settings):
        product = format_number(model.schedule.get_exact_product(cycle.support))
        calculation = (
            f"{settings.min_support.strip()} of {len(items.data)} is {product}, so an itemset needs "
        )
        yield Heading("Transactions needed", 2)
        yield Paragraph((calculation, make_bold(format_count(model.min_count, "transaction")), "."))
    yield Heading("Frequent itemsets", 2)
    support_counts: dict[Itemset, int] = {}
    rows = []
    for k in range(1, get_last_level(model, cycle) + 1):
        level = CandidateLevel(model, cycle, k)
        candidates = level.list_candidates(tuple(CandidateStatus), 0, 1 << len(items), Progress())
        rows.append(_make_level_row(model, k, candidates))
        support_counts |= {
            candidate.itemset: candidate.count
            for candidate in candidates
            if candidate.status is CandidateStatus.LARGE
        }
    headings = "k", "Pruned after the join", "Candidates, with their counts", "L(k)"
    yield Table(headings, rows, numeric_columns={0}, width_percents={0: 4, 1: 30, 2: 38, 3: 28})
    yield Heading("Rules and their confidence", 2)
    rule_rows = [
        (items.format_itemset(itemset, ""), list(_iter_rule_texts(model, itemset, support_counts)))
        for itemset in support_counts
        if len(itemset) > 1
    ]
    if rule_rows:
        yield Table(("Itemset", "Rules; ✓ reaches the minimum"), rule_rows, width_percents={0: 10, 1: 90})
    if not len(model.rules):
        yield Paragraph("No rule reaches the minimum confidence.")
        return
    yield Heading(f"Support, confidence and lift of the {format_count(len(model.rules), 'rule')}", 2)
    yield build_calculations_table(model.rules, len(model.rules))


def _make_level_row(model: CycleModel, k: int, candidates: list[Candidate]) -> tuple[Text, ...]:
    def format_name(itemset: Itemset) -> str:
        return model.items.format_itemset(itemset, "")

    pruned, counted, large = [], [], []
    for candidate in candidates:
        name = format_name(candidate.itemset)
        if candidate.status is CandidateStatus.PRUNED:
            pruned.append(f"{name}: {format_name(candidate.subset)} is not in L({k - 1})")
            continue
        counted.append(f"{name}\N{NO-BREAK SPACE}{candidate.count}")
        if candidate.status is CandidateStatus.LARGE:
            large.append(name)
    large_text = make_bold(", ".join(large)), f" ({len(large)})" if large else "empty"
    return str(k), "\n".join(pruned) or "none", ", ".join(counted) or "none", large_text


def _iter_rule_texts(
    model: CycleModel, itemset: Itemset, support_counts: dict[Itemset, int]
) -> Iterator[Text]:
    """Yield each rule of `itemset` with its confidence, largest premise first, marked if `model` has it."""
    accepted_rules = {
        (model.rules.premises[index], model.rules.consequents[index]) for index in range(len(model.rules))
    }
    for size in range(len(itemset) - 1, 0, -1):
        for premise in combinations(itemset, size):
            consequent = tuple(item for item in itemset if item not in premise)
            sides = " ⇒ ".join(model.items.format_itemset(side, "") for side in (premise, consequent))
            text = f"{sides}: {support_counts[itemset]}/{support_counts[premise]}"
            is_accepted = (premise, consequent) in accepted_rules
            # No line may break inside a rule.
            text = (f"{text} ✓" if is_accepted else text).replace(" ", "\N{NO-BREAK SPACE}")
            yield Span(text.replace("/", "/\N{WORD JOINER}"), "good" if is_accepted else "")
            yield "\N{NO-BREAK SPACE}" * 6 + " "
