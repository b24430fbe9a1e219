"""`load` of baskets and DataFrames."""

import datetime
import itertools
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from assoclab.core import DataError, OptionError, load, mine_rules

BASKETS = [["milk", "bread"], ["tea"], ["bread", "tea", "milk"], ["milk", "jam"]]


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def make_frame(request):
    return request.param


def get_baskets(data):
    columns = {attribute.name: data.values(attribute.name) for attribute in data.attributes}
    assert all(attribute.labels == ("t",) for attribute in data.attributes)
    return [{name for name, values in columns.items() if values[row]} for row in range(len(data))]


def to_sets(baskets):
    return [set(map(str, basket)) for basket in baskets]


@pytest.mark.parametrize(
    "convert",
    [
        list,
        lambda baskets: map(iter, baskets),
        lambda baskets: tuple(map(frozenset, baskets)),
        lambda baskets: dict(enumerate(baskets)).values(),
        lambda baskets: list(map(np.array, baskets)),
        pd.Series,
        pl.Series,
        lambda baskets: pd.DataFrame([[*basket, None, None][:3] for basket in baskets]),
        lambda baskets: pd.DataFrame({"items": baskets}),
        lambda baskets: pl.LazyFrame({"items": baskets}),
    ],
)
def test_any_iterable_of_iterables_is_baskets(convert):
    assert get_baskets(load(convert(BASKETS))) == to_sets(BASKETS)


def test_basket_is_read_before_the_next_is_requested():
    groups = (group for _, group in itertools.groupby(["a1", "a2", "b1"], lambda item: item[0]))
    assert get_baskets(load(groups)) == [{"a1", "a2"}, {"b1"}]


def test_items_are_exact_and_empty_baskets_count():
    baskets = [["a", "a", "A", "a ", "?"], [], [None, float("nan"), pd.NA, ""], [7, 7.0, "7", 2.5], None]
    assert get_baskets(load(baskets)) == [{"a", "A", "a ", "?"}, set(), set(), {"7", "2.5"}, set()]


def test_keywords_apply_to_baskets():
    data = load(["Milk;NA", "milk; tea"], item_separator=";", missing="NA", ignore_case=True)
    assert get_baskets(data) == [{"Milk"}, {"Milk", "tea"}]


@pytest.mark.parametrize(
    ("source", "keywords", "error_type", "message"),
    [
        (["milk", "tea"], {}, DataError, "Basket 1 must be an iterable of items, got str"),
        ([["a"], 3], {}, DataError, "Basket 2"),
        ([[["a"]]], {}, DataError, "hashable"),
        ([], {}, DataError, "no items"),
        (np.eye(2), {}, DataError, "one-hot"),
        ([[0, 1, 1], [1, 0, 0]], {}, DataError, "one-hot"),
        (pd.DataFrame({"a": ["y", "n"]}), {"present": "sim"}, DataError, "No cell has 'sim'"),
        ([[True, False]], {}, DataError, "one-hot"),
        ({"a": ["b"]}, {}, TypeError, "mapping"),
        (None, {}, TypeError, "got NoneType"),
        (BASKETS, {"layout": "long"}, OptionError, "needs a file or a DataFrame"),
        (BASKETS, {"sheet": "a"}, OptionError, "sheet= does not apply"),
        (pd.DataFrame({"a": ["x"]}), {"delimiter": ","}, OptionError, "delimiter= does not apply"),
        (pd.DataFrame({"a": ["x"]}), {"item": "b"}, DataError, "no column named 'b'"),
        (pd.DataFrame({"a": []}), {}, DataError, "no rows"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, DataError, "unique"),
        (pd.DataFrame({"a": [2, np.inf]}), {"layout": "table"}, DataError, "Row 2 has an infinite"),
        (pd.DataFrame({"a": BASKETS}), {"layout": "table"}, DataError, "has lists"),
    ],
)
def test_bad_input_is_rejected(source, keywords, error_type, message):
    with pytest.raises(error_type, match=message):
        load(source, **keywords)


@pytest.mark.parametrize("seed", range(4))
def test_every_layout_gives_the_same_baskets(make_frame, seed):
    rng = random.Random(seed)
    items = ["milk", "bread", "tea", "jam", "rice", "salt"]
    baskets = [rng.sample(items, rng.randint(1, 4)) for _ in range(40)]
    ids = [(1000 + 3 * row, f"A{row}", 10**17 + row * 10**9, row + 0.5)[seed] for row in range(40)]
    long_columns = {
        "invoice": [key for key, basket in zip(ids, baskets, strict=True) for _ in basket],
        "product": [item for basket in baskets for item in basket],
    }
    onehot = {item: [item in basket for basket in baskets] for item in items}
    counts = {item: [2 * value for value in values] for item, values in onehot.items()}
    words = {item: ["sim" if value else "não" for value in values] for item, values in onehot.items()}
    for columns, keywords in [
        (long_columns, {"transaction": "invoice", "item": "product"}),
        (long_columns, {}),
        (onehot, {}),
        ({item: list(map(int, values)) for item, values in onehot.items()}, {}),
        ({"invoice": ids, **counts}, {"layout": "onehot", "transaction": "invoice"}),
        (words, {"present": "sim"}),
        ({"invoice": ids, "items": baskets}, {}),
        ({"items": ["|".join(basket) for basket in baskets]}, {"item_separator": "|"}),
    ]:
        assert get_baskets(load(make_frame(columns), **keywords)) == to_sets(baskets), keywords
    assert load(make_frame(long_columns), layout="long").row_ids.to_list() == list(map(str, ids))


def test_long_frame_omits_returns_and_rejects_missing_ids(make_frame):
    frame = make_frame(
        {"order": [1, 1, 2, 2, None], "item": ["a", "b", "a", None, "c"], "quantity": [1, -1, 2, 1, 1]}
    )
    with pytest.raises(DataError, match="Row 5 has no 'order'"):
        load(frame, transaction="order", item="item")
    data = load(frame, transaction="order", item="item", skip_bad_rows=True)
    assert get_baskets(data) == [{"a"}, {"a"}]
    data = load(frame, transaction="order", item="item", fill_down=True, keep_returns=True)
    assert get_baskets(data) == [{"a", "b"}, {"a", "c"}]


def test_table_takes_its_types_from_the_dtypes(make_frame):
    frame = make_frame(
        {
            "zip": ["007", "12", None],
            "age": [30, None, 41],
            "member": [True, False, True],
            "day": [datetime.datetime(2024, 2, 29), None, datetime.datetime(1960, 1, 2)],
            "code": [2**60, 2**60 + 1, 2**60],
        }
    )
    data = load(frame, layout="table")
    types = [attribute.type for attribute in data.attributes]
    assert types == ["nominal", "numeric", "nominal", "date", "nominal"]
    assert data.values("zip") == ["007", "12", None]
    assert data.values("age") == [30, None, 41]
    assert (data.attributes[2].labels, data.values("member")) == (
        ("False", "True"),
        ["True", "False", "True"],
    )
    assert data.values("day") == ["2024-02-29", None, "1960-01-02"]
    assert len(set(data.values("code"))) == 2
    data = load(frame, types={"zip": "numeric", "age": "nominal", "day": "skip"}, missing="41")
    assert (data.values("zip"), data.values("age")) == ([7, 12, None], ["30", None, None])
    assert len(data.attributes) == 4


def test_table_without_names_is_not_taken_for_padded_baskets():
    data = load(pd.DataFrame([["sunny", "hot", "no"], ["rainy", "mild", None], ["sunny", "mild", "yes"]] * 5))
    assert data.values("2")[:3] == ["no", None, "yes"]


def test_ordered_categories_keep_their_order():
    sizes, order = ["large", "small", None], ["small", "medium", "large"]
    for frame in (
        pd.DataFrame({"size": pd.Categorical(sizes, order, ordered=True)}),
        pl.DataFrame({"size": pl.Series(sizes, dtype=pl.Enum(order))}),
    ):
        data = load(frame, layout="table")
        assert (data.attributes[0].labels, data.values("size")) == (("small", "large"), sizes)


def test_pandas_onehot_dtypes_and_index():
    frame = pd.DataFrame({3: [True, False], 5: [True, True]}, index=pd.Index(["x", "y"], name="invoice"))
    for dtype in (bool, "boolean", "Int64", float, object, pd.SparseDtype(bool)):
        data = load(frame.astype(dtype))
        assert get_baskets(data) == [{"3", "5"}, {"5"}], dtype
        assert data.row_ids.to_list() == ["x", "y"]


def test_data_does_not_share_memory_with_the_frame():
    frame = pd.DataFrame({"age": [30.0, 41.0]})
    data = load(frame, layout="table")
    frame.iloc[0, 0] = 0
    assert data.values("age") == [30, 41]


def test_baskets_give_the_rules_of_their_file(tmp_path):
    (path := tmp_path / "baskets.csv").write_text("\n".join(map(",".join, BASKETS)))
    expected = list(mine_rules(load(path, layout="basket", header_row=0), 0.25, 0.5).rules)
    assert list(mine_rules(load(BASKETS), 0.25, 0.5).rules) == expected != []


def test_baskets_need_no_dataframe_library():
    script = (
        "import sys; from assoclab.core import load, mine_rules;"
        "mine_rules(load([['a', 'b']])).rules.filter(min_lift=1)._repr_html_();"
        "assert not {'narwhals', 'pandas', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
