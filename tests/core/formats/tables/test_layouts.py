"""Layout inference. In the texts here, "|" stands for a line break."""

import random

import pytest

from assoclab.core import DataError, OptionError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.preview import build_preview
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.core.progress import Progress

EXPECTED_BASKETS = [{"milk", "bread"}, {"tea"}, {"bread", "tea", "jam"}, {"milk", "jam"}]

BASKET_FILES = {
    "ragged": "milk,bread|tea|bread,tea,jam|milk,jam",
    "padded": "milk,bread,|tea,,|bread,tea,jam|milk,jam,",
    "trailing commas": "milk,bread,|tea,|bread,tea,jam,|milk,jam,",
    "semicolons": "milk;bread|tea|bread;tea;jam|milk;jam",
    "tabs": "milk\tbread|tea|bread\ttea\tjam|milk\tjam",
    "spaces around": " milk , bread|tea |bread, tea, jam|milk, jam",
    "repeats": "milk,bread,milk|tea|bread,tea,jam|milk,jam",
    "empty rows": "|milk,bread||tea|,,|bread,tea,jam|  |milk,jam||",
    "title": "Till 4 on Monday||milk,bread|tea|bread,tea,jam|milk,jam",
    "comment": "# one basket a line|milk,bread|tea|bread,tea,jam|milk,jam",
    "title just above": "Sales in March,,|milk,bread,|tea,,|bread,tea,jam|milk,jam,",
    "lists under any name": 'TID,What was bought|T1,"milk, bread"|T2,tea|T3,"bread, tea, jam"|T4,"milk, jam"',
    "numbered header": "Item 1,Item 2,Item 3|milk,bread,|tea,,|bread,tea,jam|milk,jam,",
    "pandas numbered header": "0,1,2|milk,bread,|tea,,|bread,tea,jam|milk,jam,",
    "pandas numbered header and index": ",0,1,2|0,milk,bread,|1,tea,,|2,bread,tea,jam|3,milk,jam,",
    "pandas NaN": "0,1,2|milk,bread,NaN|tea,NaN,NaN|bread,tea,jam|milk,jam,NaN",
    "code fence": "```csv|milk,bread|tea|bread,tea,jam|milk,jam|```",
    "full-width commas": "milk，bread|tea|bread，tea，jam|milk，jam",
    "labelled lines": "T1: milk, bread|T2: tea|T3: bread, tea, jam|T4: milk, jam",
    "named lines": "Ann Lee: milk, bread|Bo: tea|Cy: bread, tea, jam|Di: milk, jam",
    "numbered lines": "1. milk, bread|2. tea|3. bread, tea, jam|4. milk, jam",
    "textbook table": "TID  Items|T1   milk,bread|T2   tea|T3   bread,tea,jam|T4   milk,jam",
    "sets": "t1 = {milk, bread}|t2 = {tea}|t3 = {bread, tea, jam}|t4 = {milk, jam}",
    "program text": "data = [['milk', 'bread'],| ['tea'],| ['bread', 'tea', 'jam'],| ['milk', 'jam']]",
    "spaces in lists": "TID,Items|1,milk bread|2,tea|3,bread tea jam|4,milk jam",
    "lists before ids": 'Items,TID|"milk, bread",1|tea,2|"bread, tea, jam",3|"milk, jam",4',
    "case variant": "Milk,bread|tea|bread,tea,jam|milk,jam,milk",
    "a full stop": "milk,bread|tea|bread,tea,jam|milk,jam.",
    "ids": "T1,milk,bread|T2,tea|T3,bread,tea,jam|T4,milk,jam",
    "row numbers": "1,milk,bread|2,tea|3,bread,tea,jam|4,milk,jam",
    "ids and header": "TID,Items|T1,milk,bread|T2,tea|T3,bread,tea,jam|T4,milk,jam",
    "ids and numbered header": "id,item1,item2,item3|1,milk,bread,|2,tea,,|3,bread,tea,jam|4,milk,jam,",
    "item counts": "Item(s),Item 1,Item 2,Item 3|2,milk,bread,|1,tea,,|3,bread,tea,jam|2,milk,jam,",
    "one header cell": "Items|milk,bread|tea|bread,tea,jam|milk,jam",
    "quoted lists": '"milk,bread"|"tea"|"bread,tea,jam"|"milk,jam"',
    "lists with ids": 'TID,Items|1,"milk, bread"|2,tea|3,"bread, tea, jam"|4,"milk, jam"',
    "semicolon lists": "Order,Products|1,milk;bread|2,tea|3,bread;tea;jam|4,milk;jam",
    "comma lists after semicolons": "TID;Items|1;milk,bread|2;tea|3;bread,tea,jam|4;milk,jam",
    "python lists": "id,Product|1,\"['milk', 'bread']\"|2,['tea']|3,\"['bread', 'tea', 'jam']\"|"
    "4,\"['milk', 'jam']\"",
    "one column per item": "milk,bread,,|,,tea,|,bread,tea,jam|milk,,,jam",
    "long": "Transaction,Item|1,milk|1,bread|2,tea|3,bread|3,tea|3,jam|4,milk|4,jam",
    "long, item first": "product;order_id|milk;a|bread;a|tea;b|bread;c|tea;c|jam;c|milk;d|jam;d",
    "long, no header": "1,milk|1,bread|2,tea|3,bread|3,tea|3,jam|4,milk|4,jam",
    "long, scattered": "ID,ITEM|1,milk|2,tea|3,bread|4,milk|1,bread|3,tea|4,jam|3,jam",
    "long, with total": "Sales||BillNo,Itemname,Qty|1,milk,1|1,bread,2|2,tea,1|3,bread,1|3,tea,1|3,jam,1|"
    "4,milk,1|4,jam,1|Total,,9",
    "long, shop export": "InvoiceNo,StockCode,Description,Quantity,CustomerID|A1,10,milk,1,7|A1,11,bread,2,7|"
    "A2,12,tea,1,|A3,11,bread,1,7|A3,12,tea,6,7|A3,13,jam,1,7|A4,10,milk,1,8|A4,13,jam,1,8",
    "long, member and date": "Member_number,Date,itemDescription|7,01-02-2031,milk|7,01-02-2031,bread|"
    "7,03-02-2031,tea|8,01-02-2031,bread|8,01-02-2031,tea|8,01-02-2031,jam|9,01-02-2031,milk|9,01-02-2031,jam",
    "one-hot": "milk,bread,tea,jam|1,1,0,0|0,0,1,0|0,1,1,1|1,0,0,1",
    "one-hot with ids": "TID,milk,bread,tea,jam|1,1,1,0,0|2,0,0,1,0|3,0,1,1,1|4,1,0,0,1",
    "one-hot with names": "who,milk,bread,tea,jam|Ann,1,1,,|Bo,,,1,|Cy,,1,1,1|Di,1,,,1",
    "one-hot from pandas": ",milk,bread,tea,jam|0,True,True,False,False|1,False,False,True,False|"
    "2,False,True,True,True|3,True,False,False,True",
    "one-hot decimals": "milk;bread;tea;jam|1,0;1,0;0,0;NaN|0,0;0,0;1,0;0,0|0,0;1,0;1,0;1,0|1,0;0,0;0,0;1,0",
    "one-hot from WEKA": "milk,bread,tea,jam|t,t,?,?|?,?,t,?|?,t,t,t|t,?,?,t",
}

TABLE_FILES = {
    "yes and no": ("milk,tea|yes,no|no,no|yes,yes", ["milk", "tea"], 3),
    "one column": ("colour|red|blue|red", ["colour"], 3),
    "one row": ("a,b,c|1,x,2", ["a", "b", "c"], 1),
    "header only": ("a,b,c", ["a", "b", "c"], 0),
    "ranked choices": (
        "first,second|tea,jam|jam,milk|milk,tea|tea,milk|jam,tea|milk,jam",
        ["first", "second"],
        6,
    ),
    "many gaps": ("name,pet,car|Ann,cat,|Bo,,|Cy,dog,van|Di,,|Ed,,van", ["name", "pet", "car"], 5),
    "short rows": ("name,age,car|Ann,7|Bo|Cy,30,van|Di|Ed,41,van", ["name", "age", "car"], 5),
    "name among values": ("colour,fruit|red,fruit|blue,nut|red,nut|red,fruit", ["colour", "fruit"], 4),
    "years": ("town,2030,2031|Ely,5,7|Rye,6,9|Wem,2,1", ["town", "2030", "2031"], 3),
    "no header": ("5.1,3.5,a|4.9,3.0,a|6.2,2.9,b", ["att1", "att2", "att3"], 3),
    "no header, words": ("sun,hot,no|sun,mild,no|rain,hot,yes|" * 3, ["att1", "att2", "att3"], 9),
    "ids that differ": ("id,product,price|1,tea,2|2,jam,3|3,tea,2", ["id", "product", "price"], 3),
    "orders of one item": ("Order ID,Customer,Product|1,Ann,tea|2,Ann,jam|3,Bo,tea", None, 3),
    "repeated names": ("a,a,,b|1,2,3,4", ["a", "a_2", "att3", "b"], 1),
    "pandas index": (",a,b|0,x,1.5|1,y,2|2,x,3", ["a", "b"], 3),
    "R row names": ('"a","b"|"1","x",1.5|"2","y",2|"3","x",3', ["a", "b"], 3),
    "blank margins": (",,,|,a,b,|,x,1,|,y,2,", ["a", "b"], 2),
    "concatenated files": ("a,b|x,1|y,2|a,b|x,3", ["a", "b"], 3),
    "a flag and a count": ("a,b|0,1|1,2|1,0", ["a", "b"], 3),
    "named Total": ("brand,shops|Esso,40|Shell,90|Total,35", ["brand", "shops"], 3),
    "named Total, and largest": ("eclipse,year|Partial,2001|Annular,2003|Total,2005", None, 3),
    "words for missing in the first row": ("a,b|absent,absent|1,2|3,4|5,6", None, 4),
    "dashes in the first row": ("a,b|-,-|1,2|3,4|5,6", None, 4),
    "double-spaced, with a bare last row": ("name,age||Ann Lee,3||Bo Ek,4||Cy Ray,", None, 3),
    "letters for names and values": ("grade,a,b|A,x,y|B,x,z|C,w,", None, 3),
    "names above their own words": ("Tea,Jam|tea,jam|no tea,jam|tea,", None, 3),
    "no header, few rows": ("sun,hot,no|sun,mild,no|rain,hot,yes|rain,mild,no", ["att1", "att2", "att3"], 4),
    "no header, letters": ("p,x,s,p|e,x,s,y|e,b,f,f|p,x,y,p", ["att1", "att2", "att3", "att4"], 4),
    "a name with baskets in it": ('id,Basket value|1,"12,50"|2,"3,25"|3,"7,10"', None, 3),
    "numbered names": ("name,age|1. Ann,20|2. Bo,30", None, 2),
    "lists beside other columns": ('id,age,likes|1,30,"tea, jam"|2,41,"jam, tea"|3,25,tea', None, 3),
    "questions": ("Age,Do you cycle?,Rate us (1-5)|21,Yes,4|35,No,5|28,Yes,", None, 3),
}


@pytest.mark.parametrize("name", BASKET_FILES)
def test_every_notation_gives_the_same_baskets(load_content, get_baskets, name):
    assert get_baskets(load_content(BASKET_FILES[name].replace("|", "\n"))) == EXPECTED_BASKETS


@pytest.mark.parametrize("name", TABLE_FILES)
def test_table_layout_is_inferred(load_content, notes, name):
    text, names, row_count = TABLE_FILES[name]
    data = load_content(text.replace("|", "\n"))
    assert "read as a table" in notes[-1]
    assert [attribute.name for attribute in data.attributes] == (names or text.split("|")[0].split(","))
    assert len(data) == row_count


@pytest.mark.parametrize("seed", range(150))
def test_basket_layout_is_inferred_for_random_baskets(load_content, get_baskets, seed):
    rng = random.Random(seed)
    items = [
        f"{rng.choice(['red', 'old', 'dry'])} thing{number}" for number in range(rng.choice([8, 30, 200]))
    ]
    weights = [1 / (rank + 1) for rank in range(len(items))]
    rows = [
        list(dict.fromkeys(rng.choices(items, weights, k=rng.randint(1, 7))))
        for _ in range(rng.choice([15, 80]))
    ]
    if rng.random() < 0.5:
        rows = [sorted(row) for row in rows]
    width = rng.choice([0, max(map(len, rows))])
    text = "\n".join(",".join(row + [""] * (width - len(row))) for row in rows)
    assert get_baskets(load_content(text)) == [set(row) for row in rows]


@pytest.mark.parametrize("seed", range(150))
def test_table_layout_is_inferred_for_random_tables(load_content, seed):
    rng = random.Random(seed)
    domains = [
        ["yes", "no"],
        ["low", "mid", "high"],
        ["1", "2", "3", "4"],
        ["0.5", "7.25", "12"],
        list("abcdefgh"),
    ]
    columns = rng.choices(domains, k=rng.randint(2, 7))
    missing_rate, row_count = rng.choice([0, 0.1, 0.4]), rng.choice([3, 10, 60])
    names = rng.sample(["age", "town", "size", "class", "rank", "owner", "kind"], len(columns))
    rows = [
        [rng.choice(domain) if rng.random() >= missing_rate else "" for domain in columns]
        for _ in range(row_count)
    ]
    data = load_content("\n".join(map(",".join, [names, *rows])))
    assert [attribute.name for attribute in data.attributes] == names
    assert len(data) == sum(map(any, rows))


@pytest.mark.parametrize(
    "text",
    [
        "fig,nut,tea,oil|ham,bun,egg,|jam,,,|cod,tea,,|rye,milk,egg,",
        "fig,nut,oil|milk,bread|bread,eggs|milk,eggs|milk|tea,milk,jam,rye",
    ],
)
def test_first_basket_of_rare_items_is_not_a_header(load_content, get_baskets, text):
    assert get_baskets(load_content(text.replace("|", "\n"))) == [
        set(line.split(",")) - {""} for line in text.split("|")
    ]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("sun,hot,no|sun,mild,no|rain,hot,yes|rain,mild,no", "is read as data"),
        ("low,m|high,f|mid,m|mid,m|mid,f|high,f", "can also be read as a table with no header"),
        ("name,mark|Ann,3|Bo,5|Average,4", "'Average', is read as data"),
        ("T1 tea, jam|T2 jam||min_sup = 60%, min_conf = 80%", "not baskets were left out: 1, from row 4"),
    ],
)
def test_assumption_is_logged(load_content, notes, text, expected_message):
    load_content(text.replace("|", "\n"))
    assert expected_message in " ".join(notes)


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("name,pet,car|Ann,cat|Bo|Cy,dog,van|Di|Ed,cat,van", "layout='basket'"),
        ("sex,smoker,drinker|m,smoker,drinker|f,never,drinker|m,smoker,never", "header_row=1"),
        ("milk,tea,jam|milk,tea,|,tea,jam|milk,,jam", "header_row=0"),
    ],
)
def test_close_readings_are_refused_and_previewed(load_content, tmp_path, get_columns, text, keyword):
    text = text.replace("|", "\n")
    with pytest.raises(DataError, match=keyword):
        load_content(text)
    preview = build_preview(TableFile(tmp_path / "data.csv", Progress()), ImportOptions(), Progress())
    first, second = (get_columns(load_content(text, **entry.keywords)) for entry, _ in preview.alternatives)
    assert [get_columns(entry.data) for _, entry in preview.alternatives] == [first, second]
    assert get_columns(preview.data) == first != second


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A, B", "AB"),
        ("T1: A, B", "AB"),
        ("ABC|AC|BDE|ABE", "ABC AC BDE ABE"),
        ("T100 MONKEY|T200 MAKE|T300 COOKIE", "MONKEY MAKE COOKIE"),
        ("tid itemset|t1 ACD|t2 BCE|t3 BE", "ACD BCE BE"),
        ("100 1 3 4|200 2 3 5|300 1 2 3 5|400 2 5", "134 235 1235 25"),
        ("TID Items|1 a b c|2 a c d|3 b d e|4 a b e", "abc acd bde abe"),
    ],
)
def test_typed_exercise_is_read_as_printed(get_baskets, text, expected):
    data = TableFile.from_text(text.replace("|", "\n")).read(ImportOptions(), Progress())
    assert get_baskets(data) == list(map(set, expected.split()))


def test_fimi_items_are_sparse_and_ordered_by_first_appearance(load_content, get_columns):
    data = load_content("7 2 9 \n2 9 11 \n7 7 11 \n", "shop.dat")
    assert data.relation == "shop"
    assert get_columns(data) == {
        "7": ["t", None, "t"],
        "2": ["t", "t", None],
        "9": ["t", "t", None],
        "11": [None, "t", "t"],
    }
    assert all(column.rows is not None for column in data.columns)


@pytest.mark.parametrize("name", ["shop.txt", "shop.dat"])
def test_space_separated_words_are_baskets(load_content, get_baskets, name):
    assert get_baskets(load_content("milk bread\ntea\nbread  tea jam\nmilk jam\n", name)) == EXPECTED_BASKETS


def test_onehot_label_is_the_true_value_of_the_file(load_content):
    assert {attribute.labels for attribute in load_content("a,b\nTRUE,FALSE\nTRUE,FALSE\n").attributes} == {
        ("TRUE",)
    }


@pytest.mark.parametrize(("true_label", "false_label"), [("yes", "no"), ("ja", "nein"), ("On", "Off")])
def test_yes_no_labels_are_onehot_only_on_request(load_content, get_baskets, true_label, false_label):
    text = f"tea,jam\n{true_label},{false_label}\n{false_label},{true_label}\n{true_label},{true_label}\n"
    assert load_content(text, header_row=1).attributes[0].labels == (true_label, false_label)
    assert get_baskets(load_content(text, layout="onehot")) == [{"tea"}, {"jam"}, {"tea", "jam"}]


def test_non_boolean_value_after_the_sample_changes_onehot_to_table(load_content):
    data = load_content("a,b\n" + "0,1\n1,0\n" * 9000 + "2,1\n")
    assert data.values("a")[-3:] == [0, 1, 2]


def test_explicit_options_override_the_inferred_layout(load_content, get_baskets, get_columns):
    text = "a,b\n1,0\n1,1\n"
    assert get_columns(load_content(text, layout="table")) == {"a": [1, 1], "b": [0, 1]}
    assert get_baskets(load_content(text, layout="basket")) == [{"1", "0"}, {"1"}]
    assert get_baskets(load_content("a,b\nyes,no\nno,3\n", layout="onehot")) == [{"a"}, {"b"}]
    assert get_baskets(
        load_content("x,who,what\n1,Ann,tea\n2,Ann,jam\n", transaction="who", item="what")
    ) == [{"tea", "jam"}]


def test_item_without_transaction_is_a_bad_row(load_content, get_baskets):
    text = "Order,Item\n1,tea\n1,jam\n,milk\n2,tea\n"
    with pytest.raises(DataError, match="Line 4 has no 'Order'"):
        load_content(text)
    assert get_baskets(load_content(text, skip_bad_rows=True)) == [{"tea", "jam"}, {"tea"}]


def test_invalid_options_raise_descriptive_errors(load_content):
    with pytest.raises(OptionError, match="'onehot', not 'wide'"):
        load_content("a,b\n1,2\n", layout="wide")
    for options in ({"header_row": 1.5}, {"delimiter": 9}, {"types": ["a"]}, {"sheet": "Sales"}):
        with pytest.raises(OptionError):
            load_content("a,b\n1,2\n", **options)
    with pytest.raises(DataError, match="both the transaction and the item"):
        load_content("a,b\n1,2\n", item="a", transaction="a")
    with pytest.raises(DataError, match=r"no column named 'c'\. The columns are: a, b"):
        load_content("a,b\n1,2\n", item="c")


@pytest.mark.parametrize(
    ("name", "text", "first_basket"),
    [
        ("tags.csv", "#rare,#sun\n#sun,#sea,#sand\n#sea\n", {"#rare", "#sun"}),
        ("commas.csv", "milk, whole;tea\ntea;jam, red;egg\nmilk, whole;egg\n", {"milk, whole", "tea"}),
        ("spaced.csv", "caviar\n\ntea,jam\n\njam,tea,egg\n\negg\n", {"caviar"}),
        ("spmf.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=apple\n1 3 4\n2 3 5\n1 2 3 5\n", {"apple", "3", "4"}),
    ],
)
def test_first_basket_is_distinguished_from_a_title(load_content, get_baskets, name, text, first_basket):
    assert get_baskets(load_content(text, name))[0] == first_basket


def test_first_row_with_incomplete_compound_key_can_be_skipped(load_content, get_baskets):
    text = "member,date,item\n,mon,egg\n7,mon,tea\n7,mon,jam\n"
    assert get_baskets(load_content(text, transaction=["member", "date"], skip_bad_rows=True)) == [
        {"tea", "jam"}
    ]
