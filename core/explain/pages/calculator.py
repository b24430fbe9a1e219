"""The calculator page: the measures of any contingency table, before and after each transformation."""

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.invariance import TRANSFORMATIONS, TableTransformation
from assoclab.core.analysis.measures import MEASURES, Measure
from assoclab.core.explain.document import (
    Document,
    Heading,
    Span,
    Table,
    Text,
    make_bold,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.rule import build_contingency_block, describe_rule, iter_measure_blocks
from assoclab.core.text_format import format_list

TEA_AND_COFFEE_CELLS = 150, 50, 650, 150
_TEA_NOTE = "These are the counts of the Tea and coffee sample, with tea as A and coffee as B. "


def build_calculator_page(table: ContingencyTable) -> Document:
    is_sample = tuple(map(int, table.cells)) == TEA_AND_COFFEE_CELLS
    return Document(
        [
            make_summary(_TEA_NOTE if is_sample else "", describe_rule(table)),
            Heading("Three changes to the table"),
            _build_transformation_table(table),
            Heading("Each measure, before and after"),
            _build_invariance_table(table),
            make_note(
                "“Same” holds for every table. “Same here” is the luck of this table: "
                "with other counts the measure changes."
            ),
            Heading("The table and its totals"),
            build_contingency_block(table),
            *iter_measure_blocks(table),
        ]
    )


def _build_transformation_table(table: ContingencyTable) -> Table:
    """Return a row for each transformation, with the cells it gives and the measures that are invariant."""
    rows = [
        (
            (make_bold(f"{transformation.title}. "), transformation.help),
            *(f"{int(cell):,}" for cell in transformation.apply(table).cells),
            format_list(
                [measure.title for measure in MEASURES.values() if transformation.preserves_measure(measure)]
            ),
        )
        for transformation in TRANSFORMATIONS
    ]
    headings = "Change", "f11", "f10", "f01", "f00", "Measures that always survive"
    return Table(headings, rows, numeric_columns={1, 2, 3, 4}, width_percents={0: 38, 5: 38})


def _build_invariance_table(table: ContingencyTable) -> Table:
    """Return a row for each measure, with its value before and after each transformation."""
    rows = [
        (
            measure.title,
            make_bold(measure.format_value(measure(table), 6)),
            *(
                _format_transformed_value(transformation, measure, table)
                for transformation in TRANSFORMATIONS
            ),
        )
        for measure in MEASURES.values()
    ]
    after_headings = (f"After {transformation.title.lower()}" for transformation in TRANSFORMATIONS)
    return Table(("Measure", "This table", *after_headings), rows, numeric_columns={1, 2, 3, 4})


def _format_transformed_value(
    transformation: TableTransformation, measure: Measure, table: ContingencyTable
) -> Text:
    value = measure.format_value(measure(transformation.apply(table)), 6)
    if transformation.preserves_measure(measure):
        return Span(f"same: {value}", "good")
    if transformation.preserves_measure(measure, table):
        return Span("same here: ", "muted"), value
    return value
