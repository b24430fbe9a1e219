from fractions import Fraction
from itertools import combinations

import pytest
from helpers.oracle import find_frequent_itemsets, make_basket_data, make_random_data
from helpers.sample_runs import load_sample, mine_sample, run_until_cycle

from assoclab.core import associate
from assoclab.core.practice.answers import Grade, Question
from assoclab.core.practice.exercises import list_exercises
from assoclab.core.practice.transactions import build_transactions_table
from assoclab.core.progress import Progress

NINE_BASKETS = make_basket_data(
    [[f"I{digit}" for digit in str(basket)] for basket in (125, 24, 23, 124, 13, 23, 13, 1235, 123)]
)


def build_exercises(model):
    return {entry.title: entry.build_exercise(Progress()) for entry in list_exercises(model)}


def find_question(model, title, prompt):
    entry = next(entry for entry in list_exercises(model) if entry.title == title)
    return next(
        question for question in entry.build_exercise(Progress()).questions if prompt in question.prompt
    )


@pytest.mark.parametrize(
    ("expected", "grade", "answers"),
    [
        (
            Fraction(5, 24),
            Grade.CORRECT,
            ["5/24", " 10 / 48 ", "0.21", ".208", "0,208", "21%", "20.8 %", "２１％"],
        ),
        (Fraction(5, 24), Grade.CLOSE, ["0.2", "0.20", "20%", "20.8"]),
        (Fraction(5, 24), Grade.INCORRECT, ["0", "0.22", "21/100", "0.2100", "5"]),
        (Fraction(5, 24), Grade.UNREADABLE, ["", "x", "5/0", "1e999999", "nan", "-1", "5/24%", "9" * 5000]),
        (Fraction(5, 8), Grade.CORRECT, ["0.63", "0.62", "62.5%"]),
        (Fraction(8, 5), Grade.CORRECT, ["1.6", "1/0.625", "1/0,625", "160%"]),
        (Fraction(1, 2), Grade.CORRECT, ["0.5", "½"]),
        (Fraction(6, 1000), Grade.CLOSE, ["0.01", "0.00"]),
        (Fraction(1, 4), Grade.CORRECT, ["1,000/4,000"]),
        (1200, Grade.CORRECT, ["1200", "1,200", "1 200", "1200.0"]),
        (12, Grade.INCORRECT, ["12.004", "11", "12%"]),
    ],
)
def test_answer_forms(expected, grade, answers):
    question = Question("", expected, "")
    assert {answer: question.check_answer(answer).grade for answer in answers} == dict.fromkeys(
        answers, grade
    )


def test_lab_has_the_figures_of_the_lab_sheet():
    exercises = build_exercises(mine_sample("contact-lenses"))
    last_answers = [exercise.questions[-1].expected for exercise in exercises.values()]
    assert last_answers[:8] == [5, 11, 48, 21, 17, 6, 0, 0]
    assert [question.expected for question in exercises["Rule 10"].questions] == [
        5,
        6,
        5,
        Fraction(5, 24),
        1,
        4,
    ]


@pytest.mark.parametrize(
    ("scheme", "title", "prompt", "answer", "expected"),
    [
        ("Apriori", "Candidates for L(2)", "", "55", "within one attribute"),
        ("Apriori", "Candidates for L(3)", "", "22", "pruned"),
        ("Apriori", "Rows needed", "", "4", "rounded the other way"),
        ("Apriori", "Counts and L(1)", "in L(1)", "12", "rounded the other way"),
        ("Apriori", "Counts and L(1)", "in L(1)", "10", "exactly the rows needed"),
        ("Apriori", "Rule 1", "Confidence", "12", "That is a count"),
        ("Apriori", "Rule 1", "Confidence", "80%", "swapped"),
        ("Apriori", "Rule 1", "with the premise", "15", "swapped"),
        ("Apriori", "Rule 1", "Lift", "2", "swapped"),
        ("AllRules -M 5 -C 0.8", "Rule 11", "Support", "7/24", "before the arrow"),
        ("AllRules -M 5 -C 0.8", "Rule 11", "Support", "0.29", "before the arrow"),
        ("AllRules -M 5 -C 0.8", "Rule 11", "Support", "7", "before the arrow"),
        ("AllRules -M 30%", "Rows needed", "", "7", "rounded the other way"),
    ],
)
def test_known_mistake_is_named(scheme, title, prompt, answer, expected):
    feedback = find_question(mine_sample("contact-lenses", scheme), title, prompt).check_answer(answer)
    assert feedback.grade is Grade.INCORRECT
    assert expected in feedback.text


def test_nine_baskets_have_the_textbook_candidates():
    model = associate(NINE_BASKETS, "AllRules -M 2 -C 70%").model
    exercises = build_exercises(model)
    assert "Rows needed" not in exercises and "Rule 6" in exercises and "Rule 7" not in exercises
    question = exercises["Candidates for L(3)"].questions[0]
    assert question.expected == 2 and "pruned" in question.check_answer("6").text
    assert "{I1, I3, I5}" in question.working
    assert "1, 4, 5, 7, 8, 9" in find_question(model, "Counts and L(1)", "I1").working
    assert build_transactions_table(model.items).rows[0] == ("1", "I1, I2, I5")


def test_support_that_no_decimal_equals_is_stated_as_a_fraction():
    exercise = build_exercises(associate(NINE_BASKETS, "AllRules -M 2/3").model)["Rows needed"]
    assert "2/3" in exercise.instructions and exercise.questions[0].expected == 6


@pytest.mark.parametrize("seed", range(12))
def test_answers_match_brute_force(seed):
    data = make_random_data(seed, row_count=12, attribute_count=4)
    model = associate(data, ("Apriori -C 0.6", "AllRules -M 25% -C 0.6")[seed % 2]).model
    counts, exercises = find_frequent_itemsets(model.items, model.min_count), build_exercises(model)
    for k in range(2, len(model.cycles[-1].itemset_counts) + 2):
        candidates = [
            itemset
            for itemset in combinations(range(len(model.items)), k)
            if len(set(model.items.attributes[list(itemset)])) == k
            and all(subset in counts for subset in combinations(itemset, k - 1))
        ]
        assert exercises[f"Candidates for L({k})"].questions[0].expected == len(candidates)
        assert [question.expected for question in exercises[f"Counts and L({k})"].questions] == [
            *map(model.items.count_support, candidates),
            sum(itemset in counts for itemset in candidates),
        ]
    columns = model.rules.to_dict()
    for index in range(min(len(model.rules), 20)):
        for question in exercises[f"Rule {index + 1}"].questions[3:]:
            assert (
                question.check_answer(f"{columns[question.prompt.lower()][index]:.4f}").grade is Grade.CORRECT
            )


@pytest.mark.parametrize(
    ("stem", "scheme"),
    [("six-baskets", "FPGrowth"), ("contact-lenses", "Apriori -A"), ("contact-lenses", "Apriori -M 0.9")],
)
def test_every_expected_answer_is_accepted_and_in_the_working(stem, scheme):
    questions = [
        question
        for exercise in build_exercises(mine_sample(stem, scheme)).values()
        for question in exercise.questions
    ]
    assert questions
    for question in questions:
        assert question.check_answer(str(question.expected)).grade is Grade.CORRECT
        if isinstance(question.expected, int) and question.expected:
            assert str(question.expected) in question.working


def test_unfinished_and_huge_runs_have_fewer_exercises():
    assert not list_exercises(run_until_cycle(0, load_sample("contact-lenses")).model)
    titles = [entry.title for entry in list_exercises(associate(make_basket_data([range(25)] * 2)).model)]
    assert titles[:3] == ["Rows needed", "Counts and L(1)", "Rule 1"]
