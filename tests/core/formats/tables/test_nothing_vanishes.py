"""No row, column or distinction between two values is dropped without a warning that names it."""

import numpy as np
import pytest

from assoclab.core import DataError, OptionError, apply_filter
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.preview import build_preview
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.core.progress import Progress

ORDERS = "Invoice,Item,Qty,Country\n1,tea,1,UK\n1,jam,2,UK\n2,jam,1,FR\n2,egg,0,FR\nC1,tea,-1,UK\n3,,1,UK\n"


@pytest.mark.parametrize("row_count", [4, 50_000])
@pytest.mark.parametrize("code", ["007", " 007", "12345678901234567891"])
def test_code_in_a_late_row_makes_its_column_nominal(load_content, notes, row_count, code):
    rows = [f"{number},some label" for number in range(row_count)]
    rows[row_count * 3 // 4] = f"{code},some label"
    data = load_content("\n".join(["code,kind", *rows, *rows[: row_count // 2]]))
    assert code.strip() in data.attributes[0].labels
    assert f"'code' is nominal, because {code.strip()}" in notes[0]


@pytest.mark.parametrize(
    ("cells", "expected"), [("950 1.200 87", [950, 1200, 87]), ("2 1.125 3", [2, 1.125, 3])]
)
def test_point_among_whole_numbers_is_read_by_scale_and_logged(load_content, notes, cells, expected):
    text = "a;n\n" + "".join(f"x;{cell}\n" for cell in cells.split())
    assert load_content(text).values("n") == expected
    assert f"{cells.split()[1]} was read as" in notes[0]
    assert load_content(text, decimal=".").values("n") == list(map(float, cells.split()))


def test_bare_na_is_missing_only_where_labels_are_quoted(load_content):
    data = load_content('"land","n"\n"NA",1\nNA,NA\n"a,NA,b",2\n"DE",3\n')
    assert data.values("land") == ["NA", None, "a,NA,b", "DE"]


@pytest.mark.parametrize(
    "rows", ['soup,",1\nstew,hot,2\npie,",3', 'soup,",1\npie,",3', 'tv,"big,1\nhifi,red,2\npc,12",3']
)
def test_stray_quotes_that_join_rows_are_refused(load_content, rows):
    with pytest.raises(DataError, match="quote") as raised:
        load_content(f"a,b,c\nx,y,1\nx,z,2\n{rows}\nx,y,4\n")
    assert raised.value.line == 4


def test_cell_of_many_brackets_stays_whole(load_content):
    cell = "(" + ")" * 50_000 + "x"
    assert load_content(f"a,b\n1,{cell}\n1,{cell}\n").values("b") == [cell, cell]


def test_quoted_address_with_a_line_break_is_one_cell(load_content):
    assert len(load_content('name,address\nAnn,"1 High St\nLeeds, UK"\nBo,York\nCy,Ely\n')) == 3


def test_returns_and_empty_transactions_are_left_out_and_counted(load_content, get_baskets, notes):
    assert get_baskets(load_content(ORDERS)) == [{"tea", "jam"}, {"jam"}]
    for expected in ("such as returns, were left out: 2, from row 5", "make no basket: 2", "'Country'"):
        assert expected in " ".join(notes)
    assert get_baskets(load_content(ORDERS, keep_returns=True)) == [{"tea", "jam"}, {"jam", "egg"}, {"tea"}]
    assert load_content(ORDERS, layout="table").values("Country")[2] == "FR"


@pytest.mark.parametrize("quantity", ["-2", "(2)", "2-", "0.0"])
def test_return_is_recognised_in_any_notation(load_content, get_baskets, quantity):
    text = f"Order,Item,Qty\n10.0,tea,1\n10.0,jam,{quantity}\n11.0,jam,1\n11.0,egg,\n"
    assert get_baskets(load_content(text)) == [{"tea"}, {"jam", "egg"}]


def test_rows_whose_id_is_nan_are_not_one_basket(load_content):
    with pytest.raises(DataError, match="Line 4 has no 'Order'"):
        load_content("Order,Item\n1,tea\n1,jam\nNaN,egg\n2,tea\nNaN,jam\n")


def test_preview_of_a_large_file_states_no_count():
    text = "Invoice,Item,Qty\n" + "".join(f"{n},tea,1\n{n},jam,-1\n" for n in range(5000))
    preview = build_preview(TableFile.from_text(text), ImportOptions(), Progress())
    assert preview.is_partial
    assert preview.notes == ["Rows whose 'Qty' is 0 or less, such as returns, were left out, from row 3 on."]


def test_ids_that_restart_after_the_sample_are_separate_baskets(load_content, notes):
    items = ["tea", "jam", "egg", "rye", "fig"]
    lines = [
        f"{store},{receipt},{items[(receipt + offset) % 5]}"
        for store in ("East", "West")
        for receipt in range(1, 3001)
        for offset in range(1 + receipt % 3)
    ]
    data = load_content("\n".join(["Toko,Nota,Barang", *lines]))
    assert data.row_ids.to_list()[::3000] == ["East, 1", "West, 1"]
    assert "Ids recur across 'Toko'" in notes[0]


def test_missing_words_apply_to_every_layout(load_content, get_baskets):
    assert load_content("age,n\nold,1\nold,-99\nnew,none\n", missing=["-99", "none"]).values("n") == [
        1,
        None,
        None,
    ]
    assert get_baskets(load_content("T1: tea, none\nT2: jam\n", missing="none")) == [{"tea"}, {"jam"}]


def test_present_word_and_item_separator_select_their_layouts(load_content, get_baskets):
    survey = "who,tea,jam\nAnn,sim,nao\nBo,nao,talvez\nCy,Sim,sim\n"
    assert get_baskets(load_content(survey, present="sim")) == [{"tea"}, set(), {"tea", "jam"}]
    with pytest.raises(DataError, match="No cell has 'ja'"):
        load_content(survey, present="ja")
    assert get_baskets(load_content("id,what\n1,a&b\n2,b\n", item_separator="&")) == [{"a", "b"}, {"b"}]
    for options in ({"item_separator": "ab"}, {"present": ""}, {"missing": [1]}, {"encoding": "none"}):
        with pytest.raises(OptionError):
            load_content(survey, **options)


def test_fill_down_gives_an_empty_id_the_one_above(load_content, get_baskets):
    text = "Order,Item\n1,tea\n1,jam\n,milk\n2,tea\n"
    assert get_baskets(load_content(text, fill_down=True)) == [{"tea", "jam", "milk"}, {"tea"}]


@pytest.mark.parametrize(
    "text",
    [
        "T1: tea, jam\nT2: jam\nT3: egg, tea\n",
        "TID,Items\nT1,tea,jam\nT2,jam\nT3,egg,tea\n",
        "TID,Item\nT1,tea\nT1,jam\nT2,jam\nT3,egg\nT3,tea\n",
        "TID,tea,jam,egg\nT1,1,1,0\nT2,0,1,0\nT3,1,0,1\n",
    ],
)
def test_baskets_keep_their_ids_through_selection_and_filters(load_content, text):
    data = apply_filter(load_content(text), "Remove -R 1").take_rows(np.array([2, 0]))
    assert data.row_ids.to_list() == ["T3", "T1"]
