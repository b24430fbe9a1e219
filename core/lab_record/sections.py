"""The content of each section of a lab record, for one run."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.analysis.measures import format_measure
from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.analysis.rule_selection import RuleSelection, include_all_labels
from assoclab.core.analysis.simpson import ReversalType, StratifiedTable, find_reversals, rank_attributes
from assoclab.core.api import Result
from assoclab.core.associators.base import RuleModel
from assoclab.core.associators.pattern_table import PatternModel, PatternTable
from assoclab.core.associators.report import Section, truncate_report
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.summary import summarize_column
from assoclab.core.errors import LimitError, OptionError
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Document,
    Heading,
    Paragraph,
    Table,
    Text,
    format_number,
    make_bold,
    make_note,
)
from assoclab.core.explain.pages.cycles import build_cycles_page
from assoclab.core.explain.pages.levels import build_level_page, get_last_level
from assoclab.core.explain.pages.near_misses import MissReason, build_near_misses_page
from assoclab.core.explain.pages.options import build_options_page
from assoclab.core.explain.pages.redundancy import build_redundancy_page
from assoclab.core.explain.pages.reversals import build_reversals_page
from assoclab.core.explain.pages.rule import build_rule_page
from assoclab.core.explain.pages.simpson import build_stratification_page
from assoclab.core.explain.pages.why_not import build_why_not_page
from assoclab.core.explain.printing import PrintBackend
from assoclab.core.explain.printout import Listing, PrintBlock
from assoclab.core.lab_record.settings import RecordSection, get_data_name
from assoclab.core.mining.items import Items
from assoclab.core.practice.rule_tables import build_calculations_table, build_rules_table
from assoclab.core.practice.transactions import build_transactions_table
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_MAX_OUTPUT_CHARACTERS = 300_000
# The lines that a shortened output keeps of each of its parts.
_SHORT_OUTPUT_LINES = {
    Section.RUN_INFORMATION: 30,
    Section.SUMMARY: 80,
    Section.ITEMSETS: 30,
    Section.RULES: 24,
}
# The output is split into short listings, so that a PDF can be laid out in short steps.
_LINES_PER_LISTING = 80
# Empty lines, except after a heading, which ends with ":" or "=" and must stay with the text below it.
_PARAGRAPH_BREAK = re.compile(r"(?<![:=\n])\n{2,}|\n(?==== )")
# With more large itemsets than this, the searches for candidates and near misses could take minutes.
_MAX_EXPLAINED_ITEMSETS = 200_000
# Large items × large itemsets × rows. Above this, the default record does not wait to count the candidates.
_MAX_CANDIDATE_WORK = 1e8
# With fewer rows than this, a candidate takes about as long.
_MIN_WORK_PER_CANDIDATE = 512
_MAX_NEAR_MISSES = 10
_MAX_CALCULATED_RULES = 20
_MAX_LISTED_LABELS = 12
_MAX_LISTED_ATTRIBUTES = 25
_MAX_LISTED_TRANSACTIONS = 20


class SectionRequest(NamedTuple):
    """Everything that the content of a section depends on."""

    result: Result
    has_full_output: bool
    has_rules_table: bool
    rule_sides: tuple[tuple[str, ...], tuple[str, ...]]
    """The item names of the premise and of the consequent of the rule to explain in full."""


def build_section_blocks(
    section: RecordSection, request: SectionRequest, progress: Progress, backend: PrintBackend
) -> list[PrintBlock]:
    """Return the blocks of `section`, without its heading: none if it does not apply to the run's model."""
    progress.raise_if_cancelled()
    try:
        return list(_select_blocks(section, request, progress, backend))
    except LimitError as error:
        return [make_note(str(error))]


def _select_blocks(
    section: RecordSection, request: SectionRequest, progress: Progress, backend: PrintBackend
) -> Iterable[PrintBlock]:
    result = request.result
    match section, model := result.model:
        case RecordSection.DATA, _:
            return _iter_data_blocks(result.data, progress)
        case RecordSection.OUTPUT, _:
            return _iter_output_blocks(result, request.has_full_output)
        case RecordSection.OPTIONS, _:
            return build_options_page(result.associator, result.data, model).blocks
        case RecordSection.CHARTS, _:
            return backend.render_charts(model, progress)
        case RecordSection.CYCLES, CycleModel() as model if not model.associator.has_single_cycle:
            return _iter_page_blocks(build_cycles_page(model))
        case RecordSection.ITEMSETS, CycleModel() as model if model.cycles:
            return _iter_level_summary_blocks(model, progress)
        case RecordSection.CANDIDATES, CycleModel() as model if model.cycles:
            return _iter_candidate_blocks(model, progress)
        case RecordSection.NEAR_MISSES, CycleModel() as model if model.cycles:
            _check_itemset_count(model)
            return build_near_misses_page(model, MissReason.METRIC, 0, progress, _MAX_NEAR_MISSES).blocks
        case RecordSection.RULE_IN_FULL, RuleModel() as model:
            return _iter_selected_rule_blocks(model, request, progress, backend)
        case RecordSection.RULES, PatternModel() as model:
            return _iter_pattern_blocks(model.make_table())
        case RecordSection.RULES, RuleModel() as model if not len(model.rules):
            return [Paragraph("The run was stopped." if model.cancelled else "The run found no rules.")]
        case _, RuleModel() as model if len(model.rules):
            return _select_rule_list_blocks(section, model, request, progress)
        case _:
            return ()


def _select_rule_list_blocks(
    section: RecordSection, model: RuleModel, request: SectionRequest, progress: Progress
) -> Iterable[PrintBlock]:
    rules = model.rules
    match section:
        case RecordSection.RULES:
            return _iter_table_blocks(build_rules_table(rules, ROWS_PER_PAGE), len(rules), "rule")
        case RecordSection.CALCULATIONS:
            table = build_calculations_table(
                rules, _MAX_CALCULATED_RULES, has_rule_texts=not request.has_rules_table
            )
            return _iter_table_blocks(table, len(rules), "rule")
        case RecordSection.REDUNDANCY:
            return _iter_page_blocks(build_redundancy_page(rules, find_redundant_rules(rules, progress)))
        case RecordSection.SIMPSON:
            reversals = find_reversals(rules, progress, np.arange(min(len(rules), ROWS_PER_PAGE)))
            return _iter_page_blocks(build_reversals_page(reversals))
        case _:
            return ()


def _iter_page_blocks(document: Document) -> Iterator[PrintBlock]:
    """Yield the blocks of `document`, and a note if that is only the first page of a list."""
    yield from document.blocks
    if document.entry_count > ROWS_PER_PAGE:
        yield make_note(f"The table has the first {ROWS_PER_PAGE} of {document.entry_count:,} entries.")


def _iter_table_blocks(table: Table, total_count: int, noun: str) -> Iterator[PrintBlock]:
    """Yield `table`, and a note if it has fewer than `total_count` rows, each of which is a `noun`."""
    yield table
    if total_count > len(table.rows):
        yield make_note(f"The table has the first {len(table.rows)} of {format_count(total_count, noun)}.")


def _iter_data_blocks(data: Dataset, progress: Progress) -> Iterator[PrintBlock]:
    is_basket_data = bool(data.columns) and all(len(attribute.labels) == 1 for attribute in data.attributes)
    row_noun, column_noun = ("transaction", "item") if is_basket_data else ("row", "attribute")
    size = f" has {format_count(len(data), row_noun)} and {format_count(len(data.columns), column_noun)}."
    yield Paragraph((make_bold(get_data_name(data)), size))
    if is_basket_data:
        items = Items.from_dataset(data)
        if 0 < len(data) <= _MAX_LISTED_TRANSACTIONS:
            yield build_transactions_table(items)
        else:
            top_items = np.argsort(-items.counts, kind="stable")[:_MAX_LISTED_ATTRIBUTES].tolist()
            texts = (f"{items.get_display_name(item)} ({items.counts[item]:,})" for item in top_items)
            yield Paragraph(f"The most frequent items are {', '.join(texts)}.")
        return
    rows = []
    for number, column in enumerate(data.columns[:_MAX_LISTED_ATTRIBUTES], 1):
        progress.raise_if_cancelled()
        attribute = column.attribute
        rows.append((str(number), attribute.name, attribute.type, *_describe_column(column, data)))
    headings = "No.", "Attribute", "Type", "Missing", "Values"
    table = Table(headings, rows, numeric_columns={0, 3}, nowrap_columns={2}, width_percents={1: 22, 4: 54})
    yield from _iter_table_blocks(table, len(data.columns), "attribute")


def _describe_column(column: Column, data: Dataset) -> tuple[str, str]:
    """Return the number of missing values in `column`, and a summary of its other values."""
    summary = summarize_column(column, data.weights)
    text = f"{summary.distinct_count:,} distinct"
    if column.attribute.type == "nominal":
        label_counts = zip(column.texts[:_MAX_LISTED_LABELS], summary.counts.tolist(), strict=False)
        text = ", ".join(f"{label} ({count:,})" for label, count in label_counts)
        if len(column.texts) > _MAX_LISTED_LABELS:
            text += f" and {len(column.texts) - _MAX_LISTED_LABELS:,} more"
    elif column.attribute.type == "numeric" and (statistics := summary.statistics) and summary.distinct_count:
        minimum, maximum = format_number(statistics.minimum), format_number(statistics.maximum)
        text = f"from {minimum} to {maximum}, mean {format_number(statistics.mean)}"
    return f"{summary.missing_count:,}", text


def _iter_output_blocks(result: Result, has_full_output: bool) -> Iterator[PrintBlock]:
    """Yield the report. Unless `has_full_output`, each long part of it is cut, with a note."""
    report = truncate_report(result.iter_report(), _MAX_OUTPUT_CHARACTERS)
    lines: list[str] = []
    for section, chunks in groupby(report.chunks, lambda chunk: chunk.section):
        section_lines = "".join(chunk.text for chunk in chunks).removesuffix("\n").split("\n")
        max_lines = _SHORT_OUTPUT_LINES[section]
        if not has_full_output and len(section_lines) > max_lines + 1:
            section_lines[max_lines:] = ["[… more lines are left out here]"]
        lines += section_lines
    for paragraph in _PARAGRAPH_BREAK.split("\n".join(lines).strip("\n")):
        paragraph_lines = [*re.sub(r"\n{3,}", "\n\n", paragraph).split("\n"), ""]
        for listing_lines in batched(paragraph_lines, _LINES_PER_LISTING, strict=False):
            yield Listing("\n".join(listing_lines))
    if not report.is_complete:
        yield make_note("The output is cut here. Save result buffer writes all of it.")


def _check_itemset_count(model: CycleModel) -> None:
    if (itemset_count := sum(model.cycles[-1].itemset_counts)) > _MAX_EXPLAINED_ITEMSETS:
        raise LimitError(
            f"There are {itemset_count:,} large itemsets, too many to work through on paper. "
            "The By hand view pages through their candidates, and finds the rules that just missed."
        )


def _iter_level_summary_blocks(model: CycleModel, progress: Progress) -> Iterator[PrintBlock]:
    """Yield the minimum count of the last cycle, and a table of what became of each level's candidates."""
    cycle, sizes = model.cycles[-1], model.cycles[-1].itemset_counts
    ending = f", reached in cycle {cycle.number}" if cycle.number > 1 else ""
    yield Paragraph(
        (
            f"The minimum support is {format_number(cycle.support)}{ending}. A large itemset needs ",
            make_bold(f"{cycle.min_count:,} of the {format_count(cycle.row_count, 'row')}"),
            ".",
        )
    )
    itemset_count = sum(sizes)
    if (
        not sizes
        or itemset_count > _MAX_EXPLAINED_ITEMSETS
        or sizes[0] * itemset_count * max(cycle.row_count, _MIN_WORK_PER_CANDIDATE) > _MAX_CANDIDATE_WORK
    ):
        size_texts = (f"L({k}) has {size:,}" for k, size in enumerate(sizes, 1))
        yield Paragraph(f"{'; '.join(size_texts) or 'No itemset is large'}.")
        return
    rows: list[tuple[Text, ...]] = []
    for k in range(1, get_last_level(model, cycle) + 1):
        counts = CandidateLevel(model, cycle, k).count_by_status(progress)
        large_count, pruned_count = counts[CandidateStatus.LARGE], counts[CandidateStatus.PRUNED]
        join_counts = sum(counts.values()), counts[CandidateStatus.SAME_ATTRIBUTE], pruned_count
        rows.append(
            (
                f"L({k})",
                *(f"{count:,}" if k > 1 else "–" for count in join_counts),
                f"{large_count + counts[CandidateStatus.INFREQUENT]:,}",
                make_bold(f"{large_count:,}"),
            )
        )
    headings = "Level", "Joined", "Within one attribute", "Pruned", "Candidates counted", "Large"
    yield Table(headings, rows, numeric_columns=range(1, 6), width_percents={0: 10})


def _iter_candidate_blocks(model: CycleModel, progress: Progress) -> Iterator[PrintBlock]:
    _check_itemset_count(model)
    cycle = model.cycles[-1]
    for k in range(1, get_last_level(model, cycle) + 1):
        yield Heading(f"L({k})")
        level = CandidateLevel(model, cycle, k)
        yield from _iter_page_blocks(build_level_page(level, tuple(CandidateStatus), 0, progress))


def _iter_pattern_blocks(patterns: PatternTable) -> Iterator[PrintBlock]:
    if not patterns.pattern_count:
        yield Paragraph(f"The run found no {patterns.noun}s.")
        return
    indices = np.arange(min(patterns.pattern_count, ROWS_PER_PAGE))
    columns = [[str(index + 1) for index in indices]]
    columns += [column.format_texts(indices) for column in patterns.text_columns]
    columns += [
        [format_measure(value, column.decimals) for value in column.values[indices]]
        for column in patterns.number_columns
    ]
    headings = ["No.", *(column.title for column in patterns.text_columns)]
    headings += [column.title for column in patterns.number_columns]
    numeric_columns = {0, *range(len(patterns.text_columns) + 1, len(columns))}
    table = Table(headings, list(zip(*columns, strict=True)), numeric_columns)
    yield from _iter_table_blocks(table, patterns.pattern_count, patterns.noun)


def _select_rule(model: RuleModel, request: SectionRequest) -> RuleSelection | None:
    """Return the requested rule if the data of `model` has its items, or else the first rule, if any."""
    items = include_all_labels(model.rules.items)
    try:
        selection = RuleSelection(
            items, *(tuple(sorted(items.get_indices(side))) for side in request.rule_sides)
        )
    except OptionError:
        selection = RuleSelection(items, ())
    if selection.is_rule:
        return selection
    return RuleSelection.from_rules(model.rules, 0) if len(model.rules) else None


def _iter_selected_rule_blocks(
    model: RuleModel, request: SectionRequest, progress: Progress, backend: PrintBackend
) -> Iterator[PrintBlock]:
    """Yield the measures of one rule, why `model` omits it if so, and its strongest reversal if any."""
    if not (selection := _select_rule(model, request)):
        return
    yield Paragraph(make_bold(selection.text))
    yield from build_rule_page(selection).blocks
    if isinstance(model, CycleModel) and selection.find_rule_index(model.rules) is None:
        yield Heading("Why the output does not list it")
        yield from build_why_not_page(model, selection).blocks
    ranking = rank_attributes(selection, progress)
    if (ranking.statistics.reversal_types > ReversalType.NO_REVERSAL).any():
        strata = StratifiedTable.from_selection(selection, int(ranking.attribute_indices[0]))
        yield Heading("This rule, group by group")
        yield from _iter_page_blocks(build_stratification_page(strata, ranking))
        yield from backend.render_charts(strata, progress)
