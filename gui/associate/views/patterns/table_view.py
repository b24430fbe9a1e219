"""The Patterns view: a table of patterns that can be sorted, filtered and exported."""

import math
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit

from assoclab.core.analysis.pattern_selection import NUMBER_KEY, select_patterns
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.pattern_table import NumberColumn, PatternModel, PatternTable, TextColumn
from assoclab.core.exports import ITEMSET_FORMATS, export_patterns
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.patterns.selected_pattern_bar import SelectedPatternBar
from assoclab.gui.associate.views.shared.result_view import ResultView, format_visible_count, prompt_export
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import ElidedLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable


class PatternsView(ResultView):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(selection)
        self._patterns: PatternTable | None = None
        self._filter_runner = JobRunner(self)
        self.search_edit = QLineEdit(placeholderText="Filter by text", clearButtonEnabled=True)
        self.table = ArrayTable("Patterns")
        self.selected_pattern_bar = SelectedPatternBar(previous_widget=self.table)
        self.summary_label = ElidedLabel(role="muted")
        self.copy_button = make_button(
            "Copy", self.table.copy_rows, tooltip="Copy the selected lines, or all that are shown"
        )
        self.export_button = make_button(
            "Export...", self._export_patterns, tooltip="Save the lines that are shown, in this order"
        )
        set_accessible_text(self.search_edit, "Filter by text", "Each word must be part of the pattern.")
        footer = make_row(self.summary_label, self.copy_button, self.export_button, grow=self.summary_label)
        self.setLayout(
            make_column(self.search_edit, self.table, self.selected_pattern_bar, footer, grow=self.table)
        )
        selection.result_changed.connect(self.invalidate_content)
        self.search_edit.textChanged.connect(self._apply_filter)
        self.table.sorting_changed.connect(self._apply_filter)
        self.table.current_source_index_changed.connect(self.selected_pattern_bar.select_pattern)
        self.table.activated.connect(self.selected_pattern_bar.show_first_rows)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_context_menu)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search_edit.setFocus)

    @override
    def clear_state(self) -> None:
        self._filter_runner.discard_job()
        self._patterns = self.table.sorting = None
        self.selected_pattern_bar.set_table(None)
        self.table.clear_rows()
        self.search_edit.clear()

    @override
    def refresh_content(self) -> None:
        model = self.selection.get_model(PatternModel)
        self._patterns = patterns = model.make_table() if model else None
        self.search_edit.setEnabled(bool(patterns))
        self.selected_pattern_bar.set_table(patterns)
        if patterns is None:
            self.table.clear_rows(self.get_empty_message("patterns"))
        elif not patterns:
            self.table.clear_rows(f"{self.get_empty_message(f'{patterns.noun}s')} {patterns.empty_advice}")
        else:
            self.table.show_rows(_make_columns(patterns), np.arange(len(patterns)))
            self.table.set_placeholder_text(f"No {patterns.noun} has that text.")
        self._update_summary()

    def _apply_filter(self) -> None:
        if self._patterns:
            self._filter_runner.start_job(
                partial(select_patterns, self._patterns, self.search_edit.text(), self.table.sorting),
                self._show_indices,
            )

    def _show_indices(self, indices: Int64Array) -> None:
        selected_index = self.table.current_source_index
        self.table.show_rows(self.table.array_model.columns, indices)
        self.table.select_source_index(selected_index)
        self.table.scrollToTop()
        self.selected_pattern_bar.select_pattern(self.table.current_source_index)
        self._update_summary()

    def _update_summary(self) -> None:
        patterns, visible_count = self._patterns, len(self.table.array_model.source_indices)
        self.summary_label.setText(
            format_visible_count(visible_count, len(patterns), patterns.noun) if patterns else ""
        )
        self.copy_button.setEnabled(visible_count > 0)
        self.export_button.setEnabled(visible_count > 0)

    def _show_context_menu(self, point: QPoint) -> None:
        self.table.show_menu(point, (*self.selected_pattern_bar.buttons, self.copy_button))

    def _export_patterns(self) -> None:
        patterns, indices = self._patterns, self.table.array_model.source_indices
        assert patterns
        prompt_export(
            self,
            f"{patterns.noun}s",
            ITEMSET_FORMATS,
            lambda path, progress: export_patterns(patterns.take(indices), path, progress),
        )


def _make_columns(patterns: PatternTable) -> list[ArrayColumn]:
    return [
        ArrayColumn("No.", lambda index: str(index + 1), is_numeric=True, sort_key=NUMBER_KEY),
        *(
            ArrayColumn(column.title, partial(_format_text, column), sort_key=column.key, is_expanding=True)
            for column in patterns.text_columns
        ),
        *(
            ArrayColumn(
                column.title,
                partial(_format_number, column),
                is_numeric=True,
                tooltip=column.tooltip,
                sort_key=column.key,
                has_two_line_title=True,
            )
            for column in patterns.number_columns
        ),
    ]


def _format_text(column: TextColumn, index: int) -> str:
    return column.format_texts(np.array([index]))[0]


def _format_number(column: NumberColumn, index: int) -> str:
    value = column.values[index].item()
    if isinstance(value, int):
        return str(value)
    return "n/a" if math.isnan(value) else f"{value:.{column.decimals}f}"
