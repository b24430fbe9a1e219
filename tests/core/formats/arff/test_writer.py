import gzip
import math
import random
from dataclasses import replace

import arff as liac
import numpy as np
import pytest
from helpers.arff_generator import HEADER, LABELS, generate_arff, get_content, get_rows, make_arff

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, DataError
from assoclab.core.formats import load, save
from assoclab.core.formats.arff.writer import format_header
from assoclab.core.progress import Progress

CHARACTERS = "ab1 ,'\"\\%{}?@\t\n\r\0\x0b\x1a\x1f\x7f\x85\u00a0\u2028\ufeffé日😀"
NUMBERS = [
    0.0,
    -0.0,
    1.0,
    0.1 + 0.2,
    1e-7,
    5e-324,
    1e22,
    999999999.999999,
    -0.000001,
    math.inf,
    -math.inf,
    math.nan,
]


@pytest.fixture
def save_arff(tmp_path):
    def save_arff(data, name="saved.arff"):
        save(data, tmp_path / name)
        return tmp_path / name

    return save_arff


def make_edge_case_data(rng, size=8):
    def make_texts(count):
        random_texts = ["".join(rng.choices(CHARACTERS, k=rng.randint(0, 5))) for _ in range(count)]
        return list(dict.fromkeys(rng.sample(random_texts + LABELS[:12], count)))

    columns = []
    for name in make_texts(4):
        attribute_type, labels = rng.choice(["nominal", "string", "numeric"]), make_texts(3)
        attribute = Attribute(name, attribute_type, tuple(labels) * (attribute_type == "nominal"))
        choices = NUMBERS if attribute_type == "numeric" else range(-1, len(labels))
        columns.append(
            Column.from_dense(attribute, rng.choices(choices, k=size), labels * (attribute_type == "string"))
        )
    return Dataset(make_texts(1)[0], tuple(columns), size)


def make_wide_data(labels, fill, width=2000, size=300):
    rng = np.random.default_rng(1)
    columns = [
        Column.from_sparse(
            Attribute(f"item{index}", "nominal", labels), size, rows, [len(labels) - 1] * len(rows), fill
        )
        for index in range(width)
        for rows in [np.unique(rng.integers(1, size, index % 4))]
    ]
    return Dataset("baskets", tuple(columns), size)


def test_round_trip_preserves_content(save_arff):
    rng = random.Random(1)
    for _ in range(150):
        data = make_edge_case_data(rng)
        assert get_content(load(save_arff(data))) == get_content(data)


def test_round_trip_preserves_dates_weights_and_sparse_rows(read_arff, save_arff):
    rng = random.Random(2)
    for _ in range(150):
        data = read_arff(generate_arff(rng))
        assert get_content(load(save_arff(data))) == get_content(data)


def test_liac_arff_reads_the_same_content(save_arff):
    rng = random.Random(3)
    for _ in range(200):
        data = make_edge_case_data(rng)
        # liac-arff does not unescape names.
        columns = (
            column.with_attribute(replace(column.attribute, name=f"a {index}"))
            for index, column in enumerate(data.columns)
        )
        data = Dataset("r", tuple(columns), len(data))
        liac_result = liac.loads(save_arff(data).read_bytes().decode())
        assert [tuple(row) for row in liac_result["data"]] == get_rows(data)
        assert liac_result["attributes"] == [
            (attribute.name, list(attribute.labels) or attribute.type.upper())
            for attribute in data.attributes
        ]


def test_numbers_are_written_exactly_in_shortest_form(save_arff):
    rng = np.random.default_rng(4)
    rounded_numbers = [
        (rng.normal(size=2000) * 10.0 ** rng.integers(-6, 12, 2000)).round(index) for index in range(9)
    ]
    numbers = np.concatenate([[1, -2.5, 0.05, 1200, 0], *rounded_numbers, rng.normal(size=2000)])
    path = save_arff(Dataset("r", (Column.from_dense(Attribute("n", "numeric"), numbers),), len(numbers)))
    assert "@data\n1\n-2.5\n0.05\n1200\n0\n" in path.read_text()
    assert load(path).columns[0].to_array().tobytes() == numbers.tobytes()


def test_header_matches_weka(read_arff):
    text = make_arff(
        "'?' {'',\"it's\",'{',a\u00a0b}\n@attribute d date\n@attribute n integer\n@attribute s string"
    )
    assert format_header(read_arff(text)) == (
        "@relation boats\n\n@attribute '?' {'','it\\'s','{',a\u00a0b}\n"
        "@attribute d date 'yyyy-MM-dd\\'T\\'HH:mm:ss'\n@attribute n numeric\n@attribute s string\n\n@data\n"
    )


@pytest.mark.parametrize(
    ("labels", "fill", "first_row"),
    [(("f", "t"), 0, "{}"), (("t",), -1, "?," * 1999 + "?")],
    ids=["zeros", "gaps"],
)
def test_wide_data_stays_sparse(save_arff, labels, fill, first_row):
    data = make_wide_data(labels, fill)
    path = save_arff(data)
    assert f"@data\n{first_row}\n" in path.read_text()
    for before, after in zip(data.columns, load(path).columns, strict=True):
        assert (after.fill, after.rows.tolist()) == (fill, before.rows.tolist())


def test_sparse_rows_include_strings_and_missing_values(read_arff, save_arff):
    declarations = "s string" + "".join(f"\n@attribute n{index} real" for index in range(9))
    data = read_arff(make_arff(declarations, "{0 a,1 ?},{2}\n" + "{0 b}\n" * 5)).take_rows(np.arange(6)[::-1])
    assert save_arff(data).read_text().endswith("{0 b}\n{0 a,1 ?},{2}\n")


def test_rows_that_wekas_fpgrowth_would_misread_are_written_in_full(read_arff, save_arff):
    items = "a {f,t}\n@attribute b {f,t}\n@attribute c "
    assert (
        save_arff(read_arff(make_arff(items + "{f,t}", "{}\n" * 9 + "{1 t}\n{0 ?}")))
        .read_text()
        .endswith("{1 t}\n?,f,f\n")
    )
    assert (
        save_arff(read_arff(make_arff(items + "{t}", "{}\n" * 9 + "{1 t}")))
        .read_text()
        .endswith("f,f,t\nf,t,t\n")
    )


def test_long_data_is_written_in_order(read_arff, save_arff):
    data = read_arff(
        HEADER + "".join(f"{('oak', 'pine', '?')[index % 3]},{index}\n" for index in range(30_000))
    )
    assert get_content(load(save_arff(data))) == get_content(data)


def test_gz_suffix_compresses_the_file(read_arff, save_arff):
    data = read_arff(HEADER + "oak,1")
    assert gzip.decompress(save_arff(data, "b.arff.gz").read_bytes()) == save_arff(data).read_bytes()


def test_cancelled_save_leaves_existing_file_unchanged(read_arff, save_arff):
    data = read_arff(HEADER + "oak,1")
    path = save_arff(data)
    original_bytes = path.read_bytes()
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        save(data.take_rows(np.zeros(50_000, int)), path, progress=progress)
    assert path.read_bytes() == original_bytes


def test_data_without_attributes_is_rejected(save_arff):
    with pytest.raises(DataError, match="at least one attribute"):
        save_arff(Dataset("r", (), 0))
