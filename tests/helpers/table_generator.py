"""Writes random baskets and tables in every layout and spelling, with column names in several languages."""

import csv
import io
import random
from collections.abc import Callable
from typing import NamedTuple

type Baskets = list[list[str]]


class Names(NamedTuple):
    """Column names in one language."""

    transaction: str
    item: str
    items: str
    date: str
    price: str
    quantity: str


class GeneratedFile(NamedTuple):
    text: str
    baskets: Baskets | None = None
    table_names: list[str] | None = None
    """Set, with `table_rows`, if the file is a table."""
    table_rows: Baskets | None = None


LANGUAGES = [
    Names("Order ID", "Product", "Items", "Date", "Price", "Quantity"),
    Names("Fiş", "Ürün", "Ürünler", "Tarih", "Fiyat", "Adet"),
    Names("Чек", "Товар", "Покупки", "Дата", "Цена", "Кол-во"),
    Names("No Nota", "Nama Barang", "Belanjaan", "Tanggal", "Harga", "Jumlah"),
    Names("订单", "商品", "清单", "日期", "价格", "数量"),
    Names("kuitti", "tuote", "ostokset", "päivä", "hinta", "määrä"),
]
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstž" for vowel in "aeiouä"]


def _make_words(rng: random.Random, count: int) -> list[str]:
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))] = None
    return list(words)


def _make_baskets(rng: random.Random, basket_count: int, styles: str = "wpc") -> Baskets:
    """Return baskets of Zipf-distributed items. `styles` has w for words, p for phrases, c for codes, n for
    numbers and l for letters.
    """
    item_count = rng.choice([6, 12, 40] if basket_count < 30 else [8, 30, 200])
    words = _make_words(rng, item_count + 1)
    items = {
        "w": words[1:],
        "p": [f"{words[0]} {word}" if rng.random() < 0.4 else word for word in words[1:]],
        "c": [f"I{number}" for number in range(1, item_count + 1)],
        "n": [str(number) for number in range(1, item_count + 1)],
        "l": list("ABCDEFGHIJKL"[:item_count]),
    }[rng.choice(styles)]
    rng.shuffle(items)
    weights, max_size = [1 / (rank + 2) for rank in range(len(items))], rng.randint(4, 8)
    baskets = [
        [*dict.fromkeys(rng.choices(items, weights, k=rng.randint(1, max_size)))] for _ in range(basket_count)
    ]
    is_sorted = rng.random() < 0.4
    return [sorted(basket, key=lambda item: (len(item), item)) if is_sorted else basket for basket in baskets]


def _make_ids(rng: random.Random, count: int) -> list[str]:
    pattern, first, step = rng.choice(
        [("{}", 1, 1), ("T{}", 1, 1), ("T{}", 100, 100), ("{}", 53001, 1), ("N-{}", 7000, 0)]
    )
    numbers = (
        range(first, first + count * step, step) if step else sorted(rng.sample(range(first, 9999), count))
    )
    return list(map(pattern.format, numbers))


def _make_date(index: int) -> str:
    return f"2031-{index // 112 + 1:02}-{index // 4 % 28 + 1:02}"


def _format_rows(rng: random.Random, rows: Baskets) -> str:
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL] * 4 + [csv.QUOTE_ALL])
    csv.writer(text, delimiter=rng.choice(",,;\t|"), quoting=quoting).writerows(rows)
    return text.getvalue()


def _pad_rows(rows: Baskets) -> Baskets:
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def write_plain_baskets(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets = _make_baskets(rng, row_count, "wpcn")
    return GeneratedFile(_format_rows(rng, _pad_rows(baskets) if rng.random() < 0.4 else baskets), baskets)


def write_spaced_baskets(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets = _make_baskets(rng, row_count, "wcnl")
    return GeneratedFile("\n".join(map(" ".join, baskets)), baskets)


def write_baskets_with_ids(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets, names, has_date = _make_baskets(rng, row_count), rng.choice(LANGUAGES), rng.random() < 0.4
    rows = [
        [transaction, *[_make_date(index)] * has_date, *basket]
        for index, (transaction, basket) in enumerate(zip(_make_ids(rng, row_count), baskets, strict=True))
    ]
    slots = [f"{names.item} {number + 1}" for number in range(max(map(len, baskets)))]
    key_names = [names.transaction, *[names.date] * has_date]
    rows = rng.choice([rows, [[*key_names, names.items], *rows], _pad_rows([key_names + slots, *rows])])
    return GeneratedFile(_format_rows(rng, rows), baskets)


def write_list_cells(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets, names = _make_baskets(rng, row_count), rng.choice(LANGUAGES)
    format_list = rng.choice([", ".join, ",".join, ";".join, "|".join, repr])
    columns = [[names.transaction, *_make_ids(rng, row_count)], [names.items, *map(format_list, baskets)]]
    if rng.random() < 0.3:
        columns.append([names.price, *(f"{rng.uniform(1, 90):.2f}" for _ in baskets)])
    return GeneratedFile(_format_rows(rng, list(map(list, zip(*columns, strict=True)))), baskets)


def write_exercise(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets, names = _make_baskets(rng, row_count, "wpcnl"), rng.choice(LANGUAGES)
    pattern = rng.choice(["{} {}", "{}: {}", "{}\t{}", "{} {{{}}}", "{} = ({})", "{}   {}", "{1}"])
    pattern, separator = (
        rng.choice(["{{{1}}}", "[{1}],"]) if pattern == "{1}" else pattern,
        rng.choice([", ", ","]),
    )
    if all(len(item) == 1 and item.isalpha() for basket in baskets for item in basket) and rng.random() < 0.5:
        pattern, separator, baskets = "{} {}", "", list(map(sorted, baskets))
    lines = list(map(pattern.format, _make_ids(rng, row_count), map(separator.join, baskets), strict=True))
    heading = ("\t" if "\t" in pattern else " ").join([names.transaction, names.items])
    return GeneratedFile("\n".join([*[heading] * rng.randint(0, 1), *lines]), baskets)


def write_long_rows(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets, names = _make_baskets(rng, row_count), rng.choice(LANGUAGES)
    header = [names.transaction, names.item, names.date, names.price, names.quantity]
    rows = [
        [transaction, item, _make_date(index), f"{len(item) * 1.25:.2f}", rng.choice("111236")]
        for index, (transaction, basket) in enumerate(zip(_make_ids(rng, row_count), baskets, strict=True))
        for item in basket
    ]
    indices = [0, 1, *rng.sample([2, 3, 4], rng.randint(0, 3))]
    if rng.random() < 0.5:
        rng.shuffle(indices)
    rows = [header, *rows] if rng.random() < 0.8 else rows
    return GeneratedFile(_format_rows(rng, [[row[index] for index in indices] for row in rows]), baskets)


def write_onehot_rows(rng: random.Random, row_count: int) -> GeneratedFile:
    baskets, names = _make_baskets(rng, row_count), rng.choice(LANGUAGES)
    items = list(dict.fromkeys(item for basket in baskets for item in basket))
    present, absent = rng.choice([("1", "0"), ("True", "False"), ("1", ""), ("t", "?"), ("1.0", "0.0")])
    key_count = rng.randint(0, 2)
    rows = [
        [transaction, _make_date(index)][:key_count]
        + [present if item in basket else absent for item in items]
        for index, (transaction, basket) in enumerate(zip(_make_ids(rng, row_count), baskets, strict=True))
    ]
    return GeneratedFile(
        _format_rows(rng, [[names.transaction, names.date][:key_count] + items, *rows]), baskets
    )


def write_table(rng: random.Random, row_count: int) -> GeneratedFile:
    """Return an ordinary table. It may be sorted, have missing values, and share labels between columns."""
    shared_labels, columns = _make_words(rng, rng.randint(2, 5)), []
    for _ in range(rng.randint(2, 8)):
        domain = rng.choice([
            shared_labels,
            _make_words(rng, rng.randint(2, 6)),
            _make_words(rng, 40),
            [" ".join(_make_words(rng, 2)) for _ in range(9)],
            ["yes", "no"],
            list("12345"),
            [str(age) for age in range(18, 70)],
            [f"{rng.uniform(0, 99):.2f}" for _ in range(50)],
        ])  # fmt: skip
        columns.append(rng.choices(domain, k=row_count))
    missing_rate = rng.choice([0, 0, 0.05, 0.2])
    rows = [
        [cell if rng.random() >= missing_rate else "" for cell in row] for row in zip(*columns, strict=True)
    ]
    rows = [row for row in (sorted(rows) if rng.random() < 0.3 else rows) if any(row)]
    if rng.random() < 0.3:
        rows = [[transaction, *row] for transaction, row in zip(_make_ids(rng, len(rows)), rows, strict=True)]
    names = [f"{word}x" for word in _make_words(rng, len(rows[0]))]
    return GeneratedFile(_format_rows(rng, [names, *rows]), table_names=names, table_rows=rows)


WRITERS: list[Callable[[random.Random, int], GeneratedFile]] = [
    write_plain_baskets,
    write_spaced_baskets,
    write_baskets_with_ids,
    write_list_cells,
    write_exercise,
    write_long_rows,
    write_onehot_rows,
    write_table,
]
