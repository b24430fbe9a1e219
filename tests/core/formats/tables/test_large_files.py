"""Large files take the vectorised fast path, which must give the same cells as the csv module."""

import csv
import io
import random

import numpy as np
import pytest

from assoclab.core import DataError, load
from assoclab.core.errors import Cancelled
from assoclab.core.formats.tables.numbers import parse_cell_array, parse_numbers
from assoclab.core.formats.tables.vector_tokenizer import (
    decode_cells,
    find_representatives,
    tokenize_rows,
    tokenize_table,
)
from assoclab.core.progress import Progress


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(400))
def test_tokenize_table_matches_csv_module_or_returns_none(seed):
    rng = random.Random(seed)
    irregular_line = "".join(
        rng.choices(['"', '"', ",", ",", "\n", " ", "a", "é", "\r", "name"], k=rng.randint(0, 6))
    )
    text = 'x,"y, ""z"""\r\n' * 120 + irregular_line + "\n" + "a long cell of many words,\n" * 120
    tokenized = tokenize_table(text.encode(), ",", ["name", "b"])
    rows = list(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True))
    if tokenized:
        actual_rows = zip(
            decode_cells(tokenized.get_column(0)), decode_cells(tokenized.get_column(1)), strict=True
        )
        assert [[cell.strip() for cell in row] for row in actual_rows] == [
            [cell.strip() for cell in row] for row in rows
        ]
        assert all(map(any, rows))
    else:
        assert irregular_line not in ("a,a", "é,", ",a")


@pytest.mark.parametrize("delimiter", ", ")
def test_tokenize_rows_matches_csv_module_or_returns_none(delimiter):
    rng, accepted_count = random.Random(3), 0
    for _ in range(1500):
        irregular_line = "".join(
            rng.choices(['"', '"', ",", ",", "\n", " ", " ", "\t", "a", "é"], k=rng.randint(0, 7))
        )
        text = 'x,"y, ""z""",,\r\n'.replace(",", delimiter) * 110 + irregular_line + "\n" + "one\n" * 110
        if not (tokenized := tokenize_rows(text.encode(), delimiter)):
            continue
        accepted_count += 1
        cells, widths = tokenized.get_nonempty_cells()
        actual_rows = [decode_cells(row) for row in np.split(cells, widths.cumsum()[:-1])]
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        assert [[*filter(None, map(str.strip, row))] for row in actual_rows] == [
            [*filter(None, map(str.strip, row))] for row in rows if any(row)
        ]
    assert accepted_count > 200


@pytest.mark.parametrize(
    ("name", "dialect"),
    [("a.csv", {}), ("a.csv", {"delimiter": ";", "lineterminator": "\n"}), ("a.dat", {"delimiter": " "})],
)
def test_large_basket_file_preserves_every_item(load_content, name, dialect):
    rng = random.Random(4)
    items = ["été", "with, comma", 'a 12" pizza', *(f"item{index}" for index in range(40))]
    rows = [rng.choices(items, k=rng.randint(1, 9)) for _ in range(60_000)]
    rows[45_000] = ["?"]
    padded = [row + [""] * rng.randint(0, 2) for row in rows]
    data = load_content(format_csv([*padded[:30_000], [], *padded[30_000:]], **dialect), name)
    expected = {}
    for number, row in enumerate(rows):
        for item in dict.fromkeys(row):
            expected.setdefault(item, []).append(number)
    del expected["?"]
    assert len(data) == len(rows)
    assert [(column.attribute.name, column.find_rows(0).tolist()) for column in data.columns] == list(
        expected.items()
    )


def test_representatives_cover_every_value_in_order_of_first_appearance():
    cells = np.array(
        [f"label number {index}" for index in np.random.default_rng(0).integers(0, 9000, 40_000)], "S24"
    )
    representatives, representative_by_cell = find_representatives(cells)
    assert (cells[representative_by_cell] == cells).all()
    assert list(dict.fromkeys(cells[representatives].tolist())) == list(dict.fromkeys(cells.tolist()))


@pytest.mark.parametrize("decimal_mark", ".,")
def test_vectorised_number_parser_matches_scalar_parser(decimal_mark):
    rng = random.Random(1)
    texts = [
        "".join(rng.choices("0123456789" * 3 + ".,-e ", k=rng.randint(0, 20))).strip() for _ in range(5000)
    ]
    texts += [
        f"{rng.uniform(-1e4, 1e4):.{rng.randint(0, 14)}f}".replace(".", decimal_mark) for _ in range(5000)
    ]
    expected = np.concatenate([parse_numbers([text], decimal_mark) for text in texts])
    np.testing.assert_array_equal(parse_cell_array(np.array(texts, "S24"), decimal_mark), expected)


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(2)
    labels = ["red", "sky blue", "with, comma", "été", "a label that is longer than two words", ""]
    return [
        [
            f"id{index}",
            rng.choice(labels),
            repr(round(rng.gauss(0, 99), rng.choice([1, 4, 16]))),
            str(index % 3000),
        ]
        for index in range(60_000)
    ]


@pytest.mark.parametrize(
    "dialect", [{}, {"quoting": csv.QUOTE_ALL, "delimiter": ";", "lineterminator": "\n"}]
)
def test_large_table_preserves_every_cell(load_content, get_columns, rows, dialect):
    header = ["id", "colour", "size", "code"]
    rows = [*rows[:40_000], ["late", 'two\n"lines"', "1e3", "word"], *rows[40_000:]]
    text = format_csv(
        [header, *rows[:20_000], [""] * 4, *rows[20_000:50_000], header, *rows[50_000:]], **dialect
    )
    data = load_content(text + format_csv([["Total", "", "5", ""]], **dialect))
    ids, colours, sizes, codes = map(list, zip(*rows, strict=True))
    assert get_columns(data) == {
        "id": ids,
        "colour": [colour or None for colour in colours],
        "size": [*map(float, sizes)],
        "code": codes,
    }
    assert data.attributes[1].labels == tuple(dict.fromkeys(filter(None, colours)))


def test_bad_row_after_fast_path_chunks_reports_its_line_number(load_content, rows):
    with pytest.raises(DataError) as raised:
        load_content(
            format_csv([["id", "colour", "size", "code"], *rows[:50_000], list("abcde"), *rows[50_000:]])
        )
    assert (raised.value.line, raised.value.text, raised.value.bad_rows) == (50_002, "a,b,c,d,e", 1)


def test_load_can_be_cancelled_midway(tmp_path, rows):
    (tmp_path / "big.csv").write_text(format_csv([["id", "colour", "size", "code"], *rows]), "utf-8")
    progress = Progress(lambda event: 0.4 < (getattr(event, "fraction", 0) or 0) < 1 and progress.cancel())
    with pytest.raises(Cancelled):
        load(tmp_path / "big.csv", progress=progress)
