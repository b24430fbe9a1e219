"""Files that WEKA rejects, but that have one unambiguous meaning."""

import pytest
from helpers.arff_generator import HEADER, get_rows, make_arff


@pytest.mark.parametrize(
    ("declaration", "name", "labels_or_type", "warning"),
    [
        ("hull wood {oak,pine}", "hull wood", ("oak", "pine"), "one name"),
        ("kid's age numeric", "kid's age", "numeric", "one name"),
        ("price (usd) real [0,9]", "price (usd)", "numeric", "one name"),
        ("order date {early,late}", "order date", ("early", "late"), "one name"),
        ("is real {y,n}", "is real", ("y", "n"), "one name"),
        ("birth date date yyyy", "birth date", "date", "one name"),
        ("hull(oak, pine) % note", "hull", ("oak", "pine"), "round brackets"),
        ("hull nominal {oak}", "hull", ("oak",), "for their type"),
        ("length real[0,9]", "length", "numeric", "parted"),
        ("hull\n{oak,pine}", "hull", ("oak", "pine"), "several lines"),
        ("hull {oak, % hard\n\n  pine,\nfir}", "hull", ("oak", "pine", "fir"), "several lines"),
        ("length\nnumeric", "length", "numeric", "several lines"),
        ("hull {red oak,white oak}", "hull", ("red oak", "white oak"), "commas alone"),
        ("hull {ship's,oak}", "hull", ("ship's", "oak"), "commas alone"),
    ],
)
def test_irregular_declaration_is_accepted_with_warning(
    read_arff, log_messages, declaration, name, labels_or_type, warning
):
    (attribute,) = read_arff(make_arff(declaration)).attributes
    assert (attribute.name, attribute.labels or attribute.type) == (name, labels_or_type)
    assert len(log_messages) == 1 and log_messages[0].startswith("Line 2: ") and warning in log_messages[0]


@pytest.mark.parametrize(
    ("text", "relation", "warning"),
    [
        ("Exercise 4\n@author me\n" + HEADER, "boats", "Line 1 and 1 more: the text above"),
        (HEADER.replace("boats", "my boats % 2"), "my boats", "one name"),
        (HEADER.replace("@relation boats", ""), "fleet", "file's name"),
        (HEADER.replace("boats", ""), "fleet", "file's name"),
        (HEADER.replace("@attribute h", "@attributes h"), "boats", "Line 2: @attributes"),
        (HEADER.replace(" ", "\u00a0"), "boats", "no-break"),
    ],
)
def test_irregular_header_is_accepted_with_warning(read_arff, log_messages, text, relation, warning):
    data = read_arff(text + "oak,1", "fleet.arff")
    assert (data.relation, get_rows(data)) == (relation, [("oak", 1)])
    assert len(log_messages) == 1 and warning in log_messages[0]


def test_empty_fields_are_missing(read_arff, log_messages):
    data = read_arff(HEADER + "oak,1\n,2\npine,\n'oak', ,{2}\n")
    assert get_rows(data) == [("oak", 1), (None, 2), ("pine", None), ("oak", None)]
    assert log_messages == ["Line 6 and 2 more: an empty field was read as a missing value."]


def test_rows_resolve_ambiguous_label_lists(read_arff, log_messages):
    declarations = "a {red oak, fir}\n@attribute b {very old, new}\n@attribute c {x y, z}\n@attribute d {p q}"
    data = read_arff(make_arff(declarations, "red oak, new, x, ?\nfir,new,y,?"))
    labels = [("red oak", "fir"), ("very old", "new"), ("x", "y", "z"), ("p", "q")]
    assert [attribute.labels for attribute in data.attributes] == labels
    assert get_rows(data) == [("red oak", "new", "x", None), ("fir", "new", "y", None)]
    assert [message[:18] for message in log_messages] == ["Line 2 and 1 more:", "Line 7: commas alo"]


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("a {men's,women's}", "women's"),
        ("a {whole milk}", "whole milk"),
        ("a {x,\u00a0y}", "y"),
        ("a string", "two words"),
        ("a date 'yyyy-MM-dd HH:mm'", "2031-03-04 08:15"),
    ],
)
def test_unquoted_values_are_split_at_commas(read_arff, log_messages, declaration, value):
    assert read_arff(make_arff(declaration, value)).values("a") == [value]
    assert "commas alone" in log_messages[0]


def test_unordered_sparse_row_is_accepted_with_warning(read_arff, log_messages):
    assert get_rows(read_arff(HEADER + "{1 2,0 pine}")) == [("pine", 2)]
    assert "in order" in log_messages[0]
