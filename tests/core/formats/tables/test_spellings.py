"""Further spellings of each kind of basket file. All of them hold the same ten baskets."""

import random
from datetime import date, timedelta

import pytest

BASKETS = [
    ["quince", "leeks", "barley"],
    ["leeks", "plums"],
    ["quince", "leeks"],
    ["barley", "plums", "quince", "sorrel"],
    ["leeks"],
    ["sorrel", "quince", "leeks"],
    ["plums", "barley"],
    ["quince", "sorrel"],
    ["barley", "leeks", "sorrel"],
    ["plums", "quince"],
]
ITEMS = ["quince", "leeks", "barley", "plums", "sorrel"]
NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo"]


def get_fields(index):
    basket = BASKETS[index]
    return {
        "n": index + 1,
        "code": random.Random(index).randrange(10_000, 99_999),
        "letter": chr(ord("A") + index),
        "name": NAMES[index],
        "day": date(2031, 3, 1) + timedelta(index // 3),
        "shopper": index // 2 + 1,
        "store": ["East", "West"][index // 5],
        "receipt": index % 5 + 1,
        "price": f"{len(basket) * 2.5 + index:.2f}",
        "size": len(basket),
        "list": ", ".join(basket),
        "csv": ",".join(basket),
        "words": " ".join(basket),
        "semicolons": "; ".join(basket),
        "plus": " + ".join(basket),
        "quoted": ", ".join(map(repr, basket)),
        "quoted_words": " ".join(map(repr, basket)),
        "double_quoted": ", ".join(f'"{item}"' for item in basket),
        "padded": ",".join([*basket, "", "", ""][:4]),
        "dashes": ",".join([*basket, "-", "-", "-"][:4]),
        "bits": ",".join(str(int(item in basket)) for item in ITEMS),
        "spaced_bits": " ".join(str(int(item in basket)) for item in ITEMS),
    }


def format_baskets(heading, pattern, footer=""):
    lines = [pattern.format(**get_fields(index)) for index in range(len(BASKETS))]
    return "\n".join(filter(None, [heading, *lines, footer])) + "\n"


def format_long_rows(heading, pattern, is_shuffled=False):
    """Return one line per item. `first` is the transaction's number in its first row, and otherwise empty."""
    lines = [
        pattern.format(**get_fields(index), item=item, line=line, first=index + 1 if line == 1 else "")
        for index, basket in enumerate(BASKETS)
        for line, item in enumerate(basket, 1)
    ]
    if is_shuffled:
        lines.sort(key=lambda line: line.rpartition(",")[2])
    return "\n".join(filter(None, [heading, *lines])) + "\n"


SPELLINGS = [
    *(
        format_baskets(*arguments)
        for arguments in [
            ("", "T{n}00 {list}"),
            ("TID List of item_IDs", "T{n}00 {list}"),
            ("Transaction ID   Items bought", "{n}0   {list}"),
            ("Nr Waren", "{letter} {list}"),
            ("", "{name} {list}"),
            ("Kunde Einkauf", "{name} {list}"),
            ("", "Transaction {n}: {list}"),
            ("", "Transaction {n} {list}"),
            ("", "T{n}:{csv}"),
            ("", "T{n} - {list}"),
            ("", "T{n} → {list}"),
            ("", "{n}) {list}"),
            ("", "({n}) {list}"),
            ("", "T{n} {list}."),
            ("", "T{n} {semicolons}"),
            ("TID items", "T{n} {words}"),
            ("No Barang yang dibeli", "{n} {words}"),
            ("", "T{n}: {words}"),
            ("", "T{n} {{{words}}}"),
            ("", "T{n}{{{csv}}}"),
            ("", "T{n} = {{ {list} }};"),
            ("", "T{n}: {{{list}}}"),
            ("TID,Items", "T{n},{{{list}}}"),
            ("TID, Items", "{n}, {{{list}}}"),
            ("TID\tItems", "T{n}\t{{{list}}}"),
            ("TID\tItems", "T{n}\t{list}"),
            ("TID Items", "T{n}\t{list}"),
            ("TID | Items", "T{n} | {list}"),
            ("| TID | Items |\n|---|---|", "| T{n} | {list} |"),
            ("TID   Items\n---   -----", "T{n}   {list}"),
            ("Table 6.1: Transactions of a shop\n\nTID Items", "T{n} {list}"),
            ("TID Items", "T{n} {list}", "\nmin_sup = 60%, min_conf = 80%"),
            ("Customer ID Transaction ID Items Bought", "{shopper} 00{n}5 {{{list}}}"),
            ("TID date items", "T{n}00 {day:%m/%d/%y} {{{csv}}}"),
            ("Kunde\tBon\tWaren", "{shopper}\t{code}\t{list}"),
            ("", "<{list}>"),
            ("", "({list})"),
            ("", "[{double_quoted}]"),
            ("transactions = [", "    ({quoted}),", "]"),
            ("[", "  [{double_quoted}],", "]"),
            ("", "frozenset({{{quoted}}})"),
            ("", "c({double_quoted})"),
            ("", "{quoted}"),
            ("", "{quoted_words}"),
            ("", "{n},{quoted}"),
            ("% stall log, week 3", "{words}"),
            ("// stall log, week 3\n// second line", "{csv}"),
            ("#stall log, week 3", "{words}"),
            ("Stall log, week 3\n", "{csv}"),
            ("", "{name},{csv}"),
            ("", "{code},{csv}"),
            ("", "{day},{csv}"),
            ("", "{day} {code} {words}"),
            ("", "{n} {n} {size} {words}"),
            ("", "{dashes}"),
            ("Fiş,Tarih,Ürün 1,Ürün 2,Ürün 3,Ürün 4", "{code},{day:%d.%m.%Y},{padded}"),
            ("Datum,Kunde,1. Artikel,2. Artikel,3. Artikel,4. Artikel", "{day},{name},{padded}"),
            ("nota,p1,p2,p3,p4,total", "{n},{padded},{price}"),
            ("nota,primeiro,segundo,terceiro,quarto", "{n},{padded}"),
            ("Bon;Datum;Artikel;Summe", "{code};{day};{list};{price}"),
            ("itens,nota", '"{list}",N{code}'),
            ("nota,itens", "{n},{plus}"),
            ("nota,itens", "{n},{semicolons}"),
            (f"Tanggal,Nota,{','.join(ITEMS)}", "{day:%d/%m/%Y},{code},{bits}"),
            (f"No,Nama,Waktu,{','.join(ITEMS)}", "{n},{name},{day} 10:15,{bits}"),
            (f"{','.join(ITEMS)},nota", "{bits},{n}"),
            (f"id {' '.join(ITEMS)}", "T{n} {spaced_bits}"),
        ]
    ),
    *(
        format_long_rows(*arguments)
        for arguments in [
            ("Чек;Товар", "{code};{item}"),
            ("", "{code} {item}"),
            ("", "{item}\t{n}"),
            ("", "{day},{n},{line},{item},1"),
            ("Pembeli,Barang", "{name},{item}"),
            ("Nota,Baris,Barang,Kasir", "INV/{n}/31,{line},{item},{store}"),
            ("Nota,Barang", "{first},{item}"),
            ("Order,Item,Qty", "{first},{item},2"),
            ("Toko,Nota,Barang", "{store},{receipt},{item}"),
            ("Receipt,Item,Shop", "{receipt},{item},{store}"),
            ("Tarih,Üye,Ürün", "{day} 10:{line:02},M{shopper}{n},{item}"),
            ("Store,Receipt,Item", "{store},{receipt},{item}", True),
            ("Nota,Barang", "{code},{item}", True),
        ]
    ),
    repr(BASKETS),
    f"dataset = {BASKETS!r}".replace("], ", "],\n    "),
]


@pytest.mark.parametrize("suffix", [".csv", ".txt", ".dat"])
@pytest.mark.parametrize("text", SPELLINGS, ids=lambda text: text[:50])
def test_spelling_gives_the_baskets_under_any_suffix(load_content, get_baskets, text, suffix):
    assert sorted(map(sorted, get_baskets(load_content(text, f"data{suffix}")))) == sorted(
        map(sorted, BASKETS)
    )
