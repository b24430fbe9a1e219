"""The Practice topic: the student works out the numbers of the run, beside its data."""

from collections import defaultdict
from itertools import pairwise
from typing import override

from PySide6.QtWidgets import QSplitter, QWidget

from assoclab.core.explain.document import Document
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.practice_form import AnswerState, ExerciseForm, QuestionRow
from assoclab.gui.associate.views.by_hand.topic import CycleTopic, TopicGroup
from assoclab.gui.associate.views.shared.document_view import DocumentView
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import PlainLabel
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row, make_scroll_area
lazy from assoclab.core.practice.exercises import Exercise, ExerciseEntry, list_exercises
lazy from assoclab.core.practice.transactions import build_transactions_table
lazy from assoclab.gui.printing.worksheet_dialog import open_worksheet_dialog


class PracticeTopic(CycleTopic):
    title = "Practice"
    question = "Work the numbers out yourself. Enter checks an answer."
    group = TopicGroup.PRACTICE

    @override
    def create_controls(self) -> None:
        self.form: ExerciseForm | None = None
        self._runner = JobRunner(self)
        self.exercise_box = self.create_combo_box("Exercise")
        self.worksheets_button = make_button(
            "Worksheets...", lambda: open_worksheet_dialog(self), tooltip="Print new exercises, with keys."
        )
        self.setLayout(make_row(self.exercise_box, self.worksheets_button))
        self.instructions_label, self.score_label = PlainLabel(wrap=True), PlainLabel(role="muted")
        self._form_area = make_scroll_area(QWidget())
        self.clear_button = make_button("Clear answers", self._clear_answers)
        self.next_button = make_button("Next exercise", self._open_next_exercise)
        footer = make_row(self.score_label, self.clear_button, self.next_button, grow=self.score_label)
        self.data_view = DocumentView()
        self.data_view.browser.setAccessibleName("Data")
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(
            make_panel(make_column(self.instructions_label, self._form_area, footer, grow=self._form_area))
        )
        splitter.addWidget(self.data_view)
        splitter.setSizes([400, 600])
        self.page_widget = splitter

    @override
    def clear_state(self) -> None:
        self._runner.discard_job()
        self._entries: list[ExerciseEntry] = []
        self._states: defaultdict[tuple[int, int], AnswerState] = defaultdict(AnswerState)
        """By the index of the exercise and of the question."""
        self._should_take_focus = False
        self.data_view.clear_document()
        self._show_message("")

    @override
    def reset_controls(self) -> None:
        items, self._entries = self.model.items, list_exercises(self.model)
        self.exercise_box.clear()
        self.exercise_box.addItems([entry.title for entry in self._entries])
        self.data_view.show_document(
            lambda start, progress: Document([build_transactions_table(items, start)], len(items.data))
        )

    @override
    def refresh_page_widget(self) -> None:
        index = self.exercise_box.currentIndex()
        self.next_button.setEnabled(index + 1 < len(self._entries))
        if not self._entries:
            self._show_message(
                "The run was stopped before its first cycle ended, so there is nothing to ask."
            )
            return
        self._show_message("Preparing the questions…")
        self._runner.start_job(
            self._entries[index].build_exercise,
            self._show_exercise,
            on_error=lambda error: self._show_message(str(error)),
            on_cancelled=lambda: self._show_message("Stopped before the questions were ready."),
        )

    def _show_message(self, text: str) -> None:
        """Show `text` in place of an exercise."""
        self.form = None
        self.instructions_label.setText(text)
        self.score_label.setText("")
        self._set_form_widget(QWidget())

    def _set_form_widget(self, widget: QWidget) -> None:
        # The previous form may be handling a key press, so it must not be deleted at once.
        self._form_area.takeWidget().deleteLater()
        self._form_area.setWidget(widget)

    def _show_exercise(self, exercise: Exercise) -> None:
        exercise_index = self.exercise_box.currentIndex()
        self.form = form = ExerciseForm(
            [
                (question, self._states[exercise_index, index])
                for index, question in enumerate(exercise.questions)
            ]
        )
        self.instructions_label.setText(exercise.instructions)
        self._set_form_widget(form)
        form.score_changed.connect(self._update_score)
        form.row_focused.connect(self._scroll_to_row)
        form.completed.connect(self._focus_next_button)
        controls = [widget for row in form.rows for widget in (row.answer_field, row.working_button)]
        for previous, following in pairwise([self.worksheets_button, *controls, self.clear_button]):
            self.setTabOrder(previous, following)
        self.setTabOrder(self.clear_button, self.next_button)
        if self._should_take_focus:
            self._should_take_focus = False
            form.rows[0].answer_field.setFocus()
        self._update_score()

    def _scroll_to_row(self, row: QuestionRow) -> None:
        self._form_area.ensureWidgetVisible(row, 0, 4 * theme.MARGIN)

    def _focus_next_button(self) -> None:
        self.next_button.setFocus()

    def _update_score(self) -> None:
        if self.form:
            self.score_label.setText(f"{self.form.correct_count} of {len(self.form.rows)} right")

    def _open_next_exercise(self) -> None:
        self.exercise_box.setCurrentIndex(self.exercise_box.currentIndex() + 1)
        self._should_take_focus = True
        self.changed.emit()

    def _clear_answers(self) -> None:
        """Discard the answers to the current exercise, and hide its working."""
        for index in range(len(self.form.rows) if self.form else 0):
            del self._states[self.exercise_box.currentIndex(), index]
        self._should_take_focus = True
        self.changed.emit()
