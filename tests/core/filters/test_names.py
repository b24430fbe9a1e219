"""Names in place of indices, pasted option strings, and the sentences that describe a filter's effect."""

from pathlib import Path

import pytest

from assoclab.core import OptionError, apply_filter, associate, load
from assoclab.core.associators.base import Associator
from assoclab.core.filters import Filter
from assoclab.core.option_syntax import normalize_command_arguments
from assoclab.core.progress import Progress

ORCHARD = load(Path(__file__).parent / "orchard.arff")


@pytest.mark.parametrize(
    ("named", "indexed", "sentence"),
    [
        ("Remove -R grams,bruises", "Remove -R 1-2", "Removed grams and bruises"),
        ("Remove -V -R field,grams", "Remove -V -R 3,1", "Kept only field and grams"),
        ("Discretize -B 3 -R grams", "Discretize -B 3 -R 1", "Cut grams into 3 bins of equal width"),
        (
            "RemoveWithValues -C field -L east",
            "RemoveWithValues -C 3 -L 3",
            "Removed the rows where field is east, which left 13 of 18 rows",
        ),
        (
            "MergeManyValues -C field -R north,east -L far",
            "MergeManyValues -C 3 -R 1,3 -L far",
            "Merged north and east of field into far",
        ),
        (
            "supervised.attribute.Discretize -R grams -c sprayed",
            "supervised.attribute.Discretize -R 1 -c 4",
            "Cut grams into the bins that best separate sprayed",
        ),
        (
            "SubsetByExpression -E \"field is 'east' and grams > 140\"",
            "SubsetByExpression -E \"ATT3 is 'east' and ATT1 > 140\"",
            "Kept the rows where field is 'east' and grams > 140, which left 1 of 18 rows",
        ),
        (
            'MultiFilter -F "Remove -R grams" -F "Remove -R field"',
            'MultiFilter -F "Remove -R 1" -F "Remove -R 2"',
            "Removed grams. Removed field",
        ),
    ],
)
def test_names_and_indices_are_interchangeable(named, indexed, sentence):
    named_filter, indexed_filter = Filter.from_text(named), Filter.from_text(indexed)
    assert named_filter.with_indices(ORCHARD) == indexed_filter
    assert Filter.from_text(indexed_filter.with_names(ORCHARD).format_text()) == named_filter
    step = named_filter.apply_step(ORCHARD, Progress())
    assert (step.indexed_filter, step.sentence) == (indexed_filter, sentence)
    assert step.data.relation == apply_filter(ORCHARD, indexed).relation


def test_named_filter_selects_the_same_label_in_another_file(tmp_path):
    (first := tmp_path / "may.arff").write_text(
        "@relation a\n@attribute c {France,Sweden}\n@data\nFrance\nSweden"
    )
    (second := tmp_path / "june.arff").write_text(first.read_text().replace("France,Sweden", "Sweden,France"))
    data_filter = Filter.from_text("RemoveWithValues -C 1 -L 1 -V").with_names(load(first))
    assert apply_filter(load(second), data_filter).values("c") == ["France"]


def test_report_with_names_equals_the_report_with_indices():
    template = 'FilteredAssociator -F "Remove -V -R {}" -c {} -W Apriori -- -A -c {}'
    named = associate(ORCHARD, template.format("field,sprayed,state", "state", "sprayed"))
    assert named.report() == associate(ORCHARD, template.format("3-4,8", 8, 2)).report()
    assert "sprayed" in named.associator.with_names(ORCHARD).associator.format_text()


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("Remove -R gram", "grams"),
        ("RemoveWithValues -C field -L North", "north"),
        ("SubsetByExpression -E spraid", "sprayed"),
    ],
)
def test_unknown_name_is_an_error_that_offers_the_nearest(text, nearest):
    with pytest.raises(OptionError, match=f"Did you mean '{nearest}'"):
        apply_filter(ORCHARD, text)


@pytest.mark.parametrize(
    "text",
    [
        "FilteredAssociator –F “Remove –R 1–2” –W Apriori — –M 1/5 –S −1",
        'Scheme:       FilteredAssociator -F "Remove -R 1-2" -W Apriori -- -M 0.2\nRelation:  a',
        '$ java -Xmx1g –cp "C:\\Program Files\\weka.jar" weka.associations.FilteredAssociator -t a.arff \\\n'
        "-F 'Remove -R 1-2' -W Apriori -- -M 0.2 > out.txt",
        'java weka.Run .FilteredAssociator\xa0-F "Remove -R 1-2" -W Apriori -- -M 20%',
    ],
)
def test_pasted_scheme_is_read(text):
    expected = Associator.from_text('FilteredAssociator -F "Remove -R 1-2" -W Apriori -- -M 0.2')
    assert Associator.from_text(text) == expected


def test_typographic_punctuation_inside_names_is_preserved():
    assert Filter.from_text("Remove –R a–b,“c”,'d e'").attributes == "a–b,“c”,'d e'"


def test_pasted_command_arguments_are_normalized():
    command = "java -cp weka.jar weka.associations.Apriori –N 5 --filter “Remove –R 1” a–b.arff"
    argv = command.split()
    expected = ["weka.associations.Apriori", "-N", "5", "--filter", "Remove –R 1", "a–b.arff"]
    assert normalize_command_arguments(argv) == expected
