import pytest
from helpers.gui_data import SAMPLE_PATHS
from helpers.gui_driver import find_visible_widget
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from assoclab.core.practice.answers import Grade
from assoclab.gui.associate.views.by_hand.practice_topic import PracticeTopic
from assoclab.gui.printing.worksheet_dialog import WorksheetDialog


@pytest.fixture
def topic(driver) -> PracticeTopic:
    driver.open_in_associate(SAMPLE_PATHS["contact-lenses"])
    driver.run_associator("Apriori")
    view = driver.show_view("By hand")
    topic = view.get_topic(PracticeTopic)
    driver.click_cell(view.topic_list, view.topics.index(topic))
    return topic


def get_page_text(topic):
    return " ".join(label.text() for label in topic.page_widget.findChildren(QLabel))


def test_mistake_is_named_and_the_working_appears_only_on_request(driver, topic):
    driver.select_combo_item(topic.exercise_box, "Candidates for L(2)")
    (row,) = topic.form.rows
    driver.type_text("55\n", row.answer_field)
    assert row.feedback_label.isVisible() and "within one attribute" in row.feedback_label.text()
    assert "48" not in get_page_text(topic)
    driver.click(row.working_button)
    assert "That leaves 48." in get_page_text(topic)
    driver.replace_text(row.answer_field, "48")
    assert row.grade is None and not row.feedback_label.isVisible()
    driver.press_key(Qt.Key.Key_Return, row.answer_field)
    assert topic.score_label.text() == "1 of 1 right"
    assert "hypermetrope" in topic.data_view.browser.toPlainText()


def test_keyboard_moves_through_the_questions_and_the_exercises(driver, topic):
    driver.select_combo_item(topic.exercise_box, "Rule 1")
    driver.type_text("\t\t12\n15\n12\n50%\n12/12\n1.6\n")
    assert [row.grade for row in topic.form.rows] == [Grade.CORRECT] * 6
    driver.type_text(" 6\n")
    assert topic.exercise_box.currentText() == "Rule 2" and topic.score_label.text() == "1 of 6 right"


def test_answers_are_retained_until_cleared_or_another_run_is_selected(driver, topic):
    driver.type_text("5\n", topic.form.rows[0].answer_field)
    driver.click(topic.next_button)
    driver.type_text("8\n", topic.form.rows[0].answer_field)
    driver.click(topic.clear_button)
    assert topic.form.rows[0].answer_field.text() == ""
    driver.select_combo_item(topic.exercise_box, "Rows needed")
    assert topic.form.rows[0].grade is Grade.CORRECT
    driver.run_associator("AllRules -M 30%")
    driver.show_view("By hand")
    assert topic.form.rows[0].answer_field.text() == "" and topic.form.rows[0].question.expected == 8


def test_worksheets_button_opens_the_dialog(driver, topic):
    driver.click(topic.worksheets_button)
    assert find_visible_widget(WorksheetDialog).save_button.isEnabled()
