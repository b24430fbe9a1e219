"""The form of one exercise: a field for each answer, its feedback, and its working on request."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from assoclab.core.practice.answers import Grade, Question
from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_ANSWER_WIDTH_IN_CHARACTERS = 11
_MAX_ANSWER_LENGTH = 40


@dataclass
class AnswerState:
    """What the student has done with one question. It outlives the question's widget."""

    text: str = ""
    is_working_visible: bool = False


class QuestionRow(QWidget):
    checked = Signal()
    """Emitted when `grade` may have changed."""

    def __init__(self, question: Question, state: AnswerState) -> None:
        super().__init__()
        self.question, self._state = question, state
        self.grade: Grade | None = None
        """None until the text in the field has been checked."""
        self.answer_field = QLineEdit(state.text, maxLength=_MAX_ANSWER_LENGTH)
        self.answer_field.setFixedWidth(_ANSWER_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth())
        set_accessible_text(self.answer_field, question.prompt)
        self.mark_label = PlainLabel(role="heading")
        self.mark_label.setFixedWidth(self.fontMetrics().height())
        self.working_button = make_button("Working", self._toggle_working, role="link")
        self.working_button.setAccessibleName(f"Working for {question.prompt}")
        self.feedback_label = PlainLabel(wrap=True)
        self.working_label = PlainLabel(role="muted", wrap=True)
        self.working_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        prompt_label = PlainLabel(question.prompt, wrap=True)
        row = make_row(
            prompt_label, self.answer_field, self.mark_label, self.working_button, grow=prompt_label
        )
        layout = make_column(row, self.feedback_label, self.working_label)
        layout.setSpacing(theme.SPACING // 4)
        self.setLayout(layout)
        self.answer_field.textChanged.connect(self._on_text_changed)
        self.answer_field.editingFinished.connect(self.check_answer)
        self.check_answer()
        self._update_working()

    def check_answer(self) -> None:
        """Grade the text in the field, unless it is empty."""
        text = self.answer_field.text()
        grade, feedback_text = self.question.check_answer(text) if text.strip() else (None, "")
        self._show_feedback(grade, feedback_text)

    def _on_text_changed(self, text: str) -> None:
        self._state.text = text
        self._show_feedback(None, "")

    def _show_feedback(self, grade: Grade | None, text: str) -> None:
        self.grade, is_incorrect = grade, grade is Grade.INCORRECT
        self.mark_label.setText("✓" if grade is Grade.CORRECT else "✗" if is_incorrect else "")
        self.feedback_label.setText(text)
        self.feedback_label.setVisible(grade not in (None, Grade.CORRECT))
        self.answer_field.setAccessibleDescription(text)
        theme.set_role(self.answer_field, "invalid" if is_incorrect else "")
        theme.set_role(self.feedback_label, "error" if is_incorrect else "")
        theme.set_role(self.mark_label, "error" if is_incorrect else "heading")
        self.checked.emit()

    def _toggle_working(self) -> None:
        self._state.is_working_visible = not self._state.is_working_visible
        self._update_working()

    def _update_working(self) -> None:
        # A hidden label has no text, so that a screen reader cannot give the answer away either.
        self.working_label.setText(self.question.working if self._state.is_working_visible else "")
        self.working_label.setVisible(self._state.is_working_visible)
        self.working_button.setAccessibleDescription(self.working_label.text())


class ExerciseForm(QWidget):
    score_changed = Signal()
    row_focused = Signal(object)
    """Carries the QuestionRow that Enter has moved the focus to."""
    completed = Signal()
    """Emitted when Enter is pressed on a correct answer to the last question."""

    def __init__(self, questions: list[tuple[Question, AnswerState]]) -> None:
        super().__init__()
        self.rows = [QuestionRow(question, state) for question, state in questions]
        layout = make_column(*self.rows, None)
        layout.setSpacing(theme.SPACING // 2)
        self.setLayout(layout)
        for index, row in enumerate(self.rows):
            row.checked.connect(self.score_changed)
            row.answer_field.returnPressed.connect(partial(self._on_return_pressed, index))

    @property
    def correct_count(self) -> int:
        return sum(row.grade is Grade.CORRECT for row in self.rows)

    def _on_return_pressed(self, index: int) -> None:
        """Check the answer in row `index`, and move on if it is correct or empty."""
        self.rows[index].check_answer()
        if self.rows[index].grade not in (None, Grade.CORRECT):
            return
        if index + 1 == len(self.rows):
            self.completed.emit()
        else:
            self.rows[index + 1].answer_field.setFocus()
            self.row_focused.emit(self.rows[index + 1])
