"""Saving as delimited text, in the table and basket layouts."""

import csv
import random

import numpy as np
import pytest

from assoclab.core import DataError, load, save
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled
from assoclab.core.formats.size_estimate import estimate_file_size
from assoclab.core.progress import Progress

SPECIAL_TOKENS = [
    *"ab1 ,;|\t\n\"'\\?=+-@#%{}é漢",
    "<b>",
    "=1+1",
    "sep=",
    "@attribute ",
    "NA",
    "A",
    "milk",
    "Milk",
    ".",
    "[",
    "]",
    ": ",
    "T1 ",
    "1. ",
    "、",
    "Sales",
    "```",
]


def generate_special_texts(rng, count):
    texts = set()
    while len(texts) < count:
        texts.add("".join(rng.choices(SPECIAL_TOKENS, k=rng.randint(1, 4))).strip() or "x")
    return sorted(texts)


def generate_table(rng):
    row_count, columns = rng.randint(1, 12), []
    for name in generate_special_texts(rng, rng.randint(1, 5)):
        if rng.random() < 0.3:
            values = [rng.gauss(0, 1), 1e-9, -3e20, 1.234, 7, np.nan]
            columns.append(Column.from_dense(Attribute(name, "numeric"), rng.choices(values, k=row_count)))
            continue
        attribute = Attribute(name, "nominal", tuple(generate_special_texts(rng, 3)))
        codes = rng.choices([-1, 0, 1, 2], k=row_count)
        sparse = Column.from_sparse(attribute, row_count, range(row_count), codes, rng.choice([-1, 0]))
        columns.append(sparse if rng.random() < 0.4 else Column.from_dense(attribute, codes))
    return Dataset("generated", tuple(columns), row_count)


@pytest.mark.parametrize("seed", range(150))
def test_table_survives_save_and_load(tmp_path, get_columns, seed):
    data, path = generate_table(random.Random(seed)), tmp_path / ["t.csv", "t.tsv", "t.csv.gz"][seed % 3]
    save(data, path)
    types = {attribute.name: attribute.type for attribute in data.attributes}
    assert get_columns(load(path, layout="table", header_row=1, types=types)) == get_columns(data)


@pytest.mark.parametrize("seed", range(150))
def test_baskets_survive_save_and_load(tmp_path, get_baskets, seed):
    rng = random.Random(seed)
    row_count, columns = rng.randint(1, 25), []
    for name in generate_special_texts(rng, rng.randint(1, 8)):
        rows = sorted(rng.sample(range(row_count), rng.randint(1, row_count)))
        columns.append(
            Column.from_sparse(Attribute(name, "nominal", ("t",)), row_count, rows, [0] * len(rows))
        )
    data, path = Dataset("generated", tuple(columns), row_count), tmp_path / ["b.csv", "b.dat"][seed % 2]
    save(data, path, layout="basket")
    assert get_baskets(load(path, layout="basket")) == get_baskets(data)
    save(data, tmp_path / "table.csv")
    assert get_baskets(load(tmp_path / "table.csv", layout="onehot")) == get_baskets(data)


def test_formulas_are_escaped_and_numbers_are_not(load_content, tmp_path):
    save(load_content("=name,n\n=1+1,-2.5\n@cmd,3\n-x,4\n"), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        assert list(csv.reader(file)) == [["'=name", "n"], ["'=1+1", "-2.5"], ["'@cmd", "3"], ["'-x", "4"]]


def test_item_names_include_the_label_unless_all_columns_are_boolean(load_content, tmp_path):
    output_path = tmp_path / "out.csv"
    save(load_content("age,car\nold,yes\nyoung,no\n?,?\n"), output_path, layout="basket")
    assert output_path.read_text() == "age=old,car=yes\nage=young,car=no\n?\n"
    save(load_content("tea,jam\nyes,1\nno,1\nyes,0\n"), output_path, layout="basket")
    assert output_path.read_text() == "tea,jam\njam\ntea\n"


def test_failed_or_cancelled_save_preserves_the_existing_file(load_content, tmp_path):
    data, output_path = load_content("a,n\nx,1.5\n"), tmp_path / "out.csv"
    output_path.write_text("old")
    with pytest.raises(DataError, match="'n' is numeric"):
        save(data, output_path, layout="basket")
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        save(data, output_path, progress=progress)
    with pytest.raises(DataError, match=r"end the name in \.arff"):
        save(data, tmp_path / "out.xlsx")
    assert output_path.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "out.csv"]


@pytest.mark.parametrize(("name", "layout"), [("o.csv", None), ("o.csv", "basket"), ("o.arff", None)])
def test_estimated_size_is_within_ten_percent(load_content, tmp_path, name, layout):
    rng = random.Random(0)
    data = load_content(
        "\n".join(
            ",".join(f"item{index}" for index in rng.sample(range(60), rng.randint(1, 9)))
            for _ in range(5000)
        )
    )
    save(data, tmp_path / name, layout=layout)
    assert estimate_file_size(data, name, layout, Progress()) == pytest.approx(
        (tmp_path / name).stat().st_size, rel=0.1
    )
