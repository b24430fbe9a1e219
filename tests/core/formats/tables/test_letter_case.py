"""`Milk` and `milk` are one item, but two labels of a table. Both outcomes are logged."""

import pytest

from assoclab.core import load, save


def get_names(data):
    return [attribute.name for attribute in data.attributes]


@pytest.mark.parametrize(
    "text",
    [
        "Milk,Tea\nmilk\ntea,milk,tea\n",
        "Order,Item\n1,Milk\n1,tea\n2,milk\n3,milk\n",
        'TID,Items\n1,"Milk, tea"\n2,milk\n3,"tea, milk"\n',
    ],
)
def test_items_are_merged_under_the_modal_variant(load_content, notes, text):
    data = load_content(text)
    assert get_names(data) == ["milk", "tea"]
    assert data.values("milk") == ["t", "t", "t"]
    assert "'Milk' and 'milk' differ only in letter case, and are read as one" in notes[0]
    assert {"Milk", "milk"} <= set(get_names(load_content(text, ignore_case=False)))


def test_variant_frequency_ignores_surrounding_whitespace(load_content):
    assert get_names(load_content("Milk,tea\nMilk\nmilk ,tea\nmilk\ntea,milk  \n")) == ["milk", "tea"]


def test_table_labels_are_case_sensitive_by_default(load_content, notes):
    text = "sky,n\nSunny,1\nsunny,2\nsunny,3\n"
    assert load_content(text).attributes[0].labels == ("Sunny", "sunny")
    assert "kept apart" in notes[0]
    assert load_content(text, ignore_case=True).attributes[0].labels == ("sunny",)


def test_short_codes_and_transaction_ids_are_case_sensitive(load_content, notes):
    assert get_names(load_content("AA,Bb\nAa\nBb,aa,AA\n")) == ["AA", "Bb", "Aa", "aa"]
    orders = "Order,Item\nxYz,tea\nxYz,jam\nXyz,tea\n"
    assert len(load_content(orders)) == 2
    assert any("'xYz' and 'Xyz'" in note for note in notes)
    assert len(load_content(orders, ignore_case=True)) == 1


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.dat"])
def test_case_variants_survive_save_and_load(load_content, get_baskets, tmp_path, name):
    data = load_content('?\nMilk,tea\nmilk,"a ""b"""\ntea,Milk,tea.\n', layout="basket", ignore_case=False)
    save(data, tmp_path / name, layout="basket")
    assert get_baskets(load(tmp_path / name)) == get_baskets(data)
