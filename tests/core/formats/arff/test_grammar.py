"""Files that WEKA opens. The expected values are those of WEKA 3.9.7, and no warning is logged."""

import gzip
import math

import pytest
from helpers.arff_generator import HEADER, get_content, get_rows, make_arff

from assoclab.core.data.attribute import Attribute

BASIC_ARFF = HEADER + "oak,4.5\npine,?\n"


@pytest.mark.parametrize(
    "text",
    [
        BASIC_ARFF.replace("\n", "\r\n"),
        BASIC_ARFF.replace("\n", "\r"),
        BASIC_ARFF.replace("\n", " % it's {not} read\n\n"),
        BASIC_ARFF.replace(",", " ,\t,"),
        BASIC_ARFF.replace(",", " "),
        BASIC_ARFF.replace("\n", ",,\n"),
        BASIC_ARFF.replace("hull {", "hull{"),
        BASIC_ARFF.replace("@attribute", "\t@ATTRIBUTE").replace("@data", "@Data"),
        BASIC_ARFF.replace("@data\n", "@data "),
        BASIC_ARFF.replace("oak", "'oak'").replace("pine", '"pine"'),
        BASIC_ARFF.replace("numeric", "Integer [1,12]"),
        BASIC_ARFF.replace("numeric", "real {1.0}"),
        BASIC_ARFF.replace("pine}", "pine};"),
        BASIC_ARFF.replace("4.5", "'4.5"),
        BASIC_ARFF.replace("?", "NaN"),
        BASIC_ARFF.rstrip() + "\x1a",
        HEADER + "{1 4.5}\n{0 pine, 1 ?}",
        HEADER + "oak,4.5,{1}\n{0 pine 1 NaN}{1}",
    ],
)
def test_equivalent_notations_give_the_same_data(read_arff, log_messages, text):
    data = read_arff(text)
    assert data.relation == "boats"
    assert data.attributes == (Attribute("hull", "nominal", ("oak", "pine")), Attribute("length", "numeric"))
    assert (get_rows(data), data.weights, log_messages) == ([("oak", 4.5), ("pine", None)], None, [])


@pytest.mark.parametrize(
    ("token", "text"),
    [
        (r"'a\tb\n\101\q\a\400\8'", "a\tb\nAq\a 08"),
        (r"'it\'s'", "it's"),
        ('"it\'s"', "it's"),
        (r"'ends\\'", "ends\\"),
        (r"a\b", r"a\b"),
        ("'50%, {or} so'", "50%, {or} so"),
        ("'left, open % too", "left, open % too"),
        ("'carried\\\nover'", "carried\nover"),
        ("''", ""),
        ("'?'", "?"),
        ("?", None),
        ("NaN", "NaN"),
        ("a\u00a0b", "a\u00a0b"),
    ],
)
def test_quotes_and_escapes_are_decoded(read_arff, token, text):
    assert read_arff(make_arff("s string", f"{token}\nnext")).values("s") == [text, "next"]


def test_backslash_outside_quotes_does_not_continue_the_line(read_arff):
    assert read_arff(make_arff("s string", "a\\\nb % c\\\nd\n")).values("s") == ["a\\", "b", "d"]


def test_numbers_follow_java_syntax(read_arff):
    expected_by_token = {
        "1d": 1,
        "2F": 2,
        "0x1p3": 8,
        "+.5": 0.5,
        "5.": 5,
        "-1E3": -1000,
        "' 4 '": 4,
        "-NaN": None,
    }
    expected_by_token |= {
        "-Infinity": -math.inf,
        "1e999": math.inf,
        "-1.7e308": -1.7e308,
        "0." + "3" * 80: 1 / 3,
    }
    assert read_arff(make_arff("n numeric", "\n".join(expected_by_token))).values("n") == list(
        expected_by_token.values()
    )


def test_a_question_mark_is_a_label_only_in_the_header_or_in_quotes(read_arff):
    data = read_arff(make_arff("jam {t,?}", "?\n'?'\nt"))
    assert (data.attributes[0].labels, data.values("jam")) == (("t", "?"), [None, "?", "t"])


@pytest.mark.parametrize("labels", ["{a b c}", "{a b,c}", "{ a, b, c, }"])
def test_weka_tokenization_of_labels_takes_precedence(read_arff, log_messages, labels):
    data = read_arff(make_arff(f"x {labels}", "c"))
    assert (data.attributes[0].labels, data.columns[0].texts, log_messages) == (
        ("a", "b", "c"),
        ("a", "b", "c"),
        [],
    )


def test_row_weights_are_parsed(read_arff):
    data = read_arff(HEADER + "oak,1,{3}\npine,2\n{1 5} {0.5}\n{} {'2'}")
    assert (data.weights.tolist(), data.values("length")) == ([3, 1, 0.5, 2], [1, 2, 5, 0])


def test_omitted_sparse_values_get_type_defaults(read_arff):
    data = read_arff(
        make_arff("s string\n@attribute d date yyyy\n@attribute e {}", "{}\n{0 q,1 2001}\n{0 w}")
    )
    assert get_rows(data) == [("q", "1970", None), ("q", "2001", None), ("w", "1970", None)]


def test_dates_are_parsed_with_their_pattern(read_arff):
    data = read_arff(
        make_arff("a date\n@attribute b DATE 'd MMM yyyy'", "1970-01-02T00:00:01,'4 march 2031'")
    )
    assert get_rows(data) == [("1970-01-02T00:00:01", "4 Mar 2031")]
    assert data.columns[0].get_value(0) == 86_401_000


def test_file_without_rows_gives_empty_columns(read_arff):
    data = read_arff(HEADER + "% none yet")
    assert (len(data), data.values("hull"), data.values("length")) == (0, [], [])


def test_gzip_file_is_decompressed(read_arff):
    assert get_content(read_arff(gzip.compress(BASIC_ARFF.encode()), "b.arff.gz")) == get_content(
        read_arff(BASIC_ARFF)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", [0, 30_000])
def test_encoding_is_detected_from_first_non_ascii_chunk(read_arff, encoding, padding):
    text = make_arff("s string", "plain\r\n" * padding + "crêpe\r\ncrème\r\n€5\r\n")
    assert read_arff(text.encode(encoding)).values("s")[padding:] == ["crêpe", "crème", "€5"]
