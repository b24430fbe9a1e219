"""The rule page: what one rule means, its contingency table, and the calculation of every measure."""

import math
from collections.abc import Iterator, Sequence

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import MEASURES, Measure, format_measure
from assoclab.core.analysis.rule_selection import RuleSelection, format_itemset
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    format_number,
    format_percent,
    get_page_range,
    make_bold,
    make_count_link,
    make_note,
    make_summary,
)
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.patterns import Rules
from assoclab.core.text_format import format_list

# The abbreviation under which the report prints a measure, by the measure's key.
_REPORT_LABELS = {"confidence": "conf", "lift": "lift", "leverage": "lev", "weka_conviction": "conv"}
_PRIMARY_KEYS = ("support", *_REPORT_LABELS, "conviction")


def build_rule_page(selection: RuleSelection) -> Document:
    table = selection.table
    premise = format_itemset(selection.items, selection.premise)
    consequent = format_itemset(selection.items, selection.consequent)
    return Document(
        [
            make_summary(describe_rule(table, selection)),
            Heading("Its 2×2 table"),
            Paragraph(f"A is the premise, {premise}. B is the consequent, {consequent}."),
            build_contingency_block(table, selection),
            *iter_measure_blocks(table),
        ]
    )


def describe_rule(table: ContingencyTable, selection: RuleSelection | None = None) -> Text:
    """Return what the rule of `table` says. With `selection`, the sides are named and the counts linked."""
    premise: Text = "A"
    consequent: Text = "B"
    premise_count: Text = f"{table.a:,.0f}"
    support_count: Text = f"{table.f11:,.0f}"
    if selection:
        items = selection.items
        premise = make_bold(format_list([items.get_display_name(item) for item in selection.premise])), " (A)"
        consequent = (
            make_bold(format_list([items.get_display_name(item) for item in selection.consequent])),
            " (B)",
        )
        premise_count = make_count_link(table.a, items, selection.premise)
        support_count = make_count_link(table.f11, items, selection.itemset)
    if not table.a:
        return "No row has ", premise, ", so the rule never applies and has no confidence."
    confidence, base_rate = float(table.f11 / table.a), float(table.b / table.n)
    is_misleading = table.determinant < 0 and 2 * table.f11 >= table.a
    return (
        ("Of the ", premise_count, " row with " if table.a == 1 else " rows with ", premise, ", "),
        (support_count, " also has " if table.f11 == 1 else " also have ", consequent, ". "),
        f"That is {format_percent(confidence)}, against {format_percent(base_rate)} of all rows, ",
        f"so with A, B is {describe_association(table)}. ",
        make_bold("The rule misleads, however confident it looks.") if is_misleading else "",
    )


def describe_association(table: ContingencyTable) -> str:
    """Return how likely the consequent is with the premise, relative to without it."""
    return (
        "more likely"
        if table.determinant > 0
        else "less likely"
        if table.determinant < 0
        else "just as likely"
    )


def build_contingency_block(table: ContingencyTable, selection: RuleSelection | None = None) -> Table:
    """Return the cells and totals of `table`. With `selection`, each count is a link to its rows."""

    def make_cell(symbol: str, count: float, has_a: bool | None = None, has_b: bool | None = None) -> Text:
        """Return one count. `has_a` and `has_b` say whether its rows contain a side; None allows both."""
        label = Span(f"{symbol} = ", "muted")
        if not selection:
            return label, make_bold(f"{int(count):,}")
        sides = (selection.premise, has_a), (selection.consequent, has_b)
        required_items = tuple(item for side, is_present in sides if is_present for item in side)
        excluded_itemsets = (side for side, is_present in sides if is_present is False)
        return label, make_count_link(count, selection.items, required_items, *excluded_itemsets)

    f11, f10, f01, f00, a, b, n = map(float, (*table.cells, table.a, table.b, table.n))
    rows = [
        (
            "A",
            make_cell("f11", f11, has_a=True, has_b=True),
            make_cell("f10", f10, has_a=True, has_b=False),
            make_cell("a", a, has_a=True),
        ),
        (
            "not A",
            make_cell("f01", f01, has_a=False, has_b=True),
            make_cell("f00", f00, has_a=False, has_b=False),
            make_cell("n − a", n - a, has_a=False),
        ),
        ("Total", make_cell("b", b, has_b=True), make_cell("n − b", n - b, has_b=False), make_cell("n", n)),
    ]
    return Table(("", "B", "not B", "Total"), rows, numeric_columns={1, 2, 3})


def iter_measure_blocks(table: ContingencyTable) -> Iterator[Block]:
    """Yield the formula, calculation and result of every measure of `table`."""
    yield Heading("Support, and the measures that WEKA prints")
    yield _build_measure_table(_PRIMARY_KEYS, table)
    if table.n:
        excess_rows = float(MEASURES["leverage"](table) * table.n)
        yield make_note(
            "Where lev is followed by a number in square brackets, that is leverage × n = "
            f"{format_number(excess_rows)}, with the fraction dropped: [{int(excess_rows)}]."
        )
    yield Heading("The other measures")
    yield Paragraph(
        "e is the number of rows in which A and B would agree by chance: (a × b + (n − a) × (n − b)) / n = "
        f"{format_number(table.e)}. ln is the natural logarithm, and 0 × ln(0) counts as 0. C(n, k) is the "
        "number of ways to choose k of n rows. A result is n/a where the formula divides 0 by 0."
    )
    yield _build_measure_table([key for key in MEASURES if key not in _PRIMARY_KEYS], table)


def build_rule_calculations_table(rules: Rules) -> Table:
    """Return the calculation of the support and the report's metrics, for the first page of `rules`."""
    measures = [MEASURES[key] for key in ("support", *_REPORT_LABELS)]
    rows = []
    for index in get_page_range(len(rules), 0):
        table = ContingencyTable.from_totals(
            rules.row_count,
            rules.premise_counts[index],
            rules.consequent_counts[index],
            rules.support_counts[index],
        )
        calculations = [
            (
                Span(f"\n{measure.title}: ", "muted"),
                f"{measure.format_calculation(table)} = ",
                make_bold(format_measure(measure(table))),
            )
            for measure in measures
        ]
        rows.append((str(index + 1), (make_bold(rules.format_rule(index)), calculations)))
    return Table(("No.", "Rule and its figures"), rows, numeric_columns={0})


def _build_measure_table(keys: Sequence[str], table: ContingencyTable) -> Table:
    headings = "Measure", "Formula, and the numbers put in", "Result", "What it tells you"
    rows = [_build_measure_row(MEASURES[key], table) for key in keys]
    return Table(headings, rows, numeric_columns={2}, width_percents={0: 15, 1: 35, 3: 38})


def _build_measure_row(measure: Measure, table: ContingencyTable) -> tuple[Text, ...]:
    value = float(measure(table))
    result: Text = make_bold(measure.format_value(value, 6))
    if measure.key in _REPORT_LABELS and not math.isnan(value):
        result = result, Span(f"\n{_REPORT_LABELS[measure.key]}:({format_decimal(value)})", "muted")
    help_text = measure.help
    if measure.independence_value is not None:
        help_text += f" Unrelated sides give {format_number(measure.independence_value)}."
    calculation = Span(measure.formula, "muted"), f"\n{measure.format_calculation(table)}"
    return measure.title, calculation, result, help_text
