import dataclasses
import datetime
import json
from html.parser import HTMLParser
from typing import override

import numpy as np
import pytest
from helpers.example_associator import MostFrequentLabel, SingleItemRules
from helpers.oracle import make_basket_data
from helpers.sample_runs import load_sample, run_until_cycle

from assoclab.core import apply_filter, associate
from assoclab.core.associators.base import Associator
from assoclab.core.errors import DataError
from assoclab.core.explain.print_renderer import render_web_page
from assoclab.core.explain.printing import PrintBackend
from assoclab.core.lab_record.settings import RecordedRun, RecordSection, RecordSettings
from assoclab.core.lab_record.writer import build_lab_record, write_lab_record
from assoclab.core.progress import Progress

ALL_SECTIONS = tuple(RecordSection)


class ParsedRecord(HTMLParser):
    def __init__(self, *runs, **settings):
        super().__init__()
        self.text, self.tags, self.headings = "", set(), []
        runs = [run if isinstance(run, RecordedRun) else RecordedRun(run) for run in runs]
        self.printout = build_lab_record(RecordSettings(**settings), runs, Progress(), PrintBackend())
        self.feed(render_web_page(self.printout))

    @override
    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.text += "|" * (tag == "td")

    @override
    def handle_data(self, data):
        self.text += data
        if self.lasttag == "h2" and data.strip():
            self.headings.append(data)


@pytest.fixture(scope="module")
def lab_result():
    return associate(load_sample("contact-lenses"), "Apriori")


def test_default_record_has_the_figures_of_the_lab(lab_result):
    page = ParsedRecord(RecordedRun(lab_result, steps=("Opened lenses.arff",)))
    assert page.headings == [
        *("Data", "Steps", "Output", "Cycles", "Large itemsets", "Rules", "Support, confidence and lift")
    ]
    assert set(lab_result.report().split("\n")) - {""} <= set(page.text.split("\n"))
    for expected in (
        datetime.date.today().isoformat(),
        "soft (5), hard (4), none (15)",
        "Opened lenses.arff.Ran Apriori with default options: 10 rules.",
        "|L(2)|55|7|0|48|21",
        "|1|tear-prod-rate=reduced|contact-lenses=none|12|0.500|1.000|1.600",
        "|10|5/24 = 0.208|5/5 = 1|(5/5) / (6/24) = 4",
    ):
        assert expected in page.text


def test_optional_sections_have_the_working(lab_result):
    text = ParsedRecord(lab_result, sections=ALL_SECTIONS).text
    for expected in ("48 candidate pairs", "5/6 = 0.8333", "6 redundant rules", "Conviction (textbook)"):
        assert expected in text


def test_comments_follow_their_sections_and_are_omitted_with_them(lab_result):
    comments = (
        (RecordSection.DATA, "First."),
        (RecordSection.RULES, "Hidden."),
        (RecordSection.CONCLUSION, "End."),
    )
    sections = RecordSection.CONCLUSION, RecordSection.STEPS, RecordSection.DATA
    page = ParsedRecord(lab_result, sections=sections, comments=comments, question="Why?", date="1 May")
    assert page.headings == ["Question", "Data", "Steps", "Conclusion"]
    assert "First.\nSteps" in page.text and "Conclusion\nEnd." in page.text and "|1 May" in page.text
    assert "Hidden." not in page.text


def test_several_runs_share_their_data_and_steps(lab_result):
    steps = ("Opened lenses.arff",)
    filtered = apply_filter(lab_result.data, "Remove -R 1")
    runs = [
        RecordedRun(lab_result, steps=steps),
        RecordedRun(associate(lab_result.data, "Apriori -N 7")),
        RecordedRun(associate(lab_result.data, "Apriori -N 3"), "Three", "The best only", steps),
        RecordedRun(associate(filtered, "AllRules -M 6"), steps=(*steps, "Removed age")),
    ]
    page = ParsedRecord(*runs, run_indices=(0, 2, 3))
    assert page.printout.title == "Apriori and AllRules on contact-lenses"
    assert page.text.count("Opened lenses.arff") == page.text.count("Removed age") == 1
    assert "Run 2: ThreeThe best only" in page.text and "The same data as in run 1." in page.text
    assert "-N 7" not in page.text
    assert ParsedRecord(*runs, run_indices=(9,)).printout.title == "AllRules on contact-lenses"


def test_user_text_is_escaped():
    names = ["<script>x</script>", '<img src="x">', "a&amp;b", "=1+1", "茶"]
    result = associate(make_basket_data([names] * 3 + [names[:2]]), "Apriori -I")
    fields = {name: f"<u>{name}</u>" for name in ("title", "student_name", "roll_number", "date", "question")}
    run = RecordedRun(result, "<u>name</u>", "<u>notes</u>", ("<u>step</u>",))
    page = ParsedRecord(
        run, sections=ALL_SECTIONS, comments=((RecordSection.DATA, "<u>comment</u>"),), **fields
    )
    assert all(text in page.text for text in (*names, *fields.values(), "<u>step</u>", "<u>comment</u>"))
    assert not page.tags & {"script", "img", "u"}


def test_selected_rule_is_explained_in_the_runs_that_have_its_items(lab_result):
    text = ParsedRecord(
        associate(load_sample("hdtv"), "Apriori"),
        lab_result,
        run_indices=(0, 1),
        sections=(RecordSection.RULE_IN_FULL,),
        rule_premise=("hdtv=yes",),
        rule_consequent=("exercise-machine=yes",),
    ).text
    assert "Not listed." in text and "Full reversal by group." in text
    assert "tear-prod-rate=reduced ==> contact-lenses=none" in text


@pytest.mark.parametrize(
    ("make_result", "expected"),
    [
        (lambda: associate(load_sample("contact-lenses"), "Apriori -M 0.9"), "The run found no rules."),
        (
            lambda: associate(load_sample("weather.numeric"), "FilteredAssociator"),
            "from 64 to 85, mean 73.57",
        ),
        (lambda: associate(load_sample("six-baskets"), "FPGrowth"), "FPGrowth makes no candidates"),
        (
            lambda: associate(make_basket_data([range(25)] * 2), "Apriori"),
            "33,554,431 large itemsets, too many",
        ),
        (lambda: run_until_cycle(0, load_sample("contact-lenses")), "Run cancelled by user"),
        (lambda: run_until_cycle(12, load_sample("contact-lenses")), "reached in cycle 12"),
        (lambda: associate(load_sample("contact-lenses"), MostFrequentLabel()), "Most frequent labels:"),
        (lambda: associate(load_sample("contact-lenses"), SingleItemRules()), "Redundant rules"),
    ],
)
def test_record_builds_for_every_kind_of_run(make_result, expected):
    assert expected in ParsedRecord(make_result(), sections=ALL_SECTIONS).text


@pytest.mark.parametrize("associator_type", Associator.get_members(), ids=lambda member: member.__name__)
def test_every_associator_has_its_output_and_a_table(associator_type):
    data = load_sample("contact-lenses").take_rows(np.array([0, 1, 8, 9, 16, 17]))
    if associator_type().find_unsupported_attributes(data):
        data = load_sample("six-baskets")
    page = ParsedRecord(associate(data, associator_type()), sections=ALL_SECTIONS)
    assert associator_type.weka_name in page.text and "Rules" in page.headings


def test_long_lists_are_shortened_unless_the_full_output_is_requested():
    result = associate(load_sample("contact-lenses"), "Apriori -N 80 -C 0.5 -I")
    lines = result.report().split("\n")
    first_rule, *_, last_rule = (line for line in lines if "==>" in line)
    text = ParsedRecord(result).text
    assert first_rule in text and last_rule not in text
    assert "more lines are left out" in text and "the first 60 of 80 rules" in text
    assert set(lines) - {""} <= set(ParsedRecord(result, has_full_output=True).text.split("\n"))


def test_settings_are_plain_values():
    settings = RecordSettings(comments=((RecordSection.DATA, "x"),))
    assert json.loads(json.dumps(dataclasses.asdict(settings)))["comments"] == [["data", "x"]]


@pytest.mark.parametrize(
    ("name", "run_count", "message"),
    [("a.docx", 1, "must end in .pdf or .html"), ("a.pdf", 1, "needs Qt"), ("a.html", 0, "no result")],
)
def test_refusal_writes_nothing(lab_result, tmp_path, name, run_count, message):
    runs = [RecordedRun(lab_result)] * run_count
    with pytest.raises(DataError, match=message):
        write_lab_record(RecordSettings(), runs, tmp_path / name, Progress(), PrintBackend())
    assert not list(tmp_path.iterdir())
