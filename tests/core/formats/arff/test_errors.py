import gzip

import pytest
from helpers.arff_generator import HEADER, get_rows, make_arff

from assoclab.core.errors import DataError
from assoclab.core.formats import load
from assoclab.core.formats.arff import lines


@pytest.mark.parametrize(
    ("row", "expected_fragments"),
    [
        ("Pine,1", ["'Pine'", "'hull'", "Did you mean 'pine'"]),
        ("pien,1", ["'pien'", "nearest is 'pine'"]),
        ("oak,12m", ["'12m'", "'length'", "not a number"]),
        ("oak,nan", ["'nan'", "written as ?"]),
        ("oak,1_0", ["'1_0'"]),
        ("oak,1.2.3", ["'1.2.3'"]),
        ("oak,12,5", ["'5' is left over", "point"]),
        ("oak", ["1 value for 2", "'length' has none"]),
        ("hull,length", ["no row of names"]),
        ("# hull", ["comment starts with %"]),
        ("‘oak’,1", ["Curly quotes"]),
        ("oak;1", ["semicolons"]),
        ("oak%,1", ["starts a comment"]),
        ("Steps: press Start", ["'Steps:'"]),
        ("oak,1,{heavy}", ["weight", "heavy"]),
        ("{0 oak", ["no closing }"]),
        ("{2 oak}", ["'2'", "0 to 1"]),
        ("{0.0 oak}", ["'0.0'"]),
        ("{0 oak,0 pine}", ["two values for 'hull'"]),
        ("{1}", ["no value for 'length'"]),
        ("{0 oak} more", ["'more'"]),
    ],
)
def test_bad_row_error_has_line_number_text_and_reason(read_arff, row, expected_fragments):
    with pytest.raises(DataError) as exc_info:
        read_arff(f"{HEADER}oak,1\n\n{row}\npine,2\n".replace("\n", "\r\n"))
    error = exc_info.value
    assert (error.line, error.text, error.bad_rows) == (7, row, 1)
    assert all(fragment in str(error) for fragment in ["Line 7: ", *expected_fragments])


@pytest.mark.parametrize(
    ("declaration", "line", "expected_text"),
    [
        ("hull {oak,pine,oak}", 2, "'hull' declares the label 'oak' twice"),
        ("hull wooden", 2, "'hull' has the unknown type 'wooden'"),
        ("'the hull' big {a}", 2, "unknown type 'big'"),
        ("hull", 2, "'hull' has no type"),
        ("{oak}", 2, "no name"),
        ("hull {oak,pine", 2, "no closing }"),
        ("off {10%,20%}", 2, "% starts a comment"),
        ("day date yyyy-qq", 2, "letter q"),
        ("crew relational\n@attribute age numeric\n@end crew", 2, "'crew' is a relational"),
        ("hull {oak}\n@attribute hull numeric", 3, "already declared on line 2"),
        ("hull {oak}\noak", 3, "expected @attribute or @data, but found 'oak'"),
    ],
)
def test_header_error_cannot_be_skipped(read_arff, declaration, line, expected_text):
    text = make_arff(declaration, "?")
    with pytest.raises(DataError, match=expected_text) as exc_info:
        read_arff(text, skip_bad_rows=True)
    assert (exc_info.value.line, exc_info.value.text, exc_info.value.bad_rows) == (
        line,
        text.split("\n")[line - 1],
        0,
    )


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        ("", "no data"),
        ("hull,length\n" * 500, r"not ARFF.*\.csv"),
        (HEADER.replace("@data", ""), "before its @data"),
        ("@relation r\n@data\n", "no @attribute"),
        (gzip.compress(HEADER.encode())[:-12], "cut short"),
        (make_arff("a {red oak,fir}", "red oak\nred"), "'red' is not a label.*nearest is 'red oak'"),
        (make_arff("a date yyyy-MM-dd", "2031-02-29"), "not a date"),
        (make_arff("a date yyyy-MM-dd HH:mm", "2031-03-04 08:15"), "declared in quotes"),
    ],
)
def test_invalid_file_raises_data_error(read_arff, content, expected_text):
    with pytest.raises(DataError, match=expected_text):
        read_arff(content)


def test_missing_file_raises_data_error(tmp_path):
    with pytest.raises(DataError, match="no such file"):
        load(tmp_path / "gone.arff")


def test_bad_rows_are_counted_across_blocks_and_can_be_skipped(read_arff, log_messages):
    text = HEADER + "oak,1\n" * 30_000 + "elm,2\n" + "pine,3\n" * 30_000 + "oak\n"
    with pytest.raises(DataError) as exc_info:
        read_arff(text)
    assert (exc_info.value.line, exc_info.value.bad_rows) == (30_005, 2)
    assert get_rows(read_arff(text, skip_bad_rows=True)) == [("oak", 1)] * 30_000 + [("pine", 3)] * 30_000
    assert log_messages == [f"Left out 2 bad rows. {exc_info.value}"]


def test_skipping_is_not_offered_when_no_row_is_good(read_arff):
    with pytest.raises(DataError) as exc_info:
        read_arff(HEADER + "elm,1\nash,2", skip_bad_rows=True)
    assert (exc_info.value.line, exc_info.value.bad_rows) == (5, 0)


def test_strings_of_skipped_rows_are_dropped(read_arff):
    data = read_arff(make_arff("s string\n@attribute n real", "b,1\nlost,x\na,2"), skip_bad_rows=True)
    assert data.columns[0].texts == ("b", "a")


def test_line_over_length_limit_is_rejected(read_arff, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1000)
    with pytest.raises(DataError, match="Line 5 is longer than the limit"):
        read_arff(HEADER + "oak," * 1000)


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("@relation r\n@attribute a {x}\n@attribute b {x}\nx,x\n", "put @data above"),
        (
            "@relation r\n@attribute a {x}\n@attribute b {x}\n@attribute 'b' {x}\n@data\n",
            "declared on line 3",
        ),
        ("{\\rtf1\\ansi\n@relation r\\\n@attribute a \\{x\\}\\\n@data\\\nx}", "formatted document"),
        ("<!DOCTYPE html>\n<title>boats.arff</title>\n", "web page"),
    ],
)
def test_common_authoring_mistakes_get_specific_messages(read_arff, text, expected_text):
    with pytest.raises(DataError, match=expected_text):
        read_arff(text)
