"""The Selected attribute section: label counts, or statistics for numbers and dates."""

import math

import numpy as np
from PySide6.QtWidgets import QWidget

from assoclab.core.array_types import FloatArray
from assoclab.core.data.cell_text import format_value
from assoclab.core.data.column import Column
from assoclab.core.data.summary import ColumnSummary, NumericStatistics, summarize_column
from assoclab.core.java.numbers import format_decimal
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.summary_card import SummaryCard, format_number
from assoclab.gui.widgets.layouts import make_column
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable

_STATISTIC_NAMES = ("Minimum", "Maximum", "Mean", "StdDev")
_MS_PER_DAY = 86_400_000


class AttributeDetails(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._runner = JobRunner(self)
        self.summary_card = SummaryCard(("Name", "Type"), ("Missing", "Distinct", "Unique"))
        self.table = ArrayTable("Values of the selected attribute")
        self.table.setMinimumHeight(4 * self.table.verticalHeader().defaultSectionSize() + 6)
        self.setLayout(make_column(self.summary_card, self.table, grow=self.table))

    def show_column(self, column: Column, weights: FloatArray | None) -> None:
        self._runner.start_job(
            lambda _: summarize_column(column, weights), lambda summary: self._show_summary(column, summary)
        )

    def _show_summary(self, column: Column, summary: ColumnSummary) -> None:
        def format_with_percentage(count: int) -> str:
            return f"{count} ({format_decimal(100 * count / max(column.size, 1), 0)}%)"

        name, type_name = column.attribute.name, column.attribute.type.capitalize()
        self.summary_card.show_values(
            name,
            type_name,
            format_with_percentage(summary.missing_count),
            str(summary.distinct_count),
            format_with_percentage(summary.unique_count),
        )
        if summary.statistics:
            self._show_statistics(column, summary.statistics)
        else:
            self._show_labels(column, summary)

    def _show_labels(self, column: Column, summary: ColumnSummary) -> None:
        is_nominal = column.attribute.type == "nominal"
        columns = (
            ArrayColumn("No.", lambda code: str(code + 1), is_numeric=True),
            ArrayColumn("Label" if is_nominal else "Text", column.texts.__getitem__, is_expanding=True),
            ArrayColumn("Count", lambda code: str(summary.counts[code]), is_numeric=True),
            ArrayColumn("Weight", lambda code: format_number(summary.weights[code]), is_numeric=True),
        )
        self.table.show_rows(
            columns, np.arange(len(column.texts)) if is_nominal else np.flatnonzero(summary.counts)
        )

    def _show_statistics(self, column: Column, statistics: NumericStatistics) -> None:
        values = (statistics.minimum, statistics.maximum, statistics.mean)
        if column.attribute.type == "date":
            texts = [format_value(column, value) or "–" for value in values]
            unit = " days" if math.isfinite(statistics.standard_deviation) else ""
            texts.append(format_number(statistics.standard_deviation / _MS_PER_DAY) + unit)
        else:
            texts = [format_number(value) for value in (*values, statistics.standard_deviation)]
        columns = (
            ArrayColumn("Statistic", _STATISTIC_NAMES.__getitem__, is_expanding=True),
            ArrayColumn("Value", texts.__getitem__, is_expanding=True),
        )
        self.table.show_rows(columns, np.arange(len(texts)))
