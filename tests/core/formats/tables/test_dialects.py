"""Every encoding and CSV dialect of a table gives the same data, or an error that names the cause."""

import gzip

import pytest

from assoclab.core import DataError, load

CANONICAL_CSV = "café,size,price\ncrème,big,1.5\nthé,small,1200\ncrème,?,-3\nthé,big,0.25\n"
EXPECTED_COLUMNS = {
    "café": ["crème", "thé", "crème", "thé"],
    "size": ["big", "small", None, "big"],
    "price": [1.5, 1200, -3, 0.25],
}
SEMICOLON_CSV = CANONICAL_CSV.replace(",", ";").replace(".", ",")

DIALECTS = {
    "canonical": CANONICAL_CSV,
    "byte order mark": CANONICAL_CSV.encode("utf-8-sig"),
    "UTF-16 with tabs": CANONICAL_CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows": CANONICAL_CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CANONICAL_CSV.replace("\n", "\r"),
    "doubled returns": CANONICAL_CSV.replace("\n", "\r\r\n"),
    "no last line end": CANONICAL_CSV.strip(),
    "gzip": gzip.compress(CANONICAL_CSV.encode()),
    "decimal commas": SEMICOLON_CSV,
    "points in thousands": SEMICOLON_CSV.replace("1200", "1.200"),
    "spaces in thousands": SEMICOLON_CSV.replace("1200", "1\u00a0200"),
    "commas in thousands": CANONICAL_CSV.replace("1200", '"1,200.00"'),
    "quoted decimal commas": CANONICAL_CSV.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "exponent and minus sign": CANONICAL_CSV.replace("1200", "1.2E+03").replace("-", "−"),
    "declared separator": "sep=;\n" + SEMICOLON_CSV,
    "bars": CANONICAL_CSV.replace(",", "|"),
    "Markdown": "| café | size | price |\n|---|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in CANONICAL_CSV.split()[1:]),
    "code fence": f"```csv\n{CANONICAL_CSV}```\n",
    "all quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CANONICAL_CSV.split()),
    "padding": CANONICAL_CSV.replace(",", " ,  "),
    "trailing separators": CANONICAL_CSV.replace("\n", ",,\n"),
    "empty rows": "\n" + CANONICAL_CSV.replace("\n", "\n,,\n \n"),
    "title": "Drinks, spring 2031\n\n" + CANONICAL_CSV,
    "padded titles": "Drinks;;\nMade by:;Ann;\n;;\n" + SEMICOLON_CSV,
    "comments": "# exported today\n# by the till\n" + CANONICAL_CSV,
    "group names": "Drink,Sale,\n" + CANONICAL_CSV,
    "double-spaced, with row numbers": "".join(
        f"{number - 1 if number else ''},{line}\r\r\n" for number, line in enumerate(CANONICAL_CSV.split())
    ),
    "comments as wide as the table": "# one, two, three\n# exported today\n" + CANONICAL_CSV,
    "survey questions": CANONICAL_CSV.replace(
        "price\n", 'price\nWhich?,size,How much?\n"{""ImportId"":1}",b,c\n'
    ),
    "total with no gap": CANONICAL_CSV + "Total,4,1198.75\n",
    "units": CANONICAL_CSV.replace("price\n", "price\n,,EUR\n"),
    "total and notes": CANONICAL_CSV + "Total,,1198.75\n\nPrices include tax\nSource: the till\n",
    "combining accent": CANONICAL_CSV.replace("crème,?", "cre\u0300me,?"),
    "full-width forms": CANONICAL_CSV.replace("big,0.25", "ｂｉｇ,０．２５"),
    "empty for missing": CANONICAL_CSV.replace("?", ""),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_gives_the_same_columns(load_content, get_columns, name):
    assert get_columns(load_content(DIALECTS[name])) == EXPECTED_COLUMNS


def test_explicit_header_row_disables_footer_detection(load_content):
    assert len(load_content(DIALECTS["total and notes"], header_row=1)) == 7


def test_weka_single_quotes_and_escapes_are_parsed(load_content, get_columns):
    text = "age,'home town'\n'\\'(-inf-34]\\'','St Ives, Hunts'\n'\\'(34-inf)\\'',?\n"
    assert get_columns(load_content(text)) == {
        "age": ["'(-inf-34]'", "'(34-inf)'"],
        "home town": ["St Ives, Hunts", None],
    }


def test_arff_is_detected_by_content(load_content):
    text = "@relation r\n@attribute a {x,y}\n@data\ny\n"
    assert load_content(text, "saved.arff.txt").attributes[0].labels == ("x", "y")


def test_missing_markers_apply_only_to_numeric_columns(load_content, get_columns, notes):
    assert get_columns(load_content("n,land\n1,NA\nn/a,DE\n#DIV/0!,NA\n")) == {
        "n": [1, None, None],
        "land": ["NA", "DE", "NA"],
    }
    assert "'n/a' was read as missing" in notes[0]


def test_word_that_makes_a_column_nominal_is_logged(load_content, notes):
    assert load_content("a,n\nx,1\nx,2\nx,3\nx,4\nx,about 5\n").attributes[1].type == "nominal"
    assert "because 'about 5' is not a number" in notes[0]


def test_currency_sign_that_makes_a_column_nominal_is_logged(load_content, notes):
    assert load_content("a,n\nx,$1\ny,$2.50\n").attributes[1].type == "nominal"
    assert "the sign in $1" in notes[0]


def test_ambiguous_number_is_logged_and_decimal_option_overrides_it(load_content, notes):
    assert load_content("a;n\nx;1,200\ny;3\n").values("n") == [1.2, 3]
    assert "1,200 was read as 1.200" in notes[0]
    assert load_content("a;n\nx;1,200\ny;3\n", decimal=".").values("n") == [1200, 3]


def test_explicit_column_types_are_applied(load_content):
    text = "id,code,cost,day,note\n1,007,$5,28/05/2031,a\n2,12,$7.50,01/06/2031,b\n"
    data = load_content(
        text, types={"id": "skip", "code": "nominal", "cost": "numeric", "day": "date", "note": "string"}
    )
    assert [attribute.type for attribute in data.attributes] == ["nominal", "numeric", "date", "string"]
    assert data.values("code") == ["007", "12"]
    assert data.values("cost") == [5, 7.5]
    assert data.values("day") == ["2031-05-28", "2031-06-01"]


@pytest.mark.parametrize(
    ("content", "options", "line", "expected_message"),
    [
        ("a,b\nx,1\ny,2,5\nx,3\n", {}, 3, "'5' is left over"),
        ('a,b\n"x\ny",1\n"open,2\nx,3\n', {}, 4, "quote"),
        ('a,b\n"x,1\ny,2\n"z",3\n', {}, 2, "quote"),
        ("a,b\nx,1\ny,many\n", {"types": {"b": "numeric"}}, 3, "'many' for 'b'"),
        ("a,d\nx,01/02/2031\n", {"types": {"d": "date"}}, None, "day or the month first"),
        ("a,b\n" + "x" * 200_000 + ",1\n", {}, 2, "characters"),
        ("", {}, None, "no data"),
        (" \n,,\n", {}, None, "no data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, None, "zero bytes"),
        (b"PK\x03\x04 cut short", {}, None, "workbook"),
        (gzip.compress(CANONICAL_CSV.encode())[:30], {}, None, "cut short"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', {}, None, "JSON"),
        ("<!DOCTYPE html>\n<html><body>Sign in, please</body></html>", {}, None, "web page"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_data_error_names_the_cause_and_line(load_content, content, options, line, expected_message):
    with pytest.raises(DataError, match=expected_message) as raised:
        load_content(content, **options)
    assert raised.value.line == line


def test_bad_rows_are_reported_and_can_be_skipped(load_content):
    text = "a,b\r\nx,1\r\ny,2,5\r\nz,3\r\nw,4,,9\r\nx,5\r\ny,6\r\n"
    with pytest.raises(DataError) as raised:
        load_content(text)
    assert (raised.value.text, raised.value.bad_rows) == ("y,2,5", 2)
    assert load_content(text, skip_bad_rows=True).values("b") == [1, 3, 5, 6]


def test_missing_file_and_directory_raise_data_error(tmp_path):
    with pytest.raises(DataError, match="no such file"):
        load(tmp_path / "gone.csv")
    with pytest.raises(DataError, match="folder"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("towns.txt", "a\nNew York\nSan Jose\nNew York\n", ["New York", "San Jose", "New York"]),
        ("prices.csv", "a\n1,5\n2,25\n4\n", [1.5, 2.25, 4]),
        (
            "cards.csv",
            "a\n12345678901234567890\n12345678901234567891\n",
            ["12345678901234567890", "12345678901234567891"],
        ),
        ("speech.csv", "a,b\n'tis fine',x\nO'Neil,'ello\n", ["'tis fine'", "O'Neil"]),
    ],
)
def test_cells_are_not_split_or_rounded(load_content, name, text, values):
    assert load_content(text, name).values("a") == values
