"""The dialogs that show each rule's figures beside its figures in held-out rows or in another file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import override

import numpy as np
from PySide6.QtWidgets import QComboBox, QDialog, QLayout, QSpinBox, QWidget

from assoclab.core.analysis.evaluation import TEST_PREFIX, RuleEvaluation
from assoclab.core.analysis.filtering import RuleFilter, RuleIndex
from assoclab.core.array_types import Int64Array
from assoclab.core.errors import AssocLabError
from assoclab.core.exports import ITEMSET_FORMATS, export_patterns
from assoclab.core.formats.registry import format_open_filters
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
from assoclab.core.project.edit_steps import EditStep
from assoclab.core.project.steps import LoadStep, Step
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.rules.columns import make_quantity_column, make_side_columns
from assoclab.gui.associate.views.rules.evaluation_request import FileRequest, HoldoutRequest
from assoclab.gui.associate.views.shared.result_view import prompt_export
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.banner import Banner, BannerAction
from assoclab.gui.widgets.dialogs import ask_question, choose_file_to_open, open_dialog
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row, resize_within_screen
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable

_COMPARED_KEYS = "count", "support", "confidence", "lift"
_DEFAULT_TEST_PERCENT = 30
_ROW_EDITS_NOTE = " (edits of cells and rows are not repeated)"
_HOLDOUT_NOTE = "The run and the filters are repeated on the other rows, so the rules can differ."


def open_holdout_dialog(parent: QWidget, selection: ResultSelectionModel) -> None:
    open_dialog(HoldoutDialog(parent, selection))


def choose_evaluation_file(parent: QWidget, selection: ResultSelectionModel) -> None:
    """Ask for a file and whether to prepare it as the run's data was. Then count the visible rules in it."""
    result, rules, rule_indices, steps = (
        selection.result,
        selection.rules,
        selection.visible_indices,
        selection.steps,
    )
    assert result and rules

    def evaluate_file(path: Path, repeated_steps: tuple[Step, ...]) -> None:
        heading = ElidedLabel(f"The rules shown, counted in {path.name}", role="heading")
        dialog = EvaluationDialog(parent, "Test on another file", make_row(heading, grow=heading))
        request = FileRequest(result, rules, rule_indices, path, repeated_steps)
        dialog.start_evaluation(request.compute_evaluation, rule_indices)
        open_dialog(dialog)

    def on_file_selected(path: Path) -> None:
        if not (sentences := _list_preparations(steps)):
            evaluate_file(path, ())
            return
        ask_question(
            parent,
            "\n• ".join(
                [f"The run's data was prepared in this way. Do the same to {path.name}?\n", *sentences]
            ),
            {
                "Prepare it the same way": partial(evaluate_file, path, steps),
                "Use it as it is": partial(evaluate_file, path, ()),
            },
        )

    choose_file_to_open(parent, "Test on another file", format_open_filters(), on_file_selected)


def _list_preparations(steps: tuple[Step, ...]) -> list[str]:
    """Return a sentence for each of `steps` that plain opening of a file would not repeat."""
    has_choices = any(isinstance(step, LoadStep) and step.options != ImportOptions() for step in steps)
    sentences = ["Opened with your settings in the import dialog"] if has_choices else []
    for step in steps[1:]:
        has_row_edits = isinstance(step, EditStep) and step.has_row_edits
        sentences.append(step.sentence + (_ROW_EDITS_NOTE if has_row_edits else ""))
    return sentences


class EvaluationDialog(QDialog):
    """A table of rules with both sets of figures, which can be sorted, copied and exported."""

    def __init__(self, parent: QWidget, title: str, header: QLayout) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self._evaluation: RuleEvaluation | None = None
        self._runner = JobRunner(self)
        self.banner = Banner(closable=False)
        self.summary_label = PlainLabel(wrap=True)
        self.table = ArrayTable("Tested rules")
        self.row_count_label = ElidedLabel(role="muted")
        self.copy_button = make_button(
            "Copy", self.table.copy_rows, tooltip="Copy the selected rules, or all"
        )
        self.export_button = make_button(
            "Export...", self._export_rules, tooltip="Save the rules with both sets of figures"
        )
        buttons = self.copy_button, self.export_button, make_button("Close", self.reject)
        footer = make_row(self.row_count_label, *buttons, grow=self.row_count_label)
        sections = header, self.banner, self.summary_label, self.table, footer
        self.setLayout(make_column(*sections, grow=self.table, margin=theme.MARGIN))
        resize_within_screen(self, 1240, 620)
        self.table.sorting_changed.connect(self._sort_rules)

    def start_evaluation(
        self, compute_evaluation: Callable[[Progress], RuleEvaluation], rule_indices: Int64Array | None = None
    ) -> None:
        """Call `compute_evaluation` in a job. `rule_indices` give its rules' numbers in the Rules table."""

        def compute_with_summary(progress: Progress) -> tuple[RuleEvaluation, str]:
            evaluation = compute_evaluation(progress)
            return evaluation, evaluation.format_summary() if evaluation.mined else ""

        self._evaluation = self.table.sorting = None
        self.table.clear_rows()
        self.summary_label.hide()
        self.row_count_label.setText("")
        self._enable_buttons(False)
        self.banner.show_message("Counting the rules…", [BannerAction("Stop", self._runner.cancel_job)])
        self._runner.start_job(
            compute_with_summary,
            lambda outcome: self._show_evaluation(*outcome, rule_indices),
            on_error=self._show_error,
            on_cancelled=lambda: self.banner.show_message("The test was stopped."),
        )

    @override
    def done(self, result: int) -> None:
        self._runner.discard_job()
        super().done(result)

    def _show_evaluation(
        self, evaluation: RuleEvaluation, summary: str, rule_indices: Int64Array | None
    ) -> None:
        self._evaluation = evaluation
        self.banner.clear_message()
        if evaluation.absent_items_text:
            self.banner.show_message(evaluation.absent_items_text, tone="warning")
        self.summary_label.setText(summary)
        self.summary_label.setVisible(bool(summary))
        mined_text, tested_text = (
            format_count(rules.row_count, "row") for rules in (evaluation.mined, evaluation.tested)
        )
        self.row_count_label.setText(f"Mined from {mined_text}, tested on {tested_text}")
        self.table.set_placeholder_text("The other rows give no rules, or none that pass the filters.")
        indices = np.arange(len(evaluation.mined))
        self.table.show_rows(
            _make_columns(evaluation, indices if rule_indices is None else rule_indices), indices
        )
        self._enable_buttons(len(indices) > 0)

    def _show_error(self, error: AssocLabError) -> None:
        self.banner.show_message(str(error), tone="error")

    def _enable_buttons(self, is_enabled: bool) -> None:
        self.copy_button.setEnabled(is_enabled)
        self.export_button.setEnabled(is_enabled)

    def _sort_rules(self) -> None:
        evaluation, sorting = self._evaluation, self.table.sorting
        assert evaluation and sorting
        rules = evaluation.tested if sorting.key.startswith(TEST_PREFIX) else evaluation.mined
        sort_order = replace(sorting, key=sorting.key.removeprefix(TEST_PREFIX))
        self._runner.start_job(
            lambda progress: RuleIndex(rules).select_rules(RuleFilter(), sort_order, progress),
            lambda indices: self.table.show_rows(self.table.array_model.columns, indices),
        )

    def _export_rules(self) -> None:
        evaluation, indices = self._evaluation, self.table.array_model.source_indices
        assert evaluation
        prompt_export(
            self,
            "tested rules",
            ITEMSET_FORMATS,
            lambda path, progress: export_patterns(evaluation.make_table(indices), path, progress),
        )


class HoldoutDialog(EvaluationDialog):
    def __init__(self, parent: QWidget, selection: ResultSelectionModel) -> None:
        assert selection.result
        percent_box = QSpinBox(minimum=1, maximum=99, value=_DEFAULT_TEST_PERCENT, suffix="%")
        percent_box.setKeyboardTracking(False)
        order_box = QComboBox()
        order_box.addItems(["of the rows, at random", "of the rows, from the end"])
        note = ElidedLabel(_HOLDOUT_NOTE, role="muted")
        header = make_row(PlainLabel("Hold out"), percent_box, order_box, note, grow=note)
        super().__init__(parent, "Test on held-out rows", header)
        self._result, self._rule_filter = selection.result, selection.combined_filter
        self.percent_box, self.order_box = percent_box, order_box
        set_accessible_text(percent_box, "Share of the rows to hold out")
        set_accessible_text(order_box, "Which rows to hold out")
        percent_box.valueChanged.connect(self._start_holdout)
        order_box.currentIndexChanged.connect(self._start_holdout)
        self._start_holdout()

    def _start_holdout(self) -> None:
        request = HoldoutRequest(
            self._result, self._rule_filter, self.percent_box.value(), self.order_box.currentIndex() == 0
        )
        self.start_evaluation(request.compute_evaluation)


def _make_columns(evaluation: RuleEvaluation, rule_indices: Int64Array) -> list[ArrayColumn]:
    """Return the number and the sides, then each compared figure followed by its value in the test rows."""

    def make_test_column(key: str) -> ArrayColumn:
        column = make_quantity_column(evaluation.tested, key)
        return replace(
            column, title=f"{column.title} (test)", sort_key=TEST_PREFIX + key, has_two_line_title=True
        )

    columns = [
        ArrayColumn("No.", lambda index: str(rule_indices[index] + 1), True, "The rule's number.", "number"),
        *make_side_columns(evaluation.mined),
    ]
    for key in _COMPARED_KEYS:
        columns += make_quantity_column(evaluation.mined, key), make_test_column(key)
    return [*columns, make_test_column("fisher_p")]
