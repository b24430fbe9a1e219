"""Files that resemble another layout. In the texts here, "/" stands for a line break."""

import pytest
from helpers.sales_log import write_sales_log

from assoclab.core import load
from assoclab.core.formats.tables.import_options import AmbiguousReadingError

PADDED_BASKETS = ["milk,bread,", "tea,milk,jam", "bread,,", "jam,bread,tea", "milk,tea,", "bread,milk,jam"]
PEOPLE = "Ann,60,170/Bo,80,182/Cy,71,175/Di,55,160"

TABLES = {
    "letters above the same letters": "A,B,C,D/A,B,B,D/C,A,D,D/B,B,A,C/D,C,A,A/A,D,C,B",
    "two columns with spaces": "outlook play/sunny no/sunny no/overcast yes/rainy yes/rainy no/overcast yes",
    "ranks": "art,maths,music,drama/1,2,3,/2,1,,/3,1,2,4/2,3,1,/4,3,2,1/1,,,/2,1,3,",
    "signs": "a,b,c/-,-,-/+,-,+/-,+,+/+,+,-",
    "sentences": "id,text/1,the food was good/2,good service and the food was hot/3,was not good"
    "/4,the room was cold and dark/5,food arrived late/6,very good",
    "abbreviations": "id,code/1,IBM/2,AAPL/3,MSFT/4,AMD/5,META/6,BMW/7,SAP/8,ASML",
    "numbered columns beside labels": "sex,lang1,lang2/f,en,fr/m,fr,/f,de,en/m,en,de/f,fr,de/m,de,/f,en,",
    "every treatment of each subject": "subject,treatment/"
    + "/".join(f"{subject},{dose}" for subject in range(1, 9) for dose in ("placebo", "low", "high")),
}


@pytest.mark.parametrize("name", TABLES)
def test_table_opens_with_its_header(load_content, name):
    header, *lines = TABLES[name].split("/")
    data = load_content("\n".join([header, *lines]))
    assert [attribute.name for attribute in data.attributes] == header.replace(" ", ",").split(",")
    assert len(data) == len(lines)


def test_values_of_two_words_stay_in_one_column(load_content):
    towns = ["New York", "San Diego", "New York", "New Delhi", "San Diego", "New York"]
    assert load_content("\n".join(["home town", *towns])).values("home town") == towns


@pytest.mark.parametrize(
    "text",
    [
        "milk,bread,eggs/tea,jam,rye/milk,jam,figs/beer,nuts,rye",
        "bread,eggs,milk/bread,jam,milk/beer,eggs,tea/eggs,jam,tea/beer,bread,milk/bread,eggs,tea",
    ],
)
def test_few_baskets_of_equal_size_are_refused_with_both_readings(load_content, get_baskets, text):
    lines = text.split("/")
    with pytest.raises(AmbiguousReadingError) as raised:
        load_content("\n".join(lines))
    table, baskets = raised.value.alternatives
    assert table.keywords == {"layout": "table"}
    data = load_content("\n".join(lines), **baskets.keywords)
    assert get_baskets(data) == [set(line.split(",")) for line in lines]


@pytest.mark.parametrize(
    ("header", "id_pattern"),
    [
        ("Basket,Basket,Basket/Item 1,Item 2,Item 3", ""),
        ("Item 1,Item 2,Item 3/Ürün 1,Ürün 2,Ürün 3", ""),
        ("Receipt,Items,,/No,Item 1,Item 2,Item 3", "{},"),
        ("Order,Products,,/id,first,second,third", "{},"),
    ],
)
def test_second_header_row_is_not_a_basket(load_content, get_baskets, header, id_pattern):
    lines = [id_pattern.format(number) + line for number, line in enumerate(PADDED_BASKETS, 1)]
    data = load_content("\n".join([*header.split("/"), *lines]))
    assert get_baskets(data) == [set(line.split(",")) - {""} for line in PADDED_BASKETS]


def test_bracketed_first_basket_is_not_a_header(load_content, get_baskets):
    baskets = [["quince", "sorrel", "leeks"], *[line.strip(",").split(",") for line in PADDED_BASKETS * 5]]
    data = load_content("".join(f"[{', '.join(basket)}],\n" for basket in baskets))
    assert get_baskets(data) == list(map(set, baskets))


def test_first_id_of_long_layout_is_not_a_header(load_content, get_baskets):
    baskets = [["quince"], *[line.strip(",").split(",") for line in PADDED_BASKETS * 5]]
    lines = [f"{number},{item}" for number, basket in enumerate(baskets, 53001) for item in basket]
    assert get_baskets(load_content("\n".join(lines))) == list(map(set, baskets))


def test_description_is_the_item_beside_stock_codes_of_several_shapes(tmp_path):
    write_sales_log(path := tmp_path / "retail.csv", 1500, 60)
    assert "PAPER CUPS" in [attribute.name for attribute in load(path).attributes]


@pytest.mark.parametrize("units", ["-,-,-", "--,--,--", "--,kg,cm", "–,kg,[-]"])
def test_units_row_with_dashes_is_not_data(load_content, units):
    data = load_content(f"name,weight,height/{units}/{PEOPLE}".replace("/", "\n"))
    assert data.values("weight") == [60, 80, 71, 55]
